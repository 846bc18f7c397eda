//! Estimates and evidence at a posterior mode, by Laplace's approximation and the delta method.

use std::f64::consts::{PI, TAU};

use circ_mcmc::optimise::{Maximum, NegativeHessian};

use super::posterior::Posterior;
use crate::Error;
use crate::error::check_length;
use crate::likelihood::g_prior::ln_gamma;

/// A longer Newton step, in standard errors, indicates a bound of the range or an exact fit.
const MAX_NEWTON_STEP: f64 = 0.01;
/// The finite-difference step for the coefficients' derivatives, in standard errors.
const DERIVATIVE_STEP: f64 = 0.01;

/// Two frequencies closer than this many standard errors have merged. The search's tolerance
/// leaves merged frequencies about 10⁻³ standard errors apart.
const MIN_SEPARATION: f64 = 0.01;

/// The estimates at a mode of a [`Posterior`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Peak {
    /// In radians per unit of time; ascending if the frequencies are exchangeable.
    pub frequencies: Vec<f64>,
    /// The standard errors of the frequencies, from the Hessian.
    pub errors: Vec<f64>,
    /// The least-squares coefficients of the signal's functions.
    pub coefficients: Vec<f64>,
    /// The fundamental of each frequency. Empty for a custom signal.
    pub sinusoids: Vec<Sinusoid>,
    /// The standard deviation of the noise, √(S/(N − m − 2)), for residual sum of squares S,
    /// N points and m functions.
    pub sigma: f64,
    /// The signal-to-noise ratio: the root mean square that the signal adds to the fit, divided
    /// by `sigma`.
    pub snr: f64,
    /// The paper's signal-to-noise ratio, which counts the offset and the trend as signal.
    pub published_snr: f64,
    /// The log evidence of this mode, by Laplace's approximation.
    pub ln_evidence: f64,
    /// The log of the paper's equation 13, without the prior bounds that cancel between models.
    /// It depends on the offset of the values.
    pub ln_published_evidence: f64,
}

/// amplitude · cos(frequency · s − phase), where s is the time from the midpoint of the series.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sinusoid {
    /// The amplitude at s = 0.
    pub amplitude: f64,
    /// The amplitude's standard error, given the frequencies.
    pub conditional_amplitude_standard_error: f64,
    /// The amplitude's standard error, including the uncertainty of the frequencies.
    pub amplitude_standard_error: f64,
    /// The phase in radians, in (−π, π].
    pub phase: f64,
    /// The phase's standard error, including the uncertainty of the frequencies.
    pub phase_standard_error: f64,
}

pub(crate) struct LaplaceApproximation {
    pub(crate) peak: Peak,
    /// False if the Hessian's step sizes reached their iteration limit.
    pub(crate) is_converged: bool,
}

impl LaplaceApproximation {
    fn into_converged_peak(self) -> Result<Peak, Error> {
        self.is_converged
            .then_some(self.peak)
            .ok_or(Error::ModeSearchNotConverged)
    }
}

/// The signal's coefficients after one frequency has been increased by `step`.
struct Perturbation {
    step: f64,
    coefficients: Vec<f64>,
}

impl Posterior {
    /// The estimates at the highest mode. Frequencies are added one at a time, each by a scan
    /// followed by the Nelder-Mead method. A maximum at which two frequencies coincide is skipped,
    /// because their amplitudes are not identified there.
    ///
    /// # Errors
    ///
    /// If the posterior has no mode inside its range, or the search does not converge.
    pub fn peak(&mut self) -> Result<Peak, Error> {
        let modes = self.find_modes().into_converged_modes()?;
        self.approximate_highest_mode(&modes)?.into_converged_peak()
    }

    /// The estimates at the mode that a search from `frequencies` reaches.
    ///
    /// # Errors
    ///
    /// If the number of frequencies is wrong, or the search does not converge to a mode.
    pub fn peak_near(&mut self, frequencies: &[f64]) -> Result<Peak, Error> {
        check_length("frequencies", self.model.frequency_count, frequencies.len())?;
        let initial_point = frequencies
            .iter()
            .map(|frequency| frequency * self.axis.span)
            .collect();
        let modes = self
            .find_modes_from(&[initial_point])
            .into_converged_modes()?;
        self.approximate_highest_mode(&modes)?.into_converged_peak()
    }

