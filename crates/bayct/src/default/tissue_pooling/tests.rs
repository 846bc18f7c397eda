//! The pooled posterior against enumeration of all rhythm patterns, with fine quadrature over the
//! canonical phase and over each tissue's peak.

use std::f64::consts::TAU;

use circ_dist::{bessel, circular};

use super::*;

const QUADRATURE_SIZE: usize = 360;

/// One tissue's data: a Bayes factor, and a von Mises likelihood of its peak.
#[derive(Clone, Copy)]
struct Observation {
    ln_bayes_factor: f64,
    peak: f64,
    peak_concentration: f64,
}

struct ExactPosterior {
    probabilities: Vec<f64>,
    canonical_phase: f64,
    /// By quadrature node, given a rhythm in at least one tissue.
    phase_probabilities: Vec<f64>,
    mean_concentration: f64,
}

fn build_prior(tissue_count: usize) -> PoolingPrior {
    let weights = (0..COMPONENT_COUNT).map(|component| 1.0 + (7 * component % 5) as f64);
    let total: f64 = weights.clone().sum();
    PoolingPrior {
        rhythm_probabilities: (0..tissue_count)
            .map(|tissue| {
                CLASS_LN_ODDS.map(|ln_odds| logistic(ln_odds - 0.7 * (tissue % 3) as f64))
            })
            .collect(),
        weights: weights.map(|weight| weight / total).collect(),
    }
}

fn build_evidence(observations: &[Observation], tempering_exponent: f64) -> Vec<TissueEvidence> {
    let convert_observation = |(tissue, observation): (usize, &Observation)| {
        let peak = PeakPosterior {
            direction: observation.peak,
            mean_resultant_length: bessel::ratio(observation.peak_concentration),
        };
        TissueEvidence::new(
            tissue,
            observation.ln_bayes_factor,
            peak,
            tempering_exponent,
        )
    };
    observations
        .iter()
        .enumerate()
        .map(convert_observation)
        .collect()
}

fn build_observations(values: &[(f64, f64, f64)]) -> Vec<Observation> {
    (values.iter())
        .map(|&(ln_bayes_factor, peak, peak_concentration)| Observation {
            ln_bayes_factor,
            peak,
            peak_concentration,
        })
        .collect()
}

fn compute_node(index: usize) -> f64 {
    TAU * index as f64 / QUADRATURE_SIZE as f64
}

/// A von Mises density at the nodes, with mean 1.
fn tabulate_density(mode: f64, concentration: f64) -> Vec<f64> {
    let kernel =
        (0..QUADRATURE_SIZE).map(|node| (concentration * (compute_node(node) - mode).cos()).exp());
    let mean = kernel.clone().sum::<f64>() / QUADRATURE_SIZE as f64;
    kernel.map(|value| value / mean).collect()
}

fn enumerate_posterior(prior: &PoolingPrior, observations: &[Observation]) -> ExactPosterior {
    let (mut total, mut concentration_sum) = (0.0, 0.0);
    let mut rhythmic_masses = vec![0.0; observations.len()];
    let mut phase_masses = vec![0.0; QUADRATURE_SIZE];
    let peak_likelihoods: Vec<Vec<f64>> = (observations.iter())
        .map(|observation| tabulate_density(observation.peak, observation.peak_concentration))
        .collect();
    for (index, concentration) in PEAK_CONCENTRATIONS.into_iter().enumerate() {
        for (node, phase_mass) in phase_masses.iter_mut().enumerate() {
            let peak_prior = tabulate_density(compute_node(node), concentration);
            let bayes_factors: Vec<f64> = std::iter::zip(observations, &peak_likelihoods)
                .map(|(observation, likelihood)| {
                    observation.ln_bayes_factor.exp() * dot(likelihood, &peak_prior)
                        / QUADRATURE_SIZE as f64
                })
                .collect();
            for class in 0..CLASS_LN_ODDS.len() {
                for pattern in 0..1_usize << observations.len() {
                    let is_rhythmic = |tissue: usize| pattern >> tissue & 1 == 1;
                    let mut mass = prior.weights[class * PEAK_CONCENTRATIONS.len() + index];
                    for (tissue, bayes_factor) in bayes_factors.iter().enumerate() {
                        let probability = prior.rhythm_probabilities[tissue][class];
                        mass *= if is_rhythmic(tissue) {
                            probability * bayes_factor
                        } else {
                            1.0 - probability
                        };
                    }
                    total += mass;
                    for tissue in (0..observations.len()).filter(|&tissue| is_rhythmic(tissue)) {
                        rhythmic_masses[tissue] += mass;
                    }
                    if pattern > 0 {
                        *phase_mass += mass;
                        concentration_sum += mass * concentration;
                    }
                }
            }
        }
    }
    let any_rhythm_mass: f64 = phase_masses.iter().sum();
    let mut resultant = Resultant::default();
    for (node, &mass) in phase_masses.iter().enumerate() {
        resultant.add_weighted(compute_node(node), mass);
    }
    ExactPosterior {
        probabilities: rhythmic_masses.iter().map(|mass| mass / total).collect(),
        canonical_phase: resultant.direction().unwrap(),
        phase_probabilities: phase_masses
            .iter()
            .map(|mass| mass / any_rhythm_mass)
            .collect(),
        mean_concentration: concentration_sum / any_rhythm_mass,
    }
}

