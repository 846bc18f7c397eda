//! Conditions that do not stop a fit but affect the interpretation of its results.

use std::fmt;

/// A condition that the fit detected. It displays as one or more complete sentences.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Warning {
    /// No tissue's clock genes are informative about time, so the recorded times were used.
    RecordedTimesUsed {
        /// The largest number of clock genes present in a tissue.
        present: usize,
        /// The largest number of rhythmic clock genes in a tissue, if they were tested.
        rhythmic: Option<usize>,
    },
    /// One tissue's clock genes show no rhythm, so it was excluded from time estimation.
    NoClockInTissue {
        /// The tissue's name.
        tissue: String,
    },
    /// One tissue's clock genes match the other tissues' rhythms, but not at the recorded times.
    PermutedLabels {
        /// The tissue's name.
        tissue: String,
        /// The number of its samples whose `prob_mislabelled` exceeds one half.
        mislabelled: usize,
        /// The total number of its samples.
        samples: usize,
    },
    /// The clock genes covary, but not with the recorded times, and no informative tissue is
    /// available as a reference.
    PossiblyPermutedLabels {
        /// The tissue's name, if it has one.
        tissue: Option<String>,
    },
    /// Samples with no recorded time were excluded, because their time could not be estimated.
    UntimedSamplesExcluded {
        /// The number of excluded samples.
        samples: usize,
    },
    /// The genes were adjusted for latent factors.
    LatentFactors {
        /// The tissue's name, if it has one.
        tissue: Option<String>,
        /// The number of factors.
        factors: usize,
    },
    /// Some genes lie far in the tails of the published priors, which assume a log scale.
    OutsidePriors {
        /// The number of such genes, summed over tissues.
        genes: usize,
    },
    /// The published model estimated times from all genes, with no adjustment for latent factors.
    UnadjustedLatentFactors,
    /// The estimation of one tissue's prior of effect sizes reached its iteration limit.
    EffectPriorNotConverged {
        /// The tissue's name, if it has one.
        tissue: Option<String>,
    },
    /// The estimation of the prior that pools tissues reached its iteration limit.
    PoolingPriorNotConverged,
}

/// A change of settings that may resolve a [`Warning`]. An application translates it into the
/// name of its corresponding option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// Supply a list of clock genes, with [`BayCt::clock_genes`](crate::BayCt::clock_genes).
    SpecifyClockGenes,
}

impl Warning {
    /// The change of settings that may resolve this warning, if there is one.
    ///
    /// ```
    /// use bayct::{BayCt, Hint, simulate::Simulation};
    ///
    /// // This study has none of the built-in clock genes.
    /// let study = Simulation::single_tissue().genes(50).generate()?.study;
    /// let fit = BayCt::new().fit(&study)?;
    /// assert_eq!(fit.warnings[0].hint(), Some(Hint::SpecifyClockGenes));
    /// # Ok::<(), bayct::Error>(())
    /// ```
    pub fn hint(&self) -> Option<Hint> {
        matches!(self, Self::RecordedTimesUsed { .. }).then_some(Hint::SpecifyClockGenes)
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RecordedTimesUsed { present, rhythmic } => {
                write!(
                    formatter,
                    "The recorded times were used unchanged, because too few clock genes are informative about time: {present} found"
                )?;
                if let Some(rhythmic) = rhythmic.filter(|_| *present > 0) {
                    write!(formatter, ", {rhythmic} of them rhythmic")?;
                }
                formatter.write_str(
                    ". For probe ids or another organism, supply a list of clock genes.",
                )
            }
            Self::NoClockInTissue { tissue } => write!(
                formatter,
                "Tissue {tissue:?} has too few rhythmic clock genes, so its subjects' times were estimated from the other tissues."
            ),
            Self::PermutedLabels {
                tissue,
                mislabelled,
                samples,
            } => write!(
                formatter,
                "The sample labels of tissue {tissue:?} appear to be permuted: its clock genes covary as in the other tissues, but not with the recorded times ({mislabelled} of {samples} samples are probably mislabelled). It was excluded from the estimation of the subjects' times, and its genes were tested at times estimated from its clock genes alone. Check its sample sheet."
            ),
            Self::PossiblyPermutedLabels { tissue } => write!(
                formatter,
                "The clock genes{} covary as in a functioning clock, but not with the recorded times, so the sample labels may be permuted. Check the sample sheet.",
                format_tissue_suffix(tissue.as_deref())
            ),
            Self::UntimedSamplesExcluded { samples } => write!(
                formatter,
                "{samples} sample(s) with no recorded time were excluded, because their time could not be estimated from clock genes."
            ),
            Self::LatentFactors { tissue, factors } => write!(
                formatter,
                "The genes{} were adjusted for {factors} latent factor(s).",
                format_tissue_suffix(tissue.as_deref())
            ),
            Self::EffectPriorNotConverged { tissue } => write!(
                formatter,
                "The estimation of the prior of effect sizes{} did not converge, so the probabilities and q-values may be inexact.",
                format_tissue_suffix(tissue.as_deref())
            ),
            Self::PoolingPriorNotConverged => formatter.write_str(
                "The estimation of the prior that pools the tissues did not converge, so the probabilities, q-values and canonical phases may be inexact.",
            ),
            Self::OutsidePriors { genes } => write!(
                formatter,
                "{genes} gene(s) have a MESOR or an amplitude far outside the published priors, which assume a log scale, so their results reflect the priors more than the data. Take logarithms, widen the priors, or use the default model, which is invariant to the data's unit."
            ),
            Self::UnadjustedLatentFactors => formatter.write_str(
                "When times are estimated from all genes, the published model attributes any variation common to many genes (RNA quality, batch) to time, and then calls those genes rhythmic. On real data, estimate the times from the clock genes instead.",
            ),
        }
    }
}

fn format_tissue_suffix(tissue: Option<&str>) -> String {
    tissue.map_or_default(|name| format!(" of tissue {name:?}"))
}
