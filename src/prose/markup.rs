//! The prose of a Markdown or HTML text, and the way back to its source.
//!
//! Prose is plain text as people type it: a blank line after a paragraph, `#` before a heading, `-` before an item and
//! `>` before a quotation.

use crate::text::{is_in, offset, range_of};
use html5gum::{DefaultEmitter, StartTag, Token, Tokenizer};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use serde::Deserialize;
use std::ops::Range;

const BLOCKS: &str = "article body br caption dd details div dl dt figcaption figure h1 h2 h3 h4 h5 h6 header hr li main ol \
    p section summary table td th tr ul";
const NOT_PROSE: &str =
    "button del footer math nav noscript pre s script select strike style svg template textarea title";
const VOID: &str = "area base br col embed hr img input link meta source track wbr";

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Text,
    Markdown,
    Html,
}

/// A stretch of the prose, and what it stands for.
struct Piece {
    prose: Range<usize>,
    source: Range<usize>,
    is_verbatim: bool,
}

#[derive(Default)]
pub struct Prose {
    pub text: String,
    /// In order. What lies between them was added.
    pieces: Vec<Piece>,
}

impl Prose {
    pub fn new(source: &str, format: Format) -> Self {
        let mut writer =
            Writer { source, prose: Self::default(), opening: Some(""), quotes: 0, skipping: None, raised: false };
        match format {
            Format::Text => writer.push(source, 0..source.len()),
            Format::Markdown => writer.markdown(),
            Format::Html => writer.html(0..source.len()),
        }
        writer.prose
    }

    /// The bytes of the source that these bytes of the prose come from.
    pub fn source(&self, bytes: Range<usize>) -> Range<usize> {
        let first = self.pieces.partition_point(|piece| piece.prose.end <= bytes.start);
        let beyond = self.pieces.partition_point(|piece| piece.prose.start < bytes.end);
        let within = self.pieces.get(first..beyond).unwrap_or_default();
        let (Some(first), Some(last)) = (within.first(), within.last()) else { return 0..0 };
        let cut = |piece: &Piece, bytes: usize| if piece.is_verbatim { bytes } else { 0 };
        let start = first.source.start + cut(first, bytes.start.saturating_sub(first.prose.start));
        start..start.max(last.source.end - cut(last, last.prose.end.saturating_sub(bytes.end)))
    }
}

/// For each word of `text`, the part of `source` that it comes from. They are in order, and never overlap.
fn origins<'a>(text: &'a str, source: &'a str) -> impl Iterator<Item = &'a str> {
    // They differ where an entity stands for a space.
    let is_aligned = source.split_ascii_whitespace().count() == text.split_ascii_whitespace().count();
    let (mut written, mut rest) = (source.split_ascii_whitespace(), &source[..0]);
    text.split_ascii_whitespace().map(move |word| {
        if !rest.contains(word) {
            rest = written.next().unwrap_or(&source[source.len()..]);
        }
        let own = rest.find(word).filter(|_| !is_aligned).map_or(0..rest.len(), |start| start..start + word.len());
        let found = &rest[own.clone()];
        rest = &rest[own.end..];
        found
    })
}

struct Writer<'a> {
    source: &'a str,
    prose: Prose,
    /// The mark of a block that has no word yet.
    opening: Option<&'static str>,
    quotes: usize,
    /// The element being left out, and how many of its name are open.
    skipping: Option<(String, usize)>,
    /// Whether a `<sup>` has just opened.
    raised: bool,
}

