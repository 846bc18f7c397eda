//! Running the chains of time estimation, with longer reruns until they converge.

use circ_mcmc::{Draws, Runner, Schedule, Stream};

use super::accumulator::{ChainAccumulator, collect_draws, summarise_chains};
use super::kernel::{ChainState, PhaseKernel, PhaseLikelihood, TissueModel};
use super::phase_state::PhaseState;
use super::sampling_design::SamplingDesign;
use crate::default::constants::{
    CONSTRAINED_SWEEP_DIVISOR, MAX_ITERATIONS, MAX_VALUE_UPDATES, RERUN_FACTOR,
};
use crate::default::phase_estimates::PhaseEstimates;
use crate::study_index::StudyIndex;
use crate::{BayCt, Error};

/// The posterior of the phases under one model of the genes.
pub(super) struct PhaseSampler<F> {
    pub design: SamplingDesign,
    /// The number of cross-fitting folds.
    pub fold_count: usize,
    /// The cost of one sweep, in units of one value of a clock gene.
    pub sweep_cost: f64,
    /// Initialises one chain's [`PhaseLikelihood`] for the tissue with the given index.
    pub build_likelihood: F,
}

impl<L: PhaseLikelihood, F: Fn(usize, &mut Stream) -> L + Sync> PhaseSampler<F> {
    /// Samples the posterior. If the reruns reach their limit without convergence, the last run is
    /// returned, and [`Fit::convergence`](crate::Fit::convergence) reports its diagnostics.
    pub(super) fn run(
        &self,
        settings: &BayCt,
        study: &StudyIndex<'_>,
    ) -> Result<(PhaseEstimates, Draws), Error> {
        let mut schedule = settings.schedule;
        loop {
            let chains = self.run_chains(settings, study, schedule)?;
            let draws = collect_draws(&self.design, &chains)?;
            let rerun = schedule.iterations(RERUN_FACTOR * schedule.iterations);
            let rerun_cost = (rerun.iterations * rerun.chains) as f64 * self.sweep_cost;
            let can_rerun = !settings.length_is_set
                && rerun.iterations <= MAX_ITERATIONS
                && rerun_cost <= MAX_VALUE_UPDATES;
            if !can_rerun || draws.convergence().is_adequate() {
                let phases = summarise_chains(&self.design, &chains, &draws, schedule);
                return Ok((phases, draws));
            }
            schedule = rerun;
        }
    }

    fn run_chains(
        &self,
        settings: &BayCt,
        study: &StudyIndex<'_>,
        schedule: Schedule,
    ) -> Result<Vec<ChainAccumulator>, circ_mcmc::Error> {
        let design = &self.design;
        let initialise_chain = |rng: &mut Stream| {
            let tissue_models = (0..study.tissues.len())
                .filter(|&tissue| design.is_informative[tissue])
                .map(|tissue| TissueModel {
                    samples: study.sample_ranges[tissue].clone(),
                    likelihood: (self.build_likelihood)(tissue, rng),
                })
                .collect();
            let state = ChainState {
                phase_state: PhaseState::new(design, rng),
                tissue_models,
                pending_rotation: 0.0,
            };
            let constrained_sweep_count = schedule.warm_up / CONSTRAINED_SWEEP_DIVISOR;
            Ok((
                state,
                PhaseKernel::new(study.samples.len(), constrained_sweep_count)?,
            ))
        };
        Runner::new(schedule)
            .monitor(settings.monitor.clone(), "sampling times")
            .summarise(
                initialise_chain,
                || ChainAccumulator::new(design, self.fold_count, schedule.kept()),
                |accumulator, state| accumulator.add_draw(state),
            )
    }
}
