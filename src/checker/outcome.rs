//! What callers get back. `pkg/src/types.ts` documents the fields.

use crate::pipeline::{Case, Judgement, Ranked, Reading, Scores, Sentence, Verdict};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub claim: String,
    pub verdict: Verdict,
    pub scores: Scores,
    pub dubious: bool,
    pub evidence: Vec<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stages: Option<Stages>,
}

#[derive(Debug, Serialize)]
pub struct Evidence {
    pub title: String,
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<u64>,
}

impl From<&Sentence> for Evidence {
    fn from(Sentence { page, text }: &Sentence) -> Self {
        Self { title: page.title.clone(), text: text.clone(), url: page.url.clone(), revision: page.revision }
    }
}

#[derive(Debug, Serialize)]
pub struct Stages {
    pub pages: Vec<String>,
    pub ranked: Vec<RankedEvidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readings: Option<Readings>,
}

#[derive(Debug, Serialize)]
pub struct RankedEvidence {
    pub sentence: Evidence,
    pub relevance: f32,
}

#[derive(Debug, Serialize)]
pub struct Readings {
    pub judged: Reading,
    pub all: Reading,
    pub prefixes: Vec<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second: Option<Reading>,
}

impl Stages {
    /// `pages` gains those of the ranked sentences.
    pub(super) fn new<R>(mut pages: Vec<String>, case: &Case<R>, second: Option<Reading>) -> Self {
        for Ranked { sentence, .. } in &case.ranked {
            if !pages.contains(&sentence.page.title) {
                pages.push(sentence.page.title.clone());
            }
        }
        let ranked = case
            .ranked
            .iter()
            .map(|Ranked { sentence, relevance }| RankedEvidence { sentence: sentence.into(), relevance: *relevance });
        let readings = |judgement: &Judgement| Readings {
            judged: judgement.of_kept(),
            all: judgement.of_all,
            prefixes: judgement.of_prefixes.clone(),
            second,
        };
        Self { pages, ranked: ranked.collect(), readings: case.judgement.as_ref().map(readings) }
    }
}
