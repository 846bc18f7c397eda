//! Properties that hold for any series, under both presets.

use bsa::simulate::{Signal, Simulation};
use bsa::{Bsa, Series, SeriesFit, Status};
use proptest::prelude::*;

use crate::fit_both_presets;

/// Times and values of a noisy rhythm with random damping, waveform, trend and uneven spacing.
fn generate_rhythm() -> impl Strategy<Value = (Vec<f64>, Vec<f64>)> {
    let signal = (8.0..16.0, 0.0..2.0, 0.0..2.0, 0.2..1.5, 0.0..0.6, -3.0..3.0).prop_map(
        |(period, decay, sharpness, noise_sd, autocorrelation, slope)| {
            Signal::sine(period)
                .decay(decay)
                .sharpness(sharpness)
                .noise(noise_sd)
                .autocorrelation(autocorrelation)
                .trend(slope, 1)
        },
    );
    let offsets = prop::collection::vec(0.0..0.6, 30..70);
    (signal, offsets, any::<u64>()).prop_map(|(signal, offsets, seed)| {
        let times: Vec<f64> = (0..)
            .zip(offsets)
            .map(|(index, offset)| f64::from(index) + offset)
            .collect();
        let series = Simulation::at(times)
            .with(signal)
            .seed(seed)
            .generate()
            .unwrap();
        series.observed(0)
    })
}

fn assert_probabilities_are_valid(fit: &SeriesFit) {
    let assert_in_range = |probability: f64| {
        assert!(
            (0.0..=1.0).contains(&probability),
            "expected a probability, found {probability}"
        );
    };
    let secondary_probabilities = fit.secondary_modes.iter().map(|mode| mode.probability);
    assert!(secondary_probabilities.clone().is_sorted_by(|a, b| a >= b));
    assert_in_range(secondary_probabilities.sum());
    if let Some(probabilities) = &fit.model_probabilities {
        assert_in_range(probabilities.damped);
        assert_in_range(probabilities.correlated_noise);
        for distribution in [&probabilities.trend_orders, &probabilities.harmonics] {
            distribution.iter().copied().for_each(assert_in_range);
            approx::assert_abs_diff_eq!(distribution.iter().sum::<f64>(), 1.0, epsilon = 1e-3);
        }
    }
}

fn assert_estimates_are_valid(fit: &SeriesFit) {
    for component in &fit.components {
        let period = component.period;
        assert!(
            0.0 < period.lower && period.lower <= period.estimate,
            "{period:?}"
        );
        assert!(
            period.estimate <= period.upper && period.upper.is_finite(),
            "{period:?}"
        );
        assert!(
            (0.0..=period.estimate).contains(&component.peak_time),
            "{component:?}"
        );
        assert!(
            (0.0..f64::INFINITY).contains(&component.amplitude),
            "{component:?}"
        );
        assert!(
            (0.0..f64::INFINITY).contains(&component.snr),
            "{component:?}"
        );
    }
}

