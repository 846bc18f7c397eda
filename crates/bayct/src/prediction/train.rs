//! Training of a clock on a study whose molecular phases have been estimated.
//!
//! The clock-gene model is fitted by Gibbs sampling, with multiple imputation of the phases from a
//! normal approximation to their posteriors. Fixing the phases at their point estimates would
//! understate the residual variance, because they were estimated from the same genes.

use std::f64::consts::FRAC_1_SQRT_2;

use circ_dist::{circular, empirical};
use circ_mcmc::{Interval, Stream, derive_seed, parallel, stream};
use nalgebra::DMatrix;
use rand::RngExt;
use rand_distr::StandardNormal;

use super::clock::{Clock, FORMAT_VERSION, GeneCurve, TissueClock};
use super::constants::{
    DRAW_COUNT, FACTOR_FREE_SWEEP_COUNT, IMPUTATION_INTERVAL, INTERVAL_WIDTH_IN_SD, MAX_GENE_COUNT,
    MAX_INTERVAL_WIDTH, MAX_SHRUNK_Z_SCORE, SHRINKAGE_TO_RECORDED_TIME, TARGET_GENE_COUNT,
    TRAINING_NOISE_PRECISION_SHAPE, TRAINING_SEED_INDEX, VARIANCE_JITTER, WARM_UP_SWEEP_COUNT,
};
use crate::Error;
use crate::clock_model::constants::{
    HARMONIC_TERM_COUNT, LATENT_TERM_COUNT, MIN_CLOCK_GENE_COUNT, NOISE_DEGREES_OF_FREEDOM,
};
use crate::clock_model::{ClockGeneModel, ClockGeneParameters, GeneScale, StandardisedGenes};
use crate::estimates::{Estimates, RhythmCall};
use crate::study_index::StudyIndex;

/// The number of terms in a mean curve: the intercept and the harmonics.
const CURVE_TERM_COUNT: usize = 1 + HARMONIC_TERM_COUNT;
/// The root mean square of a harmonic over the cycle.
const HARMONIC_RMS: f64 = FRAC_1_SQRT_2;

/// A training sample and the normal approximation to its phase, in radians.
struct TrainingSample {
    column: usize,
    phase_mean: f64,
    phase_sd: f64,
}

/// Posterior moments of the standardised curves.
struct CurveMoments {
    /// Genes × the curve's terms, scaled as in [`scale_coefficient`].
    means: DMatrix<f64>,
    /// The covariance of a new sample about the mean curves, averaged over the cycle. It includes
    /// the noise, the latent factors and the posterior uncertainty of the curves.
    predictive_covariance: DMatrix<f64>,
}

/// Returns `None` if no tissue has enough clock genes or rhythmic genes.
pub(crate) fn train_clock(
    study: &StudyIndex<'_>,
    estimates: &Estimates,
    calls: &[Vec<RhythmCall>],
    seed: u64,
) -> Result<Option<Clock>, Error> {
    let tissues = parallel::try_map(calls.iter().enumerate(), |(tissue, calls)| {
        let mut rng = stream(derive_seed(seed, TRAINING_SEED_INDEX), tissue as u64);
        train_tissue(study, estimates, tissue, calls, &mut rng)
    })?;
    let tissues: Vec<TissueClock> = tissues.into_iter().flatten().collect();
    Ok((!tissues.is_empty()).then(|| Clock::new(FORMAT_VERSION, study.period.length(), tissues)))
}

fn train_tissue(
    study: &StudyIndex<'_>,
    estimates: &Estimates,
    tissue: usize,
    calls: &[RhythmCall],
    rng: &mut Stream,
) -> Result<Option<TissueClock>, Error> {
    let expression = study.tissues[tissue].expression();
    let phases = study.slice_tissue(tissue, &estimates.sample_phases);
    let deviations: Vec<Interval> = phases
        .iter()
        .zip(study.slice_tissue(tissue, &study.recorded_phases))
        .map(|(estimate, &recorded)| estimate.compute_deviation(recorded))
        .collect();
    let deviation_sd = estimate_deviation_sd(&deviations);
    let samples: Vec<TrainingSample> = (0..phases.len())
        .filter_map(|column| {
            let deviation = circular::wrap(deviations[column].estimate);
            approximate_phase(column, phases[column].phase, deviation, deviation_sd)
        })
        .collect();
    let columns: Vec<usize> = samples.iter().map(|sample| sample.column).collect();
    let rows = select_rows(expression.genes(), estimates, tissue, calls);
    let data = StandardisedGenes::new(expression, rows, &columns);
    if data.genes.len() < MIN_CLOCK_GENE_COUNT {
        return Ok(None);
    }
    let moments = sample_curve_moments(&data, &samples, rng)?;
    let build_curve = |(gene, scale): (usize, &GeneScale)| GeneCurve {
        name: expression.genes()[scale.row].clone(),
        mean: scale.mean,
        standard_deviation: scale.standard_deviation,
        intercept: moments.means[(gene, 0)],
        harmonics: std::array::from_fn(|term| moments.means[(gene, 1 + term)] / HARMONIC_RMS),
        covariances: (0..=gene)
            .map(|other| moments.predictive_covariance[(gene, other)])
            .collect(),
    };
    Ok(Some(TissueClock {
        name: study.get_tissue_name(tissue),
        transform: Some(study.tissues[tissue].transform()),
        deviation_sd,
        genes: data.genes.iter().enumerate().map(build_curve).collect(),
    }))
}

