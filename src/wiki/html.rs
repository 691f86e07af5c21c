//! The prose of an extract.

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
const NOT_PROSE: [&[u8]; 4] = [b"annotation", b"script", b"style", b"table"];
/// Elements with no end tag.
const VOID: [&[u8]; 6] = [b"br", b"hr", b"img", b"link", b"meta", b"wbr"];
const HIDDEN_CLASSES: [&[u8]; 5] = [b"hatnote", b"mw-empty-elt", b"noexcerpt", b"noprint", b"reference"];

/// Paragraphs with a blank line between them. An exponent is written `10^23`.
pub fn text(html: &str) -> String {
    let mut text = String::new();
    // The element being left out, and how many of its name are open.
    let mut skipping: Option<(Vec<u8>, usize)> = None;
    let mut raised = false;
    for Ok(token) in Tokenizer::new(html) {
        match (token, &mut skipping) {
            (Token::StartTag(tag), Some((name, open))) if **name == **tag.name => *open += 1,
            (Token::EndTag(tag), Some((name, 1))) if **name == **tag.name => skipping = None,
            (Token::EndTag(tag), Some((name, open))) if **name == **tag.name => *open -= 1,
            (_, Some(_)) => {}
            (Token::StartTag(tag), None) if is_hidden(&tag) => skipping = Some((tag.name.to_vec(), 1)),
            (Token::StartTag(tag), None) if BLOCKS.contains(&&tag.name[..]) => text.push_str("\n\n"),
            (Token::EndTag(tag), None) if BLOCKS.contains(&&tag.name[..]) => text.push_str("\n\n"),
            (Token::StartTag(tag), None) => raised |= **tag.name == *b"sup",
            (Token::EndTag(tag), None) => raised &= **tag.name != *b"sup",
            (Token::String(bytes), None) => {
                let part = String::from_utf8_lossy(&bytes);
                // Not the "th" of 19th, nor a footnote's "[1]".
                if std::mem::take(&mut raised) && part.starts_with(|c: char| c.is_ascii_digit() || "-−+".contains(c))
                {
                    text.push('^');
                }
                // As in a browser, any run of white space is one space.
                for c in part.chars() {
                    if !c.is_ascii_whitespace() {
                        text.push(c);
                    } else if !text.ends_with(' ') {
                        text.push(' ');
                    }
                }
            }
            _ => {}
        }
    }
    // What TextExtracts leaves of a pronunciation.
    text.replace("( ", "(").replace("(; ", "(").replace("(, ", "(").replace(" ()", "")
}

fn is_hidden(tag: &StartTag<()>) -> bool {
    let classes = tag.attributes.get(&b"class"[..]).map_or(&[][..], |classes| &classes[..]);
    let hidden = NOT_PROSE.contains(&&tag.name[..])
        || classes.split(|&byte| byte == b' ').any(|class| HIDDEN_CLASSES.contains(&class));
    hidden && !tag.self_closing && !VOID.contains(&&tag.name[..])
}
