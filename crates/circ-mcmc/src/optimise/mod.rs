//! Derivative-free maximisation and root finding, for locating posterior modes and building
//! Laplace approximations.
//!
//! Every search returns its best point together with a [`Termination`], which the caller should
//! check.
//!
//! ```
//! use circ_mcmc::optimise::{NegativeHessian, maximise_nelder_mead};
//!
//! let ln_density = |x: &[f64]| -0.5 * ((x[0] - 3.0) / 0.2).powi(2) - 0.5 * x[1].powi(2);
//! let mode = maximise_nelder_mead(&[0.0, 1.0], 0.5, 1e-10, ln_density);
//! assert!(mode.termination.is_converged() && (mode.point[0] - 3.0).abs() < 1e-4);
//!
//! let hessian = NegativeHessian::estimate(&mode.point, mode.value, 0.1, ln_density).unwrap();
//! assert!((hessian.compute_standard_error(0) - 0.2).abs() < 1e-9);
//! ```

mod bisection;
mod hessian;
mod nelder_mead;
#[cfg(feature = "nalgebra")]
mod newton;
mod termination;

pub use bisection::{Root, find_root_by_bisection};
pub use hessian::NegativeHessian;
pub use nelder_mead::{Maximum, maximise_nelder_mead};
#[cfg(feature = "nalgebra")]
pub use newton::{NewtonMaximum, NewtonSettings, maximise_newton};
pub use termination::Termination;
