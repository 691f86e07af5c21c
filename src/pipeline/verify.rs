//! Stage 4: the verdict.

use super::Judgement;
use serde::Serialize;

/// The paper's weight for the reading of the judged evidence. The reading of all five has the rest.
const JUDGED_WEIGHT: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Supported,
    Refuted,
    NotEnoughInfo,
}

/// Probabilities that sum to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Scores {
    pub supported: f32,
    pub refuted: f32,
    pub not_enough_info: f32,
}

impl Scores {
    pub const NO_EVIDENCE: Self = Self { supported: 0.0, refuted: 0.0, not_enough_info: 1.0 };

    pub fn from_logits(logits: [f32; 3]) -> Self {
        let highest = logits.into_iter().fold(f32::MIN, f32::max);
        let powers = logits.map(|logit| (logit - highest).exp());
        let [supported, refuted, not_enough_info] = powers.map(|power| power / powers.iter().sum::<f32>());
        Self { supported, refuted, not_enough_info }
    }

    /// The likeliest. A tie never refutes.
    pub fn verdict(&self) -> Verdict {
        if self.refuted > self.supported.max(self.not_enough_info) {
            Verdict::Refuted
        } else if self.supported > self.not_enough_info {
            Verdict::Supported
        } else {
            Verdict::NotEnoughInfo
        }
    }
}

pub fn verify(Judgement { of_kept, of_all, .. }: &Judgement) -> Scores {
    let blend = |score: fn(&Scores) -> f32| {
        JUDGED_WEIGHT * score(&of_kept.scores) + (1.0 - JUDGED_WEIGHT) * score(&of_all.scores)
    };
    Scores {
        supported: blend(|s| s.supported),
        refuted: blend(|s| s.refuted),
        not_enough_info: blend(|s| s.not_enough_info),
    }
}
