//! English text, without models: sentences, words, index terms, names and other details.

mod details;
mod language;
pub mod lexicon;
mod mentions;
mod sentences;
mod tokens;
mod units;
mod utf16;
mod words;

pub use details::{Detail, Kind, details, fine_tokens, number};
pub use language::is_foreign;
pub use mentions::{Mention, Mentions, opens_with_pronoun, without_qualifier};
pub use sentences::{is_bullet, sentences, without_footnotes};
pub use tokens::{MONTHS, QUOTES, Token, is_in, tokens};
pub use units::converts;
pub use utf16::{Span, Utf16Cursor, offset, range_of};
pub use words::{
    capitalized, is_emoji, is_negation, is_stop_word, mark_exponents, set_years_apart, spaced, terms, tidy,
    with_capitals, words,
};
