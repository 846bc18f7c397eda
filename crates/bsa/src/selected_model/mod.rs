//! The model that a preset selects, and its conversion to estimates in the caller's units.

mod histogram;
mod smoother;

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use circ_dist::vector::dot;

use crate::basis::combine_columns;
use crate::basis::legendre::build_legendre_columns;
use crate::basis::sinusoids::SinusoidBasis;
use crate::data::standardise::Standardised;
use crate::data::time_axis::TimeAxis;
use crate::likelihood::marginal_likelihood::{Coefficients, Regression};
use crate::results::BAYES_FACTOR_THRESHOLD;
use crate::search::frequency_prior::FrequencyPrior;
use crate::search::piecewise_distribution::PiecewiseDistribution;
use crate::{
    Component, Interval, ModelProbabilities, Noise, SearchLimit, SecondaryMode, SeriesFit, Status,
};
use histogram::compute_histogram;
use smoother::smooth_running_line;

/// The baseline is smoothed over one period, or this fraction of the span if that is more (empirical).
const MIN_SMOOTHING_WIDTH: f64 = 0.125;
/// An interval is at a search bound if it ends within this fraction of its width (empirical).
const SEARCH_BOUND_MARGIN: f64 = 0.1;

/// Frequencies are in radians per span, and correlation times are fractions of the span.
pub(crate) struct SelectedModel {
    pub(crate) basis: SinusoidBasis,
    pub(crate) trend_order: usize,
    pub(crate) noise: Noise,
    pub(crate) frequencies: Vec<Interval>,
    /// As [`Component::ln_bayes_factor`], for each frequency.
    pub(crate) ln_bayes_factors: Vec<f64>,
    pub(crate) ln_bayes_factor_white: f64,
    pub(crate) has_period_drift: bool,
    pub(crate) distribution: PiecewiseDistribution,
    pub(crate) secondary_modes: Vec<SecondaryMode>,
    pub(crate) model_probabilities: Option<ModelProbabilities>,
    pub(crate) limits_reached: BTreeSet<SearchLimit>,
}

/// The least-squares fit at the estimated frequencies, in standardised units.
struct FittedCurve {
    /// The selected basis, without any harmonics that alias.
    basis: SinusoidBasis,
    signal_coefficients: Vec<f64>,
    signal_columns: Vec<f64>,
    trend: Vec<f64>,
    fitted_values: Vec<f64>,
    sigma: f64,
}

impl SelectedModel {
    pub(crate) fn into_series_fit(
        self,
        name: &str,
        axis: &TimeAxis,
        prior: FrequencyPrior,
        data: &Standardised,
    ) -> Result<SeriesFit, Status> {
        let curve = self.fit_curve(&axis.scaled_times, data)?;
        let ln_bayes_factor = self.ln_bayes_factors[0];
        let rhythmic = ln_bayes_factor > BAYES_FACTOR_THRESHOLD.ln();
        let Interval { lower, upper, .. } = self.frequencies[0];
        let margin = SEARCH_BOUND_MARGIN * (upper - lower);
        Ok(SeriesFit {
            name: name.to_owned(),
            status: Status::Ok,
            rhythmic,
            ln_bayes_factor,
            ln_bayes_factor_white: self.ln_bayes_factor_white,
            components: self.build_components(&curve, axis, data.scale),
            has_period_drift: self.has_period_drift && rhythmic,
            is_at_search_bound: lower - margin < prior.lower || upper + margin > prior.upper,
            search_range: (axis.to_period(prior.upper), axis.to_period(prior.lower)),
            secondary_modes: self.secondary_modes,
            trend_order: self.trend_order,
            harmonics: curve.basis.harmonic_count,
            decay_rate: curve.basis.decay / axis.span,
            noise: self.noise.scale_time(axis.span),
            sigma: curve.sigma * data.scale,
            trend: data.to_original_units(&curve.trend),
            curve: data.to_original_units(&curve.fitted_values),
            posterior: compute_histogram(&self.distribution, axis, prior),
            model_probabilities: self.model_probabilities,
            limits_reached: self.limits_reached.into_iter().collect(),
        })
    }

