//! A text's sentences, each with the part that it plays there.

use super::clause::nesting;
use super::stance::{disowns_what_follows, is_asserted, takes_back};
use crate::text::{is_bullet, is_emoji, is_foreign, offset, range_of, sentences, tidy, tokens, without_footnotes};
use std::ops::Range;

/// Enough of a paragraph to tell its language.
const SAMPLE_BYTES: usize = 1000;
/// Of a label before a colon, as in "Early life: She was born…"
const LONGEST_LABEL: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The author states it as a fact.
    Asserted,
    Heading,
    /// A question, an opinion, somebody else's word, and so on. It may still tell whom the next "she" means.
    Aside,
    /// One or more sentences that are not English.
    Foreign,
}

#[derive(Debug)]
pub struct Statement {
    /// Without a bullet before it or footnote marks after it.
    pub range: Range<usize>,
    /// On one line, without marks of emphasis or footnotes.
    pub text: String,
    pub role: Role,
}

/// What the sentences so far mean for the next.
#[derive(Default)]
struct Voice {
    in_code: bool,
    in_quotation: bool,
    /// The paragraph is quoted, or follows "They claim:".
    in_quoted_paragraph: bool,
    paragraph_is_foreign: bool,
    /// Under a heading such as "Common myths".
    in_disowned_section: bool,
    /// In the list after "These are false:".
    in_disowned_list: bool,
    /// The last sentence was such a lead-in.
    is_led_in: bool,
    is_item: bool,
}

pub fn statements(text: &str) -> Vec<Statement> {
    let (mut found, mut voice, mut reached) = (Vec::<Statement>::new(), Voice::default(), 0);
    for range in sentences(text) {
        let (gap, written) = (&text[reached..range.start], &text[range.clone()]);
        let opens_line = reached == 0 || gap.contains(['\n', '\r']);
        let opens_paragraph = reached == 0 || gap.matches('\n').count() > 1;
        reached = range.end;
        let fences = written.matches("```").count();
        let is_code = voice.in_code || fences > 0;
        voice.in_code ^= fences % 2 == 1;
        let (mark, body) = without_bullet(written, opens_line);
        if opens_paragraph || (opens_line && !mark.is_empty()) {
            voice.open(mark, &text[range.start..]);
        }
        if is_code || !body.contains(char::is_alphanumeric) {
            continue;
        }
        let range = range_of(text, body);
        let is_heading =
            mark.starts_with('#') || (opens_line && is_bare_heading(body, &text[range.end..]) && !voice.is_item);
        let plain = plain(body);
        let role = voice.hear(&plain, is_heading);
        match found.last_mut() {
            Some(last) if role == Role::Foreign && last.role == Role::Foreign => {
                last.range.end = range.end;
                continue;
            }
            Some(last) if last.role == Role::Asserted && !is_heading && takes_back(&tokens(&plain)) => {
                last.role = Role::Aside
            }
            _ => {}
        }
        found.push(Statement { range, text: without_label(&plain).to_owned(), role });
    }
    found
}

impl Voice {
    /// At a paragraph or an item, which `rest` starts with.
    fn open(&mut self, mark: &str, rest: &str) {
        let sample = &rest[..rest.floor_char_boundary(SAMPLE_BYTES)];
        let paragraph = sample.split("\n\n").next().and_then(|part| part.split("\n\r\n").next()).unwrap_or(sample);
        self.is_item = !mark.is_empty() && !mark.starts_with(['#', '>']);
        self.in_disowned_list = self.is_item && (self.in_disowned_list || self.is_led_in);
        self.in_quoted_paragraph = mark.starts_with('>') || self.is_led_in;
        (self.in_quotation, self.paragraph_is_foreign) = (false, is_foreign(paragraph, false));
    }

    fn hear(&mut self, sentence: &str, is_heading: bool) -> Role {
        let all = tokens(sentence);
        let was_quoted = self.in_quotation;
        // The mark in 5'10" opens nothing.
        for word in all.iter().filter(|word| !word.core.is_empty()) {
            self.in_quotation =
                (self.in_quotation || word.before().contains(['"', '“'])) && !word.after().contains(['"', '”']);
        }
        let is_quoted = was_quoted || self.in_quotation || nesting(&all).iter().all(|&is_nested| is_nested);
        let is_disowned = is_quoted || self.in_quoted_paragraph || self.in_disowned_list || self.is_led_in;
        self.is_led_in = sentence.ends_with(':') && disowns_what_follows(&all);
        if is_foreign(sentence, self.paragraph_is_foreign) {
            Role::Foreign
        } else if is_heading {
            self.in_disowned_section = disowns_what_follows(&all);
            Role::Heading
        } else if is_disowned || self.in_disowned_section || !is_asserted(&all) {
            Role::Aside
        } else {
            Role::Asserted
        }
    }
}

/// The mark that opens a line, and the sentence proper.
fn without_bullet(written: &str, opens_line: bool) -> (&str, &str) {
    let mut body = written.trim_start_matches('\u{feff}');
    let first = body.split_whitespace().next().filter(|word| opens_line && is_bullet(word)).unwrap_or_default();
    body = &body[offset(body, body.trim_start())..][first.len()..];
    (first, without_footnotes(body.trim_start_matches(|c: char| c.is_whitespace() || is_emoji(c))))
}

/// A few words on a line of their own, with no full stop and no verb to speak of.
fn is_bare_heading(body: &str, rest: &str) -> bool {
    let is_alone = rest.trim_start_matches([' ', '\t']).starts_with(['\n', '\r']);
    let is_stopped = body.trim_end_matches(['*', '_', '"', '”', ')']).ends_with(['.', '!', '?', ':']);
    is_alone
        && !is_stopped
        && body.split_whitespace().count() <= 8
        && super::clause::Clause::parse(&plain(body)).is_none()
}

fn plain(body: &str) -> String {
    let mut text = String::new();
    let mut rest = body;
    while let Some(c) = rest.chars().next() {
        rest = &rest[c.len_utf8()..];
        let is_edge = !text.ends_with(char::is_alphanumeric) || !rest.starts_with(char::is_alphanumeric);
        if is_emoji(c) || c == '`' || ("*_".contains(c) && is_edge) {
            continue;
        }
        text.push(c);
        if c != ']' && c != '】' {
            continue;
        }
        // A link keeps its words, and a footnote mark goes.
        match (rest.strip_prefix('(').and_then(|target| target.split_once(')')), text.rfind('[')) {
            (Some((_, after)), Some(opening)) if c == ']' => {
                text.pop();
                text.remove(opening);
                rest = after;
            }
            _ => text.truncate(without_footnotes(&text).len()),
        }
    }
    tidy(&text)
}

fn without_label(sentence: &str) -> &str {
    let is_label =
        |label: &str| label.split(' ').count() <= LONGEST_LABEL && super::clause::Clause::parse(label).is_none();
    match sentence.split_once(": ") {
        // "Star Wars: A New Hope is a film" has none.
        Some((label, rest))
            if is_label(label)
                && (crate::text::opens_with_pronoun(rest)
                    || !label.contains(' ')
                    || label.rsplit(' ').next().is_some_and(|last| last.starts_with(char::is_lowercase))) =>
        {
            rest
        }
        _ => sentence,
    }
}
