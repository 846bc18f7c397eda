//! The test cases of the paper: sinusoids of unit amplitude in white noise.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use bsa::simulate::{Signal, Simulation};
use bsa::{Bsa, Model};

use crate::{
    fit_both_presets, sample_times, simulate_function, simulate_replicates, simulate_series,
};

fn build_sinusoid(frequency: f64, noise_sd: f64) -> Signal {
    Signal::sine(TAU / frequency).noise(noise_sd)
}

/// The median of an odd number of values.
fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The medians of the frequency's standard error and of the signal-to-noise ratio, over 401 series.
fn compute_median_error_and_snr(
    point_count: usize,
    step: f64,
    signal: &Signal,
    trend_order: usize,
) -> (f64, f64) {
    let series = simulate_replicates(Simulation::even(point_count, step), signal, 401);
    let model = Model::sinusoids(1).trend(trend_order);
    let find_peak = |index| {
        model
            .posterior(series.times(), series.values(index))?
            .peak()
    };
    let peaks: Vec<_> = (0..401).map(|index| find_peak(index).unwrap()).collect();

    for peak in &peaks {
        assert_abs_diff_eq!(peak.frequencies[0], 0.5, epsilon = 4.5 * peak.errors[0]);
    }
    (
        compute_median(peaks.iter().map(|peak| peak.errors[0])),
        compute_median(peaks.iter().map(|peak| peak.snr)),
    )
}

#[test]
fn standard_error_and_snr_scale_with_the_noise() {
    for (point_count, step, noise_sd, expected_error, expected_snr) in [
        (100, 3.0, 0.01, 1.63e-5, 71.0),
        (100, 3.0, 0.1, 1.63e-4, 7.1),
        (100, 3.0, 0.4, 6.6e-4, 1.8),
        (100, 3.0, 1.0, 1.7e-3, 0.72),
        (200, 1.0, 0.01, 1.75e-5, 71.0),
        (200, 1.0, 0.1, 1.75e-4, 7.0),
        (200, 1.0, 0.4, 7.0e-4, 1.8),
    ] {
        let (error, snr) =
            compute_median_error_and_snr(point_count, step, &build_sinusoid(0.5, noise_sd), 0);
        assert_abs_diff_eq!(error / expected_error, 1.0, epsilon = 0.07);
        assert_abs_diff_eq!(snr / expected_snr, 1.0, epsilon = 0.07);
    }
    let (error, _) = compute_median_error_and_snr(15, 1.0, &build_sinusoid(0.5, 0.1), 0);
    assert_abs_diff_eq!(error, 0.008, epsilon = 0.002);
}

#[test]
fn trend_order_is_recovered() {
    for trend_order in 1..=3 {
        let signal = build_sinusoid(0.5, 0.1).trend(-20.0, trend_order as i32);
        let (error, snr) = compute_median_error_and_snr(200, 1.0, &signal, trend_order);
        assert_abs_diff_eq!(error / 1.75e-4, 1.0, epsilon = 0.05);
        assert_abs_diff_eq!(snr / 7.1, 1.0, epsilon = 0.05);
        for fit in fit_both_presets(&simulate_series(200, 1.0, signal)) {
            assert_eq!((fit.trend_order, fit.components.len()), (trend_order, 1));
            assert_abs_diff_eq!(TAU / fit.components[0].period.estimate, 0.5, epsilon = 6e-4);
        }
    }
}

#[test]
fn two_close_frequencies_are_resolved() {
    let series = simulate_function(200, 3.0, 0.5, |t| (0.498 * t).sin() + (0.505 * t).sin());
    for fit in fit_both_presets(&series) {
        let mut frequencies: Vec<f64> = fit
            .components
            .iter()
            .map(|component| TAU / component.period.estimate)
            .collect();
        frequencies.sort_by(f64::total_cmp);
        assert_abs_diff_eq!(frequencies[..], [0.498, 0.505][..], epsilon = 0.002);
    }
}

#[test]
fn linear_amplitude_is_not_fitted_by_two_merged_frequencies() {
    let series = simulate_function(60, 1.0, 0.1, |t| (2.0 - t / 40.0) * (0.5 * t).cos());
    let fit = &Bsa::published().fit(&series).unwrap().series[0];
    assert_abs_diff_eq!(TAU / fit.components[0].period.estimate, 0.5, epsilon = 0.05);
    for component in &fit.components {
        assert!(component.amplitude < 1000.0, "{component:?}");
    }
}

#[test]
fn highest_mode_is_found_at_every_noise_level() {
    for noise_sd in (1..=16).map(|exponent| 0.1_f64.powi(exponent)).chain([0.0]) {
        for frequency in [0.3, 0.5, 0.9, 1.7, 2.3] {
            let series = simulate_series(60, 1.0, build_sinusoid(frequency, noise_sd));
            let mut posterior = Model::sinusoids(1)
                .posterior(series.times(), series.values(0))
                .unwrap();
            // The standard error is √(24/60) · `noise_sd` / 59, or 0.011 `noise_sd`.
            let error = posterior.peak().unwrap().frequencies[0] - frequency;
            assert!(
                error.abs() < 0.06 * noise_sd + 1e-9,
                "frequency {frequency}, noise {noise_sd}: error {error}"
            );
        }
    }
}

