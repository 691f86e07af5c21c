//! A sentence's outline: what comes before its subject, the subject, what is said of it in passing, and the rest.

use crate::text::lexicon::*;
use crate::text::{MONTHS, QUOTES, Token, tokens};
use std::ops::Range;

const LONGEST_SUBJECT: usize = 14;

pub struct Clause<'a> {
    pub tokens: Vec<Token<'a>>,
    /// For each token, whether it stands in brackets or in quotation marks.
    pub is_nested: Vec<bool>,
    /// All before it is an opening phrase.
    pub subject: Range<usize>,
    /// "(1902–1988)", right after the subject.
    pub aside: Range<usize>,
    /// ", a chemist,", between the subject and its verb.
    pub apposition: Range<usize>,
    /// Where the main verb stands, or an adverb before it.
    pub predicate: usize,
}

/// The words that a definition opens with: "Ada Brandt" of "Ada Brandt (1902–1988) was a chemist."
pub fn leading_subject(sentence: &str) -> Option<&str> {
    let Clause { tokens, subject, .. } = Clause::parse(sentence)?;
    Some(&sentence[tokens[subject.start].at..tokens[subject.end - 1].span().end])
}

pub fn nesting(tokens: &[Token]) -> Vec<bool> {
    let (mut brackets, mut quoted) = (0usize, false);
    let nested = |token: &Token| {
        brackets += token.written.matches('(').count();
        quoted |= token.before().contains(QUOTES) && !token.core.is_empty();
        let is_nested = brackets > 0 || quoted;
        brackets = brackets.saturating_sub(token.written.matches(')').count());
        quoted &= !token.after().contains(QUOTES);
        is_nested
    };
    tokens.iter().map(nested).collect()
}

impl<'a> Clause<'a> {
    /// None for what has no subject and verb.
    pub fn parse(sentence: &'a str) -> Option<Self> {
        let tokens = tokens(sentence);
        let mut clause =
            Self { is_nested: nesting(&tokens), tokens, subject: 0..0, aside: 0..0, apposition: 0..0, predicate: 0 };
        let starts = clause.starts();
        // "Born in Warsaw, Poland, she studied…" must not have Poland for its subject.
        let plain = starts.iter().find(|&&start| clause.outline(start).is_some() && clause.apposition.is_empty());
        let start = plain.copied().or_else(|| starts.iter().copied().find(|&start| clause.outline(start).is_some()))?;
        clause.outline(start).map(|()| clause)
    }

    pub fn is_verb(&self, at: usize) -> bool {
        at > 0 && at < self.tokens.len() && !self.is_nested[at] && is_finite(&self.tokens[at - 1], &self.tokens[at])
    }

    /// The verb that stands at `at`, or after the adverbs there.
    pub fn verb_from(&self, at: usize) -> Option<usize> {
        let is_modifier = |at: &usize| self.tokens.get(*at).is_some_and(|word| is_adverb(word) && !word.is("and but"));
        (at..).find(|at| !is_modifier(at)).filter(|&at| self.is_verb(at))
    }

