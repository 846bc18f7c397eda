//! The Gibbs sampler of the clock-gene model, conditional on the samples' phases.

use std::borrow::Cow;

use circ_cosinor::Subjects;
use circ_dist::vector::{self, Generator, dot};
use circ_mcmc::{Error, Stream, gibbs};

use super::constants::{
    FACTOR_COUNT, FIXED_EFFECT_PRIOR_PRECISION, HARMONIC_PRIOR_PRECISIONS, HARMONIC_TERM_COUNT,
    INITIAL_LOADING_VARIANCE, INITIAL_NOISE_RATE, LATENT_TERM_COUNT, NOISE_DEGREES_OF_FREEDOM,
    NOISE_PRECISION_SHAPE, NOISE_RATE_PRIOR, RANDOM_EFFECT_PRECISION_PRIOR,
};
use super::design_matrix::{DesignMatrix, subtract_linear_predictor};
use super::gene_parameters::ClockGeneParameters;
use super::standardise::StandardisedGenes;
use super::sufficient_statistics::PhaseSufficientStatistics;
use crate::phase::{FourierSeries, compute_harmonic_basis};

/// One chain's state of the model of one tissue.
#[derive(Clone, Debug)]
pub(crate) struct ClockGeneModel<'a> {
    data: &'a StandardisedGenes,
    /// `Some` if the model has subject intercepts.
    subjects: Option<&'a Subjects>,
    pub genes: Vec<ClockGeneParameters>,
    pub loading_variances: [f64; FACTOR_COUNT],
    /// The prior of the genes' noise precisions. The shape is fixed and the rate is sampled.
    pub noise_prior: gibbs::Gamma,
    design: DesignMatrix,
    /// False until factor scores are first sampled; until then the loadings are held at zero.
    has_factors: bool,
    /// By sample, summed over all genes at their current parameters.
    phase_statistics: Vec<PhaseSufficientStatistics>,
    generator: Generator,
    workspace: Workspace,
}

/// Buffers for the update of one gene.
#[derive(Clone, Debug)]
struct Workspace {
    /// By sample: the response, and after the coefficients are sampled, the residual.
    response: Vec<f64>,
    /// By sample: a gamma variate, and then the weighted residual.
    weighted_residuals: Vec<f64>,
    /// The coefficients' posterior precision matrix.
    precision: Vec<f64>,
    /// X′Wy, and after sampling, the coefficients.
    cross_products: Vec<f64>,
}

impl<'a> ClockGeneModel<'a> {
    pub(crate) fn new(
        data: &'a StandardisedGenes,
        covariates: &[Vec<f64>],
        subjects: Option<&'a Subjects>,
        rng: &mut Stream,
    ) -> Self {
        let sample_count = data.sample_count;
        let design = DesignMatrix::new(sample_count, covariates);
        let column_count = design.columns.len();
        let subject_count = subjects.map_or(0, |subjects| subjects.members().len());
        Self {
            data,
            subjects,
            genes: data
                .rows()
                .map(|values| {
                    ClockGeneParameters::new(
                        values,
                        column_count - LATENT_TERM_COUNT,
                        subject_count,
                    )
                })
                .collect(),
            loading_variances: [INITIAL_LOADING_VARIANCE; FACTOR_COUNT],
            noise_prior: gibbs::Gamma {
                shape: NOISE_PRECISION_SHAPE,
                rate: INITIAL_NOISE_RATE,
            },
            has_factors: false,
            design,
            phase_statistics: vec![PhaseSufficientStatistics::default(); sample_count],
            generator: Generator::new(rng),
            workspace: Workspace {
                response: vec![0.0; sample_count],
                weighted_residuals: vec![0.0; sample_count],
                precision: vec![0.0; column_count * column_count],
                cross_products: vec![0.0; column_count],
            },
        }
    }

