//! From the extractor's marks on each token to the values that they outline.

use std::ops::Range;

const LONGEST_VALUE: usize = 40;
/// Beside the best value, another needs this logit, and no more than this less than the best.
const ITEM_FROM: f32 = -0.7;
const ITEM_GAP: f32 = 3.0;
/// What a span loses for each logit that one of its tokens is short of being inside a value.
const GAP_COST: f32 = 0.3;

/// The logits that a token starts a value, ends one, and lies inside one.
pub struct Marks {
    /// Its bytes in the text.
    pub span: Range<usize>,
    pub start: f32,
    pub end: f32,
    pub inside: f32,
}

/// None unless the best has a logit of `least`. From left to right. They never overlap, and never cut a word.
pub fn values(text: &str, marks: &[Marks], least: f32) -> Vec<(Range<usize>, f32)> {
    let mut candidates = Vec::new();
    for (first, opening) in marks.iter().enumerate().filter(|(_, marks)| marks.start > least - 4.0) {
        let mut cost = 0.0f32;
        for (length, closing) in marks[first..].iter().enumerate().take(LONGEST_VALUE) {
            // A span that runs over the end of one item and the start of the next is two.
            let joins = length > 0 && closing.start > 0.0;
            cost = cost.max(GAP_COST * (ITEM_FROM - closing.inside).max(0.0)) + if joins { closing.start } else { 0.0 };
            candidates.push((opening.span.start..closing.span.end, opening.start.midpoint(closing.end) - cost));
        }
    }
    candidates.sort_by(|a, b| b.1.total_cmp(&a.1));
    let best = candidates.first().map_or(f32::MIN, |(_, logit)| *logit);
    let floor = if best < least { least } else { ITEM_FROM.max(best - ITEM_GAP).min(best) };
    let mut chosen: Vec<(Range<usize>, f32)> = Vec::new();
    for (span, logit) in candidates.into_iter().take_while(|(_, logit)| *logit >= floor) {
        let span = whole_words(text, span);
        if !span.is_empty() && chosen.iter().all(|(other, _)| other.end <= span.start || span.end <= other.start) {
            chosen.push((span, logit));
        }
    }
    chosen.sort_by_key(|(span, _)| span.start);
    chosen
}

/// Widened to whole words, and without the punctuation of the sentence around it.
fn whole_words(text: &str, span: Range<usize>) -> Range<usize> {
    let is_word = |c: char| c.is_alphanumeric();
    let value = text[span].trim_start_matches(|c: char| !is_word(c) && !"$£€¥-−+.#".contains(c));
    let value = value.trim_end_matches(|c: char| c.is_whitespace() || ",;:(\"“”".contains(c));
    let is_abbreviated = value
        .rsplit(' ')
        .next()
        .is_some_and(|last| last.len() <= 4 && last.starts_with(char::is_uppercase) || last.matches('.').count() > 1);
    let value = if is_abbreviated { value } else { value.trim_end_matches('.') };
    let value = if value.contains('(') { value } else { value.trim_end_matches(')') };
    if !value.contains(is_word) {
        return 0..0;
    }
    let Range { start, end } = crate::text::range_of(text, value);
    let start = if value.starts_with(is_word) { text[..start].trim_end_matches(is_word).len() } else { start };
    start..if value.ends_with(is_word) { text.len() - text[end..].trim_start_matches(is_word).len() } else { end }
}
