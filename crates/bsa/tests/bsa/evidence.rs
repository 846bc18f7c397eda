//! The evidence with harmonics, damping and correlated noise, against `brute_force.rs`.

use std::f64::consts::{PI, TAU};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bsa::{Bsa, Model, Noise, Series};
use nalgebra::DVector;
use rand::RngExt;

use crate::brute_force::{DenseModel, FrequencyGrid, build_correlation_matrix};
use crate::sample_times;

const POINT_COUNT: usize = 48;
const PERIOD: f64 = 11.0;
const MIN_FREQUENCY: f64 = TAU / 20.0;
const MAX_FREQUENCY: f64 = TAU / 7.0;
const EXPONENTIAL: Noise = Noise::Exponential {
    correlation_time: 2.0,
    correlated_fraction: 0.8,
};
const MATERN: Noise = Noise::Matern32 {
    correlation_time: 6.0,
    correlated_fraction: 0.9,
};

/// A model to simulate from and to fit.
#[derive(Clone, Copy, Debug)]
struct Scenario {
    harmonic_count: usize,
    decay: f64,
    noise: Noise,
}

impl Scenario {
    const fn new(harmonic_count: usize, decay: f64, noise: Noise) -> Self {
        Self {
            harmonic_count,
            decay,
            noise,
        }
    }

    /// A linear trend, the waveform, and noise of standard deviation 0.4.
    fn sample_values(self, times: &[f64]) -> Vec<f64> {
        let mut rng = circ_mcmc::stream(1, 1);
        let innovations =
            DVector::<f64>::from_fn(times.len(), |_, _| rng.sample(rand_distr::StandardNormal));
        let noise = build_correlation_matrix(self.noise, times)
            .cholesky()
            .unwrap()
            .l()
            * innovations;
        let span = times[times.len() - 1] - times[0];
        let compute_value = |(time, noise): (&f64, &f64)| {
            let waveform: f64 = (1..=self.harmonic_count)
                .map(|harmonic| {
                    (harmonic as f64 * TAU * time / PERIOD + 1.0).cos() / harmonic as f64
                })
                .sum();
            5.0 + 0.02 * time + waveform * (self.decay * (0.5 - time / span)).exp() + 0.4 * noise
        };
        times.iter().zip(&noise).map(compute_value).collect()
    }
}

/// Each extension alone, and then all of them together.
const SCENARIOS: [Scenario; 6] = [
    Scenario::new(3, 0.0, Noise::White),
    Scenario::new(1, 2.0, Noise::White),
    Scenario::new(1, 0.0, EXPONENTIAL),
    Scenario::new(1, 0.0, MATERN),
    Scenario::new(2, 1.5, EXPONENTIAL),
    Scenario::new(2, 1.5, MATERN),
];

fn build_even_times() -> Vec<f64> {
    (0..POINT_COUNT).map(|index| index as f64).collect()
}

