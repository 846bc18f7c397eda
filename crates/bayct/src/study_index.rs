//! Indices of a study's samples and genes across its tissues.

use std::collections::HashMap;
use std::ops::Range;

use circ_cosinor::regression::{CosinorRegression, RepeatedMeasures};
use circ_cosinor::{Design, Period, Sample, Study, Subjects, Tissue};

use crate::Error;

/// A study with one index for samples and one for genes. Genes are sorted by name, so their
/// indices do not depend on the row order of the input.
pub(crate) struct StudyIndex<'a> {
    pub tissues: &'a [Tissue],
    pub period: Period,
    /// All samples, concatenated by tissue. A sample index refers to this vector.
    pub samples: Vec<&'a Sample>,
    /// By sample, the recorded time in radians, if there is one.
    pub recorded_phases: Vec<Option<f64>>,
    /// The grouping of all samples by subject.
    pub subjects: Subjects,
    /// By tissue, the grouping of its columns by subject.
    pub tissue_subjects: Vec<Subjects>,
    /// By tissue, the treatment of a subject's several samples, chosen from the recorded times.
    pub repeated_measures: Vec<RepeatedMeasures>,
    /// By tissue, the range of its sample indices.
    pub sample_ranges: Vec<Range<usize>>,
    /// The sorted union of the tissues' genes. A gene index refers to this vector.
    pub genes: Vec<&'a str>,
    /// By tissue and gene, the row in the tissue's matrix, if it has the gene.
    pub rows: Vec<Vec<Option<usize>>>,
}

impl<'a> StudyIndex<'a> {
    /// Fails if a tissue has fewer than three distinct recorded times of day.
    pub(crate) fn new(study: &'a Study, period: Period) -> Result<Self, Error> {
        let tissues = study.tissues();
        let mut sample_ranges: Vec<Range<usize>> = Vec::new();
        for tissue in tissues {
            period.check_times(
                &tissue.label(),
                tissue.samples().iter().filter_map(|sample| sample.time),
            )?;
            let start = sample_ranges.last().map_or(0, |previous| previous.end);
            sample_ranges.push(start..start + tissue.samples().len());
        }
        let recorded_phases: Vec<Option<f64>> = study
            .samples()
            .map(|sample| sample.time.map(|time| period.radians(time)))
            .collect();
        let tissue_subjects: Vec<Subjects> = tissues
            .iter()
            .map(|tissue| Subjects::new(tissue.samples()))
            .collect();
        let repeated_measures = std::iter::zip(&tissue_subjects, &sample_ranges)
            .map(|(subjects, range)| {
                RepeatedMeasures::choose(
                    subjects,
                    &compute_cos_sin(&recorded_phases[range.clone()]),
                )
            })
            .collect();
        let (genes, rows) = index_genes(tissues);
        Ok(Self {
            tissues,
            period,
            samples: study.samples().collect(),
            recorded_phases,
            subjects: Subjects::new(study.samples()),
            tissue_subjects,
            repeated_measures,
            sample_ranges,
            genes,
            rows,
        })
    }

    /// A tissue's row indices, ordered by gene name.
    pub(crate) fn rows_by_name(&self, tissue: usize) -> impl Iterator<Item = usize> + '_ {
        self.rows[tissue].iter().copied().flatten()
    }

    /// The part of a by-sample slice that belongs to `tissue`.
    pub(crate) fn slice_tissue<'v, T>(&self, tissue: usize, by_sample: &'v [T]) -> &'v [T] {
        &by_sample[self.sample_ranges[tissue].clone()]
    }

    /// By sample, (cos θ, sin θ) at the recorded phase, if there is one.
    pub(crate) fn compute_recorded_cos_sin(&self) -> Vec<Option<[f64; 2]>> {
        compute_cos_sin(&self.recorded_phases)
    }

    /// The cosine and sine of the recorded phase of each observation in a tissue's regressions.
    /// Both are 0 for an observation without a time.
    pub(crate) fn reduce_recorded_time_columns(&self, tissue: usize) -> [Vec<f64>; 2] {
        let cos_sin = self.compute_recorded_cos_sin();
        self.repeated_measures[tissue].reduce_time_columns(
            self.slice_tissue(tissue, &cos_sin),
            &self.tissue_subjects[tissue],
        )
    }

    /// The cosinor regression of `tissue`, given `cos_sin` for every sample of the study.
    pub(crate) fn build_regression(
        &self,
        tissue: usize,
        covariates: &Design,
        cos_sin: &[Option<[f64; 2]>],
    ) -> Result<CosinorRegression, circ_cosinor::Error> {
        CosinorRegression::new(
            covariates,
            &self.tissue_subjects[tissue],
            self.repeated_measures[tissue],
            self.slice_tissue(tissue, cos_sin),
        )
    }

    /// The name of `tissue`, if it has one.
    pub(crate) fn get_tissue_name(&self, tissue: usize) -> Option<String> {
        self.tissues[tissue].name().map(str::to_owned)
    }
}

fn compute_cos_sin(phases: &[Option<f64>]) -> Vec<Option<[f64; 2]>> {
    phases
        .iter()
        .map(|phase| phase.map(|phase| [phase.cos(), phase.sin()]))
        .collect()
}

/// Returns the sorted union of the gene names, and each tissue's row for each of them.
fn index_genes(tissues: &[Tissue]) -> (Vec<&str>, Vec<Vec<Option<usize>>>) {
    let iter_names = |tissue| {
        Tissue::expression(tissue)
            .genes()
            .iter()
            .map(String::as_str)
    };
    let mut gene_indices: HashMap<&str, usize> = tissues
        .iter()
        .flat_map(iter_names)
        .map(|name| (name, 0))
        .collect();
    let mut genes: Vec<&str> = gene_indices.keys().copied().collect();
    genes.sort_unstable();
    gene_indices.extend(genes.iter().copied().zip(0..));
    let map_rows = |tissue| {
        let mut rows = vec![None; genes.len()];
        for (row, name) in iter_names(tissue).enumerate() {
            rows[gene_indices[name]] = Some(row);
        }
        rows
    };
    let rows = tissues.iter().map(map_rows).collect();
    (genes, rows)
}