impl Writer<'_> {
    fn push(&mut self, text: &str, source: Range<usize>) {
        let Prose { text: prose, pieces } = &mut self.prose;
        let is_verbatim = self.source[source.clone()] == *text;
        pieces.push(Piece { prose: prose.len()..prose.len() + text.len(), source, is_verbatim });
        *prose += text;
    }

    /// A paragraph inside an item keeps the item's mark.
    fn open(&mut self, mark: &'static str) {
        self.opening = self.opening.filter(|_| mark.is_empty()).or(Some(mark));
    }

    fn space(&mut self) {
        if self.opening.is_none() && !self.prose.text.ends_with(' ') {
            self.prose.text.push(' ');
        }
    }

    /// `text` is what the `source` bytes mean, with their entities and escapes undone.
    fn write(&mut self, text: &str, source: Range<usize>) {
        if self.skipping.is_some() {
            return;
        }
        let all = self.source;
        let source = all.floor_char_boundary(source.start)..all.ceil_char_boundary(source.end.max(source.start));
        for (word, own) in text.split_ascii_whitespace().zip(origins(text, &all[source])) {
            if offset(text, word) > 0 {
                self.space();
            }
            if let Some(mark) = self.opening.take() {
                self.prose.text.extend(["\n\n", if self.quotes > 0 { "> " } else { mark }]);
            }
            let is_exponent = std::mem::take(&mut self.raised) && word.starts_with(|c: char| c.is_ascii_digit());
            if is_exponent {
                // A raised number after a digit is a power, and anywhere else a footnote's.
                if !self.prose.text.ends_with(|c: char| c.is_ascii_digit()) {
                    continue;
                }
                self.prose.text.push('^');
            }
            self.push(word, range_of(all, own));
        }
        if text.ends_with(|c: char| c.is_ascii_whitespace()) {
            self.space();
        }
    }

    fn markdown(&mut self) {
        let options = Options::ENABLE_TABLES
            | Options::ENABLE_FOOTNOTES
            | Options::ENABLE_STRIKETHROUGH
            | Options::ENABLE_TASKLISTS
            | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
            | Options::ENABLE_PLUSES_DELIMITED_METADATA_BLOCKS;
        // The parser would take a byte order mark for text, and so miss a first heading or the front matter.
        let body = self.source.trim_start_matches('\u{feff}');
        let (shift, mut hidden) = (offset(self.source, body), 0usize);
        for (event, range) in Parser::new_ext(body, options).into_offset_iter() {
            let range = range.start + shift..range.end + shift;
            match event {
                Event::Start(Tag::CodeBlock(_) | Tag::Image { .. } | Tag::MetadataBlock(_) | Tag::Strikethrough) => {
                    hidden += 1
                }
                Event::End(TagEnd::CodeBlock | TagEnd::Image | TagEnd::MetadataBlock(_) | TagEnd::Strikethrough) => {
                    hidden -= 1
                }
                _ if hidden > 0 => {}
                Event::Start(Tag::BlockQuote(_)) => self.quotes += 1,
                Event::End(TagEnd::BlockQuote(_)) => self.quotes = self.quotes.saturating_sub(1),
                Event::Start(Tag::Heading { .. }) => self.open("# "),
                Event::Start(Tag::Item) => self.open("- "),
                Event::Start(Tag::Paragraph | Tag::TableCell) | Event::HardBreak => self.open(""),
                Event::End(TagEnd::Heading(_) | TagEnd::Item | TagEnd::Paragraph) => self.opening = Some(""),
                Event::Start(Tag::HtmlBlock) => {
                    self.open("");
                    self.html(range);
                }
                Event::InlineHtml(_) => self.html(range),
                Event::Text(text) => self.write(&text, range),
                Event::Code(text) => self.write(&text, range_of(self.source, self.source[range].trim_matches('`'))),
                Event::SoftBreak => self.space(),
                _ => {}
            }
        }
    }

    fn html(&mut self, range: Range<usize>) {
        let mut emitter = DefaultEmitter::<usize>::new_with_span();
        emitter.naively_switch_states(true);
        for Ok(token) in Tokenizer::new_with_emitter(&self.source[range.clone()], emitter) {
            match token {
                Token::StartTag(tag) => self.enter(&String::from_utf8_lossy(&tag.name), &tag),
                Token::EndTag(tag) => self.leave(&String::from_utf8_lossy(&tag.name)),
                Token::String(text) => {
                    let source = range.start + text.span.start..range.start + text.span.end;
                    self.write(String::from_utf8_lossy(&text).trim_start_matches('\u{feff}'), source);
                }
                _ => {}
            }
        }
    }

    fn enter(&mut self, name: &str, tag: &StartTag<usize>) {
        let is_left_out = is_in(NOT_PROSE, name) || tag.attributes.contains_key(&b"hidden"[..]);
        match &mut self.skipping {
            Some((skipped, open)) => *open += usize::from(skipped == name && !tag.self_closing),
            None if is_left_out && !tag.self_closing && !is_in(VOID, name) => self.skipping = Some((name.into(), 1)),
            None => match name {
                "blockquote" => {
                    self.quotes += 1;
                    self.open("");
                }
                "q" => self.write_mark('“'),
                "sup" => self.raised = true,
                "li" => self.open("- "),
                "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => self.open("# "),
                _ if is_in(BLOCKS, name) => self.open(""),
                _ => {}
            },
        }
    }

    fn leave(&mut self, name: &str) {
        match &mut self.skipping {
            Some((skipped, 1)) if skipped == name => self.skipping = None,
            Some((skipped, open)) => *open -= usize::from(skipped == name),
            None if name == "q" => self.write_mark('”'),
            None if name == "sup" => self.raised = false,
            None if name == "blockquote" || is_in(BLOCKS, name) => {
                self.quotes = self.quotes.saturating_sub(usize::from(name == "blockquote"));
                self.opening = Some("");
            }
            None => {}
        }
    }

    /// A mark that a browser shows and the source does not hold.
    fn write_mark(&mut self, mark: char) {
        if self.opening.take().is_some() {
            self.prose.text += "\n\n";
        }
        self.prose.text.push(mark);
    }
}
