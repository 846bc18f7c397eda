//! Quality control of samples: detection of those that are not measurements of the same kind as
//! the others. Ordinary biological outliers are left to the models.

use std::fmt;

use circ_mcmc::parallel;

use super::duplicates::{MIN_DISTINCT_VALUE_COUNT, find_duplicate_columns};
use super::scale_outliers::flag_other_scale;
use super::statistics::{compute_median, compute_quantile};
use crate::{Error, Expression, Scale, Transform};

/// The quantile of a sample's absolute values that represents its magnitude.
const MAGNITUDE_QUANTILE: f64 = 0.9;
/// The scale is detected from the samples whose magnitude is within this factor of the median.
const MAX_TYPICAL_MAGNITUDE_RATIO: f64 = 4.0;
/// With fewer samples there is no reliable majority to compare a sample with.
const MIN_SAMPLE_COUNT: usize = 4;
/// With fewer genes, biology alone can make one sample far from all the others.
const MIN_OUTLIER_GENE_COUNT: usize = 20;
/// An outlier is this many times as far from the genes' medians as a typical sample, and has no other
/// sample within [`MAX_NEIGHBOUR_DISTANCE_FRACTION`] of that distance.
const OUTLIER_DISTANCE_RATIO: f64 = 6.0;
const MAX_NEIGHBOUR_DISTANCE_FRACTION: f64 = 0.6;
/// A library below this fraction of the median size is examined for excess noise.
const SMALL_LIBRARY_FRACTION: f64 = 0.1;
/// A small library has failed if it is this many times as far from the genes' medians as a
/// typical sample. It then contributes as much noise as four others.
const NOISY_LIBRARY_DISTANCE_RATIO: f64 = 2.0;
/// A sample has failed if the fraction of the expressed genes that are at its lowest value exceeds
/// that of a typical sample by this much.
const MAX_EXCESS_DROPOUT: f64 = 0.25;
/// A sample with fewer genes can be all zeros by coincidence.
const MIN_ZERO_SAMPLE_GENE_COUNT: usize = 4;

/// A sample that quality control excluded. It displays as its quoted name and the reason.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ExcludedSample {
    /// The sample's name.
    pub sample: String,
    /// The check that it failed.
    pub reason: ExclusionReason,
}

/// The reason why a sample was excluded.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ExclusionReason {
    /// Every gene has the same value, usually 0.
    Constant {
        /// That value.
        value: f64,
    },
    /// Every value equals that of another sample, which is retained.
    Duplicate {
        /// The name of the retained sample.
        original: String,
    },
    /// The library is so small that its counts are mostly noise.
    FailedLibrary {
        /// The sample's total count.
        size: f64,
        /// The median of the samples' total counts.
        median_size: f64,
    },
    /// Far more genes are undetected than in the other samples, as in a normalised failed library.
    Dropout {
        /// The fraction of the expressed genes that are at the sample's lowest value.
        fraction: f64,
    },
    /// The values are on another scale, as in a sample that was not log-transformed.
    OtherScale {
        /// The 90th percentile of the sample's absolute values.
        magnitude: f64,
        /// The median of that percentile over the samples.
        median_magnitude: f64,
    },
    /// The sample resembles no other sample.
    Outlier {
        /// Its median absolute difference from the genes' medians, relative to a typical sample's.
        distance_ratio: f64,
    },
}

impl fmt::Display for ExcludedSample {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:?} (", self.sample)?;
        match &self.reason {
            ExclusionReason::Constant { value } => write!(formatter, "every value is {value}"),
            ExclusionReason::Duplicate { original } => {
                write!(formatter, "an exact duplicate of {original:?}")
            }
            ExclusionReason::FailedLibrary { size, median_size } => write!(
                formatter,
                "a failed library, with {size:.0} counts against a median of {median_size:.0}"
            ),
            ExclusionReason::OtherScale {
                magnitude,
                median_magnitude,
            } => write!(
                formatter,
                "on another scale, with a 90th percentile of {magnitude:.1} against {median_magnitude:.1}"
            ),
            ExclusionReason::Dropout { fraction } => write!(
                formatter,
                "a failed sample, with {:.0}% of the expressed genes undetected",
                100.0 * fraction
            ),
            ExclusionReason::Outlier { distance_ratio } => write!(
                formatter,
                "an outlier, {distance_ratio:.0} times as far from the median sample as is typical"
            ),
        }?;
        formatter.write_str(")")
    }
}

