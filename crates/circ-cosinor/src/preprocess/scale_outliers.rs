//! Detection of samples that were transformed differently from the others.

use std::ops::RangeInclusive;

use super::statistics::{compute_median, compute_quantile};
use crate::{Error, Expression, Scale};

/// The quantile of a sample's values that represents its largest ones.
const TOP_QUANTILE: f64 = 0.99;
/// Two sets of samples can be on different scales if this factor separates their top values.
const MIN_GAP_FACTOR: f64 = 2.0;
/// The binary logarithm of unlogged values, divided by their logarithm to a base from 2 to 10, with
/// a margin for differences between the samples.
const LOG_BASE_RATIO_RANGE: RangeInclusive<f64> = 0.8..=4.0;
/// The ratios of binary and of natural logarithms to decimal ones, and their tolerance.
const DECIMAL_LOG_RATIOS: [f64; 2] = [std::f64::consts::LOG2_10, std::f64::consts::LN_10];
const RATIO_TOLERANCE: f64 = 0.08;
/// With fewer genes, a rhythm or a treatment can scale a whole sample by such a ratio.
const MIN_GENE_COUNT: usize = 20;
/// If over this fraction of the samples is on each of two scales, neither is the exception.
const MAX_MINORITY_FRACTION: f64 = 0.25;

/// Flags the minority of the columns if the samples fall into two sets, and a logarithm or a change
/// of base maps one set onto the other.
pub(super) fn flag_other_scale(matrix: &Expression) -> Result<Vec<bool>, Error> {
    let top_values: Vec<f64> = (0..matrix.samples.len())
        .map(|column| compute_quantile(matrix.iter_column(column), TOP_QUANTILE))
        .collect();
    let mut order: Vec<usize> = (0..top_values.len())
        .filter(|&column| top_values[column] > 0.0)
        .collect();
    order.sort_by(|&a, &b| top_values[a].total_cmp(&top_values[b]));
    let compute_gap = |split: usize| top_values[order[split]] / top_values[order[split - 1]];
    let mut flags = vec![false; top_values.len()];
    let Some(split) = (1..order.len()).max_by(|&a, &b| compute_gap(a).total_cmp(&compute_gap(b)))
    else {
        return Ok(flags);
    };
    let (lower, upper) = order.split_at(split);
    let [lower_top, upper_top] = [lower, upper]
        .map(|columns| compute_median(columns.iter().map(|&column| top_values[column])));
    let is_mapped = if upper_top > Scale::MAX_LOG_VALUE {
        LOG_BASE_RATIO_RANGE.contains(&(upper_top.log2() / lower_top))
            && compute_gap(split) > MIN_GAP_FACTOR * MIN_GAP_FACTOR
    } else {
        matrix.genes.len() >= MIN_GENE_COUNT
            && DECIMAL_LOG_RATIOS
                .iter()
                .any(|ratio| (upper_top / lower_top / ratio - 1.0).abs() < RATIO_TOLERANCE)
    };
    let has_fractions = matrix
        .iter_column(lower[0])
        .any(|value| value.fract().abs() > 0.0);
    if !(is_mapped && has_fractions && compute_gap(split) > MIN_GAP_FACTOR) {
        return Ok(flags);
    }
    let minority = if lower.len() < upper.len() {
        lower
    } else {
        upper
    };
    if minority.len() as f64 > MAX_MINORITY_FRACTION * order.len() as f64 {
        return Err(Error::MixedScales {
            smaller: matrix.samples[lower[0]].clone(),
            larger: matrix.samples[upper[0]].clone(),
        });
    }
    minority.iter().for_each(|&column| flags[column] = true);
    Ok(flags)
}
