//! Penalised maximum likelihood weights of a mixture with known components, by a primal-dual
//! interior-point method.

use circ_dist::vector::{self, dot};
use nalgebra::{DMatrix, DVector};

/// The iteration cap. About twenty Newton steps are typical.
const MAX_ITERATIONS: usize = 200;
/// Replaces a prior count of zero, which keeps the maximum in the interior of the simplex.
const MIN_PRIOR_COUNT: f64 = 1e-9;
/// Each step aims to reduce the complementarity gap to this fraction of its value.
const CENTRING_PARAMETER: f64 = 0.2;
/// The largest fraction of the distance to the boundary that one step covers.
const FRACTION_TO_BOUNDARY: f64 = 0.9;
/// Convergence requires that no weight changes by more than this.
const STEP_TOLERANCE: f64 = 1e-10;
/// Convergence also requires a mean complementarity gap below this.
const GAP_TOLERANCE: f64 = 1e-9;

/// The result of [`fit_mixture_weights`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MixtureFit {
    /// The weight of each component. They sum to 1.
    pub weights: Vec<f64>,
    /// False if the iteration cap was reached or the Newton system was numerically singular.
    /// `weights` is then the last iterate.
    pub is_converged: bool,
}

/// Finds the weights w that maximise Σᵢ nᵢ ln(Lᵢ·w) + Σⱼ cⱼ ln wⱼ, which is the fixed point
/// of the EM algorithm with prior counts c.
///
/// `likelihoods` holds the rows Lᵢ in row-major order. Each row may have any scale and must
/// have a positive entry. `counts` holds the nᵢ. EM converges slowly when components are
/// similar, so this takes Newton steps, and is accurate to about 1e-9.
///
/// ```
/// # use circ_cosinor::empirical_bayes::fit_mixture_weights;
/// let fit = fit_mixture_weights(&[1.0, 0.0, 0.0, 1.0], &[2.0, 1.0], &[1.0, 0.0]);
/// assert!(fit.is_converged && (fit.weights[0] - 0.75).abs() < 1e-8);
/// ```
///
/// # Panics
///
/// If the length of `likelihoods` is not `counts.len() * prior_counts.len()`.
pub fn fit_mixture_weights(
    likelihoods: &[f64],
    counts: &[f64],
    prior_counts: &[f64],
) -> MixtureFit {
    maximise_likelihood(likelihoods, counts, prior_counts, MAX_ITERATIONS)
}

/// The weights from [`fit_mixture_weights`], without the convergence flag.
///
/// ```
/// let weights = circ_cosinor::mixture_weights(&[1.0, 0.0, 0.0, 1.0], &[2.0, 1.0], &[1.0, 0.0]);
/// assert!((weights[0] - 0.75).abs() < 1e-8);
/// ```
///
/// # Panics
///
/// As for [`fit_mixture_weights`].
pub fn mixture_weights(likelihoods: &[f64], counts: &[f64], prior_counts: &[f64]) -> Vec<f64> {
    fit_mixture_weights(likelihoods, counts, prior_counts).weights
}

fn maximise_likelihood(
    likelihoods: &[f64],
    counts: &[f64],
    prior_counts: &[f64],
    max_iterations: usize,
) -> MixtureFit {
    let component_count = prior_counts.len();
    assert_eq!(
        likelihoods.len(),
        counts.len() * component_count,
        "likelihoods: expected counts.len() * prior_counts.len() values"
    );
    let prior = DVector::from_column_slice(prior_counts).map(|count| count.max(MIN_PRIOR_COUNT));
    // The Lagrange multiplier of the constraint Σw = 1 is the total count.
    let total_count = vector::sum(counts) + prior.sum();
    let mut weights = DVector::repeat(component_count, 1.0 / component_count as f64);
    let mut duals = DVector::repeat(component_count, total_count);
    let sqrt_counts = DVector::from_column_slice(counts).map(f64::sqrt);
    // Column i is √nᵢ Lᵢ / (Lᵢ·w), so the negative Hessian of the likelihood is its Gram matrix.
    let mut scores = DMatrix::zeros(component_count, counts.len());
    let mut is_converged = false;
    for _ in 0..max_iterations {
        let rows = likelihoods.chunks_exact(component_count).zip(&sqrt_counts);
        let columns = scores.as_mut_slice().chunks_exact_mut(component_count);
        for (column, (row, sqrt_count)) in columns.zip(rows) {
            let factor = sqrt_count / dot(row, weights.as_slice());
            for (score, likelihood) in column.iter_mut().zip(row) {
                *score = factor * likelihood;
            }
        }
        // The barrier adds to the prior counts, and vanishes with the complementarity gap.
        let gap = (weights.component_mul(&duals) - &prior)
            .map(|excess| excess.max(0.0))
            .mean();
        let barrier_gradient = prior
            .add_scalar(CENTRING_PARAMETER * gap)
            .component_div(&weights);
        let barrier_curvature = duals.component_div(&weights);
        let hessian = &scores * scores.transpose() + DMatrix::from_diagonal(&barrier_curvature);
        let Some(cholesky) = hessian.cholesky() else {
            break;
        };
        let gradient = (&scores * &sqrt_counts + &barrier_gradient).add_scalar(-total_count);
        let step = cholesky.solve(&gradient);
        let dual_step = barrier_gradient - &duals - barrier_curvature.component_mul(&step);
        weights += compute_step_length(&weights, &step) * &step;
        duals += compute_step_length(&duals, &dual_step) * dual_step;
        is_converged = step.amax() < STEP_TOLERANCE && gap < GAP_TOLERANCE;
        if is_converged {
            break;
        }
    }
    MixtureFit {
        weights: (&weights / weights.sum()).data.into(),
        is_converged,
    }
}

/// The largest multiple of `step`, at most 1, that satisfies the fraction-to-boundary rule.
fn compute_step_length(values: &DVector<f64>, step: &DVector<f64>) -> f64 {
    FRACTION_TO_BOUNDARY / (-step.component_div(values).min()).max(FRACTION_TO_BOUNDARY)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn iteration_cap_and_singular_system_are_reported() {
        let (likelihoods, counts, prior_counts) = ([1.0, 0.2, 0.1, 1.0], [20.0, 1.0], [1.0, 1.0]);
        assert!(fit_mixture_weights(&likelihoods, &counts, &prior_counts).is_converged);
        assert!(!maximise_likelihood(&likelihoods, &counts, &prior_counts, 2).is_converged);
        // A row without a positive entry makes the Hessian NaN.
        assert!(!fit_mixture_weights(&[0.0, 0.0, 0.1, 1.0], &counts, &prior_counts).is_converged);
    }
}
