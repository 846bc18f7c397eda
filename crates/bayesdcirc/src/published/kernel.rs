//! One sweep: each gene's residual variances, then all hyperparameters by Metropolis-Hastings.
//!
//! The hyperparameter proposal is either an independent draw from a mixture over the posterior
//! modes or a random-walk step.

use circ_mcmc::kernel::Kernel;
use circ_mcmc::parallel::{ChunkLimits, Chunked};
use circ_mcmc::{Error, Stream, metropolis};
use rand::RngExt;

use super::gene_block::GeneBlock;
use super::hyperparameters::{Hyperpriors, Point};
use super::mode_proposal::ModeProposal;

/// The probability of a random-walk proposal, which works even if the mode approximations are
/// poor (empirical).
const RANDOM_WALK_PROBABILITY: f64 = 0.2;
/// The random walk's standard deviation relative to a mode's. It is near 2.38 / √dimension,
/// the optimum for a normal target.
const RANDOM_WALK_SCALE: f64 = 0.8;
/// The proposals adapt after this many warm-up sweeps, and after each doubling of that number.
const FIRST_ADAPTATION: usize = 200;
/// Adaptation ends after this many warm-up sweeps, which bounds the stored history.
const LAST_ADAPTATION: usize = 64 * FIRST_ADAPTATION;
/// A mode's proposal adapts only if at least this many points belong to it.
const MIN_ADAPTATION_POINT_COUNT: usize = 50;
/// The partition of the blocks into parallel tasks. It does not depend on the number of threads,
/// so neither does the order of summation.
const CHUNK_LIMITS: ChunkLimits = ChunkLimits {
    max_chunk_count: 16,
    min_chunk_size: 4,
};

/// The log likelihood of one task's blocks, at the current and at the proposed hyperparameters.
#[derive(Default)]
struct LnLikelihoods {
    current: f64,
    proposed: f64,
}

pub(super) struct State {
    pub point: Point,
    blocks: Chunked<GeneBlock, LnLikelihoods>,
    /// Whether the last proposal was accepted. The blocks apply it at the start of the next
    /// sweep, which saves a parallel pass.
    has_pending_acceptance: bool,
}

impl State {
    pub(super) fn new(
        point: Point,
        blocks: &[GeneBlock],
        hyperpriors: &Hyperpriors,
        rng: &mut Stream,
    ) -> Self {
        let mut blocks = blocks.to_vec();
        let hyperparameters = hyperpriors.to_hyperparameters(&point);
        for block in &mut blocks {
            block.reseed(rng);
            block.evaluate_proposal(&hyperparameters);
        }
        Self {
            point,
            blocks: Chunked::new(blocks, CHUNK_LIMITS, LnLikelihoods::default),
            has_pending_acceptance: true,
        }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &GeneBlock> {
        self.blocks.items().iter()
    }
}

pub(super) struct SweepKernel<'a> {
    hyperpriors: &'a Hyperpriors,
    modes: Vec<ModeProposal>,
    warm_up_points: Vec<Point>,
}

impl<'a> SweepKernel<'a> {
    pub(super) fn new(hyperpriors: &'a Hyperpriors, modes: Vec<ModeProposal>) -> Self {
        Self {
            hyperpriors,
            modes,
            warm_up_points: Vec::new(),
        }
    }

    /// The unnormalised log density of the independence proposal, an equal mixture of the modes.
    fn compute_ln_proposal_density(&self, point: &Point) -> f64 {
        let density: f64 = self.modes.iter().map(|mode| mode.ln_pdf(point).exp()).sum();
        density.max(f64::MIN_POSITIVE).ln()
    }

    fn run_sweep(
        &self,
        state: &mut State,
        is_retained: bool,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let mode = &self.modes[rng.random_range(0..self.modes.len())];
        let is_random_walk = rng.random_bool(RANDOM_WALK_PROBABILITY);
        let proposal = if is_random_walk {
            &state.point + RANDOM_WALK_SCALE * mode.sample_step(rng)
        } else {
            mode.sample_point(rng)
        };
        let current = self.hyperpriors.to_hyperparameters(&state.point);
        let proposed = self.hyperpriors.to_hyperparameters(&proposal);
        state.blocks.for_each_chunk(|blocks, sums| {
            *sums = LnLikelihoods::default();
            for block in blocks {
                if state.has_pending_acceptance {
                    block.accept_proposal();
                }
                sums.current += block.update_variances(&current);
                if is_retained {
                    block.accumulate_probabilities();
                }
                sums.proposed += block.evaluate_proposal(&proposed);
            }
        });

        let compute_ln_weight = |point: &Point, select: fn(&LnLikelihoods) -> f64| {
            let ln_likelihood: f64 = state.blocks.workspaces().map(select).sum();
            // The random walk is symmetric, so its density cancels.
            let ln_proposal = if is_random_walk {
                0.0
            } else {
                self.compute_ln_proposal_density(point)
            };
            ln_likelihood + self.hyperpriors.ln_pdf(point) - ln_proposal
        };
        let current_ln_weight = compute_ln_weight(&state.point, |sums| sums.current);
        // `max` maps NaN to −∞, which rejects a proposal so extreme that its density overflows.
        let proposed_ln_weight =
            compute_ln_weight(&proposal, |sums| sums.proposed).max(f64::NEG_INFINITY);
        state.has_pending_acceptance =
            metropolis::accept(rng, proposed_ln_weight - current_ln_weight)?;
        if state.has_pending_acceptance {
            state.point = proposal;
        }
        Ok(())
    }

    /// Assigns each point in the second half of the warm-up so far to the mode with the highest
    /// density there, and fits each mode's proposal to its points.
    fn adapt_proposals(&mut self) {
        let mut points_by_mode = vec![Vec::new(); self.modes.len()];
        for point in &self.warm_up_points[self.warm_up_points.len() / 2..] {
            let ln_densities = self.modes.iter().map(|mode| mode.ln_pdf(point)).enumerate();
            if let Some((index, _)) = ln_densities.max_by(|a, b| a.1.total_cmp(&b.1)) {
                points_by_mode[index].push(point.clone());
            }
        }
        for (mode, points) in self.modes.iter_mut().zip(&points_by_mode) {
            if points.len() >= MIN_ADAPTATION_POINT_COUNT {
                mode.adapt_to(points);
            }
        }
    }
}

impl Kernel<State> for SweepKernel<'_> {
    fn step(&mut self, state: &mut State, rng: &mut Stream) -> Result<(), Error> {
        self.run_sweep(state, true, rng)
    }

    fn warm_up(&mut self, state: &mut State, rng: &mut Stream) -> Result<(), Error> {
        self.run_sweep(state, false, rng)?;
        if self.warm_up_points.len() < LAST_ADAPTATION {
            self.warm_up_points.push(state.point.clone());
            let count = self.warm_up_points.len();
            if count.is_multiple_of(FIRST_ADAPTATION)
                && (count / FIRST_ADAPTATION).is_power_of_two()
            {
                self.adapt_proposals();
            }
        }
        Ok(())
    }
}
