//! Tells whom or what each sentence is about, from the sentences before it.

use super::claim::{Claim, Reference, referenced, unreferenced};
use super::clause::Clause;
use super::entity::{Entity, Pages, Pronoun};
use super::names::{CATEGORIES, MOST_NAMES, is_name, names, owner, subject_titles};
use super::statement::{Role, Statement};
use crate::text::lexicon::{BE, KIN, PREPOSITIONS, is_finite, is_past};
use crate::text::{Token, is_in, terms, tokens, without_qualifier};

/// Names that a later "Curie" or "the film" may go back to.
const MOST_REMEMBERED: usize = 40;
/// In a predicate, these stand for something that the claim alone does not tell.
const POINTERS: &str = "here him it latter same that them there these this those";
const TIMES: &str = "day month night season time week year";

/// What the last sentence's subject was.
#[derive(Clone, Default)]
enum Focus {
    #[default]
    Nothing,
    /// With whether that is sure.
    On(Entity, bool),
    /// "Her thesis": "she" still means her, and "it" does not.
    Owned(Entity, bool),
    /// "Her father", who may be the next "he".
    Relative,
}

/// A name in the last sentence, outside its subject.
struct Mentioned {
    entity: Entity,
    /// Of a verb, and not of a preposition.
    is_object: bool,
    /// As in "had a son, Pierre".
    is_kin: bool,
}

#[derive(Default)]
pub struct Context {
    /// The latest last.
    subjects: Vec<Entity>,
    others: Vec<Entity>,
    focus: Focus,
    mentioned: Vec<Mentioned>,
    /// The last sentence brought in "a café", which may be the next "it".
    has_new_thing: bool,
}

impl Context {
    pub fn new(topic: Option<&str>, pages: &Pages) -> Self {
        let topic = topic
            .map(|topic| Entity { name: topic.to_owned(), ..Entity::new(without_qualifier(topic), pages.get(topic)) });
        let focus = topic.clone().map_or(Focus::Nothing, |topic| Focus::On(topic, true));
        Self { subjects: topic.into_iter().collect(), focus, ..Self::default() }
    }

    /// Takes in the next statement, and gives its claim if it makes one.
    pub fn read(&mut self, statement: &Statement, pages: &Pages) -> Option<Claim> {
        let text = &statement.text;
        if statement.role == Role::Heading {
            let is_title =
                |entity: &Entity| entity.is_person == Some(true) || self.subjects.is_empty() || text.contains(' ');
            if let Some(entity) = pages.get(text).map(|page| Entity::new(text, Some(page))).filter(is_title) {
                self.turn_to(Focus::On(entity, true), Vec::new());
            }
            return None;
        }
        let all = tokens(text);
        let clause = Clause::parse(text).filter(|_| statement.role != Role::Foreign && !text.ends_with('?'));
        let subject = clause.as_ref().map_or(0..0, |clause| clause.subject.clone());
        let others = names(&all, text).into_iter().filter(|(_, at)| !subject.contains(at));
        let mentioned: Vec<Mentioned> = others.map(|(name, at)| self.mention(&name, &all[..at], pages)).collect();
        let Some(clause) = clause else {
            self.turn_to(Focus::Nothing, mentioned);
            return None;
        };

        let reference = self.resolve(&clause, pages);
        let mut claim = reference.as_ref().map_or_else(|| unreferenced(&clause), |found| referenced(&clause, found));
        claim.names = mentioned.iter().map(|other| other.entity.name.clone()).take(MOST_NAMES).collect();
        let rest = &all[clause.predicate..];
        let is_pointing = |(at, word): (usize, &Token)| {
            let is_link = word.is("that")
                && at > 0
                && !rest[at - 1].is(PREPOSITIONS)
                && !rest.get(at + 1).is_some_and(|next| next.is(TIMES));
            word.is(POINTERS) && !is_link
        };
        claim.is_sure &=
            !rest.iter().enumerate().any(is_pointing) && !all[..subject.start].iter().any(|word| word.spells(POINTERS));

        let focus = match reference {
            _ if all[subject].iter().any(|word| word.is(KIN) || word.is("parents")) => Focus::Relative,
            Some(Reference { entity, is_sure, is_owner: true, .. }) => Focus::Owned(entity, is_sure),
            Some(Reference { mut entity, is_sure, .. }) => {
                entity.learn(&clause);
                Focus::On(entity, is_sure)
            }
            None => Focus::Nothing,
        };
        self.turn_to(focus, mentioned);
        let is_definition = rest.iter().take(2).any(|word| word.is(BE));
        self.has_new_thing = !is_definition && rest.iter().any(|word| word.is("a an"));
        (statement.role == Role::Asserted).then_some(claim)
    }

