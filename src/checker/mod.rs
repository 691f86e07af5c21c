//! The calls that users make, over the stages.

mod check;
mod dossier;
mod input;
mod outcome;
mod read;

pub use check::TextQuery;
pub use input::{Limit, Query, Text, index_pages};
pub use outcome::{Correction, Evidence, Finding, Findings, Outcome, Report, Stages};
pub use read::{CompareQuery, ExtractQuery, PageFacts, PageQuery};

use crate::error::Result;
use crate::pipeline::{Case, Document, Hop, Index, Reader, SHORTLIST, retrieve, verify};
use crate::wiki::{Article, Wiki};
use async_lock::Mutex;
use std::rc::Rc;

/// Where evidence comes from when a query brings none.
pub enum Source {
    Wiki(Wiki),
    Pages(Rc<Index>),
}

impl Source {
    async fn documents(&self, titles: &[String]) -> Result<Vec<Option<Document>>> {
        let document = |article: Rc<Article>| (!article.is_disambiguation).then(|| article.document.clone());
        Ok(match self {
            Self::Wiki(wiki) => wiki.articles(titles).await?.into_iter().map(|found| document(found?)).collect(),
            Self::Pages(pages) => titles.iter().map(|title| pages.named(title)).collect(),
        })
    }
}

pub struct Checker<R> {
    pub reader: Rc<R>,
    source: Source,
    /// Claims wait for the wiki together but take turns on a single thread, so that the first is answered first.
    turn: Mutex<()>,
}

impl<R: Reader> Checker<R> {
    pub fn new(reader: R, source: Source) -> Self {
        Self { reader: Rc::new(reader), source, turn: Mutex::new(()) }
    }

    /// A checker for one request of a server. It shares the models and what the wiki has answered, but never waits for
    /// another fork's work, since some hosts end a request's I/O with the request.
    pub fn fork(&self) -> Self {
        let source = match &self.source {
            Source::Wiki(wiki) => Source::Wiki(wiki.fork()),
            Source::Pages(pages) => Source::Pages(pages.clone()),
        };
        Self { reader: self.reader.clone(), source, turn: Mutex::new(()) }
    }

    /// Dropping the future stops its requests and its computation.
    pub async fn verify(&self, query: Query) -> Result<Outcome> {
        let (claim, topic) = (query.tidy_claim()?, query.tidy_topic()?);
        let topic = topic.as_deref();
        self.reader.admit(&claim)?;
        let wording = format!("{} {claim}", topic.unwrap_or_default());
        let (mut case, given) = (Case::new(&*self.reader, &claim), query.index_evidence()?);

        let pages = match (&given, &self.source) {
            (Some(index), _) | (None, Source::Pages(index)) => {
                self.in_turn(case.consider(index.best(&wording, SHORTLIST))).await?;
                Vec::new()
            }
            (None, Source::Wiki(wiki)) => {
                let leads = retrieve(wiki, &claim, topic).await?;
                self.in_turn(case.consider(leads.index.best(&wording, SHORTLIST))).await?;
                let best = case.best().into_iter().next().filter(|_| !case.is_settled());
                if let Some(article) =
                    best.and_then(|best| leads.articles.iter().find(|a| a.document.page == best.page))
                {
                    let mut rest = Index::default();
                    rest.add(wiki.rest(article).await?, 0.0);
                    self.in_turn(case.consider(rest.best(&wording, SHORTLIST))).await?;
                }
                leads.index.documents().map(|document| document.page.title.clone()).collect()
            }
        };
        if given.is_none() && !case.is_settled() {
            let hop = Hop::new(&wording, &case.best());
            let chains = hop.chains(self.source.documents(&hop.titles).await?);
            self.in_turn(case.consider_chains(chains)).await?;
        }

        let ruling = self.in_turn(verify(&case, topic, given.is_some())).await?;
        Ok(Outcome {
            dubious: ruling.dubious,
            correction: ruling.correction.and_then(|swap| Correction::new(swap, &claim, &query.claim)),
            stages: query.explain.then(|| Stages::new(pages, &case, ruling.second)),
            ..Outcome::new(query.claim, ruling.scores, &ruling.evidence)
        })
    }

    async fn in_turn<T>(&self, work: impl Future<Output = T>) -> T {
        let _turn = if self.reader.threads() == 1 { Some(self.turn.lock().await) } else { None };
        work.await
    }
}
