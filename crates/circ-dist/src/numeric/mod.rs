//! Numerical methods that several distributions use.

pub(crate) mod double_double;
pub(crate) mod inverse_cdf;
pub mod quadrature;
pub(crate) mod step_envelope;
