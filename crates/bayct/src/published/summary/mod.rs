//! Posterior summaries: streaming estimates for every gene, and stored draws of a few parameters.

mod accumulator;
mod recorder;
mod traces;

pub(super) use recorder::{BlockEstimates, BlockRecorder};
pub(super) use traces::{TissueTotals, Trace, build_deviation_traces, build_draws};
