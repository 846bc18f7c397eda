//! One clock gene's parameters, and the Gibbs update of its subject intercepts.

use circ_cosinor::Subjects;
use circ_dist::vector::{self, dot};
use circ_mcmc::{Error, Stream, gibbs};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::constants::{
    FIXED_EFFECT_PRIOR_PRECISION, INITIAL_NOISE_VARIANCE, INITIAL_SUBJECT_VARIANCE,
    LATENT_TERM_COUNT, RANDOM_EFFECT_PRECISION_PRIOR,
};
use super::sufficient_statistics::{
    LatentCoefficients, PhaseSufficientStatistics, compute_outer_product,
};

#[derive(Clone, Debug)]
pub(crate) struct ClockGeneParameters {
    /// The four harmonic coefficients, then the two factor loadings.
    pub coefficients: LatentCoefficients,
    /// The intercept, then the covariates' coefficients.
    pub fixed_effects: Vec<f64>,
    /// σ², the squared scale of the Student's t noise.
    pub noise_variance: f64,
    /// By subject; empty without repeated measures.
    pub subject_intercepts: Vec<f64>,
    pub subject_variance: f64,
    /// By sample, the noise precision in the normal scale mixture that represents Student's t.
    /// It is 0 for a missing value.
    pub precisions: Vec<f64>,
    /// By sample, the value minus the fixed effects and the subject intercept.
    pub(super) adjusted_values: Vec<f64>,
}

impl ClockGeneParameters {
    pub(super) fn new(values: &[f64], fixed_effect_count: usize, subject_count: usize) -> Self {
        let initial_precision = INITIAL_NOISE_VARIANCE.recip();
        Self {
            coefficients: [0.0; LATENT_TERM_COUNT],
            fixed_effects: vec![0.0; fixed_effect_count],
            noise_variance: INITIAL_NOISE_VARIANCE,
            subject_intercepts: vec![0.0; subject_count],
            subject_variance: INITIAL_SUBJECT_VARIANCE,
            precisions: values
                .iter()
                .map(|value| {
                    if value.is_nan() {
                        0.0
                    } else {
                        initial_precision
                    }
                })
                .collect(),
            adjusted_values: vec![0.0; values.len()],
        }
    }

    /// Writes `values` minus the subject intercepts to `output`. A missing value is read as 0,
    /// which has no effect because its precision is 0.
    #[inline(always)]
    pub(super) fn subtract_subject_intercepts(
        &self,
        values: &[f64],
        subjects: Option<&Subjects>,
        output: &mut [f64],
    ) {
        for (output, value) in output.iter_mut().zip(values) {
            *output = if value.is_nan() { 0.0 } else { *value };
        }
        if let Some(subjects) = subjects {
            for (output, &subject) in output.iter_mut().zip(subjects.subject_indices()) {
                *output -= self.subject_intercepts[subject];
            }
        }
    }

    /// Samples the subject intercepts and their variance, and keeps `residuals` up to date.
    pub(super) fn sample_subject_intercepts(
        &mut self,
        subjects: &Subjects,
        residuals: &mut [f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let prior = gibbs::Normal {
            mean: 0.0,
            variance: self.subject_variance,
        };
        for (intercept, samples) in self.subject_intercepts.iter_mut().zip(subjects.members()) {
            let total_precision: f64 = samples.iter().map(|&sample| self.precisions[sample]).sum();
            let weighted_sum: f64 = samples
                .iter()
                .map(|&sample| self.precisions[sample] * (residuals[sample] + *intercept))
                .sum();
            let draw = gibbs::normal_mean(rng, prior, total_precision, weighted_sum, 1.0)?;
            for &sample in samples {
                residuals[sample] -= draw - *intercept;
            }
            *intercept = draw;
        }
        self.sample_intercept_translation(rng);
        self.subject_variance = gibbs::variance(
            rng,
            RANDOM_EFFECT_PRECISION_PRIOR,
            self.subject_intercepts.len() as f64,
            dot(&self.subject_intercepts, &self.subject_intercepts),
        )?;
        Ok(())
    }

    /// Adds a constant to the intercept and subtracts it from every subject intercept. The
    /// likelihood is invariant to this move, along which single-site updates mix slowly.
    fn sample_intercept_translation(&mut self, rng: &mut Stream) {
        let subject_count = self.subject_intercepts.len() as f64;
        let precision = FIXED_EFFECT_PRIOR_PRECISION + subject_count / self.subject_variance;
        let mean = (vector::sum(&self.subject_intercepts) / self.subject_variance
            - FIXED_EFFECT_PRIOR_PRECISION * self.fixed_effects[0])
            / precision;
        let translation = mean + rng.sample::<f64, _>(StandardNormal) / precision.sqrt();
        self.fixed_effects[0] += translation;
        for intercept in &mut self.subject_intercepts {
            *intercept -= translation;
        }
    }

    /// Adds this gene to each sample's `statistics` if `sign` is 1, or removes it if `sign` is −1.
    #[inline(always)]
    pub(super) fn accumulate_statistics(
        &self,
        statistics: &mut [PhaseSufficientStatistics],
        sign: f64,
    ) {
        let outer_product = compute_outer_product(&self.coefficients);
        for ((statistics, precision), value) in statistics
            .iter_mut()
            .zip(&self.precisions)
            .zip(&self.adjusted_values)
        {
            // `black_box` prevents vectorisation across samples, which needs slow scatter stores.
            std::hint::black_box(statistics).add_observation(
                &self.coefficients,
                &outer_product,
                *value,
                sign * precision,
            );
        }
    }
}
