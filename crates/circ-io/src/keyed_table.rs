//! Small tables whose columns are accessed by name, and lists of names.

use crate::error::{Error, Expected};
use crate::note::{Loaded, Note};
use crate::source::input::Input;
use crate::source::limits;
use crate::text::identifiers::{matches_alias, normalise_header, parse_name};
use crate::text::number::{NumberFormat, is_missing};
use crate::text::row::Row;
use crate::text::row_reader::RowReader;

/// Normalised headers of a list. R's `write.csv` writes `x` above a vector.
const LIST_HEADERS: [&str; 9] = [
    "gene",
    "genes",
    "geneid",
    "genename",
    "genesymbol",
    "symbol",
    "name",
    "id",
    "x",
];
/// Rows that are searched for one to quote when the header is missing.
const QUOTED_ROW_SEARCH_COUNT: usize = 5;

/// A small table whose columns are accessed by name, ignoring letter case and punctuation.
///
/// ```
/// # use circ_io::{Input, read_records};
/// let file = Input::from_bytes("known.csv", "Gene,Shape\nPer1,1\nActb,0\n");
/// let table = read_records(file, "gene")?;
/// assert_eq!(table.texts("gene")?, ["Per1", "Actb"]);
/// assert_eq!(table.flags("shape")?, [Some(true), Some(false)]);
/// # Ok::<(), circ_io::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Records {
    pub(crate) file: String,
    pub(crate) header: Row,
    pub(crate) rows: Vec<Row>,
    pub(crate) number_format: NumberFormat,
    pub(crate) notes: Vec<Note>,
}

/// Reads a table whose header is the first row that contains the name `column`.
///
/// # Errors
///
/// If the file cannot be read, has no such row, or has a row longer than the header.
pub fn read_records(input: impl Into<Input>, column: &str) -> Result<Records, Error> {
    let key = normalise_header(column.as_bytes());
    let score_header =
        |row: &Row| usize::from(row.cells().any(|cell| normalise_header(cell) == key));
    let expected_columns = format!("a column {column:?}");
    Records::read(&input.into(), &expected_columns, score_header)
}

/// Reads one name per line, or the first column of a table. A header such as
/// `gene` or `symbol` is skipped.
///
/// ```
/// # use circ_io::{Input, read_list};
/// assert_eq!(read_list(Input::from_bytes("clock.txt", "gene\nPer1\n\nDbp\n"))?, ["Per1", "Dbp"]);
/// # Ok::<(), circ_io::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read or contains no name.
pub fn read_list(input: impl Into<Input>) -> Result<Vec<String>, Error> {
    let mut reader = RowReader::open(&input.into(), limits::SMALL_FILE_BYTES)?;
    let is_single_row = reader.preview_rows().count() == 1;
    // R's write.csv puts the row index in the first column.
    let has_row_index = (1_u32..)
        .zip(reader.preview_rows().skip(1))
        .all(|(index, row)| row.len() > 1 && row.format_cell(0) == index.to_string());
    let name_column = if has_row_index {
        1
    } else {
        reader.first_column
    };
    let mut names = Vec::new();
    let mut row = Row::default();
    while reader.read_row(&mut row)? {
        let columns = if is_single_row {
            0..row.len()
        } else {
            name_column..name_column + 1
        };
        for cell in columns.map(|column| row.cell(column)) {
            let is_header = names.is_empty() && matches_alias(cell, &LIST_HEADERS);
            if !cell.is_empty() && !is_header {
                names.push(parse_name(cell, &reader.file, row.line)?);
            }
        }
        reader.check_size_limits("names", names.len(), 0)?;
    }
    if names.is_empty() {
        return Err(reader.build_error("expected one name per line, found none"));
    }
    Ok(names)
}

impl Records {
    /// Reads a table whose header is the first row with the highest positive
    /// `score_header`. `expected_columns` describes the header in the error if there is none.
    pub(crate) fn read(
        input: &Input,
        expected_columns: &str,
        score_header: impl Fn(&Row) -> usize,
    ) -> Result<Self, Error> {
        let mut reader = RowReader::open(input, limits::SMALL_FILE_BYTES)?;
        let original_header = read_header(&mut reader, expected_columns, score_header)?;
        let header = if reader.lacks_row_name_header(&original_header) {
            original_header.prepend_empty_cell()
        } else {
            original_header.clone()
        };
        let mut rows = Vec::new();
        let mut row = Row::default();
        while reader.read_row(&mut row)? {
            reader.check_row_length(&row, header.len())?;
            reader.check_size_limits("rows", rows.len() + 1, 0)?;
            if row.has_same_cells(&original_header) {
                reader.record_skipped_row(&row);
            } else {
                rows.push(row.clone());
            }
        }
        let number_format = reader.detect_number_format(rows.iter().flat_map(Row::cells));
        let file = reader.file.clone();
        let Loaded { notes, .. } = reader.finish(());
        Ok(Self {
            file,
            header,
            rows,
            number_format,
            notes,
        })
    }

