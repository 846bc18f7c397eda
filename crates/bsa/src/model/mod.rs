//! One model that the caller specifies, and its posterior over the frequencies.

mod laplace;
mod mode_search;
mod posterior;
mod power_spectrum;
mod quadrature;
mod specification;

pub use laplace::{Peak, Sinusoid};
pub use posterior::Posterior;
pub use power_spectrum::SpectrumPoint;
pub use quadrature::Integral;
pub use specification::Model;
