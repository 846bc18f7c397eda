//! The basis functions of the regressions. Every matrix is a column-major slice.

pub(crate) mod legendre;
pub(crate) mod sinusoids;

use circ_mcmc::linalg::subtract_scaled;

/// Σ coefficient · column.
pub(crate) fn combine_columns(coefficients: &[f64], columns: &[f64], row_count: usize) -> Vec<f64> {
    let mut combination = vec![0.0; row_count];
    for (coefficient, column) in coefficients.iter().zip(columns.chunks(row_count)) {
        subtract_scaled(&mut combination, -coefficient, column);
    }
    combination
}

/// `values` − Σ coefficient · column.
pub(crate) fn compute_residuals(values: &[f64], coefficients: &[f64], columns: &[f64]) -> Vec<f64> {
    let fitted = combine_columns(coefficients, columns, values.len());
    values
        .iter()
        .zip(fitted)
        .map(|(value, fitted)| value - fitted)
        .collect()
}
