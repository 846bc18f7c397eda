//! Posterior probabilities given a gene list that may be enriched for effects.
//!
//! The prior log odds of an effect are α for an unlisted gene and α + γ for a listed gene.
//! The log odds ratio γ has a spike-and-slab prior and is integrated out on a grid. For each
//! γ, α is set so that the overall non-null proportion keeps its estimated value.

use std::ops::RangeInclusive;

use circ_dist::log_space::exp_shifted_in_place;
use circ_dist::{normal, vector};
use circ_mcmc::optimise::find_root_by_bisection;
use circ_mcmc::parallel;

use super::constants::LN_ODDS_RATIO_SD;
use super::effect_size_prior::Evidence;

/// The spacing of the grid of log odds ratios.
const GRID_STEP: f64 = 0.5;
/// The grid in units of `GRID_STEP`: log odds ratios from −4 to 9. It is asymmetric because
/// a list is expected to be enriched.
const GRID_INDICES: RangeInclusive<i32> = -8..=18;
/// The bracket of α. Beyond it the logistic function is within 1e-17 of 0 or 1.
const MAX_LN_ODDS: f64 = 40.0;
const LN_ODDS_TOLERANCE: f64 = 1e-13;
/// Log Bayes factors are clamped to this magnitude, so that their exponentials are finite.
const MAX_LN_BAYES_FACTOR: f64 = 300.0;

/// One gene's evidence and list membership.
#[derive(Clone, Copy)]
struct Gene {
    bayes_factor: f64,
    is_listed: bool,
}

/// The prior probabilities of an effect at one log odds ratio.
#[derive(Clone, Copy)]
struct Enrichment {
    unlisted: f64,
    listed: f64,
}

impl Enrichment {
    /// Solves for the probabilities whose mean over all genes is `non_null_proportion`.
    fn solve(ln_odds_ratio: f64, listed_fraction: f64, non_null_proportion: f64) -> Self {
        let from_ln_odds = |ln_odds: f64| Self {
            unlisted: vector::logistic(ln_odds),
            listed: vector::logistic(ln_odds + ln_odds_ratio),
        };
        let compute_excess = |ln_odds: f64| {
            let Self { unlisted, listed } = from_ln_odds(ln_odds);
            unlisted * (1.0 - listed_fraction) + listed * listed_fraction - non_null_proportion
        };
        // The pseudo-counts keep `non_null_proportion` far enough from 0 and 1 to be bracketed.
        let root =
            find_root_by_bisection(-MAX_LN_ODDS, MAX_LN_ODDS, LN_ODDS_TOLERANCE, compute_excess);
        from_ln_odds(root.point)
    }

    fn get_prior_probability(self, gene: Gene) -> f64 {
        if gene.is_listed {
            self.listed
        } else {
            self.unlisted
        }
    }

    /// The gene's marginal likelihood, relative to its likelihood under the null hypothesis.
    fn compute_likelihood_ratio(self, gene: Gene) -> f64 {
        1.0 + self.get_prior_probability(gene) * (gene.bayes_factor - 1.0)
    }
}

impl Evidence {
    /// Each gene's posterior probability of an effect, given a gene list that may be
    /// enriched for effects.
    ///
    /// The list's log odds ratio is 0 with probability about one half, and otherwise normal
    /// with a standard deviation of 3. The overall non-null proportion keeps its estimated
    /// value, so an informative list raises power and an uninformative one has little effect.
    ///
    /// # Panics
    ///
    /// If the length of `is_listed` differs from the number of genes.
    pub fn probabilities_given(&self, is_listed: &[bool]) -> Vec<f64> {
        assert_eq!(
            is_listed.len(),
            self.ln_bayes_factors().len(),
            "is_listed: expected one flag for each gene"
        );
        let entries = || self.ln_bayes_factors().iter().zip(is_listed);
        let fitted_entries = || entries().filter(|(ln_bayes_factor, _)| !ln_bayes_factor.is_nan());
        let listed_count = fitted_entries()
            .filter(|(_, is_listed)| **is_listed)
            .count();
        let fitted_count = fitted_entries().count();
        if listed_count == 0 || listed_count == fitted_count {
            return self.probabilities();
        }
        let listed_fraction = listed_count as f64 / fitted_count as f64;
        let to_gene = |(ln_bayes_factor, &is_listed): (&f64, &bool)| Gene {
            bayes_factor: ln_bayes_factor
                .clamp(-MAX_LN_BAYES_FACTOR, MAX_LN_BAYES_FACTOR)
                .exp(),
            is_listed,
        };
        let fitted_genes: Vec<Gene> = fitted_entries().map(to_gene).collect();

        let (enrichments, mut weights): (Vec<Enrichment>, Vec<f64>) =
            parallel::map(GRID_INDICES, |index| {
                let ln_odds_ratio = GRID_STEP * f64::from(index);
                let enrichment =
                    Enrichment::solve(ln_odds_ratio, listed_fraction, self.non_null_proportion());
                let slab_mass =
                    GRID_STEP * normal::pdf(ln_odds_ratio / LN_ODDS_RATIO_SD) / LN_ODDS_RATIO_SD;
                let ln_likelihood: f64 = fitted_genes
                    .iter()
                    .map(|&gene| enrichment.compute_likelihood_ratio(gene).ln())
                    .sum();
                (
                    enrichment,
                    (slab_mass + f64::from(index == 0)).ln() + ln_likelihood,
                )
            })
            .into_iter()
            .unzip();
        exp_shifted_in_place(&mut weights);
        let total_weight: f64 = weights.iter().sum();

        let compute_probability = |gene: Gene| {
            let terms = enrichments
                .iter()
                .zip(&weights)
                .map(|(enrichment, weight)| {
                    weight * enrichment.get_prior_probability(gene) * gene.bayes_factor
                        / enrichment.compute_likelihood_ratio(gene)
                });
            // Rounding can put the sum just above 1. `clamp` preserves NaN.
            (terms.sum::<f64>() / total_weight).clamp(0.0, 1.0)
        };
        entries().map(to_gene).map(compute_probability).collect()
    }
}
