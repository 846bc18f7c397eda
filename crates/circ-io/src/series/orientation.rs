//! Detection of the orientation of a series table, and of its header, from its first rows.

use std::ops::Range;

use super::monitor::is_monitor_row;
use super::order::Order;
use super::settings::{Orientation, SeriesFile};
use crate::candidates::Candidates;
use crate::error::Error;
use crate::hint::Hint;
use crate::text::headers::{LabelEvidence, TimeHeader, assess_label_header};
use crate::text::identifiers::normalise_header;
use crate::text::number::{CellCounts, is_missing, is_number};
use crate::text::row::Row;
use crate::text::row_reader::RowReader;
use crate::text::time::{ParsedTime, parse_any_time};
use crate::times::sample_names::{has_labelled_time, times_from_names};
use crate::times::spacing::{are_consecutive, are_integers, is_evenly_spaced, sort_distinct};

/// Rows that are searched for a header or for a row of times.
const HEADER_SEARCH_ROWS: usize = 20;
/// Leading columns that are searched for times if no header names a time column.
const TIME_SEARCH_COLUMNS: usize = 8;
/// Times that a row of times must contain.
const MIN_TIME_ROW_LENGTH: usize = 3;
/// This many measurements are not evenly spaced by coincidence.
pub(super) const MIN_CONVINCING_LENGTH: usize = 6;
/// Non-missing cells that are examined to classify a column.
pub(super) const CLASSIFICATION_CELL_COUNT: usize = 20;

pub(super) enum SeriesLayout {
    Monitor { header_row_count: usize },
    Columns { header_row_count: usize },
    Rows(TimeRow),
}

/// The position of a row of times.
pub(super) struct TimeRow {
    /// The index among the preview rows, or `None` if there is a step instead.
    pub(super) index: Option<usize>,
    pub(super) columns: Range<usize>,
}

/// The evidence that a row or a column contains times, from the weakest to the strongest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// Ascending numbers that are probably measurements.
    Coincidence,
    /// No evidence for or against.
    Neutral,
    /// Consecutive integers, which may count rows or wells.
    Index,
    Ascending,
    /// The cells are marked as times, as `ZT4` and `14:30` are.
    MarkedCells,
    /// A header names the column as the time.
    Named,
}

pub(super) fn detect_layout(reader: &RowReader, file: &SeriesFile) -> Result<SeriesLayout, Error> {
    let preview = Preview {
        rows: reader.preview_rows().collect(),
        first_column: reader.first_column,
    };
    // A named time can be a row too.
    let has_column_setting = file.series_column.is_some() || file.value_column.is_some();
    let orientation = file
        .orientation
        .or(has_column_setting.then_some(Orientation::Columns));
    if file.orientation != Some(Orientation::Rows)
        && file.time_column.is_none()
        && file.value_column.is_none()
        && let Some(header_row_count) = preview
            .rows
            .iter()
            .take(2)
            .position(|row| is_monitor_row(row))
    {
        return Ok(SeriesLayout::Monitor { header_row_count });
    }
    let time_row = (orientation != Some(Orientation::Columns))
        .then(|| preview.find_time_row(file.time_column.as_deref()))
        .flatten();
    if file.step.is_some() {
        return Ok(match orientation {
            Some(Orientation::Rows) => SeriesLayout::Rows(preview.locate_untimed_rows(time_row)),
            _ => SeriesLayout::Columns {
                header_row_count: preview
                    .count_text_rows()
                    .max(usize::from(is_numbered_header(preview.rows[0]))),
            },
        });
    }
    let time_column = (orientation != Some(Orientation::Rows))
        .then(|| {
            preview.find_time_column(
                file.time_column.as_deref(),
                time_row.as_ref().map(|(row, _)| row),
            )
        })
        .flatten();
    let column_candidate = time_column.map(|(header_row_count, evidence)| {
        (
            "one series per column".to_owned(),
            (SeriesLayout::Columns { header_row_count }, evidence),
        )
    });
    let row_candidate = time_row.map(|(row, evidence)| {
        (
            "one series per row".to_owned(),
            (SeriesLayout::Rows(row), evidence),
        )
    });
    let chosen = Candidates::from_iter(column_candidate.into_iter().chain(row_candidate))
        .keep_best(|(layout, evidence)| {
            let time_count = match layout {
                SeriesLayout::Rows(row) => row.columns.len(),
                _ => preview.rows.len() - 1,
            };
            // A few numbers can ascend by coincidence, and are too few to analyse.
            let is_long = time_count >= MIN_CONVINCING_LENGTH;
            let is_weakened = !is_long && *evidence == Evidence::Ascending;
            (
                if is_weakened {
                    Evidence::Index
                } else {
                    *evidence
                },
                is_long,
            )
        })
        .choose("the layout", Hint::Orientation)
        .map_err(|problem| problem.into_error(&reader.file))?;
    chosen.map(|(layout, _)| layout).ok_or_else(|| {
        reader.build_error(
            "expected a column of times followed by one column per series, or a row of \
             increasing times followed by one row per series; found neither",
        )
    })
}

