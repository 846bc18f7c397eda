//! Statistical tests of a sampler's correctness.
//!
//! Implement [`Model`] once. [`Geweke`] then tests that the model's step leaves the posterior
//! invariant, and [`Calibration`] tests that a run of a given length also converges to it. To
//! confirm that a test has power, introduce a bug into the step and check that the test fails.
//!
//! ```
//! use circ_mcmc::testing::{Geweke, Model, Statistics};
//! use circ_mcmc::{Error, Stream, gibbs};
//! use rand::RngExt;
//!
//! /// Ten coin tosses with a uniform prior. The step assumes Beta(a, a), so a = 1 is correct.
//! struct Coin(f64);
//!
//! impl Model for Coin {
//!     type State = f64;
//!     type Data = f64;
//!
//!     fn prior(&self, rng: &mut Stream) -> f64 {
//!         rng.random()
//!     }
//!     fn simulate(&self, bias: &f64, rng: &mut Stream) -> f64 {
//!         (0..10).filter(|_| rng.random_bool(*bias)).count() as f64
//!     }
//!     fn step(&mut self, bias: &mut f64, heads: &f64, rng: &mut Stream) -> Result<(), Error> {
//!         *bias = gibbs::beta(rng, [self.0; 2], *heads, 10.0 - heads)?;
//!         Ok(())
//!     }
//!     fn statistics(&self, bias: &f64, heads: &f64) -> Statistics {
//!         vec![("bias", *bias), ("residual", (heads - 10.0 * bias).abs())]
//!     }
//! }
//!
//! Geweke::default().run(&mut Coin(1.0))?.assert_passes();
//! assert!(!Geweke::default().run(&mut Coin(1.5))?.passes());
//! # Ok::<(), Error>(())
//! ```

mod calibration;
mod geweke;
mod goodness_of_fit;
mod model;
mod quadrature;
mod report;
pub mod strategies;

pub use calibration::Calibration;
pub use geweke::Geweke;
pub use goodness_of_fit::{chi_square, goodness_of_fit, same_distribution};
pub use model::{Model, Statistics};
pub use quadrature::Quadrature;
pub use report::{Check, Report};
