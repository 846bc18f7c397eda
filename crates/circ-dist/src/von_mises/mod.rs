//! The von Mises distribution.

pub(crate) mod concentration_posterior;
mod density;
pub(crate) mod generalised;
mod sampling;

use crate::error::Error;
use crate::parameter::check_parameter;
use crate::{bessel, circular};

/// The von Mises distribution: density exp(κ cos(θ − μ)) / (2π I₀(κ)) for θ in (−π, π].
///
/// Angles are in radians. Every finite κ ≥ 0 is supported; 0 is the uniform
/// distribution. Construction costs a few comparisons, so a Gibbs step can
/// repeat it for each draw.
///
/// ```
/// use circ_dist::{VonMises, circular};
/// use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
///
/// let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
/// let wind = VonMises::new(3.0, 800.0)?;
/// let angle: f64 = rng.sample(wind);
/// assert!(circular::difference(angle, 3.0).abs() < 0.2);
/// # Ok::<(), circ_dist::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct VonMises {
    mean: f64,
    concentration: f64,
}

impl VonMises {
    /// The distribution with mean direction μ, in radians, and concentration κ.
    ///
    /// # Errors
    ///
    /// Unless both are finite and the concentration is at least 0.
    #[inline]
    pub fn new(mean: f64, concentration: f64) -> Result<Self, Error> {
        check_parameter(mean.is_finite(), "mean", "a finite angle", mean)?;
        let is_valid = (0.0..f64::INFINITY).contains(&concentration);
        check_parameter(
            is_valid,
            "concentration",
            "a finite number, at least 0",
            concentration,
        )?;
        Ok(Self {
            mean: circular::wrap(mean),
            concentration,
        })
    }

    /// The distribution with density ∝ exp(`cos` · cos θ + `sin` · sin θ), the
    /// natural parameterisation, in which a full conditional is usually derived.
    ///
    /// # Errors
    ///
    /// Unless the norm of (`cos`, `sin`) is finite.
    #[inline]
    pub fn from_coefficients(cos: f64, sin: f64) -> Result<Self, Error> {
        check_parameter(cos.is_finite(), "cos", "a finite coefficient", cos)?;
        check_parameter(sin.is_finite(), "sin", "a finite coefficient", sin)?;
        let norm = (cos * cos + sin * sin).sqrt();
        // `hypot` is slower, and is needed only where the squares underflow or overflow.
        let norm = if norm > 1e-150 && norm < 1e150 {
            norm
        } else {
            cos.hypot(sin)
        };
        Self::new(crate::vector::atan2(sin, cos), norm)
    }

    /// The maximum-likelihood fit to `angles` in radians. A zero resultant
    /// gives the uniform distribution.
    ///
    /// ```
    /// let fitted = circ_dist::VonMises::fit(&[0.9, 1.0, 1.1])?;
    /// assert!((fitted.mean() - 1.0).abs() < 1e-12 && fitted.concentration() > 100.0);
    /// # Ok::<(), circ_dist::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Unless all the angles are finite and at least two differ.
    pub fn fit(angles: &[f64]) -> Result<Self, Error> {
        for &angle in angles {
            check_parameter(angle.is_finite(), "angle", "a finite angle", angle)?;
        }
        if angles
            .iter()
            .all(|&angle| circular::difference(angle, angles[0]) == 0.0)
        {
            return Err(Error::TooFewAngles {
                distinct: angles.len().min(1),
            });
        }
        let Some(mean) = circular::mean(angles) else {
            return Self::new(0.0, 0.0);
        };
        let resultant_length = circular::resultant_length(angles);
        Self::new(
            mean,
            bessel::solve_ratio(resultant_length, circular::variance(angles)),
        )
    }

    /// The distribution with mean 0. The caller guarantees that `concentration` is valid.
    pub(crate) fn centred(concentration: f64) -> Self {
        Self {
            mean: 0.0,
            concentration,
        }
    }

    /// The mean direction μ, in (−π, π].
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// The concentration κ.
    pub fn concentration(&self) -> f64 {
        self.concentration
    }
}
