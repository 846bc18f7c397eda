//! The tuning constants of the search. They trade accuracy for speed and are not part of the
//! statistical model. Their values are empirical unless a derivation is given.

use std::f64::consts::FRAC_PI_2;

/// Represents ln 0, and stays finite in arithmetic.
pub(super) const LN_ZERO: f64 = -1e30;
/// A longer series recomputes each noise model's trend basis, to bound the memory use.
pub(super) const MAX_CACHED_POINT_COUNT: usize = 30_000;

// The coarse scan.

/// The maximum grid step in radians per span: a quarter of the Fourier resolution.
pub(super) const MAX_GRID_STEP: f64 = FRAC_PI_2;
/// The whole grid is evaluated exactly if points × nodes is at most this.
pub(super) const MAX_EXACT_SCAN_COST: usize = 100_000;
/// The exact nodes otherwise. They cover 16 cycles, above which a polynomial trend is nearly
/// orthogonal to a sinusoid.
pub(super) const MIN_EXACT_NODE_COUNT: usize = 64;
/// The whitening filter's gain is interpolated between frequencies in this ratio.
pub(super) const GAIN_INTERPOLATION_RATIO: f64 = 1.5;
/// The gain is measured on at most this many points, which hold many cycles of a high frequency.
pub(super) const MAX_GAIN_POINT_COUNT: usize = 20_000;
/// The first 1/8 of those points are discarded as the filter's transient.
pub(super) const GAIN_TRANSIENT_DIVISOR: usize = 8;
/// A scan always proposes this many of its highest peaks.
pub(super) const MIN_CANDIDATE_PEAKS: usize = 2;
/// A scan proposes at most this many peaks.
pub(super) const MAX_CANDIDATE_PEAKS: usize = 6;
/// Further peaks must explain this fraction of the variance that the highest explains.
pub(super) const MIN_RELATIVE_EXPLAINED_VARIANCE: f64 = 0.7;
/// A peak is split into two initial frequencies this far to each side, in radians per span.
pub(super) const PEAK_SPLIT_OFFSET: f64 = FRAC_PI_2;

// Adaptive quadrature.

/// A bin is split while its error estimate exceeds this fraction of the total mass.
pub(super) const QUADRATURE_TOLERANCE: f64 = 0.01;
/// Each round narrows up to four bins threefold, so a discontinuity or the narrowest peak takes
/// about 16 rounds, and a window can contain several.
pub(super) const MAX_REFINEMENT_ROUNDS: usize = 96;

// The choice of windows and models to integrate. A ratio is to the mass integrated so far.

/// A combination of noise and decay is skipped if its predicted log mass is this far below.
pub(super) const MODEL_PRUNING_LN_RATIO: f64 = 8.0;
/// A window or a noise model is skipped if its first log masses are this far below.
pub(super) const WINDOW_PRUNING_LN_RATIO: f64 = 12.0;
/// A grid node outside the windows gets a window if its log ratio is above this (1.8%).
pub(super) const MIN_WINDOW_LN_MASS: f64 = -4.0;
/// No window is added for such a node once there are this many.
pub(super) const MAX_WINDOW_COUNT: usize = 20;
/// The number of noise models, in order of null evidence, that may be scanned for the mass
/// outside the windows.
pub(super) const MAX_SCANNED_NOISE_MODELS: usize = 8;
/// Lowers the threshold for scanning a noise model, in log evidence.
pub(super) const SCAN_LN_MARGIN: f64 = 2.0;
/// The highest peak is tried as each harmonic up to this one.
pub(super) const MAX_SUBHARMONIC_DIVISOR: usize = 3;
/// The log ratio of the density summed over models to that of the best model, at a window's edge.
pub(super) const LN_MODEL_MULTIPLICITY: f64 = 2.5;
/// A peak is sharp if its bin is narrower than this fraction of the grid step.
pub(super) const SHARP_PEAK_WIDTH_FRACTION: f64 = 0.2;
/// The offsets from a sharp peak, in bin widths, at which each noise model is probed.
pub(super) const PROBE_OFFSETS: [f64; 8] = [-27.0, -9.0, -3.0, -0.5, 0.5, 3.0, 9.0, 27.0];
/// The log of a sharp peak's effective width, in bins.
pub(super) const LN_PEAK_WIDTH_IN_BINS: f64 = 2.0;
/// Errors add up over models, so each model's tolerance is tightened by this log factor.
pub(super) const PER_MODEL_LN_TOLERANCE_MARGIN: f64 = 1.5;

// Summaries of the posterior.

/// The number of local maxima whose probabilities are computed.
pub(super) const MAX_MODE_COUNT: usize = 12;
/// The number of secondary modes that are reported.
pub(super) const MAX_SECONDARY_MODE_COUNT: usize = 4;
/// A less probable secondary mode is not reported.
pub(super) const MIN_SECONDARY_MODE_PROBABILITY: f64 = 0.01;
/// When the best model is chosen, this is subtracted from the log mass of any model whose
/// maximum is outside the primary mode.
pub(super) const OFF_MODE_LN_PENALTY: f64 = 50.0;
/// A model this far below the total log mass (3 × 10⁻⁷) is omitted from the model probabilities.
pub(super) const NEGLIGIBLE_MODEL_LN_RATIO: f64 = 15.0;
/// A bin this far below the total log mass (10⁻¹¹) is omitted from the distribution.
pub(super) const NEGLIGIBLE_BIN_LN_RATIO: f64 = 25.0;
