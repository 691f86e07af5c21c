//! Stage 3: keep the fewest sentences that settle the claim.

use super::{Reader, Reading, Sentence};
use crate::error::Result;

const SUFFICIENT_FROM: f32 = 0.5;
/// When the judge gives all the sentences less than this, no part of them is worth reading. On the tuning half that saves
/// over a third of the judge's passes, for 0.2 points of evidence F1.
const HOPELESS_BELOW: f32 = 0.3;

pub struct Judgement {
    /// How many of the first sentences suffice. If they never do, all stay.
    pub kept: usize,
    pub of_kept: Reading,
    pub of_all: Reading,
}

/// Reads the first sentence, the first two, and so on. The judge and the verifier share a pass, so this also yields
/// both readings that the verdict needs.
pub async fn judge(reader: &impl Reader, claim: &str, best: &[Sentence]) -> Result<Judgement> {
    let of_all = reader.read(claim, best).await?;
    if of_all.sufficiency >= HOPELESS_BELOW {
        for kept in 1..best.len() {
            let of_kept = reader.read(claim, &best[..kept]).await?;
            if of_kept.sufficiency >= SUFFICIENT_FROM {
                return Ok(Judgement { kept, of_kept, of_all });
            }
        }
    }
    Ok(Judgement { kept: best.len(), of_kept: of_all, of_all })
}
