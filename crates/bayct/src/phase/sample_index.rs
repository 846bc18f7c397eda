//! The mapping between samples and the subject-level deviations that shift their phases.
//!
//! In both presets, a sample's molecular phase is its recorded phase plus its subject's deviation.

use super::fourier_series::{HarmonicBasis, compute_harmonic_basis};
use crate::study_index::StudyIndex;

/// All samples of a study, and the subjects that have a deviation parameter.
#[derive(Clone, Debug)]
pub(crate) struct SampleIndex {
    /// By the sample index of [`StudyIndex`].
    pub samples: Vec<SampleRecord>,
    /// One for each deviation parameter.
    pub subjects: Vec<SubjectRecord>,
}

#[derive(Clone, Debug)]
pub(crate) struct SampleRecord {
    pub tissue: usize,
    /// The column in the tissue's matrix.
    pub column: usize,
    /// The index in [`SampleIndex::subjects`], or `None` if no deviation applies to the sample.
    pub subject: Option<usize>,
    /// In radians; 0 if the sample has no recorded time.
    pub recorded_phase: f64,
    /// The harmonic basis at `recorded_phase`.
    pub basis: HarmonicBasis,
}

#[derive(Clone, Debug)]
pub(crate) struct SubjectRecord {
    pub name: String,
    /// The indices of the samples to which the deviation applies.
    pub samples: Vec<usize>,
    /// False for the pseudo-subject of an untimed sample, whose deviation is its phase.
    pub is_timed: bool,
}

impl SampleIndex {
    /// Assigns a deviation to each subject that has a sample with a phase in `recorded_phases`.
    pub(crate) fn new(study: &StudyIndex<'_>, recorded_phases: &[Option<f64>]) -> Self {
        let mut index = Self {
            samples: Vec::with_capacity(recorded_phases.len()),
            subjects: Vec::new(),
        };
        for (tissue, range) in study.sample_ranges.iter().enumerate() {
            for (column, phase) in recorded_phases[range.clone()].iter().enumerate() {
                let recorded_phase = phase.unwrap_or(0.0);
                index.samples.push(SampleRecord {
                    tissue,
                    column,
                    subject: None,
                    recorded_phase,
                    basis: compute_harmonic_basis(recorded_phase),
                });
            }
        }
        for members in study.subjects.members() {
            let mut samples = members.clone();
            samples.retain(|&sample| recorded_phases[sample].is_some());
            if let Some(&first) = samples.first() {
                index.push_subject(SubjectRecord {
                    name: study.samples[first].subject_name().to_owned(),
                    samples,
                    is_timed: true,
                });
            }
        }
        index
    }

    /// Appends a pseudo-subject for each untimed sample of a tissue that `is_informative`.
    pub(crate) fn add_untimed_subjects(
        mut self,
        study: &StudyIndex<'_>,
        is_informative: &[bool],
    ) -> Self {
        for sample in 0..self.samples.len() {
            let record = &self.samples[sample];
            if record.subject.is_none() && is_informative[record.tissue] {
                self.push_subject(SubjectRecord {
                    name: study.samples[sample].name.clone(),
                    samples: vec![sample],
                    is_timed: false,
                });
            }
        }
        self
    }

    fn push_subject(&mut self, subject: SubjectRecord) {
        for &sample in &subject.samples {
            self.samples[sample].subject = Some(self.subjects.len());
        }
        self.subjects.push(subject);
    }

    pub(crate) fn tissue_count(&self) -> usize {
        self.samples.last().map_or(0, |sample| sample.tissue + 1)
    }

    /// The samples of `tissue` to which a deviation applies, each with its subject's index.
    pub(crate) fn iter_modelled_samples(
        &self,
        tissue: usize,
    ) -> impl Iterator<Item = (usize, &SampleRecord)> + Clone {
        let [start, end] = [tissue, tissue + 1]
            .map(|bound| self.samples.partition_point(|sample| sample.tissue < bound));
        self.samples[start..end]
            .iter()
            .filter_map(|sample| Some((sample.subject?, sample)))
    }
}
