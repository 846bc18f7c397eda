//! Dimensions, priors and initial values of the clock-gene model. Scales refer to genes that are
//! standardised to variance 1.

use circ_mcmc::gibbs::Gamma;

/// The number of harmonic terms: cos θ, sin θ, cos 2θ and sin 2θ.
pub(crate) const HARMONIC_TERM_COUNT: usize = 4;
/// The number of latent factors, which absorb the correlation between the genes' residuals.
pub(crate) const FACTOR_COUNT: usize = 2;
/// The number of terms whose predictors are unknown: the harmonics, then the factors.
pub(crate) const LATENT_TERM_COUNT: usize = HARMONIC_TERM_COUNT + FACTOR_COUNT;

/// The fewest genes from which a phase is estimated: two determine it, and a third leaves a
/// residual.
pub(crate) const MIN_CLOCK_GENE_COUNT: usize = 3;

/// The prior precisions of the harmonic coefficients. The second harmonic is expected to be about
/// a quarter of the size of the first (empirical).
pub(crate) const HARMONIC_PRIOR_PRECISIONS: [f64; HARMONIC_TERM_COUNT] = [1.0, 1.0, 16.0, 16.0];
/// The prior precision of the intercept and of the coefficients of the standardised covariates.
pub(crate) const FIXED_EFFECT_PRIOR_PRECISION: f64 = 1.0;
/// The shape of the gamma prior of the genes' noise precisions, whose rate is estimated. With a
/// weaker prior, the phases and factors could overfit one gene and drive its variance to zero.
pub(crate) const NOISE_PRECISION_SHAPE: f64 = 6.0;
/// The hyperprior of that rate.
pub(crate) const NOISE_RATE_PRIOR: Gamma = Gamma {
    shape: 2.0,
    rate: 2.0,
};
/// The weakly informative prior of the precisions of the loadings and of the subject intercepts.
pub(crate) const RANDOM_EFFECT_PRECISION_PRIOR: Gamma = Gamma {
    shape: 1.0,
    rate: 0.01,
};
/// The degrees of freedom of the noise. Heavy tails limit the influence of one outlying value on a
/// sample's phase; the value is empirical.
pub(crate) const NOISE_DEGREES_OF_FREEDOM: f64 = 12.0;

// Initial values affect only the warm-up.
pub(super) const INITIAL_NOISE_VARIANCE: f64 = 0.5;
pub(super) const INITIAL_NOISE_RATE: f64 = 1.0;
pub(super) const INITIAL_SUBJECT_VARIANCE: f64 = 0.3;
pub(super) const INITIAL_LOADING_VARIANCE: f64 = 0.05;

/// Standardised values are rounded to a multiple of this step. MCMC amplifies rounding errors, so
/// without it a change of the data's unit would give a different chain.
pub(super) const QUANTISATION_STEP: f64 = 1.0 / (1 << 20) as f64;
/// The fewest observed values of a usable gene: one more than a cosinor has coefficients.
pub(super) const MIN_OBSERVED_COUNT: f64 = 4.0;
/// The smallest fraction of samples in which a usable gene is observed (empirical).
pub(super) const MIN_OBSERVED_FRACTION: f64 = 0.5;
/// A standard deviation below this multiple of the mean is rounding error: the gene is constant.
pub(super) const MIN_RELATIVE_SD: f64 = 1e-12;
/// A smaller standard deviation is treated as zero, so that dividing by it cannot overflow.
pub(crate) const MIN_ABSOLUTE_SD: f64 = 1e-100;
