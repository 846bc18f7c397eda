//! Screening of a tissue's clock genes for evidence of a rhythm at the recorded times.
//!
//! A tissue with at least three clock genes is informative if it passes either of two tests:
//!
//! 1. Three or more genes have a significant cosinor F test, after Bonferroni correction.
//! 2. The first two principal components explain more variance than noise would, and the samples'
//!    angles in their plane are associated with the recorded phases in a permutation test.
//!
//! The first has more power in small studies, and the second when many recorded times are wrong.
//! Both average a subject's replicates. Without screening, the model could fit phases to noise.

use circ_cosinor::Design;
use circ_mcmc::stream;
use nalgebra::DMatrix;
use rand::seq::SliceRandom;

use crate::clock_model::StandardisedGenes;
use crate::clock_model::constants::MIN_CLOCK_GENE_COUNT;
use crate::default::constants::{
    MIN_LOW_RANK_VARIANCE_FRACTION, PERMUTATION_COUNT, SCREENING_SIGNIFICANCE_LEVEL,
};
use crate::phase::compute_harmonic_basis;
use crate::study_index::StudyIndex;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Screening {
    /// The number of genes with a significant rhythm at the recorded times.
    pub rhythmic_count: usize,
    pub is_informative: bool,
    /// Whether the first test failed although two principal components explain most of the
    /// variance, as they do for a functioning clock.
    pub is_low_rank: bool,
}

/// The first two principal components of the observations.
struct PrincipalPlane {
    /// By observation, the polar angle of its two normalised scores.
    angles: Vec<f64>,
    variance_fraction: f64,
}

pub(super) fn screen_clock_genes(
    study: &StudyIndex<'_>,
    tissue: usize,
    design: &Design,
    data: &StandardisedGenes,
) -> Screening {
    let gene_count = data.genes.len();
    let Ok(regression) = study.build_regression(tissue, design, &study.compute_recorded_cos_sin())
    else {
        return Screening::default();
    };
    let mut workspace = regression.workspace();
    let rhythmic_count = data
        .rows()
        .filter_map(|row| workspace.fit(row).ok())
        .filter(|fit| fit.p_value() * (gene_count as f64) < SCREENING_SIGNIFICANCE_LEVEL)
        .count();
    if gene_count < MIN_CLOCK_GENE_COUNT || rhythmic_count >= MIN_CLOCK_GENE_COUNT {
        return Screening {
            rhythmic_count,
            is_informative: gene_count >= MIN_CLOCK_GENE_COUNT,
            is_low_rank: false,
        };
    }
    let plane = compute_principal_plane(study, tissue, design, data);
    let null_fraction = compute_null_variance_fraction(gene_count, plane.angles.len());
    Screening {
        rhythmic_count,
        // One rhythmic gene could pass the permutation test, but not the test of the variance.
        is_informative: plane.variance_fraction > null_fraction
            && passes_permutation_test(&plane.angles, &compute_observation_phases(study, tissue)),
        is_low_rank: plane.variance_fraction > null_fraction.max(MIN_LOW_RANK_VARIANCE_FRACTION),
    }
}

/// The fraction of variance in two components of independent genes whose eigenvalues are both at
/// the Marchenko-Pastur upper edge.
fn compute_null_variance_fraction(gene_count: usize, observation_count: usize) -> f64 {
    2.0 * (1.0 + (gene_count as f64 / observation_count as f64).sqrt()).powi(2) / gene_count as f64
}

/// The recorded phase of each observation: a sample, or the mean of a subject's replicates.
fn compute_observation_phases(study: &StudyIndex<'_>, tissue: usize) -> Vec<Option<f64>> {
    let [cosines, sines] = study.reduce_recorded_time_columns(tissue);
    std::iter::zip(cosines, sines)
        .map(|(cos, sin)| ((cos, sin) != (0.0, 0.0)).then(|| sin.atan2(cos)))
        .collect()
}

/// Principal component analysis of the genes' residuals from the covariates in `design`.
fn compute_principal_plane(
    study: &StudyIndex<'_>,
    tissue: usize,
    design: &Design,
    data: &StandardisedGenes,
) -> PrincipalPlane {
    let (repeated_measures, subjects) = (
        study.repeated_measures[tissue],
        &study.tissue_subjects[tissue],
    );
    let design = repeated_measures.reduce_design(design, subjects);
    let model = repeated_measures.build_least_squares(&design, subjects);
    let (mut fit, mut buffer) = (model.workspace(), Vec::new());
    let observation_count = model.sample_count();
    let mut residuals = DMatrix::zeros(observation_count, data.genes.len());
    let columns = residuals.as_mut_slice().chunks_exact_mut(observation_count);
    for (values, column) in data.rows().zip(columns) {
        if fit
            .fit(repeated_measures.reduce_values(values, subjects, &mut buffer))
            .is_ok()
        {
            fit.residuals(column);
        }
    }
    let total_sum_of_squares = residuals.norm_squared();
    let svd = residuals.svd(true, false);
    PrincipalPlane {
        angles: (svd.u.iter())
            .flat_map(|scores| scores.row_iter().map(|score| score[1].atan2(score[0])))
            .collect(),
        variance_fraction: svd.singular_values.rows(0, 2).norm_squared() / total_sum_of_squares,
    }
}

/// Tests whether many `angles` equal the recorded phases up to a rotation or a reflection.
///
/// The statistic is the sum of the squared resultant lengths of k (angle ∓ phase), for k = 1, 2, 3,
/// with the better sign. The higher harmonics retain power even if a third of the labels are half
/// a cycle wrong.
fn passes_permutation_test(angles: &[f64], recorded_phases: &[Option<f64>]) -> bool {
    let (mut angle_bases, phase_bases): (Vec<_>, Vec<_>) = std::iter::zip(angles, recorded_phases)
        .filter_map(|(&angle, &phase)| {
            Some((
                compute_harmonic_basis(angle),
                compute_harmonic_basis(phase?),
            ))
        })
        .unzip();
    let compute_statistic = |angle_bases: &[[f64; 8]]| {
        let (mut rotated, mut reflected) = (0.0_f64, 0.0);
        for (cos, sin) in [(0, 1), (2, 3), (4, 5)] {
            let sum_products = |angle_term: usize, phase_term: usize| {
                std::iter::zip(angle_bases, &phase_bases)
                    .map(|(angle, phase)| angle[angle_term] * phase[phase_term])
                    .sum::<f64>()
            };
            let (cos_cos, sin_sin) = (sum_products(cos, cos), sum_products(sin, sin));
            let (cos_sin, sin_cos) = (sum_products(cos, sin), sum_products(sin, cos));
            rotated += (cos_cos + sin_sin).powi(2) + (sin_cos - cos_sin).powi(2);
            reflected += (cos_cos - sin_sin).powi(2) + (sin_cos + cos_sin).powi(2);
        }
        rotated.max(reflected)
    };
    let observed = compute_statistic(&angle_bases);
    // A fixed stream makes the screening independent of the user's seed.
    let mut rng = stream(0, 0);
    (0..PERMUTATION_COUNT).all(|_| {
        angle_bases.shuffle(&mut rng);
        compute_statistic(&angle_bases) < observed
    })
}

#[cfg(test)]
mod tests;
