//! Text to tokens, in the form that the models were trained on: `[CLS] Title: evidence [SEP] claim [SEP]`.

use super::unigram::Unigram;
use crate::engine::MAX_TOKENS;
use crate::error::{ErrorKind, Result};
use crate::pack::Tensors;
use crate::pipeline::Sentence;
use crate::text::{mark_exponents, offset, set_years_apart};
use std::ops::Range;
use unicode_normalization::UnicodeNormalization;

const CLS: u32 = 1;
const SEP: u32 = 2;
const WORD_START: char = '▁';
/// The other half is the evidence's.
const MAX_CLAIM_TOKENS: usize = MAX_TOKENS / 2;

pub struct Input(Unigram);

/// SentencePiece's normal form: NFKC, without control characters, and with a space for each invisible mark.
fn normalize(word: &str) -> String {
    let is_space = |c| matches!(c, '\u{200b}'..='\u{200f}' | '\u{feff}' | '\u{fffd}' | WORD_START);
    word.nfkc().filter(|c| !c.is_control()).map(|c| if is_space(c) { ' ' } else { c }).collect()
}

impl Input {
    pub fn new(tokenizer: &Tensors, vocabulary_size: usize) -> Result<Self> {
        Unigram::new(tokenizer, vocabulary_size).map(Self)
    }

    /// Each token with the bytes of `text` that it stands for. Where normalizing changes a word, that is the whole word.
    pub fn located(&self, text: &str) -> Vec<(u32, Range<usize>)> {
        let mut tokens = Vec::new();
        for written in text.split_whitespace() {
            let (marked, at) = (mark_exponents(written), offset(text, written));
            let normal = if marked.is_ascii() { marked } else { normalize(&marked).into() };
            for word in normal.split_whitespace() {
                for (id, bytes) in self.0.cut(&format!("{WORD_START}{word}")) {
                    let place = |byte: usize| at + byte.saturating_sub(WORD_START.len_utf8());
                    tokens.push((
                        id,
                        if word == written { place(bytes.start)..place(bytes.end) } else { at..at + written.len() },
                    ));
                }
            }
        }
        tokens
    }

    fn tokens(&self, text: &str) -> Vec<u32> {
        self.located(&set_years_apart(text)).into_iter().map(|(id, _)| id).collect()
    }

    /// A claim is never cut short, since the part cut off may be the false one.
    pub fn claim(&self, claim: &str) -> Result<Vec<u32>> {
        let tokens = self.tokens(claim);
        if tokens.len() > MAX_CLAIM_TOKENS {
            let reason = format!("The claim has {} word pieces, and the limit is {MAX_CLAIM_TOKENS}.", tokens.len());
            return Err(ErrorKind::InputTooLarge.because(reason));
        }
        Ok(tokens)
    }

    /// A title heads each run of sentences from its page. The evidence is cut to fit `limit` tokens in all.
    pub fn pair(&self, evidence: &[Sentence], claim: &[u32], limit: usize) -> Vec<u32> {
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
        join(self.tokens(&parts.join(" ")), claim, limit)
    }
}

/// `first` is cut to fit `limit` tokens in all.
pub fn join(mut first: Vec<u32>, second: &[u32], limit: usize) -> Vec<u32> {
    first.truncate(limit.saturating_sub(second.len() + 3));
    [&[CLS], &first[..], &[SEP], second, &[SEP]].concat()
}
