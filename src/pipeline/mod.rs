//! The stages of Lin et al.'s "Evidence Distilling for Fact Extraction and Verification", in the order they run:
//! [`retrieve`] pages, [`select`] sentences, [`judge`] how many suffice, and [`verify`] the claim.
//! While the judge finds too little, a [`Case`] takes in more: the rest of the best page, and then a [`Hop`].
//! A refuted claim may get [`correct`]ed. The many claims of a text are [`screen`]ed first.

mod calibration;
mod case;
mod correct;
mod hop;
mod index;
mod judge;
mod retrieve;
mod screen;
mod select;
mod subject;
mod verify;

pub use calibration::{Calibration, SecondCalibration, Weights};
pub use case::Case;
pub use correct::{Swap, correct};
pub use hop::Hop;
pub use index::Index;
pub use judge::Judgement;
pub use retrieve::{Leads, retrieve};
pub use screen::{Screening, screen};
pub use select::{KEPT, Ranked, SHORTLIST, select};
pub use verify::{Ruling, Scores, Verdict, verify};

use crate::error::Result;
use crate::text::{sentences, tidy};
use serde::Serialize;
use std::rc::Rc;

#[derive(Debug, Default, PartialEq)]
pub struct Page {
    /// Empty for evidence that was given without one.
    pub title: String,
    /// Another name that the wiki redirected to this page.
    pub alias: Option<String>,
    pub url: Option<String>,
    pub revision: Option<u64>,
}

#[derive(Clone)]
pub struct Document {
    pub page: Rc<Page>,
    pub sentences: Rc<[String]>,
}

impl Document {
    pub fn new(page: Page, text: &str) -> Self {
        let tidied = sentences(text).into_iter().map(|range| tidy(&text[range]));
        Self { page: Rc::new(page), sentences: tidied.filter(|text| text.contains(char::is_alphanumeric)).collect() }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sentence {
    pub page: Rc<Page>,
    pub text: String,
}

/// What one pass of the verifier makes of a claim and some evidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Reading {
    pub scores: Scores,
    /// The judge's probability that the evidence settles the claim.
    pub sufficiency: f32,
}

/// The models, as the stages see them.
pub trait Reader {
    /// Refuses a claim that the models cannot read whole.
    fn admit(&self, claim: &str) -> Result<()>;
    /// For each sentence, the probability that it is evidence for or against the claim.
    fn relevance(&self, claim: &str, sentences: &[Sentence]) -> impl Future<Output = Result<Vec<f32>>>;
    fn read(&self, claim: &str, evidence: &[Sentence]) -> impl Future<Output = Result<Reading>>;
    /// The larger model's reading. Asked for only where the calibration has a second reader.
    fn read_again(&self, claim: &str, evidence: &[Sentence]) -> impl Future<Output = Result<Reading>>;
    fn calibration(&self) -> &Calibration;

    /// How many readings can be computed at once.
    fn threads(&self) -> usize {
        1
    }
}
