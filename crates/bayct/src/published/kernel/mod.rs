//! The Markov transitions of the published sampler.
//!
//! [`JointKernel`] updates the deviations and the genes that inform time, and
//! [`ConditionalKernel`] updates one block of other genes at given deviations.

mod block_sampler;
mod canonical_phase;
mod conditional;
mod deviations;
mod gene_block;
mod joint;
mod likelihood;
mod phase_prior;
mod proposal;
#[cfg(test)]
mod tests;
mod tissue_state;

pub(super) use block_sampler::{BlockSampler, DrawRecorder};
pub(super) use conditional::{ConditionalKernel, DeviationDraws};
pub(super) use gene_block::GeneBlock;
pub(super) use joint::{JointKernel, JointState, compute_min_dispersion};
pub(super) use phase_prior::PhasePrior;
pub(super) use tissue_state::TissueState;
