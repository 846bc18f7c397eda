//! A streaming reader of rows, with a lookahead buffer for layout detection.

use std::collections::{HashSet, VecDeque};
use std::io::{self, BufReader, Read};

use super::delimited::{DelimitedParser, detect_delimiter};
use super::number::{NumberFormat, is_number};
use super::row::Row;
use crate::error::{Error, truncate_text};
use crate::note::{Loaded, ReadLog};
use crate::source::decompress::{Content, open_content, peek_prefix};
use crate::source::input::{Decimal, Input};
use crate::source::limits;

/// Bytes from which the delimiter is detected.
const DELIMITER_DETECTION_BYTES: u64 = 1 << 18;
/// Bytes that are searched for a NUL, which indicates binary data.
const BINARY_DETECTION_BYTES: usize = 4096;
const READ_BUFFER_BYTES: usize = 1 << 16;
/// Non-comment rows in the lookahead buffer, unless [`MAX_LOOKAHEAD_CELLS`] is reached first.
const MAX_LOOKAHEAD_ROWS: usize = 300;
/// Cells at which the lookahead buffer is full, once it has [`MIN_LOOKAHEAD_ROWS`].
const MAX_LOOKAHEAD_CELLS: usize = 1 << 18;
const MIN_LOOKAHEAD_ROWS: usize = 12;
/// Buffer length beyond which only the last of several consecutive comments is kept.
const COMMENT_RETENTION_ROWS: usize = 2 * MAX_LOOKAHEAD_ROWS;
/// Skipped rows that a note quotes before it only counts the rest.
const MAX_QUOTED_SKIPPED_ROWS: usize = 8;
/// The end-of-file marker that DOS programs write.
const DOS_END_OF_FILE: &[u8] = b"\x1a";

/// Reads the non-empty rows of a text file or a worksheet.
pub(crate) struct RowReader {
    pub(crate) file: String,
    /// The first unconsumed rows, including comments.
    pub(crate) lookahead: VecDeque<Row>,
    pub(crate) log: ReadLog,
    /// Whether the file is a workbook, whose numbers are typed and whose rows omit their trailing
    /// empty cells.
    pub(crate) is_workbook: bool,
    /// The last line of the comments that precede the table.
    preamble_end: u64,
    /// Descriptions of the first skipped rows.
    skipped_rows: Vec<String>,
    skipped_row_count: usize,
    /// The index of the first column of the table. The columns before it are empty.
    pub(crate) first_column: usize,
    decimal: Option<Decimal>,
    parser: DelimitedParser<BufReader<Box<dyn Read>>>,
}

impl RowReader {
    /// Opens a file of at most `max_bytes` after decompression, and fills the lookahead buffer.
    pub(crate) fn open(input: &Input, max_bytes: u64) -> Result<Self, Error> {
        let content = open_content(input, max_bytes)?;
        let mut reader = Self::from_content(input, content)
            .map_err(|cause| Error::from_io(input.name(), cause))?;
        reader.fill_lookahead()?;
        // A line such as `#version,2` resembles a named row, but not above the header.
        let first_unmarked = reader
            .lookahead
            .iter()
            .find(|row| !row.has_comment_marker());
        reader.preamble_end = first_unmarked.map_or(0, |row| row.line - 1);
        if reader.preview_rows().next().is_none() {
            return Err(reader.build_error("expected a table, found no rows"));
        }
        reader.first_column = reader
            .preview_rows()
            .filter(|row| row.count_non_empty() > 1)
            .map(|row| row.cells().take_while(|cell| cell.is_empty()).count())
            .min()
            .unwrap_or(0);
        Ok(reader)
    }

    fn from_content(input: &Input, content: Content) -> io::Result<Self> {
        match content {
            Content::Text(text) => {
                let (prefix, text) = peek_prefix(text, DELIMITER_DETECTION_BYTES)?;
                if prefix[..prefix.len().min(BINARY_DETECTION_BYTES)].contains(&0) {
                    return Err(io::Error::other(
                        "expected a table as UTF-8 text, UTF-16 text with a byte-order mark, \
                         gzip or xlsx; found other binary data",
                    ));
                }
                Ok(Self::new(input, text, detect_delimiter(&prefix)))
            }
            #[cfg(feature = "xlsx")]
            Content::Workbook { bytes, max_bytes } => {
                let (text, note) =
                    crate::source::workbook::convert_workbook(input, &bytes, max_bytes)?;
                let mut reader = Self::new(input, Box::new(io::Cursor::new(text)), b'\t');
                reader.log.notes.extend(note);
                reader.is_workbook = true;
                Ok(reader)
            }
            #[cfg(not(feature = "xlsx"))]
            Content::Workbook { .. } => Err(io::Error::other(
                "reading a workbook requires the `xlsx` feature of circ-io",
            )),
        }
    }

