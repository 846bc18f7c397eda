//! The result of a fit, labelled by name and in the study's unit of time.

use std::fmt;

use circ_cosinor::Status;
use circ_mcmc::{Convergence, Draws, Interval, Schedule};

use crate::Category;

/// A cosinor curve: MESOR + amplitude · cos(2π (time − peak time) / period).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rhythm {
    /// The rhythm-adjusted mean.
    pub mesor: f64,
    /// Half of the peak-to-trough difference.
    pub amplitude: f64,
    /// The time of the maximum, in [0, period).
    pub peak_time: f64,
}

impl Rhythm {
    pub(crate) const UNDEFINED: Self = Self {
        mesor: f64::NAN,
        amplitude: f64::NAN,
        peak_time: f64::NAN,
    };
}

/// The test of one type of change. The numbers are NaN if the gene was not fitted, or if the
/// model does not have this test.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChangeTest {
    /// The posterior probability of the change.
    pub probability: f64,
    /// The expected proportion of false discoveries among this group's genes whose
    /// probability is at least as high.
    pub q_value: f64,
    /// Whether the q-value is at most the FDR and the probability is above one half.
    pub called: bool,
}

/// One gene in one group, against the reference. Differences are group minus reference, and
/// are conditional on a change.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeneResult {
    /// The gene name.
    pub gene: String,
    /// The group name.
    pub group: String,
    /// Whether the gene could be fitted. If not, the numbers are NaN.
    pub status: Status,
    /// How the rhythm differs. The published model gives only `Changed` or `Undecided`.
    pub category: Category,
    /// The probability that the shape (amplitude or phase) differs in any group, from a joint
    /// test of all groups. It ignores the MESOR, and with two groups equals `shape.probability`.
    ///
    /// [`Known::shape`](crate::Known::shape) informs its prior. With a
    /// [`SmallestChange`](crate::SmallestChange), it is a conservative approximation to the
    /// probability that some group's change from the reference exceeds that size.
    pub prob_any_group: f64,
    /// The test of a change in amplitude or phase.
    pub shape: ChangeTest,
    /// The test of a change in MESOR.
    pub mesor: ChangeTest,
    /// The test of a change in amplitude, which includes a gain or a loss of rhythm.
    pub amplitude: ChangeTest,
    /// The test of a change in peak time, in a gene that is rhythmic in both groups.
    pub phase: ChangeTest,
    /// The change in MESOR, in the unit of the data.
    pub mesor_change: Interval,
    /// The change in amplitude, in the unit of the data.
    pub amplitude_change: Interval,
    /// The change in peak time, in (−period/2, period/2]. It is positive if the group peaks later.
    pub peak_shift: Interval,
    /// The least-squares curves of the reference and of the group, in that order.
    pub rhythms: [Rhythm; 2],
}

/// A condition that affects the interpretation of the results. It displays as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// No gene on the lists of known genes is in the study.
    NoKnownGene,
    /// The published model treated repeated samples of a subject as independent.
    RepeatedMeasuresIgnored,
    /// The optimisation of an empirical Bayes prior in the default model did not converge.
    PriorNotConverged,
    /// The search for the posterior modes of the published model did not converge.
    ModeSearchNotConverged,
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NoKnownGene => "None of the known genes is in the data, so the list had no effect. Check that both use the same type of gene identifier.",
            Self::RepeatedMeasuresIgnored => "The published model treats repeated samples of a subject as independent, which can inflate the false discovery rate. The default model accounts for them.",
            Self::PriorNotConverged => "The estimation of the prior on effect sizes did not converge, so the probabilities and q-values may be miscalibrated.",
            Self::ModeSearchNotConverged => "The search for the posterior modes did not converge, so the chains may mix slowly or miss a mode. Check R-hat, and compare runs with different seeds.",
        })
    }
}

/// The differences between groups, from [`BayesDCirc::fit`](crate::BayesDCirc::fit).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// A result for each non-reference group and gene, ordered by group and then by matrix row.
    pub genes: Vec<GeneResult>,
    /// The name of the group that the others are compared with.
    pub reference: String,
    /// The names of the other groups.
    pub groups: Vec<String>,
    /// The period, in the unit of the sample times.
    pub period: f64,
    /// The published model's draws of its hyperparameters.
    pub draws: Draws,
    /// The largest R-hat and smallest effective sample sizes of `draws`, or `None` if nothing
    /// was sampled.
    pub convergence: Option<Convergence>,
    /// The length and number of the chains that were run, or `None` if no MCMC was run.
    pub schedule: Option<Schedule>,
    /// The conditions that affect the interpretation of the results.
    pub warnings: Vec<Warning>,
}

impl Fit {
    /// The named gene's result in each non-reference group.
    pub fn gene<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a GeneResult> {
        self.genes.iter().filter(move |gene| gene.gene == name)
    }
}
