//! The constants that define the default model. "Empirical" marks a value that was tuned
//! rather than derived.

/// A rhythm of fewer standard errors counts as absent when changes are classified, because
/// its phase is too imprecise to compare (empirical).
pub(super) const MIN_RHYTHM_Z_SCORE: f64 = 2.9;

/// The differences, in standard errors, that represent a small change in amplitude or phase.
/// They have equal prior weights (empirical).
pub(super) const SMALL_EFFECT_Z_SCORES: [f64; 4] = [-6.0, -3.0, 3.0, 6.0];

// Dirichlet pseudo-counts of the rhythm states. They matter only when there are few genes,
// and then favour no change, and one change over two (empirical).

/// For each of "absent in both groups" and "equal in both groups".
pub(super) const UNCHANGED_PSEUDO_COUNT: f64 = 5.0;
/// For each of gain and loss.
pub(super) const GAIN_OR_LOSS_PSEUDO_COUNT: f64 = 2.0;
/// For each of the four states in which either the amplitude or the phase differs.
pub(super) const SINGLE_CHANGE_PSEUDO_COUNT: f64 = 0.75;
/// For each of the four states in which both differ.
pub(super) const DOUBLE_CHANGE_PSEUDO_COUNT: f64 = 0.25;

/// The state weights are estimated from a subsample that is stratified at this probability of
/// a change in shape, so that the few changed genes are well represented (empirical).
pub(super) const STRATUM_THRESHOLD: f64 = 0.2;

/// A variance estimate with fewer degrees of freedom is uninformative. Such a group is
/// excluded from the variance ratios and down-weighted in its gene's variance (empirical).
pub(super) const MIN_GROUP_DF: f64 = 0.5;

/// A group's residual variance is at least this fraction of the gene's pooled variance, so a
/// group with constant values does not get a standard error of zero.
pub(super) const MIN_RELATIVE_GROUP_VARIANCE: f64 = 1e-6;

/// MESORs are compared within subjects only if more than this fraction of the subject-group
/// blocks belong to subjects with several groups. Pairing discards the other blocks.
pub(super) const MIN_PAIRED_FRACTION: f64 = 0.5;
/// Pairing must also leave at least this many residual degrees of freedom (empirical).
pub(super) const MIN_PAIRED_DF: f64 = 2.0;
