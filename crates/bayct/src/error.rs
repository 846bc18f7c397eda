//! The crate's error type.

/// The reason why fitting or prediction failed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data, the design or a setting is invalid.
    #[error(transparent)]
    Data(#[from] circ_cosinor::Error),
    /// A sampler failed or was cancelled.
    #[error(transparent)]
    Sampler(#[from] circ_mcmc::Error),
    /// The named feature is not part of the published model.
    #[error("the published model has no {0}; the default model does")]
    NotPublished(&'static str),
    /// The times estimated from all genes failed a plausibility check.
    #[error(
        "the times estimated from all genes are implausible ({reason}); they probably track a latent factor, such as RNA quality. Estimate the times from the clock genes instead, which is the default"
    )]
    ImplausibleTimes {
        /// The failed check, with the expected and the observed value.
        reason: String,
    },
    /// The clock was not trained on the requested tissue.
    #[error("tissue: expected one of the clock's tissues ({expected}), found {found}")]
    UnknownTissue {
        /// The requested name.
        found: String,
        /// The clock's tissues.
        expected: String,
    },
    /// The new samples have too few of the clock's genes.
    #[error("expected at least two of the clock's genes ({expected}), found {found}")]
    ClockGenesMissing {
        /// The number of the clock's genes that are present.
        found: usize,
        /// The clock's genes.
        expected: String,
    },
    /// The new samples are not on the scale of the clock's training data.
    #[error(
        "the samples are on another scale than the clock's training data: for {gene}, expected about {mean:.4} (standard deviation {standard_deviation:.4}), found {value:.4}. Apply the same normalisation and transformation as to the training data"
    )]
    ScaleMismatch {
        /// An example of a gene that is out of range.
        gene: String,
        /// Its value in a new sample.
        value: f64,
        /// Its mean in the training data.
        mean: f64,
        /// Its standard deviation in the training data.
        standard_deviation: f64,
    },
}

impl From<circ_mcmc::Cancelled> for Error {
    fn from(cancelled: circ_mcmc::Cancelled) -> Self {
        Self::Sampler(cancelled.into())
    }
}

impl From<circ_dist::Error> for Error {
    fn from(error: circ_dist::Error) -> Self {
        Self::Sampler(error.into())
    }
}
