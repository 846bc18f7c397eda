//! The likelihood of the cosinor coefficients β with the noise variance integrated out:
//!
//! p(y | β) ∝ (S + (β − β̂)′ X′X (β − β̂))^−(n + V₀)/2,
//!
//! a bivariate t kernel. It is conditional on the mean of the curve over the n observations.

use crate::published::data::{CosinorStatistics, QuantisedMatrix};
use crate::published::lanes::{Lanes, lanes};
use crate::published::priors::ValidatedPriors;

/// The marginal likelihood of each gene's coefficients.
pub(super) struct MarginalLikelihood<'a> {
    pub statistics: &'a CosinorStatistics,
    /// S: the residual sum of squares at β̂, plus the prior's V₀σ₀².
    pub min_squares: Lanes,
    /// (n + V₀) / 2, the shape of the noise variance's inverse gamma conditional.
    pub shape: Lanes,
}

impl<'a> MarginalLikelihood<'a> {
    #[inline(always)]
    pub(super) fn new(
        matrix: &QuantisedMatrix,
        statistics: &'a CosinorStatistics,
        curve_mean: &Lanes,
        priors: &ValidatedPriors,
    ) -> Self {
        let (prior_df, prior_variance) =
            (priors.parameters.noise_df, priors.parameters.noise_variance);
        Self {
            statistics,
            min_squares: lanes!(|lane| {
                let difference = curve_mean[lane] - matrix.mean[lane];
                prior_df * prior_variance
                    + statistics.residual_squares[lane]
                    + matrix.observation_count[lane] * difference * difference
            }),
            shape: lanes!(|lane| 0.5 * (matrix.observation_count[lane] + prior_df)),
        }
    }
}
