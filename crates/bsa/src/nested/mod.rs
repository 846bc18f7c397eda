//! Nested sampling (Skilling 2006): the evidence and the posterior of any model.
//!
//! New points are drawn from ellipsoids around clusters of the live points, or by slice sampling
//! where the ellipsoids fit badly. The likelihood may have several modes, periodic parameters and
//! plateaus. A mode is missed if no initial point is near it.
//!
//! ```
//! use bsa::nested::Sampler;
//!
//! // A unit normal likelihood under a uniform prior on (−10, 10): Z = 1/20.
//! let prior = |point: &mut [f64]| point[0] = 20.0 * point[0] - 10.0;
//! let ln_likelihood = |x: &[f64]| -0.5 * (x[0] * x[0] + std::f64::consts::TAU.ln());
//! let run = Sampler::new(1).run(&mut circ_mcmc::stream(1, 0), prior, ln_likelihood)?;
//! assert!((run.ln_evidence + 20f64.ln()).abs() < 3.0 * run.error);
//! assert!((run.expectation(|x| x[0] * x[0]) - 1.0).abs() < 0.15);
//! # Ok::<(), bsa::Error>(())
//! ```

mod ellipsoids;
mod live_points;

use circ_dist::check_parameter;
use circ_dist::log_space::{log_add_exp, log_sum_exp};
use circ_mcmc::Monitor;
use rand::Rng;

use crate::Error;
use live_points::LivePoints;

/// Replacement stops when the live points could add at most this fraction to the evidence. They
/// are still summed, so it bounds only the part that is estimated from fewer points.
const MAX_REMAINING_EVIDENCE: f64 = 0.05;
/// Limits on the settings, which keep a mistaken value from exhausting memory.
const MAX_DIMENSION: usize = 1000;
const MAX_LIVE_POINT_COUNT: usize = 10_000_000;

/// The settings of a run.
#[derive(Clone, Debug)]
#[must_use]
pub struct Sampler {
    dimension: usize,
    live_point_count: usize,
    periodic_axes: Vec<usize>,
    max_evaluations: usize,
    monitor: Monitor,
}

/// The evidence, and weighted draws from the posterior.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Run {
    /// The log of the likelihood's integral over the prior.
    pub ln_evidence: f64,
    /// The standard error of `ln_evidence`.
    pub error: f64,
    /// The number of evaluations of the likelihood.
    pub evaluation_count: usize,
    /// One row of parameters for each draw.
    parameters: Vec<f64>,
    weights: Vec<f64>,
}

impl Run {
    /// The parameters of each draw, with its weight. The weights sum to 1.
    pub fn draws(&self) -> impl Iterator<Item = (&[f64], f64)> {
        let dimension = self.parameters.len() / self.weights.len();
        self.parameters
            .chunks(dimension)
            .zip(self.weights.iter().copied())
    }

    /// The posterior mean of a function of the parameters.
    pub fn expectation(&self, function: impl Fn(&[f64]) -> f64) -> f64 {
        self.draws()
            .filter(|(_, weight)| *weight > 0.0)
            .map(|(point, weight)| weight * function(point))
            .sum()
    }

    /// Each shrinkage of the log volume has variance 1/n² for n live points. Its derivative is the
    /// weight of all later points, minus its own likelihood times the remaining volume.
    fn new(dead_points: &[DeadPoint], parameters: Vec<f64>, evaluation_count: usize) -> Self {
        let ln_evidence = log_sum_exp(dead_points.iter().map(|point| point.ln_weight));
        let weights: Vec<f64> = dead_points
            .iter()
            .map(|point| (point.ln_weight - ln_evidence).exp())
            .collect();
        let (mut later_weight, mut variance) = (0.0, 0.0);
        for (point, weight) in dead_points.iter().zip(&weights).rev() {
            let derivative =
                later_weight - (point.ln_likelihood + point.ln_volume - ln_evidence).exp();
            variance += (derivative / point.live_count as f64).powi(2);
            later_weight += weight;
        }
        Self {
            ln_evidence,
            error: variance.sqrt(),
            evaluation_count,
            parameters,
            weights,
        }
    }
}

/// A point that has been removed from the live set.
struct DeadPoint {
    ln_likelihood: f64,
    /// The log prior volume inside its likelihood contour.
    ln_volume: f64,
    ln_weight: f64,
    /// The number of live points just before its removal.
    live_count: usize,
}

impl Sampler {
    /// A sampler for `dimension` parameters, with 500 live points.
    pub fn new(dimension: usize) -> Self {
        Self {
            dimension,
            live_point_count: 500,
            periodic_axes: Vec::new(),
            max_evaluations: 100_000_000,
            monitor: Monitor::default(),
        }
    }

