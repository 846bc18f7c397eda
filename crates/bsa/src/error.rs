//! The error type of the crate.

use circ_dist::ParameterError;
use circ_mcmc::Cancelled;

use crate::Status;

/// Why an analysis could not be set up or completed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument is out of range, or NaN.
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    /// A list has the wrong length.
    #[error("{name}: expected {expected} values, found {found}")]
    Length {
        /// The name of the list.
        name: String,
        /// The length that the other arguments imply.
        expected: usize,
        /// The actual length.
        found: usize,
    },
    /// A series contains an infinite value.
    #[error("{series}, time {time}: expected a finite or a missing value, found {value}")]
    Infinite {
        /// The name of the series.
        series: String,
        /// The time of the value.
        time: f64,
        /// The value.
        value: f64,
    },
    /// The range of periods is empty.
    #[error(
        "no period to search: expected the shortest period to be below the longest, found \
         {shortest} and {longest}; give both limits, in the unit of the times"
    )]
    EmptyRange {
        /// The shortest period, given or implied by the sampling interval.
        shortest: f64,
        /// The longest period, given or implied by the time span.
        longest: f64,
    },
    /// The shortest period is so short that the frequency grid would not fit in memory.
    #[error(
        "shortest period {shortest}: expected at most {limit:.0} cycles in the time span, found \
         {cycles:.0}; give the period in the unit of the times"
    )]
    TooManyCycles {
        /// The shortest period.
        shortest: f64,
        /// The time span divided by that period.
        cycles: f64,
        /// The maximum number of cycles.
        limit: f64,
    },
    /// The series has no posterior.
    #[error("the series cannot be analysed: {}", .0.reason())]
    UnusableSeries(Status),
    /// The design matrix does not have full rank.
    #[error("the model's basis functions are linearly dependent at the times of the series")]
    Singular,
    /// The search ended at a point that is not a mode of the posterior.
    #[error(
        "no posterior mode was found: expected distinct frequencies and a negative definite Hessian"
    )]
    NotAPeak,
    /// The search for a posterior mode, or for its Hessian's step sizes, stopped before it had converged.
    #[error("the search for a posterior mode or its Hessian reached its iteration limit")]
    ModeSearchNotConverged,
    /// Nested sampling stopped before it had converged.
    #[error("nested sampling reached its limit of {0} likelihood evaluations before it converged")]
    EvaluationLimitExceeded(usize),
    /// A slice-sampling step of nested sampling rejected every proposal, even beside a live point.
    #[error(
        "nested sampling: a slice step found no point above the likelihood threshold in {0} \
         shrinkages; expected a deterministic likelihood and prior transform"
    )]
    SliceShrinkageLimitExceeded(usize),
    /// The caller cancelled the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

pub(crate) fn check_length(name: &str, expected: usize, found: usize) -> Result<(), Error> {
    (expected == found).ok_or_else(|| Error::Length {
        name: name.to_owned(),
        expected,
        found,
    })
}
