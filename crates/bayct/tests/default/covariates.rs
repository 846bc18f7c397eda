//! Adjustment for covariates.

use std::assert_matches;

use bayct::{BayCt, Error, Fit, Sample, Study, TimeSource};
use circ_mcmc::stream;
use rand::RngExt;

use crate::fixtures::{
    MeanBounds, assert_nominal_coverage, build_gene_names, build_samples, build_study,
    compute_mean, evaluate_rhythm, sample_noise, transform_samples,
};

const SAMPLE_COUNT: usize = 48;
const RHYTHMIC_COUNT: usize = 60;
const GENE_COUNT: usize = 300;
const AMPLITUDE: f64 = 2.0;

/// Every gene depends on age and on a batch that is correlated with the time of day. Returns the
/// study and the true deviations, whose standard deviation is 1.5 hours.
fn simulate_study(seed: u64) -> (Study, Vec<f64>) {
    let rng = &mut stream(seed, 0);
    // The second batch has 5/6 of the first 12 hours' samples, and 1/6 of the others.
    let is_second_batch = |sample: usize| (sample < SAMPLE_COUNT / 2) != sample.is_multiple_of(6);
    let ages: Vec<f64> = (0..SAMPLE_COUNT)
        .map(|_| rng.random_range(20.0..80.0))
        .collect();
    let deviations: Vec<f64> = (0..SAMPLE_COUNT).map(|_| 1.5 * sample_noise(rng)).collect();
    let age_effects: Vec<f64> = (0..GENE_COUNT).map(|_| 0.05 * sample_noise(rng)).collect();
    let batch_effects: Vec<f64> = (0..GENE_COUNT).map(|_| 2.0 * sample_noise(rng)).collect();
    let samples: Vec<Sample> = (build_samples(SAMPLE_COUNT).into_iter().enumerate())
        .map(|(index, sample)| {
            let batch = if is_second_batch(index) {
                "second"
            } else {
                "first"
            };
            sample
                .covariate("age", ages[index])
                .covariate("batch", batch)
        })
        .collect();
    let study = build_study(
        &build_gene_names(12, GENE_COUNT - 12),
        samples.clone(),
        |gene, sample| {
            let amplitude = if gene < RHYTHMIC_COUNT {
                AMPLITUDE
            } else {
                0.0
            };
            amplitude * evaluate_rhythm(gene, samples[sample].time.unwrap() + deviations[sample])
                + age_effects[gene] * ages[sample]
                + batch_effects[gene] * f64::from(is_second_batch(sample))
                + sample_noise(rng)
        },
    );
    (study, deviations)
}

fn compute_false_positive_rate(fit: &Fit) -> f64 {
    compute_mean(fit.genes[RHYTHMIC_COUNT..].iter().map(|gene| gene.rhythmic))
}

fn assert_parameters_are_recovered(model: BayCt) {
    let model = model.covariates(["age", "batch"]).iterations(450).chains(2);
    let replicates: Vec<(Fit, Vec<f64>)> = (0..16)
        .map(|seed| {
            let (study, deviations) = simulate_study(seed);
            (model.clone().seed(seed).fit(&study).unwrap(), deviations)
        })
        .collect();
    let fits = || replicates.iter().map(|(fit, _)| fit);
    // With every rhythmic gene found, an FDR of 0.10 is a false positive rate of 0.028.
    assert!(MeanBounds::new(fits().map(compute_false_positive_rate)).upper < 0.028);
    let powers = fits()
        .map(|fit| compute_mean(fit.genes[..RHYTHMIC_COUNT].iter().map(|gene| gene.rhythmic)));
    assert!(MeanBounds::new(powers).lower > 0.95);
    let sigma = MeanBounds::new(
        fits().map(|fit| compute_mean(fit.genes[RHYTHMIC_COUNT..].iter().map(|gene| gene.sigma))),
    );
    assert!(sigma.lower > 0.95 && sigma.upper < 1.05, "{sigma:?}");
    assert_nominal_coverage(fits().map(|fit| {
        let genes = fit.genes[..RHYTHMIC_COUNT].iter().enumerate();
        compute_mean(
            genes.map(|(index, gene)| gene.peak_time.contains_on_cycle(7.0 * index as f64, 24.0)),
        )
    }));
    assert_nominal_coverage(replicates.iter().map(|(fit, deviations)| {
        compute_mean(
            fit.times
                .iter()
                .zip(deviations)
                .map(|(time, &truth)| time.deviation.contains(truth)),
        )
    }));
}

#[test]
fn clock_gene_model_adjusts_for_covariates() {
    assert_parameters_are_recovered(BayCt::new());
}

#[test]
fn all_genes_model_adjusts_for_covariates() {
    assert_parameters_are_recovered(BayCt::new().time_source(TimeSource::AllGenes));
}

/// Shows that the tests above depend on the adjustment.
#[test]
fn unadjusted_batch_causes_false_positives() {
    let fit_unadjusted = |seed| {
        BayCt::new()
            .fixed_times()
            .fit(&simulate_study(seed).0)
            .unwrap()
    };
    let rates = (0..16).map(|seed| compute_false_positive_rate(&fit_unadjusted(seed)));
    assert!(MeanBounds::new(rates).lower > 0.028);
}

#[test]
fn covariate_confounded_with_recorded_time_is_rejected() {
    let study = transform_samples(&simulate_study(0).0, |_, sample| {
        *sample = sample
            .clone()
            .covariate("light", evaluate_rhythm(0, sample.time.unwrap()));
    });
    assert_matches!(
        BayCt::new().covariates(["light"]).fit(&study),
        Err(Error::Data(circ_cosinor::Error::Confounded { .. }))
    );
}
