//! Lays weights and activations out in the order that the kernels read them.
//!
//! A *quad* is four inputs that one 32-bit lane of a dot product sums. Of each 32 inputs, quad `q` takes numbers
//! `q`, `q + 8`, `q + 16` and `q + 24`. So float vectors become quads with shifts alone, and over those eight steps
//! each half of a lane sums one [`RUN`](crate::engine::RUN).

use super::kernel::{self, COLUMNS, HIGHEST, Quad, ROWS};
use super::math::{ROUNDER, highest_lane, load, vectors};
use crate::engine::Linear;
use bytemuck::cast;
use wide::{f32x4, u8x16, u32x4};

/// One quad of each of a tile's outputs.
pub type WeightStep = [[i8; 4]; COLUMNS];
/// The same quad of each of a tile's tokens.
pub type TokenStep = [Quad; ROWS];

pub struct PackedLinear {
    /// A panel for every [`COLUMNS`] outputs, each a step for every four inputs.
    pub panels: Vec<WeightStep>,
    pub scales: Vec<f32>,
    /// The sum of each output's quantized weights, to take the activations' zero point back out.
    pub sums: Vec<f32>,
    pub bias: Vec<f32>,
    pub input_scales: Vec<f32>,
}

impl PackedLinear {
    pub fn new(Linear { weight, bias, input_scales }: &Linear) -> Self {
        let steps = weight.columns / 4;
        let mut panels = vec![[[0; 4]; COLUMNS]; weight.height() / COLUMNS * steps];
        for output in 0..weight.height() {
            let panel = &mut panels[output / COLUMNS * steps..][..steps];
            for (steps, inputs) in panel.as_chunks_mut::<8>().0.iter_mut().zip(weight.row(output).as_chunks::<32>().0) {
                let [one, other]: [u8x16; 2] = cast(*inputs);
                let (low, high) = (u8x16::interleave_low(one, other), u8x16::interleave_high(one, other));
                let quads: [[i8; 4]; 8] = cast([u8x16::interleave_low(low, high), u8x16::interleave_high(low, high)]);
                for (step, quad) in steps.iter_mut().zip(quads) {
                    step[output % COLUMNS] = quad;
                }
            }
        }
        let sum = |output| weight.row(output).iter().map(|&value| i32::from(value)).sum::<i32>() as f32;
        Self {
            panels,
            scales: weight.scales.clone(),
            sums: (0..weight.height()).map(sum).collect(),
            bias: bias.clone(),
            input_scales: input_scales.clone(),
        }
    }
}

/// A token's activations are `scale * (quantized - zero)`.
#[derive(Clone, Copy, Default)]
pub struct TokenScale {
    pub scale: f32,
    pub zero: f32,
}

/// Quantizes a token to `0..=HIGHEST` and writes it as row `slot` of a tile.
///
/// Each has a scale of its own, because a few tokens have outliers that would wipe out all the others.
pub fn pack_token(values: &[f32], tile: &mut [TokenStep], slot: usize) -> TokenScale {
    let (low, high) =
        vectors(values).fold((f32x4::ZERO, f32x4::ZERO), |(low, high), v| (low.fast_min(v), high.fast_max(v)));
    let (low, high) = (-highest_lane(-low), highest_lane(high));
    // A whole zero point keeps 0 exact, which most of GELU's outputs are near. Rounding it costs half a step.
    let scale = ((high - low) / (HIGHEST - 1) as f32).max(1e-20);
    let zero = (-low / scale).ceil();
    let (inverse, offset) = (f32x4::splat(scale.recip()), f32x4::splat(ROUNDER + zero));
    for (steps, inputs) in tile.as_chunks_mut::<8>().0.iter_mut().zip(values.as_chunks::<32>().0) {
        let quads = [0, 4].map(|first| {
            let byte = |index: usize| {
                cast::<_, u32x4>(load(inputs, first + 8 * index) * inverse + offset) & u32x4::splat(HIGHEST)
            };
            byte(0) | (byte(1) << 8u32) | (byte(2) << 16u32) | (byte(3) << 24u32)
        });
        for (step, quad) in steps.iter_mut().zip(cast::<_, [u32; 8]>(quads)) {
            step[slot] = kernel::quad(quad);
        }
    }
    TokenScale { scale, zero }
}
