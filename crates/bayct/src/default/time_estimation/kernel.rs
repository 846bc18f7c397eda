//! The MCMC kernel of time estimation: a partially collapsed Gibbs sweep that alternates between
//! the genes' parameters and the samples' phases.

use std::ops::Range;

use circ_mcmc::kernel::Kernel;
use circ_mcmc::metropolis::{self, StepSize};
use circ_mcmc::{Error, Stream};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::deviation_kernels::sample_phase_state;
use super::phase_state::PhaseState;
use crate::default::constants::{
    INITIAL_WARP_STEP_SIZE, WARP_ACCEPTANCE_RATE, WARP_HARMONICS, WARP_INTERVAL,
};
use crate::phase::FourierSeries;

/// A model of one tissue's genes that provides the likelihood of its samples' phases.
pub(super) trait PhaseLikelihood {
    /// Samples any factors that [`compute_ln_likelihoods`](Self::compute_ln_likelihoods) integrates
    /// out. All `phases` have been rotated by `pending_rotation` since that call.
    fn sample_latent_factors(
        &mut self,
        _phases: &[f64],
        _pending_rotation: f64,
        _rng: &mut Stream,
    ) {
    }

    /// The log likelihood of `phases` with the genes' coefficients integrated out, or `None` if the
    /// model does not provide it.
    fn compute_ln_marginal_likelihood(&mut self, _phases: &[f64]) -> Result<Option<f64>, Error> {
        Ok(None)
    }

    /// Samples the genes' parameters given `phases`. The new coefficients must not depend on the
    /// previous ones, which the rotation and warp moves invalidate.
    fn sample_parameters(&mut self, phases: &[f64], rng: &mut Stream) -> Result<(), Error>;

    /// Writes the log likelihood of each sample's phase, from all genes outside `excluded_fold`.
    fn compute_ln_likelihoods(&self, excluded_fold: Option<usize>, output: &mut [FourierSeries]);
}

pub(super) struct TissueModel<L> {
    /// The indices of the tissue's samples.
    pub samples: Range<usize>,
    pub likelihood: L,
}

pub(super) struct ChainState<'a, L> {
    pub phase_state: PhaseState<'a>,
    /// One for each informative tissue.
    pub tissue_models: Vec<TissueModel<L>>,
    /// The angle by which all phases have been rotated since the genes' coefficients were sampled.
    pub pending_rotation: f64,
}

impl<L: PhaseLikelihood> ChainState<'_, L> {
    /// The log posterior of the deviations with the genes' coefficients integrated out, if the
    /// model provides it.
    fn compute_ln_marginal_posterior(&mut self) -> Result<Option<f64>, Error> {
        let phases = &self.phase_state.phases;
        let ln_likelihood: Result<Option<f64>, Error> = (self.tissue_models.iter_mut())
            .map(
                |TissueModel {
                     samples,
                     likelihood,
                 }| {
                    likelihood.compute_ln_marginal_likelihood(&phases[samples.clone()])
                },
            )
            .sum();
        Ok(ln_likelihood?.map(|total| total + self.phase_state.compute_ln_prior(0.0)))
    }
}

pub(super) struct PhaseKernel {
    /// By sample; zero in a tissue that is not informative.
    ln_likelihoods: Vec<FourierSeries>,
    /// The number of initial sweeps in which the latent factors stay at zero and the outlier
    /// components are constrained. They must all be part of the warm-up.
    constrained_sweep_count: usize,
    completed_sweep_count: usize,
    /// For the first and the second harmonic.
    warp_step_sizes: [StepSize; 2],
}

impl PhaseKernel {
    pub(super) fn new(sample_count: usize, constrained_sweep_count: usize) -> Result<Self, Error> {
        Ok(Self {
            ln_likelihoods: vec![FourierSeries::ZERO; sample_count],
            constrained_sweep_count,
            completed_sweep_count: 0,
            warp_step_sizes: [StepSize::new(INITIAL_WARP_STEP_SIZE, WARP_ACCEPTANCE_RATE)?; 2],
        })
    }

    /// Warp move: a random-walk Metropolis step that adds a sinusoid of the recorded phase to the
    /// deviations. The genes' harmonics can nearly compensate for such a change, so the chain
    /// mixes slowly in this direction unless they are integrated out.
    fn sample_warp(
        &mut self,
        state: &mut ChainState<'_, impl PhaseLikelihood>,
        is_adapting: bool,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let Some(mut ln_current) = state.compute_ln_marginal_posterior()? else {
            return Ok(());
        };
        for harmonic in WARP_HARMONICS {
            let step_size = &mut self.warp_step_sizes[harmonic];
            let mut warp = FourierSeries::ZERO;
            warp.coefficients[2 * harmonic..][..2]
                .fill_with(|| step_size.get() * rng.sample::<f64, _>(StandardNormal));
            state.phase_state.apply_warp(&warp, 1.0);
            let ln_proposed = state.compute_ln_marginal_posterior()?.unwrap_or(ln_current);
            let is_accepted = metropolis::accept(rng, ln_proposed - ln_current)?;
            if is_accepted {
                ln_current = ln_proposed;
            } else {
                state.phase_state.apply_warp(&warp, -1.0);
            }
            if is_adapting {
                step_size.adapt(is_accepted);
            }
        }
        Ok(())
    }

    fn run_sweep(
        &mut self,
        state: &mut ChainState<'_, impl PhaseLikelihood>,
        is_adapting: bool,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let is_constrained = self.completed_sweep_count < self.constrained_sweep_count;
        if !is_constrained {
            for TissueModel {
                samples,
                likelihood,
            } in &mut state.tissue_models
            {
                let phases = &state.phase_state.phases[samples.clone()];
                likelihood.sample_latent_factors(phases, state.pending_rotation, rng);
            }
            if self.completed_sweep_count.is_multiple_of(WARP_INTERVAL) {
                self.sample_warp(state, is_adapting, rng)?;
            }
        }
        for TissueModel {
            samples,
            likelihood,
        } in &mut state.tissue_models
        {
            likelihood.sample_parameters(&state.phase_state.phases[samples.clone()], rng)?;
            likelihood.compute_ln_likelihoods(None, &mut self.ln_likelihoods[samples.clone()]);
        }
        state.pending_rotation = sample_phase_state(
            &mut state.phase_state,
            &self.ln_likelihoods,
            is_constrained,
            rng,
        )?;
        self.completed_sweep_count += 1;
        Ok(())
    }
}

impl<L: PhaseLikelihood> Kernel<ChainState<'_, L>> for PhaseKernel {
    fn step(&mut self, state: &mut ChainState<'_, L>, rng: &mut Stream) -> Result<(), Error> {
        self.run_sweep(state, false, rng)
    }

    fn warm_up(&mut self, state: &mut ChainState<'_, L>, rng: &mut Stream) -> Result<(), Error> {
        self.run_sweep(state, true, rng)
    }
}
