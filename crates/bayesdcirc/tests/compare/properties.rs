//! Invariants and symmetries that hold for every data set, tested on random designs.

use approx::assert_abs_diff_eq;
use bayesdcirc::simulate::{Group, Simulation};
use bayesdcirc::{
    BayesDCirc, Category, Expression, Fit, GeneResult, Interval, SampleSheet, Status, Study,
    Warning,
};
use circ_cosinor::Period;
use proptest::prelude::*;
use rand::seq::SliceRandom;

use crate::{transform_samples, transform_values};

/// The allowance for rounding error between two fits that are mathematically equal.
const TOLERANCE: f64 = 1e-6;

/// A simulated study, and a model that supports it.
#[derive(Clone, Debug)]
struct Case {
    simulation: Simulation,
    model: BayesDCirc,
}

impl Case {
    fn generate_study(&self) -> Study {
        self.simulation.generate().unwrap().study
    }
}

fn generate_simulation(max_group_count: usize) -> impl Strategy<Value = Simulation> {
    let group = (14..28_usize, 0.1..0.5).prop_map(|(samples, noise)| Group { samples, noise });
    let design = (
        prop::collection::vec(group, 2..=max_group_count),
        any::<bool>(),
        prop::sample::select(vec![1, 2, 4]),
        prop::sample::select(vec![0.0, 0.1]),
        any::<u64>(),
    );
    design.prop_map(
        |(groups, random_times, samples_per_subject, missing_fraction, seed)| Simulation {
            groups,
            random_times,
            samples_per_subject,
            missing_fraction,
            changed_fraction: 0.3,
            ..Simulation::realistic().genes(60).seed(seed)
        },
    )
}

fn generate_default_case(max_group_count: usize) -> impl Strategy<Value = Case> {
    (generate_simulation(max_group_count), 0..=1_usize).prop_map(|(simulation, covariates)| Case {
        simulation: Simulation {
            covariates,
            ..simulation
        },
        model: BayesDCirc::new().covariates(vec!["x1"; covariates]),
    })
}

fn generate_published_case() -> impl Strategy<Value = Case> {
    generate_simulation(2).prop_map(|simulation| Case {
        simulation,
        model: BayesDCirc::published().iterations(200).chains(2),
    })
}

fn generate_any_case() -> impl Strategy<Value = Case> {
    prop_oneof![2 => generate_default_case(4), 1 => generate_published_case()]
}

/// The pairs of fitted genes, after asserting that the two fits agree on every status.
fn zip_fitted_genes<'a>(first: &'a Fit, second: &'a Fit) -> Vec<(&'a GeneResult, &'a GeneResult)> {
    let list_statuses = |fit: &Fit| fit.genes.iter().map(|gene| gene.status).collect::<Vec<_>>();
    assert_eq!(list_statuses(first), list_statuses(second));
    let pairs: Vec<_> = first
        .genes
        .iter()
        .zip(&second.genes)
        .filter(|(gene, _)| gene.status == Status::Ok)
        .collect();
    assert!(
        2 * pairs.len() > first.genes.len(),
        "expected most genes to be fitted"
    );
    pairs
}

fn assert_equal_probabilities(found: &GeneResult, expected: &GeneResult) {
    assert_abs_diff_eq!(
        found.prob_any_group,
        expected.prob_any_group,
        epsilon = TOLERANCE
    );
    let list_tests = |gene: &GeneResult| [gene.shape, gene.mesor, gene.amplitude, gene.phase];
    for (found, expected) in list_tests(found).into_iter().zip(list_tests(expected)) {
        assert_eq!(found.probability.is_nan(), expected.probability.is_nan());
        if !expected.probability.is_nan() {
            assert_abs_diff_eq!(found.probability, expected.probability, epsilon = TOLERANCE);
        }
    }
}

/// Asserts that `found` is `factor` × `original`. A negative factor exchanges the limits.
fn assert_scaled(found: Interval, original: Interval, factor: f64) {
    let (lower, upper) = if factor > 0.0 {
        (original.lower, original.upper)
    } else {
        (original.upper, original.lower)
    };
    for (found, expected) in [
        (found.estimate, original.estimate),
        (found.lower, lower),
        (found.upper, upper),
    ] {
        assert_abs_diff_eq!(
            found / factor,
            expected,
            epsilon = TOLERANCE * (1.0 + expected.abs())
        );
    }
}

fn assert_negated_changes(swapped: &GeneResult, original: &GeneResult) {
    assert_scaled(swapped.mesor_change, original.mesor_change, -1.0);
    assert_scaled(swapped.amplitude_change, original.amplitude_change, -1.0);
    assert_scaled(swapped.peak_shift, original.peak_shift, -1.0);
}

