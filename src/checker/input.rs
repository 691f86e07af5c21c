//! What callers pass in, and its limits. Lengths are in UTF-16 units, as JavaScript counts them.

use crate::error::{ErrorKind, Result};
use crate::pipeline::{Document, Index, Page};
use crate::text::tidy;
use serde::Deserialize;

const LONGEST_CLAIM: usize = 1000;
const LONGEST_TITLE: usize = 300;
const MOST_EVIDENCE: usize = 200_000;
const MOST_PAGES: usize = 5_000_000;

/// One of the caller's own pages, or a piece of given evidence.
#[derive(Clone, Default, Deserialize)]
pub struct Text {
    pub title: Option<String>,
    pub text: String,
    pub url: Option<String>,
}

#[derive(Clone, Default, Deserialize)]
pub struct Query {
    pub claim: String,
    pub topic: Option<String>,
    pub evidence: Option<Vec<Text>>,
    pub explain: bool,
}

impl Query {
    pub(super) fn tidy_claim(&self) -> Result<String> {
        within("The claim", length(&self.claim), LONGEST_CLAIM)?;
        if !self.claim.contains(char::is_alphanumeric) {
            return Err(ErrorKind::InvalidInput.because("The claim has no words."));
        }
        // The models have seen claims without capitals, but none with nothing else.
        let is_shouted = !self.claim.contains(char::is_lowercase);
        Ok(tidy(&if is_shouted { self.claim.to_lowercase() } else { self.claim.clone() }))
    }

    pub(super) fn tidy_topic(&self) -> Result<Option<String>> {
        let topic = self.topic.as_deref().unwrap_or_default();
        within("`topic`", length(topic), LONGEST_TITLE)?;
        Ok(Some(tidy(topic)).filter(|topic| !topic.is_empty()))
    }

    /// The caller chose it, so all of it counts as a candidate, whatever its words.
    pub(super) fn index_evidence(&self) -> Result<Option<Index>> {
        self.evidence.as_deref().map(|evidence| index("`evidence`", evidence, MOST_EVIDENCE, 1.0)).transpose()
    }
}

pub fn index_pages(pages: &[Text]) -> Result<Index> {
    if !pages.iter().any(|page| page.text.contains(char::is_alphanumeric)) {
        return Err(ErrorKind::InvalidOption.because("`pages` has no text, so no claim could be checked."));
    }
    index("`pages`", pages, MOST_PAGES, 0.0)
}

fn index(name: &str, texts: &[Text], limit: usize, head_start: f32) -> Result<Index> {
    let title = |text: &Text| text.title.clone().unwrap_or_default();
    within(name, texts.iter().map(|text| length(&text.text) + length(&title(text))).sum(), limit)?;
    let mut index = Index::default();
    for text in texts {
        within(&format!("A title in {name}"), length(&title(text)), LONGEST_TITLE)?;
        let page = Page { title: tidy(&title(text)), url: text.url.clone(), revision: None };
        index.add(Document::new(page, &text.text), head_start);
    }
    Ok(index)
}

fn length(text: &str) -> usize {
    text.encode_utf16().count()
}

fn within(name: &str, length: usize, limit: usize) -> Result<()> {
    if length > limit {
        return Err(
            ErrorKind::InputTooLarge.because(format!("{name} has {length} characters, and the limit is {limit}."))
        );
    }
    Ok(())
}
