//! Nested sampling on integrals with known values.

use std::f64::consts::{PI, TAU};

use approx::assert_abs_diff_eq;
use bsa::nested::{Run, Sampler};
use bsa::simulate::Signal;
use bsa::{Error, Model};
use circ_mcmc::stream;

/// Runs `sampler` under a uniform prior on a cube, and asserts that it finds the exact evidence.
fn assert_ln_evidence(
    sampler: &Sampler,
    (lower, upper): (f64, f64),
    expected: f64,
    ln_likelihood: impl Fn(&[f64]) -> f64,
) -> Run {
    let transform_prior = |point: &mut [f64]| {
        point
            .iter_mut()
            .for_each(|x| *x = lower + *x * (upper - lower))
    };
    let run = sampler
        .run(&mut stream(1, 0), transform_prior, ln_likelihood)
        .unwrap();
    assert!(
        (run.ln_evidence - expected).abs() < 3.0 * run.error && run.error < 0.25,
        "expected {expected}, found {} ± {}",
        run.ln_evidence,
        run.error
    );
    run
}

fn ln_normal_pdf(deviation: f64, sd: f64) -> f64 {
    -0.5 * ((deviation / sd).powi(2) + (TAU * sd * sd).ln())
}

#[test]
fn normal_likelihood_has_exact_evidence_and_variance() {
    let run = assert_ln_evidence(&Sampler::new(5), (0.0, 1.0), -5.0 * 5.733e-7, |point| {
        point.iter().map(|x| ln_normal_pdf(x - 0.5, 0.1)).sum()
    });
    assert_abs_diff_eq!(
        run.expectation(|point| (point[0] - 0.5).powi(2)),
        0.01,
        epsilon = 0.001
    );
    assert_abs_diff_eq!(
        run.draws().map(|(_, weight)| weight).sum::<f64>(),
        1.0,
        epsilon = 1e-12
    );
}

#[test]
fn eggbox_and_gaussian_shells_have_exact_evidence() {
    assert_ln_evidence(&Sampler::new(2), (0.0, 10.0 * PI), 235.85594, |x| {
        (2.0 + (0.5 * x[0]).cos() * (0.5 * x[1]).cos()).powi(5)
    });
    for (dimension, expected) in [(2, -1.7456), (5, -5.6736)] {
        assert_ln_evidence(&Sampler::new(dimension), (-6.0, 6.0), expected, |x| {
            let squared_radius = x[1..]
                .iter()
                .fold((x[0].abs() - 3.5).powi(2), |sum, x| sum + x * x);
            ln_normal_pdf(squared_radius.sqrt() - 2.0, 0.1)
        });
    }
}

#[test]
fn likelihood_with_plateaus_has_exact_evidence() {
    let is_in_disc = |x: &[f64]| (x[0] - 0.5).hypot(x[1] - 0.5) < 0.2;
    assert_ln_evidence(&Sampler::new(2), (0.0, 1.0), 2.598288, |x| {
        if is_in_disc(x) { 100f64.ln() } else { 0.0 }
    });
    assert_ln_evidence(&Sampler::new(2), (0.0, 1.0), (0.04 * PI).ln(), |x| {
        if is_in_disc(x) {
            0.0
        } else {
            f64::NEG_INFINITY
        }
    });
    let constant_run = Sampler::new(3)
        .run(&mut stream(1, 0), |_| (), |_| 2.0)
        .unwrap();
    assert_abs_diff_eq!(constant_run.ln_evidence, 2.0, epsilon = 1e-12);
}

#[test]
fn two_narrow_modes_have_equal_posterior_mass() {
    let run = assert_ln_evidence(&Sampler::new(2), (0.0, 1.0), 2f64.ln(), |x| {
        ln_normal_pdf((x[0] - 0.5).abs() - 0.3, 1e-4) + ln_normal_pdf(x[1] - 0.5, 1e-3)
    });
    assert_abs_diff_eq!(
        run.expectation(|x| f64::from(x[0] < 0.5)),
        0.5,
        epsilon = 0.08
    );
}

#[test]
fn mode_on_a_periodic_boundary_is_sampled_as_one_mode() {
    let expected = 2.0 * circ_dist::bessel::ln_i0(200.0);
    let run = assert_ln_evidence(
        &Sampler::new(2).periodic([0, 1]),
        (0.0, TAU),
        expected,
        |x| 200.0 * (x[0].cos() + x[1].cos()),
    );
    assert_abs_diff_eq!(run.expectation(|x| x[0].sin()), 0.0, epsilon = 0.01);
    assert!(
        run.evaluation_count < 15_000,
        "{} evaluations",
        run.evaluation_count
    );
}

#[test]
fn sampling_terminates_on_a_nearly_noise_free_sinusoid() {
    let series = crate::simulate_series(60, 1.0, Signal::sine(TAU / 0.5).noise(1e-9));
    let mut posterior = Model::sinusoids(1)
        .posterior(series.times(), series.values(0))
        .unwrap();
    let run = posterior.nested(100, &mut stream(1, 0)).unwrap();
    assert_abs_diff_eq!(
        run.ln_evidence,
        posterior.peak().unwrap().ln_evidence,
        epsilon = 3.0 * run.error
    );
}

#[test]
fn invalid_likelihood_and_evaluation_limit_are_errors() {
    let get_error = |sampler: Sampler, ln_likelihood: fn(&[f64]) -> f64| {
        sampler
            .run(&mut stream(1, 0), |_| (), ln_likelihood)
            .unwrap_err()
    };
    assert!(
        get_error(Sampler::new(1), |_| f64::NAN)
            .to_string()
            .contains("NaN")
    );
    assert!(
        get_error(Sampler::new(1), |_| f64::NEG_INFINITY)
            .to_string()
            .contains("finite")
    );
    assert_eq!(
        get_error(Sampler::new(1).max_evaluations(600), |x| -1e4 * x[0]),
        Error::EvaluationLimitExceeded(600)
    );
}

#[test]
fn slice_step_without_an_acceptable_point_is_an_error() {
    let mut evaluation_count = 0;
    let ln_likelihood = |x: &[f64]| {
        evaluation_count += 1;
        if evaluation_count <= 500 { x[0] } else { -1.0 }
    };
    let error = Sampler::new(1)
        .run(&mut stream(1, 0), |_| (), ln_likelihood)
        .unwrap_err();
    assert_eq!(error, Error::SliceShrinkageLimitExceeded(100));
}
