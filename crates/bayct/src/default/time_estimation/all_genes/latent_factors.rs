//! Estimation of latent factors by principal component analysis of cosinor residuals.
//!
//! Residuals are orthogonal to cos θ and sin θ, so their components lack the part of each factor
//! that is correlated with time in the sample. That part is estimated by a robust regression across
//! genes and added back; without it the rhythm tests would be anticonservative.

use circ_cosinor::regression::RepeatedMeasures;
use circ_cosinor::{Cosinor, Design};
use nalgebra::{DMatrix, DVector, Matrix2, Vector2};

use crate::clock_model::StandardisedGenes;
use crate::default::constants::{
    EIGENVALUE_MARGIN, HALF_WEIGHT_SQUARED_DISTANCE, IRLS_STEP_COUNT, MAX_FACTOR_COUNT,
    MAX_FACTOR_GENE_COUNT, MIN_DEGREES_OF_FREEDOM_PER_FACTOR, MIN_NULL_GENE_COUNT,
    MIN_RESIDUAL_FRACTION, NULL_GENE_FRACTION,
};
use crate::study_index::StudyIndex;

struct GeneFit {
    cosinor: Cosinor,
    residuals: DVector<f64>,
}

/// A gene's estimates in units of its noise standard deviation.
struct ScaledEstimates {
    loadings: DVector<f64>,
    cosinor_coefficients: Vector2<f64>,
    /// The inverse of the covariance of `cosinor_coefficients`.
    precision: Matrix2<f64>,
}

/// Returns each factor's scores by sample, estimated at the recorded times from at most
/// [`MAX_FACTOR_GENE_COUNT`] evenly spaced genes.
pub(super) fn estimate_latent_factors(
    study: &StudyIndex<'_>,
    tissue: usize,
    covariates: &Design,
    data: &StandardisedGenes,
) -> Vec<Vec<f64>> {
    let (repeated_measures, subjects) = (
        study.repeated_measures[tissue],
        &study.tissue_subjects[tissue],
    );
    let time_columns = DMatrix::from_columns(
        &study
            .reduce_recorded_time_columns(tissue)
            .map(DVector::from_vec),
    );
    let mut design = repeated_measures.reduce_design(covariates, subjects);
    let Ok(time_term) = design.push("time", split_columns(&time_columns)) else {
        return Vec::new();
    };
    // Subject effects would be estimated as factors if the samples counted as independent.
    let model = repeated_measures.build_least_squares(&design, subjects);
    let (mut fit, mut buffer) = (model.workspace(), Vec::new());
    let fit_gene = |values| {
        fit.fit(repeated_measures.reduce_values(values, subjects, &mut buffer))
            .ok()?;
        let cosinor = Cosinor::from_fit(&fit, time_term.start).ok()?;
        let mut residuals = DVector::zeros(model.sample_count());
        fit.residuals(residuals.as_mut_slice());
        Some(GeneFit { cosinor, residuals })
    };
    let stride = data.genes.len().div_ceil(MAX_FACTOR_GENE_COUNT).max(1);
    let mut fits: Vec<GeneFit> = data.rows().step_by(stride).filter_map(fit_gene).collect();
    fits.sort_by(|a, b| a.cosinor.f_statistic().total_cmp(&b.cosinor.f_statistic()));
    let null_gene_count = (NULL_GENE_FRACTION * fits.len() as f64) as usize;
    if null_gene_count < MIN_NULL_GENE_COUNT {
        return Vec::new();
    }
    let null_residuals: Vec<DVector<f64>> = fits[..null_gene_count]
        .iter()
        .map(|fit| fit.residuals.normalize())
        .collect();
    let mut scores =
        select_principal_components(&DMatrix::from_columns(&null_residuals), model.df());
    if let Some(slopes) = regress_factors_on_time(&fits, &scores) {
        scores += time_columns * slopes;
    }
    if repeated_measures == RepeatedMeasures::SubjectMeans {
        scores = scores.select_rows(subjects.subject_indices());
    }
    split_columns(&scores)
}

