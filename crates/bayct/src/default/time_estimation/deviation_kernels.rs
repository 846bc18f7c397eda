//! MCMC updates of the phases and their hyperparameters, given each sample's log likelihood.
//!
//! A phase can be multimodal. Each update is therefore a Gibbs step on a regular grid through the
//! current value, followed by a local slice step (Neal 2003). Both are exact.

use std::f64::consts::{PI, TAU};

use circ_dist::bessel::ln_i0;
use circ_dist::log_space::exp_shifted_in_place;
use circ_dist::vector::{self, exp, sin_cos, wrap};
use circ_mcmc::{Error, Stream, gibbs, slice};
use rand::RngExt;

use super::deviation_prior::DeviationComponent;
use super::phase_state::PhaseState;
use crate::default::constants::{
    CONCENTRATION_RANGE, MAX_LN_LIKELIHOOD_RATIO, MISLABELLED_SAMPLE_PRIOR, ROTATION_SLICE_WIDTH,
    SCALE_SLICE_WIDTH, UNIFORM_COMPONENT_PRIOR, WIDE_COMPONENT_PRIOR,
};
use crate::phase::{FourierSeries, GRID_SIZE, GRID_SPACING, PhaseGrid, compute_harmonic_basis};

/// Updates all of `state`, and returns the angle of its final rotation move. The genes'
/// coefficients must be rotated by that angle before they are used again.
///
/// While `is_constrained`, the outlier fractions stay at their small initial values and no timed
/// sample is mislabelled on its own. The curves then fit the recorded times first, and a wrong
/// time for a whole subject is not attributed to each of its samples.
pub(super) fn sample_phase_state(
    state: &mut PhaseState<'_>,
    ln_likelihoods: &[FourierSeries],
    is_constrained: bool,
    rng: &mut Stream,
) -> Result<f64, Error> {
    vector::dispatch(
        #[inline(always)]
        || {
            sample_deviations(state, ln_likelihoods, rng)?;
            sample_mislabelled_phases(state, ln_likelihoods, is_constrained, rng)
        },
    )?;
    let inliers = sample_deviation_prior(state, is_constrained, rng)?;
    vector::dispatch(
        #[inline(always)]
        || sample_scale(state, &inliers, ln_likelihoods, rng),
    )?;
    if !is_constrained {
        sample_mislabelled_fractions(state, rng)?;
    }
    sample_rotation(state, rng)
}

#[inline(always)]
fn sample_deviations(
    state: &mut PhaseState<'_>,
    ln_likelihoods: &[FourierSeries],
    rng: &mut Stream,
) -> Result<(), Error> {
    let prior = state.build_prior();
    for subject in 0..state.deviations.len() {
        let ln_likelihood = state.sum_ln_likelihoods(subject, ln_likelihoods);
        let current = state.deviations[subject];
        let weights = prior.compute_grid_weights(&ln_likelihood, current);
        let point = invert_cumulative_sum(&weights, rng.random::<f64>() * vector::sum(&weights));
        state.deviations[subject] =
            slice_sample_locally(rng, current + GRID_SPACING * point as f64, |deviation| {
                ln_likelihood.evaluate(deviation) + prior.pdf(deviation).ln()
            })?;
    }
    Ok(())
}

