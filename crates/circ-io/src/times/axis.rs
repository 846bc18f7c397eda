//! Conversion of a column of parsed times to numbers on one axis.

use jiff::civil::Date;

use super::date_order::convert_timestamps;
use super::spacing::{iter_steps, sort_distinct};
use crate::error::Problem;
use crate::hint::Hint;
use crate::source::input::{DateOrder, Input, TimeUnit};
use crate::text::time::{ClockTime, HOURS_PER_DAY, ParsedTime, Timestamp};

/// A clock time that decreases by more than this many hours has passed midnight. The
/// margin is larger than the one-hour step at the end of daylight saving time.
const MIDNIGHT_WRAP_HOURS: f64 = 2.0;
/// The times that a 12-hour clock displays.
const TWELVE_HOUR_RANGE: std::ops::Range<f64> = 1.0..13.0;
/// Fewer distinct times can lie in [`TWELVE_HOUR_RANGE`] by coincidence.
const MIN_TWELVE_HOUR_TIME_COUNT: usize = 3;

/// The settings of an [`Input`] that concern times.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct TimeSettings {
    pub(crate) date_order: Option<DateOrder>,
    pub(crate) unit: Option<TimeUnit>,
}

impl From<&Input> for TimeSettings {
    fn from(input: &Input) -> Self {
        Self {
            date_order: input.date_order,
            unit: input.time_unit,
        }
    }
}

/// How the times of a column were written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TimeFormat {
    /// Numbers, in the unit of the file.
    Number,
    /// Hours and minutes, converted to hours.
    Clock,
    /// Elapsed times with their units, converted to hours.
    Duration,
    /// Timestamps, converted to local hours since 00:00 on this day.
    Timestamp(Date),
}

/// The times of a column, with NaN for a missing one.
#[derive(Clone, Debug)]
pub(crate) struct TimeAxis {
    pub(crate) times: Vec<f64>,
    pub(crate) format: TimeFormat,
    /// The offset from UTC of each time, if the timestamps state offsets.
    pub(crate) utc_offsets: Option<Vec<f32>>,
    /// The name of the date order, if it was selected from several valid ones.
    pub(crate) selected_date_order: Option<&'static str>,
    /// Whether the clock times have no AM or PM, and are all between 1:00 and 12:59.
    pub(crate) may_be_twelve_hour: bool,
    pub(crate) has_time_of_day: bool,
}

impl TimeAxis {
    pub(crate) fn new(times: Vec<f64>, format: TimeFormat) -> Self {
        Self {
            times,
            format,
            utc_offsets: None,
            selected_date_order: None,
            may_be_twelve_hour: false,
            has_time_of_day: true,
        }
    }

    /// Converts `cells`. Mixing timestamps with numeric or clock times is an error.
    pub(crate) fn from_cells(
        cells: &[ParsedTime],
        settings: TimeSettings,
    ) -> Result<Self, Problem> {
        let clock_times: Vec<ClockTime> = cells.iter().filter_map(get_clock_time).collect();
        let mut axis = if cells
            .iter()
            .any(|cell| matches!(cell, ParsedTime::Timestamp(_)))
        {
            Self::from_timestamps(cells, settings.date_order)?
        } else {
            let get_value = |cell: &ParsedTime| match cell {
                ParsedTime::Number(value) | ParsedTime::Duration(value) => *value,
                _ => get_clock_time(cell).map_or(f64::NAN, |time| time.hours),
            };
            let format = if cells
                .iter()
                .any(|cell| matches!(cell, ParsedTime::Duration(_)))
            {
                TimeFormat::Duration
            } else if clock_times.is_empty() {
                TimeFormat::Number
            } else {
                TimeFormat::Clock
            };
            Self::new(cells.iter().map(get_value).collect(), format)
        };
        axis.may_be_twelve_hour = settings.unit.is_none() && check_meridiems(&clock_times)?;
        Ok(axis)
    }

    fn from_timestamps(cells: &[ParsedTime], order: Option<DateOrder>) -> Result<Self, Problem> {
        let get_timestamp = |cell: &ParsedTime| match cell {
            ParsedTime::Timestamp(timestamp) => Ok(Some(*timestamp)),
            _ if cell.is_missing() => Ok(None),
            _ => Err(Problem::new(
                "expected a date in every cell or in none, found both",
                None,
            )),
        };
        let timestamps: Vec<Option<Timestamp>> =
            cells.iter().map(get_timestamp).collect::<Result<_, _>>()?;
        let dated = convert_timestamps(&timestamps, order)?;
        let offsets = || timestamps.iter().map(|timestamp| (*timestamp)?.utc_offset);
        Ok(Self {
            utc_offsets: (offsets().any(|offset| offset.is_some()))
                .then(|| offsets().map(Option::unwrap_or_default).collect()),
            selected_date_order: dated.selected_order,
            has_time_of_day: timestamps
                .iter()
                .flatten()
                .any(|timestamp| timestamp.time.is_some()),
            ..Self::new(dated.hours, TimeFormat::Timestamp(dated.first_day))
        })
    }
}

fn get_clock_time(cell: &ParsedTime) -> Option<ClockTime> {
    match cell {
        ParsedTime::Number(_) | ParsedTime::Duration(_) => None,
        ParsedTime::Clock(time) => Some(*time),
        ParsedTime::Timestamp(timestamp) => timestamp.time,
    }
}

/// Returns whether `times` could be on a 12-hour clock without AM and PM. Fails if only some of
/// the times that need AM or PM have it.
fn check_meridiems(times: &[ClockTime]) -> Result<bool, Problem> {
    let is_ambiguous =
        |time: &ClockTime| !time.has_meridiem && TWELVE_HOUR_RANGE.contains(&time.hours);
    if times.iter().any(|time| time.has_meridiem) && times.iter().any(is_ambiguous) {
        return Err(build_meridiem_problem(
            "some times have AM or PM and others do not",
        ));
    }
    let hours: Vec<f64> = times
        .iter()
        .map_while(|time| is_ambiguous(time).then_some(time.hours))
        .collect();
    Ok(hours.len() == times.len() && sort_distinct(&hours).len() >= MIN_TWELVE_HOUR_TIME_COUNT)
}

pub(crate) fn build_meridiem_problem(observation: &str) -> Problem {
    let description = format!(
        "the clock is ambiguous: {observation}, so it could be a 12-hour or a 24-hour clock; add AM \
         and PM to every time or, for a 24-hour clock, declare the times to be hours"
    );
    Problem::new(description, Hint::TimeUnit)
}

/// Whether the times of a recording go backwards, as they do on a 12-hour clock.
pub(crate) fn has_clock_wrap(hours: &[f64]) -> bool {
    iter_steps(hours).any(|step| step < -MIDNIGHT_WRAP_HOURS)
}

/// Adds 24 hours to consecutive times of day for each midnight that has passed.
pub(crate) fn unwrap_midnight(hours: &mut [f64]) {
    let (mut day_count, mut previous_hour) = (0.0, 0.0);
    for hour in hours.iter_mut().filter(|hour| !hour.is_nan()) {
        if *hour < previous_hour - MIDNIGHT_WRAP_HOURS {
            day_count += 1.0;
        }
        previous_hour = *hour;
        *hour += HOURS_PER_DAY * day_count;
    }
}
