//! What callers get back. `pkg/src/types.ts` documents the fields.

use crate::error::{Error, Result};
use crate::pipeline::{Case, Judgement, Ranked, Reader, Reading, Scores, Sentence, Swap, Verdict};
use crate::text::{Span, Utf16Cursor};
use futures::stream::LocalBoxStream;
use serde::Serialize;
use std::ops::Range;

pub type Findings = LocalBoxStream<'static, Result<Finding>>;

#[derive(Debug, Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub span: Span,
    #[serde(flatten)]
    pub report: Report,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Report {
    Checked(Box<Outcome>),
    Unchecked { claim: String, verdict: &'static str, dubious: bool, error: Error },
}

impl Report {
    pub(super) fn unchecked(claim: String, error: Error) -> Self {
        Self::Unchecked { claim, verdict: "unchecked", dubious: false, error }
    }
}

#[derive(Debug, Serialize)]
pub struct Outcome {
    pub claim: String,
    pub verdict: Verdict,
    pub scores: Scores,
    pub dubious: bool,
    pub evidence: Vec<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<Correction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stages: Option<Stages>,
}

impl Outcome {
    pub(super) fn new(claim: String, scores: Scores, evidence: &[Sentence]) -> Self {
        let evidence = evidence.iter().map(Evidence::from).collect();
        Self { claim, verdict: scores.verdict(), scores, dubious: false, evidence, correction: None, stages: None }
    }

    pub(super) fn unrefute(&mut self) {
        self.scores = self.scores.unrefuted();
        (self.verdict, self.dubious, self.correction) = (self.scores.verdict(), false, None);
    }
}

#[derive(Debug, Serialize)]
pub struct Correction {
    /// In the claim.
    #[serde(flatten)]
    pub span: Span,
    pub text: String,
    /// For a finding, the same words in the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<Span>,
    #[serde(skip)]
    pub(super) bytes: Range<usize>,
}

impl Correction {
    /// `swap` is for the claim as it was `read`, which may differ in spaces and marks from how it was `written`.
    pub(super) fn new(swap: Swap, read: &str, written: &str) -> Option<Self> {
        let bytes = same_words(read, swap.wrong, written)?;
        Some(Self { span: Utf16Cursor::default().span(written, bytes.clone()), text: swap.right, source: None, bytes })
    }
}

/// Where these bytes of `one` stand in `other`, which is another form of it. None unless that is certain.
pub(super) fn same_words(one: &str, bytes: Range<usize>, other: &str) -> Option<Range<usize>> {
    let words: Vec<&str> = one[bytes.clone()].split(' ').collect();
    let places = |text: &str| {
        let ends_at = |start: usize| {
            let after = |at: usize, word: &&str| {
                let rest = if at == start { &text[at..] } else { text[at..].trim_start() };
                rest.get(..word.len())?.eq_ignore_ascii_case(word).then(|| text.len() - rest.len() + word.len())
            };
            words.iter().try_fold(start, after).filter(|&end| !text[end..].starts_with(char::is_alphanumeric))
        };
        let starts = text.char_indices().map(|(at, _)| at).filter(|&at| !text[..at].ends_with(char::is_alphanumeric));
        starts.filter_map(|start| Some(start..ends_at(start)?)).collect::<Vec<_>>()
    };
    let (own, others) = (places(one), places(other));
    let place = own.iter().position(|place| *place == bytes).filter(|_| own.len() == others.len())?;
    Some(others[place].clone())
}

#[derive(Debug, PartialEq, Serialize)]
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
    pub sentences: usize,
    pub judged: Reading,
    pub all: Reading,
    pub prefixes: Vec<Reading>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub second: Option<Reading>,
}

impl Stages {
    /// `pages` gains those of the ranked sentences.
    pub(super) fn new<R: Reader>(mut pages: Vec<String>, case: &Case<R>, second: Option<Reading>) -> Self {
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
            sentences: judgement.all,
            judged: judgement.judged(),
            all: judgement.of_all,
            prefixes: judgement.of_prefixes.clone(),
            second,
        };
        Self { pages, ranked: ranked.collect(), readings: case.judgement.as_ref().map(readings) }
    }
}
