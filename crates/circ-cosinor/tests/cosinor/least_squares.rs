//! Least squares, design validation and the cosinor F test.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use circ_cosinor::{
    Cosinor, Design, Expression, LeastSquares, Period, Sample, SampleSheet, Status, Study, Subjects,
};
use circ_mcmc::stream;
use nalgebra::{DMatrix, DVector};
use rand::RngExt;

use crate::sample_normal;

fn fit_cosinors(times: &[f64], values: Vec<f64>) -> Vec<Result<Cosinor, Status>> {
    let names: Vec<String> = (0..times.len())
        .map(|sample| format!("s{sample:02}"))
        .collect();
    let sheet = SampleSheet::new(
        names
            .iter()
            .zip(times)
            .map(|(name, &time)| Sample::new(name, time)),
    )
    .unwrap();
    let genes = (0..values.len() / times.len()).map(|gene| gene.to_string());
    let study = Study::new([Expression::new(genes, &names, values).unwrap()], &sheet).unwrap();
    Cosinor::fit_all(&study.tissues()[0], Period::DAY, &[]).unwrap()
}

#[test]
fn fits_with_missing_values_match_a_dense_solution_with_subject_indicators() {
    let mut rng = stream(1, 0);
    for subject_count in [1, 4] {
        let samples: Vec<Sample> = (0..24)
            .map(|sample| Sample::new("", 0.0).subject((sample % subject_count).to_string()))
            .collect();
        let columns: Vec<Vec<f64>> = (0..3)
            .map(|_| (0..24).map(|_| 2.0 + sample_normal(&mut rng)).collect())
            .collect();
        let mut design = Design::new(24);
        design.push("x", columns.clone()).unwrap();
        let model = LeastSquares::within_subjects(&design, &Subjects::new(&samples));
        assert_eq!(model.df(), (21 - subject_count) as f64);
        let mut fit = model.workspace();
        for missing_probability in [0.0, 0.1, 0.25, 0.0] {
            let values: Vec<f64> = (0..24)
                .map(|_| {
                    if rng.random_bool(missing_probability) {
                        f64::NAN
                    } else {
                        50.0 + sample_normal(&mut rng)
                    }
                })
                .collect();
            let observed: Vec<usize> = (0..24).filter(|&sample| !values[sample].is_nan()).collect();
            let x = DMatrix::from_fn(
                observed.len(),
                3 + subject_count,
                |row, column| match columns.get(column) {
                    Some(column) => column[observed[row]],
                    None => f64::from(observed[row] % subject_count == column - 3),
                },
            );
            let y = DVector::from_iterator(
                observed.len(),
                observed.iter().map(|&sample| values[sample]),
            );
            let inverse = x.tr_mul(&x).try_inverse().unwrap();
            let solution = &inverse * x.tr_mul(&y);
            let expected = y - x * &solution;

            fit.fit(&values).unwrap();
            assert_eq!(fit.df(), (observed.len() - 3 - subject_count) as f64);
            assert_abs_diff_eq!(fit.rss(), expected.norm_squared(), epsilon = 1e-8);
            for slope in 0..3 {
                assert_abs_diff_eq!(fit.coefficient(slope + 1), solution[slope], epsilon = 1e-9);
                assert_abs_diff_eq!(
                    fit.covariance(1, slope + 1),
                    inverse[(0, slope)],
                    epsilon = 1e-10
                );
            }
            if subject_count == 1 {
                assert_abs_diff_eq!(fit.coefficient(0), solution[3], epsilon = 1e-9);
                assert_abs_diff_eq!(fit.covariance(0, 0), inverse[(3, 3)], epsilon = 1e-10);
            }
            let mut residuals = [0.0; 24];
            fit.residuals(&mut residuals);
            observed
                .iter()
                .zip(&expected)
                .for_each(|(&sample, expected)| {
                    assert_abs_diff_eq!(residuals[sample], expected, epsilon = 1e-9)
                });
        }
    }
}

