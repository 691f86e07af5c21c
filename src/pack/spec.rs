//! The `spec` file: what a pack's other files hold.

use super::codes::BLOCK;
use super::damaged;
use crate::engine::{Config, Pooling};
use crate::error::Result;
use crate::pipeline::Calibration;
use serde::{Deserialize, Serialize};

/// Tokens in each file of embeddings.
pub const EMBEDDING_ROWS: usize = 4096;

#[derive(Serialize, Deserialize)]
pub struct Spec {
    /// All backbones share the tokenizer.
    pub vocabulary_size: usize,
    pub backbones: Vec<BackboneSpec>,
    pub calibration: Calibration,
}

#[derive(Serialize, Deserialize)]
pub struct BackboneSpec {
    pub name: String,
    pub encoder: Config,
    pub adapters: Vec<AdapterSpec>,
}

#[derive(Serialize, Deserialize)]
pub struct AdapterSpec {
    pub job: Job,
    /// How many of the backbone's layers it uses.
    pub layers: usize,
    pub pooling: Pooling,
    pub probe: Option<Probe>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Job {
    /// One logit: the sentence is evidence for the claim.
    Selector,
    /// Logits for supported, refuted and not enough info, then the judge's.
    Verifier,
    /// The accurate pack's larger verifier, with the same outputs.
    Second,
    /// For each token, logits that it starts a value, ends one, and lies inside one.
    Extractor,
}

/// An input with the model's known answer. A device that gets it wrong is not used.
#[derive(Serialize, Deserialize)]
pub struct Probe {
    pub tokens: Vec<u32>,
    pub logits: Vec<f32>,
}

impl Job {
    /// Also the name of its adapter's file.
    pub fn name(self) -> &'static str {
        match self {
            Self::Selector => "selector",
            Self::Verifier => "verifier",
            Self::Second => "second",
            Self::Extractor => "extractor",
        }
    }

    pub fn outputs(self) -> usize {
        match self {
            Self::Selector => 1,
            Self::Verifier | Self::Second => 4,
            Self::Extractor => 3,
        }
    }

    /// Whether it is fetched and built only when first used.
    pub fn is_lazy(self) -> bool {
        self == Self::Extractor
    }
}

impl BackboneSpec {
    pub fn positions_name(&self) -> String {
        format!("{}-positions", self.name)
    }

    pub fn layer_name(&self, index: usize) -> String {
        format!("{}-layer-{index:02}", self.name)
    }

    pub fn embeddings_name(&self, index: usize) -> String {
        format!("{}-embeddings-{index:02}", self.name)
    }

    fn is_sound(&self) -> bool {
        let config = &self.encoder;
        [config.hidden_size, config.intermediate_size]
            .iter()
            .all(|&side| (1..=1 << 14).contains(&side) && side % BLOCK == 0)
            && (1..=config.max_position_embeddings).contains(&config.position_buckets)
            && config.max_position_embeddings <= 1 << 16
            && config.num_hidden_layers <= 1 << 8
            && self.adapters.iter().all(|adapter| (1..=config.num_hidden_layers).contains(&adapter.layers))
            && self.adapters.iter().all(|adapter| (adapter.pooling == Pooling::None) == (adapter.job == Job::Extractor))
    }
}

impl Spec {
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let spec: Self = serde_json::from_slice(bytes).map_err(damaged)?;
        if spec.vocabulary_size > 1 << 20 || !spec.backbones.iter().all(BackboneSpec::is_sound) {
            return Err(damaged("it describes an encoder that cannot exist"));
        }
        let second = spec.calibration.second.as_ref().map(|_| Job::Second);
        let has = |job: &Job| spec.backbones.iter().flat_map(|backbone| &backbone.adapters).any(|a| a.job == *job);
        match [Job::Selector, Job::Verifier].into_iter().chain(second).find(|job| !has(job)) {
            Some(job) => Err(damaged(format!("it lacks the {}", job.name()))),
            None => Ok(spec),
        }
    }
}
