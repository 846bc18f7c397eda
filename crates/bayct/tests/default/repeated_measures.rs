//! Studies with several samples per subject in one tissue.

use bayct::{BayCt, Sample, TimeSource};
use circ_mcmc::stream;

use crate::fixtures::{
    MeanBounds, build_gene_names, build_study, compute_mean, evaluate_rhythm, sample_noise,
};

const SUBJECT_COUNT: usize = 24;
const RHYTHMIC_COUNT: usize = 60;
const DEVIATION_SD: f64 = 2.0;

/// Asserts that both models at least halve the error of the recorded times. Each subject is
/// sampled at `time_offsets` from its first time, and has intercepts with `subject_sd`.
fn assert_deviations_are_recovered(time_offsets: &[f64], subject_sd: f64) {
    let compute_error = |model: &BayCt, seed| {
        let rng = &mut stream(seed, 0);
        let genes = build_gene_names(12, 188);
        let deviations = [(); SUBJECT_COUNT].map(|()| DEVIATION_SD * sample_noise(rng));
        let intercepts: Vec<_> = (genes.iter())
            .map(|_| [(); SUBJECT_COUNT].map(|()| subject_sd * sample_noise(rng)))
            .collect();
        let get_subject = |sample: usize| sample / time_offsets.len();
        let get_time =
            |sample: usize| get_subject(sample) as f64 + time_offsets[sample % time_offsets.len()];
        let samples = (0..SUBJECT_COUNT * time_offsets.len())
            .map(|sample| {
                Sample::new(format!("sample{sample:03}"), get_time(sample))
                    .subject(format!("subject{}", get_subject(sample)))
            })
            .collect();
        let study = build_study(&genes, samples, |gene, sample| {
            let (subject, amplitude) = (
                get_subject(sample),
                if gene < RHYTHMIC_COUNT { 2.5 } else { 0.0 },
            );
            amplitude * evaluate_rhythm(gene, get_time(sample) + deviations[subject])
                + intercepts[gene][subject]
                + sample_noise(rng)
        });
        let times = model.fit(&study).unwrap().times;
        let errors: Vec<f64> = (times.iter().enumerate())
            .map(|(sample, time)| time.deviation.estimate - deviations[get_subject(sample)])
            .collect();
        // A shift common to all subjects is not identified by the genes.
        let shift = compute_mean(errors.iter().copied());
        compute_mean(errors.iter().map(|error| (error - shift).powi(2))).sqrt()
    };
    for model in [BayCt::new(), BayCt::new().time_source(TimeSource::AllGenes)] {
        let model = model.iterations(300).chains(2);
        let error = MeanBounds::new((0..8).map(|seed| compute_error(&model, seed)));
        assert!(error.upper < 0.5 * DEVIATION_SD, "{model:?}: {error:?}");
    }
}

/// Fixed subject intercepts would absorb every rhythm in this design.
#[test]
fn deviations_are_recovered_from_three_replicates_at_one_time() {
    assert_deviations_are_recovered(&[0.0; 3], 0.3);
}

/// The subject effects must not be estimated again as latent factors, which would absorb the times.
#[test]
fn deviations_are_recovered_from_two_times_with_large_subject_effects() {
    assert_deviations_are_recovered(&[0.0, 10.0], 1.5);
}
