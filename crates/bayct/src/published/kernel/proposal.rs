//! The independence proposal for a gene's cosinor coefficients β, a mixture of two components.
//!
//! The first is the bivariate t to which the marginal likelihood is proportional. The second is
//! in polar coordinates: a truncated Student's t amplitude and a wrapped Cauchy phase. In β it has
//! the same 1 / A pole as the prior, which bounds the importance weights, and it covers the
//! posterior when the prior moves that away from the least-squares estimate.

use std::f64::consts::{FRAC_1_PI, SQRT_2, TAU};

use circ_dist::bessel;
use circ_dist::vector::{self, Generator, exp, ln, sin_cos_turns};

use super::likelihood::MarginalLikelihood;
use crate::published::constants::{
    AMPLITUDE_MODE_ITERATIONS, MAX_PROPOSAL_RESULTANT_LENGTH, POLAR_WEIGHT_PRIOR_CONFLICT,
    POLAR_WEIGHT_STRONG_RHYTHM, POLAR_WEIGHT_WEAK_RHYTHM, STRONG_RHYTHM_Z_SCORE,
};
use crate::published::lanes::{LANE_COUNT, Lanes, Phasors, clamp_min, lanes};
use crate::published::priors::{Jacobian, ValidatedPriors};

/// Keeps an amplitude positive, because later steps divide by it.
const MIN_SQUARED_AMPLITUDE: f64 = 1e-300;
/// Keeps the quantile of Student's t finite at the ends of its range.
const MIN_SQUARED_DENOMINATOR: f64 = 1e-30;

/// Each gene's coefficients β of cosine and sine, with their norm.
#[derive(Clone, Debug)]
pub(crate) struct Rhythms {
    pub coefficients: Phasors,
    pub amplitude: Lanes,
}

/// The parameters of each gene's polar component. The t component has none to store.
#[derive(Clone, Debug)]
pub(crate) struct Proposal {
    /// The mixing weight of the polar component.
    polar_weight: Lanes,
    /// The location and scale of the amplitude, which is Student's t on two degrees of
    /// freedom, truncated below at A_min.
    pub amplitude_location: Lanes,
    pub amplitude_scale: Lanes,
    /// For a standardised amplitude z, z / √(1 + z²) is uniform between this and 1.
    uniform_lower_bound: Lanes,
    /// The mean resultant vector of the wrapped Cauchy phase.
    mean_resultant: Phasors,
    /// The mixing weight times the normalising constants of the amplitude and the phase.
    polar_constant: Lanes,
    /// The least-squares phase, as a unit vector.
    pub direction: Phasors,
    /// The concentration of a von Mises approximation to the likelihood of the phase.
    pub phase_concentration: Lanes,
}

impl Proposal {
    /// Fits the proposal to `likelihood`. The fit affects the mixing, and not the posterior.
    pub(super) fn new(likelihood: &MarginalLikelihood<'_>, priors: &ValidatedPriors) -> Self {
        let mut proposal = Self {
            polar_weight: Lanes::ZERO,
            amplitude_location: Lanes::ZERO,
            amplitude_scale: Lanes::ZERO,
            uniform_lower_bound: Lanes::ZERO,
            mean_resultant: Phasors::ZERO,
            polar_constant: Lanes::ZERO,
            direction: Phasors::ZERO,
            phase_concentration: Lanes::ZERO,
        };
        (0..LANE_COUNT).for_each(|lane| proposal.fit_lane(lane, likelihood, priors));
        proposal
    }

