//! Stationary Gaussian noise models, and the filter that whitens them.

pub(crate) mod kalman_whitener;
pub(crate) mod model;
