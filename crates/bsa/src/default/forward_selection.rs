//! Forward selection of additional frequencies, with the evidence from Laplace's approximation.

use std::cell::Cell;

use circ_dist::log_space::log_sum_exp;
use circ_mcmc::optimise::{Maximum, NegativeHessian, Termination, maximise_nelder_mead};

use super::constants::{
    CHIRP_SCALE, CHIRP_SIMPLEX_SIZE, CHIRP_TEST_SEPARATION, FREQUENCY_SIMPLEX_SIZE,
    HARMONIC_TOLERANCE, HESSIAN_LN_DENSITY_DROP, LN_DENSITY_TOLERANCE, MAX_MODEL_UPDATES,
    MIN_RESIDUAL_FRACTION, MIN_RESOLVED_SEPARATION, MIN_SEPARATION, PRUNING_MARGIN,
};
use super::prior::restrict_to_repeating;
use crate::basis::compute_residuals;
use crate::basis::sinusoids::SinusoidBasis;
use crate::likelihood::g_prior::ln_factorial;
use crate::likelihood::marginal_likelihood::Regression;
use crate::maxima::argmax;
use crate::results::BAYES_FACTOR_THRESHOLD;
use crate::search::model_space::{ModelIndex, ModelSpace, WHITE_NOISE_INDEX};

/// A model with its frequencies.
#[derive(Clone, Debug)]
pub(super) struct Selection {
    pub(super) model: ModelIndex,
    pub(super) frequencies: Vec<f64>,
    /// Empty if there is one frequency.
    pub(super) standard_errors: Vec<f64>,
    /// The log evidence for 1, 2, … frequencies.
    pub(super) ln_evidences: Vec<f64>,
}

impl Selection {
    fn ln_evidence(&self) -> f64 {
        self.ln_evidences[self.ln_evidences.len() - 1]
    }

    /// The whole model against the null, and then each additional frequency against the better of
    /// the null and one frequency fewer.
    pub(super) fn compute_ln_bayes_factors(&self, ln_evidence_null: f64) -> Vec<f64> {
        let increments = self
            .ln_evidences
            .array_windows()
            .map(|[previous, next]| next - previous.max(ln_evidence_null));
        std::iter::once(self.ln_evidence() - ln_evidence_null)
            .chain(increments)
            .collect()
    }
}

/// The normal approximation at a posterior mode.
struct LaplaceFit {
    mode: Maximum,
    hessian: NegativeHessian,
}

impl LaplaceFit {
    fn ln_evidence(&self) -> f64 {
        self.mode.value + self.hessian.compute_ln_volume()
    }
}

/// A model with one more frequency than the current selection.
struct Candidate {
    model: ModelIndex,
    fit: LaplaceFit,
    /// Summed over the neighbouring models.
    ln_evidence: f64,
}

pub(super) struct ForwardSelection<'a> {
    space: &'a ModelSpace,
    values: &'a [f64],
    ln_evidence_null: f64,
    has_reached_iteration_limit: Cell<bool>,
}

impl<'a> ForwardSelection<'a> {
    pub(super) fn new(space: &'a ModelSpace, values: &'a [f64], ln_evidence_null: f64) -> Self {
        Self {
            space,
            values,
            ln_evidence_null,
            has_reached_iteration_limit: Cell::new(false),
        }
    }

    /// Whether any search for a mode or its Hessian has stopped before it converged.
    pub(super) fn has_reached_iteration_limit(&self) -> bool {
        self.has_reached_iteration_limit.get()
    }

    pub(super) fn build_basis(&self, model: ModelIndex) -> SinusoidBasis {
        SinusoidBasis {
            harmonic_count: model.waveform + 1,
            decay: self.space.decays[model.decay],
            chirp: 0.0,
        }
    }

    pub(super) fn build_regression(&self, model: ModelIndex) -> Option<Regression> {
        let noise = self.space.noise_models[model.noise];
        Regression::with_trend(
            &self.space.axis.scaled_times,
            self.values,
            noise,
            model.trend_order,
        )
        .ok()
    }

    /// Adds frequencies while each has a Bayes factor above the threshold.
    pub(super) fn add_frequencies(
        &self,
        mut selection: Selection,
        max_frequency_count: usize,
    ) -> Selection {
        while selection.frequencies.len() < max_frequency_count
            && let Some(candidate) = self.find_best_candidate(&selection)
            && !self.is_explained_by_chirp(&selection, &candidate)
        {
            let LaplaceFit { mode, hessian } = candidate.fit;
            // The step search fails for a mode on a boundary of the prior. That is common and
            // harmless among rejected candidates, whose evidence it overstates.
            if hessian.has_reached_step_limit() {
                self.has_reached_iteration_limit.set(true);
            }
            selection.model = candidate.model;
            selection.standard_errors = (0..mode.point.len())
                .map(|index| hessian.compute_standard_error(index))
                .collect();
            selection.frequencies = mode.point;
            selection.ln_evidences.push(candidate.ln_evidence);
        }
        selection
    }

