#![doc = include_str!("../README.md")]

mod data;
pub mod empirical_bayes;
mod error;
mod fdr;
mod preprocess;
pub mod regression;
mod status;

/// The critical value of a two-sided 95% Student's t interval.
///
/// ```
/// assert!((circ_cosinor::student_quantile(10.0) - 2.228).abs() < 0.002);
/// ```
pub use circ_dist::student_t::quantile_975 as student_quantile;
pub use data::{
    Covariate, Expression, Period, Sample, SampleSheet, Scale, Study, Subjects, Tissue, Transform,
};
pub use empirical_bayes::{
    BivariateEffect, Evidence, Residual, Statistic, Variance, mixture_weights, moderate,
    representative_rows, variance_inflation,
};
pub use error::Error;
pub use fdr::{Fdr, adjust_p_values, q_values};
pub use preprocess::{
    DesignWarning, ExcludedSample, ExclusionReason, Preprocessing, TissuePreprocessing,
};
pub use regression::{Cosinor, Design, LeastSquares, LinearFit};
pub use status::Status;
