//! The choice of a repeated-measures treatment, and the cosinor regression under each.

use std::f64::consts::TAU;

use approx::assert_abs_diff_eq;
use circ_cosinor::regression::{CosinorRegression, RepeatedMeasures};
use circ_cosinor::{Design, Sample, Subjects};
use circ_mcmc::stream;

use crate::sample_normal;

const SUBJECT_COUNT: usize = 8;

/// Subjects with two samples each, at phases ± `half_separation` around evenly spaced centres.
/// The within-subject fraction of the time regressors' sum of squares is sin²(`half_separation`).
fn build_pairs(half_separation: f64) -> (Subjects, Vec<Option<[f64; 2]>>) {
    let build_sample = |index: usize| {
        let (subject, sign) = (index / 2, [-1.0, 1.0][index % 2]);
        let phase = TAU * subject as f64 / SUBJECT_COUNT as f64 + sign * half_separation;
        (
            Sample::new("", 0.0).subject(subject.to_string()),
            Some([phase.cos(), phase.sin()]),
        )
    };
    let (samples, cos_sin): (Vec<Sample>, _) = (0..2 * SUBJECT_COUNT).map(build_sample).unzip();
    (Subjects::new(&samples), cos_sin)
}

#[test]
fn choice_depends_on_the_within_subject_fraction_of_time_variation() {
    for (fraction, expected) in [
        (0.0, RepeatedMeasures::SubjectMeans),
        (0.33, RepeatedMeasures::SubjectMeans),
        (0.34, RepeatedMeasures::SubjectIntercepts),
    ] {
        let (subjects, cos_sin) = build_pairs(f64::sqrt(fraction).asin());
        assert_eq!(RepeatedMeasures::choose(&subjects, &cos_sin), expected);
        let unrelated = Subjects::new(&vec![Sample::default(); cos_sin.len()]);
        assert_eq!(
            RepeatedMeasures::choose(&unrelated, &cos_sin),
            RepeatedMeasures::Independent
        );
    }
}

#[test]
fn sample_without_a_time_does_not_affect_the_fit() {
    for half_separation in [0.1, 1.2] {
        let (subjects, mut cos_sin) = build_pairs(half_separation);
        let mut values: Vec<f64> = cos_sin
            .iter()
            .flatten()
            .map(|[cos, sin]| 5.0 + 2.0 * cos - sin)
            .collect();
        (cos_sin[3], values[3]) = (None, 1e6);
        let choice = RepeatedMeasures::choose(&subjects, &cos_sin);
        let regression =
            CosinorRegression::new(&Design::new(values.len()), &subjects, choice, &cos_sin)
                .unwrap();
        let fit = regression.workspace().fit(&values).unwrap();
        assert_abs_diff_eq!(fit.coefficients[..], [2.0, -1.0], epsilon = 1e-10);
    }
}

#[test]
fn p_values_are_uniform_with_random_subject_intercepts() {
    const GENE_COUNT: usize = 10_000;
    let mut rng = stream(1, 0);
    for (half_separation, expected_df, expected_residual_count) in [(0.1, 5.0, 8), (1.2, 6.0, 16)] {
        let (subjects, cos_sin) = build_pairs(half_separation);
        let choice = RepeatedMeasures::choose(&subjects, &cos_sin);
        let regression =
            CosinorRegression::new(&Design::new(cos_sin.len()), &subjects, choice, &cos_sin)
                .unwrap();
        assert_eq!(
            (regression.df(), regression.residual_count()),
            (expected_df, expected_residual_count)
        );
        let mut workspace = regression.workspace();
        let is_rejected = |_: &usize| {
            let simulate_subject = |_| {
                let intercept = 3.0 * sample_normal(&mut rng);
                [(); 2].map(|()| intercept + sample_normal(&mut rng))
            };
            let values: Vec<f64> = (0..SUBJECT_COUNT).flat_map(simulate_subject).collect();
            workspace.fit(&values).unwrap().p_value() < 0.05
        };
        let rejection_rate = (0..GENE_COUNT).filter(is_rejected).count() as f64 / GENE_COUNT as f64;
        let standard_error = (0.05 * 0.95 / GENE_COUNT as f64).sqrt();
        assert_abs_diff_eq!(rejection_rate, 0.05, epsilon = 4.0 * standard_error);
    }
}

#[test]
fn subject_means_omit_columns_that_are_zero_or_collinear_between_subjects() {
    let (subjects, _) = build_pairs(0.0);
    let build_column = |value: fn(f64, f64) -> f64| {
        let values =
            (0..2 * SUBJECT_COUNT).map(|index| value((index / 2) as f64, [-1.0, 1.0][index % 2]));
        vec![values.collect()]
    };
    let mut design = Design::new(2 * SUBJECT_COUNT);
    design.push("side", build_column(|_, side| side)).unwrap();
    design
        .push("age", build_column(|subject, _| subject))
        .unwrap();
    design
        .push("dose", build_column(|subject, side| subject * (2.0 + side)))
        .unwrap();
    design
        .push("weight", build_column(|subject, _| subject * subject))
        .unwrap();
    let means = design.subject_means(&subjects);
    let last_subject: Vec<f64> = means.columns().iter().map(|column| column[7]).collect();
    assert_eq!(last_subject, [7.0, 49.0]);
}
