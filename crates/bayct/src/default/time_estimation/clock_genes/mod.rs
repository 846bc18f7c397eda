//! Time estimation from a list of clock genes, with the [`ClockGeneModel`] as the likelihood.

mod label_recovery;
mod panel;
mod screening;
#[cfg(test)]
mod tests;

use circ_cosinor::Design;
use circ_cosinor::regression::RepeatedMeasures;
use circ_mcmc::{Stream, parallel};

use super::kernel::PhaseLikelihood;
use super::run::PhaseSampler;
use super::sampling_design::SamplingDesign;
use crate::clock_model::ClockGeneModel;
use crate::default::phase_estimates::{RowFolds, TimeEstimates};
use crate::phase::FourierSeries;
use crate::study_index::StudyIndex;
use crate::{BayCt, ClockGenes, Error, Warning};
use label_recovery::ClockTemplate;
use panel::ClockGenePanel;

struct ClockGeneLikelihood<'a> {
    model: ClockGeneModel<'a>,
    /// By fold, the indices of its genes in the model.
    folds: &'a [Vec<usize>],
}

impl PhaseLikelihood for ClockGeneLikelihood<'_> {
    fn sample_latent_factors(&mut self, phases: &[f64], pending_rotation: f64, rng: &mut Stream) {
        self.model
            .sample_factor_scores(phases, pending_rotation, rng);
    }

    fn compute_ln_marginal_likelihood(
        &mut self,
        phases: &[f64],
    ) -> Result<Option<f64>, circ_mcmc::Error> {
        self.model.compute_ln_marginal_likelihood(phases).map(Some)
    }

    fn sample_parameters(
        &mut self,
        phases: &[f64],
        rng: &mut Stream,
    ) -> Result<(), circ_mcmc::Error> {
        self.model.sample_parameters(phases, rng)
    }

    fn compute_ln_likelihoods(&self, excluded_fold: Option<usize>, output: &mut [FourierSeries]) {
        let excluded_genes = excluded_fold.map_or(&[][..], |fold| &self.folds[fold]);
        self.model.compute_ln_likelihoods(excluded_genes, output);
    }
}

/// Estimates the phases from the tissues that pass screening. If none does, the recorded times are
/// used.
pub(super) fn estimate_times(
    settings: &BayCt,
    genes: &ClockGenes,
    study: &StudyIndex<'_>,
    designs: Vec<Design>,
) -> Result<TimeEstimates, Error> {
    let panels = parallel::map(designs.iter().enumerate(), |(tissue, design)| {
        ClockGenePanel::new(genes, study, tissue, design)
    });
    let is_informative: Vec<bool> = panels
        .iter()
        .map(|panel| panel.screening.is_informative)
        .collect();
    if !is_informative.contains(&true) {
        return Ok(TimeEstimates {
            warnings: build_fallback_warnings(study, &panels),
            ..TimeEstimates::recorded(study, designs)
        });
    }
    let sampler = PhaseSampler {
        design: SamplingDesign::new(study, is_informative),
        fold_count: panels[0].folds.len(),
        sweep_cost: panels
            .iter()
            .map(|panel| panel.data.values.len() as f64)
            .sum(),
        build_likelihood: |tissue: usize, rng: &mut Stream| {
            let ClockGenePanel { data, folds, .. } = &panels[tissue];
            // These intercepts are random effects, so they also suit replicates at a single time.
            let subjects = (study.repeated_measures[tissue] != RepeatedMeasures::Independent)
                .then_some(&study.tissue_subjects[tissue]);
            ClockGeneLikelihood {
                model: ClockGeneModel::new(data, designs[tissue].columns(), subjects, rng),
                folds,
            }
        },
    };
    let (mut phases, draws) = sampler.run(settings, study)?;

    let template = ClockTemplate::new(study, &panels, &phases);
    let (mut row_folds, mut warnings) = (Vec::new(), Vec::new());
    for (tissue, panel) in panels.iter().enumerate() {
        let samples = study.sample_ranges[tissue].clone();
        let name = study.get_tissue_name(tissue).unwrap_or_default();
        if panel.screening.is_informative {
            row_folds.push(panel.map_rows_to_folds());
        } else if let Some(recovery) =
            template.reestimate_phases(panel, &phases.samples[samples.clone()])
        {
            warnings.push(Warning::PermutedLabels {
                tissue: name,
                mislabelled: recovery.mislabelled_count,
                samples: samples.len(),
            });
            phases = phases.replace_samples(samples, &recovery.phases);
            row_folds.push(panel.map_rows_to_folds());
        } else {
            warnings.push(Warning::NoClockInTissue { tissue: name });
            row_folds.push(RowFolds::new());
        }
    }
    Ok(TimeEstimates {
        phases,
        designs,
        clock_gene_rows: row_folds
            .iter()
            .map(|folds| folds.keys().copied().collect())
            .collect(),
        row_folds,
        draws,
        warnings,
    })
}

/// The warnings for a study with no informative tissue.
fn build_fallback_warnings(study: &StudyIndex<'_>, panels: &[ClockGenePanel]) -> Vec<Warning> {
    let fallback = Warning::RecordedTimesUsed {
        present: panels
            .iter()
            .map(|panel| panel.data.genes.len())
            .max()
            .unwrap_or(0),
        rhythmic: panels
            .iter()
            .map(|panel| panel.screening.rhythmic_count)
            .max(),
    };
    let suspect_tissues = (0..panels.len())
        .filter(|&tissue| panels[tissue].screening.is_low_rank)
        .map(|tissue| Warning::PossiblyPermutedLabels {
            tissue: study.get_tissue_name(tissue),
        });
    std::iter::once(fallback).chain(suspect_tissues).collect()
}
