//! Splits text into sentences.

use super::{is_emoji, is_stop_word};
use std::ops::Range;

/// A longer stretch is cut at a space, so that the models can read all of it.
const LONGEST_BYTES: usize = 800;
/// A line this long that ends in mid-sentence was wrapped. A shorter one is a heading or an item.
const WRAPPED_BYTES: usize = 50;
/// From this length a line was wrapped too, if the next is no longer than it would have been with one more word.
const NARROW_BYTES: usize = 24;
/// As long as "[citation needed]" and its like get.
const LONGEST_FOOTNOTE_BYTES: usize = 30;

/// These lead up to a name or a number, so they never end a sentence.
const LEADING: &[&str] = &[
    "Adm", "Brig", "Capt", "Cmdr", "Col", "Dr", "Fr", "Ft", "Gen", "Gov", "Hon", "Lt", "Maj", "Messrs", "Mr", "Mrs",
    "Ms", "Mt", "Pres", "Prof", "Rep", "Rev", "Rt", "Sen", "Sgt", "approx", "b", "c", "ca", "cf", "d", "e.g", "feat",
    "fl", "i.e", "lit", "r", "v", "viz", "vs",
];
/// These, like initials, end a sentence only when a word such as "The" or "He" follows.
const TRAILING: &[&str] = &[
    "Apr", "Aug", "Ave", "Bros", "Co", "Corp", "Dec", "Feb", "Fig", "Inc", "Jan", "Jr", "Ltd", "No", "Nos", "Nov",
    "Oct", "Op", "Pt", "Sep", "Sept", "Sr", "St", "Ste", "Vol", "al", "est", "etc", "no", "p", "pp", "vol",
];
const OPENERS: [char; 9] = ['"', '\'', '“', '‘', '(', '[', '«', '*', '_'];
const CLOSERS: [char; 9] = ['"', '\'', '”', '’', ')', ']', '»', '*', '_'];

/// The byte range of each sentence. Together they hold every word of the text, in order.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    let offset = |part: &str| super::offset(text, part);
    let mut words = text.split_whitespace().flat_map(pieces).peekable();
    let mut found = Vec::new();
    let (mut start, mut line_start, mut brackets) = (None, 0, 0usize);
    while let Some(word) = words.next() {
        let (first, end) = (*start.get_or_insert(offset(word)), offset(word) + word.len());
        brackets = (brackets + word.matches('(').count()).saturating_sub(word.matches(')').count());
        let ends = words.peek().is_none_or(|next| {
            let gap = &text[end..offset(next)];
            let line_breaks = gap.matches('\n').count().max(gap.matches('\r').count());
            let is_broken = line_breaks == 1 && !is_wrapped(&text[line_start..end], next, &text[offset(next)..]);
            if line_breaks > 0 {
                line_start = offset(next);
            }
            line_breaks > 1
                || is_broken
                || offset(next) + next.len() - first > LONGEST_BYTES
                || ends_sentence(&text[first..end], next, brackets > 0 && line_breaks == 0)
        });
        if ends {
            found.push(first..end);
            (start, brackets) = (None, 0);
        }
    }
    found
}

/// A word, in parts if it is longer than a sentence may be.
fn pieces(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (piece, rest) = word.split_at(word.floor_char_boundary(LONGEST_BYTES));
        word = rest;
        (!piece.is_empty()).then_some(piece)
    })
}

/// Whether `line` goes on in the next, which is the start of `rest`, and whose first word is `next`.
fn is_wrapped(line: &str, next: &str, rest: &str) -> bool {
    let last = line.rsplit(' ').next().unwrap_or(line);
    let fullest = line.len() + 1 + next.len();
    let is_narrow = line.len() >= NARROW_BYTES && rest.bytes().take(fullest + 1).any(|byte| b"\r\n".contains(&byte));
    let is_open = line.len() >= WRAPPED_BYTES || is_narrow || is_stop_word(last) || last.ends_with(',');
    let is_heading = line.starts_with("# ") || line.starts_with("##");
    !is_heading && (next.starts_with(char::is_lowercase) || (is_open && !last.ends_with(':') && !is_bullet(next)))
}

/// Whether the word opens an item, a heading or a quotation, or underlines a heading.
pub fn is_bullet(word: &str) -> bool {
    let numbered =
        word.strip_suffix(['.', ')']).is_some_and(|number| number.len() <= 2 && number.parse::<u8>().is_ok());
    numbered || word.chars().all(|c| "-*+•◦▪#=|>`".contains(c)) || word.starts_with("```")
}

/// Without the footnote marks and emoji at its end.
pub fn without_footnotes(mut text: &str) -> &str {
    loop {
        text = text.trim_end_matches(|c: char| c.is_whitespace() || is_emoji(c));
        let raised = text.trim_end_matches(|c| "⁰¹²³⁴⁵⁶⁷⁸⁹†‡".contains(c));
        let bracketed = text.strip_suffix([']', '】']).and_then(|rest| rest.rsplit_once(['[', '【']));
        text = match bracketed {
            Some((before, mark)) if mark.len() <= LONGEST_FOOTNOTE_BYTES => before,
            _ if raised.len() < text.len() && raised.ends_with(['.', ',']) => raised,
            _ => return text,
        };
    }
}

fn ends_sentence(so_far: &str, next: &str, in_brackets: bool) -> bool {
    let is_mark =
        next.starts_with(['[', '【']) && (without_footnotes(next).is_empty() || next.starts_with("[citation"));
    let Some(word) = without_footnotes(so_far).split_whitespace().next_back().filter(|_| !is_mark) else {
        return false;
    };
    let bare = word.trim_end_matches(CLOSERS);
    let next = next.trim_start_matches(|c| OPENERS.contains(&c) || is_emoji(c));
    let mut letters = next.chars().take_while(|c| c.is_alphanumeric());
    // Some people type no capitals at all.
    let starts = |c: char| !c.is_lowercase() || !so_far.contains(char::is_uppercase);
    if !bare.ends_with(['.', '!', '?', '…']) || !letters.any(starts) {
        return false;
    }
    let opening = next.trim_end_matches(',').to_lowercase();
    let plainly_new = is_stop_word(&opening) && !in_brackets;
    let Some(stem) = bare.strip_suffix('.') else {
        // "Yahoo! Inc.", but also "Why? Nobody knows."
        let in_name = bare.trim_start_matches(OPENERS).starts_with(char::is_uppercase) && bare.ends_with('!');
        return if in_name || in_brackets { plainly_new } else { true };
    };
    let stem = stem.rsplit(['-', '–', '—']).next().unwrap_or(stem).trim_start_matches(OPENERS);
    if LEADING.contains(&stem) {
        return false;
    }
    let short = |part: &str| part.chars().count() <= 2 && part.chars().all(char::is_alphabetic) && !part.is_empty();
    let initials = stem.split('.').all(short) && (stem.contains('.') || stem.chars().count() == 1);
    if (initials || TRAILING.contains(&stem)) && bare == word {
        return plainly_new;
    }
    // A bracket that is never closed must not swallow the paragraph.
    !in_brackets || is_stop_word(&opening)
}
