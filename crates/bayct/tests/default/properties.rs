//! Properties that hold for any study and any source of times.

use bayct::simulate::Simulation;
use bayct::{BayCt, ClockGenes, Error, Expression, Fit, Interval, Status, Study, TimeSource};
use circ_mcmc::stream;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::seq::SliceRandom;

use crate::fixtures::{compute_circular_distance, transform_matrices};

/// Allows for rounding errors that iterative estimation of the priors amplifies.
const TOLERANCE: f64 = 1e-5;

prop_compose! {
    fn generate_simulation()(
        seed in any::<u64>(),
        gene_count in 12..80_usize,
        subject_count in 10..30_usize,
        tissue_count in 1..=3_usize,
        amplitude in 0.0..3.0_f64,
        error_fraction in 0.0..0.4_f64,
        missing_fraction in prop_oneof![Just(0.0), 0.0..0.3_f64],
        factor_count in 0..=2_usize,
    ) -> Simulation {
        Simulation::single_tissue()
            .seed(seed)
            .genes(gene_count)
            .subjects(subject_count)
            .tissues(tissue_count)
            .amplitude(amplitude)
            .time_errors(error_fraction, 3.0)
            .missing(missing_fraction)
            .latent_factors(factor_count, 0.5)
            .with_clock_genes()
    }
}

fn generate_time_source() -> impl Strategy<Value = TimeSource> {
    prop_oneof![
        Just(TimeSource::ClockGenes(ClockGenes::default())),
        Just(TimeSource::AllGenes),
        Just(TimeSource::Recorded),
    ]
}

/// Rejects the case if the times are implausible, which is a valid outcome with no result to check.
fn fit_study(study: &Study, time_source: &TimeSource) -> Result<Fit, TestCaseError> {
    let model = BayCt::new()
        .time_source(time_source.clone())
        .iterations(90)
        .chains(2);
    model.fit(study).map_err(|error| match error {
        Error::ImplausibleTimes { reason } => TestCaseError::reject(reason),
        error => TestCaseError::fail(error.to_string()),
    })
}

fn is_ordered(interval: Interval) -> bool {
    interval.lower <= interval.estimate && interval.estimate <= interval.upper
}

fn is_ordered_time_of_day(interval: Interval) -> bool {
    [interval.lower, interval.estimate, interval.upper]
        .iter()
        .all(|time| (0.0..24.0).contains(time))
        && interval.contains_on_cycle(interval.estimate, 24.0)
}

/// Asserts that `transformed` is `original` for data whose values are `scale` × value + `offset`.
fn assert_equivalent(
    original: &Fit,
    transformed: &Fit,
    scale: f64,
    offset: f64,
) -> Result<(), TestCaseError> {
    prop_assert_eq!(&original.warnings, &transformed.warnings);
    for gene in &original.genes {
        let other = transformed
            .gene(&gene.gene)
            .find(|other| other.tissue == gene.tissue)
            .unwrap();
        prop_assert_eq!(gene.status, other.status);
        if gene.status == Status::Ok {
            let differences = [
                gene.prob_rhythmic - other.prob_rhythmic,
                gene.q_value - other.q_value,
                gene.mesor - (other.mesor - offset) / scale,
                gene.amplitude.estimate - other.amplitude.estimate / scale,
                gene.sigma - other.sigma / scale,
                compute_circular_distance(gene.peak_time.estimate, other.peak_time.estimate),
            ];
            prop_assert!(
                differences
                    .iter()
                    .all(|difference| difference.abs() < TOLERANCE),
                "{gene:?} {other:?}"
            );
        }
    }
    for (time, other) in original.times.iter().zip(&transformed.times) {
        let distance =
            compute_circular_distance(time.molecular_time.estimate, other.molecular_time.estimate);
        prop_assert!(distance < TOLERANCE, "{time:?} {other:?}");
    }
    Ok(())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        max_shrink_iters: 100,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn probabilities_are_in_range_and_intervals_are_ordered(
        simulation in generate_simulation(),
        time_source in generate_time_source(),
    ) {
        let study = simulation.generate()?.study;
        let fit = fit_study(&study, &time_source)?;
        for gene in &fit.genes {
            if gene.status != Status::Ok {
                prop_assert!(gene.prob_rhythmic.is_nan() && !gene.rhythmic, "{gene:?}");
                continue;
            }
            prop_assert!((0.0..=1.0).contains(&gene.prob_rhythmic), "{gene:?}");
            prop_assert!((0.0..=1.0 - gene.prob_rhythmic + 1e-12).contains(&gene.q_value), "{gene:?}");
            prop_assert_eq!(gene.rhythmic, gene.q_value <= 0.05 && gene.prob_rhythmic > 0.5);
            prop_assert!(gene.amplitude.lower >= 0.0 && is_ordered(gene.amplitude), "{gene:?}");
            prop_assert!(gene.sigma > 0.0 && is_ordered_time_of_day(gene.peak_time), "{gene:?}");
            prop_assert_eq!(gene.canonical.is_some(), study.tissues().len() > 1);
            if let Some(canonical) = gene.canonical {
                prop_assert!(is_ordered_time_of_day(canonical.peak_time), "{gene:?}");
                prop_assert!(canonical.peak_offset.abs() <= 12.0 && canonical.concentration > 0.0, "{gene:?}");
            }
        }
        for time in &fit.times {
            prop_assert!(is_ordered_time_of_day(time.molecular_time), "{time:?}");
            prop_assert!(is_ordered(time.deviation) && time.deviation.estimate.abs() <= 12.0, "{time:?}");
            if fit.convergence.is_some() {
                prop_assert!((0.0..=1.0).contains(&time.prob_mislabelled), "{time:?}");
            }
        }
    }

    #[test]
    fn results_are_equivariant_to_the_unit_of_expression(
        simulation in generate_simulation(),
        time_source in generate_time_source(),
        log10_scale in -6.0..6.0_f64,
        relative_offset in -100.0..100.0_f64,
    ) {
        let study = simulation.generate()?.study;
        let scale = 10.0_f64.powf(log10_scale);
        let offset = relative_offset * scale;
        let rescaled = transform_matrices(&study, |_, matrix| {
            let values = matrix.values().iter().map(|value| scale * value + offset).collect();
            Expression::new(matrix.genes(), matrix.samples(), values).unwrap()
        });
        assert_equivalent(&fit_study(&study, &time_source)?, &fit_study(&rescaled, &time_source)?, scale, offset)?;
    }

    #[test]
    fn results_are_invariant_to_the_order_of_rows(
        simulation in generate_simulation(),
        time_source in generate_time_source(),
        permutation_seed in any::<u64>(),
    ) {
        let study = simulation.generate()?.study;
        let permuted = transform_matrices(&study, |tissue, matrix| {
            let mut rows = Vec::from_iter(0..matrix.genes().len());
            rows.shuffle(&mut stream(permutation_seed, tissue as u64));
            let values = rows.iter().flat_map(|&row| matrix.row(row)).copied().collect();
            Expression::new(rows.iter().map(|&row| &matrix.genes()[row]), matrix.samples(), values).unwrap()
        });
        assert_equivalent(&fit_study(&study, &time_source)?, &fit_study(&permuted, &time_source)?, 1.0, 0.0)?;
    }
}
