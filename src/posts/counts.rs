//! What a post counts. The verifier takes any two different numbers for a conflict, even "20 held" and "5 escaped".

use crate::text::{Token, fine_tokens, is_in, is_stop_word, number, terms};

/// Words for one thing that is counted. What happened to people comes before who they are.
const THINGS: [&str; 7] = [
    "dead death deaths die died dies fatalities killed killing kills toll",
    "injured hurt injures injuries wounded",
    "escaped emerged escape fled flee free freed released rescued",
    "arrested arrests detained",
    "attackers attacker gunman gunmen shooter shooters suspect suspects",
    "hostages captive captives held hostage",
    "aboard board onboard passengers",
];
/// Words on each side of a number that may tell what it counts.
const REACH: usize = 5;

#[derive(Default)]
pub struct Counts(Vec<(String, f64)>);

/// The term of a word, or of the first word for the same thing.
pub fn term_of(word: &str) -> Option<String> {
    let synonym = THINGS.iter().find(|list| is_in(list, word)).and_then(|list| list.split(' ').next());
    terms(synonym.unwrap_or(word)).next()
}

fn counted(all: &[Token], at: usize) -> Option<String> {
    let is_open = |word: &Token| word.after().is_empty();
    let after =
        (at + 1..all.len()).take(REACH).take_while(|&next| number(&all[next]).is_none() && is_open(&all[next - 1]));
    let before = (0..at).rev().take(REACH).take_while(|&last| number(&all[last]).is_none() && is_open(&all[last]));
    let [after, before]: [Vec<String>; 2] =
        [after.map(|at| all[at].lower()).collect(), before.map(|at| all[at].lower()).collect()];
    let own = after.split(|word| is_in("after and as in", word)).next().unwrap_or_default();
    let thing = |words: &[String]| THINGS.iter().find_map(|list| words.iter().find(|word| is_in(list, word)).cloned());
    let noun = || own.iter().find(|word| !is_stop_word(word) && *word != "people").cloned();
    term_of(
        &thing(own)
            .or_else(noun)
            .or_else(|| thing(&before))
            .or_else(|| before.iter().find(|word| !is_stop_word(word)).cloned())?,
    )
}

impl Counts {
    pub fn of(statement: &str) -> Self {
        let all = fine_tokens(statement);
        Self(
            (0..all.len())
                .filter_map(|at| Some((number(&all[at]).and_then(|_| counted(&all, at))?, number(&all[at])?)))
                .collect(),
        )
    }

    /// Whether both count something, and never arrive at the same number.
    pub fn differ(&self, other: &Self) -> bool {
        let values = |counts: &Self, thing| {
            counts.0.iter().filter(|(own, _)| own == thing).map(|(_, value)| *value).collect::<Vec<_>>()
        };
        self.0.iter().any(|(thing, _)| {
            let (ours, theirs) = (values(self, thing), values(other, thing));
            !theirs.is_empty() && !ours.iter().any(|value| theirs.contains(value))
        })
    }

    /// The statement that these are of, without the counts of things that `other` does not count.
    pub fn without_unshared(&self, statement: &str, other: &Self) -> String {
        let is_known = |thing: &String| {
            THINGS.iter().any(|list| term_of(list.split(' ').next().unwrap_or(list)).as_ref() == Some(thing))
        };
        let is_unshared = |value: f64| {
            let mut things = self.0.iter().filter(|(_, own)| *own == value).map(|(thing, _)| thing).peekable();
            // Two nouns that we do not know may mean the same.
            let is_apart =
                |thing| other.0.iter().all(|(theirs, _)| theirs != thing && (is_known(thing) || is_known(theirs)));
            !other.0.is_empty() && things.peek().is_some() && things.all(is_apart)
        };
        let kept = crate::text::tokens(statement).into_iter().filter(|word| !number(word).is_some_and(is_unshared));
        kept.map(|word| word.written).collect::<Vec<_>>().join(" ")
    }
}
