//! The crate's error type, and the formatting of input text in messages.

use crate::hint::Hint;

/// Characters of input text that a message quotes.
const MAX_QUOTED_CHARACTERS: usize = 60;
/// Names that a message lists before it only counts the rest.
const MAX_LISTED_NAMES: usize = 8;
/// The same for a note on excluded rows or columns, which the user needs in order to check them.
const MAX_LISTED_EXCLUSIONS: usize = 40;

/// The reason that a file cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file cannot be opened or decompressed, or exceeds a [limit](crate::limits).
    #[error("{file}: {cause}")]
    Unreadable {
        /// The file name.
        file: String,
        /// The underlying error.
        cause: std::io::Error,
    },
    /// The file as a whole is invalid.
    #[error("{file}: {problem}{}", format_hint(*.hint))]
    Content {
        /// The file name.
        file: String,
        /// What was expected and what was found.
        problem: String,
        /// The setting that resolves the error.
        hint: Option<Hint>,
    },
    /// One row is invalid.
    #[error("{file}, row {row}: {problem}{}", format_hint(*.hint))]
    Row {
        /// The file name.
        file: String,
        /// The line number, counted from 1.
        row: u64,
        /// What was expected and what was found.
        problem: String,
        /// The setting that resolves the error.
        hint: Option<Hint>,
    },
    /// One cell is invalid.
    #[error(
        "{file}, row {row}, column {column:?}: expected {expected}, found {found:?}{}",
        format_hint(*.hint)
    )]
    Cell {
        /// The file name.
        file: String,
        /// The line number, counted from 1.
        row: u64,
        /// The column header.
        column: String,
        /// A description of the valid values.
        expected: String,
        /// The content of the cell.
        found: String,
        /// The setting that resolves the error.
        hint: Option<Hint>,
    },
    /// A column of the sample sheet was requested, but no sample sheet was given.
    #[cfg(feature = "genes")]
    #[error(
        "expected a sample sheet with the column {column:?}, but none was given; {}",
        Hint::SampleSheet
    )]
    MissingSampleSheet {
        /// The requested column.
        column: String,
    },
    /// The files were read, but do not form a valid study.
    #[cfg(feature = "genes")]
    #[error(transparent)]
    Study(#[from] circ_cosinor::Error),
}

impl Error {
    /// The setting that resolves the error, if there is one.
    pub fn hint(&self) -> Option<Hint> {
        match self {
            Self::Content { hint, .. } | Self::Row { hint, .. } | Self::Cell { hint, .. } => *hint,
            Self::Unreadable { .. } => None,
            #[cfg(feature = "genes")]
            Self::MissingSampleSheet { .. } => Some(Hint::SampleSheet),
            #[cfg(feature = "genes")]
            Self::Study(_) => None,
        }
    }

    pub(crate) fn from_io(file: &str, cause: std::io::Error) -> Self {
        Self::Unreadable {
            file: file.to_owned(),
            cause,
        }
    }

    pub(crate) fn in_file(file: &str, problem: impl ToString) -> Self {
        Self::Content {
            file: file.to_owned(),
            problem: problem.to_string(),
            hint: None,
        }
    }

    pub(crate) fn in_row(file: &str, row: u64, problem: impl ToString) -> Self {
        Self::Row {
            file: file.to_owned(),
            row,
            problem: problem.to_string(),
            hint: None,
        }
    }

    pub(crate) fn in_cell(
        file: &str,
        row: u64,
        column: &str,
        expected: Expected,
        found: &[u8],
    ) -> Self {
        Self::Cell {
            file: file.to_owned(),
            row,
            column: truncate_text(column),
            expected: expected.description().to_owned(),
            found: truncate_text(&String::from_utf8_lossy(found)),
            hint: matches!(
                expected,
                Expected::UnambiguousNumber | Expected::DecimalPoint | Expected::DecimalComma
            )
            .then_some(Hint::Decimal),
        }
    }

    /// Sets the hint of an error from [`Self::in_file`] or [`Self::in_row`].
    pub(crate) fn with_hint(mut self, new_hint: impl Into<Option<Hint>>) -> Self {
        if let Self::Content { hint, .. } | Self::Row { hint, .. } = &mut self {
            *hint = new_hint.into();
        }
        self
    }
}

/// The cause of an error, from code that does not know the file.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Problem {
    pub(crate) description: String,
    pub(crate) hint: Option<Hint>,
}

impl Problem {
    pub(crate) fn new(description: impl ToString, hint: impl Into<Option<Hint>>) -> Self {
        Self {
            description: description.to_string(),
            hint: hint.into(),
        }
    }

    /// Prefixes the description with the part of the file that it concerns.
    pub(crate) fn add_context(self, context: &str) -> Self {
        Self::new(format!("{context}: {}", self.description), self.hint)
    }

    pub(crate) fn into_error(self, file: &str) -> Error {
        Error::in_file(file, self.description).with_hint(self.hint)
    }
}

/// The kind of value that a cell parser expected and did not find.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    Number,
    DecimalPoint,
    DecimalComma,
    UnambiguousNumber,
    Time,
    Boolean,
    Label,
}

impl Expected {
    pub(crate) fn description(self) -> &'static str {
        match self {
            Self::Number => "a finite number or a missing value such as NA",
            Self::DecimalPoint => "a decimal point, as in the file's other numbers",
            Self::DecimalComma => "a decimal comma, as in the file's other numbers",
            Self::UnambiguousNumber => "an unambiguous number",
            Self::Time => "a time such as 14.5, ZT4, 14:30, 2:30 PM or 2024-03-01 14:30",
            Self::Boolean => "1 or 0",
            Self::Label => "a label",
        }
    }
}

fn format_hint(hint: Option<Hint>) -> String {
    hint.map_or_default(|hint| format!("; {hint}"))
}

/// Truncates input text to [`MAX_QUOTED_CHARACTERS`] for use in a message.
pub(crate) fn truncate_text(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Quotes the first [`MAX_LISTED_NAMES`] names and counts the rest.
pub(crate) fn format_name_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    quote_names(names, MAX_LISTED_NAMES)
}

/// Quotes the first [`MAX_LISTED_EXCLUSIONS`] names and counts the rest.
pub(crate) fn format_exclusion_list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    quote_names(names, MAX_LISTED_EXCLUSIONS)
}

fn quote_names(names: impl IntoIterator<Item = impl AsRef<str>>, max_count: usize) -> String {
    let mut names = names.into_iter();
    let quoted_names: Vec<String> = names
        .by_ref()
        .take(max_count)
        .map(|name| format!("{:?}", truncate_text(name.as_ref())))
        .collect();
    let list = quoted_names.join(", ");
    match names.count() {
        0 => list,
        remaining_count => format!("{list} and {remaining_count} more"),
    }
}
