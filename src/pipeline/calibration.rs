//! Turns readings into scores that mean what they say. `models/train/calibrate.py` fits the weights.

use super::{Judgement, Scores};
use serde::{Deserialize, Serialize};

/// Keeps a logarithm finite.
const LEAST_PROBABILITY: f32 = 1e-6;

/// What each input adds to the logits of supported, refuted and not enough info. A reading's inputs are the logarithms
/// of its three scores, a row each.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Weights {
    pub judged: [[f32; 3]; 3],
    pub all: [[f32; 3]; 3],
    pub second: [[f32; 3]; 3],
    pub bias: [f32; 3],
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Calibration {
    pub weights: Weights,
    /// The score for "refuted" from which a claim is `dubious`.
    pub dubious_from: f32,
    /// The lower ones for a claim that is short, and for one with a correction. The models misread those less often.
    pub short_dubious_from: f32,
    pub corrected_dubious_from: f32,
    /// Multiplies the odds of "not enough info" when the caller chose the evidence, which then mostly settles the claim.
    pub given_odds: f32,
    pub second: Option<SecondCalibration>,
}

/// For a pack with a second reader.
#[derive(Clone, Serialize, Deserialize)]
pub struct SecondCalibration {
    /// It reads when no verdict has this score, and whenever the claim would be refuted.
    pub sure_from: f32,
    pub weights: Weights,
}

impl Weights {
    pub fn combine(&self, judgement: &Judgement, second: Option<Scores>) -> Scores {
        let readings = [(judgement.judged().scores, &self.judged), (judgement.of_all.scores, &self.all)];
        let readings = readings.into_iter().chain(second.map(|scores| (scores, &self.second)));
        let inputs = readings.flat_map(|(scores, weights)| scores.to_array().into_iter().zip(weights));
        let mut logits = self.bias;
        for (input, weights) in inputs {
            for (logit, weight) in logits.iter_mut().zip(weights) {
                *logit += weight * input.max(LEAST_PROBABILITY).ln();
            }
        }
        Scores::from_logits(logits)
    }
}