    fn new(input: &Input, text: Box<dyn Read>, delimiter: u8) -> Self {
        let text = BufReader::with_capacity(READ_BUFFER_BYTES, text);
        Self {
            file: input.name().to_owned(),
            lookahead: VecDeque::new(),
            log: ReadLog::new(input.name()),
            is_workbook: false,
            preamble_end: 0,
            skipped_rows: Vec::new(),
            skipped_row_count: 0,
            first_column: 0,
            decimal: input.decimal,
            parser: DelimitedParser::new(text, delimiter),
        }
    }

    fn fill_lookahead(&mut self) -> Result<(), Error> {
        let (mut row_count, mut cell_count) = (0, 0);
        let mut row = Row::default();
        while row_count < MAX_LOOKAHEAD_ROWS
            && (cell_count < MAX_LOOKAHEAD_CELLS || row_count < MIN_LOOKAHEAD_ROWS)
            && self.parse_non_empty_row(&mut row)?
        {
            if !row.is_comment() {
                row_count += 1;
                cell_count += row.len();
            } else if self.lookahead.len() > COMMENT_RETENTION_ROWS {
                let dropped_row = self.lookahead.pop_back_if(|last| last.is_comment());
                self.skipped_row_count += usize::from(dropped_row.is_some());
            }
            self.lookahead.push_back(row.clone());
        }
        Ok(())
    }

    fn parse_non_empty_row(&mut self, row: &mut Row) -> Result<bool, Error> {
        while self
            .parser
            .read_row(row)
            .map_err(|cause| Error::from_io(&self.file, cause))?
        {
            if row
                .cells()
                .any(|cell| !matches!(cell, b"" | DOS_END_OF_FILE))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads the next non-comment row into `row`. Returns false at the end of the file.
    pub(crate) fn read_row(&mut self, row: &mut Row) -> Result<bool, Error> {
        loop {
            match self.lookahead.pop_front() {
                Some(buffered_row) => *row = buffered_row,
                None if self.parse_non_empty_row(row)? => {}
                None => return Ok(false),
            }
            if !self.is_comment(row) {
                return Ok(true);
            }
            self.record_skipped_row(row);
        }
    }

    pub(crate) fn is_comment(&self, row: &Row) -> bool {
        row.line <= self.preamble_end || row.is_comment()
    }

    /// Adds a title, a comment or a repeated header to the note that [`Self::finish`] writes.
    pub(crate) fn record_skipped_row(&mut self, row: &Row) {
        self.skipped_row_count += 1;
        if self.skipped_rows.len() < MAX_QUOTED_SKIPPED_ROWS {
            let first_cell = row
                .cells()
                .find(|cell| !cell.is_empty())
                .unwrap_or_default();
            let text = truncate_text(&String::from_utf8_lossy(first_cell));
            self.skipped_rows.push(format!("{} ({text:?})", row.line));
        }
    }

    /// Skips the first `count` rows of the lookahead buffer.
    pub(crate) fn skip_rows(&mut self, count: usize) {
        for row in Vec::from_iter(self.lookahead.drain(..count)) {
            self.record_skipped_row(&row);
        }
    }

    /// Skips the rows before the preview row with this `index`, and reads that row.
    pub(crate) fn read_header_at(&mut self, index: usize) -> Result<Row, Error> {
        let mut row = Row::default();
        for _ in 0..index {
            self.read_row(&mut row)?;
            self.record_skipped_row(&row);
        }
        self.read_row(&mut row)?;
        Ok(row)
    }

    /// Returns `data` with the notes on the file.
    pub(crate) fn finish<T>(mut self, data: T) -> Loaded<T> {
        if self.skipped_row_count > 0 {
            let remainder = match self.skipped_row_count - self.skipped_rows.len() {
                0 => String::new(),
                count => format!(" and {count} more"),
            };
            let rows = self.skipped_rows.join(", ");
            let message =
                format!("rows excluded as titles, comments or extra headers: {rows}{remainder}");
            self.log.add_note(message, None);
        }
        self.log.finish(data)
    }

    /// Iterates over the non-comment rows of the lookahead buffer without consuming them.
    pub(crate) fn preview_rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.lookahead.iter().filter(|row| !self.is_comment(row))
    }

    /// Iterates over one column of [`Self::preview_rows`].
    pub(crate) fn preview_column(&self, column: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.preview_rows().map(move |row| row.cell(column))
    }

    /// Whether the preview rows have one more cell than `header`, as in R's `write.table`, which
    /// writes no cell above the row names.
    pub(crate) fn lacks_row_name_header(&self, header: &Row) -> bool {
        let rows = || self.preview_rows().filter(|row| row.count_non_empty() > 1);
        let longer_row_count = rows().filter(|row| row.len() > header.len()).count();
        // Repeated numbers are not row names, but may be numbers split at a decimal comma.
        let mut numeric_names = HashSet::new();
        rows().map(Row::trimmed_len).max() == Some(header.trimmed_len() + 1)
            && 2 * longer_row_count > rows().count()
            && rows().all(|row| !is_number(row.cell(0)) || numeric_names.insert(row.cell(0)))
    }

    /// Estimates the width of the table as the upper median of the trimmed lengths of
    /// the preview rows that contain a number.
    pub(crate) fn estimate_width(&self) -> usize {
        let mut lengths: Vec<usize> = self
            .preview_rows()
            .filter(|row| row.cells().skip(self.first_column + 1).any(is_number))
            .map(Row::trimmed_len)
            .collect();
        lengths.sort_unstable();
        lengths.get(lengths.len() / 2).copied().unwrap_or(0)
    }

    /// Skips the title rows above a numeric table: those at most half as wide as the
    /// table, and those of the form `Key:,value`. A full-width comment directly above the numbers is kept as their header.
    pub(crate) fn skip_title_rows(&mut self) {
        let table_width = self.estimate_width().saturating_sub(self.first_column);
        let is_title = |row: &Row| {
            2 * row.trimmed_len().saturating_sub(self.first_column) <= table_width
                || row.cell(self.first_column).ends_with(b":") && row.count_non_empty() <= 2
        };
        let Some(mut start_index) = self
            .lookahead
            .iter()
            .position(|row| !self.is_comment(row) && !is_title(row))
        else {
            return;
        };
        let first_row = &self.lookahead[start_index];
        if let Some(previous_index) = start_index.checked_sub(1)
            && let previous_row = &self.lookahead[previous_index]
            && previous_row.cell(0).starts_with(b"#")
            && previous_row.count_non_empty() >= first_row.trimmed_len().max(2)
            && is_number(first_row.cell(first_row.trimmed_len() - 1))
        {
            self.preamble_end = previous_row.line - 1;
            self.lookahead[previous_index] = previous_row.strip_comment_marker();
            start_index = previous_index;
        }
        self.skip_rows(start_index);
    }

    /// Returns the number format that the input specifies, or else detects it from `cells`.
    pub(crate) fn detect_number_format<'a>(
        &self,
        cells: impl Iterator<Item = &'a [u8]>,
    ) -> NumberFormat {
        match self.decimal {
            Some(decimal) => NumberFormat::new(decimal),
            None => {
                let mut format = NumberFormat::detect(cells, self.parser.delimiter());
                format.assumed_mark.take_if(|_| self.is_workbook);
                format
            }
        }
    }

