//! The posterior of a new sample's phase, evaluated on a grid under a uniform prior.
//!
//! The standardised values are multivariate t with location `intercept + s · curve(θ)` and the
//! clock's predictive covariance as scale matrix. The amplitude scale s has a discrete prior, and
//! an outlier component is independent of θ.

use std::f64::consts::TAU;

use circ_cosinor::Expression;
use circ_dist::log_space::exp_shifted_in_place;
use circ_dist::vector;
use circ_mcmc::{Interval, parallel};
use nalgebra::{DMatrix, Matrix5, Vector5};

use super::clock::{Clock, GeneCurve, TissueClock};
use super::constants::{
    AMPLITUDE_SCALE_PRIOR, AmplitudeComponent, MAX_INFORMATIVE_INTERVAL_FRACTION, MAX_Z_SCORE,
    MIN_KERNEL_SD, MIN_PREDICTION_GENE_COUNT, OUTLIER_PROBABILITY, POSTERIOR_GRID_SIZE,
    RESIDUAL_DEGREES_OF_FREEDOM, Z_SCORE_CLAMP,
};
use crate::Error;
use crate::clock_genes::find_rows;
use crate::phase::{compute_grid_interval, compute_harmonic_basis};

/// The predicted times of new samples, from [`Clock::predict`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// In the order of the matrix's columns.
    pub samples: Vec<PredictedTime>,
    /// The clock's genes that are present in the matrix.
    pub genes_used: Vec<String>,
    /// The clock's genes that are absent from the matrix.
    pub genes_missing: Vec<String>,
}

/// One new sample's predicted time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PredictedTime {
    /// The sample's name.
    pub sample: String,
    /// The molecular time in [0, period). Its interval runs forward and may cross 0. The interval
    /// includes the variance of the training subjects' deviations from their recorded times, so
    /// it should also cover the time of sampling.
    pub molecular_time: Interval,
    /// The posterior probabilities of evenly spaced times from 0. They sum to 1.
    pub posterior: Vec<f64>,
    /// The width of the interval as a fraction of the period.
    interval_fraction: f64,
}

impl PredictedTime {
    /// Whether the sample is informative about time: its credible interval covers at most three
    /// quarters of the cycle. Otherwise the point estimate should not be interpreted.
    pub fn has_clock_signal(&self) -> bool {
        self.interval_fraction <= MAX_INFORMATIVE_INTERVAL_FRACTION
    }
}

/// A new sample's value of one of the clock's genes, standardised with the training moments.
#[derive(Clone, Copy)]
struct Observation {
    gene: usize,
    z_score: f64,
}

impl Clock {
    /// Predicts the time of each sample, independently of the others. `tissue` selects one of the
    /// clock's tissues, and may be `None` if there is only one. The values must be on the additive
    /// scale of the training data; [`choose_transform`](Self::choose_transform) gives the conversion.
    ///
    /// # Errors
    ///
    /// If the clock has no such tissue, the matrix has fewer than two of its genes, or most samples
    /// are on a different scale from the training data.
    pub fn predict(
        &self,
        expression: &Expression,
        tissue: Option<&str>,
    ) -> Result<Prediction, Error> {
        let tissue = self.find_tissue(tissue)?;
        let gene_names = tissue.list_gene_names();
        let rows = find_rows(&gene_names, expression);
        let present_count = rows.iter().flatten().count();
        if present_count < MIN_PREDICTION_GENE_COUNT {
            return Err(Error::ClockGenesMissing {
                found: present_count,
                expected: gene_names.join(", "),
            });
        }
        let observations: Vec<Vec<Observation>> = (0..expression.samples().len())
            .map(|column| standardise_sample(&tissue.genes, expression, &rows, column))
            .collect();
        check_scale(&tissue.genes, &observations)?;
        let samples = expression.samples().iter().zip(&observations);
        let samples = parallel::map(samples, |(name, observations)| {
            let posterior = compute_posterior(tissue, observations);
            let posterior = convolve_von_mises(&posterior, tissue.deviation_sd);
            let phase = compute_grid_interval(&posterior);
            PredictedTime {
                sample: name.clone(),
                molecular_time: phase.to_time_of_day(self.period()),
                posterior: posterior.to_vec(),
                interval_fraction: (phase.upper - phase.lower) / TAU,
            }
        });
        let select_names = |is_present: bool| {
            std::iter::zip(&gene_names, &rows)
                .filter(|(_, row)| row.is_some() == is_present)
                .map(|(name, _)| name.clone())
                .collect()
        };
        Ok(Prediction {
            samples,
            genes_used: select_names(true),
            genes_missing: select_names(false),
        })
    }

    /// Prefers an exact match of the name to a case-insensitive one.
    pub(super) fn find_tissue(&self, requested: Option<&str>) -> Result<&TissueClock, Error> {
        let find_by = |is_match: fn(&str, &str) -> bool| {
            self.tissues.iter().find(|tissue| {
                (tissue.name.as_deref().zip(requested))
                    .is_some_and(|(name, requested)| is_match(name, requested))
            })
        };
        match &self.tissues[..] {
            [only] if requested.is_none() || only.name.is_none() => Ok(only),
            _ => find_by(str::eq)
                .or_else(|| find_by(str::eq_ignore_ascii_case))
                .ok_or_else(|| Error::UnknownTissue {
                    found: requested.map_or("none".to_owned(), |name| format!("{name:?}")),
                    expected: self.tissues().flatten().collect::<Vec<_>>().join(", "),
                }),
        }
    }
}