    /// The estimates at the first of `modes` that has a normal approximation.
    pub(crate) fn approximate_highest_mode(
        &mut self,
        modes: &[Maximum],
    ) -> Result<LaplaceApproximation, Error> {
        modes
            .iter()
            .find_map(|mode| self.approximate_mode(mode.clone()))
            .ok_or(Error::NotAPeak)
    }

    fn approximate_mode(&mut self, mode: Maximum) -> Option<LaplaceApproximation> {
        let (frequencies, hessian) = self.refine_mode(mode)?;
        let standard_errors: Vec<f64> = (0..frequencies.len())
            .map(|index| hessian.compute_standard_error(index))
            .collect();
        if self.model.is_exchangeable() && has_merged_frequencies(&frequencies, &standard_errors) {
            return None;
        }
        let perturbations: Vec<Perturbation> = (0..frequencies.len())
            .map(|index| {
                self.perturb_frequency(
                    &frequencies,
                    index,
                    DERIVATIVE_STEP * standard_errors[index],
                )
            })
            .collect::<Option<_>>()?;
        let ln_likelihood = self.fit_at(&frequencies);
        if !ln_likelihood.is_finite() {
            return None;
        }
        let coefficients = self.regression.compute_coefficients().signal;
        let sinusoid_count = if self.model.custom_signal.is_none() {
            frequencies.len()
        } else {
            0
        };
        let fit = &self.regression.least_squares;
        let variance = self
            .regression
            .noise_variance()
            .max(self.data.rounding_error.powi(2));
        let (point_count, function_count) = (fit.row_count() as f64, fit.column_count() as f64);
        let peak = Peak {
            frequencies: self.to_caller_frequencies(&frequencies),
            errors: self.to_caller_frequencies(&standard_errors),
            sinusoids: (0..sinusoid_count)
                .map(|index| self.build_sinusoid(index, &coefficients, &perturbations, &hessian))
                .collect(),
            coefficients: coefficients
                .iter()
                .map(|coefficient| coefficient * self.data.scale)
                .collect(),
            sigma: variance.sqrt() * self.data.scale,
            snr: (self.regression.signal_sum_of_squares() / (point_count * variance)).sqrt(),
            published_snr: ((function_count
                + (self.uncentred_sum_of_squares - fit.rss()) / variance)
                / point_count)
                .sqrt(),
            ln_evidence: ln_likelihood
                + hessian.compute_ln_volume()
                + self.compute_ln_prior_density(),
            ln_published_evidence: self.compute_ln_equation_13(&frequencies, &hessian),
        };
        let is_converged = !hessian.has_reached_step_limit();
        Some(LaplaceApproximation { peak, is_converged })
    }

    /// Improves `mode` by one Newton step, and returns its frequencies and Hessian.
    fn refine_mode(&mut self, mut mode: Maximum) -> Option<(Vec<f64>, NegativeHessian)> {
        let mut hessian = self.estimate_hessian(&mode)?;
        let steps = hessian.compute_newton_step(&mode.point, |point| self.fit_at(point));
        let is_short = |(index, step): (usize, &f64)| {
            step.abs() < MAX_NEWTON_STEP * hessian.compute_standard_error(index)
        };
        if steps.iter().enumerate().all(is_short) {
            mode.point
                .iter_mut()
                .zip(steps)
                .for_each(|(frequency, step)| *frequency += step);
            mode.value = self.fit_at(&mode.point);
            hessian = self.estimate_hessian(&mode).unwrap_or(hessian);
        }
        Some((mode.point, hessian))
    }

    /// `None` if the signal is singular after the step.
    fn perturb_frequency(
        &mut self,
        frequencies: &[f64],
        index: usize,
        step: f64,
    ) -> Option<Perturbation> {
        let mut point = frequencies.to_vec();
        point[index] += step;
        self.fit_at(&point).is_finite().then(|| Perturbation {
            step,
            coefficients: self.regression.compute_coefficients().signal,
        })
    }

