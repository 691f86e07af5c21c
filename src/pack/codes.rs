//! Weights in four to eight bits each, as a pack stores them.
//!
//! A weight is its row's scale, times its group's range, times one of a few levels from -1 to 1. A row is cut into
//! blocks of 128. Each of a block's four lanes packs every fourth weight's code into its own words, lowest bits first.

use crate::engine::Matrix;
use crate::engine::cpu::math::multiply_add;
use bytemuck::cast;
use std::ops::RangeInclusive;
use wide::{f32x4, i32x4, u32x4};

pub const BITS: RangeInclusive<usize> = 4..=8;
pub const BLOCK: usize = 128;
/// Weights that share a range.
pub const GROUP: usize = 64;
/// The cubic term's share of the highest level. It draws the levels together near zero, where most weights are.
const CURVE: f32 = 0.35;

pub struct Coded {
    pub columns: usize,
    pub bits: usize,
    pub scales: Vec<f32>,
    pub ranges: Vec<u8>,
    /// `bits` of them for each block.
    pub words: Vec<[u32; 4]>,
}

#[inline(always)]
fn levels(codes: i32x4, bits: usize) -> f32x4 {
    let even = multiply_add(codes.round_float(), f32x4::splat(2.0 / ((1 << bits) - 1) as f32), f32x4::splat(-1.0));
    even * multiply_add(even * even, f32x4::splat(CURVE), f32x4::splat(1.0 - CURVE))
}

/// Inlined for each width, so that every shift is a constant.
#[inline(always)]
fn decode_block(words: &[[u32; 4]], bits: usize, sizes: [f32; BLOCK / GROUP], out: &mut [f32; BLOCK]) {
    for (index, out) in out.as_chunks_mut::<4>().0.iter_mut().enumerate() {
        let (word, shift) = (index * bits / 32, index * bits % 32);
        let mut codes = u32x4::from(words[word]) >> shift as u32;
        if shift + bits > 32 {
            codes |= u32x4::from(words[word + 1]) << (32 - shift) as u32;
        }
        let levels = levels(cast(codes & u32x4::splat((1 << bits) - 1)), bits);
        *out = (levels * f32x4::splat(sizes[4 * index / GROUP])).to_array();
    }
}

impl Coded {
    /// The matrix's width is a multiple of [`BLOCK`].
    pub fn encode(matrix: &Matrix, bits: usize) -> Self {
        let all: Vec<f32> = (0..1 << bits).map(|code| levels(i32x4::splat(code), bits).to_array()[0]).collect();
        let borders: Vec<f32> = all.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let largest = |weights: &[f32]| weights.iter().fold(f32::MIN_POSITIVE, |most, weight| most.max(weight.abs()));
        let words = vec![[0; 4]; matrix.values.len() / BLOCK * bits];
        let mut coded = Self { columns: matrix.columns, bits, scales: Vec::new(), ranges: Vec::new(), words };
        for row in matrix.rows() {
            let scale = largest(row) / 240.0;
            coded.scales.push(scale);
            for group in row.as_chunks::<GROUP>().0 {
                let size = |range: u8| scale * f32::from(range);
                let code = |range: u8, weight: f32| borders.partition_point(|border| border * size(range) < weight);
                let error = |range: u8| -> f32 {
                    group.iter().map(|&weight| (all[code(range, weight)] * size(range) - weight).powi(2)).sum()
                };
                // The range that just holds the largest weight is seldom the best one for the rest.
                let tried = (-3..=4).map(|step| (largest(group) / scale * (1.0 + 0.015 * step as f32)).round() as u8);
                let best = tried.map(|range| (error(range), range)).min_by(|a, b| a.0.total_cmp(&b.0));
                let (_, range) = best.expect("eight ranges");
                for (at, &weight) in (coded.ranges.len() * GROUP..).zip(group) {
                    let (bit, code) = (at / 4 * bits, code(range, weight) as u64);
                    for (word, part) in coded.words[bit / 32..].iter_mut().zip([0, 32]) {
                        word[at % 4] |= (code << (bit % 32) >> part) as u32;
                    }
                }
                coded.ranges.push(range);
            }
        }
        coded
    }

    pub fn height(&self) -> usize {
        self.scales.len()
    }

    pub fn decode(&self) -> Matrix {
        let mut matrix = Matrix::zeros(self.height(), self.columns);
        matrix.rows_mut().enumerate().for_each(|(index, row)| self.decode_row(index, row));
        matrix
    }

    pub fn decode_row(&self, index: usize, out: &mut [f32]) {
        for (block, out) in (index * self.columns / BLOCK..).zip(out.as_chunks_mut().0) {
            let size = |group| self.scales[index] * f32::from(self.ranges[block * BLOCK / GROUP + group]);
            let (words, sizes) = (&self.words[block * self.bits..][..self.bits], std::array::from_fn(size));
            match self.bits {
                6 => decode_block(&words[..6], 6, sizes, out),
                5 => decode_block(&words[..5], 5, sizes, out),
                bits => decode_block(words, bits, sizes, out),
            }
        }
    }
}
