//! The probability that a gene's shape differs in any group, from a joint Wald test.
//!
//! With G groups the test has 2 (G − 1) coefficients. The differences from the reference are
//! correlated through the reference's noise, so the pairwise tests cannot simply be combined.

use circ_cosinor::Residual;
use circ_cosinor::empirical_bayes::{EffectTest, Hypothesis, test_effects};
use nalgebra::{DMatrix, DVector};

use super::gene_fit::{EffectEstimates, GeneFit};
use super::pairwise_test::Comparison;
use super::study_fit::StudyFit;
use super::variance_ratio::{VarianceComponent, pool_variances};
use crate::pairs::Effect;

pub(super) struct OmnibusTest {
    /// Indexed by row. NaN if no comparison of the gene is estimable.
    pub probabilities: Vec<f64>,
    /// Whether the estimation of the prior converged.
    pub is_converged: bool,
}

/// `comparisons` has each non-reference group, and `is_listed` flags the known changes of shape.
pub(super) fn test_all_groups(
    study: &StudyFit,
    comparisons: &[Comparison],
    is_listed: &[bool],
) -> OmnibusTest {
    // With two groups the pairwise test is the joint test.
    let joint_test = (comparisons.len() > 1).then(|| test_shapes_jointly(study, is_listed));
    let compute_probability = |row: usize| {
        // The largest pairwise probabilities of a change that exceeds the smallest change of
        // interest, and of any change. `max` skips NaN.
        let (mut max_exceeding, mut max_nonzero) = (f64::NAN, f64::NAN);
        let mut comparison_count = 0;
        for comparison in comparisons {
            if let Ok(gene) = &comparison.genes[row] {
                max_exceeding = max_exceeding.max(gene.prob_shape);
                max_nonzero = max_nonzero.max(comparison.prob_nonzero_shape[row]);
                comparison_count += 1;
            }
        }
        if comparison_count <= 1 {
            return max_exceeding;
        }
        // The joint test is undefined if some group's rhythm is not estimable for this gene.
        let prob_nonzero = (joint_test.as_ref())
            .map(|test| test.probabilities[row])
            .filter(|probability| !probability.is_nan())
            .unwrap_or(max_nonzero);
        // The ratio estimates the probability of exceeding the smallest change given some change.
        // It is 1 without a smallest change, and the priors keep `max_nonzero` positive. The power
        // is Šidák's correction for selecting the largest value.
        prob_nonzero * (max_exceeding / max_nonzero).powi(comparison_count)
    };
    OmnibusTest {
        probabilities: (0..study.genes.len()).map(compute_probability).collect(),
        is_converged: joint_test.is_none_or(|test| test.evidence.is_converged()),
    }
}

fn test_shapes_jointly(study: &StudyFit, is_listed: &[bool]) -> EffectTest {
    let ratios = &study.variance_ratios.shape;
    let summarise = |fit: &GeneFit| {
        let shape = &fit.estimates.shape;
        let components = shape
            .residuals
            .iter()
            .zip(ratios)
            .map(|(&residual, &ratio)| VarianceComponent {
                residual,
                ratio,
                weight: 1.0,
            });
        (
            pool_variances(components, fit.mean),
            compute_joint_sum_of_squares(shape, ratios),
        )
    };
    let (residuals, explained): (Vec<Residual>, Vec<f64>) = study
        .genes
        .iter()
        .map(|fit| {
            fit.as_ref()
                .map_or((Residual::UNDEFINED, f64::NAN), summarise)
        })
        .unzip();
    let dimension = Effect::Shape.dimension() * (ratios.len() - 1);
    let hypothesis = Hypothesis::new(dimension, explained).known_genes(is_listed);
    let [test] = test_effects(&residuals, study.inflation.shape, [hypothesis]).tests;
    test
}

/// The sum of squares explained by all differences in shape from the reference, or NaN if some
/// group's rhythm is not estimable.
fn compute_joint_sum_of_squares(shape: &EffectEstimates, ratios: &[f64]) -> f64 {
    let EffectEstimates {
        coefficients,
        covariance,
        ..
    } = shape;
    if !covariance.diagonal().iter().all(|variance| *variance > 0.0) {
        return f64::NAN;
    }
    // Coefficient i belongs to group i / 2. Difference i is coefficient i + 2 minus the
    // reference's coefficient i % 2.
    let scaled = |i: usize, j: usize| covariance[(i, j)] * (ratios[i / 2] * ratios[j / 2]).sqrt();
    let size = coefficients.len() - 2;
    let differences = DVector::from_fn(size, |i, _| coefficients[i + 2] - coefficients[i % 2]);
    let difference_covariance = DMatrix::from_fn(size, size, |i, j| {
        scaled(i + 2, j + 2) - scaled(i + 2, j % 2) - scaled(i % 2, j + 2) + scaled(i % 2, j % 2)
    });
    difference_covariance.cholesky().map_or(f64::NAN, |factor| {
        differences.dot(&factor.solve(&differences))
    })
}
