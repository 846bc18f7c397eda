//! The modes, credible interval and model probabilities of an integrated posterior.

use circ_dist::log_space::log_sum_exp;

use super::coarse_scan::CoarseScan;
use super::constants::{
    MAX_MODE_COUNT, MAX_SECONDARY_MODE_COUNT, MIN_SECONDARY_MODE_PROBABILITY,
    NEGLIGIBLE_MODEL_LN_RATIO, OFF_MODE_LN_PENALTY,
};
use super::evidence_integration::SearchResult;
use super::model_space::{ModelIndex, ModelSpace, WHITE_NOISE_INDEX};
use super::piecewise_distribution::{PiecewiseDistribution, Segment};
use super::window_integrator::WindowIntegral;
use crate::maxima::{argmax, find_local_maxima};
use crate::{Interval, ModelProbabilities, SecondaryMode};

pub(crate) struct PosteriorSummary {
    pub(crate) distribution: PiecewiseDistribution,
    /// The median of the most probable mode, and the central interval of the whole posterior.
    pub(crate) frequency: Interval,
    /// The most probable model at that mode.
    pub(crate) best_model: ModelIndex,
    pub(crate) secondary_modes: Vec<SecondaryMode>,
}

/// The frequencies between two adjacent local minima of the posterior.
struct ModeRegion {
    start: f64,
    end: f64,
    median: f64,
    probability: f64,
}

impl SearchResult {
    /// `None` if no frequency could be fitted.
    pub(crate) fn summarise_posterior(&self, space: &ModelSpace) -> Option<PosteriorSummary> {
        let distribution = self.build_distribution(&space.coarse_scan);
        let modes = find_mode_regions(&distribution, &space.coarse_scan);
        let (primary_mode, other_modes) = modes.split_first()?;
        let secondary_modes = other_modes
            .iter()
            .filter(|mode| mode.probability >= MIN_SECONDARY_MODE_PROBABILITY)
            .take(MAX_SECONDARY_MODE_COUNT)
            .map(|mode| SecondaryMode {
                period: space.axis.to_period(mode.median),
                probability: mode.probability,
            })
            .collect();
        Some(PosteriorSummary {
            frequency: distribution.compute_interval(primary_mode.median),
            best_model: self.find_best_model(primary_mode)?,
            secondary_modes,
            distribution,
        })
    }

    fn build_distribution(&self, scan: &CoarseScan) -> PiecewiseDistribution {
        let bins = self
            .integrals
            .iter()
            .flat_map(|integral| &integral.quadrature.bins);
        let coarse_segments =
            self.coarse_ln_densities
                .iter()
                .enumerate()
                .map(|(node, ln_density)| Segment {
                    start: scan.get_lower_edge(node),
                    end: scan.get_lower_edge(node + 1),
                    ln_mass: ln_density + scan.step.ln(),
                });
        PiecewiseDistribution::new(bins.map(|bin| bin.to_segment()).chain(coarse_segments))
    }

    fn find_best_model(&self, mode: &ModeRegion) -> Option<ModelIndex> {
        let compute_score = |integral: &WindowIntegral| {
            let is_at_mode =
                (mode.start..=mode.end).contains(&integral.find_highest_bin().midpoint);
            integral.ln_mass() - if is_at_mode { 0.0 } else { OFF_MODE_LN_PENALTY }
        };
        let best = self
            .integrals
            .get(argmax(self.integrals.iter().map(compute_score)))?;
        let probabilities = best.find_highest_bin().probabilities;
        Some(ModelIndex {
            noise: best.key.noise,
            decay: best.key.decay,
            trend_order: argmax(probabilities.trend_orders.map(f64::from)),
            waveform: argmax(probabilities.harmonics.map(f64::from)),
        })
    }

    /// The marginal probabilities of the models' features, over the exactly integrated windows.
    pub(crate) fn compute_model_probabilities(&self, space: &ModelSpace) -> ModelProbabilities {
        let mut marginals = ModelProbabilities {
            trend_orders: vec![0.0; space.max_trend_order + 1],
            harmonics: vec![0.0; space.waveforms.len()],
            damped: 0.0,
            correlated_noise: 0.0,
        };
        let ln_total_mass = log_sum_exp(self.integrals.iter().map(WindowIntegral::ln_mass));
        let is_significant = |integral: &&WindowIntegral| {
            integral.ln_mass() > ln_total_mass - NEGLIGIBLE_MODEL_LN_RATIO
        };
        for integral in self.integrals.iter().filter(is_significant) {
            let probability = (integral.ln_mass() - ln_total_mass).exp();
            if integral.key.decay > 0 {
                marginals.damped += probability;
            }
            if integral.key.noise != WHITE_NOISE_INDEX {
                marginals.correlated_noise += probability;
            }
            for bin in &integral.quadrature.bins {
                let bin_probability = bin.width * (bin.ln_density - ln_total_mass).exp();
                let trend_orders = marginals
                    .trend_orders
                    .iter_mut()
                    .zip(bin.probabilities.trend_orders);
                let harmonics = marginals
                    .harmonics
                    .iter_mut()
                    .zip(bin.probabilities.harmonics);
                for (marginal, conditional) in trend_orders.chain(harmonics) {
                    *marginal += bin_probability * f64::from(conditional);
                }
            }
        }
        // Rounding can carry a sum above 1.
        let ModelProbabilities {
            trend_orders,
            harmonics,
            damped,
            correlated_noise,
        } = &mut marginals;
        for probability in trend_orders
            .iter_mut()
            .chain(harmonics)
            .chain([damped, correlated_noise])
        {
            *probability = probability.min(1.0);
        }
        marginals
    }
}

/// The modes at the resolution of the coarse scan, most probable first.
fn find_mode_regions(distribution: &PiecewiseDistribution, scan: &CoarseScan) -> Vec<ModeRegion> {
    let cumulative: Vec<f64> = (0..=scan.node_count)
        .map(|node| distribution.cdf(scan.get_lower_edge(node)))
        .collect();
    let masses: Vec<f64> = cumulative
        .array_windows()
        .map(|[lower, upper]| upper - lower)
        .collect();
    let build_region = |peak: usize| {
        let start = (1..=peak)
            .rev()
            .find(|&node| masses[node - 1] >= masses[node])
            .unwrap_or(0);
        let end = (peak + 1..masses.len())
            .find(|&node| masses[node] > masses[node - 1])
            .unwrap_or(masses.len());
        ModeRegion {
            start: scan.get_lower_edge(start),
            end: scan.get_lower_edge(end),
            median: distribution.quantile(0.5 * (cumulative[start] + cumulative[end])),
            probability: cumulative[end] - cumulative[start],
        }
    };
    let mut regions: Vec<ModeRegion> = find_local_maxima(&masses, MAX_MODE_COUNT)
        .into_iter()
        .map(build_region)
        .collect();
    regions.sort_by(|a, b| b.probability.total_cmp(&a.probability));
    regions
}
