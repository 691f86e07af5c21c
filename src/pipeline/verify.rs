//! Stage 4: the verdict.

use super::subject::{About, about};
use super::{Case, Ranked, Reader, Reading, Sentence, Swap, correct};
use crate::error::Result;
use crate::text::converts;
use serde::Serialize;

/// When the judge picks out no sentences, those with this share of the best one's relevance are quoted.
const CLOSE_SHARE: f32 = 0.1;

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

    pub fn to_array(self) -> [f32; 3] {
        [self.supported, self.refuted, self.not_enough_info]
    }

    /// For evidence that is no ground for refuting.
    pub fn unrefuted(self) -> Self {
        Self { refuted: 0.0, not_enough_info: 1.0 - self.supported, ..self }
    }

    /// With the odds of "not enough info" multiplied by `factor`.
    pub fn with_unsettled_odds(self, factor: f32) -> Self {
        Self::from_logits([self.supported, self.refuted, self.not_enough_info * factor].map(f32::ln))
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

pub struct Ruling {
    pub scores: Scores,
    pub dubious: bool,
    pub evidence: Vec<Sentence>,
    pub correction: Option<Swap>,
    /// The second reader's, if the pack has one and it was asked.
    pub second: Option<Reading>,
}

/// `given` tells that the caller chose the evidence.
pub async fn verify(case: &Case<'_, impl Reader>, topic: Option<&str>, given: bool) -> Result<Ruling> {
    let Some(judgement) = &case.judgement else {
        return Ok(Ruling {
            scores: Scores::NO_EVIDENCE,
            dubious: false,
            evidence: Vec::new(),
            correction: None,
            second: None,
        });
    };
    let (calibration, mut evidence) = (case.reader.calibration(), case.best());
    let (mut scores, mut second) = (calibration.weights.combine(judgement, None), None);
    if let Some(larger) = &calibration.second
        && scores.supported.max(scores.not_enough_info) < larger.sure_from
    {
        let reading = case.reader.read_again(case.claim, &evidence).await?;
        (scores, second) = (larger.weights.combine(judgement, Some(reading.scores)), Some(reading));
    }
    let is_close = |ranked: &&Ranked| ranked.relevance >= CLOSE_SHARE * case.ranked[0].relevance;
    let kept = if judgement.is_sure() { judgement.kept } else { case.ranked.iter().take_while(is_close).count() };
    evidence.truncate(kept);

    let about = about(case.claim, topic, &evidence, given);
    let is_converted = evidence.first().is_some_and(|first| converts(case.claim, &first.text));
    if about == About::SomebodyElse || is_converted {
        scores = scores.unrefuted();
    }
    // A chain may have followed the wrong name.
    let is_direct = about == About::Plainly && !case.is_chain;
    // Whoever chose the evidence, a flag takes as much.
    let sureness = scores.refuted;
    if given && about != About::SomebodyElse {
        scores = scores.with_unsettled_odds(calibration.given_odds);
    }
    let is_refuted = scores.verdict() == Verdict::Refuted;
    let correction = if is_refuted { correct(case.reader, case.claim, &evidence).await? } else { None };
    let least = match &correction {
        Some(_) => calibration.corrected_dubious_from,
        None if case.is_short() => calibration.short_dubious_from,
        None => calibration.dubious_from,
    };
    // The sentence that supports the corrected claim settles it by itself.
    if let Some(swap) = correction.as_ref().filter(|_| !case.is_chain) {
        evidence = vec![swap.source.clone()];
    }
    Ok(Ruling { scores, dubious: is_direct && is_refuted && sureness >= least, evidence, correction, second })
}
