//! Selection of the genes that can be fitted, and of those that inform time.

use circ_cosinor::{Cosinor, Design, LeastSquares, Status};
use circ_mcmc::parallel;

use super::constants::MAX_PRIOR_Z_SCORE;
use super::context::FitContext;
use crate::error::Error;
use crate::published_priors::PublishedPriors;
use crate::settings::TimeSource;
use crate::study_index::StudyIndex;

/// The outcome of a least-squares cosinor fit of every gene at the recorded times.
pub(super) struct Screening {
    /// By tissue and then by matrix row.
    pub statuses: Vec<Vec<Status>>,
    /// The number of fits whose MESOR or amplitude is improbable under the priors.
    pub outside_prior_count: usize,
}

/// Indices of the genes that can be fitted in some tissue, by stage of the sampler.
pub(super) struct GenePartition {
    /// Sampled jointly with the deviations.
    pub joint: Vec<usize>,
    /// Sampled conditionally on the draws of the deviations, or on the recorded times.
    pub conditional: Vec<usize>,
}

/// Fits every gene by least squares at the recorded times.
pub(super) fn screen_genes(
    study: &StudyIndex<'_>,
    priors: &PublishedPriors,
) -> Result<Screening, Error> {
    let is_outside_priors = |fit: &Cosinor| {
        (fit.mesor - priors.mesor_mean).abs() > MAX_PRIOR_Z_SCORE * priors.mesor_sd
            || fit.amplitude() - priors.amplitude_mean.max(priors.min_amplitude)
                > MAX_PRIOR_Z_SCORE * priors.amplitude_sd
    };
    let tissues = study.tissues.iter().zip(&study.sample_ranges);
    let screened = parallel::try_map(tissues, |(tissue, samples)| {
        let recorded = study.recorded_phases[samples.clone()].iter().enumerate();
        let (columns, phases): (Vec<usize>, Vec<f64>) = recorded
            .filter_map(|(column, phase)| Some((column, (*phase)?)))
            .unzip();
        let mut design = Design::new(columns.len());
        let cosine_column = design.push_rhythm(&phases)?.start;
        let least_squares = LeastSquares::new(&design);
        let mut workspace = least_squares.workspace();
        let (mut values, mut outside_prior_count) = (Vec::new(), 0);
        let fit_row = |row: &[f64]| {
            values.clear();
            values.extend(columns.iter().map(|&column| row[column]));
            let cosinor = workspace
                .fit(&values)
                .and_then(|()| Cosinor::from_fit(&workspace, cosine_column));
            outside_prior_count += usize::from(cosinor.as_ref().is_ok_and(is_outside_priors));
            cosinor.err().unwrap_or(Status::Ok)
        };
        let statuses: Vec<Status> = tissue.expression().rows().map(fit_row).collect();
        Ok::<_, Error>((statuses, outside_prior_count))
    })?;
    let (statuses, counts): (Vec<_>, Vec<usize>) = screened.into_iter().unzip();
    Ok(Screening {
        statuses,
        outside_prior_count: counts.into_iter().sum(),
    })
}

/// For each tissue, the matrix rows that inform time.
pub(super) fn find_informative_rows(
    time_source: &TimeSource,
    study: &StudyIndex<'_>,
    statuses: &[Vec<Status>],
) -> Vec<Vec<usize>> {
    let tissues = study.tissues.iter().zip(statuses);
    tissues
        .map(|(tissue, statuses)| {
            let mut rows = match time_source {
                TimeSource::ClockGenes(genes) => genes.rows(tissue.expression()),
                TimeSource::AllGenes => (0..statuses.len()).collect(),
                TimeSource::Recorded => Vec::new(),
            };
            rows.retain(|&row| statuses[row] == Status::Ok);
            rows
        })
        .collect()
}

/// Assigns a gene to the joint stage if it is among the `informative_rows` of any tissue.
pub(super) fn partition_genes(
    context: &FitContext<'_>,
    informative_rows: &[Vec<usize>],
) -> GenePartition {
    let study = context.study;
    let mut informs_time = vec![false; study.genes.len()];
    for (tissue, rows) in informative_rows.iter().enumerate() {
        let mut is_informative_row = vec![false; context.statuses[tissue].len()];
        rows.iter().for_each(|&row| is_informative_row[row] = true);
        for (informs_time, row) in informs_time.iter_mut().zip(&study.rows[tissue]) {
            *informs_time |= row.is_some_and(|row| is_informative_row[row]);
        }
    }
    let is_fitted = |&gene: &usize| {
        (0..study.tissues.len()).any(|tissue| context.find_fitted_row(tissue, gene).is_some())
    };
    let (joint, conditional) = (0..study.genes.len())
        .filter(is_fitted)
        .partition(|&gene| informs_time[gene]);
    GenePartition { joint, conditional }
}
