//! Branch-free von Mises rejection sampling with a wrapped Cauchy envelope (Best and Fisher 1979).
//!
//! The algorithm is expressed in tan(θ/2), because the arc cosine of the
//! original rounds the draws to a lattice at large concentrations κ.

use super::elementary::exp;
use super::trigonometric::atan2;

pub(crate) struct WrappedCauchyEnvelope {
    /// The minimum κ (r − 1) of Best and Fisher's c = κ (r − cos θ). It decreases from 1 at κ = 0 to ½.
    min_c: f64,
    /// The squared scale of the Cauchy distribution of tan(θ/2).
    scale_squared: f64,
}

impl WrappedCauchyEnvelope {
    #[inline(always)]
    pub(crate) fn new(kappa: f64) -> Self {
        // If κ² overflows, the quotient is 0, which is its limit.
        let min_c = 0.5 + 0.25 / ((kappa * kappa + 0.25).sqrt() + kappa);
        Self {
            min_c,
            scale_squared: 0.5 * min_c / (0.5 * min_c + kappa),
        }
    }

    /// The acceptance test for a point (x, y) uniform on (0, 1) × (−1, 1).
    ///
    /// Within the unit disc y/x is Cauchy and the squared radius is independently
    /// uniform, so one comparison tests both the disc and the density ratio. The
    /// acceptance rate is above ½.
    #[inline(always)]
    pub(crate) fn is_accepted(&self, x: f64, y: f64) -> bool {
        let (x_squared, y_squared) = (x * x, y * y);
        // c = quotient · radius², and the test is radius² < c e^(1−c).
        let quotient = self.min_c / (x_squared + self.scale_squared * y_squared);
        exp(quotient * (x_squared + y_squared) - 1.0) < quotient
    }

    /// The angle θ that the point (x, y) proposes.
    #[inline(always)]
    pub(crate) fn compute_angle(&self, x: f64, y: f64) -> f64 {
        2.0 * atan2(self.scale_squared.sqrt() * y, x)
    }
}

/// One branch-free rejection-sampling trial for a von Mises distribution of mean 0,
/// from two uniform draws in (0, 1).
///
/// Returns whether the proposal is accepted, which has probability above ½, and
/// its cosine and sine.
///
/// ```
/// let (is_accepted, cos, sin) = circ_dist::vector::try_von_mises(6.0, 0.5, 0.6);
/// assert!(is_accepted && (cos * cos + sin * sin - 1.0).abs() < 1e-15);
/// ```
#[inline(always)]
pub fn try_von_mises(
    concentration: f64,
    first_uniform: f64,
    second_uniform: f64,
) -> (bool, f64, f64) {
    let envelope = WrappedCauchyEnvelope::new(concentration);
    let (x, y) = (first_uniform, 2.0 * second_uniform - 1.0);
    let scaled_y = envelope.scale_squared.sqrt() * y;
    let inverse_norm_squared = 1.0 / (x * x + scaled_y * scaled_y);
    (
        envelope.is_accepted(x, y),
        (x * x - scaled_y * scaled_y) * inverse_norm_squared,
        2.0 * x * scaled_y * inverse_norm_squared,
    )
}
