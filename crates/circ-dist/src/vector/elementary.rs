//! Branch-free exponentials and logarithms, by Cody-Waite argument reduction and Chebyshev approximation.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E};

use super::polynomial::evaluate_polynomial;
use crate::coefficients::{EXP, LN, LN_2_PARTS};

/// Adding 1.5 · 2⁵² rounds a float of magnitude below 2⁵¹ to an integer, which is
/// then in the low bits of the sum. `f64::round` is a library call without SSE4.
pub(super) const ROUNDING_OFFSET: f64 = (3u64 << 51) as f64;

/// 2ᵏ, given k + `ROUNDING_OFFSET` with |k| < 1023.
#[inline(always)]
fn power_of_two(offset_exponent: f64) -> f64 {
    f64::from_bits(offset_exponent.to_bits().wrapping_add(1023) << 52)
}

/// Returns (m, a, b) with eˣ = (1 + m) · a · b, where a and b are powers of two.
/// With two factors, subnormal and infinite results need no special case.
#[inline(always)]
fn decompose_exp(x: f64) -> (f64, f64, f64) {
    /// eˣ is 0 or ∞ beyond ± this.
    const MAX_ARGUMENT: f64 = 750.0;
    let x = x.clamp(-MAX_ARGUMENT, MAX_ARGUMENT);
    let k = (x * LOG2_E + ROUNDING_OFFSET) - ROUNDING_OFFSET;
    let r = (x - k * LN_2_PARTS[0]) - k * LN_2_PARTS[1];
    let first_exponent = k * 0.5 + ROUNDING_OFFSET;
    let second_exponent = (k - (first_exponent - ROUNDING_OFFSET)) + ROUNDING_OFFSET;
    (
        r + r * r * evaluate_polynomial(r, &EXP),
        power_of_two(first_exponent),
        power_of_two(second_exponent),
    )
}

/// eˣ, to 2 units in the last place, for every `x`.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let (m, a, b) = decompose_exp(x);
    (1.0 + m) * a * b
}

/// eˣ − 1, to 4 units in the last place even near zero.
#[inline(always)]
pub fn exp_m1(x: f64) -> f64 {
    /// Above this eˣ − 1 rounds to eˣ, whose form does not overflow early.
    const LARGE_ARGUMENT: f64 = 40.0;
    let (m, a, b) = decompose_exp(x);
    let scale = a * b;
    if x > LARGE_ARGUMENT {
        (1.0 + m) * a * b
    } else {
        m * scale + (scale - 1.0)
    }
}

/// The probability 1 / (1 + e⁻ˣ) that has log odds `x`.
#[inline(always)]
pub fn logistic(x: f64) -> f64 {
    1.0 / (1.0 + exp(-x))
}

/// ln(x / 2^`exponent_shift`) for a positive, finite `x` that is not subnormal.
#[inline(always)]
pub(super) fn ln_unchecked(x: f64, exponent_shift: f64) -> f64 {
    // Decomposes x into 2ᵏ (1 + f) with 1 + f in [√½, √2).
    let min_mantissa_bits = FRAC_1_SQRT_2.to_bits();
    let bits = x.to_bits().wrapping_add(1f64.to_bits() - min_mantissa_bits);
    let k = f64::from_bits(ROUNDING_OFFSET.to_bits() | (bits >> 52))
        - (ROUNDING_OFFSET + 1023.0 + exponent_shift);
    let f = f64::from_bits((bits & ((1 << 52) - 1)).wrapping_add(min_mantissa_bits)) - 1.0;
    // ln(1 + f) = 2 atanh s, and 2s = f − sf keeps the leading term exact.
    let s = f / (2.0 + f);
    let z = s * s;
    let correction = s * (z * evaluate_polynomial(z, &LN) - f) + k * LN_2_PARTS[1];
    k * LN_2_PARTS[0] + (f + correction)
}

/// The natural logarithm, to 2 units in the last place: −∞ at 0, and NaN for negative `x`.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    let is_subnormal = x < f64::MIN_POSITIVE;
    let scaled = if is_subnormal {
        x * (1u64 << 54) as f64
    } else {
        x
    };
    let value = ln_unchecked(scaled, if is_subnormal { 54.0 } else { 0.0 });
    let special_value = if x == 0.0 { f64::NEG_INFINITY } else { x };
    let special_value = if x < 0.0 { f64::NAN } else { special_value };
    if (x > 0.0) & (x < f64::INFINITY) {
        value
    } else {
        special_value
    }
}

/// ln(1 + x), to 3 units in the last place even near zero.
#[inline(always)]
pub fn ln_1p(x: f64) -> f64 {
    let sum = 1.0 + x;
    // First-order correction for the rounding error of the sum.
    let correction = (x - (sum - 1.0)) / sum;
    ln(sum) + if correction.is_nan() { 0.0 } else { correction }
}
