//! Stage 4: the verdict.

use super::index::without_qualifier;
use super::{Judgement, Sentence};
use crate::text::{Mentions, opens_with_pronoun, terms};
use serde::Serialize;
use std::collections::HashSet;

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

/// Whether retrieved evidence is plainly about the claim's subject: the claim names its page, or it names the subject.
/// The verifier will refute "She was born in 1950" with anybody's birth, and that must not be underlined.
pub fn shares_subject(claim: &str, topic: Option<&str>, evidence: &[Sentence]) -> bool {
    if topic.is_none() && opens_with_pronoun(claim) {
        return false;
    }
    let holds = |text: &str, name: &str| {
        let (held, wanted): (HashSet<String>, HashSet<String>) = (terms(text).collect(), terms(name).collect());
        !wanted.is_empty() && wanted.is_subset(&held)
    };
    let first_name = Mentions::of(claim).found.into_iter().find(|mention| mention.is_name);
    let subject = topic.or(first_name.as_ref().map(|mention| mention.titles[0].as_str())).unwrap_or_default();
    evidence.iter().any(|Sentence { page, text }| {
        holds(claim, without_qualifier(&page.title)) || holds(&format!("{} {text}", page.title), subject)
    })
}
