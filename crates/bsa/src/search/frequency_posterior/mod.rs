//! The exact unnormalised posterior density of one frequency, summed over trend orders and
//! numbers of harmonics, for one noise model and one decay:
//!
//! ```text
//! Σ_k Σ_H  prior(k, H, ω) · Z_k · B(N − 1 − k, 2H, S_kH(ω)/S_k)
//! ```
//!
//! Z_k and S_k are the null model's evidence and residual sum of squares at trend order k. Each
//! SIMD lane holds one frequency. One pass over the data gives all the cross products. Each trend
//! order then costs a rank-one downdate and a small LDLᵀ factorisation, whose leading blocks serve
//! the smaller numbers of harmonics.

mod cross_products;
mod factorisation;

use circ_dist::vector::{self, LANES, dispatch};

use super::constants::LN_ZERO;
use super::frequency_prior::FrequencyPrior;
use crate::Lanes;
use crate::basis::legendre::MAX_TREND_ORDER;
use crate::likelihood::g_prior::GPriorBayesFactor;
use crate::likelihood::null_model::NullModel;
use cross_products::CrossProducts;
pub(crate) use factorisation::HarmonicPenalty;
use factorisation::LdlFactorisation;

/// The most harmonics that [`FrequencyPosterior::evaluate_lanes`] is compiled for.
pub(crate) const MAX_HARMONIC_COUNT: usize = 5;
/// The normal equations cannot resolve a smaller residual fraction.
const MIN_RESIDUAL_FRACTION: f64 = 1e-12;
/// Smaller relative weights are raised to this, because subnormal numbers are slow.
const MIN_LN_RELATIVE_WEIGHT: f64 = -60.0;

/// The prior of the waveforms that have one number of harmonics.
#[derive(Clone, Debug)]
pub(crate) struct WaveformPrior {
    pub(crate) frequency_prior: FrequencyPrior,
    pub(crate) ln_probability: f64,
    /// The largest decrease of the log amplitude in one radian of the fundamental.
    pub(crate) max_decay_per_radian: f64,
    pub(crate) harmonic_penalty: Option<HarmonicPenalty>,
    /// The waveform against the null model, by trend order.
    pub(super) bayes_factors: Vec<GPriorBayesFactor>,
}

impl WaveformPrior {
    /// With probability 1, no damping and no penalty.
    pub(crate) fn new(
        harmonic_count: usize,
        frequency_prior: FrequencyPrior,
        point_count: usize,
        max_trend_order: usize,
    ) -> Self {
        let build_bayes_factor =
            |order: usize| GPriorBayesFactor::new(point_count - 1 - order, 2 * harmonic_count);
        Self {
            frequency_prior,
            ln_probability: 0.0,
            max_decay_per_radian: 0.0,
            harmonic_penalty: None,
            bayes_factors: (0..=max_trend_order).map(build_bayes_factor).collect(),
        }
    }

    #[inline(always)]
    pub(crate) fn is_in_support(&self, frequency: f64, decay: f64) -> bool {
        self.frequency_prior.contains(frequency) & (decay <= self.max_decay_per_radian * frequency)
    }
}

/// Posterior probabilities conditional on the frequency, the noise model and the decay.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ConditionalProbabilities {
    pub(super) trend_orders: [f32; MAX_TREND_ORDER + 1],
    /// For 1, 2, 3, … harmonics.
    pub(super) harmonics: [f32; MAX_HARMONIC_COUNT],
}

/// The posterior at one frequency.
#[derive(Clone, Copy, Debug)]
pub(super) struct Evaluation {
    pub(super) ln_density: f64,
    pub(super) probabilities: ConditionalProbabilities,
}

pub(super) struct FrequencyPosterior<'a> {
    pub(super) scaled_times: &'a [f64],
    pub(super) null_model: &'a NullModel,
    /// For 1, 2, 3, … harmonics.
    pub(super) waveforms: &'a [WaveformPrior],
    pub(super) decay: f64,
    /// The log prior probability of the noise model, the decay and any one trend order.
    pub(super) ln_prior: f64,
}

/// The log of each term of the sum, by trend order and then by number of harmonics.
type LnTerms = [[Lanes; MAX_HARMONIC_COUNT]; MAX_TREND_ORDER + 1];

