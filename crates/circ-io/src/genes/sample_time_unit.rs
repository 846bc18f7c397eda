//! Detection of the unit of the times at which samples were collected.
//!
//! The times must sample a cycle of the period. Hours are assumed unless that is implausible or
//! another unit is plausible too.

use std::ops::RangeInclusive;

use circ_cosinor::Period;

use crate::candidates::Candidates;
use crate::error::Problem;
use crate::hint::Hint;
use crate::source::input::TimeUnit;
use crate::times::spacing::{are_integers, compute_median_step, sort_distinct};

/// A period outside this range is taken to be in the unit of the times, whatever that is.
const PERIOD_IN_HOURS_RANGE: RangeInclusive<f64> = 4.0..=48.0;
/// The plausible span of a study, in cycles. One that seems longer may be in a smaller unit.
const SPAN_RANGE: RangeInclusive<f64> = 1.0 / 12.0..=15.0;
/// A study in days starts on day 0 or 1, or on a serial date of a spreadsheet (after 1954).
const IMPLAUSIBLE_FIRST_DAYS: std::ops::Range<f64> = 2.0..20_000.0;
/// A rhythm needs this many distinct times of day.
pub(super) const MIN_TIME_OF_DAY_COUNT: usize = 3;
const UNITS: [TimeUnit; 5] = [
    TimeUnit::Hours,
    TimeUnit::Days,
    TimeUnit::Hhmm,
    TimeUnit::Minutes,
    TimeUnit::Seconds,
];

/// What is known about the unit of a column of numeric times.
#[derive(Clone, Copy)]
pub(super) struct UnitEvidence {
    /// The unit that the caller set.
    pub(super) specified: Option<TimeUnit>,
    /// The unit that the header states.
    pub(super) stated: Option<TimeUnit>,
    /// Whether a time is padded with zeros to four digits, as in `0400`.
    pub(super) has_padded_digits: bool,
}

/// Returns `times` in the unit of `period`, and the unit that they were in.
pub(super) fn convert_sample_times(
    times: Vec<f64>,
    evidence: UnitEvidence,
    period: Period,
) -> Result<(Vec<f64>, TimeUnit), Problem> {
    let is_certain = |unit: &TimeUnit| *unit == TimeUnit::Hours || period == Period::DAY;
    if let Some(unit) = evidence.specified.or(evidence.stated.filter(is_certain)) {
        return Ok((unit.convert_to_hours(&times)?, unit));
    }
    let distinct = sort_distinct(&times);
    if distinct.len() < MIN_TIME_OF_DAY_COUNT || !PERIOD_IN_HOURS_RANGE.contains(&period.length()) {
        return Ok((times, TimeUnit::Hours));
    }
    let is_allowed = |unit: &TimeUnit| {
        *unit == TimeUnit::Hours || evidence.stated.is_none_or(|stated| stated == *unit)
    };
    let chosen = (UNITS.into_iter().filter(is_allowed))
        .filter(|&unit| is_plausible(&distinct, unit, period))
        .map(|unit| (unit.get_name().to_owned(), unit))
        .collect::<Candidates<_>>()
        .keep_best(|&unit| unit == TimeUnit::Hhmm && evidence.has_padded_digits)
        .choose(
            &format!(
                "the unit of the times from {} to {}",
                distinct[0],
                distinct[distinct.len() - 1]
            ),
            Hint::TimeUnit,
        )?;
    let unit = chosen.unwrap_or(TimeUnit::Hours);
    Ok((unit.convert_to_hours(&times)?, unit))
}

/// Whether the sorted, `distinct` times could be in `unit`.
fn is_plausible(distinct: &[f64], unit: TimeUnit, period: Period) -> bool {
    let Ok(hours) = unit.convert_to_hours(distinct) else {
        return false;
    };
    let count_cycles = |times: &[f64]| (times[times.len() - 1] - times[0]) / period.length();
    let has_plausible_span = match unit {
        TimeUnit::Hours => count_cycles(&hours) >= *SPAN_RANGE.start(),
        TimeUnit::Days => {
            count_cycles(distinct) < 0.5
                && !are_integers(distinct)
                && !IMPLAUSIBLE_FIRST_DAYS.contains(&distinct[0])
        }
        _ => {
            count_cycles(distinct) > *SPAN_RANGE.end() && SPAN_RANGE.contains(&count_cycles(&hours))
        }
    };
    has_plausible_span
        && compute_median_step(&hours) <= period.length()
        && (unit == TimeUnit::Hours || period.count_distinct_times(hours) >= MIN_TIME_OF_DAY_COUNT)
}
