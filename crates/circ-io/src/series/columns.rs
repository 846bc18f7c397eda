//! Parsing of the header and the cells of a table whose series are in columns, in wide or in long format.

use std::collections::HashSet;

use super::assembly::{Assembler, SpecifiedColumns};
use super::cell_repair::repair_cells;
use super::data::Series;
use super::orientation::CLASSIFICATION_CELL_COUNT;
use super::recording::TimeConverter;
use super::settings::SeriesFile;
use crate::error::Error;
use crate::text::column_table::{Cells, ColumnTable, Labels, TableColumn, find_named_columns};
use crate::text::headers::{LabelEvidence, NO_COLUMN, TimeHeader, assess_label_header};
use crate::text::identifiers::fill_empty_name;
use crate::text::number::{CellCounts, is_missing, is_number};
use crate::text::row::Row;
use crate::text::row_reader::RowReader;
use crate::text::time::{ParsedTime, parse_any_time};

/// Cells such as `T1` are labels, not times, if they have this many rows to a run.
const MIN_LABEL_RUN_LENGTH: usize = 4;

impl SpecifiedColumns {
    fn new(file: &SeriesFile, headers: &[String]) -> Result<Self, Error> {
        let find_columns = |names: &Option<String>| {
            (names
                .as_deref()
                .map(|names| find_named_columns(headers, names, file.input.name())))
            .transpose()
        };
        Ok(Self {
            times: find_columns(&file.time_column)?,
            labels: match find_columns(&file.series_column) {
                Err(_)
                    if file
                        .series_column
                        .as_ref()
                        .is_some_and(|name| name.eq_ignore_ascii_case(NO_COLUMN)) =>
                {
                    Some(Vec::new())
                }
                result => result?,
            },
            values: find_columns(&file.value_column)?,
        })
    }
}

pub(super) fn read_columns(
    reader: &mut RowReader,
    header_row_count: usize,
    file: &SeriesFile,
    converter: &TimeConverter,
) -> Result<Vec<Series>, Error> {
    let mut header_rows = vec![Row::default(); header_row_count];
    for row in &mut header_rows {
        reader.read_row(row)?;
    }
    let original_rows = header_rows.clone();
    if let [row] = &mut header_rows[..]
        && reader.lacks_row_name_header(row)
    {
        *row = row.prepend_empty_cell();
    }
    let width = (header_rows.iter().map(Row::len).max())
        .or(reader.preview_rows().map(Row::trimmed_len).max())
        .unwrap_or(0);
    let positions = reader.first_column..width;
    let headers: Vec<String> = positions
        .clone()
        .map(|position| select_header(&header_rows, position))
        .collect();
    let display_names: Vec<String> = (headers.iter().cloned().zip(positions.clone()))
        .map(|(header, position)| fill_empty_name(header, "column", position as u64 + 1))
        .collect();
    let specified = SpecifiedColumns::new(file, &display_names)?;
    let columns = (headers.into_iter().zip(positions).enumerate())
        .map(|(index, (header, position))| {
            let cells = choose_cell_type(reader, position, &header, index, &specified);
            TableColumn::new(position, header, cells)
        })
        .collect();
    let is_repeated_header = |row: &Row| {
        original_rows
            .iter()
            .any(|header| row.has_same_cells(header))
    };
    let mut table = ColumnTable::read(reader, columns, width, is_repeated_header)?;
    repair_cells(&mut table);
    let mut assembler = Assembler {
        table,
        header_rows,
        specified,
        converter,
        log: &mut reader.log,
        sets: Vec::new(),
    };
    match file.step {
        Some(step) => assembler.assemble_untimed(step)?,
        None => assembler.assemble_timed()?,
    }
    Ok(assembler.sets)
}

/// The header cell that identifies a column: one that mentions time, joined to a unit below it,
/// or else the last.
fn select_header(rows: &[Row], position: usize) -> String {
    let cells: Vec<String> = rows
        .iter()
        .map(|row| row.format_cell(position))
        .filter(|cell| !cell.is_empty())
        .collect();
    let is_time = |cell: &String| TimeHeader::parse(cell).is_some_and(|header| header.is_definite);
    match cells.iter().position(is_time) {
        Some(index) => Some(cells[index..].join(" "))
            .filter(is_time)
            .unwrap_or_else(|| cells[index].clone()),
        None => cells.last().cloned().unwrap_or_default(),
    }
}

/// Chooses how to store the column with this `index`, from its first cells.
fn choose_cell_type(
    reader: &RowReader,
    position: usize,
    header: &str,
    index: usize,
    specified: &SpecifiedColumns,
) -> Cells {
    let is_in = |columns: &Option<Vec<usize>>| {
        columns
            .as_ref()
            .is_some_and(|columns| columns.contains(&index))
    };
    let labels = Cells::Labels(Labels::default());
    let observed = || {
        reader
            .preview_column(position)
            .filter(|cell| !is_missing(cell))
    };
    let cells: Vec<&[u8]> = observed().take(CLASSIFICATION_CELL_COUNT).collect();
    let counts = CellCounts::from_cells(cells.iter().copied(), cells.len());
    if is_in(&specified.labels) {
        return labels;
    }
    if is_in(&specified.values) || counts.text == 0 && is_in(&specified.times) {
        return Cells::Numbers(Vec::new());
    }
    let label_evidence = assess_label_header(header);
    let text_times: Vec<ParsedTime> = cells
        .iter()
        .filter(|cell| !is_number(cell))
        .filter_map(|cell| parse_any_time(cell))
        .collect();
    // `T1` and `6h` are also plausible labels.
    let is_time = match text_times.first() {
        _ if 2 * (text_times.len() + counts.numeric) <= cells.len() => false,
        None => false,
        Some(ParsedTime::Number(_)) => {
            TimeHeader::parse(header).is_some()
                || index == 0 && label_evidence == LabelEvidence::None && !repeats_in_runs(&cells)
        }
        Some(_) => {
            TimeHeader::parse(header).is_some()
                || !cells.iter().all(|cell| *cell == cells[0])
                || text_times[0].is_date()
        }
    };
    // Identifiers such as `007`, `1.10` and `102b` would not survive as numbers.
    let is_canonical =
        |cell: &[u8]| cell.iter().all(u8::is_ascii_digit) && (cell.len() == 1 || cell[0] != b'0');
    let has_numeric_labels = || {
        label_evidence != LabelEvidence::None
            && !observed().all(is_canonical)
            && repeats_in_runs(&Vec::from_iter(observed()))
    };
    if is_time || is_in(&specified.times) {
        Cells::Times(Vec::new())
    } else if counts.is_mostly_text() || has_numeric_labels() {
        labels
    } else {
        Cells::Numbers(Vec::new())
    }
}

/// Whether `cells` form long runs, or cycle through a fixed sequence.
fn repeats_in_runs(cells: &[&[u8]]) -> bool {
    let distinct_count = cells.iter().collect::<HashSet<_>>().len();
    MIN_LABEL_RUN_LENGTH * cells.chunk_by(PartialEq::eq).count() <= cells.len()
        || 2 * distinct_count <= cells.len()
            && cells[distinct_count..] == cells[..cells.len() - distinct_count]
}
