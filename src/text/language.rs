//! Tells English from other languages. Names mislead a detector on one sentence, so small words come first.

use super::lexicon::is_past;
use super::{is_in, tokens};
use whatlang::{Lang, Script, detect};

/// Words that few other languages have.
const ENGLISH: &str = "about after and are be been born but by from had has have his it its of she that the their they this \
    were which who with";
/// And words that English has only in names.
const FOREIGN: &str = "adalah auf con dan das dans dei della dem den der des die een ein eine el em en er es est está et \
    ett fue foi för het il im ist jest la le les los mit na nel né née och og oli op par pour que se się sont um uma un \
    una und une van var ve von werd wurde y yang é è était";

/// `within_foreign` tells that the paragraph around it is not English.
pub fn is_foreign(text: &str, within_foreign: bool) -> bool {
    let words = tokens(text);
    let count = |list| words.iter().filter(|word| is_in(list, word.core)).count();
    let verbs = words.iter().filter(|word| word.core.len() > 3 && is_past(word)).count();
    let (english, foreign) = (count(ENGLISH) + 2 * verbs + usize::from(text.starts_with("The ")), count(FOREIGN));
    if english > foreign && english * 20 >= words.len() {
        return false;
    }
    detect(text).is_some_and(|found| {
        let plain = words.iter().filter(|word| word.core.starts_with(char::is_lowercase)).count();
        let has_english_verb = count("is was") > 0 && foreign == 0;
        let is_telling = within_foreign || (foreign > english && plain >= 2) || (found.is_reliable() && plain >= 4);
        !has_english_verb && (found.script() != Script::Latin || (found.lang() != Lang::Eng && is_telling))
    })
}
