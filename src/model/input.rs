//! Text to tokens, in the form that the models were trained on: `[CLS] Title: evidence [SEP] claim [SEP]`.

use crate::engine::MAX_TOKENS;
use crate::error::{ErrorKind, Result};
use crate::pack::damaged;
use crate::pipeline::Sentence;
use crate::text::mark_exponents;
use serde::Deserialize;
use tokenizers::Model;
use tokenizers::models::unigram::Unigram;
use tokenizers::normalizers::Precompiled;

const CLS: u32 = 1;
const SEP: u32 = 2;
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

    fn tokens(&self, text: &str) -> Result<Vec<u32>> {
        let text = mark_exponents(text);
        let text = if text.is_ascii() { text } else { self.normalizer.normalize_string(&text).into() };
        let mut ids = Vec::new();
        for word in text.split_whitespace() {
            let pieces = self.model.tokenize(&format!("▁{word}"));
            let pieces =
                pieces.map_err(|error| ErrorKind::Internal.because(format!("The tokenizer failed: {error}")))?;
            ids.extend(pieces.iter().map(|piece| piece.id));
        }
        Ok(ids)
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
        let mut evidence = self.tokens(&parts.join(" "))?;
        evidence.truncate(limit.saturating_sub(claim.len() + 3));
        Ok([&[CLS], &evidence[..], &[SEP], claim, &[SEP]].concat())
    }
}
