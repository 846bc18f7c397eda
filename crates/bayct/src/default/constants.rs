//! Priors, thresholds and tuning parameters of the default model. "Empirical" marks a value that
//! was chosen by its performance on the validation data and has no derivation.
//!
//! Concentrations are those of von Mises distributions, and hours refer to a 24-hour period.

use std::ops::{Range, RangeInclusive};

// The prior of the deviations.

/// The support of the log-uniform prior of the inliers' concentration: standard deviations from
/// about 4 hours (human donors) to 16 minutes (laboratory mice).
pub(super) const CONCENTRATION_RANGE: RangeInclusive<f64> = 1.5..=200.0;
/// The beta prior of the fraction of subjects whose deviation is uniform: a mean of 5%.
pub(super) const UNIFORM_COMPONENT_PRIOR: [f64; 2] = [1.0, 19.0];
/// The beta prior of the fraction of the remaining subjects in the wide component: a mean of 10%.
pub(super) const WIDE_COMPONENT_PRIOR: [f64; 2] = [1.0, 9.0];
/// The concentration of the wide component: a standard deviation of about 3 hours. If it were
/// estimated too, a mix of early and late subjects could be fitted as one exact group and one very
/// late group.
pub(super) const WIDE_CONCENTRATION: f64 = 2.0;
/// The beta prior of the fraction of a tissue's samples whose phase is independent of their
/// subject's: a mean of 2%.
pub(super) const MISLABELLED_SAMPLE_PRIOR: [f64; 2] = [1.0, 49.0];

// The sampler of the phases. These values affect its efficiency, not its target distribution.

/// Chains start near the recorded times, with the outlier fractions at or below their prior means.
pub(super) const INITIAL_DEVIATION_RANGE: Range<f64> = -0.1..0.1;
pub(super) const INITIAL_CONCENTRATION_RANGE: Range<f64> = 10.0..100.0;
pub(super) const INITIAL_UNIFORM_FRACTION: f64 = 0.05;
pub(super) const INITIAL_MISLABELLED_FRACTION: f64 = 0.02;
/// The warm-up length divided by this is the number of constrained sweeps (empirical).
pub(super) const CONSTRAINED_SWEEP_DIVISOR: usize = 3;
/// The number of sweeps between warp moves, which cost several regressions of every gene.
pub(super) const WARP_INTERVAL: usize = 3;
/// The harmonic of each proposal in a warp move, counted from 0 (empirical).
pub(super) const WARP_HARMONICS: [usize; 3] = [0, 1, 0];
pub(super) const INITIAL_WARP_STEP_SIZE: f64 = 0.1;
/// About the optimal acceptance rate of a two-dimensional random walk.
pub(super) const WARP_ACCEPTANCE_RATE: f64 = 0.35;
/// The slice width of the rotation move, in approximate conditional standard deviations.
pub(super) const ROTATION_SLICE_WIDTH: f64 = 3.0;
/// The slice width of the scale move's log factor, times the square root of the inlier count.
pub(super) const SCALE_SLICE_WIDTH: f64 = 8.0;
/// The cap on a log likelihood ratio that is exponentiated. It prevents overflow, and changes only
/// probabilities that are negligible in any case.
pub(super) const MAX_LN_LIKELIHOOD_RATIO: f64 = 300.0;

// Reruns of chains that have not converged.

/// The factor by which a rerun is longer.
pub(super) const RERUN_FACTOR: usize = 4;
/// The longest rerun, which allows two reruns after the default 900 iterations.
pub(super) const MAX_ITERATIONS: usize = 15_000;
/// The limit on iterations × chains × clock-gene values in a rerun: about half a minute.
pub(super) const MAX_VALUE_UPDATES: f64 = 5e8;
/// The cost of one value in the all-genes model, relative to the clock-gene model (empirical).
pub(super) const ALL_GENES_RELATIVE_COST: f64 = 0.05;

// Cross-fitting.

