//! The published posterior at known times, by quadrature over amplitude, phase and noise
//! variance. It has no code and no change of variable in common with the sampler.

use std::f64::consts::{PI, TAU};

use bayct::{Interval, PublishedPriors};
use circ_dist::bessel::ln_i0;

const AMPLITUDE_COUNT: usize = 160;
pub(crate) const PHASE_COUNT: usize = 96;
const VARIANCE_COUNT: usize = 32;
/// Nodes for the normalising constant of the amplitude's prior.
const PRIOR_NODE_COUNT: usize = 4000;

/// One gene's likelihood surface on a grid of amplitudes and phases, with the MESOR and the
/// noise variance integrated out.
pub(crate) struct Surface {
    amplitudes: Vec<f64>,
    /// By amplitude and then by phase.
    nodes: Vec<Node>,
}

struct Node {
    /// The likelihood ratio against no rhythm, times the prior mass of the amplitude.
    weight: f64,
    marginal: Marginal,
}

/// The integral over the MESOR and the noise variance, at one amplitude and phase.
struct Marginal {
    /// Up to a constant.
    ln_likelihood: f64,
    mesor_mean: f64,
    sigma_mean: f64,
}

/// A gene's posterior. The estimates are conditional on a rhythm.
pub(crate) struct ExactPosterior {
    pub probability: f64,
    pub mesor: f64,
    pub sigma: f64,
    pub amplitude: Interval,
    /// In hours, unwrapped round the estimate.
    pub peak_time: Interval,
}

/// The phase of grid node `index`, in radians.
pub(crate) fn get_grid_phase(index: usize) -> f64 {
    (index as f64 + 0.5) * TAU / PHASE_COUNT as f64
}

/// Integrates over the MESOR analytically and over the log variance numerically, given the
/// `residuals` of the values from the rhythm.
fn integrate_mesor_and_variance(
    residuals: impl Iterator<Item = f64> + Clone,
    priors: &PublishedPriors,
) -> Marginal {
    let count = residuals.clone().count() as f64;
    let mean = residuals.clone().sum::<f64>() / count;
    let squares: f64 = residuals.map(|value| (value - mean).powi(2)).sum();
    let shape = 0.5 * (count + priors.noise_df);
    let rate = 0.5 * (squares + priors.noise_df * priors.noise_variance);
    let (difference, prior_variance) = (mean - priors.mesor_mean, priors.mesor_sd.powi(2));
    let ln_integrand = |variance: f64| {
        let mean_variance = variance / count + prior_variance;
        (0.5 - shape) * variance.ln()
            - rate / variance
            - 0.5 * (mean_variance.ln() + difference * difference / mean_variance)
    };
    let central_variance = rate / shape;
    let ln_reference = ln_integrand(central_variance);
    let (mut total, mut mesor_sum, mut sigma_sum) = (0.0, 0.0, 0.0);
    for index in 0..VARIANCE_COUNT {
        // Steps of 0.6 standard deviations of the log variance, with more in its longer upper tail.
        let variance = central_variance * ((index as f64 - 10.0) * 0.6 / shape.sqrt()).exp();
        let weight = (ln_integrand(variance) - ln_reference).exp();
        total += weight;
        mesor_sum += weight * (mean - difference / (1.0 + count * prior_variance / variance));
        sigma_sum += weight * variance.sqrt();
    }
    Marginal {
        ln_likelihood: ln_reference + total.ln(),
        mesor_mean: mesor_sum / total,
        sigma_mean: sigma_sum / total,
    }
}

impl Surface {
    /// The amplitudes run from A_min to A_min + `grid_width`, which must cover the posterior.
    pub(crate) fn new(
        hours: &[f64],
        values: &[f64],
        priors: &PublishedPriors,
        grid_width: f64,
    ) -> Self {
        let (sample_phases, values): (Vec<f64>, Vec<f64>) = (hours.iter().zip(values))
            .filter(|(_, value)| !value.is_nan())
            .map(|(hour, value)| (hour * TAU / 24.0, *value))
            .unzip();
        let unit_curves: Vec<Vec<f64>> = (0..PHASE_COUNT)
            .map(|index| {
                (sample_phases.iter())
                    .map(|phase| (phase - get_grid_phase(index)).cos())
                    .collect()
            })
            .collect();
        let compute_prior_kernel = |amplitude: f64| {
            (-0.5 * ((amplitude - priors.amplitude_mean) / priors.amplitude_sd).powi(2)).exp()
        };
        let list_midpoints = |count: usize, step: f64| {
            (0..count).map(move |index| priors.min_amplitude + (index as f64 + 0.5) * step)
        };
        let prior_step =
            (priors.amplitude_mean.abs() + 8.0 * priors.amplitude_sd) / PRIOR_NODE_COUNT as f64;
        let prior_normaliser = prior_step
            * list_midpoints(PRIOR_NODE_COUNT, prior_step)
                .map(compute_prior_kernel)
                .sum::<f64>();
        let null = integrate_mesor_and_variance(values.iter().copied(), priors);
        let step = grid_width / AMPLITUDE_COUNT as f64;
        let amplitudes: Vec<f64> = list_midpoints(AMPLITUDE_COUNT, step).collect();
        let mut nodes = Vec::new();
        for &amplitude in &amplitudes {
            let prior_mass = compute_prior_kernel(amplitude) * step / prior_normaliser;
            for curve in &unit_curves {
                let residuals =
                    (values.iter().zip(curve)).map(|(value, cos)| value - amplitude * cos);
                let marginal = integrate_mesor_and_variance(residuals, priors);
                let weight = (marginal.ln_likelihood - null.ln_likelihood).exp() * prior_mass;
                nodes.push(Node { weight, marginal });
            }
        }
        Self { amplitudes, nodes }
    }

