//! A distribution of frequency with a piecewise constant density.

use circ_dist::log_space::log_sum_exp;

use super::constants::NEGLIGIBLE_BIN_LN_RATIO;
use crate::Interval;

/// A normal distribution is discretised in this many segments on each side of its mean.
const SEGMENTS_PER_NORMAL_TAIL: i32 = 20;
/// Their width in standard deviations, so that they cover ±4.
const NORMAL_SEGMENT_WIDTH: f64 = 0.2;

/// An unnormalised mass that is uniform between two frequencies.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment {
    pub(crate) start: f64,
    pub(crate) end: f64,
    pub(crate) ln_mass: f64,
}

/// A vertex of the piecewise linear distribution function.
#[derive(Clone, Copy, Debug)]
struct Knot {
    frequency: f64,
    cumulative_probability: f64,
}

/// The start or the end of a segment.
struct Edge {
    frequency: f64,
    density_change: f64,
    is_start: bool,
}

/// Stores the distribution function, because it is evaluated at every node of the coarse scan.
#[derive(Clone, Debug)]
pub(crate) struct PiecewiseDistribution {
    /// In ascending order.
    knots: Vec<Knot>,
}

impl PiecewiseDistribution {
    /// The normalised sum of `segments`, which may overlap.
    pub(crate) fn new(segments: impl Iterator<Item = Segment> + Clone) -> Self {
        let ln_total_mass = log_sum_exp(segments.clone().map(|segment| segment.ln_mass));
        let mut edges = Vec::new();
        for Segment {
            start,
            end,
            ln_mass,
        } in segments
        {
            if ln_mass > ln_total_mass - NEGLIGIBLE_BIN_LN_RATIO && end > start {
                let density = (ln_mass - ln_total_mass).exp() / (end - start);
                edges.push(Edge {
                    frequency: start,
                    density_change: density,
                    is_start: true,
                });
                edges.push(Edge {
                    frequency: end,
                    density_change: -density,
                    is_start: false,
                });
            }
        }
        edges.sort_by(|a, b| a.frequency.total_cmp(&b.frequency));

        let mut knots = Vec::with_capacity(edges.len());
        let mut knot = Knot {
            frequency: 0.0,
            cumulative_probability: 0.0,
        };
        let (mut density, mut overlap_count) = (0.0_f64, 0);
        for edge in edges {
            knot.cumulative_probability += density.max(0.0) * (edge.frequency - knot.frequency);
            knot.frequency = edge.frequency;
            knots.push(knot);
            overlap_count += if edge.is_start { 1 } else { -1 };
            // Resetting the density between segments discards the accumulated rounding error.
            density = if overlap_count == 0 {
                0.0
            } else {
                density + edge.density_change
            };
        }
        let total_mass = knot.cumulative_probability;
        knots
            .iter_mut()
            .for_each(|knot| knot.cumulative_probability /= total_mass);
        Self { knots }
    }

    /// An equally weighted mixture of normal distributions.
    pub(crate) fn from_normal_mixture(means: &[f64], standard_deviations: &[f64]) -> Self {
        let discretise_normal = |(&mean, &sd): (&f64, &f64)| {
            (-SEGMENTS_PER_NORMAL_TAIL..SEGMENTS_PER_NORMAL_TAIL).map(move |index| {
                let z_score = NORMAL_SEGMENT_WIDTH * f64::from(index);
                Segment {
                    start: mean + z_score * sd,
                    end: mean + (z_score + NORMAL_SEGMENT_WIDTH) * sd,
                    ln_mass: -0.5 * (z_score + 0.5 * NORMAL_SEGMENT_WIDTH).powi(2),
                }
            })
        };
        Self::new(
            means
                .iter()
                .zip(standard_deviations)
                .flat_map(discretise_normal),
        )
    }

    /// The central credible interval, extended if necessary to contain `estimate`.
    pub(crate) fn compute_interval(&self, estimate: f64) -> Interval {
        let tail_probability = 0.5 * (1.0 - Interval::LEVEL);
        Interval {
            estimate,
            lower: self.quantile(tail_probability).min(estimate),
            upper: self.quantile(1.0 - tail_probability).max(estimate),
        }
    }

    pub(crate) fn cdf(&self, frequency: f64) -> f64 {
        self.interpolate_knots(frequency, |knot| {
            (knot.frequency, knot.cumulative_probability)
        })
    }

    pub(crate) fn quantile(&self, probability: f64) -> f64 {
        self.interpolate_knots(probability, |knot| {
            (knot.cumulative_probability, knot.frequency)
        })
    }

    /// Linear interpolation at `x`, with constant extrapolation. NaN if there are no knots.
    fn interpolate_knots(&self, x: f64, to_xy: impl Fn(&Knot) -> (f64, f64)) -> f64 {
        let (below, above) = self
            .knots
            .split_at(self.knots.partition_point(|knot| to_xy(knot).0 < x));
        match (below.last().map(&to_xy), above.first().map(&to_xy)) {
            (Some((x0, y0)), Some((x1, y1))) => y0 + (y1 - y0) * (x - x0) / (x1 - x0),
            (Some((_, y)), None) | (None, Some((_, y))) => y,
            (None, None) => f64::NAN,
        }
    }
}
