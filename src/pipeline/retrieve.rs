//! Stage 1: the wiki's pages that a claim is about.

use super::Index;
use crate::error::Result;
use crate::text::{Mention, Mentions, terms, without_qualifier, words};
use crate::wiki::{Article, Wiki};
use futures::try_join;
use std::collections::HashSet;
use std::rc::Rc;

/// One request gives this many leads.
const MOST_TITLES: usize = 20;
const MOST_PAGES: usize = 10;
/// Search hits that are kept for their text, although the claim does not hold their title.
const MOST_UNNAMED: usize = 2;

// Head starts in the index.
const SUBJECT: f32 = 3.0;
const NAMED: f32 = 1.5;
const FOUND: f32 = 0.5;

pub struct Leads {
    pub index: Index,
    pub articles: Vec<Rc<Article>>,
}

/// Two requests at once find most pages: the claim's names as titles, and a search for the first name's namesakes.
/// Only when they leave the subject in doubt do the claim's keywords go out.
pub async fn retrieve(wiki: &Wiki, claim: &str, topic: Option<&str>) -> Result<Leads> {
    let Mentions { found, search_words } = Mentions::of(claim);
    // The topic comes first, and overlaps no part of the claim.
    let given =
        topic.map(|topic| Mention { span: usize::MAX..usize::MAX, titles: vec![topic.to_owned()], is_name: true });
    let mentions: Vec<Mention> = given.into_iter().chain(found).collect();
    let topic = topic.unwrap_or_default();
    let (wording, keywords) =
        (Wording::new(&format!("{topic} {claim}")), format!("{topic} {}", search_words.join(" ")));
    let name = mentions.iter().find(|mention| mention.is_name).map(|mention| mention.titles[0].as_str());

    let (named, mut hits) = try_join!(look_up(wiki, &mentions), wiki.search(name.unwrap_or(&keywords)))?;
    // The subject opens the claim, or is its first name.
    let opening =
        mentions.iter().position(|mention| mention.is_name).map_or(&mentions[..], |first| &mentions[..=first]);
    let head_start = |mention| if opening.contains(mention) { SUBJECT } else { NAMED };
    let mut pages: Vec<_> = named.into_iter().map(|(mention, page)| (page, head_start(mention))).collect();
    pages.extend(hits.iter().filter(|hit| wording.holds_title(hit)).map(|hit| (hit.clone(), NAMED)));

    if !pages.iter().any(|(page, _)| wording.is_covered_by(page)) {
        let is_subject = |page: &Article| {
            name.is_some_and(|name| terms(name).eq(terms(without_qualifier(&page.document.page.title))))
        };
        let list = pages
            .iter()
            .find(|(page, head_start)| page.is_disambiguation && (*head_start == SUBJECT || is_subject(page)));
        let mut more = match list {
            Some((list, _)) => meanings(wiki, list, &wording).await?,
            None => Vec::new(),
        };
        if more.is_empty() {
            more = wiki.search(&keywords).await?;
        }
        pages.extend(more.iter().filter(|hit| wording.holds_title(hit)).map(|hit| (hit.clone(), NAMED)));
        hits.splice(0..0, more);
        let fits =
            |hit: &Rc<Article>| !hit.is_disambiguation && !wording.holds_title(hit) && wording.is_about(hit, name);
        pages.extend(hits.into_iter().filter(fits).take(MOST_UNNAMED).map(|hit| (hit, FOUND)));
    }

    let (mut leads, mut seen) = (Leads { index: Index::default(), articles: Vec::new() }, HashSet::new());
    let articles = pages.iter().filter(|(page, _)| !page.is_disambiguation && seen.insert(&page.document.page.title));
    for (page, head_start) in articles.take(MOST_PAGES) {
        leads.index.add(page.document.clone(), *head_start);
        leads.articles.push(page.clone());
    }
    Ok(leads)
}

/// The mentions that are titles, with their pages. "Pearl Jam" hides "Pearl".
async fn look_up<'a>(wiki: &Wiki, mentions: &'a [Mention]) -> Result<Vec<(&'a Mention, Rc<Article>)>> {
    let spellings =
        mentions.iter().flat_map(|mention| mention.titles.iter().map(move |title| (mention, title.clone())));
    let (asked, titles): (Vec<&Mention>, Vec<String>) = spellings.take(MOST_TITLES).unzip();
    let articles = wiki.articles(&titles).await?;
    let found: Vec<_> =
        asked.into_iter().zip(articles).filter_map(|(mention, article)| Some((mention, article?))).collect();
    let hides = |outer: &Mention, inner: &Mention| {
        outer.span != inner.span && outer.span.start <= inner.span.start && inner.span.end <= outer.span.end
    };
    Ok(found.iter().filter(|(inner, _)| !found.iter().any(|(outer, _)| hides(outer, inner))).cloned().collect())
}

/// The pages that a disambiguation page lists under its name, those that fit the claim best first.
async fn meanings(wiki: &Wiki, list: &Article, wording: &Wording) -> Result<Vec<Rc<Article>>> {
    let title = &list.document.page.title;
    let name: Vec<String> = words(without_qualifier(title)).collect();
    let mut titles = wiki.links(title).await?;
    titles.retain(|title| name.iter().all(|part| words(title).any(|word| word == *part)));
    titles.sort_by_cached_key(|title| {
        std::cmp::Reverse((wording.shared(title), words(without_qualifier(title)).count() == name.len()))
    });
    titles.truncate(MOST_TITLES);
    let mut articles: Vec<Rc<Article>> = wiki.articles(&titles).await?.into_iter().flatten().collect();
    articles.sort_by_cached_key(|article| std::cmp::Reverse(wording.shared(&whole_text(article))));
    articles.truncate(MOST_PAGES / 2);
    Ok(articles)
}

/// A claim's words, to hold pages against.
struct Wording {
    words: Vec<String>,
    terms: HashSet<String>,
}

impl Wording {
    fn new(claim: &str) -> Self {
        Self { words: words(claim).collect(), terms: terms(claim).collect() }
    }

    fn shared(&self, text: &str) -> usize {
        let found: HashSet<String> = terms(text).filter(|term| self.terms.contains(term)).collect();
        found.len()
    }

    /// The paper's filter: a title that is longer than what the claim says names something else.
    fn holds_title(&self, article: &Article) -> bool {
        let name = without_qualifier(&article.document.page.title);
        let mut parts = terms(name).peekable();
        match parts.peek() {
            Some(_) => parts.all(|term| self.terms.contains(&term)),
            None => words(name).all(|word| self.words.contains(&word)),
        }
    }

    /// Whether the page has most of what the claim says beyond its title.
    fn is_covered_by(&self, article: &Article) -> bool {
        let in_title = self.shared(without_qualifier(&article.document.page.title));
        !article.is_disambiguation && 2 * (self.shared(&whole_text(article)) - in_title) >= self.terms.len() - in_title
    }

    /// Whether a page under another title speaks of the subject.
    fn is_about(&self, article: &Article, subject: Option<&str>) -> bool {
        let held: HashSet<String> = terms(&whole_text(article)).collect();
        subject.map_or_else(|| self.is_covered_by(article), |name| terms(name).all(|term| held.contains(&term)))
    }
}

fn whole_text(article: &Article) -> String {
    format!("{} {}", article.document.page.title, article.document.sentences.join(" "))
}
