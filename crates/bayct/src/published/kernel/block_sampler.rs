//! One sweep over a block of genes, with its adaptation and recording.

use circ_dist::vector;

use super::gene_block::GeneBlock;
use crate::published::constants::EARLY_ADAPTATION_DIVISOR;
use crate::published::priors::ValidatedPriors;

/// Receives a block's state at each retained draw.
///
/// The sweep calls it while the block is in the cache. Recording after the sweep would read
/// every block from memory a second time.
pub(crate) trait DrawRecorder: Send {
    fn record_draw(&mut self, block: &GeneBlock);
}

/// What a sweep does besides updating the genes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum SweepKind {
    /// Nothing else.
    WarmUp,
    /// Refits the proposals first.
    Adaptive,
    /// Refits the proposals for the last time, so that the later sweeps are a Markov chain.
    LastWarmUp,
    /// Records the draw.
    Retained,
}

impl SweepKind {
    /// The kind of warm-up sweep `index`, from 1 to `warm_up_count`. Index 0 is the sweep that
    /// initialises a chain.
    pub(super) fn from_warm_up_index(index: usize, warm_up_count: usize) -> Self {
        if index == warm_up_count {
            Self::LastWarmUp
        } else if index == 0 || index == warm_up_count / EARLY_ADAPTATION_DIVISOR {
            Self::Adaptive
        } else {
            Self::WarmUp
        }
    }
}

/// A block of genes and the recorder of its draws, which all chains share.
pub(crate) struct BlockSampler<R> {
    pub block: GeneBlock,
    pub recorder: R,
    /// The log odds are offset only once, because the recorder averages over all chains.
    has_log_odds_offsets: bool,
}

impl<R: DrawRecorder> BlockSampler<R> {
    pub(crate) fn new(block: GeneBlock, recorder: R) -> Self {
        Self {
            block,
            recorder,
            has_log_odds_offsets: false,
        }
    }

    /// Prefetches what a sweep reads, in address order rather than in order of use.
    pub(super) fn prefetch(&self) {
        vector::prefetch(std::slice::from_ref(self));
        self.block.prefetch();
    }

    /// Updates every gene at the block's current sample phases.
    pub(super) fn update_genes(&mut self, kind: SweepKind, priors: &ValidatedPriors) {
        if matches!(kind, SweepKind::Adaptive | SweepKind::LastWarmUp) {
            self.block.adapt_proposals(priors);
        }
        if kind == SweepKind::LastWarmUp && !self.has_log_odds_offsets {
            self.block.offset_underflowing_log_odds(priors);
            self.has_log_odds_offsets = true;
        }
        self.block.update_rhythms(priors);
        if kind == SweepKind::Retained {
            self.recorder.record_draw(&self.block);
        }
        self.block.update_canonical_phases(priors);
    }
}
