//! Pooling across tissues, against the parameters of a simulation.

use bayct::simulate::{Simulated, Simulation};
use bayct::{BayCt, Fit, Sample, SampleSheet, Study};
use circ_mcmc::stream;

use crate::fixtures::{
    MeanBounds, assert_nominal_coverage, build_gene_names, build_samples, build_study,
    compute_mean, evaluate_rhythm, sample_noise,
};

const GENE_COUNT: usize = 700;

fn build_simulation() -> Simulation {
    Simulation::three_tissues()
        .genes(GENE_COUNT)
        .time_errors(0.0, 0.0)
}

fn fit_study(study: &Study) -> Fit {
    BayCt::new().fixed_times().fit(study).unwrap()
}

fn fit_first_tissue(study: &Study) -> Fit {
    let sheet = SampleSheet::new(study.samples().cloned()).unwrap();
    fit_study(&Study::new([study.tissues()[0].expression().clone()], &sheet).unwrap())
}

fn fit_replicates(simulation: Simulation) -> Vec<(Simulated, Fit)> {
    let fit_replicate = |seed| {
        let data = simulation.clone().seed(seed).generate().unwrap();
        let fit = fit_study(&data.study);
        (data, fit)
    };
    (0..16).map(fit_replicate).collect()
}

#[test]
fn pooling_gives_calibrated_high_probabilities_and_a_lower_brier_score() {
    let replicates = fit_replicates(build_simulation().amplitude(1.0));
    // Lower probabilities are biased upwards with or without pooling; `docs/bayct.md` has the figures.
    let bias = MeanBounds::new(replicates.iter().map(|(data, fit)| {
        let errors = (fit.genes.iter().zip(data.genes.iter().flatten()))
            .filter(|(gene, _)| gene.prob_rhythmic > 0.8)
            .map(|(gene, truth)| gene.prob_rhythmic - f64::from(truth.rhythmic()));
        compute_mean(errors)
    }));
    assert!(-0.025 < bias.lower && bias.upper < 0.025, "{bias:?}");
    let brier_score_gains = replicates.iter().map(|(data, pooled)| {
        let compute_brier_score =
            |fit: &Fit| {
                let genes = fit.genes.iter().zip(&data.genes[0]);
                compute_mean(genes.map(|(gene, truth)| {
                    (gene.prob_rhythmic - f64::from(truth.rhythmic())).powi(2)
                }))
            };
        compute_brier_score(&fit_first_tissue(&data.study)) - compute_brier_score(pooled)
    });
    assert!(MeanBounds::new(brier_score_gains).lower > 0.0);
}

#[test]
fn canonical_intervals_cover_the_common_peak() {
    let replicates = fit_replicates(build_simulation().amplitude(1.5));
    assert_nominal_coverage(replicates.iter().map(|(data, fit)| {
        let rhythmic_genes =
            (0..GENE_COUNT).filter(|&gene| data.genes.iter().any(|tissue| tissue[gene].rhythmic()));
        compute_mean(rhythmic_genes.map(|gene| {
            let canonical = fit.genes[gene].canonical.unwrap();
            canonical
                .peak_time
                .contains_on_cycle(data.genes[0][gene].peak_time, 24.0)
        }))
    }));
}

#[test]
fn peak_offsets_recover_the_phase_step_between_tissues() {
    let replicates = fit_replicates(build_simulation().amplitude(2.0).phase_step(2.0));
    for (tissue, expected) in [-2.0, 0.0, 2.0].into_iter().enumerate() {
        let offset = MeanBounds::new(replicates.iter().map(|(data, fit)| {
            let common_genes = (0..GENE_COUNT)
                .filter(|&gene| data.genes.iter().all(|tissue| tissue[gene].rhythmic()));
            compute_mean(common_genes.map(|gene| {
                fit.genes[tissue * GENE_COUNT + gene]
                    .canonical
                    .unwrap()
                    .peak_offset
            }))
        }));
        assert!(
            (offset.lower..offset.upper).contains(&expected),
            "expected {expected}, found {offset:?}"
        );
    }
}

#[test]
fn duplicate_of_a_tissue_adds_no_evidence() {
    let mut rng = stream(1, 0);
    let subjects = build_samples(30);
    let values: Vec<Vec<f64>> = (0..GENE_COUNT)
        .map(|gene| {
            let amplitude = if gene < GENE_COUNT / 5 { 1.0 } else { 0.0 };
            (subjects.iter())
                .map(|subject| {
                    amplitude * evaluate_rhythm(gene, subject.time.unwrap())
                        + sample_noise(&mut rng)
                })
                .collect()
        })
        .collect();
    let samples: Vec<Sample> = ["original", "duplicate"]
        .into_iter()
        .flat_map(|tissue| {
            subjects.iter().map(move |subject| {
                Sample::new(format!("{tissue}_{}", subject.name), subject.time)
                    .subject(&subject.name)
                    .tissue(tissue)
            })
        })
        .collect();
    let study = build_study(&build_gene_names(0, GENE_COUNT), samples, |gene, sample| {
        values[gene][sample % subjects.len()]
    });
    for (single, pooled) in fit_first_tissue(&study)
        .genes
        .iter()
        .zip(&fit_study(&study).genes)
    {
        assert!(
            (single.prob_rhythmic - pooled.prob_rhythmic).abs() < 1e-6,
            "{single:?} {pooled:?}"
        );
    }
}
