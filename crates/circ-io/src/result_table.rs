//! Result tables, and their output as delimited text.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use circ_mcmc::{Draws, Interval, parallel};

use crate::text::identifiers::is_formula;

/// Cells that one parallel task formats.
const CELLS_PER_TASK: usize = 8_000;
/// Tasks whose output is held in memory before it is written.
const TASKS_PER_BATCH: usize = 16;
const MISSING_VALUE: &str = "NA";

/// The cells of one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Column {
    /// Text; an empty string is missing.
    Text(Vec<String>),
    /// Numbers; NaN is missing.
    Number(Vec<f64>),
    /// Booleans; `None` is missing.
    Flag(Vec<Option<bool>>),
    /// Interval estimates, written with additional `_lower` and `_upper` columns.
    Interval(Vec<Interval>),
}

impl Column {
    fn len(&self) -> usize {
        match self {
            Self::Text(cells) => cells.len(),
            Self::Number(cells) => cells.len(),
            Self::Flag(cells) => cells.len(),
            Self::Interval(cells) => cells.len(),
        }
    }
}

/// A table of results, built column by column.
///
/// Missing values are written as `NA`, and booleans as `TRUE` or `FALSE`. Numbers
/// round-trip exactly. Text that a spreadsheet would evaluate as a formula is
/// escaped with a leading `'`.
///
/// ```
/// # use circ_io::Table;
/// let table = Table::new()
///     .text("gene", ["Per1", "=SUM(A1)"])
///     .number("q_value", [0.001, f64::NAN])
///     .flag("rhythmic", [true, false]);
/// let mut file = Vec::new();
/// table.write_tsv(&mut file)?;
/// assert_eq!(file, b"gene\tq_value\trhythmic\nPer1\t0.001\tTRUE\n'=SUM(A1)\tNA\tFALSE\n");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Panics
///
/// Adding a column whose length differs from that of the first column panics.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    columns: Vec<(String, Column)>,
}

impl Table {
    /// A table with no columns.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a column of text, in which an empty string is missing.
    #[must_use]
    pub fn text(self, name: &str, cells: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.add_column(
            name,
            Column::Text(cells.into_iter().map(Into::into).collect()),
        )
    }

    /// Adds a column of numbers, in which NaN or `None` is missing.
    #[must_use]
    pub fn number(
        self,
        name: &str,
        cells: impl IntoIterator<Item = impl Into<Option<f64>>>,
    ) -> Self {
        let cells = cells
            .into_iter()
            .map(|cell| cell.into().unwrap_or(f64::NAN));
        self.add_column(name, Column::Number(cells.collect()))
    }

    /// Adds a column of booleans, in which `None` is missing.
    #[must_use]
    pub fn flag(
        self,
        name: &str,
        cells: impl IntoIterator<Item = impl Into<Option<bool>>>,
    ) -> Self {
        self.add_column(
            name,
            Column::Flag(cells.into_iter().map(Into::into).collect()),
        )
    }

    /// Adds the columns `name`, `name_lower` and `name_upper`, in which `None` is missing.
    #[must_use]
    pub fn interval(
        self,
        name: &str,
        cells: impl IntoIterator<Item = impl Into<Option<Interval>>>,
    ) -> Self {
        let cells = cells
            .into_iter()
            .map(|cell| cell.into().unwrap_or(Interval::UNDEFINED));
        self.add_column(name, Column::Interval(cells.collect()))
    }

    fn add_column(mut self, name: &str, column: Column) -> Self {
        assert!(
            self.columns.is_empty() || column.len() == self.row_count(),
            "column {name:?}: expected {} cells, found {}",
            self.row_count(),
            column.len()
        );
        self.columns.push((name.to_owned(), column));
        self
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.columns.first().map_or(0, |(_, column)| column.len())
    }

    /// The columns with their names.
    pub fn columns(&self) -> &[(String, Column)] {
        &self.columns
    }

