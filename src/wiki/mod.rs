//! A MediaWiki client. Whatever goes wrong is an error: a page is missing only when the wiki says so.

mod cache;
mod connection;
mod html;
mod infobox;
mod reply;
mod site;

pub use connection::{Request, Response, Transport};
pub use site::Site;

use crate::clock::Clock;
use crate::error::{ErrorKind, Result};
use crate::pipeline::{Document, Page};
use cache::{Answer, Cache, Question};
use connection::Connection;
use futures::FutureExt;
use reply::Collected;
use std::rc::Rc;
use unicode_normalization::UnicodeNormalization;

/// The API's limit for anyone but bots.
const TITLES_PER_REQUEST: usize = 50;
/// Percent-encoding can triple this, and Wikimedia's servers take URLs of 8 KB.
const TITLE_BYTES_PER_REQUEST: usize = 2400;
const LONGEST_TITLE_BYTES: usize = 255;
const LONGEST_SEARCH: usize = 300;
const SEARCH_HITS: &str = "8";
/// 50 leads take three requests.
const MOST_CONTINUATIONS: usize = 5;

/// HTML, because plain text turns 10<sup>23</sup> into 1023.
const LEADS: [(&str, &str); 7] = [
    ("action", "query"),
    ("prop", "extracts|pageprops|info"),
    ("exintro", "1"),
    ("exlimit", "max"),
    ("ppprop", "disambiguation"),
    ("inprop", "url"),
    ("redirects", "1"),
];

/// Extracts have no infobox.
const WHOLE: [(&str, &str); 5] = [
    ("action", "parse"),
    ("prop", "text|revid"),
    ("disableeditsection", "1"),
    ("disablelimitreport", "1"),
    ("disabletoc", "1"),
];

/// A page's lead.
pub struct Article {
    pub document: Document,
    pub is_disambiguation: bool,
    /// Whether the page's source is long enough to hold more than the lead.
    pub has_more: bool,
    /// How many of the first sentences are rows of an infobox.
    pub infobox_rows: usize,
}

pub struct Wiki {
    connection: Rc<Connection>,
    cache: Cache,
}

impl Wiki {
    pub fn new(site: Site, transport: Rc<dyn Transport>, clock: Rc<dyn Clock>) -> Self {
        Self { cache: Cache::new(clock.clone()), connection: Rc::new(Connection::new(site, transport, clock)) }
    }

    /// Shares the answers and the allowance, but no request that is under way. Where the allowance is spent it fails
    /// rather than wait long, since others are drawing on it too.
    pub fn fork(&self) -> Self {
        Self { cache: self.cache.fork(), connection: Rc::new(self.connection.fork()) }
    }

    /// The article that each title leads to, if any.
    pub async fn articles(&self, titles: &[String]) -> Result<Vec<Option<Rc<Article>>>> {
        let titles: Vec<String> = titles.iter().map(|title| title.nfc().collect()).collect();
        let valid: Vec<&String> = titles.iter().filter(|title| is_valid_title(title)).collect();
        let questions: Vec<Question> = valid.iter().map(|&title| Question::Title(title.clone())).collect();
        let ask = |missing: Vec<String>| {
            let connection = self.connection.clone();
            async move {
                let requests = batches(&missing).map(async |batch| {
                    let pages = query(&connection, &[&LEADS[..], &[("titles", &batch.join("|"))]].concat()).await?;
                    let answer = |title: &String| {
                        Ok(Answer { articles: pages.article(title)?.into_iter().collect(), links: Vec::new() })
                    };
                    batch.iter().map(answer).collect::<Result<Vec<_>>>()
                });
                Ok(futures::future::try_join_all(requests).await?.into_iter().flatten().collect())
            }
            .boxed_local()
        };
        let mut answers = self.cache.answers(&questions, ask).await?.into_iter();
        let mut next = || answers.next().and_then(|answer| answer.articles.first().cloned());
        Ok(titles.iter().map(|title| if is_valid_title(title) { next() } else { None }).collect())
    }

    /// The best matches, best first. Not every word has to match, or a false claim would find nothing.
    pub async fn search(&self, text: &str) -> Result<Vec<Rc<Article>>> {
        // Only lower-case words: quotes, `-`, `*`, `~`, `:` and capitals are all search syntax.
        let mut words = String::new();
        for word in crate::text::words(text) {
            if words.chars().count() + word.chars().count() < LONGEST_SEARCH {
                words += if words.is_empty() { "" } else { " " };
                words += &word;
            }
        }
        if words.is_empty() {
            return Ok(Vec::new());
        }
        let answer = self.ask_one(Question::Search(words), async |connection, words| {
            let search = [
                ("generator", "search"),
                ("gsrsearch", words),
                ("gsrnamespace", "0"),
                ("gsrlimit", SEARCH_HITS),
                ("gsrqdprofile", "perfield_builder_relaxed"),
            ];
            let articles = query(connection, &[&LEADS[..], &search].concat()).await?.ranked()?;
            Ok(Answer { articles, links: Vec::new() })
        });
        Ok(answer.await?.articles.clone())
    }

