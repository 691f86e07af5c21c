//! A first look at a claim, for a fraction of what the stages cost. It may support a claim, or raise a suspicion.

use super::{Judgement, Reader, Scores, Sentence, select};
use crate::error::Result;

/// From this, the sentence that shares most words with the claim is all that is read.
const PLAINLY_SUPPORTED: f32 = 0.8;
/// Below this, the selector has found nothing worth reading.
const LEAST_RELEVANCE: f32 = 0.03;
/// The second sentence is read too if it has this share of the first one's relevance.
const CLOSE_SHARE: f32 = 0.4;

pub struct Screening {
    pub scores: Scores,
    pub evidence: Vec<Sentence>,
}

/// `candidates` are few, and the likeliest comes first.
pub async fn screen(reader: &impl Reader, claim: &str, candidates: Vec<Sentence>) -> Result<Screening> {
    let read = async |evidence: Vec<Sentence>| {
        let judgement = Judgement::of_all(evidence.len(), reader.read(claim, &evidence).await?);
        Ok(Screening { scores: reader.calibration().weights.combine(&judgement, None), evidence })
    };
    let Some(likeliest) = candidates.first() else {
        return Ok(Screening { scores: Scores::NO_EVIDENCE, evidence: Vec::new() });
    };
    let first = read(vec![likeliest.clone()]).await?;
    if first.scores.supported >= PLAINLY_SUPPORTED || candidates.len() == 1 {
        return Ok(first);
    }
    let mut ranked = select(reader, claim, candidates).await?;
    ranked.sort_by(|a, b| b.relevance.total_cmp(&a.relevance));
    let least = LEAST_RELEVANCE.max(CLOSE_SHARE * ranked[0].relevance);
    let best: Vec<Sentence> = ranked.into_iter().take(2).filter(|r| r.relevance >= least).map(|r| r.sentence).collect();
    if best.is_empty() || best == first.evidence { Ok(first) } else { read(best).await }
}
