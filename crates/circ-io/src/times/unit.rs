//! Conversion of times to hours.

use super::spacing::{are_integers, are_within};
use crate::error::Problem;
use crate::source::input::TimeUnit;
use crate::text::time::HOURS_PER_DAY;

const MINUTES_PER_HOUR: f64 = 60.0;
/// The factor by which `hhmm` multiplies the hours.
const HHMM_HOUR_FACTOR: f64 = 100.0;

impl TimeUnit {
    #[cfg(feature = "genes")]
    pub(crate) fn get_name(self) -> &'static str {
        match self {
            Self::Hours => "hours",
            Self::Minutes => "minutes",
            Self::Seconds => "seconds",
            Self::Days => "days",
            Self::Hhmm => "hhmm",
        }
    }

    /// Converts `times` in this unit to hours.
    pub(crate) fn convert_to_hours(self, times: &[f64]) -> Result<Vec<f64>, Problem> {
        let has_valid_minutes =
            |time: &f64| time.is_nan() || time % HHMM_HOUR_FACTOR < MINUTES_PER_HOUR;
        if self == Self::Hhmm
            && !(are_integers(times)
                && are_within(times, 0.0, HHMM_HOUR_FACTOR * HOURS_PER_DAY)
                && times.iter().all(has_valid_minutes))
        {
            return Err(Problem::new(
                "expected times from 0000 to 2400 with at most 59 minutes",
                None,
            ));
        }
        let convert = |&time: &f64| match self {
            Self::Hours => time,
            Self::Minutes => time / MINUTES_PER_HOUR,
            Self::Seconds => time / (MINUTES_PER_HOUR * MINUTES_PER_HOUR),
            Self::Days => time * HOURS_PER_DAY,
            Self::Hhmm => {
                (time / HHMM_HOUR_FACTOR).trunc() + time % HHMM_HOUR_FACTOR / MINUTES_PER_HOUR
            }
        };
        Ok(times.iter().map(convert).collect())
    }
}
