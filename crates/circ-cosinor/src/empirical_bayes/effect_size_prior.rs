//! The mixture prior on standardised effects, estimated by penalised maximum likelihood.
//!
//! The prior is w₀ δ₀ + Σⱼ wⱼ U(zⱼ), where δ₀ is a point mass at zero and U(z) is the uniform
//! distribution on the sphere of radius z standard errors. The norms zⱼ form a fixed grid.

use circ_dist::log_space::exp_shifted_in_place;
use circ_dist::vector;
use circ_mcmc::parallel;

use super::constants::{
    LARGE_EFFECT_HALF_COUNT, LARGE_EFFECT_Z, LARGE_NORM, LARGE_NORM_RELATIVE_STEP, MAX_MIN_EFFECT,
    MAX_NORM_STEP, MIN_EFFECT_NORM, MIN_NORM_RANGE, NON_NULL_PSEUDO_COUNT, NULL_PSEUDO_COUNT,
    SMALL_NORM_RELATIVE_STEP,
};
use super::interpolation::InterpolationGrid;
use super::mixture_weights::{MixtureFit, fit_mixture_weights};
use super::noncentral_f::compute_ln_bayes_factor;
use super::statistic::Statistic;

/// The spacing of the interpolation nodes at small statistics, which gives an error of about
/// 0.002 in a log Bayes factor.
const NODE_SPACING: f64 = 0.1;

/// The estimated prior of an effect, and each gene's Bayes factor under it.
///
/// The prior is a point mass at zero plus components with a fixed norm, in standard errors,
/// and a uniform direction. Their weights are estimated from all genes. The alternative is
/// non-local: one with its mode at zero would classify null genes as small effects.
///
/// ```
/// # use circ_cosinor::{Evidence, Statistic};
/// let genes = [0.4, 1.1, 0.9, 1.6, 7.0].map(|length| Statistic { length, df: 30.0 });
/// let probabilities = Evidence::learn(2, &genes, 1.0).probabilities();
/// assert!(probabilities[0] < 0.1 && probabilities[4] > 0.99);
/// ```
#[derive(Clone, Debug)]
pub struct Evidence {
    pub(super) dimension: usize,
    /// The norm of each non-null component.
    norms: Vec<f64>,
    /// The weight of each non-null component, conditional on an effect.
    weights: Vec<f64>,
    non_null_proportion: f64,
    /// The expected number of genes with an effect.
    pub(super) non_null_count: f64,
    ln_bayes_factors: Vec<f64>,
    is_converged: bool,
}

/// The likelihood ratio of each component against the null, at one statistic.
struct ComponentLikelihoods {
    /// The ratios divided by their maximum, with the null component first.
    scaled: Vec<f64>,
    ln_max: f64,
}

impl ComponentLikelihoods {
    fn new(dimension: usize, norms: &[f64], statistic: Statistic) -> Self {
        let non_null = norms
            .iter()
            .map(|&norm| compute_ln_bayes_factor(dimension, norm, statistic));
        let mut scaled: Vec<f64> = std::iter::once(0.0).chain(non_null).collect();
        let ln_max = exp_shifted_in_place(&mut scaled);
        Self { scaled, ln_max }
    }
}

impl Evidence {
    /// Estimates the prior of an effect with `dimension` coefficients. `inflation` is the
    /// genes' [`variance_inflation`](crate::variance_inflation), or 1 if they are independent.
    pub fn learn(dimension: usize, statistics: &[Statistic], inflation: f64) -> Self {
        Self::learn_with_min_effect(0.0, dimension, statistics, inflation)
    }

