//! Assembly of one time from several columns, such as a date, an hour and a minute.

use jiff::civil::Date;

use crate::error::Problem;
use crate::source::input::TimeUnit;
use crate::text::column_table::{Cells, ColumnTable, Labels, TableColumn};
use crate::text::headers::{HeaderUnit, TimeHeader};
use crate::text::time::{ClockTime, HOURS_PER_DAY, ParsedTime, Timestamp};
use crate::times::axis::{TimeAxis, TimeFormat, TimeSettings, unwrap_midnight};
use crate::times::spacing::{
    are_integers, are_within, compute_regularity, is_evenly_spaced, iter_steps,
};

const MONTHS_PER_YEAR: f64 = 12.0;
const DAYS_PER_WEEK: f64 = 7.0;
/// The length of the shortest month, less one.
const MIN_MONTH_END_STEP: f64 = 27.0;
/// Minutes in an hour, and seconds in a minute.
const SEXAGESIMAL_BASE: f64 = 60.0;
/// Years for dates that have none: a common year, and a leap year for those with 29 February.
const SUBSTITUTE_YEARS: [f64; 2] = [1901.0, 1904.0];

/// Whether the numbers are evenly spaced as clock times, and less so as they are.
pub(super) fn resemble_hhmm(numbers: &[f64]) -> bool {
    TimeUnit::Hhmm
        .convert_to_hours(numbers)
        .is_ok_and(|mut hours| {
            let spans_hours = !are_within(&hours, 0.0, 2.0);
            unwrap_midnight(&mut hours);
            spans_hours
                && is_evenly_spaced(&hours)
                && compute_regularity(&hours) > compute_regularity(numbers)
        })
}

/// Converts labels such as `Day 3` or `Mon` to numbers. An unknown label counts as one more day.
pub(super) fn number_days(labels: &Labels) -> Vec<f64> {
    let (mut days, mut day) = (Vec::new(), 0.0);
    for run in labels.partition.classes.chunk_by(PartialEq::eq) {
        let text = String::from_utf8_lossy(&labels.texts[run[0] as usize]);
        let digits: String = text.chars().filter(char::is_ascii_digit).collect();
        let weekday = text
            .get(..3)
            .and_then(|name| jiff::fmt::strtime::parse("%a", name).ok()?.weekday());
        day = match (digits.parse::<u32>(), weekday) {
            (Ok(number), _) => f64::from(number),
            (_, Some(weekday)) => {
                day + (f64::from(weekday.to_monday_zero_offset()) - day).rem_euclid(DAYS_PER_WEEK)
            }
            _ => day + 1.0,
        };
        days.extend(std::iter::repeat_n(day, run.len()));
    }
    days
}

/// Converts labels such as `Jan` or `January` to numbers. Returns `None` if one is not a month.
fn number_months(labels: &Labels) -> Option<Vec<f64>> {
    let parse_month = |&class: &u32| {
        let name = labels.texts[class as usize].get(..3)?;
        Some(f64::from(
            jiff::fmt::strtime::parse("%b", name).ok()?.month()?,
        ))
    };
    labels.partition.classes.iter().map(parse_month).collect()
}

/// Gives each date its time of day. The result is missing where either is.
pub(super) fn join_date_and_time(dates: &[ParsedTime], times: &[ParsedTime]) -> Vec<ParsedTime> {
    let join = |pair: (&ParsedTime, &ParsedTime)| match pair {
        (&ParsedTime::Timestamp(date), &ParsedTime::Clock(time)) => {
            ParsedTime::Timestamp(Timestamp {
                time: Some(time),
                ..date
            })
        }
        _ => ParsedTime::MISSING,
    };
    dates.iter().zip(times).map(join).collect()
}

/// The columns from which one time is assembled.
pub(super) struct TimeParts<'a> {
    pub(super) table: &'a ColumnTable,
    pub(super) available: &'a [usize],
    pub(super) are_specified: bool,
    pub(super) used: Vec<usize>,
}

