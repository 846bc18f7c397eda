//! Constants of clock training and prediction. Changing a prediction constant changes the
//! predictions of clocks that users have already saved.

// Training.

/// Rhythmic genes are added to the clock genes, in decreasing order of amplitude / sigma, up to
/// this total (empirical).
pub(super) const TARGET_GENE_COUNT: usize = 24;
/// The limit on a clock's genes: the cost of a prediction is cubic in their number.
pub(super) const MAX_GENE_COUNT: usize = 200;
/// The width of a normal 95% interval, in standard deviations.
pub(super) const INTERVAL_WIDTH_IN_SD: f64 = 2.0 * circ_dist::normal::QUANTILE_975;
/// A sample is used for training if its phase interval is narrower than this: half a cycle.
pub(super) const MAX_INTERVAL_WIDTH: f64 = std::f64::consts::PI;
/// The fraction by which a deviation is shrunk towards the recorded time before training, because
/// part of it is lack of fit of the curves (empirical).
pub(super) const SHRINKAGE_TO_RECORDED_TIME: f64 = 0.4;
/// A deviation of this many standard deviations or more is treated as a wrong label, and is not
/// shrunk.
pub(super) const MAX_SHRUNK_Z_SCORE: f64 = 3.0;
/// The shape of the prior of the noise precisions. In training the phases do not adapt to the
/// genes, so no variance can collapse and the prior can be weaker than in time estimation.
pub(super) const TRAINING_NOISE_PRECISION_SHAPE: f64 = 1.0;
/// The lengths of the single training chain (empirical). It has no convergence diagnostic.
pub(super) const WARM_UP_SWEEP_COUNT: usize = 60;
pub(super) const DRAW_COUNT: usize = 300;
/// The factors are held at zero in the first sweeps, so that the harmonics fit the rhythm first.
pub(super) const FACTOR_FREE_SWEEP_COUNT: usize = 6;
/// The number of sweeps between imputations of the phases.
pub(super) const IMPUTATION_INTERVAL: usize = 5;
/// Added to each predictive variance, so that the covariance of noiseless data is positive definite.
pub(super) const VARIANCE_JITTER: f64 = 1e-6;
/// Separates the random streams of training from those of the fit.
pub(super) const TRAINING_SEED_INDEX: u64 = 2;

// Prediction.

/// The fewest genes that determine a phase.
pub(super) const MIN_PREDICTION_GENE_COUNT: usize = 2;
/// The number of phases at which a posterior is evaluated: every 5 minutes in a 24-hour period.
pub(super) const POSTERIOR_GRID_SIZE: usize = 288;

/// One component of the prior of a new sample's amplitude, relative to the training data.
pub(super) struct AmplitudeComponent {
    pub scale: f64,
    pub probability: f64,
}

/// Allows for a damped or absent rhythm; at scale 0 the likelihood is uniform in the phase. The
/// values are empirical, and the probabilities sum to 1 − [`OUTLIER_PROBABILITY`].
#[rustfmt::skip]
pub(super) const AMPLITUDE_SCALE_PRIOR: [AmplitudeComponent; 4] = [
    AmplitudeComponent { scale: 1.0, probability: 0.9 },
    AmplitudeComponent { scale: 0.7, probability: 0.05 },
    AmplitudeComponent { scale: 0.35, probability: 0.02 },
    AmplitudeComponent { scale: 0.0, probability: 0.02 },
];
/// The prior probability that a sample's standardised values are uncorrelated noise (empirical).
pub(super) const OUTLIER_PROBABILITY: f64 = 0.01;
/// The degrees of freedom of the multivariate t residuals, which allow a whole sample to be
/// noisier than the training samples (empirical).
pub(super) const RESIDUAL_DEGREES_OF_FREEDOM: f64 = 8.0;
/// A sample is on another scale if at least half of its genes are more than this many training
/// standard deviations from their training means (empirical).
pub(super) const MAX_Z_SCORE: f64 = 5.0;
/// Standardised values are clamped to this magnitude, so that their squares stay finite.
pub(super) const Z_SCORE_CLAMP: f64 = 1e50;
/// The floor, in radians, of the smoothing kernel's standard deviation. It avoids division by zero
/// and is far below the grid spacing.
pub(super) const MIN_KERNEL_SD: f64 = 1e-3;
/// A prediction whose interval covers more than this fraction of the cycle has no clock signal. A
/// uniform posterior gives 0.95; the threshold is empirical.
pub(super) const MAX_INFORMATIVE_INTERVAL_FRACTION: f64 = 0.75;