    /// As [`learn`](Self::learn), with the alternative restricted to effects of at least
    /// `min_effect` standard errors. A `min_effect` above 10 is reduced to 10.
    pub fn learn_with_min_effect(
        min_effect: f64,
        dimension: usize,
        statistics: &[Statistic],
        inflation: f64,
    ) -> Self {
        let grid = InterpolationGrid::new(statistics, NODE_SPACING);
        let max_statistic = grid
            .nodes()
            .iter()
            .map(|node| node.length)
            .fold(0.0, f64::max);
        let mut norms = build_norm_grid(max_statistic);
        norms.retain(|norm| *norm >= min_effect.min(MAX_MIN_EFFECT));
        let likelihoods = parallel::map(grid.nodes(), |&node| {
            ComponentLikelihoods::new(dimension, &norms, node)
        });
        let counts = grid.compute_node_counts();
        let mixture = fit_component_weights(&likelihoods, &counts, &norms, inflation);

        let non_null_weights = &mixture.weights[1..];
        let non_null_proportion = vector::sum(non_null_weights);
        let weights: Vec<f64> = non_null_weights
            .iter()
            .map(|weight| weight / non_null_proportion)
            .collect();
        let node_values: Vec<[f64; 1]> = likelihoods
            .iter()
            .map(|node| [node.ln_max + vector::dot(&node.scaled[1..], &weights).ln()])
            .collect();
        Self {
            dimension,
            norms,
            weights,
            non_null_proportion,
            non_null_count: non_null_proportion * vector::sum(&counts),
            ln_bayes_factors: grid.interpolate(&node_values).map(|[ln]| ln).collect(),
            is_converged: mixture.is_converged,
        }
    }

    /// The prior probability that a gene has an effect.
    pub fn non_null_proportion(&self) -> f64 {
        self.non_null_proportion
    }

    /// The norm of each non-null component, and its weight conditional on an effect.
    pub fn components(&self) -> impl Iterator<Item = (f64, f64)> + '_ {
        self.norms.iter().copied().zip(self.weights.iter().copied())
    }

    /// Each gene's log Bayes factor for an effect against none. It is constant above a
    /// statistic of 100.
    pub fn ln_bayes_factors(&self) -> &[f64] {
        &self.ln_bayes_factors
    }

    /// Whether the optimisation of the weights [converged](MixtureFit::is_converged). If not,
    /// the probabilities may be miscalibrated, and the user should be warned.
    pub fn is_converged(&self) -> bool {
        self.is_converged
    }

    /// Each gene's posterior probability of an effect.
    pub fn probabilities(&self) -> Vec<f64> {
        let ln_prior_odds = (self.non_null_proportion / (1.0 - self.non_null_proportion)).ln();
        self.ln_bayes_factors
            .iter()
            .map(|ln_bayes_factor| 1.0 / (1.0 + (-ln_bayes_factor - ln_prior_odds).exp()))
            .collect()
    }
}

/// Estimates the weights of the null component and of each of `norms`.
fn fit_component_weights(
    likelihoods: &[ComponentLikelihoods],
    counts: &[f64],
    norms: &[f64],
    inflation: f64,
) -> MixtureFit {
    let rows: Vec<f64> = likelihoods
        .iter()
        .flat_map(|node| &node.scaled)
        .copied()
        .collect();
    let fit_with_inflation = |inflation: f64| {
        let mut pseudo_counts = vec![NON_NULL_PSEUDO_COUNT / norms.len() as f64; norms.len() + 1];
        pseudo_counts[0] = NULL_PSEUDO_COUNT * inflation;
        fit_mixture_weights(&rows, counts, &pseudo_counts)
    };
    let fit = fit_with_inflation(inflation.max(1.0));

    // A latent factor that correlates with the design at random produces only small effects.
    // Many large effects are evidence against that explanation, and reduce the inflation.
    let gene_count = vector::sum(counts);
    let large_effect_count: f64 = fit.weights[1..]
        .iter()
        .zip(norms)
        .filter(|(_, norm)| **norm > LARGE_EFFECT_Z)
        .map(|(weight, _)| weight * gene_count)
        .sum();
    if inflation > 1.0 && large_effect_count > 1.0 {
        let divisor = 1.0 + (large_effect_count / LARGE_EFFECT_HALF_COUNT).powi(2);
        fit_with_inflation(1.0 + (inflation - 1.0) / divisor)
    } else {
        fit
    }
}

/// The norms of the non-null components, up to the first that exceeds `max_statistic`.
fn build_norm_grid(max_statistic: f64) -> Vec<f64> {
    let limit = max_statistic.max(MIN_NORM_RANGE);
    let successor = |&norm: &f64| (norm <= limit).then(|| compute_next_norm(norm));
    std::iter::successors(Some(MIN_EFFECT_NORM), successor).collect()
}

/// The grid point after `norm`.
pub(super) fn compute_next_norm(norm: f64) -> f64 {
    if norm > LARGE_NORM {
        norm + LARGE_NORM_RELATIVE_STEP * norm
    } else {
        norm + (SMALL_NORM_RELATIVE_STEP * norm).min(MAX_NORM_STEP)
    }
}
