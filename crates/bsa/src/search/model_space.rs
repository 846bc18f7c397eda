//! A discrete prior over trend orders, noise models, decays and waveforms, at one list of times.

use std::sync::{Arc, OnceLock};

use super::coarse_scan::CoarseScan;
use super::constants::MAX_CACHED_POINT_COUNT;
use super::frequency_posterior::WaveformPrior;
use super::frequency_prior::FrequencyPrior;
use crate::data::standardise::Standardised;
use crate::data::time_axis::TimeAxis;
use crate::likelihood::null_model::{NullModel, TrendBasis};
use crate::{Noise, Status};

/// The index of white noise in [`ModelSpace::noise_models`].
pub(crate) const WHITE_NOISE_INDEX: usize = 0;

/// The log prior probability of option `index` of `count`. The first option is the simplest and
/// has probability ½; the others divide the rest equally.
pub(crate) fn compute_ln_option_prior(index: usize, count: usize) -> f64 {
    match (index, count) {
        (_, 1) => 0.0,
        (0, _) => 0.5_f64.ln(),
        _ => (0.5 / (count - 1) as f64).ln(),
    }
}

/// One model of a [`ModelSpace`], by its index in each list.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ModelIndex {
    pub(crate) noise: usize,
    pub(crate) trend_order: usize,
    pub(crate) decay: usize,
    /// The number of harmonics, minus one.
    pub(crate) waveform: usize,
}

/// The options of each list are independent a priori. The prior is not renormalised where a
/// [`WaveformPrior`] excludes a combination.
pub(crate) struct ModelSpace {
    pub(crate) axis: TimeAxis,
    pub(crate) frequency_prior: FrequencyPrior,
    pub(crate) coarse_scan: CoarseScan,
    /// The orders from 0 to this are equally probable.
    pub(crate) max_trend_order: usize,
    /// White noise comes first. Correlation times are fractions of the span.
    pub(crate) noise_models: Vec<Noise>,
    /// Decreases of the log amplitude over the span. Zero comes first.
    pub(crate) decays: &'static [f64],
    /// For 1, 2, 3, … harmonics.
    pub(crate) waveforms: Vec<WaveformPrior>,
    /// Indexed like `noise_models`.
    trend_bases: Vec<OnceLock<Option<Arc<TrendBasis>>>>,
}

impl ModelSpace {
    /// One undamped sinusoid, under each of `noise_models`.
    pub(crate) fn new(
        axis: TimeAxis,
        frequency_prior: FrequencyPrior,
        max_trend_order: usize,
        noise_models: Vec<Noise>,
    ) -> Self {
        let max_trend_order = axis.limit_trend_order(max_trend_order);
        Self {
            coarse_scan: CoarseScan::new(&axis.scaled_times, frequency_prior),
            waveforms: vec![WaveformPrior::new(
                1,
                frequency_prior,
                axis.point_count(),
                max_trend_order,
            )],
            decays: &[0.0],
            trend_bases: noise_models.iter().map(|_| OnceLock::new()).collect(),
            axis,
            frequency_prior,
            max_trend_order,
            noise_models,
        }
    }

    /// The log prior probability of one noise model together with any one trend order.
    pub(crate) fn compute_ln_null_prior(&self, noise_index: usize) -> f64 {
        compute_ln_option_prior(noise_index, self.noise_models.len())
            - ((self.max_trend_order + 1) as f64).ln()
    }

    pub(crate) fn compute_ln_decay_prior(&self, decay_index: usize) -> f64 {
        compute_ln_option_prior(decay_index, self.decays.len())
    }

    /// `None` if the whitened trend columns are singular.
    pub(super) fn fit_null_model(&self, noise_index: usize, values: &[f64]) -> Option<NullModel> {
        let build_basis = || {
            let noise = self.noise_models[noise_index];
            TrendBasis::new(&self.axis.scaled_times, self.max_trend_order, noise)
                .ok()
                .map(Arc::new)
        };
        let basis = if self.axis.point_count() > MAX_CACHED_POINT_COUNT {
            build_basis()
        } else {
            self.trend_bases[noise_index]
                .get_or_init(build_basis)
                .clone()
        };
        Some(NullModel::new(basis?, values))
    }

    /// Standardises `values`, and rejects them if the highest trend order fits them exactly.
    pub(crate) fn standardise_values(&self, values: &[f64]) -> Result<Standardised, Status> {
        let standardised = Standardised::new(values)?;
        let null_model = self
            .fit_null_model(WHITE_NOISE_INDEX, &standardised.values)
            .ok_or(Status::TooShort)?;
        if standardised.is_zero_residual(null_model.trend_fits[self.max_trend_order].rss) {
            return Err(Status::TrendOnly);
        }
        Ok(standardised)
    }
}
