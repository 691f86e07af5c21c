//! The sentences that a text's claims are screened against. A subject's page is read and indexed once for all of them.

use super::Source;
use crate::error::Result;
use crate::pipeline::{Document, Index, Sentence, retrieve};
use crate::prose::{Claim, Pages, is_own_page};
use async_lock::OnceCell;
use lru::LruCache;
use std::cell::RefCell;
use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::rc::Rc;

const MOST_SUBJECTS: NonZeroUsize = NonZeroUsize::new(6).unwrap();
/// Candidates from the subject's pages, and from those of the sentence's other names.
const OWN: usize = 4;
const OTHERS: usize = 1;
/// Once a subject has so many claims, those without a page get so many searches, and one more for so many claims.
const MAIN_FROM: usize = 3;
const FIRST_SEARCHES: usize = 3;
const CLAIMS_PER_SEARCH: usize = 20;
/// The best sentences, among whose pages the subject's own is looked for.
const NAMESAKE_SENTENCES: usize = 40;

#[derive(Default)]
struct Subject {
    /// The lead of its own page, if it has one.
    own: Option<Document>,
    index: Index,
}

/// Keeps an article's many passing subjects from each costing a search.
#[derive(Default)]
struct Tally {
    claims: HashMap<String, usize>,
    total: usize,
    has_main_subject: bool,
    searches: usize,
}

impl Tally {
    /// Counts a claim. A subject is worth reading if it has a page, comes up again, or the allowance has room for it.
    fn admits(&mut self, name: &str, has_page: bool) -> bool {
        let count = self.claims.entry(name.to_owned()).or_default();
        *count += 1;
        self.total += 1;
        self.has_main_subject |= *count >= MAIN_FROM;
        let is_passing = !has_page && *count == 1;
        let has_room = !self.has_main_subject || self.searches < FIRST_SEARCHES + self.total / CLAIMS_PER_SEARCH;
        self.searches += usize::from(is_passing && has_room);
        !is_passing || has_room
    }
}

pub struct Dossiers {
    subjects: RefCell<LruCache<String, Rc<OnceCell<Rc<Subject>>>>>,
    /// Each name's page, which outlasts its index.
    titles: RefCell<HashMap<String, String>>,
    tally: RefCell<Tally>,
}

impl Default for Dossiers {
    fn default() -> Self {
        Self {
            subjects: RefCell::new(LruCache::new(MOST_SUBJECTS)),
            titles: RefCell::default(),
            tally: RefCell::default(),
        }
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
        let is_free = |name| matches!(source, Source::Pages(_)) || pages.contains_key(name) || !claim.is_named;
        let subject = match claim.subject.as_ref().filter(|&name| self.tally.borrow_mut().admits(name, is_free(name))) {
            Some(name) => {
                let place = self.subjects.borrow_mut().get_or_insert_ref(name, Rc::default).clone();
                let title = self.titles.borrow().get(name).cloned();
                let subject = place
                    .get_or_try_init(async || Subject::read(source, name, title, claim).await.map(Rc::new))
                    .await?;
                self.titles.borrow_mut().extend(subject.own.as_ref().map(|own| (name.clone(), own.page.title.clone())));
                subject.clone()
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
            Source::Pages(library) if subject.own.is_none() => Some(&**library),
            _ => None,
        };
        Ok(Dossier { subject, names, library })
    }
}

/// Of the pages with that name, the one that is closest to what the text says.
fn own_page<'a>(index: &'a Index, name: &str, wording: &str) -> Option<&'a Document> {
    let document = |sentence: &Sentence| index.documents().find(|document| Rc::ptr_eq(&document.page, &sentence.page));
    index.best(wording, NAMESAKE_SENTENCES).iter().filter_map(document).find(|document| is_own_page(name, document))
}

impl Subject {
    /// `title` is that of the page that was chosen for the name before.
    async fn read(source: &Source, name: &str, title: Option<String>, claim: &Claim) -> Result<Self> {
        let (mut index, wording) = (Index::default(), claim.parts.join(" "));
        let wiki = match source {
            Source::Wiki(wiki) => wiki,
            Source::Pages(pages) => {
                let chosen = title.and_then(|title| pages.named(&title));
                let own = chosen.or_else(|| own_page(pages, name, &wording).cloned()).or_else(|| pages.named(name));
                own.iter().for_each(|page| index.add(page.clone(), 0.5));
                return Ok(Self { own, index });
            }
        };
        // "Titanic is a 1997 film" is not about what has the page "Titanic".
        let defines =
            title.is_none() && [" is a", " was a"].iter().any(|words| wording.contains(&format!("{name}{words}")));
        let mut own = wiki
            .articles(&[title.unwrap_or_else(|| name.to_owned())])
            .await?
            .remove(0)
            .filter(|page| !page.is_disambiguation);
        if claim.is_named && (own.is_none() || defines) {
            let found = retrieve(wiki, &wording, Some(name)).await?;
            let best = own_page(&found.index, name, &wording);
            own = best
                .and_then(|best| found.articles.iter().find(|page| page.document.page == best.page))
                .cloned()
                .or(own);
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
