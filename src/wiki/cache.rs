//! Remembers the wiki's answers, within a budget, and shares those that are still on their way.

use super::Article;
use crate::clock::Clock;
use crate::error::Result;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, WeakShared, try_join_all};
use lru::LruCache;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

const BUDGET_BYTES: usize = 4 << 20;
/// Pages change, and a checker may live for days.
const LIFE_SECONDS: f64 = 3600.0;
/// Roughly what an entry, a page or a string takes beyond its text.
const OVERHEAD_BYTES: usize = 64;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Question {
    Title(String),
    Search(String),
    Links(String),
    Rest(String),
}

impl Question {
    fn text(&self) -> &String {
        let (Self::Title(text) | Self::Search(text) | Self::Links(text) | Self::Rest(text)) = self;
        text
    }
}

pub struct Answer {
    pub articles: Vec<Rc<Article>>,
    pub links: Vec<String>,
}

struct Entry {
    answer: Rc<Answer>,
    bytes: usize,
    expires: f64,
}

type Asking = LocalBoxFuture<'static, Result<Vec<Rc<Answer>>>>;

struct Known {
    entries: LruCache<Question, Entry>,
    bytes: usize,
}

impl Known {
    fn insert(&mut self, question: Question, answer: Rc<Answer>, expires: f64) {
        let documents = answer.articles.iter().map(|article| &article.document);
        let pages = documents
            .flat_map(|document| document.sentences.iter().chain([&document.page.title]).chain(&document.page.url));
        let texts = pages.chain(&answer.links).chain([question.text()]);
        let bytes = texts.map(|text| text.len() + OVERHEAD_BYTES).sum::<usize>() + 2 * OVERHEAD_BYTES;
        self.bytes += bytes;
        self.bytes -= self.entries.put(question, Entry { answer, bytes, expires }).map_or(0, |old| old.bytes);
        while self.bytes > BUDGET_BYTES {
            self.bytes -= self.entries.pop_lru().map_or(self.bytes, |(_, old)| old.bytes);
        }
    }
}

pub struct Cache {
    clock: Rc<dyn Clock>,
    known: Rc<RefCell<Known>>,
    /// Each question's request and its place there. Weak, so that a request nobody waits for any more is abandoned.
    asking: RefCell<HashMap<Question, (WeakShared<Asking>, usize)>>,
}

impl Cache {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        let known = Known { entries: LruCache::unbounded(), bytes: 0 };
        Self { clock, known: Rc::new(RefCell::new(known)), asking: RefCell::default() }
    }

    pub fn fork(&self) -> Self {
        Self { clock: self.clock.clone(), known: self.known.clone(), asking: RefCell::default() }
    }

    /// An answer for each question. `ask` gets the texts of those that are neither known nor on their way, if any.
    /// A failure is passed to all who wait for it, and is not remembered.
    pub async fn answers(
        &self,
        questions: &[Question],
        ask: impl FnOnce(Vec<String>) -> LocalBoxFuture<'static, Result<Vec<Answer>>>,
    ) -> Result<Vec<Rc<Answer>>> {
        let now = self.clock.now();
        let recall = |question| {
            let mut known = self.known.borrow_mut();
            known.entries.get(question).filter(|entry| entry.expires > now).map(|entry| entry.answer.clone())
        };
        let recalled: Vec<Option<Rc<Answer>>> = questions.iter().map(recall).collect();
        let unknown =
            questions.iter().zip(&recalled).filter(|(_, answer)| answer.is_none()).map(|(question, _)| question);
        let requests = self.requests(unknown.collect(), ask);
        let waits =
            requests.into_iter().map(async |(request, place)| request.await.map(|answers| answers[place].clone()));
        let mut fetched = try_join_all(waits).await?.into_iter();
        Ok(recalled.into_iter().filter_map(|answer| answer.or_else(|| fetched.next())).collect())
    }

    fn requests(
        &self,
        questions: Vec<&Question>,
        ask: impl FnOnce(Vec<String>) -> LocalBoxFuture<'static, Result<Vec<Answer>>>,
    ) -> Vec<(Shared<Asking>, usize)> {
        let mut asking = self.asking.borrow_mut();
        asking.retain(|_, (request, _)| request.upgrade().is_some_and(|request| request.peek().is_none()));
        let mut new: Vec<Question> = Vec::new();
        for &question in &questions {
            if !asking.contains_key(question) && !new.contains(question) {
                new.push(question.clone());
            }
        }
        // Held to the end, since the map's references are weak.
        let _request = (!new.is_empty()).then(|| {
            let request =
                self.remember(new.clone(), ask(new.iter().map(|question| question.text().clone()).collect())).shared();
            let weak = request.downgrade().expect("a request that has not run");
            asking.extend(new.into_iter().enumerate().map(|(place, question)| (question, (weak.clone(), place))));
            request
        });
        let share = |question: &&Question| {
            let (request, place) = &asking[*question];
            (request.upgrade().expect("a request that somebody waits for"), *place)
        };
        questions.iter().map(share).collect()
    }

    fn remember(&self, questions: Vec<Question>, answers: LocalBoxFuture<'static, Result<Vec<Answer>>>) -> Asking {
        let (known, clock) = (self.known.clone(), self.clock.clone());
        Box::pin(async move {
            let answers: Vec<Rc<Answer>> = answers.await?.into_iter().map(Rc::new).collect();
            for (question, answer) in questions.into_iter().zip(&answers) {
                known.borrow_mut().insert(question, answer.clone(), clock.now() + LIFE_SECONDS);
            }
            Ok(answers)
        })
    }
}
