//! The least-squares fits of all genes, and the quantities that are estimated across genes.

use circ_cosinor::empirical_bayes::ResidualSample;
use circ_cosinor::{Expression, Status, representative_rows};
use circ_mcmc::parallel;

use super::gene_fit::{GeneFit, GeneWorkspace};
use super::group_regression::GroupRegression;
use super::variance_ratio::estimate_variance_ratios;
use crate::pairs::ByEffect;

/// The input of the pairwise and omnibus tests.
pub(super) struct StudyFit {
    /// Indexed by row.
    pub genes: Vec<Result<GeneFit, Status>>,
    /// The fitted rows sorted by gene name, so that subsamples do not depend on the row order.
    pub fitted_rows: Vec<usize>,
    /// Each group's residual variance relative to the pooled variance.
    pub variance_ratios: ByEffect<Vec<f64>>,
    /// The variance inflation due to correlation between genes.
    pub inflation: ByEffect<f64>,
}

impl StudyFit {
    pub(super) fn new(regression: &GroupRegression, expression: &Expression) -> Self {
        let genes = parallel::map_with_workspace(
            expression.genes().len(),
            || GeneWorkspace::new(regression),
            |workspace, row| workspace.fit(expression.row(row)),
        );
        let mut fitted_rows = expression.rows_by_name();
        fitted_rows.retain(|&row| genes[row].is_ok());
        Self {
            variance_ratios: ByEffect::from_fn(|effect| {
                let residuals = genes
                    .iter()
                    .flatten()
                    .map(|gene| &gene.estimates[effect].residuals[..]);
                estimate_variance_ratios(residuals, regression.group_count)
            }),
            inflation: estimate_inflation(regression, expression, &fitted_rows),
            genes,
            fitted_rows,
        }
    }
}

fn estimate_inflation(
    regression: &GroupRegression,
    expression: &Expression,
    fitted_rows: &[usize],
) -> ByEffect<f64> {
    let mut workspace = GeneWorkspace::new(regression);
    let mut shape_sample = ResidualSample::new(&regression.shape_model.least_squares);
    let between_block_model = regression.between_block_model.as_ref();
    let mut mesor_sample =
        between_block_model.map(|model| ResidualSample::new(&model.least_squares));
    for row in representative_rows(fitted_rows, expression.samples().len()) {
        if workspace.fit(expression.row(row)).is_ok() {
            shape_sample.push(&workspace.shape_fit);
            if let (Some(sample), Some(fit)) = (&mut mesor_sample, &workspace.between_block_fit) {
                sample.push(fit);
            }
        }
    }
    let estimate = |sample: ResidualSample| sample.estimate_variance_inflation(fitted_rows.len());
    let shape = estimate(shape_sample);
    ByEffect {
        shape,
        mesor: mesor_sample.map_or(shape, estimate),
    }
}
