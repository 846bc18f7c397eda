//! The partition of samples by subject.

use std::collections::HashMap;

use super::sample_sheet::Sample;

/// Samples grouped by subject, with subjects indexed in order of first appearance.
///
/// ```
/// # use circ_cosinor::{Sample, Subjects};
/// let samples = ["x", "y", "x"].map(|subject| Sample::new("", 0.0).subject(subject));
/// assert_eq!(Subjects::new(&samples).members(), [vec![0, 2], vec![1]]);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Subjects {
    subject_indices: Vec<usize>,
    members: Vec<Vec<usize>>,
}

impl Subjects {
    /// Groups the samples. A sample without a subject forms a separate group.
    pub fn new<'a>(samples: impl IntoIterator<Item = &'a Sample>) -> Self {
        let mut index_by_name: HashMap<&String, usize> = HashMap::new();
        let mut subjects = Self {
            subject_indices: Vec::new(),
            members: Vec::new(),
        };
        for (index, sample) in samples.into_iter().enumerate() {
            let new_index = subjects.members.len();
            let subject = sample.subject.as_ref().map_or(new_index, |name| {
                *index_by_name.entry(name).or_insert(new_index)
            });
            if subject == new_index {
                subjects.members.push(Vec::new());
            }
            subjects.members[subject].push(index);
            subjects.subject_indices.push(subject);
        }
        subjects
    }

    /// A single group of all samples, which corresponds to a common intercept.
    pub(crate) fn pooled(sample_count: usize) -> Self {
        Self {
            subject_indices: vec![0; sample_count],
            members: vec![(0..sample_count).collect()],
        }
    }

    /// The subject index of each sample.
    pub fn subject_indices(&self) -> &[usize] {
        &self.subject_indices
    }

    /// The sample indices of each subject.
    pub fn members(&self) -> &[Vec<usize>] {
        &self.members
    }

    /// Whether some subject has several samples.
    pub fn has_repeats(&self) -> bool {
        self.members.len() < self.subject_indices.len()
    }

    /// Each subject's mean of `values`, skipping NaN; NaN if it has no value.
    pub fn means<'a>(&'a self, values: &'a [f64]) -> impl Iterator<Item = f64> + 'a {
        self.members.iter().map(|samples| {
            let observed = samples
                .iter()
                .map(|&sample| values[sample])
                .filter(|value| !value.is_nan());
            let (sum, count) =
                observed.fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
            sum / count
        })
    }

    /// Subtracts each subject's mean from its values.
    pub(crate) fn centre(&self, values: &[f64]) -> Vec<f64> {
        let means: Vec<f64> = self.means(values).collect();
        values
            .iter()
            .zip(&self.subject_indices)
            .map(|(value, &subject)| value - means[subject])
            .collect()
    }
}
