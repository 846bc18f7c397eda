//! The state of up to 64 genes in all their tissues.

use circ_dist::vector::{self, Generator};
use circ_mcmc::Stream;

use super::canonical_phase::update_canonical_phases;
use super::deviations::PhaseNaturalParameters;
use super::phase_prior::PhasePrior;
use super::tissue_state::TissueState;
use crate::phase::SampleIndex;
use crate::published::data::{CosinorStatistics, QuantisedMatrix, SamplePhases};
use crate::published::priors::ValidatedPriors;

/// Genes that are updated together, one in each lane. Each block has a separate random number
/// generator, so its draws do not depend on the thread that updates it.
#[derive(Clone, Debug)]
pub(crate) struct GeneBlock {
    /// The number of lanes in use.
    gene_count: usize,
    /// One for each tissue in which some of the genes can be fitted.
    pub tissues: Vec<TissueState>,
    pub phase_prior: PhasePrior,
    /// For each of `tissues`, the least-squares fits at the current sample phases.
    statistics: Vec<CosinorStatistics>,
    generator: Generator,
}

impl GeneBlock {
    /// `rows[tissue][lane]` has the expression values of a gene that can be fitted in the tissue.
    pub(crate) fn new(
        rows: &[Vec<Option<&[f64]>>],
        samples: &SampleIndex,
        priors: &ValidatedPriors,
        rng: &mut Stream,
    ) -> Self {
        let (mut tissues, mut statistics) = (Vec::new(), Vec::new());
        let phases = SamplePhases::from_recorded(samples);
        for (tissue, rows) in rows.iter().enumerate() {
            let is_present: Vec<bool> = rows.iter().map(Option::is_some).collect();
            if is_present.contains(&true) {
                let columns: Vec<usize> = samples
                    .iter_modelled_samples(tissue)
                    .map(|(_, record)| record.column)
                    .collect();
                let matrix = QuantisedMatrix::new(rows, &columns);
                let fits = CosinorStatistics::new(&matrix, &phases.tissues[tissue]);
                tissues.push(TissueState::new(tissue, matrix, &is_present, &fits, priors));
                statistics.push(fits);
            }
        }
        Self {
            gene_count: rows[0].len(),
            tissues,
            phase_prior: PhasePrior::new(priors, rows.len() > 1),
            statistics,
            generator: Generator::new(rng),
        }
    }

    pub(crate) fn prefetch(&self) {
        vector::prefetch(&self.tissues);
        vector::prefetch(&self.statistics);
        self.tissues
            .iter()
            .for_each(|state| state.matrix.prefetch());
    }

    /// Restores the genes' initial state, for a new chain.
    pub(crate) fn reset_state(&mut self, priors: &ValidatedPriors) {
        self.tissues.iter_mut().for_each(TissueState::reset_state);
        self.phase_prior = PhasePrior::new(priors, self.phase_prior.is_hierarchical);
    }

    /// Recomputes the sufficient statistics at `phases`, and adds `rotation`, in radians, to
    /// every gene's phase and canonical phase.
    pub(crate) fn set_sample_phases(&mut self, phases: &SamplePhases, rotation: f64) {
        let rotation = rotation.sin_cos();
        vector::dispatch(
            #[inline(always)]
            || {
                for (state, statistics) in self.tissues.iter_mut().zip(&mut self.statistics) {
                    state.rhythms.coefficients.rotate(rotation);
                    *statistics =
                        CosinorStatistics::new(&state.matrix, &phases.tissues[state.tissue]);
                }
                if self.phase_prior.is_hierarchical {
                    self.phase_prior.direction.rotate(rotation);
                }
            },
        );
    }

    /// Fits the proposals to the current sample phases.
    pub(crate) fn adapt_proposals(&mut self, priors: &ValidatedPriors) {
        for (state, statistics) in self.tissues.iter_mut().zip(&self.statistics) {
            state.adapt_proposal(statistics, priors);
        }
    }

    /// See [`TissueState::offset_underflowing_log_odds`].
    pub(crate) fn offset_underflowing_log_odds(&mut self, priors: &ValidatedPriors) {
        for (state, statistics) in self.tissues.iter_mut().zip(&self.statistics) {
            state.offset_underflowing_log_odds(statistics, priors);
        }
    }

    /// Updates each tissue's parameters given the canonical phases.
    pub(crate) fn update_rhythms(&mut self, priors: &ValidatedPriors) {
        for (state, statistics) in self.tissues.iter_mut().zip(&self.statistics) {
            state.update_parameters(statistics, &self.phase_prior, priors, &mut self.generator);
        }
    }

    /// With several tissues, updates the canonical phases given each tissue's parameters.
    pub(crate) fn update_canonical_phases(&mut self, priors: &ValidatedPriors) {
        if self.phase_prior.is_hierarchical {
            update_canonical_phases(
                &mut self.phase_prior,
                &mut self.tissues,
                priors,
                &mut self.generator,
            );
        }
    }

    /// Adds the genes' terms in the conditionals of the sample phases and of the common rotation.
    pub(crate) fn accumulate_phase_terms(
        &self,
        output: &mut PhaseNaturalParameters,
        priors: &ValidatedPriors,
    ) {
        for state in &self.tissues {
            state.accumulate_phase_terms(&mut output.tissues[state.tissue]);
        }
        // Only a prior centred on the constant θ₀ changes under the rotation.
        let (phasors, weights, prior_weight) = match &self.tissues[..] {
            _ if self.phase_prior.is_hierarchical => (
                &self.phase_prior.direction,
                &self.phase_prior.concentration,
                priors.parameters.canonical_resultant,
            ),
            [state] => (
                &state.rhythms.coefficients,
                &state.indicator,
                priors.parameters.peak_concentration,
            ),
            _ => return,
        };
        let cos = prior_weight * vector::dot(&phasors.cos[..self.gene_count], weights);
        let sin = prior_weight * vector::dot(&phasors.sin[..self.gene_count], weights);
        output.rotation_cos += cos * priors.peak_cos + sin * priors.peak_sin;
        output.rotation_sin += cos * priors.peak_sin - sin * priors.peak_cos;
    }
}
