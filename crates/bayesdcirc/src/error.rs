//! The error type of this crate.

/// The most valid names that an error message lists.
const MAX_LISTED_NAME_COUNT: usize = 12;

/// The reason why groups cannot be compared.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The data, the design or a setting is invalid.
    #[error(transparent)]
    Data(#[from] circ_cosinor::Error),
    /// The sampler failed, or the fit was cancelled.
    #[error(transparent)]
    Sampler(#[from] circ_mcmc::Error),
    /// The study has fewer than two groups.
    #[error("column \"group\": expected at least two groups, found {0}")]
    TooFewGroups(usize),
    /// The requested reference or tissue is not in the study, or a required choice is missing.
    #[error("{setting}: expected one of {expected}, found {found}")]
    Unknown {
        /// `reference` or `tissue`.
        setting: &'static str,
        /// The quoted names in the study.
        expected: String,
        /// The quoted name that was requested.
        found: String,
    },
    /// The published model does not support a setting or a property of the data.
    #[error("the published model does not support {0}; use the default model")]
    NotPublished(&'static str),
}

impl Error {
    pub(crate) fn from_unknown_name<'a>(
        setting: &'static str,
        valid_names: impl Iterator<Item = &'a str>,
        requested: Option<&str>,
    ) -> Self {
        let quoted: Vec<String> = valid_names
            .take(MAX_LISTED_NAME_COUNT)
            .map(|name| format!("{name:?}"))
            .collect();
        Self::Unknown {
            setting,
            expected: quoted.join(", "),
            found: requested.map_or("no choice".to_owned(), |name| format!("{name:?}")),
        }
    }
}

impl From<circ_mcmc::Cancelled> for Error {
    fn from(cancelled: circ_mcmc::Cancelled) -> Self {
        Self::Sampler(cancelled.into())
    }
}

impl From<circ_dist::ParameterError> for Error {
    fn from(error: circ_dist::ParameterError) -> Self {
        Self::Data(error.into())
    }
}
