//! Conversion of one worksheet of an xlsx workbook to tab-separated text.

use std::io::{self, Cursor, Write};
use std::ops::Range;

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::input::{Decimal, Input};
use super::limits::build_size_error;
use crate::error::format_name_list;
use crate::hint::Hint;
use crate::note::Note;

/// Rows of two or more cells that identify a worksheet as a table. A cover
/// worksheet has a few lines of text, and perhaps a date or a version.
const MIN_TABLE_ROWS: usize = 3;
/// Serial day numbers that are read as dates. Smaller ones would lie in 1900, so they
/// are elapsed times; larger ones would lie after the year 9999.
const DATE_SERIAL_RANGE: Range<f64> = 366.0..3e6;
const MILLISECONDS_PER_DAY: f64 = 86_400_000.0;
const MILLISECONDS_PER_MINUTE: u64 = 60_000;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// Converts the worksheet that `input` selects, or else the first visible one that
/// contains a table. Returns a note if it had to select among several.
pub(crate) fn convert_workbook(
    input: &Input,
    bytes: &[u8],
    max_bytes: u64,
) -> io::Result<(Vec<u8>, Option<Note>)> {
    check_decompressed_size(bytes, max_bytes)?;
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(build_format_error)?;
    let requested_name = input.worksheet.as_deref();
    let names: Vec<String> = workbook
        .sheets_metadata()
        .iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet)
        .filter(|sheet| requested_name.is_some() || sheet.visible == SheetVisible::Visible)
        .map(|sheet| sheet.name.clone())
        .collect();
    let name_list = format_name_list(&names);
    let candidates = names
        .iter()
        .filter(|name| requested_name.is_none_or(|requested| name.eq_ignore_ascii_case(requested)));
    let mut first_non_empty = None;
    for name in candidates {
        let (text, table_row_count) =
            convert_worksheet(&mut workbook, name, input.decimal, max_bytes)?;
        let note = (names.len() > 1 && requested_name.is_none()).then(|| {
            let message = format!("worksheet {name:?} was selected from {name_list}");
            Note::for_file(input.name(), message).with_hint(Hint::Worksheet)
        });
        if table_row_count >= MIN_TABLE_ROWS {
            return Ok((text, note));
        }
        if !text.is_empty() {
            first_non_empty.get_or_insert((text, note));
        }
    }
    first_non_empty.ok_or_else(|| {
        let qualifier = requested_name.map_or_default(|name| format!(" named {name:?}"));
        io::Error::other(format!(
            "expected a worksheet{qualifier} that contains a table; the worksheets are {name_list}"
        ))
    })
}

fn build_format_error(cause: impl std::fmt::Display) -> io::Error {
    io::Error::other(format!(
        "expected an xlsx workbook, found a zip archive that cannot be read as one ({cause})"
    ))
}

/// Decompresses and discards every entry, because an archive can understate its sizes.
fn check_decompressed_size(bytes: &[u8], max_bytes: u64) -> io::Result<()> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(build_format_error)?;
    let mut remaining_bytes = max_bytes;
    for index in 0..archive.len() {
        let entry = archive.by_index(index).map_err(build_format_error)?;
        let entry_size = if entry.size() > remaining_bytes {
            entry.size()
        } else {
            let mut limited_entry = io::Read::take(entry, remaining_bytes + 1);
            io::copy(&mut limited_entry, &mut io::sink())?
        };
        remaining_bytes = remaining_bytes
            .checked_sub(entry_size)
            .ok_or_else(|| build_size_error(max_bytes))?;
    }
    Ok(())
}

/// Returns the text of a worksheet, and the number of its rows with two or more cells.
fn convert_worksheet(
    workbook: &mut Workbook,
    name: &str,
    decimal: Option<Decimal>,
    max_bytes: u64,
) -> io::Result<(Vec<u8>, usize)> {
    let mut cells = workbook
        .worksheet_cells_reader(name)
        .map_err(build_format_error)?;
    let mut text = Vec::new();
    let mut previous_position = None;
    let (mut cells_in_row, mut table_row_count) = (0, 0);
    while let Some(cell) = cells.next_cell().map_err(build_format_error)? {
        if matches!(cell.get_value(), DataRef::Empty) {
            continue;
        }
        let position @ (row, column) = cell.get_position();
        if previous_position >= Some(position) {
            return Err(build_format_error("its cells are out of order"));
        }
        let (previous_row, previous_column) = previous_position.replace(position).unwrap_or((0, 0));
        let newline_count = row - previous_row;
        let is_same_row = newline_count == 0;
        let tab_count = column - if is_same_row { previous_column } else { 0 };
        if text.len() as u64 + u64::from(newline_count) + u64::from(tab_count) > max_bytes {
            return Err(build_size_error(max_bytes));
        }
        text.resize(text.len() + newline_count as usize, b'\n');
        text.resize(text.len() + tab_count as usize, b'\t');
        write_cell(&mut text, cell.get_value(), decimal)?;
        cells_in_row = if is_same_row { cells_in_row + 1 } else { 1 };
        table_row_count += usize::from(cells_in_row == 2);
    }
    Ok((text, table_row_count))
}

/// A numeric cell has no decimal mark, so it is written with the one that the text cells have.
fn write_cell(text: &mut Vec<u8>, value: &DataRef, decimal: Option<Decimal>) -> io::Result<()> {
    let mut write_quoted = |cell: &str| write!(text, "\"{}\"", cell.replace('"', "\"\""));
    match value {
        DataRef::String(cell) | DataRef::DateTimeIso(cell) | DataRef::DurationIso(cell) => {
            write_quoted(cell)
        }
        DataRef::SharedString(cell) => write_quoted(cell),
        DataRef::Int(number) => write!(text, "{number}"),
        DataRef::Float(number) if decimal == Some(Decimal::Comma) => {
            write!(text, "{}", number.to_string().replace('.', ","))
        }
        DataRef::Float(number) => write!(text, "{number}"),
        DataRef::Bool(value) => write!(text, "{}", if *value { "TRUE" } else { "FALSE" }),
        DataRef::DateTime(date_time) => write_date_time(text, date_time),
        DataRef::Error(_) => write!(text, "#N/A"),
        DataRef::Empty => Ok(()),
    }
}

/// Writes `h:mm:ss` or an ISO date and time. A workbook stores both as a number of
/// days, which would otherwise be read as hours.
fn write_date_time(text: &mut Vec<u8>, date_time: &ExcelDateTime) -> io::Result<()> {
    let days = date_time.as_f64();
    if date_time.is_duration() || !DATE_SERIAL_RANGE.contains(&days) {
        let milliseconds = (days.abs() * MILLISECONDS_PER_DAY).round() as u64;
        let total_minutes = milliseconds / MILLISECONDS_PER_MINUTE;
        let (hours, minutes) = (total_minutes / 60, total_minutes % 60);
        let seconds = (milliseconds % MILLISECONDS_PER_MINUTE) as f64 / 1e3;
        let sign = if days < 0.0 { "-" } else { "" };
        return write!(text, "{sign}{hours}:{minutes:02}:{seconds:06.3}");
    }
    let (year, month, day, hour, minute, second, millisecond) = date_time.to_ymd_hms_milli();
    write!(text, "{year}-{month:02}-{day:02}")?;
    if days.fract() != 0.0 {
        write!(text, " {hour:02}:{minute:02}:{second:02}.{millisecond:03}")?;
    }
    Ok(())
}
