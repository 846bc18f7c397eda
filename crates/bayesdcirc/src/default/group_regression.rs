//! The linear models of all groups jointly, with repeated measures.
//!
//! A *block* is the set of samples from one subject in one group. The shape model treats
//! blocks as [`RepeatedMeasures::choose`] decides. MESORs are between-block effects, so if the
//! shape model has block intercepts, or subjects are paired across groups, they come from a
//! second model of the block means.

use circ_cosinor::regression::RepeatedMeasures;
use circ_cosinor::{Design, LeastSquares, Sample, Subjects};

use super::constants::{MIN_PAIRED_DF, MIN_PAIRED_FRACTION};
use crate::Error;
use crate::group_design::GroupDesign;
use crate::pairs::Effect;

/// A linear model with an indicator column for each non-reference group.
pub(super) struct GroupModel {
    pub least_squares: LeastSquares,
    /// The index of the first group indicator's coefficient.
    pub mesor_index: usize,
    /// The group of each observation.
    pub observation_groups: Vec<usize>,
    /// The degrees of freedom that each group's intercepts and rhythm consume.
    pub model_df_by_group: Vec<f64>,
}

pub(super) struct GroupRegression {
    /// The model with a cosine and a sine column for each group.
    pub shape_model: GroupModel,
    /// The index of the reference's cosine coefficient in `shape_model`. Its sine, and then the
    /// other groups' pairs, follow.
    pub shape_index: usize,
    /// The model of the block means, unless `shape_model` also estimates the MESORs.
    pub between_block_model: Option<GroupModel>,
    pub blocks: Subjects,
    pub repeated_measures: RepeatedMeasures,
    /// The cosine and sine of each sample's phase.
    pub cos_sin: Vec<[f64; 2]>,
    pub sample_groups: Vec<usize>,
    pub group_count: usize,
}

impl GroupRegression {
    pub(super) fn new(groups: &GroupDesign<'_>, covariates: &[String]) -> Result<Self, Error> {
        let (samples, group_count) = (groups.tissue.samples(), groups.group_count());
        let blocks = build_blocks(samples, &groups.sample_groups);
        let first_samples = || blocks.members().iter().map(|members| members[0]);
        let block_groups: Vec<usize> = first_samples()
            .map(|sample| groups.sample_groups[sample])
            .collect();
        let cos_sin: Vec<[f64; 2]> = groups
            .phases
            .iter()
            .map(|phase| [phase.cos(), phase.sin()])
            .collect();
        let known_cos_sin: Vec<_> = cos_sin.iter().copied().map(Some).collect();
        let repeated_measures = RepeatedMeasures::choose(&blocks, &known_cos_sin);
        let covariates = Design::with_covariates(samples, covariates)?;

        let observation_groups = if repeated_measures == RepeatedMeasures::SubjectMeans {
            &block_groups
        } else {
            &groups.sample_groups
        };
        let mut design = repeated_measures.reduce_design(&covariates, &blocks);
        let mesor_index = push_group_indicators(&mut design, observation_groups, group_count)?;
        let time_columns = repeated_measures.reduce_time_columns(&known_cos_sin, &blocks);
        let interaction_columns = (0..group_count).flat_map(|group| {
            time_columns
                .each_ref()
                .map(|column| build_group_column(observation_groups, group, |row| column[row]))
        });
        let shape_index = design.push("time", interaction_columns.collect())?.start;
        let shape_model = GroupModel {
            least_squares: repeated_measures.build_least_squares(&design, &blocks),
            mesor_index,
            observation_groups: observation_groups.clone(),
            model_df_by_group: count_intercepts(
                repeated_measures,
                &blocks,
                observation_groups,
                group_count,
            )
            .iter()
            .map(|intercept_count| intercept_count + Effect::Shape.dimension() as f64)
            .collect(),
        };

        let block_subjects = Subjects::new(first_samples().map(|sample| &samples[sample]));
        let needs_block_model = repeated_measures == RepeatedMeasures::SubjectIntercepts
            || is_mostly_paired(&block_subjects);
        let between_block_model = needs_block_model
            .then(|| {
                let design = covariates.subject_means(&blocks);
                build_between_block_model(design, &block_subjects, block_groups, group_count)
            })
            .transpose()?;
        Ok(Self {
            shape_model,
            shape_index,
            between_block_model,
            blocks,
            repeated_measures,
            cos_sin,
            sample_groups: groups.sample_groups.clone(),
            group_count,
        })
    }
}

