//! Prediction of the time of new samples.

use std::assert_matches;

use bayct::{BayCt, Clock, Error, Expression};

use crate::fixtures::{MeanBounds, build_simulation, compute_circular_distance};

/// A clock and its training matrix.
fn train_clock() -> (Clock, Expression) {
    let study = build_simulation().generate().unwrap().study;
    let clock = BayCt::new().fit(&study).unwrap().clock.unwrap();
    (clock, study.tissues()[0].expression().clone())
}

#[test]
fn sample_at_the_mean_of_every_gene_has_no_clock_signal() {
    let (clock, matrix) = train_clock();
    let prediction = clock.predict(&matrix, None).unwrap();
    let signal_count = prediction
        .samples
        .iter()
        .filter(|sample| sample.has_clock_signal())
        .count();
    assert!(signal_count >= matrix.samples().len() - 1, "{signal_count}");
    let first_time = prediction.samples[0].molecular_time;
    assert!(
        (first_time.upper - first_time.lower).rem_euclid(24.0) < 6.0,
        "{first_time:?}"
    );

    // The MESORs, unlike the sample means, do not depend on how the times are distributed.
    let mesors = build_simulation().generate().unwrap().genes[0]
        .iter()
        .map(|gene| gene.mesor)
        .collect();
    let flat = Expression::new(matrix.genes(), ["flat"], mesors).unwrap();
    let sample = &clock.predict(&flat, None).unwrap().samples[0];
    let width = (sample.molecular_time.upper - sample.molecular_time.lower).rem_euclid(24.0);
    assert!(width > 18.0 && !sample.has_clock_signal(), "{width}");
}

#[test]
fn missing_clock_genes_are_tolerated() {
    let (clock, matrix) = train_clock();
    let values = matrix.values()[4 * matrix.samples().len()..].to_vec();
    let reduced = Expression::new(&matrix.genes()[4..], matrix.samples(), values).unwrap();
    let [full, reduced] = [&matrix, &reduced].map(|matrix| clock.predict(matrix, None).unwrap());
    assert_eq!(reduced.genes_missing.len(), 4);
    let differences = full
        .samples
        .iter()
        .zip(&reduced.samples)
        .map(|(full, reduced)| {
            compute_circular_distance(
                full.molecular_time.estimate,
                reduced.molecular_time.estimate,
            )
        });
    assert!(MeanBounds::new(differences).upper < 1.0);
}

#[test]
fn unusable_matrices_are_rejected() {
    let (clock, matrix) = train_clock();
    let one_gene = Expression::new(
        &matrix.genes()[..1],
        matrix.samples(),
        matrix.row(0).to_vec(),
    )
    .unwrap();
    assert_matches!(
        clock.predict(&one_gene, None),
        Err(Error::ClockGenesMissing { found: 1, .. })
    );
    let values = matrix.values().iter().map(|value| value + 100.0).collect();
    let shifted = Expression::new(matrix.genes(), matrix.samples(), values).unwrap();
    assert_matches!(
        clock.predict(&shifted, None),
        Err(Error::ScaleMismatch { .. })
    );
}
