//! The posterior of one undamped sinusoid on an even grid of frequencies, which locates the peaks.
//!
//! Low frequencies, which are correlated with the trend, are evaluated exactly. On a long series
//! the others are approximated by the periodogram of the whitened residuals.

use circ_dist::vector::{self, LANES, dispatch, dot};

use super::constants::{
    GAIN_INTERPOLATION_RATIO, GAIN_TRANSIENT_DIVISOR, LN_ZERO, MAX_CANDIDATE_PEAKS,
    MAX_EXACT_SCAN_COST, MAX_GAIN_POINT_COUNT, MAX_GRID_STEP, MIN_CANDIDATE_PEAKS,
    MIN_EXACT_NODE_COUNT, MIN_RELATIVE_EXPLAINED_VARIANCE, PEAK_SPLIT_OFFSET,
};
use super::frequency_posterior::{FrequencyPosterior, WaveformPrior};
use super::frequency_prior::FrequencyPrior;
use super::nufft::{Nufft, Workspace};
use crate::basis::sinusoids::SinusoidBasis;
use crate::likelihood::null_model::{NullModel, TrendBasis};
use crate::maxima::find_local_maxima;
use crate::{Lanes, Noise};

/// Gives a relative error of about 10⁻³, which is enough to locate peaks.
const NUFFT_KERNEL_WIDTH: usize = 6;

/// A grid of equal bins over the prior's range. A node is the midpoint of a bin.
pub(crate) struct CoarseScan {
    prior: FrequencyPrior,
    pub(super) step: f64,
    pub(super) node_count: usize,
    /// The nodes below this index are evaluated exactly.
    pub(super) exact_node_count: usize,
    /// For the other nodes, if there are any.
    nufft: Option<Nufft<NUFFT_KERNEL_WIDTH>>,
}

impl CoarseScan {
    pub(crate) fn new(scaled_times: &[f64], prior: FrequencyPrior) -> Self {
        let node_count = ((prior.width() / MAX_GRID_STEP).ceil() as usize).max(LANES);
        let step = prior.width() / node_count as f64;
        let exact_node_count = if node_count * scaled_times.len() <= MAX_EXACT_SCAN_COST {
            node_count
        } else {
            node_count.min(MIN_EXACT_NODE_COUNT)
        };
        let nufft = (exact_node_count < node_count).then(|| {
            let first_frequency = prior.lower + (exact_node_count as f64 + 0.5) * step;
            Nufft::new(
                scaled_times,
                first_frequency,
                step,
                node_count - exact_node_count,
            )
        });
        Self {
            prior,
            step,
            node_count,
            exact_node_count,
            nufft,
        }
    }

    pub(super) fn get_lower_edge(&self, node: usize) -> f64 {
        self.prior.lower + node as f64 * self.step
    }

    pub(super) fn get_frequency(&self, node: usize) -> f64 {
        self.get_lower_edge(node) + 0.5 * self.step
    }

    pub(super) fn find_node(&self, frequency: f64) -> usize {
        (((frequency - self.prior.lower) / self.step) as usize).min(self.node_count - 1)
    }

    /// The unnormalised log posterior density at each node, summed over trend orders.
    pub(super) fn compute_ln_densities(
        &self,
        scaled_times: &[f64],
        null_model: &NullModel,
        sinusoid: &WaveformPrior,
    ) -> Vec<f64> {
        let posterior = FrequencyPosterior {
            scaled_times,
            null_model,
            waveforms: std::slice::from_ref(sinusoid),
            decay: 0.0,
            ln_prior: 0.0,
        };
        let mut ln_densities = Vec::with_capacity(self.node_count + LANES);
        for first_node in (0..self.exact_node_count).step_by(LANES) {
            let frequencies = Lanes::from_fn(|lane| self.get_frequency(first_node + lane));
            ln_densities.extend(
                posterior
                    .evaluate_lanes(frequencies)
                    .map(|evaluation| evaluation.ln_density),
            );
        }
        ln_densities.truncate(self.exact_node_count);
        if let Some(nufft) = &self.nufft {
            let mut weighted_residuals = null_model.residuals.clone();
            null_model
                .basis
                .whitener
                .multiply_by_transpose(&mut weighted_residuals);
            nufft.transform_values(weighted_residuals, &mut Workspace::default(), |_, sum| {
                ln_densities.push(sum.norm_sqr());
            });
            self.convert_powers_to_ln_densities(
                scaled_times,
                null_model,
                sinusoid,
                &mut ln_densities,
            );
        }
        ln_densities
    }