    fn mention(&self, name: &str, before: &[Token], pages: &Pages) -> Mentioned {
        let leading = before.iter().rfind(|word| !word.is("the"));
        let is_verb = |at: usize| at > 0 && is_finite(&before[at - 1], &before[at]);
        let governor = (0..before.len()).rfind(|&at| before[at].is(PREPOSITIONS) || is_verb(at));
        Mentioned {
            entity: self.known(name).unwrap_or_else(|| Entity::new(name, pages.get(name))),
            is_object: governor.is_some_and(|at| is_verb(at) && !before[at].is(BE)),
            is_kin: before.iter().rev().take(2).any(|word| word.is(KIN) || word.is("married succeeded"))
                && !leading.is_some_and(|word| word.is("of")),
        }
    }

    fn turn_to(&mut self, focus: Focus, mentioned: Vec<Mentioned>) {
        let remember = |list: &mut Vec<Entity>, entity: &Entity| {
            list.retain(|known| known.name != entity.name);
            list.push(entity.clone());
            // The first is what the whole text is likely about.
            if list.len() > MOST_REMEMBERED {
                list.remove(1);
            }
        };
        if let Focus::On(entity, true) | Focus::Owned(entity, true) = &focus {
            remember(&mut self.subjects, entity);
        }
        mentioned.iter().for_each(|other| remember(&mut self.others, &other.entity));
        (self.focus, self.mentioned, self.has_new_thing) = (focus, mentioned, false);
    }

    fn known(&self, name: &str) -> Option<Entity> {
        self.subjects.iter().rfind(|known| without_qualifier(&known.name) == name).cloned()
    }

    fn resolve(&self, clause: &Clause, pages: &Pages) -> Option<Reference> {
        let subject = &clause.tokens[clause.subject.clone()];
        let first = &subject[0];
        if let Some((pronoun, is_owner)) =
            Pronoun::of(&first.lower()).filter(|(_, is_owner)| *is_owner == (subject.len() > 1))
        {
            let (mut entity, is_sure) = self.antecedent(pronoun).filter(|_| !is_expletive(clause))?;
            if pronoun.is_personal() && is_sure {
                (entity.is_person, entity.pronoun, entity.is_established) = (Some(true), Some(pronoun), true);
            }
            return Some(Reference { entity, is_sure, words: 1, is_owner });
        }
        let owner = owner(subject);
        let head = &subject[..owner.map_or(subject.len(), |at| at + 1)];
        let refer = |(entity, is_sure)| Reference { entity, is_sure, words: head.len(), is_owner: owner.is_some() };
        let last = &head[head.len() - 1];
        if first.spells("the this") && (2..=3).contains(&head.len()) && head[1..].iter().all(|word| !word.is_capital())
        {
            let described = self.described(last.core).map(refer);
            if described.is_some() || first.spells("this") || last.is(CATEGORIES) || head.len() == 2 {
                return described;
            }
        }
        let surname = &head[usize::from(head.len() > 1 && first.is("Dr Mr Mrs Ms Prof"))..];
        if surname.len() == 1 || (surname.len() == 2 && surname[0].core.len() <= 3) {
            let by_surname = |list: &[Entity]| {
                list.iter().rev().filter(|known| known.has_surname(surname)).cloned().collect::<Vec<_>>()
            };
            let (subjects, others) = (by_surname(&self.subjects), by_surname(&self.others));
            let bearers = if subjects.is_empty() { others } else { subjects };
            if let Some(bearer) = bearers.first() {
                return Some(refer((bearer.clone(), bearers.len() == 1)));
            }
        }
        let titles = subject_titles(clause);
        let name = titles.iter().find(|title| self.known(title).is_some() || pages.contains_key(*title));
        let name = name.or_else(|| titles.iter().find(|title| is_name(title)))?;
        let entity = self.known(name).unwrap_or_else(|| Entity::new(name, pages.get(name)));
        let is_part = owner.is_some()
            || (subject.iter().any(|word| word.is(PREPOSITIONS)) && tokens(name).len() + 1 < subject.len());
        // "Construction began in 1887" tells of this text's building, and not of construction.
        let is_common = pages.get(name).is_some_and(|page| {
            page.sentences.iter().any(|sentence| sentence.contains(&format!(" {}", name.to_lowercase())))
        });
        let is_event =
            clause.tokens[clause.predicate..].iter().take(2).any(|word| is_past(word) || word.is("had was were"));
        let is_general = clause.tokens[clause.predicate].is("are is");
        Some(Reference { entity, is_sure: !is_common || !is_event || is_general, words: 0, is_owner: is_part })
    }

