//! The simulated inputs of the benchmarks.

use bayct::simulate::Simulation as RhythmsSimulation;
use bayesdcirc::simulate::Simulation as CompareSimulation;
use bsa::Series;
use bsa::simulate::{Signal, Simulation as SeriesSimulation};
use circ_benches::data::simulate_replicates;
use circ_cosinor::Study;

const SEED: u64 = 5;

/// The standard input of `circ rhythms`: it has clock genes, and errors in 20% of the times.
pub(crate) fn configure_rhythms(
    gene_count: usize,
    subject_count: usize,
    tissue_count: usize,
) -> RhythmsSimulation {
    RhythmsSimulation::single_tissue()
        .genes(gene_count)
        .subjects(subject_count)
        .tissues(tissue_count)
        .amplitude_range(0.3, 2.0)
        .time_errors(0.2, 3.0)
        .with_clock_genes()
        .seed(SEED)
}

/// The standard input of `circ compare`.
pub(crate) fn configure_compare(gene_count: usize, samples_per_group: usize) -> CompareSimulation {
    CompareSimulation::realistic()
        .genes(gene_count)
        .samples(samples_per_group)
        .seed(SEED)
}

pub(crate) fn simulate_rhythms(simulation: RhythmsSimulation) -> Study {
    simulation
        .generate()
        .expect("simulation settings should be valid")
        .study
}

pub(crate) fn simulate_compare(simulation: CompareSimulation) -> Study {
    simulation
        .generate()
        .expect("simulation settings should be valid")
        .study
}

/// The standard input of `circ spectrum`: sinusoids with a quadratic trend and AR(1) noise.
pub(crate) fn simulate_series(point_count: usize, series_count: usize) -> Series {
    let signal = Signal::sine(24.3)
        .noise(0.5)
        .autocorrelation(0.5)
        .trend(3.0, 2);
    simulate_replicates(
        SeriesSimulation::even(point_count, 1.0),
        &signal,
        series_count,
    )
}
