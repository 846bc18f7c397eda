//! The choice of the time column of a sample sheet.

use circ_cosinor::Period;

use super::sample_time_unit::{MIN_TIME_OF_DAY_COUNT, UnitEvidence, convert_sample_times};
use crate::candidates::Candidates;
use crate::error::{Error, Problem};
use crate::hint::Hint;
use crate::keyed_table::Records;
use crate::source::input::TimeUnit;
use crate::text::headers::{HeaderUnit, TimeHeader};
use crate::text::identifiers::{matches_alias, normalise_header};
use crate::text::number::is_missing;
use crate::text::time::{HOURS_PER_DAY, is_meridiem, parse_any_time, parse_time};
use crate::times::axis::{TimeAxis, TimeFormat, TimeSettings, build_meridiem_problem};
use crate::times::sample_names::resemble_indices;
use crate::times::spacing::{are_integers, are_within, sort_distinct};

/// Two columns agree if their times of day differ by at most this fraction of the period.
const EQUIVALENCE_TOLERANCE: f64 = 1e-3;
/// Consecutive integers up to this may number the time points. More could be hourly samples.
const MAX_TIME_POINT_INDEX: f64 = 12.0;

/// Under the header `time`, more consecutive integers from 0 than this are hours.
const MAX_ZERO_BASED_INDEX_COUNT: usize = 8;

/// One column's times, in the unit of the period, with NaN for a missing time.
pub(super) struct SheetTimes {
    /// The time column, followed by those that complete it.
    pub(super) columns: Vec<usize>,
    pub(super) times: Vec<f64>,
    /// The unit from which they were converted.
    pub(super) unit: TimeUnit,
    /// Whether the values count 1, 2, 3 and nothing says that they are hours.
    resembles_index: bool,
}

pub(super) struct TimeParser<'a> {
    pub(super) records: &'a Records,
    pub(super) settings: TimeSettings,
    pub(super) period: Period,
}

