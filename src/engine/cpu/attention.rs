//! Disentangled attention: a score is query·key + query·(position key) + key·(position query).
//!
//! Laid out by distance, the positions that a token needs lie side by side, so each position term is a banded
//! matrix product no larger than the content term.

use super::Layout;
use super::fixed::{Pairs, Panel, TILE_COLUMNS, TILE_ROWS};
use super::math::{add, load, softmax, store};
use super::positions::Positions;
use crate::engine::{HEAD_WIDTH, MAX_TOKENS, Matrix, Queries, attention_scale};
use std::ops::Range;
use wide::f32x4;

/// A query's weights sum to 1, so they may take all 15 bits however many there are.
const WEIGHT_SCALE: f32 = 1.0 / i16::MAX as f32;

/// One head's position vectors, by distance. Tiles reach past both ends, so there are spare columns.
#[derive(Default)]
struct Band {
    vectors: Pairs,
    /// The column of distance 0.
    centre: usize,
}

fn pick<T: Copy>(out: &mut [T], table: &[T], buckets: &[u32], is_range: bool, is_reversed: bool) {
    let out = &mut out[..buckets.len()];
    if is_range {
        out.copy_from_slice(&table[buckets[0] as usize..][..buckets.len()]);
    } else {
        out.iter_mut().zip(buckets).for_each(|(out, &bucket)| *out = table[bucket as usize]);
    }
    if is_reversed {
        out.reverse();
    }
}

impl Band {
    /// `buckets` ascend. If `is_reversed`, the columns descend.
    fn gather(&mut self, table: &Pairs, head: usize, buckets: &[u32], is_reversed: bool) {
        self.centre = TILE_ROWS + buckets.len() / 2;
        self.vectors.reset(HEAD_WIDTH / 2, buckets.len() + 2 * TILE_ROWS + TILE_COLUMNS);
        // Only far distances share a bucket.
        let is_range = buckets.array_windows().all(|&[one, next]| one + 1 == next);
        pick(&mut self.vectors.scales[TILE_ROWS..], &table.scales, buckets, is_range, is_reversed);
        let rows = table.words.chunks_exact(table.columns).skip(head * HEAD_WIDTH / 2);
        for (out, words) in self.vectors.words.chunks_exact_mut(self.vectors.columns).zip(rows) {
            pick(&mut out[TILE_ROWS..], words, buckets, is_range, is_reversed);
        }
    }

    /// For each token of the tile from `first`, its products with its distances to tokens `0..others`.
    fn terms<'a>(&self, tokens: &Pairs, first: usize, others: usize, strip: &'a mut Matrix) -> [&'a [f32]; TILE_ROWS] {
        let last = TILE_ROWS - 1;
        let columns = self.centre - first - last..self.centre - first + others;
        tokens.multiply(first, &self.vectors, columns, &mut strip.values, strip.columns);
        std::array::from_fn(|row| &strip.row(row)[last - row..][..others.next_multiple_of(4)])
    }
}

/// Working space for one head of one sequence at a time.
#[derive(Default)]
struct Head {
    /// Column `centre + j - i` serves query `i` and key `j`.
    position_keys: Band,
    /// Column `centre + i - j` serves query `i` and key `j`.
    position_queries: Band,
    left: Pairs,
    keys: Pairs,
    right: Pairs,
    scores: Matrix,
    /// One tile of rows of a product.
    strip: Matrix,
}

pub fn attend(projected: &Matrix, positions: &Positions, layout: &Layout, queries: Queries) -> Matrix {
    let hidden = projected.columns / 3;
    let longest = layout.sequences.iter().map(Range::len).max().unwrap_or(1);
    let mut work = Head {
        scores: Matrix::zeros(longest.next_multiple_of(TILE_ROWS), longest.next_multiple_of(TILE_COLUMNS)),
        strip: Matrix::zeros(TILE_ROWS, (longest + 2 * TILE_COLUMNS).max(HEAD_WIDTH)),
        ..Head::default()
    };
    let ascending = &layout.buckets[MAX_TOKENS - longest..MAX_TOKENS + longest - 1];
    let tables = positions.tables(ascending);
    let rows = if queries == Queries::All { projected.height() } else { layout.sequences.len() };
    let mut out = Matrix::zeros(rows, hidden);
    for head in 0..hidden / HEAD_WIDTH {
        work.position_keys.gather(&tables.keys, head, ascending, true);
        work.position_queries.gather(&tables.queries, head, ascending, false);
        for (index, tokens) in layout.sequences.iter().enumerate() {
            let [query, key, value] = [0, 1, 2].map(|part| Panel {
                values: &projected.values[tokens.start * projected.columns + part * hidden + head * HEAD_WIDTH..],
                stride: projected.columns,
                width: HEAD_WIDTH,
                height: tokens.len(),
            });
            let (count, first_row) = if queries == Queries::All { (tokens.len(), tokens.start) } else { (1, index) };
            work.score(query, count, key);
            work.mix(count, value, &mut out.values[first_row * hidden + head * HEAD_WIDTH..], hidden);
        }
    }
    out
}

impl Head {
    /// Of the first `count` queries.
    fn score(&mut self, query: Panel, count: usize, key: Panel) {
        self.left.left(Panel { height: count, ..query });
        self.keys.left(key);
        self.right.reset(HEAD_WIDTH / 2, key.height.next_multiple_of(TILE_COLUMNS));
        self.right.set_columns(0, &self.keys);
        let stride = self.scores.columns;
        for first in (0..count).step_by(TILE_ROWS) {
            let scores = &mut self.scores.values[first * stride..];
            self.left.multiply(first, &self.right, 0..key.height, scores, stride);
            let terms = self.position_keys.terms(&self.left, first, key.height, &mut self.strip);
            scores.chunks_mut(stride).zip(terms).for_each(|(scores, terms)| add(scores, terms));
        }
        for first in (0..key.height).step_by(TILE_ROWS) {
            let terms = self.position_queries.terms(&self.keys, first, count, &mut self.strip);
            for query in (0..count).step_by(4) {
                for (offset, terms) in f32x4::transpose(terms.map(|row| load(row, query))).into_iter().enumerate() {
                    let at = (query + offset) * stride + first;
                    let sum = load(&self.scores.values, at) + terms;
                    store(&mut self.scores.values, at, sum);
                }
            }
        }
    }

    fn mix(&mut self, count: usize, value: Panel, out: &mut [f32], stride: usize) {
        let width = value.height.next_multiple_of(8);
        for scores in self.scores.rows_mut().take(count) {
            softmax(&mut scores[..width], value.height, attention_scale());
        }
        self.left.left_scaled(Panel { width, height: count, ..Panel::whole(&self.scores) }, |_| WEIGHT_SCALE);
        self.right.right(value);
        for first in (0..count).step_by(TILE_ROWS) {
            self.left.multiply(first, &self.right, 0..HEAD_WIDTH, &mut self.strip.values, self.strip.columns);
            for (row, mixed) in (first..count).zip(self.strip.rows()) {
                out[row * stride..][..HEAD_WIDTH].copy_from_slice(&mixed[..HEAD_WIDTH]);
            }
        }
    }
}
