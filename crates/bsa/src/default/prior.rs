//! The model space of the default preset.

use std::f64::consts::TAU;

use super::constants::{
    CORRELATED_FRACTION_WITH_REPLICATES, CORRELATION_TIME_RATIO, DECAYS,
    FIRST_PARTIAL_CORRELATION_INDEX, HARMONIC_PENALTY, MATERN_MIN_DISTINCT_COUNTS,
    MAX_COLUMN_PERCENTAGE, MAX_CORRELATION_TIME, MAX_HARMONIC_DECAY_PER_CYCLE,
    MAX_SINUSOID_DECAY_PER_CYCLE, MIN_CORRELATION_TIME_IN_STEPS, MIN_HARMONIC_RANGE_WIDTH,
    MIN_REPEATING_FREQUENCY, PARTIAL_CORRELATED_FRACTIONS, PARTIAL_CORRELATION_STRIDE,
    RESERVED_DISTINCT_TIMES,
};
use crate::Noise;
use crate::data::time_axis::TimeAxis;
use crate::search::frequency_posterior::{MAX_HARMONIC_COUNT, WaveformPrior};
use crate::search::frequency_prior::FrequencyPrior;
use crate::search::model_space::{ModelSpace, compute_ln_option_prior};

pub(crate) fn build_model_space(
    axis: TimeAxis,
    frequency_prior: FrequencyPrior,
    max_trend_order: usize,
) -> ModelSpace {
    let noise_models = list_noise_models(&axis);
    let mut space = ModelSpace::new(axis, frequency_prior, max_trend_order, noise_models);
    space.decays = &DECAYS;
    space.waveforms = list_waveforms(&space);
    space
}

/// The part of `prior` that has enough cycles for harmonics or for an additional frequency.
pub(super) fn restrict_to_repeating(prior: FrequencyPrior) -> Option<FrequencyPrior> {
    let lower = prior.lower.max(MIN_REPEATING_FREQUENCY);
    (lower < prior.upper).then_some(FrequencyPrior { lower, ..prior })
}

fn list_waveforms(space: &ModelSpace) -> Vec<WaveformPrior> {
    let full_prior = space.frequency_prior;
    let priors: Vec<FrequencyPrior> = std::iter::once(full_prior)
        .chain((2..=MAX_HARMONIC_COUNT).map_while(|count| build_fundamental_prior(space, count)))
        .collect();
    let build_waveform = |(index, prior): (usize, &FrequencyPrior)| {
        let mut waveform = WaveformPrior::new(
            index + 1,
            *prior,
            space.axis.point_count(),
            space.max_trend_order,
        );
        // A narrower range must not raise the prior density, which would favour subharmonics.
        waveform.ln_probability = compute_ln_option_prior(index, priors.len())
            + full_prior.ln_normaliser()
            - prior.ln_normaliser();
        if index == 0 {
            waveform.max_decay_per_radian = MAX_SINUSOID_DECAY_PER_CYCLE / TAU;
        } else {
            waveform.max_decay_per_radian = MAX_HARMONIC_DECAY_PER_CYCLE / TAU;
            waveform.harmonic_penalty = Some(HARMONIC_PENALTY);
        }
        waveform
    };
    priors.iter().enumerate().map(build_waveform).collect()
}

/// The prior on the fundamental of `harmonic_count` harmonics, if the times can support them. The
/// highest harmonic stays below the Nyquist frequency, or the search's upper bound if that is higher.
fn build_fundamental_prior(space: &ModelSpace, harmonic_count: usize) -> Option<FrequencyPrior> {
    let full_prior = space.frequency_prior;
    let max_harmonic_frequency = full_prior.upper.max(space.axis.nyquist_frequency());
    let prior = FrequencyPrior {
        upper: full_prior
            .upper
            .min(max_harmonic_frequency / harmonic_count as f64),
        ..restrict_to_repeating(full_prior)?
    };
    let has_enough_times = 2 * harmonic_count + space.max_trend_order + RESERVED_DISTINCT_TIMES
        <= space.axis.distinct_count * MAX_COLUMN_PERCENTAGE / 100;
    (has_enough_times && prior.upper > prior.lower + MIN_HARMONIC_RANGE_WIDTH).then_some(prior)
}

fn list_noise_models(axis: &TimeAxis) -> Vec<Noise> {
    let min_correlation_time = MIN_CORRELATION_TIME_IN_STEPS * axis.scaled_step;
    let correlation_times = std::iter::successors(Some(min_correlation_time), |time| {
        Some(CORRELATION_TIME_RATIO * time)
    })
    .take_while(|time| *time < MAX_CORRELATION_TIME);
    let max_fraction = if axis.has_repeated_times() {
        CORRELATED_FRACTION_WITH_REPLICATES
    } else {
        1.0
    };
    let mut models = vec![Noise::White];
    for correlation_time in correlation_times.clone() {
        models.push(Noise::Exponential {
            correlation_time,
            correlated_fraction: max_fraction,
        });
    }
    for correlation_time in correlation_times
        .skip(FIRST_PARTIAL_CORRELATION_INDEX)
        .step_by(PARTIAL_CORRELATION_STRIDE)
    {
        for correlated_fraction in PARTIAL_CORRELATED_FRACTIONS {
            models.push(Noise::Exponential {
                correlation_time,
                correlated_fraction,
            });
        }
        for (exponent, min_distinct_count) in (1..).zip(MATERN_MIN_DISTINCT_COUNTS) {
            if axis.distinct_count >= min_distinct_count {
                models.push(Noise::Matern32 {
                    correlation_time,
                    correlated_fraction: 1.0 - 0.1_f64.powi(exponent),
                });
            }
        }
    }
    models
}
