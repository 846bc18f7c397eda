//! Geweke's (2004) joint-distribution test of the kernel that a fit runs.

use circ_mcmc::testing::{Geweke, Report};

use super::model::PublishedModel;
use crate::published::priors::Jacobian;

fn run_geweke_test(mut model: PublishedModel) -> Report {
    Geweke::default().run(&mut model).unwrap()
}

#[track_caller]
fn assert_geweke_test_fails(model: PublishedModel) {
    let report = run_geweke_test(model);
    assert!(!report.passes(), "{report}");
}

#[test]
fn single_tissue_kernel_passes_geweke_test() {
    run_geweke_test(PublishedModel::new(1)).assert_passes();
}

#[test]
fn two_tissue_kernel_passes_geweke_test() {
    run_geweke_test(PublishedModel::new(2)).assert_passes();
}

#[test]
fn truncated_kernel_passes_geweke_test() {
    for tissue_count in [1, 2] {
        run_geweke_test(PublishedModel::new(tissue_count).truncate_deviations()).assert_passes();
    }
}

#[test]
fn geweke_test_detects_omitted_polar_jacobian() {
    let mut model = PublishedModel::new(1);
    model.priors.omitted_jacobian = Some(Jacobian::Polar);
    assert_geweke_test_fails(model);
}

#[test]
fn geweke_test_detects_omitted_log_concentration_jacobian() {
    let mut model = PublishedModel::new(2);
    model.priors.omitted_jacobian = Some(Jacobian::LogConcentration);
    assert_geweke_test_fails(model);
}

#[test]
fn geweke_test_detects_omitted_truncation() {
    let mut model = PublishedModel::new(1).truncate_deviations();
    model.kernel_min_dispersion = None;
    assert_geweke_test_fails(model);
}
