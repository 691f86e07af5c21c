//! Where an article's own infobox disagrees with its prose.

use super::{Extractor, Fact, Search, find, plain_name, windows};
use crate::error::Result;
use crate::pipeline::{Document, Reader, Sentence};
use crate::text::{Kind, details, fine_tokens, terms, without_qualifier};
use serde::Serialize;

/// The extractor must be this sure of what the prose says, and the verifier that it rules out the infobox's value.
const CONFIDENT_FROM: f32 = 0.6;
const REFUTED_FROM: f32 = 0.6;

#[derive(Debug, Serialize)]
pub struct Disagreement {
    /// The infobox's label.
    pub property: String,
    pub infobox: String,
    pub prose: String,
    /// The sentence that says so.
    pub sentence: String,
}

/// The properties that a row stands for. "Born" gives a date and a place at once.
fn properties(label: &str) -> Vec<String> {
    let names = match &*plain_name(label) {
        "born" => "birth date,birth place".to_owned(),
        "died" => "death date,death place".to_owned(),
        name => return vec![name.to_owned()],
    };
    names.split(',').map(str::to_owned).collect()
}

/// Whether the infobox gives a value of the same sort that shares too little with the prose's.
fn differs(infobox: &str, prose: &str) -> bool {
    let (held, told): (Vec<String>, Vec<String>) = (terms(infobox).collect(), terms(prose).collect());
    let has = |text, is: fn(&Kind) -> bool| details(&fine_tokens(text)).iter().any(|detail| is(&detail.kind));
    let is_numeric = |kind: &Kind| matches!(kind, Kind::Date(_) | Kind::Amount(_));
    if has(prose, is_numeric) {
        has(infobox, is_numeric)
            && !told.iter().all(|term| held.contains(term))
            && !held.iter().all(|term| told.contains(term))
    } else {
        has(infobox, |kind| matches!(kind, Kind::Name | Kind::Nationality | Kind::Word))
            && !told.iter().any(|term| held.contains(term))
    }
}

/// `rows` are the infobox's, as "Label: value.", and `prose` is the rest of the page.
pub async fn disagreements(
    models: &(impl Extractor + Reader),
    prose: &Document,
    rows: &[String],
) -> Result<Vec<Disagreement>> {
    let (text, subject) = (prose.sentences.join("\n\n"), without_qualifier(&prose.page.title));
    let rows = rows.iter().filter_map(|row| row.trim_end_matches('.').split_once(": "));
    let asked: Vec<(String, &str, &str)> =
        rows.flat_map(|(label, value)| properties(label).into_iter().map(move |name| (name, label, value))).collect();
    let names: Vec<String> = asked.iter().map(|(name, ..)| name.clone()).collect();
    let facts = find(models, &text, &windows(models, &text), subject, &names, Search::WhereHinted).await?;
    let mut found = Vec::new();
    for (name, label, infobox) in asked {
        let values: Vec<&Fact> = facts.iter().filter(|fact| fact.property == name).collect();
        let [fact] = values[..] else { continue };
        let before: Vec<u16> = text.encode_utf16().take(fact.span.start).collect();
        let sentence = &prose.sentences[String::from_utf16_lossy(&before).matches("\n\n").count()];
        let claim = format!("The {name} of {subject} is {infobox}.");
        if fact.confidence < CONFIDENT_FROM || !differs(infobox, &fact.value) || models.admit(&claim).is_err() {
            continue;
        }
        let evidence = [Sentence { page: prose.page.clone(), text: sentence.clone() }];
        if models.read(&claim, &evidence).await?.scores.refuted >= REFUTED_FROM {
            let (property, infobox, prose) = (label.to_owned(), infobox.to_owned(), fact.value.clone());
            found.push(Disagreement { property, infobox, prose, sentence: sentence.clone() });
        }
    }
    Ok(found)
}