/// Omits the genes that are absent from `expression` or missing in this `column`.
fn standardise_sample(
    genes: &[GeneCurve],
    expression: &Expression,
    rows: &[Option<usize>],
    column: usize,
) -> Vec<Observation> {
    let standardise_gene = |(gene, curve): (usize, &GeneCurve)| {
        let value = expression.row(rows[gene]?)[column];
        let z_score =
            ((value - curve.mean) / curve.standard_deviation).clamp(-Z_SCORE_CLAMP, Z_SCORE_CLAMP);
        (!z_score.is_nan()).then_some(Observation { gene, z_score })
    };
    genes
        .iter()
        .enumerate()
        .filter_map(standardise_gene)
        .collect()
}

/// Fails if, in most samples, at least half of the genes exceed [`MAX_Z_SCORE`].
fn check_scale(genes: &[GeneCurve], samples: &[Vec<Observation>]) -> Result<(), Error> {
    let is_extreme = |observation: &&Observation| observation.z_score.abs() > MAX_Z_SCORE;
    let observed = samples.iter().filter(|sample| !sample.is_empty());
    let mismatched = observed
        .clone()
        .filter(|sample| 2 * sample.iter().filter(is_extreme).count() >= sample.len());
    if 2 * mismatched.clone().count() > observed.count()
        && let Some(example) = mismatched.flatten().find(is_extreme)
    {
        let gene = &genes[example.gene];
        return Err(Error::ScaleMismatch {
            gene: gene.name.clone(),
            value: gene.mean + example.z_score * gene.standard_deviation,
            mean: gene.mean,
            standard_deviation: gene.standard_deviation,
        });
    }
    Ok(())
}

fn compute_grid_phase(point: usize) -> f64 {
    TAU * point as f64 / POSTERIOR_GRID_SIZE as f64
}

/// The normalised posterior on the grid; uniform if there are no observations.
fn compute_posterior(tissue: &TissueClock, observations: &[Observation]) -> Vec<f64> {
    let gene_indices: Vec<usize> = observations.iter().map(|value| value.gene).collect();
    let Some(cholesky_factor) = tissue
        .compute_cholesky_factor(&gene_indices)
        .filter(|_| !observations.is_empty())
    else {
        return vec![1.0 / POSTERIOR_GRID_SIZE as f64; POSTERIOR_GRID_SIZE];
    };
    // The residual is [harmonic coefficients | centred values] · (−s h(θ), 1), so one 5 × 5 Gram
    // matrix gives the squared Mahalanobis distance for every θ and s.
    let mut whitened = DMatrix::from_fn(observations.len(), 5, |row, term| {
        let Observation { gene, z_score } = observations[row];
        let curve = &tissue.genes[gene];
        let centred_value = z_score - curve.intercept;
        curve.harmonics.get(term).copied().unwrap_or(centred_value)
    });
    cholesky_factor.solve_lower_triangular_mut(&mut whitened);
    let gram = Matrix5::from_column_slice(whitened.tr_mul(&whitened).as_slice());
    let half_ln_determinant: f64 = cholesky_factor
        .diagonal()
        .iter()
        .map(|pivot| pivot.ln())
        .sum();

    let ln_student_kernel = |squared_distance: f64| {
        -0.5 * (RESIDUAL_DEGREES_OF_FREEDOM + observations.len() as f64)
            * (squared_distance.max(0.0) / RESIDUAL_DEGREES_OF_FREEDOM).ln_1p()
    };
    let sum_of_squares = observations
        .iter()
        .map(|value| value.z_score * value.z_score)
        .sum();
    let ln_outlier_weight = OUTLIER_PROBABILITY.ln() + ln_student_kernel(sum_of_squares);
    // By mixture component and grid point.
    let mut weights = vec![ln_outlier_weight; POSTERIOR_GRID_SIZE];
    for AmplitudeComponent { scale, probability } in AMPLITUDE_SCALE_PRIOR {
        weights.extend((0..POSTERIOR_GRID_SIZE).map(|point| {
            let [cos, sin, cos2, sin2, ..] =
                compute_harmonic_basis(compute_grid_phase(point)).map(|term| -scale * term);
            let contrast = Vector5::new(cos, sin, cos2, sin2, 1.0);
            let squared_distance = contrast.dot(&(gram * contrast));
            probability.ln() - half_ln_determinant + ln_student_kernel(squared_distance)
        }));
    }
    exp_shifted_in_place(&mut weights);
    let total = vector::sum(&weights);
    (0..POSTERIOR_GRID_SIZE)
        .map(|point| {
            weights[point..]
                .iter()
                .step_by(POSTERIOR_GRID_SIZE)
                .sum::<f64>()
                / total
        })
        .collect()
}

/// The circular convolution of `posterior` with a von Mises density of concentration 1 / `sd`².
fn convolve_von_mises(posterior: &[f64], sd: f64) -> [f64; POSTERIOR_GRID_SIZE] {
    let variance = sd.max(MIN_KERNEL_SD).powi(2);
    // Two cycles, so that every cyclic shift is a contiguous slice.
    let kernel: Vec<f64> = (0..2 * POSTERIOR_GRID_SIZE)
        .map(|point| ((compute_grid_phase(point).cos() - 1.0) / variance).exp())
        .collect();
    let total = vector::sum(&kernel[..POSTERIOR_GRID_SIZE]);
    std::array::from_fn(|point| {
        vector::dot(posterior, &kernel[POSTERIOR_GRID_SIZE - point..]) / total
    })
}
