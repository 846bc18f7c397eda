//! The variance inflation factor of correlated genes.

use circ_dist::vector::dot;
use nalgebra::DMatrixView;

use crate::regression::CosinorRegression;
use crate::{Expression, LeastSquares, LinearFit};

/// The target number of values in a subsample of rows, which bounds the cost of its use.
const SUBSAMPLE_VALUE_COUNT: usize = 120_000;
const MIN_SUBSAMPLE_ROW_COUNT: usize = 200;
const MAX_SUBSAMPLE_ROW_COUNT: usize = 2_000;

/// The ratio of `gene_count` to the effective number of independent genes:
/// 1 + (`gene_count` − 1) a, where a is the mean squared correlation between the residuals of
/// two genes, corrected for its expectation under independence.
///
/// `residuals` has `sample_count` values for each of some or all genes, in row-major order,
/// from a model with `df` residual degrees of freedom. A latent factor that correlates with
/// the design at random gives many genes an apparent effect at once, so
/// [`Evidence::learn`](crate::Evidence::learn) multiplies its null pseudo-count by this factor.
///
/// ```
/// let collinear_genes = [1.0, -1.0, 0.0, 2.0, -2.0, 0.0];
/// assert!((circ_cosinor::variance_inflation(&collinear_genes, 3, 2.0, 2) - 2.0).abs() < 1e-12);
/// ```
pub fn variance_inflation(
    residuals: &[f64],
    sample_count: usize,
    df: f64,
    gene_count: usize,
) -> f64 {
    let normalised: Vec<f64> = residuals
        .chunks_exact(sample_count.max(1))
        .map(|row| (row, dot(row, row).sqrt()))
        .filter(|(_, norm)| *norm > 0.0)
        .flat_map(|(row, norm)| row.iter().map(move |value| value / norm))
        .collect();
    let row_count = normalised.len() / sample_count.max(1);
    if row_count < 2 || df <= 1.0 {
        return 1.0;
    }
    let matrix = DMatrixView::from_slice(&normalised, sample_count, row_count);
    // Both Gram matrices have the same Frobenius norm, so compute the smaller.
    let gram = if sample_count < row_count {
        matrix * matrix.transpose()
    } else {
        matrix.transpose() * matrix
    };
    let mean_squared_correlation =
        (gram.norm_squared() / row_count as f64 - 1.0) / (row_count - 1) as f64;
    let excess = ((df * mean_squared_correlation - 1.0) / (df - 1.0)).max(0.0);
    1.0 + (gene_count as f64 - 1.0) * excess
}

/// An evenly spaced subsample of `rows`, each of which has `sample_count` values.
///
/// Its size is between 200 and 2,000, or all of `rows` if there are fewer. If `rows` is
/// [sorted by name](Expression::rows_by_name), it does not depend on the input's row order.
pub fn representative_rows(
    rows: &[usize],
    sample_count: usize,
) -> impl Iterator<Item = usize> + '_ {
    let count = (SUBSAMPLE_VALUE_COUNT / sample_count.max(1))
        .clamp(MIN_SUBSAMPLE_ROW_COUNT, MAX_SUBSAMPLE_ROW_COUNT)
        .min(rows.len());
    (0..count).map(move |index| rows[index * rows.len() / count])
}

/// The residuals of a [subsample](representative_rows) of genes under one linear model.
#[derive(Clone, Debug)]
pub struct ResidualSample {
    residuals: Vec<f64>,
    sample_count: usize,
    df: f64,
}

impl ResidualSample {
    /// An empty sample for fits of `model`.
    pub fn new(model: &LeastSquares) -> Self {
        Self {
            residuals: Vec::new(),
            sample_count: model.sample_count(),
            df: model.df(),
        }
    }

    /// Appends the residuals of a successful fit.
    ///
    /// # Panics
    ///
    /// If `fit` belongs to a model with a different number of samples.
    pub fn push(&mut self, fit: &LinearFit<'_>) {
        let start = self.residuals.len();
        self.residuals.resize(start + self.sample_count, 0.0);
        fit.residuals(&mut self.residuals[start..]);
    }

    /// The [`variance_inflation`] of the `gene_count` genes that the sample represents.
    pub fn estimate_variance_inflation(&self, gene_count: usize) -> f64 {
        variance_inflation(&self.residuals, self.sample_count, self.df, gene_count)
    }
}

impl CosinorRegression {
    /// The [`variance_inflation`] of `rows` of `expression`, estimated from a
    /// [subsample](representative_rows). Pass the fitted rows, sorted by name.
    ///
    /// # Panics
    ///
    /// If a row is out of range, or `expression` has a different number of samples.
    pub fn estimate_variance_inflation(&self, expression: &Expression, rows: &[usize]) -> f64 {
        let mut workspace = self.workspace();
        let mut sample = ResidualSample::new(self.least_squares());
        for row in representative_rows(rows, expression.samples().len()) {
            if workspace.fit(expression.row(row)).is_ok() {
                sample.push(workspace.linear_fit());
            }
        }
        sample.estimate_variance_inflation(rows.len())
    }
}
