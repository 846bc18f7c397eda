//! Tests of the optimisers against objectives with closed-form solutions.

use std::f64::consts::TAU;

use circ_mcmc::optimise::{
    NegativeHessian, Termination, find_root_by_bisection, maximise_nelder_mead,
};

/// The negative Rosenbrock function, whose maximum is 0 at (1, …, 1).
fn compute_negative_rosenbrock(point: &[f64]) -> f64 {
    let terms = point
        .array_windows()
        .map(|[x, y]| 100.0 * (y - x * x).powi(2) + (1.0 - x).powi(2));
    -terms.sum::<f64>()
}

const MEANS: [f64; 2] = [3.0, -1.0];
const STANDARD_DEVIATIONS: [f64; 2] = [1e-3, 0.5];
const CORRELATION: f64 = 0.8;

/// The unnormalised log density of a correlated bivariate normal with very different scales.
fn compute_normal_ln_density(point: &[f64]) -> f64 {
    let [x, y] = [0, 1].map(|axis| (point[axis] - MEANS[axis]) / STANDARD_DEVIATIONS[axis]);
    -0.5 * (x * x - 2.0 * CORRELATION * x * y + y * y) / (1.0 - CORRELATION * CORRELATION)
}

#[test]
fn nelder_mead_finds_the_rosenbrock_maximum() {
    let maximum = maximise_nelder_mead(&[-1.2, 1.0], 0.5, 1e-14, compute_negative_rosenbrock);
    assert_eq!(maximum.termination, Termination::Converged);
    assert!(maximum.point.iter().all(|x| (x - 1.0).abs() < 1e-5));
    assert_eq!(maximum.value, compute_negative_rosenbrock(&maximum.point));
}

#[test]
fn nelder_mead_continues_from_equal_values_on_opposite_sides_of_the_maximum() {
    let maximum = maximise_nelder_mead(&[-1.0], 2.0, 1e-12, |x| -x[0] * x[0]);
    assert!(maximum.point[0].abs() < 1e-5);
}

#[test]
fn nelder_mead_treats_nan_as_outside_the_domain() {
    for outside_value in [f64::NEG_INFINITY, f64::NAN] {
        let objective = |x: &[f64]| if x[0] <= 1.0 { x[0] } else { outside_value };
        let maximum = maximise_nelder_mead(&[0.1], 0.4, 1e-9, objective);
        assert_eq!(maximum.termination, Termination::Converged);
        assert!((maximum.point[0] - 1.0).abs() < 1e-8);
        let undefined = maximise_nelder_mead(&[5.0], 0.4, 1e-9, objective);
        assert_eq!(undefined.termination, Termination::NonFinite);
    }
}

#[test]
fn nelder_mead_reports_the_iteration_limit() {
    let unbounded = maximise_nelder_mead(&[0.0], 1.0, 1e-9, |x| x[0]);
    assert_eq!(unbounded.termination, Termination::IterationLimit);
}

#[test]
fn nelder_mead_evaluates_a_zero_dimensional_objective() {
    let maximum = maximise_nelder_mead(&[], 1.0, 1e-9, |_| 7.0);
    assert_eq!(
        (maximum.value, maximum.termination),
        (7.0, Termination::Converged)
    );
}

#[test]
fn hessian_gives_the_exact_laplace_approximation_of_a_normal_density() {
    let hessian = NegativeHessian::estimate(&MEANS, 0.0, 0.2, compute_normal_ln_density).unwrap();
    assert!(!hessian.has_reached_step_limit());
    for (axis, expected) in STANDARD_DEVIATIONS.into_iter().enumerate() {
        assert!((hessian.compute_standard_error(axis) / expected - 1.0).abs() < 1e-9);
    }
    let expected_volume =
        TAU * STANDARD_DEVIATIONS[0] * STANDARD_DEVIATIONS[1] * (1.0 - CORRELATION.powi(2)).sqrt();
    assert!((hessian.compute_ln_volume() - expected_volume.ln()).abs() < 1e-9);

    let start = [3.001, -1.3];
    let step = hessian.compute_newton_step(&start, compute_normal_ln_density);
    assert!((0..2).all(|axis| (start[axis] + step[axis] - MEANS[axis]).abs() < 1e-9));
}

#[test]
fn newton_step_is_zero_at_a_skewed_maximum() {
    let objective = |x: &[f64]| -x[0].powi(2) + 0.3 * x[0].powi(3);
    let hessian = NegativeHessian::estimate(&[0.0], 0.0, 0.2, objective).unwrap();
    assert!(hessian.compute_newton_step(&[0.0], objective)[0].abs() < 1e-14);
}

#[test]
fn hessian_is_undefined_unless_the_point_is_a_strict_maximum() {
    let objectives: [fn(&[f64]) -> f64; 4] = [
        |x| x[0] * x[0] - x[1] * x[1],
        |x| 3.0 * x[0] * x[1] - x[0] * x[0] - x[1] * x[1],
        |x| -x[0] * x[0],
        |_| f64::NAN,
    ];
    for objective in objectives {
        assert!(NegativeHessian::estimate(&[0.0; 2], 0.0, 0.2, objective).is_none());
    }
}

