//! Places in a text: bytes here, and UTF-16 units for callers, as JavaScript counts.

use serde::{Deserialize, Serialize};
use std::ops::Range;

/// In UTF-16 units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: usize,
    pub end: usize,
}

/// Where `part`, which is a slice of `text`, starts.
pub fn offset(text: &str, part: &str) -> usize {
    part.as_ptr() as usize - text.as_ptr() as usize
}

/// The bytes of `text` that `part`, a slice of it, takes up.
pub fn range_of(text: &str, part: &str) -> Range<usize> {
    let start = offset(text, part);
    start..start + part.len()
}

/// Converts places in one text. Each costs only its distance from the one before.
#[derive(Default)]
pub struct Utf16Cursor {
    byte: usize,
    unit: usize,
}

impl Utf16Cursor {
    pub fn span(&mut self, text: &str, bytes: Range<usize>) -> Span {
        let mut units = |byte: usize| {
            let passed = text[byte.min(self.byte)..byte.max(self.byte)].encode_utf16().count();
            self.unit = if byte < self.byte { self.unit - passed } else { self.unit + passed };
            self.byte = byte;
            self.unit
        };
        Span { start: units(bytes.start), end: units(bytes.end) }
    }
}
