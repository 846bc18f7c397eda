//! Point estimates with equal-tailed credible intervals, for real parameters and angles.

use std::f64::consts::TAU;

use circ_dist::circular;

use crate::sample_statistics::{centre_angles, interpolate_quantile};

/// A point estimate and its 95% credible interval.
///
/// For a real parameter, and for an angle unwrapped around its estimate, lower ≤ estimate ≤ upper.
/// After [`to_time_of_day`](Self::to_time_of_day), the interval runs forward from `lower` to
/// `upper` and may cross zero.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Interval {
    /// The point estimate.
    pub estimate: f64,
    /// The lower bound.
    pub lower: f64,
    /// The upper bound.
    pub upper: f64,
}

impl Interval {
    /// The credible level: the posterior probability between the bounds.
    pub const LEVEL: f64 = 0.95;

    /// A missing estimate: all three fields are NaN.
    pub const UNDEFINED: Self = Self::point(f64::NAN);

    /// Creates an interval of zero width, for a value that is known exactly.
    pub const fn point(value: f64) -> Self {
        Self {
            estimate: value,
            lower: value,
            upper: value,
        }
    }

    /// Returns the mean and equal-tailed interval of a normal posterior.
    pub fn normal(mean: f64, standard_deviation: f64) -> Self {
        let half_width = circ_dist::normal::QUANTILE_975 * standard_deviation;
        Self {
            estimate: mean,
            lower: mean - half_width,
            upper: mean + half_width,
        }
    }

    /// Returns the mean and equal-tailed interval of `draws`. If the draws are so skewed that the
    /// mean is outside the interval, the interval is extended to include it.
    ///
    /// The result is [`UNDEFINED`](Self::UNDEFINED) if `draws` is empty or a draw is not finite.
    pub fn from_draws(draws: &[f64]) -> Self {
        if draws.is_empty() || !draws.iter().all(|draw| draw.is_finite()) {
            return Self::UNDEFINED;
        }
        let mut sorted = draws.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        let quantile =
            |probability| interpolate_quantile(sorted.len(), probability, |rank| sorted[rank]);
        // Summing scaled deviations from the median avoids overflow, and is exact for constant
        // draws.
        let (median, draw_count) = (quantile(0.5), draws.len() as f64);
        let mean_deviation: f64 = draws
            .iter()
            .map(|draw| draw / draw_count - median / draw_count)
            .sum();
        Self::from_quantile_function(median + mean_deviation, quantile)
    }

    /// Returns the circular mean of `draws`, in radians in (−π, π], and the equal-tailed interval
    /// of the draws unwrapped around it.
    pub fn from_angles(draws: &[f64]) -> Self {
        let (centre, deviations) = centre_angles(draws);
        let Self { lower, upper, .. } = Self::from_draws(&deviations);
        Self::from_bounds(0.0, lower, upper).map(|deviation| centre + deviation)
    }

    /// Returns the equal-tailed interval of a distribution, extended to include `estimate`.
    pub(crate) fn from_quantile_function(estimate: f64, quantile: impl Fn(f64) -> f64) -> Self {
        let tail_probability = 0.5 * (1.0 - Self::LEVEL);
        let (lower, upper) = (quantile(tail_probability), quantile(1.0 - tail_probability));
        Self::from_bounds(estimate, lower, upper)
    }

    /// Returns the interval from `lower` to `upper`, extended to include `estimate`.
    fn from_bounds(estimate: f64, lower: f64, upper: f64) -> Self {
        if estimate.is_nan() || lower.is_nan() {
            return Self::UNDEFINED;
        }
        Self {
            estimate,
            lower: lower.min(estimate),
            upper: upper.max(estimate),
        }
    }

    /// Applies a monotonically increasing `transform`, such as a change of unit, to all three
    /// fields.
    #[must_use]
    pub fn map(self, transform: impl Fn(f64) -> f64) -> Self {
        Self {
            estimate: transform(self.estimate),
            lower: transform(self.lower),
            upper: transform(self.upper),
        }
    }

    /// Converts radians to times in [0, `period`).
    #[must_use]
    pub fn to_time_of_day(self, period: f64) -> Self {
        self.map(|radians| circular::wrap_period(radians * period / TAU, period))
    }

    /// Converts unwrapped radians to a time difference. The estimate is in (−period/2, period/2],
    /// and the bounds are unwrapped around it.
    #[must_use]
    pub fn to_time_difference(self, period: f64) -> Self {
        let centre = circular::wrap(self.estimate);
        self.map(|radians| (centre + (radians - self.estimate)) / TAU * period)
    }

    /// Returns whether lower ≤ `value` ≤ upper.
    pub fn contains(&self, value: f64) -> bool {
        self.lower <= value && value <= self.upper
    }

    /// Returns whether `value` is on the arc that runs forward from `lower` to `upper`, modulo
    /// `period`.
    pub fn contains_on_cycle(&self, value: f64, period: f64) -> bool {
        let compute_arc_length = |end: f64| circular::wrap_period(end - self.lower, period);
        self.upper - self.lower >= period
            || compute_arc_length(value) <= compute_arc_length(self.upper)
    }
}
