//! Branch-free functions that the compiler vectorises for an instruction set chosen at run time.
//!
//! Write a plain loop over slices, call the branch-free functions of this
//! module in it, and wrap it in [`dispatch`]:
//!
//! ```
//! use circ_dist::vector;
//!
//! let log_odds = [-2.0, 0.0, 3.0];
//! let mut odds = [0.0; 3];
//! vector::dispatch(
//!     #[inline(always)]
//!     || {
//!         for (odds, x) in odds.iter_mut().zip(&log_odds) {
//!             *odds = vector::exp(*x);
//!         }
//!     },
//! );
//! assert_eq!(odds[1], 1.0);
//! ```
//!
//! Nothing here uses fused multiply-add, so results are bitwise identical on
//! every instruction set.
//!
//! A loop stays scalar if it calls a function that is not inlined (`f64::exp`,
//! or one of yours without `#[inline(always)]`), checks bounds (zip the slices,
//! or truncate them to one length first), exits early, or accumulates into a single float
//! (use [`sum`], [`dot`] or [`sum_by`]).

mod batch_rng;
pub(crate) mod bessel;
mod cpu;
mod elementary;
mod lanes;
mod polynomial;
mod reduce;
mod trigonometric;
mod von_mises;

pub use batch_rng::Generator;
pub(crate) use batch_rng::to_open_unit_interval;
pub use bessel::{bessel_ratio, i0_scaled, ln_i0};
pub use cpu::{dispatch, prefetch};
pub use elementary::{exp, exp_m1, ln, ln_1p, logistic};
pub use lanes::Lanes;
pub(crate) use polynomial::evaluate_polynomial;
pub use reduce::{LANES, dot, max, sum, sum_by};
pub(crate) use trigonometric::sin_reduced;
pub use trigonometric::{atan2, sin_cos, sin_cos_turns, wrap};
pub(crate) use von_mises::WrappedCauchyEnvelope;
pub use von_mises::try_von_mises;
