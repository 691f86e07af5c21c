//! A word index over sentences: the cheap filter before the selector.

use super::{Document, Sentence};
use crate::text::{terms, without_qualifier};
use std::collections::{BTreeSet, HashMap, HashSet};

/// A page's first sentence says what the subject is, which settles many claims that share no word with it.
const OPENING_BONUS: f32 = 2.0;
/// For all sentences of a page whose whole title is in the claim.
const NAMED_BONUS: f32 = 3.0;

struct Indexed {
    document: Document,
    /// The terms of its title, without a qualifier in brackets.
    name: Vec<String>,
    head_start: f32,
}

#[derive(Default)]
pub struct Index {
    documents: Vec<Indexed>,
    /// Each sentence's document and its place there.
    sentences: Vec<(u32, u32)>,
    /// The sentences that hold a term, themselves or in their page's title.
    postings: HashMap<String, Vec<u32>>,
}

impl Index {
    /// With a `head_start` above 0, a document's sentences are candidates even where they share no word with a claim.
    pub fn add(&mut self, document: Document, head_start: f32) {
        let title: Vec<String> = terms(&document.page.title).collect();
        for (place, text) in document.sentences.iter().enumerate() {
            let sentence = self.sentences.len() as u32;
            self.sentences.push((self.documents.len() as u32, place as u32));
            for term in terms(text).chain(title.iter().cloned()) {
                let postings = self.postings.entry(term).or_default();
                if postings.last() != Some(&sentence) {
                    postings.push(sentence);
                }
            }
        }
        let name = terms(without_qualifier(&document.page.title)).collect();
        self.documents.push(Indexed { document, name, head_start });
    }

    pub fn documents(&self) -> impl Iterator<Item = &Document> {
        self.documents.iter().map(|indexed| &indexed.document)
    }

    /// The document of that name, with or without a qualifier.
    pub fn named(&self, name: &str) -> Option<Document> {
        let wanted: Vec<String> = terms(name).collect();
        let alike = self.documents.iter().find(|indexed| !wanted.is_empty() && indexed.name == wanted);
        self.documents()
            .find(|document| document.page.title == name)
            .or(alike.map(|indexed| &indexed.document))
            .cloned()
    }

    /// Up to `count` different sentences, those that share the rarest words with `query` first.
    pub fn best(&self, query: &str, count: usize) -> Vec<Sentence> {
        let wanted: BTreeSet<String> = terms(query).collect();
        let mut scores: Vec<f32> =
            self.sentences.iter().map(|&(owner, _)| self.documents[owner as usize].head_start).collect();
        for postings in wanted.iter().filter_map(|term| self.postings.get(term)) {
            let rarity = (1.0 + self.sentences.len() as f32 / postings.len() as f32).ln();
            postings.iter().for_each(|&sentence| scores[sentence as usize] += rarity);
        }
        let is_named =
            |indexed: &Indexed| !indexed.name.is_empty() && indexed.name.iter().all(|term| wanted.contains(term));
        let named: Vec<bool> = self.documents.iter().map(is_named).collect();
        let bonus = |(owner, place): (u32, u32)| {
            f32::from(named[owner as usize]) * NAMED_BONUS + f32::from(place == 0) * OPENING_BONUS
        };
        let matches = scores.into_iter().zip(self.sentences.iter().copied()).filter(|(score, _)| *score > 0.0);
        let mut ranked: Vec<(f32, (u32, u32))> = matches.map(|(score, at)| (score + bonus(at), at)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));

        let mut seen = HashSet::new();
        let located = ranked.into_iter().map(|(_, (owner, place))| {
            let document = &self.documents[owner as usize].document;
            (&document.page, &document.sentences[place as usize])
        });
        let distinct = located.filter(|&(page, text)| seen.insert((&page.title, text)));
        distinct.take(count).map(|(page, text)| Sentence { page: page.clone(), text: text.clone() }).collect()
    }
}
