//! Bayes factors, posterior intervals, variance inflation and mixture weights.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use circ_cosinor::empirical_bayes::fit_mixture_weights;
use circ_cosinor::{Cosinor, Evidence, Statistic, Variance, variance_inflation};
use circ_mcmc::stream;
use proptest::prelude::*;
use rand::RngExt;

use crate::{sample_chi_square, sample_normal};

#[test]
fn bayes_factors_match_integration_over_direction_and_variance() {
    let statistics = [(0.3, 9.0), (2.2, 9.0), (4.7, 9.0), (3.1, 6.5)]
        .map(|(length, df)| Statistic { length, df });
    let evidence = Evidence::learn(2, &statistics, 1.0);
    for (statistic, found) in statistics.iter().zip(evidence.ln_bayes_factors()) {
        let Statistic { length, df } = *statistic;
        let integrate_likelihood = |norm: f64| -> f64 {
            let nodes = (1..600).flat_map(|step| {
                (0..120).map(move |angle_step| {
                    (f64::from(step) / 100.0, TAU * f64::from(angle_step) / 120.0)
                })
            });
            let density = |(sqrt_precision, angle): (f64, f64)| {
                let squared_distance = (length * sqrt_precision).powi(2) + norm * norm
                    - 2.0 * length * sqrt_precision * norm * angle.cos();
                sqrt_precision.powf(df + 1.0)
                    * (-(df * sqrt_precision * sqrt_precision + squared_distance) / 2.0).exp()
            };
            nodes.map(density).sum()
        };
        let with_effect: f64 = evidence
            .components()
            .map(|(norm, weight)| weight * integrate_likelihood(norm))
            .sum();
        assert_abs_diff_eq!(
            *found,
            (with_effect / integrate_likelihood(0.0)).ln(),
            epsilon = 0.01
        );
    }
}

#[test]
fn undefined_statistics_are_skipped() {
    let defined = [0.5, 1.2, 6.0].map(|length| Statistic { length, df: 20.0 });
    let statistics = [&defined[..], &[Statistic::UNDEFINED]].concat();
    let evidence = Evidence::learn(2, &statistics, 1.0);
    let probabilities = evidence.probabilities();
    assert_eq!(
        probabilities[..3],
        Evidence::learn(2, &defined, 1.0).probabilities()
    );
    assert!(probabilities[3].is_nan());
    assert!(evidence.probabilities_given(&[true, false, false, true])[3].is_nan());
    assert!(
        evidence.estimate_bivariate_effects(&statistics)[3]
            .half_angle
            .is_nan()
    );
    assert!(Evidence::learn(2, &[], 1.0).probabilities().is_empty());
}

/// The standard error of the coefficients is about four times as large in one direction as in
/// the other. The Monte Carlo standard error of each coverage is 0.0015.
#[test]
fn amplitude_and_peak_intervals_cover_with_uneven_times() {
    let mut rng = stream(3, 0);
    let (cholesky, df) = ([0.4, -0.2, 0.15], 15.0);
    let unwhiten = |[first, second]: [f64; 2]| {
        [
            cholesky[0] * first,
            cholesky[1] * first + cholesky[2] * second,
        ]
    };
    let (mut truths, mut fits) = (Vec::new(), Vec::new());
    for _ in 0..20_000 {
        let (norm, (sin, cos)) = (
            rng.random_range(1.0..12.0),
            rng.random_range(0.0..TAU).sin_cos(),
        );
        truths.push(unwhiten([norm * cos, norm * sin]));
        fits.push(Cosinor {
            mesor: 0.0,
            coefficients: unwhiten([
                norm * cos + sample_normal(&mut rng),
                norm * sin + sample_normal(&mut rng),
            ]),
            covariance: [
                cholesky[0] * cholesky[0],
                cholesky[0] * cholesky[1],
                cholesky[1] * cholesky[1] + cholesky[2] * cholesky[2],
            ],
            rss: sample_chi_square(&mut rng, df),
            df,
        });
    }
    let statistics: Vec<Statistic> = fits
        .iter()
        .map(|fit| {
            Variance {
                scale: fit.rss / df,
                df,
            }
            .statistic(fit.explained_sum_of_squares())
        })
        .collect();
    let effects = Evidence::learn(2, &statistics, 1.0).estimate_bivariate_effects(&statistics);
    let (mut amplitude_coverage, mut peak_coverage) = (0.0, 0.0);
    for ((fit, effect), [cos, sin]) in fits.iter().zip(&effects).zip(truths) {
        let (amplitude, peak) = fit.estimates(effect, (fit.rss / df).sqrt());
        amplitude_coverage += f64::from(amplitude.contains(cos.hypot(sin))) / 20_000.0;
        peak_coverage += f64::from(peak.contains_on_cycle(sin.atan2(cos), TAU)) / 20_000.0;
    }
    assert_abs_diff_eq!(amplitude_coverage, 0.95, epsilon = 0.015);
    assert_abs_diff_eq!(peak_coverage, 0.95, epsilon = 0.01);
}

