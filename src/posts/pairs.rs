//! The paper's method for making a three-way entailment set from posts that are labelled with their claims.

use super::post::normalize;
use super::table::File;
use super::{Post, Relation, Stance};
use crate::error::{ErrorKind, Result};
use crate::text::{is_foreign, is_negation, tokens};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet, HashSet};

const CLAIM_COLUMNS: [&str; 2] = ["claim", "story"];
/// Of each relation, in an event.
const MOST_PAIRS: usize = 100_000;

#[derive(Deserialize)]
pub struct PairsQuery {
    pub posts: File,
    pub conflicts: File,
    pub xml: bool,
    pub seed: u32,
}

#[derive(Serialize)]
struct Pair<'a> {
    #[serde(skip_serializing_if = "str::is_empty")]
    event: &'a str,
    text: &'a str,
    hypothesis: &'a str,
    label: Relation,
}

#[derive(Default)]
struct Event {
    /// Each claim's posts. Claims are in lower case.
    posts: BTreeMap<String, BTreeSet<String>>,
    conflicts: BTreeSet<[String; 2]>,
}

/// The paper drops posts with any denying or doubting cue, plain negation and question marks included.
fn is_kept(post: &str) -> bool {
    let has_cue = post.contains('?') || tokens(post).iter().any(|word| is_negation(&word.lower()));
    !has_cue
        && Post::new(post).stance == Stance::Asserts
        && !is_foreign(post, false)
        && post.replace("URL", "").contains(char::is_alphanumeric)
}

fn events(query: &PairsQuery) -> Result<BTreeMap<String, Event>> {
    let mut events: BTreeMap<String, Event> = BTreeMap::new();
    for row in query.posts.rows()? {
        let (post, claim) = (normalize(row.required(&["text"])?, "URL"), row.required(&CLAIM_COLUMNS)?);
        let event = events.entry(row.optional(&["event"]).unwrap_or_default().to_owned()).or_default();
        event.posts.entry(claim.to_lowercase()).or_default().extend(is_kept(&post).then_some(post));
    }
    for row in query.conflicts.rows()? {
        let mut claims = [row.required(&["a"])?, row.required(&["b"])?].map(str::to_lowercase);
        claims.sort();
        if claims[0] == claims[1] {
            return Err(row.error("a claim cannot conflict with itself."));
        }
        let mut holders =
            events.values_mut().filter(|event| claims.iter().all(|claim| event.posts.contains_key(claim))).peekable();
        if holders.peek().is_none() {
            return Err(row.error(format!("no event in {} has posts with both these claims.", query.posts.name)));
        }
        holders.for_each(|event| event.conflicts.extend([claims.clone()]));
    }
    Ok(events)
}

/// Two claims' posts, or one claim's twice.
type Block<'a> = (&'a [&'a String], &'a [&'a String]);

fn size((one, other): &Block) -> usize {
    if std::ptr::eq(*one, *other) { one.len() * one.len().saturating_sub(1) / 2 } else { one.len() * other.len() }
}

/// `count` different pairs, without listing them all.
fn sample<'a>(blocks: &[Block<'a>], count: usize, random: &mut fastrand::Rng) -> Vec<[&'a str; 2]> {
    let ends: Vec<usize> = blocks
        .iter()
        .scan(0, |end, block| {
            *end += size(block);
            Some(*end)
        })
        .collect();
    let (total, mut chosen) = (ends.last().copied().unwrap_or(0), BTreeSet::new());
    // Floyd's algorithm.
    for last in total - count..total {
        if !chosen.insert(random.u64(..=last as u64) as usize) {
            chosen.insert(last);
        }
    }
    let pair = |number: usize| {
        let at = ends.partition_point(|&end| end <= number);
        let (block @ (one, other), within) = (blocks[at], number + size(&blocks[at]) - ends[at]);
        let row = if std::ptr::eq(one, other) { (1 + 8 * within).isqrt().div_ceil(2) } else { within / block.1.len() };
        let column = within - if std::ptr::eq(one, other) { row * (row - 1) / 2 } else { row * other.len() };
        [one[row].as_str(), other[column].as_str()]
    };
    chosen.into_iter().map(pair).collect()
}

/// As JSON Lines, or as the XML of the RTE challenges. Each event has as many pairs of each relation as of its rarest.
pub fn pairs(query: &PairsQuery) -> Result<String> {
    let (events, mut random) = (events(query)?, fastrand::Rng::with_seed(query.seed.into()));
    let mut lines = Vec::new();
    for (event, Event { posts, conflicts }) in &events {
        // A post under two claims would be paired with itself.
        let mut seen = HashSet::new();
        let claims: Vec<(&String, Vec<&String>)> = posts
            .iter()
            .map(|(claim, posts)| (claim, posts.iter().filter(|&post| seen.insert(post)).collect()))
            .collect();
        let mut blocks: [Vec<Block>; 3] = Default::default();
        for (at, (claim, own)) in claims.iter().enumerate() {
            blocks[0].push((own, own));
            for (other, theirs) in &claims[at + 1..] {
                blocks[if conflicts.contains(&[(*claim).clone(), (*other).clone()]) { 1 } else { 2 }]
                    .push((own, theirs));
            }
        }
        let count = blocks.iter().map(|blocks| blocks.iter().map(size).sum()).fold(MOST_PAIRS, usize::min);
        for (blocks, label) in blocks.iter().zip([Relation::Entailment, Relation::Contradiction, Relation::Unknown]) {
            for [one, other] in sample(blocks, count, &mut random) {
                let (text, hypothesis) =
                    if one.chars().count() >= other.chars().count() { (one, other) } else { (other, one) };
                lines.push(Pair { event, text, hypothesis, label }.write(query.xml));
            }
        }
    }
    if lines.is_empty() {
        let reason = "No event has pairs of all three relations. It needs two usable posts with one claim, \
            two claims that conflict, and two that do not.";
        return Err(ErrorKind::InvalidInput.because(reason));
    }
    random.shuffle(&mut lines);
    if !query.xml {
        return Ok(lines.join("\n"));
    }
    let pairs: String = (1..).zip(lines).map(|(id, rest)| format!("  <pair id=\"{id}\" {rest}</pair>\n")).collect();
    Ok(format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<entailment-corpus>\n{pairs}</entailment-corpus>"))
}

impl Pair<'_> {
    /// In XML, what stands between a pair's id and its end tag.
    fn write(&self, xml: bool) -> String {
        if !xml {
            return serde_json::to_string(self).expect("plain data");
        }
        let escape = |text: &str| {
            let text = crate::text::tidy(text).replace(['\u{fffe}', '\u{ffff}'], "");
            text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
        };
        let (label, [event, text, hypothesis]) =
            (format!("{:?}", self.label).to_uppercase(), [self.event, self.text, self.hypothesis].map(escape));
        format!("entailment=\"{label}\" task=\"{event}\">\n    <t>{text}</t>\n    <h>{hypothesis}</h>\n  ")
    }
}
