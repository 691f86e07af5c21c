//! Matrix products in 16-bit integers, which take half the instructions of floats and lose almost nothing.
//!
//! A word holds two factors of the side that is summed over: of each eight, word `w` has numbers `w` and `w + 4`.

use super::math::{ROUNDER, largest, load};
use bytemuck::cast;
use wide::{f32x4, i16x8, i32x4, u32x4};

pub const TILE_ROWS: usize = 4;
pub const TILE_COLUMNS: usize = 8;
/// The most terms in a sum, when both factors come from [`Pairs::left`] or [`Pairs::right`].
pub const MAX_DEPTH: usize = 64;
/// [`MAX_DEPTH`] of its squares fit 31 bits.
const HIGHEST: f32 = 5790.0;

/// Floats, of which `height` rows of `width` lie `stride` apart.
#[derive(Clone, Copy)]
pub struct Panel<'a> {
    pub values: &'a [f32],
    pub stride: usize,
    pub width: usize,
    pub height: usize,
}

impl<'a> Panel<'a> {
    pub fn whole(matrix: &'a crate::engine::Matrix) -> Self {
        Self { values: &matrix.values, stride: matrix.columns, width: matrix.columns, height: matrix.height() }
    }

    fn row(&self, index: usize) -> &'a [f32] {
        &self.values[index * self.stride..][..self.width]
    }

    fn scale(&self) -> f32 {
        (0..self.height).map(|row| largest(self.row(row))).fold(1e-15, f32::max) / HIGHEST
    }
}

/// Rows of words. A float is its integer times `scale`.
#[derive(Default)]
pub struct Pairs {
    pub columns: usize,
    pub words: Vec<u32>,
    pub scale: f32,
}

#[inline(always)]
fn pair(low: f32x4, high: f32x4, inverse: f32x4) -> [u32; 4] {
    let round = |values: f32x4| cast::<_, u32x4>(values * inverse + f32x4::splat(ROUNDER));
    ((round(low) & u32x4::splat(0xffff)) | (round(high) << 16u32)).to_array()
}

impl Pairs {
    /// All zeros. It keeps its allocation.
    pub fn reset(&mut self, rows: usize, columns: usize, scale: f32) {
        (self.columns, self.scale) = (columns, scale);
        self.words.clear();
        self.words.resize(rows * columns, 0);
    }

    /// Becomes a left factor, in whole tiles. The width is a multiple of eight.
    pub fn left(&mut self, panel: Panel) {
        self.left_scaled(panel, panel.scale());
    }

    pub fn left_scaled(&mut self, panel: Panel, scale: f32) {
        self.reset(panel.height.next_multiple_of(TILE_ROWS), panel.width / 2, scale);
        let inverse = f32x4::splat(scale.recip());
        for (row, words) in self.words.chunks_exact_mut(self.columns).take(panel.height).enumerate() {
            for (words, values) in words.as_chunks_mut().0.iter_mut().zip(panel.row(row).as_chunks::<8>().0) {
                *words = pair(load(values, 0), load(values, 4), inverse);
            }
        }
    }

    /// Becomes a right factor, with rows of zeros up to a multiple of eight. The width is a multiple of eight.
    pub fn right(&mut self, panel: Panel) {
        self.reset(panel.height.next_multiple_of(8) / 2, panel.width, panel.scale());
        let inverse = f32x4::splat(self.scale.recip());
        for (index, words) in self.words.chunks_exact_mut(panel.width).enumerate() {
            let [low, high] = [0, 4]
                .map(|half| index / 4 * 8 + index % 4 + half)
                .map(|row| (row < panel.height).then(|| panel.row(row)));
            for (at, words) in (0..).step_by(4).zip(words.as_chunks_mut().0) {
                let lanes = |row: Option<&[f32]>| row.map_or(f32x4::ZERO, |row| load(row, at));
                *words = pair(lanes(low), lanes(high), inverse);
            }
        }
    }

    /// Becomes the right factor that is a left one's transpose.
    pub fn transpose(&mut self, left: &Self) {
        self.reset(left.columns, (left.words.len() / left.columns).next_multiple_of(TILE_COLUMNS), left.scale);
        for (column, words) in left.words.chunks_exact(left.columns).enumerate() {
            for (row, &word) in self.words.chunks_exact_mut(self.columns).zip(words) {
                row[column] = word;
            }
        }
    }

    /// Writes [`TILE_ROWS`] rows of `self × right`, from row `first`, to `out`, whose rows lie `stride` apart.
    ///
    /// It takes `columns` of `right`, rounded up to a whole tile. `right` and `out` have room for that.
    #[inline(never)]
    pub fn multiply(
        &self,
        first: usize,
        right: &Self,
        columns: std::ops::Range<usize>,
        out: &mut [f32],
        stride: usize,
    ) {
        let (depth, width) = (self.columns, columns.len().next_multiple_of(TILE_COLUMNS));
        let rows: [&[u32]; TILE_ROWS] = std::array::from_fn(|row| &self.words[(first + row) * depth..][..depth]);
        assert!(depth > 0 && (depth - 1) * right.columns + columns.start + width <= right.words.len());
        let scale = f32x4::splat(self.scale * right.scale);
        for column in (0..width).step_by(TILE_COLUMNS) {
            let mut sums = [[i32x4::ZERO; TILE_COLUMNS / 4]; TILE_ROWS];
            for step in 0..depth {
                // Safety: `step < depth` and `column + TILE_COLUMNS <= width`, so the assertion above covers the read.
                let factors = unsafe {
                    let at = right.words.as_ptr().add(step * right.columns + columns.start + column);
                    at.cast::<[i16x8; TILE_COLUMNS / 4]>().read_unaligned()
                };
                for (sums, row) in sums.iter_mut().zip(rows) {
                    let word: i16x8 = cast(u32x4::splat(row[step]));
                    for (sum, factor) in sums.iter_mut().zip(factors) {
                        *sum += word.dot(factor);
                    }
                }
            }
            for (row, sums) in sums.into_iter().enumerate() {
                let floats: [f32; TILE_COLUMNS] = cast(sums.map(|sum| sum.round_float() * scale));
                out[row * stride + column..][..TILE_COLUMNS].copy_from_slice(&floats);
            }
        }
    }
}
