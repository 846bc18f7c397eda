//! The outcome of fitting one gene.

use std::fmt;

/// Whether a gene was fitted and, if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The gene was fitted.
    Ok,
    /// Every value is missing.
    AllMissing,
    /// The observed values leave no residual degrees of freedom.
    TooFewValues,
    /// The observed values have zero variance.
    Constant,
    /// The observed samples have too few distinct times of day, or their times are
    /// collinear with a covariate.
    TooFewTimes,
}

impl Status {
    /// The value of the `status` column in result tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::AllMissing => "all_missing",
            Self::TooFewValues => "too_few_values",
            Self::Constant => "constant",
            Self::TooFewTimes => "too_few_times",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
