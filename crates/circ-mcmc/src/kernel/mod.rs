//! Composable Markov transition kernels.
//!
//! ```
//! use circ_mcmc::kernel::{self, Kernel, RandomWalk, Slice};
//! use circ_mcmc::stream;
//!
//! let ln_density = |&[x, y]: &[f64; 2]| -0.5 * (x * x + (y - x).powi(2));
//! let mut sweep = Slice::new(3.0, |point: &mut [f64; 2]| &mut point[0], ln_density)?
//!     .then(RandomWalk::new(1.0, |point: &mut [f64; 2]| &mut point[1], ln_density)?)
//!     .then(kernel::from_fn(|point: &mut [f64; 2], _| {
//!         *point = point.map(|value| -value); // The density is symmetric.
//!         Ok(())
//!     }));
//! let mut point = [0.0; 2];
//! sweep.step(&mut point, &mut stream(1, 0))?;
//! assert_ne!(point[0], 0.0);
//! # Ok::<(), circ_mcmc::Error>(())
//! ```

mod composition;
mod univariate;

pub use composition::{Kernel, from_fn};
pub use univariate::{RandomWalk, Slice};
