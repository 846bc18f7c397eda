//! The status with which an iterative search ends.

/// The reason why a search stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Termination {
    /// The tolerance, or the limit of floating-point resolution, was reached.
    Converged,
    /// The iteration limit was reached before the tolerance.
    IterationLimit,
    /// No step along the search direction increased the objective, although the tolerance was not
    /// reached.
    LineSearchFailed,
    /// The function does not change sign between the bounds.
    NotBracketed,
    /// A bound, function value or derivative that the search needs is NaN or infinite.
    NonFinite,
}

impl Termination {
    /// Returns whether this is [`Converged`](Self::Converged).
    pub fn is_converged(self) -> bool {
        self == Self::Converged
    }
}