#[test]
fn noise_free_rhythm_is_recovered_and_unusable_genes_get_a_status() {
    let times = [-6.0, 0.0, 6.0, 12.0, 24.0, 36.0];
    let missing = f64::NAN;
    let rhythm = times.map(|time: f64| 7.0 + 1.5 * (TAU * (time - 23.9) / 24.0).cos());
    let genes = [
        rhythm,
        [3.0; 6],
        [missing; 6],
        [1.0, missing, missing, missing, missing, missing],
        [missing, 1.0, missing, 2.0, 1.5, 3.0],
    ];
    let fits = fit_cosinors(&times, genes.concat());
    let fit = fits[0].unwrap();
    assert_abs_diff_eq!(fit.mesor, 7.0, epsilon = 1e-12);
    assert_abs_diff_eq!(fit.amplitude(), 1.5, epsilon = 1e-12);
    assert_abs_diff_eq!(Period::DAY.time(fit.peak_radians()), 23.9, epsilon = 1e-12);
    assert_eq!(
        fits[1..],
        [
            Status::Constant,
            Status::AllMissing,
            Status::TooFewValues,
            Status::TooFewTimes
        ]
        .map(Err)
    );
}

#[test]
fn p_values_are_uniform_without_a_rhythm() {
    let mut rng = stream(2, 0);
    let times: Vec<f64> = (0..8).map(|_| rng.random_range(0.0..24.0)).collect();
    let fits = fit_cosinors(
        &times,
        (0..8 * 20_000).map(|_| sample_normal(&mut rng)).collect(),
    );
    for alpha in [0.01, 0.1, 0.5] {
        let rejection_rate = fits
            .iter()
            .filter(|fit| fit.unwrap().p_value() < alpha)
            .count() as f64
            / 20_000.0;
        assert_abs_diff_eq!(
            rejection_rate,
            alpha,
            epsilon = 4.0 * (alpha / 20_000.0).sqrt()
        );
    }
}

#[test]
fn covariate_confounded_with_time_is_rejected() {
    let build_sample = |index: i32| {
        let time = f64::from(index % 4 * 6);
        Sample::new("", time)
            .covariate("hour", time)
            .covariate("batch", time.to_string().as_str())
    };
    let samples: Vec<Sample> = (0..12).map(build_sample).collect();
    let radians: Vec<f64> = samples
        .iter()
        .map(|sample| Period::DAY.radians(sample.time.unwrap()))
        .collect();
    for name in ["hour", "batch"] {
        let design = Design::with_covariates(&samples, &[name.to_owned()]);
        let message = design
            .and_then(|mut design| design.push_rhythm(&radians))
            .unwrap_err()
            .to_string();
        assert!(
            message.contains(name) && message.contains("\"time\""),
            "{message}"
        );
    }
}

#[test]
fn times_a_period_apart_are_one_time_of_day() {
    assert!(
        Period::DAY
            .check_times("the samples", [0.0, 12.0, 24.0, 47.9999])
            .is_err()
    );
    assert!(
        Period::DAY
            .check_times("the samples", [0.0, 12.0, 30.0])
            .is_ok()
    );
}

#[test]
fn collinearity_is_detected_on_both_sides_of_the_tolerance() {
    let dose = vec![-1.0, -1.0, 1.0, 1.0, -1.0, -1.0, 1.0, 1.0];
    let orthogonal = [-1.0, 1.0].repeat(4);
    // The residual fraction of the new column is about `size`², and the tolerance is 1e-8.
    for (size, is_accepted) in [(2e-4, true), (0.5e-4, false)] {
        let mut design = Design::new(8);
        design.push("dose", vec![dose.clone()]).unwrap();
        let column = dose
            .iter()
            .zip(&orthogonal)
            .map(|(x, y)| 5.0 + x + size * y)
            .collect();
        assert_eq!(design.push("weight", vec![column]).is_ok(), is_accepted);
        assert_eq!(design.coefficient_count(), 2 + usize::from(is_accepted));
    }
    let message = Design::new(8)
        .push("constant", vec![vec![0.1; 8]])
        .unwrap_err()
        .to_string();
    assert!(
        message.contains("confounded with the intercept"),
        "{message}"
    );
}

/// Four evenly spaced points leave one degree of freedom, where Student's t is the Cauchy
/// distribution. The residuals are ±1, so s = 2, and the leverage is 3/4.
#[test]
fn confidence_band_is_exact_at_one_degree_of_freedom() {
    let points = [(0.0, 1.0), (6.0, -1.0), (12.0, 1.0), (18.0, -1.0)];
    let band = Cosinor::band(&points, Period::DAY, &[3.0]).unwrap();
    let cauchy_quantile = (0.475 * TAU / 2.0).tan();
    assert_abs_diff_eq!(
        band[0].upper,
        cauchy_quantile * 2.0 * 0.75_f64.sqrt(),
        epsilon = 1e-8
    );
}