    /// Where the subject may start, the likeliest first.
    fn starts(&self) -> Vec<usize> {
        let all = &self.tokens;
        let is_linking = |(word, next): (&Token, &Token)| {
            (word.spells(ADVERBS) || word.core.ends_with("ly"))
                && (word.has_comma() || word.spells("and but so then yet") || next.is("he it she the they"))
        };
        let skipped = all.iter().zip(all.iter().skip(1)).take_while(|&pair| is_linking(pair)).count();
        let (Some(first), Some(second)) = (all.get(skipped), all.get(skipped + 1)) else { return Vec::new() };
        let opening = first.lower();
        let is_verbal =
            (is_participle(&opening) || opening.ends_with("ing")) && !second.is_capital() && !self.is_verb(skipped + 1);
        let is_phrase =
            first.spells(PREPOSITIONS) || first.spells(ADVERBS) || first.spells("contrary due prior thanks");
        let is_clause = first.spells(SUBORDINATORS) || is_verbal || opening == "having";
        // "Two years later, …"
        let is_time = all[skipped..].iter().take(4).any(|word| word.has_comma() && word.is("day earlier later year"));
        if !is_phrase && !is_clause && !is_time {
            return vec![skipped];
        }
        let reach = (skipped + 1..all.len()).find(|&at| !is_clause && is_auxiliary(&all[at])).unwrap_or(all.len());
        let is_start = |&at: &usize| {
            let (before, word) = (&all[at - 1], &all[at]);
            let after_year =
                before.core.len() >= 4 && before.is_number() && (word.is_capital() || word.is(DETERMINERS));
            let opens =
                !word.is_number() && !word.is(MONTHS) && !word.is(PREPOSITIONS) && !word.is("and which who where");
            !self.is_nested[at - 1] | before.has_comma()
                && opens
                && (before.has_comma() || after_year || word.is("he she they"))
        };
        // "On the Road is a novel."
        let is_title =
            !first.spells("in") || second.is_capital() || all.get(skipped + 2).is_some_and(Token::is_capital);
        (skipped + 1..reach).filter(is_start).chain(is_title.then_some(skipped)).collect()
    }

    fn outline(&mut self, start: usize) -> Option<()> {
        let all = &self.tokens;
        let opens_aside = |at: usize| all.get(at).is_some_and(|word| word.written.starts_with('('));
        // "The Apollo missions were…": a plural only looks like a verb.
        let is_verb = |at| {
            self.verb_from(at).is_some_and(|verb| {
                is_auxiliary(&all[verb])
                    || is_past(&all[verb])
                    || !all.get(verb + 1).is_some_and(|next| is_auxiliary(next) || is_past(next) || next.is("of"))
                    || all[verb].is("consists")
            })
        };
        let ends =
            |&at: &usize| all[at - 1].has_comma() || opens_aside(at) || is_verb(at) || all[at].is("that which who");
        let end = (start + 1..all.len().min(start + LONGEST_SUBJECT)).find(ends)?;
        let aside = (end..all.len()).find(|&at| !opens_aside(end) || !self.is_nested[at])?;
        let is_apposed = all[aside - 1].has_comma() || all[aside].is("that which who");
        let resumes = |&at: &usize| match is_apposed {
            true => {
                at > aside
                    && (all[at - 1].after().contains([',', ')'])
                        || (at > aside + 2 && is_auxiliary(&all[at]) && !all[aside - 1].has_comma()))
                    && is_verb(at)
            }
            false => is_verb(at),
        };
        let predicate = (aside..all.len()).find(resumes).or_else(|| is_verb(aside).then_some(aside))?;
        (self.subject, self.aside, self.apposition, self.predicate) =
            (start..end, end..aside, aside..predicate, predicate);
        Some(())
    }

    /// The brackets after the subject, or after its titles: "Ada Brandt, OBE (1902–1988)".
    pub fn bracketed(&self) -> String {
        let opening = self.apposition.clone().find(|&at| self.tokens[at].written.starts_with('('));
        let is_titled = |&at: &usize| {
            self.aside.is_empty()
                && self.tokens[self.apposition.start..at].iter().all(|word| word.is_capital() || word.is("of"))
        };
        self.words(opening.filter(is_titled).map_or(self.aside.clone(), |at| at..self.apposition.end))
    }

    pub fn words(&self, range: Range<usize>) -> String {
        self.tokens[range].iter().map(|token| token.written).collect::<Vec<_>>().join(" ")
    }

    /// The words outside brackets, without punctuation at the end.
    pub fn phrase(&self, range: Range<usize>) -> String {
        let mut depth = 0usize;
        let outside = |c: &char| {
            depth += usize::from(*c == '(');
            let is_outside = depth == 0;
            depth = depth.saturating_sub(usize::from(*c == ')'));
            is_outside
        };
        let text: String = self.words(range.clone()).chars().filter(outside).collect();
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ").replace(" ,", ",");
        let is_last = range.end == self.tokens.len();
        text.trim_end_matches(|c| ",;: ".contains(c) || (is_last && ".!".contains(c))).to_owned()
    }
}
