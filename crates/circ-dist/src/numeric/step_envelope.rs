//! A piecewise-constant envelope for rejection sampling from a unimodal density.
//!
//! The constants affect the acceptance rate only. Draws are exact for any values.

use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::vector::{exp, to_open_unit_interval};

/// The last step on each side bounds the whole remaining tail, so the envelope
/// is valid when this limit is reached.
const MAX_STEPS_PER_SIDE: usize = 16;
/// A side ends when its tail bound has at most this fraction of the envelope's mass so far.
const TAIL_MASS_FRACTION: f64 = 0.1;
/// A step over which the log density decreases by less than this is nearly flat. Empirical.
const FLAT_LN_DENSITY_DROP: f64 = 0.2;
/// The ratio of successive widths after a nearly flat step.
const FLAT_GROWTH_FACTOR: f64 = 2.0;
/// The ratio of successive widths after any other step. Empirical.
const STEEP_GROWTH_FACTOR: f64 = 1.2;
/// Keeps the mass of an exponential tail finite where the log density is flat.
const MIN_DECAY_RATE: f64 = 1e-300;

/// An upper bound on a density beyond a point, equal to the density at that point.
pub(crate) enum TailBound {
    /// Constant up to the end of the support, `length` away.
    Uniform { length: f64 },
    /// The log density decreases at least at `rate`.
    Exponential { rate: f64 },
}

/// A unimodal density, as a function of the offset from its mode.
pub(crate) trait UnimodalDensity {
    /// The log density at `offset` minus the log density at the mode.
    fn ln_relative_density(&self, offset: f64) -> f64;
    /// A bound on the density beyond `offset`, in `direction` (±1).
    fn bound_tail(&self, offset: f64, direction: f64) -> TailBound;
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Step {
    /// The offset of the edge nearer to the mode.
    start: f64,
    /// The signed width, or the signed mean of an exponential step.
    length: f64,
    is_exponential: bool,
    /// The log relative density at `start`.
    ln_density: f64,
    /// The envelope's mass up to and including this step.
    cumulative_mass: f64,
}

/// A point drawn uniformly from under the envelope.
pub(crate) struct Proposal {
    pub(crate) offset: f64,
    /// The proposal is accepted if the log relative density at `offset` exceeds this.
    pub(crate) ln_threshold: f64,
}

/// Steps that widen away from the mode, each equal to the density at its inner edge.
///
/// Widths grow by at most a factor of two, so a step has at most twice the
/// density's mass under the previous one. The acceptance rate is therefore
/// bounded below, and is typically about 0.7.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct StepEnvelope {
    steps: [Step; 2 * MAX_STEPS_PER_SIDE],
    step_count: usize,
}

impl StepEnvelope {
    /// `initial_width` is the scale of the mode, such as a standard deviation.
    pub(crate) fn new(density: &impl UnimodalDensity, initial_width: f64) -> Self {
        let mut envelope = Self {
            steps: [Step::default(); 2 * MAX_STEPS_PER_SIDE],
            step_count: 0,
        };
        let mut cumulative_mass = 0.0;
        for direction in [1.0, -1.0] {
            let (mut start, mut ln_density, mut width) = (0.0, 0.0, initial_width);
            for remaining_steps in (0..MAX_STEPS_PER_SIDE).rev() {
                let step_density = exp(ln_density);
                let (tail_length, is_exponential) = match density.bound_tail(start, direction) {
                    TailBound::Uniform { length } => (length.max(0.0), false),
                    TailBound::Exponential { rate } => (1.0 / rate.max(MIN_DECAY_RATE), true),
                };
                let is_last = remaining_steps == 0
                    || step_density * tail_length <= TAIL_MASS_FRACTION * cumulative_mass
                    || (!is_exponential && tail_length <= width);
                let length = if is_last { tail_length } else { width };
                cumulative_mass += step_density * length;
                envelope.steps[envelope.step_count] = Step {
                    start,
                    length: direction * length,
                    is_exponential: is_exponential && is_last,
                    ln_density,
                    cumulative_mass,
                };
                envelope.step_count += 1;
                if is_last {
                    break;
                }
                start += direction * width;
                let next_ln_density = density.ln_relative_density(start);
                width *= if ln_density - next_ln_density < FLAT_LN_DENSITY_DROP {
                    FLAT_GROWTH_FACTOR
                } else {
                    STEEP_GROWTH_FACTOR
                };
                ln_density = next_ln_density;
            }
        }
        envelope
    }

    pub(crate) fn sample_proposal<R: Rng + ?Sized>(&self, rng: &mut R) -> Proposal {
        let steps = &self.steps[..self.step_count];
        let target_mass =
            to_open_unit_interval(rng.next_u64()) * steps[self.step_count - 1].cumulative_mass;
        let step = steps[steps
            .iter()
            .filter(|step| step.cumulative_mass < target_mass)
            .count()];
        let (position, ln_density_drop) = if step.is_exponential {
            let position: f64 = rng.sample(Exp1);
            (position, position)
        } else {
            (to_open_unit_interval(rng.next_u64()), 0.0)
        };
        Proposal {
            offset: step.start + position * step.length,
            ln_threshold: step.ln_density - ln_density_drop - rng.sample::<f64, _>(Exp1),
        }
    }
}
