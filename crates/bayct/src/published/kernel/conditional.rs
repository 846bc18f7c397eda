//! The sweep over one block of genes that do not inform time, given draws of the deviations.

use circ_dist::vector::wrap;
use circ_mcmc::kernel::Kernel;
use circ_mcmc::{Error, Stream};

use super::block_sampler::{BlockSampler, DrawRecorder, SweepKind};
use crate::phase::SampleIndex;
use crate::published::data::SamplePhases;
use crate::published::priors::ValidatedPriors;

/// One joint chain's retained draws of the deviations.
pub(crate) struct DeviationDraws<'a> {
    /// For each draw, the deviation of every subject.
    rows: Vec<&'a [f64]>,
    /// For each draw, the mean angle from the first draw. The genes' phases are rotated by its
    /// changes, so that they do not lag behind the times.
    origins: Vec<f64>,
}

impl<'a> DeviationDraws<'a> {
    /// `values` is a row-major matrix of at least one draw by `subject_count` subjects.
    pub(crate) fn new(values: &'a [f64], subject_count: usize) -> Self {
        let rows: Vec<&[f64]> = values.chunks_exact(subject_count).collect();
        let compute_origin = |row: &&[f64]| {
            let differences = (row.iter().zip(rows[0])).map(|(value, first)| wrap(value - first));
            differences.sum::<f64>() / subject_count as f64
        };
        let origins = rows.iter().map(compute_origin).collect();
        Self { rows, origins }
    }
}

/// The kernel of one chain over a block. Retained sweep k is conditional on draw k of the
/// deviations, and the warm-up runs backwards through the first draws.
pub(crate) struct ConditionalKernel<'a> {
    samples: &'a SampleIndex,
    priors: &'a ValidatedPriors,
    /// `None` to condition on the recorded times.
    draws: Option<&'a DeviationDraws<'a>>,
    warm_up_count: usize,
    /// The number of sweeps so far, including the initial one.
    sweep_count: usize,
    /// The origin of the draw on which the last sweep was conditional.
    origin: f64,
    phases: SamplePhases,
}

impl<'a> ConditionalKernel<'a> {
    /// Resets the genes of `sampler`, updates them once, and returns the kernel that continues
    /// the chain. `warm_up_count` is the number of times that [`Kernel::warm_up`] will be called.
    pub(crate) fn initialise_chain<R: DrawRecorder>(
        sampler: &mut BlockSampler<R>,
        samples: &'a SampleIndex,
        priors: &'a ValidatedPriors,
        draws: Option<&'a DeviationDraws<'a>>,
        warm_up_count: usize,
    ) -> Self {
        let mut kernel = Self {
            samples,
            priors,
            draws,
            warm_up_count,
            sweep_count: 0,
            origin: 0.0,
            phases: SamplePhases::from_recorded(samples),
        };
        sampler.block.reset_state(priors);
        kernel.run_sweep(sampler, SweepKind::from_warm_up_index(0, warm_up_count));
        kernel
    }

    fn run_sweep<R: DrawRecorder>(&mut self, sampler: &mut BlockSampler<R>, kind: SweepKind) {
        if let Some(draws) = self.draws {
            let draw = self.sweep_count.abs_diff(self.warm_up_count + 1) % draws.rows.len();
            self.phases.set_deviations(self.samples, draws.rows[draw]);
            sampler
                .block
                .set_sample_phases(&self.phases, draws.origins[draw] - self.origin);
            self.origin = draws.origins[draw];
        }
        sampler.update_genes(kind, self.priors);
        self.sweep_count += 1;
    }
}

/// The block draws from its own generator, so neither method uses the chain's stream.
impl<R: DrawRecorder> Kernel<BlockSampler<R>> for ConditionalKernel<'_> {
    fn step(&mut self, sampler: &mut BlockSampler<R>, _: &mut Stream) -> Result<(), Error> {
        self.run_sweep(sampler, SweepKind::Retained);
        Ok(())
    }

    fn warm_up(&mut self, sampler: &mut BlockSampler<R>, _: &mut Stream) -> Result<(), Error> {
        self.run_sweep(
            sampler,
            SweepKind::from_warm_up_index(self.sweep_count, self.warm_up_count),
        );
        Ok(())
    }
}
