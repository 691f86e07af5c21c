//! The verifier as a judge of entailment: between two texts, two posts, or the posts of a feed.

use super::candidates::candidates;
use super::counts::Counts;
use super::{Post, Stance};
use crate::ahead::ahead;
use crate::error::Result;
use crate::pipeline::{Reader, Scores, Sentence, Verdict};
use futures::TryStreamExt;
use serde::Serialize;
use std::collections::HashMap;
use std::rc::Rc;

/// Tells the verifier that it compares posts, for which it was trained with the paper's labels.
const MARK: &str = "Post: ";
/// The passes of the model that a feed gets: so many, and one more for every two posts.
const LEAST_PASSES: usize = 300;
/// Multiplies the odds of "unknown", since real posts on one story share less than those that the verifier learnt from.
const UNKNOWN_ODDS: f32 = 1.0 / 3.0;
/// The mean of both readings. The second is skipped where the first rules this out.
const CONFLICT_FROM: f32 = 0.8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Entailment,
    Contradiction,
    Unknown,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct RelationScores {
    pub entailment: f32,
    pub contradiction: f32,
    pub unknown: f32,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Comparison {
    pub relation: Relation,
    pub scores: RelationScores,
}

impl From<Scores> for Comparison {
    fn from(scores: Scores) -> Self {
        let relation = match scores.verdict() {
            Verdict::Supported => Relation::Entailment,
            Verdict::Refuted => Relation::Contradiction,
            Verdict::NotEnoughInfo => Relation::Unknown,
        };
        let [entailment, contradiction, unknown] = scores.to_array();
        Self { relation, scores: RelationScores { entailment, contradiction, unknown } }
    }
}

/// Two posts that contradict each other, by their indices.
#[derive(Debug, Serialize)]
pub struct Conflict {
    pub a: usize,
    pub b: usize,
    pub score: f32,
}

fn untitled(text: String) -> [Sentence; 1] {
    [Sentence { page: Rc::default(), text }]
}

/// `text` is what the verifier reads whole.
pub async fn compare(reader: &impl Reader, text: &[Sentence], hypothesis: &str) -> Result<Comparison> {
    let mut scores = reader.read(hypothesis, text).await?.scores;
    if reader.calibration().second.is_some() {
        scores = mean(scores, reader.read_again(hypothesis, text).await?.scores);
    }
    Ok(scores.into())
}

fn mean(one: Scores, other: Scores) -> Scores {
    let [supported, refuted, not_enough_info] = [0, 1, 2].map(|at| one.to_array()[at].midpoint(other.to_array()[at]));
    Scores { supported, refuted, not_enough_info }
}

/// One way. A denial contradicts what it denies, and says nothing of the rest.
async fn read_posts(reader: &impl Reader, one: &Post, other: &Post) -> Result<Scores> {
    let is_silent = |post: &Post| post.stance == Stance::Doubts || !post.statement.contains(char::is_alphanumeric);
    if is_silent(one) || is_silent(other) {
        return Ok(Scores::NO_EVIDENCE);
    }
    let (ours, theirs) = (Counts::of(&one.statement), Counts::of(&other.statement));
    let evidence = untitled(format!("{MARK}{}", one.statement));
    let claim = format!("{MARK}{}", theirs.without_unshared(&other.statement, &ours));
    let mut scores = reader.read(&claim, &evidence).await?.scores;
    if ours.differ(&theirs) {
        // It takes "at least 11" and "12" for the same report.
        scores = Scores { supported: 0.0, refuted: 1.0 - scores.not_enough_info, ..scores };
    }
    Ok(match (one.stance, other.stance) {
        (Stance::Asserts, Stance::Asserts) => scores,
        (Stance::Denies, Stance::Denies) => scores.unrefuted(),
        _ => Scores { supported: 0.0, refuted: scores.supported, not_enough_info: 1.0 - scores.supported },
    })
}

/// Refuses a post that the models cannot read whole.
pub fn admit(reader: &impl Reader, post: &Post) -> Result<()> {
    reader.admit(&format!("{MARK}{}", post.statement))
}

pub async fn compare_posts(reader: &impl Reader, one: &Post, other: &Post) -> Result<Comparison> {
    let scores = mean(read_posts(reader, one, other).await?, read_posts(reader, other, one).await?);
    Ok(scores.with_unsettled_odds(UNKNOWN_ODDS).into())
}

/// In the feed's order. Copies of a post, such as retweets, are each paired with the first copy of the other.
pub async fn conflicts(reader: &impl Reader, feed: &[Post]) -> Result<Vec<Conflict>> {
    let (mut copies, mut places) = (Vec::<Vec<usize>>::new(), HashMap::new());
    for (index, post) in feed.iter().enumerate().filter(|(_, post)| post.stance != Stance::Doubts) {
        let place = *places.entry(post).or_insert(copies.len());
        copies.resize_with(copies.len().max(place + 1), Vec::new);
        copies[place].push(index);
    }
    let distinct: Vec<&Post> = copies.iter().map(|indices| &feed[indices[0]]).collect();
    let mut found = Vec::new();
    // In passes of the model, so that a feed full of conflicts takes no longer than one without.
    let mut passes = LEAST_PASSES + distinct.len() / 2;
    let read = async |(one, other): (usize, usize)| -> Result<_> {
        let score = read_posts(reader, distinct[one], distinct[other]).await?.refuted;
        if score.midpoint(1.0) < CONFLICT_FROM {
            return Ok((one, other, score, 1));
        }
        Ok((one, other, score.midpoint(read_posts(reader, distinct[other], distinct[one]).await?.refuted), 2))
    };
    let mut scored = ahead(candidates(&distinct, passes).into_iter().map(read), 1, || reader.threads());
    while passes > 0
        && let Some((one, other, score, spent)) = scored.try_next().await?
    {
        passes = passes.saturating_sub(spent);
        if score >= CONFLICT_FROM {
            let (ones, others) = (&copies[one], &copies[other]);
            let pairs = ones.iter().map(|&a| (a, others[0])).chain(others[1..].iter().map(|&b| (ones[0], b)));
            found.extend(pairs.map(|(a, b)| Conflict { a: a.min(b), b: a.max(b), score }));
        }
    }
    found.sort_by_key(|conflict| (conflict.a, conflict.b));
    Ok(found)
}
