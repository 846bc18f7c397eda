//! Fixtures for the tests of the phase kernel, and tests of the sampling design.

use std::f64::consts::{PI, TAU};

use circ_cosinor::{Expression, Period, Sample, SampleSheet, Study};
use circ_dist::{VonMises, circular::wrap};
use circ_mcmc::testing::Statistics;
use circ_mcmc::{Stream, gibbs};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::phase_state::PhaseState;
use super::sampling_design::SamplingDesign;
use crate::default::constants::{
    CONCENTRATION_RANGE, MISLABELLED_SAMPLE_PRIOR, UNIFORM_COMPONENT_PRIOR, WIDE_COMPONENT_PRIOR,
    WIDE_CONCENTRATION,
};
use crate::study_index::StudyIndex;

/// A study with one gene, from each sample's tissue, subject and recorded time.
pub(super) fn build_study(samples: &[(&str, &str, Option<f64>)]) -> Study {
    let samples: Vec<Sample> = (samples.iter().enumerate())
        .map(|(index, &(tissue, subject, time))| {
            Sample::new(format!("sample{index}"), time)
                .tissue(tissue)
                .subject(subject)
        })
        .collect();
    let names = samples.iter().map(|sample| &sample.name);
    let expression = Expression::new(["gene"], names, vec![0.0; samples.len()]).unwrap();
    Study::new([expression], &SampleSheet::new(samples).unwrap()).unwrap()
}

/// The design in which every tissue is informative.
pub(super) fn build_design(study: &Study) -> SamplingDesign {
    let index = StudyIndex::new(study, Period::DAY).unwrap();
    SamplingDesign::new(&index, vec![true; study.tissues().len()])
}

pub(super) fn sample_normal(rng: &mut Stream, variance: f64) -> f64 {
    variance.sqrt() * rng.sample::<f64, _>(StandardNormal)
}

/// An exact draw from the prior, for a design with one tissue.
pub(super) fn sample_prior_phases<'a>(
    design: &'a SamplingDesign,
    rng: &mut Stream,
) -> PhaseState<'a> {
    let mut state = PhaseState::new(design, rng);
    state.concentration = rng
        .random_range(CONCENTRATION_RANGE.start().ln()..CONCENTRATION_RANGE.end().ln())
        .exp();
    state.uniform_fraction = gibbs::beta(rng, UNIFORM_COMPONENT_PRIOR, 0.0, 0.0).unwrap();
    state.wide_fraction = gibbs::beta(rng, WIDE_COMPONENT_PRIOR, 0.0, 0.0).unwrap();
    state.mislabelled_fractions[0] = gibbs::beta(rng, MISLABELLED_SAMPLE_PRIOR, 0.0, 0.0).unwrap();
    for deviation in &mut state.deviations {
        let concentration = if rng.random_bool(state.uniform_fraction) {
            0.0
        } else if rng.random_bool(state.wide_fraction) {
            WIDE_CONCENTRATION
        } else {
            state.concentration
        };
        *deviation = rng.sample(VonMises::new(0.0, concentration).unwrap());
    }
    for (sample, &can_be_mislabelled) in design.can_be_mislabelled.iter().enumerate() {
        state.is_mislabelled[sample] |=
            can_be_mislabelled && rng.random_bool(state.mislabelled_fractions[0]);
        state.phases[sample] = rng.random_range(-PI..PI);
    }
    state.update_sample_phases();
    state
}

/// Assumes that the first two samples have the same subject, and that the last is untimed.
pub(super) fn compute_phase_statistics(state: &PhaseState<'_>) -> Statistics {
    vec![
        ("deviation", state.deviations[0]),
        ("untimed phase", wrap(*state.phases.last().unwrap())),
        ("is mislabelled", f64::from(state.is_mislabelled[1])),
        ("concentration", state.concentration),
        ("uniform fraction", state.uniform_fraction),
        ("wide fraction", state.wide_fraction),
        ("mislabelled fraction", state.mislabelled_fractions[0]),
    ]
}

#[test]
fn untimed_sample_takes_its_subjects_time_only_if_that_is_unambiguous() {
    let design = build_design(&build_study(&[
        ("liver", "a", Some(2.0)),
        ("liver", "b", Some(8.0)),
        ("liver", "c", Some(14.0)),
        ("liver", "d", Some(20.0)),
        ("lung", "a", Some(2.0)),
        ("lung", "b", None),
        ("lung", "c", Some(14.0)),
        ("lung", "c", None),
        ("lung", "e", Some(5.0)),
    ]));
    let samples = &design.index.samples;
    let subjects: Vec<Option<usize>> = samples.iter().map(|sample| sample.subject).collect();
    assert_eq!(subjects[4..], [Some(0), Some(1), Some(2), None, Some(4)]);
    assert!((design.origin + samples[5].recorded_phase - TAU * 8.0 / 24.0).abs() < 1e-5);
    assert_eq!(
        design.can_be_mislabelled,
        [true, true, true, false, true, true, true, false, false]
    );
}