fn assert_valid_result(gene: &GeneResult) {
    let is_probability = |value: f64| (0.0..=1.0).contains(&value);
    assert!(is_probability(gene.prob_any_group), "{gene:?}");
    // The published model has no separate tests of amplitude and phase.
    let components = [gene.amplitude, gene.phase]
        .into_iter()
        .filter(|test| !test.probability.is_nan());
    for test in components.clone().chain([gene.shape, gene.mesor]) {
        assert!(
            is_probability(test.probability) && is_probability(test.q_value),
            "{gene:?}"
        );
        assert!(
            test.q_value <= 1.0 - test.probability + TOLERANCE,
            "{gene:?}"
        );
        assert_eq!(test.called, test.q_value <= 0.05 && test.probability > 0.5);
    }
    assert!(
        components
            .into_iter()
            .all(|test| test.probability <= gene.shape.probability),
        "{gene:?}"
    );
    for Interval {
        estimate,
        lower,
        upper,
    } in [gene.mesor_change, gene.amplitude_change, gene.peak_shift]
    {
        assert!(
            lower < estimate && estimate < upper && (upper - lower).is_finite(),
            "{gene:?}"
        );
    }
    assert!(
        gene.peak_shift.estimate.abs() <= 12.0
            && gene.peak_shift.upper - gene.peak_shift.lower < 24.0
    );
    for rhythm in gene.rhythms {
        assert!(
            rhythm.amplitude >= 0.0 && (0.0..24.0).contains(&rhythm.peak_time),
            "{gene:?}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24,
        max_shrink_iters: 50,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn probabilities_are_in_range_and_intervals_are_ordered(case in generate_any_case()) {
        let fit = case.model.fit(&case.generate_study()).unwrap();
        prop_assert!(!fit.warnings.contains(&Warning::PriorNotConverged));
        prop_assert!(!fit.warnings.contains(&Warning::ModeSearchNotConverged));
        for (gene, _) in zip_fitted_genes(&fit, &fit) {
            assert_valid_result(gene);
        }
    }

    /// The published model's priors depend on the unit, so this holds for the default only.
    #[test]
    fn results_are_equivariant_to_the_unit_of_expression(
        case in generate_default_case(4),
        ln_scale in -7.0..7.0_f64,
        offset in -20.0..20.0,
    ) {
        let (study, scale) = (case.generate_study(), ln_scale.exp());
        let original = case.model.fit(&study).unwrap();
        let rescaled = case.model.fit(&transform_values(&study, |_, _, value| scale * (value + offset))).unwrap();
        for (rescaled, original) in zip_fitted_genes(&rescaled, &original) {
            assert_equal_probabilities(rescaled, original);
            assert_scaled(rescaled.mesor_change, original.mesor_change, scale);
            assert_scaled(rescaled.amplitude_change, original.amplitude_change, scale);
            assert_scaled(rescaled.peak_shift, original.peak_shift, 1.0);
        }
    }

    #[test]
    fn results_are_equivariant_to_the_unit_and_origin_of_time(
        case in generate_default_case(4),
        scale in 0.01..100.0,
        offset in -48.0..48.0,
    ) {
        let study = case.generate_study();
        let original = case.model.fit(&study).unwrap();
        let study = transform_samples(&study, |sample| sample.time = sample.time.map(|time| scale * (time + offset)));
        let rescaled = case.model.period(scale * 24.0).fit(&study).unwrap();
        for (rescaled, original) in zip_fitted_genes(&rescaled, &original) {
            assert_equal_probabilities(rescaled, original);
            assert_scaled(rescaled.mesor_change, original.mesor_change, 1.0);
            assert_scaled(rescaled.amplitude_change, original.amplitude_change, 1.0);
            assert_scaled(rescaled.peak_shift, original.peak_shift, scale);
            let shift = rescaled.rhythms[0].peak_time / scale - original.rhythms[0].peak_time;
            assert_abs_diff_eq!(Period::DAY.difference(shift, offset), 0.0, epsilon = TOLERANCE);
        }
    }

    #[test]
    fn results_do_not_depend_on_the_order_of_genes_or_samples(case in generate_any_case(), seed: u64) {
        let study = case.generate_study();
        let matrix = study.tissues()[0].expression();
        let mut rng = circ_mcmc::stream(seed, 0);
        let [rows, columns, sheet_rows] = [matrix.genes(), matrix.samples(), matrix.samples()].map(|names| {
            let mut order = Vec::from_iter(0..names.len());
            order.shuffle(&mut rng);
            order
        });
        let permuted_matrix = Expression::new(
            rows.iter().map(|&row| &matrix.genes()[row]),
            columns.iter().map(|&column| &matrix.samples()[column]),
            rows.iter().flat_map(|&row| columns.iter().map(move |&column| matrix.row(row)[column])).collect(),
        );
        let sheet = SampleSheet::new(sheet_rows.iter().map(|&row| study.tissues()[0].samples()[row].clone()));
        let permuted_study = Study::new([permuted_matrix.unwrap()], &sheet.unwrap()).unwrap();

        let original = case.model.fit(&study).unwrap();
        let mut permuted = case.model.fit(&permuted_study).unwrap();
        permuted.genes.sort_by_key(|gene| (gene.group.clone(), gene.gene.clone()));
        for (permuted, original) in zip_fitted_genes(&permuted, &original) {
            assert_equal_probabilities(permuted, original);
            assert_scaled(permuted.mesor_change, original.mesor_change, 1.0);
            assert_scaled(permuted.amplitude_change, original.amplitude_change, 1.0);
            assert_scaled(permuted.peak_shift, original.peak_shift, 1.0);
        }
    }

    #[test]
    fn swapping_the_reference_negates_changes_and_preserves_probabilities(case in generate_default_case(2)) {
        let study = case.generate_study();
        let original = case.model.fit(&study).unwrap();
        let swapped = case.model.reference("treated").fit(&study).unwrap();
        for (swapped, original) in zip_fitted_genes(&swapped, &original) {
            assert_equal_probabilities(swapped, original);
            assert_negated_changes(swapped, original);
            let expected = match original.category {
                Category::Gain => Category::Loss,
                Category::Loss => Category::Gain,
                other => other,
            };
            prop_assert_eq!(swapped.category, expected);
        }
    }

    /// The published model's prior is not symmetric in the groups, so its probabilities differ.
    #[test]
    fn swapping_the_reference_negates_changes_in_the_published_model(case in generate_published_case()) {
        let study = case.generate_study();
        let original = case.model.fit(&study).unwrap();
        let swapped = case.model.reference("treated").fit(&study).unwrap();
        for (swapped, original) in zip_fitted_genes(&swapped, &original) {
            assert_negated_changes(swapped, original);
        }
    }
}
