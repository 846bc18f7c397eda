//! Least squares for nested sets of columns, by appending rows to a Cholesky factor.
//!
//! The normal equations are fast but square the condition number, so an ill-conditioned or
//! nearly exact fit is repeated by QR factorisation.

use circ_dist::vector::{dispatch, dot};
use circ_mcmc::linalg::{Cholesky, orthonormalise_against, project_out};

use crate::Error;

/// A column that retains less than this fraction of its squared norm is linearly dependent.
pub(crate) const RANK_TOLERANCE: f64 = 1e-20;
/// A difference below this fraction of a sum of squares has lost too many digits to cancellation.
const CANCELLATION_THRESHOLD: f64 = 1e-6;
/// Rows per block of the cross products, so that long columns are read from memory once.
const ROWS_PER_BLOCK: usize = 1024;

/// The columns are linearly dependent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Singular;

impl From<Singular> for Error {
    fn from(_: Singular) -> Self {
        Self::Singular
    }
}

/// The fit of a response d to columns X.
#[derive(Clone, Debug)]
pub(crate) struct IncrementalLeastSquares {
    response: Vec<f64>,
    columns: Vec<f64>,
    /// L, where L Lᵀ = XᵀX.
    pub(super) gram_factor: Cholesky,
    /// L⁻¹Xᵀd: the coefficients of the orthonormalised columns.
    projections: Vec<f64>,
    /// The residual sum of squares after 0, 1, 2, … columns.
    rss_by_column_count: Vec<f64>,
    /// Scratch space, with one row for each new column.
    cross_products: Vec<f64>,
}

impl IncrementalLeastSquares {
    pub(super) fn new(response: Vec<f64>) -> Self {
        Self {
            rss_by_column_count: vec![dot(&response, &response)],
            response,
            columns: Vec::new(),
            gram_factor: Cholesky::default(),
            projections: Vec::new(),
            cross_products: Vec::new(),
        }
    }

    pub(crate) fn column_count(&self) -> usize {
        self.projections.len()
    }

    pub(crate) fn row_count(&self) -> usize {
        self.response.len()
    }

    pub(crate) fn residual_df(&self) -> usize {
        self.row_count() - self.column_count()
    }

    pub(crate) fn rss(&self) -> f64 {
        self.get_rss_after(self.column_count())
    }

    /// The residual sum of squares of the fit to the first `column_count` columns.
    pub(super) fn get_rss_after(&self, column_count: usize) -> f64 {
        self.rss_by_column_count[column_count]
    }

    pub(super) fn compute_coefficients(&self) -> Vec<f64> {
        let mut coefficients = self.projections.clone();
        self.gram_factor.solve_lower_transposed(&mut coefficients);
        coefficients
    }

    pub(super) fn truncate_columns(&mut self, column_count: usize) {
        self.columns.truncate(column_count * self.row_count());
        self.gram_factor.truncate(column_count);
        self.projections.truncate(column_count);
        self.rss_by_column_count.truncate(column_count + 1);
    }

    /// Appends `new_count` columns of similar norm, which `fill_columns` writes. If they are
    /// singular, the fit is unchanged.
    pub(super) fn append_columns(
        &mut self,
        new_count: usize,
        fill_columns: impl FnOnce(&mut [f64]),
    ) -> Result<(), Singular> {
        let (row_count, old_count) = (self.row_count(), self.column_count());
        self.columns
            .resize((old_count + new_count) * row_count, 0.0);
        fill_columns(&mut self.columns[old_count * row_count..]);
        let stride = old_count + new_count + 1;
        self.compute_cross_products(old_count, stride);
        let max_squared_norm = (0..new_count)
            .map(|offset| self.cross_products[offset * stride + old_count + offset])
            .fold(0.0, f64::max);
        for offset in 0..new_count {
            let column = old_count + offset;
            let products = &mut self.cross_products[offset * stride..][..stride];
            let (squared_norm, response_product) = (products[column], products[stride - 1]);
            let factor_row = &mut products[..column];
            self.gram_factor.solve_lower(factor_row);
            let pivot = factor_row
                .iter()
                .fold(squared_norm, |pivot, entry| pivot - entry * entry);
            let fitted_product: f64 = factor_row
                .iter()
                .zip(&self.projections)
                .map(|(a, b)| a * b)
                .sum();
            let projection = (response_product - fitted_product) / pivot.sqrt();
            let rss = self.rss_by_column_count[column] - projection * projection;
            let is_accurate = pivot > CANCELLATION_THRESHOLD * max_squared_norm
                && rss > CANCELLATION_THRESHOLD * self.rss_by_column_count[0];
            if !is_accurate {
                return self
                    .refit_by_qr(old_count, max_squared_norm)
                    .inspect_err(|_| self.truncate_columns(old_count));
            }
            self.gram_factor.push_row(factor_row, pivot.sqrt());
            self.projections.push(projection);
            self.rss_by_column_count.push(rss);
        }
        Ok(())
    }

    /// For each new column, its products with the columns up to itself and, last, with the response.
    fn compute_cross_products(&mut self, old_count: usize, stride: usize) {
        let row_count = self.row_count();
        self.cross_products.clear();
        self.cross_products
            .resize((stride - 1 - old_count) * stride, 0.0);
        dispatch(
            #[inline(always)]
            || {
                for (block, response) in self.response.chunks(ROWS_PER_BLOCK).enumerate() {
                    let get_block = |column: usize| {
                        &self.columns[column * row_count + block * ROWS_PER_BLOCK..]
                            [..response.len()]
                    };
                    for (offset, products) in self.cross_products.chunks_mut(stride).enumerate() {
                        let new_column = get_block(old_count + offset);
                        for (column, product) in
                            products[..=old_count + offset].iter_mut().enumerate()
                        {
                            *product += dot(new_column, get_block(column));
                        }
                        products[stride - 1] += dot(new_column, response);
                    }
                }
            },
        );
    }

    /// Recomputes the whole fit from explicitly orthonormalised columns.
    fn refit_by_qr(&mut self, old_count: usize, max_squared_norm: f64) -> Result<(), Singular> {
        let row_count = self.row_count();
        let mut basis = self.columns.clone();
        let factor = orthonormalise_columns(&mut basis, row_count)?;
        let is_dependent =
            |column| factor.diagonal(column).powi(2) <= RANK_TOLERANCE * max_squared_norm;
        if (old_count..factor.size()).any(is_dependent) {
            return Err(Singular);
        }
        self.gram_factor = factor;
        self.projections.clear();
        self.rss_by_column_count.truncate(1);
        let mut residuals = self.response.clone();
        for column in basis.chunks(row_count) {
            self.projections.push(project_out(&mut residuals, column));
            self.rss_by_column_count.push(dot(&residuals, &residuals));
        }
        Ok(())
    }
}

/// Replaces the columns X with orthonormal columns Q, and returns L such that X = Q Lᵀ.
pub(super) fn orthonormalise_columns(
    columns: &mut [f64],
    row_count: usize,
) -> Result<Cholesky, Singular> {
    let mut factor = Cholesky::default();
    for start in (0..columns.len()).step_by(row_count) {
        let (basis, remaining) = columns.split_at_mut(start);
        let projection = orthonormalise_against(&mut remaining[..row_count], basis, RANK_TOLERANCE)
            .ok_or(Singular)?;
        factor.push_row(&projection.coefficients, projection.residual_norm);
    }
    Ok(factor)
}
