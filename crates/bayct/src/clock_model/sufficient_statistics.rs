//! Sufficient statistics for one sample's phase and factor scores, given the genes' parameters.
//!
//! With z = (cos θ, sin θ, cos 2θ, sin 2θ, f₁, f₂), the sample's log likelihood is
//! z′·Σ w y β − z′·(Σ w β β′)·z / 2, summed over genes with coefficients β and precisions w.

use circ_mcmc::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::constants::{HARMONIC_TERM_COUNT, LATENT_TERM_COUNT};
use crate::phase::FourierSeries;

/// A gene's coefficients β: the four harmonic coefficients, then the two factor loadings.
pub(crate) type LatentCoefficients = [f64; LATENT_TERM_COUNT];
type GramMatrix = [LatentCoefficients; LATENT_TERM_COUNT];

/// The indices of the two factors in z.
const F1: usize = HARMONIC_TERM_COUNT;
const F2: usize = HARMONIC_TERM_COUNT + 1;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct PhaseSufficientStatistics {
    /// Σ w β β′.
    gram: GramMatrix,
    /// Σ w y β.
    cross_products: LatentCoefficients,
}

/// The lower Cholesky factor L of the factor scores' 2 × 2 posterior precision.
#[derive(Clone, Copy)]
struct FactorCholesky {
    l11: f64,
    l21: f64,
    l22: f64,
}

impl FactorCholesky {
    /// L⁻¹ times the factor components of `terms`.
    #[inline(always)]
    fn solve(self, terms: &LatentCoefficients) -> [f64; 2] {
        let first = terms[F1] / self.l11;
        [first, (terms[F2] - self.l21 * first) / self.l22]
    }

    /// L′⁻¹ times a vector.
    #[inline(always)]
    fn solve_transposed(self, [first, second]: [f64; 2]) -> [f64; 2] {
        [
            (first - self.l21 * second / self.l22) / self.l11,
            second / self.l22,
        ]
    }
}

/// β β′.
#[inline(always)]
pub(super) fn compute_outer_product(coefficients: &LatentCoefficients) -> GramMatrix {
    coefficients.map(|first| coefficients.map(|second| first * second))
}

impl PhaseSufficientStatistics {
    /// Adds one gene's observation. A negative `precision` removes it.
    #[inline(always)]
    pub(super) fn add_observation(
        &mut self,
        coefficients: &LatentCoefficients,
        outer_product: &GramMatrix,
        value: f64,
        precision: f64,
    ) {
        let gram = self.gram.as_flattened_mut();
        for (sum, product) in gram.iter_mut().zip(outer_product.as_flattened()) {
            *sum += precision * product;
        }
        for (sum, coefficient) in self.cross_products.iter_mut().zip(coefficients) {
            *sum += precision * value * coefficient;
        }
    }

    #[inline(always)]
    fn compute_factor_cholesky(&self) -> FactorCholesky {
        let l11 = (1.0 + self.gram[F1][F1]).sqrt();
        let l21 = self.gram[F1][F2] / l11;
        let l22 = (1.0 + self.gram[F2][F2] - l21 * l21).sqrt();
        FactorCholesky { l11, l21, l22 }
    }

    /// The log likelihood of the phase with the factor scores integrated out, which replaces the
    /// harmonic block of the statistics by its Schur complement.
    #[inline(always)]
    pub(super) fn compute_ln_likelihood(&self) -> FourierSeries {
        let cholesky = self.compute_factor_cholesky();
        let whitened_gram: [[f64; 2]; HARMONIC_TERM_COUNT] =
            std::array::from_fn(|row| cholesky.solve(&self.gram[row]));
        let whitened_products = cholesky.solve(&self.cross_products);
        let dot = |a: [f64; 2], b: [f64; 2]| a[0] * b[0] + a[1] * b[1];
        FourierSeries::from_quadratic_form(
            &std::array::from_fn(|i| {
                self.cross_products[i] - dot(whitened_gram[i], whitened_products)
            }),
            &std::array::from_fn(|i| {
                std::array::from_fn(|j| self.gram[i][j] - dot(whitened_gram[i], whitened_gram[j]))
            }),
        )
    }

    /// Samples the factor scores from their normal conditional, given the phase's `harmonics`.
    #[inline(always)]
    pub(super) fn sample_factor_scores(
        &self,
        harmonics: &[f64; HARMONIC_TERM_COUNT],
        rng: &mut Stream,
    ) -> [f64; 2] {
        let mut residual_products = self.cross_products;
        for (row, harmonic) in self.gram.iter().zip(harmonics) {
            residual_products[F1] -= harmonic * row[F1];
            residual_products[F2] -= harmonic * row[F2];
        }
        let cholesky = self.compute_factor_cholesky();
        let whitened = cholesky
            .solve(&residual_products)
            .map(|mean| mean + rng.sample::<f64, _>(StandardNormal));
        cholesky.solve_transposed(whitened)
    }
}
