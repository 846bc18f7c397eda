//! The paper's posterior density of one frequency, and the power spectral density that it implies:
//! the density times the expected mean square of the signal at that frequency.

use std::f64::consts::FRAC_PI_4;

use circ_dist::check_parameter;
use circ_dist::log_space::log_sum_exp;
use circ_mcmc::optimise::Maximum;

use super::posterior::Posterior;
use crate::Error;

/// The even grid's step in radians per span of the highest harmonic: an eighth of the Fourier
/// resolution.
const GRID_STEP: f64 = FRAC_PI_4;
/// The bounds on the size of the even grid, which are adequate for a plot.
const MIN_PANEL_COUNT: usize = 64;
const MAX_PANEL_COUNT: usize = 4096;
/// Point i beside a mode lies `TAIL_SCALE` · sinh(`TAIL_STEP` · i) standard deviations away, so the
/// spacing is 0.2 near the mode and grows geometrically in the tails.
const TAIL_SCALE: f64 = 2.0;
const TAIL_STEP: f64 = 0.1;
const MAX_POINTS_PER_TAIL: i32 = 200;

/// The posterior at one frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpectrumPoint {
    /// In radians per unit of time.
    pub frequency: f64,
    /// The paper's equation 10, normalised over the range.
    pub density: f64,
    /// The power spectral density, whose integral is the signal's mean square.
    pub power: f64,
}

struct UnnormalisedPoint {
    frequency: f64,
    ln_density: f64,
    mean_square: f64,
}

impl Posterior {
    /// The paper's posterior and power spectrum, in ascending order of frequency and sampled more
    /// finely around the modes.
    ///
    /// # Errors
    ///
    /// If the model has several frequencies, or the search for the modes does not converge.
    pub fn spectrum(&mut self) -> Result<Vec<SpectrumPoint>, Error> {
        let count = self.model.frequency_count;
        check_parameter(count == 1, "frequencies", "1, for a spectrum", count as f64)?;
        let modes = self.find_modes().into_converged_modes()?;
        Ok(self.compute_spectrum(&modes))
    }

    /// The model must have one frequency.
    pub(crate) fn compute_spectrum(&mut self, modes: &[Maximum]) -> Vec<SpectrumPoint> {
        let panel_count =
            (self.prior.width() / GRID_STEP) as usize * self.model.basis.harmonic_count;
        let z_scores = (0..MAX_POINTS_PER_TAIL)
            .map(|index| TAIL_SCALE * (TAIL_STEP * f64::from(index)).sinh());
        let mesh = self.build_mesh(
            modes,
            panel_count.clamp(MIN_PANEL_COUNT, MAX_PANEL_COUNT),
            z_scores,
        );
        let points: Vec<UnnormalisedPoint> = self
            .to_caller_frequencies(&mesh)
            .into_iter()
            .filter_map(|frequency| self.evaluate_spectrum(frequency))
            .collect();
        // The trapezoidal rule.
        let ln_total_mass = log_sum_exp(points.array_windows().flat_map(|[left, right]| {
            let ln_half_width = (0.5 * (right.frequency - left.frequency)).ln();
            [
                left.ln_density + ln_half_width,
                right.ln_density + ln_half_width,
            ]
        }));
        let normalise_point = |point: &UnnormalisedPoint| {
            let density = (point.ln_density - ln_total_mass).exp();
            SpectrumPoint {
                frequency: point.frequency,
                density,
                power: point.mean_square * density,
            }
        };
        points.iter().map(normalise_point).collect()
    }

    /// `None` where the signal is singular.
    fn evaluate_spectrum(&mut self, frequency: f64) -> Option<UnnormalisedPoint> {
        let ln_density = self.ln_published(&[frequency]);
        ln_density.is_finite().then(|| {
            let expected_sum_of_squares = self.regression.signal_sum_of_squares()
                + self.model.count_signal_columns() as f64 * self.regression.noise_variance();
            let mean_square =
                expected_sum_of_squares * self.data.scale.powi(2) / self.axis.point_count() as f64;
            UnnormalisedPoint {
                frequency,
                ln_density,
                mean_square,
            }
        })
    }
}