/// The Monte Carlo standard error of the coverage is 0.0015.
#[test]
fn signed_intervals_cover_and_tend_to_student_intervals() {
    let mut rng = stream(4, 0);
    let (mut statistics, mut truths) = (Vec::new(), Vec::new());
    for _ in 0..20_000 {
        let (effect, sigma) = (
            rng.random_range(1.0..8.0),
            (sample_chi_square(&mut rng, 10.0) / 10.0).sqrt(),
        );
        let estimate = (effect + sample_normal(&mut rng)) / sigma;
        statistics.push(Statistic {
            length: estimate.abs(),
            df: 10.0,
        });
        truths.push(effect / sigma * estimate.signum());
    }
    statistics.push(Statistic {
        length: 5_000.0,
        df: 10.0,
    });
    let intervals = Evidence::learn(1, &statistics, 1.0).estimate_signed_effects(&statistics);
    let covered_count = intervals
        .iter()
        .zip(&truths)
        .filter(|(interval, truth)| interval.contains(**truth))
        .count();
    assert_abs_diff_eq!(covered_count as f64 / 20_000.0, 0.95, epsilon = 0.01);
    assert_abs_diff_eq!(intervals[20_000].upper, 5_002.228, epsilon = 0.15);
}

/// The Monte Carlo standard errors are 0.01 without the factor and 1 with it.
#[test]
fn inflation_matches_the_correlation_from_a_latent_factor() {
    let mut rng = stream(5, 0);
    let factor: Vec<f64> = (0..200)
        .map(|sample| f64::from(sample % 2 * 2 - 1))
        .collect();
    let mut estimate_inflation = |loading: f64| {
        let residuals: Vec<f64> = factor
            .iter()
            .cycle()
            .take(200 * 500)
            .map(|score| loading * score + sample_normal(&mut rng))
            .collect();
        variance_inflation(&residuals, 200, 200.0, 500)
    };
    assert_abs_diff_eq!(estimate_inflation(0.0), 1.0, epsilon = 0.05);
    assert_abs_diff_eq!(estimate_inflation(1.0), 1.0 + 499.0 * 0.25, epsilon = 3.0);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    /// The objective is concave, so a fixed point of EM inside the simplex is its maximum.
    #[test]
    fn mixture_weights_are_a_fixed_point_of_em(
        rows in prop::collection::vec((prop::array::uniform5(-40.0..0.0_f64), 0.0..1e4_f64), 0..40),
        prior in prop::array::uniform5(0.01..100.0_f64),
    ) {
        let likelihoods: Vec<f64> = rows.iter().flat_map(|row| row.0.map(f64::exp)).collect();
        let counts: Vec<f64> = rows.iter().map(|row| row.1).collect();
        let fit = fit_mixture_weights(&likelihoods, &counts, &prior);
        prop_assert!(fit.is_converged);
        let weights = fit.weights;
        let mut expected = prior;
        for (row, count) in likelihoods.chunks(5).zip(&counts) {
            let total: f64 = row.iter().zip(&weights).map(|(likelihood, weight)| likelihood * weight).sum();
            (0..5).for_each(|index| expected[index] += count * row[index] * weights[index] / total);
        }
        let total: f64 = expected.iter().sum();
        for (weight, expected) in weights.iter().zip(expected) {
            prop_assert!((weight * total / expected - 1.0).abs() < 1e-6);
        }
    }
}
