//! Streaming, Rao-Blackwellised estimates for a block's genes.
//!
//! Each draw of a rhythm is weighted by the conditional probability of ρ = 1. That gives
//! estimates conditional on a rhythm even for a gene whose indicator is seldom 1.

use circ_dist::vector;
use circ_mcmc::{CircularHistogram, LinearHistogram};

use crate::estimates::{CanonicalPhaseEstimate, RhythmEstimate};
use crate::published::constants::AMPLITUDE_HISTOGRAM_SCALE_RATIO;
use crate::published::kernel::{GeneBlock, PhasePrior, TissueState};
use crate::published::lanes::{LANE_COUNT, Lanes, Phasors, lanes};
use crate::published::priors::ValidatedPriors;

/// The weighted sums and histograms of one block's draws.
#[derive(Clone, Debug)]
pub(crate) struct BlockAccumulator {
    draw_count: f64,
    /// One for each of the block's tissue states.
    tissues: Vec<TissueAccumulator>,
    canonical: Option<CanonicalAccumulator>,
}

/// Weighted by the probability of a rhythm in the tissue.
#[derive(Clone, Debug)]
struct TissueAccumulator {
    weight_sum: Lanes,
    mesor_sum: Lanes,
    sigma_sum: Lanes,
    amplitude: LinearHistogram<LANE_COUNT>,
    phase: CircularHistogram<LANE_COUNT>,
}

/// Weighted by the probability of a rhythm in at least one tissue.
#[derive(Clone, Debug)]
struct CanonicalAccumulator {
    weight_sum: Lanes,
    concentration_sum: Lanes,
    phase: CircularHistogram<LANE_COUNT>,
}

impl BlockAccumulator {
    /// Centres the histograms on the proposals of `block`. `origin_sd` is the standard
    /// deviation, in radians, of the rotation that is common to all phases.
    pub(crate) fn new(block: &GeneBlock, origin_sd: f64) -> Self {
        Self {
            draw_count: 0.0,
            tissues: (block.tissues.iter())
                .map(|state| TissueAccumulator::new(state, &block.phase_prior, origin_sd))
                .collect(),
            canonical: (block.phase_prior.is_hierarchical)
                .then(|| CanonicalAccumulator::new(&block.tissues, origin_sd)),
        }
    }

    /// Adds the state of `block` to the sums and, if `updates_histograms`, to the histograms.
    pub(crate) fn add_draw(&mut self, block: &GeneBlock, updates_histograms: bool) {
        self.draw_count += 1.0;
        vector::dispatch(
            #[inline(always)]
            || {
                let mut prob_any = Lanes::ZERO;
                for (accumulator, state) in self.tissues.iter_mut().zip(&block.tissues) {
                    accumulator.add_draw(state, updates_histograms);
                    prob_any = lanes!(|lane| {
                        prob_any[lane] + state.probability[lane] * (1.0 - prob_any[lane])
                    });
                }
                if let Some(canonical) = &mut self.canonical {
                    let prior = &block.phase_prior;
                    canonical.weight_sum =
                        lanes!(|lane| canonical.weight_sum[lane] + prob_any[lane]);
                    canonical.concentration_sum = lanes!(|lane| {
                        canonical.concentration_sum[lane]
                            + prob_any[lane] * prior.concentration[lane]
                    });
                    if updates_histograms {
                        canonical.phase.add_draws(
                            &prior.direction.cos,
                            &prior.direction.sin,
                            &prob_any,
                        );
                    }
                }
            },
        );
    }

    /// The estimates for the gene in `lane` of `block.tissues[state_index]`.
    pub(crate) fn estimate_rhythm(
        &self,
        block: &GeneBlock,
        state_index: usize,
        lane: usize,
        priors: &ValidatedPriors,
    ) -> RhythmEstimate {
        let (sums, state) = (&self.tissues[state_index], &block.tissues[state_index]);
        let weight = sums.weight_sum[lane];
        // E σ = √rate Γ(shape − ½) / Γ(shape), approximated to 0.2% at the smallest shape of 2.
        let shape = 0.5 * (state.matrix.observation_count[lane] + priors.parameters.noise_df);
        let sigma_factor = (shape / (shape - 0.75 + 1.0 / (32.0 * shape - 24.0))).sqrt();
        RhythmEstimate {
            probability: (weight / self.draw_count).min(1.0) * (-state.ln_odds_offset[lane]).exp(),
            mesor: sums.mesor_sum[lane] / weight,
            amplitude: sums
                .amplitude
                .compute_interval(lane, priors.parameters.min_amplitude),
            peak: sums.phase.compute_interval(lane),
            sigma: sigma_factor * sums.sigma_sum[lane] / weight,
        }
    }

