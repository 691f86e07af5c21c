//! Infobox extraction as question answering: a property's name is the question, and its values are spans of the text.

mod audit;
mod kinds;
mod names;
mod spans;
mod wikitext;

pub use audit::{Disagreement, disagreements};
pub use names::plain_name;
pub use spans::Marks;
pub use wikitext::wikitext;

use crate::error::Result;
use crate::prose::leading_subject;
use crate::text::{Span, Utf16Cursor, sentences, terms, tidy, without_qualifier};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::ops::Range;

/// The extractor was trained on texts of about this length.
const WINDOW_TOKENS: usize = 170;
/// A property that we chose ourselves is looked for in the opening windows, and in so many that hint at it.
const OPENING_WINDOWS: usize = 2;
const HINTED_WINDOWS: usize = 2;
/// The logit from which a span is a value. It must be surer in a later window, and for a property that nobody asked for,
/// since each is another chance to be wrong.
const VALUE_FROM: f32 = -2.1;
const CHOSEN_VALUE_FROM: f32 = -0.8;
const LATER_VALUE_FROM: f32 = 0.0;
/// Of the subject's own name, where it stands in the text.
const NAME_LOGIT: f32 = 3.0;
/// Stands for a subject that is not known yet.
const UNKNOWN_SUBJECT: &str = "the subject";

