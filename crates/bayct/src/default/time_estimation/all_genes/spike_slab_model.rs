//! Phase likelihood from all genes of a tissue, with a spike-and-slab prior on each gene's cosinor
//! coefficients.
//!
//! ```text
//! y[g] = X β[g] + Z γ[g] + σ[g] ε      X = (cos θ, sin θ),  ε ~ N(0, I)
//! β[g] ~ Σₖ wₖ N(0, vₖ σ[g]² I)        v₀ = 0,  w ~ Dirichlet
//! ```
//!
//! Z holds the intercepts, covariates and latent factors, γ has a flat prior, and σ² has an
//! inverse-gamma prior. Given the phases, each gene's (k, σ, β, γ) is sampled exactly, so only sums
//! over genes are stored.

use circ_dist::vector::{self, Generator, dot, exp, ln};
use circ_mcmc::{Error, Stream, gibbs};
use nalgebra::{DMatrix, Matrix2, Vector2};
use rand::RngExt;
use rand_distr::StandardNormal;

use super::residualised_genes::{BLOCK_WIDTH, BlockValues, GeneBlock, ResidualisedGenes};
use crate::default::constants::{
    FOLD_COUNT, INITIAL_SLAB_WEIGHTS, MAX_SLAB_LN_ODDS, MAX_SLAB_LN_ODDS_STEP,
    MIN_RESIDUAL_FRACTION, SLAB_COUNT, SLAB_PRIOR_COUNTS, SLAB_VARIANCES,
};
use crate::default::time_estimation::kernel::PhaseLikelihood;
use crate::phase::FourierSeries;

/// The natural parameters of the likelihood of each sample's (cos θ, sin θ), summed over genes.
#[derive(Clone)]
struct PhaseNaturalParameters {
    /// Samples × 2: Σ y β′ / σ².
    linear: DMatrix<f64>,
    /// Σ β β′ / σ².
    quadratic: Matrix2<f64>,
}

/// One chain's state of the model of one tissue.
pub(super) struct SpikeSlabModel<'a> {
    genes: &'a ResidualisedGenes,
    slab_weights: [f64; SLAB_COUNT],
    /// By fold, computed from the residualised values.
    fold_parameters: Vec<PhaseNaturalParameters>,
    /// Samples × 2: the projection of X on Z.
    projected_cos_sin: DMatrix<f64>,
    /// Samples × 2: the contribution to the linear parameter of the draws of γ about their means.
    nuisance_noise: DMatrix<f64>,
    generator: Generator,
}

/// The terms of one slab's posterior that are common to all genes.
struct SlabPosterior {
    /// The covariance of β / σ.
    covariance: Matrix2<f64>,
    cholesky_factor: Matrix2<f64>,
    /// The log of the prior weight times the determinant factor of the marginal likelihood.
    ln_weight: f64,
}

impl SlabPosterior {
    fn new(variance: f64, weight: f64, gram: Matrix2<f64>) -> Self {
        let scaled_precision = Matrix2::identity() + variance * gram;
        let covariance = variance * scaled_precision.try_inverse().unwrap_or_default();
        Self {
            covariance,
            cholesky_factor: compute_cholesky_factor(covariance),
            ln_weight: weight.ln() - 0.5 * scaled_precision.determinant().ln(),
        }
    }
}

/// The lower Cholesky factor, or zero for the zero matrix of the spike or of no rhythmic genes.
fn compute_cholesky_factor(matrix: Matrix2<f64>) -> Matrix2<f64> {
    matrix
        .cholesky()
        .map_or(Matrix2::zeros(), |factor| factor.l())
}

