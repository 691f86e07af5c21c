//! Words, and the terms by which a claim is matched with titles and sentences.

use rust_stemmers::{Algorithm, Stemmer};
use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::LazyLock;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

const STOP_WORDS: &str = "a about after all also always am an and any are as at be because been before being between both \
    but by can could did didn do does doesn don during each ever every for from had hadn has hasn have having he her hers him \
    his how i if in into is isn it its me more most my never no none nor not of on once one only or other our out over s she \
    should since so some someone something such t than that the their them then there these they this those through to under \
    until up was wasn we were weren what when where which while who whom whose why will with within without would yet you your";

/// `word` is in lower case.
pub fn is_stop_word(word: &str) -> bool {
    static SET: LazyLock<HashSet<&str>> = LazyLock::new(|| STOP_WORDS.split(' ').collect());
    SET.contains(word)
}

/// `word` is in lower case.
pub fn is_negation(word: &str) -> bool {
    super::is_in("cannot neither never no nobody none nor not nothing", word) || word.ends_with("n't")
}

/// Emoji state nothing, and are unknown words to the models. The gap is for ♭, ♮ and ♯.
pub fn is_emoji(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{266c}' | '\u{2670}'..='\u{27bf}' | '\u{200d}' | '\u{fe0f}' | '\u{1f000}'..='\u{1faff}')
}

/// The runs of letters and digits, in lower case.
pub fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c))
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

/// The stems of all but the stop words, without accents.
pub fn terms(text: &str) -> impl Iterator<Item = String> {
    let stemmer = Stemmer::create(Algorithm::English);
    words(text).filter(|word| !is_stop_word(word)).map(move |word| {
        let plain = if word.is_ascii() { word } else { word.nfkd().filter(|&c| !is_combining_mark(c)).collect() };
        stemmer.stem(&plain).into_owned()
    })
}

/// Leaves out a terminal's colour codes, whose digits would pass for part of the text.
fn without_colours(text: &str) -> impl Iterator<Item = char> {
    let mut parts = text.split("\u{1b}[");
    let first = parts.next().unwrap_or_default().chars();
    first.chain(parts.flat_map(|part| part.trim_start_matches(|c| (' '..='?').contains(&c)).chars().skip(1)))
}

/// The text on one line with single spaces, and without control characters or invisible marks.
pub fn tidy(text: &str) -> String {
    let visible = |c: &char| !matches!(c, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}');
    let text: String = without_colours(text).filter(visible).collect();
    let words: Vec<&str> =
        text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    words.join(" ")
}

/// A claim without capitals gets those of the words that `text` writes only with them. The models read it far better so.
pub fn with_capitals<'a>(claim: &'a str, text: &str) -> Cow<'a, str> {
    if claim.contains(char::is_uppercase) {
        return claim.into();
    }
    let is_gap = |c: char| !c.is_alphanumeric();
    let respell = |part: &str| {
        let word = part.trim_end_matches(is_gap);
        let spellings = text.split(is_gap).filter(|spelling| spelling.to_lowercase() == word);
        // Lower case sorts after capitals.
        let spelling = spellings.max().filter(|_| !is_stop_word(word)).unwrap_or(word);
        format!("{spelling}{}", &part[word.len()..])
    };
    claim.split_inclusive(is_gap).map(respell).collect()
}

/// "Port Aldin" for `PortAldin` and `Port_Aldin`.
pub fn spaced(name: &str) -> String {
    let mut words = String::new();
    for (c, before) in name.chars().zip([' '].into_iter().chain(name.chars())) {
        words.extend((before.is_lowercase() && c.is_uppercase()).then_some(' '));
        words.push(if c == '_' { ' ' } else { c });
    }
    words
}

pub fn capitalized(word: &str) -> String {
    word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect()
}

/// Writes (1902–1988) as ( 1902 – 1988). Within a word, a year gets other tokens than the same year in a claim.
pub fn set_years_apart(text: &str) -> String {
    let mut apart = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        let leads_year = || text[at + c.len_utf8()..].bytes().take_while(u8::is_ascii_digit).take(5).count() == 4;
        let is_range = "-–—−".contains(c) && apart.ends_with(|before: char| before.is_ascii_digit());
        match c {
            '(' if leads_year() => apart += "( ",
            _ if is_range && leads_year() => apart.extend([' ', c, ' ']),
            _ => apart.push(c),
        }
    }
    apart
}

/// Writes 10²³ as 10^23. The tokenizer would make it 1023.
pub fn mark_exponents(text: &str) -> Cow<'_, str> {
    let raised = |c: char| "⁰¹²³⁴⁵⁶⁷⁸⁹⁻".contains(c);
    if text.is_ascii() || !text.contains(raised) {
        return text.into();
    }
    let mut marked = String::new();
    for c in text.chars() {
        if raised(c) && marked.ends_with(|before: char| before.is_ascii_digit()) {
            marked.push('^');
        }
        marked.push(c);
    }
    marked.into()
}
