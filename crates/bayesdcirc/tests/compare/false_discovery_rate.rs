//! The default model's false discovery rate, pooled over independent simulations.

use bayesdcirc::BayesDCirc;
use bayesdcirc::simulate::{Group, Simulation, Truth};

use crate::{Discoveries, NOMINAL_FDR, simulate_and_fit};

/// The false discovery rate that the tests must be able to reject.
const EXCESSIVE_FDR: f64 = 0.10;
/// This many discoveries give a standard error of about 0.003.
const MIN_DISCOVERY_COUNT: usize = 6_000;
/// The fewest repeats from which the standard error is estimated.
const MIN_REPEAT_COUNT: usize = 20;
const MAX_REPEAT_COUNT: usize = 300;

/// Pools `run_repeat(seed)` over consecutive seeds, and asserts that the false discovery
/// proportion is below the midpoint of `NOMINAL_FDR` and `EXCESSIVE_FDR`. It also asserts that
/// the midpoint is at least four standard errors from each, so the test distinguishes them.
pub(crate) fn assert_fdr_is_controlled(run_repeat: impl Fn(u64) -> Discoveries) {
    let (mut repeats, mut total_count) = (Vec::new(), 0);
    while total_count < MIN_DISCOVERY_COUNT || repeats.len() < MIN_REPEAT_COUNT {
        assert!(
            repeats.len() < MAX_REPEAT_COUNT,
            "expected {MIN_DISCOVERY_COUNT} discoveries in {MAX_REPEAT_COUNT} repeats, found {total_count}"
        );
        let discoveries = run_repeat(repeats.len() as u64);
        total_count += discoveries.total_count();
        repeats.push(discoveries);
    }
    let false_count: usize = repeats.iter().map(|repeat| repeat.false_count).sum();
    let fdr = false_count as f64 / total_count as f64;
    // The standard error of a ratio estimator. The repeats are the independent units, because
    // the genes of one repeat share an estimated prior.
    let residual_sum_of_squares: f64 = repeats
        .iter()
        .map(|repeat| (repeat.false_count as f64 - fdr * repeat.total_count() as f64).powi(2))
        .sum();
    let standard_error = residual_sum_of_squares.sqrt() / total_count as f64;
    let margin = (EXCESSIVE_FDR - NOMINAL_FDR) / 2.0;
    let summary = format!(
        "FDR {fdr:.4} ± {standard_error:.4} from {} repeats",
        repeats.len()
    );
    println!("{summary}");
    assert!(4.0 * standard_error < margin, "{summary}");
    assert!(fdr < NOMINAL_FDR + margin, "{summary}");
}

fn build_simulation() -> Simulation {
    Simulation::realistic().genes(4_000).samples(24)
}

fn assert_shape_fdr_is_controlled(simulation: &Simulation) {
    assert_fdr_is_controlled(|seed| {
        let (data, fit) = simulate_and_fit(simulation, &BayesDCirc::new(), seed);
        Discoveries::count_shape_changes(&fit, &data)
    });
}

#[test]
fn shape_fdr_is_controlled_in_the_paper_scenario() {
    assert_shape_fdr_is_controlled(&Simulation::paper(1.0, 0.0, 0.0).genes(3_000));
}

#[test]
fn shape_fdr_is_controlled_with_a_small_noisy_group() {
    let groups = [(36, 0.3), (12, 0.6)].map(|(samples, noise)| Group { samples, noise });
    assert_shape_fdr_is_controlled(&Simulation {
        groups: groups.into(),
        ..build_simulation()
    });
}

#[test]
fn shape_fdr_is_controlled_with_repeated_measures() {
    assert_shape_fdr_is_controlled(&Simulation {
        samples_per_subject: 6,
        ..build_simulation()
    });
}

#[test]
fn shape_fdr_is_controlled_with_missing_values_and_random_times() {
    assert_shape_fdr_is_controlled(&Simulation {
        missing_fraction: 0.1,
        random_times: true,
        ..build_simulation()
    });
}

#[test]
fn shape_fdr_is_controlled_with_covariates() {
    assert_shape_fdr_is_controlled(&Simulation {
        covariates: 2,
        ..build_simulation()
    });
}

#[test]
fn mesor_fdr_is_controlled_with_and_without_repeated_measures() {
    for samples_per_subject in [1, 3] {
        let simulation = Simulation {
            samples_per_subject,
            ..build_simulation()
        };
        assert_fdr_is_controlled(|seed| {
            let (data, fit) = simulate_and_fit(&simulation, &BayesDCirc::new(), seed);
            Discoveries::count(
                fit.genes.iter().map(|gene| gene.mesor.q_value),
                &data,
                Truth::mesor_changed,
            )
        });
    }
}
