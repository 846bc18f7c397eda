//! The sampler's estimates against exact posteriors.

use bayct::simulate::Simulation;
use bayct::{BayCt, Expression, GeneResult, Interval, PublishedPriors, Sample, Study};
use circ_cosinor::{Period, Tissue};
use circ_dist::bessel::ln_i0;

use crate::build_study;
use crate::quadrature::{
    ExactPosterior, PHASE_COUNT, Surface, compute_time_interval, get_grid_phase,
};

/// The largest error of an estimate or an interval limit, as a fraction of the interval's width.
const RELATIVE_TOLERANCE: f64 = 0.035;

fn collect_recorded_times(tissue: &Tissue) -> Vec<f64> {
    (tissue.samples().iter())
        .map(|sample| sample.time.unwrap())
        .collect()
}

fn map_rows(matrix: &Expression, transform: impl Fn(&[f64]) -> Vec<f64>) -> Vec<(&str, Vec<f64>)> {
    let names = matrix.genes().iter().map(String::as_str);
    names.zip(matrix.rows().map(transform)).collect()
}

fn assert_time_intervals_close(actual: Interval, expected: Interval) {
    let width = expected.upper - expected.lower;
    for (actual_time, expected_time) in [
        (actual.estimate, expected.estimate),
        (actual.lower, expected.lower),
        (actual.upper, expected.upper),
    ] {
        let error = Period::DAY.difference(actual_time, expected_time).abs();
        // The mean direction of a nearly uniform phase is ill-conditioned.
        assert!(
            error < RELATIVE_TOLERANCE * width || width > 20.0,
            "{actual:?} {expected:?}"
        );
    }
}

fn assert_posteriors_close(actual: &GeneResult, expected: &ExactPosterior) {
    let &ExactPosterior {
        probability,
        mesor,
        sigma,
        amplitude,
        peak_time,
    } = expected;
    assert!(
        (actual.prob_rhythmic - probability).abs() < 0.01,
        "{actual:?} {probability}"
    );
    assert!(
        (actual.prob_rhythmic / probability).ln().abs() < 0.15,
        "{actual:?} {probability}"
    );
    for error in [
        actual.amplitude.estimate - amplitude.estimate,
        actual.amplitude.lower - amplitude.lower,
        actual.amplitude.upper - amplitude.upper,
    ] {
        let tolerance = RELATIVE_TOLERANCE * (amplitude.upper - amplitude.lower);
        assert!(error.abs() < tolerance, "{actual:?} {amplitude:?}");
    }
    assert_time_intervals_close(actual.peak_time, peak_time);
    assert!(
        (actual.mesor - mesor).abs() < 0.03 * sigma,
        "{actual:?} {mesor}"
    );
    assert!(
        (actual.sigma / sigma - 1.0).abs() < 0.015,
        "{actual:?} {sigma}"
    );
}

fn assert_bayc_matches_quadrature(study: &Study, priors: PublishedPriors, grid_width: f64) {
    let model = BayCt::published_with(priors)
        .fixed_times()
        .iterations(300_000);
    let (fit, tissue) = (model.fit(study).unwrap(), &study.tissues()[0]);
    let hours = collect_recorded_times(tissue);
    for (actual, values) in fit.genes.iter().zip(tissue.expression().rows()) {
        let expected = Surface::new(&hours, values, &priors, grid_width).posterior(&priors);
        assert_posteriors_close(actual, &expected);
    }
}

/// Twelve genes with a range of amplitudes, and exact recorded times.
fn configure_simulation(subject_count: usize, seed: u64) -> Simulation {
    Simulation::single_tissue()
        .genes(12)
        .subjects(subject_count)
        .seed(seed)
        .rhythmic_fraction(0.7)
        .amplitude_range(0.5, 2.0)
        .time_errors(0.0, 0.0)
}

#[test]
fn bayc_matches_quadrature_with_default_priors() {
    let study = configure_simulation(30, 1).generate().unwrap().study;
    assert_bayc_matches_quadrature(&study, PublishedPriors::default(), 4.0);
}

#[test]
fn bayc_matches_quadrature_with_few_samples_and_missing_values() {
    let study = configure_simulation(14, 2)
        .missing(0.15)
        .generate()
        .unwrap()
        .study;
    assert_bayc_matches_quadrature(&study, PublishedPriors::default(), 9.0);
}

#[test]
fn bayc_matches_quadrature_with_informative_priors() {
    let priors = PublishedPriors {
        rhythmic_share: 0.6,
        mesor_mean: 6.0,
        mesor_sd: 1.0,
        amplitude_mean: 1.5,
        amplitude_sd: 0.4,
        min_amplitude: 0.3,
        noise_df: 7.0,
        noise_variance: 0.6,
        peak_time: 15.0,
        peak_concentration: 1.2,
        ..PublishedPriors::default()
    };
    let study = configure_simulation(20, 3).generate().unwrap().study;
    assert_bayc_matches_quadrature(&study, priors, 3.0);
}

#[test]
fn bayc_matches_quadrature_with_large_min_amplitude() {
    let priors = PublishedPriors {
        min_amplitude: 1.5,
        ..PublishedPriors::default()
    };
    let study = configure_simulation(60, 4).generate().unwrap().study;
    assert_bayc_matches_quadrature(&study, priors, 1.5);
}