    /// The best model with one more frequency, if its Bayes factor is above the threshold.
    fn find_best_candidate(&self, current: &Selection) -> Option<Candidate> {
        let mut ln_threshold =
            current.ln_evidence().max(self.ln_evidence_null) + BAYES_FACTOR_THRESHOLD.ln();
        let mut best = None;
        for (model, initial_point) in self.propose_initial_points(current)? {
            if let Some(fit) = self.fit_frequencies(model, &initial_point)
                && fit.ln_evidence() + PRUNING_MARGIN >= ln_threshold
                && let candidate = self.refine_candidate(model, fit)
                && candidate.ln_evidence > ln_threshold
            {
                ln_threshold = candidate.ln_evidence;
                best = Some(candidate);
            }
        }
        best
    }

    /// The best initial point under the current model, under its undamped sinusoid, and under that
    /// sinusoid in white noise. `None` if the current frequencies give a singular or exact fit.
    fn propose_initial_points(&self, current: &Selection) -> Option<Vec<(ModelIndex, Vec<f64>)>> {
        let (space, scaled_times) = (self.space, &self.space.axis.scaled_times);
        let sinusoid = ModelIndex {
            decay: 0,
            waveform: 0,
            ..current.model
        };
        let mut models = vec![
            current.model,
            sinusoid,
            ModelIndex {
                noise: WHITE_NOISE_INDEX,
                ..sinusoid
            },
        ];
        models.dedup();
        let mut proposals = Vec::new();
        for model in models {
            let (basis, mut regression) = (self.build_basis(model), self.build_regression(model)?);
            if !regression
                .fit_sinusoids(basis, &current.frequencies, scaled_times)
                .is_finite()
                || regression.residual_fraction() < MIN_RESIDUAL_FRACTION
            {
                return None;
            }
            // The trend stays in the residuals, so that the scan weights the trend orders by
            // their evidence.
            let signal_columns = basis.build_columns(&current.frequencies, scaled_times);
            let residuals = compute_residuals(
                self.values,
                &regression.compute_coefficients().signal,
                &signal_columns,
            );
            let mut points = space.coarse_scan.propose_initial_points(
                scaled_times,
                &residuals,
                space.noise_models[model.noise],
                model.trend_order,
                &current.frequencies,
            );
            let ln_posteriors: Vec<f64> = points
                .iter()
                .map(|point| self.compute_ln_posterior(&mut regression, model, point))
                .collect();
            let best = argmax(ln_posteriors.iter().copied());
            if ln_posteriors
                .get(best)
                .is_some_and(|value| value.is_finite())
            {
                proposals.push((model, points.swap_remove(best)));
            }
        }
        Some(proposals)
    }

    /// Alternates between choosing the model and optimising the frequencies, until neither changes.
    fn refine_candidate(&self, mut model: ModelIndex, mut fit: LaplaceFit) -> Candidate {
        let mut update_count = 0;
        loop {
            let (next_model, ln_model_sum) = self.optimise_model_index(model, &fit.mode.point);
            if next_model != model
                && let Some(next_fit) = self.fit_frequencies(next_model, &fit.mode.point)
            {
                (model, fit) = (next_model, next_fit);
                update_count += 1;
                if update_count < MAX_MODEL_UPDATES {
                    continue;
                }
                self.has_reached_iteration_limit.set(true);
            }
            return Candidate {
                model,
                ln_evidence: fit.ln_evidence() + ln_model_sum,
                fit,
            };
        }
    }

    /// One cycle of coordinate ascent over the model's indices, at fixed `frequencies`. Also returns
    /// the log ratio of the sum over models to its largest term, treating the indices as independent.
    fn optimise_model_index(
        &self,
        mut model: ModelIndex,
        frequencies: &[f64],
    ) -> (ModelIndex, f64) {
        type Coordinate = (usize, fn(&mut ModelIndex) -> &mut usize);
        let coordinates: [Coordinate; 4] = [
            (self.space.waveforms.len(), |model| &mut model.waveform),
            (self.space.decays.len(), |model| &mut model.decay),
            (self.space.noise_models.len(), |model| &mut model.noise),
            (self.space.max_trend_order + 1, |model| {
                &mut model.trend_order
            }),
        ];
        let mut ln_model_sum = 0.0;
        for (option_count, get_index) in coordinates {
            let evaluate_option = |option: usize| {
                *get_index(&mut model) = option;
                self.build_regression(model)
                    .map_or(f64::NEG_INFINITY, |mut regression| {
                        self.compute_ln_posterior(&mut regression, model, frequencies)
                    })
            };
            let ln_posteriors: Vec<f64> = (0..option_count).map(evaluate_option).collect();
            let best = argmax(ln_posteriors.iter().copied());
            *get_index(&mut model) = best;
            ln_model_sum += log_sum_exp(ln_posteriors.iter().copied()) - ln_posteriors[best];
        }
        (model, ln_model_sum)
    }