impl<'a> SpikeSlabModel<'a> {
    pub(super) fn new(genes: &'a ResidualisedGenes, rng: &mut Stream) -> Self {
        let zeros = DMatrix::zeros(genes.nuisance_basis.nrows(), 2);
        let empty_fold = PhaseNaturalParameters {
            linear: zeros.clone(),
            quadratic: Matrix2::zeros(),
        };
        Self {
            genes,
            slab_weights: INITIAL_SLAB_WEIGHTS,
            fold_parameters: vec![empty_fold; FOLD_COUNT],
            projected_cos_sin: zeros.clone(),
            nuisance_noise: zeros,
            generator: Generator::new(rng),
        }
    }

    /// Samples each gene's slab, σ and β, and adds them to `slab_counts` and to the parameters of
    /// the block's fold. `cos_sin` is X with its projection on Z removed.
    #[inline(always)]
    fn sample_block(
        &mut self,
        block: &GeneBlock,
        cos_sin: &DMatrix<f64>,
        slabs: &[SlabPosterior; SLAB_COUNT],
        slab_counts: &mut [f64; SLAB_COUNT],
    ) {
        let (cosines, sines) = cos_sin.as_slice().split_at(cos_sin.nrows());
        // The two components of X′y.
        let (mut cos_products, mut sin_products) = (BlockValues::ZERO, BlockValues::ZERO);
        for ((residuals, cos), sin) in block.residuals.iter().zip(cosines).zip(sines) {
            for lane in 0..BLOCK_WIDTH {
                cos_products[lane] += f64::from(residuals[lane]) * cos;
                sin_products[lane] += f64::from(residuals[lane]) * sin;
            }
        }

        let mut sums_of_squares = [block.sums_of_squares; SLAB_COUNT];
        let mut cumulative_odds = [BlockValues::splat(slabs[0].ln_weight.exp()); SLAB_COUNT];
        for (slab, posterior) in slabs.iter().enumerate().skip(1) {
            let covariance = &posterior.covariance;
            let max_ln_odds = MAX_SLAB_LN_ODDS + MAX_SLAB_LN_ODDS_STEP * slab as f64;
            for lane in 0..BLOCK_WIDTH {
                let (a, b) = (cos_products[lane], sin_products[lane]);
                let explained =
                    covariance.m11 * a * a + 2.0 * covariance.m12 * a * b + covariance.m22 * b * b;
                let residual_fraction =
                    (1.0 - explained / block.sums_of_squares[lane]).max(MIN_RESIDUAL_FRACTION);
                sums_of_squares[slab][lane] *= residual_fraction;
                let ln_odds =
                    posterior.ln_weight - block.gamma_shapes[lane] * ln(residual_fraction);
                cumulative_odds[slab][lane] =
                    cumulative_odds[slab - 1][lane] + exp(ln_odds.min(max_ln_odds));
            }
        }

        let (mut uniforms, mut gammas) = (BlockValues::ZERO, BlockValues::ZERO);
        let mut normals = [[0.0; BLOCK_WIDTH]; 2];
        self.generator.fill_uniform(&mut uniforms);
        self.generator
            .fill_gamma_each(&block.gamma_shapes, &mut gammas);
        self.generator.fill_normal(normals.as_flattened_mut());
        let parameters = &mut self.fold_parameters[block.fold];
        // The two components of β / σ².
        let (mut cos_weights, mut sin_weights) = (BlockValues::ZERO, BlockValues::ZERO);
        for lane in 0..block.gene_count {
            let target = uniforms[lane] * cumulative_odds[SLAB_COUNT - 1][lane];
            let slab = cumulative_odds[..SLAB_COUNT - 1]
                .iter()
                .filter(|odds| odds[lane] < target)
                .count();
            slab_counts[slab] += 1.0;
            if slab > 0 {
                let inverse_sigma = (2.0 * gammas[lane] / sums_of_squares[slab][lane]).sqrt();
                let products = Vector2::new(cos_products[lane], sin_products[lane]);
                let scaled_coefficients = slabs[slab].covariance * products * inverse_sigma
                    + slabs[slab].cholesky_factor
                        * Vector2::new(normals[0][lane], normals[1][lane]);
                cos_weights[lane] = scaled_coefficients.x * inverse_sigma;
                sin_weights[lane] = scaled_coefficients.y * inverse_sigma;
                parameters.quadratic += scaled_coefficients * scaled_coefficients.transpose();
            }
        }

        let (cos_sums, sin_sums) = parameters
            .linear
            .as_mut_slice()
            .split_at_mut(cos_sin.nrows());
        for ((residuals, cos_sum), sin_sum) in block.residuals.iter().zip(cos_sums).zip(sin_sums) {
            let residuals = residuals.map(f64::from);
            *cos_sum += dot(&residuals, &cos_weights);
            *sin_sum += dot(&residuals, &sin_weights);
        }
    }

