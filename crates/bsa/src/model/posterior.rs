//! A model's marginal likelihood as a function of its frequencies.

use circ_dist::check_parameter;
use circ_dist::vector::dot;

use super::specification::Model;
use crate::data::standardise::Standardised;
use crate::data::time_axis::TimeAxis;
use crate::likelihood::g_prior::ln_factorial;
use crate::likelihood::marginal_likelihood::{MIN_RESIDUAL_DF, Regression};
use crate::search::frequency_prior::FrequencyPrior;
use crate::{Error, Series, Status};

/// The offsets at which a new model is tested for singularity. They are arbitrary, but avoid the
/// simple fractions of the range at which sinusoids alias.
const RANK_TEST_OFFSETS: [f64; 3] = [0.137, 0.414, 0.732];

/// A [`Model`] applied to a series.
///
/// Every evidence is relative to a constant in white noise, and does not depend on the units or
/// origins of the times and values. Methods take `&mut self` because they reuse scratch space.
#[derive(Clone, Debug)]
pub struct Posterior {
    pub(super) model: Model,
    pub(super) axis: TimeAxis,
    pub(super) prior: FrequencyPrior,
    pub(super) data: Standardised,
    /// In the caller's unit, for the caller's functions.
    pub(super) times: Vec<f64>,
    /// Holds the fit at the frequencies that were evaluated last.
    pub(super) regression: Regression,
    /// The paper's dᵀd: the whitened sum of squares of the values, without centring.
    pub(super) uncentred_sum_of_squares: f64,
    frequency_buffer: Vec<f64>,
}

impl Model {
    /// Applies the model to one series, in which NaN marks a missing value.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the series is constant or has fewer than three points more
    /// than the model has functions, or the functions are linearly dependent.
    pub fn posterior(&self, times: &[f64], values: &[f64]) -> Result<Posterior, Error> {
        self.validate()?;
        let (times, values) = Series::single(times, values)?.observed(0);
        let axis = TimeAxis::new(&times).map_err(Error::UnusableSeries)?;
        self.noise.validate(axis.has_repeated_times())?;
        let prior = self.period_limits.build_prior(&axis)?;
        let data = Standardised::new(&values).map_err(Error::UnusableSeries)?;
        let mut posterior = Posterior::new(self.clone(), axis, prior, data, times)?;
        let has_full_rank = RANK_TEST_OFFSETS.into_iter().any(|offset| {
            let frequencies = posterior.space_frequencies_evenly(offset);
            posterior.fit_at(&frequencies).is_finite()
        });
        has_full_rank.then_some(posterior).ok_or(Error::Singular)
    }
}

impl Posterior {
    /// `times` may be empty if the model has none of the caller's functions.
    pub(crate) fn new(
        model: Model,
        axis: TimeAxis,
        prior: FrequencyPrior,
        data: Standardised,
        times: Vec<f64>,
    ) -> Result<Self, Error> {
        let column_count = model.count_background_columns() + model.count_signal_columns();
        if axis.point_count() < column_count + MIN_RESIDUAL_DF || axis.distinct_count < column_count
        {
            return Err(Error::UnusableSeries(Status::TooShort));
        }
        let background_columns = model.build_background_columns(&axis.scaled_times, &times);
        for &value in &background_columns {
            check_parameter(
                value.is_finite(),
                "background function",
                "finite values",
                value,
            )?;
        }
        let noise = model.noise.scale_time(1.0 / axis.span);
        let regression =
            Regression::new(&axis.scaled_times, &data.values, noise, background_columns)?;
        if data.is_zero_residual(regression.least_squares.rss()) {
            return Err(Error::UnusableSeries(Status::TrendOnly));
        }
        let mut uncentred: Vec<f64> = data
            .values
            .iter()
            .map(|value| value + data.mean / data.scale)
            .collect();
        regression
            .whitener
            .whiten_columns(&mut uncentred, axis.point_count());
        Ok(Self {
            model,
            axis,
            prior,
            data,
            times,
            regression,
            uncentred_sum_of_squares: dot(&uncentred, &uncentred),
            frequency_buffer: Vec::new(),
        })
    }