/// The model, as this module sees it.
pub trait Extractor {
    /// For each question, the marks of each token of the text.
    fn mark(&self, text: &str, questions: &[String]) -> impl Future<Output = Result<Vec<Vec<Marks>>>>;
    fn count_tokens(&self, text: &str) -> usize;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fact {
    /// As the caller spelt it.
    pub property: String,
    pub value: String,
    #[serde(flatten)]
    pub span: Span,
    pub confidence: f32,
}

/// In the order of the properties, and then of the text. Without `properties`, those of the subject's kind.
pub async fn extract(
    extractor: &impl Extractor,
    text: &str,
    subject: Option<&str>,
    properties: Option<&[String]>,
) -> Result<Vec<Fact>> {
    let windows = windows(extractor, text);
    let Some(opening) = windows.first().map(|first| &text[first.clone()]) else { return Ok(Vec::new()) };
    let subject = match subject {
        Some(subject) => without_qualifier(subject).to_owned(),
        None => find_subject(extractor, opening).await?,
    };
    match properties {
        Some(properties) => find(extractor, text, &windows, &subject, properties, Search::Everywhere).await,
        None => find(extractor, text, &windows, &subject, &kinds::properties(opening), Search::WhereHinted).await,
    }
}

/// Where a property is looked for until it is found.
#[derive(Clone, Copy, PartialEq)]
enum Search {
    Everywhere,
    WhereHinted,
}

async fn find(
    extractor: &impl Extractor,
    text: &str,
    windows: &[Range<usize>],
    subject: &str,
    properties: &[String],
    search: Search,
) -> Result<Vec<Fact>> {
    let opening = windows.first().map_or(0..0, Range::clone);
    let (is_person, _) = kinds::definition_in(&text[opening.clone()]);
    let names: Vec<String> = properties.iter().map(|property| names::asked_name(property, is_person)).collect();
    let mut found: Vec<Vec<(Range<usize>, f32)>> = vec![Vec::new(); names.len()];
    // For each property: the hinted windows read so far, and the last window that gave a value.
    let (mut hinted, mut last) = (vec![0; names.len()], vec![None; names.len()]);
    // The model would give the fullest name, and not the one that the subject goes by.
    let is_whole = |span: &Range<usize>| {
        !text[..span.start].ends_with(char::is_alphanumeric) && !text[span.end..].starts_with(char::is_alphanumeric)
    };
    let mut own = text[opening.clone()]
        .match_indices(subject)
        .map(|(at, _)| opening.start + at..opening.start + at + subject.len());
    if let Some(own) =
        own.find(is_whole).filter(|_| subject != UNKNOWN_SUBJECT && subject.contains(char::is_alphanumeric))
    {
        for at in (0..names.len()).filter(|&at| names[at] == "name") {
            (found[at], last[at]) = (vec![(own.clone(), NAME_LOGIT)], Some(0));
        }
    }
    for (number, window) in windows.iter().enumerate() {
        let part = &text[window.clone()];
        let held: HashSet<String> = terms(part).collect();
        let is_asked = |&at: &usize| {
            let is_hinted = kinds::hints(&names[at]).any(|term| held.contains(&term));
            match last[at] {
                // A list may go on in the next window.
                Some(last) => last + 1 == number && found[at].len() > 1,
                None if search == Search::Everywhere || number < OPENING_WINDOWS => true,
                None => {
                    hinted[at] += usize::from(is_hinted);
                    is_hinted && hinted[at] <= HINTED_WINDOWS
                }
            }
        };
        let least = match (number, search) {
            (0, Search::Everywhere) => VALUE_FROM,
            (0, Search::WhereHinted) => CHOSEN_VALUE_FROM,
            _ => LATER_VALUE_FROM,
        };
        let asked: Vec<usize> = (0..names.len()).filter(is_asked).collect();
        let questions: Vec<String> = asked.iter().map(|&at| question(&names[at], subject)).collect();
        for (at, marks) in asked.into_iter().zip(extractor.mark(part, &questions).await?) {
            for (span, logit) in spans::values(part, &marks, least) {
                if found[at].iter().all(|(known, _)| !text[known.clone()].eq_ignore_ascii_case(&part[span.clone()])) {
                    found[at].push((window.start + span.start..window.start + span.end, logit));
                    last[at] = Some(number);
                }
            }
        }
    }
    let mut cursor = Utf16Cursor::default();
    let all = properties
        .iter()
        .zip(found)
        .flat_map(|(property, values)| values.into_iter().map(move |value| (property, value)));
    let fact = |(property, (span, logit)): (&String, (Range<usize>, f32))| Fact {
        property: property.clone(),
        value: text[span.clone()].to_owned(),
        span: cursor.span(text, span),
        confidence: crate::model::sigmoid(logit),
    };
    Ok(all.map(fact).collect())
}

fn question(name: &str, subject: &str) -> String {
    format!("What is the {name} of {subject}?")
}

async fn find_subject(extractor: &impl Extractor, opening: &str) -> Result<String> {
    let marks = extractor.mark(opening, &[question("name", UNKNOWN_SUBJECT)]).await?.remove(0);
    let named = spans::values(opening, &marks, VALUE_FROM).first().map(|(span, _)| &opening[span.clone()]);
    Ok(tidy(named.or_else(|| leading_subject(opening)).unwrap_or(UNKNOWN_SUBJECT)))
}

/// Runs of whole sentences that the extractor reads at once. Only a sentence that is too long by itself is cut.
fn windows(extractor: &impl Extractor, text: &str) -> Vec<Range<usize>> {
    let (mut windows, mut room) = (Vec::<Range<usize>>::new(), 0usize);
    let mut waiting: Vec<Range<usize>> = sentences(text).into_iter().rev().collect();
    while let Some(sentence) = waiting.pop() {
        let tokens = extractor.count_tokens(&text[sentence.clone()]);
        let middle = text.floor_char_boundary(sentence.start.midpoint(sentence.end));
        let middle = text[sentence.start..middle].rfind(' ').map_or(middle, |space| sentence.start + space);
        match windows.last_mut() {
            _ if tokens > WINDOW_TOKENS + WINDOW_TOKENS / 2 && middle > sentence.start => {
                waiting.extend([middle..sentence.end, sentence.start..middle]);
            }
            Some(window) if tokens <= room => (window.end, room) = (sentence.end, room - tokens),
            _ => {
                windows.push(sentence);
                room = WINDOW_TOKENS.saturating_sub(tokens);
            }
        }
    }
    windows
}
