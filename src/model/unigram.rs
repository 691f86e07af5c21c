//! SentencePiece's Unigram model: the likeliest way to cut a word into pieces.
//!
//! The `tokenizers` crate gives the same pieces, but builds a trie of hash maps that takes longer, and more memory,
//! than the verifier's weights do.

use crate::error::Result;
use crate::pack::{Tensors, damaged};
use std::collections::HashMap;
use std::ops::Range;

const UNKNOWN: u32 = 3;
/// What an unknown character costs beyond the rarest piece.
const UNKNOWN_PENALTY: f32 = 10.0;

pub struct Unigram {
    /// Each piece's id and the logarithm of its probability.
    pieces: HashMap<Box<str>, (u32, f32)>,
    longest_bytes: usize,
    unknown_score: f32,
}

/// The last piece of the best way to some byte of a word.
#[derive(Clone, Copy)]
struct Step {
    id: u32,
    start: usize,
    total: f64,
}

impl Unigram {
    pub fn new(file: &Tensors, size: usize) -> Result<Self> {
        let (text, scores) = (file.text("pieces")?, file.vector("scores", size)?);
        let mut pieces = HashMap::with_capacity(size);
        pieces.extend(text.split('\n').map(Box::<str>::from).zip((0..).zip(scores.iter().copied())));
        if pieces.len() != size || scores.iter().any(|score| !score.is_finite()) {
            return Err(damaged("its word pieces do not match their scores"));
        }
        Ok(Self {
            longest_bytes: pieces.keys().map(|piece| piece.len()).max().unwrap_or(0),
            unknown_score: scores.into_iter().fold(0.0, f32::min) - UNKNOWN_PENALTY,
            pieces,
        })
    }

    /// Each piece's id and bytes. A run of unknown characters is one piece.
    pub fn cut(&self, word: &str) -> Vec<(u32, Range<usize>)> {
        let mut best = vec![Step { id: UNKNOWN, start: 0, total: f64::MIN }; word.len() + 1];
        best[0].total = 0.0;
        for (start, _) in word.char_indices() {
            let ends = word[start..].char_indices().map(|(at, c)| start + at + c.len_utf8());
            for (count, end) in
                ends.enumerate().take_while(|&(count, end)| count == 0 || end - start <= self.longest_bytes)
            {
                let unknown = (count == 0).then_some((UNKNOWN, self.unknown_score));
                if let Some((id, score)) = self.pieces.get(&word[start..end]).copied().or(unknown) {
                    let total = best[start].total + f64::from(score);
                    if total > best[end].total {
                        best[end] = Step { id, start, total };
                    }
                }
            }
        }
        let (mut pieces, mut end) = (Vec::<(u32, Range<usize>)>::new(), word.len());
        while end > 0 {
            let Step { id, start, .. } = best[end];
            match pieces.last_mut() {
                Some((UNKNOWN, later)) if id == UNKNOWN => later.start = start,
                _ => pieces.push((id, start..end)),
            }
            end = start;
        }
        pieces.reverse();
        pieces
    }
}
