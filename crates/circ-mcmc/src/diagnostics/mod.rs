//! Convergence diagnostics: R-hat, effective sample size and Monte Carlo standard error.

mod autocorrelation;
pub(crate) mod convergence;
pub(crate) mod parameter;
mod ranks;
