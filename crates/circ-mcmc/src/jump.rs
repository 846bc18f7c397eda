//! Reversible-jump MCMC: moves between models of different dimension (Green 1995).

use circ_dist::check_parameter;
use rand::Rng;

use crate::error::{Error, check_ln_density};
use crate::metropolis;

/// The terms of the Metropolis-Hastings-Green log acceptance ratio.
///
/// A move draws auxiliary variables u, and applies a bijection from (state, u) to
/// (proposed state, u′), where u′ are the auxiliary variables of the reverse move.
///
/// ```
/// use circ_mcmc::{jump::Jump, stream};
/// use rand::RngExt;
///
/// // The effect is absent (weight 1) or uniform on (0, 2) (weight 3).
/// let (mut rng, mut effect, mut present_count) = (stream(1, 0), None, 0);
/// for _ in 0..10_000 {
///     let birth = Jump {
///         ln_target_ratio: (3.0 * 0.5_f64).ln(),
///         ln_forward: 0.0, // u is uniform on (0, 1)
///         ln_backward: 0.0,
///         ln_jacobian: 2.0_f64.ln(), // effect = 2u
///     };
///     match effect {
///         None if birth.accept(&mut rng)? => effect = Some(2.0 * rng.random::<f64>()),
///         Some(_) if birth.reversed().accept(&mut rng)? => effect = None,
///         _ => {}
///     }
///     present_count += i32::from(effect.is_some());
/// }
/// assert!((7_400..7_600).contains(&present_count));
/// # Ok::<(), circ_mcmc::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jump {
    /// The log posterior density of the proposed state minus that of the current state, including
    /// every normalising constant that differs between their models.
    pub ln_target_ratio: f64,
    /// ln(probability of selecting this move × density of u).
    pub ln_forward: f64,
    /// ln(probability of selecting the reverse move × density of u′).
    pub ln_backward: f64,
    /// ln |∂(proposed state, u′) / ∂(state, u)|.
    pub ln_jacobian: f64,
}

impl Jump {
    /// Returns the terms of the reverse move, such as the death move that corresponds to a birth
    /// move.
    #[must_use]
    #[inline]
    pub fn reversed(self) -> Self {
        Self {
            ln_target_ratio: -self.ln_target_ratio,
            ln_forward: self.ln_backward,
            ln_backward: self.ln_forward,
            ln_jacobian: -self.ln_jacobian,
        }
    }

    /// Returns the log acceptance ratio.
    #[inline]
    pub fn ln_ratio(&self) -> f64 {
        self.ln_target_ratio + self.ln_backward - self.ln_forward + self.ln_jacobian
    }

    /// Returns `true` with the acceptance probability of the move.
    ///
    /// # Errors
    ///
    /// Returns an error if `ln_forward` is not finite, or the log acceptance ratio is NaN or +∞.
    #[inline]
    pub fn accept<R: Rng + ?Sized>(&self, rng: &mut R) -> Result<bool, Error> {
        check_parameter(
            self.ln_forward.is_finite(),
            "ln_forward",
            "a finite log density",
            self.ln_forward,
        )?;
        metropolis::accept(rng, check_ln_density("reversible jump", self.ln_ratio())?)
    }
}
