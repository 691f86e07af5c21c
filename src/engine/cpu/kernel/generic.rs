//! The reference kernel, for native builds.

use super::{COLUMNS, ROWS, Sums};
use crate::engine::cpu::packing::{TokenStep, WeightStep};

pub type Quad = [u8; 4];

pub fn quad(bytes: u32) -> Quad {
    bytes.to_le_bytes()
}

pub fn multiply(tile: &[TokenStep], panel: &[WeightStep]) -> Sums {
    let mut sums = [[0i32; COLUMNS]; ROWS];
    for (tokens, weights) in tile.iter().zip(panel) {
        for (sums, token) in sums.iter_mut().zip(tokens) {
            for (sum, weights) in sums.iter_mut().zip(weights) {
                let product = |byte: usize| i32::from(token[byte]) * i32::from(weights[byte]);
                *sum = sum.wrapping_add(product(0) + product(1) + product(2) + product(3));
            }
        }
    }
    bytemuck::cast(sums)
}
