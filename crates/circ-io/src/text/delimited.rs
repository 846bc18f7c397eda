//! Delimited text: a parser that tracks line numbers, and delimiter detection.

use std::collections::HashMap;
use std::io::{self, BufRead};

use csv_core::ReadRecordResult;

use super::number::is_number;
use super::row::Row;
use crate::source::limits;

/// Rows of two or more cells that are examined for each candidate delimiter.
const DETECTION_ROW_COUNT: usize = 300;

/// A parser of delimited text. It uses `csv_core` directly because `csv` neither
/// limits the size of a row nor counts lines that end in a single carriage return.
pub(super) struct DelimitedParser<R> {
    text: R,
    parser: csv_core::Reader,
    delimiter: u8,
    byte_buffer: Vec<u8>,
    cell_end_buffer: Vec<usize>,
    line: u64,
    follows_carriage_return: bool,
}

impl<R: BufRead> DelimitedParser<R> {
    pub(super) fn new(text: R, delimiter: u8) -> Self {
        Self {
            text,
            parser: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            delimiter,
            byte_buffer: vec![0; 1024],
            cell_end_buffer: vec![0; 128],
            line: 1,
            follows_carriage_return: false,
        }
    }

    pub(super) fn delimiter(&self) -> u8 {
        self.delimiter
    }

    /// Reads the next row into `row`. Returns false at the end of the text.
    pub(super) fn read_row(&mut self, row: &mut Row) -> io::Result<bool> {
        self.skip_line_endings()?;
        let initial_parser_line = self.parser.line();
        let (mut byte_count, mut cell_count) = (0, 0);
        loop {
            let text = self.text.fill_buf()?;
            let (result, bytes_consumed, bytes_written, cells_written) = self.parser.read_record(
                text,
                &mut self.byte_buffer[byte_count..],
                &mut self.cell_end_buffer[cell_count..],
            );
            let last_byte = text[..bytes_consumed].last().copied();
            self.text.consume(bytes_consumed);
            byte_count += bytes_written;
            cell_count += cells_written;
            if byte_count > limits::ROW_BYTES || cell_count > limits::COLUMNS {
                return Err(io::Error::other(format!(
                    "row {} exceeds the limit of {} MiB or {} cells; check for an unclosed quote",
                    self.line,
                    limits::ROW_BYTES >> 20,
                    limits::COLUMNS
                )));
            }
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self
                    .byte_buffer
                    .resize((2 * byte_count).min(limits::ROW_BYTES + 1), 0),
                ReadRecordResult::OutputEndsFull => self.cell_end_buffer.resize(2 * cell_count, 0),
                ReadRecordResult::End => return Ok(false),
                ReadRecordResult::Record => {
                    row.line = self.line;
                    self.follows_carriage_return = last_byte == Some(b'\r');
                    let newline_count = self.parser.line() - initial_parser_line;
                    self.line += newline_count + u64::from(self.follows_carriage_return);
                    if newline_count > u64::from(last_byte == Some(b'\n'))
                        || self.follows_carriage_return
                    {
                        self.check_line_breaks(row.line, byte_count, cell_count)?;
                    }
                    break;
                }
            }
        }
        self.byte_buffer[..byte_count].clone_into(&mut row.bytes);
        self.cell_end_buffer[..cell_count].clone_into(&mut row.cell_ends);
        if self.delimiter == b' ' {
            // In space-aligned columns, consecutive spaces are one delimiter.
            row.cell_ends.dedup();
            row.cell_ends.retain(|&end| end > 0);
        }
        Ok(true)
    }

    /// Rejects a row whose quoted cells contain whole rows, as they do after an unclosed quote.
    /// Each line that such a quote absorbs brings a full row of delimiters, and wrapped text does not.
    fn check_line_breaks(&self, line: u64, byte_count: usize, cell_count: usize) -> io::Result<()> {
        let bytes = &self.byte_buffer[..byte_count];
        if cell_count < 2
            || self.delimiter == b' '
            || memchr::memchr2(b'\n', b'\r', bytes).is_none()
        {
            return Ok(());
        }
        let count_byte = |byte| memchr::memchr_iter(byte, bytes).count();
        let line_break_count = count_byte(b'\n').max(count_byte(b'\r'));
        if count_byte(self.delimiter) < line_break_count * (cell_count - 1) {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "row {line} has a quoted cell that contains the following {line_break_count} row(s); \
             check for an unclosed quote"
        )))
    }

    fn skip_line_endings(&mut self) -> io::Result<()> {
        while let Some(&byte @ (b'\n' | b'\r')) = self.text.fill_buf()?.first() {
            self.line += u64::from(byte == b'\r' || !self.follows_carriage_return);
            self.follows_carriage_return = byte == b'\r';
            self.text.consume(1);
        }
        Ok(())
    }
}

/// Detects the delimiter from the first bytes of a file.
///
/// A tab is preferred. Otherwise the semicolon, comma or vertical bar that yields the
/// most numeric cells is used, unless spaces split the text more consistently.
pub(super) fn detect_delimiter(prefix: &[u8]) -> u8 {
    let tab = DelimiterScore::new(prefix, b'\t');
    let punctuation = b";,|".map(|delimiter| DelimiterScore::new(prefix, delimiter));
    let max_split_row_count = punctuation
        .iter()
        .map(|score| score.split_row_count)
        .fold(tab.split_row_count, usize::max);
    // Titles and free text can contain any delimiter, but not in most rows.
    let is_plausible = |score: &DelimiterScore| 2 * score.split_row_count > max_split_row_count;
    if is_plausible(&tab) {
        return b'\t';
    }
    // `max_by_key` returns the last maximum, so reversing resolves ties to the first.
    let best_punctuation = punctuation
        .into_iter()
        .filter(is_plausible)
        .rev()
        .max_by_key(|score| (score.numeric_cell_count, score.modal_length_row_count));
    let space = DelimiterScore::new(prefix, b' ');
    match best_punctuation {
        Some(best)
            if 2 * best.split_row_count > space.modal_length_row_count
                || best.numeric_cell_count >= space.numeric_cell_count =>
        {
            best.delimiter
        }
        _ if space.modal_length_row_count > 1 => b' ',
        _ => b'\t',
    }
}

/// Statistics of the first rows of a file under one candidate delimiter.
#[derive(Default)]
struct DelimiterScore {
    delimiter: u8,
    /// Rows that split into two or more cells.
    split_row_count: usize,
    /// Split rows that have the most frequent length.
    modal_length_row_count: usize,
    /// Numeric cells in the split rows.
    numeric_cell_count: usize,
}

impl DelimiterScore {
    fn new(prefix: &[u8], delimiter: u8) -> Self {
        let mut score = Self {
            delimiter,
            ..Self::default()
        };
        if !prefix.contains(&delimiter) {
            return score;
        }
        let mut parser = DelimitedParser::new(prefix, delimiter);
        let mut row = Row::default();
        let mut row_counts_by_length: HashMap<usize, usize> = HashMap::new();
        while score.split_row_count < DETECTION_ROW_COUNT
            && parser.read_row(&mut row).unwrap_or(false)
        {
            if row.len() > 1 && !row.is_comment() {
                score.split_row_count += 1;
                score.numeric_cell_count += row.cells().filter(|cell| is_number(cell)).count();
                *row_counts_by_length.entry(row.len()).or_default() += 1;
            }
        }
        score.modal_length_row_count = row_counts_by_length.into_values().max().unwrap_or(0);
        score
    }
}
