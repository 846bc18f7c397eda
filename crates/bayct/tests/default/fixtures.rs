//! Simulated studies, transformations of them, and Monte Carlo assertions.

use std::f64::consts::TAU;

use bayct::simulate::Simulation;
use bayct::{Expression, Sample, SampleSheet, Study};
use circ_mcmc::Stream;
use rand::RngExt;
use rand_distr::StandardNormal;

/// The standard normal quantile with an upper tail probability of 1e-4.
pub(crate) const CRITICAL_Z: f64 = 3.72;

pub(crate) const CLOCK_GENES: [&str; 12] = [
    "ARNTL", "CIART", "CRY1", "CRY2", "DBP", "NPAS2", "NR1D1", "NR1D2", "PER1", "PER2", "PER3",
    "TEF",
];

/// 400 genes and 40 subjects, a fifth of whom deviate from their recorded time by 3 hours.
pub(crate) fn build_simulation() -> Simulation {
    Simulation::single_tissue()
        .genes(400)
        .subjects(40)
        .amplitude(1.5)
        .time_errors(0.2, 3.0)
        .with_clock_genes()
}

/// A study in which `simulate_value(gene, sample)` gives each value. Both arguments are indices.
pub(crate) fn build_study(
    genes: &[String],
    samples: Vec<Sample>,
    mut simulate_value: impl FnMut(usize, usize) -> f64,
) -> Study {
    let values = (0..genes.len() * samples.len())
        .map(|index| simulate_value(index / samples.len(), index % samples.len()))
        .collect();
    let expression =
        Expression::new(genes, samples.iter().map(|sample| &sample.name), values).unwrap();
    Study::new([expression], &SampleSheet::new(samples).unwrap()).unwrap()
}

/// The first `clock_gene_count` core clock genes, followed by `other_count` other names.
pub(crate) fn build_gene_names(clock_gene_count: usize, other_count: usize) -> Vec<String> {
    (CLOCK_GENES[..clock_gene_count]
        .iter()
        .map(|name| name.to_string()))
    .chain((0..other_count).map(|gene| format!("gene{gene:04}")))
    .collect()
}

/// Samples at evenly spaced times over 24 hours. `Study` sorts samples by name, which keeps this order.
pub(crate) fn build_samples(count: usize) -> Vec<Sample> {
    (0..count)
        .map(|index| {
            Sample::new(
                format!("sample{index:03}"),
                24.0 * index as f64 / count as f64,
            )
        })
        .collect()
}

/// A sinusoid of amplitude 1. Successive genes peak 7 hours apart, so any few cover the cycle.
pub(crate) fn evaluate_rhythm(gene: usize, time: f64) -> f64 {
    (TAU * (time - 7.0 * gene as f64) / 24.0).cos()
}

pub(crate) fn sample_noise(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

/// A copy of `study` in which each sample is modified, given its index.
pub(crate) fn transform_samples(
    study: &Study,
    modify_sample: impl Fn(usize, &mut Sample),
) -> Study {
    let mut samples: Vec<Sample> = study.samples().cloned().collect();
    for (index, sample) in samples.iter_mut().enumerate() {
        modify_sample(index, sample);
    }
    let matrices = study
        .tissues()
        .iter()
        .map(|tissue| tissue.expression().clone());
    Study::new(matrices, &SampleSheet::new(samples).unwrap()).unwrap()
}

/// A copy of `study` in which each matrix is transformed, given its tissue's index.
pub(crate) fn transform_matrices(
    study: &Study,
    mut transform: impl FnMut(usize, &Expression) -> Expression,
) -> Study {
    let matrices: Vec<Expression> = (study.tissues().iter().enumerate())
        .map(|(index, tissue)| transform(index, tissue.expression()))
        .collect();
    Study::new(
        matrices,
        &SampleSheet::new(study.samples().cloned()).unwrap(),
    )
    .unwrap()
}

/// The absolute difference between two times of day, in hours.
pub(crate) fn compute_circular_distance(first: f64, second: f64) -> f64 {
    ((first - second + 12.0).rem_euclid(24.0) - 12.0).abs()
}

pub(crate) fn compute_mean(values: impl IntoIterator<Item = impl Into<f64>>) -> f64 {
    let values: Vec<f64> = values.into_iter().map(Into::into).collect();
    values.iter().sum::<f64>() / values.len() as f64
}

/// One-sided confidence bounds, each at the level of [`CRITICAL_Z`], for the expectation of
/// independent replicates.
#[derive(Debug)]
pub(crate) struct MeanBounds {
    pub lower: f64,
    pub upper: f64,
}

impl MeanBounds {
    pub(crate) fn new(replicates: impl IntoIterator<Item = f64>) -> Self {
        let replicates: Vec<f64> = replicates.into_iter().collect();
        let mean = compute_mean(replicates.iter().copied());
        let variance = compute_mean(replicates.iter().map(|value| (value - mean).powi(2)));
        let margin = CRITICAL_Z * (variance / (replicates.len() - 1) as f64).sqrt();
        Self {
            lower: mean - margin,
            upper: mean + margin,
        }
    }
}

/// Asserts that the replicates' coverages are consistent with at least 95%, and exclude 85%.
#[track_caller]
pub(crate) fn assert_nominal_coverage(coverages: impl IntoIterator<Item = f64>) {
    let bounds = MeanBounds::new(coverages);
    assert!(
        bounds.lower > 0.85 && bounds.upper >= 0.95,
        "coverage: {bounds:?}"
    );
}
