//! Stage 2: rank the sentences.

use super::{Reader, Sentence};
use crate::error::Result;

/// Sentences that the selector reads. The index picks them.
pub const SHORTLIST: usize = 16;
/// Sentences that the later stages read.
pub const KEPT: usize = 5;

pub struct Ranked {
    pub sentence: Sentence,
    pub relevance: f32,
}

/// The candidates, most relevant first.
pub async fn select(reader: &impl Reader, claim: &str, candidates: Vec<Sentence>) -> Result<Vec<Ranked>> {
    let relevance = reader.relevance(claim, &candidates).await?;
    let mut ranked: Vec<Ranked> =
        candidates.into_iter().zip(relevance).map(|(sentence, relevance)| Ranked { sentence, relevance }).collect();
    ranked.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    Ok(ranked)
}
