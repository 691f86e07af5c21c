//! The CPU back end: 8-bit weights and activations, and attention in 16 bits. All `unsafe` code lives here.

mod attention;
pub mod fixed;
mod gemm;
mod kernel;
pub mod math;
mod packing;
mod positions;

use super::{Activation, Backend, Linear, MAX_TOKENS, Matrix, Norm, Pooling, Queries};
use crate::error::Result;
use std::ops::Range;
use std::rc::Rc;

pub struct Cpu;

pub struct Layout {
    sequences: Vec<Range<usize>>,
    buckets: Vec<u32>,
}

impl Backend for Cpu {
    type Tensor = Matrix;
    type Linear = Rc<packing::PackedLinear>;
    type Norm = Norm;
    type Positions = positions::Positions;
    type Layout = Layout;

    // Larger batches are no faster, and wasm memory never shrinks.
    const BATCH_TOKENS: usize = MAX_TOKENS;

    fn load_linear(&self, weights: &Linear) -> Self::Linear {
        packing::PackedLinear::new(weights).into()
    }

    fn load_norm(&self, weights: &Norm) -> Norm {
        weights.clone()
    }

    fn load_positions(&self, embeddings: &Rc<Matrix>, project: &Self::Linear) -> Self::Positions {
        positions::Positions::new(embeddings.clone(), project.clone())
    }

    fn upload(&self, rows: Matrix) -> Matrix {
        rows
    }

    fn layout(&self, lengths: &[usize], buckets: &[u32]) -> Layout {
        let sequences = lengths.iter().scan(0, |end, length| {
            *end += length;
            Some(*end - length..*end)
        });
        Layout { sequences: sequences.collect(), buckets: buckets.to_vec() }
    }

    fn linear(&self, x: &Matrix, weights: &Self::Linear, activation: Activation) -> Matrix {
        gemm::linear(x, weights, weights.bias.len(), activation)
    }

    fn attention(&self, projected: &Matrix, positions: &Self::Positions, layout: &Layout, queries: Queries) -> Matrix {
        attention::attend(projected, positions, layout, queries)
    }

    fn add_norm(&self, mut x: Matrix, residual: &Matrix, weights: &Norm) -> Matrix {
        for (row, residual) in x.rows_mut().zip(residual.rows()) {
            math::add(row, residual);
            math::normalize(row, weights);
        }
        x
    }

    fn pool(&self, x: &Matrix, layout: &Layout, pooling: Pooling) -> Matrix {
        let mut pooled = Matrix::zeros(layout.sequences.len(), x.columns);
        for (out, sequence) in pooled.rows_mut().zip(&layout.sequences) {
            let count = if pooling == Pooling::First { 1 } else { sequence.len() };
            for token in sequence.clone().take(count) {
                math::add(out, x.row(token));
            }
            out.iter_mut().for_each(|sum| *sum /= count as f32);
        }
        pooled
    }

    async fn read(&self, x: Matrix) -> Result<Matrix> {
        Ok(x)
    }
}