struct Preview<'a> {
    rows: Vec<&'a Row>,
    first_column: usize,
}

impl Preview<'_> {
    fn iter_cells(&self, column: usize, first_row: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.rows[first_row..]
            .iter()
            .map(move |row| row.cell(column))
    }

    fn is_numeric(&self, column: usize, first_row: usize) -> bool {
        let counts = CellCounts::from_cells(
            self.iter_cells(column, first_row),
            CLASSIFICATION_CELL_COUNT,
        );
        counts.numeric > counts.text
    }

    /// Counts the leading rows that have text in a column of numbers.
    fn count_text_rows(&self) -> usize {
        let has_text = |&(index, row): &(usize, &&Row)| {
            let is_text = |cell| !is_missing(cell) && !is_number(cell);
            (0..row.len())
                .any(|column| is_text(row.cell(column)) && self.is_numeric(column, index + 1))
        };
        self.rows
            .iter()
            .enumerate()
            .take(HEADER_SEARCH_ROWS)
            .take_while(has_text)
            .count()
    }

    /// Returns the number of header rows above a column of times, and the evidence for it. Which
    /// of several columns is the time is decided later.
    fn find_time_column(
        &self,
        name: Option<&str>,
        time_row: Option<&TimeRow>,
    ) -> Option<(usize, Evidence)> {
        let key = name.map(|name| normalise_header(name.as_bytes()));
        let is_time_header = |cell: &[u8]| {
            key.as_ref()
                .is_some_and(|key| *key == normalise_header(cell))
                || cell.iter().any(u8::is_ascii_alphabetic)
                    && TimeHeader::parse(&String::from_utf8_lossy(cell))
                        .is_some_and(|header| header.is_definite)
        };
        let mut header_rows = self.rows.iter().take(HEADER_SEARCH_ROWS).enumerate();
        let named = header_rows.find_map(|(index, row)| {
            // `Time 0, Time 4, Time 8` is a row of times.
            let is_in_time_row = |column| {
                time_row
                    .is_some_and(|row| row.index == Some(index) && row.columns.contains(&column))
            };
            (0..row.len())
                .filter(|&column| is_time_header(row.cell(column)) && !is_in_time_row(column))
                .find_map(|column| Some((column, self.find_first_time(column, index + 1)?)))
        });
        let (column, mut header_row_count) = named.or_else(|| {
            (self.first_column..self.first_column + TIME_SEARCH_COLUMNS)
                .find_map(|column| Some((column, self.find_first_time(column, 0)?)))
        })?;
        while header_row_count > 1
            && is_data_row_with_invalid_time(self.rows[header_row_count - 1], column)
        {
            header_row_count -= 1;
        }
        let times: Vec<ParsedTime> = self
            .iter_cells(column, header_row_count)
            .filter_map(parse_any_time)
            .collect();
        let numbers = collect_numbers(&times);
        let has_identifiers = header_row_count == 1
            && assess_label_header(&self.rows[0].format_cell(column)) != LabelEvidence::None
            && are_integers(&numbers);
        // In `time,0,2,4` above series numbered from 1, the header may name the row.
        let is_corner = time_row.is_some_and(|row| row.columns.start == column + 1);
        let evidence = match named {
            Some(_) if is_corner && numbers.first() == Some(&1.0) && are_consecutive(&numbers) => {
                Evidence::Ascending
            }
            Some(_) => Evidence::Named,
            None if 2 * numbers.len() < times.len() => Evidence::MarkedCells,
            None if column > self.first_column || Order::assess(&numbers) > Order::Permuted => {
                Evidence::Neutral
            }
            None => match (are_consecutive(&numbers), has_identifiers) {
                (true, true) => Evidence::Neutral,
                (true, false) | (false, true) => Evidence::Index,
                (false, false) => Evidence::Ascending,
            },
        };
        Some((header_row_count, evidence))
    }

    /// Finds the first row from `start` on with a time in `column`, provided that most of the
    /// non-missing cells from that row on are times.
    fn find_first_time(&self, column: usize, start: usize) -> Option<usize> {
        let is_time = |cell: &[u8]| parse_any_time(cell).is_some();
        let first_row = start
            + self
                .iter_cells(column, start)
                .take(HEADER_SEARCH_ROWS)
                .position(is_time)?;
        let cells = self
            .iter_cells(column, first_row)
            .filter(|cell| !is_missing(cell));
        let time_count = cells.clone().filter(|cell| is_time(cell)).count();
        (2 * time_count > cells.count()).then_some(first_row)
    }

    /// Finds the first of the rows with the best evidence of containing times.
    fn find_time_row(&self, name: Option<&str>) -> Option<(TimeRow, Evidence)> {
        // A row of times has at least one row below it, and only headers above it unless it is named.
        let header_row_count = self.count_text_rows();
        let get_name = |index: usize| self.rows[index].format_cell(self.first_column);
        let is_candidate = |&index: &usize| match name {
            Some(name) => {
                normalise_header(name.as_bytes()) == normalise_header(get_name(index).as_bytes())
            }
            None => {
                index <= header_row_count
                    || TimeHeader::parse(&get_name(index)).is_some_and(|header| header.is_definite)
            }
        };
        (0..HEADER_SEARCH_ROWS.min(self.rows.len() - 1))
            .rev()
            .filter(is_candidate)
            .filter_map(|index| self.assess_time_row(index))
            .max_by_key(|(_, evidence)| *evidence)
    }

    fn assess_time_row(&self, index: usize) -> Option<(TimeRow, Evidence)> {
        let row = self.rows[index];
        let is_time = |&column: &usize| {
            parse_any_time(row.cell(column)).is_some()
                || has_labelled_time(&row.format_cell(column))
        };
        let mut columns = find_first_run(0..row.trimmed_len(), is_time);
        let has_text_labels = !self.is_numeric(self.first_column, index + 1);
        if columns.len() < MIN_TIME_ROW_LENGTH && has_text_labels {
            // Names such as `X4` and `T4_1` are recognised only as a set.
            columns = find_first_run(0..row.trimmed_len(), |&column| {
                self.is_numeric(column, index + 1)
            });
            times_from_names(
                "",
                &Vec::from_iter(columns.clone().map(|column| row.format_cell(column))),
            )
            .ok()?;
        }
        let next_cells = columns
            .clone()
            .map(|column| self.rows[index + 1].cell(column));
        if columns.len() < MIN_TIME_ROW_LENGTH
            || row.cell(columns.start) == row.cell(columns.end - 1)
            || CellCounts::from_cells(next_cells, CLASSIFICATION_CELL_COUNT).is_mostly_text()
        {
            return None;
        }
        let cells = columns.clone().map(|column| row.cell(column));
        let corner = row.format_cell(columns.start.saturating_sub(1));
        // Timestamps beside numbers are a row of data.
        let evidence = if !cells.clone().any(is_number) {
            Evidence::MarkedCells
        } else {
            let numbers = collect_numbers(&Vec::from_iter(cells.filter_map(parse_any_time)));
            let is_named = TimeHeader::parse(&corner).is_some_and(|header| header.is_definite);
            let is_header = index == 0 && (columns.start > self.first_column || has_text_labels)
                || is_named
                || columns.start > self.first_column
                    && numbers.len() >= MIN_CONVINCING_LENGTH
                    && is_evenly_spaced(&numbers);
            let distinct = sort_distinct(&numbers);
            if numbers.len() < columns.len()
                || !numbers.is_sorted()
                    && !(is_header && has_text_labels && is_evenly_spaced(&distinct))
            {
                return None;
            } else if !is_header {
                Evidence::Coincidence
            } else if is_named && index > 0 && has_text_labels {
                Evidence::MarkedCells
            } else if are_consecutive(&distinct) && distinct[0] <= 1.0 {
                Evidence::Index
            } else {
                Evidence::Ascending
            }
        };
        let time_row = TimeRow {
            index: Some(index),
            columns,
        };
        Some((time_row, evidence))
    }

    /// The columns of values of series in rows whose times are given by a step.
    fn locate_untimed_rows(&self, time_row: Option<(TimeRow, Evidence)>) -> TimeRow {
        if let Some((row, _)) = time_row.filter(|(_, evidence)| *evidence >= Evidence::Index) {
            return row;
        }
        let header_row_count = self.count_text_rows();
        let width = self
            .rows
            .iter()
            .map(|row| row.trimmed_len())
            .max()
            .unwrap_or(0);
        let is_label = |column| {
            header_row_count > 0
                && assess_label_header(&self.rows[0].format_cell(column)) != LabelEvidence::None
        };
        let start = (0..width)
            .find(|&column| self.is_numeric(column, header_row_count) && !is_label(column));
        TimeRow {
            index: header_row_count.checked_sub(1),
            columns: start.unwrap_or(width)..width,
        }
    }
}