/// The genes from which phases are estimated are split into at most this many folds. Each gene is
/// tested at the phases estimated from the other folds, which avoids using its data twice. For the
/// 12 built-in clock genes this is leave-one-out.
pub(super) const FOLD_COUNT: usize = 16;
/// The number of draws per chain at which the held-out phases are computed (empirical).
pub(super) const HELD_OUT_DRAW_COUNT: usize = 16;

// Screening of a tissue's clock genes.

/// The family-wise error rate of the Bonferroni-corrected cosinor F tests.
pub(super) const SCREENING_SIGNIFICANCE_LEVEL: f64 = 0.05;
/// The observed statistic must exceed that of every permutation, which gives a level of 1/1001.
pub(super) const PERMUTATION_COUNT: usize = 1_000;
/// Permuted labels are suspected if two principal components explain more than this fraction of
/// the variance (empirical).
pub(super) const MIN_LOW_RANK_VARIANCE_FRACTION: f64 = 0.75;

// Recovery of a tissue with permuted labels.

/// The fewest genes that the tissue and the template must have in common (empirical).
pub(super) const MIN_TEMPLATE_GENE_COUNT: usize = 5;
/// The fraction of variance that the template must explain at the best-fitting phases (empirical).
pub(super) const MIN_TEMPLATE_R_SQUARED: f64 = 0.4;
/// The smallest ratio of the genes' standard deviations to those in the template. It rejects a
/// tissue whose clock is strongly damped (empirical).
pub(super) const MIN_AMPLITUDE_RATIO: f64 = 0.5;
/// The power to which the template likelihood is raised, because it ignores the correlation
/// between the genes' residuals (empirical).
pub(super) const TEMPLATE_LIKELIHOOD_POWER: f64 = 0.5;
/// The floor of the residual variance, which keeps the posterior resolvable on the phase grid.
pub(super) const MIN_TEMPLATE_RESIDUAL_VARIANCE: f64 = 0.01;
/// The concentration of a correctly labelled sample's phase around its subject's: a standard
/// deviation of 1.2 hours (empirical).
pub(super) const CORRECT_LABEL_CONCENTRATION: f64 = 10.0;
/// The smallest fraction of mislabelled samples at which the labels count as permuted (empirical).
pub(super) const MIN_PERMUTED_FRACTION: f64 = 0.25;

// The all-genes model.

/// The prior variances of a cosinor coefficient relative to the noise variance: the spike at zero,
/// then four slabs in a roughly geometric sequence (empirical).
pub(super) const SLAB_VARIANCES: [f64; SLAB_COUNT] = [0.0, 0.1, 0.35, 1.2, 6.0];
/// The number of mixture components, including the spike.
pub(super) const SLAB_COUNT: usize = 5;
/// The Dirichlet prior of the components' weights, which favours the spike 10 to 1.
pub(super) const SLAB_PRIOR_COUNTS: [f64; SLAB_COUNT] = [10.0, 0.25, 0.25, 0.25, 0.25];
pub(super) const INITIAL_SLAB_WEIGHTS: [f64; SLAB_COUNT] = [0.8, 0.05, 0.05, 0.05, 0.05];
/// The cap on a slab's log odds is the first value plus the second times the slab's index. It
/// prevents overflow, and selects the widest slab for a gene that reaches it.
pub(super) const MAX_SLAB_LN_ODDS: f64 = 600.0;
pub(super) const MAX_SLAB_LN_ODDS_STEP: f64 = 10.0;
/// The floor of a residual sum of squares, relative to the total. It keeps the logarithms and
/// ratios of a noiseless gene finite.
pub(super) const MIN_RESIDUAL_FRACTION: f64 = 1e-6;
/// Added to a standardised gene's residual sum of squares, so that it is positive.
pub(super) const RSS_JITTER: f64 = 1e-6;
/// A nuisance column is linearly dependent if orthogonalisation leaves less than this fraction of
/// its squared norm.
pub(super) const RANK_TOLERANCE: f64 = 1e-12;

