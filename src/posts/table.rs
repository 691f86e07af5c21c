//! Rows of named columns, from CSV or JSON Lines.

use crate::error::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde_json::Value;
use std::collections::BTreeMap;

/// A file's name, for messages, and its text.
#[derive(Deserialize)]
pub struct File {
    pub name: String,
    pub text: String,
}

pub struct Row<'a> {
    file: &'a str,
    pub line: usize,
    /// By their names in lower case.
    cells: BTreeMap<String, String>,
}

fn error_at(file: &str, line: usize, reason: impl std::fmt::Display) -> Error {
    ErrorKind::InvalidInput.because(format!("{file}, line {line}: {reason}"))
}

impl File {
    /// JSON Lines if it starts with `{`. Otherwise CSV with a header, whose separator is a comma, a semicolon or a tab.
    pub fn rows(&self) -> Result<Vec<Row<'_>>> {
        let text = self.text.trim_start_matches('\u{feff}');
        let rows = if text.trim_start().starts_with('{') { self.json_rows(text) } else { self.csv_rows(text) }?;
        if rows.is_empty() {
            return Err(ErrorKind::InvalidInput.because(format!("{} has no rows.", self.name)));
        }
        Ok(rows)
    }

    fn row(&self, line: usize, cells: impl Iterator<Item = (String, String)>) -> Row<'_> {
        let cells = cells.map(|(name, cell)| (name.trim().to_lowercase(), cell.trim().to_owned())).collect();
        Row { file: &self.name, line, cells }
    }

    fn json_rows(&self, text: &str) -> Result<Vec<Row<'_>>> {
        let row = |(line, json): (usize, &str)| {
            let fields: BTreeMap<String, Value> = serde_json::from_str(json).map_err(|error| {
                error_at(&self.name, line, format!("it is not a JSON object (column {}).", error.column()))
            })?;
            let cell = |value: Value| match value {
                Value::String(text) => text,
                Value::Null => String::new(),
                other => other.to_string(),
            };
            Ok(self.row(line, fields.into_iter().map(|(name, value)| (name, cell(value)))))
        };
        (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).map(row).collect()
    }

    fn csv_rows(&self, text: &str) -> Result<Vec<Row<'_>>> {
        let header = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let separator =
            (*b";\t,").into_iter().max_by_key(|&separator| header.bytes().filter(|&byte| byte == separator).count());
        let mut reader = csv::ReaderBuilder::new();
        let reader =
            reader.delimiter(separator.unwrap_or(b',')).has_headers(false).flexible(true).from_reader(text.as_bytes());
        let (mut rows, mut names, mut line, mut counted) = (Vec::new(), None::<csv::StringRecord>, 1, 0);
        for record in reader.into_records() {
            let record = record.map_err(|error| error_at(&self.name, line, error))?;
            // The reader's own count leaves out the blank lines before a record.
            let start = record.position().map_or(counted, |position| position.byte() as usize);
            let start = text.len() - text[start..].trim_start_matches(['\r', '\n']).len();
            line += text[counted..start].matches('\n').count();
            counted = start;
            match &names {
                _ if record.iter().all(|cell| cell.trim().is_empty()) => {}
                None => names = Some(record),
                Some(names) if names.len() == record.len() => {
                    rows.push(self.row(line, names.iter().zip(&record).map(|(name, cell)| (name.into(), cell.into()))));
                }
                Some(names) => {
                    let reason = format!("it has {} cells, and the header has {}.", record.len(), names.len());
                    return Err(error_at(&self.name, line, reason));
                }
            }
        }
        Ok(rows)
    }
}

impl Row<'_> {
    pub fn error(&self, reason: impl std::fmt::Display) -> Error {
        error_at(self.file, self.line, reason)
    }

    /// The cell of the first of these columns that there is.
    pub fn optional(&self, columns: &[&str]) -> Option<&str> {
        columns.iter().find_map(|column| self.cells.get(&column.to_lowercase())).map(String::as_str)
    }

    pub fn required(&self, columns: &[&str]) -> Result<&str> {
        match self.optional(columns) {
            Some("") => Err(self.error(format!("\"{}\" is empty.", columns[0]))),
            Some(cell) => Ok(cell),
            None => {
                let known = self.cells.keys().map(|name| format!("\"{name}\"")).collect::<Vec<_>>().join(", ");
                Err(self.error(format!("there is no column \"{}\". The columns are {known}.", columns[0])))
            }
        }
    }
}
