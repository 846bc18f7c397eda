//! Rhythms and molecular times when the times are estimated from clock genes.

use std::assert_matches;

use bayct::{BayCt, Expression, Hint, Warning};

use crate::fixtures::{
    MeanBounds, assert_nominal_coverage, build_simulation, compute_circular_distance, compute_mean,
    transform_matrices, transform_samples,
};

#[test]
fn rhythms_and_deviations_are_recovered() {
    let (mut powers, mut coverages) = (Vec::new(), Vec::new());
    for seed in 0..12 {
        let data = build_simulation().seed(seed).generate().unwrap();
        let fit = BayCt::new().seed(seed).fit(&data.study).unwrap();
        assert!(fit.convergence.unwrap().is_adequate());
        let rhythmic_genes = fit
            .genes
            .iter()
            .zip(&data.genes[0])
            .filter(|(_, truth)| truth.rhythmic());
        powers.push(compute_mean(rhythmic_genes.map(|(gene, _)| gene.rhythmic)));
        let times = fit.times.iter().zip(&data.deviations);
        coverages.push(compute_mean(
            times.map(|(time, &truth)| time.deviation.contains(truth)),
        ));
    }
    assert!(MeanBounds::new(powers).lower > 0.9);
    assert_nominal_coverage(coverages);
}

#[test]
fn changing_the_unit_scales_only_the_amplitudes() {
    let study = build_simulation().generate().unwrap().study;
    let rescaled = transform_matrices(&study, |_, matrix| {
        let values = matrix.values().iter().map(|value| 250.0 * value - 4000.0);
        Expression::new(matrix.genes(), matrix.samples(), values.collect()).unwrap()
    });
    let [original, rescaled] = [&study, &rescaled].map(|study| BayCt::new().fit(study).unwrap());
    for (original, rescaled) in original.genes.iter().zip(&rescaled.genes) {
        assert!((original.prob_rhythmic - rescaled.prob_rhythmic).abs() < 1e-6);
        let ratio = rescaled.amplitude.estimate / original.amplitude.estimate;
        assert!((ratio / 250.0 - 1.0).abs() < 1e-5);
    }
}

#[test]
fn shifting_all_times_shifts_only_the_peaks() {
    let study = build_simulation().generate().unwrap().study;
    let shifted = transform_samples(&study, |_, sample| {
        sample.time = sample.time.map(|time| time + 6.0)
    });
    let [original, shifted] = [&study, &shifted].map(|study| BayCt::new().fit(study).unwrap());
    for (original, shifted) in original.genes.iter().zip(&shifted.genes) {
        let error = compute_circular_distance(
            original.peak_time.estimate + 6.0,
            shifted.peak_time.estimate,
        );
        assert!(error < 1e-4, "{original:?} {shifted:?}");
        assert!((original.prob_rhythmic - shifted.prob_rhythmic).abs() < 1e-6);
    }
}

#[test]
fn wrong_label_is_flagged_and_missing_time_is_estimated() {
    let study = build_simulation()
        .time_errors(0.0, 0.0)
        .generate()
        .unwrap()
        .study;
    let true_times: Vec<f64> = study.samples().map(|sample| sample.time.unwrap()).collect();
    let study = transform_samples(&study, |index, sample| match index {
        0 => sample.time = None,
        1 => sample.time = Some(true_times[1] + 12.0),
        _ => {}
    });
    let times = BayCt::new().fit(&study).unwrap().times;
    assert!(times[1].prob_mislabelled > 0.8, "{:?}", times[1]);
    assert!(times[2..].iter().all(|time| !time.is_mislabelled()));
    // Twelve genes of amplitude 2.5 give a standard error of about 0.7 hours.
    for (time, &truth) in times.iter().zip(&true_times[..2]) {
        assert!(
            compute_circular_distance(time.molecular_time.estimate, truth) < 2.0,
            "{time:?}"
        );
    }
}

#[test]
fn arrhythmic_clock_genes_fall_back_to_recorded_times() {
    let data = build_simulation().generate().unwrap();
    let arrhythmic_genes = (data.study.tissues()[0].expression().genes().iter())
        .zip(&data.genes[0])
        .filter(|(_, truth)| !truth.rhythmic())
        .map(|(name, _)| name)
        .take(12);
    let fit = BayCt::new()
        .clock_genes(arrhythmic_genes.clone())
        .fit(&data.study)
        .unwrap();
    assert_matches!(
        fit.warnings[..],
        [Warning::RecordedTimesUsed { present: 12, .. }]
    );
    assert_eq!(fit.warnings[0].hint(), Some(Hint::SpecifyClockGenes));
    assert!(!fit.warnings[0].to_string().contains("--"));
    assert_eq!(
        fit.genes,
        BayCt::new().fixed_times().fit(&data.study).unwrap().genes
    );
    assert!(fit.times.iter().all(|time| time.deviation.estimate == 0.0));
    let results = arrhythmic_genes.flat_map(|name| fit.gene(name));
    assert!(results.filter(|gene| gene.rhythmic).count() <= 1);
}

#[test]
fn tissue_with_permuted_labels_is_reported_and_does_not_affect_other_tissues() {
    const ROTATION: usize = 17;
    let study = build_simulation()
        .genes(60)
        .tissues(4)
        .generate()
        .unwrap()
        .study;
    let study = transform_matrices(&study, |tissue, matrix| {
        let (genes, mut samples, values) = matrix.clone().into_parts();
        samples.rotate_left(if tissue == 3 { ROTATION } else { 0 });
        Expression::new(genes, samples, values).unwrap()
    });
    let other_matrices = study.tissues()[..3]
        .iter()
        .map(|tissue| tissue.expression().clone());
    let sheet = bayct::SampleSheet::new(study.samples().cloned()).unwrap();
    let other_tissues = bayct::Study::new(other_matrices, &sheet).unwrap();
    let [without, with] = [&other_tissues, &study].map(|study| BayCt::new().fit(study).unwrap());
    assert_matches!(&with.warnings[..], [Warning::PermutedLabels { tissue, .. }] if tissue == "tissue4");
    for (without, with) in without.times.iter().zip(&with.times) {
        let difference = compute_circular_distance(
            without.molecular_time.estimate,
            with.molecular_time.estimate,
        );
        assert!(difference < 0.2, "{without:?} {with:?}");
    }
    // The sample labelled as subject i + ROTATION holds the values of subject i. Random times would
    // be 6 hours from the truth on average.
    let (reference_times, recovered_times) = (&with.times[..40], &with.times[120..]);
    let errors = reference_times
        .iter()
        .enumerate()
        .map(|(subject, reference)| {
            let recovered = &recovered_times[(subject + ROTATION) % 40];
            compute_circular_distance(
                recovered.molecular_time.estimate,
                reference.molecular_time.estimate,
            )
        });
    assert!(MeanBounds::new(errors).upper < 1.5);
}