// Latent factors of the all-genes model.

/// Factors are estimated from this fraction of the genes, the least rhythmic. In rhythmic genes,
/// errors in the recorded times would appear as factors (empirical).
pub(super) const NULL_GENE_FRACTION: f64 = 0.7;
/// The fewest such genes from which factors are estimated (empirical).
pub(super) const MIN_NULL_GENE_COUNT: usize = 20;
/// Larger matrices are thinned to this many genes, to bound the cost.
pub(super) const MAX_FACTOR_GENE_COUNT: usize = 5_000;
/// The largest number of factors (empirical).
pub(super) const MAX_FACTOR_COUNT: usize = 12;
/// The fewest residual degrees of freedom per factor, so that the tests keep three quarters of them.
pub(super) const MIN_DEGREES_OF_FREEDOM_PER_FACTOR: usize = 4;
/// The ratio by which an eigenvalue must exceed the Marchenko-Pastur edge, to allow for the
/// sampling variation of the largest noise eigenvalue (empirical).
pub(super) const EIGENVALUE_MARGIN: f64 = 1.1;
/// The fixed number of reweighting steps in the robust regression of factors on time (empirical).
pub(super) const IRLS_STEP_COUNT: usize = 10;
/// The squared Mahalanobis distance at which a gene's weight in that regression is one half: four
/// times its null expectation (empirical).
pub(super) const HALF_WEIGHT_SQUARED_DISTANCE: f64 = 8.0;

// Plausibility of the phases from the all-genes model. All thresholds are empirical.

/// The smallest mean cosine of the deviations: a circular standard deviation of 5 hours.
pub(super) const MIN_MEAN_DEVIATION_COSINE: f64 = 0.42;
/// The largest ratio of mislabelled samples to timed samples.
pub(super) const MAX_MISLABELLED_FRACTION: f64 = 0.4;
/// The smallest ratio of the core clock genes' mean F statistic at the estimated times to that at
/// the recorded times. Correct times increase it; the margin allows for sampling variation.
pub(super) const MIN_CLOCK_F_RATIO: f64 = 0.8;
/// That ratio is checked only if the mean F statistic at the recorded times exceeds this value.
pub(super) const MIN_CLOCK_MEAN_F: f64 = 3.0;

// Pooling across tissues.

/// Each gene class's log odds of a rhythm in a tissue, before the tissue's offset: from almost
/// never to almost always rhythmic (empirical).
pub(super) const CLASS_LN_ODDS: [f64; 5] = [-7.0, -1.5, 0.0, 1.5, 4.0];
/// The possible concentrations of the tissues' peak phases around the canonical phase: standard
/// deviations of about 5, 2, 1 and 0.5 hours.
pub(super) const PEAK_CONCENTRATIONS: [f64; 4] = [1.0, 4.0, 16.0, 64.0];
/// The cap on the log Bayes factor that one tissue contributes to the others. It prevents
/// overflow, and a rhythm is practically certain at this value in every class.
pub(super) const MAX_LN_BAYES_FACTOR: f64 = 25.0;
/// The prior count of each class and concentration, outside the first class (empirical).
pub(super) const COMPONENT_PRIOR_COUNT: f64 = 0.25;
/// The prior count of the first class, per unit of variance inflation. It equals the null count
/// of the single-tissue test.
pub(super) const NULL_CLASS_PRIOR_COUNT: f64 = 10.0;
/// The fixed number of alternations between the mixture weights and the tissue offsets (empirical).
pub(super) const POOLING_ROUND_COUNT: usize = 3;
/// The bound on the magnitude of a tissue's offset in log odds, which covers proportions of
/// rhythmic genes from below 1e-6 to above 1 − 1e-5.
pub(super) const MAX_TISSUE_OFFSET: f64 = 20.0;
/// The precision to which that offset is found.
pub(super) const TISSUE_OFFSET_TOLERANCE: f64 = 1e-10;