    /// The titles of the articles that a page links to.
    pub async fn links(&self, title: &str) -> Result<Vec<String>> {
        let answer = self.ask_one(Question::Links(title.to_owned()), async |connection, title| {
            // `prop=links` of a query would sort them by name, and lose that the likeliest meanings come first.
            let reply = connection.get(&[("action", "parse"), ("prop", "links"), ("page", title)]).await?;
            Ok(Answer { articles: Vec::new(), links: reply.links()? })
        });
        Ok(answer.await?.links.clone())
    }

    /// What a page says beyond its lead: its sections, and the rows of its infobox.
    pub async fn rest(&self, lead: &Article) -> Result<Document> {
        let page = lead.document.page.clone();
        if !lead.has_more {
            return Ok(Document { page, sentences: Rc::new([]) });
        }
        let rest = self.beyond_lead(&page.title).await?.document.clone();
        let Page { title, alias, url, .. } = &*page;
        let page = Page { title: title.clone(), alias: alias.clone(), url: url.clone(), revision: rest.page.revision };
        Ok(Document { page: Rc::new(page), ..rest })
    }

    /// A page's prose from its lead on, and the rows of its infobox.
    pub async fn whole(&self, lead: &Article) -> Result<(Document, Vec<String>)> {
        let Document { page, sentences } = &lead.document;
        let rest = self.beyond_lead(&page.title).await?;
        let (rows, sections) = rest.document.sentences.split_at(rest.infobox_rows);
        Ok((
            Document { page: page.clone(), sentences: sentences.iter().chain(sections).cloned().collect() },
            rows.to_vec(),
        ))
    }

    async fn beyond_lead(&self, title: &str) -> Result<Rc<Article>> {
        let answer = self.ask_one(Question::Rest(title.to_owned()), async |connection, title| {
            let whole = [&WHOLE[..], &[("page", title)]].concat();
            let reply = match connection.get_unless_huge(&whole).await? {
                Some(reply) => reply,
                None => connection.get(&[&whole[..], &[("section", "0")]].concat()).await?,
            };
            Ok(Answer { articles: vec![reply.rest()?], links: Vec::new() })
        });
        Ok(answer.await?.articles[0].clone())
    }

    async fn ask_one(
        &self,
        question: Question,
        ask: impl AsyncFnOnce(&Connection, &str) -> Result<Answer> + 'static,
    ) -> Result<Rc<Answer>> {
        let connection = self.connection.clone();
        let ask = |missing: Vec<String>| async move { Ok(vec![ask(&connection, &missing[0]).await?]) }.boxed_local();
        Ok(self.cache.answers(&[question], ask).await?.remove(0))
    }
}

/// Asks, and follows `continue` until every page of the batch is whole.
async fn query(connection: &Connection, parameters: &[(&str, &str)]) -> Result<Collected> {
    let mut collected = Collected::default();
    let mut continuation = Vec::<(String, String)>::new();
    for _ in 0..=MOST_CONTINUATIONS {
        let more = continuation.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        let reply = connection.get(&parameters.iter().copied().chain(more).collect::<Vec<_>>()).await?;
        continuation = collected.add(reply);
        if continuation.is_empty() {
            return Ok(collected);
        }
    }
    Err(ErrorKind::WikiError.because("The wiki's answer never ends."))
}

/// `|` would split a title in two, and `#` would cut it short.
fn is_valid_title(title: &str) -> bool {
    let forbidden = |c: char| c.is_control() || "#<>[]|{}\u{fffd}".contains(c);
    !title.trim().is_empty() && title.len() <= LONGEST_TITLE_BYTES && !title.contains(forbidden)
}

fn batches(mut titles: &[String]) -> impl Iterator<Item = &[String]> {
    std::iter::from_fn(move || {
        let mut bytes = 0;
        let fits = |title: &&String| {
            bytes += title.len() + 1;
            bytes <= TITLE_BYTES_PER_REQUEST
        };
        let (batch, rest) = titles.split_at(titles.iter().take(TITLES_PER_REQUEST).take_while(fits).count());
        titles = rest;
        (!batch.is_empty()).then_some(batch)
    })
}
