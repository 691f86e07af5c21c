//! The prose of a page's HTML.

use html5gum::{StartTag, Token, Tokenizer};

const BLOCKS: [&[u8]; 16] = [
    b"blockquote",
    b"br",
    b"dd",
    b"div",
    b"dl",
    b"dt",
    b"h1",
    b"h2",
    b"h3",
    b"h4",
    b"h5",
    b"h6",
    b"li",
    b"p",
    b"pre",
    b"tr",
];
const NOT_PROSE: [&[u8]; 5] = [b"annotation", b"figure", b"script", b"style", b"table"];
/// Elements with no end tag.
const VOID: [&[u8]; 6] = [b"br", b"hr", b"img", b"link", b"meta", b"wbr"];
const HIDDEN_CLASSES: &str = "gallery hatnote metadata mw-editsection mw-empty-elt navbox noexcerpt noprint refbegin \
    reference references reflist shortdescription sidebar thumb toc";
/// Sections that list other works, and state nothing about the subject.
const APPENDICES: [&str; 8] =
    ["bibliography", "citations", "external links", "further reading", "notes", "references", "see also", "sources"];

/// Paragraphs with a blank line between them. An exponent is written `10^23`.
pub fn text(html: &str) -> String {
    let mut writer = Writer::default();
    visible(html, is_prose).for_each(|token| writer.write(&token));
    writer.take()
}

/// As [`text`], for what follows the first heading, without the headings and the appendices.
pub fn sections(html: &str) -> String {
    let (mut writer, mut text, mut is_wanted) = (Writer::default(), String::new(), false);
    let is_heading = |name: &[u8]| matches!(name, [b'h', b'1'..=b'6']);
    for token in visible(html, is_prose) {
        match &token {
            Token::StartTag(tag) if is_heading(&tag.name) => text.extend(is_wanted.then_some(writer.take())),
            Token::EndTag(tag) if is_heading(&tag.name) => {
                let heading = writer.take().trim().to_lowercase();
                // A subsection of an appendix is part of it.
                let is_part = tag.name[1] > b'2' && !is_wanted && !text.is_empty();
                is_wanted = !is_part && !APPENDICES.contains(&heading.as_str());
            }
            _ => {}
        }
        writer.write(&token);
    }
    text.extend(is_wanted.then_some(writer.take()));
    text
}

pub(super) fn is_prose(tag: &StartTag<()>) -> bool {
    !NOT_PROSE.contains(&&tag.name[..])
}

/// The tokens of all that a reader sees, without the elements that are not `wanted`.
pub(super) fn visible(html: &str, wanted: impl Fn(&StartTag<()>) -> bool) -> impl Iterator<Item = Token> {
    // The element being left out, and how many of its name are open.
    let mut skipping: Option<(Vec<u8>, usize)> = None;
    let is_left_out = move |tag: &StartTag<()>| {
        (is_hidden(tag) || !wanted(tag)) && !tag.self_closing && !VOID.contains(&&tag.name[..])
    };
    Tokenizer::new(html).map(|Ok(token)| token).filter(move |token| {
        match (token, &mut skipping) {
            (Token::StartTag(tag), Some((name, open))) if **name == **tag.name => *open += 1,
            (Token::EndTag(tag), Some((name, 1))) if **name == **tag.name => skipping = None,
            (Token::EndTag(tag), Some((name, open))) if **name == **tag.name => *open -= 1,
            (_, Some(_)) => {}
            (Token::StartTag(tag), None) if is_left_out(tag) => skipping = Some((tag.name.to_vec(), 1)),
            (_, None) => return true,
        }
        false
    })
}

fn attribute<'a>(tag: &'a StartTag<()>, name: &str) -> &'a str {
    tag.attributes.get(name.as_bytes()).and_then(|value| str::from_utf8(value).ok()).unwrap_or_default()
}

pub(super) fn has_class(tag: &StartTag<()>, class: &str) -> bool {
    attribute(tag, "class").split(' ').any(|found| found == class)
}

fn is_hidden(tag: &StartTag<()>) -> bool {
    let classes = attribute(tag, "class");
    // A formula is hidden behind its picture, and is the only text that there is of it.
    let is_unseen = attribute(tag, "style").replace(' ', "").contains("display:none") && !classes.contains("mwe-math");
    is_unseen || classes.split_whitespace().any(|class| HIDDEN_CLASSES.split(' ').any(|hidden| hidden == class))
}

/// Collects the text of tokens.
#[derive(Default)]
pub(super) struct Writer {
    text: String,
    raised: bool,
}

impl Writer {
    pub fn write(&mut self, token: &Token) {
        match token {
            Token::StartTag(tag) if BLOCKS.contains(&&tag.name[..]) => self.text.push_str("\n\n"),
            Token::EndTag(tag) if BLOCKS.contains(&&tag.name[..]) => self.text.push_str("\n\n"),
            Token::StartTag(tag) => self.raised |= **tag.name == *b"sup",
            Token::EndTag(tag) => self.raised &= **tag.name != *b"sup",
            Token::String(bytes) => {
                let part = String::from_utf8_lossy(bytes);
                // Not the "th" of 19th, nor a footnote's "[1]".
                if std::mem::take(&mut self.raised)
                    && part.starts_with(|c: char| c.is_ascii_digit() || "-−+".contains(c))
                {
                    self.text.push('^');
                }
                // As in a browser, any run of white space is one space.
                for c in part.chars() {
                    if !c.is_ascii_whitespace() {
                        self.text.push(c);
                    } else if !self.text.ends_with(' ') {
                        self.text.push(' ');
                    }
                }
            }
            _ => {}
        }
    }

    /// What was written since the last call.
    pub fn take(&mut self) -> String {
        // What is left of a pronunciation.
        std::mem::take(&mut self.text).replace("( ", "(").replace("(; ", "(").replace("(, ", "(").replace(" ()", "")
    }
}