/// Samples each mislabelling indicator jointly with the sample's phase. The candidates are the
/// phase implied by the subject and a grid, which passes through the current phase if the sample
/// is mislabelled and otherwise has a uniformly distributed origin.
#[inline(always)]
fn sample_mislabelled_phases(
    state: &mut PhaseState<'_>,
    ln_likelihoods: &[FourierSeries],
    is_constrained: bool,
    rng: &mut Stream,
) -> Result<(), Error> {
    let design = state.design;
    for (sample, (record, ln_likelihood)) in
        design.index.samples.iter().zip(ln_likelihoods).enumerate()
    {
        if record.subject.is_some() && (is_constrained || !design.can_be_mislabelled[sample]) {
            continue;
        }
        let origin = if state.is_mislabelled[sample] {
            state.phases[sample]
        } else {
            TAU * rng.random::<f64>()
        };
        let mut weights = ln_likelihood
            .shift_origin(&compute_harmonic_basis(origin))
            .evaluate_on_grid();
        let max_ln_likelihood = exp_shifted_in_place(&mut weights);
        let mislabelled_weight = vector::sum(&weights);
        let prior_probability = state.mislabelled_fractions[record.tissue];
        let labelled_weight = record.subject.map_or(0.0, |subject| {
            let phase = record.recorded_phase + state.deviations[subject];
            let ln_ratio = ln_likelihood.evaluate(phase) - max_ln_likelihood;
            GRID_SIZE as f64 * (1.0 - prior_probability) / prior_probability
                * exp(ln_ratio.min(MAX_LN_LIKELIHOOD_RATIO))
        });
        let target = rng.random::<f64>() * (mislabelled_weight + labelled_weight);
        state.is_mislabelled[sample] = target < mislabelled_weight;
        if state.is_mislabelled[sample] {
            let phase = origin + GRID_SPACING * invert_cumulative_sum(&weights, target) as f64;
            state.phases[sample] =
                slice_sample_locally(rng, phase, |phase| ln_likelihood.evaluate(phase))?;
        }
    }
    Ok(())
}

/// Samples each subject's mixture component, then the mixing fractions and the concentration.
/// Returns the subjects in the inlier component.
fn sample_deviation_prior(
    state: &mut PhaseState<'_>,
    is_constrained: bool,
    rng: &mut Stream,
) -> Result<Vec<usize>, Error> {
    let prior = state.build_prior();
    let (mut inliers, mut inlier_cosine_sum) = (Vec::new(), 0.0);
    let (mut wide_count, mut uniform_count) = (0.0, 0.0);
    for (subject, &deviation) in state.deviations.iter().enumerate() {
        let cosine = sin_cos(deviation).1;
        match prior.select_component(cosine, rng.random()) {
            DeviationComponent::Inlier => {
                inliers.push(subject);
                inlier_cosine_sum += cosine;
            }
            DeviationComponent::Wide => wide_count += 1.0,
            DeviationComponent::Uniform => uniform_count += 1.0,
        }
    }
    let inlier_count = inliers.len() as f64;
    if !is_constrained {
        state.uniform_fraction = gibbs::beta(
            rng,
            UNIFORM_COMPONENT_PRIOR,
            uniform_count,
            inlier_count + wide_count,
        )?;
        state.wide_fraction = gibbs::beta(rng, WIDE_COMPONENT_PRIOR, wide_count, inlier_count)?;
    }
    let (lower, upper) = (
        CONCENTRATION_RANGE.start().ln(),
        CONCENTRATION_RANGE.end().ln(),
    );
    let ln_density = |ln_concentration: f64| {
        let concentration = ln_concentration.exp();
        concentration * inlier_cosine_sum - inlier_count * ln_i0(concentration)
    };
    let current = state.concentration.ln().clamp(lower, upper);
    state.concentration = slice::within(rng, current, lower, upper, ln_density)?.exp();
    Ok(inliers)
}