    /// Samples the factor scores. All `phases` have been rotated by `pending_rotation` since the
    /// genes' coefficients were sampled.
    pub(crate) fn sample_factor_scores(
        &mut self,
        phases: &[f64],
        pending_rotation: f64,
        rng: &mut Stream,
    ) {
        for (sample, (phase, statistics)) in phases.iter().zip(&self.phase_statistics).enumerate() {
            let [cos, sin, cos2, sin2, ..] = compute_harmonic_basis(phase - pending_rotation);
            let scores = statistics.sample_factor_scores(&[cos, sin, cos2, sin2], rng);
            self.design.set_factor_scores(sample, scores);
        }
        self.has_factors = true;
    }

    /// The log likelihood of `phases` with the genes' coefficients integrated out, up to a constant.
    pub(crate) fn compute_ln_marginal_likelihood(&mut self, phases: &[f64]) -> Result<f64, Error> {
        vector::dispatch(
            #[inline(always)]
            || {
                self.design.set_phases(phases);
                let mut total = 0.0;
                for gene in 0..self.genes.len() {
                    self.build_normal_equations(gene);
                    total += gibbs::regression_ln_evidence(
                        &mut self.workspace.precision,
                        &mut self.workspace.cross_products,
                    )?;
                }
                Ok(total)
            },
        )
    }

    /// Samples every parameter except the factor scores, given `phases`.
    pub(crate) fn sample_parameters(
        &mut self,
        phases: &[f64],
        rng: &mut Stream,
    ) -> Result<(), Error> {
        vector::dispatch(
            #[inline(always)]
            || {
                self.design.set_phases(phases);
                for gene in 0..self.genes.len() {
                    self.sample_coefficients(gene, rng)?;
                    self.sample_noise(gene, rng)?;
                }
                Ok::<(), Error>(())
            },
        )?;
        self.sample_hyperparameters(rng)?;
        self.update_phase_statistics();
        Ok(())
    }

    fn sample_hyperparameters(&mut self, rng: &mut Stream) -> Result<(), Error> {
        let gene_count = self.genes.len() as f64;
        let precision_sum = self
            .genes
            .iter()
            .map(|gene| gene.noise_variance.recip())
            .sum();
        self.noise_prior.rate = gibbs::rate(
            rng,
            NOISE_RATE_PRIOR,
            self.noise_prior.shape * gene_count,
            precision_sum,
        )?;
        for (variance, term) in self.loading_variances.iter_mut().zip(HARMONIC_TERM_COUNT..) {
            let loadings = self
                .genes
                .iter_mut()
                .map(|gene| &mut gene.coefficients[term]);
            if self.has_factors {
                let sum_of_squares = loadings.map(|loading| loading.powi(2)).sum();
                *variance = gibbs::variance(
                    rng,
                    RANDOM_EFFECT_PRECISION_PRIOR,
                    gene_count,
                    sum_of_squares,
                )?;
            } else {
                loadings.for_each(|loading| *loading = 0.0);
            }
        }
        Ok(())
    }

    /// Fills the workspace with one gene's response, posterior precision and X′Wy.
    #[inline(always)]
    fn build_normal_equations(&mut self, gene_index: usize) {
        let gene = &self.genes[gene_index];
        let Workspace {
            response,
            precision,
            cross_products,
            ..
        } = &mut self.workspace;
        gene.subtract_subject_intercepts(self.data.row(gene_index), self.subjects, response);
        self.design
            .compute_normal_equations(&gene.precisions, response, precision, cross_products);
        let diagonal = precision.iter_mut().step_by(cross_products.len() + 1);
        for (term, element) in diagonal.enumerate() {
            *element += match term {
                0..HARMONIC_TERM_COUNT => HARMONIC_PRIOR_PRECISIONS[term],
                HARMONIC_TERM_COUNT..LATENT_TERM_COUNT => {
                    self.loading_variances[term - HARMONIC_TERM_COUNT].recip()
                }
                _ => FIXED_EFFECT_PRIOR_PRECISION,
            };
        }
    }

