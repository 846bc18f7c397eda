//! The hierarchical model of one gene in several tissues, and its posterior.
//!
//! ```text
//! (class c, concentration κ) ~ Categorical(weights)      canonical phase φ ~ Uniform
//! rhythmic[j] ~ Bernoulli(logistic(CLASS_LN_ODDS[c] + offset[j]))
//! peak[j] ~ VonMises(φ, κ)
//! ```
//!
//! Tissues j are conditionally independent, so the likelihood of (c, κ, φ) is a product over
//! tissues. The canonical phase is integrated on a grid.

use circ_dist::log_space::exp_shifted_in_place;
use circ_dist::vector::{self, dot, logistic};

use super::tissue_evidence::{CONCENTRATION_COUNT, TissueEvidence};
use crate::default::constants::{CLASS_LN_ODDS, PEAK_CONCENTRATIONS};
use crate::estimates::CanonicalPhaseEstimate;
use crate::phase::{GRID_SIZE, PhaseGrid, compute_grid_interval};

const CLASS_COUNT: usize = CLASS_LN_ODDS.len();
/// A component's index is class × [`CONCENTRATION_COUNT`] + the concentration's index.
pub(super) const COMPONENT_COUNT: usize = CLASS_COUNT * CONCENTRATION_COUNT;
/// The product over tissues is rescaled after this many factors, to prevent underflow and overflow.
const RESCALING_INTERVAL: usize = 16;
/// The floor of a likelihood that is computed as a difference, which rounding can make negative.
const MIN_LIKELIHOOD: f64 = 1e-200;

/// By class, the probability of a rhythm in one tissue.
pub(super) type ClassProbabilities = [f64; CLASS_COUNT];

pub(super) struct PoolingPrior {
    /// By tissue.
    pub rhythm_probabilities: Vec<ClassProbabilities>,
    /// By component.
    pub weights: Vec<f64>,
}

/// A gene's likelihood, by component and canonical phase: exp(`ln_scales`) × `grids`.
struct GeneLikelihood {
    ln_scales: [f64; COMPONENT_COUNT],
    grids: [PhaseGrid; COMPONENT_COUNT],
}

/// One tissue's factor in the likelihood, given the class:
/// `scale` × (`prob_arrhythmic` + `prob_rhythmic` × the likelihood of the canonical phase).
struct TissueFactor {
    prob_arrhythmic: f64,
    prob_rhythmic: f64,
    scale: f64,
}

impl PoolingPrior {
    #[inline(always)]
    fn compute_tissue_factor(&self, evidence: &TissueEvidence, class: usize) -> TissueFactor {
        let probability = self.rhythm_probabilities[evidence.tissue][class];
        let scale = 1.0 - probability + probability * evidence.tempered_bayes_factor;
        TissueFactor {
            prob_arrhythmic: (1.0 - probability) / scale,
            prob_rhythmic: probability * evidence.tempered_bayes_factor / scale,
            scale,
        }
    }

    /// The product of the tissues' tempered factors.
    #[inline(always)]
    fn compute_likelihood(&self, tissues: &[TissueEvidence]) -> GeneLikelihood {
        let mut likelihood = GeneLikelihood {
            ln_scales: [0.0; COMPONENT_COUNT],
            grids: [[1.0; GRID_SIZE]; COMPONENT_COUNT],
        };
        for (index, evidence) in tissues.iter().enumerate() {
            for class in 0..CLASS_COUNT {
                let factor = self.compute_tissue_factor(evidence, class);
                let ln_factor_scale = factor.scale.ln();
                for (concentration, phase_likelihood) in
                    evidence.tempered_phase_likelihoods.iter().enumerate()
                {
                    let component = class * CONCENTRATION_COUNT + concentration;
                    let grid = &mut likelihood.grids[component];
                    let ln_scale = &mut likelihood.ln_scales[component];
                    for point in 0..GRID_SIZE {
                        grid[point] *=
                            factor.prob_arrhythmic + factor.prob_rhythmic * phase_likelihood[point];
                    }
                    *ln_scale += ln_factor_scale;
                    if (index + 1).is_multiple_of(RESCALING_INTERVAL) {
                        let max = vector::max(grid);
                        grid.iter_mut().for_each(|value| *value /= max);
                        *ln_scale += max.ln();
                    }
                }
            }
        }
        likelihood
    }

