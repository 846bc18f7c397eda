//! The default model, which `docs/bayct.md` describes in full.
//!
//! It is a modular ("cut") posterior. The samples' molecular phases are estimated by MCMC, from
//! the clock genes or from all genes. Every gene is then tested at those phases by empirical Bayes,
//! with no feedback to the phases. Finally, each gene's evidence is pooled across tissues.

mod constants;
mod phase_estimates;

mod rhythm_tests;
mod time_estimation;
mod tissue_pooling;

use crate::estimates::Estimates;
use crate::study_index::StudyIndex;
use crate::{BayCt, Error};
use rhythm_tests::test_rhythms;
use time_estimation::estimate_times;
use tissue_pooling::pool_tissues;

pub(crate) fn fit(settings: &BayCt, study: &StudyIndex<'_>) -> Result<Estimates, Error> {
    let times = estimate_times(settings, study)?;
    let progress = settings
        .monitor
        .stage("testing genes", study.tissues.len() + 1);
    let (tests, test_warnings) = test_rhythms(study, &times, &progress)?;
    let pooled = pool_tissues(study, tests);
    progress.advance(1)?;
    Ok(Estimates {
        rhythms: pooled.rhythms,
        canonical_phases: pooled.canonical_phases,
        sample_phases: times.phases.samples,
        clock_gene_rows: times.clock_gene_rows,
        draws: times.draws,
        schedule: times.phases.schedule,
        warnings: [times.warnings, test_warnings, pooled.warnings].concat(),
    })
}