impl TimeParts<'_> {
    pub(super) fn combine(
        &mut self,
        settings: TimeSettings,
    ) -> Option<(Result<TimeAxis, Problem>, HeaderUnit)> {
        let (mut dates, mut days) = (self.take_dates(), None);
        if dates.is_none() {
            let years = self.take_numbers(HeaderUnit::Year, are_integers);
            let months = self.take_numbers(HeaderUnit::Month, |months| {
                are_within(months, 1.0, MONTHS_PER_YEAR)
            });
            days = self.take_numbers(HeaderUnit::Day, are_integers);
            match (years, months, &days) {
                (Some(years), Some(months), None) => {
                    let times = years
                        .iter()
                        .zip(months)
                        .map(|(year, month)| year + (month - 1.0) / MONTHS_PER_YEAR);
                    return Some((
                        Ok(TimeAxis::new(times.collect(), TimeFormat::Number)),
                        HeaderUnit::Year,
                    ));
                }
                (None, None, _) => {}

                (_, _, None) => return None,
                (years, months, Some(days)) => dates = Some(build_dates(years, months, days)),
            }
        }
        let axis = if let Some(dates) = dates {
            let is_new_day = |row: usize| dates[row] != dates[row - 1];
            let cells = self
                .take_time_of_day(is_new_day)
                .map(|times| join_date_and_time(&dates, &times));
            TimeAxis::from_cells(&cells.unwrap_or(dates), settings)
        } else if let Some(days) = days {
            let times = self.take_time_of_day(|row| days[row] > days[row - 1])?;
            // Series that each restart at day 1 are told apart later, by their labels.
            if days.first().is_some_and(|day| *day > 1.0)
                && iter_steps(&days).any(|step| step <= -MIN_MONTH_END_STEP)
            {
                let description =
                    "the days restart at the end of a month; add a column of months, or use dates";
                return Some((Err(Problem::new(description, None)), HeaderUnit::Hour));
            }
            let first_day = days.iter().copied().fold(f64::NAN, f64::min);
            TimeAxis::from_cells(&times, settings).map(|mut axis| {
                for (time, day) in axis.times.iter_mut().zip(&days) {
                    *time += HOURS_PER_DAY * (day - first_day);
                }
                axis
            })
        } else {
            TimeAxis::from_cells(&self.take_time_of_day(|_| false)?, settings)
        };
        Some((axis, HeaderUnit::Hour))
    }

    /// Marks as used the first column that `convert` accepts, and returns the result.
    fn take<T>(
        &mut self,
        convert: impl Fn(&TableColumn, Option<HeaderUnit>) -> Option<T>,
    ) -> Option<T> {
        let mut unused = self
            .available
            .iter()
            .filter(|index| !self.used.contains(index));
        let (index, result) = unused.find_map(|&index| {
            let column = &self.table.columns[index];
            Some((
                index,
                convert(
                    column,
                    TimeHeader::parse(&column.header).and_then(|header| header.unit),
                )?,
            ))
        })?;
        self.used.push(index);
        Some(result)
    }

    fn take_dates(&mut self) -> Option<Vec<ParsedTime>> {
        self.take(|column, _| {
            let Cells::Times(cells) = &column.cells else {
                return None;
            };
            // A spreadsheet can write a date with the time 00:00.
            let is_date = |cell: &ParsedTime| match cell {
                ParsedTime::Timestamp(timestamp) => {
                    timestamp.time.is_none_or(|time| time.hours == 0.0)
                }
                _ => cell.is_missing(),
            };
            cells.iter().all(is_date).then(|| cells.clone())
        })
    }

    fn take_numbers(
        &mut self,
        unit: HeaderUnit,
        is_valid: impl Fn(&[f64]) -> bool,
    ) -> Option<Vec<f64>> {
        self.take(|column, column_unit| match &column.cells {
            _ if column_unit != Some(unit) => None,
            Cells::Numbers(numbers) => is_valid(numbers).then(|| numbers.clone()),
            Cells::Labels(labels) if unit == HeaderUnit::Day => Some(number_days(labels)),
            Cells::Labels(labels) if unit == HeaderUnit::Month => number_months(labels),
            _ => None,
        })
    }

    /// Takes a column of clock times, or columns of hours, minutes and seconds. Elapsed times are
    /// not times of day, because they increase on every row for which `is_new_day` is true.
    fn take_time_of_day(&mut self, is_new_day: impl Fn(usize) -> bool) -> Option<Vec<ParsedTime>> {
        let are_specified = self.are_specified;
        let new_day_rows: Vec<usize> = (1..self.table.row_count)
            .filter(|&row| is_new_day(row))
            .collect();
        // Beside one reading a day, a column such as `sleep time` is a measurement.
        let is_sparse = 2 * new_day_rows.len() > self.table.row_count;
        let is_time_of_day = |hours: &[f64], header: &str| {
            let restarts_daily = new_day_rows.is_empty()
                || new_day_rows.iter().any(|&row| hours[row] <= hours[row - 1]);
            let is_definite = || TimeHeader::parse(header).is_some_and(|header| header.is_definite);
            are_specified
                || are_within(hours, 0.0, HOURS_PER_DAY)
                    && if is_sparse {
                        is_definite()
                    } else {
                        restarts_daily
                    }
        };
        let get_hours = |cell: &ParsedTime| match cell {
            ParsedTime::Clock(time) => time.hours,
            ParsedTime::Number(hours) | ParsedTime::Duration(hours) => *hours,
            ParsedTime::Timestamp(_) => f64::INFINITY,
        };
        let clock_times = self.take(|column, _| match &column.cells {
            Cells::Times(cells)
                if cells
                    .iter()
                    .any(|cell| matches!(cell, ParsedTime::Clock(_))) =>
            {
                let hours: Vec<f64> = cells.iter().map(get_hours).collect();
                is_time_of_day(&hours, &column.header).then(|| cells.clone())
            }
            _ => None,
        });
        if clock_times.is_some() {
            return clock_times;
        }
        let mut hours = self.take(|column, unit| {
            let hours = match &column.cells {
                _ if !matches!(unit, None | Some(HeaderUnit::Hour)) => return None,
                Cells::Numbers(numbers) if unit.is_none() && resemble_hhmm(numbers) => {
                    TimeUnit::Hhmm.convert_to_hours(numbers).ok()?
                }
                Cells::Numbers(numbers) => numbers.clone(),
                Cells::Times(cells) => cells.iter().map(get_hours).collect(),
                Cells::Labels(_) => return None,
            };
            is_time_of_day(&hours, &column.header).then_some(hours)
        })?;
        let mut divisor = 1.0;
        for unit in [HeaderUnit::Minute, HeaderUnit::Second] {
            let is_remainder = |values: &[f64]| {
                are_within(values, 0.0, SEXAGESIMAL_BASE)
                    && (iter_steps(values).any(|step| step < 0.0)
                        || iter_steps(values).all(|step| step == 0.0))
            };
            let Some(remainders) = self.take_numbers(unit, is_remainder) else {
                break;
            };
            divisor *= SEXAGESIMAL_BASE;
            hours
                .iter_mut()
                .zip(remainders)
                .for_each(|(hour, remainder)| *hour += remainder / divisor);
        }
        let build_cell = |hours: f64| match hours.is_nan() {
            true => ParsedTime::MISSING,
            false => ParsedTime::Clock(ClockTime {
                hours,
                has_meridiem: false,
            }),
        };
        Some(hours.into_iter().map(build_cell).collect())
    }
}

