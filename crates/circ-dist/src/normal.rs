//! The standard normal distribution, accurate into the far tails.
//!
//! The relative error is below 1e-14 throughout, and NaN is propagated.
//!
//! ```
//! use circ_dist::normal;
//!
//! assert_eq!(normal::cdf(-100.0), 0.0);
//! assert!((normal::ln_cdf(-100.0) + 5_005.524_208_694_205).abs() < 1e-10);
//! assert!((normal::quantile(0.975) - 1.959_963_984_540_054).abs() < 1e-14);
//! ```

use crate::coefficients::{MILLS, MILLS_CENTRE};
use crate::vector::evaluate_polynomial;

/// Φ⁻¹(0.975): the half-width of a 95% interval, in standard deviations.
pub const QUANTILE_975: f64 = 1.959_963_984_540_054;

/// ln √(2π).
const LN_SQRT_TAU: f64 = 0.918_938_533_204_672_8;
/// 1 / √(2π).
const FRAC_1_SQRT_TAU: f64 = 0.398_942_280_401_432_7;
/// The density underflows beyond ± this. Clamping avoids ∞ − ∞.
const UNDERFLOW_ARGUMENT: f64 = 40.0;
/// Within this distance of probability ½, the quantile is found from the series of Φ(x) − ½.
const CENTRAL_HALF_WIDTH: f64 = 0.25;
/// Subtracted from −2 ln p to approximate x² in the initial tail quantile. Empirical.
const INITIAL_SQUARE_OFFSET: f64 = 1.3;
/// Halley's method converges cubically, so these counts reach full precision from the initial values.
const TAIL_ITERATIONS: usize = 3;
const CENTRAL_ITERATIONS: usize = 2;
/// The first omitted term of the central series is below 1e-18 of the sum.
const CENTRAL_TERM_COUNT: u8 = 13;

/// The density φ(x).
#[inline]
pub fn pdf(x: f64) -> f64 {
    // exp amplifies the rounding error of x², so split off a 24-bit part whose square is exact.
    let x = x.clamp(-UNDERFLOW_ARGUMENT, UNDERFLOW_ARGUMENT);
    let high = f64::from(x as f32);
    FRAC_1_SQRT_TAU * (-0.5 * (x - high) * (x + high)).exp() * (-0.5 * high * high).exp()
}

/// The Mills ratio Φ(−x) / φ(x), for x ≥ 0.
#[inline]
pub(crate) fn mills_ratio(x: f64) -> f64 {
    let reciprocal = 1.0 / (x + MILLS_CENTRE);
    evaluate_polynomial(1.0 - 2.0 * MILLS_CENTRE * reciprocal, &MILLS) * reciprocal
}

/// The distribution function Φ(x). For the upper tail, use Φ(−x).
#[inline]
pub fn cdf(x: f64) -> f64 {
    let tail = pdf(x) * mills_ratio(x.abs());
    if x < 0.0 { tail } else { 1.0 - tail }
}

/// ln Φ(x).
#[inline]
pub fn ln_cdf(x: f64) -> f64 {
    if x < 0.0 {
        mills_ratio(-x).ln() - 0.5 * x * x - LN_SQRT_TAU
    } else {
        (-pdf(x) * mills_ratio(x)).ln_1p()
    }
}

/// The x with Φ(x) = `probability`: infinite at 0 and 1, and NaN outside [0, 1].
pub fn quantile(probability: f64) -> f64 {
    let centred = probability - 0.5;
    if centred.abs() < CENTRAL_HALF_WIDTH {
        return solve_central_quantile(centred);
    }
    let ln_tail = probability.min(1.0 - probability).ln();
    if ln_tail == f64::NEG_INFINITY {
        return f64::INFINITY.copysign(centred);
    }
    // Halley's method on ln Φ(−x), starting from the approximation Φ(−x) ≈ φ(x) / x.
    let square = -2.0 * ln_tail;
    let mut x = (square - (std::f64::consts::TAU * (square - INITIAL_SQUARE_OFFSET)).ln()).sqrt();
    for _ in 0..TAIL_ITERATIONS {
        let ratio = mills_ratio(x);
        let residual = ratio.ln() - 0.5 * x * x - LN_SQRT_TAU - ln_tail;
        x += residual * ratio / (1.0 + 0.5 * residual * (1.0 - x * ratio));
    }
    x.copysign(centred)
}

/// Solves Φ(x) − ½ = `centred` through the series (Φ(x) − ½) / φ(x) =
/// x + x³/3 + x⁵/15 + …, because the subtraction cancels.
fn solve_central_quantile(centred: f64) -> f64 {
    let linear_term = centred / FRAC_1_SQRT_TAU;
    let mut x = linear_term + linear_term * linear_term * linear_term / 6.0;
    for _ in 0..CENTRAL_ITERATIONS {
        let horner_step = |sum: f64, k: u8| 1.0 + sum * x * x / f64::from(2 * k + 1);
        let step = centred / pdf(x) - x * (1..CENTRAL_TERM_COUNT).rev().fold(1.0, horner_step);
        x += step / (1.0 - 0.5 * x * step);
    }
    x
}
