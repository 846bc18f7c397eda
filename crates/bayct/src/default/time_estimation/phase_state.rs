//! One chain's phases, deviations and their hyperparameters.

use std::f64::consts::PI;

use circ_dist::vector;
use circ_mcmc::Stream;
use rand::RngExt;

use super::deviation_prior::DeviationPrior;
use super::sampling_design::SamplingDesign;
use crate::default::constants::{
    INITIAL_CONCENTRATION_RANGE, INITIAL_DEVIATION_RANGE, INITIAL_MISLABELLED_FRACTION,
    INITIAL_UNIFORM_FRACTION,
};
use crate::phase::{CosSin, FourierSeries, SampleRecord, compute_mean_cos_sin, rotate_point};

#[derive(Clone, Debug)]
pub(super) struct PhaseState<'a> {
    pub design: &'a SamplingDesign,
    /// By sample, the molecular phase relative to the design's origin.
    pub phases: Vec<f64>,
    /// By sample, whether its phase has a uniform prior, independent of its subject's deviation.
    /// This is always true of an untimed sample.
    pub is_mislabelled: Vec<bool>,
    /// By subject.
    pub deviations: Vec<f64>,
    /// κ, u and w of the [`DeviationPrior`].
    pub concentration: f64,
    pub uniform_fraction: f64,
    pub wide_fraction: f64,
    /// By tissue, the prior probability that one sample is mislabelled.
    pub mislabelled_fractions: Vec<f64>,
}

impl<'a> PhaseState<'a> {
    /// A random initial state near the recorded phases.
    pub(super) fn new(design: &'a SamplingDesign, rng: &mut Stream) -> Self {
        let index = &design.index;
        let deviations = (index.subjects.iter())
            .map(|_| rng.random_range(INITIAL_DEVIATION_RANGE))
            .collect();
        let concentration = rng.random_range(INITIAL_CONCENTRATION_RANGE);
        let mut state = Self {
            design,
            phases: (index.samples.iter())
                .map(|_| rng.random_range(-PI..PI))
                .collect(),
            is_mislabelled: (index.samples.iter())
                .map(|sample| sample.subject.is_none())
                .collect(),
            deviations,
            concentration,
            uniform_fraction: INITIAL_UNIFORM_FRACTION,
            wide_fraction: 0.0,
            mislabelled_fractions: vec![INITIAL_MISLABELLED_FRACTION; index.tissue_count()],
        };
        state.update_sample_phases();
        state
    }

    pub(super) fn build_prior(&self) -> DeviationPrior {
        DeviationPrior::new(
            self.concentration,
            self.uniform_fraction,
            self.wide_fraction,
        )
    }

    /// Sets the phase of each correctly labelled sample to its recorded phase plus its deviation.
    pub(super) fn update_sample_phases(&mut self) {
        for (sample, record) in self.design.index.samples.iter().enumerate() {
            if let Some(subject) = record.subject
                && !self.is_mislabelled[sample]
            {
                self.phases[sample] = record.recorded_phase + self.deviations[subject];
            }
        }
    }

    /// The correctly labelled samples of `subject`, with their indices.
    #[inline(always)]
    fn iter_labelled_samples(
        &self,
        subject: usize,
    ) -> impl Iterator<Item = (usize, &SampleRecord)> {
        let index = &self.design.index;
        (index.subjects[subject].samples.iter())
            .filter(|&&sample| !self.is_mislabelled[sample])
            .map(|&sample| (sample, &index.samples[sample]))
    }

    /// The log likelihood of a subject's deviation, given those of the samples' phases.
    #[inline(always)]
    pub(super) fn sum_ln_likelihoods(
        &self,
        subject: usize,
        ln_likelihoods: &[FourierSeries],
    ) -> FourierSeries {
        let mut sum = FourierSeries::ZERO;
        for (sample, record) in self.iter_labelled_samples(subject) {
            sum += ln_likelihoods[sample].shift_origin(&record.basis);
        }
        sum
    }

    /// The log prior of the deviations after adding `rotation` to all of them, up to a constant.
    pub(super) fn compute_ln_prior(&self, rotation: f64) -> f64 {
        let prior = self.build_prior();
        vector::dispatch(
            #[inline(always)]
            || {
                vector::sum_by(
                    &self.deviations,
                    #[inline(always)]
                    |deviation| vector::ln(prior.pdf(deviation + rotation)),
                )
            },
        )
    }

    /// Adds to each deviation `sign` times the mean of `warp` over the subject's recorded phases.
    pub(super) fn apply_warp(&mut self, warp: &FourierSeries<4>, sign: f64) {
        let index = &self.design.index;
        for (deviation, subject) in self.deviations.iter_mut().zip(&index.subjects) {
            let sum: f64 = (subject.samples.iter())
                .map(|&sample| vector::dot(&warp.coefficients, &index.samples[sample].basis))
                .sum();
            *deviation += sign * sum / subject.samples.len() as f64;
        }
        self.update_sample_phases();
    }

    /// Adds each sample's conditional mean of (cos θ, sin θ) under `ln_likelihoods` to `sums`. The
    /// means are computed on a grid that starts at `grid_origin`.
    pub(super) fn accumulate_mean_cos_sin(
        &self,
        ln_likelihoods: &[FourierSeries],
        grid_origin: f64,
        sums: &mut [CosSin],
    ) {
        let prior = self.build_prior();
        let mut add_mean = |sample: usize, [cos, sin]: CosSin| {
            sums[sample] = [sums[sample][0] + cos, sums[sample][1] + sin];
        };
        vector::dispatch(
            #[inline(always)]
            || {
                for subject in 0..self.deviations.len() {
                    let ln_likelihood = self.sum_ln_likelihoods(subject, ln_likelihoods);
                    let weights = prior.compute_grid_weights(&ln_likelihood, grid_origin);
                    let mean = compute_mean_cos_sin(&weights, grid_origin);
                    for (sample, record) in self.iter_labelled_samples(subject) {
                        add_mean(sample, rotate_point(mean, record.recorded_phase));
                    }
                }
                let uniform_prior = prior.to_uniform();
                for (sample, ln_likelihood) in ln_likelihoods.iter().enumerate() {
                    if self.is_mislabelled[sample] {
                        let weights =
                            uniform_prior.compute_grid_weights(ln_likelihood, grid_origin);
                        add_mean(sample, compute_mean_cos_sin(&weights, grid_origin));
                    }
                }
            },
        );
    }
}
