//! Whether a sentence is a statement of fact that its author stands behind.
//!
//! In doubt it is not: a claim that is skipped costs less than a flag on one that the author never made.

use super::clause::nesting;
use crate::text::{Token, is_in, is_negation, is_stop_word};

const PERSONAL: &str =
    "i i'd i'll i'm i've let's me my our ours us we we'll we're we've you you'll you're you've your yours";
const IMPERATIVES: &str = "add ask assume call check choose click consider contact do don't download enter find follow get go \
    imagine install join keep learn let listen look make note open picture please pretend read remember run say see select \
    send share sign subscribe suppose take tap tell think try use visit watch write";
const HYPOTHETICAL: &str = "could hypothetically if may maybe might must perhaps possibly presumably probably shall should \
    supposing unless whether will won't would wouldn't";
const OPINIONS: &str = "amazing arguably awesome awful beautiful boring breathtaking brilliant delicious delightful \
    disappointing dreadful fantastic favorite favourite finest frankly gorgeous greatest honestly hopefully horrible lovely \
    masterpiece overrated ridiculous stunning stupid terrible ugly underrated wonderful worst";
const BOILERPLATE: &str = "advertisement cookies copyright javascript newsletter subscribe unsubscribe";
const REPORTING: &str = "according alleged allegedly alleges apparently argue argued argues assert asserted asserts assume \
    assumed assumes assumption belief believe believed believes claim claimed claiming claims contend contended contends \
    heard idea imagined insist insisted insists legend maintain maintained maintains notion purportedly reportedly said \
    say saying says speculated suggest suggested suggests supposed supposedly tell tells think thinks thought told tweeted";
/// These report only with "that" after them.
const REPORTING_THAT: &str = "announced answered declared explained hold holds learn learned learnt read replied report \
    reported reports state stated states taught teach theory write writes wrote";
const DENYING: &str = "debunked denied denies deny disproved disproven erroneous erroneously error errors fake fallacy false \
    falsehood falsehoods falsely hoax hoaxes inaccurate inaccurately incorrect incorrectly misconception misconceptions \
    misinformation misreported mistake mistaken mistakenly mistakes myth myths nonsense refuted rumor rumored rumors rumour \
    rumoured rumours untrue wrong wrongly";
/// What happens in these need not have happened.
const FICTIONS: &str = "book episode fiction film game movie novel play series show story tale universe";

/// The words that are the author's own, outside names and quotations, in lower case.
fn own_words(tokens: &[Token]) -> Vec<String> {
    let is_own = |&(at, (word, is_nested)): &(usize, (&Token, bool))| {
        let is_named = tokens.get(at + 1).is_some_and(Token::is_capital) && word.after().is_empty();
        let is_shouted = word.core.len() > 3 && !word.core.contains(char::is_lowercase);
        let is_pronoun = word.core == "I"
            && (at == 0
                || !tokens[at - 1].is_capital()
                || is_stop_word(&tokens[at - 1].lower())
                || tokens[at - 1].has_comma());
        let is_quoted = is_nested && tokens.iter().any(|word| word.written.contains(['"', '“']));
        let opens = at == 0 && (!is_named || word.spells("if imagine suppose"));
        !is_quoted
            && (!word.is_capital()
                || opens
                || is_shouted
                || is_pronoun
                || word.written.starts_with("I'")
                || word.after() == ":")
    };
    tokens.iter().zip(nesting(tokens)).enumerate().filter(is_own).map(|(_, (word, _))| word.lower()).collect()
}

fn has(words: &[String], list: &str) -> bool {
    words.iter().any(|word| is_in(list, word))
}

fn has_pair(words: &[String], first: &str, second: &str) -> bool {
    words.windows(2).any(|pair| has(&pair[..1], first) && has(&pair[1..], second))
}

/// Whether it calls something false, or gives it as somebody else's word.
fn reports(words: &[String]) -> bool {
    // "Contrary to popular belief, …" is the author's own word.
    let words = if has_pair(words, "contrary", "to") { &words[words.len().min(4)..] } else { words };
    let is_negated = words.iter().any(|word| is_negation(word));
    has(words, REPORTING)
        || has(words, DENYING)
        || has_pair(words, REPORTING_THAT, "that")
        || has_pair(words, "a the", "lie")
        || (is_negated && has(words, "case evidence proof true truth"))
}

pub fn is_asserted(tokens: &[Token]) -> bool {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return false };
    let words = own_words(tokens);
    let is_question = last.after().contains('?') && !last.after().contains(['"', '”']);
    let is_order = first.spells(IMPERATIVES) && !tokens.get(1).is_some_and(|next| next.is("is was of"));
    let is_praise =
        words.iter().enumerate().any(|(at, word)| word == "best" && !has(&words[at + 1..], "known selling"));
    let is_fiction = first.spells("in") && tokens.iter().take(5).any(|word| word.is(FICTIONS) && word.has_comma());
    let is_notice = tokens.iter().any(|word| word.written.contains('©')) || has_pair(&words, "rights", "reserved");
    let is_unfinished = last.after().ends_with(':') || last.after().contains(['…']) || last.after().contains("...");
    let is_other =
        is_question || is_order || is_praise || is_fiction || is_notice || is_unfinished || first.spells("had were");
    !is_other
        && !reports(&words)
        && ![PERSONAL, HYPOTHETICAL, OPINIONS, BOILERPLATE].iter().any(|list| has(&words, list))
}

/// Whether a heading, or a sentence that leads into a list, says that what follows is not the author's own.
pub fn disowns_what_follows(tokens: &[Token]) -> bool {
    let words: Vec<String> = tokens.iter().map(Token::lower).collect();
    reports(&words) || has(&words, "example examples fiction imagine lies quiz suppose")
}

/// Whether the sentence takes back the one before it: "That is a myth.", "Wrong!", "In fact, …"
pub fn takes_back(tokens: &[Token]) -> bool {
    let words: Vec<String> = tokens.iter().map(Token::lower).collect();
    let opening = &words[..words.len().min(2)];
    let is_negated = words.iter().any(|word| is_negation(word));
    let points_back = has(opening, "but except however neither none that these this those")
        || (words.len() <= 8 && !has(&words[1.min(words.len())..], "that"));
    let is_denial = has(&words, DENYING)
        || has_pair(&words, "a", "lie")
        || (is_negated && has(&words, "case exactly quite really so true"));
    let is_retort = words.len() <= 4
        && ([words.first(), words.last()].into_iter().flatten().any(|word| is_negation(word))
            || has(&words, "kidding nope"))
        && tokens.iter().skip(1).all(|word| !word.is_capital());
    (points_back && is_denial)
        || is_retort
        || has(&words[..words.len().min(1)], "actually nope")
        || has_pair(opening, "in", "fact reality truth")
        || has_pair(opening, "or", "so")
        || (has(opening, "so that") && has(&words, REPORTING))
}
