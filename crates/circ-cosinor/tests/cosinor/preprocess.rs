//! Scale detection, normalisation and the quality control of samples.

use std::assert_matches;

use approx::assert_abs_diff_eq;
use circ_cosinor::{
    Error, ExclusionReason, Expression, Preprocessing, Sample, SampleSheet, Scale, Study, Transform,
};
use circ_mcmc::{Stream, stream};
use rand::RngExt;
use rand_distr::Poisson;

use crate::sample_normal;

const SAMPLE_COUNT: usize = 12;
const GENE_COUNT: usize = 2_000;

fn build_matrix(values: Vec<f64>) -> Expression {
    let build_names = |count: usize| (0..count).map(|index| format!("{index:02}"));
    Expression::new(
        build_names(values.len() / SAMPLE_COUNT),
        build_names(SAMPLE_COUNT),
        values,
    )
    .unwrap()
}

/// Simulates log₂ values with means from 2 to 14, and passes each to `measure` with the indices of
/// its gene and its sample.
fn simulate_matrix(measure: impl Fn(f64, usize, usize, &mut Stream) -> f64) -> Expression {
    let mut rng = stream(1, 0);
    let mut values = Vec::new();
    for gene in 0..GENE_COUNT {
        let mean = rng.random_range(2.0..14.0);
        for sample in 0..SAMPLE_COUNT {
            values.push(measure(
                mean + 0.3 * sample_normal(&mut rng),
                gene,
                sample,
                &mut rng,
            ));
        }
    }
    build_matrix(values)
}

fn sample_count(mean: f64, rng: &mut Stream) -> f64 {
    rng.sample(Poisson::new(mean).unwrap())
}

/// A library size that varies by a factor of 2 between samples.
fn compute_depth(sample: usize) -> f64 {
    0.7 + 0.06 * (sample * 5 % SAMPLE_COUNT) as f64
}

fn preprocess(
    matrix: Expression,
    settings: &Preprocessing,
) -> Result<Vec<(String, ExclusionReason)>, Error> {
    let sheet = SampleSheet::new(matrix.samples().iter().map(|name| Sample::new(name, 0.0)))?;
    let mut study = Study::new([matrix], &sheet)?;
    let excluded = settings.apply(&mut study)?.remove(0).excluded_samples;
    assert_eq!(study.samples().count() + excluded.len(), SAMPLE_COUNT);
    Ok(excluded
        .into_iter()
        .map(|sample| (sample.sample, sample.reason))
        .collect())
}

type Measure = fn(f64, usize, usize, &mut Stream) -> f64;

#[test]
fn scale_and_missing_zeros_are_detected_and_no_clean_sample_is_excluded() {
    use Scale::{Additive, Counts, Linear};
    let cases: [(&str, Measure, Scale, bool); 16] = [
        ("log", |value, _, _, _| value, Additive, false),
        ("centred log", |value, _, _, _| value - 8.0, Additive, false),
        (
            "log in hundredths",
            |value, _, _, _| (100.0 * value).round(),
            Additive,
            false,
        ),
        (
            "log of counts",
            |value, _, _, rng| (sample_count(value.exp2() / 50.0, rng) + 1.0).log2(),
            Additive,
            false,
        ),
        (
            "log intensities with zeros",
            |value, _, _, rng| {
                if rng.random_bool(0.1) {
                    0.0
                } else {
                    value + 18.0
                }
            },
            Additive,
            true,
        ),
        (
            "counts",
            |value, _, _, rng| sample_count(value.exp2() / 10.0, rng),
            Counts,
            false,
        ),
        (
            "counts with a knockout",
            |value, gene, sample, _| {
                if gene == 0 && sample < 6 {
                    0.0
                } else {
                    (20.0 * value.exp2()).round()
                }
            },
            Counts,
            false,
        ),
        (
            "estimated counts",
            |value, _, sample, rng| 0.97 * sample_count(compute_depth(sample) * value.exp2(), rng),
            Counts,
            false,
        ),
        (
            "estimated counts without Poisson noise",
            |value, _, sample, _| 8.0 * compute_depth(sample) * value.exp2(),
            Counts,
            false,
        ),
        (
            "FPKM",
            |value, _, sample, rng| {
                compute_depth(sample) * sample_count(value.exp2() / 4.0, rng) / 30.5
            },
            Linear,
            false,
        ),
        (
            "linear with a level change",
            |value, _, sample, _| value.exp2() * if sample < 6 { 1.0 } else { 2.5 },
            Linear,
            false,
        ),
        (
            "linear after background subtraction",
            |value, _, _, rng| value.exp2() + 4.0 * sample_normal(rng),
            Linear,
            false,
        ),
        (
            "small linear values",
            |value, _, _, _| value.exp2() / 4096.0,
            Linear,
            false,
        ),
        (
            "integer intensities",
            |value, _, _, _| (value + 18.0).exp2().round(),
            Linear,
            false,
        ),
        (
            "intensities with rare zeros",
            |value, _, _, rng| {
                if rng.random_bool(0.001) {
                    0.0
                } else {
                    (value + 18.0).exp2().round()
                }
            },
            Linear,
            true,
        ),
        (
            "scaled intensities with zeros",
            |value, _, _, rng| {
                if rng.random_bool(0.1) {
                    0.0
                } else {
                    value.exp2() / 50.0
                }
            },
            Linear,
            true,
        ),
    ];
    for (name, measure, scale, zeros_are_missing) in cases {
        let matrix = simulate_matrix(measure);
        let transform = Transform::detect(&matrix);
        assert_eq!(
            (transform.scale, transform.zeros_are_missing),
            (scale, zeros_are_missing),
            "{name}"
        );
        assert_eq!(
            preprocess(matrix, &Preprocessing::new()),
            Ok(Vec::new()),
            "{name}"
        );
    }
}

