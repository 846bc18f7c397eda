//! Online posterior summaries in constant memory: Welford's algorithm for the mean and variance,
//! and a quantile sketch for the credible interval.

use circ_dist::circular::{self, Resultant};

use super::interval::Interval;
use super::quantile_sketch::centroids::CentroidSketch;

/// The mean, standard deviation and credible interval of a sequence of draws, computed online in
/// about 2 kB and without heap allocation.
///
/// The mean and standard deviation are exact. For a smooth posterior, the interval's bounds are
/// within a few hundredths of a standard deviation of the sample quantiles, and they are robust
/// to outliers. A spike-and-slab posterior keeps its gap, and a bound well inside a point mass is
/// exact. One non-finite draw makes every summary NaN.
///
/// ```
/// use circ_mcmc::Running;
///
/// let mut chains = [Running::new(), Running::new()];
/// for step in 0..10_000 {
///     chains[step % 2].add((step * 7_919 % 10_000) as f64 / 1e4);
/// }
/// let [mut merged, second] = chains;
/// merged.merge(&second);
/// assert!((merged.interval().upper - 0.975).abs() < 0.005);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Running {
    total_weight: f64,
    mean: f64,
    /// The weighted sum of squared deviations from the mean.
    sum_of_squares: f64,
    sketch: CentroidSketch,
}

impl Running {
    /// Creates an empty summary.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a draw with weight 1.
    #[inline]
    pub fn add(&mut self, draw: f64) {
        self.add_weighted(draw, 1.0);
    }

    /// Adds a draw with a `weight`, such as the conditional probability that the effect is
    /// non-zero. The draw is ignored if `weight` ≤ 0.
    #[inline]
    pub fn add_weighted(&mut self, draw: f64, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        self.merge_moments(weight, draw, 0.0);
        self.sketch.add_draw(draw, weight, || None);
    }

    /// Merges another summary, such as that of another chain, into this one.
    pub fn merge(&mut self, other: &Self) {
        if other.total_weight != 0.0 {
            self.merge_moments(other.total_weight, other.mean, other.sum_of_squares);
            self.sketch.merge(&other.sketch, None);
        }
    }

    #[inline]
    fn merge_moments(&mut self, weight: f64, mean: f64, sum_of_squares: f64) {
        self.total_weight += weight;
        let deviation = mean - self.mean;
        // The term 0 · deviation makes the mean NaN if a draw is infinite.
        self.mean += deviation * (weight / self.total_weight) + 0.0 * deviation;
        self.sum_of_squares += sum_of_squares + weight * deviation * (mean - self.mean);
    }

    /// Returns the sum of the weights, which for unweighted draws is their number.
    pub fn weight(&self) -> f64 {
        self.total_weight
    }

    /// Returns the weighted mean, or NaN if the summary is empty.
    pub fn mean(&self) -> f64 {
        if self.total_weight > 0.0 {
            self.mean
        } else {
            f64::NAN
        }
    }

    /// Returns the weighted standard deviation, without Bessel's correction, or NaN if the
    /// summary is empty.
    pub fn standard_deviation(&self) -> f64 {
        (self.sum_of_squares / self.total_weight).sqrt()
    }

    /// Approximates [`Interval::from_draws`] of the draws.
    pub fn interval(&self) -> Interval {
        self.sketch.compute_interval(self.mean(), None)
    }
}

/// The counterpart of [`Running`] for an angle in radians.
///
/// ```
/// use circ_mcmc::RunningAngle;
///
/// let mut phase = RunningAngle::new();
/// [3.0, 3.1, -3.1, -3.0].into_iter().for_each(|angle| phase.add(angle));
/// let hours = phase.interval().to_time_of_day(24.0);
/// assert!((hours.estimate - 12.0).abs() < 1e-9 && hours.lower > 11.0);
/// ```
#[derive(Clone, Debug, Default)]
pub struct RunningAngle {
    resultant: Resultant,
    sketch: CentroidSketch,
}

impl RunningAngle {
    /// Creates an empty summary.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a draw with weight 1.
    #[inline]
    pub fn add(&mut self, radians: f64) {
        self.add_weighted(radians, 1.0);
    }

    /// Adds a draw with a `weight`. The draw is ignored if `weight` ≤ 0.
    #[inline]
    pub fn add_weighted(&mut self, radians: f64, weight: f64) {
        if weight <= 0.0 {
            return;
        }
        self.resultant.add_weighted(radians, weight);
        self.sketch.add_draw(circular::wrap(radians), weight, || {
            self.resultant.direction()
        });
    }

    /// Merges another summary, such as that of another chain, into this one.
    pub fn merge(&mut self, other: &Self) {
        self.resultant.merge(&other.resultant);
        self.sketch.merge(&other.sketch, self.resultant.direction());
    }

    /// Returns the resultant vector of the draws, with their total weight.
    pub fn resultant(&self) -> Resultant {
        self.resultant
    }

    /// Approximates [`Interval::from_angles`] of the draws.
    pub fn interval(&self) -> Interval {
        if self.resultant.mean_length().is_nan() {
            return Interval::UNDEFINED;
        }
        let circular_mean = self.resultant.direction().unwrap_or(0.0);
        self.sketch
            .compute_interval(circular_mean, Some(circular_mean))
    }
}