    fn fit_lane(
        &mut self,
        lane: usize,
        likelihood: &MarginalLikelihood<'_>,
        priors: &ValidatedPriors,
    ) {
        let (statistics, parameters) = (likelihood.statistics, &priors.parameters);
        let estimate = &statistics.estimate;
        let fitted_amplitude = estimate.dot(estimate, lane).sqrt();
        let (sin, cos) = vector::sin_cos(vector::atan2(estimate.sin[lane], estimate.cos[lane]));
        let radial_curvature = statistics.compute_quadratic_form(lane, cos, sin);
        let tangential_curvature = statistics.compute_quadratic_form(lane, -sin, cos);
        let prior_precision = parameters.amplitude_sd.powi(-2);
        // Find a mode of the amplitude at the fitted phase. If prior and data conflict there can
        // be two, and starting at the prior's mode finds the one that the t component omits.
        let (mut mode, mut untruncated_mode, mut noise_precision) =
            (priors.amplitude_mode, 0.0, 0.0);
        for _ in 0..AMPLITUDE_MODE_ITERATIONS {
            let squares =
                likelihood.min_squares[lane] + radial_curvature * (mode - fitted_amplitude).powi(2);
            noise_precision = 2.0 * likelihood.shape[lane] / squares;
            let data_weight = 1.0 / (1.0 + prior_precision / (noise_precision * radial_curvature));
            untruncated_mode =
                data_weight * fitted_amplitude + (1.0 - data_weight) * parameters.amplitude_mean;
            mode = untruncated_mode.max(parameters.min_amplitude);
        }
        let standard_error = (noise_precision * radial_curvature + prior_precision)
            .sqrt()
            .recip();
        // With its mode at A_min, the posterior is a normal tail and decays faster.
        let scale = SQRT_2 * standard_error / (1.0 + (mode - untruncated_mode) / standard_error);
        let min_z = (parameters.min_amplitude - mode) / scale;
        let lower_bound = min_z / min_z.hypot(1.0);
        let phase_concentration = noise_precision * tangential_curvature * fitted_amplitude * mode;
        let resultant_length =
            MAX_PROPOSAL_RESULTANT_LENGTH * bessel::ratio(0.5 * phase_concentration);
        let polar_weight = if (mode - fitted_amplitude).abs() > standard_error {
            POLAR_WEIGHT_PRIOR_CONFLICT
        } else if fitted_amplitude > STRONG_RHYTHM_Z_SCORE * standard_error {
            POLAR_WEIGHT_STRONG_RHYTHM
        } else {
            POLAR_WEIGHT_WEAK_RHYTHM
        };
        self.polar_weight[lane] = polar_weight;
        (self.amplitude_location[lane], self.amplitude_scale[lane]) = (mode, scale);
        self.uniform_lower_bound[lane] = lower_bound;
        self.mean_resultant.cos[lane] = resultant_length * cos;
        self.mean_resultant.sin[lane] = resultant_length * sin;
        self.polar_constant[lane] = polar_weight * (1.0 - resultant_length * resultant_length)
            / (TAU * scale * (1.0 - lower_bound));
        (self.direction.cos[lane], self.direction.sin[lane]) = (cos, sin);
        self.phase_concentration[lane] = phase_concentration;
    }

    pub(super) fn sample_rhythms(
        &self,
        likelihood: &MarginalLikelihood<'_>,
        generator: &mut Generator,
    ) -> Rhythms {
        let component_uniform = Lanes::sample_uniform(generator);
        let radial_uniform = Lanes::sample_uniform(generator);
        let angular_uniform = Lanes::sample_uniform(generator);
        vector::dispatch(
            #[inline(always)]
            || {
                let mut unit = Phasors::ZERO;
                for (lane, cycles) in angular_uniform.iter().enumerate() {
                    (unit.sin[lane], unit.cos[lane]) = sin_cos_turns(*cycles);
                }
                let t = transform_to_bivariate_t(likelihood, &radial_uniform, &unit);
                let polar = self.transform_to_polar_component(&radial_uniform, &unit);
                let is_polar = |lane: usize| component_uniform[lane] < self.polar_weight[lane];
                let coefficients = Phasors {
                    cos: lanes!(|lane| if is_polar(lane) {
                        polar.cos[lane]
                    } else {
                        t.cos[lane]
                    }),
                    sin: lanes!(|lane| if is_polar(lane) {
                        polar.sin[lane]
                    } else {
                        t.sin[lane]
                    }),
                };
                Rhythms {
                    amplitude: lanes!(|lane| {
                        clamp_min(coefficients.dot(&coefficients, lane), MIN_SQUARED_AMPLITUDE)
                            .sqrt()
                    }),
                    coefficients,
                }
            },
        )
    }

