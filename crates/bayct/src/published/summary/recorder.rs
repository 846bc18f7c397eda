//! Recording of one block's retained draws, and their conversion to estimates.

use super::accumulator::BlockAccumulator;
use super::traces::{GeneTraces, TissueTotals, Trace};
use crate::estimates::{CanonicalPhaseEstimate, RhythmEstimate};
use crate::published::constants::{MAX_INTERVAL_THINNING, MIN_INTERVAL_DRAWS};
use crate::published::context::FitContext;
use crate::published::kernel::{DrawRecorder, GeneBlock};

/// The summaries of one block's draws. The chains must be recorded one after another.
pub(crate) struct BlockRecorder<'a> {
    context: &'a FitContext<'a>,
    /// The study's index of the gene in each lane.
    genes: &'a [usize],
    totals: &'a TissueTotals,
    /// The number of draws so far, over all chains.
    draw_count: usize,
    /// One draw in this many enters the histograms.
    interval_thinning: usize,
    /// Created at the first draw, when the proposals locate the posterior.
    accumulator: Option<BlockAccumulator>,
    gene_traces: Vec<GeneTraces>,
}

/// The estimate for one row of one tissue's matrix.
pub(crate) struct RowEstimate {
    pub tissue: usize,
    pub row: usize,
    pub estimate: RhythmEstimate,
}

/// The posterior summaries of a block's genes.
#[derive(Default)]
pub(crate) struct BlockEstimates {
    pub rhythms: Vec<RowEstimate>,
    /// Each with the study's index of its gene.
    pub canonical_phases: Vec<(usize, CanonicalPhaseEstimate)>,
    pub traces: Vec<Trace>,
}

impl<'a> BlockRecorder<'a> {
    pub(crate) fn new(
        context: &'a FitContext<'a>,
        genes: &'a [usize],
        block: &GeneBlock,
        totals: &'a TissueTotals,
    ) -> Self {
        let (study, schedule) = (context.study, context.settings.schedule);
        let mut gene_traces = Vec::new();
        for (lane, &gene) in genes.iter().enumerate() {
            let gene_name = study.genes[gene];
            if !context.traced_genes.contains(gene_name) {
                continue;
            }
            for (state_index, state) in block.tissues.iter().enumerate() {
                if context.find_fitted_row(state.tissue, gene).is_some() {
                    let tissue_name = study.tissues[state.tissue].name();
                    gene_traces.push(GeneTraces::new(state_index, lane, gene_name, tissue_name));
                }
            }
        }
        Self {
            context,
            genes,
            totals,
            draw_count: 0,
            interval_thinning: (schedule.chains * schedule.kept() / MIN_INTERVAL_DRAWS)
                .clamp(1, MAX_INTERVAL_THINNING),
            accumulator: None,
            gene_traces,
        }
    }

    /// `block` is the one whose draws were recorded.
    pub(crate) fn into_estimates(self, block: &GeneBlock) -> BlockEstimates {
        let (context, mut estimates) = (self.context, BlockEstimates::default());
        let Some(accumulator) = &self.accumulator else {
            return estimates;
        };
        for (lane, &gene) in self.genes.iter().enumerate() {
            for (state_index, state) in block.tissues.iter().enumerate() {
                if let Some(row) = context.find_fitted_row(state.tissue, gene) {
                    estimates.rhythms.push(RowEstimate {
                        tissue: state.tissue,
                        row,
                        estimate: accumulator.estimate_rhythm(
                            block,
                            state_index,
                            lane,
                            &context.priors,
                        ),
                    });
                }
            }
            if let Some(phase) = accumulator.estimate_canonical_phase(lane) {
                estimates.canonical_phases.push((gene, phase));
            }
        }
        estimates.traces = (self.gene_traces.into_iter())
            .flat_map(GeneTraces::into_traces)
            .collect();
        estimates
    }
}

impl DrawRecorder for BlockRecorder<'_> {
    fn record_draw(&mut self, block: &GeneBlock) {
        self.accumulator
            .get_or_insert_with(|| BlockAccumulator::new(block, self.context.compute_origin_sd()))
            .add_draw(
                block,
                self.draw_count.is_multiple_of(self.interval_thinning),
            );
        for traces in &mut self.gene_traces {
            traces.add_draw(block);
        }
        self.totals.add_draw(self.draw_count, block);
        self.draw_count += 1;
    }
}
