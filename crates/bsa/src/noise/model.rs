//! The correlation functions of the noise.

use std::fmt;

use circ_dist::{check_parameter, check_positive};

use crate::Error;

/// The correlation of the noise between two observations. Its variance is always integrated out.
///
/// Below, τ is `correlation_time` and f is `correlated_fraction`; the rest of the variance is white.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Noise {
    /// Independent observations.
    #[default]
    White,
    /// Correlation f · exp(−lag/τ). With f = 1 and even steps D, this is AR(1) noise with
    /// coefficient exp(−D/τ).
    Exponential {
        /// τ, in the unit of the times.
        correlation_time: f64,
        /// The correlated fraction of the variance, in (0, 1].
        correlated_fraction: f64,
    },
    /// Correlation f · (1 + lag/τ) · exp(−lag/τ): a smoothly varying baseline (Matérn 3/2).
    Matern32 {
        /// τ, in the unit of the times.
        correlation_time: f64,
        /// The correlated fraction of the variance, in (0, 1].
        correlated_fraction: f64,
    },
}

impl Noise {
    /// The same model with its correlation time multiplied by `factor`.
    pub(crate) fn scale_time(mut self, factor: f64) -> Self {
        if let Self::Exponential {
            correlation_time, ..
        }
        | Self::Matern32 {
            correlation_time, ..
        } = &mut self
        {
            *correlation_time *= factor;
        }
        self
    }

    pub(crate) fn is_matern(self) -> bool {
        matches!(self, Self::Matern32 { .. })
    }

    /// The correlation time and the correlated fraction, unless the noise is white.
    pub(super) fn get_parameters(self) -> Option<(f64, f64)> {
        match self {
            Self::White => None,
            Self::Exponential {
                correlation_time,
                correlated_fraction,
            }
            | Self::Matern32 {
                correlation_time,
                correlated_fraction,
            } => Some((correlation_time, correlated_fraction)),
        }
    }

    pub(crate) fn validate(self, has_repeated_times: bool) -> Result<(), Error> {
        if let Some((correlation_time, fraction)) = self.get_parameters() {
            check_positive("correlation_time", correlation_time)?;
            let name = "correlated_fraction";
            check_parameter(
                fraction > 0.0 && fraction <= 1.0,
                name,
                "a value in (0, 1]",
                fraction,
            )?;
            let is_non_singular = fraction < 1.0 || !has_repeated_times;
            check_parameter(
                is_non_singular,
                name,
                "a value below 1, because the series has repeated times",
                fraction,
            )?;
        }
        Ok(())
    }

    /// The value of the `noise` column in result tables: `white`, `red` (exponential) or `smooth`
    /// (Matérn 3/2).
    pub fn as_str(self) -> &'static str {
        match self {
            Self::White => "white",
            Self::Exponential { .. } => "red",
            Self::Matern32 { .. } => "smooth",
        }
    }
}

impl fmt::Display for Noise {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
