//! Properties that hold for every study, checked on randomly configured simulations.

use bayct::simulate::Simulation;
use bayct::{
    BayCt, Expression, Fit, Interval, PublishedPriors, SampleSheet, Status, Study, TimeSource,
};
use circ_mcmc::{Stream, stream};
use rand::RngExt;
use rand::seq::SliceRandom;

const CASE_COUNT: u64 = 36;
const PERIOD: f64 = 24.0;

struct Case {
    study: Study,
    priors: PublishedPriors,
    model: BayCt,
    rng: Stream,
}

/// Cycles through every combination of time source and one to three tissues. The gene counts
/// lie on both sides of the size of a block.
fn generate_cases() -> impl Iterator<Item = Case> {
    (0..CASE_COUNT).map(|index| {
        let mut rng = stream(1, index);
        let simulation = Simulation::single_tissue()
            .tissues(1 + (index / 3 % 3) as usize)
            .genes(rng.random_range(12..150))
            .subjects(rng.random_range(6..40))
            .rhythmic_fraction(rng.random_range(0.0..0.5))
            .amplitude_range(0.0, rng.random_range(0.1..6.0))
            .missing(rng.random_range(-0.3..0.3_f64).max(0.0))
            .with_clock_genes()
            .seed(rng.random());
        let priors = PublishedPriors {
            rhythmic_share: rng.random_range(0.01..0.99),
            min_amplitude: rng.random_range(-2.0..2.0_f64).max(0.0),
            amplitude_sd: rng.random_range(0.3..10.0),
            deviation_concentration: rng.random_range(1.0..30.0),
            ..PublishedPriors::default()
        };
        let time_source = match index % 3 {
            0 => TimeSource::Recorded,
            1 => TimeSource::AllGenes,
            _ => TimeSource::ClockGenes(Default::default()),
        };
        let model = BayCt::published_with(priors)
            .time_source(time_source)
            .iterations(90)
            .seed(rng.random());
        Case {
            study: simulation.generate().unwrap().study,
            priors,
            model,
            rng,
        }
    })
}

fn shuffle_rows(study: &Study, rng: &mut Stream) -> Study {
    let matrices = study.tissues().iter().map(|tissue| {
        let matrix = tissue.expression();
        let mut rows: Vec<usize> = (0..matrix.genes().len()).collect();
        rows.shuffle(rng);
        let values = rows
            .iter()
            .flat_map(|&row| matrix.row(row))
            .copied()
            .collect();
        let names = rows.iter().map(|&row| &matrix.genes()[row]);
        Expression::new(names, matrix.samples(), values).unwrap()
    });
    let sheet = SampleSheet::new(study.samples().cloned().collect::<Vec<_>>()).unwrap();
    Study::new(matrices.collect::<Vec<_>>(), &sheet).unwrap()
}

#[track_caller]
fn assert_ordered_on_cycle(interval: Interval) {
    let is_in_period = [interval.lower, interval.estimate, interval.upper]
        .iter()
        .all(|time| (0.0..PERIOD).contains(time));
    assert!(
        is_in_period && interval.contains_on_cycle(interval.estimate, PERIOD),
        "{interval:?}"
    );
}

#[test]
fn probabilities_are_in_range_and_q_values_are_monotone() {
    for case in generate_cases() {
        let fit = case.model.fit(&case.study).unwrap();
        for tissue in fit
            .genes
            .chunk_by(|first, second| first.tissue == second.tissue)
        {
            let (mut fitted, unfitted): (Vec<_>, Vec<_>) =
                tissue.iter().partition(|gene| gene.status == Status::Ok);
            assert!(!fitted.is_empty());
            assert!(
                unfitted
                    .iter()
                    .all(|gene| gene.prob_rhythmic.is_nan() && !gene.rhythmic)
            );
            for gene in &fitted {
                assert!((0.0..=1.0).contains(&gene.prob_rhythmic), "{gene:?}");
                assert!((0.0..=1.0).contains(&gene.q_value), "{gene:?}");
            }
            fitted.sort_by(|first, second| second.prob_rhythmic.total_cmp(&first.prob_rhythmic));
            assert!(fitted.is_sorted_by(|first, second| first.q_value <= second.q_value + 1e-12));
        }
    }
}

#[test]
fn intervals_are_ordered_and_inside_the_support() {
    for case in generate_cases() {
        let fit = case.model.fit(&case.study).unwrap();
        for gene in fit.genes.iter().filter(|gene| gene.status == Status::Ok) {
            let Interval {
                lower,
                estimate,
                upper,
            } = gene.amplitude;
            assert!(
                [case.priors.min_amplitude, lower, estimate, upper, f64::MAX].is_sorted(),
                "{gene:?}"
            );
            assert!(gene.mesor.is_finite() && gene.sigma > 0.0, "{gene:?}");
            assert_ordered_on_cycle(gene.peak_time);
            assert_eq!(gene.canonical.is_some(), case.study.tissues().len() > 1);
            if let Some(canonical) = gene.canonical {
                assert_ordered_on_cycle(canonical.peak_time);
                assert!(canonical.concentration > 0.0, "{gene:?}");
                assert!(canonical.peak_offset.abs() <= PERIOD / 2.0, "{gene:?}");
            }
        }
        for time in &fit.times {
            assert_ordered_on_cycle(time.molecular_time);
            assert!(time.deviation.contains(time.deviation.estimate), "{time:?}");
            assert!(time.deviation.estimate.abs() <= PERIOD / 2.0, "{time:?}");
        }
    }
}

#[test]
fn results_are_invariant_to_row_order() {
    // Debug formatting is exact for floats, and makes NaN equal to NaN.
    let format_results = |fit: Fit| {
        let mut lines: Vec<String> = fit.genes.iter().map(|gene| format!("{gene:?}")).collect();
        lines.sort();
        lines.extend(fit.times.iter().map(|time| format!("{time:?}")));
        lines
    };
    for mut case in generate_cases() {
        let shuffled = shuffle_rows(&case.study, &mut case.rng);
        let expected = format_results(case.model.fit(&case.study).unwrap());
        let actual = format_results(case.model.fit(&shuffled).unwrap());
        assert_eq!(actual.len(), expected.len());
        for (actual, expected) in actual.iter().zip(&expected) {
            assert_eq!(actual, expected);
        }
    }
}