/// With an offset of 1, the standard deviation of the lowest genes would be below 0.001.
#[test]
fn small_linear_values_get_a_small_offset() {
    let mut matrix = simulate_matrix(|value, _, _, _| value.exp2() / 4096.0);
    matrix.apply_transform(Transform::detect(&matrix)).unwrap();
    assert!(
        matrix
            .rows()
            .all(|row| row.iter().any(|value| (value - row[0]).abs() > 0.05))
    );
}

#[test]
fn normalisation_removes_library_size_and_unexpressed_genes() {
    let simulate_gene = |gene: usize| (1..=SAMPLE_COUNT).map(move |size| (10 * gene * size) as f64);
    let mut matrix = build_matrix((0..50).flat_map(simulate_gene).collect());
    assert_eq!(matrix.normalise(Scale::Counts), Ok(1));
    assert_eq!(matrix.genes()[0], "01");
    for row in matrix.rows() {
        assert_abs_diff_eq!(row[..], [row[0]; SAMPLE_COUNT], epsilon = 1e-10);
    }
}

#[test]
fn unusable_sample_is_excluded_unless_it_is_kept() {
    use ExclusionReason::{Constant, FailedLibrary, OtherScale, Outlier};
    type IsExpectedReason = fn(&ExclusionReason) -> bool;
    let cases: [(Measure, IsExpectedReason); 8] = [
        (
            |value, _, sample, rng| {
                sample_count(value.exp2() * if sample == 3 { 1e-3 } else { 1.0 }, rng)
            },
            |reason| matches!(reason, FailedLibrary { .. }),
        ),
        (
            |value, _, sample, rng| {
                0.97 * sample_count(
                    value.exp2() * compute_depth(sample) * if sample == 3 { 1e-4 } else { 1.0 },
                    rng,
                )
            },
            |reason| matches!(reason, FailedLibrary { .. }),
        ),
        (
            |value, _, sample, _| {
                if sample == 3 {
                    0.0
                } else {
                    value.exp2().round()
                }
            },
            |reason| matches!(reason, Constant { value: 0.0 }),
        ),
        (
            |value, _, sample, _| if sample == 3 { 0.0 } else { value },
            |reason| matches!(reason, Constant { value: 0.0 }),
        ),
        (
            |value, _, sample, _| if sample == 3 { value.exp2() } else { value },
            |reason| matches!(reason, OtherScale { .. }),
        ),
        (
            |value, _, sample, _| if sample == 3 { value } else { value.exp2() },
            |reason| matches!(reason, OtherScale { .. }),
        ),
        (
            |value, _, sample, _| {
                if sample == 3 {
                    value / 10_f64.log2()
                } else {
                    value
                }
            },
            |reason| matches!(reason, OtherScale { .. }),
        ),
        (
            |value, _, sample, rng| {
                if sample == 3 {
                    rng.random_range(2.0..14.0)
                } else {
                    value
                }
            },
            |reason| matches!(reason, Outlier { .. }),
        ),
    ];
    for (index, (measure, is_expected)) in cases.into_iter().enumerate() {
        let excluded = preprocess(simulate_matrix(measure), &Preprocessing::new()).unwrap();
        assert!(
            matches!(&excluded[..], [(name, reason)] if name == "03" && is_expected(reason)),
            "case {index}: {excluded:?}"
        );
    }
    assert_eq!(
        preprocess(
            simulate_matrix(cases[0].0),
            &Preprocessing::new().keep_samples(["03"])
        ),
        Ok(Vec::new())
    );
}

#[test]
fn shallow_library_and_small_distinct_group_are_retained() {
    let shallow: Measure = |value, _, sample, rng| {
        sample_count(value.exp2() * if sample == 3 { 1.0 } else { 20.0 }, rng)
    };
    let distinct_pair: Measure = |value, gene, sample, _| {
        value
            + if sample < 2 {
                (gene % 2) as f64 * 6.0 - 3.0
            } else {
                0.0
            }
    };
    for measure in [shallow, distinct_pair] {
        assert_eq!(
            preprocess(simulate_matrix(measure), &Preprocessing::new()),
            Ok(Vec::new())
        );
    }
}

#[test]
fn copies_are_excluded_and_the_original_is_retained() {
    let measures: [Measure; 2] = [
        |value, _, _, rng| sample_count(value.exp2(), rng),
        |value, gene, _, _| if gene % 9 == 0 { f64::NAN } else { value },
    ];
    for measure in measures {
        let (_, _, mut values) = simulate_matrix(measure).into_parts();
        for row in values.chunks_mut(SAMPLE_COUNT) {
            (row[5], row[11]) = (row[2], row[2]);
        }
        let reason = ExclusionReason::Duplicate {
            original: "02".to_owned(),
        };
        assert_eq!(
            preprocess(build_matrix(values), &Preprocessing::new()),
            Ok(vec![
                ("05".to_owned(), reason.clone()),
                ("11".to_owned(), reason)
            ])
        );
    }
}

#[test]
fn samples_on_two_scales_are_an_error() {
    let matrix =
        simulate_matrix(|value, _, sample, _| if sample < 6 { value } else { value.exp2() });
    assert_matches!(
        preprocess(matrix, &Preprocessing::new()),
        Err(Error::MixedScales { .. })
    );
}