    fn fit_curve(&self, scaled_times: &[f64], data: &Standardised) -> Result<FittedCurve, Status> {
        let row_count = scaled_times.len();
        let frequencies: Vec<f64> = self
            .frequencies
            .iter()
            .map(|frequency| frequency.estimate)
            .collect();
        let mut regression =
            Regression::with_trend(scaled_times, &data.values, self.noise, self.trend_order)
                .map_err(|_| Status::TooShort)?;
        // The frequency is an average over models, and the best model's harmonics may alias there.
        let basis = (1..=self.basis.harmonic_count)
            .rev()
            .map(|harmonic_count| SinusoidBasis {
                harmonic_count,
                ..self.basis
            })
            .find(|basis| {
                regression
                    .fit_sinusoids(*basis, &frequencies, scaled_times)
                    .is_finite()
            })
            .ok_or(Status::NoPeriodInRange)?;
        let Coefficients { background, signal } = regression.compute_coefficients();
        let signal_columns = basis.build_columns(&frequencies, scaled_times);
        let mut trend = combine_columns(
            &background,
            &build_legendre_columns(scaled_times, self.trend_order),
            row_count,
        );
        let mut fitted_values = combine_columns(&signal, &signal_columns, row_count);
        add_in_place(&mut fitted_values, &trend);
        let subtract_fit = |fitted_values: &[f64]| -> Vec<f64> {
            data.values
                .iter()
                .zip(fitted_values)
                .map(|(value, fitted)| value - fitted)
                .collect()
        };
        if self.noise.is_matern() {
            // In a plot, the part of Matérn noise that is slower than the rhythm looks like trend.
            let width = (TAU / frequencies[0]).max(MIN_SMOOTHING_WIDTH);
            let baseline = smooth_running_line(scaled_times, &subtract_fit(&fitted_values), width);
            add_in_place(&mut trend, &baseline);
            add_in_place(&mut fitted_values, &baseline);
        }
        let rss: f64 = subtract_fit(&fitted_values)
            .iter()
            .map(|residual| residual.powi(2))
            .sum();
        let variance = rss / (regression.least_squares.residual_df() - 2) as f64;
        Ok(FittedCurve {
            basis,
            signal_coefficients: signal,
            signal_columns,
            trend,
            fitted_values,
            sigma: variance.sqrt().max(data.rounding_error),
        })
    }

    /// The components in descending order of signal-to-noise ratio.
    fn build_components(
        &self,
        curve: &FittedCurve,
        axis: &TimeAxis,
        value_scale: f64,
    ) -> Vec<Component> {
        let row_count = axis.point_count();
        let build_component = |(index, frequency): (usize, &Interval)| {
            let column_range = curve.basis.get_column_range(index);
            let columns = &curve.signal_columns[column_range.start * row_count..];
            let coefficients = &curve.signal_coefficients[column_range];
            let rhythm = combine_columns(coefficients, columns, row_count);
            let (cosine, sine) = (coefficients[0], coefficients[1]);
            let period = axis.to_period_interval(*frequency);
            Component {
                period,
                amplitude: cosine.hypot(sine) * value_scale,
                peak_time: (axis.midpoint + sine.atan2(cosine) / TAU * period.estimate)
                    .rem_euclid(period.estimate),
                snr: (dot(&rhythm, &rhythm) / row_count as f64).sqrt() / curve.sigma,
                ln_bayes_factor: f64::NAN,
            }
        };
        let mut components: Vec<Component> = self
            .frequencies
            .iter()
            .enumerate()
            .map(build_component)
            .collect();
        components.sort_by(|a, b| b.snr.total_cmp(&a.snr));
        // A Bayes factor belongs to a number of frequencies, so it is assigned after sorting.
        for (component, ln_bayes_factor) in components.iter_mut().zip(&self.ln_bayes_factors) {
            component.ln_bayes_factor = *ln_bayes_factor;
        }
        components
    }
}

fn add_in_place(target: &mut [f64], addend: &[f64]) {
    target
        .iter_mut()
        .zip(addend)
        .for_each(|(value, addend)| *value += addend);
}
