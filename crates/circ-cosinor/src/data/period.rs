//! The length of a cycle, and conversions between times and angles.

use std::f64::consts::TAU;

use circ_dist::{check_parameter, circular};

use crate::Error;

/// Times of day closer than this fraction of the period (9 seconds in 24 hours) count as
/// equal, which absorbs rounding in the input.
const TIME_TOLERANCE: f64 = 1e-4;

/// The length of one cycle, in the unit of the sample times.
///
/// ```
/// # use circ_cosinor::Period;
/// assert_eq!(Period::DAY.radians(36.0), std::f64::consts::PI);
/// assert_eq!(Period::DAY.time_of_day(-6.0), 18.0);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Period(f64);

impl Period {
    /// 24 hours.
    pub const DAY: Self = Self(24.0);

    /// A period of this length.
    ///
    /// # Errors
    ///
    /// If `length` is not positive and finite.
    pub fn new(length: f64) -> Result<Self, Error> {
        let is_valid = length.is_normal() && length > 0.0;
        check_parameter(is_valid, "period", "a positive, finite time", length)?;
        Ok(Self(length))
    }

    /// The length, in the unit of the sample times.
    pub fn length(self) -> f64 {
        self.0
    }

    /// The phase of a time, in [0, 2π).
    pub fn radians(self, time: f64) -> f64 {
        self.time_of_day(time) / self.0 * TAU
    }

    /// Converts an angle to a duration, without wrapping.
    pub fn time(self, radians: f64) -> f64 {
        radians / TAU * self.0
    }

    /// A time wrapped into [0, period).
    pub fn time_of_day(self, time: f64) -> f64 {
        circular::wrap_period(time, self.0)
    }

    /// `time` minus `reference`, in (−period/2, period/2].
    pub fn difference(self, time: f64, reference: f64) -> f64 {
        self.time(circular::wrap(self.radians(time - reference)))
    }

    /// The number of distinct times of day among `times`.
    pub fn count_distinct_times(self, times: impl IntoIterator<Item = f64>) -> usize {
        let mut fractions: Vec<f64> = times
            .into_iter()
            .map(|time| self.radians(time) / TAU)
            .collect();
        fractions.sort_unstable_by(f64::total_cmp);
        fractions.dedup_by(|next, previous| *next - *previous < TIME_TOLERANCE);
        let is_last_equal_to_first = fractions.len() > 1
            && fractions[0] + 1.0 - fractions[fractions.len() - 1] < TIME_TOLERANCE;
        fractions.len() - usize::from(is_last_equal_to_first)
    }

    /// Checks that a rhythm can be fitted to `times`. `context` names the tissue or
    /// group in the error message.
    ///
    /// # Errors
    ///
    /// If there are fewer than three distinct times of day.
    pub fn check_times(
        self,
        context: &str,
        times: impl IntoIterator<Item = f64>,
    ) -> Result<(), Error> {
        match self.count_distinct_times(times) {
            found @ 0..3 => Err(Error::TooFewTimes {
                context: context.to_owned(),
                found,
                period: self.0,
            }),
            _ => Ok(()),
        }
    }
}
