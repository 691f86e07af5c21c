//! What kind of thing a text is about, and so which properties its infobox has. `kinds.txt` lists the kinds.

use crate::prose::definition;
use crate::text::{is_in, sentences, terms};
use std::collections::HashSet;

const KINDS: &str = include_str!("kinds.txt");
/// A person has the properties of so many callings.
const MOST_CALLINGS: usize = 2;
/// Words that tell of a property without naming it.
const HINTS: [(&str, &str); 9] = [
    ("birth", "born"),
    ("death", "died killed"),
    ("spouse", "married wife husband"),
    ("mater", "graduated studied attended degree"),
    ("awards", "won prize medal"),
    ("founded", "established formed"),
    ("headquarters", "based"),
    ("starring", "stars cast"),
    ("population", "inhabitants census"),
];

struct Kind {
    name: &'static str,
    nouns: &'static str,
    properties: &'static str,
}

fn kinds() -> impl Iterator<Item = Kind> {
    KINDS.lines().filter(|line| !line.starts_with('#')).filter_map(|line| {
        let ((name, nouns), properties) =
            line.split_once(" = ").and_then(|(head, rest)| Some((head.split_once(':')?, rest)))?;
        Some(Kind { name, nouns: nouns.trim(), properties })
    })
}

/// Of the first sentence that is not a heading.
pub fn definition_in(opening: &str) -> (bool, Vec<String>) {
    sentences(opening).into_iter().take(3).find_map(|sentence| definition(&opening[sentence])).unwrap_or_default()
}

/// For a text that opens with `opening`.
pub fn properties(opening: &str) -> Vec<String> {
    let (is_person, nouns) = definition_in(opening);
    let marked = |noun: &String| kinds().find(|kind| is_in(kind.nouns, noun));
    let (callings, things): (Vec<Kind>, Vec<Kind>) =
        nouns.iter().filter_map(marked).partition(|kind| kind.name.starts_with("calling"));
    let named = |name| kinds().filter(move |kind| kind.name == name);
    // "A film director" is a person, and "a general election" is not: the last noun of a phrase is its head.
    let head = nouns.iter().rev().find_map(marked);
    let chosen: Vec<Kind> = if is_person || head.as_ref().is_some_and(|head| head.name.starts_with("calling")) {
        let mut seen = HashSet::new();
        let is_new = |kind: &Kind| seen.insert(kind.name);
        named("person").chain(callings.into_iter().filter(is_new).take(MOST_CALLINGS)).collect()
    } else {
        things.into_iter().next_back().into_iter().chain(named("thing")).take(1).collect()
    };
    let mut properties = Vec::new();
    for property in chosen.iter().flat_map(|kind| kind.properties.split(", ")).map(str::to_owned) {
        properties.extend((!properties.contains(&property)).then_some(property));
    }
    properties
}

/// The terms that a passage on this property is likely to hold.
pub fn hints(property: &str) -> impl Iterator<Item = String> {
    let implied = HINTS.iter().filter(|(word, _)| is_in(property, word)).flat_map(|(_, hints)| terms(hints));
    terms(property).filter(|term| !is_in("date name place type", term)).chain(implied)
}
