//! English text, without models: sentences, index terms and the names in a claim.

mod mentions;
mod sentences;
mod words;

pub use mentions::{Mention, Mentions, opens_with_pronoun};
pub use sentences::sentences;
pub use words::{is_stop_word, mark_exponents, terms, tidy, with_capitals, words};