    /// The marginal likelihood of each component, up to a common factor.
    #[inline(always)]
    pub(super) fn compute_component_likelihoods(
        &self,
        tissues: &[TissueEvidence],
    ) -> [f64; COMPONENT_COUNT] {
        let GeneLikelihood {
            ln_scales: mut likelihoods,
            grids,
        } = self.compute_likelihood(tissues);
        exp_shifted_in_place(&mut likelihoods);
        for (likelihood, grid) in likelihoods.iter_mut().zip(&grids) {
            *likelihood *= vector::sum(grid);
        }
        likelihoods
    }

    /// Each tissue's index and posterior probability of a rhythm. That tissue's evidence counts in
    /// full, and the other tissues' evidence is tempered.
    #[inline(always)]
    pub(super) fn compute_probabilities(&self, tissues: &[TissueEvidence]) -> Vec<(usize, f64)> {
        let GeneLikelihood {
            ln_scales: mut scales,
            grids,
        } = self.compute_likelihood(tissues);
        exp_shifted_in_place(&mut scales);
        for (scale, weight) in scales.iter_mut().zip(&self.weights) {
            *scale *= weight;
        }
        let mut probabilities = Vec::with_capacity(tissues.len());
        for evidence in tissues {
            let (mut rhythmic_mass, mut arrhythmic_mass) = (0.0, 0.0);
            for (component, (grid, scale)) in grids.iter().zip(scales).enumerate() {
                let (class, concentration) = (
                    component / CONCENTRATION_COUNT,
                    component % CONCENTRATION_COUNT,
                );
                let factor = self.compute_tissue_factor(evidence, class);
                let tempered = &evidence.tempered_phase_likelihoods[concentration];
                // Dividing by this tissue's factor leaves the likelihood from the others.
                let mut other_tissues = [0.0; GRID_SIZE];
                for point in 0..GRID_SIZE {
                    other_tissues[point] = grid[point]
                        / (factor.prob_arrhythmic + factor.prob_rhythmic * tempered[point]);
                }
                let probability = self.rhythm_probabilities[evidence.tissue][class];
                rhythmic_mass += scale / factor.scale
                    * probability
                    * dot(&other_tissues, &evidence.phase_likelihoods[concentration]);
                arrhythmic_mass +=
                    scale / factor.scale * (1.0 - probability) * vector::sum(&other_tissues);
            }
            let ln_odds = evidence.ln_bayes_factor + (rhythmic_mass / arrhythmic_mass).ln();
            probabilities.push((evidence.tissue, logistic(ln_odds)));
        }
        probabilities
    }

    /// The posterior of the canonical phase, given a rhythm in at least one tissue, on a grid that
    /// starts at `origin`. It removes the tempering from `tissues`, which all count in full here.
    #[inline(always)]
    pub(super) fn estimate_canonical_phase(
        &self,
        tissues: &mut [TissueEvidence],
        origin: f64,
    ) -> CanonicalPhaseEstimate {
        tissues
            .iter_mut()
            .for_each(TissueEvidence::remove_tempering);
        let likelihood = self.compute_likelihood(tissues);
        let max_ln_scale = vector::max(&likelihood.ln_scales);
        let (mut posterior, mut concentration_sum) = ([0.0; GRID_SIZE], 0.0);
        for (component, (grid, ln_scale)) in likelihood
            .grids
            .iter()
            .zip(likelihood.ln_scales)
            .enumerate()
        {
            let (class, concentration) = (
                component / CONCENTRATION_COUNT,
                component % CONCENTRATION_COUNT,
            );
            let prob_no_rhythm: f64 = tissues
                .iter()
                .map(|evidence| 1.0 - self.rhythm_probabilities[evidence.tissue][class])
                .product();
            let null_likelihood = prob_no_rhythm * (-max_ln_scale).exp();
            let (scale, previous_mass) = ((ln_scale - max_ln_scale).exp(), vector::sum(&posterior));
            for point in 0..GRID_SIZE {
                posterior[point] += self.weights[component]
                    * (scale * grid[point] - null_likelihood).max(MIN_LIKELIHOOD);
            }
            concentration_sum +=
                (vector::sum(&posterior) - previous_mass) * PEAK_CONCENTRATIONS[concentration];
        }
        CanonicalPhaseEstimate {
            peak: compute_grid_interval(&posterior).map(|offset| origin + offset),
            concentration: concentration_sum / vector::sum(&posterior),
        }
    }
}
