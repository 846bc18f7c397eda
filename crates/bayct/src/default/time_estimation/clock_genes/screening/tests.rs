//! Each of the two screening tests is sufficient, and together they rarely accept permuted labels.

use std::f64::consts::TAU;

use circ_cosinor::{Expression, Period, Sample, SampleSheet, Study};
use circ_mcmc::Stream;

use super::*;
use crate::default::time_estimation::tests::sample_normal;

const GENE_COUNT: usize = 12;

struct Outcome {
    screening: Screening,
    passes_permutation_test: bool,
}

/// Screens genes of amplitude `amplitude` and noise variance 1, sampled at evenly spaced times.
/// `modify_labels` turns the true times into the recorded ones.
fn screen_simulation(
    seed: u64,
    sample_count: usize,
    amplitude: f64,
    modify_labels: impl Fn(&mut [f64], &mut Stream),
) -> Outcome {
    let rng = &mut stream(seed, 1);
    let mut times: Vec<f64> = (0..sample_count)
        .map(|sample| 24.0 * sample as f64 / sample_count as f64)
        .collect();
    let mut values = Vec::new();
    for gene in 0..GENE_COUNT {
        let peak = TAU * gene as f64 / GENE_COUNT as f64;
        values.extend(
            times
                .iter()
                .map(|time| amplitude * (TAU * time / 24.0 - peak).cos() + sample_normal(rng, 1.0)),
        );
    }
    modify_labels(&mut times, rng);
    let samples = (times.iter().enumerate())
        .map(|(sample, &time)| Sample::new(format!("sample{sample:03}"), time))
        .collect();
    screen_values(samples, values)
}

fn screen_values(samples: Vec<Sample>, values: Vec<f64>) -> Outcome {
    let design = Design::new(samples.len());
    let gene_count = values.len() / samples.len();
    let genes = (0..gene_count).map(|gene| format!("gene{gene}"));
    let expression =
        Expression::new(genes, samples.iter().map(|sample| &sample.name), values).unwrap();
    let study = Study::new([expression], &SampleSheet::new(samples).unwrap()).unwrap();
    let data = StandardisedGenes::from_rows(study.tissues()[0].expression(), 0..gene_count);
    let study = StudyIndex::new(&study, Period::DAY).unwrap();
    let plane = compute_principal_plane(&study, 0, &design, &data);
    let phases = compute_observation_phases(&study, 0);
    Outcome {
        screening: screen_clock_genes(&study, 0, &design, &data),
        passes_permutation_test: passes_permutation_test(&plane.angles, &phases),
    }
}

/// With six samples, 12 of the 720 permutations are rotations or reflections of the labels, so the
/// permutation test cannot reach its level.
#[test]
fn significant_rhythms_suffice_in_a_small_study() {
    let outcomes: Vec<Outcome> = (0..20)
        .map(|seed| screen_simulation(seed, 6, 30.0, |_, _| ()))
        .collect();
    assert!(
        outcomes
            .iter()
            .all(|outcome| outcome.screening.is_informative)
    );
    // Rounding occasionally breaks all of those ties in favour of the observed statistic.
    let pass_count = outcomes
        .iter()
        .filter(|outcome| outcome.passes_permutation_test)
        .count();
    assert!(pass_count <= 10, "{pass_count}");
}

#[test]
fn permutation_test_suffices_if_half_of_the_labels_are_12_hours_wrong() {
    for seed in 0..10 {
        let Outcome { screening, .. } = screen_simulation(seed, 48, 4.0, |times, _| {
            times.iter_mut().step_by(2).for_each(|time| *time += 12.0);
        });
        assert!(
            screening.rhythmic_count == 0 && screening.is_informative,
            "{screening:?}"
        );
    }
}

#[test]
fn permuted_labels_are_rarely_informative() {
    const REPLICATE_COUNT: u64 = 1_000;
    let screenings: Vec<Screening> = (0..REPLICATE_COUNT)
        .map(|seed| screen_simulation(seed, 24, 4.0, |times, rng| times.shuffle(rng)).screening)
        .collect();
    // By Markov's inequality, three Bonferroni rejections have probability at most 0.05 / 3 under
    // any dependence, and the permutation test adds 0.001. The limit is the mean count of 17.7
    // plus four binomial standard deviations.
    let informative_count = screenings
        .iter()
        .filter(|screening| screening.is_informative)
        .count();
    assert!(informative_count <= 34, "{informative_count}");
    assert!(
        screenings
            .iter()
            .all(|screening| screening.is_informative || screening.is_low_rank)
    );
}

#[test]
fn noise_is_neither_informative_nor_low_rank() {
    let is_accepted = |&seed: &u64| {
        let screening = screen_simulation(seed, 24, 0.0, |_, _| ()).screening;
        screening.is_informative || screening.is_low_rank
    };
    // The probability of acceptance is at most about 0.001, that of the permutation test.
    assert!((0..200).filter(is_accepted).count() <= 3);
}

/// If the replicates counted as independent, about 7% of these studies would pass.
#[test]
fn subject_effects_in_replicates_are_not_informative() {
    const SUBJECT_COUNT: usize = 12;
    const REPLICATE_COUNT: usize = 3;
    let is_informative = |&seed: &u64| {
        let rng = &mut stream(seed, 1);
        let samples = (0..SUBJECT_COUNT * REPLICATE_COUNT)
            .map(|sample| {
                let subject = sample / REPLICATE_COUNT;
                Sample::new(format!("sample{sample:03}"), 2.0 * subject as f64)
                    .subject(format!("subject{subject:02}"))
            })
            .collect();
        let values = (0..GENE_COUNT * SUBJECT_COUNT)
            .flat_map(|_| {
                let subject_effect = 2.0 * sample_normal(rng, 1.0);
                [(); REPLICATE_COUNT].map(|()| subject_effect + sample_normal(rng, 1.0))
            })
            .collect();
        screen_values(samples, values).screening.is_informative
    };
    assert!((0..300).filter(is_informative).count() <= 3);
}
