//! Modified Bessel functions of the first kind, of orders 0 and 1, by Chebyshev approximation.
//!
//! All have a relative error below 1e-14 for every argument, and propagate NaN.
//! Branch-free versions for vectorised loops are in [`vector`](crate::vector).
//!
//! ```
//! use circ_dist::bessel;
//!
//! assert!(bessel::i0(800.0).is_infinite());
//! assert!((bessel::ln_i0(800.0) - 795.738_911_950_745).abs() < 1e-11);
//! assert!((bessel::inverse_ratio(bessel::ratio(6.0)) - 6.0).abs() < 1e-13);
//! ```

mod tables;

use crate::coefficients::BESSEL_SERIES_LIMIT;
use crate::vector::bessel::{difference_asymptotic, i0_asymptotic, i0_m1_series, i1_series};
use crate::vector::{evaluate_polynomial, exp};
use tables::{I0_SCALED, LN_I0, MIN_ARGUMENT};

/// Evaluates a piecewise polynomial with four intervals per binade, or returns
/// `None` if `x` is outside the table. One short polynomial with no
/// unpredictable branch is the fastest scalar form.
#[inline(always)]
fn evaluate_table(x: f64, table: &[[f64; 12]]) -> Option<f64> {
    // The exponent and the two leading mantissa bits index the interval.
    let index = (x.to_bits() >> 50).wrapping_sub(MIN_ARGUMENT.to_bits() >> 50);
    let offset = f64::from_bits(1f64.to_bits() | x.to_bits() & ((1 << 50) - 1)) - 1.125;
    Some(evaluate_polynomial(offset, table.get(index as usize)?))
}

/// `scaled` · eˣ, with eˣ applied as two factors because it overflows before I₀(x) does.
#[inline]
fn multiply_by_exp(scaled: f64, x: f64) -> f64 {
    /// Both functions have overflowed here. Avoids 0 · ∞ at infinite `x`.
    const OVERFLOW_ARGUMENT: f64 = 720.0;
    if x > OVERFLOW_ARGUMENT {
        return f64::INFINITY.copysign(scaled);
    }
    let sqrt_exp = exp(0.5 * x);
    scaled * sqrt_exp * sqrt_exp
}

/// I₀(x). It overflows above 713.98; see [`i0_scaled`] and [`ln_i0`].
#[inline]
pub fn i0(x: f64) -> f64 {
    if x.abs() <= BESSEL_SERIES_LIMIT {
        1.0 + i0_m1_series(x)
    } else {
        multiply_by_exp(i0_scaled(x), x.abs())
    }
}

/// I₁(x). It overflows above 713.98; see [`i1_scaled`].
#[inline]
pub fn i1(x: f64) -> f64 {
    if x.abs() <= BESSEL_SERIES_LIMIT {
        i1_series(x)
    } else {
        multiply_by_exp(i1_scaled(x), x.abs())
    }
}

/// e^−|x| I₀(x).
#[inline]
pub fn i0_scaled(x: f64) -> f64 {
    let x = x.abs();
    evaluate_table(x, &I0_SCALED).unwrap_or_else(|| {
        if x < 1.0 {
            (1.0 + i0_m1_series(x)) * exp(-x)
        } else {
            i0_asymptotic(x) / x.sqrt()
        }
    })
}

/// e^−|x| I₁(x).
#[inline]
pub fn i1_scaled(x: f64) -> f64 {
    let magnitude = x.abs();
    if magnitude <= BESSEL_SERIES_LIMIT {
        i1_series(x) * exp(-magnitude)
    } else {
        ((i0_asymptotic(magnitude) - difference_asymptotic(magnitude)) / magnitude.sqrt())
            .copysign(x)
    }
}

/// ln I₀(x), with full relative accuracy near zero, where it is x²/4.
#[inline]
pub fn ln_i0(x: f64) -> f64 {
    let x = x.abs();
    evaluate_table(x, &LN_I0).unwrap_or_else(|| {
        if x < 1.0 {
            i0_m1_series(x).ln_1p()
        } else {
            x + (i0_asymptotic(x) / x.min(f64::MAX).sqrt()).ln()
        }
    })
}

/// I₁(x) / I₀(x): the mean resultant length of a von Mises distribution of concentration `x`.
#[inline]
pub fn ratio(x: f64) -> f64 {
    if x.abs() <= BESSEL_SERIES_LIMIT {
        i1_series(x) / (1.0 + i0_m1_series(x))
    } else {
        (1.0 - ratio_complement(x.abs())).copysign(x)
    }
}

/// 1 − [`ratio`], without cancellation where the ratio is nearly 1.
#[inline]
pub fn ratio_complement(x: f64) -> f64 {
    if x > BESSEL_SERIES_LIMIT || x.is_nan() {
        difference_asymptotic(x) / i0_asymptotic(x)
    } else {
        1.0 - ratio(x)
    }
}

/// The derivative 1 − A² − A/x of A = [`ratio`] at `x` ≥ 0, to a relative error of 1e-8.
pub(crate) fn ratio_derivative(x: f64) -> f64 {
    /// Below this the derivative rounds to its limit, and A/x could be 0/0.
    const MIN_EXACT_ARGUMENT: f64 = 1e-8;
    /// Above this the exact formula cancels, and two asymptotic terms suffice.
    const MAX_EXACT_ARGUMENT: f64 = 1e4;
    if x < MIN_EXACT_ARGUMENT {
        0.5
    } else if x < MAX_EXACT_ARGUMENT {
        let complement = ratio_complement(x);
        complement * (2.0 - complement) - ratio(x) / x
    } else {
        (0.5 + 0.25 / x) / x / x
    }
}

/// The `x` whose [`ratio`] is `resultant_length`: infinite at ±1, and NaN outside [−1, 1].
pub fn inverse_ratio(resultant_length: f64) -> f64 {
    let magnitude = resultant_length.abs();
    if magnitude > 1.0 {
        return f64::NAN;
    }
    solve_ratio(magnitude, 1.0 - magnitude).copysign(resultant_length)
}

/// Solves ratio(x) = `target` by Newton's method. `complement` is 1 − `target` to full precision.
pub(crate) fn solve_ratio(target: f64, complement: f64) -> f64 {
    /// Below this the asymptotic inverse has a relative error under 1e-18.
    const ASYMPTOTIC_COMPLEMENT: f64 = 1e-9;
    /// The initial value is within 7% of the root, so this reaches full precision.
    const NEWTON_ITERATIONS: usize = 5;
    if complement < ASYMPTOTIC_COMPLEMENT {
        return 0.5 / complement + 0.25;
    }
    let mut x = target * (2.0 - target * target) / (complement * (1.0 + target));
    for _ in 0..NEWTON_ITERATIONS {
        let residual = if target < 0.5 {
            ratio(x) - target
        } else {
            complement - ratio_complement(x)
        };
        x -= residual / ratio_derivative(x);
    }
    x
}
