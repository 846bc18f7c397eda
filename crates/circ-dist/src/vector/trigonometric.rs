//! Branch-free trigonometric functions, by Cody-Waite argument reduction and Chebyshev approximation.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

use super::elementary::ROUNDING_OFFSET;
use super::polynomial::evaluate_polynomial;
use crate::coefficients::{ATAN, COS, HALF_PI_PARTS, SIN};

/// The sine of a reduced argument, |r| ≤ π/4.
#[inline(always)]
pub(crate) fn sin_reduced(r: f64) -> f64 {
    r + r * (r * r) * evaluate_polynomial(r * r, &SIN)
}

/// The sine and cosine of r + kπ/2 for |r| ≤ π/4, given k + `ROUNDING_OFFSET`.
#[inline(always)]
fn sin_cos_in_quadrant(r: f64, offset_quadrant: f64) -> (f64, f64) {
    let z = r * r;
    let sin = sin_reduced(r);
    let cos = 1.0 + z * evaluate_polynomial(z, &COS);
    let quadrant = offset_quadrant.to_bits();
    let (sin, cos) = if quadrant & 1 == 0 {
        (sin, cos)
    } else {
        (cos, sin)
    };
    (
        apply_quadrant_sign(sin, quadrant),
        apply_quadrant_sign(cos, quadrant.wrapping_add(1)),
    )
}

/// Negates `value` if `quadrant` is 2 or 3 modulo 4.
#[inline(always)]
fn apply_quadrant_sign(value: f64, quadrant: u64) -> f64 {
    f64::from_bits(value.to_bits() ^ ((quadrant & 2) << 62))
}

/// The sine and cosine of `radians`.
///
/// The absolute error is below 3e-16 up to 1e8 radians. From there to 1e15 it
/// is the rounding error of the argument; above 1e15 the result is unspecified.
#[inline(always)]
pub fn sin_cos(radians: f64) -> (f64, f64) {
    let offset_quadrant = radians * FRAC_2_PI + ROUNDING_OFFSET;
    let k = offset_quadrant - ROUNDING_OFFSET;
    let [high, middle, low] = HALF_PI_PARTS;
    sin_cos_in_quadrant(
        ((radians - k * high) - k * middle) - k * low,
        offset_quadrant,
    )
}

/// The sine and cosine of 2π · `cycles`, to 3e-16 for up to 1e14 cycles.
/// (A turn is the unit of angle equal to one cycle.)
#[inline(always)]
pub fn sin_cos_turns(cycles: f64) -> (f64, f64) {
    let quadrants = 4.0 * cycles;
    let offset_quadrant = quadrants + ROUNDING_OFFSET;
    sin_cos_in_quadrant(
        (quadrants - (offset_quadrant - ROUNDING_OFFSET)) * FRAC_PI_2,
        offset_quadrant,
    )
}

/// The angle of the finite point (x, y), in radians in [−π, π], to 3 units in
/// the last place. It is 0 at the origin.
#[inline(always)]
pub fn atan2(y: f64, x: f64) -> f64 {
    let is_swapped = y.abs() > x.abs();
    let (smaller, larger) = if is_swapped {
        (x.abs(), y.abs())
    } else {
        (y.abs(), x.abs())
    };
    // A rotation by π/4 keeps the tangent below √2 − 1. Halving avoids overflow.
    let is_rotated = smaller > (SQRT_2 - 1.0) * larger;
    let scale = if larger > 1.0 { 0.5 } else { 1.0 };
    let numerator = if is_rotated {
        scale * (smaller - larger)
    } else {
        smaller
    };
    let denominator = if is_rotated {
        scale * smaller + scale * larger
    } else {
        larger
    };
    let t = numerator / if denominator == 0.0 { 1.0 } else { denominator };
    let z = t * t;
    let angle =
        t + t * z * evaluate_polynomial(z, &ATAN) + if is_rotated { FRAC_PI_4 } else { 0.0 };
    let angle = if is_swapped { FRAC_PI_2 - angle } else { angle };
    (if x < 0.0 { PI - angle } else { angle }).copysign(y)
}

/// The equivalent angle in (−π, π], for up to 1e15 radians.
#[inline(always)]
pub fn wrap(radians: f64) -> f64 {
    let cycles = (radians * (1.0 / TAU) + ROUNDING_OFFSET) - ROUNDING_OFFSET;
    let reduced = radians - cycles * TAU;
    let reduced = if reduced > PI { reduced - TAU } else { reduced };
    if reduced <= -PI {
        reduced + TAU
    } else {
        reduced
    }
}
