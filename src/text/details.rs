//! The details of a sentence that can be wrong by themselves: dates, amounts, ranks and names.

use super::lexicon::is_past;
use super::{MONTHS, Token, is_stop_word};
use std::ops::Range;

const NUMBER_WORDS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety";
const SCALES: &str = "hundred thousand million billion trillion";
const ORDINALS: &str = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth";
const UNITS: &str = "cm feet ft g grams ha hectares kg kilograms kilometers kilometres km lb m meters metres mi miles mm \
    percent pounds tonnes tons";
/// Lower-case words that stand inside a name and never between two.
const PARTICLES: &str = "& al bin da de del der di du el ibn la le of van von";

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// Where its day, month and year stand. A year may stand alone.
    Date([Option<Range<usize>>; 3]),
    /// Where its unit stands, after the detail itself.
    Amount(Option<Range<usize>>),
    Rank,
    Name,
    /// "Finnish", "Anglo-Irish".
    Nationality,
    /// Any other word that means something.
    Word,
}

#[derive(Clone, Debug)]
pub struct Detail {
    pub kind: Kind,
    pub span: Range<usize>,
    /// Which of the tokens it covers.
    pub tokens: Range<usize>,
}

/// As [`super::tokens`], but "1902–1988" is two.
pub fn fine_tokens(text: &str) -> Vec<Token<'_>> {
    let parts = text.split_whitespace().flat_map(|word| {
        let joins_years = word.split('-').all(|part| part.chars().filter(char::is_ascii_digit).count() == 4);
        word.split_inclusive(move |c| "–—−".contains(c) || (c == '-' && joins_years))
    });
    parts.map(|part| Token::new(part, text)).filter(|token| !token.core.is_empty()).collect()
}

/// The value of a number in digits, or in one word.
pub fn number(token: &Token) -> Option<f64> {
    let spelt = NUMBER_WORDS.split(' ').position(|word| word == token.lower());
    let value = spelt.map(|place| if place <= 20 { place } else { 10 * (place - 18) } as f64);
    value.or_else(|| token.is_number().then(|| token.core.replace(',', "").parse().ok()).flatten())
}

/// From left to right.
pub fn details(tokens: &[Token]) -> Vec<Detail> {
    let (mut found, mut at) = (Vec::new(), 0);
    while at < tokens.len() {
        let rest = &tokens[at..];
        let word = || (!is_stop_word(&rest[0].lower())).then_some((Kind::Word, 1));
        let Some((kind, count)) = date(rest).or_else(|| amount(rest)).or_else(|| name(rest, at == 0)).or_else(word)
        else {
            at += 1;
            continue;
        };
        found.push(Detail { kind, span: rest[0].at..rest[count - 1].span().end, tokens: at..at + count });
        at += count;
    }
    found
}

fn date(tokens: &[Token]) -> Option<(Kind, usize)> {
    let is_counted = tokens.get(1).is_some_and(|next| tokens[0].after().is_empty() && next.is(UNITS));
    let part = |token: &Token| match token.core.parse::<u16>() {
        Ok(1..=31) => Some(0),
        Ok(1000..=2100) if !is_counted && !token.before().contains(['$', '£', '€']) => Some(2),
        _ => token.is(MONTHS).then_some(1),
    };
    let (mut parts, mut count) = ([None, None, None], 0);
    for token in tokens {
        let Some(part) = part(token).filter(|&part| parts[part].is_none()) else { break };
        parts[part] = Some(token.span());
        count += 1;
        if part == 2 || !matches!(token.after(), "" | ",") {
            break;
        }
    }
    let starts_name = count == 1 && tokens[0].after().is_empty() && tokens.get(1).is_some_and(Token::is_capital);
    match parts {
        [Some(_), None, _] | [None, None, None] => None,
        [_, Some(_), _] if starts_name => None,
        _ => Some((Kind::Date(parts), count)),
    }
}

fn amount(tokens: &[Token]) -> Option<(Kind, usize)> {
    let first = &tokens[0];
    let is_ranked = first.is_number() && ["st", "nd", "rd", "th"].iter().any(|ending| first.core.ends_with(ending));
    if is_ranked || first.is(ORDINALS) {
        return Some((Kind::Rank, 1));
    }
    if !first.is_number() && !first.is(NUMBER_WORDS) {
        return None;
    }
    let follows = |at: usize, list| tokens.get(at).filter(|token| tokens[at - 1].after().is_empty() && token.is(list));
    let count = 1 + usize::from(follows(1, SCALES).is_some());
    Some((Kind::Amount(follows(count, UNITS).map(Token::span)), count))
}

/// "Milan is…" and "in Japan" end alike, so the word must also describe a noun, or have an ending that names lack.
fn is_nationality(tokens: &[Token]) -> bool {
    let word = &tokens[0];
    let ends = |endings: &str| endings.split(' ').any(|ending| word.core.ends_with(ending));
    let describes =
        tokens.get(1).is_some_and(|next| word.after().is_empty() && !is_stop_word(&next.lower()) && !is_past(next));
    ends("ish ese ican Dutch French Greek Swiss Welsh")
        || (ends("ian ean") && word.core.len() > 5)
        || (describes && ends("an i ic Czech"))
}

fn name(tokens: &[Token], opens: bool) -> Option<(Kind, usize)> {
    if !tokens[0].is_capital() || (opens && is_stop_word(&tokens[0].lower())) {
        return None;
    }
    let mut count = 1;
    loop {
        let last = &tokens[count - 1];
        let is_initial = last.after() == "." && (last.core.chars().count() <= 2 || last.core.contains('.'));
        let links = tokens[count..].iter().enumerate();
        let links = links.take_while(|(at, token)| token.is(PARTICLES) || (*at == 1 && token.core == "the")).count();
        let goes_on = |next: &Token| next.is_capital() && next.before().is_empty() && !(links > 0 && next.is(MONTHS));
        if !(last.after().is_empty() || is_initial) || !tokens.get(count + links).is_some_and(goes_on) {
            return Some((if count == 1 && is_nationality(tokens) { Kind::Nationality } else { Kind::Name }, count));
        }
        count += links + 1;
    }
}
