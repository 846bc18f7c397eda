//! The constants that define the empirical Bayes priors.
//!
//! Effect sizes are in standard errors. "Empirical" marks a value that was tuned
//! rather than derived.

// Variance moderation.

/// Log variances are winsorised at this many robust standard deviations from their median,
/// which affects only gross outliers.
pub(super) const WINSORISATION_LIMIT: f64 = 5.0;
/// The smallest mean number of genes in a bin of the mean-variance trend (empirical).
pub(super) const MIN_GENES_PER_TREND_BIN: usize = 100;
/// The most bins in the mean-variance trend (empirical).
pub(super) const MAX_TREND_BIN_COUNT: usize = 20;
/// The trend is used only if its chi-square statistic exceeds its null mean by this many null
/// standard deviations, so data without a trend almost never get one.
pub(super) const TREND_Z_THRESHOLD: f64 = 5.0;

// The mixture prior on effect sizes.

/// The norm of the smallest non-null component. Smaller effects are nearly indistinguishable
/// from zero, which would make the null proportion unidentifiable.
pub(super) const MIN_EFFECT_NORM: f64 = 1.5;
/// The components extend to at least this norm, so that the prior of a small panel does not
/// depend on its largest statistic.
pub(super) const MIN_NORM_RANGE: f64 = 12.0;
/// The upper limit of a hypothesis's minimum effect. It is below `MIN_NORM_RANGE`, so at
/// least one component remains.
pub(super) const MAX_MIN_EFFECT: f64 = 10.0;
/// The spacing of small components, as a fraction of their norm.
pub(super) const SMALL_NORM_RELATIVE_STEP: f64 = 0.25;
/// The largest spacing of components up to `LARGE_NORM`, comparable to the unit sampling error.
pub(super) const MAX_NORM_STEP: f64 = 1.5;
/// Above this norm the sampling error of the variance dominates, and the spacing is geometric.
pub(super) const LARGE_NORM: f64 = 20.0;
/// The spacing of components above `LARGE_NORM`, as a fraction of their norm.
pub(super) const LARGE_NORM_RELATIVE_STEP: f64 = 0.1;
/// The pseudo-count of the null component for each unit of variance inflation. It biases the
/// null proportion upwards, which is conservative (empirical).
pub(super) const NULL_PSEUDO_COUNT: f64 = 10.0;
/// The total pseudo-count of the non-null components, which keeps their weights positive.
pub(super) const NON_NULL_PSEUDO_COUNT: f64 = 1.0;
/// A random correlation between a latent factor and the design rarely produces an effect
/// above this norm (empirical).
pub(super) const LARGE_EFFECT_Z: f64 = 5.0;
/// The expected number of genes with an effect above `LARGE_EFFECT_Z` at which
/// `inflation - 1` is halved in the null pseudo-count (empirical).
pub(super) const LARGE_EFFECT_HALF_COUNT: f64 = 50.0;

// The continuous prior on the norm, which is used for estimation only.

/// The weight of the heavy-tailed component when many genes have an effect (empirical).
pub(super) const MIN_DIFFUSE_WEIGHT: f64 = 0.1;
/// The pseudo-count of the heavy-tailed component. It dominates when few genes have an
/// effect, so that those genes exclude no norm (empirical).
pub(super) const DIFFUSE_PSEUDO_COUNT: f64 = 10.0;
/// The median norm under the heavy-tailed component (empirical).
pub(super) const DIFFUSE_MEDIAN_NORM: f64 = 4.0;

// Lists of known genes.

/// The prior standard deviation of a list's log odds ratio, given that it is not zero. It is
/// weakly informative: one standard deviation is an odds ratio of 20.
pub(super) const LN_ODDS_RATIO_SD: f64 = 3.0;
