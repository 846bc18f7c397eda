//! Circular statistics. All angles are in radians.
//!
//! ```
//! use circ_dist::circular;
//!
//! // These angles straddle π, so their arithmetic mean, 0, is the opposite direction.
//! let angles = [3.0, 3.1, -3.1, -3.0];
//! let mean = circular::mean(&angles).unwrap();
//! assert!(circular::difference(mean, std::f64::consts::PI).abs() < 1e-12);
//! assert!(circular::shortest_arc(&angles, 1.0).unwrap().length < 0.3);
//! ```

use std::f64::consts::{PI, TAU};

use crate::vector;

/// The equivalent angle in (−π, π].
#[inline]
pub fn wrap(angle: f64) -> f64 {
    if angle > -PI && angle <= PI {
        angle
    } else if angle.abs() < 2.0 * TAU {
        vector::wrap(angle)
    } else {
        vector::wrap(angle % TAU)
    }
}

/// The equivalent angle in [0, 2π).
#[inline]
pub fn wrap_positive(angle: f64) -> f64 {
    wrap_period(angle, TAU)
}

/// `time` modulo `period`, in [0, `period`).
#[inline]
pub fn wrap_period(time: f64, period: f64) -> f64 {
    let wrapped = time.rem_euclid(period);
    // A tiny negative time rounds up to the period; adding zero converts −0 to +0.
    if wrapped >= period {
        0.0
    } else {
        wrapped + 0.0
    }
}

/// The signed circular difference `angle` − `reference`, in (−π, π].
#[inline]
pub fn difference(angle: f64, reference: f64) -> f64 {
    wrap(angle - reference)
}

/// The weighted sum of unit vectors (cos θ, sin θ): the sufficient statistic of the von Mises distribution.
///
/// Collect one from an iterator of angles, or [`add`](Self::add) to it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Resultant {
    /// Σ w cos θ.
    pub cos: f64,
    /// Σ w sin θ.
    pub sin: f64,
    /// Σ w: the number of angles, if none is weighted.
    pub weight: f64,
}

impl Resultant {
    /// The resultant of `angles`.
    pub fn from_angles(angles: &[f64]) -> Self {
        angles.iter().copied().collect()
    }

    /// Adds an angle.
    #[inline]
    pub fn add(&mut self, angle: f64) {
        self.add_weighted(angle, 1.0);
    }

    /// Adds an angle with the given `weight`.
    #[inline]
    pub fn add_weighted(&mut self, angle: f64, weight: f64) {
        let (sin, cos) = vector::sin_cos(wrap(angle));
        self.merge(&Self {
            cos: weight * cos,
            sin: weight * sin,
            weight,
        });
    }

    /// Adds the angles of `other`.
    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.cos += other.cos;
        self.sin += other.sin;
        self.weight += other.weight;
    }

    /// The resultant length R: the norm of the sum.
    #[inline]
    pub fn length(&self) -> f64 {
        self.cos.hypot(self.sin)
    }

    /// The mean direction in (−π, π], or `None` if the resultant is zero to within
    /// rounding error, there are no angles, or an angle is NaN.
    pub fn direction(&self) -> Option<f64> {
        (self.length() > 4.0 * f64::EPSILON * self.weight).then(|| wrap(self.sin.atan2(self.cos)))
    }

    /// The mean resultant length R̄: 1 if all angles are equal, 0 if their unit
    /// vectors sum to zero, and NaN if there are no angles.
    pub fn mean_length(&self) -> f64 {
        (self.length() / self.weight).clamp(0.0, 1.0)
    }
}

impl FromIterator<f64> for Resultant {
    fn from_iter<I: IntoIterator<Item = f64>>(angles: I) -> Self {
        let mut resultant = Self::default();
        angles.into_iter().for_each(|angle| resultant.add(angle));
        resultant
    }
}

