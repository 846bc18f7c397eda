//! Calibration of q-values from `test_effects`, pooled over independent simulations.

use approx::assert_abs_diff_eq;
use circ_cosinor::empirical_bayes::{EffectTest, Hypothesis, test_effects};
use circ_cosinor::{Residual, adjust_p_values, q_values};
use circ_mcmc::{Stream, stream};
use rand::RngExt;

use crate::{sample_chi_square, sample_normal};

/// Tests genes whose true standardised effects have the norms `effects`. Their variances and
/// degrees of freedom differ.
fn simulate_and_test(
    rng: &mut Stream,
    dimension: usize,
    effects: &[f64],
    dfs: &[f64],
) -> EffectTest {
    let simulate_gene = |(effect, &df): (&f64, &f64)| {
        let variance = 8.0 / sample_chi_square(rng, 8.0);
        let residual = Residual {
            rss: variance * sample_chi_square(rng, df),
            df,
            mean: 0.0,
        };
        let first_axis = (effect + sample_normal(rng)).powi(2);
        let other_axes: f64 = (1..dimension).map(|_| sample_normal(rng).powi(2)).sum();
        (residual, variance * (first_axis + other_axes))
    };
    let (residuals, explained): (Vec<_>, Vec<_>) = effects
        .iter()
        .zip(dfs.iter().cycle())
        .map(simulate_gene)
        .unzip();
    let [test] = test_effects(&residuals, 1.0, [Hypothesis::new(dimension, explained)]).tests;
    assert!(test.evidence.is_converged());
    test
}

/// Twenty repeats give over 10,000 discoveries, for a standard error of at most 0.003 in each
/// false discovery proportion. The tolerance is five standard errors, so the accepted ranges
/// at the nominal levels 0.05 and 0.10 are disjoint.
#[test]
fn false_discovery_proportion_matches_the_nominal_level() {
    const REPEAT_COUNT: u64 = 20;
    for dimension in [1, 2, 6] {
        let (mut pooled, mut mean_proportion) = (Vec::new(), 0.0);
        for repeat in 0..REPEAT_COUNT {
            let mut rng = stream(dimension as u64, repeat);
            let effects: Vec<f64> = (0..5_000)
                .map(|gene| {
                    if gene % 5 == 0 {
                        rng.random_range(2.0..7.0)
                    } else {
                        0.0
                    }
                })
                .collect();
            let test = simulate_and_test(&mut rng, dimension, &effects, &[4.0, 9.0, 17.5, 40.0]);
            mean_proportion += test.evidence.non_null_proportion() / REPEAT_COUNT as f64;
            pooled.extend(q_values(&test.probabilities).into_iter().zip(effects));
        }
        assert_abs_diff_eq!(mean_proportion, 0.2, epsilon = 0.03);
        for nominal_level in [0.05, 0.10] {
            let discoveries = pooled
                .iter()
                .filter(|(q_value, _)| *q_value <= nominal_level);
            let discovery_count = discoveries.clone().count() as f64;
            let false_count = discoveries.filter(|(_, effect)| *effect == 0.0).count() as f64;
            println!(
                "dimension {dimension}, level {nominal_level}: {false_count} of {discovery_count}"
            );
            assert!(discovery_count > 10_000.0);
            assert_abs_diff_eq!(
                false_count / discovery_count,
                nominal_level,
                epsilon = 0.012
            );
        }
    }
}

/// With no true effect, the FDR is the probability of any discovery. In 600 repeats a true FDR
/// of 0.10 would exceed the limit of 0.05 by four standard errors.
#[test]
fn fdr_is_controlled_under_the_global_null() {
    const REPEAT_COUNT: u64 = 600;
    let has_discovery = |repeat: &u64| {
        let test = simulate_and_test(&mut stream(0, *repeat), 2, &[0.0; 1_000], &[20.0]);
        q_values(&test.probabilities)
            .iter()
            .any(|q_value| *q_value <= 0.05)
    };
    let fdr = (0..REPEAT_COUNT).filter(has_discovery).count() as f64 / REPEAT_COUNT as f64;
    println!("FDR {fdr}");
    assert!(fdr <= 0.05);
}

#[test]
fn tied_genes_have_equal_q_values() {
    assert_eq!(
        q_values(&[0.75, 1.0, 0.75, 0.0]),
        [0.5 / 3.0, 0.0, 0.5 / 3.0, 0.375]
    );
}

#[test]
fn adjusted_p_values_are_monotone() {
    assert_eq!(
        adjust_p_values(&[0.25, 0.375, 0.0625, 0.5]),
        [0.5, 0.5, 0.25, 0.5]
    );
}
