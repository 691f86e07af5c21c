//! Text to tokens, in the form that the models were trained on: `[CLS] Title: evidence [SEP] claim [SEP]`.

use crate::engine::MAX_TOKENS;
use crate::error::{ErrorKind, Result};
use crate::pack::damaged;
use crate::pipeline::Sentence;
use crate::text::{mark_exponents, offset, set_years_apart};
use serde::Deserialize;
use std::ops::Range;
use tokenizers::Model;
use tokenizers::models::unigram::Unigram;
use tokenizers::normalizers::Precompiled;

const CLS: u32 = 1;
const SEP: u32 = 2;
const WORD_START: char = '▁';
/// The other half is the evidence's.
const MAX_CLAIM_TOKENS: usize = MAX_TOKENS / 2;

/// The two parts of a `tokenizer.json` that DeBERTa needs. A whole `Tokenizer` would bring every other kind of model
/// and two regex engines into the download.
#[derive(Deserialize)]
pub struct Input {
    normalizer: Precompiled,
    model: Unigram,
}

impl Input {
    pub fn new(tokenizer_json: &[u8]) -> Result<Self> {
        serde_json::from_slice(tokenizer_json).map_err(damaged)
    }

    /// Each token with the bytes of `text` that it stands for. Where normalizing changes a word, that is the whole word.
    pub fn located(&self, text: &str) -> Result<Vec<(u32, Range<usize>)>> {
        let mut tokens = Vec::new();
        for written in text.split_whitespace() {
            let (marked, at) = (mark_exponents(written), offset(text, written));
            let normal = if marked.is_ascii() { marked } else { self.normalizer.normalize_string(&marked).into() };
            for word in normal.split_whitespace() {
                let pieces = self.model.tokenize(&format!("{WORD_START}{word}"));
                let pieces =
                    pieces.map_err(|error| ErrorKind::Internal.because(format!("The tokenizer failed: {error}")))?;
                for piece in pieces {
                    let place = |byte: usize| at + byte.saturating_sub(WORD_START.len_utf8());
                    let (start, end) = piece.offsets;
                    tokens.push((
                        piece.id,
                        if word == written { place(start)..place(end) } else { at..at + written.len() },
                    ));
                }
            }
        }
        Ok(tokens)
    }

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        Ok(self.located(&set_years_apart(text))?.into_iter().map(|(id, _)| id).collect())
    }

    /// A claim is never cut short, since the part cut off may be the false one.
    pub fn claim(&self, claim: &str) -> Result<Vec<u32>> {
        let tokens = self.tokens(claim)?;
        if tokens.len() > MAX_CLAIM_TOKENS {
            let reason = format!("The claim has {} word pieces, and the limit is {MAX_CLAIM_TOKENS}.", tokens.len());
            return Err(ErrorKind::InputTooLarge.because(reason));
        }
        Ok(tokens)
    }

    /// A title heads each run of sentences from its page. The evidence is cut to fit `limit` tokens in all.
    pub fn pair(&self, evidence: &[Sentence], claim: &[u32], limit: usize) -> Result<Vec<u32>> {
        let mut parts = Vec::new();
        let mut previous = "";
        for Sentence { page, text } in evidence {
            let headed = !page.title.is_empty() && page.title != previous;
            parts.push(match &page.alias {
                _ if !headed => text.clone(),
                Some(alias) => format!("{alias}, also known as {}: {text}", page.title),
                None => format!("{}: {text}", page.title),
            });
            previous = &page.title;
        }
        Ok(join(self.tokens(&parts.join(" "))?, claim, limit))
    }
}

/// `first` is cut to fit `limit` tokens in all.
pub fn join(mut first: Vec<u32>, second: &[u32], limit: usize) -> Vec<u32> {
    first.truncate(limit.saturating_sub(second.len() + 3));
    [&[CLS], &first[..], &[SEP], second, &[SEP]].concat()
}
