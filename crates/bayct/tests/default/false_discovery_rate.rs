//! Control of the false discovery rate, counting every gene whose q-value is at most 0.05.

use bayct::simulate::Simulation;
use bayct::{BayCt, TimeSource};

use crate::fixtures::{MeanBounds, build_simulation, compute_mean};

/// With about 70 discoveries per replicate, this gives a standard error near 0.005, so 0.05 and
/// 0.10 are some ten standard errors apart.
const REPLICATE_COUNT: u64 = 40;

/// Asserts that the replicates reject an FDR of 0.10 and do not reject one of 0.05.
#[track_caller]
fn assert_fdr_is_controlled(model: BayCt, simulation: Simulation) {
    let model = model.iterations(300).chains(2);
    let compute_false_discovery_proportion = |seed| {
        let data = simulation.clone().seed(seed).generate().unwrap();
        let fit = model.clone().seed(seed).fit(&data.study).unwrap();
        let discoveries = (fit.genes.iter().zip(data.genes.iter().flatten()))
            .filter(|(gene, _)| gene.q_value <= 0.05);
        // NaN, which fails the test, if there are no discoveries.
        compute_mean(discoveries.map(|(_, truth)| !truth.rhythmic()))
    };
    let fdr = MeanBounds::new((0..REPLICATE_COUNT).map(compute_false_discovery_proportion));
    assert!(fdr.upper < 0.10 && fdr.lower <= 0.05, "{fdr:?}");
}

fn build_moderate_simulation() -> Simulation {
    build_simulation().amplitude_range(0.7, 1.6)
}

#[test]
fn fdr_is_controlled_at_recorded_times() {
    assert_fdr_is_controlled(BayCt::new().fixed_times(), build_moderate_simulation());
}

#[test]
fn fdr_is_controlled_at_times_from_clock_genes() {
    assert_fdr_is_controlled(BayCt::new(), build_moderate_simulation());
}

#[test]
fn fdr_is_controlled_at_times_from_all_genes_with_latent_factors() {
    let model = BayCt::new().time_source(TimeSource::AllGenes);
    assert_fdr_is_controlled(model, build_moderate_simulation().latent_factors(2, 0.4));
}

#[test]
fn fdr_is_controlled_with_pooled_tissues() {
    assert_fdr_is_controlled(
        BayCt::new(),
        build_moderate_simulation().genes(200).tissues(3),
    );
}
