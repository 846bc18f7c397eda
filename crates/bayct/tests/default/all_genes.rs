//! The default model with `TimeSource::AllGenes`.

use std::assert_matches;

use bayct::simulate::Simulation;
use bayct::{BayCt, Error, Fit, Sample, Study, TimeSource, Warning};
use circ_mcmc::stream;

use crate::fixtures::{
    MeanBounds, assert_nominal_coverage, build_gene_names, build_samples, build_study,
    compute_mean, evaluate_rhythm, sample_noise,
};

/// Too few genes for latent factors to be estimated, so that the plausibility checks are reached.
const PANEL_SIZE: usize = 28;
const SUBJECT_COUNT: usize = 48;

fn fit_all_genes(study: &Study) -> Result<Fit, Error> {
    BayCt::new()
        .time_source(TimeSource::AllGenes)
        .iterations(450)
        .chains(2)
        .fit(study)
}

fn get_recorded_times(samples: &[Sample]) -> Vec<f64> {
    samples.iter().map(|sample| sample.time.unwrap()).collect()
}

/// Alternately `hours` and −`hours`.
fn alternate_sign(index: usize, hours: f64) -> f64 {
    if index.is_multiple_of(2) {
        hours
    } else {
        -hours
    }
}

#[test]
fn deviations_are_recovered_despite_latent_factors() {
    let simulation = Simulation::single_tissue()
        .genes(600)
        .amplitude(1.2)
        .latent_factors(3, 0.5);
    let (mut errors, mut coverages, mut power_gains) = (Vec::new(), Vec::new(), Vec::new());
    for seed in 0..12 {
        let data = simulation.clone().seed(seed).generate().unwrap();
        let fit = fit_all_genes(&data.study).unwrap();
        assert_matches!(
            fit.warnings[..],
            [Warning::LatentFactors { factors: 3.., .. }]
        );
        let times = fit.times.iter().zip(&data.deviations);
        let squared_errors = times
            .clone()
            .map(|(time, truth)| (time.deviation.estimate - truth).powi(2));
        errors.push(compute_mean(squared_errors).sqrt());
        coverages.push(compute_mean(
            times.map(|(time, &truth)| time.deviation.contains(truth)),
        ));
        let compute_power = |fit: &Fit| {
            let rhythmic_genes = fit
                .genes
                .iter()
                .zip(&data.genes[0])
                .filter(|(_, truth)| truth.rhythmic());
            compute_mean(rhythmic_genes.map(|(gene, _)| gene.rhythmic))
        };
        let fixed_times = BayCt::new().fixed_times().fit(&data.study).unwrap();
        power_gains.push(compute_power(&fit) - compute_power(&fixed_times));
    }
    // The recorded times have a root mean square error of 4 × √0.4 = 2.5 hours.
    assert!(MeanBounds::new(errors).upper < 1.25);
    assert!(MeanBounds::new(power_gains).lower > 0.0);
    assert_nominal_coverage(coverages);
}

#[test]
fn widely_dispersed_deviations_are_rejected() {
    let mut rng = stream(1, 0);
    let samples = build_samples(2 * SUBJECT_COUNT);
    let recorded_times = get_recorded_times(&samples);
    // The deviations are ±2, ±5 and ±8 hours, whose mean cosine is 0.21. The recorded times keep
    // some information, without which a chain can stay in a local mode.
    let study = build_study(&build_gene_names(0, PANEL_SIZE), samples, |gene, sample| {
        let deviation = alternate_sign(sample, [2.0, 5.0, 8.0][sample % 3]);
        4.0 * evaluate_rhythm(gene, recorded_times[sample] + deviation) + sample_noise(&mut rng)
    });
    assert_matches!(
        fit_all_genes(&study),
        Err(Error::ImplausibleTimes { reason }) if reason.starts_with("circular standard deviation")
    );
}

#[test]
fn mislabelling_of_nearly_half_the_samples_is_rejected() {
    let mut rng = stream(2, 0);
    let samples = build_samples(2 * SUBJECT_COUNT);
    let recorded_times = get_recorded_times(&samples);
    // 47% of the labels are 6 hours wrong, so the mean cosine of 0.53 passes the first check.
    let study = build_study(&build_gene_names(0, PANEL_SIZE), samples, |gene, sample| {
        let deviation = if sample % 20 < 9 {
            alternate_sign(sample, 6.0)
        } else {
            0.0
        };
        4.0 * evaluate_rhythm(gene, recorded_times[sample] + deviation) + sample_noise(&mut rng)
    });
    assert_matches!(
        fit_all_genes(&study),
        Err(Error::ImplausibleTimes { reason }) if reason.starts_with("mislabelled samples")
    );
}

#[test]
fn phases_that_contradict_the_core_clock_genes_are_rejected() {
    let mut rng = stream(3, 0);
    let samples = build_samples(SUBJECT_COUNT);
    let recorded_times = get_recorded_times(&samples);
    // Four clock genes follow the recorded times, and the stronger other genes are 3 hours off.
    let study = build_study(
        &build_gene_names(4, PANEL_SIZE - 4),
        samples,
        |gene, sample| {
            let (amplitude, deviation) = if gene < 4 {
                (2.0, 0.0)
            } else {
                (4.0, alternate_sign(sample, 3.0))
            };
            amplitude * evaluate_rhythm(gene, recorded_times[sample] + deviation)
                + sample_noise(&mut rng)
        },
    );
    assert_matches!(
        fit_all_genes(&study),
        Err(Error::ImplausibleTimes { reason }) if reason.starts_with("mean F statistic")
    );
}