proptest! {
    #![proptest_config(circ_mcmc::testing::strategies::seeded(1))]

    #[test]
    fn any_series_gets_valid_estimates_or_a_status(
        points in prop::collection::vec((0u8..30, -3i8..3), 0..40),
        time_exponent in 1..4,
    ) {
        let (times, values): (Vec<f64>, Vec<f64>) = points
            .iter()
            .map(|(time, value)| (f64::from(*time).powi(time_exponent), f64::from(*value)))
            .unzip();
        for fit in fit_both_presets(&Series::single(times, values).unwrap()) {
            let has_estimates = fit.ln_bayes_factor.is_finite() && !fit.components.is_empty();
            prop_assert_eq!(fit.status == Status::Ok, has_estimates);
            assert_estimates_are_valid(&fit);
            assert_probabilities_are_valid(&fit);
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..circ_mcmc::testing::strategies::seeded(1) })]

    #[test]
    fn probabilities_are_in_range_and_intervals_are_ordered((times, values) in generate_rhythm()) {
        let series = Series::single(times, values).unwrap();
        for fit in fit_both_presets(&series) {
            prop_assert_eq!(fit.status, Status::Ok);
            assert_estimates_are_valid(&fit);
            assert_probabilities_are_valid(&fit);
        }
        for window in &Bsa::new().local(&series, 24).unwrap()[0].periods {
            let period = window.period;
            prop_assert!(period.lower <= period.estimate && period.estimate <= period.upper);
        }
    }

    #[test]
    fn results_scale_with_the_units_of_time_and_values(
        (times, values) in generate_rhythm(),
        time_scale in circ_mcmc::testing::strategies::magnitude(-6.0, 6.0),
        value_scale in circ_mcmc::testing::strategies::magnitude(-30.0, 30.0),
    ) {
        let scaled_times: Vec<f64> = times.iter().map(|time| time * time_scale).collect();
        let scaled_values: Vec<f64> = values.iter().map(|value| value * value_scale).collect();
        let fits = fit_both_presets(&Series::single(times, values).unwrap());
        let scaled_fits = fit_both_presets(&Series::single(scaled_times, scaled_values).unwrap());
        for (fit, scaled_fit) in fits.iter().zip(&scaled_fits) {
            prop_assert_eq!(fit.trend_order, scaled_fit.trend_order);
            prop_assert_eq!(fit.harmonics, scaled_fit.harmonics);
            prop_assert_eq!(fit.components.len(), scaled_fit.components.len());
            for (original, scaled) in fit.components.iter().zip(&scaled_fit.components) {
                for (expected, actual) in [
                    (original.ln_bayes_factor, scaled.ln_bayes_factor),
                    (original.period.lower, scaled.period.lower / time_scale),
                    (original.period.estimate, scaled.period.estimate / time_scale),
                    (original.period.upper, scaled.period.upper / time_scale),
                    (original.peak_time, scaled.peak_time / time_scale),
                    (original.amplitude, scaled.amplitude / value_scale),
                    (original.snr, scaled.snr),
                ] {
                    approx::assert_relative_eq!(actual, expected, epsilon = 1e-4, max_relative = 1e-4);
                }
            }
        }
    }

    #[test]
    fn results_do_not_depend_on_row_order(
        rows in generate_rhythm().prop_flat_map(|(times, values)| {
            Just(times.into_iter().zip(values).collect::<Vec<_>>()).prop_shuffle()
        }),
    ) {
        let fit_rows = |rows: &[(f64, f64)]| {
            let (times, values): (Vec<f64>, Vec<f64>) = rows.iter().copied().unzip();
            fit_both_presets(&Series::single(times, values).unwrap())
        };
        let mut sorted_rows = rows.clone();
        sorted_rows.sort_by(|a, b| a.0.total_cmp(&b.0));
        prop_assert_eq!(fit_rows(&rows), fit_rows(&sorted_rows));
    }

    #[test]
    fn evidence_does_not_depend_on_the_order_of_replicates((times, values) in generate_rhythm()) {
        let mut times: Vec<f64> = times.iter().map(|time| (0.5 * time).floor()).collect();
        let mut values = values;
        let fits = fit_both_presets(&Series::single(times.clone(), &values).unwrap());
        times.reverse();
        values.reverse();
        let reversed_fits = fit_both_presets(&Series::single(times, values).unwrap());
        for (fit, reversed_fit) in fits.iter().zip(&reversed_fits) {
            prop_assert_eq!(fit.components.len(), reversed_fit.components.len());
            for (original, reversed) in fit.components.iter().zip(&reversed_fit.components) {
                approx::assert_abs_diff_eq!(original.ln_bayes_factor, reversed.ln_bayes_factor, epsilon = 1e-4);
                approx::assert_relative_eq!(original.period.estimate, reversed.period.estimate, max_relative = 1e-4);
            }
        }
    }
}