    /// Replaces the squared Fourier sums at the approximate nodes of `values` with log densities.
    fn convert_powers_to_ln_densities(
        &self,
        scaled_times: &[f64],
        null_model: &NullModel,
        sinusoid: &WaveformPrior,
        values: &mut [f64],
    ) {
        let max_order = null_model.trend_fits.len() - 1;
        let ln_weight = null_model.compute_ln_evidence_sum()
            + sinusoid.ln_probability
            + self.prior.ln_normaliser();
        let bayes_factor = sinusoid.bayes_factors[max_order];
        // The factor that converts a power to the explained fraction of the residual.
        let compute_ln_scale = |node: usize| {
            let gain = compute_filter_gain(scaled_times, null_model, self.get_frequency(node));
            (2.0 / (gain * null_model.trend_fits[max_order].rss)).ln()
        };
        let mut start = self.exact_node_count;
        let mut start_ln_scale = compute_ln_scale(start);
        while start < self.node_count {
            let end = self
                .find_node(GAIN_INTERPOLATION_RATIO * self.get_frequency(start))
                .max(start)
                + 1;
            let end_ln_scale = compute_ln_scale(end);
            let slope = (end_ln_scale - start_ln_scale) / (end - start) as f64;
            dispatch(
                #[inline(always)]
                || {
                    for (offset, value) in values[start..end].iter_mut().enumerate() {
                        let scale = vector::exp(start_ln_scale + slope * f64::from(offset as i32));
                        *value = ln_weight + bayes_factor.ln(to_residual_fraction(*value * scale));
                    }
                },
            );
            (start, start_ln_scale) = (end, end_ln_scale);
        }
        if self.prior.is_log_uniform {
            for (node, value) in values.iter_mut().enumerate().skip(self.exact_node_count) {
                *value += self.prior.ln_kernel(self.get_frequency(node));
            }
        }
    }

    /// Initial points for a search with one frequency more than `known_frequencies`, whose fit
    /// leaves `residuals`. The trend is fitted to the residuals again.
    pub(crate) fn propose_initial_points(
        &self,
        scaled_times: &[f64],
        residuals: &[f64],
        noise: Noise,
        trend_order: usize,
        known_frequencies: &[f64],
    ) -> Vec<Vec<f64>> {
        let Ok(basis) = TrendBasis::new(scaled_times, trend_order, noise) else {
            return Vec::new();
        };
        let sinusoid = WaveformPrior::new(1, self.prior, scaled_times.len(), trend_order);
        let null_model = NullModel::new(basis.into(), residuals);
        let ln_densities = self.compute_ln_densities(scaled_times, &null_model, &sinusoid);
        let mut points: Vec<Vec<f64>> = find_candidate_peaks(&ln_densities, scaled_times.len())
            .into_iter()
            .map(|node| [known_frequencies, &[self.get_frequency(node)]].concat())
            .collect();
        // Two close frequencies appear as one peak between them.
        for (index, frequency) in known_frequencies.iter().enumerate() {
            let mut point = [known_frequencies, &[frequency + PEAK_SPLIT_OFFSET]].concat();
            point[index] -= PEAK_SPLIT_OFFSET;
            points.push(point);
        }
        points
    }
}

/// The nodes of the highest peaks of a scan, highest first.
pub(super) fn find_candidate_peaks(ln_densities: &[f64], point_count: usize) -> Vec<usize> {
    let min_ln_density = ln_densities
        .iter()
        .copied()
        .filter(|ln_density| *ln_density > 0.5 * LN_ZERO)
        .fold(f64::INFINITY, f64::min);
    // Inverts density ∝ (1 − explained fraction)^(−N/2).
    let compute_explained_fraction =
        |node: usize| -(2.0 * (min_ln_density - ln_densities[node]) / point_count as f64).exp_m1();
    let mut peaks = find_local_maxima(ln_densities, MAX_CANDIDATE_PEAKS);
    let is_comparable = |node: &&usize| {
        compute_explained_fraction(**node)
            >= MIN_RELATIVE_EXPLAINED_VARIANCE * compute_explained_fraction(peaks[0])
    };
    let comparable_count = peaks.iter().take_while(is_comparable).count();
    peaks.truncate(comparable_count.max(MIN_CANDIDATE_PEAKS));
    peaks
}

/// 1 − `explained_fraction`. The approximation can exceed 1, so from 0.95 the line continues as
/// the hyperbola with the same value and slope, which stays positive and preserves the order of peaks.
#[inline(always)]
fn to_residual_fraction(explained_fraction: f64) -> f64 {
    const JOIN: f64 = 0.95;
    /// 2 · JOIN − 1.
    const POLE: f64 = 0.9;
    /// (1 − JOIN)².
    const NUMERATOR: f64 = 0.0025;
    if explained_fraction < JOIN {
        1.0 - explained_fraction
    } else {
        NUMERATOR / (explained_fraction - POLE)
    }
}

/// The squared norm of the whitened complex sinusoid at `frequency`.
fn compute_filter_gain(scaled_times: &[f64], null_model: &NullModel, frequency: f64) -> f64 {
    let times = &scaled_times[..scaled_times.len().min(MAX_GAIN_POINT_COUNT)];
    let mut columns = SinusoidBasis::STATIONARY.build_columns(&[frequency], times);
    null_model
        .basis
        .whitener
        .whiten_columns(&mut columns, times.len());
    columns
        .chunks(times.len())
        .map(|column| &column[times.len() / GAIN_TRANSIENT_DIVISOR..])
        .map(|column| dot(column, column) * scaled_times.len() as f64 / column.len() as f64)
        .sum()
}
