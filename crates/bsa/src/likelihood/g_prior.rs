//! Bayes factors of nested linear models under a mixture of g-priors (Maruyama and George 2011).
//!
//! Adding p columns to a model with n residual degrees of freedom, so that a fraction u of its
//! residual sum of squares remains, has the Bayes factor
//!
//! ```text
//! B(n, p, u) = Γ((p + 1)/2) Γ((n − p)/2) / (Γ(1/2) Γ(n/2)) · u^(−(n − p − 1)/2)
//! ```

use circ_dist::vector;
use special::Gamma;

/// A smaller residual fraction is rounding error: this is about (50 machine epsilons)².
pub(crate) const MIN_RESIDUAL_FRACTION: f64 = 1e-28;

pub(crate) fn ln_gamma(x: f64) -> f64 {
    Gamma::ln_gamma(x).0
}

pub(crate) fn ln_factorial(count: usize) -> f64 {
    (2..=count).map(|factor| (factor as f64).ln()).sum()
}

/// B(n, p, u) as a function of u. The default is the factor 1, for adding no columns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GPriorBayesFactor {
    ln_constant: f64,
    exponent: f64,
}

impl GPriorBayesFactor {
    /// `residual_df` is that of the smaller model.
    pub(crate) fn new(residual_df: usize, added_column_count: usize) -> Self {
        if added_column_count == 0 {
            return Self::default();
        }
        let (n, p) = (residual_df as f64, added_column_count as f64);
        Self {
            ln_constant: ln_gamma(0.5 * (p + 1.0)) - ln_gamma(0.5) + ln_gamma(0.5 * (n - p))
                - ln_gamma(0.5 * n),
            exponent: -0.5 * (n - p - 1.0),
        }
    }

    #[inline(always)]
    pub(crate) fn ln(self, residual_fraction: f64) -> f64 {
        self.ln_constant + self.exponent * vector::ln(residual_fraction.max(MIN_RESIDUAL_FRACTION))
    }

    /// For a `residual_fraction` that is only accurate down to `min_fraction`.
    #[inline(always)]
    pub(crate) fn ln_with_floor(self, residual_fraction: f64, min_fraction: f64) -> f64 {
        let fraction = if residual_fraction < min_fraction {
            min_fraction
        } else {
            residual_fraction
        };
        self.ln_constant + self.exponent * vector::ln(fraction)
    }
}
