//! Weights as the back ends receive them.

use super::MAX_TOKENS;
use super::cpu::math::ROUNDER;
use serde::{Deserialize, Serialize};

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
#[derive(Clone, Debug, PartialEq)]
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

/// Row-major 8-bit values in -127..=127, with a scale for each row.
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
        self.values.reserve_exact(matrix.values.len());
        for row in matrix.rows() {
            // Without their signs, floats sort as their bits do.
            let largest = f32::from_bits(row.iter().map(|value| value.abs().to_bits()).max().unwrap_or(0));
            let scale = if largest > 0.0 { largest / 127.0 } else { 1.0 };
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

    pub fn dequantize_row(&self, index: usize, out: &mut [f32]) {
        let scale = self.scales[index];
        for (out, &value) in out.iter_mut().zip(self.row(index)) {
            *out = f32::from(value) * scale;
        }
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
