//! The marginal likelihood of one background, one noise model and any signal columns.
//!
//! With b background columns, p signal columns, and residual sums of squares S_b before and S
//! after the signal, it is the background's evidence times B(N − b, p, S/S_b).

use super::g_prior::GPriorBayesFactor;
use super::incremental_least_squares::{IncrementalLeastSquares, Singular};
use super::null_model::compute_ln_intercept_evidence;
use crate::Noise;
use crate::basis::legendre::build_legendre_columns;
use crate::basis::sinusoids::SinusoidBasis;
use crate::noise::kalman_whitener::Whitener;

/// The posterior mean of the noise variance is finite only from this many degrees of freedom.
pub(crate) const MIN_RESIDUAL_DF: usize = 3;

/// A generalised least-squares fit whose signal columns can be replaced.
#[derive(Clone, Debug)]
pub(crate) struct Regression {
    pub(crate) whitener: Whitener,
    /// The whitened background columns, followed by those of the latest signal.
    pub(crate) least_squares: IncrementalLeastSquares,
    background_count: usize,
    pub(crate) ln_background_evidence: f64,
    /// Cached for `signal_count` columns, because gamma functions cost more than a short fit.
    signal_bayes_factor: GPriorBayesFactor,
    signal_count: usize,
}

/// Least-squares coefficients, in the order of the columns.
pub(crate) struct Coefficients {
    pub(crate) background: Vec<f64>,
    pub(crate) signal: Vec<f64>,
}

impl Regression {
    /// The first of `background_columns` must be constant.
    pub(crate) fn new(
        scaled_times: &[f64],
        standardised_values: &[f64],
        noise: Noise,
        mut background_columns: Vec<f64>,
    ) -> Result<Self, Singular> {
        let row_count = scaled_times.len();
        let whitener = Whitener::new(noise, scaled_times);
        let mut response = standardised_values.to_vec();
        whitener.whiten_columns(&mut response, row_count);
        whitener.whiten_columns(&mut background_columns, row_count);
        let mut least_squares = IncrementalLeastSquares::new(response);
        for column in background_columns.chunks(row_count) {
            least_squares.append_columns(1, |destination| destination.copy_from_slice(column))?;
        }
        let background_count = least_squares.column_count();
        let intercept_norm = least_squares.gram_factor.diagonal(0);
        let intercept_rss = least_squares.get_rss_after(1);
        let ln_background_evidence =
            compute_ln_intercept_evidence(&whitener, intercept_norm, intercept_rss, row_count)
                + GPriorBayesFactor::new(row_count - 1, background_count - 1)
                    .ln(least_squares.rss() / intercept_rss);
        Ok(Self {
            whitener,
            least_squares,
            background_count,
            ln_background_evidence,
            signal_bayes_factor: GPriorBayesFactor::default(),
            signal_count: 0,
        })
    }

    pub(crate) fn with_trend(
        scaled_times: &[f64],
        standardised_values: &[f64],
        noise: Noise,
        trend_order: usize,
    ) -> Result<Self, Singular> {
        let trend_columns = build_legendre_columns(scaled_times, trend_order);
        Self::new(scaled_times, standardised_values, noise, trend_columns)
    }

    /// Appends `count` columns, which `fill_columns` writes unwhitened, to the current fit.
    pub(crate) fn append_columns(
        &mut self,
        count: usize,
        fill_columns: impl FnOnce(&mut [f64]),
    ) -> Result<(), Singular> {
        let row_count = self.least_squares.row_count();
        if self.least_squares.column_count() + count + MIN_RESIDUAL_DF > row_count {
            return Err(Singular);
        }
        self.least_squares.append_columns(count, |columns| {
            fill_columns(columns);
            self.whitener.whiten_columns(columns, row_count);
        })
    }

    /// Replaces the signal. Returns the log marginal likelihood, or −∞ if the columns are singular.
    pub(crate) fn fit_signal(
        &mut self,
        count: usize,
        fill_columns: impl FnOnce(&mut [f64]),
    ) -> f64 {
        self.least_squares.truncate_columns(self.background_count);
        if self.append_columns(count, fill_columns).is_err() {
            return f64::NEG_INFINITY;
        }
        if self.signal_count != count {
            let background_df = self.least_squares.row_count() - self.background_count;
            self.signal_bayes_factor = GPriorBayesFactor::new(background_df, count);
            self.signal_count = count;
        }
        self.ln_background_evidence + self.signal_bayes_factor.ln(self.residual_fraction())
    }

    /// As [`fit_signal`](Self::fit_signal), for sinusoids at `frequencies`.
    pub(crate) fn fit_sinusoids(
        &mut self,
        basis: SinusoidBasis,
        frequencies: &[f64],
        scaled_times: &[f64],
    ) -> f64 {
        self.fit_signal(basis.count_columns(frequencies.len()), |columns| {
            basis.fill_columns(frequencies, scaled_times, columns);
        })
    }

    /// S / S_b.
    pub(crate) fn residual_fraction(&self) -> f64 {
        self.least_squares.rss() / self.least_squares.get_rss_after(self.background_count)
    }

    /// S_b − S.
    pub(crate) fn signal_sum_of_squares(&self) -> f64 {
        self.least_squares.get_rss_after(self.background_count) - self.least_squares.rss()
    }

    /// The posterior mean of the noise variance.
    pub(crate) fn noise_variance(&self) -> f64 {
        self.least_squares.rss() / (self.least_squares.residual_df() - 2) as f64
    }

    /// The variance of a weighted sum of the signal's coefficient `first_column` and the next.
    pub(crate) fn compute_contrast_variance(&self, first_column: usize, weights: [f64; 2]) -> f64 {
        let start = self.background_count + first_column;
        let entries = [(start, weights[0]), (start + 1, weights[1])];
        self.noise_variance()
            * self
                .least_squares
                .gram_factor
                .compute_inverse_quadratic_form(&entries)
    }

    pub(crate) fn compute_coefficients(&self) -> Coefficients {
        let mut background = self.least_squares.compute_coefficients();
        let signal = background.split_off(self.background_count);
        Coefficients { background, signal }
    }
}
