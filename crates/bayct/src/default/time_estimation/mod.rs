//! Estimation of the samples' molecular phases by MCMC.
//!
//! The phase of sample i is θᵢ = recorded phase + δ[subject(i)]. The deviations δ have the mixture
//! prior in [`deviation_prior`], and the likelihood comes from [`clock_genes`] or [`all_genes`].

mod accumulator;
mod all_genes;
mod clock_genes;
mod deviation_kernels;
mod deviation_prior;
mod kernel;
mod phase_state;
mod run;
mod sampling_design;
#[cfg(test)]
mod tests;

use circ_cosinor::Design;

use super::phase_estimates::TimeEstimates;
use crate::study_index::StudyIndex;
use crate::{BayCt, Error, TimeSource, Warning};

pub(super) fn estimate_times(
    settings: &BayCt,
    study: &StudyIndex<'_>,
) -> Result<TimeEstimates, Error> {
    let designs = build_designs(study, &settings.covariates)?;
    let mut times = match &settings.time_source {
        TimeSource::ClockGenes(genes) => {
            clock_genes::estimate_times(settings, genes, study, designs)?
        }
        TimeSource::AllGenes => all_genes::estimate_times(settings, study, &designs)?,
        TimeSource::Recorded => TimeEstimates::recorded(study, designs),
    };
    let samples = (times.phases.mean_cos_sin.iter())
        .filter(|cos_sin| cos_sin.is_none())
        .count();
    if samples > 0 {
        times
            .warnings
            .push(Warning::UntimedSamplesExcluded { samples });
    }
    Ok(times)
}

/// Each tissue's design of covariates. Fails if one is confounded with the recorded times, which
/// could not be detected at the estimated times.
fn build_designs(study: &StudyIndex<'_>, covariates: &[String]) -> Result<Vec<Design>, Error> {
    let recorded_cos_sin = study.compute_recorded_cos_sin();
    let build_design = |tissue: usize| {
        let design = Design::with_covariates(study.tissues[tissue].samples(), covariates)?;
        study.build_regression(tissue, &design, &recorded_cos_sin)?;
        Ok(design)
    };
    (0..study.tissues.len()).map(build_design).collect()
}
