//! An infobox's rows as sentences, in the form that the models were trained on: "Total length: 310 m (1,020 ft)."

use super::html::{Writer, has_class, is_prose, visible};
use crate::text::tidy;
use html5gum::Token;

/// Later items of a longer list are left out, so that the models can read the row whole.
const LONGEST_VALUE_BYTES: usize = 400;

pub fn rows(html: &str) -> Vec<String> {
    let (mut rows, mut writer) = (Vec::new(), Writer::default());
    // The last label that heads a group, and the cells of the row so far.
    let (mut group, mut label, mut cells) = (String::new(), String::new(), Vec::new());
    let mut open_tables = 0usize;
    for token in visible(html, |tag| is_prose(tag) || **tag.name == *b"table") {
        match &token {
            Token::StartTag(tag) if **tag.name == *b"table" => {
                open_tables += usize::from(open_tables > 0 || has_class(tag, "infobox"));
            }
            _ if open_tables == 0 => {}
            Token::StartTag(tag) if matches!(&tag.name[..], b"th" | b"td") => drop(writer.take()),
            Token::EndTag(tag) => match &tag.name[..] {
                b"table" => open_tables -= 1,
                b"th" => label = tidy(&writer.take()),
                b"td" => cells.push(writer.take()),
                b"tr" => rows.extend(row(&mut group, &std::mem::take(&mut label), &std::mem::take(&mut cells))),
                _ => writer.write(&token),
            },
            _ => writer.write(&token),
        }
    }
    rows
}

/// "• Total" means nothing without the "Area" above it.
fn row(group: &mut String, label: &str, cells: &[String]) -> Option<String> {
    let label = match label.strip_prefix('•') {
        Some(part) => format!("{group}, {}", part.trim()),
        None if label.is_empty() => return None,
        None => {
            label.clone_into(group);
            label.to_owned()
        }
    };
    let mut value = String::new();
    for item in cells.iter().flat_map(|cell| cell.split("\n\n")).map(tidy).filter(|item| !item.is_empty()) {
        if value.len() + item.len() > LONGEST_VALUE_BYTES {
            break;
        }
        if !value.is_empty() {
            value += if item.starts_with('(') || value.ends_with([',', ':', ';']) { " " } else { ", " };
        }
        value += &item;
    }
    (!value.is_empty()).then(|| format!("{}: {}.", label.trim_end_matches(':'), value.trim_end_matches('.')))
}