#[test]
fn hessian_reports_the_step_limit_at_a_discontinuity() {
    let objective = |x: &[f64]| {
        if x[0].abs() < 0.3 {
            -1e-3 * x[0] * x[0]
        } else {
            -100.0
        }
    };
    let hessian = NegativeHessian::estimate(&[0.0], 0.0, 0.2, objective).unwrap();
    assert!(hessian.has_reached_step_limit());
}

#[test]
fn bisection_reaches_the_tolerance_or_full_precision() {
    for tolerance in [1e-3, 1e-12, 0.0] {
        let root = find_root_by_bisection(-40.0, 40.0, tolerance, |x| x.exp() - 3.0);
        assert_eq!(root.termination, Termination::Converged);
        assert!((root.point - 3f64.ln()).abs() <= tolerance.max(2.0 * f64::EPSILON));
    }
    let root = find_root_by_bisection(f64::MIN, f64::MAX, 0.0, |x| x - 1e-300);
    assert!((root.point / 1e-300 - 1.0).abs() < 1e-15);
}

#[test]
fn bisection_returns_the_nearer_bound_if_the_root_is_not_bracketed() {
    for (true_root, expected_point, expected_termination) in [
        (-0.1, 0.0, Termination::NotBracketed),
        (0.0, 0.0, Termination::Converged),
        (1.0, 1.0, Termination::Converged),
        (1.1, 1.0, Termination::NotBracketed),
    ] {
        let root = find_root_by_bisection(0.0, 1.0, 1e-12, |x| x - true_root);
        assert!((root.point - expected_point).abs() < 1e-12);
        assert_eq!(root.termination, expected_termination);
    }
}

#[test]
fn bisection_reports_nan_values_and_infinite_bounds() {
    for root in [
        find_root_by_bisection(-1.0, 1.0, 1e-9, f64::ln),
        find_root_by_bisection(-1.0, 1.0, 1e-9, |x| x / x.abs()),
        find_root_by_bisection(-1.0, f64::INFINITY, 1e-9, |x| x),
    ] {
        assert!(root.point.is_nan());
        assert_eq!(root.termination, Termination::NonFinite);
    }
}

#[cfg(feature = "nalgebra")]
mod newton {
    use circ_mcmc::optimise::{NewtonMaximum, NewtonSettings, maximise_newton};
    use nalgebra::DVector;

    use super::*;

    fn maximise_from(
        start: &[f64],
        max_iterations: usize,
        objective: fn(&[f64]) -> f64,
    ) -> NewtonMaximum {
        let settings = NewtonSettings {
            max_iterations,
            tolerance: 1e-6,
            ..NewtonSettings::default()
        };
        maximise_newton(DVector::from_row_slice(start), settings, |point| {
            objective(point.as_slice())
        })
    }

    #[test]
    fn finds_the_mean_and_covariance_of_a_normal_density() {
        let maximum = maximise_from(&[2.9, 4.0], 60, compute_normal_ln_density);
        assert_eq!(maximum.termination, Termination::Converged);
        assert_eq!(
            maximum.value,
            compute_normal_ln_density(maximum.point.as_slice())
        );
        for (i, j, expected) in [
            (0, 0, 1.0),
            (1, 1, 1.0),
            (0, 1, CORRELATION),
            (1, 0, CORRELATION),
        ] {
            let scale = STANDARD_DEVIATIONS[i] * STANDARD_DEVIATIONS[j];
            assert!((maximum.covariance[(i, j)] / scale - expected).abs() < 1e-6);
            assert!((maximum.point[i] - MEANS[i]).abs() < 1e-8);
        }
    }

    #[test]
    fn ascends_away_from_a_saddle_point() {
        let maximum = maximise_from(&[0.05, 1.0], 60, |x| {
            -(x[0] * x[0] - 1.0).powi(2) - x[1] * x[1]
        });
        assert_eq!(maximum.termination, Termination::Converged);
        assert!((maximum.point[0] - 1.0).abs() < 1e-4 && maximum.point[1].abs() < 1e-4);
    }

    #[test]
    fn reports_the_iteration_limit_and_bounds_each_step() {
        let unbounded = maximise_from(&[0.0], 3, |x| x[0]);
        assert_eq!(unbounded.termination, Termination::IterationLimit);
        assert!((unbounded.point[0] - 6.0).abs() < 1e-12);
    }

    #[test]
    fn reports_a_failed_line_search_at_an_asymmetric_cusp() {
        let maximum = maximise_from(&[0.0], 60, |x| (3.0 * x[0]).min(-x[0]));
        assert_eq!(maximum.termination, Termination::LineSearchFailed);
        assert_eq!(maximum.point[0], 0.0);
    }

    #[test]
    fn reports_non_finite_derivatives() {
        let maximum = maximise_from(&[0.0], 60, |x| x[0].sqrt());
        assert_eq!(maximum.termination, Termination::NonFinite);
        assert_eq!(maximum.covariance[(0, 0)], 1.0);
    }
}
