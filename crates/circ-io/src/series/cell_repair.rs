//! Rewriting of columns whose cells depend on other cells: merged cells, a separate column of AM
//! and PM, and dates written as digits.

use jiff::civil::Date;

use crate::text::column_table::{Cells, ColumnTable, TableColumn};
use crate::text::headers::{HeaderUnit, LabelEvidence, TimeHeader, assess_label_header};
use crate::text::time::{ClockTime, ParsedTime, Timestamp, is_meridiem};

/// The years in which a number such as 20240115 is taken to be a date.
const COMPACT_DATE_YEARS: std::ops::RangeInclusive<u64> = 1950..=2100;

pub(super) fn repair_cells(table: &mut ColumnTable) {
    for column in &mut table.columns {
        convert_compact_timestamps(column);
        fill_down(column);
    }
    for index in 1..table.columns.len() {
        let [times, markers] = table
            .columns
            .get_disjoint_mut([index - 1, index])
            .expect("the indices differ and are in range");
        if let Some(cells) = apply_meridiems(times, markers) {
            times.cells = Cells::Times(cells);
            // An unnamed column of missing values has no role.
            *markers = TableColumn::new(
                markers.position,
                String::new(),
                Cells::Numbers(vec![f64::NAN; table.row_count]),
            );
        }
    }
}

/// Repeats a label, a day or a date in the empty cells below it, if most cells are empty.
fn fill_down(column: &mut TableColumn) {
    fn fill_cells<T: Copy>(cells: &mut [T], is_missing: impl Fn(T) -> bool) {
        if 2 * cells.iter().filter(|&&cell| is_missing(cell)).count() > cells.len() {
            for row in 1..cells.len() {
                if is_missing(cells[row]) {
                    cells[row] = cells[row - 1];
                }
            }
        }
    }
    let is_day = || {
        TimeHeader::parse(&column.header)
            .is_some_and(|header| header.is_definite && header.unit == Some(HeaderUnit::Day))
    };
    match &mut column.cells {
        Cells::Labels(labels) => labels.fill_down(),
        Cells::Numbers(numbers)
            if is_day() || assess_label_header(&column.header) != LabelEvidence::None =>
        {
            fill_cells(numbers, f64::is_nan)
        }
        Cells::Times(cells) if cells.first().is_some_and(|cell| cell.is_date()) => {
            fill_cells(cells, ParsedTime::is_missing)
        }
        _ => {}
    }
}

fn apply_meridiems(times: &TableColumn, markers: &TableColumn) -> Option<Vec<ParsedTime>> {
    let Cells::Labels(labels) = &markers.cells else {
        return None;
    };
    if !labels
        .texts
        .iter()
        .all(|text| text.is_empty() || is_meridiem(text))
    {
        return None;
    }
    let cells: Vec<ParsedTime> = match &times.cells {
        Cells::Times(cells) => cells.clone(),
        Cells::Numbers(hours) if TimeHeader::parse(&times.header).is_some() => {
            hours.iter().copied().map(ParsedTime::Number).collect()
        }
        _ => return None,
    };
    (cells.into_iter().enumerate())
        .map(|(row, cell)| cell.apply_meridiem(labels.get_text(row)))
        .collect()
}

/// Converts a column of times such as 20240115 or 202401151430 to timestamps.
fn convert_compact_timestamps(column: &mut TableColumn) {
    let parse_number = |&number: &f64| {
        if number.is_nan() {
            return Some(ParsedTime::MISSING);
        }
        let digits =
            (number.fract() == 0.0 && (1e7..1e14).contains(&number)).then_some(number as u64)?;
        let time_digit_count = Some(digits.ilog10() - 7).filter(|count| count.is_multiple_of(2))?;
        let padded = digits * 10_u64.pow(6 - time_digit_count);
        let [second, minute, hour, day, month] =
            [0, 1, 2, 3, 4].map(|field| (padded / 100_u64.pow(field) % 100) as i8);
        let year =
            Some(padded / 100_u64.pow(5)).filter(|year| COMPACT_DATE_YEARS.contains(year))?;
        let time = ClockTime {
            hours: f64::from(hour) + f64::from(minute) / 60.0 + f64::from(second) / 3600.0,
            has_meridiem: false,
        };
        (hour < 24 && minute < 60 && second < 60).then_some(ParsedTime::Timestamp(Timestamp {
            dates: [Some(Date::new(year as i16, month, day).ok()?); 3],
            time: (time_digit_count > 0).then_some(time),
            utc_offset: None,
        }))
    };
    if let Some(numbers) = column.get_numbers()
        && numbers.first().is_some_and(|first| !first.is_nan())
        && let Some(cells) = numbers.iter().map(parse_number).collect()
        && (column.position == 0 || TimeHeader::parse(&column.header).is_some())
    {
        column.cells = Cells::Times(cells);
    }
}