    /// Sets the number of live points. The standard error is inversely proportional to its square root.
    pub fn live_points(mut self, count: usize) -> Self {
        self.live_point_count = count;
        self
    }

    /// Declares the parameters with these indices periodic: the two ends of their prior coincide.
    pub fn periodic(mut self, indices: impl IntoIterator<Item = usize>) -> Self {
        self.periodic_axes = indices.into_iter().collect();
        self
    }

    /// Sets the number of likelihood evaluations after which the run fails; by default 10⁸.
    pub fn max_evaluations(mut self, count: usize) -> Self {
        self.max_evaluations = count;
        self
    }

    /// Lets `monitor` cancel the run.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Runs the sampler. `transform_prior` maps a uniform point of the unit cube, in place, to
    /// parameters that are distributed as the prior. `ln_likelihood` may return −∞.
    ///
    /// # Errors
    ///
    /// If a setting is out of range; the log likelihood is NaN or +∞ somewhere, or −∞ at every
    /// initial point; the evaluation limit is reached; a slice-sampling step finds no acceptable
    /// point; or the monitor cancels the run.
    pub fn run<R: Rng + ?Sized>(
        &self,
        rng: &mut R,
        transform_prior: impl Fn(&mut [f64]),
        mut ln_likelihood: impl FnMut(&[f64]) -> f64,
    ) -> Result<Run, Error> {
        self.validate()?;
        let (mut parameters, mut evaluation_count) = (vec![0.0; self.dimension], 0);
        let mut evaluate_point = |point: &[f64]| {
            evaluation_count += 1;
            parameters.copy_from_slice(point);
            transform_prior(&mut parameters);
            let value = ln_likelihood(&parameters);
            check_parameter(
                value < f64::INFINITY,
                "log likelihood",
                "a finite number or -inf",
                value,
            )?;
            if evaluation_count > self.max_evaluations {
                return Err(Error::EvaluationLimitExceeded(self.max_evaluations));
            }
            Ok(value)
        };
        let mut live = LivePoints::new(
            self.dimension,
            self.live_point_count,
            &self.periodic_axes,
            rng,
            &mut evaluate_point,
        )?;
        check_parameter(
            live.max_ln_likelihood > f64::NEG_INFINITY,
            "log likelihood",
            "a finite value at some initial point",
            live.max_ln_likelihood,
        )?;

        let (mut dead_points, mut dead_parameters) = (Vec::new(), Vec::new());
        let (mut ln_volume, mut ln_evidence) = (0.0, f64::NEG_INFINITY);
        let mut is_replacing = true;
        while let Some(threshold) = live.min_ln_likelihood() {
            self.monitor.check()?;
            is_replacing &= threshold < live.max_ln_likelihood
                && live.max_ln_likelihood + ln_volume > ln_evidence + MAX_REMAINING_EVIDENCE.ln();
            // All tied points are removed before any is replaced (Fowlie, Handley and Su 2021).
            while let live_count = live.count()
                && let Some(mut point) = live.remove_point_at(threshold)
            {
                transform_prior(&mut point);
                dead_parameters.extend(point);
                // The last point takes all the remaining volume.
                let ln_shrinkage = if live_count == 1 {
                    f64::NEG_INFINITY
                } else {
                    -1.0 / live_count as f64
                };
                let ln_weight = threshold + ln_volume + (-ln_shrinkage.exp_m1()).ln();
                ln_volume += ln_shrinkage;
                ln_evidence = log_add_exp(ln_evidence, ln_weight);
                dead_points.push(DeadPoint {
                    ln_likelihood: threshold,
                    ln_volume,
                    ln_weight,
                    live_count,
                });
            }
            while is_replacing && live.count() < self.live_point_count {
                live.add_point_above(threshold, ln_volume, rng, &mut evaluate_point)?;
            }
        }
        Ok(Run::new(&dead_points, dead_parameters, evaluation_count))
    }

    fn validate(&self) -> Result<(), Error> {
        let (dimension, live_count) = (self.dimension, self.live_point_count);
        check_parameter(
            (1..=MAX_DIMENSION).contains(&dimension),
            "dimension",
            "1 to 1,000",
            dimension as f64,
        )?;
        let valid_counts = ellipsoids::compute_min_point_count(dimension)..=MAX_LIVE_POINT_COUNT;
        check_parameter(
            valid_counts.contains(&live_count),
            "live points",
            "at least 5 * (dimension + 1), and at most 10^7",
            live_count as f64,
        )?;
        for &axis in &self.periodic_axes {
            check_parameter(
                axis < dimension,
                "periodic parameter",
                "an index below the dimension",
                axis as f64,
            )?;
        }
        Ok(())
    }
}
