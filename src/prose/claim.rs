//! A sentence, rewritten so that each of its parts stands alone.

use super::clause::Clause;
use super::entity::{Entity, Pronoun};
use super::names::is_name;
use super::parts::parts;
use crate::text::{Token, without_qualifier};

#[derive(Debug, Default, PartialEq)]
pub struct Claim {
    /// Each stands alone. None, if the subject cannot be told.
    pub parts: Vec<String>,
    /// What it is about, as the text names it.
    pub subject: Option<String>,
    /// Whether that is a proper name, and so worth a search.
    pub is_named: bool,
    /// Whether the parts surely say what the author meant. If not, they must not be refuted.
    pub is_sure: bool,
    pub names: Vec<String>,
}

/// A subject that is rewritten.
pub struct Reference {
    pub entity: Entity,
    pub is_sure: bool,
    /// How many of the subject's words stand for the entity.
    pub words: usize,
    pub is_owner: bool,
}

pub fn referenced(clause: &Clause, Reference { entity, is_sure, words, is_owner }: &Reference) -> Claim {
    let rest = clause.phrase(clause.subject.start + words..clause.subject.end);
    let name = without_qualifier(&entity.name);
    let mut subject = match (*words, *is_owner) {
        (0, _) => rest,
        (_, true) => format!("{name}'s {rest}"),
        (_, false) => name.to_owned(),
    };
    // "Paris, Texas, is…" is not about Paris.
    let apposition = &clause.tokens[clause.apposition.clone()];
    let is_qualified = !apposition.is_empty()
        && apposition.iter().all(Token::is_capital)
        && entity.is_person != Some(true)
        && !apposition[0].is("CBE Jr MBE MP OBE Sr");
    if is_qualified {
        subject = format!("{subject}, {}", clause.phrase(clause.apposition.clone()));
    }
    let is_person = entity.is_likely_person() && !is_owner;
    Claim {
        parts: parts(clause, &opening(&subject), is_person),
        is_named: is_name(name),
        subject: Some(if is_qualified { subject } else { entity.name.clone() }),
        is_sure: *is_sure,
        names: Vec::new(),
    }
}

/// A subject without a page or a name, such as "Most farmers", can be supported by what else the sentence names.
pub fn unreferenced(clause: &Clause) -> Claim {
    let subject = &clause.tokens[clause.subject.clone()];
    let is_unknown = Pronoun::of(&subject[0].lower()).is_some()
        || subject[0].spells("such that these this those")
        || (subject[0].spells("the") && subject.len() <= 2);
    let parts =
        if is_unknown { Vec::new() } else { parts(clause, &opening(&clause.phrase(clause.subject.clone())), false) };
    Claim { parts, ..Claim::default() }
}

/// As it opens a sentence.
fn opening(text: &str) -> String {
    match text.strip_prefix("the ") {
        Some(rest) => format!("The {rest}"),
        None => text.to_owned(),
    }
}
