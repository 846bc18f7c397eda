//! Degenerate data, irregular designs and invalid settings.

use std::f64::consts::TAU;

use bayct::simulate::Simulation;
use bayct::{
    BayCt, Error, Expression, Monitor, PublishedPriors, Sample, SampleSheet, Status, Study,
    TimeSource, Warning,
};

use crate::build_study;

fn list_hourly_times() -> Vec<Option<f64>> {
    (0..24).map(|hour| Some(f64::from(hour))).collect()
}

/// Hourly values of a cosinor curve, with deterministic pseudo-random noise.
fn compute_cosinor_values(mesor: f64, amplitude: f64, peak: f64, noise: f64) -> Vec<f64> {
    let compute_value = |hour: f64| {
        mesor
            + amplitude * (TAU * (hour - peak) / 24.0).cos()
            + noise * (hour * hour * 1.7 + peak).sin()
    };
    (0..24).map(f64::from).map(compute_value).collect()
}

fn configure_short_run() -> BayCt {
    BayCt::published().iterations(900)
}

#[test]
fn unfittable_genes_get_a_status_and_do_not_affect_others() {
    let rhythmic_gene = ("rhythmic", compute_cosinor_values(5.0, 1.0, 23.9, 0.5));
    let observe_only_at = |hours: &[usize]| {
        (0..24)
            .map(|hour| {
                if hours.contains(&hour) {
                    hour as f64
                } else {
                    f64::NAN
                }
            })
            .collect()
    };
    let genes = [
        rhythmic_gene.clone(),
        ("constant", vec![3.0; 24]),
        ("empty", observe_only_at(&[])),
        ("three", observe_only_at(&[1, 5, 9])),
    ];
    let fit = configure_short_run()
        .fit(&build_study(&list_hourly_times(), &genes))
        .unwrap();
    let statuses: Vec<Status> = fit.genes.iter().map(|gene| gene.status).collect();
    assert_eq!(
        statuses,
        [
            Status::Ok,
            Status::Constant,
            Status::AllMissing,
            Status::TooFewValues
        ]
    );
    assert!(fit.genes[1].prob_rhythmic.is_nan());
    assert!(matches!(
        fit.warnings[..],
        [Warning::RecordedTimesUsed { present: 0, .. }]
    ));
    let peak = fit.genes[0].peak_time;
    assert!(
        peak.lower > peak.upper && peak.contains_on_cycle(23.9, 24.0),
        "{peak:?}"
    );
    let single_gene_fit = configure_short_run()
        .fit(&build_study(&list_hourly_times(), &[rhythmic_gene]))
        .unwrap();
    assert!(
        (single_gene_fit.genes[0].amplitude.estimate - fit.genes[0].amplitude.estimate).abs()
            < 0.02
    );
}

#[test]
fn fit_succeeds_without_fittable_genes() {
    for source in [TimeSource::AllGenes, TimeSource::Recorded] {
        let fit = configure_short_run()
            .time_source(source)
            .fit(&build_study(
                &list_hourly_times(),
                &[("constant", vec![1.0; 24])],
            ))
            .unwrap();
        assert_eq!(fit.genes[0].status, Status::Constant);
    }
}

#[test]
fn extreme_scales_give_finite_estimates() {
    let genes = [
        ("PER1", compute_cosinor_values(5.0, 2.0, 3.0, 0.0)),
        ("PER2", compute_cosinor_values(5.0, 2.0, 9.0, 0.0)),
        ("tiny", compute_cosinor_values(0.0, 1e-30, 3.0, 1e-31)),
        ("huge", compute_cosinor_values(1e30, 1e29, 3.0, 1e28)),
        ("counts", compute_cosinor_values(5000.0, 900.0, 3.0, 100.0)),
        ("low_noise", compute_cosinor_values(5.0, 0.0, 3.0, 1e-6)),
    ];
    for min_amplitude in [0.0, 1.0] {
        for source in [
            TimeSource::AllGenes,
            TimeSource::Recorded,
            TimeSource::ClockGenes(Default::default()),
        ] {
            let priors = PublishedPriors {
                min_amplitude,
                ..PublishedPriors::default()
            };
            let model = BayCt::published_with(priors)
                .iterations(900)
                .time_source(source);
            let fit = model
                .fit(&build_study(&list_hourly_times(), &genes))
                .unwrap();
            for gene in &fit.genes {
                let (amplitude, peak) = (gene.amplitude, gene.peak_time);
                let estimates = [
                    gene.prob_rhythmic,
                    gene.mesor,
                    gene.sigma,
                    amplitude.lower,
                    amplitude.upper,
                    peak.lower,
                    peak.upper,
                ];
                assert!(estimates.iter().all(|value| value.is_finite()), "{gene:?}");
            }
            assert!(fit.genes[0].rhythmic && !fit.genes[5].rhythmic);
            assert!(fit.warnings.contains(&Warning::OutsidePriors { genes: 2 }));
        }
    }
}

#[test]
fn peak_time_scales_with_the_period() {
    let genes = [("a", compute_cosinor_values(5.0, 1.0, 6.0, 0.5))];
    let halved_times: Vec<Option<f64>> = list_hourly_times()
        .iter()
        .map(|hour| hour.map(|hour| hour / 2.0))
        .collect();
    let full_period_fit = configure_short_run()
        .fit(&build_study(&list_hourly_times(), &genes))
        .unwrap();
    let half_period_fit = configure_short_run()
        .period(12.0)
        .fit(&build_study(&halved_times, &genes))
        .unwrap();
    assert!(
        (half_period_fit.genes[0].peak_time.estimate * 2.0
            - full_period_fit.genes[0].peak_time.estimate)
            .abs()
            < 1e-9
    );
}

