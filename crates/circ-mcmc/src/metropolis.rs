//! Metropolis-Hastings steps, and step size adaptation during warm-up.
//!
//! ```
//! use circ_mcmc::metropolis::{self, StepSize};
//! use circ_mcmc::stream;
//!
//! let (mut rng, mut x) = (stream(1, 0), 0.0);
//! let mut step_size = StepSize::new(0.001, 0.44)?;
//! let ln_density = |x: f64| -0.5 * x * x;
//! for _ in 0..1_000 {
//!     let is_accepted = metropolis::random_walk(&mut rng, &mut x, step_size.get(), ln_density)?;
//!     step_size.adapt(is_accepted); // During warm-up only.
//! }
//! assert!((1.5..4.0).contains(&step_size.get()));
//! # Ok::<(), circ_mcmc::Error>(())
//! ```

use circ_dist::{check_parameter, check_positive};
use rand::{Rng, RngExt};
use rand_distr::{Exp1, StandardNormal};

use crate::error::{Error, check_current_ln_density, check_ln_density};

const KERNEL_NAME: &str = "Metropolis step";

/// The adaptation gain decays with this power. The Robbins-Monro conditions require a value in
/// (0.5, 1]; the choice within that range is empirical.
const GAIN_DECAY_EXPONENT: f64 = 0.7;

/// Bounds that keep an adapted step size positive and finite.
const MIN_STEP_SIZE: f64 = 1e-300;
const MAX_STEP_SIZE: f64 = 1e300;

/// Returns `true` with probability min(1, exp(`ln_ratio`)), where the ratio is
/// p(proposal) q(current | proposal) / (p(current) q(proposal | current)).
///
/// # Errors
///
/// Returns an error if `ln_ratio` is NaN or +∞. It is +∞ only if the current state is outside the
/// support.
#[inline]
pub fn accept<R: Rng + ?Sized>(rng: &mut R, ln_ratio: f64) -> Result<bool, Error> {
    Ok(check_ln_density(KERNEL_NAME, ln_ratio)? >= 0.0 || -ln_ratio < rng.sample(Exp1))
}

/// Updates `value` by one random-walk Metropolis step, with a normal proposal of standard
/// deviation `scale`. Returns whether the proposal was accepted.
///
/// # Errors
///
/// Returns an error if `scale` is not positive and finite, `value` is outside the support,
/// or `ln_density` returns NaN or +∞.
#[inline]
pub fn random_walk<R: Rng + ?Sized>(
    rng: &mut R,
    value: &mut f64,
    scale: f64,
    mut ln_density: impl FnMut(f64) -> f64,
) -> Result<bool, Error> {
    check_positive("scale", scale)?;
    let current_ln_density = check_current_ln_density(KERNEL_NAME, ln_density(*value))?;
    let proposal = *value + scale * rng.sample::<f64, _>(StandardNormal);
    let is_accepted = accept(rng, ln_density(proposal) - current_ln_density)?;
    if is_accepted {
        *value = proposal;
    }
    Ok(is_accepted)
}

/// A proposal scale that adapts towards a target acceptance rate, by stochastic approximation
/// on its logarithm.
///
/// Adapt only during warm-up: an adapting kernel does not leave the posterior invariant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StepSize {
    size: f64,
    target_rate: f64,
    /// One plus the number of switches between acceptance and rejection. The gain decays with this
    /// count, not with the iteration (Kesten's rule), so a poor initial size is corrected quickly.
    reversal_count: f64,
    was_accepted: bool,
}

impl StepSize {
    /// Creates a step size with initial value `size`. A good `target_rate` is 0.44 in one dimension
    /// and 0.23 in many.
    ///
    /// # Errors
    ///
    /// Returns an error unless `size` is positive and finite and `target_rate` is in (0, 1).
    pub fn new(size: f64, target_rate: f64) -> Result<Self, Error> {
        check_positive("size", size)?;
        check_parameter(
            target_rate > 0.0 && target_rate < 1.0,
            "target_rate",
            "an acceptance rate in (0, 1)",
            target_rate,
        )?;
        Ok(Self {
            size,
            target_rate,
            reversal_count: 1.0,
            was_accepted: false,
        })
    }

    /// Returns the current step size.
    #[inline]
    pub fn get(&self) -> f64 {
        self.size
    }

    /// Updates the step size from the outcome of one proposal.
    pub fn adapt(&mut self, is_accepted: bool) {
        self.reversal_count += f64::from(is_accepted != self.was_accepted);
        self.was_accepted = is_accepted;
        let ln_factor = (f64::from(is_accepted) - self.target_rate)
            * self.reversal_count.powf(-GAIN_DECAY_EXPONENT);
        self.size = (self.size * ln_factor.exp()).clamp(MIN_STEP_SIZE, MAX_STEP_SIZE);
    }
}
