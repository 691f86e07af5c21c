//! Finds what a claim is about: the phrases that may be titles of pages, and the words to search for.

use super::{MONTHS, QUOTES, Token, capitalized, is_in, is_stop_word, tokens, words};
use std::ops::{Deref, Range};

/// Words in the longest phrase that is looked up.
const LONGEST_NAME: usize = 10;
/// Words in the longest subject without capitals, such as "global warming".
const LONGEST_SUBJECT: usize = 3;
/// Words besides names that go into a search. A few, because the claim itself must not leave the device.
const KEYWORDS: usize = 3;
/// Lower-case words that may stand inside a name.
const LINKS: &str = "& a an and as at by da de del der di du for from in la le of on or the to van von vs with";
const PRONOUNS: &str = "he her his i it its my our she that their these they this those we you your";
const COPULAS: [&str; 5] = ["are", "has", "is", "was", "were"];

/// A phrase that may be a page's title.
#[derive(Debug, PartialEq)]
pub struct Mention {
    /// Which of the claim's words it spans.
    pub span: Range<usize>,
    /// The ways to spell it as a title.
    pub titles: Vec<String>,
    /// Whether it is written as a name. Otherwise it only opens the claim.
    pub is_name: bool,
}

pub struct Mentions {
    /// From left to right, and the longest first.
    pub found: Vec<Mention>,
    /// The words of names, then a few others. All in lower case, since anything else may be search syntax.
    pub search_words: Vec<String>,
}

struct Word<'a> {
    token: Token<'a>,
    stop: bool,
    /// A month beside a number.
    in_date: bool,
}

impl<'a> Deref for Word<'a> {
    type Target = Token<'a>;

    fn deref(&self) -> &Token<'a> {
        &self.token
    }
}

impl<'a> Word<'a> {
    fn new(token: Token<'a>) -> Self {
        let core = token.core;
        let stop = !core.chars().skip(1).any(char::is_uppercase) && words(core).all(|word| is_stop_word(&word));
        Self { token, stop, in_date: false }
    }

    fn is_opened(&self) -> bool {
        self.written.starts_with('(') || self.written.starts_with(QUOTES)
    }
}

impl Mentions {
    pub fn of(claim: &str) -> Self {
        // In A Headline Capitals Mark No Names, and the whole claim would pass for one.
        let is_headline = claim.split(' ').count() > 3
            && claim.split(' ').all(|word| !word.starts_with(char::is_lowercase) || is_link(word));
        let claim = &if is_headline { claim.to_lowercase() } else { claim.to_owned() };
        let mut all: Vec<Word> = tokens(claim).into_iter().map(Word::new).collect();
        for index in 0..all.len() {
            let by_number = all[index.saturating_sub(1)..].iter().take(3).any(|word| word.is_number());
            all[index].in_date = by_number && all[index].is(MONTHS);
        }
        let mut spans: Vec<(Range<usize>, bool)> = Vec::new();
        for start in 0..all.len() {
            for end in (start + 1..=all.len().min(start + LONGEST_NAME)).rev() {
                if is_name(&all, start..end) {
                    spans.push((start..end, true));
                } else if is_subject(&all, start..end) {
                    spans.push((start..end, false));
                }
            }
        }
        let named = |index: &usize| spans.iter().any(|(span, is_name)| *is_name && span.contains(index));
        let searchable = |index: &usize| !all[*index].stop && !all[*index].is_address();
        let (names, others): (Vec<usize>, Vec<usize>) = (0..all.len()).filter(searchable).partition(named);
        // A number outside a name is often the false detail, which no page holds.
        let keywords =
            others.into_iter().filter(|&index| !all[index].is_number() && !all[index].in_date).take(KEYWORDS);
        let mut search_words = Vec::new();
        for word in names.into_iter().chain(keywords).flat_map(|index| words(all[index].core)) {
            if !search_words.contains(&word) {
                search_words.push(word);
            }
        }
        let mention =
            |(span, is_name): (Range<usize>, bool)| Mention { titles: spellings(claim, &all, &span), span, is_name };
        Self { found: spans.into_iter().map(mention).collect(), search_words }
    }
}

/// Whether the subject is one that only the text before could tell.
pub fn opens_with_pronoun(claim: &str) -> bool {
    words(claim).next().is_some_and(|first| is_in(PRONOUNS, &first))
}

