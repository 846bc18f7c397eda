//! Empirical Bayes pooling of each gene's evidence across tissues.
//!
//! The prior is the finite mixture in [`mixture`]. Its weights are estimated from all genes, and
//! each tissue's offset is matched to the proportion of rhythmic genes estimated in that tissue.

mod mixture;
#[cfg(test)]
mod tests;
mod tissue_correlation;
mod tissue_evidence;

use circ_cosinor::empirical_bayes::{MixtureFit, fit_mixture_weights};
use circ_cosinor::{Status, representative_rows};
use circ_dist::circular::Resultant;
use circ_dist::vector::{self, dot, logistic};
use circ_mcmc::optimise::find_root_by_bisection;
use circ_mcmc::parallel;

use super::constants::{
    CLASS_LN_ODDS, COMPONENT_PRIOR_COUNT, MAX_TISSUE_OFFSET, NULL_CLASS_PRIOR_COUNT,
    PEAK_CONCENTRATIONS, POOLING_ROUND_COUNT, TISSUE_OFFSET_TOLERANCE,
};
use super::rhythm_tests::TissueRhythmTests;
use crate::Warning;
use crate::estimates::{CanonicalPhaseEstimate, RhythmEstimate};
use crate::study_index::StudyIndex;
use mixture::{COMPONENT_COUNT, ClassProbabilities, PoolingPrior};
use tissue_correlation::compute_tempering_exponents;
use tissue_evidence::{PeakPosterior, TissueEvidence};

pub(super) struct PooledRhythms {
    /// By tissue and row. Pooling changes only the probabilities.
    pub rhythms: Vec<Vec<Result<RhythmEstimate, Status>>>,
    /// By gene; empty with one tissue.
    pub canonical_phases: Vec<Option<CanonicalPhaseEstimate>>,
    pub warnings: Vec<Warning>,
}

/// The pooled posterior of one gene.
struct GenePosterior {
    /// The tissues in which the gene was fitted, each with its probability of a rhythm.
    probabilities: Vec<(usize, f64)>,
    canonical_phase: Option<CanonicalPhaseEstimate>,
}

pub(super) fn pool_tissues(study: &StudyIndex<'_>, tests: Vec<TissueRhythmTests>) -> PooledRhythms {
    let (posteriors, warning) = if tests.len() > 1 {
        let data = PoolingData {
            study,
            tests: &tests,
            tempering_exponents: compute_tempering_exponents(study, &tests),
        };
        let (prior, warning) = data.estimate_prior();
        (data.compute_posteriors(&prior), warning)
    } else {
        (Vec::new(), None)
    };
    let mut rhythms: Vec<_> = tests.into_iter().map(|tissue| tissue.rhythms).collect();
    for (gene, posterior) in posteriors.iter().enumerate() {
        for &(tissue, probability) in &posterior.probabilities {
            if let Some(row) = study.rows[tissue][gene]
                && let Ok(rhythm) = &mut rhythms[tissue][row]
            {
                rhythm.probability = probability;
            }
        }
    }
    PooledRhythms {
        rhythms,
        canonical_phases: posteriors.iter().map(|gene| gene.canonical_phase).collect(),
        warnings: Vec::from_iter(warning),
    }
}

struct PoolingData<'a> {
    study: &'a StudyIndex<'a>,
    tests: &'a [TissueRhythmTests],
    /// By gene.
    tempering_exponents: Vec<f64>,
}