impl FrequencyPosterior<'_> {
    pub(super) fn evaluate_lanes(&self, frequencies: Lanes) -> [Evaluation; LANES] {
        let is_needed = |waveform: &WaveformPrior| {
            frequencies
                .0
                .iter()
                .any(|frequency| waveform.frequency_prior.contains(*frequency))
        };
        match self.waveforms.iter().rposition(is_needed) {
            None | Some(0) => self.evaluate_with_columns::<2>(frequencies),
            Some(1) => self.evaluate_with_columns::<4>(frequencies),
            Some(2) => self.evaluate_with_columns::<6>(frequencies),
            Some(3) => self.evaluate_with_columns::<8>(frequencies),
            Some(_) => self.evaluate_with_columns::<10>(frequencies),
        }
    }

    fn evaluate_with_columns<const COLUMNS: usize>(
        &self,
        frequencies: Lanes,
    ) -> [Evaluation; LANES] {
        dispatch(
            #[inline(always)]
            || {
                let products = CrossProducts::<COLUMNS>::new(
                    self.scaled_times,
                    self.null_model,
                    frequencies,
                    self.decay,
                );
                let mut ln_terms = [[Lanes::ZERO; MAX_HARMONIC_COUNT]; MAX_TREND_ORDER + 1];
                self.compute_ln_terms(&products, frequencies, &mut ln_terms);
                let mut evaluations =
                    sum_terms(&ln_terms[..self.null_model.trend_fits.len()], COLUMNS / 2);
                for (evaluation, frequency) in evaluations.iter_mut().zip(frequencies.0) {
                    evaluation.ln_density += self.waveforms[0].frequency_prior.ln_kernel(frequency);
                }
                evaluations
            },
        )
    }

    #[inline(always)]
    fn compute_ln_terms<const COLUMNS: usize>(
        &self,
        products: &CrossProducts<COLUMNS>,
        frequencies: Lanes,
        ln_terms: &mut LnTerms,
    ) {
        let trend_fits = &self.null_model.trend_fits;
        let point_count = self.scaled_times.len() as f64;
        // The response is the residuals plus the fitted trend.
        let mut response_products = products.with_null_model[trend_fits.len()];
        for (trend_products, trend_fit) in products.with_null_model.iter().zip(trend_fits) {
            for i in 0..COLUMNS {
                response_products[i] += trend_products[i] * trend_fit.projection;
            }
        }
        let mut detrended_gram = products.gram;
        for (order, trend_fit) in trend_fits.iter().enumerate() {
            let trend_products = &products.with_null_model[order];
            for i in 0..COLUMNS {
                response_products[i] -= trend_products[i] * trend_fit.projection;
                for j in 0..=i {
                    detrended_gram[i][j] -= trend_products[i] * trend_products[j];
                }
            }
            let factorisation =
                LdlFactorisation::new(&detrended_gram, &response_products, products);
            let mut rss = Lanes::splat(trend_fit.rss);
            for (index, waveform) in self.waveforms[..COLUMNS / 2].iter().enumerate() {
                rss -= factorisation.sums_of_squares[2 * index]
                    + factorisation.sums_of_squares[2 * index + 1];
                let bayes_factor = waveform.bayes_factors[order];
                let ln_weight = self.ln_prior
                    + trend_fit.ln_evidence
                    + waveform.ln_probability
                    + waveform.frequency_prior.ln_normaliser();
                let mut ln_term = (rss * (1.0 / trend_fit.rss)).map(
                    #[inline(always)]
                    |fraction| {
                        ln_weight + bayes_factor.ln_with_floor(fraction, MIN_RESIDUAL_FRACTION)
                    },
                );
                if let Some(penalty) = waveform.harmonic_penalty {
                    let noise_variance = rss * (1.0 / point_count);
                    let ln_excess = factorisation.compute_ln_harmonic_excess(
                        penalty,
                        index + 1,
                        &detrended_gram,
                        products,
                        noise_variance,
                    );
                    ln_term -= ln_excess * ln_excess * point_count;
                }
                // A singular column makes `rss` NaN. Adding `rss * 0.0` propagates that to the
                // term, and `max` replaces it.
                let ln_term = (ln_term + rss * 0.0).max(Lanes::splat(LN_ZERO));
                ln_terms[order][index] = ln_term.zip(frequencies, |ln_term, frequency| {
                    if waveform.is_in_support(frequency, self.decay) {
                        ln_term
                    } else {
                        LN_ZERO
                    }
                });
            }
        }
    }
}

/// Log-sum-exp over the terms of each lane, with their marginal probabilities.
#[inline(always)]
fn sum_terms(
    ln_terms: &[[Lanes; MAX_HARMONIC_COUNT]],
    harmonic_count: usize,
) -> [Evaluation; LANES] {
    let mut max_ln_term = Lanes::splat(LN_ZERO);
    for row in ln_terms {
        for ln_term in &row[..harmonic_count] {
            max_ln_term = max_ln_term.max(*ln_term);
        }
    }
    let mut order_weights = [Lanes::ZERO; MAX_TREND_ORDER + 1];
    let mut harmonic_weights = [Lanes::ZERO; MAX_HARMONIC_COUNT];
    let mut total_weight = Lanes::ZERO;
    for (order, row) in ln_terms.iter().enumerate() {
        for index in 0..harmonic_count {
            let weight = (row[index] - max_ln_term)
                .max(Lanes::splat(MIN_LN_RELATIVE_WEIGHT))
                .map(vector::exp);
            order_weights[order] += weight;
            harmonic_weights[index] += weight;
        }
        total_weight += order_weights[order];
    }
    let ln_densities = max_ln_term + total_weight.map(vector::ln);
    let inverse_total = total_weight.map(f64::recip);
    std::array::from_fn(|lane| {
        let normalise = |weight: Lanes| (weight.0[lane] * inverse_total.0[lane]) as f32;
        Evaluation {
            ln_density: ln_densities.0[lane],
            probabilities: ConditionalProbabilities {
                trend_orders: order_weights.map(normalise),
                harmonics: harmonic_weights.map(normalise),
            },
        }
    })
}
