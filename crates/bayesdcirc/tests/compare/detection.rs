//! Power, and the attribution of changes to amplitude, phase and MESOR.

use bayesdcirc::simulate::{ChangeType, Scenario, Simulation, Truth};
use bayesdcirc::{BayesDCirc, Known, SmallestChange};

use crate::{Discoveries, count_genes, simulate_and_fit};

/// Power varies between repeats with the random times, so it is averaged over this many.
const REPEAT_COUNT: u64 = 8;

#[test]
fn both_presets_detect_the_amplitude_change_of_the_paper() {
    let simulation = Simulation::paper(1.0, 0.0, 0.0);
    let published = BayesDCirc::published().iterations(500).chains(2);
    for (model, min_power) in [(BayesDCirc::new(), 0.88), (published, 0.75)] {
        let (mut true_count, mut false_count) = (0, 0);
        for seed in 0..REPEAT_COUNT {
            let (data, fit) = simulate_and_fit(&simulation, &model, seed);
            let discoveries = Discoveries::count_shape_changes(&fit, &data);
            true_count += discoveries.true_count;
            false_count += discoveries.false_count;
        }
        // Each repeat has 100 changed genes.
        let changed_count = 100.0 * REPEAT_COUNT as f64;
        println!("{true_count} true and {false_count} false discoveries");
        assert!(true_count as f64 >= min_power * changed_count);
        assert!(false_count as f64 <= 0.12 * changed_count);
    }
}

#[test]
fn amplitude_and_phase_changes_are_not_confused() {
    let count_discoveries = |change_type: ChangeType| {
        let simulation = Simulation {
            scenario: Scenario::Realistic(vec![change_type]),
            ..Simulation::realistic().genes(12_000).samples(24)
        };
        let (data, fit) = simulate_and_fit(&simulation, &BayesDCirc::new(), 1);
        let genes = || fit.genes.iter();
        (
            Discoveries::count(
                genes().map(|gene| gene.amplitude.q_value),
                &data,
                Truth::amplitude_changed,
            ),
            Discoveries::count(
                genes().map(|gene| gene.phase.q_value),
                &data,
                Truth::phase_changed,
            ),
        )
    };
    let (amplitude, spurious_phase) = count_discoveries(ChangeType::Amplitude);
    let (spurious_amplitude, phase) = count_discoveries(ChangeType::Phase);
    println!("{amplitude:?} {spurious_phase:?} {phase:?} {spurious_amplitude:?}");
    assert!(amplitude.true_count > 200 && phase.true_count > 200);
    assert!(spurious_phase.false_count + spurious_amplitude.false_count <= 8);
}

#[test]
fn informative_known_genes_raise_power() {
    let simulation = Simulation::paper(0.5, 0.0, 0.0);
    // Every second one of the 100 changed genes, which are the first rows.
    let shape = (1..=100)
        .step_by(2)
        .map(|gene| format!("gene{gene:04}"))
        .collect();
    let with_list = BayesDCirc::new().known(Known {
        shape,
        mesor: Vec::new(),
    });
    let [count_without, count_with] = [BayesDCirc::new(), with_list].map(|model| {
        let count_true_discoveries = |seed| {
            let (data, fit) = simulate_and_fit(&simulation, &model, seed);
            Discoveries::count_shape_changes(&fit, &data).true_count as u64
        };
        (0..REPEAT_COUNT).map(count_true_discoveries).sum::<u64>()
    });
    println!("{count_without} true discoveries without the list, and {count_with} with it");
    assert!(count_with > count_without + 15 * REPEAT_COUNT);
}

/// The true shift of 2 hours has a standard error of about 0.16, which is 6 standard errors
/// from both thresholds.
#[test]
fn changes_below_the_smallest_change_are_not_called() {
    let count_phase_calls = |peak_shift: f64| {
        let model = BayesDCirc::new().smallest_change(SmallestChange {
            peak_shift,
            ..SmallestChange::default()
        });
        let (_, fit) = simulate_and_fit(&Simulation::paper(0.0, 2.0, 0.0), &model, 1);
        count_genes(&fit, |gene| gene.phase.called)
    };
    assert!(count_phase_calls(1.0) >= 95);
    assert_eq!(count_phase_calls(3.0), 0);
}

/// The MESORs of 30 genes are 2 higher in both treated groups, with a standard error of 0.15.
#[test]
fn each_group_is_compared_with_the_reference() {
    let mut simulation = Simulation::paper(0.0, 0.0, 2.0).genes(300);
    simulation.groups.push(simulation.groups[0]);
    let (_, fit) = simulate_and_fit(&simulation, &BayesDCirc::new().reference("treated"), 1);
    let count_decreases = |group: &str| {
        count_genes(&fit, |gene| {
            gene.group == group && gene.mesor.called && gene.mesor_change.estimate < -1.0
        })
    };
    assert_eq!(fit.genes.len(), 600);
    assert_eq!(
        (count_decreases("control"), count_decreases("treated2")),
        (30, 0)
    );
}
