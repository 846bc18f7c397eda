//! The Gibbs sweep over the subjects' deviations and the genes that inform time.
//!
//! A sweep draws the deviations given the genes, adds a common rotation to all phases, and
//! updates the genes given the deviations. The last step runs in parallel over blocks of genes,
//! and also sums the terms that the next draw of the deviations needs.

use circ_dist::VonMises;
use circ_dist::vector::wrap;
use circ_mcmc::kernel::Kernel;
use circ_mcmc::parallel::{ChunkLimits, Chunked};
use circ_mcmc::{Error, Stream};
use rand::RngExt;

use super::block_sampler::{BlockSampler, DrawRecorder, SweepKind};
use super::deviations::{DeviationConditionals, PhaseNaturalParameters};
use crate::phase::SampleIndex;
use crate::published::constants::{
    INITIAL_DEVIATION_SCALES, MAX_BLOCK_GROUPS, MIN_DISPERSION_RATIO, MIN_INITIAL_CONCENTRATION,
};
use crate::published::data::SamplePhases;
use crate::published::priors::ValidatedPriors;

/// The deviations and the genes that inform time.
pub(crate) struct JointState<R> {
    /// The workspace of each chunk has the phase terms of its genes' current parameters.
    pub(super) samplers: Chunked<BlockSampler<R>, PhaseNaturalParameters>,
    /// In radians, for each subject.
    pub(super) deviations: Vec<f64>,
}

impl<R: DrawRecorder> JointState<R> {
    /// The state with the genes of `samplers` and every deviation at 0.
    pub(crate) fn new(
        samplers: Vec<BlockSampler<R>>,
        samples: &SampleIndex,
        priors: &ValidatedPriors,
    ) -> Self {
        let limits = ChunkLimits {
            max_chunk_count: MAX_BLOCK_GROUPS,
            min_chunk_size: 1,
        };
        let mut samplers = Chunked::new(samplers, limits, || PhaseNaturalParameters::new(samples));
        samplers.for_each_chunk(|samplers, phase_terms| {
            for sampler in samplers {
                sampler.block.accumulate_phase_terms(phase_terms, priors);
            }
        });
        Self {
            samplers,
            deviations: vec![0.0; samples.subjects.len()],
        }
    }

    pub(crate) fn deviations(&self) -> &[f64] {
        &self.deviations
    }

    pub(crate) fn into_samplers(self) -> Vec<BlockSampler<R>> {
        self.samplers.into_items()
    }
}

/// The lower bound on the dispersion of the sample phases when all genes inform time.
pub(crate) fn compute_min_dispersion(samples: &SampleIndex) -> f64 {
    MIN_DISPERSION_RATIO * SamplePhases::from_recorded(samples).compute_dispersion()
}

/// The kernel of one chain over a [`JointState`].
pub(crate) struct JointKernel<'a> {
    samples: &'a SampleIndex,
    priors: &'a ValidatedPriors,
    /// If present, the posterior is truncated to sample phases with at least this dispersion.
    min_dispersion: Option<f64>,
    warm_up_count: usize,
    warm_up_index: usize,
    // Workspaces, so that a sweep does not allocate.
    conditionals: DeviationConditionals<'a>,
    proposed_deviations: Vec<f64>,
    phases: SamplePhases,
}

impl<'a> JointKernel<'a> {
    /// `warm_up_count` is the number of times that [`Kernel::warm_up`] will be called.
    pub(crate) fn new(
        samples: &'a SampleIndex,
        priors: &'a ValidatedPriors,
        min_dispersion: Option<f64>,
        warm_up_count: usize,
    ) -> Self {
        Self {
            samples,
            priors,
            min_dispersion,
            warm_up_count,
            warm_up_index: 0,
            conditionals: DeviationConditionals::new(samples, priors),
            proposed_deviations: vec![0.0; samples.subjects.len()],
            phases: SamplePhases::from_recorded(samples),
        }
    }

