//! Recovery of the true parameters of simulated studies.

use bayct::simulate::{Simulated, Simulation};
use bayct::{BayCt, Fit, Interval, TimeSource, Warning};
use circ_cosinor::Period;

fn configure_all_genes() -> BayCt {
    BayCt::published()
        .time_source(TimeSource::AllGenes)
        .iterations(900)
}

fn compute_deviation_rmse(fit: &Fit, data: &Simulated) -> f64 {
    let squared_errors = fit
        .times
        .iter()
        .zip(&data.deviations)
        .map(|(time, truth)| (time.deviation.estimate - truth).powi(2));
    (squared_errors.sum::<f64>() / data.deviations.len() as f64).sqrt()
}

#[test]
fn estimating_times_increases_power() {
    let data = Simulation::single_tissue()
        .amplitude(1.0)
        .seed(11)
        .generate()
        .unwrap();
    let bayct = configure_all_genes().fit(&data.study).unwrap();
    let bayc = configure_all_genes()
        .fixed_times()
        .fit(&data.study)
        .unwrap();
    assert!(compute_deviation_rmse(&bayct, &data) < 0.4 * compute_deviation_rmse(&bayc, &data));
    assert!(bayct.rhythmic().count() > 2 * bayc.rhythmic().count());
    let false_discoveries = bayct
        .genes
        .iter()
        .zip(&data.genes[0])
        .filter(|(gene, truth)| gene.rhythmic && !truth.rhythmic());
    assert!(false_discoveries.count() * 10 < bayct.rhythmic().count());
    assert!(bayct.convergence.unwrap().is_adequate());
    assert_eq!(bayct.warnings, [Warning::UnadjustedLatentFactors]);
    assert!(bayc.times.iter().all(|time| time.deviation.upper == 0.0));
}

#[test]
fn tissues_share_each_subjects_deviation() {
    let simulation = Simulation::three_tissues()
        .genes(40)
        .with_clock_genes()
        .seed(12);
    let data = simulation.missing(0.05).generate().unwrap();
    let fit = BayCt::published().fit(&data.study).unwrap();
    assert!(compute_deviation_rmse(&fit, &data) < 0.7);
    assert_eq!(fit.times[0].deviation, fit.times[30].deviation);
    assert_eq!(
        fit.genes.iter().filter(|gene| gene.informs_time).count(),
        36
    );
    for (gene, truth) in fit.genes.iter().zip(&data.genes[0]).take(12) {
        assert!(gene.rhythmic);
        assert!(
            gene.canonical
                .unwrap()
                .peak_time
                .contains_on_cycle(truth.peak_time, 24.0)
        );
    }
    assert!(fit.convergence.unwrap().is_adequate());
}

#[cfg(feature = "rayon")]
#[test]
fn results_are_invariant_to_thread_count() {
    let data = Simulation::three_tissues()
        .genes(300)
        .with_clock_genes()
        .generate()
        .unwrap();
    for model in [configure_all_genes(), BayCt::published()] {
        let [serial, parallel] = [1, 3].map(|thread_count| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(thread_count)
                .build()
                .unwrap();
            format!(
                "{:?}",
                pool.install(|| model.clone().iterations(60).fit(&data.study).unwrap())
            )
        });
        assert!(serial == parallel);
    }
}

/// With many genes the posterior has a second mode in which the times collapse, and a chain in it
/// has an error of about 4 hours. The recorded times have an error of 2.5 hours.
#[test]
fn chains_from_dispersed_starts_avoid_the_collapsed_mode() {
    const CHAIN_COUNT: usize = 8;
    let data = Simulation::three_tissues().seed(13).generate().unwrap();
    let model = configure_all_genes().iterations(300).chains(CHAIN_COUNT);
    let fit = model.fit(&data.study).unwrap();
    let mut squared_errors = [0.0; CHAIN_COUNT];
    for (time, truth) in fit.times.iter().zip(&data.deviations) {
        let column = fit
            .draws
            .column(&format!("deviation[{}]", time.subject))
            .unwrap();
        let chains = column.values().chunks(model.schedule().kept());
        for (sum, chain) in squared_errors.iter_mut().zip(chains) {
            *sum += (Period::DAY.time(Interval::from_angles(chain).estimate) - truth).powi(2);
        }
    }
    let errors = squared_errors.map(|sum| (sum / data.deviations.len() as f64).sqrt());
    assert!(errors.iter().all(|error| *error < 2.0), "{errors:?}");
}