/// Partitions the samples by subject and group.
fn build_blocks(samples: &[Sample], sample_groups: &[usize]) -> Subjects {
    let relabel = |(sample, group): (&Sample, &usize)| {
        let mut relabelled = Sample::default();
        relabelled.subject = sample
            .subject
            .as_ref()
            .map(|subject| format!("{group} {subject}"));
        relabelled
    };
    Subjects::new(
        &samples
            .iter()
            .zip(sample_groups)
            .map(relabel)
            .collect::<Vec<_>>(),
    )
}

/// The blocks of the subjects that are in several groups.
fn list_paired_blocks(block_subjects: &Subjects) -> impl Iterator<Item = usize> {
    let paired_subjects = block_subjects
        .members()
        .iter()
        .filter(|blocks| blocks.len() > 1);
    paired_subjects.flatten().copied()
}

fn is_mostly_paired(block_subjects: &Subjects) -> bool {
    let block_count = block_subjects.subject_indices().len();
    list_paired_blocks(block_subjects).count() as f64 > MIN_PAIRED_FRACTION * block_count as f64
}

/// Adds the groups to the `design` of the block means. The comparison is paired, with an
/// intercept for each subject, if most blocks and every group take part in a pair.
fn build_between_block_model(
    mut design: Design,
    block_subjects: &Subjects,
    block_groups: Vec<usize>,
    group_count: usize,
) -> Result<GroupModel, Error> {
    let mesor_index = push_group_indicators(&mut design, &block_groups, group_count)?;
    let has_paired_block =
        |group| list_paired_blocks(block_subjects).any(|block| block_groups[block] == group);
    let pairing = if is_mostly_paired(block_subjects)
        && (0..group_count).all(has_paired_block)
        && LeastSquares::within_subjects(&design, block_subjects).df() >= MIN_PAIRED_DF
    {
        RepeatedMeasures::SubjectIntercepts
    } else {
        RepeatedMeasures::Independent
    };
    Ok(GroupModel {
        least_squares: pairing.build_least_squares(&design, block_subjects),
        mesor_index,
        model_df_by_group: count_intercepts(pairing, block_subjects, &block_groups, group_count),
        observation_groups: block_groups,
    })
}

/// A column that is `value(row)` in the rows of `group`, and zero elsewhere.
fn build_group_column(
    row_groups: &[usize],
    group: usize,
    value: impl Fn(usize) -> f64,
) -> Vec<f64> {
    (0..row_groups.len())
        .map(|row| {
            if row_groups[row] == group {
                value(row)
            } else {
                0.0
            }
        })
        .collect()
}

/// Adds an indicator for each non-reference group, and returns the first one's index.
fn push_group_indicators(
    design: &mut Design,
    row_groups: &[usize],
    group_count: usize,
) -> Result<usize, Error> {
    let indicators = (1..group_count).map(|group| build_group_column(row_groups, group, |_| 1.0));
    Ok(design.push("group", indicators.collect())?.start)
}

/// The number of intercepts in each group. A subject's intercept is divided equally among its rows.
fn count_intercepts(
    repeated_measures: RepeatedMeasures,
    subjects: &Subjects,
    row_groups: &[usize],
    group_count: usize,
) -> Vec<f64> {
    if repeated_measures != RepeatedMeasures::SubjectIntercepts {
        return vec![1.0; group_count];
    }
    let mut counts = vec![0.0; group_count];
    for (&group, &subject) in row_groups.iter().zip(subjects.subject_indices()) {
        counts[group] += 1.0 / subjects.members()[subject].len() as f64;
    }
    counts
}
