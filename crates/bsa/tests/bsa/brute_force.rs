//! The evidence from dense covariance matrices and the midpoint rule. It is the oracle for
//! `evidence.rs`, follows `docs/bsa.md`, and calls none of the crate's numerical code.

use std::f64::consts::PI;

use bsa::Noise;
use nalgebra::{DMatrix, DVector};
use special::Gamma;

/// The correlation matrix of `noise` at `times`.
pub(crate) fn build_correlation_matrix(noise: Noise, times: &[f64]) -> DMatrix<f64> {
    DMatrix::from_fn(times.len(), times.len(), |row, column| {
        let lag = (times[row] - times[column]).abs();
        match noise {
            _ if row == column => 1.0,
            Noise::White => 0.0,
            Noise::Exponential {
                correlation_time,
                correlated_fraction,
            } => correlated_fraction * (-lag / correlation_time).exp(),
            Noise::Matern32 {
                correlation_time,
                correlated_fraction,
            } => {
                let scaled_lag = lag / correlation_time;
                correlated_fraction * (1.0 + scaled_lag) * (-scaled_lag).exp()
            }
            _ => panic!("no correlation function for {noise:?}"),
        }
    })
}

/// ln B(n, p, u) of the manual, for `df` = n, `added_count` = p and `residual_fraction` = u.
pub(crate) fn compute_ln_bayes_factor(
    df: usize,
    added_count: usize,
    residual_fraction: f64,
) -> f64 {
    if added_count == 0 {
        return 0.0;
    }
    let (n, p) = (df as f64, added_count as f64);
    let ln_gamma = |x: f64| Gamma::ln_gamma(x).0;
    ln_gamma(0.5 * (p + 1.0)) + ln_gamma(0.5 * (n - p))
        - 0.5 * PI.ln()
        - ln_gamma(0.5 * n)
        - 0.5 * (n - p - 1.0) * residual_fraction.ln()
}

/// Generalised least squares for a polynomial trend under one noise model.
pub(crate) struct DenseModel {
    /// Times scaled to [−½, ½].
    scaled_times: Vec<f64>,
    span: f64,
    trend_order: usize,
    /// The inverse of the Cholesky factor of the correlation matrix.
    whitening: DMatrix<f64>,
    /// The whitening matrix, followed by the projection that removes the trend.
    detrending: DMatrix<f64>,
    detrended_values: DVector<f64>,
    /// The log evidence of the trend alone, relative to a constant in white noise.
    pub(crate) ln_null_evidence: f64,
}

/// The fit of a waveform at one frequency.
pub(crate) struct DenseFit {
    pub(crate) ln_likelihood: f64,
    /// The default preset's penalty on harmonics that are stronger than the fundamental.
    pub(crate) harmonic_penalty: f64,
}

impl DenseModel {
    /// `times` must be ascending.
    pub(crate) fn new(times: &[f64], values: &[f64], noise: Noise, trend_order: usize) -> Self {
        let row_count = times.len();
        let span = times[row_count - 1] - times[0];
        let scaled_times: Vec<f64> = times.iter().map(|t| (t - times[0]) / span - 0.5).collect();
        let factor = build_correlation_matrix(noise, times)
            .cholesky()
            .unwrap()
            .l();
        let whitening = factor.clone().try_inverse().unwrap();
        let build_detrending = |order: usize| {
            let powers = DMatrix::from_fn(row_count, order + 1, |row, power| {
                scaled_times[row].powi(power as i32)
            });
            let basis = (&whitening * powers).qr().q();
            &whitening - &basis * basis.transpose() * &whitening
        };
        let values = DVector::from_column_slice(values);
        let white_rss = values.add_scalar(-values.mean()).norm_squared();
        let constant_rss = (build_detrending(0) * &values).norm_squared();
        let detrending = build_detrending(trend_order);
        let detrended_values = &detrending * &values;
        let ln_null_evidence = -factor.diagonal().map(f64::ln).sum()
            - 0.5 * (whitening.column_sum().norm_squared() / row_count as f64).ln()
            - 0.5 * (row_count - 1) as f64 * (constant_rss / white_rss).ln()
            + compute_ln_bayes_factor(
                row_count - 1,
                trend_order,
                detrended_values.norm_squared() / constant_rss,
            );
        Self {
            scaled_times,
            span,
            trend_order,
            whitening,
            detrending,
            detrended_values,
            ln_null_evidence,
        }
    }