/// Scale move: multiplies the inlier deviations by s and the concentration by 1/s². Single-site
/// updates mix slowly when the prior dominates the likelihood (a funnel).
#[inline(always)]
fn sample_scale(
    state: &mut PhaseState<'_>,
    inliers: &[usize],
    ln_likelihoods: &[FourierSeries],
    rng: &mut Stream,
) -> Result<(), Error> {
    let terms: Vec<(FourierSeries, f64)> = inliers
        .iter()
        .map(|&subject| {
            let ln_likelihood = state.sum_ln_likelihoods(subject, ln_likelihoods);
            (ln_likelihood, wrap(state.deviations[subject]))
        })
        .collect();
    let (inlier_count, current_concentration) = (inliers.len() as f64, state.concentration);
    let max_deviation = terms
        .iter()
        .fold(0.0, |max, (_, deviation)| deviation.abs().max(max));
    let ln_density = |ln_scale: f64| {
        let scale = exp(ln_scale);
        let concentration = current_concentration * exp(-2.0 * ln_scale);
        if scale * max_deviation > PI || !CONCENTRATION_RANGE.contains(&concentration) {
            return f64::NEG_INFINITY;
        }
        let ln_subject_density = |(ln_likelihood, deviation): &(FourierSeries, f64)| {
            let basis = compute_harmonic_basis(scale * deviation);
            let ln_prior = concentration * basis[0];
            (ln_likelihood.coefficients.iter().zip(basis))
                .fold(ln_prior, |sum, (coefficient, term)| {
                    sum + coefficient * term
                })
        };
        // `inlier_count * ln_scale` is the log Jacobian.
        terms.iter().map(ln_subject_density).sum::<f64>()
            + inlier_count * (ln_scale - ln_i0(concentration))
    };
    if inliers.is_empty() || ln_density(0.0) == f64::NEG_INFINITY {
        return Ok(());
    }
    let width = SCALE_SLICE_WIDTH / inlier_count.sqrt();
    let lower = -width * rng.random::<f64>();
    let ln_scale = slice::within(rng, 0.0, lower, lower + width, ln_density)?;
    state.concentration = current_concentration * exp(-2.0 * ln_scale);
    for (&subject, (_, deviation)) in inliers.iter().zip(&terms) {
        state.deviations[subject] = exp(ln_scale) * deviation;
    }
    Ok(())
}

fn sample_mislabelled_fractions(state: &mut PhaseState<'_>, rng: &mut Stream) -> Result<(), Error> {
    #[derive(Clone, Default)]
    struct LabelCounts {
        mislabelled: f64,
        correct: f64,
    }
    let mut counts = vec![LabelCounts::default(); state.mislabelled_fractions.len()];
    for (sample, record) in state.design.index.samples.iter().enumerate() {
        match (
            state.design.can_be_mislabelled[sample],
            state.is_mislabelled[sample],
        ) {
            (true, true) => counts[record.tissue].mislabelled += 1.0,
            (true, false) => counts[record.tissue].correct += 1.0,
            (false, _) => {}
        }
    }
    for (fraction, counts) in state.mislabelled_fractions.iter_mut().zip(counts) {
        *fraction = gibbs::beta(
            rng,
            MISLABELLED_SAMPLE_PRIOR,
            counts.mislabelled,
            counts.correct,
        )?;
    }
    Ok(())
}

/// Rotation move: adds one angle to every phase, and returns it. The likelihood is invariant when
/// the genes' curves rotate too, so the angle's conditional is the deviations' prior.
fn sample_rotation(state: &mut PhaseState<'_>, rng: &mut Stream) -> Result<f64, Error> {
    let width = ROTATION_SLICE_WIDTH / (state.concentration * state.deviations.len() as f64).sqrt();
    let rotation = slice::stepping_out(rng, 0.0, width, |angle| state.compute_ln_prior(angle))?;
    for angle in state.deviations.iter_mut().chain(&mut state.phases) {
        *angle = wrap(*angle + rotation);
    }
    state.update_sample_phases();
    Ok(rotation)
}

/// The first index at which the cumulative sum of `weights` exceeds `target`. If rounding leaves
/// none, it is 0, the grid's origin.
#[inline(always)]
fn invert_cumulative_sum(weights: &PhaseGrid, mut target: f64) -> usize {
    let exceeds_target = |weight: &f64| {
        target -= weight;
        target < 0.0
    };
    weights.iter().position(exceeds_target).unwrap_or(0)
}

/// A slice step within a randomly positioned window of two grid spacings.
#[inline(always)]
fn slice_sample_locally(
    rng: &mut Stream,
    angle: f64,
    ln_density: impl FnMut(f64) -> f64,
) -> Result<f64, Error> {
    let width = 2.0 * GRID_SPACING;
    let lower = angle - width * rng.random::<f64>();
    slice::within(rng, angle, lower, (lower + width).max(angle), ln_density).map(wrap)
}
