//! The default preset, on simulated series with known parameters and on degenerate input.

use std::assert_matches;
use std::f64::consts::TAU;

use approx::{assert_abs_diff_eq, assert_relative_eq};
use bsa::simulate::{Signal, Simulation};
use bsa::{Bsa, Error, Model, Monitor, SearchLimit, Series, SeriesFit, Status};

use crate::{
    fit_both_presets, sample_times, simulate_function, simulate_replicates, simulate_series,
};

fn fit_default(series: &Series) -> SeriesFit {
    Bsa::new().fit(series).unwrap().series.remove(0)
}

/// The fits of 100 realisations of `signal`.
fn fit_replicates(signal: &Signal) -> Vec<SeriesFit> {
    let series = simulate_replicates(Simulation::even(72, 2.0), signal, 100);
    Bsa::new().fit(&series).unwrap().series
}

fn count_fits(fits: &[SeriesFit], predicate: impl Fn(&SeriesFit) -> bool) -> usize {
    fits.iter().filter(|fit| predicate(fit)).count()
}

#[test]
fn correlated_noise_on_a_trend_is_not_rhythmic() {
    let fits = fit_replicates(&Signal::flat().autocorrelation(0.8).trend(10.0, 2));
    assert!(count_fits(&fits, |fit| fit.rhythmic) <= 2);
    assert!(count_fits(&fits, |fit| fit.ln_bayes_factor_white > 10f64.ln()) > 50);
}

#[test]
fn damped_and_non_sinusoidal_rhythms_have_one_frequency_and_nominal_coverage() {
    for signal in [
        Signal::sine(24.5).decay(2.0),
        Signal::sine(24.5).sharpness(3.0),
    ] {
        let fits = fit_replicates(&signal.noise(0.25));
        assert!(fits.iter().all(|fit| fit.rhythmic));
        assert_eq!(
            count_fits(&fits, |fit| fit
                .limits_reached
                .contains(&SearchLimit::QuadratureRounds)),
            0
        );
        assert!(
            count_fits(&fits, |fit| fit.components.len() > 1
                || fit.has_period_drift)
                <= 4
        );
        assert!(count_fits(&fits, |fit| fit.components[0].period.contains(24.5)) >= 89);
    }
}

#[test]
fn additional_frequencies_are_found_in_order_of_strength() {
    let count_components = |max_count: usize, series: &Series| {
        Bsa::new()
            .frequencies(max_count)
            .fit(series)
            .unwrap()
            .series[0]
            .components
            .len()
    };
    let two_rhythms = simulate_series(
        100,
        1.0,
        Signal::flat().wave(9.0, 0.6).wave(23.0, 1.0).noise(0.3),
    );
    let components = fit_default(&two_rhythms).components;
    assert_abs_diff_eq!(components[0].period.estimate, 23.0, epsilon = 0.5);
    assert_abs_diff_eq!(components[1].period.estimate, 9.0, epsilon = 0.15);
    assert_abs_diff_eq!(components[0].amplitude, 1.0, epsilon = 0.15);
    assert_abs_diff_eq!(components[1].amplitude, 0.6, epsilon = 0.15);
    assert_eq!(count_components(1, &two_rhythms), 1);

    let three_rhythms = simulate_series(
        150,
        1.0,
        Signal::sine(31.0).wave(11.7, 0.8).wave(4.2, 0.6).noise(0.3),
    );
    assert_eq!(count_components(4, &three_rhythms), 3);
}

#[test]
fn lengthening_period_is_flagged_as_drift() {
    let fit = fit_default(&simulate_function(120, 1.0, 0.2, |t| {
        (0.3 * t - 0.0004 * t * t).cos()
    }));
    assert!(fit.has_period_drift);
    assert_eq!(fit.components.len(), 1);
}

#[test]
fn results_do_not_depend_on_the_origins_of_time_and_values() {
    let signal = Signal::sine(24.0)
        .decay(1.0)
        .noise(0.5)
        .autocorrelation(0.4);
    let series = simulate_series(80, 1.5, signal);
    let seconds: Vec<f64> = series
        .times()
        .iter()
        .map(|hour| 1.7e9 + 3600.0 * hour)
        .collect();
    let values: Vec<f64> = series
        .values(0)
        .iter()
        .map(|value| 1e-4 * value + 1.0)
        .collect();
    let original = fit_default(&series).components[0];
    let transformed = fit_default(&Series::single(seconds, values).unwrap()).components[0];
    assert_abs_diff_eq!(
        transformed.ln_bayes_factor,
        original.ln_bayes_factor,
        epsilon = 1e-6
    );
    assert_relative_eq!(
        transformed.period.upper / 3600.0,
        original.period.upper,
        max_relative = 1e-8
    );
    assert_relative_eq!(
        transformed.amplitude / 1e-4,
        original.amplitude,
        max_relative = 1e-6
    );
}