    pub(crate) fn build_error(&self, problem: impl ToString) -> Error {
        Error::in_file(&self.file, problem)
    }

    /// Rejects `count` named items (`entity`, in the plural) with `values_per_item`
    /// values each, if that exceeds [`limits::NAMES`] or [`limits::NUMBERS`].
    pub(crate) fn check_size_limits(
        &self,
        entity: &str,
        count: usize,
        values_per_item: usize,
    ) -> Result<(), Error> {
        let (limit, unit) = if count > limits::NAMES {
            (limits::NAMES, entity)
        } else if count.saturating_mul(values_per_item) > limits::NUMBERS {
            (limits::NUMBERS, "numbers")
        } else {
            return Ok(());
        };
        Err(self.build_error(format!("the table exceeds the limit of {limit} {unit}")))
    }

    /// Rejects a row with a non-empty cell beyond the first `column_count` columns.
    pub(crate) fn check_row_length(&self, row: &Row, column_count: usize) -> Result<(), Error> {
        if row.len() > column_count && row.trimmed_len() > column_count {
            return Err(self.build_row_length_error(row, column_count));
        }
        Ok(())
    }

    pub(crate) fn build_row_length_error(&self, row: &Row, column_count: usize) -> Error {
        let likely_cause = if row.len() < column_count {
            "a truncated file or an unclosed quote"
        } else {
            "an unquoted cell that contains the delimiter"
        };
        let problem = format!(
            "expected {column_count} cells, as in the header, found {}; check for {likely_cause}",
            row.len()
        );
        Error::in_row(&self.file, row.line, problem)
    }
}
