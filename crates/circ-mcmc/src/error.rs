//! The crate's error types and argument checks.

/// The run was stopped by [`Monitor::cancel`](crate::Monitor::cancel).
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the run was cancelled")]
pub struct Cancelled;

/// An error in constructing or running a sampler.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting or an argument is out of range, or NaN.
    #[error(transparent)]
    Parameter(#[from] circ_dist::ParameterError),
    /// A slice has the wrong length.
    #[error("{name}: expected {expected} values, found {found}")]
    Length {
        /// The name of the slice.
        name: &'static str,
        /// The length that the other arguments imply.
        expected: usize,
        /// The actual length.
        found: usize,
    },
    /// A log density or log acceptance ratio is NaN or +∞.
    #[error("{kernel}: expected a log density that is finite or -inf, found {value}")]
    Density {
        /// The name of the kernel that evaluated it.
        kernel: &'static str,
        /// The invalid value.
        value: f64,
    },
    /// The current state of the chain has zero density.
    #[error(
        "{kernel}: expected a finite log density at the current point, found -inf; initialise the chain inside the support"
    )]
    OutsideSupport {
        /// The name of the kernel that evaluated the density.
        kernel: &'static str,
    },
    /// A matrix is not numerically positive definite.
    #[error(
        "{name}: expected a positive definite matrix, found no positive Cholesky pivot at column index {column}"
    )]
    Singular {
        /// The name of the matrix.
        name: &'static str,
        /// The zero-based index of the first column without a positive pivot.
        column: usize,
    },
    /// A distribution's parameter is out of range.
    #[error(transparent)]
    Distribution(#[from] circ_dist::Error),
    /// The caller cancelled the run.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
}

#[inline]
pub(crate) fn check_length(name: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    (expected == found).ok_or(Error::Length {
        name,
        expected,
        found,
    })
}

/// Returns the log density `value` if it is finite or −∞.
#[inline]
pub(crate) fn check_ln_density(kernel: &'static str, value: f64) -> Result<f64, Error> {
    if value < f64::INFINITY {
        Ok(value)
    } else {
        Err(Error::Density { kernel, value })
    }
}

/// Returns the log density `value` of the chain's current state if it is finite.
#[inline]
pub(crate) fn check_current_ln_density(kernel: &'static str, value: f64) -> Result<f64, Error> {
    if value == f64::NEG_INFINITY {
        Err(Error::OutsideSupport { kernel })
    } else {
        check_ln_density(kernel, value)
    }
}