/// The rows of the clock genes, followed by those of the rhythmic genes with the highest
/// signal-to-noise ratio.
fn select_rows(
    gene_names: &[String],
    estimates: &Estimates,
    tissue: usize,
    calls: &[RhythmCall],
) -> Vec<usize> {
    let is_clock_gene = estimates.flag_clock_genes(tissue);
    let compute_priority = |row: usize| match &estimates.rhythms[tissue][row] {
        Ok(rhythm) if !is_clock_gene[row] => rhythm.amplitude.estimate / rhythm.sigma,
        _ => f64::INFINITY,
    };
    let mut rows: Vec<usize> = (0..calls.len())
        .filter(|&row| is_clock_gene[row] || calls[row].is_rhythmic)
        .collect();
    rows.sort_unstable_by(|&a, &b| {
        compute_priority(b)
            .total_cmp(&compute_priority(a))
            .then_with(|| gene_names[a].cmp(&gene_names[b]))
    });
    let clock_gene_count = is_clock_gene.iter().filter(|flag| **flag).count();
    rows.truncate(clock_gene_count.clamp(TARGET_GENE_COUNT, MAX_GENE_COUNT));
    rows
}

/// A robust estimate of the standard deviation of the true deviations: the dispersion of their
/// estimates combined with their posterior uncertainty. Medians discount mislabelled samples.
fn estimate_deviation_sd(deviations: &[Interval]) -> f64 {
    let compute_median = |statistic: fn(&Interval) -> f64| {
        let mut values: Vec<f64> = deviations
            .iter()
            .map(statistic)
            .filter(|value| !value.is_nan())
            .collect();
        if values.is_empty() {
            0.0
        } else {
            empirical::median(&mut values)
        }
    };
    let between_sample_sd = compute_median(|deviation| {
        circ_dist::empirical::MAD_TO_SD * circular::wrap(deviation.estimate).abs()
    });
    let posterior_sd =
        compute_median(|deviation| (deviation.upper - deviation.lower) / INTERVAL_WIDTH_IN_SD);
    between_sample_sd.hypot(posterior_sd)
}

/// Returns `None` if the sample's phase is undefined or too uncertain to train on.
fn approximate_phase(
    column: usize,
    phase: Interval,
    deviation: f64,
    deviation_sd: f64,
) -> Option<TrainingSample> {
    // The comparison is false for an untimed sample, whose deviation is NaN.
    let (correction, sd_scale) = if deviation.abs() < MAX_SHRUNK_Z_SCORE * deviation_sd {
        (
            SHRINKAGE_TO_RECORDED_TIME * deviation,
            1.0 - SHRINKAGE_TO_RECORDED_TIME,
        )
    } else {
        (0.0, 1.0)
    };
    let width = phase.upper - phase.lower;
    (width < MAX_INTERVAL_WIDTH).then(|| TrainingSample {
        column,
        phase_mean: phase.estimate - correction,
        phase_sd: sd_scale * width / INTERVAL_WIDTH_IN_SD,
    })
}

/// The coefficient of `term` (intercept, harmonics, factors) times its predictor's root mean
/// square, so that products of coefficients are covariances averaged over the cycle.
fn scale_coefficient(gene: &ClockGeneParameters, term: usize) -> f64 {
    match term {
        0 => gene.fixed_effects[0],
        1..CURVE_TERM_COUNT => HARMONIC_RMS * gene.coefficients[term - 1],
        _ => gene.coefficients[term - 1],
    }
}

fn sample_curve_moments(
    data: &StandardisedGenes,
    samples: &[TrainingSample],
    rng: &mut Stream,
) -> Result<CurveMoments, Error> {
    let impute_phases = |rng: &mut Stream| -> Vec<f64> {
        samples
            .iter()
            .map(|sample| {
                sample.phase_mean + sample.phase_sd * rng.sample::<f64, _>(StandardNormal)
            })
            .collect()
    };
    let mut model = ClockGeneModel::new(data, &[], None, rng);
    model.noise_prior.shape = TRAINING_NOISE_PRECISION_SHAPE;
    let mut phases = impute_phases(rng);
    let gene_count = data.genes.len();
    let mut sums = DMatrix::zeros(gene_count, CURVE_TERM_COUNT);
    let mut product_sums = DMatrix::zeros(gene_count, gene_count);
    for sweep in 0..WARM_UP_SWEEP_COUNT + DRAW_COUNT {
        if sweep >= FACTOR_FREE_SWEEP_COUNT {
            model.sample_factor_scores(&phases, 0.0, rng);
        }
        model.sample_parameters(&phases, rng)?;
        if sweep >= WARM_UP_SWEEP_COUNT {
            let coefficients = DMatrix::from_fn(gene_count, 1 + LATENT_TERM_COUNT, |gene, term| {
                scale_coefficient(&model.genes[gene], term)
            });
            sums += coefficients.columns(0, CURVE_TERM_COUNT);
            product_sums += &coefficients * coefficients.transpose();
            for (index, gene) in model.genes.iter().enumerate() {
                let student_variance = gene.noise_variance * NOISE_DEGREES_OF_FREEDOM
                    / (NOISE_DEGREES_OF_FREEDOM - 2.0);
                product_sums[(index, index)] += student_variance + VARIANCE_JITTER;
            }
        }
        if sweep.is_multiple_of(IMPUTATION_INTERVAL) {
            phases = impute_phases(rng);
        }
    }
    let means = sums / DRAW_COUNT as f64;
    Ok(CurveMoments {
        predictive_covariance: product_sums / DRAW_COUNT as f64 - &means * means.transpose(),
        means,
    })
}
