//! The output that both presets share, before q-values and conversion to the unit of time.

use circ_cosinor::Status;
use circ_mcmc::{Draws, Interval};

use crate::Warning;
use crate::category::CategoryProbabilities;
use crate::contrast::Contrast;

/// The posterior summary of one gene in one group, against the reference.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GenePosterior {
    pub contrast: Contrast,
    pub prob_shape: f64,
    pub prob_mesor: f64,
    /// NaN in the published model.
    pub prob_amplitude: f64,
    /// NaN in the published model.
    pub prob_phase: f64,
    pub categories: CategoryProbabilities,
    pub mesor_change: Interval,
}

/// The posterior summaries of all genes.
pub(crate) struct Posterior {
    /// Indexed by non-reference group, then by row.
    pub genes: Vec<Vec<Result<GenePosterior, Status>>>,
    /// Indexed by row.
    pub prob_any_group: Vec<f64>,
    pub draws: Draws,
    pub warnings: Vec<Warning>,
}