/// Returns, by column, the reason to exclude the sample, if there is one. The scale is detected
/// unless it is given.
pub(super) fn assess_samples(
    matrix: &Expression,
    scale: Option<Scale>,
) -> Result<Vec<Option<ExclusionReason>>, Error> {
    let mut reasons: Vec<Option<ExclusionReason>> = (0..matrix.samples.len())
        .map(|column| find_constant_value(matrix, column))
        .map(|value| value.map(|value| ExclusionReason::Constant { value }))
        .collect();
    for (copy, original) in find_duplicate_columns(matrix) {
        let original = matrix.samples[original].clone();
        reasons[copy] = Some(ExclusionReason::Duplicate { original });
    }
    let is_candidate: Vec<bool> = reasons.iter().map(Option::is_none).collect();
    let columns: Vec<usize> = (0..reasons.len()).filter(|&c| is_candidate[c]).collect();
    if columns.len() < MIN_SAMPLE_COUNT {
        return Ok(reasons);
    }
    let mut subset = matrix.subsample_rows();
    subset.retain_columns(&is_candidate);
    let comparison = SampleComparison::new(subset, scale)?;
    let sizes = (comparison.scale == Scale::Counts).then(|| matrix.sum_columns());
    let median_size = compute_median(sizes.iter().flatten().copied());
    for (index, &column) in columns.iter().enumerate() {
        reasons[column] = match sizes.as_ref().map(|sizes| sizes[column]) {
            Some(size)
                if size < SMALL_LIBRARY_FRACTION * median_size
                    && comparison.distance_ratios[index] > NOISY_LIBRARY_DISTANCE_RATIO =>
            {
                Some(ExclusionReason::FailedLibrary { size, median_size })
            }
            _ => comparison.classify_outlier(index),
        };
    }
    Ok(reasons)
}

fn find_constant_value(matrix: &Expression, column: usize) -> Option<f64> {
    let mut observed = matrix.iter_column(column).filter(|value| !value.is_nan());
    let first = observed.clone().next()?;
    (observed.clone().all(|value| value == first)
        && observed
            .nth(
                if first == 0.0 {
                    MIN_ZERO_SAMPLE_GENE_COUNT
                } else {
                    MIN_DISTINCT_VALUE_COUNT
                } - 1,
            )
            .is_some())
    .then_some(first)
}

/// The samples' distances from the genes' medians, on the additive scale of the majority.
struct SampleComparison {
    scale: Scale,
    matrix: Expression,
    magnitudes: Vec<f64>,
    is_other_scale: Vec<bool>,
    dropout_fractions: Vec<f64>,
    typical_dropout_fraction: f64,
    median_magnitude: f64,
    typical_distance: f64,
    /// By sample, its distance divided by `typical_distance`.
    distance_ratios: Vec<f64>,
}

