//! Branch-free modified Bessel functions.
//!
//! Each evaluates a polynomial in x² (the form of the power series) and one in
//! 1/x (the form of the asymptotic expansion), and selects the one that applies.

use super::elementary::{exp, ln};
use super::polynomial::evaluate_polynomial;
use crate::coefficients::{
    BESSEL_SERIES_LIMIT, DIFFERENCE_ASYMPTOTIC, I0_ASYMPTOTIC, I0_SERIES, I1_SERIES,
};

/// I₀(x) − 1, for |x| ≤ `BESSEL_SERIES_LIMIT`.
#[inline(always)]
pub(crate) fn i0_m1_series(x: f64) -> f64 {
    let q = 0.25 * x * x;
    q * evaluate_polynomial(q, &I0_SERIES)
}

/// I₁(x), for |x| ≤ `BESSEL_SERIES_LIMIT`.
#[inline(always)]
pub(crate) fn i1_series(x: f64) -> f64 {
    0.5 * x * evaluate_polynomial(0.25 * x * x, &I1_SERIES)
}

/// √x e⁻ˣ I₀(x), for x ≥ `BESSEL_SERIES_LIMIT`.
#[inline(always)]
pub(crate) fn i0_asymptotic(x: f64) -> f64 {
    evaluate_polynomial(1.0 / x, &I0_ASYMPTOTIC)
}

/// √x e⁻ˣ (I₀(x) − I₁(x)), for x ≥ `BESSEL_SERIES_LIMIT`. It has a separate
/// approximation because the subtraction cancels.
#[inline(always)]
pub(crate) fn difference_asymptotic(x: f64) -> f64 {
    let reciprocal = 1.0 / x;
    reciprocal * evaluate_polynomial(reciprocal, &DIFFERENCE_ASYMPTOTIC)
}

/// [`bessel::i0_scaled`](crate::bessel::i0_scaled) without branches.
#[inline(always)]
pub fn i0_scaled(x: f64) -> f64 {
    let x = x.abs();
    let series = (1.0 + i0_m1_series(x)) * exp(-x);
    let asymptotic = i0_asymptotic(x) / x.sqrt();
    if x <= BESSEL_SERIES_LIMIT {
        series
    } else {
        asymptotic
    }
}

/// [`bessel::ln_i0`](crate::bessel::ln_i0) without branches.
#[inline(always)]
pub fn ln_i0(x: f64) -> f64 {
    let x = x.abs();
    let (is_small, series_m1, asymptotic) =
        (x <= BESSEL_SERIES_LIMIT, i0_m1_series(x), i0_asymptotic(x));
    let series = 1.0 + series_m1;
    // Both forms use one division. For small x it is the correction term of ln(1 + y).
    let quotient = if is_small {
        series_m1 - (series - 1.0)
    } else {
        asymptotic
    } / if is_small {
        series
    } else {
        x.min(f64::MAX).sqrt()
    };
    ln(if is_small { series } else { quotient }) + if is_small { quotient } else { x }
}

/// [`bessel::ratio`](crate::bessel::ratio) without branches.
#[inline(always)]
pub fn bessel_ratio(x: f64) -> f64 {
    let magnitude = x.abs();
    let (is_small, i0_large) = (magnitude <= BESSEL_SERIES_LIMIT, i0_asymptotic(magnitude));
    let (i1_small, i1_large) = (
        i1_series(magnitude),
        i0_large - difference_asymptotic(magnitude),
    );
    let i0_small = 1.0 + i0_m1_series(magnitude);
    let quotient =
        if is_small { i1_small } else { i1_large } / if is_small { i0_small } else { i0_large };
    quotient.copysign(x)
}
