//! The few pairs of posts that are worth the model's time, found without looking at every pair.

use super::counts::{Counts, term_of};
use super::{Post, Stance};
use crate::text::{fine_tokens, is_in, is_negation, is_stop_word, number};
use std::collections::{BTreeSet, HashMap};

/// A post meets so many others through each of its terms, which bounds the work for a term that every post has.
const MOST_PER_TERM: usize = 60;
/// The partners that a post keeps.
const MOST_PARTNERS: usize = 12;
const LEAST_SCORE: f32 = 0.06;
/// Words of which a post with one side may contradict a post with the other.
const OPPOSITES: [(&str, &str); 6] = [
    ("dead died dies killed", "alive arrested custody injured stable survived survives wounded"),
    ("arrested captured caught custody", "escaped fled hunt large loose manhunt"),
    ("alone lone only single", "multiple numerous several"),
    ("cancelled canceled closed shut", "ahead open reopened running"),
    ("accident accidental", "arson attack deliberate deliberately"),
    ("resigned resigns quits", "remains stay stays"),
];

#[derive(Default)]
struct Features {
    terms: BTreeSet<String>,
    counts: Counts,
    words: Vec<String>,
    is_negated: bool,
}

impl Features {
    fn of(post: &Post) -> Self {
        let all = fine_tokens(&post.statement);
        let words: Vec<String> = all.iter().map(|word| word.lower()).collect();
        let is_meaningful = |&at: &usize| number(&all[at]).is_none() && !is_stop_word(&words[at]);
        let counts = Counts::of(&post.statement);
        let terms = (0..all.len()).filter(is_meaningful).filter_map(|at| term_of(&words[at])).collect();
        Self {
            terms,
            counts,
            is_negated: post.stance == Stance::Denies || words.iter().any(|word| is_negation(word)),
            words,
        }
    }

    /// How much in their wording hints at a conflict.
    fn tension(&self, other: &Self) -> f32 {
        let has = |post: &Self, list| post.words.iter().any(|word| is_in(list, word));
        let opposes =
            |a, b| OPPOSITES.iter().any(|(one, two)| has(a, one) && !has(a, two) && has(b, two) && !has(b, one));
        let is_opposed = opposes(self, other) || opposes(other, self);
        3.0 * f32::from(self.counts.differ(&other.counts))
            + f32::from(is_opposed)
            + 1.5 * f32::from(self.is_negated != other.is_negated)
    }
}

/// At most `count` pairs of indices, the lower first. A pair counts for less if both its posts have better partners.
pub fn candidates(posts: &[&Post], count: usize) -> Vec<(usize, usize)> {
    let features: Vec<Features> = posts.iter().map(|post| Features::of(post)).collect();
    let mut postings: HashMap<&String, Vec<usize>> = HashMap::new();
    for (at, post) in features.iter().enumerate() {
        post.terms.iter().for_each(|term| postings.entry(term).or_default().push(at));
    }
    let weight = |term: &String| (1.0 + posts.len() as f32 / postings[term].len() as f32).ln();
    let sizes: Vec<f32> = features.iter().map(|post| post.terms.iter().map(weight).sum::<f32>().sqrt()).collect();

    let mut scored: HashMap<(usize, usize), f32> = HashMap::new();
    for (at, post) in features.iter().enumerate() {
        let mut shared: HashMap<usize, f32> = HashMap::new();
        for term in &post.terms {
            // In a feed, the nearest posts are the likeliest to be on the same event.
            let (all, weight) = (&postings[term], weight(term));
            let first = all.partition_point(|&other| other < at).saturating_sub(MOST_PER_TERM / 2);
            all[first..].iter().take(MOST_PER_TERM).for_each(|&other| *shared.entry(other).or_default() += weight);
        }
        let both_deny = |other: usize| posts[at].stance == Stance::Denies && posts[other].stance == Stance::Denies;
        let likeness = shared.into_iter().filter(|&(other, _)| other != at && !both_deny(other));
        let mut partners: Vec<(usize, f32)> =
            likeness.map(|(other, sum)| (other, sum / (sizes[at] * sizes[other]))).collect();
        let best_first = |a: &(usize, f32), b: &(usize, f32)| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0));
        partners.sort_by(best_first);
        partners.truncate(MOST_PER_TERM);
        partners.iter_mut().for_each(|(other, score)| *score *= 1.0 + post.tension(&features[*other]));
        partners.sort_by(best_first);
        for (rank, (other, score)) in
            partners.into_iter().take(MOST_PARTNERS).enumerate().filter(|(_, (_, score))| *score >= LEAST_SCORE)
        {
            let known = scored.entry((at.min(other), at.max(other))).or_default();
            *known = known.max(score / (1.0 + 0.3 * rank as f32));
        }
    }
    let mut pairs: Vec<_> = scored.into_iter().collect();
    pairs.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    pairs.into_iter().take(count).map(|(pair, _)| pair).collect()
}