#[test]
fn harmonics_are_not_reported_as_additional_frequencies() {
    let signal = build_sinusoid(0.5, 0.2)
        .wave(TAU, 0.5)
        .wave(TAU / 1.5, 0.25);
    let fit = &Bsa::new()
        .fit(&simulate_series(200, 1.0, signal))
        .unwrap()
        .series[0];
    assert_eq!((fit.harmonics, fit.components.len()), (3, 1));
}

#[test]
fn random_times_resolve_a_frequency_above_the_mean_nyquist_frequency() {
    let series = Simulation::at(sample_times(60, 200.0))
        .with(build_sinusoid(2.0, 0.4))
        .generate()
        .unwrap();
    for preset in [Bsa::published(), Bsa::new()] {
        let fit = preset
            .min_period(TAU / 3.0)
            .max_period(TAU / 0.05)
            .fit(&series)
            .unwrap();
        assert_abs_diff_eq!(
            TAU / fit.series[0].components[0].period.estimate,
            2.0,
            epsilon = 0.01
        );
    }
}

/// The time and the estimated frequency of each window of sin(`phase`) plus noise.
fn estimate_window_frequencies(
    preset: &Bsa,
    point_count: usize,
    window_length: usize,
    noise_sd: f64,
    phase: fn(f64) -> f64,
) -> Vec<(f64, f64)> {
    let series = simulate_function(point_count, 1.0, noise_sd, |time| phase(time).sin());
    let windows = preset
        .local(&series, window_length)
        .unwrap()
        .remove(0)
        .periods;
    assert_eq!(windows.len(), point_count - window_length + 1);
    windows
        .iter()
        .map(|window| (window.time, TAU / window.period.estimate))
        .collect()
}

#[test]
fn sliding_window_tracks_a_chirp() {
    for (preset, tolerance) in [(Bsa::published(), 0.008), (Bsa::new(), 0.02)] {
        for (time, frequency) in
            estimate_window_frequencies(&preset, 300, 20, 0.01, |t| 0.25 * t + 0.0005 * t * t)
        {
            assert_abs_diff_eq!(frequency, 0.25 + 0.001 * time, epsilon = tolerance);
        }
    }
}

#[test]
fn sliding_window_tracks_a_frequency_step() {
    for (noise_sd, tolerance_before, tolerance_after) in [(0.0, 1e-4, 1e-4), (0.01, 0.025, 0.005)] {
        let phase = |t| if t < 100.0 { 0.2 * t } else { 0.4 * t };
        let windows = estimate_window_frequencies(&Bsa::published(), 200, 10, noise_sd, phase);
        for (segment, expected, tolerance) in [
            (&windows[..91], 0.2, tolerance_before),
            (&windows[100..], 0.4, tolerance_after),
        ] {
            let median_error = compute_median(
                segment
                    .iter()
                    .map(|(_, frequency)| (frequency - expected).abs()),
            );
            assert!(
                median_error < tolerance,
                "noise {noise_sd}: median error {median_error}"
            );
        }
    }
}

#[test]
fn power_spectrum_integrates_to_the_mean_square() {
    let series = simulate_series(200, 1.0, build_sinusoid(0.5, 0.05));
    let mut posterior = Model::sinusoids(1)
        .posterior(series.times(), series.values(0))
        .unwrap();
    let total_power: f64 = posterior
        .spectrum()
        .unwrap()
        .array_windows()
        .map(|[left, right]| 0.5 * (left.power + right.power) * (right.frequency - left.frequency))
        .sum();
    assert_abs_diff_eq!(total_power, 0.5, epsilon = 0.02);
}

#[test]
fn standard_errors_of_amplitude_and_phase_match_their_sampling_variance() {
    const SERIES_COUNT: usize = 2000;
    let noise = simulate_replicates(
        Simulation::even(40, 1.0),
        &Signal::flat().noise(0.2),
        SERIES_COUNT,
    );
    let model = Model::sinusoids(1).decay(3.0);
    let (mut amplitude_chi_square, mut phase_chi_square) = (0.0, 0.0);
    for index in 0..SERIES_COUNT {
        let add_signal = |(time, noise): (&f64, &f64)| {
            (0.7 * (time - 19.5) - 1.0).cos() * (-3.0 * (time / 39.0 - 0.5)).exp() + noise
        };
        let values: Vec<f64> = noise
            .times()
            .iter()
            .zip(noise.values(index))
            .map(add_signal)
            .collect();
        let sinusoid = model
            .posterior(noise.times(), &values)
            .unwrap()
            .peak()
            .unwrap()
            .sinusoids[0];
        amplitude_chi_square +=
            ((sinusoid.amplitude - 1.0) / sinusoid.amplitude_standard_error).powi(2);
        phase_chi_square += ((sinusoid.phase - 1.0) / sinusoid.phase_standard_error).powi(2);
    }
    // The mean of a squared z-score has a standard error of √(2/2000) = 0.032.
    assert_abs_diff_eq!(
        amplitude_chi_square / SERIES_COUNT as f64,
        1.0,
        epsilon = 0.16
    );
    assert_abs_diff_eq!(phase_chi_square / SERIES_COUNT as f64, 1.0, epsilon = 0.16);
}
