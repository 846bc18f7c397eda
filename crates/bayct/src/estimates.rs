//! The posterior summaries that both presets return, in radians and by index.

use circ_cosinor::{Fdr, Status, q_values};
use circ_mcmc::{Draws, Interval, Schedule};

use crate::Warning;

/// A sample is counted as mislabelled if that is more probable than not.
pub(crate) const MISLABELLED_THRESHOLD: f64 = 0.5;

/// One gene in one tissue. All fields but `probability` are conditional on a rhythm.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RhythmEstimate {
    /// The posterior probability of a rhythm.
    pub probability: f64,
    pub mesor: f64,
    pub amplitude: Interval,
    /// The peak phase in radians, unwrapped around the estimate.
    pub peak: Interval,
    /// The residual standard deviation.
    pub sigma: f64,
}

/// The peak phase common to a gene's tissues.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CanonicalPhaseEstimate {
    /// In radians, unwrapped around the estimate.
    pub peak: Interval,
    /// The von Mises concentration of the tissues' peak phases around `peak`.
    pub concentration: f64,
}

/// One sample's molecular phase.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SamplePhaseEstimate {
    /// Recorded phase plus deviation, in radians, unwrapped around the estimate.
    pub phase: Interval,
    /// NaN if the model has no mislabelling component.
    pub prob_mislabelled: f64,
}

impl SamplePhaseEstimate {
    /// The recorded phase, treated as exact.
    pub(crate) fn recorded(radians: Option<f64>) -> Self {
        Self {
            phase: radians.map_or(Interval::UNDEFINED, Interval::point),
            prob_mislabelled: f64::NAN,
        }
    }

    pub(crate) fn is_mislabelled(&self) -> bool {
        self.prob_mislabelled > MISLABELLED_THRESHOLD
    }

    /// Molecular minus recorded phase; undefined if there is no recorded phase.
    pub(crate) fn compute_deviation(&self, recorded_phase: Option<f64>) -> Interval {
        recorded_phase.map_or(Interval::UNDEFINED, |recorded| {
            self.phase.map(|phase| phase - recorded)
        })
    }
}

/// The multiple-testing decision for one gene in one tissue.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RhythmCall {
    /// NaN if the gene was not fitted.
    pub q_value: f64,
    pub is_rhythmic: bool,
}

/// The output of a preset, from which [`Fit`](crate::Fit) and the clock are built.
#[derive(Clone, Debug, Default)]
pub(crate) struct Estimates {
    /// By tissue and row.
    pub rhythms: Vec<Vec<Result<RhythmEstimate, Status>>>,
    /// By gene index; empty with one tissue.
    pub canonical_phases: Vec<Option<CanonicalPhaseEstimate>>,
    /// By sample index.
    pub sample_phases: Vec<SamplePhaseEstimate>,
    /// By tissue, the rows of the clock genes from which times were estimated. It may be empty.
    pub clock_gene_rows: Vec<Vec<usize>>,
    /// Draws of the shared parameters, and of any genes that the caller named.
    pub draws: Draws,
    /// The schedule that produced `draws`, or `None` if no MCMC was run.
    pub schedule: Option<Schedule>,
    pub warnings: Vec<Warning>,
}

impl Estimates {
    /// By tissue and row, the decision that controls the FDR within each tissue.
    pub(crate) fn call_rhythms(&self, fdr: Fdr) -> Vec<Vec<RhythmCall>> {
        let call_tissue = |rhythms: &Vec<Result<RhythmEstimate, Status>>| {
            let probabilities: Vec<f64> = rhythms
                .iter()
                .map(|rhythm| rhythm.map_or(f64::NAN, |rhythm| rhythm.probability))
                .collect();
            std::iter::zip(q_values(&probabilities), probabilities)
                .map(|(q_value, probability)| RhythmCall {
                    q_value,
                    is_rhythmic: fdr.is_significant(probability, q_value),
                })
                .collect()
        };
        self.rhythms.iter().map(call_tissue).collect()
    }

    /// By row of `tissue`, whether the gene is a clock gene from which times were estimated.
    pub(crate) fn flag_clock_genes(&self, tissue: usize) -> Vec<bool> {
        let mut is_clock_gene = vec![false; self.rhythms[tissue].len()];
        for &row in self.clock_gene_rows.get(tissue).into_iter().flatten() {
            is_clock_gene[row] = true;
        }
        is_clock_gene
    }
}
