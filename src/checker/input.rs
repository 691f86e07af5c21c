//! What callers pass in, and its limits. Lengths are in UTF-16 units, as JavaScript counts them.

use crate::error::{ErrorKind, Result};
use crate::pipeline::{Document, Index, Page};
use crate::text::{is_emoji, tidy};
use serde::Deserialize;
use std::rc::Rc;

/// The most text that something may hold.
pub struct Limit {
    name: &'static str,
    characters: usize,
}

impl Limit {
    pub const CLAIM: Self = Self { name: "The claim", characters: 1000 };
    pub const TOPIC: Self = Self { name: "`topic`", characters: 300 };
    pub const EVIDENCE: Self = Self { name: "`evidence`", characters: 200_000 };
    pub const PAGES: Self = Self { name: "`pages`", characters: 5_000_000 };
    pub const TITLE: Self = Self { name: "A title", characters: 300 };
    pub const TEXT: Self = Self { name: "The text", characters: 2_000_000 };
    pub const SUBJECT: Self = Self { name: "`subject`", characters: 200 };
    pub const PROPERTY: Self = Self { name: "A property", characters: 100 };
    pub const PROPERTIES: Self = Self { name: "`properties`", characters: 10_000 };
    pub const COMPARED: Self = Self { name: "The text", characters: 200_000 };
    pub const HYPOTHESIS: Self = Self { name: "The hypothesis", characters: 1000 };
    pub const POSTS: Self = Self { name: "`posts`", characters: 5_000_000 };

    pub fn check_length(&self, length: usize) -> Result<()> {
        let Self { name, characters } = self;
        if length > *characters {
            return Err(ErrorKind::InputTooLarge
                .because(format!("{name} has {length} characters, and the limit is {characters}.")));
        }
        Ok(())
    }

    pub(super) fn check<'a>(&self, texts: impl IntoIterator<Item = &'a String>) -> Result<()> {
        self.check_length(texts.into_iter().map(|text| text.encode_utf16().count()).sum())
    }

    /// A name that the caller may leave out, tidied. A blank one counts as left out.
    pub(super) fn optional(&self, name: &Option<String>) -> Result<Option<String>> {
        self.check(name)?;
        Ok(name.as_deref().map(tidy).filter(|name| !name.is_empty()))
    }
}

pub(super) fn check_count(items: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        return Err(ErrorKind::InputTooLarge.because(format!("There are {count} {items}, and the limit is {most}.")));
    }
    Ok(())
}

/// The text, tidied. `name` stands for it in the error.
pub(super) fn with_words(name: &str, text: &str) -> Result<String> {
    let text = tidy(text);
    if text.contains(char::is_alphanumeric) {
        Ok(text)
    } else {
        Err(ErrorKind::InvalidInput.because(format!("{name} has no words.")))
    }
}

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
        Limit::CLAIM.check([&self.claim])?;
        let claim = with_words("The claim", &self.claim.replace(is_emoji, " "))?;
        // The models have seen claims without capitals, but none with nothing else.
        Ok(if claim.contains(char::is_lowercase) { claim } else { claim.to_lowercase() })
    }

    pub(super) fn tidy_topic(&self) -> Result<Option<String>> {
        Limit::TOPIC.optional(&self.topic)
    }

    /// The caller chose it, so all of it counts as a candidate, whatever its words.
    pub(super) fn index_evidence(&self) -> Result<Option<Rc<Index>>> {
        self.evidence.as_deref().map(|evidence| index(evidence, Limit::EVIDENCE, 1.0)).transpose()
    }
}

pub fn index_pages(pages: &[Text]) -> Result<Rc<Index>> {
    if !pages.iter().any(|page| page.text.contains(char::is_alphanumeric)) {
        return Err(ErrorKind::InvalidOption.because("`pages` has no text, so no claim could be checked."));
    }
    index(pages, Limit::PAGES, 0.0)
}

fn index(texts: &[Text], limit: Limit, head_start: f32) -> Result<Rc<Index>> {
    limit.check(texts.iter().flat_map(|Text { title, text, url }| title.iter().chain([text]).chain(url)))?;
    let mut index = Index::default();
    for Text { title, text, url } in texts {
        Limit::TITLE.check(title)?;
        let page = Page { title: title.as_deref().map(tidy).unwrap_or_default(), url: url.clone(), ..Page::default() };
        index.add(Document::new(page, text), head_start);
    }
    Ok(index.into())
}
