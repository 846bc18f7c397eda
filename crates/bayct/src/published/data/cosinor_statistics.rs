//! Sufficient statistics of the cosinor regression y = M + β · (cos θ, sin θ) + ε.

use super::quantised_matrix::QuantisedMatrix;
use super::sample_phases::{DesignSums, TissuePhases};
use crate::published::constants::RESIDUAL_FLOOR_FRACTION;
use crate::published::lanes::{Lanes, Phasors, clamp_min, lanes};

/// Keeps the solution finite if a gene's samples have fewer than three distinct phases.
const MIN_DETERMINANT: f64 = 1e-30;

/// Each gene's least-squares fit at given sample phases.
#[derive(Clone, Debug)]
pub(crate) struct CosinorStatistics {
    /// The mean of (cos θ, sin θ) over the gene's observations.
    pub design_mean: Phasors,
    /// The least-squares coefficients β̂.
    pub estimate: Phasors,
    /// The entries of X′X, the Gram matrix of the centred cosine and sine.
    pub cos_cos: Lanes,
    pub cos_sin: Lanes,
    pub sin_sin: Lanes,
    /// √det X′X.
    pub sqrt_determinant: Lanes,
    pub explained_squares: Lanes,
    pub residual_squares: Lanes,
}

impl CosinorStatistics {
    /// Fits every gene of `matrix` at `phases`, in one pass over the observations.
    #[inline(always)]
    pub(crate) fn new(matrix: &QuantisedMatrix, phases: &TissuePhases) -> Self {
        let sums = matrix.compute_design_sums(phases);
        Self::solve_normal_equations(matrix, &sums, &matrix.compute_cross_products(phases))
    }

    #[inline(always)]
    fn solve_normal_equations(
        matrix: &QuantisedMatrix,
        sums: &DesignSums<Lanes>,
        cross_products: &Phasors,
    ) -> Self {
        let (count, total_squares) = (&matrix.observation_count, &matrix.total_squares);
        let inverse_count = lanes!(|lane| 1.0 / count[lane]);
        let design_mean = Phasors {
            cos: lanes!(|lane| sums.cos[lane] * inverse_count[lane]),
            sin: lanes!(|lane| sums.sin[lane] * inverse_count[lane]),
        };
        let cos_cos = lanes!(|lane| sums.cos_cos[lane] - sums.cos[lane] * design_mean.cos[lane]);
        let cos_sin = lanes!(|lane| sums.cos_sin[lane] - sums.cos[lane] * design_mean.sin[lane]);
        let sin_sin = lanes!(|lane| {
            count[lane] - sums.cos_cos[lane] - sums.sin[lane] * design_mean.sin[lane]
        });
        let determinant = lanes!(|lane| {
            let determinant = cos_cos[lane] * sin_sin[lane] - cos_sin[lane] * cos_sin[lane];
            clamp_min(determinant, MIN_DETERMINANT)
        });
        let factor = lanes!(|lane| matrix.quantisation_step[lane] / determinant[lane]);
        let Phasors { cos, sin } = cross_products;
        let estimate = Phasors {
            cos: lanes!(|lane| {
                (sin_sin[lane] * cos[lane] - cos_sin[lane] * sin[lane]) * factor[lane]
            }),
            sin: lanes!(|lane| {
                (cos_cos[lane] * sin[lane] - cos_sin[lane] * cos[lane]) * factor[lane]
            }),
        };
        let explained_squares =
            lanes!(|lane| estimate.dot(cross_products, lane) * matrix.quantisation_step[lane]);
        Self {
            residual_squares: lanes!(|lane| {
                clamp_min(total_squares[lane] - explained_squares[lane], 0.0)
                    + RESIDUAL_FLOOR_FRACTION * total_squares[lane]
            }),
            sqrt_determinant: lanes!(|lane| determinant[lane].sqrt()),
            design_mean,
            estimate,
            cos_cos,
            cos_sin,
            sin_sin,
            explained_squares,
        }
    }

    /// v′ X′X v for v = (`cos`, `sin`).
    #[inline(always)]
    pub(crate) fn compute_quadratic_form(&self, lane: usize, cos: f64, sin: f64) -> f64 {
        cos * (self.cos_cos[lane] * cos + 2.0 * self.cos_sin[lane] * sin)
            + self.sin_sin[lane] * sin * sin
    }

    /// (β − β̂)′ X′X (β − β̂): the residual sum of squares at `coefficients` minus its minimum.
    #[inline(always)]
    pub(crate) fn compute_excess_squares(&self, lane: usize, coefficients: &Phasors) -> f64 {
        self.compute_quadratic_form(
            lane,
            coefficients.cos[lane] - self.estimate.cos[lane],
            coefficients.sin[lane] - self.estimate.sin[lane],
        )
    }
}
