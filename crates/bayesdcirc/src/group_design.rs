//! The group and phase of each sample.

use std::collections::BTreeSet;

use circ_cosinor::{Period, Sample, Tissue};

use crate::Error;
use crate::reference_group::find_reference;

/// The index of the reference among the groups.
pub(crate) const REFERENCE: usize = 0;

/// A validated design with at least two groups, each with at least three times of day.
pub(crate) struct GroupDesign<'a> {
    pub tissue: &'a Tissue,
    pub period: Period,
    /// The reference, then the other groups in alphabetical order.
    pub group_names: Vec<String>,
    /// Each sample's index in `group_names`.
    pub sample_groups: Vec<usize>,
    /// Each sample's phase, in radians.
    pub phases: Vec<f64>,
}

impl<'a> GroupDesign<'a> {
    pub(crate) fn new(
        tissue: &'a Tissue,
        reference: Option<&str>,
        period: Period,
    ) -> Result<Self, Error> {
        let samples = tissue.samples();
        let distinct_names: BTreeSet<&String> =
            samples.iter().flat_map(|sample| &sample.group).collect();
        let mut group_names: Vec<String> = distinct_names.into_iter().cloned().collect();
        if group_names.len() < 2 {
            return Err(Error::TooFewGroups(group_names.len()));
        }
        let reference_index = find_reference(&group_names, reference)?;
        group_names[..=reference_index].rotate_right(1);

        let sample_groups = samples
            .iter()
            .map(|sample| find_group(&group_names, sample))
            .collect::<Result<Vec<_>, _>>()?;
        let times = samples
            .iter()
            .map(Sample::required_time)
            .collect::<Result<Vec<_>, _>>()?;
        for (group, name) in group_names.iter().enumerate() {
            let group_times = (0..samples.len())
                .filter(|&sample| sample_groups[sample] == group)
                .map(|sample| times[sample]);
            period.check_times(&format!("column \"time\", group {name:?}"), group_times)?;
        }
        Ok(Self {
            tissue,
            period,
            group_names,
            sample_groups,
            phases: times.iter().map(|&time| period.radians(time)).collect(),
        })
    }

    pub(crate) fn group_count(&self) -> usize {
        self.group_names.len()
    }
}

fn find_group(group_names: &[String], sample: &Sample) -> Result<usize, circ_cosinor::Error> {
    group_names
        .iter()
        .position(|name| Some(name) == sample.group.as_ref())
        .ok_or_else(|| circ_cosinor::Error::Annotation {
            sample: sample.name.clone(),
            column: "group".to_owned(),
            expected: "a group",
            found: "none".to_owned(),
        })
}