#[test]
fn bayc_matches_quadrature_with_samples_from_half_a_period() {
    let data = configure_simulation(60, 5).generate().unwrap();
    let tissue = &data.study.tissues()[0];
    let hours = collect_recorded_times(tissue);
    let times: Vec<Option<f64>> = hours.iter().copied().map(Some).collect();
    let rows = map_rows(tissue.expression(), |row| {
        (row.iter().zip(&hours))
            .map(|(value, hour)| if *hour < 12.0 { *value } else { f64::NAN })
            .collect()
    });
    assert_bayc_matches_quadrature(&build_study(&times, &rows), PublishedPriors::default(), 7.0);
}

#[test]
fn canonical_phase_matches_quadrature_with_two_tissues() {
    let priors = PublishedPriors {
        canonical_count: 1.5,
        canonical_resultant: 0.4,
        peak_time: 5.0,
        ..PublishedPriors::default()
    };
    let prior_odds = priors.rhythmic_share / (1.0 - priors.rhythmic_share);
    let prior_phase = Period::DAY.radians(priors.peak_time);
    let simulation = configure_simulation(24, 6)
        .genes(4)
        .tissues(2)
        .rhythmic_fraction(0.5)
        .amplitude(1.3);
    let study = simulation.generate().unwrap().study;
    let model = BayCt::published_with(priors)
        .fixed_times()
        .iterations(60_000);
    let fit = model.fit(&study).unwrap();
    for (gene, actual) in fit.genes.iter().take(4).enumerate() {
        let surfaces = [0, 1].map(|index| {
            let tissue = &study.tissues()[index];
            Surface::new(
                &collect_recorded_times(tissue),
                tissue.expression().row(gene),
                &priors,
                3.5,
            )
        });
        let (mut total_mass, mut first_tissue_mass, mut concentration_sum) = (0.0, 0.0, 0.0);
        // For each canonical phase, the mass of a rhythm in at least one tissue.
        let mut rhythmic_masses = vec![0.0; PHASE_COUNT];
        for kappa in (0..40).map(|index| 0.3 * (f64::from(index) + 0.5)) {
            for (index, rhythmic_mass) in rhythmic_masses.iter_mut().enumerate() {
                let direction = get_grid_phase(index);
                let [first_odds, second_odds] = surfaces.each_ref().map(|surface| {
                    prior_odds
                        * surface
                            .compute_weights(direction, kappa)
                            .iter()
                            .sum::<f64>()
                });
                let prior = (kappa * priors.canonical_resultant * (direction - prior_phase).cos()
                    - priors.canonical_count * ln_i0(kappa))
                .exp();
                let mass = prior * (first_odds + second_odds + first_odds * second_odds);
                total_mass += prior + mass;
                first_tissue_mass += prior * first_odds * (1.0 + second_odds);
                *rhythmic_mass += mass;
                concentration_sum += kappa * mass;
            }
        }
        let probability = first_tissue_mass / total_mass;
        let concentration = concentration_sum / rhythmic_masses.iter().sum::<f64>();
        let canonical = actual.canonical.unwrap();
        assert!(
            (actual.prob_rhythmic - probability).abs() < 0.01,
            "{actual:?} {probability}"
        );
        assert!(
            (canonical.concentration / concentration - 1.0).abs() < 0.05,
            "{actual:?} {concentration}"
        );
        assert_time_intervals_close(canonical.peak_time, compute_time_interval(rhythmic_masses));
    }
}

/// A gene that does not inform time must get the average of its posteriors at the draws of the
/// times, although its chain makes only one sweep at each draw.
#[test]
fn conditional_stage_averages_over_draws_of_the_times() {
    const GENE_COUNT: usize = 18;
    const CLOCK_GENE_COUNT: usize = 12;
    let simulation = configure_simulation(24, 7)
        .genes(GENE_COUNT)
        .rhythmic_fraction(1.0)
        .amplitude_range(1.0, 1.8);
    let study = simulation.with_clock_genes().generate().unwrap().study;
    let model = BayCt::published()
        .clock_genes(["PER1", "NR1D1"])
        .iterations(30_000);
    let (fit, tissue) = (model.fit(&study).unwrap(), &study.tissues()[0]);
    let rows = map_rows(tissue.expression(), <[f64]>::to_vec);
    let (mut expected, draw_count, thinning) = ([0.0; GENE_COUNT], 400, 100);
    for draw in 0..draw_count {
        let compute_time = |sample: &Sample| {
            let deviations = fit
                .draws
                .column(&format!("deviation[{}]", sample.name))
                .unwrap();
            Some(sample.time? + Period::DAY.time(deviations.values()[thinning * draw]))
        };
        let times: Vec<Option<f64>> = tissue.samples().iter().map(compute_time).collect();
        let conditional_model = BayCt::published()
            .fixed_times()
            .chains(1)
            .iterations(300)
            .seed(draw as u64);
        let conditional_fit = conditional_model.fit(&build_study(&times, &rows)).unwrap();
        for (mean, gene) in expected.iter_mut().zip(conditional_fit.genes) {
            *mean += gene.prob_rhythmic / draw_count as f64;
        }
    }
    // The comparison is informative only if some probability is far from 0 and 1.
    assert!(
        expected[CLOCK_GENE_COUNT..]
            .iter()
            .any(|mean| (0.2..0.8).contains(mean))
    );
    for (actual, mean) in fit.genes.iter().zip(expected).skip(CLOCK_GENE_COUNT) {
        assert!(
            (actual.prob_rhythmic - mean).abs() < 0.04,
            "{actual:?} {mean}"
        );
    }
}
