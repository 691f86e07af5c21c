//! Matrix products in 16-bit integers, which take half the instructions of floats and lose almost nothing.
//!
//! A word holds two factors of the side that is summed over: of each eight, word `w` has numbers `w` and `w + 4`.

use super::math::{ROUNDER, largest, load, store};
use bytemuck::{cast, cast_slice, cast_slice_mut};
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
}

/// Rows of words. A float is its integer times the scale of its row in a left factor, or of its column in a right one.
#[derive(Default)]
pub struct Pairs {
    pub columns: usize,
    pub words: Vec<u32>,
    pub scales: Vec<f32>,
}

#[inline(always)]
fn scale_of(values: &[f32]) -> f32 {
    (largest(values) + 1e-15) / HIGHEST
}

#[inline(always)]
fn pair(low: f32x4, high: f32x4, inverse: f32x4) -> [u32; 4] {
    let round = |values: f32x4| cast::<_, u32x4>(values * inverse + f32x4::splat(ROUNDER));
    ((round(low) & u32x4::splat(0xffff)) | (round(high) << 16u32)).to_array()
}

impl Pairs {
    /// Becomes a right factor of zeros. It keeps its allocation.
    pub fn reset(&mut self, rows: usize, columns: usize) {
        self.columns = columns;
        self.words.clear();
        self.words.resize(rows * columns, 0);
        self.scales.resize(columns, 0.0);
    }

    /// Becomes a left factor, in whole tiles. The width is a multiple of eight.
    pub fn left(&mut self, panel: Panel) {
        self.left_scaled(panel, scale_of);
    }

    /// The same, with a `scale` of one's own for each row.
    pub fn left_scaled(&mut self, panel: Panel, scale: impl Fn(&[f32]) -> f32) {
        let height = panel.height.next_multiple_of(TILE_ROWS);
        self.reset(height, panel.width / 2);
        self.scales.resize(height, 0.0);
        for (row, words) in self.words.chunks_exact_mut(self.columns).take(panel.height).enumerate() {
            self.scales[row] = scale(panel.row(row));
            let inverse = f32x4::splat(self.scales[row].recip());
            for (words, values) in words.as_chunks_mut().0.iter_mut().zip(panel.row(row).as_chunks::<8>().0) {
                *words = pair(load(values, 0), load(values, 4), inverse);
            }
        }
    }

    /// Becomes a right factor, with rows of zeros up to a multiple of eight. The width is a multiple of eight.
    pub fn right(&mut self, panel: Panel) {
        self.reset(panel.height.next_multiple_of(8) / 2, panel.width);
        let scale = (0..panel.height).map(|row| scale_of(panel.row(row))).fold(0.0, f32::max);
        self.scales.fill(scale);
        let inverse = f32x4::splat(scale.recip());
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

    /// Makes a left factor's rows the columns of this right one, from column `first` on.
    pub fn set_columns(&mut self, first: usize, left: &Self) {
        self.scales[first..][..left.scales.len()].copy_from_slice(&left.scales);
        let (from, to) = (cast_slice(&left.words), cast_slice_mut(&mut self.words));
        for word in (0..left.columns).step_by(4) {
            for row in (0..left.scales.len()).step_by(4) {
                let block = std::array::from_fn(|offset| load(from, (row + offset) * left.columns + word));
                for (offset, words) in f32x4::transpose(block).into_iter().enumerate() {
                    store(to, (word + offset) * self.columns + first + row, words);
                }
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
        let row_scales = &self.scales[first..][..TILE_ROWS];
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
            let scales = [0, 4].map(|offset| load(&right.scales, columns.start + column + offset));
            for (row, (sums, &scale)) in sums.into_iter().zip(row_scales).enumerate() {
                let floats: [f32; TILE_COLUMNS] =
                    cast([0, 1].map(|at| sums[at].round_float() * scales[at] * f32x4::splat(scale)));
                out[row * stride + column..][..TILE_COLUMNS].copy_from_slice(&floats);
            }
        }
    }
}
