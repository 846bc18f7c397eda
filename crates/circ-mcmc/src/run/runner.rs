//! The driver that runs independent chains of a kernel.

use super::progress::{Monitor, Stage};
use super::schedule::Schedule;
use crate::error::Error;
use crate::kernel::Kernel;
use crate::parallel;
use crate::rng::{Stream, stream};
use crate::summary::draws::{Draws, Parameter};

/// Each report takes a lock, so a chain reports its progress at most this many times.
const MAX_PROGRESS_REPORTS: usize = 200;

/// Runs chains in parallel. Each chain has a separate random number stream, so the result does
/// not depend on the number of threads. The [crate documentation](crate) has an example.
#[derive(Clone, Debug)]
#[must_use]
pub struct Runner {
    schedule: Schedule,
    monitor: Monitor,
    stage_name: &'static str,
}

impl Runner {
    /// Creates a runner that does not report progress.
    pub fn new(schedule: Schedule) -> Self {
        Self {
            schedule,
            monitor: Monitor::default(),
            stage_name: "sampling",
        }
    }

    /// Reports progress to `monitor` under `stage_name`, and stops if `monitor` is cancelled.
    pub fn monitor(self, monitor: Monitor, stage_name: &'static str) -> Self {
        Self {
            monitor,
            stage_name,
            ..self
        }
    }

    /// Runs the chains and stores every retained draw of `parameters`.
    ///
    /// `initialise_chain` returns a chain's initial state and its kernel. `record_state` writes a
    /// state's value of each parameter to a row, in the order of `parameters`.
    ///
    /// # Errors
    ///
    /// The same as [`summarise`](Self::summarise).
    pub fn draws<S, K: Kernel<S>>(
        &self,
        parameters: Vec<Parameter>,
        initialise_chain: impl Fn(&mut Stream) -> Result<(S, K), Error> + Sync,
        record_state: impl Fn(&S, &mut [f64]) + Sync,
    ) -> Result<Draws, Error> {
        let column_count = parameters.len();
        let append_row = |values: &mut Vec<f64>, state: &S| {
            let row_start = values.len();
            values.resize(row_start + column_count, f64::NAN);
            record_state(state, &mut values[row_start..]);
        };
        let chains = self.summarise(initialise_chain, Vec::new, append_row)?;
        Draws::from_chains(parameters, &chains)
    }

    /// Runs the chains and returns one summary of each, such as a [`Running`](crate::Running).
    ///
    /// `create_summary` returns an empty summary, and `update_summary` is called with each retained
    /// state.
    ///
    /// # Errors
    ///
    /// Returns an error if the schedule is invalid, `initialise_chain` or the kernel fails, or
    /// the run is cancelled.
    pub fn summarise<S, K: Kernel<S>, T: Send>(
        &self,
        initialise_chain: impl Fn(&mut Stream) -> Result<(S, K), Error> + Sync,
        create_summary: impl Fn() -> T + Sync,
        update_summary: impl Fn(&mut T, &S) + Sync,
    ) -> Result<Vec<T>, Error> {
        let stage = self.start_stage()?;
        parallel::try_map(0..self.schedule.chains, |chain_index| {
            let mut rng = stream(self.schedule.seed, chain_index as u64);
            let (mut state, kernel) = initialise_chain(&mut rng)?;
            let mut summary = create_summary();
            self.run_chain(&stage, &mut state, kernel, &mut rng, |state| {
                update_summary(&mut summary, state);
            })?;
            Ok(summary)
        })
    }

    /// Like [`summarise`](Self::summarise), but runs the chains one after another on one `state`.
    /// Use it if the state is too large to copy for each chain and the kernel is itself parallel.
    ///
    /// `initialise_chain` receives a chain's index, overwrites `state`, and returns the kernel.
    ///
    /// # Errors
    ///
    /// The same as [`summarise`](Self::summarise).
    pub fn summarise_sequentially<S, K: Kernel<S>, T>(
        &self,
        state: &mut S,
        mut initialise_chain: impl FnMut(usize, &mut S, &mut Stream) -> Result<K, Error>,
        create_summary: impl Fn() -> T,
        update_summary: impl Fn(&mut T, &S),
    ) -> Result<Vec<T>, Error> {
        let stage = self.start_stage()?;
        (0..self.schedule.chains)
            .map(|chain_index| {
                let mut rng = stream(self.schedule.seed, chain_index as u64);
                let kernel = initialise_chain(chain_index, state, &mut rng)?;
                let mut summary = create_summary();
                self.run_chain(&stage, state, kernel, &mut rng, |state| {
                    update_summary(&mut summary, state);
                })?;
                Ok(summary)
            })
            .collect()
    }

    /// Validates the schedule and starts a progress stage that counts all chains' iterations.
    fn start_stage(&self) -> Result<Stage<'_>, Error> {
        let schedule = self.schedule.validate()?;
        let total_iterations = schedule.chains.saturating_mul(schedule.iterations);
        Ok(self.monitor.stage(self.stage_name, total_iterations))
    }

    /// Runs one chain, and calls `record_state` with each retained state.
    #[inline]
    fn run_chain<S>(
        &self,
        stage: &Stage<'_>,
        state: &mut S,
        mut kernel: impl Kernel<S>,
        rng: &mut Stream,
        mut record_state: impl FnMut(&S),
    ) -> Result<(), Error> {
        let schedule = self.schedule;
        let batch_size = schedule.iterations.div_ceil(MAX_PROGRESS_REPORTS);
        let mut next_retained = schedule.warm_up;
        for batch_start in (0..schedule.iterations).step_by(batch_size) {
            let batch_end = schedule.iterations.min(batch_start + batch_size);
            for _ in batch_start..batch_end.min(schedule.warm_up) {
                self.monitor.check()?;
                kernel.warm_up(state, rng)?;
            }
            for iteration in batch_start.max(schedule.warm_up)..batch_end {
                self.monitor.check()?;
                kernel.step(state, rng)?;
                if iteration == next_retained {
                    record_state(state);
                    next_retained = next_retained.saturating_add(schedule.thinning);
                }
            }
            stage.advance(batch_end - batch_start)?;
        }
        Ok(())
    }
}
