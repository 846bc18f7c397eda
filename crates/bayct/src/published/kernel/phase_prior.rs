//! The von Mises prior of a gene's phase φ given its amplitude A: φ ~ VM(direction, κ A).

use circ_dist::vector::ln_i0;

use crate::published::constants::INITIAL_CANONICAL_CONCENTRATION;
use crate::published::lanes::{Lanes, Phasors};
use crate::published::priors::ValidatedPriors;

/// The parameters of each gene's phase prior.
#[derive(Clone, Debug)]
pub(crate) struct PhasePrior {
    /// The mean direction, as a unit vector.
    pub direction: Phasors,
    /// κ, the concentration for each unit of amplitude.
    pub concentration: Lanes,
    /// True with several tissues, where the parameters are each gene's unknown θ_g and κ_g.
    /// With one tissue they are the constants θ₀ and κ₀.
    pub is_hierarchical: bool,
    /// ln I₀(κ).
    pub(super) ln_normaliser: Lanes,
}

impl PhasePrior {
    pub(super) fn new(priors: &ValidatedPriors, is_hierarchical: bool) -> Self {
        let concentration = if is_hierarchical {
            INITIAL_CANONICAL_CONCENTRATION
        } else {
            priors.parameters.peak_concentration
        };
        Self {
            direction: Phasors {
                cos: Lanes::splat(priors.peak_cos),
                sin: Lanes::splat(priors.peak_sin),
            },
            concentration: Lanes::splat(concentration),
            is_hierarchical,
            ln_normaliser: Lanes::splat(ln_i0(concentration)),
        }
    }

    #[inline(always)]
    pub(super) fn is_uniform(&self) -> bool {
        !self.is_hierarchical && self.concentration[0] == 0.0
    }
}
