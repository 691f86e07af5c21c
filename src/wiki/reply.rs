//! The API's replies, and the pages that one or more of them add up to.

use super::{Article, html, infobox};
use crate::error::{Error, ErrorKind, Result};
use crate::pipeline::{Document, Page};
use crate::text::{terms, tidy};
use serde::Deserialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// Redirects may form a loop.
const MOST_REDIRECTS: usize = 4;
/// The bytes of a heading and a few words, or of a call to an infobox.
const SHORTEST_SECTION: usize = 12;

#[derive(Deserialize)]
pub struct Reply {
    pub error: Option<ApiError>,
    #[serde(default)]
    batchcomplete: bool,
    #[serde(default, rename = "continue")]
    continuation: BTreeMap<String, Value>,
    /// Absent when a search has no hits.
    #[serde(default)]
    query: Query,
    parse: Option<Parsed>,
}

#[derive(Deserialize)]
struct Parsed {
    links: Option<Vec<Link>>,
    text: Option<String>,
    revid: Option<u64>,
}

#[derive(Deserialize)]
pub struct ApiError {
    pub code: String,
    #[serde(default)]
    pub info: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Query {
    normalized: Vec<Step>,
    redirects: Vec<Step>,
    pages: Vec<RawPage>,
}

#[derive(Deserialize)]
struct Step {
    from: String,
    to: String,
    /// The section that a redirect leads to.
    tofragment: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RawPage {
    title: String,
    ns: i64,
    missing: bool,
    invalid: bool,
    /// The rank in a search. Pages come in another order.
    index: Option<u32>,
    extract: Option<String>,
    /// `disambiguation` is an empty string, so only its presence counts.
    pageprops: BTreeMap<String, Value>,
    canonicalurl: Option<String>,
    lastrevid: Option<u64>,
    /// Of its source, in bytes.
    length: Option<usize>,
}

#[derive(Deserialize)]
struct Link {
    title: String,
    ns: i64,
    #[serde(default)]
    exists: bool,
}

impl Reply {
    /// Other JSON, even `{}`, must not pass for "no such pages".
    pub fn parse(body: &[u8]) -> Option<Self> {
        let reply: Self = serde_json::from_slice(body).ok()?;
        let is_query = reply.batchcomplete || !reply.continuation.is_empty();
        (is_query || reply.parse.is_some() || reply.error.is_some()).then_some(reply)
    }

    /// The articles that a parsed page links to, in the page's order.
    pub fn links(self) -> Result<Vec<String>> {
        let links = self.parse.and_then(|parsed| parsed.links).ok_or_else(|| lacks("links"))?;
        Ok(links.into_iter().filter(|link| link.ns == 0 && link.exists).map(|link| link.title).collect())
    }

    /// A parsed page without its lead.
    pub fn rest(self) -> Result<Rc<Article>> {
        let Some(Parsed { text: Some(html), revid, .. }) = self.parse else { return Err(lacks("text")) };
        let page = Rc::new(Page { revision: revid, ..Page::default() });
        let sections = Document::new(Page::default(), &html::sections(&html)).sentences;
        let rows = infobox::rows(&html);
        let infobox_rows = rows.len();
        let sentences = rows.into_iter().chain(sections.iter().cloned()).collect();
        Ok(Rc::new(Article {
            document: Document { page, sentences },
            is_disambiguation: false,
            has_more: false,
            infobox_rows,
        }))
    }
}

fn lacks(part: &str) -> Error {
    ErrorKind::WikiError.because(format!("The wiki sent a page without its {part}."))
}

#[derive(Default)]
pub struct Collected {
    normalized: HashMap<String, String>,
    redirects: HashMap<String, Step>,
    pages: BTreeMap<String, RawPage>,
}

impl Collected {
    /// Gives the parameters with which to ask for the rest, or none when the pages are whole.
    pub fn add(&mut self, Reply { batchcomplete, continuation, query, .. }: Reply) -> Vec<(String, String)> {
        self.normalized.extend(query.normalized.into_iter().map(|step| (step.from, step.to)));
        self.redirects.extend(query.redirects.into_iter().map(|step| (step.from.clone(), step)));
        for mut page in query.pages {
            if let Some(known) = self.pages.get_mut(&page.title) {
                known.extract = known.extract.take().or(page.extract);
                known.pageprops.append(&mut page.pageprops);
            } else {
                self.pages.insert(page.title.clone(), page);
            }
        }
        // After a complete batch, `continue` leads only to further search hits.
        let text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        continuation.into_iter().filter(|_| !batchcomplete).map(|(name, value)| (name, text(value))).collect()
    }

    pub fn article(&self, asked: &String) -> Result<Option<Rc<Article>>> {
        let title = self.normalized.get(asked).unwrap_or(asked);
        let chain = std::iter::successors(Some(title), |title| self.redirects.get(*title).map(|step| &step.to));
        let page = chain.take(MOST_REDIRECTS + 1).last().and_then(|title| self.pages.get(title));
        // A redirect to a section is no other name for the page, but the name of something in it.
        let alias = self.redirects.get(title).filter(|step| step.tofragment.is_none()).map(|_| title.as_str());
        page.filter(|page| page.is_article()).map(|page| page.article(alias)).transpose()
    }

    pub fn ranked(&self) -> Result<Vec<Rc<Article>>> {
        let mut pages: Vec<&RawPage> = self.pages.values().filter(|page| page.is_article()).collect();
        pages.sort_by_key(|page| page.index.unwrap_or(u32::MAX));
        pages.into_iter().map(|page| page.article(None)).collect()
    }
}

impl RawPage {
    fn is_article(&self) -> bool {
        self.ns == 0 && !self.missing && !self.invalid
    }

    fn article(&self, alias: Option<&str>) -> Result<Rc<Article>> {
        let Some(extract) = &self.extract else {
            return Err(ErrorKind::WikiError
                .because("The wiki sent a page without its text. It needs the TextExtracts extension."));
        };
        // The link ends up in somebody's page, so a wiki must not be able to make it `javascript:`.
        let is_web = |url: &&String| {
            (url.starts_with("https://") || url.starts_with("http://")) && !url.contains(char::is_control)
        };
        let url = self.canonicalurl.as_ref().filter(is_web).cloned();
        let is_new = |alias: &&str| terms(alias).any(|term| terms(&self.title).all(|known| known != term));
        let page =
            Page { title: tidy(&self.title), alias: alias.filter(is_new).map(tidy), url, revision: self.lastrevid };
        let lead = html::text(extract);
        // Lists of namesakes lack the property, as do all pages of a wiki without the Disambiguator extension.
        let opens_a_list =
            |line: &str| line.trim_end().ends_with("refer to:") || line.trim_end().ends_with("refers to:");
        let is_disambiguation = self.pageprops.contains_key("disambiguation")
            || self.title.ends_with(" (disambiguation)")
            || lead.trim_start().lines().next().is_some_and(opens_a_list);
        let has_more = self.length.is_none_or(|length| length >= lead.trim().len() + SHORTEST_SECTION);
        Ok(Rc::new(Article { document: Document::new(page, &lead), is_disambiguation, has_more, infobox_rows: 0 }))
    }
}
