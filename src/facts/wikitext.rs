//! Facts as an `{{Infobox}}` call, in the numbered labels and data that Wikipedia's template takes.

use super::{Fact, plain_name};
use crate::text::{capitalized, tidy};

/// Whatever a wiki could take for markup becomes an entity.
fn escape(text: &str) -> String {
    let text = tidy(text);
    let escaped = |(at, c): (usize, char)| {
        let is_doubled = "'_~-".contains(c) && (text[..at].ends_with(c) || text[at + 1..].starts_with(c));
        let is_markup =
            "&<>[]{}|=".contains(c) || is_doubled || (at == 0 && "*#:;!".contains(c)) || text[at..].starts_with("://");
        if is_markup { format!("&#{};", u32::from(c)) } else { c.into() }
    };
    text.char_indices().map(escaped).collect()
}

/// The values of one property stand together in `facts`.
pub fn wikitext(facts: &[Fact]) -> String {
    let (mut lines, mut row) = (vec!["{{Infobox".to_owned()], 0);
    for group in facts.chunk_by(|a, b| a.property == b.property) {
        let values = group.iter().map(|fact| escape(&fact.value)).collect::<Vec<_>>().join("<br />");
        let name = plain_name(&group[0].property);
        if name == "name" {
            lines.push(format!("| title = {values}"));
            continue;
        }
        row += 1;
        let label = capitalized(&name);
        lines.extend([format!("| label{row} = {}", escape(&label)), format!("| data{row} = {values}")]);
    }
    lines.join("\n") + "\n}}"
}
