//! The crate's error type.

use crate::parameter::ParameterError;

/// The reason that a distribution cannot be constructed or fitted.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A parameter is out of range, or NaN.
    #[error(transparent)]
    Parameter(#[from] ParameterError),
    /// The truncation interval is empty, or a bound is NaN.
    #[error("bounds: expected lower < upper, found {lower:?} and {upper:?}")]
    Bounds {
        /// The lower bound.
        lower: f64,
        /// The upper bound.
        upper: f64,
    },
    /// The maximum-likelihood estimate does not exist for these angles.
    #[error("angles: expected at least two distinct values, found {distinct}")]
    TooFewAngles {
        /// The number of distinct angles.
        distinct: usize,
    },
}
