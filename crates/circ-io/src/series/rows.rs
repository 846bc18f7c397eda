//! Parsing of a table with one series per row.

use super::data::Series;
use super::order::Order;
use super::orientation::TimeRow;
use super::recording::TimeConverter;
use super::settings::SeriesFile;
use crate::error::Error;
use crate::hint::Hint;
use crate::source::input::TimeUnit;
use crate::text::headers::TimeHeader;
use crate::text::identifiers::{fill_empty_name, join_names};
use crate::text::number::{NumberFormat, is_number};
use crate::text::row::Row;
use crate::text::row_reader::RowReader;
use crate::text::summary_statistic::flag_summaries;
use crate::text::thousands::ThousandsCheck;
use crate::text::time::{ParsedTime, parse_any_time, parse_time};
use crate::times::axis::{TimeAxis, TimeFormat};
use crate::times::sample_names::times_from_names;

pub(super) fn read_rows(
    reader: &mut RowReader,
    time_row: &TimeRow,
    file: &SeriesFile,
    converter: &TimeConverter,
) -> Result<Series, Error> {
    let format = reader.detect_number_format(
        (reader.preview_rows()).flat_map(|row| row.cells().skip(time_row.columns.start)),
    );
    let original_header = match time_row.index {
        Some(index) => reader.read_header_at(index)?,
        None => Row::default(),
    };
    let (mut header, mut columns) = (original_header.clone(), time_row.columns.clone());
    if time_row.index.is_some() && columns.start == 0 && reader.lacks_row_name_header(&header) {
        header = header.prepend_empty_cell();
        columns = 1..columns.end + 1;
    }
    let mut axis = match file.step {
        Some(step) => TimeAxis::new(
            (0..columns.len())
                .map(|index| index as f64 * step)
                .collect(),
            TimeFormat::Number,
        ),
        None => parse_time_row(&header, columns.clone(), format, &reader.file, converter)?,
    };
    if converter.settings.unit == Some(TimeUnit::Hhmm) && axis.format == TimeFormat::Number {
        let hours = TimeUnit::Hhmm
            .convert_to_hours(&axis.times)
            .map_err(|problem| problem.into_error(&reader.file))?;
        axis = TimeAxis::new(hours, TimeFormat::Clock);
    }
    let times = (converter.convert(&axis, &Vec::from_iter(0..columns.len())))
        .map_err(|problem| problem.into_error(&reader.file))?;
    if file.orientation.is_none() && Order::assess(&times) == Order::Restarting {
        let problem = "the times restart, so they could be hours of several days or replicates; make them increase, \
                       or accept them as replicates of series in rows";
        return Err(Error::in_row(&reader.file, header.line, problem).with_hint(Hint::Orientation));
    }
    converter.describe_conversion(&axis, &mut reader.log);
    let mut series = Series {
        times,
        ..Series::default()
    };

    let (mut row, mut checks) = (Row::default(), Vec::new());
    while reader.read_row(&mut row)? {
        reader.check_row_length(&row, columns.end.max(header.trimmed_len()))?;
        if row.trimmed_len() <= columns.start || row.has_same_cells(&original_header) {
            reader.record_skipped_row(&row);
            continue;
        }
        let name = join_names(
            (0..columns.start).map(|column| (&row, column)),
            &reader.file,
        )?;
        if TimeHeader::parse(&name).is_some_and(|header| header.is_definite)
            && file.time_column.is_none()
            && file.step.is_none()
        {
            let problem = format!(
                "the time is ambiguous: it could be in row {} or in row {} ({name:?})",
                header.line, row.line
            );
            return Err(reader.build_error(problem).with_hint(Hint::TimeColumn));
        }
        series.names.push(fill_empty_name(name, "row", row.line));
        let mut check = ThousandsCheck::new(format);
        let parse_value = |column| {
            let cell = row.cell(column);
            (format
                .parse_cell(cell)
                .inspect(|&value| check.observe(cell, value)))
            .map_err(|expected| {
                Error::in_cell(
                    &reader.file,
                    row.line,
                    &header.format_cell(column),
                    expected,
                    cell,
                )
            })
        };
        series
            .values
            .push(columns.clone().map(parse_value).collect::<Result<_, _>>()?);
        checks.push(check);
        reader.check_size_limits("series", series.values.len(), columns.len())?;
    }
    ThousandsCheck::validate_all(&checks).map_err(|problem| problem.into_error(&reader.file))?;

    if file.orientation.is_none() {
        let message = format!(
            "each row was read as a series, with the times in row {}",
            header.line
        );
        reader.log.add_note(message, Hint::Orientation);
    }
    let trailing_names =
        (columns.end..header.trimmed_len()).map(|column| header.format_cell(column));
    reader.log.list_names(
        "columns excluded because they have no time",
        trailing_names,
        None,
    );
    let is_summary = flag_summaries(&series.names, columns.len(), |index, time| {
        series.values[index][time]
    });
    let mut flags = is_summary.iter();
    let summary_names: Vec<String> = series
        .names
        .extract_if(.., |_| flags.next() == Some(&true))
        .collect();
    let mut flags = is_summary.iter();
    series.values.retain(|_| flags.next() == Some(&false));
    reader.log.list_names(
        "rows excluded as summaries of the others",
        summary_names,
        None,
    );
    Ok(series)
}

/// Parses times, or sample names that contain them.
fn parse_time_row(
    header: &Row,
    columns: std::ops::Range<usize>,
    format: NumberFormat,
    file: &str,
    converter: &TimeConverter,
) -> Result<TimeAxis, Error> {
    let first_cell = header.cell(columns.start);
    let first_time = parse_any_time(first_cell);
    if !is_number(first_cell) && matches!(first_time, None | Some(ParsedTime::Number(_))) {
        let names: Vec<String> = columns
            .clone()
            .map(|column| header.format_cell(column))
            .collect();
        match times_from_names(file, &names) {
            Ok(times) => return Ok(TimeAxis::new(times, TimeFormat::Number)),
            Err(error) if first_time.is_none() => return Err(error.with_hint(None)),
            // `t1, t2, t3` may number samples, but are the times of a series.
            Err(_) => {}
        }
    }
    let parse_cell = |column: usize| {
        let cell = header.cell(column);
        parse_time(cell, format).map_err(|expected| {
            Error::in_cell(file, header.line, &(column + 1).to_string(), expected, cell)
        })
    };
    let cells: Vec<ParsedTime> = columns.map(parse_cell).collect::<Result<_, _>>()?;
    TimeAxis::from_cells(&cells, converter.settings).map_err(|problem| problem.into_error(file))
}
