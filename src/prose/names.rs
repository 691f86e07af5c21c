//! The names in a statement, and the titles that their pages may have.

use super::clause::Clause;
use super::entity::Pronoun;
use super::statement::{Role, Statement};
use crate::text::lexicon::VAGUE;
use crate::text::{Kind, Mentions, Token, details, is_in, tokens, without_qualifier};

/// Names besides the subject whose pages are read for a sentence.
pub const MOST_NAMES: usize = 3;
/// Words in a heading that may be a page's title.
const LONGEST_TITLE: usize = 4;
/// After "the", these always point back, although Wikipedia has a page for each.
pub const CATEGORIES: &str = "album area author band book bridge building castle church city club company country episode event film \
    firm game group island lake language mountain movie museum nation novel organisation organization party play project \
    region river school series ship show single song species state station team tower town university village war work";

/// Each with the place of its first token. One word that opens the text is none, since any word there has a capital.
pub fn names(clause_tokens: &[Token], text: &str) -> Vec<(String, usize)> {
    let named = details(clause_tokens).into_iter().filter(|detail| detail.kind == Kind::Name);
    named
        .map(|detail| (text[detail.span].to_owned(), detail.tokens.start))
        .filter(|(name, at)| *at > 0 || name.contains(' '))
        .collect()
}

/// Where "Curie's" stands in "Curie's thesis". "Hadrian's Wall" is one name.
pub fn owner(subject: &[Token]) -> Option<usize> {
    subject.iter().position(Token::is_possessive).filter(|&at| subject[at + 1..].iter().any(|word| !word.is_capital()))
}

/// Whether all of it is written as a name.
pub fn is_name(title: &str) -> bool {
    let all = tokens(without_qualifier(title));
    let is_marked = |word: &Token| word.is_capital() || word.is_number();
    all.last().is_some_and(is_marked) && all.iter().all(|word| is_marked(word) || word.core.len() <= 3)
}

/// The titles that a subject may have, the likeliest first.
pub fn subject_titles(clause: &Clause) -> Vec<String> {
    let subject = clause.phrase(clause.subject.clone());
    let all = &clause.tokens[clause.subject.clone()];
    if Pronoun::of(&all[0].lower()).is_some() || (all[0].spells(VAGUE) && !all.get(1).is_some_and(Token::is_capital)) {
        return Vec::new();
    }
    let bare = subject.trim_matches(['"', '“', '”']);
    let without_article = bare.strip_prefix("The ").or_else(|| bare.strip_prefix("the ")).unwrap_or(bare);
    let mut titles = Vec::new();
    if all.len() <= 5 || all[all.len() - 1].is_capital() {
        titles.extend([bare, without_article].map(str::to_owned));
        // A wiki without redirects has no "Bats".
        titles.extend(without_article.strip_suffix('s').filter(|_| !without_article.contains(' ')).map(str::to_owned));
    }
    let mut inner = Mentions::of(&format!("{subject} is")).found;
    inner.retain(|mention| mention.is_name && (mention.span.end == owner(all).map_or(all.len(), |owner| owner + 1)));
    titles.extend(inner.into_iter().flat_map(|mention| mention.titles));
    titles.retain(|title| !is_in(CATEGORIES, title));
    titles.dedup();
    titles
}

impl Statement {
    /// The pages to look up before it is read.
    pub fn titles(&self) -> Vec<String> {
        let clause = Clause::parse(&self.text);
        let mut titles = match self.role {
            Role::Foreign => return Vec::new(),
            Role::Heading => vec![self.text.clone()],
            // Nothing of a question or a personal remark leaves the device but its names.
            Role::Aside => Vec::new(),
            Role::Asserted => clause.as_ref().map(subject_titles).unwrap_or_default(),
        };
        titles.retain(|title| {
            self.role != Role::Heading || (is_name(title) && title.split(' ').count() <= LONGEST_TITLE)
        });
        let named = names(&tokens(&self.text), &self.text).into_iter();
        titles.extend(named.map(|(name, _)| name).take(MOST_NAMES + 1));
        titles
    }
}