impl SampleComparison {
    fn new(mut matrix: Expression, scale: Option<Scale>) -> Result<Self, Error> {
        let magnitudes = parallel::map(0..matrix.samples.len(), |column| {
            compute_quantile(matrix.iter_column(column).map(f64::abs), MAGNITUDE_QUANTILE)
        });
        let is_other_scale = match flag_other_scale(&matrix) {
            // A stated scale overrides the suspicion that half of the samples are on another.
            Err(_) if scale.is_some() => vec![false; magnitudes.len()],
            result => result?,
        };
        // An order statistic, so that at least one sample is typical.
        let median_magnitude = compute_quantile(magnitudes.iter().copied(), 0.5);
        let is_typical: Vec<bool> = (magnitudes.iter())
            .map(|&magnitude| {
                !differ_by_factor(magnitude, median_magnitude, MAX_TYPICAL_MAGNITUDE_RATIO)
            })
            .collect();
        let mut typical_samples = matrix.clone();
        typical_samples.retain_columns(&is_typical);
        let transform = scale.map_or_else(|| Transform::detect(&typical_samples), Transform::new);
        // Unexpressed genes are equal in all samples, and would hide every difference.
        let medians: Vec<f64> = compute_row_medians(&matrix);
        let dropout_fractions = compute_dropout_fractions(&matrix, &medians);
        let positive_medians = medians.iter().copied().filter(|median| *median > 0.0);
        let min_median = compute_quantile(positive_medians, 0.5);
        if medians.len() > 2 * MIN_OUTLIER_GENE_COUNT && !min_median.is_nan() {
            matrix.retain_rows(&Vec::from_iter(medians.iter().map(|m| *m >= min_median)));
        }
        // If this fails, so does the transformation of the whole matrix, which reports it.
        matrix.apply_transform(transform).ok();

        let medians = compute_row_medians(&matrix);
        let distances = parallel::map(0..matrix.samples.len(), |column| {
            compute_distance(matrix.iter_column(column), medians.iter().copied())
        });
        let typical_distance = compute_median(distances.iter().copied().filter(|d| *d > 0.0));
        Ok(Self {
            scale: transform.scale,
            matrix,
            magnitudes,
            median_magnitude,
            is_other_scale,
            typical_dropout_fraction: compute_median(dropout_fractions.iter().copied()),
            dropout_fractions,
            typical_distance,
            distance_ratios: (distances.iter().map(|d| d / typical_distance)).collect(),
        })
    }

    fn classify_outlier(&self, index: usize) -> Option<ExclusionReason> {
        let (magnitude, median_magnitude) = (self.magnitudes[index], self.median_magnitude);
        if self.is_other_scale[index] {
            return Some(ExclusionReason::OtherScale {
                magnitude,
                median_magnitude,
            });
        }
        let (fraction, distance_ratio) =
            (self.dropout_fractions[index], self.distance_ratios[index]);
        if self.matrix.genes.len() < MIN_OUTLIER_GENE_COUNT {
            return None;
        }
        if fraction > self.typical_dropout_fraction + MAX_EXCESS_DROPOUT {
            return Some(ExclusionReason::Dropout { fraction });
        }
        // The samples of a small, distinct group are far from the medians but near each other.
        let is_neighbour = |other: usize| {
            let [first, second] = [index, other].map(|column| self.matrix.iter_column(column));
            other != index
                && compute_distance(first, second)
                    < MAX_NEIGHBOUR_DISTANCE_FRACTION * distance_ratio * self.typical_distance
        };
        (distance_ratio > OUTLIER_DISTANCE_RATIO && !(0..self.magnitudes.len()).any(is_neighbour))
            .then_some(ExclusionReason::Outlier { distance_ratio })
    }
}

/// By column, the fraction of the genes with a median above the matrix's lowest values that have the
/// column's lowest value, which is 0 or a transformation of 0.
fn compute_dropout_fractions(matrix: &Expression, medians: &[f64]) -> Vec<f64> {
    let floors: Vec<f64> = (0..matrix.samples.len())
        .map(|column| matrix.iter_column(column).fold(f64::NAN, f64::min))
        .collect();
    let typical_floor = compute_median(floors.iter().copied());
    let (mut counts, mut expressed_count) = (vec![0.0; floors.len()], 0.0);
    for (row, _) in matrix
        .rows()
        .zip(medians)
        .filter(|(_, median)| **median > typical_floor)
    {
        expressed_count += 1.0;
        for ((count, value), floor) in counts.iter_mut().zip(row).zip(&floors) {
            *count += f64::from(value == floor);
        }
    }
    counts.iter().map(|count| count / expressed_count).collect()
}

fn differ_by_factor(first: f64, second: f64, factor: f64) -> bool {
    first > factor * second || second > factor * first
}

fn compute_row_medians(matrix: &Expression) -> Vec<f64> {
    (matrix.rows())
        .map(|row| compute_median(row.iter().copied()))
        .collect()
}

/// The median absolute difference.
fn compute_distance(first: impl Iterator<Item = f64>, second: impl Iterator<Item = f64>) -> f64 {
    compute_median(first.zip(second).map(|(a, b)| (a - b).abs()))
}