/// "Marnie" for "Marnie (film)".
pub fn without_qualifier(title: &str) -> &str {
    title.strip_suffix(')').and_then(|rest| rest.rsplit_once(" (")).map_or(title, |(name, _)| name)
}

fn is_link(word: &str) -> bool {
    is_in(LINKS, word)
}

/// Whether the words are written as a name: in quotation marks, or with capitals.
fn is_name(all: &[Word], span: Range<usize>) -> bool {
    let words = &all[span.clone()];
    let (first, last) = (&words[0], &words[words.len() - 1]);
    let marks: usize = words.iter().map(|word| word.written.matches(QUOTES).count()).sum();
    if marks == 2 && first.written.starts_with(QUOTES) && last.after().contains(QUOTES) && span.len() < all.len() {
        return !words.iter().any(|word| word.is_address());
    }
    let in_name = |word: &Word| word.is_capital() || word.is_number();
    let is_run =
        words.iter().all(|word| in_name(word) || is_link(word.written)) && !words[1..].iter().any(Word::is_opened);
    if !is_run || !in_name(first) || !in_name(last) || words.iter().any(|word| word.in_date) {
        return false;
    }
    let next = all.get(span.end);
    if words.iter().all(|word| word.stop || word.is_number()) {
        // "Always" and "The 100" are titles too, but only as a subject. A pronoun or a year could be anything.
        let is_vague =
            span.len() == 1 && (first.is_number() || first.core == "There" || opens_with_pronoun(first.core));
        return span.start == 0
            && !is_vague
            && next.is_some_and(|next| COPULAS.contains(&next.core) || next.is_opened());
    }
    let splits = |left: &Word, right: &Word| {
        !left.is_capital() || !right.is_capital() || !left.after().is_empty() || right.is_opened()
    };
    // The capital of a claim's first word may mean nothing.
    let opens = span.start == 0 || splits(&all[span.start - 1], first) || (span.start == 1 && all[0].stop);
    let closes = next.is_none_or(|next| splits(last, next));
    // "President Barack Obama" holds a name, but "Barack" alone is not worth a request.
    let is_part = (opens || closes) && words.iter().filter(|word| !word.stop).count() > 1;
    (opens && closes) || is_part
}

/// The first few words, where a subject stands that is a common noun, or that was typed without capitals.
fn is_subject(all: &[Word], span: Range<usize>) -> bool {
    let opening = all.iter().take(1).take_while(|word| word.stop).count();
    if span.start != opening || span.len() > LONGEST_SUBJECT || span.end == all.len() {
        return false;
    }
    let unbroken = all[span.start..span.end - 1].iter().all(|word| word.after().is_empty());
    let without_names = !all[span.start + 1..span.end].iter().any(|word| word.is_capital() || word.is_opened());
    let splits_name = all[span.end - 1].is_capital() && all[span.end].is_capital();
    unbroken && without_names && !splits_name && all[span].iter().all(|word| !word.stop && !word.is_address())
}

fn spellings(claim: &str, all: &[Word], span: &Range<usize>) -> Vec<String> {
    let (first, last) = (&all[span.start], &all[span.end - 1]);
    let (bare, rest) = claim[first.at..].split_at(last.at + last.core.len() - first.at);
    let mut titles = vec![bare.to_owned()];
    // What follows may be part of the title: "Yahoo!", "R.E.M.", "McDonald's", "Marnie (film)".
    let endings = [
        ("!", true),
        ("?", span.end < all.len()),
        (".", span.end < all.len() || last.core.contains('.') || (span.len() > 1 && last.core.len() <= 3)),
        ("'s", span.len() == 1),
        ("’s", span.len() == 1),
    ];
    let ending = endings.into_iter().find(|(ending, plausible)| *plausible && rest.starts_with(ending));
    titles.extend(ending.map(|(ending, _)| format!("{bare}{ending}")));
    let qualifier = rest.strip_prefix(" (").and_then(|rest| rest.split_once(')')).map(|(qualifier, _)| qualifier);
    let is_plain =
        |text: &&str| text.split(' ').count() <= 4 && text.chars().all(|c| c.is_alphanumeric() || " -–".contains(c));
    titles.extend(qualifier.filter(is_plain).map(|qualifier| format!("{bare} ({qualifier})")));
    if span.len() > 1 && !claim.chars().skip(1).any(char::is_uppercase) {
        titles.push(bare.split(' ').map(capitalized).collect::<Vec<String>>().join(" "));
    }
    titles.iter().map(|title| title.replace('’', "'")).collect()
}