#[test]
fn model_likelihood_and_evidence_match_brute_force() {
    const BIN_COUNT: usize = 2000;
    let mut uneven_times = sample_times(POINT_COUNT, 47.0);
    uneven_times[20] = uneven_times[19];
    for (times, trend_order) in [(build_even_times(), 1), (uneven_times, 2)] {
        for scenario in SCENARIOS {
            let Scenario {
                harmonic_count,
                decay,
                noise,
            } = scenario;
            let values = scenario.sample_values(&times);
            let dense_model = DenseModel::new(&times, &values, noise, trend_order);
            let mut posterior = Model::sinusoids(1)
                .trend(trend_order)
                .harmonics(harmonic_count)
                .decay(decay)
                .noise(noise)
                .range(MIN_FREQUENCY, MAX_FREQUENCY)
                .posterior(&times, &values)
                .unwrap();
            assert_abs_diff_eq!(
                posterior.ln_background_evidence(),
                dense_model.ln_null_evidence,
                epsilon = 1e-8
            );

            let mut grid = FrequencyGrid::new(MIN_FREQUENCY, MAX_FREQUENCY, BIN_COUNT);
            for bin in 0..BIN_COUNT {
                let frequency = grid.get_midpoint(bin);
                let expected = dense_model.fit_waveforms(frequency, harmonic_count, decay)
                    [harmonic_count - 1]
                    .ln_likelihood;
                let actual = posterior.ln_likelihood(&[frequency]);
                assert!(
                    (actual - expected).abs() < 1e-8,
                    "{scenario:?} at {frequency}: expected {expected}, found {actual}"
                );
                grid.masses[bin] = expected.exp() / BIN_COUNT as f64;
            }

            // The tolerances cover the midpoint rule's error at the ends of the range.
            let integral = posterior.integrate().unwrap();
            let mean = grid.compute_expectation(|frequency| frequency);
            let variance = grid.compute_expectation(|frequency| (frequency - mean).powi(2));
            assert_abs_diff_eq!(
                integral.ln_evidence,
                grid.compute_total_mass().ln(),
                epsilon = 1e-5
            );
            assert_relative_eq!(integral.means[0], mean, max_relative = 1e-5);
            assert_relative_eq!(
                integral.standard_deviations[0],
                variance.sqrt(),
                max_relative = 1e-4
            );
        }
    }
}

/// The manual's noise models for 48 points at unit spacing.
fn list_default_noise_models() -> Vec<Noise> {
    let exponential = |correlation_time, correlated_fraction| Noise::Exponential {
        correlation_time,
        correlated_fraction,
    };
    let matern = |correlation_time, correlated_fraction| Noise::Matern32 {
        correlation_time,
        correlated_fraction,
    };
    let mut models = vec![Noise::White];
    models.extend([0.7, 1.4, 2.8, 5.6, 11.2, 22.4].map(|time| exponential(time, 1.0)));
    for time in [2.8, 11.2] {
        models.extend([exponential(time, 0.6), exponential(time, 0.9)]);
        models.extend([matern(time, 0.9), matern(time, 0.99)]);
    }
    models
}

/// The default preset's model average, with trend orders 0 and 1.
struct ModelAverage {
    null_evidence: f64,
    grid: FrequencyGrid,
    linear_trend_mass: f64,
    harmonic_masses: [f64; 5],
    damped_mass: f64,
    correlated_mass: f64,
}

impl ModelAverage {
    fn new(times: &[f64], values: &[f64]) -> Self {
        const BIN_COUNT: usize = 250;
        const DECAYS: [f64; 8] = [0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0];
        let noise_models = list_default_noise_models();
        let mut average = Self {
            null_evidence: 0.0,
            grid: FrequencyGrid::new(MIN_FREQUENCY, MAX_FREQUENCY, BIN_COUNT),
            linear_trend_mass: 0.0,
            harmonic_masses: [0.0; 5],
            damped_mass: 0.0,
            correlated_mass: 0.0,
        };
        for (noise_index, noise) in noise_models.iter().enumerate() {
            for trend_order in 0..2 {
                let model = DenseModel::new(times, values, *noise, trend_order);
                let null_prior = 0.5 * get_prior(noise_index, noise_models.len());
                average.null_evidence += null_prior * model.ln_null_evidence.exp();
                for (decay_index, decay) in DECAYS.into_iter().enumerate() {
                    let prior = null_prior * get_prior(decay_index, DECAYS.len());
                    let mass = average.add_waveforms(&model, decay, prior);
                    average.linear_trend_mass += mass * f64::from(trend_order == 1);
                    average.damped_mass += mass * f64::from(decay > 0.0);
                    average.correlated_mass += mass * f64::from(noise_index > 0);
                }
            }
        }
        average
    }

