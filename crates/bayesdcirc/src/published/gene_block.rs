//! The sampler's state for a block of genes, and the independence Metropolis-Hastings update of
//! their residual variances.

use circ_dist::log_space::log_add_exp;
use circ_dist::vector::{self, Generator, Lanes};
use circ_mcmc::Stream;

use super::group_fits::GroupFit;
use super::hyperparameters::Hyperparameters;
use super::marginal_likelihood::{
    GeneLanes, GroupLanes, MixtureTerms, PACKED_ENTRIES, VarianceTerms, evaluate_mixture,
    integrate_reference,
};
use crate::pairs::{ByEffect, Effect, GroupPair};

/// The priors of each gene's parameters.
#[derive(Clone, Copy, Debug)]
pub(super) struct GenePriors {
    /// The variance of the normal prior on the reference's coefficients.
    pub coefficient_variance: f64,
    /// Both parameters of the inverse gamma prior on each group's residual variance.
    pub variance_shape_and_scale: f64,
}

/// The sampler's input for one gene.
#[derive(Clone, Copy, Debug)]
pub(super) struct GeneData {
    pub fits: GroupPair<GroupFit>,
    /// Whether the gene is on each list of known genes.
    pub is_listed: ByEffect<bool>,
}

/// Up to `LANE_COUNT` genes. Unused lanes repeat the last gene, and are excluded from all sums.
#[derive(Clone, Debug)]
pub(super) struct GeneBlock {
    gene_count: usize,
    fits: GroupPair<GroupLanes>,
    /// 1 for a listed gene, and otherwise 0.
    is_listed: ByEffect<GeneLanes>,
    coefficient_variance: f64,
    variance_terms: VarianceTerms,
    current: MixtureTerms,
    proposed: MixtureTerms,
    /// The conditional probabilities of a change, summed over the retained sweeps.
    probability_sums: ByEffect<GeneLanes>,
    generator: Generator,
}

impl GeneBlock {
    /// The variances start at their estimates. `genes` must not be empty.
    pub(super) fn new(genes: &[GeneData], priors: GenePriors, rng: &mut Stream) -> Self {
        let gather = |select: &dyn Fn(&GeneData) -> f64| -> GeneLanes {
            Lanes::from_fn(|lane| select(&genes[lane.min(genes.len() - 1)]))
        };
        let gather_group = |select: fn(&GeneData) -> &GroupFit| GroupLanes {
            coefficients: std::array::from_fn(|axis| {
                gather(&|gene| select(gene).coefficients[axis])
            }),
            covariance: PACKED_ENTRIES.map(|entry| gather(&|gene| select(gene).covariance[entry])),
            variance_shape: gather(&|gene| priors.variance_shape_and_scale + 0.5 * select(gene).df),
            variance_scale: gather(&|gene| {
                priors.variance_shape_and_scale + 0.5 * select(gene).rss
            }),
        };
        let fits = GroupPair {
            reference: gather_group(|gene| &gene.fits.reference),
            group: gather_group(|gene| &gene.fits.group),
        };
        let variances = fits.each_ref().map(|group| {
            Lanes::from_fn(|lane| group.variance_scale[lane] / group.variance_shape[lane])
        });
        Self {
            gene_count: genes.len(),
            variance_terms: integrate_reference(&fits, priors.coefficient_variance, variances),
            fits,
            is_listed: ByEffect::from_fn(|effect| {
                gather(&|gene| f64::from(gene.is_listed[effect]))
            }),
            coefficient_variance: priors.coefficient_variance,
            current: MixtureTerms::ZERO,
            proposed: MixtureTerms::ZERO,
            probability_sums: ByEffect::from_fn(|_| GeneLanes::ZERO),
            generator: Generator::new(rng),
        }
    }

    pub(super) fn reseed(&mut self, rng: &mut Stream) {
        self.generator = Generator::new(rng);
    }

    #[cfg(test)]
    pub(super) fn variances(&self) -> GroupPair<GeneLanes> {
        self.variance_terms.variances
    }

    #[cfg(test)]
    pub(super) fn set_variances(&mut self, variances: GroupPair<GeneLanes>) {
        self.variance_terms = integrate_reference(&self.fits, self.coefficient_variance, variances);
    }

    /// The log likelihood of `hyperparameters` at the current variances. The terms are cached
    /// for [`accept_proposal`](Self::accept_proposal).
    pub(super) fn evaluate_proposal(&mut self, hyperparameters: &Hyperparameters) -> f64 {
        evaluate_mixture(
            &self.variance_terms,
            &self.is_listed,
            hyperparameters,
            &mut self.proposed,
        );
        vector::sum(&self.proposed.ln_density[..self.gene_count])
    }

