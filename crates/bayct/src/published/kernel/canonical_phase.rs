//! BayCT-M's update of each gene's canonical phase θ_g and concentration κ_g.
//!
//! With r = R₀ (cos θ₀, sin θ₀) + Σ_j ρ_j β_j, summed over tissues, their conditional is
//! proportional to exp(κ r · (cos θ, sin θ)) / (I₀(κ)^c₀ Π_j I₀(κ A_j)^ρ_j).

use circ_dist::vector::{self, Generator, exp, ln_i0};

use super::phase_prior::PhasePrior;
use super::tissue_state::TissueState;
use crate::published::constants::LN_CONCENTRATION_STEP_SIZE;
use crate::published::lanes::{LANE_COUNT, Lanes, Phasors, lanes};
use crate::published::priors::{Jacobian, ValidatedPriors};

/// Added to a resultant, so that one of length 0 has a direction.
const RESULTANT_OFFSET: f64 = 1e-150;

/// Updates θ_g by a Gibbs step and ln κ_g by a random-walk Metropolis step.
pub(super) fn update_canonical_phases(
    phase_prior: &mut PhasePrior,
    tissues: &mut [TissueState],
    priors: &ValidatedPriors,
    generator: &mut Generator,
) {
    vector::dispatch(
        #[inline(always)]
        || {
            let prior_length = priors.parameters.canonical_resultant;
            let mut resultant = Phasors {
                cos: Lanes::splat(prior_length * priors.peak_cos),
                sin: Lanes::splat(prior_length * priors.peak_sin),
            };
            let mut rhythmic_count = Lanes::ZERO;
            for state in tissues.iter() {
                let Phasors { cos, sin } = &state.rhythms.coefficients;
                for lane in 0..LANE_COUNT {
                    resultant.cos[lane] += state.indicator[lane] * cos[lane];
                    resultant.sin[lane] += state.indicator[lane] * sin[lane];
                    rhythmic_count[lane] += state.indicator[lane];
                }
            }
            update_direction(phase_prior, &resultant, generator);
            update_concentration(
                phase_prior,
                &resultant,
                &rhythmic_count,
                tissues,
                priors,
                generator,
            );
        },
    );
}

/// Makes one rejection-sampling attempt at the von Mises conditional of θ_g. The probability
/// of rejection does not depend on θ_g, so keeping the current value then is still exact.
#[inline(always)]
fn update_direction(phase_prior: &mut PhasePrior, resultant: &Phasors, generator: &mut Generator) {
    let (x, y) = (
        lanes!(|lane| resultant.cos[lane] + RESULTANT_OFFSET),
        &resultant.sin,
    );
    let length = lanes!(|lane| (x[lane] * x[lane] + y[lane] * y[lane]).sqrt());
    let proposal_uniform = Lanes::sample_uniform(generator);
    let acceptance_uniform = Lanes::sample_uniform(generator);
    let direction = &mut phase_prior.direction;
    for lane in 0..LANE_COUNT {
        let (is_accepted, cos, sin) = vector::try_von_mises(
            phase_prior.concentration[lane] * length[lane],
            proposal_uniform[lane],
            acceptance_uniform[lane],
        );
        let inverse_length = 1.0 / length[lane];
        let rotated_cos = (cos * x[lane] - sin * y[lane]) * inverse_length;
        let rotated_sin = (sin * x[lane] + cos * y[lane]) * inverse_length;
        direction.cos[lane] = if is_accepted {
            rotated_cos
        } else {
            direction.cos[lane]
        };
        direction.sin[lane] = if is_accepted {
            rotated_sin
        } else {
            direction.sin[lane]
        };
    }
}

#[inline(always)]
fn update_concentration(
    phase_prior: &mut PhasePrior,
    resultant: &Phasors,
    rhythmic_count: &Lanes,
    tissues: &mut [TissueState],
    priors: &ValidatedPriors,
    generator: &mut Generator,
) {
    let (uniform, mut exponential) = (Lanes::sample_uniform(generator), Lanes::ZERO);
    generator.fill_exponential(&mut exponential);
    // Each rhythmic tissue adds about 1/2 to the shape of κ's nearly gamma conditional.
    let ln_step = lanes!(|lane| {
        LN_CONCENTRATION_STEP_SIZE * (2.0 * uniform[lane] - 1.0)
            / (1.0 + 0.5 * rhythmic_count[lane]).sqrt()
    });
    let current = &phase_prior.concentration;
    let proposed = lanes!(|lane| current[lane] * exp(ln_step[lane]));
    let ln_normaliser = lanes!(|lane| ln_i0(proposed[lane]));
    // The log acceptance ratio minus the log of a uniform draw: positive means accepted.
    let mut acceptance_margin = lanes!(|lane| {
        let ln_jacobian = if priors.includes_jacobian(Jacobian::LogConcentration) {
            ln_step[lane]
        } else {
            0.0
        };
        (proposed[lane] - current[lane]) * phase_prior.direction.dot(resultant, lane)
            - priors.parameters.canonical_count
                * (ln_normaliser[lane] - phase_prior.ln_normaliser[lane])
            + ln_jacobian
            + exponential[lane]
    });
    for state in tissues.iter_mut() {
        state.proposed_ln_normaliser =
            lanes!(|lane| ln_i0(proposed[lane] * state.rhythms.amplitude[lane]));
        for (lane, margin) in acceptance_margin.iter_mut().enumerate() {
            *margin -= state.indicator[lane]
                * (state.proposed_ln_normaliser[lane] - state.ln_normaliser[lane]);
        }
    }
    phase_prior
        .concentration
        .assign_where_positive(&acceptance_margin, &proposed);
    phase_prior
        .ln_normaliser
        .assign_where_positive(&acceptance_margin, &ln_normaliser);
    for state in tissues {
        state
            .ln_normaliser
            .assign_where_positive(&acceptance_margin, &state.proposed_ln_normaliser);
    }
}
