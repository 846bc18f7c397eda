//! The selection of tissues and references, unusable genes, and invalid settings.

use std::assert_matches;
use std::f64::consts::PI;

use approx::assert_abs_diff_eq;
use bayesdcirc::simulate::Simulation;
use bayesdcirc::{BayesDCirc, Error, Known, SmallestChange, Status, Study, Warning};

use crate::{transform_samples, transform_values};

fn simulate_study() -> Study {
    Simulation::realistic().genes(100).generate().unwrap().study
}

#[test]
fn constant_gene_gets_a_status_and_undefined_results() {
    let study = transform_values(
        &simulate_study(),
        |row, _, value| if row == 0 { 2.0 } else { value },
    );
    for model in [BayesDCirc::new(), BayesDCirc::published().iterations(100)] {
        let genes = model.fit(&study).unwrap().genes;
        assert_eq!(genes[0].status, Status::Constant);
        assert!(genes[0].shape.probability.is_nan() && genes[0].prob_any_group.is_nan());
        assert!(genes[1..].iter().all(|gene| gene.status == Status::Ok));
    }
}

/// The reference is constant, so Welch's interval has the other group's one degree of freedom,
/// where Student's t is the Cauchy distribution. Its residuals are ±1, so the standard error is 1.
#[test]
fn published_interval_is_exact_at_one_degree_of_freedom() {
    let study = Simulation::realistic()
        .genes(40)
        .samples(4)
        .generate()
        .unwrap()
        .study;
    let study = transform_samples(&study, |sample| {
        sample.time = sample.time.map(|time| 1.5 * time)
    });
    let study = transform_values(&study, |row, sample, value| {
        match (row, sample.group.as_deref()) {
            (0, Some("control")) => 0.0,
            (0, _) => (PI * sample.time.unwrap() / 6.0).cos(),
            _ => value,
        }
    });
    let fit = BayesDCirc::published().iterations(100).fit(&study).unwrap();
    assert_abs_diff_eq!(
        fit.genes[0].mesor_change.upper,
        (0.475 * PI).tan(),
        epsilon = 1e-8
    );
}

#[test]
fn tissues_with_one_group_each_are_merged_and_compared() {
    let by_group = simulate_study();
    let by_tissue = transform_samples(&by_group, |sample| sample.tissue = sample.group.take());
    let model = BayesDCirc::new();
    assert_eq!(by_tissue.tissues().len(), 2);
    assert_eq!(
        *model.select_tissue(&by_tissue).unwrap(),
        by_group.tissues()[0]
    );
    assert_eq!(
        model.fit(&by_tissue).unwrap().genes,
        model.fit(&by_group).unwrap().genes
    );
}

#[test]
fn tissues_with_several_groups_require_a_choice() {
    let study = transform_samples(&simulate_study(), |sample| {
        let tissue = if sample.time < Some(12.0) {
            "heart"
        } else {
            "liver"
        };
        sample.tissue = Some(tissue.to_owned());
    });
    let selected = BayesDCirc::new()
        .tissue("liver")
        .select_tissue(&study)
        .unwrap();
    assert_eq!(selected.name(), Some("liver"));
    for model in [BayesDCirc::new(), BayesDCirc::new().tissue("lung")] {
        assert_matches!(
            model.select_tissue(&study),
            Err(Error::Unknown { setting: "tissue", expected, .. }) if expected == r#""heart", "liver""#
        );
    }
}

#[test]
fn conventional_control_name_is_the_default_reference() {
    let study = transform_samples(&simulate_study(), |sample| {
        let name = if sample.name.starts_with("control") {
            "Wild-type"
        } else {
            "KO"
        };
        sample.group = Some(name.to_owned());
    });
    assert_eq!(
        BayesDCirc::new().fit(&study).unwrap().reference,
        "Wild-type"
    );
    assert_eq!(
        BayesDCirc::new()
            .reference("ko")
            .fit(&study)
            .unwrap()
            .reference,
        "KO"
    );
    assert_matches!(
        BayesDCirc::new().reference("het").fit(&study),
        Err(Error::Unknown {
            setting: "reference",
            ..
        })
    );
}

#[test]
fn list_without_a_matching_gene_gives_a_warning() {
    let list_warnings = |name: &str| {
        let known = Known {
            mesor: vec![name.to_owned()],
            ..Known::default()
        };
        BayesDCirc::new()
            .known(known)
            .fit(&simulate_study())
            .unwrap()
            .warnings
    };
    assert_eq!(list_warnings("Per1"), [Warning::NoKnownGene]);
    assert_eq!(list_warnings("GENE001"), []);
}

#[test]
fn invalid_smallest_change_is_rejected() {
    for mesor in [-1.0, f64::NAN, f64::INFINITY] {
        let model = BayesDCirc::new().smallest_change(SmallestChange {
            mesor,
            ..SmallestChange::default()
        });
        let message = model.fit(&simulate_study()).unwrap_err().to_string();
        assert!(
            message.starts_with("smallest change in MESOR: expected"),
            "{message}"
        );
    }
}