/// Builds dates from days of the month or, without `months`, from days of the year.
fn build_dates(years: Option<Vec<f64>>, months: Option<Vec<f64>>, days: &[f64]) -> Vec<ParsedTime> {
    let has_leap_day = months
        .iter()
        .flatten()
        .zip(days)
        .any(|date| date == (&2.0, &29.0));
    let mut substitute_year = SUBSTITUTE_YEARS[usize::from(has_leap_day)];
    let build_date = |(row, &day): (usize, &f64)| {
        let is_new_year =
            |months: &Vec<f64>| row > 0 && months[row - 1] == MONTHS_PER_YEAR && months[row] == 1.0;
        substitute_year += f64::from(months.as_ref().is_some_and(is_new_year));
        let year = years.as_ref().map_or(substitute_year, |years| years[row]);
        let date = match &months {
            Some(months) => Date::new(year as i16, months[row] as i8, day as i8),
            None => Date::new(year as i16, 1, 1)
                .and_then(|start| start.with().day_of_year(day as i16).build()),
        };
        match date {
            Ok(date) if !year.is_nan() => ParsedTime::Timestamp(Timestamp {
                dates: [Some(date); 3],
                time: None,
                utc_offset: None,
            }),
            _ => ParsedTime::MISSING,
        }
    };
    days.iter().enumerate().map(build_date).collect()
}
