//! The encoder, written once over the few coarse operations of a [`Backend`].

#[allow(unsafe_code)]
pub mod cpu;
mod encoder;
#[cfg(feature = "webgpu")]
pub mod gpu;
mod weights;

pub use encoder::{Encoder, Layer, LayerWeights};
pub use weights::{Config, Linear, Matrix, Norm, QuantizedMatrix, RUN};

use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::rc::Rc;

/// The width of an attention head, in every DeBERTa-v3.
pub const HEAD_WIDTH: usize = 64;
/// The longest sequence that the back ends take.
pub const MAX_TOKENS: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Activation {
    None,
    Gelu,
}

/// How a sequence's tokens become one vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pooling {
    First,
    Mean,
    /// Each token keeps its own.
    None,
}

/// Which tokens attention gives a row for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Queries {
    All,
    First,
}

/// A device that holds tensors and weights. A batch is its sequences' tokens end to end, a row each, with no padding.
pub trait Backend {
    type Tensor;
    type Linear;
    type Norm;
    /// One layer's keys and queries for each relative position.
    type Positions;
    /// Where each sequence of a batch lies.
    type Layout;

    /// How many tokens to run at once, at least [`MAX_TOKENS`].
    const BATCH_TOKENS: usize;

    fn load_linear(&self, weights: &Linear) -> Self::Linear;
    fn load_norm(&self, weights: &Norm) -> Self::Norm;
    /// `embeddings` has a row for each position bucket. `project` gives a query, a key and a value, which is not used.
    fn load_positions(&self, embeddings: &Rc<Self::Tensor>, project: &Self::Linear) -> Self::Positions;

    fn upload(&self, rows: Matrix) -> Self::Tensor;
    /// `buckets[MAX_TOKENS - 1 + i - j]` is the position bucket of query `i` and key `j`.
    fn layout(&self, lengths: &[usize], buckets: &[u32]) -> Self::Layout;

    fn linear(&self, x: &Self::Tensor, weights: &Self::Linear, activation: Activation) -> Self::Tensor;
    /// DeBERTa's disentangled attention. A row of `projected` holds a token's query, key and value.
    fn attention(
        &self,
        projected: &Self::Tensor,
        positions: &Self::Positions,
        layout: &Self::Layout,
        queries: Queries,
    ) -> Self::Tensor;
    /// The layer norm of `x + residual`.
    fn add_norm(&self, x: Self::Tensor, residual: &Self::Tensor, weights: &Self::Norm) -> Self::Tensor;
    /// One row for each sequence.
    fn pool(&self, x: &Self::Tensor, layout: &Self::Layout, pooling: Pooling) -> Self::Tensor;

    /// Waits for the result. This is where a device's failures surface.
    fn read(&self, x: Self::Tensor) -> impl Future<Output = Result<Matrix>>;
}

/// What a query's score for a key is multiplied by: it is the sum of three dot products.
fn attention_scale() -> f32 {
    (3.0 * HEAD_WIDTH as f32).sqrt().recip()
}
