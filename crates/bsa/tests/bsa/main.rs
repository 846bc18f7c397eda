//! Tests against exact values, brute-force integration and simulations with known parameters.

mod brute_force;
mod default;
mod evidence;
mod nested;
mod periodogram;
mod properties;
mod published;
mod reference;

use bsa::simulate::{Signal, Simulation};
use bsa::{Bsa, Series, SeriesFit};

/// One series at `point_count` times, `step` apart.
fn simulate_series(point_count: usize, step: f64, signal: Signal) -> Series {
    Simulation::even(point_count, step)
        .with(signal)
        .generate()
        .unwrap()
}

/// `series_count` independent realisations of `signal`.
fn simulate_replicates(simulation: Simulation, signal: &Signal, series_count: usize) -> Series {
    std::iter::repeat_n(signal.clone(), series_count)
        .fold(simulation, Simulation::with)
        .generate()
        .unwrap()
}

/// `function` of time plus white noise, at `point_count` times, `step` apart.
fn simulate_function(
    point_count: usize,
    step: f64,
    noise_sd: f64,
    function: impl Fn(f64) -> f64,
) -> Series {
    let (times, noise) =
        simulate_series(point_count, step, Signal::flat().noise(noise_sd)).observed(0);
    let values: Vec<f64> = times
        .iter()
        .zip(noise)
        .map(|(time, noise)| function(*time) + noise)
        .collect();
    Series::single(times, values).unwrap()
}

/// Ascending times, uniform between 0 and `span`.
fn sample_times(point_count: usize, span: f64) -> Vec<f64> {
    let mut rng = circ_mcmc::stream(1, 0);
    let mut times: Vec<f64> = (0..point_count)
        .map(|_| span * rand::RngExt::random::<f64>(&mut rng))
        .collect();
    times.sort_by(f64::total_cmp);
    times
}

/// The first series' results under the published and the default preset.
fn fit_both_presets(series: &Series) -> [SeriesFit; 2] {
    [Bsa::published(), Bsa::new()].map(|preset| preset.fit(series).unwrap().series.remove(0))
}
