//! Relaxed SIMD, whose dot product is one instruction with VNNI or Arm's SDOT.

use super::{COLUMNS, ROWS, Sums};
use crate::engine::cpu::packing::{TokenStep, WeightStep};
use bytemuck::cast;
use std::arch::wasm32::{i32x4_relaxed_dot_i8x16_i7x16_add, i32x4_splat, u32x4_splat, v128};

pub type Quad = u32;

pub fn quad(bytes: u32) -> Quad {
    bytes
}

#[inline(always)]
pub fn multiply(tile: &[TokenStep], panel: &[WeightStep]) -> Sums {
    let mut sums = [[i32x4_splat(0); COLUMNS / 4]; ROWS];
    for (tokens, &weights) in tile.iter().zip(panel) {
        let weights: [v128; COLUMNS / 4] = cast(weights);
        for (sums, &token) in sums.iter_mut().zip(tokens) {
            let token = u32x4_splat(token);
            for (sum, weights) in sums.iter_mut().zip(weights) {
                *sum = i32x4_relaxed_dot_i8x16_i7x16_add(weights, token, *sum);
            }
        }
    }
    cast(sums)
}
