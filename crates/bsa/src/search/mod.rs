//! The posterior of one frequency, averaged over a space of models.
//!
//! `coarse_scan` locates its peaks, `evidence_integration` integrates `frequency_posterior` around
//! them by `adaptive_quadrature`, and `posterior_summary` derives the estimates.

mod adaptive_quadrature;
pub(crate) mod coarse_scan;
mod constants;
pub(crate) mod evidence_integration;
pub(crate) mod frequency_posterior;
pub(crate) mod frequency_prior;
pub(crate) mod model_space;
pub(crate) mod nufft;
pub(crate) mod piecewise_distribution;
pub(crate) mod posterior_summary;
mod window_integrator;
