//! The output of time estimation, which is the input of the rhythm tests.

use std::collections::HashMap;
use std::ops::Range;

use circ_cosinor::Design;
use circ_mcmc::{Draws, Schedule};

use crate::Warning;
use crate::estimates::SamplePhaseEstimate;
use crate::phase::CosSin;
use crate::study_index::StudyIndex;

/// Posterior summaries of the samples' phases.
#[derive(Clone, Debug)]
pub(super) struct PhaseEstimates {
    /// By sample.
    pub samples: Vec<SamplePhaseEstimate>,
    /// By sample, the posterior mean of (cos θ, sin θ), or `None` if its phase is undefined.
    pub mean_cos_sin: Vec<Option<CosSin>>,
    /// By fold, `mean_cos_sin` estimated without the genes of that fold.
    pub held_out_cos_sin: Vec<Vec<Option<CosSin>>>,
    /// The posterior standard deviation, in radians, of a rotation common to all subjects.
    pub origin_sd: f64,
    /// The schedule of the chains, or `None` for the recorded phases.
    pub schedule: Option<Schedule>,
}

impl PhaseEstimates {
    /// The recorded phases, treated as exact.
    pub(super) fn recorded(study: &StudyIndex<'_>) -> Self {
        Self {
            samples: study
                .recorded_phases
                .iter()
                .copied()
                .map(SamplePhaseEstimate::recorded)
                .collect(),
            mean_cos_sin: study.compute_recorded_cos_sin(),
            held_out_cos_sin: Vec::new(),
            origin_sd: 0.0,
            schedule: None,
        }
    }

    /// These estimates, with those of the samples in `range` taken from `replacement`.
    pub(super) fn replace_samples(mut self, range: Range<usize>, replacement: &Self) -> Self {
        self.samples[range.clone()].copy_from_slice(&replacement.samples);
        self.mean_cos_sin[range.clone()].copy_from_slice(&replacement.mean_cos_sin);
        for (fold, replacement) in self
            .held_out_cos_sin
            .iter_mut()
            .zip(&replacement.held_out_cos_sin)
        {
            fold[range.clone()].copy_from_slice(replacement);
        }
        self
    }
}

/// The fold of each row of a tissue's matrix that was used to estimate the phases.
pub(super) type RowFolds = HashMap<usize, usize>;

#[derive(Debug)]
pub(super) struct TimeEstimates {
    pub phases: PhaseEstimates,
    /// By tissue, the covariates and any latent factors that the rhythm tests adjust for.
    pub designs: Vec<Design>,
    /// By tissue.
    pub row_folds: Vec<RowFolds>,
    /// By tissue, the rows of the listed clock genes that were used. It may be empty.
    pub clock_gene_rows: Vec<Vec<usize>>,
    pub draws: Draws,
    pub warnings: Vec<Warning>,
}

impl TimeEstimates {
    /// The recorded times, treated as exact.
    pub(super) fn recorded(study: &StudyIndex<'_>, designs: Vec<Design>) -> Self {
        Self {
            phases: PhaseEstimates::recorded(study),
            row_folds: vec![RowFolds::new(); designs.len()],
            designs,
            clock_gene_rows: Vec::new(),
            draws: Draws::default(),
            warnings: Vec::new(),
        }
    }
}