    /// Fits 1 to `max_harmonic_count` damped harmonics of `frequency`, in radians per unit of time.
    pub(crate) fn fit_waveforms(
        &self,
        frequency: f64,
        max_harmonic_count: usize,
        decay: f64,
    ) -> Vec<DenseFit> {
        let columns = DMatrix::from_fn(
            self.scaled_times.len(),
            2 * max_harmonic_count,
            |row, column| {
                let time = self.scaled_times[row];
                let angle = (column / 2 + 1) as f64 * frequency * self.span * time;
                (-decay * time).exp()
                    * if column % 2 == 0 {
                        angle.cos()
                    } else {
                        angle.sin()
                    }
            },
        );
        let (whitened, detrended) = (&self.whitening * &columns, &self.detrending * &columns);
        (1..=max_harmonic_count)
            .map(|count| self.fit_harmonics(&whitened, &detrended, count))
            .collect()
    }

    fn fit_harmonics(
        &self,
        whitened: &DMatrix<f64>,
        detrended: &DMatrix<f64>,
        harmonic_count: usize,
    ) -> DenseFit {
        let row_count = self.scaled_times.len();
        let detrended = detrended.columns(0, 2 * harmonic_count).into_owned();
        let gram_factor = detrended.tr_mul(&detrended).cholesky().unwrap();
        let coefficients = gram_factor.solve(&detrended.tr_mul(&self.detrended_values));
        let rss = (&self.detrended_values - &detrended * &coefficients).norm_squared();

        let variance = rss / row_count as f64;
        let compute_power = |harmonic: usize| {
            let fitted = detrended.columns(2 * harmonic, 2) * coefficients.rows(2 * harmonic, 2);
            let lower_bound = if harmonic == 0 { 0.5 * variance } else { 0.0 };
            (fitted.norm_squared() - 8.0 * variance).max(lower_bound)
                / whitened.columns(2 * harmonic, 2).norm_squared()
        };
        let max_power = (1..harmonic_count).map(compute_power).fold(0.0, f64::max);
        let ln_excess = (max_power / (1.5 * compute_power(0))).max(1.0).ln();
        DenseFit {
            ln_likelihood: self.ln_null_evidence
                + compute_ln_bayes_factor(
                    row_count - 1 - self.trend_order,
                    2 * harmonic_count,
                    rss / self.detrended_values.norm_squared(),
                ),
            harmonic_penalty: row_count as f64 * ln_excess * ln_excess,
        }
    }
}

/// Unnormalised probability masses in equal bins of frequency.
pub(crate) struct FrequencyGrid {
    min_frequency: f64,
    bin_width: f64,
    pub(crate) masses: Vec<f64>,
}

impl FrequencyGrid {
    pub(crate) fn new(min_frequency: f64, max_frequency: f64, bin_count: usize) -> Self {
        let bin_width = (max_frequency - min_frequency) / bin_count as f64;
        Self {
            min_frequency,
            bin_width,
            masses: vec![0.0; bin_count],
        }
    }

    pub(crate) fn get_midpoint(&self, bin: usize) -> f64 {
        self.min_frequency + (bin as f64 + 0.5) * self.bin_width
    }

    pub(crate) fn compute_total_mass(&self) -> f64 {
        self.masses.iter().sum()
    }

    pub(crate) fn compute_expectation(&self, function: impl Fn(f64) -> f64) -> f64 {
        let bins = self.masses.iter().enumerate();
        let total: f64 = bins
            .map(|(bin, mass)| mass * function(self.get_midpoint(bin)))
            .sum();
        total / self.compute_total_mass()
    }

    pub(crate) fn cdf(&self, frequency: f64) -> f64 {
        self.compute_expectation(|midpoint| {
            ((frequency - midpoint) / self.bin_width + 0.5).clamp(0.0, 1.0)
        })
    }
}

#[test]
fn closed_form_bayes_factor_equals_the_integral_over_g() {
    for (df, added_count, residual_fraction) in [(20, 2, 0.9), (45, 6, 0.2), (9, 1, 0.01)] {
        // g has a beta prime prior with shapes (n − p − 1)/2 and 1/2; the variable is ln g.
        let (n, p, step) = (df as f64, added_count as f64, 0.05);
        let (mut prior_mass, mut weighted_sum) = (0.0, 0.0);
        for node in -1000..2000 {
            let g = (step * f64::from(node)).exp();
            let ln_prior = 0.5 * (n - p - 1.0) * g.ln() - 0.5 * (n - p) * g.ln_1p();
            let ln_conditional =
                0.5 * (n - p) * g.ln_1p() - 0.5 * n * (g * residual_fraction).ln_1p();
            prior_mass += ln_prior.exp();
            weighted_sum += (ln_prior + ln_conditional).exp();
        }
        let expected = (weighted_sum / prior_mass).ln();
        let actual = compute_ln_bayes_factor(df, added_count, residual_fraction);
        approx::assert_abs_diff_eq!(actual, expected, epsilon = 1e-9);
    }
}
