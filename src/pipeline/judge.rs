//! Stage 3: keep the fewest sentences that settle the claim.

use super::{Reader, Reading, Sentence};
use crate::error::Result;

/// From this, retrieval ends.
pub const SUFFICIENT_FROM: f32 = 0.5;
/// From this, the judge reads no further sentence. It is higher, since one more sentence costs less than a request.
const STOP_FROM: f32 = 0.9;
/// When the judge gives all the sentences less than this, no part of them is worth reading. That saves over a third of
/// the judge's passes.
const HOPELESS_BELOW: f32 = 0.3;

pub struct Judgement {
    /// How many of the first sentences suffice. If they never do, all of them.
    pub kept: usize,
    /// Of the first sentence, the first two, and so on, as far as the judge went.
    pub of_prefixes: Vec<Reading>,
    pub of_all: Reading,
}

impl Judgement {
    pub fn of_kept(&self) -> Reading {
        self.of_prefixes.get(self.kept - 1).copied().unwrap_or(self.of_all)
    }

    /// Whether the kept sentences are surely all that it takes.
    pub fn is_sure(&self) -> bool {
        self.of_kept().sufficiency >= STOP_FROM
    }

    pub fn is_settled(&self) -> bool {
        self.of_prefixes.iter().chain([&self.of_all]).any(|reading| reading.sufficiency >= SUFFICIENT_FROM)
    }
}

/// Reads the first sentence, the first two, and so on. The judge and the verifier share a pass, so this also yields
/// both readings that the verdict needs. `best` is not empty.
pub async fn judge(reader: &impl Reader, claim: &str, best: &[Sentence]) -> Result<Judgement> {
    let of_all = reader.read(claim, best).await?;
    let mut of_prefixes = Vec::new();
    if of_all.sufficiency >= HOPELESS_BELOW {
        for kept in 1..best.len() {
            let reading = reader.read(claim, &best[..kept]).await?;
            of_prefixes.push(reading);
            if reading.sufficiency >= STOP_FROM {
                return Ok(Judgement { kept, of_prefixes, of_all });
            }
        }
    }
    Ok(Judgement { kept: best.len(), of_prefixes, of_all })
}