fn split_columns(matrix: &DMatrix<f64>) -> Vec<Vec<f64>> {
    matrix
        .column_iter()
        .map(|column| column.iter().copied().collect())
        .collect()
}

/// The unit-norm principal components of `residuals` (observations × genes) whose eigenvalues exceed
/// the Marchenko-Pastur edge of the remaining variance.
fn select_principal_components(residuals: &DMatrix<f64>, degrees_of_freedom: f64) -> DMatrix<f64> {
    let eigen = (residuals * residuals.transpose()).symmetric_eigen();
    let mut order: Vec<usize> = (0..residuals.nrows()).collect();
    order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
    let max_count =
        MAX_FACTOR_COUNT.min(degrees_of_freedom as usize / MIN_DEGREES_OF_FREEDOM_PER_FACTOR);
    let (mut remaining_variance, mut factor_count) = (eigen.eigenvalues.sum(), 0);
    while factor_count < max_count {
        let eigenvalue = eigen.eigenvalues[order[factor_count]];
        let dimension = degrees_of_freedom - factor_count as f64;
        let edge_ratio = (1.0 + (dimension / residuals.ncols() as f64).sqrt()).powi(2);
        if eigenvalue < EIGENVALUE_MARGIN * remaining_variance / dimension * edge_ratio {
            break;
        }
        remaining_variance -= eigenvalue;
        factor_count += 1;
    }
    eigen.eigenvectors.select_columns(&order[..factor_count])
}

/// The 2 × factors matrix of the factors' coefficients of cos θ and sin θ, or `None` if there are
/// no factors or the regression is singular.
///
/// An arrhythmic gene's cosinor coefficients equal this matrix times its loadings, plus noise.
/// Iteratively reweighted least squares with Cauchy weights discounts the rhythmic genes.
fn regress_factors_on_time(fits: &[GeneFit], scores: &DMatrix<f64>) -> Option<DMatrix<f64>> {
    let factor_count = scores.ncols();
    if factor_count == 0 {
        return None;
    }
    let genes: Vec<ScaledEstimates> = fits
        .iter()
        .filter_map(|fit| scale_estimates(fit, scores))
        .collect();
    let mut slopes = DMatrix::zeros(2, factor_count);
    for _ in 0..IRLS_STEP_COUNT {
        let mut gram = DMatrix::zeros(factor_count, factor_count);
        let mut cross_products = DMatrix::zeros(factor_count, 2);
        for gene in &genes {
            let fitted = Vector2::from_column_slice((&slopes * &gene.loadings).as_slice());
            let residual = gene.cosinor_coefficients - fitted;
            let squared_distance = residual.dot(&(gene.precision * residual));
            let weight = 1.0 / (1.0 + squared_distance / HALF_WEIGHT_SQUARED_DISTANCE);
            gram.ger(weight, &gene.loadings, &gene.loadings, 1.0);
            cross_products.ger(weight, &gene.loadings, &gene.cosinor_coefficients, 1.0);
            // Corrects the attenuation caused by each loading's estimation error, of variance 1.
            for factor in 0..factor_count {
                gram[(factor, factor)] -= weight;
            }
        }
        slopes = gram.cholesky()?.solve(&cross_products).transpose();
    }
    Some(slopes)
}

fn scale_estimates(fit: &GeneFit, scores: &DMatrix<f64>) -> Option<ScaledEstimates> {
    let GeneFit { cosinor, residuals } = fit;
    let loadings = scores.tr_mul(residuals);
    let rss = (cosinor.rss - loadings.norm_squared()).max(MIN_RESIDUAL_FRACTION * cosinor.rss);
    let sigma = (rss / (cosinor.df - scores.ncols() as f64).max(1.0)).sqrt();
    let [cos_cos, cos_sin, sin_sin] = cosinor.covariance;
    Some(ScaledEstimates {
        loadings: loadings / sigma,
        cosinor_coefficients: Vector2::from(cosinor.coefficients) / sigma,
        precision: Matrix2::new(cos_cos, cos_sin, cos_sin, sin_sin).try_inverse()?,
    })
}
