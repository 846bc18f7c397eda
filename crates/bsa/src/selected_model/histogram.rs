//! A histogram of the period's posterior, for plotting.

use circ_dist::vector::logistic;

use crate::data::time_axis::TimeAxis;
use crate::search::frequency_prior::FrequencyPrior;
use crate::search::piecewise_distribution::PiecewiseDistribution;

/// The number of bins of equal width in the log period.
const EVEN_BIN_COUNT: i32 = 80;
/// Further edges lie at this many quantiles on each side of the median.
const QUANTILES_PER_TAIL: i32 = 10;
/// Quantile i has the log odds i · (`LOGIT_STEP` + `LOGIT_STEP_GROWTH` · |i|), which ends at ±7.
const LOGIT_STEP: f64 = 0.4;
const LOGIT_STEP_GROWTH: f64 = 0.03;
/// Edges with a smaller relative difference are merged.
const MIN_RELATIVE_BIN_WIDTH: f64 = 1e-13;

/// Both edges of each bin, as a period and the density of the log period, in ascending order.
pub(super) fn compute_histogram(
    distribution: &PiecewiseDistribution,
    axis: &TimeAxis,
    prior: FrequencyPrior,
) -> Vec<(f64, f64)> {
    let even_edges = (0..=EVEN_BIN_COUNT).map(|index| {
        prior.lower * (prior.upper / prior.lower).powf(f64::from(index) / f64::from(EVEN_BIN_COUNT))
    });
    let quantile_edges = (-QUANTILES_PER_TAIL..=QUANTILES_PER_TAIL)
        .map(f64::from)
        .map(|index| {
            distribution.quantile(logistic(
                index * (LOGIT_STEP + LOGIT_STEP_GROWTH * index.abs()),
            ))
        });
    let mut edges: Vec<f64> = even_edges
        .chain(quantile_edges)
        .filter(|frequency| *frequency > 0.0)
        .collect();
    edges.sort_by(|a, b| b.total_cmp(a));
    edges.dedup_by(|next, previous| *next > *previous * (1.0 - MIN_RELATIVE_BIN_WIDTH));
    edges
        .array_windows()
        .flat_map(|&[upper, lower]| {
            let density =
                (distribution.cdf(upper) - distribution.cdf(lower)) / (upper / lower).ln();
            [
                (axis.to_period(upper), density),
                (axis.to_period(lower), density),
            ]
        })
        .collect()
}