impl TimeParser<'_> {
    /// Chooses among the `columns` whose headers name a time, in decreasing order of preference.
    pub(super) fn choose(&self, columns: &[usize]) -> Result<Option<SheetTimes>, Error> {
        let (mut candidates, mut first_error) = (Vec::new(), None);
        for &column in columns {
            if candidates
                .iter()
                .any(|candidate: &SheetTimes| candidate.columns.contains(&column))
            {
                continue;
            }
            match self.parse_column(column) {
                Ok(times) => candidates.push(times),
                // A column of dates, or of words such as `morning`, gives way to another column.
                Err(error) if !self.has_times_of_day(column) => {
                    let is_standard = normalise_header(self.records.header.cell(column)) == "time";
                    first_error = first_error.or(is_standard.then_some(error));
                }
                Err(error) => return Err(error),
            }
        }
        let completing_columns: Vec<usize> = candidates
            .iter()
            .flat_map(|candidate| candidate.columns[1..].to_vec())
            .collect();
        candidates.retain(|candidate| !completing_columns.contains(&candidate.columns[0]));
        let count_times = |candidate: &SheetTimes| {
            self.period
                .count_distinct_times(sort_distinct(&candidate.times))
        };
        let is_usable = |candidate: &SheetTimes| count_times(candidate) >= MIN_TIME_OF_DAY_COUNT;
        if !candidates.iter().any(is_usable) {
            candidates
                .retain(|candidate| candidate.unit != TimeUnit::Days && count_times(candidate) > 0);
            return match (candidates.into_iter().next(), first_error) {
                (None, Some(error)) => Err(error),
                (candidate, _) => Ok(candidate),
            };
        }
        let chosen = (candidates.into_iter().filter(is_usable))
            .map(|candidate| (self.describe(candidate.columns[0]), candidate))
            .collect::<Candidates<_>>()
            .keep_best(|candidate| !candidate.resembles_index)
            .merge_equivalent(|a, b| self.are_equivalent(&a.times, &b.times))
            .choose("the time", Hint::TimeColumn)
            .map_err(|problem| problem.into_error(&self.records.file))?;
        match chosen {
            Some(candidate) if candidate.resembles_index => {
                let description = "the values count 1, 2, 3 and are ambiguous: they could be hours or the numbers of time points";
                Err(self.build_error(
                    Problem::new(description, Hint::TimeUnit),
                    candidate.columns[0],
                ))
            }
            _ => Ok(chosen),
        }
    }

    pub(super) fn parse_column(&self, column: usize) -> Result<SheetTimes, Error> {
        let mut cells = (self.records)
            .parse_column(column, |cell| parse_time(cell, self.records.number_format))?;
        let mut columns = vec![column];
        let markers = self.records.rows.iter().map(|row| row.cell(column + 1));
        if self.iter_cells(column + 1).next().is_some_and(is_meridiem)
            && let Some(marked) = cells
                .iter()
                .zip(markers)
                .map(|(cell, marker)| cell.apply_meridiem(marker))
                .collect()
        {
            cells = marked;
            columns.push(column + 1);
        }
        let build_error = |problem| self.build_error(problem, column);
        let axis = TimeAxis::from_cells(&cells, self.settings).map_err(build_error)?;
        if !axis.has_time_of_day {
            return Err(build_error(Problem::new(
                "expected times of day, found only dates",
                None,
            )));
        }
        if axis.may_be_twelve_hour {
            return Err(build_error(build_meridiem_problem(
                "every time is between 1:00 and 12:59",
            )));
        }
        let header = self.records.header.cell(column);
        let stated_unit =
            TimeHeader::parse(&String::from_utf8_lossy(header)).and_then(|header| header.unit);
        let has_hour_label = |cell: &[u8]| cell.iter().any(|byte| b"zZcChH".contains(byte));
        let stated = stated_unit.and_then(HeaderUnit::to_time_unit).or(self
            .iter_cells(column)
            .any(has_hour_label)
            .then_some(TimeUnit::Hours));
        let distinct = sort_distinct(&axis.times);
        if axis.format == TimeFormat::Number
            && self.settings.unit.is_none()
            && self.has_dotted_minutes(column)
        {
            let description = "times such as 8.30 are ambiguous: they could be hours and minutes, to be written as 8:30, or decimal hours";
            return Err(build_error(Problem::new(description, Hint::TimeUnit)));
        }
        let resembles_index = axis.format == TimeFormat::Number
            && self.settings.unit.or(stated).is_none()
            && self.period == Period::DAY
            && resemble_indices(&distinct)
            && distinct[distinct.len() - 1] <= MAX_TIME_POINT_INDEX
            && (distinct[0] == 1.0
                || distinct.len() <= MAX_ZERO_BASED_INDEX_COUNT
                || !matches_alias(header, &["time"]));
        // The phase of a sample is its local time of day, so an offset from UTC is ignored.
        let (mut times, unit) = if axis.format == TimeFormat::Number {
            let evidence = UnitEvidence {
                specified: self.settings.unit,
                stated,
                has_padded_digits: self.iter_cells(column).any(|cell| {
                    cell.len() == 4 && cell[0] == b'0' && cell.iter().all(u8::is_ascii_digit)
                }),
            };
            convert_sample_times(axis.times, evidence, self.period).map_err(build_error)?
        } else {
            (axis.times, TimeUnit::Hours)
        };
        if unit == TimeUnit::Hours && are_within(&times, 0.0, HOURS_PER_DAY) {
            self.add_minutes_and_days(&mut times, &mut columns);
        }
        Ok(SheetTimes {
            columns,
            times,
            unit,
            resembles_index,
        })
    }

    /// Completes hours of the day with a column of minutes and, if the period does not divide the
    /// day, with a column of days. Adds those to `columns`.
    fn add_minutes_and_days(&self, hours: &mut [f64], columns: &mut Vec<usize>) {
        for column in (0..self.records.header.len())
            .filter(|column| *column != columns[0])
            .collect::<Vec<_>>()
        {
            let header = TimeHeader::parse(&self.records.header.format_cell(column));
            let Ok(values) = self
                .records
                .parse_column(column, |cell| self.records.number_format.parse_cell(cell))
            else {
                continue;
            };
            let factor = match header.and_then(|header| header.unit) {
                Some(HeaderUnit::Minute)
                    if column == columns[0] + 1
                        && are_integers(hours)
                        && are_within(&values, 0.0, 59.0) =>
                {
                    1.0 / 60.0
                }
                Some(HeaderUnit::Day)
                    if are_integers(&values)
                        && HOURS_PER_DAY % self.period.length() != 0.0
                        && header.is_some_and(|header| header.is_definite) =>
                {
                    HOURS_PER_DAY
                }
                _ => continue,
            };
            let origin = if factor == HOURS_PER_DAY {
                values.iter().copied().fold(f64::NAN, f64::min)
            } else {
                0.0
            };
            hours
                .iter_mut()
                .zip(values)
                .for_each(|(hour, value)| *hour += factor * (value - origin));
            columns.push(column);
        }
    }

    /// Whether every fraction is one of `.00`, `.15`, `.30` and `.45`, and some are not `.00`.
    fn has_dotted_minutes(&self, column: usize) -> bool {
        let fractions = || {
            self.iter_cells(column).filter_map(|cell| {
                Some(&cell[cell.iter().position(|byte| b".,".contains(byte))? + 1..])
            })
        };
        fractions().all(|digits| matches!(digits, b"00" | b"15" | b"30" | b"45"))
            && fractions().any(|digits| digits != b"00")
    }

    fn iter_cells(&self, column: usize) -> impl Iterator<Item = &[u8]> + Clone {
        self.records
            .rows
            .iter()
            .map(move |row| row.cell(column))
            .filter(|cell| !is_missing(cell))
    }

    fn has_times_of_day(&self, column: usize) -> bool {
        let is_time_of_day =
            |cell: &&[u8]| parse_any_time(cell).is_some_and(|time| !time.is_date());
        2 * self.iter_cells(column).filter(is_time_of_day).count() > self.iter_cells(column).count()
    }

    fn are_equivalent(&self, first: &[f64], second: &[f64]) -> bool {
        let tolerance = EQUIVALENCE_TOLERANCE * self.period.length();
        std::iter::zip(first, second)
            .all(|(&a, &b)| b.is_nan() || self.period.difference(a, b).abs() <= tolerance)
    }

    fn describe(&self, column: usize) -> String {
        format!("column {:?}", self.records.header.format_cell(column))
    }

    fn build_error(&self, problem: Problem, column: usize) -> Error {
        problem
            .add_context(&self.describe(column))
            .into_error(&self.records.file)
    }
}
