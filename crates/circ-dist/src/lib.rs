#![doc = include_str!("../README.md")]

pub mod bessel;
pub mod circular;
mod coefficients;
pub mod empirical;
mod error;
pub mod log_space;
pub mod normal;
mod numeric;
mod parameter;
pub mod student_t;
mod truncated_normal;
pub mod vector;
mod von_mises;

pub use error::Error;
pub use numeric::quadrature;
pub use parameter::{ParameterError, check_parameter, check_positive};
pub use truncated_normal::TruncatedNormal;
pub use von_mises::VonMises;
pub use von_mises::concentration_posterior::ConcentrationPosterior;
pub use von_mises::generalised::GeneralisedVonMises;
