//! The default preset: Bayesian model averaging with proper priors.
//!
//! ```text
//! y(s) = polynomial trend + exp(−λs) Σ_h (a_h cos hωs + b_h sin hωs) + correlated noise
//! ```
//!
//! s is the scaled time. The evidence is averaged over the trend order, the decay λ, the number of
//! harmonics and the noise model. Additional frequencies are then added by forward selection.

mod constants;
mod forward_selection;
mod phase_drift;
pub(crate) mod prior;

use std::collections::BTreeSet;

use circ_dist::log_space::{log_add_exp, log_sum_exp};

use crate::basis::legendre::MAX_TREND_ORDER;
use crate::likelihood::null_model::{NullModel, TrendBasis};
use crate::search::evidence_integration::integrate_evidence;
use crate::search::model_space::{ModelSpace, WHITE_NOISE_INDEX};
use crate::search::piecewise_distribution::PiecewiseDistribution;
use crate::selected_model::SelectedModel;
use crate::{Interval, SearchLimit, Status};
use constants::{LOW_FREQUENCY_LIMIT, LOW_FREQUENCY_TREND_ORDER_FACTOR};
use forward_selection::{ForwardSelection, Selection};
use phase_drift::has_phase_drift;

/// `white_noise_space` has one undamped sinusoid in white noise. `values` are standardised.
pub(crate) fn select_model(
    space: &ModelSpace,
    white_noise_space: &ModelSpace,
    values: &[f64],
    max_frequency_count: usize,
) -> Result<SelectedModel, Status> {
    let search = integrate_evidence(space, values);
    let summary = search
        .summarise_posterior(space)
        .ok_or(Status::NoPeriodInRange)?;
    let mut ln_evidence_null = search.ln_evidence_null;
    if summary.frequency.estimate < LOW_FREQUENCY_LIMIT {
        let noise_indices = BTreeSet::from([
            WHITE_NOISE_INDEX,
            summary.best_model.noise,
            search.best_null_noise,
        ]);
        ln_evidence_null = log_add_exp(
            ln_evidence_null,
            compute_ln_high_order_trend_evidence(space, values, noise_indices),
        );
    }

    let forward_selection = ForwardSelection::new(space, values, ln_evidence_null);
    let single_frequency = Selection {
        model: summary.best_model,
        frequencies: vec![summary.frequency.estimate],
        standard_errors: Vec::new(),
        ln_evidences: vec![search.ln_evidence_single],
    };
    let selection = forward_selection.add_frequencies(single_frequency, max_frequency_count);

    let basis = forward_selection.build_basis(selection.model);
    let regression = forward_selection
        .build_regression(selection.model)
        .ok_or(Status::TooShort)?;
    let has_period_drift = has_phase_drift(
        regression,
        basis,
        &selection.frequencies,
        &space.axis.scaled_times,
    );
    let white_noise_search = integrate_evidence(white_noise_space, values);

    let mut limits_reached = BTreeSet::from_iter(search.limits_reached.iter().copied());
    limits_reached.extend(&white_noise_search.limits_reached);
    if forward_selection.has_reached_iteration_limit() {
        limits_reached.insert(SearchLimit::ModeIterations);
    }
    let mut selected = SelectedModel {
        basis,
        trend_order: selection.model.trend_order,
        noise: space.noise_models[selection.model.noise],
        frequencies: vec![summary.frequency],
        ln_bayes_factors: selection.compute_ln_bayes_factors(ln_evidence_null),
        ln_bayes_factor_white: white_noise_search.ln_bayes_factor(),
        has_period_drift,
        distribution: summary.distribution,
        secondary_modes: summary.secondary_modes,
        model_probabilities: Some(search.compute_model_probabilities(space)),
        limits_reached,
    };
    if selection.frequencies.len() > 1 {
        // The Laplace approximation replaces the posterior of a single frequency.
        let Selection {
            frequencies,
            standard_errors,
            ..
        } = &selection;
        let estimates = frequencies.iter().zip(standard_errors);
        selected.frequencies = estimates
            .map(|(mode, error)| Interval::normal(*mode, *error))
            .collect();
        selected.distribution =
            PiecewiseDistribution::from_normal_mixture(frequencies, standard_errors);
        selected.secondary_modes.clear();
    }
    Ok(selected)
}

/// The log null evidence of the trend orders above those of `space`, under a few noise models.
/// Each order has the prior probability of an ordinary one, and the prior is not renormalised.
fn compute_ln_high_order_trend_evidence(
    space: &ModelSpace,
    values: &[f64],
    noise_indices: BTreeSet<usize>,
) -> f64 {
    let requested_order =
        (LOW_FREQUENCY_TREND_ORDER_FACTOR * space.max_trend_order).min(MAX_TREND_ORDER);
    let max_order = space.axis.limit_trend_order(requested_order);
    let mut ln_terms = Vec::new();
    for noise in noise_indices {
        if let Ok(basis) = TrendBasis::new(
            &space.axis.scaled_times,
            max_order,
            space.noise_models[noise],
        ) {
            let trend_fits = NullModel::new(basis.into(), values).trend_fits;
            let high_order_fits = trend_fits[space.max_trend_order + 1..].iter();
            ln_terms.extend(
                high_order_fits.map(|fit| fit.ln_evidence + space.compute_ln_null_prior(noise)),
            );
        }
    }
    log_sum_exp(ln_terms)
}
