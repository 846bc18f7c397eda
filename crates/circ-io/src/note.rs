//! The result of a reader: the data, and notes on how the file was interpreted.

use std::fmt;

use crate::error::format_exclusion_list;
use crate::hint::Hint;

/// Data read from a file, with notes on how the file was interpreted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Loaded<T> {
    /// The data.
    pub data: T,
    /// What the reader excluded, renamed, converted or selected.
    pub notes: Vec<Note>,
    /// The value that the reader used for a setting, whether detected or specified.
    pub settings: Vec<(Hint, String)>,
}

/// The notes and settings that accumulate while a file is read.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct ReadLog {
    pub(crate) file: String,
    pub(crate) notes: Vec<Note>,
    settings: Vec<(Hint, String)>,
}

impl ReadLog {
    pub(crate) fn new(file: &str) -> Self {
        Self {
            file: file.to_owned(),
            ..Self::default()
        }
    }

    /// Adds a note, with the setting that overrides the choice that it reports.
    pub(crate) fn add_note(&mut self, message: impl fmt::Display, hint: impl Into<Option<Hint>>) {
        let note = Note::for_file(&self.file, message).with_hint(hint);
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds the note "`statement`: `names`", unless there are no names.
    pub(crate) fn list_names(
        &mut self,
        statement: &str,
        names: impl IntoIterator<Item = impl AsRef<str>>,
        hint: impl Into<Option<Hint>>,
    ) {
        let name_list = format_exclusion_list(names);
        if !name_list.is_empty() {
            self.add_note(format!("{statement}: {name_list}"), hint);
        }
    }

    pub(crate) fn record_setting(&mut self, setting: Hint, value: impl ToString) {
        self.settings.push((setting, value.to_string()));
    }

    /// Takes over the notes and settings of `loaded`, and returns its data.
    #[cfg(feature = "genes")]
    pub(crate) fn absorb<T>(&mut self, loaded: Loaded<T>) -> T {
        self.notes.extend(loaded.notes);
        self.settings.extend(loaded.settings);
        loaded.data
    }

    pub(crate) fn finish<T>(self, data: T) -> Loaded<T> {
        Loaded {
            data,
            notes: self.notes,
            settings: self.settings,
        }
    }
}

/// A report of something that a reader excluded, renamed, converted or selected.
///
/// Like an error, it displays as one sentence without a final full stop.
///
/// ```
/// # use circ_io::{Input, read_series};
/// let file = Input::from_bytes("a.csv", "time,signal\n0,1\n1,2\n2,3\nMean,2\n");
/// let notes = read_series(file)?.notes;
/// assert_eq!(notes[0].to_string(), "a.csv: the rows from row 5 on have no time and were excluded");
/// assert_eq!(notes[0].hint(), None);
/// # Ok::<(), circ_io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    message: String,
    pub(crate) hint: Option<Hint>,
}

impl Note {
    pub(crate) fn new(message: String) -> Self {
        Self {
            message,
            hint: None,
        }
    }

    pub(crate) fn for_file(file: &str, message: impl fmt::Display) -> Self {
        Self::new(format!("{file}: {message}"))
    }

    pub(crate) fn with_hint(mut self, hint: impl Into<Option<Hint>>) -> Self {
        self.hint = hint.into();
        self
    }

    /// The setting that overrides the reported choice, if there is one.
    pub fn hint(&self) -> Option<Hint> {
        self.hint
    }
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.hint {
            Some(hint) => write!(formatter, "{}; to change this, {hint}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}