    /// Overwrites `state` with a random initial state: deviations from their prior, which is
    /// overdispersed relative to the posterior, and then one update of the genes given those.
    pub(crate) fn initialise_chain<R: DrawRecorder>(
        &mut self,
        state: &mut JointState<R>,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let subjects = &self.samples.subjects;
        for (deviation, subject) in state.deviations.iter_mut().zip(subjects) {
            let mut concentration = self.priors.get_deviation_concentration(subject);
            if subject.is_timed {
                concentration = concentration.max(MIN_INITIAL_CONCENTRATION);
            }
            *deviation = rng.sample(VonMises::new(0.0, concentration)?);
        }
        // The last scale gives the recorded times, which are always in the support.
        for scale in INITIAL_DEVIATION_SCALES {
            for (proposed, deviation) in self.proposed_deviations.iter_mut().zip(&state.deviations)
            {
                *proposed = scale * deviation;
            }
            if self.is_proposal_in_support() {
                break;
            }
        }
        state.deviations.copy_from_slice(&self.proposed_deviations);
        for sampler in state.samplers.items_mut() {
            sampler.block.reset_state(self.priors);
        }
        self.warm_up_index = 0;
        self.update_genes(
            state,
            0.0,
            SweepKind::from_warm_up_index(0, self.warm_up_count),
        );
        Ok(())
    }

    fn is_proposal_in_support(&mut self) -> bool {
        self.min_dispersion.is_none_or(|min_dispersion| {
            self.phases
                .set_deviations(self.samples, &self.proposed_deviations);
            self.phases.compute_dispersion() >= min_dispersion
        })
    }

    fn run_sweep<R: DrawRecorder>(
        &mut self,
        state: &mut JointState<R>,
        kind: SweepKind,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        self.conditionals
            .set_phase_terms(state.samplers.workspaces());
        // A Metropolis-Hastings step that proposes from the untruncated conditional accepts
        // exactly the proposals in the support.
        self.conditionals
            .sample_deviations(&mut self.proposed_deviations, rng)?;
        if self.is_proposal_in_support() {
            state.deviations.copy_from_slice(&self.proposed_deviations);
        }
        // The rotation preserves the dispersion. It must also follow a rejection: the acceptance
        // probability depends on the genes' phases, so skipping it would bias them.
        let rotation = self.conditionals.sample_rotation(&state.deviations, rng)?;
        for deviation in &mut state.deviations {
            *deviation = wrap(*deviation + rotation);
        }
        self.update_genes(state, rotation, kind);
        Ok(())
    }

    /// Adds `rotation` to the genes' phases, and updates the genes given the deviations.
    fn update_genes<R: DrawRecorder>(
        &mut self,
        state: &mut JointState<R>,
        rotation: f64,
        kind: SweepKind,
    ) {
        self.phases.set_deviations(self.samples, &state.deviations);
        let (phases, priors) = (&self.phases, self.priors);
        state.samplers.for_each_chunk(|samplers, phase_terms| {
            phase_terms.clear();
            for sampler in samplers {
                sampler.prefetch();
                sampler.block.set_sample_phases(phases, rotation);
                sampler.update_genes(kind, priors);
                sampler.block.accumulate_phase_terms(phase_terms, priors);
            }
        });
    }
}

impl<R: DrawRecorder> Kernel<JointState<R>> for JointKernel<'_> {
    fn step(&mut self, state: &mut JointState<R>, rng: &mut Stream) -> Result<(), Error> {
        self.run_sweep(state, SweepKind::Retained, rng)
    }

    fn warm_up(&mut self, state: &mut JointState<R>, rng: &mut Stream) -> Result<(), Error> {
        self.warm_up_index += 1;
        let kind = SweepKind::from_warm_up_index(self.warm_up_index, self.warm_up_count);
        self.run_sweep(state, kind, rng)
    }
}
