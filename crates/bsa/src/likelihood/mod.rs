//! Marginal likelihoods of linear models with Gaussian noise.
//!
//! Every evidence is relative to that of a constant in white noise. `rss` is a residual sum of
//! squares, after whitening.

pub(crate) mod g_prior;
pub(crate) mod incremental_least_squares;
pub(crate) mod marginal_likelihood;
pub(crate) mod null_model;
