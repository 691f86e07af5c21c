//! Weights as the back ends receive them.

use super::MAX_TOKENS;
use super::cpu::math::{ROUNDER, largest, vectors};
use serde::{Deserialize, Serialize};
use wide::f32x4;

/// The encoder's shape, under the names of the backbone's `config.json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub position_buckets: usize,
    pub max_position_embeddings: usize,
    pub layer_norm_eps: f32,
}

impl Config {
    /// The position bucket of each distance from `1 - MAX_TOKENS` up: exact when near, logarithmic when far.
    pub fn buckets(&self) -> Vec<u32> {
        let span = self.position_buckets as f32;
        let near = span / 2.0;
        let far = (self.max_position_embeddings - 1) as f32;
        let bucket = |distance: f32| {
            let size = distance.abs();
            let steps = ((size / near).ln() / (far / near).ln() * (near - 1.0)).ceil();
            let size = if size <= near { size } else { near + steps };
            (span + size.copysign(distance)).clamp(0.0, 2.0 * span - 1.0) as u32
        };
        (1 - MAX_TOKENS as i32..MAX_TOKENS as i32).map(|distance| bucket(distance as f32)).collect()
    }
}

/// Row-major floats.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, values: vec![0.0; rows * columns] }
    }

    pub fn height(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn row(&self, index: usize) -> &[f32] {
        &self.values[index * self.columns..][..self.columns]
    }

    pub fn rows(&self) -> std::slice::ChunksExact<'_, f32> {
        self.values.chunks_exact(self.columns)
    }

    pub fn rows_mut(&mut self) -> std::slice::ChunksExactMut<'_, f32> {
        self.values.chunks_exact_mut(self.columns)
    }
}

/// Neighbouring weights whose products with 7-bit activations a kernel may add up in 16 bits.
pub const RUN: usize = 16;
/// What a run's positive weights, or its negative ones, may add up to before each is rounded. Afterwards it is at most
/// 258, and 127 times that fits. It costs half a bit of precision.
const RUN_LIMIT: f32 = 250.0;

/// Row-major 8-bit values in -127..=127, with a scale for each row. Each [`RUN`] keeps to its limit.
pub struct QuantizedMatrix {
    pub columns: usize,
    pub values: Vec<i8>,
    pub scales: Vec<f32>,
}

impl QuantizedMatrix {
    pub fn empty(columns: usize) -> Self {
        Self { columns, values: Vec::new(), scales: Vec::new() }
    }

    /// Quantizes the matrix and appends its rows.
    pub fn append(&mut self, matrix: &Matrix) {
        for row in matrix.rows() {
            let heavier_side = |run: &[f32; RUN]| {
                let add = |(sum, sizes): (f32x4, f32x4), x: f32x4| (sum + x, sizes + x.abs());
                let (sum, sizes) = vectors(run).fold((f32x4::ZERO, f32x4::ZERO), add);
                0.5 * (sum.reduce_add().abs() + sizes.reduce_add())
            };
            let heaviest =
                row.as_chunks().0.iter().map(heavier_side).fold(0.0, |most, x| if x > most { x } else { most });
            let scale = (largest(row) / 127.0).max(heaviest / RUN_LIMIT).max(1e-20);
            let inverse = scale.recip();
            self.values.extend(row.iter().map(|value| (value * inverse + ROUNDER).to_bits() as i8));
            self.scales.push(scale);
        }
    }

    pub fn height(&self) -> usize {
        self.scales.len()
    }

    pub fn row(&self, index: usize) -> &[i8] {
        &self.values[index * self.columns..][..self.columns]
    }
}

/// `weight` has a row for each output. Both of its sides are multiples of [`super::HEAD_WIDTH`].
pub struct Linear {
    pub weight: QuantizedMatrix,
    pub bias: Vec<f32>,
    /// What each input is multiplied by first. It evens the inputs out, so that they lose less when quantized.
    pub input_scales: Vec<f32>,
}

#[derive(Clone)]
pub struct Norm {
    pub scale: Vec<f32>,
    pub shift: Vec<f32>,
    pub epsilon: f32,
}
