//! The closed classes of English words, and the common verbs whose form does not give them away.

use super::{Token, is_in};

pub const BE: &str = "are aren't is isn't was wasn't were weren't";
pub const AUXILIARIES: &str = "can cannot can't could did didn't do does doesn't don't had hadn't has hasn't have haven't \
    may might must shall should will won't would";
const PAST: &str = "arose ate beat became began blew bore bought broke brought built caught came cast chose cut dealt drew \
    drank drove dug fed fell felt fled flew fought found gave got grew held hid hit hung kept knew laid lay led left lent \
    lit lost made meant met overcame oversaw overthrew paid put quit ran read rebuilt rode rose said sang sank sat saw sent \
    set shot shut slew sold sought spent split spoke spread stole stood struck swam swept taught thought threw told took \
    tore understood undertook underwent went withdrew woke won wore wrote";
/// Participles that are not also a past tense.
const PARTICIPLES: &str =
    "begun born chosen done drawn driven flown given grown known seen shown spoken sung taken written";
/// Verbs that plural subjects often have, as in "Bats eat insects".
const PRESENT: &str = "belong boil border breathe carry cause come consist contain cover eat feed flow fly form freeze grow \
    include lay lie live make mean melt occur orbit produce reach remain run sleep speak stand take travel use weigh";
pub const PREPOSITIONS: &str = "about above across after against along alongside amid among around as at before behind below \
    beside between beyond by despite during following for from in inside into like near of off on outside over since \
    through throughout to toward towards under unlike until upon via with within without";
pub const SUBORDINATORS: &str = "after although as because before once since though until when whereas while whilst";
pub const DETERMINERS: &str = "a an her his its the their";
/// They open a subject that names nothing in particular.
pub const VAGUE: &str = "a all an another any anyone both each either everyone everything few here many most much neither no \
    nobody none nothing one other others several some someone something such that there these this those what which who";
pub const ADVERBS: &str = "afterward afterwards again already also always and but even first furthermore however indeed instead \
    just later meanwhile moreover never nevertheless next now often once only overall sometimes soon still then thereafter \
    therefore thus today together yet so";
/// Somebody who stands in a relation to somebody else.
pub const KIN: &str = "aunt brother child colleague cousin daughter father friend granddaughter grandfather grandmother \
    grandson husband mentor mother nephew niece partner predecessor rival sister son student successor teacher uncle \
    widow wife";

pub fn is_adverb(token: &Token) -> bool {
    let is_noun = is_in("ally assembly family fly july italy monopoly rally supply", &token.lower());
    token.is(ADVERBS) || (token.core.ends_with("ly") && !token.is_capital() && !is_noun)
}

/// `word` is in lower case.
fn has_past_ending(word: &str) -> bool {
    (word.len() > 3 && word.ends_with("ed") && !word.ends_with("eed") && !is_in("hundred sacred shed", word))
        || is_in("agreed freed", word)
}

/// `word` is in lower case.
pub fn is_participle(word: &str) -> bool {
    has_past_ending(word) || is_in(PARTICIPLES, word) || is_in("built held led made set shot sold", word)
}

pub fn is_past(token: &Token) -> bool {
    !token.is_capital() && (token.is(PAST) || has_past_ending(token.core))
}

pub fn is_auxiliary(token: &Token) -> bool {
    token.is(BE) || token.is(AUXILIARIES)
}

/// Whether `token` is a verb with a tense, given the word before it.
pub fn is_finite(before: &Token, token: &Token) -> bool {
    if is_auxiliary(token) {
        return true;
    }
    if token.is_capital() || before.spells(DETERMINERS) || before.is_possessive() || before.spells(PREPOSITIONS) {
        return false;
    }
    let singular = token.core.strip_suffix('s').filter(|stem| stem.len() > 2 && !stem.ends_with(['s', 'u', 'i']));
    let follows_subject =
        before.is_capital() || before.is("he it she") || is_adverb(before) || before.after().contains([')', ',']);
    is_past(token)
        || (token.is(PRESENT) && (before.core.ends_with('s') || before.spells("they")))
        || singular.is_some_and(|stem| {
            is_in(PRESENT, stem) || (follows_subject && !token.is(PREPOSITIONS) && !is_adverb(token))
        })
}
