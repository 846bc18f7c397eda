//! Double-double arithmetic (Dekker 1971), with about 32 significant digits.
//!
//! The absolute error of x is the relative error of exp(−x), so a density far
//! into a tail needs its exponent to more than double precision.

use std::ops::{Add, Div, Mul};

/// The unevaluated sum `high + low`, where `low` is the rounding error of `high`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct DoubleDouble {
    high: f64,
    low: f64,
}

impl DoubleDouble {
    pub(crate) const TAU: Self = Self {
        high: std::f64::consts::TAU,
        low: 2.449_293_598_294_706_4e-16,
    };

    /// The exact sum of `a` and `b`, by Knuth's two-sum algorithm.
    pub(crate) fn from_sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let rounded_b = high - a;
        let low = (a - (high - rounded_b)) + (b - rounded_b);
        Self { high, low }
    }

    pub(crate) fn to_f64(self) -> f64 {
        self.high
    }

    /// `factor` · exp(−self), which underflows only if the product does.
    pub(crate) fn scaled_exp_neg(self, factor: f64) -> f64 {
        let sqrt_exp = (-0.5 * self.high).exp();
        sqrt_exp * factor * sqrt_exp * (1.0 - self.low)
    }

    /// sin(self) for |self| ≤ π/2, by Horner's rule on the Taylor series.
    pub(crate) fn sin(self) -> Self {
        /// The first omitted term is below 2e-23 at π/2.
        const TERM_COUNT: u32 = 13;
        let square = self * self;
        let horner_step =
            |sum: Self, k: u32| Self::from(1.0) + sum * square / -f64::from(2 * k * (2 * k + 1));
        self * (1..TERM_COUNT).rev().fold(Self::from(1.0), horner_step)
    }
}

impl From<f64> for DoubleDouble {
    fn from(high: f64) -> Self {
        Self { high, low: 0.0 }
    }
}

impl Add for DoubleDouble {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { high, low } = Self::from_sum(self.high, other.high);
        Self::from_sum(high, low + self.low + other.low)
    }
}

impl<T: Into<DoubleDouble>> Mul<T> for DoubleDouble {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let other = other.into();
        let high = self.high * other.high;
        let rounding_error = self.high.mul_add(other.high, -high);
        Self::from_sum(
            high,
            rounding_error + self.high * other.low + self.low * other.high,
        )
    }
}

impl Div<f64> for DoubleDouble {
    type Output = Self;

    fn div(self, divisor: f64) -> Self {
        let high = self.high / divisor;
        let remainder = high.mul_add(-divisor, self.high) + self.low;
        Self::from_sum(high, remainder / divisor)
    }
}