/// The mean direction; see [`Resultant::direction`].
pub fn mean(angles: &[f64]) -> Option<f64> {
    Resultant::from_angles(angles).direction()
}

/// The mean resultant length R̄; see [`Resultant::mean_length`].
pub fn resultant_length(angles: &[f64]) -> f64 {
    Resultant::from_angles(angles).mean_length()
}

/// The circular variance 1 − R̄, in [0, 1]; NaN without angles.
pub fn variance(angles: &[f64]) -> f64 {
    // 1 − cos d = 2 sin²(d/2) does not cancel when the angles are nearly equal.
    let direction = mean(angles).unwrap_or(0.0);
    let haversines = angles
        .iter()
        .map(|angle| (0.5 * (angle - direction)).sin().powi(2));
    (2.0 * haversines.sum::<f64>() / angles.len() as f64).clamp(0.0, 1.0)
}

/// The circular standard deviation √(−2 ln R̄); NaN without angles.
pub fn standard_deviation(angles: &[f64]) -> f64 {
    (-2.0 * (-variance(angles)).ln_1p()).sqrt()
}

/// An arc that extends from `start` in the direction of increasing angle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Arc {
    /// The start angle, in (−π, π].
    pub start: f64,
    /// The arc length, at most 2π.
    pub length: f64,
}

impl Arc {
    /// The end angle, in (−π, π].
    pub fn end(&self) -> f64 {
        wrap(self.start + self.length)
    }

    /// Whether `angle` is on the arc, including its endpoints.
    pub fn contains(&self, angle: f64) -> bool {
        wrap_positive(wrap(angle) - self.start) <= self.length
    }
}

/// The shortest arc that contains at least the fraction `mass` of `angles`.
///
/// `None` if there are no angles, one is not finite, or `mass` is outside (0, 1].
pub fn shortest_arc(angles: &[f64], mass: f64) -> Option<Arc> {
    if !(mass > 0.0 && mass <= 1.0 && angles.iter().all(|angle| angle.is_finite())) {
        return None;
    }
    let mut sorted: Vec<f64> = angles.iter().copied().map(wrap).collect();
    sorted.sort_unstable_by(f64::total_cmp);
    // The factor stops 0.07 × 100 = 7.000000000000001 from rounding up to 8.
    let contained_count = (mass * sorted.len() as f64 * (1.0 - f64::EPSILON)).ceil() as usize;
    let ends = sorted
        .iter()
        .cycle()
        .skip(contained_count.saturating_sub(1));
    let arcs = sorted.iter().zip(ends).map(|(&start, end)| Arc {
        start,
        length: wrap_positive(end - start),
    });
    arcs.min_by(|a, b| a.length.total_cmp(&b.length))
}

/// The result of [`rayleigh_test`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct RayleighTest {
    /// n R̄².
    pub statistic: f64,
    /// The probability of a resultant at least this long if the angles are uniform.
    pub p_value: f64,
}

/// Rayleigh's test of uniformity against a unimodal alternative.
///
/// The p-value is exact for two angles, and otherwise the approximation
/// exp(√(1 + 4n + 4(n² − R²)) − (1 + 2n)), which has the nominal type I error rate from about five angles.
/// Returns `None` if there are fewer than two angles, or one is not finite.
pub fn rayleigh_test(angles: &[f64]) -> Option<RayleighTest> {
    let (n, mean_length) = (angles.len() as f64, resultant_length(angles));
    if angles.len() < 2 || mean_length.is_nan() {
        return None;
    }
    let (a, b) = (1.0 + 2.0 * n, 4.0 * (n * mean_length).powi(2));
    let p_value = if angles.len() == 2 {
        2.0 * mean_length.acos() / PI
    } else {
        // √(a² − b) − a, without the cancellation.
        (-b / (a + (a * a - b).sqrt())).exp()
    };
    Some(RayleighTest {
        statistic: n * mean_length * mean_length,
        p_value,
    })
}
