//! The null model: a polynomial trend plus noise, at every trend order up to a maximum.
//!
//! For N standardised values, whitening matrix W and residual sums of squares S₀, S₁, …, the
//! evidence of trend order k is
//!
//! ```text
//! det W · (|W1|²/N)^(−1/2) · (S₀/N)^(−(N − 1)/2) · B(N − 1, k, S_k/S₀)
//! ```

use std::sync::Arc;

use circ_dist::log_space::log_sum_exp;
use circ_dist::vector::dot;
use circ_mcmc::linalg::project_out;

use super::g_prior::GPriorBayesFactor;
use super::incremental_least_squares::{Singular, orthonormalise_columns};
use crate::Noise;
use crate::basis::legendre::build_legendre_columns;
use crate::noise::kalman_whitener::Whitener;

/// The part of the null model that depends on the times only, so that series can share it.
#[derive(Debug)]
pub(crate) struct TrendBasis {
    pub(crate) whitener: Whitener,
    /// The whitened and orthonormalised polynomials.
    pub(crate) columns: Vec<f64>,
    /// |W1|.
    intercept_norm: f64,
    /// Each trend order against a constant.
    bayes_factors: Vec<GPriorBayesFactor>,
}

impl TrendBasis {
    pub(crate) fn new(
        scaled_times: &[f64],
        max_order: usize,
        noise: Noise,
    ) -> Result<Self, Singular> {
        let row_count = scaled_times.len();
        let whitener = Whitener::new(noise, scaled_times);
        let mut columns = build_legendre_columns(scaled_times, max_order);
        whitener.whiten_columns(&mut columns, row_count);
        Ok(Self {
            intercept_norm: orthonormalise_columns(&mut columns, row_count)?.diagonal(0),
            whitener,
            columns,
            bayes_factors: (0..=max_order)
                .map(|order| GPriorBayesFactor::new(row_count - 1, order))
                .collect(),
        })
    }
}

/// The log evidence of trend order 0, where `intercept_norm` is |W1| and `rss` is S₀.
pub(super) fn compute_ln_intercept_evidence(
    whitener: &Whitener,
    intercept_norm: f64,
    rss: f64,
    row_count: usize,
) -> f64 {
    whitener.ln_determinant
        - (intercept_norm / (row_count as f64).sqrt()).ln()
        - 0.5 * (row_count - 1) as f64 * (rss / row_count as f64).ln()
}

/// The fit of one trend order.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TrendFit {
    /// The coefficient of this order's orthonormal polynomial.
    pub(crate) projection: f64,
    pub(crate) rss: f64,
    pub(crate) ln_evidence: f64,
}

/// The fits of one series under one noise model.
#[derive(Debug)]
pub(crate) struct NullModel {
    pub(crate) basis: Arc<TrendBasis>,
    /// The whitened residuals of the highest trend order.
    pub(crate) residuals: Vec<f64>,
    /// Indexed by trend order.
    pub(crate) trend_fits: Vec<TrendFit>,
}

impl NullModel {
    pub(crate) fn new(basis: Arc<TrendBasis>, standardised_values: &[f64]) -> Self {
        let row_count = standardised_values.len();
        let mut residuals = standardised_values.to_vec();
        basis.whitener.whiten_columns(&mut residuals, row_count);
        let mut trend_fits = Vec::with_capacity(basis.bayes_factors.len());
        let mut intercept_fit = None;
        for (column, bayes_factor) in basis.columns.chunks(row_count).zip(&basis.bayes_factors) {
            let projection = project_out(&mut residuals, column);
            let rss = dot(&residuals, &residuals);
            let (intercept_rss, ln_intercept_evidence) = *intercept_fit.get_or_insert_with(|| {
                (
                    rss,
                    compute_ln_intercept_evidence(
                        &basis.whitener,
                        basis.intercept_norm,
                        rss,
                        row_count,
                    ),
                )
            });
            trend_fits.push(TrendFit {
                projection,
                rss,
                ln_evidence: ln_intercept_evidence + bayes_factor.ln(rss / intercept_rss),
            });
        }
        Self {
            basis,
            residuals,
            trend_fits,
        }
    }

    /// The log of the evidence summed over trend orders, without their prior.
    pub(crate) fn compute_ln_evidence_sum(&self) -> f64 {
        log_sum_exp(self.trend_fits.iter().map(|fit| fit.ln_evidence))
    }
}
