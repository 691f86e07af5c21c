//! DeBERTa-v3's layers.

use super::{Activation, Backend, Config, Linear, Matrix, Norm, Pooling, Queries};
use crate::error::Result;
use std::rc::Rc;

pub struct LayerWeights {
    /// The query, key and value projections, stacked.
    pub project: Linear,
    pub mix: Linear,
    pub attention_norm: Norm,
    pub expand: Linear,
    pub contract: Linear,
    pub output_norm: Norm,
}

pub struct Layer<B: Backend> {
    project: B::Linear,
    positions: B::Positions,
    mix: B::Linear,
    attention_norm: B::Norm,
    expand: B::Linear,
    contract: B::Linear,
    output_norm: B::Norm,
}

impl<B: Backend> Layer<B> {
    /// `positions` holds the normalized embedding of each position bucket.
    pub fn load(backend: &B, weights: &LayerWeights, positions: &Rc<B::Tensor>) -> Self {
        let project = backend.load_linear(&weights.project);
        Self {
            positions: backend.load_positions(positions, &project),
            project,
            mix: backend.load_linear(&weights.mix),
            attention_norm: backend.load_norm(&weights.attention_norm),
            expand: backend.load_linear(&weights.expand),
            contract: backend.load_linear(&weights.contract),
            output_norm: backend.load_norm(&weights.output_norm),
        }
    }

    fn forward(&self, backend: &B, x: B::Tensor, layout: &B::Layout, queries: Queries) -> B::Tensor {
        let projected = backend.linear(&x, &self.project, Activation::None);
        let attended = backend.attention(&projected, &self.positions, layout, queries);
        drop(projected);
        let residual = match queries {
            Queries::All => x,
            Queries::First => backend.pool(&x, layout, Pooling::First),
        };
        let mixed = backend.linear(&attended, &self.mix, Activation::None);
        let x = backend.add_norm(mixed, &residual, &self.attention_norm);
        let expanded = backend.linear(&x, &self.expand, Activation::Gelu);
        let contracted = backend.linear(&expanded, &self.contract, Activation::None);
        backend.add_norm(contracted, &x, &self.output_norm)
    }
}

pub struct Encoder<B: Backend> {
    layers: Vec<Layer<B>>,
    buckets: Vec<u32>,
    pooling: Pooling,
}

impl<B: Backend> Encoder<B> {
    pub fn new(config: &Config, layers: Vec<Layer<B>>, pooling: Pooling) -> Self {
        Self { layers, buckets: config.buckets(), pooling }
    }

    /// One vector for each sequence, or for each token without pooling, from the embeddings of the sequences' tokens.
    pub async fn encode(&self, backend: &B, embeddings: Matrix, lengths: &[usize]) -> Result<Matrix> {
        let layout = backend.layout(lengths, &self.buckets);
        let mut x = backend.upload(embeddings);
        for (index, layer) in self.layers.iter().enumerate() {
            // Nothing reads the other tokens' last states.
            let only_first = self.pooling == Pooling::First && index + 1 == self.layers.len();
            x = layer.forward(backend, x, &layout, if only_first { Queries::First } else { Queries::All });
        }
        if self.pooling == Pooling::Mean {
            x = backend.pool(&x, &layout, Pooling::Mean);
        }
        backend.read(x).await
    }
}