    fn fit_frequencies(&self, model: ModelIndex, initial_point: &[f64]) -> Option<LaplaceFit> {
        let mut regression = self.build_regression(model)?;
        self.fit_laplace(initial_point, FREQUENCY_SIMPLEX_SIZE, |frequencies| {
            self.compute_ln_posterior(&mut regression, model, frequencies)
        })
    }

    /// `None` if the search does not end at an interior mode.
    fn fit_laplace(
        &self,
        initial_point: &[f64],
        simplex_size: f64,
        mut ln_density: impl FnMut(&[f64]) -> f64,
    ) -> Option<LaplaceFit> {
        let mode = maximise_nelder_mead(
            initial_point,
            simplex_size,
            LN_DENSITY_TOLERANCE,
            &mut ln_density,
        );
        if mode.termination == Termination::IterationLimit {
            self.has_reached_iteration_limit.set(true);
        }
        let hessian = NegativeHessian::estimate(
            &mode.point,
            mode.value,
            HESSIAN_LN_DENSITY_DROP,
            ln_density,
        )?;

        Some(LaplaceFit { mode, hessian })
    }

    /// Whether the candidate has a frequency close to its first, and fails the Bayes factor
    /// threshold against the current frequencies with a chirp.
    fn is_explained_by_chirp(&self, current: &Selection, candidate: &Candidate) -> bool {
        let frequencies = &candidate.fit.mode.point;
        frequencies[1..]
            .iter()
            .any(|frequency| (frequency - frequencies[0]).abs() < CHIRP_TEST_SEPARATION)
            && [current.model, candidate.model]
                .into_iter()
                .filter_map(|model| self.compute_ln_chirp_evidence(model, &current.frequencies))
                .any(|ln_evidence| {
                    ln_evidence + BAYES_FACTOR_THRESHOLD.ln() > candidate.ln_evidence
                })
    }

    /// The log evidence if the first frequency ω changes linearly, by a total uniform on (−ω, ω).
    fn compute_ln_chirp_evidence(&self, model: ModelIndex, frequencies: &[f64]) -> Option<f64> {
        let mut regression = self.build_regression(model)?;
        let initial_point = [&[0.0], frequencies].concat();
        let fit = self.fit_laplace(&initial_point, CHIRP_SIMPLEX_SIZE, |point| {
            let (chirp, frequencies) = (CHIRP_SCALE * point[0], &point[1..]);
            let basis = SinusoidBasis {
                chirp,
                ..self.build_basis(model)
            };
            regression.fit_sinusoids(basis, frequencies, &self.space.axis.scaled_times)
                + self.compute_ln_prior(model, frequencies)
        })?;
        let prior_width = 2.0 * frequencies[0] / CHIRP_SCALE;
        Some(fit.ln_evidence() - prior_width.ln())
    }

    fn compute_ln_posterior(
        &self,
        regression: &mut Regression,
        model: ModelIndex,
        frequencies: &[f64],
    ) -> f64 {
        let ln_prior = self.compute_ln_prior(model, frequencies);
        if ln_prior == f64::NEG_INFINITY {
            return ln_prior;
        }
        ln_prior
            + regression.fit_sinusoids(
                self.build_basis(model),
                frequencies,
                &self.space.axis.scaled_times,
            )
    }

    /// The log prior density of a model and its frequencies, summed over their permutations.
    fn compute_ln_prior(&self, model: ModelIndex, frequencies: &[f64]) -> f64 {
        let (space, fundamental) = (self.space, frequencies[0]);
        let waveform = &space.waveforms[model.waveform];
        if !waveform.is_in_support(fundamental, space.decays[model.decay]) {
            return f64::NEG_INFINITY;
        }
        let allows_close_pair =
            model.decay == 0 && model.waveform == 0 && !space.noise_models[model.noise].is_matern();
        let min_separation = if allows_close_pair {
            MIN_SEPARATION
        } else {
            MIN_RESOLVED_SEPARATION
        };
        let mut ln_prior = space.compute_ln_null_prior(model.noise)
            + space.compute_ln_decay_prior(model.decay)
            + waveform.ln_probability
            + ln_factorial(frequencies.len())
            + waveform.frequency_prior.ln_pdf(fundamental);
        for (index, &frequency) in frequencies.iter().enumerate().skip(1) {
            let is_separated = frequencies[..index]
                .iter()
                .all(|other| (frequency - other).abs() > min_separation);
            let nearest_multiple = (frequency / fundamental).round();
            let is_harmonic = nearest_multiple >= 2.0
                && (frequency - nearest_multiple * fundamental).abs() <= HARMONIC_TOLERANCE;
            match restrict_to_repeating(space.frequency_prior) {
                Some(prior) if is_separated && !is_harmonic => ln_prior += prior.ln_pdf(frequency),
                _ => return f64::NEG_INFINITY,
            }
        }
        ln_prior
    }
}
