//! One row of a table.

use super::number::is_missing;
use crate::error::{Error, format_name_list};

/// The cells of a row, stored contiguously.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Row {
    pub(super) bytes: Vec<u8>,
    /// The end offset of each cell in `bytes`.
    pub(super) cell_ends: Vec<usize>,
    /// The number of the line on which the row starts, counted from 1.
    pub(crate) line: u64,
}

impl Row {
    pub(crate) fn from_cells<'a>(line: u64, cells: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut row = Self {
            line,
            ..Self::default()
        };
        for cell in cells {
            row.bytes.extend_from_slice(cell);
            row.cell_ends.push(row.bytes.len());
        }
        row
    }

    /// The number of cells, including trailing empty ones.
    pub(crate) fn len(&self) -> usize {
        self.cell_ends.len()
    }

    /// The number of cells, excluding trailing empty ones.
    pub(crate) fn trimmed_len(&self) -> usize {
        self.cells()
            .rposition(|cell| !cell.is_empty())
            .map_or(0, |last| last + 1)
    }

    pub(crate) fn count_non_empty(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The heap memory in use, in bytes.
    #[cfg(feature = "genes")]
    pub(crate) fn memory_size(&self) -> usize {
        self.bytes.len() + size_of_val(&self.cell_ends[..])
    }

    /// A cell without surrounding whitespace. It is empty if `column` is out of range.
    #[inline]
    pub(crate) fn cell(&self, column: usize) -> &[u8] {
        let Some(&end) = self.cell_ends.get(column) else {
            return b"";
        };
        let start = if column == 0 {
            0
        } else {
            self.cell_ends[column - 1]
        };
        self.bytes[start..end].trim_ascii()
    }

    pub(crate) fn cells(
        &self,
    ) -> impl DoubleEndedIterator<Item = &[u8]> + ExactSizeIterator + Clone {
        (0..self.len()).map(|column| self.cell(column))
    }

    /// Converts a cell to a string, replacing invalid UTF-8.
    pub(crate) fn format_cell(&self, column: usize) -> String {
        String::from_utf8_lossy(self.cell(column)).into_owned()
    }

    /// Lists the first few cells for a message.
    pub(crate) fn format_cell_list(&self) -> String {
        format_name_list((0..self.trimmed_len()).map(|column| self.format_cell(column)))
    }

    /// Builds the error for a header row that lacks the column `name`.
    pub(crate) fn build_missing_column_error(&self, file: &str, name: &str) -> Error {
        let found = self.format_cell_list();
        let problem = format!("expected a column {name:?}, found {found}");
        Error::in_row(file, self.line, problem)
    }

    /// Whether the row starts with `#`, or with the `!` of a GEO series matrix. A
    /// spreadsheet error value such as `#N/A` or `#NAME?` is not a marker.
    pub(super) fn has_comment_marker(&self) -> bool {
        let first_cell = self.cell(0);
        matches!(first_cell.first(), Some(b'#' | b'!')) && !is_missing(first_cell)
    }

    /// Whether the row has a comment marker, and is not a name such as `#12` followed by values.
    pub(super) fn is_comment(&self) -> bool {
        let starts_with_name = || matches!(self.cell(0), [b'#', next, ..] if !b" #".contains(next));
        let has_value = || (self.cells().skip(1)).any(|cell| cell.iter().any(u8::is_ascii_digit));
        self.has_comment_marker() && !(starts_with_name() && has_value())
    }

    /// Whether the two rows are equal, ignoring trailing empty cells.
    pub(crate) fn has_same_cells(&self, other: &Self) -> bool {
        self.cells()
            .zip(other.cells())
            .all(|(cell, other_cell)| cell == other_cell)
            && self.trimmed_len() == other.trimmed_len()
    }

    /// Returns a copy without the `#` that starts the first cell.
    pub(crate) fn strip_comment_marker(&self) -> Self {
        let first_cell = self.cell(0).strip_prefix(b"#").unwrap_or(self.cell(0));
        let cells = [first_cell].into_iter().chain(self.cells().skip(1));
        Self::from_cells(self.line, cells)
    }

    /// Returns a copy with an empty first cell. This aligns a header from R's
    /// `write.table`, which has no cell above the row names, with its data rows.
    pub(crate) fn prepend_empty_cell(&self) -> Self {
        Self::from_cells(self.line, [&b""[..]].into_iter().chain(self.cells()))
    }
}

/// Whether `column` contains consecutive integers from 0 or from 1.
#[cfg(feature = "genes")]
pub(crate) fn is_row_index(rows: &[&Row], column: usize) -> bool {
    let counts_from = |start: usize| {
        rows.iter()
            .zip(start..)
            .all(|(row, index)| row.cell(column) == index.to_string().as_bytes())
    };
    !rows.is_empty() && (counts_from(0) || counts_from(1))
}
