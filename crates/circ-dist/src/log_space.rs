//! Sums of values that are represented by their logarithms, without overflow or underflow.
//!
//! A logarithm of −∞ represents zero. NaN is propagated.
//!
//! ```
//! use circ_dist::log_space::{log_add_exp, log_sum_exp};
//!
//! assert_eq!(log_add_exp(1000.0, f64::NEG_INFINITY), 1000.0);
//! assert!((log_sum_exp([-1000.0; 3]) - (3f64.ln() - 1000.0)).abs() < 1e-12);
//! ```

use crate::vector;

/// ln(eᵃ + eᵇ). With `a` = 0 it is the softplus function ln(1 + eᵇ).
#[inline]
pub fn log_add_exp(a: f64, b: f64) -> f64 {
    let (smaller, larger) = if a < b { (a, b) } else { (b, a) };
    // Avoids ∞ − ∞ when both arguments are infinite.
    if smaller.is_infinite() {
        return larger;
    }
    larger + (smaller - larger).exp().ln_1p()
}

/// ln Σ exp(xᵢ), or −∞ if there are no terms. It iterates twice and does not allocate.
pub fn log_sum_exp(ln_terms: impl IntoIterator<Item = f64, IntoIter: Clone>) -> f64 {
    let ln_terms = ln_terms.into_iter();
    let shift = select_shift(ln_terms.clone().fold(f64::NEG_INFINITY, f64::max));
    shift
        + ln_terms
            .map(|ln_term| (ln_term - shift).exp())
            .sum::<f64>()
            .ln()
}

/// Replaces each xᵢ by exp(xᵢ − max x), so that the largest weight is 1, and returns max x.
///
/// If every xᵢ is −∞, every weight is 0. The loop is vectorised when it is called
/// inside [`vector::dispatch`].
///
/// ```
/// let mut weights = [-1000.0, f64::NEG_INFINITY];
/// assert_eq!(circ_dist::log_space::exp_shifted_in_place(&mut weights), -1000.0);
/// assert_eq!(weights, [1.0, 0.0]);
/// ```
#[inline(always)]
pub fn exp_shifted_in_place(ln_weights: &mut [f64]) -> f64 {
    let maximum = vector::max(ln_weights);
    let shift = select_shift(maximum);
    for value in ln_weights {
        *value = vector::exp(*value - shift);
    }
    maximum
}

/// The value to subtract before exponentiation. An infinite maximum would give ∞ − ∞.
#[inline(always)]
fn select_shift(maximum: f64) -> f64 {
    if maximum.is_finite() { maximum } else { 0.0 }
}