/// The tolerances allow for the model's von Mises approximation to a convolution, whose
/// concentration is accurate to within 7%.
#[test]
fn pooled_posterior_matches_enumeration() {
    let cases = [
        // Weak evidence that agrees with two strong tissues, and that is opposite to them.
        [(9.0, 1.0, 30.0), (7.0, 1.2, 20.0), (0.0, 0.9, 4.0)],
        [(9.0, 1.0, 30.0), (7.0, 1.2, 20.0), (0.0, 4.1, 4.0)],
        // Moderate evidence on both sides of phase 0.
        [(1.0, 6.1, 6.0), (1.5, 0.3, 8.0), (0.5, 0.1, 5.0)],
        // A rhythm in one tissue only.
        [(5.0, 3.0, 15.0), (-2.5, 5.0, 0.5), (-2.0, 0.5, 1.0)],
    ];
    let prior = build_prior(3);
    for case in cases {
        let observations = build_observations(&case);
        let expected = enumerate_posterior(&prior, &observations);
        let mut evidence = build_evidence(&observations, 1.0);
        for (tissue, probability) in prior.compute_probabilities(&evidence) {
            let expected = expected.probabilities[tissue];
            assert!(
                (probability - expected).abs() < 0.02,
                "{case:?}: expected {expected}, found {probability}"
            );
        }
        let canonical = prior.estimate_canonical_phase(&mut evidence, 0.0);
        let covered_mass: f64 = (0..QUADRATURE_SIZE)
            .filter(|&node| canonical.peak.contains_on_cycle(compute_node(node), TAU))
            .map(|node| expected.phase_probabilities[node])
            .sum();
        assert!(
            circular::difference(canonical.peak.estimate, expected.canonical_phase).abs() < 0.02,
            "{case:?}"
        );
        assert!(
            (covered_mass - 0.95).abs() < 0.015,
            "{case:?}: {covered_mass}"
        );
        assert!(
            (canonical.concentration / expected.mean_concentration - 1.0).abs() < 0.07,
            "{case:?}"
        );
    }
}

#[test]
fn exponent_of_zero_gives_the_single_tissue_probabilities() {
    let prior = build_prior(3);
    let observations = build_observations(&[(9.0, 1.0, 30.0), (-1.0, 1.2, 2.0), (0.5, 0.9, 4.0)]);
    for (tissue, probability) in prior.compute_probabilities(&build_evidence(&observations, 0.0)) {
        let prior_probability: f64 = (prior.weights.chunks(PEAK_CONCENTRATIONS.len()))
            .zip(prior.rhythm_probabilities[tissue])
            .map(|(weights, probability)| probability * vector::sum(weights))
            .sum();
        let odds = observations[tissue].ln_bayes_factor.exp() * prior_probability
            / (1.0 - prior_probability);
        assert!((probability - odds / (1.0 + odds)).abs() < 1e-9);
    }
}

#[test]
fn product_over_many_tissues_does_not_overflow() {
    let observations = build_observations(&[(80.0, 2.0, 200.0); 400]);
    let (prior, mut evidence) = (build_prior(400), build_evidence(&observations, 1.0));
    let probabilities = prior.compute_probabilities(&evidence);
    assert!(
        probabilities
            .iter()
            .all(|&(_, probability)| probability > 0.999)
    );
    let canonical = prior.estimate_canonical_phase(&mut evidence, 0.0);
    assert!((canonical.peak.estimate - 2.0).abs() < crate::phase::GRID_SPACING);
}

#[test]
fn tissue_offset_reproduces_the_rhythmic_proportion() {
    let class_weights = [0.6, 0.1, 0.1, 0.1, 0.1];
    for proportion in [1e-5, 0.2, 0.999] {
        let probabilities = match_rhythmic_proportion(&class_weights, proportion);
        assert!((dot(&probabilities, &class_weights) / proportion - 1.0).abs() < 1e-8);
    }
}
