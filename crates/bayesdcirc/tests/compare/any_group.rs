//! `prob_any_group`, the probability that the shape differs in any group.

use approx::assert_abs_diff_eq;
use bayesdcirc::simulate::{ChangeType, Group, Scenario, Simulated, Simulation, Truth};
use bayesdcirc::{BayesDCirc, Fit, Known, SmallestChange, Status};
use circ_cosinor::{Period, q_values};

use crate::false_discovery_rate::assert_fdr_is_controlled;
use crate::{Discoveries, simulate_and_fit, transform_samples, transform_values};

fn add_group(mut simulation: Simulation) -> Simulation {
    simulation.groups.push(simulation.groups[0]);
    simulation
}

/// One probability for each gene.
fn list_probabilities(fit: &Fit) -> Vec<f64> {
    let first_group = fit.genes.iter().filter(|gene| gene.group == fit.groups[0]);
    first_group.map(|gene| gene.prob_any_group).collect()
}

fn count_discoveries(fit: &Fit, data: &Simulated, is_changed: fn(&Truth) -> bool) -> Discoveries {
    Discoveries::count(q_values(&list_probabilities(fit)), data, is_changed)
}

fn build_min_shift_model(peak_shift: f64) -> BayesDCirc {
    BayesDCirc::new().smallest_change(SmallestChange {
        peak_shift,
        ..SmallestChange::default()
    })
}

/// A list of the first `count` genes of a simulation with 1,000 to 9,999 genes.
fn list_first_genes(count: usize) -> Vec<String> {
    (1..=count).map(|gene| format!("gene{gene:04}")).collect()
}

#[test]
fn equals_prob_shape_with_two_groups() {
    let known = Known {
        shape: list_first_genes(20),
        mesor: list_first_genes(50),
    };
    for model in [
        BayesDCirc::new(),
        build_min_shift_model(4.0).known(known.clone()),
        BayesDCirc::published().iterations(100).known(known),
    ] {
        let (_, fit) = simulate_and_fit(&Simulation::realistic().genes(1_000), &model, 1);
        assert!(
            fit.genes
                .iter()
                .all(|gene| gene.prob_any_group == gene.shape.probability)
        );
    }
}

/// The same noise with and without a MESOR change of 13 standard errors in a tenth of the genes.
#[test]
fn mesor_change_does_not_raise_the_probability() {
    let (_, unchanged) = simulate_and_fit(
        &add_group(Simulation::paper(0.0, 0.0, 0.0)),
        &BayesDCirc::new(),
        1,
    );
    let (_, changed) = simulate_and_fit(
        &add_group(Simulation::paper(0.0, 0.0, 2.0)),
        &BayesDCirc::new(),
        1,
    );
    assert!(changed.genes[..100].iter().all(|gene| gene.mesor.called));
    // Mean expression could enter through a variance trend, which these genes do not have.
    assert_abs_diff_eq!(
        list_probabilities(&changed)[..],
        list_probabilities(&unchanged)[..],
        epsilon = 1e-6
    );
}

#[test]
fn joint_test_does_not_depend_on_the_reference() {
    let simulation = add_group(Simulation::realistic().genes(1_000));
    let [first, second] = ["control", "treated2"].map(|reference| {
        list_probabilities(
            &simulate_and_fit(&simulation, &BayesDCirc::new().reference(reference), 1).1,
        )
    });
    assert_abs_diff_eq!(first[..], second[..], epsilon = 1e-6);
}

/// A fifth of the genes change MESOR, and count as false discoveries if their shape is unchanged.
#[test]
fn fdr_is_controlled_when_all_groups_change() {
    let groups = [(24, 0.2), (24, 0.2), (12, 0.4)].map(|(samples, noise)| Group { samples, noise });
    let simulation = Simulation {
        groups: groups.into(),
        ..Simulation::realistic().genes(4_000)
    };
    assert_fdr_is_controlled(|seed| {
        let (data, fit) = simulate_and_fit(&simulation, &BayesDCirc::new(), seed);
        count_discoveries(&fit, &data, Truth::shape_changed)
    });
}

#[test]
fn fdr_is_controlled_when_one_of_three_groups_changes() {
    let groups = [48, 24].map(|samples| Group {
        samples,
        noise: 0.2,
    });
    let simulation = Simulation {
        groups: groups.into(),
        ..Simulation::realistic().genes(4_000)
    };
    assert_fdr_is_controlled(|seed| {
        let data = simulation.clone().seed(seed).generate().unwrap();
        let study = transform_samples(&data.study, |sample| {
            if ("control_25"..="control_48").contains(&sample.name.as_str()) {
                sample.group = Some("sham".to_owned());
            }
        });
        let fit = BayesDCirc::new().fit(&study).unwrap();
        assert_eq!(fit.groups, ["sham", "treated"]);
        count_discoveries(&fit, &data, Truth::shape_changed)
    });
}

/// The true shifts are uniform on 2 to 8 hours, so a third of them are below the smallest change.
/// Both treated groups have the same shift, which is the worst case for selecting the larger.
#[test]
fn fdr_is_controlled_with_a_smallest_change() {
    const MIN_SHIFT: f64 = 4.0;
    let two_groups = Simulation {
        scenario: Scenario::Realistic(vec![ChangeType::Phase]),
        changed_fraction: 0.2,
        ..Simulation::realistic().genes(4_000).samples(24)
    };
    for simulation in [two_groups.clone(), add_group(two_groups)] {
        assert_fdr_is_controlled(|seed| {
            let (data, fit) =
                simulate_and_fit(&simulation, &build_min_shift_model(MIN_SHIFT), seed);
            count_discoveries(&fit, &data, |truth| {
                Period::DAY
                    .difference(truth.changed.peak_time, truth.reference.peak_time)
                    .abs()
                    > MIN_SHIFT
            })
        });
    }
}

#[test]
fn only_the_list_of_shape_changes_has_an_effect() {
    let simulation = add_group(Simulation::paper(0.7, 0.0, 1.0));
    let sum_listed_probabilities = |known: Known| -> f64 {
        let (_, fit) = simulate_and_fit(&simulation, &BayesDCirc::new().known(known), 1);
        list_probabilities(&fit)[..50].iter().sum()
    };
    let without_list = sum_listed_probabilities(Known::default());
    assert_eq!(
        sum_listed_probabilities(Known {
            mesor: list_first_genes(50),
            ..Known::default()
        }),
        without_list
    );
    assert!(
        sum_listed_probabilities(Known {
            shape: list_first_genes(50),
            ..Known::default()
        }) > without_list + 5.0
    );
}

#[test]
fn gene_missing_in_one_group_uses_the_remaining_comparison() {
    let study = add_group(Simulation::paper(1.0, 0.0, 0.0).genes(200))
        .generate()
        .unwrap()
        .study;
    let study = transform_values(&study, |row, sample, value| {
        if row == 0 && sample.name.starts_with("treated2") {
            f64::NAN
        } else {
            value
        }
    });
    let fit = BayesDCirc::new().fit(&study).unwrap();
    let (observed, missing) = (&fit.genes[0], &fit.genes[200]);
    assert_eq!(
        (observed.status, missing.status),
        (Status::Ok, Status::TooFewTimes)
    );
    assert_eq!(observed.prob_any_group, observed.shape.probability);
}
