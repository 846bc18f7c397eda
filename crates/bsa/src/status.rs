//! Whether a series could be fitted, and whether its search converged.

use std::fmt;

/// Whether a series was fitted and, if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// The series was fitted.
    Ok,
    /// Every value is missing.
    AllMissing,
    /// The series has fewer than 6 values or fewer than 4 distinct times.
    TooShort,
    /// The values are constant.
    Constant,
    /// A polynomial trend fits every value exactly.
    TrendOnly,
    /// The times at which the series has values resolve no period within the search range.
    NoPeriodInRange,
}

impl Status {
    /// The value of the `status` column in result tables.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Ok => "ok",
            Self::AllMissing => "all_missing",
            Self::TooShort => "too_short",
            Self::Constant => "constant",
            Self::TrendOnly => "trend_only",
            Self::NoPeriodInRange => "no_period_in_range",
        }
    }

    /// A clause about the series, for messages.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Ok => "it was fitted",
            Self::AllMissing => "every value is missing",
            Self::TooShort => "it has too few values or too few distinct times",
            Self::Constant => "its values are constant",
            Self::TrendOnly => "a polynomial trend fits every value exactly",
            Self::NoPeriodInRange => "its times resolve no period within the search range",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

/// An iteration limit at which part of the search stopped before it met its tolerance.
///
/// The result is still reported, but may be inexact. `Display` writes a clause for messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SearchLimit {
    /// A search for a posterior mode, or for its Hessian's step sizes, did not converge.
    ModeIterations,
    /// The adaptive quadrature over frequency did not reach its tolerance.
    QuadratureRounds,
    /// The posterior has more peaks than the search integrates exactly. The others contribute
    /// their approximate mass from the coarse scan.
    PeakWindows,
}

impl SearchLimit {
    /// Every limit, in ascending order.
    pub const ALL: [Self; 3] = [
        Self::ModeIterations,
        Self::QuadratureRounds,
        Self::PeakWindows,
    ];
}

impl fmt::Display for SearchLimit {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::ModeIterations => "the search for a posterior mode reached its iteration limit",
            Self::QuadratureRounds => "the integration over frequency reached its refinement limit",
            Self::PeakWindows => "the posterior has more peaks than the search integrates exactly",
        })
    }
}
