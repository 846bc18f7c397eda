//! A multivariate Student's t proposal that approximates one posterior mode.

use circ_mcmc::Stream;
use nalgebra::{Cholesky, DMatrix, DVector};
use rand::RngExt;
use rand_distr::{ChiSquared, StandardNormal};

use super::hyperparameters::Point;

/// The degrees of freedom. An independence proposal needs heavy tails (empirical).
const PROPOSAL_DF: f64 = 6.0;
/// In adaptation the previous scale matrix has the weight of this many points, which keeps the
/// new one positive definite (empirical).
const PREVIOUS_SCALE_WEIGHT: f64 = 50.0;

#[derive(Clone, Debug)]
pub(super) struct ModeProposal {
    pub centre: Point,
    /// The lower Cholesky factor of the scale matrix.
    pub cholesky_factor: DMatrix<f64>,
}

impl ModeProposal {
    /// The identity replaces a `scale_matrix` that is not numerically positive definite. That
    /// affects the acceptance rate, but not the stationary distribution.
    pub(super) fn new(centre: Point, scale_matrix: DMatrix<f64>) -> Self {
        let cholesky_factor = scale_matrix.cholesky().map_or_else(
            || DMatrix::identity(centre.len(), centre.len()),
            Cholesky::unpack,
        );
        Self {
            centre,
            cholesky_factor,
        }
    }

    pub(super) fn mahalanobis_squared(&self, point: &Point) -> f64 {
        self.cholesky_factor
            .solve_lower_triangular(&(point - &self.centre))
            .map_or(f64::INFINITY, |whitened| whitened.norm_squared())
    }

    /// The logarithm of the square root of the scale matrix's determinant.
    pub(super) fn ln_sqrt_determinant(&self) -> f64 {
        self.cholesky_factor
            .diagonal()
            .iter()
            .map(|pivot| pivot.ln())
            .sum()
    }

    /// The log density, up to a constant that is the same for all modes.
    pub(super) fn ln_pdf(&self, point: &Point) -> f64 {
        -0.5 * (PROPOSAL_DF + point.len() as f64)
            * (self.mahalanobis_squared(point) / PROPOSAL_DF).ln_1p()
            - self.ln_sqrt_determinant()
    }

    /// Samples a normal vector with mean zero and the scale matrix as its covariance.
    pub(super) fn sample_step(&self, rng: &mut Stream) -> Point {
        &self.cholesky_factor
            * DVector::from_fn(self.centre.len(), |_, _| {
                rng.sample::<f64, _>(StandardNormal)
            })
    }

    pub(super) fn sample_point(&self, rng: &mut Stream) -> Point {
        let chi_square = rng.sample(ChiSquared::new(PROPOSAL_DF).expect("PROPOSAL_DF is positive"));
        &self.centre + self.sample_step(rng) * (PROPOSAL_DF / chi_square).sqrt()
    }

    /// Moves the centre to the mean of `points`, and the scale matrix towards their covariance.
    pub(super) fn adapt_to(&mut self, points: &[Point]) {
        let (matrix, count) = (DMatrix::from_columns(points), points.len() as f64);
        self.centre = matrix.column_mean();
        let centred = DMatrix::from_fn(matrix.nrows(), matrix.ncols(), |row, column| {
            matrix[(row, column)] - self.centre[row]
        });
        let previous =
            PREVIOUS_SCALE_WEIGHT * &self.cholesky_factor * self.cholesky_factor.transpose();
        let covariance =
            (&centred * centred.transpose() + previous) / (count + PREVIOUS_SCALE_WEIGHT);
        if let Some(cholesky) = covariance.cholesky() {
            self.cholesky_factor = cholesky.unpack();
        }
    }
}
