//! What is known of something that a text names: enough to tell whether "she" or "the film" can mean it.

use super::clause::Clause;
use crate::pipeline::Document;
use crate::text::lexicon::{BE, PREPOSITIONS, is_participle};
use crate::text::{Token, terms, tokens, without_qualifier, words};
use std::collections::HashMap;

/// Sentences of a page in which its pronouns are counted.
const OPENING: usize = 12;
const MOST_NOUNS: usize = 64;
/// No person's name has one of these.
const INSTITUTIONS: &str = "academy army association award awards band bank bridge building church city club college committee \
    company corporation council county cup empire group house institute island islands kingdom lake league medal mount \
    museum national navy new north of ocean olympics party prize records republic river royal school sea society south \
    state states street the tower united university war";

/// The pages of a text's names, by the name as the text spells it.
pub type Pages = HashMap<String, Document>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pronoun {
    He,
    She,
    It,
    They,
}

impl Pronoun {
    /// With whether it is a possessive.
    pub fn of(word: &str) -> Option<(Self, bool)> {
        let all = [
            ("he", "his", Self::He),
            ("she", "her", Self::She),
            ("it", "its", Self::It),
            ("they", "their", Self::They),
        ];
        all.into_iter()
            .find(|(plain, owning, _)| word == *plain || word == *owning)
            .map(|(plain, _, it)| (it, word != plain))
    }

    pub fn is_personal(self) -> bool {
        matches!(self, Self::He | Self::She)
    }
}

#[derive(Clone, Debug)]
pub struct Entity {
    pub name: String,
    /// None while nothing tells.
    pub is_person: Option<bool>,
    /// By its page, or by the text so far.
    pub pronoun: Option<Pronoun>,
    /// Whether the text has used that pronoun for it.
    pub is_established: bool,
    /// The terms of what it is: "film" and "tower".
    pub nouns: Vec<String>,
}

impl Entity {
    pub fn new(name: &str, page: Option<&Document>) -> Self {
        let nouns = terms(name).collect();
        let mut entity = Self { name: name.to_owned(), is_person: None, pronoun: None, is_established: false, nouns };
        let Some(Document { page, sentences }) = page else { return entity };
        entity.nouns.extend(terms(&page.title));
        if let Some(definition) = sentences.first().and_then(|first| Clause::parse(first)) {
            entity.learn(&definition);
        }
        let opening = &sentences[..sentences.len().min(OPENING)];
        let starts = |list: &[&str]| opening.iter().any(|sentence| list.iter().any(|word| sentence.starts_with(word)));
        if starts(&["It ", "Its "]) && entity.is_person.is_none() {
            entity.is_person = Some(false);
        }
        entity.is_person = entity
            .is_person
            .or(starts(&["He ", "She "]).then_some(true))
            .or((!entity.looks_personal()).then_some(false));
        let count = |list: [&str; 2]| {
            opening.iter().flat_map(|sentence| words(sentence)).filter(|word| list.contains(&&**word)).count()
        };
        let (his, her) = (count(["he", "his"]), count(["she", "her"]));
        if entity.is_person == Some(true) && his != her {
            entity.pronoun = Some(if his > her { Pronoun::He } else { Pronoun::She });
        }
        entity
    }

    /// Takes in what a sentence with this subject says that it is.
    pub fn learn(&mut self, clause: &Clause) {
        let all = &clause.tokens;
        let aside = clause.bracketed();
        let years =
            crate::text::fine_tokens(&aside).iter().filter(|word| word.core.len() == 4 && word.is_number()).count();
        let is_born =
            aside.contains("born") || all[clause.predicate..].iter().take(3).any(|word| word.is("born died married"));
        let is_plain = !all[clause.subject.start].spells("the")
            && !terms(&self.name).any(|term| crate::text::is_in("battl dynasti war", &term));
        if is_born
            || (years >= 2
                && is_plain
                && self.name.contains(' ')
                && !tokens(&self.name).iter().any(|word| word.spells("war empire republic kingdom")))
        {
            self.is_person = Some(true);
        }
        for term in defining_words(clause).flat_map(|word| terms(word.core)) {
            if !self.nouns.contains(&term) && self.nouns.len() < MOST_NOUNS {
                self.nouns.push(term);
            }
        }
    }

