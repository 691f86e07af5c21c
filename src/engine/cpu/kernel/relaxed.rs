//! Relaxed SIMD. Its 32-bit dot product is one instruction with VNNI or Arm's SDOT, but five on other x86 CPUs. There
//! the 16-bit one is one instruction, so sums stay in 16 bits for as long as they are sure to fit.

use super::{COLUMNS, ROWS, Sums};
use crate::engine::RUN;
use crate::engine::cpu::packing::{TokenStep, WeightStep};
use bytemuck::cast;
use std::arch::wasm32::{
    i8x16_splat, i16x8_add, i16x8_relaxed_dot_i8x16_i7x16, i32x4_add, i32x4_extadd_pairwise_i16x8, i32x4_extract_lane,
    i32x4_relaxed_dot_i8x16_i7x16_add, i32x4_splat, u32x4_splat, v128,
};
use std::hint::black_box;
use std::sync::LazyLock;

type Vectors = [[v128; COLUMNS / 4]; ROWS];

/// Given more than seven bits, only those CPUs saturate each half of a lane. Both ways give the same sums, so a wrong
/// guess would cost only time.
static SUMS_IN_HALVES: LazyLock<bool> = LazyLock::new(|| {
    let [weights, tokens] = black_box([127, -1]).map(|byte| i8x16_splat(byte));
    i32x4_extract_lane::<0>(i32x4_relaxed_dot_i8x16_i7x16_add(weights, tokens, i32x4_splat(0)))
        == 2 * i32::from(i16::MAX)
});

pub type Quad = u32;

pub fn quad(bytes: u32) -> Quad {
    bytes
}

#[inline(always)]
fn accumulate(tile: &[TokenStep], panel: &[WeightStep], add: impl Fn(v128, v128, v128) -> v128) -> Vectors {
    let mut sums = [[i32x4_splat(0); COLUMNS / 4]; ROWS];
    for (tokens, &weights) in tile.iter().zip(panel) {
        let weights: [v128; COLUMNS / 4] = cast(weights);
        for (sums, &token) in sums.iter_mut().zip(tokens) {
            let token = u32x4_splat(token);
            for (sum, weights) in sums.iter_mut().zip(weights) {
                *sum = add(weights, token, *sum);
            }
        }
    }
    sums
}

#[inline(always)]
pub fn multiply(tile: &[TokenStep], panel: &[WeightStep]) -> Sums {
    if !*SUMS_IN_HALVES {
        return cast(accumulate(tile, panel, |weights, token, sum| {
            i32x4_relaxed_dot_i8x16_i7x16_add(weights, token, sum)
        }));
    }
    let mut sums = [i32x4_splat(0); ROWS * COLUMNS / 4];
    // Hidden from the compiler, which would unroll a run and reorder it to need more registers than x86-64 has.
    let steps = black_box(RUN / 2).clamp(2, RUN / 2);
    for (tile, panel) in tile.as_chunks::<{ RUN / 2 }>().0.iter().zip(panel.as_chunks::<{ RUN / 2 }>().0) {
        let halves = accumulate(&tile[..steps], &panel[..steps], |weights, token, sum| {
            i16x8_add(sum, i16x8_relaxed_dot_i8x16_i7x16(weights, token))
        });
        for (sum, &halves) in sums.iter_mut().zip(halves.as_flattened()) {
            *sum = i32x4_add(*sum, i32x4_extadd_pairwise_i16x8(halves));
        }
    }
    cast(sums)
}
