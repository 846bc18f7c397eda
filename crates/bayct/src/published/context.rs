//! The inputs that stay constant while the chains run.

use std::collections::HashSet;

use circ_cosinor::Status;

use super::priors::ValidatedPriors;
use crate::phase::SampleIndex;
use crate::settings::BayCt;
use crate::study_index::StudyIndex;

/// The settings, data and priors of one fit.
pub(super) struct FitContext<'a> {
    pub settings: &'a BayCt,
    pub study: &'a StudyIndex<'a>,
    pub priors: ValidatedPriors,
    pub samples: SampleIndex,
    /// Whether each gene can be fitted, by tissue and then by matrix row.
    pub statuses: Vec<Vec<Status>>,
    /// The genes whose draws are stored in full.
    pub traced_genes: HashSet<&'a str>,
    /// False if no gene informs time, so that the recorded times are used.
    pub estimates_times: bool,
}

impl FitContext<'_> {
    /// The matrix row of `gene` in `tissue`, if the tissue has the gene and it can be fitted.
    pub(super) fn find_fitted_row(&self, tissue: usize, gene: usize) -> Option<usize> {
        self.study.rows[tissue][gene].filter(|&row| self.statuses[tissue][row] == Status::Ok)
    }

    /// Approximate standard deviation, in radians, of a rotation common to all phases.
    /// Only the priors of the deviations constrain it.
    pub(super) fn compute_origin_sd(&self) -> f64 {
        if !self.estimates_times {
            return 0.0;
        }
        let subjects = self.samples.subjects.iter();
        let concentration: f64 = subjects
            .map(|subject| self.priors.get_deviation_concentration(subject))
            .sum();
        (1.0 + concentration).sqrt().recip()
    }
}
