//! The priors and rules of the default preset. Frequencies are in radians per span. The rules are
//! empirical: they were tuned on the series that also validated them.

use std::f64::consts::TAU;

use crate::search::frequency_posterior::HarmonicPenalty;

// Damping.

/// The decreases of the log amplitude over the span, from none to a factor of 400.
pub(super) const DECAYS: [f64; 8] = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0];
/// A sinusoid whose log amplitude decreases by more in one cycle is a transient, not a rhythm.
pub(super) const MAX_SINUSOID_DECAY_PER_CYCLE: f64 = 1.0;
/// The limit is lower with harmonics, because they can fit a transient of any shape.
pub(super) const MAX_HARMONIC_DECAY_PER_CYCLE: f64 = 0.6;

// Harmonics.

/// Without this penalty, a harmonic fits the rhythm while the fundamental absorbs trend, and the
/// period is two or three times too long. Noise alone gives a sinusoid a sum of squares above 8
/// variances with probability e⁻⁴.
pub(super) const HARMONIC_PENALTY: HarmonicPenalty = HarmonicPenalty {
    max_power_ratio: 1.5,
    noise_power: 8.0,
    min_fundamental_power: 0.5,
};
/// Harmonics and additional frequencies need 1.9 cycles, below which they are confounded with trend.
pub(super) const MIN_REPEATING_FREQUENCY: f64 = 1.9 * TAU;
/// A number of harmonics whose range of frequencies is narrower than this is omitted.
pub(super) const MIN_HARMONIC_RANGE_WIDTH: f64 = 0.5;
/// The harmonic and trend columns, plus `RESERVED_DISTINCT_TIMES`, may number at most this
/// percentage of the distinct times.
pub(super) const MAX_COLUMN_PERCENTAGE: usize = 75;
/// The intercept and three residual degrees of freedom.
pub(super) const RESERVED_DISTINCT_TIMES: usize = 4;

// Noise. Correlation times form a geometric sequence, so that the prior has the same meaning at
// any sampling rate.

/// The shortest correlation time, in steps.
pub(super) const MIN_CORRELATION_TIME_IN_STEPS: f64 = 0.7;
/// The ratio of successive correlation times.
pub(super) const CORRELATION_TIME_RATIO: f64 = 2.0;
/// The upper bound of the correlation time, as a fraction of the span.
pub(super) const MAX_CORRELATION_TIME: f64 = 0.5;
/// Replaces a correlated fraction of 1 if times repeat, because replicates would have to be equal.
pub(super) const CORRELATED_FRACTION_WITH_REPLICATES: f64 = 0.98;
/// The index of the first correlation time that also has partly correlated models.
pub(super) const FIRST_PARTIAL_CORRELATION_INDEX: usize = 2;
/// From there on, every second correlation time has them.
pub(super) const PARTIAL_CORRELATION_STRIDE: usize = 2;
/// The correlated fractions of the partly correlated exponential models.
pub(super) const PARTIAL_CORRELATED_FRACTIONS: [f64; 2] = [0.6, 0.9];
/// The Matérn models have white fractions 10⁻¹ to 10⁻⁴. These are the numbers of distinct times
/// that a series needs for each.
pub(super) const MATERN_MIN_DISTINCT_COUNTS: [usize; 4] = [40, 40, 400, 400];

// Slow rhythms.

/// Below three cycles, a sinusoid can imitate the higher orders of a trend.
pub(super) const LOW_FREQUENCY_LIMIT: f64 = 3.0 * TAU;
/// The null hypothesis then also has trend orders up to this multiple of the maximum.
pub(super) const LOW_FREQUENCY_TREND_ORDER_FACTOR: usize = 2;

// Additional frequencies.

/// Two closer frequencies can fit the amplitude modulation of one rhythm, so they are allowed only
/// without decay, harmonics or Matérn noise.
pub(super) const MIN_RESOLVED_SEPARATION: f64 = 1.5 * TAU;
/// Two closer frequencies are equivalent to one with a linear amplitude, and are never allowed.
pub(super) const MIN_SEPARATION: f64 = 1.0;
/// A frequency this near to a multiple of the first is its harmonic.
pub(super) const HARMONIC_TOLERANCE: f64 = 2.0;
/// Two closer frequencies must also be favoured over a single chirp.
pub(super) const CHIRP_TEST_SEPARATION: f64 = 2.0 * MIN_RESOLVED_SEPARATION;
/// The chirp per unit of its optimisation coordinate.
pub(super) const CHIRP_SCALE: f64 = 4.0;
/// The log evidence that a change of model is assumed to add at most, when candidates are pruned.
pub(super) const PRUNING_MARGIN: f64 = 6.0;
/// A fit that leaves a smaller fraction of the residual sum of squares is exact.
pub(super) const MIN_RESIDUAL_FRACTION: f64 = 1e-8;
/// The limit on alternations between choosing the model and optimising the frequencies.
pub(super) const MAX_MODEL_UPDATES: usize = 4;
/// The size of the initial Nelder-Mead simplex over frequencies.
pub(super) const FREQUENCY_SIMPLEX_SIZE: f64 = 0.3;
/// The size of the initial simplex over the chirp and the frequencies.
pub(super) const CHIRP_SIMPLEX_SIZE: f64 = 1.0;
/// The Nelder-Mead tolerance on the log density, which is small beside ln 10.
pub(super) const LN_DENSITY_TOLERANCE: f64 = 0.02;
/// The decrease in log density over the finite-difference steps of the Hessian.
pub(super) const HESSIAN_LN_DENSITY_DROP: f64 = 0.2;
