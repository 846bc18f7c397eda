//! Parsing and normalisation of the names of columns, genes, samples and series.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::row::Row;
use crate::error::{Error, truncate_text};
use crate::note::Note;

/// Lines in a cell with wrapped text. More indicate rows inside an unclosed quote.
const MAX_NAME_LINES: usize = 3;

/// Converts a header to lower case and removes its spaces and punctuation.
pub(crate) fn normalise_header(header: &[u8]) -> String {
    String::from_utf8_lossy(header)
        .chars()
        .filter(|character| character.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Splits a name into its words and numbers, and returns their byte ranges. A word ends at a
/// digit, at punctuation, and before a capital that follows a lower-case letter.
pub(crate) fn locate_words(name: &str) -> Vec<Range<usize>> {
    let mut words: Vec<Range<usize>> = Vec::new();
    let mut previous = ' ';
    for (start, character) in name.char_indices() {
        let end = start + character.len_utf8();
        let continues_word = previous.is_alphanumeric()
            && previous.is_ascii_digit() == character.is_ascii_digit()
            && !(previous.is_lowercase() && character.is_uppercase());
        match words.last_mut() {
            _ if !character.is_alphanumeric() => {}
            Some(word) if continues_word => word.end = end,
            _ => words.push(start..end),
        }
        previous = character;
    }
    words
}

/// The words and numbers of a name, in lower case.
pub(crate) fn split_words(name: &str) -> Vec<String> {
    let words = locate_words(name).into_iter();
    words.map(|word| name[word].to_lowercase()).collect()
}

/// Whether the normalised `header` is one of `aliases`, which must be normalised.
pub(crate) fn matches_alias(header: &[u8], aliases: &[&str]) -> bool {
    aliases.contains(&normalise_header(header).as_str())
}

/// Whether a spreadsheet would evaluate `text` as a formula. Signed numbers and
/// genotypes such as `+/-` cannot call a function, so they do not count.
pub(crate) fn is_formula(text: &str) -> bool {
    let text = text.trim_start();
    text.starts_with(['=', '@'])
        || text.starts_with(['+', '-'])
            && text.contains(char::is_alphanumeric)
            && text.parse::<f64>().is_err()
}

/// Parses a cell as a name. Removes the `'` that escapes a formula, and joins wrapped lines.
pub(crate) fn parse_name(cell: &[u8], file: &str, line: u64) -> Result<String, Error> {
    let build_error = |expected: &str, advice: &str| {
        let found = truncate_text(&String::from_utf8_lossy(cell));
        let problem = format!("expected {expected}, found {found:?}; {advice}");
        Error::in_row(file, line, problem)
    };
    let Ok(text) = str::from_utf8(cell) else {
        let advice = "save the file as \"CSV UTF-8\" or as a workbook";
        return Err(build_error("UTF-8 text", advice));
    };
    let text = text.trim();
    let text = text
        .strip_prefix('\'')
        .filter(|unescaped| is_formula(unescaped))
        .unwrap_or(text);
    if !text.contains(['\n', '\r']) {
        return Ok(text.to_owned());
    }
    if text.lines().count() > MAX_NAME_LINES || text.contains('\t') {
        let advice = "check for an unclosed quote";
        return Err(build_error("a name on one line", advice));
    }
    Ok(text.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Parses a cell as a name, or returns `None` if it is not a valid one.
#[cfg(feature = "genes")]
pub(crate) fn try_parse_name(cell: &[u8]) -> Option<String> {
    parse_name(cell, "", 0).ok()
}

/// Joins the non-empty cells, each given as a row and a column index, into one name.
pub(crate) fn join_names<'a>(
    cells: impl Iterator<Item = (&'a Row, usize)>,
    file: &str,
) -> Result<String, Error> {
    let parts = cells
        .filter(|(row, column)| !row.cell(*column).is_empty())
        .map(|(row, column)| parse_name(row.cell(column), file, row.line));
    Ok(parts.collect::<Result<Vec<_>, _>>()?.join(" "))
}

/// Returns `name`, or a name such as `row 7` if it is empty.
pub(crate) fn fill_empty_name(name: String, axis: &str, position: u64) -> String {
    if name.is_empty() {
        format!("{axis} {position}")
    } else {
        name
    }
}

/// Appends `.1`, `.2`, … to duplicate names, as R's `make.unique` does. Returns a
/// note about the `entity` (gene, sample or series) if there were duplicates.
pub(crate) fn deduplicate_names(names: &mut [String], entity: &str, file: &str) -> Option<Note> {
    let mut original_names = HashSet::with_capacity(names.len());
    let duplicate_indices: Vec<usize> = (0..names.len())
        .filter(|&index| !original_names.insert(names[index].as_str()))
        .collect();
    let mut last_suffixes: HashMap<&str, usize> = HashMap::new();
    // The loop ends because each failed candidate is a different original name.
    let append_suffix = |&index: &usize| loop {
        let suffix = last_suffixes.entry(&names[index]).or_default();
        *suffix += 1;
        let candidate = format!("{}.{suffix}", names[index]);
        if !original_names.contains(candidate.as_str()) {
            return candidate;
        }
    };
    let new_names: Vec<String> = duplicate_indices.iter().map(append_suffix).collect();
    let message = format!(
        "{} duplicate {entity} name(s) were made unique with a suffix, as in {:?}",
        new_names.len(),
        truncate_text(new_names.first()?)
    );
    for (index, name) in duplicate_indices.into_iter().zip(new_names) {
        names[index] = name;
    }
    Some(Note::for_file(file, message))
}
