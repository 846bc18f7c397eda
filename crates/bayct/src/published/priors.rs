//! The log prior densities that the sampler evaluates.

use std::f64::consts::TAU;

use circ_cosinor::Period;
use circ_dist::TruncatedNormal;

use crate::error::Error;
use crate::phase::SubjectRecord;
use crate::published_priors::PublishedPriors;

/// Validated priors, with the constants that the sampler derives from them.
#[derive(Clone, Debug)]
pub(super) struct ValidatedPriors {
    pub parameters: PublishedPriors,
    /// cos θ₀, where θ₀ is the prior mean of the phase.
    pub peak_cos: f64,
    /// sin θ₀.
    pub peak_sin: f64,
    /// The mode of the amplitude's prior.
    pub amplitude_mode: f64,
    /// ln of the prior odds p / (1 − p), times the amplitude's density at its mode, times the
    /// uniform density of a phase.
    pub ln_odds_at_mode: f64,
    /// A Jacobian that the sampler omits, to check that the Geweke test detects the error.
    #[cfg(test)]
    pub omitted_jacobian: Option<Jacobian>,
}

/// The sampler's changes of variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Jacobian {
    /// From amplitude and phase to the coefficients of cosine and sine.
    Polar,
    /// From κ to ln κ.
    LogConcentration,
}

impl ValidatedPriors {
    pub(super) fn new(parameters: PublishedPriors, period: Period) -> Result<Self, Error> {
        parameters.validate().map_err(circ_cosinor::Error::from)?;
        let amplitude_prior = TruncatedNormal::new(
            parameters.amplitude_mean,
            parameters.amplitude_sd,
            parameters.min_amplitude,
            f64::INFINITY,
        )?;
        let amplitude_mode = parameters.amplitude_mean.max(parameters.min_amplitude);
        let odds = parameters.rhythmic_share / (1.0 - parameters.rhythmic_share);
        let (peak_sin, peak_cos) = period.radians(parameters.peak_time).sin_cos();
        Ok(Self {
            parameters,
            peak_cos,
            peak_sin,
            amplitude_mode,
            ln_odds_at_mode: (odds / TAU).ln() + amplitude_prior.ln_pdf(amplitude_mode),
            #[cfg(test)]
            omitted_jacobian: None,
        })
    }

    /// The concentration of the von Mises prior of a deviation. An untimed sample's is uniform.
    pub(super) fn get_deviation_concentration(&self, subject: &SubjectRecord) -> f64 {
        if subject.is_timed {
            self.parameters.deviation_concentration
        } else {
            0.0
        }
    }

    /// Always true outside tests.
    #[inline(always)]
    pub(super) fn includes_jacobian(&self, _jacobian: Jacobian) -> bool {
        #[cfg(test)]
        return self.omitted_jacobian != Some(_jacobian);
        #[cfg(not(test))]
        true
    }

    /// ln of the prior density at `amplitude`, which must exceed A_min, over that at the mode.
    #[inline(always)]
    pub(super) fn ln_amplitude_density_ratio(&self, amplitude: f64) -> f64 {
        let (mean, sd) = (self.parameters.amplitude_mean, self.parameters.amplitude_sd);
        // The difference of two squares, factored to avoid cancellation.
        let centred_sum = amplitude + self.amplitude_mode - 2.0 * mean;
        (amplitude - self.amplitude_mode) * centred_sum * (-0.5 / (sd * sd))
    }

    /// ln of the prior density at `mesor` − `shift` over that at `mesor`.
    #[inline(always)]
    pub(super) fn ln_mesor_density_ratio(&self, mesor: f64, shift: f64) -> f64 {
        let (mean, sd) = (self.parameters.mesor_mean, self.parameters.mesor_sd);
        shift * (mesor - mean - 0.5 * shift) * (1.0 / (sd * sd))
    }
}
