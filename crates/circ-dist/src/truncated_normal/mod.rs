//! The truncated normal distribution.

mod density;
mod sampling;

use crate::error::Error;
use crate::parameter::check_parameter;

/// A normal distribution restricted to [lower, upper], either of which may be
/// infinite: density ∝ exp(−(x − location)² / (2 scale²)) on that interval.
///
/// It is accurate however distant or narrow the interval is, and construction
/// is cheap enough for a Gibbs step to repeat for each draw.
///
/// ```
/// use circ_dist::TruncatedNormal;
/// use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
///
/// let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
/// let tail = TruncatedNormal::new(0.0, 1.0, 100.0, f64::INFINITY)?;
/// assert!((100.0..100.2).contains(&rng.sample(tail)));
/// # Ok::<(), circ_dist::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TruncatedNormal {
    location: f64,
    lower: f64,
    upper: f64,
    /// The bound nearer to the location.
    nearer_bound: f64,
    /// The scale, negated if the nearer bound is the upper one, so that the
    /// midpoint of the standardised interval is not negative.
    signed_scale: f64,
    /// (nearer_bound − location) / signed_scale: the start of the standardised interval.
    standard_bound: f64,
    /// (upper − lower) / scale.
    standard_width: f64,
}

impl TruncatedNormal {
    /// The normal of mean `location` and standard deviation `scale`, restricted
    /// to [`lower`, `upper`].
    ///
    /// # Errors
    ///
    /// Unless the location is finite, the scale is from 1e-300 to 1e300, lower <
    /// upper, and the interval is at least 1e-300 scales wide and at most 1e300
    /// scales from the location.
    #[inline]
    pub fn new(location: f64, scale: f64, lower: f64, upper: f64) -> Result<Self, Error> {
        check_parameter(
            location.is_finite(),
            "location",
            "a finite number",
            location,
        )?;
        check_parameter(
            (1e-300..=1e300).contains(&scale),
            "scale",
            "1e-300 to 1e300",
            scale,
        )?;
        let is_ordered = lower < upper;
        if !is_ordered {
            return Err(Error::Bounds { lower, upper });
        }
        let (from_lower, from_upper) = (lower - location, location - upper);
        let (nearer_bound, signed_scale, distance) = if from_lower >= from_upper {
            (lower, scale, from_lower)
        } else {
            (upper, -scale, from_upper)
        };
        let (standard_bound, standard_width) = (distance / scale, (upper - lower) / scale);
        check_parameter(
            standard_bound <= 1e300,
            "bounds",
            "at most 1e300 scales from the location",
            standard_bound,
        )?;
        check_parameter(
            standard_width >= 1e-300,
            "bounds",
            "at least 1e-300 scales apart",
            standard_width,
        )?;
        Ok(Self {
            location,
            lower,
            upper,
            nearer_bound,
            signed_scale,
            standard_bound,
            standard_width,
        })
    }

    /// The mean before truncation.
    pub fn location(&self) -> f64 {
        self.location
    }

    /// The standard deviation before truncation.
    pub fn scale(&self) -> f64 {
        self.signed_scale.abs()
    }

    /// The lower bound.
    pub fn lower(&self) -> f64 {
        self.lower
    }

    /// The upper bound.
    pub fn upper(&self) -> f64 {
        self.upper
    }

    /// Corrects a value that is outside the bounds through rounding, or has overflowed.
    #[inline(always)]
    fn clamp_to_support(&self, value: f64) -> f64 {
        if value > self.lower && value < self.upper {
            value
        } else {
            value
                .max(self.lower)
                .min(self.upper)
                .clamp(f64::MIN, f64::MAX)
        }
    }
}
