//! The fixed inputs of the phase sampler: recorded phases, subjects and informative tissues.

use std::f64::consts::TAU;

use circ_dist::circular;

use crate::clock_model::quantise;
use crate::phase::SampleIndex;
use crate::study_index::StudyIndex;

#[derive(Clone, Debug)]
pub(super) struct SamplingDesign {
    /// Its recorded phases are relative to `origin`.
    pub index: SampleIndex,
    /// The first recorded phase. With relative, quantised phases, shifting every recorded time by
    /// a constant leaves the chains unchanged.
    pub origin: f64,
    /// By tissue, whether its genes contribute to the likelihood of the phases.
    pub is_informative: Vec<bool>,
    /// By sample, whether it may be mislabelled independently of its subject. That is identifiable
    /// only if the subject has another informative sample.
    pub can_be_mislabelled: Vec<bool>,
}

impl SamplingDesign {
    pub(super) fn new(study: &StudyIndex<'_>, is_informative: Vec<bool>) -> Self {
        let origin = *study
            .recorded_phases
            .iter()
            .flatten()
            .next()
            .unwrap_or(&0.0);
        let to_relative_phase = |phase: f64| {
            let cycles = circular::wrap_positive(phase - origin) / TAU;
            quantise(cycles).fract() * TAU
        };
        let phases: Vec<Option<f64>> = impute_recorded_phases(study)
            .map(|phase| phase.map(to_relative_phase))
            .collect();
        let index = SampleIndex::new(study, &phases);
        let mut can_be_mislabelled = vec![false; phases.len()];
        for subject in &index.subjects {
            let informative_samples = (subject.samples.iter())
                .filter(|&&sample| is_informative[index.samples[sample].tissue]);
            if informative_samples.clone().count() > 1 {
                informative_samples.for_each(|&sample| can_be_mislabelled[sample] = true);
            }
        }
        Self {
            index,
            origin,
            is_informative,
            can_be_mislabelled,
        }
    }
}

/// The recorded phases. If a subject has at most one sample per tissue and all its recorded phases
/// are equal, its untimed samples are assumed to have been taken at that phase too.
fn impute_recorded_phases(study: &StudyIndex<'_>) -> impl Iterator<Item = Option<f64>> {
    let find_common_phase = |samples: &Vec<usize>| {
        let has_distinct_tissues = study.sample_ranges.iter().all(|range| {
            samples
                .iter()
                .filter(|sample| range.contains(sample))
                .count()
                <= 1
        });
        let mut phases = samples
            .iter()
            .filter_map(|&sample| study.recorded_phases[sample]);
        let first = phases.next()?;
        (has_distinct_tissues && phases.all(|phase| phase == first)).then_some(first)
    };
    let common_phases: Vec<Option<f64>> = study
        .subjects
        .members()
        .iter()
        .map(find_common_phase)
        .collect();
    std::iter::zip(&study.recorded_phases, study.subjects.subject_indices())
        .map(move |(phase, &subject)| phase.or(common_phases[subject]))
}
