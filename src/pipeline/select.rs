//! Stage 2: score the sentences.

use super::{Reader, Sentence};
use crate::error::Result;

/// Sentences that the selector reads in a round. The index picks them, however long the pages are.
pub const SHORTLIST: usize = 16;
/// Sentences that the later stages read.
pub const KEPT: usize = 5;

pub struct Ranked {
    pub sentence: Sentence,
    pub relevance: f32,
}

pub async fn select(reader: &impl Reader, claim: &str, candidates: Vec<Sentence>) -> Result<Vec<Ranked>> {
    let relevance = reader.relevance(claim, &candidates).await?;
    Ok(candidates.into_iter().zip(relevance).map(|(sentence, relevance)| Ranked { sentence, relevance }).collect())
}