    /// The genes' γ affect the phase likelihood only through one sum, which is normally
    /// distributed, so that sum is sampled directly.
    fn sample_nuisance_noise(&mut self, rng: &mut Stream) {
        let basis = &self.genes.nuisance_basis;
        let quadratic: Matrix2<f64> = self.fold_parameters.iter().map(|fold| fold.quadratic).sum();
        let normals = DMatrix::from_fn(basis.ncols(), 2, |_, _| {
            rng.sample::<f64, _>(StandardNormal)
        });
        self.nuisance_noise
            .copy_from(&(basis * normals * compute_cholesky_factor(quadratic).transpose()));
    }
}

impl PhaseLikelihood for SpikeSlabModel<'_> {
    fn sample_parameters(&mut self, phases: &[f64], rng: &mut Stream) -> Result<(), Error> {
        let (genes, basis) = (self.genes, &self.genes.nuisance_basis);
        let cosines = phases.iter().map(|phase| phase.cos());
        let sines = phases.iter().map(|phase| phase.sin());
        let mut cos_sin = DMatrix::from_iterator(phases.len(), 2, cosines.chain(sines));
        self.projected_cos_sin = basis * basis.tr_mul(&cos_sin);
        cos_sin -= &self.projected_cos_sin;
        let gram = Matrix2::from_column_slice(cos_sin.tr_mul(&cos_sin).as_slice());
        let slabs = std::array::from_fn(|slab| {
            SlabPosterior::new(SLAB_VARIANCES[slab], self.slab_weights[slab], gram)
        });
        for parameters in &mut self.fold_parameters {
            parameters.linear.fill(0.0);
            parameters.quadratic.fill(0.0);
        }
        let mut slab_counts = [0.0; SLAB_COUNT];
        vector::dispatch(
            #[inline(always)]
            || {
                for block in &genes.blocks {
                    self.sample_block(block, &cos_sin, &slabs, &mut slab_counts);
                }
            },
        );
        self.sample_nuisance_noise(rng);
        gibbs::dirichlet(
            rng,
            &SLAB_PRIOR_COUNTS,
            &slab_counts,
            &mut self.slab_weights,
        )
    }

    fn compute_ln_likelihoods(&self, excluded_fold: Option<usize>, output: &mut [FourierSeries]) {
        let (mut linear, mut quadratic) = (self.nuisance_noise.clone(), Matrix2::zeros());
        for (fold, parameters) in self.fold_parameters.iter().enumerate() {
            if Some(fold) != excluded_fold {
                linear += &parameters.linear;
                quadratic += parameters.quadratic;
            }
        }
        // Residualising the genes also removed the part of X β that lies in the span of Z.
        linear += &self.projected_cos_sin * quadratic;
        let quadratic = [
            [quadratic.m11, quadratic.m12, 0.0, 0.0],
            [quadratic.m21, quadratic.m22, 0.0, 0.0],
            [0.0; 4],
            [0.0; 4],
        ];
        for (output, row) in output.iter_mut().zip(linear.row_iter()) {
            *output = FourierSeries::from_quadratic_form(&[row[0], row[1], 0.0, 0.0], &quadratic);
        }
    }
}

#[cfg(test)]
mod tests;
