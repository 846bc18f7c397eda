//! Daylight saving time in the timestamps of a recording.

use std::cell::{OnceCell, RefCell};
use std::collections::HashSet;

use jiff::SignedDuration;
use jiff::civil::{Date, DateTime};
use jiff::tz::{self, AmbiguousOffset, Offset, TimeZone};

use super::spacing::compute_median_step;
use crate::error::Problem;
use crate::hint::Hint;
use crate::text::time::HOURS_PER_DAY;

const SECONDS_PER_HOUR: f64 = 3600.0;
/// A step is one hour off if it is within this many hours of that, which allows for jitter.
const STEP_TOLERANCE_HOURS: f64 = 0.05;
/// Clocks are changed between these hours from midnight.
const CLOCK_CHANGE_HOURS: (f64, f64) = (-2.0, 4.0);

/// Converts local times to elapsed times.
pub(crate) struct ZoneConverter {
    zone: Option<TimeZone>,
    /// Every zone, loaded only if a step looks like a change of the clock.
    all_zones: OnceCell<Vec<TimeZone>>,
    /// The steps that no zone explains, as pairs of local times.
    unexplained_steps: RefCell<HashSet<[DateTime; 2]>>,
}

impl ZoneConverter {
    pub(crate) fn new(name: Option<&str>) -> Result<Self, Problem> {
        let find_zone = |name: &str| {
            TimeZone::get(name).map_err(|_| {
                Problem::new(
                    format!("expected a time zone such as Europe/Berlin or UTC, found {name:?}"),
                    None,
                )
            })
        };
        Ok(Self {
            zone: name.map(find_zone).transpose()?,
            all_zones: OnceCell::new(),
            unexplained_steps: RefCell::default(),
        })
    }

    /// Converts one series' local `hours` since 00:00 on `first_day` to elapsed hours. Without a
    /// zone they are unchanged, and it is an error if some zone explains an irregular step.
    pub(crate) fn convert(&self, hours: &mut [f64], first_day: Date) -> Result<(), Problem> {
        let Some(zone) = &self.zone else {
            return self.check_steps(hours, first_day);
        };
        let [initial_offset, _] =
            get_offsets(zone, first_day.into()).unwrap_or_else(|before| [before; 2]);
        let mut previous = f64::NEG_INFINITY;
        for hour in hours {
            let local_time = to_date_time(first_day, *hour);
            let offsets = get_offsets(zone, local_time).map_err(|_| {
                let name = zone.iana_name().unwrap_or_default();
                Problem::new(
                    format!("the time {local_time} does not exist in {name}"),
                    Hint::TimeZone,
                )
            })?;
            // A repeated hour is the later one if the earlier one has passed.
            let [earlier, later] = offsets.map(|offset| *hour - (offset - initial_offset));
            *hour = if earlier > previous { earlier } else { later };
            previous = *hour;
        }
        Ok(())
    }

    fn check_steps(&self, hours: &[f64], first_day: Date) -> Result<(), Problem> {
        let median_step = compute_median_step(hours);
        for &[start, end] in hours.array_windows() {
            let excess = end - start - median_step;
            let hours_into_night = (start - CLOCK_CHANGE_HOURS.0).rem_euclid(HOURS_PER_DAY);
            let spans_night = hours_into_night <= CLOCK_CHANGE_HOURS.1 - CLOCK_CHANGE_HOURS.0
                || hours_into_night + median_step >= HOURS_PER_DAY;
            if !((excess.abs() - 1.0).abs() < STEP_TOLERANCE_HOURS && spans_night) {
                continue;
            }
            let step @ [start, end] = [start, end].map(|hour| to_date_time(first_day, hour));
            let explains_step =
                |zone: &TimeZone| match (get_offsets(zone, start), get_offsets(zone, end)) {
                    (Ok([before, _]), Ok([_, after])) => after - before == excess.signum(),
                    _ => false,
                };
            let load_zones = || {
                tz::db()
                    .available()
                    .flat_map(|name| TimeZone::get(name.as_str()))
                    .collect()
            };
            if self.unexplained_steps.borrow_mut().insert(step)
                && self
                    .all_zones
                    .get_or_init(load_zones)
                    .iter()
                    .any(explains_step)
            {
                let description = format!(
                    "the step from {start} to {end} is ambiguous: it could be a change to or from \
                     daylight saving time, or an irregular reading"
                );
                return Err(Problem::new(description, Hint::TimeZone));
            }
        }
        Ok(())
    }
}

fn to_date_time(first_day: Date, hours: f64) -> DateTime {
    let duration = SignedDuration::from_secs((hours * SECONDS_PER_HOUR).round() as i64);
    DateTime::from(first_day).saturating_add(duration)
}

/// The offsets from UTC, in hours, of the earlier and the later instant at `local_time`. If the
/// clocks skip that time, the error is the offset before they do.
fn get_offsets(zone: &TimeZone, local_time: DateTime) -> Result<[f64; 2], f64> {
    let to_hours = |offset: Offset| f64::from(offset.seconds()) / SECONDS_PER_HOUR;
    match zone.to_ambiguous_timestamp(local_time).offset() {
        AmbiguousOffset::Unambiguous { offset } => Ok([to_hours(offset); 2]),
        AmbiguousOffset::Fold { before, after } => Ok([before, after].map(to_hours)),
        AmbiguousOffset::Gap { before, .. } => Err(to_hours(before)),
    }
}
