//! Cuts a sentence into claims that each say one thing, so that a wrong detail is not lost among true ones.
//!
//! Every part follows from the sentence. A clause whose subject is unclear is left out.

use super::clause::Clause;
use crate::text::lexicon::*;
use crate::text::{Kind, Token, details, fine_tokens, is_negation};

/// After "was born in Turku and", these go on in the active voice, and other verbs in the passive.
const ACTIVE: &str = "appeared arrived competed died emigrated enlisted graduated lived moved opened performed played premiered \
    remained retired returned served settled starred studied trained travelled traveled worked";

/// After a comma, these go on about the subject, and not about the name before them.
const CHAINED: &str = "buried directed distributed educated produced raised released trained written";

/// `subject` stands for the clause's own. `is_person` tells that a range of dates after it is a life.
pub fn parts(clause: &Clause, subject: &str, is_person: bool) -> Vec<String> {
    let (all, mut parts) = (&clause.tokens, Vec::new());
    let verb = clause.verb_from(clause.predicate).unwrap_or(clause.predicate);
    let copula = if all[verb].is(BE) {
        all[verb].core.trim_end_matches("n't")
    } else if is_past(&all[verb]) {
        "was"
    } else {
        "is"
    };
    parts.extend(life(&clause.bracketed(), is_person).iter().map(|said| format!("{subject} {said}.")));
    if let Some(first) = all[clause.apposition.clone()].first() {
        let (start, end) = (clause.apposition.start, clause.apposition.end);
        if first.is("which who") && clause.verb_from(start + 1).is_some() {
            parts.push(format!("{subject} {}.", clause.phrase(start + 1..end)));
        } else if first.is("a an the") || is_participle(first.core) {
            parts.push(format!("{subject} {} {}.", passive(first, copula), clause.phrase(start..end)));
        }
    }
    let mut opening = clause.phrase(0..clause.subject.start);
    if all[0].spells("born founded built located released") && !opening.is_empty() {
        let said = std::mem::take(&mut opening);
        parts.push(format!("{subject} was {}{}.", all[0].lower(), &said[all[0].span().end.min(said.len())..]));
    }
    // Only a time or a place narrows what follows. "However" and "Although…" do not.
    let mut opening = if all[0].spells(PREPOSITIONS) && !opening.is_empty() { opening + ", " } else { String::new() };

    let (mut start, mut carried) = (clause.predicate, Some(""));
    // "was never married and had…" is safe to cut, but "did not join and lead…" is not, and neither is worth much.
    let is_negated = all[start..].iter().any(|word| is_negation(&word.lower()));
    let mut at = verb + 2;
    loop {
        let cut = (at < all.len() && !is_negated).then(|| cut_at(clause, start, at, carried, copula)).flatten();
        if cut.is_some() || at >= all.len() {
            let said = clause.phrase(start..at.min(all.len()));
            let lead = std::mem::take(&mut opening);
            let subject = match subject.strip_prefix("The ") {
                Some(rest) if !lead.is_empty() => format!("the {rest}"),
                _ => subject.to_owned(),
            };
            parts.extend(
                carried
                    .map(|verb| [&format!("{lead}{subject}"), verb, &format!("{said}.")].join(" ").replace("  ", " ")),
            );
        }
        match cut {
            Some((next, verb)) => (start, carried, at) = (next, verb, next + 2),
            // An abbreviation's full stop ends the part too.
            None if at >= all.len() => return parts.iter().map(|part| part.replace("..", ".")).collect(),
            None => at += 1,
        }
    }
}

fn passive<'a>(participle: &Token, copula: &'a str) -> &'a str {
    let is_state = participle.is("a an based best better known located situated the");
    if is_state {
        copula
    } else if matches!(copula, "are" | "were") {
        "were"
    } else {
        "was"
    }
}

