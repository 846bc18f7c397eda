//! A quantile sketch for many parameters at once, whose locations and scales are roughly known.
//!
//! A standardised draw z is mapped to (−1, 1) by the softsign function z / (1 + |z|) and added
//! to one of 32 equal bins. The bins therefore cover the whole line or circle, and are narrowest
//! at the centre. Adding a draw takes one division and one addition, vectorised over parameters.

use std::f64::consts::{PI, TAU};

use circ_dist::empirical::histogram_quantile;
use circ_dist::lanes;
use circ_dist::vector::{Lanes, prefetch, wrap};

use crate::summary::interval::Interval;

const BIN_COUNT: usize = 32;

/// Cap on the change of the log density across one bin, which is infinite beside an empty bin.
const MAX_LN_DENSITY_SLOPE: f64 = 10.0;

/// For each lane, the weights in equal bins from −1 to 1.
#[derive(Clone, Debug)]
struct Bins<const N: usize>(Vec<[f64; BIN_COUNT]>);

impl<const N: usize> Bins<N> {
    fn new() -> Self {
        Self(vec![[0.0; BIN_COUNT]; N])
    }

    #[inline(always)]
    fn add_weights(&mut self, positions: &Lanes<N>, weights: &Lanes<N>) {
        // Adding 2⁵² rounds to an integer and leaves it in the low bits.
        let (half_range, rounding_constant) = (0.5 * BIN_COUNT as f64 - 1e-9, (1u64 << 52) as f64);
        let offset = 0.5 * (BIN_COUNT - 1) as f64 + BIN_COUNT as f64;
        let rounded = lanes!(N, |lane| (positions[lane] * half_range + offset)
            + rounding_constant);
        // Prefetching lets the cache misses overlap.
        for (bins, rounded) in self.0.iter().zip(rounded.iter()) {
            prefetch(&bins[rounded.to_bits() as usize % BIN_COUNT..][..1]);
        }
        for ((bins, rounded), weight) in self.0.iter_mut().zip(rounded.iter()).zip(weights.iter()) {
            bins[rounded.to_bits() as usize % BIN_COUNT] += weight;
        }
    }

    /// The fraction of the weight below `position`.
    fn cdf(&self, lane: usize, position: f64) -> f64 {
        let (bins, fractional_index) = (&self.0[lane], 0.5 * (position + 1.0) * BIN_COUNT as f64);
        let weights_below = (bins.iter().enumerate())
            .map(|(bin, weight)| weight * (fractional_index - bin as f64).clamp(0.0, 1.0));
        weights_below.sum::<f64>() / bins.iter().sum::<f64>()
    }

    /// The edges of the bin that contains a quantile, and its relative position in that bin.
    fn locate_quantile(&self, lane: usize, probability: f64) -> ([f64; 2], f64) {
        let bins = &self.0[lane];
        let fractional_index = histogram_quantile(bins, |edge| edge as f64, probability);
        let bin = (fractional_index as usize).min(BIN_COUNT - 1);
        // The log density is linear within the bin, with the monotonised central slope (van Leer 1977).
        let compute_ln_ratio = |from: usize, to: usize| {
            (bins.get(to).unwrap_or(&0.0) / bins.get(from).unwrap_or(&0.0)).ln()
        };
        let (left, right) = (
            compute_ln_ratio(bin.wrapping_sub(1), bin),
            compute_ln_ratio(bin, bin + 1),
        );
        let slope = if left * right > 0.0 {
            (2.0 * left.abs().min(right.abs()))
                .min(left.midpoint(right).abs())
                .min(MAX_LN_DENSITY_SLOPE)
                .copysign(right)
        } else {
            0.0
        };
        let weight_fraction = fractional_index - bin as f64;
        let edges = [bin, bin + 1].map(|edge| 2.0 * edge as f64 / BIN_COUNT as f64 - 1.0);
        if slope == 0.0 {
            (edges, weight_fraction)
        } else {
            (edges, (weight_fraction * slope.exp_m1()).ln_1p() / slope)
        }
    }
}

fn compute_softsign(z: f64) -> f64 {
    z / (1.0 + z.abs())
}

fn invert_softsign(position: f64) -> f64 {
    position / (1.0 - position.abs())
}

/// The weighted means and credible intervals of `N` real parameters, in 280 bytes each.
///
/// Use it in place of [`Running`](crate::Running) in a vectorised sampler that knows roughly
/// where each posterior lies. If the centre is within a standard deviation of the mean and the
/// scale is within a factor of two, the bounds for a smooth posterior are within a tenth of a
/// standard deviation of the sample quantiles. A point mass is spread over its bin, so for a
/// spike-and-slab posterior add only the slab, weighted by its conditional probability.
///
/// ```
/// use circ_dist::vector::Lanes;
/// use circ_mcmc::LinearHistogram;
///
/// let mut histogram = LinearHistogram::new(Lanes([0.5, 5.0]), Lanes([0.6, 6.0]));
/// for step in 0..1_000 {
///     let uniform = (f64::from(step) + 0.5) / 1e3;
///     histogram.add_draws(&Lanes([uniform, 10.0 * uniform]), &Lanes::splat(1.0));
/// }
/// let interval = histogram.compute_interval(1, 0.0);
/// assert!((interval.estimate - 5.0).abs() < 1e-9 && (interval.lower - 0.25).abs() < 0.1);
/// ```
#[derive(Clone, Debug)]
pub struct LinearHistogram<const N: usize> {
    centre: Lanes<N>,