    /// Writes the table as tab-separated values.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_tsv(&self, writer: impl Write) -> io::Result<()> {
        self.write_delimited(writer, b'\t')
    }

    /// Writes the table as comma-separated values.
    ///
    /// # Errors
    ///
    /// If the writer fails.
    pub fn write_csv(&self, writer: impl Write) -> io::Result<()> {
        self.write_delimited(writer, b',')
    }

    fn write_delimited(&self, mut writer: impl Write, delimiter: u8) -> io::Result<()> {
        writer.write_all(&self.format_header(delimiter))?;
        let row_count = self.row_count();
        let rows_per_task = CELLS_PER_TASK.div_ceil(self.columns.len().max(1));
        for batch_start in (0..row_count).step_by(TASKS_PER_BATCH * rows_per_task) {
            let row_ranges = (batch_start..row_count)
                .step_by(rows_per_task)
                .take(TASKS_PER_BATCH)
                .map(|start| start..row_count.min(start + rows_per_task));
            for bytes in parallel::map(row_ranges, |rows| self.format_rows(rows, delimiter)) {
                writer.write_all(&bytes)?;
            }
        }
        writer.flush()
    }

    fn format_header(&self, delimiter: u8) -> Vec<u8> {
        let mut buffer = DelimitedBuffer::new(delimiter);
        for (name, column) in &self.columns {
            buffer.push_text(name);
            if let Column::Interval(_) = column {
                buffer.push_text(&format!("{name}_lower"));
                buffer.push_text(&format!("{name}_upper"));
            }
        }
        buffer.end_row();
        buffer.bytes
    }

    fn format_rows(&self, rows: Range<usize>, delimiter: u8) -> Vec<u8> {
        let mut buffer = DelimitedBuffer::new(delimiter);
        for row in rows {
            for (_, column) in &self.columns {
                match column {
                    Column::Text(cells) => buffer.push_text(&cells[row]),
                    Column::Number(cells) => buffer.push_number(cells[row]),
                    Column::Flag(cells) => buffer.push_boolean(cells[row]),
                    Column::Interval(cells) => {
                        let interval = &cells[row];
                        for value in [interval.estimate, interval.lower, interval.upper] {
                            buffer.push_number(value);
                        }
                    }
                }
            }
            buffer.end_row();
        }
        buffer.bytes
    }
}

impl From<&Draws> for Table {
    fn from(draws: &Draws) -> Self {
        let mut columns: Vec<Vec<f64>> = draws.header().map(|_| Vec::new()).collect();
        for row in draws.rows() {
            for (column, value) in columns.iter_mut().zip(row) {
                column.push(value);
            }
        }
        draws
            .header()
            .zip(columns)
            .fold(Self::new(), |table, (name, cells)| {
                table.add_column(name, Column::Number(cells))
            })
    }
}

/// A buffer of formatted rows. Each cell is followed by the delimiter until its row ends.
struct DelimitedBuffer {
    bytes: Vec<u8>,
    delimiter: u8,
}

impl DelimitedBuffer {
    fn new(delimiter: u8) -> Self {
        Self {
            bytes: Vec::new(),
            delimiter,
        }
    }

    fn push_unescaped(&mut self, cell: &str) {
        self.bytes.extend_from_slice(cell.as_bytes());
        self.bytes.push(self.delimiter);
    }

    fn push_boolean(&mut self, value: Option<bool>) {
        self.push_unescaped(match value {
            Some(true) => "TRUE",
            Some(false) => "FALSE",
            None => MISSING_VALUE,
        });
    }

    fn push_number(&mut self, value: f64) {
        if value.is_finite() {
            let mut digit_buffer = zmij::Buffer::new();
            let digits = digit_buffer.format_finite(value);
            self.push_unescaped(digits.strip_suffix(".0").unwrap_or(digits));
        } else if value.is_nan() {
            self.push_unescaped(MISSING_VALUE);
        } else {
            self.push_unescaped(if value > 0.0 { "Inf" } else { "-Inf" });
        }
    }

    fn push_text(&mut self, text: &str) {
        let text: Cow<str> = match text {
            "" => MISSING_VALUE.into(),
            _ if is_formula(text) => format!("'{text}").into(),
            _ => text.into(),
        };
        // A spreadsheet may split an unquoted cell at any of these characters, and then
        // evaluate the second part as a formula.
        if text.contains(['"', '\t', ',', ';', '\n', '\r']) {
            self.push_unescaped(&format!("\"{}\"", text.replace('"', "\"\"")));
        } else {
            self.push_unescaped(&text);
        }
    }

    /// Replaces the last delimiter with a newline.
    fn end_row(&mut self) {
        self.bytes.pop();
        self.bytes.push(b'\n');
    }
}
