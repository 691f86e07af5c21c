//! Disentangled attention: a score is query·key + query·(position key) + key·(position query).
//!
//! Laid out by distance, the positions that a token needs lie side by side, so each position term is a banded
//! matrix product no larger than the content term.

use super::Layout;
use super::math::{Panel, TILE_COLUMNS, TILE_ROWS, add, product, softmax};
use crate::engine::{HEAD_WIDTH, MAX_TOKENS, Matrix, Queries, attention_scale};
use std::ops::Range;

/// A projection of every position bucket: a row for each dimension, in 16 bits to save memory.
struct Table {
    buckets: usize,
    values: Vec<i16>,
    scale: f32,
}

impl Table {
    fn new(projected: &Matrix, columns: Range<usize>) -> Self {
        let sizes = projected.rows().flat_map(|row| &row[columns.clone()]).map(|value| value.abs().to_bits());
        let scale = f32::from_bits(sizes.max().unwrap_or(0)).max(1e-20) / f32::from(i16::MAX);
        let (buckets, inverse) = (projected.height(), scale.recip());
        let mut values = vec![0; columns.len() * buckets];
        for (bucket, row) in projected.rows().enumerate() {
            for (dimension, value) in row[columns.clone()].iter().enumerate() {
                values[dimension * buckets + bucket] = (value * inverse) as i16;
            }
        }
        Self { buckets, values, scale }
    }

    /// Fills the first columns of `out` with one head's vectors for `buckets`.
    fn gather(&self, head: usize, buckets: &[u32], out: &mut Matrix) {
        let dimensions = self.values.chunks_exact(self.buckets).skip(head * HEAD_WIDTH);
        for (out, values) in out.rows_mut().zip(dimensions) {
            for (out, &bucket) in out.iter_mut().zip(buckets) {
                *out = f32::from(values[bucket as usize]) * self.scale;
            }
        }
    }
}

pub struct Positions {
    queries: Table,
    keys: Table,
}

impl Positions {
    pub fn new(projected: &Matrix) -> Self {
        let hidden = projected.columns / 3;
        Self { queries: Table::new(projected, 0..hidden), keys: Table::new(projected, hidden..2 * hidden) }
    }
}

/// Working space for one head of one sequence at a time. Products run over whole tiles, so there are spare columns.
struct Head {
    /// The column of the position matrices that holds distance 0.
    centre: usize,
    /// Column `centre + j - i` serves query `i` and key `j`.
    position_keys: Matrix,
    /// Column `centre + i - j` serves query `i` and key `j`.
    position_queries: Matrix,
    /// A column for each token.
    keys: Matrix,
    scores: Matrix,
    /// One tile of rows of a product.
    strip: Matrix,
}

pub fn attend(projected: &Matrix, positions: &Positions, layout: &Layout, queries: Queries) -> Matrix {
    let hidden = projected.columns / 3;
    let longest = layout.sequences.iter().map(Range::len).max().unwrap_or(1);
    let wide = (longest + TILE_ROWS).next_multiple_of(TILE_COLUMNS);
    let mut work = Head {
        centre: longest - 1,
        position_keys: Matrix::zeros(HEAD_WIDTH, longest + wide),
        position_queries: Matrix::zeros(HEAD_WIDTH, longest + wide),
        keys: Matrix::zeros(HEAD_WIDTH, wide),
        scores: Matrix::zeros(longest.next_multiple_of(TILE_ROWS), wide),
        strip: Matrix::zeros(TILE_ROWS, wide.max(HEAD_WIDTH)),
    };
    let ascending = &layout.buckets[MAX_TOKENS - longest..MAX_TOKENS + longest - 1];
    let descending: Vec<u32> = ascending.iter().rev().copied().collect();
    let rows = if queries == Queries::All { projected.height() } else { layout.sequences.len() };
    let mut out = Matrix::zeros(rows, hidden);
    for head in 0..hidden / HEAD_WIDTH {
        positions.keys.gather(head, &descending, &mut work.position_keys);
        positions.queries.gather(head, ascending, &mut work.position_queries);
        for (index, tokens) in layout.sequences.iter().enumerate() {
            let [query, key, value] = [0, 1, 2].map(|part| Panel {
                values: &projected.values[tokens.start * projected.columns + part * hidden + head * HEAD_WIDTH..],
                stride: projected.columns,
                height: tokens.len(),
            });
            let (query, first_row) = match queries {
                Queries::All => (query, tokens.start),
                Queries::First => (Panel { height: 1, ..query }, index),
            };
            work.score(query, key);
            work.mix(query.height, value, &mut out.values[first_row * hidden + head * HEAD_WIDTH..], hidden);
        }
    }
    out
}

impl Head {
    fn score(&mut self, query: Panel, key: Panel) {
        for token in 0..key.height {
            for (row, &value) in self.keys.rows_mut().zip(&key.values[token * key.stride..]) {
                row[token] = value;
            }
        }
        let stride = self.scores.columns;
        for first in (0..query.height).step_by(TILE_ROWS) {
            let (tile, scores) = (query.tile(first), &mut self.scores.values[first * stride..]);
            product(tile, Panel::of(&self.keys, 0), key.height, scores, stride);
            let rows = band(tile, first, &self.position_keys, self.centre, key.height, &mut self.strip);
            for (scores, terms) in scores.chunks_mut(stride).zip(rows) {
                add(scores, terms);
            }
        }
        for first in (0..key.height).step_by(TILE_ROWS) {
            let rows = band(key.tile(first), first, &self.position_queries, self.centre, query.height, &mut self.strip);
            for (offset, terms) in rows.enumerate() {
                for (scores, term) in self.scores.rows_mut().zip(terms) {
                    scores[first + offset] += term;
                }
            }
        }
    }

    fn mix(&mut self, queries: usize, value: Panel, out: &mut [f32], stride: usize) {
        for scores in self.scores.rows_mut().take(queries) {
            softmax(scores, value.height, attention_scale());
        }
        let weights = Panel { height: queries, ..Panel::of(&self.scores, 0) };
        for first in (0..queries).step_by(TILE_ROWS) {
            let tile = weights.tile(first);
            product(tile, value, HEAD_WIDTH, &mut self.strip.values, self.strip.columns);
            for (offset, mixed) in self.strip.rows().take(tile.height).enumerate() {
                out[(first + offset) * stride..][..HEAD_WIDTH].copy_from_slice(&mixed[..HEAD_WIDTH]);
            }
        }
    }
}

/// For each token of a tile that starts at token `first`, its products with its distances to tokens `0..others`.
fn band<'a>(
    tile: Panel,
    first: usize,
    positions: &Matrix,
    centre: usize,
    others: usize,
    strip: &'a mut Matrix,
) -> impl Iterator<Item = &'a [f32]> + use<'a> {
    let last = tile.height - 1;
    product(tile, Panel::of(positions, centre - first - last), others + last, &mut strip.values, strip.columns);
    strip.rows().take(tile.height).enumerate().map(move |(offset, row)| &row[last - offset..][..others])
}
