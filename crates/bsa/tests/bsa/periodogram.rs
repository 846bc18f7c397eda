//! `Scan` against direct regression and direct Fourier sums.

use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use bsa::simulate::{Signal, Simulation};
use bsa::{Model, Scan};

use crate::{sample_times, simulate_replicates, simulate_series};

#[test]
fn nufft_and_matrix_product_match_direct_regression() {
    // One series takes the non-uniform FFT, and eleven take the matrix product.
    for (series_count, trend_order) in [(1, 0), (1, 4), (11, 0), (11, 2)] {
        let simulation = Simulation::at(sample_times(50, 100.0));
        let series = simulate_replicates(simulation, &Signal::sine(9.0), series_count);
        let scan = Scan::new(0.02, 0.011, 203).unwrap().trend(trend_order);
        for (index, row) in scan.ln_likelihood(&series).unwrap().chunks(203).enumerate() {
            let mut posterior = Model::sinusoids(1)
                .trend(trend_order)
                .posterior(series.times(), series.values(index))
                .unwrap();
            for (node, actual) in row.iter().enumerate() {
                let expected = posterior.ln_likelihood(&[0.02 + 0.011 * node as f64])
                    - posterior.ln_background_evidence();
                assert!(
                    (actual - expected).abs() < 1e-5,
                    "{series_count} series, order {trend_order}, node {node}: expected {expected}, found {actual}"
                );
            }
        }
    }
}

#[test]
fn nyquist_frequency_has_no_spurious_peak() {
    let explained = Scan::new(0.5 * PI - 2e-4, 1e-4, 5)
        .unwrap()
        .explained(&simulate_series(48, 2.0, Signal::sine(24.0).noise(0.3)))
        .unwrap();
    assert!(
        (0.0..=explained[1]).contains(&explained[2]) && explained[1] < 0.05,
        "{explained:?}"
    );
}

#[test]
fn periodogram_equals_the_squared_fourier_sum() {
    let series = simulate_series(30, 1.0, Signal::sine(7.0))
        .with("constant", [2.0; 30])
        .unwrap();
    let powers = Scan::new(0.9, 1.0, 1)
        .unwrap()
        .periodogram(&series)
        .unwrap();
    let mean = series.values(0).iter().sum::<f64>() / 30.0;
    let project_on = |sinusoid: fn(f64) -> f64| -> f64 {
        let points = series.times().iter().zip(series.values(0));
        points
            .map(|(time, value)| (value - mean) * sinusoid(0.9 * time))
            .sum()
    };
    let expected = (project_on(f64::cos).powi(2) + project_on(f64::sin).powi(2)) / 30.0;
    assert_abs_diff_eq!(powers[0], expected, epsilon = 1e-7);
    assert!(powers[1].is_nan());
}
