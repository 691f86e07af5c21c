//! Tiles a linear layer over the integer kernel, and turns each tile's sums back into floats.

use super::kernel::{self, COLUMNS, ROWS};
use super::math::{gelu, load, multiply_add, store};
use super::packing::{PackedLinear, TokenScale, TokenStep, pack_token};
use crate::engine::{Activation, Matrix};
use wide::f32x4;

/// Tokens that share one sweep over the weights. Their quads stay in the cache meanwhile.
const BLOCK: usize = 4 * ROWS;

/// Gives the first `outputs`.
pub fn linear(x: &Matrix, weights: &PackedLinear, outputs: usize, activation: Activation) -> Matrix {
    let steps = x.columns / 4;
    let mut y = Matrix::zeros(x.height(), outputs);
    let mut tiles = vec![TokenStep::default(); BLOCK / ROWS * steps];
    let (mut scales, mut even) = (Vec::with_capacity(BLOCK), vec![0.0; x.columns]);
    for (block, out) in x.values.chunks(BLOCK * x.columns).zip(y.values.chunks_mut(BLOCK * outputs)) {
        scales.clear();
        for (token, values) in block.chunks_exact(x.columns).enumerate() {
            for ((even, value), scale) in even.iter_mut().zip(values).zip(&weights.input_scales) {
                *even = value * scale;
            }
            scales.push(pack_token(&even, &mut tiles[token / ROWS * steps..][..steps], token % ROWS));
        }
        multiply_block(&tiles, &scales, weights, out);
        if activation == Activation::Gelu {
            gelu(out);
        }
    }
    y
}

/// Not inlined, so that a JavaScript engine swaps in optimized code after a few blocks and not after a whole layer.
#[inline(never)]
fn multiply_block(tiles: &[TokenStep], scales: &[TokenScale], weights: &PackedLinear, out: &mut [f32]) {
    let (steps, outputs) = (tiles.len() / (BLOCK / ROWS), out.len() / scales.len());
    for (index, panel) in weights.panels.chunks_exact(steps).take(outputs / COLUMNS).enumerate() {
        let tiles = tiles.chunks_exact(steps).zip(scales.chunks(ROWS)).zip(out.chunks_mut(ROWS * outputs));
        for ((tile, scales), out) in tiles {
            let sums = kernel::multiply(tile, panel);
            for part in 0..COLUMNS / 4 {
                let column = index * COLUMNS + 4 * part;
                let [weight_sums, weight_scales, bias] =
                    [&weights.sums, &weights.scales, &weights.bias].map(|values| load(values, column));
                // A last tile's spare rows hold stale tokens, which have no scale and are left out here.
                for (row, (sums, token)) in sums.iter().zip(scales).enumerate() {
                    let centred = multiply_add(weight_sums, f32x4::splat(-token.zero), sums[part].round_float());
                    let value = multiply_add(centred, weight_scales * f32x4::splat(token.scale), bias);
                    store(out, row * outputs + column, value);
                }
            }
        }
    }
}
