//! The sentences that a text's claims are screened against. A subject's page is read and indexed once for all of them.

use super::Source;
use crate::error::Result;
use crate::pipeline::{Document, Index, Sentence, retrieve};
use crate::prose::{Claim, Pages, is_own_page};
use async_lock::OnceCell;
use lru::LruCache;
use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::rc::Rc;

const MOST_SUBJECTS: NonZeroUsize = NonZeroUsize::new(6).unwrap();
/// Candidates from the subject's pages, and from those of the sentence's other names.
const OWN: usize = 4;
const OTHERS: usize = 1;

#[derive(Default)]
struct Subject {
    /// The lead of its own page, if it has one.
    own: Option<Document>,
    index: Index,
}

pub struct Dossiers(RefCell<LruCache<String, Rc<OnceCell<Rc<Subject>>>>>);

impl Default for Dossiers {
    fn default() -> Self {
        Self(RefCell::new(LruCache::new(MOST_SUBJECTS)))
    }
}

pub struct Dossier<'a> {
    subject: Rc<Subject>,
    names: Index,
    /// The caller's own pages, where the subject has none among them.
    library: Option<&'a Index>,
}

impl Dossiers {
    /// `pages` has the leads of the claim's names.
    pub async fn open<'a>(&self, source: &'a Source, claim: &Claim, pages: &Pages) -> Result<Dossier<'a>> {
        let subject = match &claim.subject {
            Some(name) => {
                let place = self.0.borrow_mut().get_or_insert_ref(name, Rc::default).clone();
                place.get_or_try_init(async || Subject::read(source, name, claim).await.map(Rc::new)).await?.clone()
            }
            None => Rc::default(),
        };
        let mut names = Index::default();
        let is_new = |page: &&Document| subject.own.as_ref().is_none_or(|own| own.page.title != page.page.title);
        claim
            .names
            .iter()
            .filter_map(|name| pages.get(name))
            .filter(is_new)
            .for_each(|page| names.add(page.clone(), 0.0));
        let library = match source {
            Source::Pages(library) if subject.own.is_none() => Some(library),
            _ => None,
        };
        Ok(Dossier { subject, names, library })
    }
}

impl Subject {
    async fn read(source: &Source, name: &str, claim: &Claim) -> Result<Self> {
        let mut index = Index::default();
        let wiki = match source {
            Source::Wiki(wiki) => wiki,
            Source::Pages(pages) => {
                let own = pages.named(name).or_else(|| pages.documents().find(|page| is_own_page(name, page)).cloned());
                own.iter().for_each(|page| index.add(page.clone(), 0.0));
                return Ok(Self { own, index });
            }
        };
        let mut own = wiki.articles(&[name.to_owned()]).await?.remove(0).filter(|page| !page.is_disambiguation);
        if own.is_none() && claim.is_named {
            let wording = claim.parts.join(" ");
            let found = retrieve(wiki, &wording, Some(name)).await?;
            let is_own = |title: &String| {
                found
                    .articles
                    .iter()
                    .find(|page| page.document.page.title == *title && is_own_page(name, &page.document))
            };
            // Of namesakes, the one whose page is closest to what the text says.
            own = found
                .index
                .best(&wording, usize::MAX)
                .iter()
                .find_map(|sentence| is_own(&sentence.page.title))
                .cloned();
            if own.is_none() {
                index = found.index;
            }
        }
        if let Some(page) = &own {
            index.add(page.document.clone(), 0.5);
            index.add(wiki.rest(page).await?, 0.0);
        }
        Ok(Self { own: own.map(|page| page.document.clone()), index })
    }
}

impl Dossier<'_> {
    pub fn own(&self) -> Option<&Document> {
        self.subject.own.as_ref()
    }

    /// The likeliest first.
    pub fn candidates(&self, claim: &str) -> Vec<Sentence> {
        let mut found = self.library.unwrap_or(&self.subject.index).best(claim, OWN);
        let others = self.names.best(claim, OTHERS + OWN - found.len());
        found.extend(others.into_iter().filter(|other| !found.contains(other)).collect::<Vec<_>>());
        found
    }
}
