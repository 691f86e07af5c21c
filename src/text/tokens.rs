//! Words as they are written, with their places and their punctuation.

use super::offset;
use std::ops::Range;

pub const MONTHS: &str = "January February March April May June July August September October November December";
pub const QUOTES: [char; 3] = ['"', '“', '”'];

/// Whether `word` is one of those in `list`, which has a space between them.
pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub written: &'a str,
    /// Without the punctuation around it or a possessive ending.
    pub core: &'a str,
    /// Where `core` starts in the text.
    pub at: usize,
}

pub fn tokens(text: &str) -> Vec<Token<'_>> {
    text.split_whitespace().map(|written| Token::new(written, text)).collect()
}

impl<'a> Token<'a> {
    /// `written` is a slice of `text`.
    pub fn new(written: &'a str, text: &str) -> Self {
        let trimmed = written.trim_matches(|c: char| !c.is_alphanumeric() && !"+&".contains(c));
        let core = ["'s", "’s"].iter().find_map(|ending| trimmed.strip_suffix(ending)).unwrap_or(trimmed);
        Self { written, core, at: offset(text, core) }
    }

    pub fn span(&self) -> Range<usize> {
        self.at..self.at + self.core.len()
    }

    pub fn before(&self) -> &'a str {
        &self.written[..offset(self.written, self.core)]
    }

    /// The punctuation or the possessive ending that follows the core.
    pub fn after(&self) -> &'a str {
        &self.written[offset(self.written, self.core) + self.core.len()..]
    }

    /// In lower case, with plain apostrophes.
    pub fn lower(&self) -> String {
        self.core.to_lowercase().replace('’', "'")
    }

    /// Whether it is in `list` as it is written. A name's capital keeps it out.
    pub fn is(&self, list: &str) -> bool {
        is_in(list, &self.core.replace('’', "'"))
    }

    /// Whether it is in `list`, with capitals or without.
    pub fn spells(&self, list: &str) -> bool {
        is_in(list, &self.lower())
    }

    /// Addresses say nothing about a subject, and may be private.
    pub fn is_address(&self) -> bool {
        self.written.contains('@') || self.written.contains("://")
    }

    pub fn is_number(&self) -> bool {
        self.core.starts_with(|c: char| c.is_ascii_digit())
    }

    pub fn is_capital(&self) -> bool {
        self.core.contains(char::is_uppercase) && !self.is_address()
    }

    pub fn is_possessive(&self) -> bool {
        self.after().starts_with("'s")
            || self.after().starts_with("’s")
            || (self.core.ends_with('s') && matches!(self.after(), "'" | "’"))
    }

    pub fn has_comma(&self) -> bool {
        self.after().contains(',')
    }
}