    /// With whether nothing else could be meant.
    fn antecedent(&self, pronoun: Pronoun) -> Option<(Entity, bool)> {
        let is_personal = pronoun.is_personal();
        let fitting = self.mentioned.iter().filter(|Mentioned { entity, is_object, .. }| {
            let is_likely = if is_personal { entity.is_likely_person() } else { *is_object };
            is_likely && entity.fits(pronoun)
        });
        let fitting: Vec<&Mentioned> = fitting.collect();
        let is_group = |entity: &Entity| {
            entity.nouns.iter().any(|noun| is_in("band club duo group team trio", noun)) || entity.name.ends_with('s')
        };
        match &self.focus {
            Focus::On(entity, is_sure) | Focus::Owned(entity, is_sure) if is_personal && entity.fits(pronoun) => {
                let is_rival = |other: &&Mentioned| other.is_kin || (!entity.is_established && other.is_object);
                return Some((entity.clone(), *is_sure && !fitting.iter().any(is_rival)));
            }
            Focus::On(entity, is_sure) if entity.fits(pronoun) => {
                let is_alone = fitting.is_empty() && !self.has_new_thing;
                return Some((entity.clone(), *is_sure && is_alone && (pronoun == Pronoun::It || is_group(entity))));
            }
            _ => {}
        }
        let is_same = |known: &&Entity| is_personal && known.is_person == Some(true) && known.fits(pronoun);
        let earlier = self.subjects.iter().rfind(is_same);
        let is_open =
            matches!(self.focus, Focus::Relative) || self.has_new_thing && !is_personal || pronoun == Pronoun::They;
        match (earlier, &fitting[..]) {
            (Some(entity), _) => {
                let is_rival = |other: &&Mentioned| {
                    other.entity.name != entity.name && (other.entity.is_person.is_some() || other.is_object)
                };
                Some((entity.clone(), !is_open && !fitting.iter().any(is_rival)))
            }
            (None, [only]) => Some((only.entity.clone(), !is_open)),
            _ => None,
        }
    }

    /// What "the film" means, and whether that is sure.
    fn described(&self, noun: &str) -> Option<(Entity, bool)> {
        let synonym =
            [("movie", "film"), ("firm", "company"), ("book", "novel"), ("group", "band"), ("nation", "country")];
        let noun: Vec<String> = synonym
            .iter()
            .filter(|(word, _)| *word == noun)
            .map(|(_, other)| *other)
            .chain([noun])
            .flat_map(terms)
            .collect();
        let fits = |entity: &&Entity| noun.iter().any(|noun| entity.nouns.contains(noun));
        let fitting: Vec<&Entity> = self.mentioned.iter().map(|other| &other.entity).filter(fits).collect();
        // An object of which nothing is known may be a film too.
        let has_stranger = self
            .mentioned
            .iter()
            .any(|other| other.is_object && other.entity.is_person != Some(true) && !fits(&&other.entity));
        match (&self.focus, self.subjects.iter().rfind(fits), &fitting[..]) {
            (Focus::On(entity, is_sure), ..) if fits(&entity) => Some((entity.clone(), *is_sure && fitting.is_empty())),
            (_, None, [only]) => Some(((*only).clone(), !has_stranger)),
            (_, Some(entity), _) => {
                let is_alone =
                    self.subjects.iter().chain(&self.others).filter(fits).all(|other| other.name == entity.name);
                Some((entity.clone(), is_alone && !has_stranger && !self.has_new_thing))
            }
            _ => None,
        }
    }
}

/// "It is hard to say…", "It was there that…"
fn is_expletive(clause: &Clause) -> bool {
    let rest = &clause.tokens[clause.predicate..];
    clause.tokens[clause.subject.start].spells("it")
        && !rest.iter().take(2).any(|word| word.is("a an the"))
        && rest.iter().take(5).any(|word| word.is("that how"))
}
