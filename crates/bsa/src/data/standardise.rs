//! Standardisation of a series to mean 0 and mean square 1.

use circ_dist::vector;

use crate::Status;

/// A standard deviation below this fraction of the largest value is rounding error.
const MIN_RELATIVE_SD: f64 = 4.0 * f64::EPSILON;
/// A residual root mean square below this multiple of the values' rounding error is zero.
const ROUNDING_ERROR_MULTIPLE: f64 = 8.0;
/// A residual root mean square below this is the rounding error of the fit itself.
const MIN_RESIDUAL_RMS: f64 = 1e-11;

/// The original values are `mean` + `scale` · `values`.
#[derive(Clone, Debug)]
pub(crate) struct Standardised {
    pub(crate) values: Vec<f64>,
    pub(crate) mean: f64,
    pub(crate) scale: f64,
    /// The magnitude of the rounding errors in `values`.
    pub(crate) rounding_error: f64,
}

impl Standardised {
    /// Uses the corrected two-pass algorithm for the variance.
    pub(crate) fn new(values: &[f64]) -> Result<Self, Status> {
        let count = values.len() as f64;
        // Dividing by the largest magnitude keeps the squares from overflowing.
        let max_magnitude = values
            .iter()
            .fold(0.0, |max: f64, value| max.max(value.abs()));
        let mut values: Vec<f64> = values.iter().map(|value| value / max_magnitude).collect();
        let mean = vector::sum(&values) / count;
        values.iter_mut().for_each(|value| *value -= mean);
        let mean_correction = vector::sum(&values) / count;
        let sd = (vector::dot(&values, &values) / count - mean_correction * mean_correction).sqrt();
        if sd.is_nan() || sd < MIN_RELATIVE_SD {
            return Err(Status::Constant);
        }
        let inverse_sd = sd.recip();
        values
            .iter_mut()
            .for_each(|value| *value = (*value - mean_correction) * inverse_sd);
        Ok(Self {
            values,
            mean: (mean + mean_correction) * max_magnitude,
            scale: sd * max_magnitude,
            rounding_error: f64::EPSILON / sd,
        })
    }

    /// Whether the residual sum of squares `rss` is zero to within rounding error.
    pub(crate) fn is_zero_residual(&self, rss: f64) -> bool {
        (rss / self.values.len() as f64).sqrt()
            < (ROUNDING_ERROR_MULTIPLE * self.rounding_error).max(MIN_RESIDUAL_RMS)
    }

    pub(crate) fn to_original_units(&self, standardised: &[f64]) -> Vec<f64> {
        standardised
            .iter()
            .map(|value| self.mean + self.scale * value)
            .collect()
    }
}
