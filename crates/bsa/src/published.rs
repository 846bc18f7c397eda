//! The published preset: the automated model development of Granqvist, Oldroyd and Morris (2011).
//!
//! ```text
//! y(t) = polynomial trend + Σ_j (a_j cos ω_j t + b_j sin ω_j t) + white noise
//! ```
//!
//! The trend order, and then the number of frequencies, increases while the paper's equation 13
//! favours the larger model.

use std::collections::BTreeSet;

use circ_mcmc::optimise::Maximum;

use crate::basis::sinusoids::SinusoidBasis;
use crate::data::standardise::Standardised;
use crate::search::model_space::ModelSpace;
use crate::search::piecewise_distribution::{PiecewiseDistribution, Segment};
use crate::selected_model::SelectedModel;
use crate::{Interval, Model, Noise, Peak, Posterior, SearchLimit, Status};

/// A model with its posterior modes, and the estimates at the highest.
struct Candidate {
    trend_order: usize,
    posterior: Posterior,
    modes: Vec<Maximum>,
    peak: Peak,
}

impl Candidate {
    /// Against the trend alone, under the g-priors: equation 13 has an arbitrary constant there.
    fn ln_bayes_factor(&self) -> f64 {
        self.peak.ln_evidence - self.posterior.ln_background_evidence()
    }
}

pub(crate) fn select_model(
    space: &ModelSpace,
    data: &Standardised,
    max_frequency_count: usize,
) -> Result<SelectedModel, Status> {
    let mut limits_reached = BTreeSet::new();
    let mut fit_candidate = |trend_order: usize, frequency_count: usize| {
        let model = Model::sinusoids(frequency_count).trend(trend_order);
        let mut posterior = Posterior::new(
            model,
            space.axis.clone(),
            space.frequency_prior,
            data.clone(),
            Vec::new(),
        )
        .ok()?;
        let search = posterior.find_modes();
        let approximation = posterior.approximate_highest_mode(&search.modes).ok();
        if !search.is_converged || approximation.as_ref().is_some_and(|fit| !fit.is_converged) {
            limits_reached.insert(SearchLimit::ModeIterations);
        }
        let peak = approximation?.peak;
        Some(Candidate {
            trend_order,
            posterior,
            modes: search.modes,
            peak,
        })
    };

    // An unmodelled trend can push the mode to a bound of the range, where equation 13 is undefined.
    let mut best = (0..=space.max_trend_order)
        .find_map(|trend_order| fit_candidate(trend_order, 1))
        .ok_or(Status::NoPeriodInRange)?;
    while best.trend_order < space.max_trend_order
        && let Some(next) = fit_candidate(best.trend_order + 1, 1)
        && next.peak.ln_published_evidence > best.peak.ln_published_evidence
    {
        best = next;
    }
    let ln_bayes_factor_white = best.ln_bayes_factor();
    let mut ln_bayes_factors = vec![ln_bayes_factor_white];
    while best.peak.frequencies.len() < max_frequency_count
        && let Some(next) = fit_candidate(best.trend_order, best.peak.frequencies.len() + 1)
        && next.peak.ln_published_evidence > best.peak.ln_published_evidence
    {
        ln_bayes_factors[0] = next.ln_bayes_factor();
        ln_bayes_factors.push(next.peak.ln_published_evidence - best.peak.ln_published_evidence);
        best = next;
    }

    let (frequencies, distribution) = summarise_frequencies(&mut best, space.axis.span);
    Ok(SelectedModel {
        basis: SinusoidBasis::STATIONARY,
        trend_order: best.trend_order,
        noise: Noise::White,
        frequencies,
        ln_bayes_factors,
        ln_bayes_factor_white,
        has_period_drift: false,
        distribution,
        secondary_modes: Vec::new(),
        model_probabilities: None,
        limits_reached,
    })
}

/// The credible intervals and the distribution, in radians per span: from equation 10 for one
/// frequency, and from the normal approximation for several.
fn summarise_frequencies(
    candidate: &mut Candidate,
    span: f64,
) -> (Vec<Interval>, PiecewiseDistribution) {
    let to_radians_per_span =
        |values: &[f64]| -> Vec<f64> { values.iter().map(|value| value * span).collect() };
    let modes = to_radians_per_span(&candidate.peak.frequencies);
    let standard_errors = to_radians_per_span(&candidate.peak.errors);
    let [mode] = modes[..] else {
        let estimates = modes.iter().zip(&standard_errors);
        return (
            estimates
                .map(|(mode, error)| Interval::normal(*mode, *error))
                .collect(),
            PiecewiseDistribution::from_normal_mixture(&modes, &standard_errors),
        );
    };
    let spectrum = candidate.posterior.compute_spectrum(&candidate.modes);
    let trapezoids = spectrum.array_windows().map(|[left, right]| Segment {
        start: left.frequency * span,
        end: right.frequency * span,
        ln_mass: ((left.density + right.density) * (right.frequency - left.frequency)).ln(),
    });
    let distribution = PiecewiseDistribution::new(trapezoids);
    (vec![distribution.compute_interval(mode)], distribution)
}
