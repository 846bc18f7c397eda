//! The convergence assessment of a whole run: the worst diagnostics over all parameters.

use std::fmt;

use super::parameter::Diagnostics;

/// The worst diagnostics over all parameters of a run. `Display` formats it as a sentence for the
/// user.
///
/// A parameter whose draws are all equal is treated as fixed, and is excluded.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Convergence {
    /// The largest R-hat, or `None` if it is undefined for every parameter.
    pub r_hat: Option<f64>,
    /// The smallest bulk effective sample size.
    pub ess_bulk: Option<f64>,
    /// The smallest tail effective sample size.
    pub ess_tail: Option<f64>,
    /// The name of the parameter with the largest R-hat.
    #[cfg_attr(feature = "serde", serde(rename = "worst"))]
    pub worst_parameter: Option<String>,
    /// The number of parameters whose diagnostics are defined.
    #[cfg_attr(feature = "serde", serde(rename = "parameters"))]
    pub parameter_count: usize,
    /// The number of parameters with a NaN or infinite draw.
    #[cfg_attr(feature = "serde", serde(rename = "not_finite"))]
    pub non_finite_count: usize,
}

impl Convergence {
    /// The largest R-hat of an adequate run. The usual threshold, 1.01, is for a single parameter;
    /// the maximum over hundreds of parameters exceeds it through Monte Carlo error alone.
    pub const MAX_R_HAT: f64 = 1.05;
    /// The smallest effective sample size of an adequate run. At 100, the Monte Carlo standard
    /// error of a mean is a tenth of the posterior standard deviation.
    pub const MIN_ESS: f64 = 100.0;

    /// Creates the assessment of a single parameter, for use with [`merge`](Self::merge).
    pub(crate) fn from_parameter(name: &str, draws: &[f64], diagnostics: Diagnostics) -> Self {
        Self {
            r_hat: diagnostics.r_hat,
            ess_bulk: diagnostics.ess_bulk,
            ess_tail: diagnostics.ess_tail,
            worst_parameter: diagnostics.r_hat.map(|_| name.to_owned()),
            parameter_count: usize::from(diagnostics.r_hat.is_some()),
            non_finite_count: usize::from(!draws.iter().all(|draw| draw.is_finite())),
        }
    }

    /// Combines the assessments of two runs or two sets of parameters, keeping the worse
    /// diagnostics.
    #[must_use]
    pub fn merge(self, other: Self) -> Self {
        let find_min = |a: Option<f64>, b| a.into_iter().chain(b).reduce(f64::min);
        let (r_hat, worst_parameter) = if other.r_hat > self.r_hat {
            (other.r_hat, other.worst_parameter)
        } else {
            (self.r_hat, self.worst_parameter)
        };
        Self {
            r_hat,
            ess_bulk: find_min(self.ess_bulk, other.ess_bulk),
            ess_tail: find_min(self.ess_tail, other.ess_tail),
            worst_parameter,
            parameter_count: self.parameter_count + other.parameter_count,
            non_finite_count: self.non_finite_count + other.non_finite_count,
        }
    }

    /// Returns whether every draw is finite, R-hat is at most [`MAX_R_HAT`](Self::MAX_R_HAT), and
    /// the effective sample sizes are at least [`MIN_ESS`](Self::MIN_ESS).
    ///
    /// R-hat and the bulk effective sample size must be defined. The tail effective sample size
    /// need not be, because it is undefined for some discrete parameters.
    pub fn is_adequate(&self) -> bool {
        let is_sufficient = |ess| ess >= Self::MIN_ESS;
        self.non_finite_count == 0
            && self.r_hat.is_some_and(|r_hat| r_hat <= Self::MAX_R_HAT)
            && self.ess_bulk.is_some_and(is_sufficient)
            && self.ess_tail.is_none_or(is_sufficient)
    }
}

impl fmt::Display for Convergence {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.non_finite_count > 0 {
            return write!(
                formatter,
                "The sampler failed: draws of {} of its parameters are not finite.",
                self.non_finite_count
            );
        }
        let (Some(r_hat), Some(ess_bulk), Some(worst_parameter)) =
            (self.r_hat, self.ess_bulk, &self.worst_parameter)
        else {
            return formatter.write_str(
                "Convergence cannot be assessed: the chains are too short, or every parameter is constant.",
            );
        };
        let min_ess = ess_bulk.min(self.ess_tail.unwrap_or(ess_bulk)).floor();
        let details = format!(
            "R-hat is at most {r_hat:.3} ({worst_parameter}) and the effective sample size at least {min_ess}"
        );
        if self.is_adequate() {
            write!(formatter, "The chains agree: {details}.")
        } else {
            write!(
                formatter,
                "The chains have not converged: {details}. Run more iterations."
            )
        }
    }
}
