//! Time estimation from all genes, with the [`SpikeSlabModel`] as the likelihood.
//!
//! Thousands of genes can outweigh the prior of the deviations, so the phases may track any
//! variation that many genes have in common. The genes are therefore adjusted for latent factors
//! first, and the estimates are checked for plausibility afterwards.

mod latent_factors;
mod plausibility;
mod residualised_genes;
mod spike_slab_model;

use circ_cosinor::Design;
use circ_cosinor::regression::RepeatedMeasures;
use circ_mcmc::{Stream, parallel};

use super::run::PhaseSampler;
use super::sampling_design::SamplingDesign;
use crate::clock_model::StandardisedGenes;
use crate::default::constants::{ALL_GENES_RELATIVE_COST, FOLD_COUNT};
use crate::default::phase_estimates::{RowFolds, TimeEstimates};

use crate::study_index::StudyIndex;
use crate::{BayCt, Error, Warning};
use latent_factors::estimate_latent_factors;
use plausibility::check_phase_plausibility;
use residualised_genes::ResidualisedGenes;
use spike_slab_model::SpikeSlabModel;

/// One tissue's input to the sampler.
struct AdjustedTissue {
    genes: ResidualisedGenes,
    /// The covariates, followed by the latent factors.
    design: Design,
    factor_count: usize,
    row_folds: RowFolds,
}

pub(super) fn estimate_times(
    settings: &BayCt,
    study: &StudyIndex<'_>,
    covariates: &[Design],
) -> Result<TimeEstimates, Error> {
    let tissues = parallel::map(covariates.iter().enumerate(), |(tissue, covariates)| {
        adjust_tissue(study, tissue, covariates)
    });
    let value_count: usize = (study.tissues.iter())
        .map(|tissue| tissue.expression().values().len())
        .sum();
    let sampler = PhaseSampler {
        design: SamplingDesign::new(study, vec![true; tissues.len()]),
        fold_count: FOLD_COUNT,
        sweep_cost: ALL_GENES_RELATIVE_COST * value_count as f64,
        build_likelihood: |tissue: usize, rng: &mut Stream| {
            SpikeSlabModel::new(&tissues[tissue].genes, rng)
        },
    };
    let (phases, draws) = sampler.run(settings, study)?;
    let warnings = (tissues.iter().enumerate())
        .filter(|(_, adjusted)| adjusted.factor_count > 0)
        .map(|(tissue, adjusted)| Warning::LatentFactors {
            tissue: study.get_tissue_name(tissue),
            factors: adjusted.factor_count,
        })
        .collect();
    let (designs, row_folds): (Vec<Design>, Vec<RowFolds>) = tissues
        .into_iter()
        .map(|adjusted| (adjusted.design, adjusted.row_folds))
        .unzip();
    check_phase_plausibility(study, &designs, &phases)?;
    Ok(TimeEstimates {
        phases,
        designs,
        row_folds,
        clock_gene_rows: Vec::new(),
        draws,
        warnings,
    })
}

fn adjust_tissue(study: &StudyIndex<'_>, tissue: usize, covariates: &Design) -> AdjustedTissue {
    let data = StandardisedGenes::from_rows(
        study.tissues[tissue].expression(),
        study.rows_by_name(tissue),
    );

    let (mut design, mut factor_count) = (covariates.clone(), 0);
    for scores in estimate_latent_factors(study, tissue, covariates, &data) {
        // A factor that is collinear with the earlier terms is omitted.
        factor_count += usize::from(design.push("latent factor", vec![scores]).is_ok());
    }
    // The fold depends on the gene index, so it is the same in every tissue.
    let row_folds: RowFolds = (study.rows[tissue].iter().enumerate())
        .filter_map(|(gene, row)| Some(((*row)?, gene % FOLD_COUNT)))
        .collect();
    let gene_folds: Vec<usize> = data.genes.iter().map(|gene| row_folds[&gene.row]).collect();
    // Fixed intercepts for subjects whose samples are replicates would absorb every rhythm.
    let subjects = (study.repeated_measures[tissue] == RepeatedMeasures::SubjectIntercepts)
        .then_some(&study.tissue_subjects[tissue]);
    AdjustedTissue {
        genes: ResidualisedGenes::new(&data, &gene_folds, &design, subjects),
        design,
        factor_count,
        row_folds,
    }
}
