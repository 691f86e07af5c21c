//! A post as plain words, and whether its author stands behind them.

use crate::text::{Token, is_emoji, is_negation, spaced, tidy, tokens};

/// What opens a post to catch the eye.
const BANNERS: &str =
    "alert breaking confirmed developing exclusive flash in just latest live news photo rt update urgent video watch";
const DENYING: &str = "baseless bogus debunked debunks denied denies deny denying dismiss dismissed dismisses erroneous fake false \
    hoax inaccurate incorrect untrue unfounded wrong";
const DOUBTING: &str = "doubt doubtful doubts skeptical sceptical uncertain unclear unverified";
/// A denial's words around the statement that it denies.
const FRAME: &str = "about are authorities been claim claims completely earlier has have is it it's no not of officials police \
    report reports rumor rumors rumour rumours say says story that the there this to totally true truth was were";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stance {
    Asserts,
    Denies,
    Doubts,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Post {
    /// What it speaks of. For a denial, the statement that is denied.
    pub statement: String,
    pub stance: Stance,
}

fn is_link(word: &Token) -> bool {
    word.written.contains("://") || word.core.starts_with("www.") || word.core.starts_with("pic.twitter.com")
}

fn is_handle(word: &Token) -> bool {
    word.before().ends_with('@')
}

/// As the paper has it: without screen names and hash signs, and with `link` for each URL.
pub fn normalize(post: &str, link: &str) -> String {
    let word = |word: Token| match word {
        _ if is_link(&word) => link.to_owned(),
        _ if is_handle(&word) => String::new(),
        _ => word.written.replace('#', ""),
    };
    tidy(&tokens(post).into_iter().map(word).collect::<Vec<_>>().join(" "))
}

fn plain(post: &str) -> String {
    let post = post.replace(is_emoji, " ").replace("&amp;", "&").replace("&gt;", ">").replace("&lt;", "<");
    let all = tokens(&post);
    let is_credit = |at: usize| all[at].spells("via") && all.get(at + 1).is_some_and(is_handle);
    let kept: Vec<&Token> = (0..all.len())
        .filter(|&at| !is_link(&all[at]) && !is_handle(&all[at]) && !is_credit(at))
        .map(|at| &all[at])
        .collect();
    let is_banner = |word: &&&Token| {
        let is_marked = !word.core.contains(char::is_lowercase) || word.before() == "#" || word.after() == ":";
        word.core.is_empty() || (word.spells(BANNERS) && is_marked) || word.spells("breaking breakingnews")
    };
    let written = |word: &&Token| match word.before().strip_suffix('#') {
        Some(before) => format!("{before}{}{}", spaced(word.core), word.after()),
        None => word.written.to_owned(),
    };
    tidy(&kept.iter().skip_while(is_banner).map(written).collect::<Vec<_>>().join(" "))
}

impl Post {
    pub fn new(post: &str) -> Self {
        let text = plain(post);
        let all = tokens(&text);
        let is_negated = |at: usize| all[at.saturating_sub(2)..at].iter().any(|word| is_negation(&word.lower()));
        let after_negation = |list| (0..all.len()).any(|at| all[at].spells(list) && is_negated(at));
        // "A false passport" and "the wrong way" deny nothing.
        let denies = |at: usize| {
            let is_attribute = at > 0
                && all[at - 1].spells("a the with")
                && all
                    .get(at + 1)
                    .is_some_and(|next| all[at].after().is_empty() && !next.spells(FRAME) && !next.spells("alarm"));
            all[at].spells(DENYING) && !is_attribute && !is_negated(at)
        };
        if (0..all.len()).any(denies) || after_negation("true truth") {
            let is_frame = |word: &Token| {
                word.spells(FRAME) || word.spells(DENYING) || word.core.is_empty() || is_negation(&word.lower())
            };
            let said = all
                .split_inclusive(|word| word.after().contains(['.', ':', '!', '?']) || word.spells(DENYING))
                .map(|part| {
                    let start = part.iter().position(|word| !is_frame(word)).unwrap_or(0);
                    &part[start..part.iter().rposition(|word| !is_frame(word)).map_or(0, |last| last + 1)]
                });
            let said = said.max_by_key(|part| part.len()).unwrap_or_default();
            let statement = said.iter().map(|word| word.written).collect::<Vec<_>>().join(" ");
            return Self { statement: statement.trim_end_matches([',', ':', '?']).to_owned(), stance: Stance::Denies };
        }
        let asks =
            text.split_inclusive(['.', '!', '?']).max_by_key(|part| part.len()).is_some_and(|main| main.ends_with('?'));
        let doubts = asks
            || all.iter().any(|word| word.spells(DOUBTING))
            || after_negation("clear confirm confirmation confirmed sure verified verify");
        Self { stance: if doubts { Stance::Doubts } else { Stance::Asserts }, statement: text }
    }
}