    /// The fundamental of frequency `index`. Its variances are those of the regression plus those
    /// propagated from the frequencies.
    fn build_sinusoid(
        &self,
        index: usize,
        coefficients: &[f64],
        perturbations: &[Perturbation],
        hessian: &NegativeHessian,
    ) -> Sinusoid {
        let column = self.model.basis.get_column_range(index).start;
        let compute_amplitude =
            |coefficients: &[f64]| coefficients[column].hypot(coefficients[column + 1]);
        let compute_phase =
            |coefficients: &[f64]| coefficients[column + 1].atan2(coefficients[column]);
        let (amplitude, phase) = (compute_amplitude(coefficients), compute_phase(coefficients));

        let (cos, sin) = (
            coefficients[column] / amplitude,
            coefficients[column + 1] / amplitude,
        );
        let amplitude_variance = self
            .regression
            .compute_contrast_variance(column, [cos, sin]);
        let phase_variance = self
            .regression
            .compute_contrast_variance(column, [-sin, cos])
            / (amplitude * amplitude);
        let propagate_variance = |compute_change: &dyn Fn(&[f64]) -> f64| {
            let derivatives = perturbations
                .iter()
                .map(|perturbation| compute_change(&perturbation.coefficients) / perturbation.step);
            hessian
                .factor()
                .compute_inverse_quadratic_form(&derivatives.enumerate().collect::<Vec<_>>())
        };
        let propagated_amplitude_variance =
            propagate_variance(&|perturbed| compute_amplitude(perturbed) - amplitude);
        let propagated_phase_variance = propagate_variance(&|perturbed| {
            (compute_phase(perturbed) - phase + PI).rem_euclid(TAU) - PI
        });
        let scale = self.data.scale;
        Sinusoid {
            amplitude: amplitude * scale,
            conditional_amplitude_standard_error: amplitude_variance.sqrt() * scale,
            amplitude_standard_error: (amplitude_variance + propagated_amplitude_variance).sqrt()
                * scale,
            phase,
            phase_standard_error: (phase_variance + propagated_phase_variance).sqrt(),
        }
    }

    /// The paper's evidence: a factor Γ(n/2) · (sum of squares / 2)^(−n/2) each for the coefficients,
    /// the frequencies and the residuals, times the Jacobian of the frequencies.
    fn compute_ln_equation_13(&self, frequencies: &[f64], hessian: &NegativeHessian) -> f64 {
        let fit = &self.regression.least_squares;
        let (point_count, function_count) = (fit.row_count() as f64, fit.column_count() as f64);
        let frequency_count = frequencies.len() as f64;
        let rss = fit
            .rss()
            .max(point_count * self.data.rounding_error.powi(2));
        let compute_ln_factor = |dimension: f64, sum_of_squares: f64| {
            ln_gamma(0.5 * dimension) - 0.5 * dimension * (0.5 * sum_of_squares).ln()
        };
        // The log likelihood is −((N − m − 1)/2) ln S, so its Hessian gives that of S.
        let ln_jacobian = -hessian.factor().compute_ln_sqrt_determinant()
            - 0.5 * frequency_count * (rss / (point_count - function_count - 1.0)).ln();
        let frequency_sum_of_squares = frequencies
            .iter()
            .map(|frequency| frequency * frequency)
            .sum();
        compute_ln_factor(function_count, self.uncentred_sum_of_squares - rss)
            + compute_ln_factor(frequency_count, frequency_sum_of_squares)
            + ln_jacobian
            + compute_ln_factor(
                (point_count - function_count - frequency_count).max(1.0),
                rss,
            )
            - point_count * self.data.scale.ln()
    }
}

/// Whether two of the ascending `frequencies` coincide. Such a pair imitates one sinusoid with a
/// linear amplitude, by coefficients that diverge and cancel.
fn has_merged_frequencies(frequencies: &[f64], standard_errors: &[f64]) -> bool {
    let mut neighbours = frequencies.array_windows().zip(standard_errors);
    neighbours
        .any(|([lower, upper], standard_error)| upper - lower < MIN_SEPARATION * standard_error)
}