    /// `None` with one tissue.
    pub(crate) fn estimate_canonical_phase(&self, lane: usize) -> Option<CanonicalPhaseEstimate> {
        self.canonical.as_ref().map(|sums| CanonicalPhaseEstimate {
            peak: sums.phase.compute_interval(lane),
            concentration: sums.concentration_sum[lane] / sums.weight_sum[lane],
        })
    }
}

impl TissueAccumulator {
    fn new(state: &TissueState, prior: &PhasePrior, origin_sd: f64) -> Self {
        let proposal = &state.proposal;
        // The natural parameters of the phase's approximate posterior are the sum of the
        // likelihood's and the prior's. A hierarchical prior is not known in advance.
        let prior_concentration = if prior.is_hierarchical {
            Lanes::ZERO
        } else {
            prior.concentration * proposal.amplitude_location
        };
        let natural_parameters = Phasors {
            cos: proposal.phase_concentration * proposal.direction.cos
                + prior_concentration * prior.direction.cos,
            sin: proposal.phase_concentration * proposal.direction.sin
                + prior_concentration * prior.direction.sin,
        };
        let centre = Lanes::from_fn(|lane| natural_parameters.compute_phase(lane));
        let scale = Lanes::from_fn(|lane| {
            let concentration = natural_parameters.dot(&natural_parameters, lane).sqrt();
            (1.0 + concentration).sqrt().recip().hypot(origin_sd)
        });
        Self {
            weight_sum: Lanes::ZERO,
            mesor_sum: Lanes::ZERO,
            sigma_sum: Lanes::ZERO,
            amplitude: LinearHistogram::new(
                proposal.amplitude_location,
                lanes!(|lane| AMPLITUDE_HISTOGRAM_SCALE_RATIO * proposal.amplitude_scale[lane]),
            ),
            phase: CircularHistogram::new(centre.map(f64::cos), centre.map(f64::sin), scale),
        }
    }

    #[inline(always)]
    fn add_draw(&mut self, state: &TissueState, updates_histograms: bool) {
        let (weights, rhythms) = (&state.probability, &state.rhythms);
        self.weight_sum = lanes!(|lane| self.weight_sum[lane] + weights[lane]);
        self.mesor_sum =
            lanes!(|lane| self.mesor_sum[lane] + weights[lane] * state.mesor_given_rhythm[lane]);
        self.sigma_sum = lanes!(|lane| {
            self.sigma_sum[lane] + weights[lane] * state.variance_given_rhythm[lane].sqrt()
        });
        if !updates_histograms {
            return;
        }
        self.amplitude.add_draws(&rhythms.amplitude, weights);
        let inverse_amplitude = lanes!(|lane| 1.0 / rhythms.amplitude[lane]);
        let direction = Phasors {
            cos: lanes!(|lane| rhythms.coefficients.cos[lane] * inverse_amplitude[lane]),
            sin: lanes!(|lane| rhythms.coefficients.sin[lane] * inverse_amplitude[lane]),
        };
        self.phase
            .add_draws(&direction.cos, &direction.sin, weights);
    }
}

impl CanonicalAccumulator {
    /// Centres the histogram of θ_g on the resultant of the tissues' rhythms, weighted by their
    /// probabilities. A longer resultant gives narrower bins.
    fn new(tissues: &[TissueState], origin_sd: f64) -> Self {
        let mut resultant = Phasors::ZERO;
        for state in tissues {
            let (proposal, direction) = (&state.proposal, &state.proposal.direction);
            let weight = lanes!(|lane| state.probability[lane] * proposal.amplitude_location[lane]);
            resultant.cos = lanes!(|lane| resultant.cos[lane] + weight[lane] * direction.cos[lane]);
            resultant.sin = lanes!(|lane| resultant.sin[lane] + weight[lane] * direction.sin[lane]);
        }
        let centre = Phasors {
            cos: lanes!(|lane| resultant.compute_phase(lane).cos()),
            sin: lanes!(|lane| resultant.compute_phase(lane).sin()),
        };
        let scale = lanes!(|lane| {
            let precision = 1.0 + 2.0 * resultant.dot(&centre, lane);
            precision.sqrt().recip().hypot(origin_sd)
        });
        Self {
            weight_sum: Lanes::ZERO,
            concentration_sum: Lanes::ZERO,
            phase: CircularHistogram::new(centre.cos, centre.sin, scale),
        }
    }
}
