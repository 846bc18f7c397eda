//! The Wald statistic of one gene's effect.

/// The norm of a gene's estimated effect, in units of its standard error.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Statistic {
    /// √(b′V⁻¹b / s²), which is |t| for one coefficient and √(k F) for k coefficients.
    pub length: f64,
    /// The degrees of freedom of the variance estimate s².
    pub df: f64,
}

impl Statistic {
    /// The statistic of a gene that was not fitted. It is skipped, and its results are NaN.
    pub const UNDEFINED: Self = Self {
        length: f64::NAN,
        df: f64::NAN,
    };
}