#[test]
fn noise_free_rhythm_is_recovered_exactly() {
    let times: Vec<f64> = (0..48).map(|index| 10.0 + 2.0 * f64::from(index)).collect();
    let values: Vec<f64> = times
        .iter()
        .map(|t| 5.0 + 2.0 * (TAU * (t - 7.0) / 24.0).cos())
        .collect();
    for fit in fit_both_presets(&Series::single(times, values).unwrap()) {
        assert!(
            fit.rhythmic && !fit.has_period_drift && fit.components.len() == 1,
            "{fit:?}"
        );
        let component = fit.components[0];
        assert_abs_diff_eq!(component.period.estimate, 24.0, epsilon = 1e-4);
        assert_abs_diff_eq!(component.peak_time, 7.0, epsilon = 1e-3);
        assert_abs_diff_eq!(component.amplitude, 2.0, epsilon = 1e-4);
    }
}

#[test]
fn adaptive_search_matches_gauss_legendre_quadrature() {
    for (point_count, noise_sd) in [(60, 3.0), (60, 0.8), (60, 0.001), (900, 8.0), (900, 0.5)] {
        let series = Simulation::at(sample_times(point_count, 200.0))
            .with(Signal::sine(7.0).noise(noise_sd))
            .generate()
            .unwrap();
        let fit = Bsa::new()
            .min_period(3.0)
            .max_period(100.0)
            .max_trend_order(0)
            .fit(&series)
            .unwrap();
        let integral = Model::sinusoids(1)
            .range(TAU / 100.0, TAU / 3.0)
            .posterior(series.times(), series.values(0))
            .unwrap()
            .integrate()
            .unwrap();
        let error = fit.series[0].ln_bayes_factor_white - integral.ln_evidence;
        assert!(
            error.abs() < 0.05,
            "{point_count} points, noise {noise_sd}: error {error}"
        );
    }
}

#[test]
fn unusable_series_gets_a_status_and_does_not_affect_the_others() {
    let times = sample_times(40, 100.0);
    let usable = Simulation::at(times.clone())
        .with(Signal::sine(20.0).noise(0.2))
        .generate()
        .unwrap();
    let transform_values = |transform: fn(usize, f64) -> f64| -> Vec<f64> {
        let points = usable.values(0).iter().enumerate();
        points
            .map(|(index, value)| transform(index, *value))
            .collect()
    };
    let columns = [
        transform_values(|_, _| 0.1),
        transform_values(|_, _| f64::NAN),
        transform_values(|index, value| if index < 4 { value } else { f64::NAN }),
        times,
        transform_values(|index, value| if index == 9 { f64::NAN } else { value }),
    ];
    let series = columns.into_iter().fold(usable.clone(), |series, values| {
        series.with("other", values).unwrap()
    });
    for preset in [Bsa::new(), Bsa::published()] {
        let fits = preset.fit(&series).unwrap().series;
        let statuses: Vec<Status> = fits.iter().map(|fit| fit.status).collect();
        assert_eq!(
            statuses,
            [
                Status::Ok,
                Status::Constant,
                Status::AllMissing,
                Status::TooShort,
                Status::TrendOnly,
                Status::Ok
            ]
        );
        assert_eq!(fits[0], preset.fit(&usable).unwrap().series[0]);
        assert!(fits[5].rhythmic);
        assert_eq!(fits[5].curve.len(), 39);
    }
}

#[test]
fn aliased_harmonics_on_replicated_times_are_skipped() {
    let times: Vec<f64> = (0..60).map(|index| f64::from(index / 3 * 4)).collect();
    let series = Simulation::at(times)
        .with(Signal::sine(31.0).noise(0.1))
        .generate()
        .unwrap();
    let mut posterior = Model::sinusoids(1)
        .harmonics(9)
        .range(0.1, 0.7)
        .posterior(series.times(), series.values(0))
        .unwrap();
    assert_eq!(posterior.ln_likelihood(&[TAU / 16.0]), f64::NEG_INFINITY);
    let spectrum = posterior.spectrum().unwrap();
    assert!(spectrum.len() > 100 && spectrum.iter().all(|point| point.density.is_finite()));
    assert_abs_diff_eq!(
        fit_default(&series).components[0].period.estimate,
        31.0,
        epsilon = 0.5
    );
}

#[test]
fn many_aliases_reach_the_peak_limit() {
    // Below two steps, evenly spaced times give 100 equally probable aliases.
    let series = simulate_series(40, 1.0, Signal::sine(9.3).noise(0.3));
    let fit = &Bsa::new().min_period(0.02).fit(&series).unwrap().series[0];
    assert!(
        fit.limits_reached.contains(&SearchLimit::PeakWindows),
        "{:?}",
        fit.limits_reached
    );
}

#[test]
fn invalid_settings_are_rejected() {
    let series = simulate_series(30, 1.0, Signal::flat());
    let get_message = |preset: Bsa| preset.fit(&series).unwrap_err().to_string();
    assert!(get_message(Bsa::new().min_period(f64::NAN)).contains("shortest period"));
    assert!(get_message(Bsa::new().min_period(50.0)).contains("no period to search"));
    assert!(get_message(Bsa::new().min_period(1e-9)).contains("2000000"));
    assert!(get_message(Bsa::new().frequencies(0)).contains("1 to 8"));
    assert!(Bsa::new().local(&series, 31).is_err());
    let monitor = Monitor::default();
    monitor.cancel();
    assert_matches!(
        Bsa::new().monitor(monitor).fit(&series),
        Err(Error::Cancelled(_))
    );
}