    /// Each node's term of the Bayes factor when the phase is von Mises about `direction`
    /// with `concentration` × amplitude.
    pub(crate) fn compute_weights(&self, direction: f64, concentration: f64) -> Vec<f64> {
        let cosines: Vec<f64> = (0..PHASE_COUNT)
            .map(|index| (get_grid_phase(index) - direction).cos())
            .collect();
        let mut weights = Vec::with_capacity(self.nodes.len());
        for (row, amplitude) in self.nodes.chunks(PHASE_COUNT).zip(&self.amplitudes) {
            let kappa = concentration * amplitude;
            let ln_normaliser = ln_i0(kappa) + (PHASE_COUNT as f64).ln();
            weights.extend(
                (row.iter().zip(&cosines))
                    .map(|(node, cos)| node.weight * (kappa * cos - ln_normaliser).exp()),
            );
        }
        weights
    }

    /// The posterior of the single-tissue model.
    pub(crate) fn posterior(&self, priors: &PublishedPriors) -> ExactPosterior {
        let weights =
            self.compute_weights(priors.peak_time * TAU / 24.0, priors.peak_concentration);
        let bayes_factor: f64 = weights.iter().sum();
        let odds = bayes_factor * priors.rhythmic_share / (1.0 - priors.rhythmic_share);
        let compute_mean = |select: fn(&Marginal) -> f64| {
            let terms = (self.nodes.iter().zip(&weights))
                .map(|(node, weight)| select(&node.marginal) * weight);
            terms.sum::<f64>() / bayes_factor
        };
        let amplitude_weights: Vec<f64> = (weights.chunks(PHASE_COUNT))
            .map(|row| row.iter().sum())
            .collect();
        let phase_weights: Vec<f64> = (0..PHASE_COUNT)
            .map(|index| weights.iter().skip(index).step_by(PHASE_COUNT).sum())
            .collect();
        let step = self.amplitudes[1] - self.amplitudes[0];
        let amplitude_quantile = |probability| {
            priors.min_amplitude + step * compute_grid_quantile(&amplitude_weights, probability)
        };
        let amplitude_sum: f64 = (amplitude_weights.iter().zip(&self.amplitudes))
            .map(|(weight, amplitude)| weight * amplitude)
            .sum();
        ExactPosterior {
            probability: odds / (1.0 + odds),
            mesor: compute_mean(|marginal| marginal.mesor_mean),
            sigma: compute_mean(|marginal| marginal.sigma_mean),
            amplitude: Interval {
                estimate: amplitude_sum / bayes_factor,
                lower: amplitude_quantile(0.025),
                upper: amplitude_quantile(0.975),
            },
            peak_time: compute_time_interval(phase_weights),
        }
    }
}

/// The quantile of a piecewise uniform density, in units of the grid's step.
fn compute_grid_quantile(weights: &[f64], probability: f64) -> f64 {
    let mut remaining = probability * weights.iter().sum::<f64>();
    for (index, weight) in weights.iter().enumerate() {
        if remaining < *weight {
            return index as f64 + remaining / weight;
        }
        remaining -= weight;
    }
    weights.len() as f64
}

/// The mean direction and equal-tailed interval, in hours, of `weights` on the phase grid.
pub(crate) fn compute_time_interval(mut weights: Vec<f64>) -> Interval {
    let compute_moment = |function: fn(f64) -> f64| {
        (weights.iter().enumerate())
            .map(|(index, weight)| weight * function(get_grid_phase(index)))
            .sum::<f64>()
    };
    let estimate = compute_moment(f64::sin).atan2(compute_moment(f64::cos));
    let step = TAU / PHASE_COUNT as f64;
    let antipode_index = ((estimate - PI) / step).round();
    weights.rotate_left(antipode_index.rem_euclid(PHASE_COUNT as f64) as usize);
    let quantile =
        |probability| (antipode_index + compute_grid_quantile(&weights, probability)) * step;
    Interval {
        estimate,
        lower: quantile(0.025),
        upper: quantile(0.975),
    }
    .map(|radians| radians * 24.0 / TAU)
}