    /// By what is known of it, or else by its name.
    pub fn is_likely_person(&self) -> bool {
        self.is_person.unwrap_or_else(|| self.looks_personal())
    }

    fn looks_personal(&self) -> bool {
        let all = tokens(&self.name);
        (2..=5).contains(&all.len())
            && all.iter().all(|word| !word.spells(INSTITUTIONS) && !word.is_number())
            && all[all.len() - 1].is_capital()
    }

    pub fn fits(&self, pronoun: Pronoun) -> bool {
        match (self.pronoun, self.is_person) {
            (Some(own), _) if own.is_personal() || pronoun.is_personal() => own == pronoun,
            (_, Some(is_person)) => is_person == pronoun.is_personal(),
            _ => !pronoun.is_personal() || self.looks_personal() || !self.name.contains(' '),
        }
    }

    /// Whether the text may call it by these words: "Curie" for "Marie Curie".
    pub fn has_surname(&self, surname: &[Token]) -> bool {
        let is_suffix = |word: &&Token| word.is("Jr Sr II III IV");
        let all = tokens(&self.name);
        let is_last = all
            .iter()
            .rev()
            .skip_while(is_suffix)
            .take(surname.len())
            .map(|word| word.core)
            .eq(surname.iter().rev().map(|word| word.core));
        // Some names have the family's first.
        let is_first = self.is_person == Some(true)
            && surname.len() == 1
            && all.first().is_some_and(|first| first.core == surname[0].core);
        all.len() > surname.len() && (is_last || is_first) && self.is_likely_person()
    }
}

/// "Finnish chemist" in "Ada Brandt was a Finnish chemist who…", and in "Ada Brandt, a Finnish chemist, …"
fn defining_words<'a>(clause: &'a Clause) -> impl Iterator<Item = &'a Token<'a>> {
    let all = &clause.tokens;
    let verb = clause.verb_from(clause.predicate).unwrap_or(clause.predicate);
    let defined = all[verb]
        .is(BE)
        .then(|| &all[verb + 1..])
        .or_else(|| all[verb].is("served").then(|| all.get(verb + 2..)).flatten());
    let phrases = [&all[clause.apposition.clone()]].into_iter().chain(defined);
    phrases
        .filter(|phrase| phrase.first().is_some_and(|first| first.is("a an one the") || first.is_capital()))
        .flat_map(|phrase| {
            let is_onward = |at: usize| {
                is_participle(phrase[at].core) && phrase.get(at + 1).is_some_and(|next| next.is(PREPOSITIONS))
            };
            let is_partitive = |at: usize| phrase[at].is("of") && phrase[at - 1].is("form kind one piece type");
            let ends = |&at: &usize| {
                (phrase[at].is(PREPOSITIONS) && !is_partitive(at))
                    || phrase[at].is("starring that which who")
                    || is_onward(at)
            };
            &phrase[..(1..phrase.len()).find(ends).unwrap_or(phrase.len())]
        })
}

/// Whether the sentence shows its subject to be a person, and the words in which it defines it, in lower case.
pub fn definition(sentence: &str) -> Option<(bool, Vec<String>)> {
    let clause = Clause::parse(sentence)?;
    let mut entity = Entity::new(&clause.phrase(clause.subject.clone()), None);
    entity.learn(&clause);
    Some((entity.is_person == Some(true), defining_words(&clause).flat_map(|word| words(word.core)).collect()))
}

/// Whether the page is about what has this name, and does not only mention it.
pub fn is_own_page(name: &str, document: &Document) -> bool {
    let wanted: Vec<String> = terms(without_qualifier(name)).collect();
    let is_name = |title: &str| terms(without_qualifier(title)).eq(wanted.iter().cloned());
    let opening = document.sentences.first().and_then(|first| super::leading_subject(first)).unwrap_or_default();
    // "Richard Michael Carpenter", but not "The economy of Angola".
    let opening: Vec<String> = terms(opening).collect();
    let is_fuller = wanted.len() > 1
        && wanted.iter().all(|term| opening.contains(term))
        && !document.page.title.contains(" of ")
        && opening.last() == wanted.last();
    is_name(&document.page.title) || document.page.alias.as_deref().is_some_and(is_name) || is_fuller
}
