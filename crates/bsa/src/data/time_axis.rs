//! Observation times without their unit and origin.
//!
//! Inside the crate, a *scaled time* is (t − midpoint) / span, which lies in [−½, ½], and a
//! frequency is in radians per span.

use std::f64::consts::{PI, TAU};

use circ_dist::empirical::median;

use crate::{Interval, Status};

/// A constant and one sinusoid have 3 coefficients, and the noise variance needs 3 more points.
pub(crate) const MIN_POINT_COUNT: usize = 6;
/// One more than the coefficients of a constant and one sinusoid.
const MIN_DISTINCT_TIME_COUNT: usize = 4;
/// Each trend order needs this many further distinct times, which leaves most of the degrees of
/// freedom to the rhythm and the noise.
const DISTINCT_TIMES_PER_TREND_ORDER: usize = 3;
/// The percentile of the steps that represents the step between groups of replicates (empirical).
const REFERENCE_STEP_PERCENTILE: usize = 85;
/// A step below this fraction of the reference step separates replicates (empirical).
const REPLICATE_STEP_FRACTION: f64 = 0.051;
/// The typical step is at least this fraction of the mean step. Short bursts that are far apart
/// would otherwise need an unbounded frequency grid.
const MIN_FRACTION_OF_MEAN_STEP: f64 = 0.005;
/// The lower bound of a normal approximation can be negative, so it is clamped to this fraction
/// of the estimate.
const MIN_RELATIVE_FREQUENCY: f64 = 0.01;

/// The times at which a series has values.
#[derive(Clone, Debug)]
pub(crate) struct TimeAxis {
    pub(crate) scaled_times: Vec<f64>,
    pub(crate) midpoint: f64,
    pub(crate) span: f64,
    /// The typical step between times, as a fraction of the span.
    pub(crate) scaled_step: f64,
    pub(crate) distinct_count: usize,
}

impl TimeAxis {
    /// `times` must be ascending.
    pub(crate) fn new(times: &[f64]) -> Result<Self, Status> {
        let (Some(first), Some(last)) = (times.first(), times.last()) else {
            return Err(Status::AllMissing);
        };
        let span = last - first;
        let mut steps: Vec<f64> = times
            .array_windows()
            .map(|[earlier, later]| (later - earlier) / span)
            .filter(|step| *step > 0.0)
            .collect();
        let distinct_count = steps.len() + 1;
        if times.len() < MIN_POINT_COUNT || distinct_count < MIN_DISTINCT_TIME_COUNT {
            return Err(Status::TooShort);
        }
        Ok(Self {
            scaled_times: times
                .iter()
                .map(|time| (time - first) / span - 0.5)
                .collect(),
            midpoint: first + 0.5 * span,
            span,
            scaled_step: compute_typical_step(&mut steps),
            distinct_count,
        })
    }

    pub(crate) fn point_count(&self) -> usize {
        self.scaled_times.len()
    }

    pub(crate) fn has_repeated_times(&self) -> bool {
        self.distinct_count < self.point_count()
    }

    pub(crate) fn nyquist_frequency(&self) -> f64 {
        PI / self.scaled_step
    }

    /// The period of `frequency`, in the caller's unit of time.
    pub(crate) fn to_period(&self, frequency: f64) -> f64 {
        TAU * self.span / frequency
    }

    pub(crate) fn to_period_interval(&self, frequency: Interval) -> Interval {
        let lower_frequency = frequency
            .lower
            .max(MIN_RELATIVE_FREQUENCY * frequency.estimate);
        Interval {
            estimate: self.to_period(frequency.estimate),
            lower: self.to_period(frequency.upper),
            upper: self.to_period(lower_frequency),
        }
    }

    /// The highest trend order, up to `requested_order`, that these times can support.
    pub(crate) fn limit_trend_order(&self, requested_order: usize) -> usize {
        requested_order
            .min((self.distinct_count - MIN_DISTINCT_TIME_COUNT) / DISTINCT_TIMES_PER_TREND_ORDER)
            .min(self.point_count() - MIN_POINT_COUNT)
    }
}

/// The median step, excluding the short steps between nearly simultaneous replicates, which would
/// extend the search to aliases that the data cannot distinguish.
fn compute_typical_step(steps: &mut [f64]) -> f64 {
    steps.sort_unstable_by(f64::total_cmp);
    let reference_step = steps[(steps.len() - 1) * REFERENCE_STEP_PERCENTILE / 100];
    let replicate_count =
        steps.partition_point(|step| *step < REPLICATE_STEP_FRACTION * reference_step);
    median(&mut steps[replicate_count..]).max(MIN_FRACTION_OF_MEAN_STEP / steps.len() as f64)
}