    /// Samples one gene's regression coefficients jointly, and stores its residuals.
    #[inline(always)]
    fn sample_coefficients(&mut self, gene_index: usize, rng: &mut Stream) -> Result<(), Error> {
        self.build_normal_equations(gene_index);
        let gene = &mut self.genes[gene_index];
        let Workspace {
            response,
            precision,
            cross_products: coefficients,
            ..
        } = &mut self.workspace;
        gibbs::regression(rng, precision, coefficients)?;
        let (latent_coefficients, fixed_effects) = coefficients.split_at(LATENT_TERM_COUNT);
        gene.coefficients.copy_from_slice(latent_coefficients);
        gene.fixed_effects.copy_from_slice(fixed_effects);
        subtract_linear_predictor(response, &self.design.columns, coefficients);
        Ok(())
    }

    /// Samples one gene's subject intercepts, Student's t mixing weights and noise variance, from
    /// the residuals that [`sample_coefficients`](Self::sample_coefficients) stored.
    #[inline(always)]
    fn sample_noise(&mut self, gene_index: usize, rng: &mut Stream) -> Result<(), Error> {
        let gene = &mut self.genes[gene_index];
        let Workspace {
            response: residuals,
            weighted_residuals,
            ..
        } = &mut self.workspace;
        if let Some(subjects) = self.subjects {
            gene.sample_subject_intercepts(subjects, residuals, rng)?;
        }
        // A mixing weight is Gamma((ν + 1) / 2, (ν + residual² / σ²) / 2).
        self.generator
            .fill_gamma(0.5 * (NOISE_DEGREES_OF_FREEDOM + 1.0), weighted_residuals);
        let previous_precision = gene.noise_variance.recip();
        for (((weight, residual), buffer), value) in gene
            .precisions
            .iter_mut()
            .zip(&*residuals)
            .zip(weighted_residuals.iter_mut())
            .zip(self.data.row(gene_index))
        {
            *weight = if value.is_nan() {
                0.0
            } else {
                2.0 * *buffer
                    / (NOISE_DEGREES_OF_FREEDOM + residual * residual * previous_precision)
            };
            *buffer = *weight * residual;
        }
        gene.noise_variance = gibbs::variance(
            rng,
            self.noise_prior,
            self.data.genes[gene_index].observed_count,
            dot(weighted_residuals, residuals),
        )?;
        let noise_precision = gene.noise_variance.recip();
        for weight in &mut gene.precisions {
            *weight *= noise_precision;
        }
        Ok(())
    }

    /// Recomputes each sample's sufficient statistics from the genes' current parameters.
    pub(crate) fn update_phase_statistics(&mut self) {
        vector::dispatch(
            #[inline(always)]
            || {
                self.phase_statistics
                    .fill(PhaseSufficientStatistics::default());
                let response = &mut self.workspace.response;
                for (gene, values) in self.genes.iter_mut().zip(self.data.rows()) {
                    gene.subtract_subject_intercepts(values, self.subjects, response);
                    gene.adjusted_values.copy_from_slice(response);
                    subtract_linear_predictor(
                        &mut gene.adjusted_values,
                        &self.design.columns[LATENT_TERM_COUNT..],
                        &gene.fixed_effects,
                    );
                    gene.accumulate_statistics(&mut self.phase_statistics, 1.0);
                }
            },
        );
    }

    /// Writes the log likelihood of each sample's phase, with the factor scores integrated out,
    /// from all genes except `excluded_genes`.
    pub(crate) fn compute_ln_likelihoods(
        &self,
        excluded_genes: &[usize],
        output: &mut [FourierSeries],
    ) {
        let mut statistics = Cow::Borrowed(&self.phase_statistics);
        vector::dispatch(
            #[inline(always)]
            || {
                for &gene in excluded_genes {
                    self.genes[gene].accumulate_statistics(statistics.to_mut(), -1.0);
                }
                for (output, statistics) in output.iter_mut().zip(statistics.iter()) {
                    *output = statistics.compute_ln_likelihood();
                }
            },
        );
    }
}