    /// Notes on the rows that were skipped and the worksheet that was selected.
    pub fn notes(&self) -> &[Note] {
        &self.notes
    }

    /// Whether the table has a column of this name.
    pub fn has_column(&self, column: &str) -> bool {
        !matches!(self.find_column(column), Ok(None))
    }

    /// The cells of a column as strings. An empty cell gives an empty string.
    ///
    /// # Errors
    ///
    /// If there is no such column, or a cell is not valid UTF-8.
    pub fn texts(&self, column: &str) -> Result<Vec<String>, Error> {
        let column = self.require_column(column)?;
        self.rows
            .iter()
            .map(|row| parse_name(row.cell(column), &self.file, row.line))
            .collect()
    }

    /// The cells of a column as numbers. A missing value gives NaN.
    ///
    /// # Errors
    ///
    /// If there is no such column, or a cell is not a number.
    pub fn numbers(&self, column: &str) -> Result<Vec<f64>, Error> {
        let column = self.require_column(column)?;
        self.parse_column(column, |cell| self.number_format.parse_cell(cell))
    }

    /// The cells of a column as booleans: `1` and `0`, `TRUE` and `FALSE`, or `yes` and
    /// `no`. A missing value gives `None`.
    ///
    /// # Errors
    ///
    /// If there is no such column, or a cell has any other value.
    pub fn flags(&self, column: &str) -> Result<Vec<Option<bool>>, Error> {
        self.parse_column(self.require_column(column)?, |cell| {
            let word = normalise_header(cell);
            match (word.as_str(), self.number_format.parse_cell(cell)) {
                ("true" | "t" | "yes" | "y", _) | (_, Ok(1.0)) => Ok(Some(true)),
                ("false" | "f" | "no" | "n", _) | (_, Ok(0.0)) => Ok(Some(false)),
                _ if is_missing(cell) => Ok(None),
                _ => Err(Expected::Boolean),
            }
        })
    }

    /// Applies `parse_cell` to each cell of a column, and adds the cell's location to an error.
    pub(crate) fn parse_column<T>(
        &self,
        column: usize,
        mut parse_cell: impl FnMut(&[u8]) -> Result<T, Expected>,
    ) -> Result<Vec<T>, Error> {
        let parse_row = |row: &Row| {
            let cell = row.cell(column);
            parse_cell(cell).map_err(|expected| {
                let column_name = self.header.format_cell(column);
                Error::in_cell(&self.file, row.line, &column_name, expected, cell)
            })
        };
        self.rows.iter().map(parse_row).collect()
    }

    /// Finds the index of the column with exactly this name, or else with the same
    /// normalised name. Several matching columns are an error unless they are identical.
    pub(crate) fn find_column(&self, name: &str) -> Result<Option<usize>, Error> {
        let key = normalise_header(name.as_bytes());
        let mut matches: Vec<usize> = (0..self.header.len())
            .filter(|&column| normalise_header(self.header.cell(column)) == key)
            .collect();
        let is_exact_match = |&column: &usize| self.header.cell(column) == name.as_bytes();
        if matches.iter().any(is_exact_match) {
            matches.retain(is_exact_match);
        }
        let Some((&first_match, other_matches)) = matches.split_first() else {
            return Ok(None);
        };
        let differs_from_first = |&column: &usize| {
            self.rows
                .iter()
                .any(|row| row.cell(column) != row.cell(first_match))
        };
        if other_matches.iter().any(differs_from_first) {
            let problem = format!(
                "expected one column {name:?}, found {} with different values",
                matches.len()
            );
            return Err(Error::in_row(&self.file, self.header.line, problem));
        }
        Ok(Some(first_match))
    }

    pub(crate) fn require_column(&self, name: &str) -> Result<usize, Error> {
        self.find_column(name)?
            .ok_or_else(|| self.header.build_missing_column_error(&self.file, name))
    }
}

/// Consumes the rows up to and including the header, and returns the header. Among rows
/// with equal scores it prefers a non-comment, then a row of several cells, then the first.
fn read_header(
    reader: &mut RowReader,
    expected_columns: &str,
    score_header: impl Fn(&Row) -> usize,
) -> Result<Row, Error> {
    let best_row = reader
        .lookahead
        .iter()
        .enumerate()
        .rev()
        .max_by_key(|(_, row)| {
            (
                score_header(row),
                !reader.is_comment(row),
                row.count_non_empty() > 1,
            )
        })
        .filter(|(_, row)| score_header(row) > 0);
    let Some((index, row)) = best_row else {
        let found = reader
            .preview_rows()
            .take(QUOTED_ROW_SEARCH_COUNT)
            .find(|row| row.count_non_empty() > 1)
            .or(reader.preview_rows().next())
            .map_or_default(Row::format_cell_list);
        let problem = format!("expected a header with {expected_columns}, found {found}");
        return Err(reader.build_error(problem));
    };
    let header = row.strip_comment_marker();
    reader.skip_rows(index);
    reader.lookahead.pop_front();
    Ok(header)
}
