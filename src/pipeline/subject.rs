//! Whether evidence is about the claim's subject. The verifier will refute "She was born in 1950" with anybody's birth.

use super::Sentence;
use crate::text::{Mentions, opens_with_pronoun, terms, without_qualifier};

/// From the weakest tie to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum About {
    /// It must not refute.
    SomebodyElse,
    /// It may refute, but is no ground for underlining.
    Probably,
    Plainly,
}

fn names(text: &str) -> impl Iterator<Item = Vec<String>> {
    let named = Mentions::of(text).found.into_iter().filter(|mention| mention.is_name);
    named.map(|mention| terms(&mention.titles[0]).collect())
}

fn holds(whole: &[String], part: &[String]) -> bool {
    !part.is_empty() && part.iter().all(|term| whole.contains(term))
}

/// "Ada Brandt" and "Ada Lindqvist", but not "Ada Brandt" and "Ada Maria Brandt".
fn are_namesakes(one: &[String], other: &[String]) -> bool {
    (one.first() == other.first() || one.last() == other.last()) && !holds(one, other) && !holds(other, one)
}

/// Retrieved evidence must show that it is about the subject. Evidence that the caller has `given` is taken to be,
/// unless it shows otherwise.
pub fn about(claim: &str, topic: Option<&str>, evidence: &[Sentence], given: bool) -> About {
    // "My Old Kentucky Home is a ballad."
    let is_titled = |Sentence { page, .. }: &Sentence| page.title.contains(' ') && claim.starts_with(&page.title);
    if topic.is_none() && opens_with_pronoun(claim) && !evidence.iter().any(is_titled) {
        return if given { About::Plainly } else { About::SomebodyElse };
    }
    let claimed: Vec<String> = terms(claim).collect();
    let subject = topic.map(|topic| terms(without_qualifier(topic)).collect()).or_else(|| names(claim).next());
    let subject: Vec<String> = subject.unwrap_or_default();
    let tie = |Sentence { page, text }: &Sentence| {
        let name = without_qualifier(&page.title);
        let title: Vec<String> = terms(name).collect();
        let told: Vec<String> = terms(&page.title).chain(terms(text)).collect();
        // "Ada Lindqvist" does not name the page "Ada".
        let is_fragment = title.len() == 1 && subject.len() > 1 && holds(&subject, &title);
        let is_named =
            if title.is_empty() { !name.is_empty() && claim.contains(name) } else { holds(&claimed, &title) };
        if holds(&told, &subject) || (is_named && !is_fragment) {
            return About::Plainly;
        }
        if page.alias.is_some() {
            return About::Probably;
        }
        if !given {
            return About::SomebodyElse;
        }
        let has_namesake = || names(text).chain([title.clone()]).any(|name| are_namesakes(&subject, &name));
        let is_stranger = !title.is_empty() && !subject.iter().any(|term| told.contains(term));
        if subject.len() > 1 && (is_stranger || has_namesake()) { About::SomebodyElse } else { About::Plainly }
    };
    evidence.iter().map(tie).max().unwrap_or(About::SomebodyElse)
}