    /// Adds the posterior mass of each number of harmonics, subject to the manual's rules, and
    /// returns their sum.
    fn add_waveforms(&mut self, model: &DenseModel, decay: f64, prior: f64) -> f64 {
        let bin_count = self.grid.masses.len();
        let mut total_mass = 0.0;
        for bin in 0..bin_count {
            let frequency = self.grid.get_midpoint(bin);
            let decay_per_cycle = decay / (frequency * (POINT_COUNT - 1) as f64 / TAU);
            if decay_per_cycle > 1.0 {
                continue;
            }
            let max_harmonic_count = if decay_per_cycle > 0.6 {
                1
            } else {
                ((PI / frequency) as usize).min(5)
            };
            for (index, fit) in model
                .fit_waveforms(frequency, max_harmonic_count, decay)
                .iter()
                .enumerate()
            {
                let mass =
                    prior * get_prior(index, 5) * (fit.ln_likelihood - fit.harmonic_penalty).exp()
                        / bin_count as f64;
                self.grid.masses[bin] += mass;
                self.harmonic_masses[index] += mass;
                total_mass += mass;
            }
        }
        total_mass
    }
}

/// The first of `count` options has prior probability ½, and the others divide the rest equally.
fn get_prior(index: usize, count: usize) -> f64 {
    if index == 0 {
        0.5
    } else {
        0.5 / (count - 1) as f64
    }
}

/// The tolerances are a few times the 1% to which the search integrates each bin.
fn assert_default_preset_matches_brute_force(scenario: Scenario) {
    let times = build_even_times();
    let values = scenario.sample_values(&times);
    let expected = ModelAverage::new(&times, &values);
    let fit = Bsa::new()
        .min_period(TAU / MAX_FREQUENCY)
        .max_period(TAU / MIN_FREQUENCY)
        .max_trend_order(1)
        .frequencies(1)
        .fit(&Series::single(times, values).unwrap())
        .unwrap()
        .series
        .remove(0);

    let evidence = expected.grid.compute_total_mass();
    assert_abs_diff_eq!(
        fit.ln_bayes_factor,
        (evidence / expected.null_evidence).ln(),
        epsilon = 0.05
    );

    let period = fit.components[0].period;
    assert_abs_diff_eq!(
        expected.grid.cdf(TAU / period.upper),
        0.025,
        epsilon = 0.015
    );
    assert_abs_diff_eq!(
        expected.grid.cdf(TAU / period.estimate),
        0.5,
        epsilon = 0.03
    );
    assert_abs_diff_eq!(
        expected.grid.cdf(TAU / period.lower),
        0.975,
        epsilon = 0.015
    );

    let probabilities = fit.model_probabilities.unwrap();
    assert_eq!(
        probabilities.harmonics.len(),
        expected.harmonic_masses.len()
    );
    let features = [
        (probabilities.trend_orders[1], expected.linear_trend_mass),
        (probabilities.damped, expected.damped_mass),
        (probabilities.correlated_noise, expected.correlated_mass),
    ];
    let harmonics = probabilities
        .harmonics
        .into_iter()
        .zip(expected.harmonic_masses);
    for (probability, expected_mass) in harmonics.chain(features) {
        assert_abs_diff_eq!(probability, expected_mass / evidence, epsilon = 0.03);
    }
}

#[test]
fn default_preset_matches_brute_force_with_harmonics() {
    assert_default_preset_matches_brute_force(SCENARIOS[0]);
}

#[test]
fn default_preset_matches_brute_force_with_damping() {
    assert_default_preset_matches_brute_force(SCENARIOS[1]);
}

#[test]
fn default_preset_matches_brute_force_with_correlated_noise() {
    assert_default_preset_matches_brute_force(SCENARIOS[2]);
    assert_default_preset_matches_brute_force(SCENARIOS[3]);
}

#[test]
fn default_preset_matches_brute_force_with_all_extensions() {
    assert_default_preset_matches_brute_force(SCENARIOS[4]);
    assert_default_preset_matches_brute_force(SCENARIOS[5]);
}