    /// Maps a uniform number and a uniform `unit` vector to a draw of the polar component.
    #[inline(always)]
    fn transform_to_polar_component(&self, radial_uniform: &Lanes, unit: &Phasors) -> Phasors {
        let (mut draws, resultant) = (Phasors::ZERO, &self.mean_resultant);
        for (lane, uniform) in radial_uniform.iter().enumerate() {
            // z = u / √(1 − u²), computed from 1 − u to avoid cancellation in the upper tail.
            let complement = (1.0 - self.uniform_lower_bound[lane]) * uniform;
            let z_denominator =
                clamp_min(complement * (2.0 - complement), MIN_SQUARED_DENOMINATOR).sqrt();
            // The Möbius map (e + m) / (1 + m̄ e) takes a uniform phase e to a wrapped Cauchy one.
            let numerator_cos = unit.cos[lane] + resultant.cos[lane];
            let numerator_sin = unit.sin[lane] + resultant.sin[lane];
            let denominator_cos = 1.0 + resultant.dot(unit, lane);
            let denominator_sin = resultant.cross(unit, lane);
            let factor = (self.amplitude_location[lane] * z_denominator
                + self.amplitude_scale[lane] * (1.0 - complement))
                / (z_denominator
                    * (denominator_cos * denominator_cos + denominator_sin * denominator_sin));
            draws.cos[lane] =
                factor * (numerator_cos * denominator_cos + numerator_sin * denominator_sin);
            draws.sin[lane] =
                factor * (numerator_sin * denominator_cos - numerator_cos * denominator_sin);
        }
        draws
    }

    /// The density of the mixture with respect to amplitude and phase. `relative_likelihood` is
    /// the likelihood at `rhythms` over that at the least-squares estimate.
    #[inline(always)]
    pub(super) fn pdf(
        &self,
        rhythms: &Rhythms,
        relative_likelihood: &Lanes,
        likelihood: &MarginalLikelihood<'_>,
        priors: &ValidatedPriors,
    ) -> Lanes {
        let (coefficients, resultant) = (&rhythms.coefficients, &self.mean_resultant);
        lanes!(|lane| {
            let amplitude = rhythms.amplitude[lane];
            let jacobian = if priors.includes_jacobian(Jacobian::Polar) {
                amplitude
            } else {
                1.0
            };
            let t_numerator = FRAC_1_PI
                * (likelihood.shape[lane] - 1.0)
                * likelihood.statistics.sqrt_determinant[lane]
                * relative_likelihood[lane];
            let z = (amplitude - self.amplitude_location[lane]) / self.amplitude_scale[lane];
            let student_base = 1.0 + z * z;
            // The denominator of the wrapped Cauchy density, times the amplitude.
            let cauchy_denominator = amplitude * (1.0 + resultant.dot(resultant, lane))
                - 2.0 * resultant.dot(coefficients, lane);
            (1.0 - self.polar_weight[lane]) * t_numerator * jacobian / likelihood.min_squares[lane]
                + self.polar_constant[lane] * amplitude
                    / (student_base * student_base.sqrt() * cauchy_denominator)
        })
    }
}

/// Maps a uniform number and a uniform `unit` vector to a draw of the bivariate t, by inverting
/// the distribution function of its quadratic form.
#[inline(always)]
fn transform_to_bivariate_t(
    likelihood: &MarginalLikelihood<'_>,
    radial_uniform: &Lanes,
    unit: &Phasors,
) -> Phasors {
    let statistics = likelihood.statistics;
    let (cos_cos, cos_sin) = (&statistics.cos_cos, &statistics.cos_sin);
    let (estimate, sqrt_determinant) = (&statistics.estimate, &statistics.sqrt_determinant);
    let exponent = lanes!(|lane| ln(radial_uniform[lane]) / (1.0 - likelihood.shape[lane]));
    let excess_squares = lanes!(|lane| likelihood.min_squares[lane] * (exp(exponent[lane]) - 1.0));
    let factor =
        lanes!(|lane| (excess_squares[lane] / cos_cos[lane]).sqrt() / sqrt_determinant[lane]);
    Phasors {
        cos: lanes!(|lane| {
            estimate.cos[lane]
                + factor[lane]
                    * (sqrt_determinant[lane] * unit.cos[lane] - cos_sin[lane] * unit.sin[lane])
        }),
        sin: lanes!(|lane| estimate.sin[lane] + factor[lane] * cos_cos[lane] * unit.sin[lane]),
    }
}