/// If a new part begins at `at`: where its own words start, and the verb that it borrows. That is None when the part
/// is about something else.
fn cut_at<'a>(
    clause: &Clause,
    start: usize,
    at: usize,
    carried: Option<&'a str>,
    copula: &'a str,
) -> Option<(usize, Option<&'a str>)> {
    let all = &clause.tokens;
    let (before, word) = (&all[at - 1], &all[at]);
    if clause.is_nested[at] || (clause.is_nested[at - 1] && !before.after().contains([')', ','])) {
        return None;
    }
    let is_passive =
        carried.is_some_and(|verb| !verb.is_empty()) || all[start..at].iter().take(2).any(|word| word.is(BE));
    let is_definition = carried.is_some() && all[start].is(BE) && all[start + 1].is("a an");
    let is_same_subject = |at: usize| {
        let own = all[clause.subject.start].lower();
        all.get(at).is_some_and(|word| word.is("he it she they") && word.core == own)
            && clause.verb_from(at + 1).is_some()
    };
    let has_own_verb =
        || (at + 1..all.len()).take_while(|&i| !all[i - 1].has_comma() || i == at + 1).any(|i| is_auxiliary(&all[i]));
    // A clause inside this part may own the next verb: "a film about a man who stole a car and fled".
    let is_tangled = all[start..at].iter().any(|word| word.is("that when where which who whose"));
    if word.is("and but where") || before.after().contains(';') {
        let next = at + usize::from(word.is("and but where"));
        if is_same_subject(next) {
            return Some((next + 1, Some("")));
        }
        if let Some(verb) = clause.verb_from(next).filter(|_| !is_tangled && carried.is_some()) {
            let follows = all.get(verb + 1)?;
            let is_bare = follows.is(PREPOSITIONS) && is_participle(all[verb].core) && !all[verb].is(ACTIVE);
            // "wrote and directed the film", "a red and pointed hat"
            let is_paired = is_past(before)
                || is_participle(before.core)
                || (!is_auxiliary(&all[verb])
                    && !is_past(&all[verb])
                    && !follows.is(DETERMINERS)
                    && !follows.is(PREPOSITIONS));
            let borrowed = if is_bare && (is_passive || follows.is("by")) { passive(&all[verb], copula) } else { "" };
            return (!is_paired).then_some((next, Some(borrowed)));
        }
        if word.is("and") && all.get(next)?.is("starring") && carried.is_some() {
            return Some((next, Some(copula)));
        }
        let is_new =
            (before.after().contains([',', ';']) && has_own_verb()) || (word.is("where") && before.has_comma());
        return is_new.then_some((next, None));
    }
    if word.is("who that which") && clause.verb_from(at + 1).is_some() && (before.has_comma() || is_definition) {
        // "is a chemist who…" goes on about the subject, but "is a novel by Ada Brandt, who…" does not.
        let is_direct =
            is_definition && !all[start..at].iter().any(|word| word.is(PREPOSITIONS) || word.is("who that which"));
        return (is_direct || before.has_comma()).then_some((at + 1, is_direct.then_some("")));
    }
    let verb = at + usize::from(word.is("best"));
    let describes = is_participle(all.get(verb)?.core) && all.get(verb + 1)?.is("as at by for in on");
    // In "was born in Turku, founded in 1229", it is the town that was founded.
    let is_chained = is_passive && before.has_comma() && !is_tangled && word.is(CHAINED);
    let is_direct = is_definition
        && at > start + 2
        && !all[start..at].iter().any(|word| word.is(PREPOSITIONS) || word.is("that which who"))
        && !before.is("and");
    (describes && (is_direct || is_chained) && !is_adverb(before) && !before.is("best"))
        .then(|| (at, Some(passive(word, copula))))
}

/// What "(born 4 May 1902)" or "(1902–1988)" says.
fn life(aside: &str, is_person: bool) -> Vec<String> {
    let tokens = fine_tokens(aside);
    if tokens.iter().any(|word| word.spells("active baptised baptized c ca circa fl o.s or r reigned")) {
        return Vec::new();
    }
    let is_dated = |kind: &Kind| matches!(kind, Kind::Date([.., Some(_)]));
    let dates: Vec<_> = details(&tokens).into_iter().filter(|detail| is_dated(&detail.kind)).collect();
    let said = |verb: &str, at: usize| {
        let word = if matches!(dates[at].kind, Kind::Date([Some(_), ..])) { "on" } else { "in" };
        format!("{verb} {word} {}", &aside[dates[at].span.clone()])
    };
    let has = |list| tokens.iter().any(|word| word.is(list));
    match dates.len() {
        1 if has("b born") => vec![said("was born", 0)],
        1 if has("d died") => vec![said("died", 0)],
        2 if is_person && aside[dates[0].span.end..dates[1].span.start].contains(['-', '–', '—', '−']) => {
            vec![said("was born", 0), said("died", 1)]
        }
        _ => Vec::new(),
    }
}
