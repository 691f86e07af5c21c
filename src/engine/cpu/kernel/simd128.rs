//! Plain wasm SIMD, which has only a 16-bit dot product: a quad is its even bytes and its odd bytes, widened.

use super::{COLUMNS, ROWS, Sums};
use crate::engine::cpu::packing::{TokenStep, WeightStep};
use bytemuck::cast;
use std::arch::wasm32::{i16x8_shl, i16x8_shr, i32x4_add, i32x4_dot_i16x8, i32x4_splat, u32x4_splat, v128};

pub type Quad = [u32; 2];

pub fn quad(bytes: u32) -> Quad {
    [bytes & 0x00ff_00ff, (bytes >> 8) & 0x00ff_00ff]
}

#[inline(always)]
pub fn multiply(tile: &[TokenStep], panel: &[WeightStep]) -> Sums {
    let mut sums = [[i32x4_splat(0); COLUMNS / 4]; ROWS];
    for (tokens, &weights) in tile.iter().zip(panel) {
        let weights: [v128; COLUMNS / 4] = cast(weights);
        let even = weights.map(|bytes| i16x8_shr(i16x8_shl(bytes, 8), 8));
        let odd = weights.map(|bytes| i16x8_shr(bytes, 8));
        for (half, weights) in [even, odd].into_iter().enumerate() {
            for (sums, token) in sums.iter_mut().zip(tokens) {
                let token = u32x4_splat(token[half]);
                for (sum, weights) in sums.iter_mut().zip(weights) {
                    *sum = i32x4_add(*sum, i32x4_dot_i16x8(weights, token));
                }
            }
        }
    }
    cast(sums)
}
