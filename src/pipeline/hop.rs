//! One hop: from a name in one of the best sentences to that name's own page.
//!
//! "The novel's author was born in Turku" needs the sentence that names the author, and then one on her page.

use super::{Document, Index, Sentence};
use crate::text::{Mentions, terms, without_qualifier};
use std::collections::HashSet;

/// The best sentences whose names are followed.
const BRIDGES: usize = 3;
/// One request gives this many leads.
const MOST_TITLES: usize = 20;
/// Each costs a pass of the verifier.
const MOST_CHAINS: usize = 3;

pub struct Hop {
    /// The names to look up.
    pub titles: Vec<String>,
    /// The sentence that holds each.
    bridges: Vec<Sentence>,
    /// The claim's words, but for those of the first page's title.
    question: String,
}

impl Hop {
    pub fn new(claim: &str, best: &[Sentence]) -> Self {
        let claimed: HashSet<String> = terms(claim).collect();
        let is_claimed = |text: &str| terms(text).all(|term| claimed.contains(&term));
        let mut hop = Self { titles: Vec::new(), bridges: Vec::new(), question: String::new() };
        // A chain starts at something that the claim names.
        let starts = best.iter().filter(|sentence| is_claimed(without_qualifier(&sentence.page.title)));
        for bridge in starts.take(BRIDGES) {
            let names = Mentions::of(&bridge.text).found.into_iter().filter(|mention| mention.is_name);
            for title in names.flat_map(|mention| mention.titles) {
                if !is_claimed(&title) && !hop.titles.contains(&title) && hop.titles.len() < MOST_TITLES {
                    hop.titles.push(title);
                    hop.bridges.push(bridge.clone());
                }
            }
        }
        if let Some(first) = hop.bridges.first() {
            let known: HashSet<String> = terms(&first.page.title).collect();
            let is_open = |word: &&str| terms(word).any(|term| !known.contains(&term));
            hop.question = claim.split(' ').filter(is_open).collect::<Vec<_>>().join(" ");
        }
        hop
    }

    /// The likeliest chains, given the page of each of `titles`.
    pub fn chains(&self, pages: Vec<Option<Document>>) -> Vec<[Sentence; 2]> {
        let (mut index, mut reached) = (Index::default(), Vec::new());
        for (bridge, document) in self.bridges.iter().zip(pages) {
            if let Some(document) = document.filter(|document| document.page.title != bridge.page.title) {
                reached.push((document.page.title.clone(), bridge));
                index.add(document, 0.0);
            }
        }
        let chain = |sentence: Sentence| {
            let (_, bridge) = reached.iter().find(|(title, _)| *title == sentence.page.title)?;
            Some([(*bridge).clone(), sentence])
        };
        index.best(&self.question, MOST_CHAINS).into_iter().filter_map(chain).collect()
    }
}