impl PoolingData<'_> {
    /// Fills `evidence` from the tissues in which `gene` was fitted. Returns the origin of its phase
    /// grids: the circular mean of the peaks, weighted by their probabilities.
    #[inline(always)]
    fn collect_evidence(&self, gene: usize, evidence: &mut Vec<TissueEvidence>) -> f64 {
        let fitted = (0..self.tests.len()).filter_map(|tissue| {
            let row = self.study.rows[tissue][gene]?;
            Some((tissue, row, self.tests[tissue].rhythms[row].ok()?))
        });
        let mut resultant = Resultant::default();
        for (_, _, rhythm) in fitted.clone() {
            resultant.add_weighted(rhythm.peak.estimate, rhythm.probability);
        }
        let origin = resultant.direction().unwrap_or(0.0);
        evidence.clear();
        for (tissue, row, rhythm) in fitted {
            let tests = &self.tests[tissue];
            let peak = PeakPosterior {
                direction: rhythm.peak.estimate - origin,
                mean_resultant_length: tests.peak_resultant_lengths[row],
            };
            let ln_bayes_factor = tests.evidence.ln_bayes_factors()[row];
            evidence.push(TissueEvidence::new(
                tissue,
                ln_bayes_factor,
                peak,
                self.tempering_exponents[gene],
            ));
        }
        origin
    }

    /// Alternates between estimating the mixture weights, from a subset of the genes, and matching
    /// the tissue offsets. The warning is set if the final weights did not converge.
    fn estimate_prior(&self) -> (PoolingPrior, Option<Warning>) {
        let tissue_count = self.tests.len();
        let all_genes: Vec<usize> = (0..self.study.genes.len()).collect();
        let genes: Vec<usize> = representative_rows(&all_genes, tissue_count).collect();
        let mean_inflation = self
            .tests
            .iter()
            .map(|tissue| tissue.variance_inflation)
            .sum::<f64>()
            / tissue_count as f64;
        let mut prior_counts = [COMPONENT_PRIOR_COUNT; COMPONENT_COUNT];
        let null_component_count = NULL_CLASS_PRIOR_COUNT / PEAK_CONCENTRATIONS.len() as f64;
        prior_counts[..PEAK_CONCENTRATIONS.len()].fill(
            null_component_count * mean_inflation * genes.len() as f64 / all_genes.len() as f64,
        );
        let mut prior = PoolingPrior {
            rhythm_probabilities: vec![CLASS_LN_ODDS.map(logistic); tissue_count],
            weights: Vec::new(),
        };
        let mut warning = None;
        for _ in 0..POOLING_ROUND_COUNT {
            let likelihoods = self.map_genes(
                &genes,
                #[inline(always)]
                |evidence, _| prior.compute_component_likelihoods(evidence),
            );
            let MixtureFit {
                weights,
                is_converged,
                ..
            } = fit_mixture_weights(
                likelihoods.as_flattened(),
                &vec![1.0; genes.len()],
                &prior_counts,
            );
            warning = (!is_converged).then_some(Warning::PoolingPriorNotConverged);
            let class_weights: Vec<f64> = weights
                .chunks(PEAK_CONCENTRATIONS.len())
                .map(vector::sum)
                .collect();
            prior = PoolingPrior {
                rhythm_probabilities: (self.tests.iter())
                    .map(|tissue| {
                        match_rhythmic_proportion(
                            &class_weights,
                            tissue.evidence.non_null_proportion(),
                        )
                    })
                    .collect(),
                weights,
            };
        }
        (prior, warning)
    }

    fn compute_posteriors(&self, prior: &PoolingPrior) -> Vec<GenePosterior> {
        let genes: Vec<usize> = (0..self.study.genes.len()).collect();
        self.map_genes(
            &genes,
            #[inline(always)]
            |evidence, origin| GenePosterior {
                probabilities: prior.compute_probabilities(evidence),
                canonical_phase: if evidence.is_empty() {
                    None
                } else {
                    Some(prior.estimate_canonical_phase(evidence, origin))
                },
            },
        )
    }

    /// Applies `evaluate`, in parallel, to each gene's evidence and the origin of its grids.
    fn map_genes<T: Send>(
        &self,
        genes: &[usize],
        evaluate: impl Fn(&mut [TissueEvidence], f64) -> T + Sync + Send,
    ) -> Vec<T> {
        parallel::map_with_workspace(genes.len(), Vec::new, |evidence, index| {
            vector::dispatch(
                #[inline(always)]
                || {
                    let origin = self.collect_evidence(genes[index], evidence);
                    evaluate(evidence, origin)
                },
            )
        })
    }
}

/// Each class's probability of a rhythm, with the offset in log odds at which their weighted mean
/// equals `proportion`.
fn match_rhythmic_proportion(class_weights: &[f64], proportion: f64) -> ClassProbabilities {
    let compute_probabilities =
        |offset: f64| CLASS_LN_ODDS.map(|ln_odds| logistic(ln_odds + offset));
    let compute_excess = |offset| dot(&compute_probabilities(offset), class_weights) - proportion;
    // If the proportion is too near 0 or 1 to be bracketed, the nearer bound is the intended result.
    let offset = find_root_by_bisection(
        -MAX_TISSUE_OFFSET,
        MAX_TISSUE_OFFSET,
        TISSUE_OFFSET_TOLERANCE,
        compute_excess,
    );
    compute_probabilities(offset.point)
}
