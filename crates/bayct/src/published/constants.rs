//! Thresholds and tuning constants of the published sampler. The priors are in
//! [`PublishedPriors`](crate::PublishedPriors).

// These change the posterior or the warnings.

/// With all genes informing time, the posterior is truncated to sample phases whose
/// dispersion is at least this fraction of the recorded phases'. With many genes the
/// posterior has a second mode, in which the phases collapse into a few hours and the
/// amplitudes grow towards the scale of their diffuse prior. The value is empirical.
pub(super) const MIN_DISPERSION_RATIO: f64 = 0.5;

/// Fraction of a gene's total sum of squares that is added to its residual sum of squares.
/// It covers the rounding of values and sums, and keeps the posterior of noise-free data proper.
pub(super) const RESIDUAL_FLOOR_FRACTION: f64 = 1e-6;

/// A least-squares MESOR or amplitude more than this many prior standard deviations from
/// the prior's centre triggers a warning that the data are on another scale.
pub(super) const MAX_PRIOR_Z_SCORE: f64 = 4.0;

// These change only the mixing and the Monte Carlo error.

/// A chain's initial deviations are drawn from their prior, with its concentration raised to at
/// least this, the paper's κ_t. A more diffuse start would lose the order of the recorded times.
pub(super) const MIN_INITIAL_CONCENTRATION: f64 = 6.0;

/// The initial deviations are multiplied by the first of these that satisfies the truncation.
pub(super) const INITIAL_DEVIATION_SCALES: [f64; 4] = [1.0, 0.5, 0.25, 0.0];

/// Cap on the warm-up sweeps of a gene that is sampled conditionally on the times. Such a
/// gene's chain is independent of its initial state after a few dozen sweeps.
pub(super) const MAX_CONDITIONAL_WARM_UP: usize = 200;

/// The proposals are refitted after this fraction (1/8) of the warm-up, when the times
/// have left their initial values, and again at its end.
pub(super) const EARLY_ADAPTATION_DIVISOR: usize = 8;

/// Initial κ_g. It is small, so that a chain starts with nearly independent tissues.
pub(super) const INITIAL_CANONICAL_CONCENTRATION: f64 = 0.05;

/// Half-width of the uniform proposal of ln κ_g for a gene that is rhythmic in no tissue.
/// The value is empirical.
pub(super) const LN_CONCENTRATION_STEP_SIZE: f64 = 3.5;

/// Upper bound on the mean resultant length of the polar proposal's phase, so that the
/// proposal still covers the posterior after the times have changed.
pub(super) const MAX_PROPOSAL_RESULTANT_LENGTH: f64 = 0.9;

/// Fixed-point iterations that locate the mode of the amplitude for the polar proposal.
/// Convergence is not required: the Metropolis-Hastings ratio corrects for any proposal.
pub(super) const AMPLITUDE_MODE_ITERATIONS: usize = 6;

/// Mixing weight of the polar proposal when the prior shifts the amplitude by more than
/// one standard error, so that the bivariate t is a poor proposal. The value is empirical.
pub(super) const POLAR_WEIGHT_PRIOR_CONFLICT: f64 = 0.8;

/// Mixing weight of the polar proposal for a strong rhythm, whose posterior is nearly the
/// bivariate t. The value is empirical.
pub(super) const POLAR_WEIGHT_STRONG_RHYTHM: f64 = 0.05;

/// Mixing weight of the polar proposal for every other gene. The value is empirical.
pub(super) const POLAR_WEIGHT_WEAK_RHYTHM: f64 = 0.4;

/// A rhythm is strong if its least-squares amplitude exceeds this many standard errors:
/// the prior's pole at amplitude 0 is then far in the likelihood's tail.
pub(super) const STRONG_RHYTHM_Z_SCORE: f64 = 5.0;

/// Log odds of a rhythm below this are offset up to it while sampling, so that the weights
/// of the estimates given a rhythm do not underflow. The reported probability removes the offset.
pub(super) const MIN_LN_ODDS: f64 = -300.0;

/// Draws for a gene's intervals are thinned only while at least this many remain.
/// Successive draws are nearly independent.
pub(super) const MIN_INTERVAL_DRAWS: usize = 500;

/// Largest thinning of the draws for a gene's intervals, the costliest summary.
pub(super) const MAX_INTERVAL_THINNING: usize = 4;

/// Scale of the amplitude's histogram over the scale of its proposal, which makes it about
/// two posterior standard deviations.
pub(super) const AMPLITUDE_HISTOGRAM_SCALE_RATIO: f64 = 1.5;

/// The blocks are divided into at most this many parallel tasks. It does not depend on the
/// number of threads, and so neither does the order of floating-point summation.
pub(super) const MAX_BLOCK_GROUPS: usize = 32;
