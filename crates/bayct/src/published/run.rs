//! The two stages of a fit: joint chains over the deviations and the genes that inform time,
//! then every other gene conditionally on those chains' draws (a cut posterior).

use circ_mcmc::kernel::{self, Kernel};
use circ_mcmc::{Error, Runner, Schedule, Stage, derive_seed, parallel, stream};

use super::constants::MAX_CONDITIONAL_WARM_UP;
use super::context::FitContext;
use super::kernel::{
    BlockSampler, ConditionalKernel, DeviationDraws, GeneBlock, JointKernel, JointState,
    compute_min_dispersion,
};
use super::lanes::LANE_COUNT;
use super::summary::{BlockEstimates, BlockRecorder, TissueTotals};
use crate::settings::TimeSource;

/// The index from which the blocks' seed is derived. No chain has this index.
const BLOCK_SEED_INDEX: u64 = u64::MAX;

/// Sweeps of a single block between progress reports, each of which takes a lock.
const BLOCK_REPORT_INTERVAL: usize = 50;

/// The outcome of the joint stage.
#[derive(Default)]
pub(super) struct JointSamples {
    pub blocks: Vec<BlockEstimates>,
    /// For each chain, a row-major matrix of the retained draws by subjects.
    pub deviation_chains: Vec<Vec<f64>>,
}

/// Samples `genes` and the deviations jointly.
pub(super) fn sample_jointly(
    context: &FitContext<'_>,
    genes: &[usize],
    totals: &TissueTotals,
) -> Result<JointSamples, Error> {
    let (settings, samples, priors) = (context.settings, &context.samples, &context.priors);
    let schedule = settings.schedule;
    let samplers = parallel::map(genes.chunks(LANE_COUNT), |genes| {
        build_sampler(context, genes, totals)
    });
    let mut state = JointState::new(samplers, samples, priors);
    let min_dispersion =
        (settings.time_source == TimeSource::AllGenes).then(|| compute_min_dispersion(samples));
    // The threads work on different blocks of one chain. Concurrent chains would each need a copy
    // of the genes' parameters and histograms, which take most of the memory.
    let runner = Runner::new(schedule).monitor(settings.monitor.clone(), "sampling times");
    let deviation_chains = runner.summarise_sequentially(
        &mut state,
        |_, state, rng| {
            let mut kernel = JointKernel::new(samples, priors, min_dispersion, schedule.warm_up);
            kernel.initialise_chain(state, rng)?;
            Ok(kernel)
        },
        Vec::new,
        |draws, state| draws.extend_from_slice(state.deviations()),
    )?;
    let blocks = parallel::map(state.into_samplers(), |sampler| {
        sampler.recorder.into_estimates(&sampler.block)
    });
    Ok(JointSamples {
        blocks,
        deviation_chains,
    })
}

/// Samples `genes` with one sweep at each draw in `deviation_chains` or, if that is empty, at
/// the recorded times. Each block runs all its chains while it is in the cache.
pub(super) fn sample_conditionally(
    context: &FitContext<'_>,
    genes: &[usize],
    deviation_chains: &[Vec<f64>],
    totals: &TissueTotals,
) -> Result<Vec<BlockEstimates>, Error> {
    let (settings, samples, priors) = (context.settings, &context.samples, &context.priors);
    let warm_up = settings.schedule.warm_up.min(MAX_CONDITIONAL_WARM_UP);
    let schedule = Schedule {
        iterations: warm_up + settings.schedule.kept(),
        warm_up,
        ..settings.schedule
    };
    let draws: Vec<DeviationDraws<'_>> = (deviation_chains.iter())
        .map(|values| DeviationDraws::new(values, samples.subjects.len()))
        .collect();
    let blocks = genes.chunks(LANE_COUNT);
    let report_count =
        blocks.len() * schedule.chains * schedule.iterations.div_ceil(BLOCK_REPORT_INTERVAL);
    let stage = settings.monitor.stage("sampling genes", report_count);
    parallel::try_map(blocks, |genes| {
        settings.monitor.check()?;
        let mut sampler = build_sampler(context, genes, totals);
        Runner::new(schedule).summarise_sequentially(
            &mut sampler,
            |chain, sampler, _| {
                let kernel = ConditionalKernel::initialise_chain(
                    sampler,
                    samples,
                    priors,
                    draws.get(chain),
                    warm_up,
                );
                Ok(kernel.then(build_progress_kernel(&stage, BLOCK_REPORT_INTERVAL)))
            },
            || (),
            |(), _| (),
        )?;
        Ok(sampler.recorder.into_estimates(&sampler.block))
    })
}

/// Builds the block of `genes`. Its random number stream is indexed by its first gene.
fn build_sampler<'a>(
    context: &'a FitContext<'a>,
    genes: &'a [usize],
    totals: &'a TissueTotals,
) -> BlockSampler<BlockRecorder<'a>> {
    let rows: Vec<Vec<Option<&[f64]>>> = (context.study.tissues.iter().enumerate())
        .map(|(index, tissue)| {
            (genes.iter())
                .map(|&gene| {
                    Some(
                        tissue
                            .expression()
                            .row(context.find_fitted_row(index, gene)?),
                    )
                })
                .collect()
        })
        .collect();
    let seed = derive_seed(context.settings.schedule.seed, BLOCK_SEED_INDEX);
    let mut rng = stream(seed, genes[0] as u64);
    let block = GeneBlock::new(&rows, &context.samples, &context.priors, &mut rng);
    let recorder = BlockRecorder::new(context, genes, &block, totals);
    BlockSampler::new(block, recorder)
}

/// An identity kernel that advances `stage` once in `interval` sweeps, and fails on cancellation.
/// One stage spans many runs, so it cannot be the runner's.
fn build_progress_kernel<S>(stage: &Stage<'_>, interval: usize) -> impl Kernel<S> {
    let mut sweep_count = 0_usize;
    kernel::from_fn(move |_, _| {
        if sweep_count.is_multiple_of(interval) {
            stage.advance(1)?;
        }
        sweep_count += 1;
        Ok(())
    })
}
