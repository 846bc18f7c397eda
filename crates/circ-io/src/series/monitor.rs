//! Monitor files of the Trikinetics Drosophila Activity Monitor (DAM) system.
//!
//! They have no header and 42 columns: an index, the date, the time, a status, six further fields
//! of which the fourth is the type of the data, and one value for each of 32 channels.

use std::ops::Range;

use super::data::Series;
use super::recording::TimeConverter;
use super::settings::SeriesFile;
use super::time_parts::join_date_and_time;
use crate::error::{Error, Expected};
use crate::text::column_table::{Cells, ColumnTable, Labels, Partition, TableColumn};
use crate::text::number::is_number;
use crate::text::row::Row;
use crate::text::row_reader::RowReader;
use crate::text::time::{ParsedTime, parse_any_time};
use crate::times::axis::TimeAxis;

const DATE_COLUMN: usize = 1;
const TIME_COLUMN: usize = 2;
const STATUS_COLUMN: usize = 3;
const DATA_TYPE_COLUMN: usize = 7;
const CHANNEL_COLUMNS: Range<usize> = 10..42;
/// Any other status means that the monitor sent no data, although the row contains zeros.
const VALID_STATUS: f64 = 1.0;

pub(super) fn is_monitor_row(row: &Row) -> bool {
    row.trimmed_len() == CHANNEL_COLUMNS.end
        && [0, STATUS_COLUMN]
            .iter()
            .all(|&column| is_number(row.cell(column)))
        && matches!(
            parse_any_time(row.cell(DATE_COLUMN)),
            Some(ParsedTime::Timestamp(_))
        )
        && matches!(
            parse_any_time(row.cell(TIME_COLUMN)),
            Some(ParsedTime::Clock(_))
        )
}

/// Reads one series for each channel and type of data.
pub(super) fn read_monitor(
    reader: &mut RowReader,
    header_row_count: usize,
    file: &SeriesFile,
    converter: &TimeConverter,
) -> Result<Vec<Series>, Error> {
    let mut header = Row::default();
    for _ in 0..header_row_count {
        reader.read_row(&mut header)?;
    }
    let create_column = |position: usize| match position {
        DATE_COLUMN => TableColumn::new(position, "date".to_owned(), Cells::Times(Vec::new())),
        TIME_COLUMN => TableColumn::new(position, "time".to_owned(), Cells::Times(Vec::new())),
        DATA_TYPE_COLUMN => {
            TableColumn::new(position, String::new(), Cells::Labels(Labels::default()))
        }
        _ => {
            let name =
                (position.checked_sub(CHANNEL_COLUMNS.start)).map_or_default(
                    |channel| match header.format_cell(position) {
                        name if name.is_empty() => format!("channel {}", channel + 1),
                        name => name,
                    },
                );
            TableColumn::new(position, name, Cells::Numbers(Vec::new()))
        }
    };
    let columns = (0..CHANNEL_COLUMNS.end).map(create_column).collect();
    let table = ColumnTable::read(reader, columns, CHANNEL_COLUMNS.end, |_| false)?;
    for column in (DATE_COLUMN..=STATUS_COLUMN).chain(CHANNEL_COLUMNS) {
        table.check_cells(column, table.row_count)?;
    }
    let (Cells::Times(dates), Cells::Times(clock_times)) = (
        &table.columns[DATE_COLUMN].cells,
        &table.columns[TIME_COLUMN].cells,
    ) else {
        unreachable!("the date and the time were created as columns of times");
    };
    let axis = TimeAxis::from_cells(&join_date_and_time(dates, clock_times), converter.settings)
        .map_err(|problem| problem.into_error(&table.file))?;
    if let Some(row) = axis.times.iter().position(|time| time.is_nan()) {
        return Err(table.build_cell_error(TIME_COLUMN, row, Expected::Time, b""));
    }

    let get_numbers = |column: usize| table.columns[column].get_numbers().unwrap_or_default();
    let valid_rows: Vec<usize> = (0..table.row_count)
        .filter(|&row| get_numbers(STATUS_COLUMN)[row] == VALID_STATUS)
        .collect();
    if valid_rows.is_empty() {
        return Err(
            reader.build_error("expected a monitor status of 1 in column 4, found it in no row")
        );
    }
    let type_classes = table.columns[DATA_TYPE_COLUMN]
        .build_partition(table.row_count)
        .classes;
    let data_types = Partition::from_keys(valid_rows.iter().map(|&row| type_classes[row]));
    let mut sets = Vec::new();
    for members in data_types.list_members() {
        let rows: Vec<usize> = members.into_iter().map(|index| valid_rows[index]).collect();
        let prefix = match data_types.class_count() {
            1 => String::new(),
            _ => table.parse_label(DATA_TYPE_COLUMN, rows[0])? + " ",
        };
        sets.push(Series {
            times: match file.step {
                Some(step) => rows
                    .iter()
                    .map(|&row| (row / data_types.class_count()) as f64 * step)
                    .collect(),
                None => converter
                    .convert(&axis, &rows)
                    .map_err(|problem| problem.into_error(&table.file))?,
            },
            names: CHANNEL_COLUMNS
                .map(|column| format!("{prefix}{}", table.columns[column].header))
                .collect(),
            values: CHANNEL_COLUMNS
                .map(|column| rows.iter().map(|&row| get_numbers(column)[row]).collect())
                .collect(),
        });
    }
    let message = "this is a Trikinetics monitor file, so columns 11 to 42 are the series, and columns 1 and 4 to 10 were excluded";
    reader.log.add_note(message, None);
    if valid_rows.len() < table.row_count {
        let count = table.row_count - valid_rows.len();
        reader.log.add_note(
            format!("{count} row(s) whose monitor status is not 1 were excluded"),
            None,
        );
    }
    if file.step.is_none() {
        converter.describe_conversion(&axis, &mut reader.log);
    }
    Ok(sets)
}
