//! Exact integrals of the posterior over windows of frequency, for every noise model and decay
//! that contributes. The others are pruned by coordinate ascent over the two.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use circ_dist::log_space::log_add_exp;
use circ_mcmc::parallel;

use super::adaptive_quadrature::{Bin, Quadrature, integrate_adaptively};
use super::constants::{
    LN_PEAK_WIDTH_IN_BINS, LN_ZERO, MAX_CACHED_POINT_COUNT, MODEL_PRUNING_LN_RATIO,
    PER_MODEL_LN_TOLERANCE_MARGIN, PROBE_OFFSETS, SHARP_PEAK_WIDTH_FRACTION,
    WINDOW_PRUNING_LN_RATIO,
};
use super::frequency_posterior::FrequencyPosterior;
use super::model_space::ModelSpace;
use crate::Lanes;
use crate::likelihood::null_model::NullModel;
use crate::maxima::argmax;

/// Indices of a window, and of a noise model and a decay in the [`ModelSpace`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct IntegralKey {
    pub(super) window: usize,
    pub(super) noise: usize,
    pub(super) decay: usize,
}

/// The integral over one window, under one noise model and one decay.
pub(super) struct WindowIntegral {
    pub(super) key: IntegralKey,
    pub(super) quadrature: Quadrature,
}

impl WindowIntegral {
    pub(super) fn ln_mass(&self) -> f64 {
        self.quadrature.ln_mass
    }

    pub(super) fn find_highest_bin(&self) -> &Bin {
        let bins = &self.quadrature.bins;
        &bins[argmax(bins.iter().map(|bin| bin.ln_density))]
    }
}

pub(super) struct WindowIntegrator<'a> {
    space: &'a ModelSpace,
    values: &'a [f64],
    /// A cache, indexed by noise model.
    null_models: Vec<Option<Rc<NullModel>>>,
    /// Disjoint ranges of nodes of the coarse scan.
    pub(super) windows: Vec<Range<usize>>,
    pub(super) integrals: Vec<WindowIntegral>,
    integral_indices: HashMap<IntegralKey, usize>,
    /// The log of the sum of `integrals`.
    pub(super) ln_total_mass: f64,
}

impl<'a> WindowIntegrator<'a> {
    pub(super) fn new(space: &'a ModelSpace, values: &'a [f64]) -> Self {
        Self {
            space,
            values,
            null_models: vec![None; space.noise_models.len()],
            windows: Vec::new(),
            integrals: Vec::new(),
            integral_indices: HashMap::new(),
            ln_total_mass: f64::NEG_INFINITY,
        }
    }

    /// A long series caches only the latest null model.
    pub(super) fn get_null_model(&mut self, noise: usize) -> Option<Rc<NullModel>> {
        if self.null_models[noise].is_none() {
            if self.values.len() > MAX_CACHED_POINT_COUNT {
                self.null_models.fill(None);
            }
            self.null_models[noise] = self.space.fit_null_model(noise, self.values).map(Rc::new);
        }
        self.null_models[noise].clone()
    }

    /// Applies `compute_ln_value` to each noise model's index and null model, in parallel for a
    /// long series. A singular model gives [`LN_ZERO`].
    pub(super) fn map_null_models(
        &mut self,
        compute_ln_value: impl Fn(usize, &NullModel) -> f64 + Sync,
    ) -> Vec<f64> {
        let (space, values) = (self.space, self.values);
        let noise_indices = 0..space.noise_models.len();
        if values.len() > MAX_CACHED_POINT_COUNT {
            return parallel::map(noise_indices, |noise| {
                space
                    .fit_null_model(noise, values)
                    .map_or(LN_ZERO, |model| compute_ln_value(noise, &model))
            });
        }
        noise_indices
            .map(|noise| {
                self.get_null_model(noise)
                    .map_or(LN_ZERO, |model| compute_ln_value(noise, &model))
            })
            .collect()
    }

    /// The key of the largest integral so far.
    pub(super) fn find_best_key(&self) -> Option<IntegralKey> {
        let index = argmax(self.integrals.iter().map(WindowIntegral::ln_mass));
        Some(self.integrals.get(index)?.key)
    }

    /// Integrates a new window. It maximises the mass over decay and noise model alternately, and
    /// then adds each pair whose mass is not negligible if the two profiles are independent.
    pub(super) fn add_window(&mut self, nodes: Range<usize>, initial_noise: usize) {
        let window = self.windows.len();
        self.windows.push(nodes);
        let mut key = IntegralKey {
            window,
            noise: initial_noise,
            decay: 0,
        };
        if let Some(best) = self.find_best_key()
            && self.compute_ln_mass(IntegralKey { window, ..best }) > self.compute_ln_mass(key)
        {
            key = IntegralKey { window, ..best };
        }
        let mut noise_profile = Vec::new();
        let mut decay_profile = self.compute_decay_profile(key);
        // Every further round moves to a noise model with a larger maximum over decay, so none is
        // visited twice and only ties could reach this limit.
        for _ in 0..self.space.noise_models.len() {
            key.decay = argmax(decay_profile.iter().copied());
            if decay_profile[key.decay] < self.ln_total_mass - WINDOW_PRUNING_LN_RATIO {
                return;
            }
            noise_profile = self.compute_noise_profile(key);
            key.noise = argmax(noise_profile.iter().copied());
            decay_profile = self.compute_decay_profile(key);
            if argmax(decay_profile.iter().copied()) == key.decay {
                break;
            }
        }
        for (noise, noise_ln_mass) in noise_profile.into_iter().enumerate() {
            for (decay, decay_ln_mass) in decay_profile.iter().enumerate() {
                let predicted_ln_mass = noise_ln_mass + decay_ln_mass - decay_profile[key.decay];
                if predicted_ln_mass > self.ln_total_mass - MODEL_PRUNING_LN_RATIO {
                    self.compute_ln_mass(IntegralKey {
                        window,
                        noise,
                        decay,
                    });
                }
            }
        }
    }