/// Whether a row numbers the columns, as the default header of pandas does.
fn is_numbered_header(row: &Row) -> bool {
    let cells = row.cells().filter(|cell| !cell.is_empty());
    let numbers: Option<Vec<f64>> = cells
        .map(|cell| {
            str::from_utf8(cell)
                .ok()?
                .parse::<u32>()
                .ok()
                .map(f64::from)
        })
        .collect();
    numbers.is_some_and(|numbers| {
        are_consecutive(&numbers)
            && (numbers.len() >= MIN_TIME_ROW_LENGTH || row.cell(0).is_empty())
    })
}

fn collect_numbers(times: &[ParsedTime]) -> Vec<f64> {
    let get_number = |time: &ParsedTime| match time {
        ParsedTime::Number(number) => Some(*number),
        _ => None,
    };
    times.iter().filter_map(get_number).collect()
}

/// The first run of consecutive `columns` that satisfy `predicate`.
fn find_first_run(mut columns: Range<usize>, predicate: impl Fn(&usize) -> bool) -> Range<usize> {
    let Some(start) = columns.find(&predicate) else {
        return 0..0;
    };
    start..start + 1 + columns.take_while(predicate).count()
}

/// Whether a row above the first valid time contains measurements, and is not an
/// additional header row such as `replicate,1,2`.
fn is_data_row_with_invalid_time(row: &Row, time_column: usize) -> bool {
    let numeric_cells = row.cells().filter(|cell| is_number(cell));
    let resembles_data = match row.cell(time_column) {
        b"" => numeric_cells
            .clone()
            .any(|cell| !cell.iter().all(u8::is_ascii_digit)),
        cell => {
            is_missing(cell)
                || cell.eq_ignore_ascii_case(b"inf")
                || String::from_utf8_lossy(cell).chars().any(char::is_numeric)
        }
    };
    resembles_data && 2 * numeric_cells.count() >= row.count_non_empty()
}