    /// The log likelihood of `frequencies`, with all other parameters integrated out. It is −∞ where
    /// the functions are linearly dependent, and NaN for the wrong number of frequencies.
    pub fn ln_likelihood(&mut self, frequencies: &[f64]) -> f64 {
        if frequencies.len() != self.model.frequency_count {
            return f64::NAN;
        }
        let mut scaled_frequencies = std::mem::take(&mut self.frequency_buffer);
        scaled_frequencies.clear();
        scaled_frequencies.extend(
            frequencies
                .iter()
                .map(|frequency| frequency * self.axis.span),
        );
        let ln_likelihood = self.fit_at(&scaled_frequencies);
        self.frequency_buffer = scaled_frequencies;
        ln_likelihood
    }

    /// The paper's equation 10, ((m − N)/2) ln(1 − hᵀh/dᵀd), for m functions and N points: the log
    /// posterior under flat priors, up to a constant.
    pub fn ln_published(&mut self, frequencies: &[f64]) -> f64 {
        let ln_likelihood = self.ln_likelihood(frequencies);
        if !ln_likelihood.is_finite() {
            return ln_likelihood;
        }
        let fit = &self.regression.least_squares;
        let residual_fraction = (fit.rss() / self.uncentred_sum_of_squares).max(f64::MIN_POSITIVE);
        -0.5 * fit.residual_df() as f64 * residual_fraction.ln()
    }

    /// The log evidence of the background and the noise, with no signal.
    pub fn ln_background_evidence(&self) -> f64 {
        self.regression.ln_background_evidence
    }

    /// The lower and upper bounds of the frequency prior.
    pub fn range(&self) -> (f64, f64) {
        (
            self.prior.lower / self.axis.span,
            self.prior.upper / self.axis.span,
        )
    }

    /// Fits the signal at `frequencies`, in radians per span, and returns the log likelihood.
    pub(super) fn fit_at(&mut self, frequencies: &[f64]) -> f64 {
        let Some(signal) = &self.model.custom_signal else {
            return self.regression.fit_sinusoids(
                self.model.basis,
                frequencies,
                &self.axis.scaled_times,
            );
        };
        let frequencies = self.to_caller_frequencies(frequencies);
        self.regression
            .fit_signal(signal.function_count, |columns| {
                let mut row = vec![0.0; signal.function_count];
                for (row_index, time) in self.times.iter().enumerate() {
                    (signal.fill_row)(&frequencies, *time, &mut row);
                    for (column, value) in columns.chunks_mut(self.times.len()).zip(&row) {
                        column[row_index] = *value;
                    }
                }
            })
    }

    /// Converts from radians per span to radians per unit of time.
    pub(super) fn to_caller_frequencies(&self, frequencies: &[f64]) -> Vec<f64> {
        frequencies
            .iter()
            .map(|frequency| frequency / self.axis.span)
            .collect()
    }

    /// Divides the prior's range equally among the frequencies, and puts each at the fraction
    /// `offset` of its part.
    pub(super) fn space_frequencies_evenly(&self, offset: f64) -> Vec<f64> {
        let count = self.model.frequency_count;
        (0..count)
            .map(|index| {
                self.prior.lower + self.prior.width() * (index as f64 + offset) / count as f64
            })
            .collect()
    }

    /// The log prior density in radians per span. If the frequencies are exchangeable, it is that
    /// of their ascending order.
    pub(super) fn compute_ln_prior_density(&self) -> f64 {
        let count = self.model.frequency_count;
        let ln_permutation_count = if self.model.is_exchangeable() {
            ln_factorial(count)
        } else {
            0.0
        };
        ln_permutation_count - count as f64 * self.prior.width().ln()
    }
}
