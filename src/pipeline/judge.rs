//! Stage 3: keep the fewest sentences that settle the claim.

use super::{Reader, Reading, Sentence};
use crate::error::Result;

/// From this, retrieval ends.
pub const SUFFICIENT_FROM: f32 = 0.5;
/// From this, the judge reads no further sentence. It is higher, since one more sentence costs less than a request.
const STOP_FROM: f32 = 0.9;
/// When the judge gives all the sentences less than this, no part of them is worth reading.
const HOPELESS_BELOW: f32 = 0.3;
const PLAINLY_SUPPORTED: f32 = 0.9;

pub struct Judgement {
    /// How many sentences were read.
    pub all: usize,
    /// How many of the first sentences suffice. If they never do, all of them.
    pub kept: usize,
    /// Of the first sentence, the first two, and so on, as far as the judge went.
    pub of_prefixes: Vec<Reading>,
    pub of_all: Reading,
}

impl Judgement {
    /// Of `count` sentences that were read only together.
    pub fn of_all(count: usize, reading: Reading) -> Self {
        Self { all: count, kept: count, of_prefixes: Vec::new(), of_all: reading }
    }

    /// Of the prefix at which the judge stopped. If it never did, of the sentences that came closest to sufficing.
    pub fn judged(&self) -> Reading {
        let surer = |best: Reading, other: &Reading| if other.sufficiency > best.sufficiency { *other } else { best };
        self.of_prefixes.get(self.kept - 1).copied().unwrap_or_else(|| self.of_prefixes.iter().fold(self.of_all, surer))
    }

    /// Whether the kept sentences are surely all that it takes.
    pub fn is_sure(&self) -> bool {
        self.judged().sufficiency >= STOP_FROM
    }

    pub fn is_settled(&self) -> bool {
        self.of_prefixes.iter().chain([&self.of_all]).any(|reading| reading.sufficiency >= SUFFICIENT_FROM)
    }
}

/// What the verifier has made of one claim, so that no evidence is read twice.
pub struct Judge<'a, R> {
    reader: &'a R,
    claim: &'a str,
    readings: Vec<(Vec<Sentence>, Reading)>,
}

impl<'a, R: Reader> Judge<'a, R> {
    pub fn new(reader: &'a R, claim: &'a str) -> Self {
        Self { reader, claim, readings: Vec::new() }
    }

    pub async fn read(&mut self, evidence: &[Sentence]) -> Result<Reading> {
        if let Some((_, reading)) = self.readings.iter().find(|(known, _)| known == evidence) {
            return Ok(*reading);
        }
        let reading = self.reader.read(self.claim, evidence).await?;
        self.readings.push((evidence.to_vec(), reading));
        Ok(reading)
    }

    /// A judgement if this one sentence surely supports the claim. Refuting takes the others too.
    pub async fn glance(&mut self, sentence: &Sentence) -> Result<Option<Judgement>> {
        let reading = self.read(std::slice::from_ref(sentence)).await?;
        let is_plain = reading.sufficiency >= STOP_FROM && reading.scores.supported >= PLAINLY_SUPPORTED;
        Ok(is_plain.then(|| Judgement::of_all(1, reading)))
    }

    /// Reads the first sentence, the first two, and so on. The judge and the verifier share a pass, so this also
    /// yields both readings that the verdict needs. `best` is not empty.
    pub async fn judge(&mut self, best: &[Sentence]) -> Result<Judgement> {
        let mut judgement = Judgement::of_all(best.len(), self.read(best).await?);
        for kept in 1..best.len() {
            // Several sentences hardly ever suffice where all do not, but one may, without the others to distract.
            if judgement.of_all.sufficiency < if kept == 1 { HOPELESS_BELOW } else { STOP_FROM } {
                break;
            }
            let reading = self.read(&best[..kept]).await?;
            judgement.of_prefixes.push(reading);
            if reading.sufficiency >= STOP_FROM {
                return Ok(Judgement { kept, ..judgement });
            }
        }
        Ok(judgement)
    }
}