    scale: Lanes<N>,
    weighted_sum: Lanes<N>,
    bins: Bins<N>,
}

impl<const N: usize> LinearHistogram<N> {
    /// Creates an empty histogram. `scale` must be positive, and should be about two standard deviations.
    pub fn new(centre: Lanes<N>, scale: Lanes<N>) -> Self {
        Self {
            centre,
            scale,
            weighted_sum: Lanes::ZERO,
            bins: Bins::new(),
        }
    }

    /// Adds one finite draw of each parameter, with non-negative `weights`. Call it inside
    /// [`dispatch`](circ_dist::vector::dispatch).
    #[inline(always)]
    pub fn add_draws(&mut self, draws: &Lanes<N>, weights: &Lanes<N>) {
        self.weighted_sum = lanes!(N, |lane| self.weighted_sum[lane]
            + weights[lane] * draws[lane]);
        let positions = lanes!(N, |lane| {
            let difference = draws[lane] - self.centre[lane];
            difference / (self.scale[lane] + difference.abs())
        });
        self.bins.add_weights(&positions, weights);
    }

    /// The mean and the equal-tailed interval of the parameter in `lane`, which must be below `N`.
    /// No draw may be below `lower_bound`, which can be −∞. Undefined if the total weight is 0.
    pub fn compute_interval(&self, lane: usize, lower_bound: f64) -> Interval {
        let (centre, scale) = (self.centre[lane], self.scale[lane]);
        let min_position = compute_softsign(((lower_bound - centre) / scale).max(f64::MIN));
        let quantile = |probability| {
            let ([start, end], fraction) = self.bins.locate_quantile(lane, probability);
            let start = start.max(min_position);
            (centre + scale * invert_softsign(start + fraction * (end - start))).max(lower_bound)
        };
        let estimate = self.weighted_sum[lane] / self.bins.0[lane].iter().sum::<f64>();
        Interval::from_quantile_function(estimate, quantile)
    }
}

/// The counterpart of [`LinearHistogram`] for `N` angles, each given by its cosine and sine.
///
/// A draw is standardised as the tangent of half its angle from the centre, over the scale.
#[derive(Clone, Debug)]
pub struct CircularHistogram<const N: usize> {
    centre_cos: Lanes<N>,
    centre_sin: Lanes<N>,

    scale: Lanes<N>,
    resultant_cos: Lanes<N>,
    resultant_sin: Lanes<N>,
    bins: Bins<N>,
}

impl<const N: usize> CircularHistogram<N> {
    /// Creates an empty histogram. `scale` must be positive, and should be about one standard
    /// deviation, in radians.
    pub fn new(centre_cos: Lanes<N>, centre_sin: Lanes<N>, scale: Lanes<N>) -> Self {
        Self {
            centre_cos,
            centre_sin,
            scale,
            resultant_cos: Lanes::ZERO,
            resultant_sin: Lanes::ZERO,
            bins: Bins::new(),
        }
    }

    /// Adds one draw of each angle, with non-negative `weights`. Call it inside
    /// [`dispatch`](circ_dist::vector::dispatch).
    #[inline(always)]
    pub fn add_draws(&mut self, cos: &Lanes<N>, sin: &Lanes<N>, weights: &Lanes<N>) {
        self.resultant_cos = lanes!(N, |lane| self.resultant_cos[lane]
            + weights[lane] * cos[lane]);
        self.resultant_sin = lanes!(N, |lane| self.resultant_sin[lane]
            + weights[lane] * sin[lane]);
        let positions = lanes!(N, |lane| {
            let offset_cos = self.centre_cos[lane] * cos[lane] + self.centre_sin[lane] * sin[lane];
            let offset_sin = self.centre_cos[lane] * sin[lane] - self.centre_sin[lane] * cos[lane];
            offset_sin / (self.scale[lane] * (1.0 + offset_cos).abs() + offset_sin.abs())
        });
        self.bins.add_weights(&positions, weights);
    }

    /// The mean direction of the angle in `lane`, which must be below `N`, and its equal-tailed
    /// interval with the circle cut at the antipode. Undefined if the total weight is 0.
    pub fn compute_interval(&self, lane: usize) -> Interval {
        let estimate = self.resultant_sin[lane].atan2(self.resultant_cos[lane]);
        let (centre, scale) = (
            self.centre_sin[lane].atan2(self.centre_cos[lane]),
            self.scale[lane],
        );
        let antipode_z = (0.5 * wrap(estimate + PI - centre)).tan() / scale;
        let antipode_cdf = self.bins.cdf(lane, compute_softsign(antipode_z));
        let quantile = |probability: f64| {
            let ([start, end], fraction) = self
                .bins
                .locate_quantile(lane, (antipode_cdf + probability).fract());
            let angle =
                centre + 2.0 * (scale * invert_softsign(start + fraction * (end - start))).atan();
            estimate - PI + (angle - estimate + PI).rem_euclid(TAU)
        };
        Interval::from_quantile_function(estimate, quantile)
    }
}