#[test]
fn untimed_sample_is_estimated_from_clock_genes() {
    let genes = [("PER1", 3.0), ("PER2", 9.0), ("DBP", 14.0)]
        .map(|(name, peak)| (name, compute_cosinor_values(5.0, 2.0, peak, 0.3)));
    let mut times = list_hourly_times();
    times[13] = None;
    let fit = configure_short_run()
        .fit(&build_study(&times, &genes))
        .unwrap();
    assert!((fit.times[13].molecular_time.estimate - 13.0).abs() < 1.5);
    assert!(fit.times[13].deviation.estimate.is_nan());
    let fixed = configure_short_run()
        .fixed_times()
        .fit(&build_study(&times, &genes))
        .unwrap();
    assert_eq!(
        fixed.warnings,
        [Warning::UntimedSamplesExcluded { samples: 1 }]
    );
}

#[test]
fn tissues_may_differ_in_genes_and_subjects_and_order() {
    let data = Simulation::three_tissues()
        .genes(80)
        .with_clock_genes()
        .generate()
        .unwrap();
    let fit_subset = |is_reversed: bool| {
        let (mut matrices, mut samples): (Vec<Expression>, Vec<Sample>) = (Vec::new(), Vec::new());
        for (index, tissue) in data.study.tissues().iter().enumerate() {
            let (matrix, columns) = (tissue.expression(), 4 * index..22 + 4 * index);
            let mut rows: Vec<usize> = (index..70 + 5 * index).collect();
            if is_reversed {
                rows.reverse();
            }
            let values = rows
                .iter()
                .flat_map(|&row| matrix.row(row)[columns.clone()].to_vec())
                .collect();
            let names = rows.iter().map(|&row| &matrix.genes()[row]);
            matrices
                .push(Expression::new(names, &matrix.samples()[columns.clone()], values).unwrap());
            samples.extend_from_slice(&tissue.samples()[columns]);
        }
        configure_short_run()
            .fit(&Study::new(matrices, &SampleSheet::new(samples).unwrap()).unwrap())
            .unwrap()
    };
    let (fit, reversed) = (fit_subset(false), fit_subset(true));
    assert!(fit.gene("PER1").eq(reversed.gene("PER1")));
    assert!(
        fit.gene("gene79")
            .map(|gene| gene.amplitude)
            .eq(reversed.gene("gene79").map(|gene| gene.amplitude))
    );
    assert_eq!(fit.gene("gene79").count(), 1);
    for time in &fit.times {
        let subject: usize = time.subject["subject".len()..].parse().unwrap();
        assert!(
            (time.deviation.estimate - data.deviations[subject - 1]).abs() < 2.0,
            "{time:?}"
        );
    }
}

#[test]
fn draws_are_stored_only_for_requested_genes() {
    let genes = [
        ("a", compute_cosinor_values(5.0, 0.6, 6.0, 0.8)),
        ("b", compute_cosinor_values(5.0, 1.0, 6.0, 0.5)),
    ];
    let fit = BayCt::published()
        .keep_draws(["a"])
        .fit(&build_study(&list_hourly_times(), &genes))
        .unwrap();
    let indicator_mean = fit.draws.column("rhythmic[a]").unwrap().interval().estimate;
    assert!((indicator_mean - fit.genes[0].prob_rhythmic).abs() < 0.03);
    assert!(fit.draws.column("rhythmic[b]").is_none());
}

#[test]
fn invalid_prior_error_names_the_field() {
    let defaults = PublishedPriors::default();
    let data = build_study(
        &list_hourly_times(),
        &[("a", compute_cosinor_values(5.0, 1.0, 6.0, 0.5))],
    );
    for (priors, name) in [
        (
            PublishedPriors {
                rhythmic_share: 1.0,
                ..defaults
            },
            "rhythmic_share",
        ),
        (
            PublishedPriors {
                mesor_sd: 0.0,
                ..defaults
            },
            "mesor_sd",
        ),
        (
            PublishedPriors {
                min_amplitude: -1.0,
                ..defaults
            },
            "min_amplitude",
        ),
        (
            PublishedPriors {
                amplitude_mean: f64::NAN,
                ..defaults
            },
            "amplitude_mean",
        ),
        (
            PublishedPriors {
                canonical_resultant: 1.0,
                ..defaults
            },
            "improper",
        ),
    ] {
        let message = BayCt::published_with(priors)
            .fit(&data)
            .unwrap_err()
            .to_string();
        assert!(message.contains(name), "{message}");
    }
}

#[test]
fn single_iteration_fit_reports_inadequate_convergence() {
    let data = Simulation::three_tissues()
        .genes(20)
        .with_clock_genes()
        .generate()
        .unwrap();
    let fit = BayCt::published()
        .iterations(1)
        .chains(1)
        .fit(&data.study)
        .unwrap();
    assert!(!fit.convergence.unwrap().is_adequate());
}

#[test]
fn either_stage_can_be_cancelled() {
    let data = Simulation::single_tissue()
        .genes(20)
        .with_clock_genes()
        .generate()
        .unwrap();
    for stage in ["sampling times", "sampling genes"] {
        let monitor = Monitor::default();
        let handle = monitor.clone();
        let monitor = monitor.on_progress(move |progress| {
            if progress.stage == stage && progress.done > 2 {
                handle.cancel();
            }
        });
        let error = configure_short_run()
            .monitor(monitor)
            .fit(&data.study)
            .unwrap_err();
        assert_eq!(error, Error::from(circ_mcmc::Cancelled));
    }
}