    /// Makes the most recently evaluated hyperparameters the current ones.
    pub(super) fn accept_proposal(&mut self) {
        self.current.clone_from(&self.proposed);
    }

    /// Samples the variances from their posterior given the residuals alone.
    fn propose_variances(&mut self) -> VarianceTerms {
        let mut variances = GroupPair {
            reference: GeneLanes::ZERO,
            group: GeneLanes::ZERO,
        };
        for (variances, group) in [
            (&mut variances.reference, &self.fits.reference),
            (&mut variances.group, &self.fits.group),
        ] {
            self.generator
                .fill_gamma_each(&group.variance_shape, variances);
            vector::dispatch(
                #[inline(always)]
                || {
                    for (value, scale) in variances.iter_mut().zip(&group.variance_scale) {
                        *value = scale / *value;
                    }
                },
            );
        }
        integrate_reference(&self.fits, self.coefficient_variance, variances)
    }

    /// Updates each gene's variances given the current `hyperparameters`, and returns the log
    /// likelihood of those hyperparameters at the new variances.
    pub(super) fn update_variances(&mut self, hyperparameters: &Hyperparameters) -> f64 {
        let proposal = self.propose_variances();
        evaluate_mixture(
            &proposal,
            &self.is_listed,
            hyperparameters,
            &mut self.proposed,
        );
        // A lane accepts if its log acceptance ratio minus ln U is positive, with U uniform.
        let mut margins = GeneLanes::ZERO;
        self.generator.fill_exponential(&mut margins);
        let Self {
            variance_terms: terms,
            current,
            proposed,
            ..
        } = self;
        vector::dispatch(
            #[inline(always)]
            || {
                for (lane, margin) in margins.iter_mut().enumerate() {
                    *margin += proposal.ln_reference_density[lane] + proposed.ln_density[lane]
                        - terms.ln_reference_density[lane]
                        - current.ln_density[lane];
                }
                terms
                    .variances
                    .reference
                    .assign_where_positive(&margins, &proposal.variances.reference);
                terms
                    .variances
                    .group
                    .assign_where_positive(&margins, &proposal.variances.group);
                for (target, source) in terms.difference.iter_mut().zip(&proposal.difference) {
                    target.assign_where_positive(&margins, source);
                }
                for (target, source) in terms.covariance.iter_mut().zip(&proposal.covariance) {
                    target.assign_where_positive(&margins, source);
                }
                terms
                    .ln_reference_density
                    .assign_where_positive(&margins, &proposal.ln_reference_density);
                current
                    .ln_density
                    .assign_where_positive(&margins, &proposed.ln_density);
                current
                    .probabilities
                    .shape
                    .assign_where_positive(&margins, &proposed.probabilities.shape);
                current
                    .probabilities
                    .mesor
                    .assign_where_positive(&margins, &proposed.probabilities.mesor);
            },
        );
        vector::sum(&self.current.ln_density[..self.gene_count])
    }

    /// Adds the current conditional probabilities to their sums (Rao-Blackwellisation).
    pub(super) fn accumulate_probabilities(&mut self) {
        for effect in Effect::ALL {
            for (sum, probability) in self.probability_sums[effect]
                .iter_mut()
                .zip(&self.current.probabilities[effect])
            {
                *sum += probability;
            }
        }
    }

    /// The accumulated sums of each gene.
    pub(super) fn probability_sums(&self) -> impl Iterator<Item = ByEffect<f64>> {
        (0..self.gene_count)
            .map(|lane| ByEffect::from_fn(|effect| self.probability_sums[effect][lane]))
    }

    /// The log likelihood of each candidate, up to a common constant, with the variances
    /// integrated out by importance sampling. All candidates use the same `draw_count` draws.
    pub(super) fn estimate_ln_marginals(
        &mut self,
        candidates: &[Hyperparameters],
        draw_count: usize,
    ) -> Vec<f64> {
        let mut ln_sums = vec![GeneLanes::splat(f64::NEG_INFINITY); candidates.len()];
        for _ in 0..draw_count {
            let terms = self.propose_variances();
            for (candidate, ln_sums) in candidates.iter().zip(&mut ln_sums) {
                evaluate_mixture(&terms, &self.is_listed, candidate, &mut self.proposed);
                for (lane, ln_sum) in ln_sums.iter_mut().enumerate() {
                    let ln_term = terms.ln_reference_density[lane] + self.proposed.ln_density[lane];
                    *ln_sum = log_add_exp(*ln_sum, ln_term);
                }
            }
        }
        ln_sums
            .iter()
            .map(|ln_sums| vector::sum(&ln_sums[..self.gene_count]))
            .collect()
    }
}
