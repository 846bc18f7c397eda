//! The prior on a frequency: uniform or log-uniform between two bounds.

use std::f64::consts::TAU;

use circ_dist::check_positive;

use crate::Error;
use crate::data::time_axis::TimeAxis;

/// Bounds the size of the frequency grid. A series with more steps than this may have one cycle
/// for each step.
const MAX_CYCLE_COUNT: f64 = 2e6;
/// Two periods closer than this relative difference leave an empty range.
const MIN_RELATIVE_RANGE: f64 = 1e-9;

/// The caller's settings for the prior, in the caller's unit of time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct PeriodLimits {
    pub(crate) min_period: Option<f64>,
    pub(crate) max_period: Option<f64>,
    pub(crate) is_log_uniform: bool,
}

impl PeriodLimits {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_positive("shortest period", self.min_period.unwrap_or(1.0))?;
        check_positive("longest period", self.max_period.unwrap_or(1.0))?;
        match (self.min_period, self.max_period) {
            (Some(shortest), Some(longest)) if shortest >= longest => {
                Err(Error::EmptyRange { shortest, longest })
            }
            _ => Ok(()),
        }
    }

    /// The default periods run from two steps to the span plus two steps, so that samples from 0
    /// to 22 h can show a period of 24 h.
    pub(crate) fn build_prior(&self, axis: &TimeAxis) -> Result<FrequencyPrior, Error> {
        let step = axis.scaled_step * axis.span;
        let shortest = self.min_period.unwrap_or(2.0 * step);
        let longest = self.max_period.unwrap_or(axis.span + 2.0 * step);
        if shortest * (1.0 + MIN_RELATIVE_RANGE) >= longest {
            return Err(Error::EmptyRange { shortest, longest });
        }
        let cycles = axis.span / shortest;
        let limit = MAX_CYCLE_COUNT.max(1.0 / axis.scaled_step);
        if cycles > limit {
            return Err(Error::TooManyCycles {
                shortest,
                cycles,
                limit,
            });
        }
        Ok(FrequencyPrior {
            lower: TAU * axis.span / longest,
            upper: TAU * cycles,
            is_log_uniform: self.is_log_uniform,
        })
    }
}

/// Frequencies are in radians per span. The log density is `ln_normaliser` + `ln_kernel`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FrequencyPrior {
    pub(crate) lower: f64,
    pub(crate) upper: f64,
    pub(crate) is_log_uniform: bool,
}

impl FrequencyPrior {
    #[inline(always)]
    pub(crate) fn contains(&self, frequency: f64) -> bool {
        (self.lower <= frequency) & (frequency <= self.upper)
    }

    pub(crate) fn width(&self) -> f64 {
        self.upper - self.lower
    }

    pub(crate) fn ln_normaliser(&self) -> f64 {
        if self.is_log_uniform {
            -(self.upper / self.lower).ln().ln()
        } else {
            -self.width().ln()
        }
    }

    pub(crate) fn ln_kernel(&self, frequency: f64) -> f64 {
        if self.is_log_uniform {
            -frequency.ln()
        } else {
            0.0
        }
    }

    pub(crate) fn ln_pdf(&self, frequency: f64) -> f64 {
        if self.contains(frequency) {
            self.ln_normaliser() + self.ln_kernel(frequency)
        } else {
            f64::NEG_INFINITY
        }
    }
}