    /// The log mass of each decay. It proceeds in both directions from `key.decay` until the
    /// evidence is negligible and decreasing.
    fn compute_decay_profile(&mut self, key: IntegralKey) -> Vec<f64> {
        let space = self.space;
        let mut ln_masses = vec![LN_ZERO; space.decays.len()];
        ln_masses[key.decay] = self.compute_ln_mass(key);
        let directions: [&mut dyn Iterator<Item = usize>; 2] = [
            &mut (key.decay + 1..space.decays.len()),
            &mut (0..key.decay).rev(),
        ];
        for decays in directions {
            let mut previous_ln_evidence =
                ln_masses[key.decay] - space.compute_ln_decay_prior(key.decay);
            for decay in decays {
                ln_masses[decay] = self.compute_ln_mass(IntegralKey { decay, ..key });
                let ln_evidence = ln_masses[decay] - space.compute_ln_decay_prior(decay);
                if ln_evidence < previous_ln_evidence
                    && ln_evidence < self.ln_total_mass - MODEL_PRUNING_LN_RATIO
                {
                    break;
                }
                previous_ln_evidence = ln_evidence;
            }
        }
        ln_masses
    }

    /// The log mass of each noise model.
    fn compute_noise_profile(&mut self, key: IntegralKey) -> Vec<f64> {
        let candidates = self.screen_noise_models(key).into_iter().enumerate();
        candidates
            .map(|(noise, is_candidate)| {
                if is_candidate {
                    self.compute_ln_mass(IntegralKey { noise, ..key })
                } else {
                    LN_ZERO
                }
            })
            .collect()
    }

    /// Whether each noise model needs integrating. If the peak under `key` is sharp, one
    /// evaluation near it excludes most of them.
    fn screen_noise_models(&mut self, key: IntegralKey) -> Vec<bool> {
        let space = self.space;
        let sharp_peak = self
            .integral_indices
            .get(&key)
            .map(|index| *self.integrals[*index].find_highest_bin())
            .filter(|bin| bin.width < SHARP_PEAK_WIDTH_FRACTION * space.coarse_scan.step);
        let Some(peak) = sharp_peak else {
            return vec![true; space.noise_models.len()];
        };
        let probes = Lanes::from_fn(|lane| PROBE_OFFSETS[lane] * peak.width + peak.midpoint);
        let max_ln_densities = self.map_null_models(|noise, null_model| {
            let evaluations =
                build_posterior(space, null_model, noise, key.decay).evaluate_lanes(probes);
            evaluations
                .iter()
                .fold(LN_ZERO, |max, evaluation| evaluation.ln_density.max(max))
        });
        // The density at which a peak this narrow would hold the total mass so far.
        let equivalent_ln_density = self.ln_total_mass - peak.width.ln() - LN_PEAK_WIDTH_IN_BINS;
        let threshold = max_ln_densities
            .iter()
            .copied()
            .fold(equivalent_ln_density, f64::max)
            - WINDOW_PRUNING_LN_RATIO;
        let models = max_ln_densities.into_iter().enumerate();
        models
            .map(|(noise, ln_density)| noise == key.noise || ln_density > threshold)
            .collect()
    }

    /// Integrates `key` and adds it to the total, unless that has been done.
    fn compute_ln_mass(&mut self, key: IntegralKey) -> f64 {
        if let Some(index) = self.integral_indices.get(&key) {
            return self.integrals[*index].ln_mass();
        }
        let Some(null_model) = self.get_null_model(key.noise) else {
            return LN_ZERO;
        };
        let posterior = build_posterior(self.space, &null_model, key.noise, key.decay);
        let (scan, nodes) = (&self.space.coarse_scan, &self.windows[key.window]);
        let quadrature = integrate_adaptively(
            scan.get_lower_edge(nodes.start),
            scan.step * nodes.len() as f64,
            self.ln_total_mass - PER_MODEL_LN_TOLERANCE_MARGIN,
            |frequencies| posterior.evaluate_lanes(frequencies),
        );
        let ln_mass = quadrature.ln_mass;
        self.ln_total_mass = log_add_exp(self.ln_total_mass, ln_mass);
        self.integral_indices.insert(key, self.integrals.len());
        self.integrals.push(WindowIntegral { key, quadrature });
        ln_mass
    }
}

fn build_posterior<'a>(
    space: &'a ModelSpace,
    null_model: &'a NullModel,
    noise: usize,
    decay: usize,
) -> FrequencyPosterior<'a> {
    FrequencyPosterior {
        scaled_times: &space.axis.scaled_times,
        null_model,
        waveforms: &space.waveforms,
        decay: space.decays[decay],
        ln_prior: space.compute_ln_null_prior(noise) + space.compute_ln_decay_prior(decay),
    }
}
