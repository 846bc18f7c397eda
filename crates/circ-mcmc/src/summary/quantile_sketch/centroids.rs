//! A quantile sketch for draws of unknown location and shape, after Dunning's t-digest.
//!
//! Adjacent draws are merged into weighted centroids, which are smallest around the 2.5% and 97.5%
//! quantiles. Two rules preserve a point mass or a gap, as in a spike-and-slab posterior:
//! centroids are not merged across the widest gaps, and interpolation is slope-limited.

use std::f64::consts::{PI, TAU};

use crate::summary::interval::Interval;

/// The maximum number of centroids. Compression leaves under half as many.
const CAPACITY: usize = 128;

/// The number of centroids in two sketches. It must be a power of two.
const MAX_MERGED_COUNT: usize = 2 * CAPACITY;

/// The cumulative probabilities at which the compression bins end, up to the median. The spacing
/// is empirical; the narrowest bin is centred on the 2.5% quantile.
const LOWER_BIN_EDGES: [f64; 24] = [
    0.001, 0.003, 0.006, 0.009, 0.012, 0.015, 0.0175, 0.02, 0.022, 0.024, 0.026, 0.0285, 0.031,
    0.035, 0.04, 0.047, 0.057, 0.07, 0.09, 0.13, 0.19, 0.27, 0.38, 0.5,
];

const BIN_COUNT: usize = 2 * LOWER_BIN_EDGES.len();

/// The upper edge of every bin, symmetric about the median. The last bin is unbounded.
const BIN_EDGES: [f64; BIN_COUNT] = {
    let mut edges = [f64::INFINITY; BIN_COUNT];
    let mut index = 0;
    while index < LOWER_BIN_EDGES.len() {
        edges[index] = LOWER_BIN_EDGES[index];
        edges[BIN_COUNT - 2 - index] = 1.0 - LOWER_BIN_EDGES[index];
        index += 1;
    }
    edges
};

/// The number of gaps within bins that compression preserves. Each costs one centroid. Two would
/// cover the sides of one spike; the others cover a discrete distribution or further modes.
const PRESERVED_GAP_COUNT: usize = 6;

/// The weighted mean and total weight of some adjacent draws.
#[derive(Clone, Copy, Debug, Default)]
struct Centroid {
    mean: f64,
    weight: f64,
}

/// A quantile sketch of real values, or of angles in radians.
///
/// For angles, the owner tracks the circular mean and passes it in; for real values it passes `None`.
#[derive(Clone, Debug)]
pub(crate) struct CentroidSketch {
    centroid_count: usize,
    centroids: [Centroid; CAPACITY],
}

impl Default for CentroidSketch {
    fn default() -> Self {
        Self {
            centroid_count: 0,
            centroids: [Centroid::default(); CAPACITY],
        }
    }
}

impl CentroidSketch {
    fn centroids(&self) -> &[Centroid] {
        &self.centroids[..self.centroid_count]
    }

    /// Adds a draw with a positive `weight`.
    #[inline]
    pub(crate) fn add_draw(
        &mut self,
        value: f64,
        weight: f64,
        get_circular_mean: impl FnOnce() -> Option<f64>,
    ) {
        if self.centroid_count == CAPACITY {
            self.centroid_count = compress_centroids(&mut self.centroids, get_circular_mean());
        }
        self.centroids[self.centroid_count] = Centroid {
            mean: value,
            weight,
        };
        self.centroid_count += 1;
    }

    /// Adds the draws of `other`. `circular_mean` is that of the two sketches together.
    pub(crate) fn merge(&mut self, other: &Self, circular_mean: Option<f64>) {
        let mut combined = [Centroid::default(); MAX_MERGED_COUNT];
        let mut count = self.centroid_count + other.centroid_count;
        combined[..self.centroid_count].copy_from_slice(self.centroids());
        combined[self.centroid_count..count].copy_from_slice(other.centroids());
        if count > CAPACITY {
            count = compress_centroids(&mut combined[..count], circular_mean);
        }
        self.centroids[..count].copy_from_slice(&combined[..count]);
        self.centroid_count = count;
    }

    /// Computes the equal-tailed interval around `estimate`, the mean or circular mean.
    pub(crate) fn compute_interval(&self, estimate: f64, circular_mean: Option<f64>) -> Interval {
        let mut centroids = self.centroids;
        let centroids = &mut centroids[..self.centroid_count];
        let total_weight = sort_centroids(centroids, circular_mean);
        Interval::from_quantile_function(estimate, |probability| {
            interpolate_value(centroids, probability * total_weight)
        })
    }
}

/// Sorts `centroids` by their means and returns their total weight. Angles are first unwrapped
/// around `circular_mean`.
fn sort_centroids(centroids: &mut [Centroid], circular_mean: Option<f64>) -> f64 {
    if let Some(circular_mean) = circular_mean {
        for centroid in centroids.iter_mut() {
            if (centroid.mean - circular_mean).abs() > PI {
                centroid.mean -= TAU * ((centroid.mean - circular_mean) / TAU).round();
            }
        }
    }
    let mut keys = [0; MAX_MERGED_COUNT];
    let mut unsorted = [Centroid::default(); MAX_MERGED_COUNT];
    for (index, centroid) in centroids.iter().enumerate() {
        (keys[index], unsorted[index]) = (encode_key(centroid.mean, index), *centroid);
    }
    keys[..centroids.len()].sort_unstable();
    for (centroid, key) in centroids.iter_mut().zip(keys) {
        *centroid = unsorted[decode_index(key)];
    }
    centroids.iter().map(|centroid| centroid.weight).sum()
}

/// Merges the centroids within each bin of [`BIN_EDGES`], except across the widest gaps. Returns
/// the number that remain, at the start of `centroids`.
fn compress_centroids(centroids: &mut [Centroid], circular_mean: Option<f64>) -> usize {
    let total_weight = sort_centroids(centroids, circular_mean);
    // Whether each centroid is not to be merged with its predecessor.
    let mut is_boundary = [false; MAX_MERGED_COUNT];
    // The widest gaps so far in descending order, as keys of the width and the index.
    let mut gaps = [0_i64; PRESERVED_GAP_COUNT];
    let (mut cumulative_weight, mut bin, mut previous_mean) = (0.0, 0, centroids[0].mean);
    for (index, centroid) in centroids.iter().enumerate() {
        let (midpoint, previous_bin) = (cumulative_weight + 0.5 * centroid.weight, bin);
        cumulative_weight += centroid.weight;
        while midpoint > BIN_EDGES[bin] * total_weight {
            bin += 1;
        }
        is_boundary[index] = bin != previous_bin;
        let width = if bin == previous_bin {
            centroid.mean - previous_mean
        } else {
            0.0
        };
        let mut key = encode_key(width, index);
        for gap in &mut gaps {
            (*gap, key) = (key.max(*gap), key.min(*gap));
        }
        previous_mean = centroid.mean;
    }
    for gap in gaps {
        is_boundary[decode_index(gap)] = true;
    }
    let (mut count, mut start) = (0, 0);
    for end in 1..=centroids.len() {
        if end == centroids.len() || is_boundary[end] {
            centroids[count] = merge_centroids(&centroids[start..end]);
            (count, start) = (count + 1, end);
        }
    }
    count
}

/// Averages the offsets from the first mean, so that the mean of tied draws stays exact.
fn merge_centroids(centroids: &[Centroid]) -> Centroid {
    let origin = centroids[0].mean;
    let (mut weight, mut offset_sum) = (centroids[0].weight, 0.0);
    for centroid in &centroids[1..] {
        weight += centroid.weight;
        offset_sum += centroid.weight * (centroid.mean - origin);
    }
    Centroid {
        mean: origin + offset_sum / weight,
        weight,
    }
}

/// An integer that orders as `value` does, with `index` in its lowest bits. Integers sort about
/// twice as fast as pairs. Values that differ by under 10⁻¹³ of their size may order by `index`.
fn encode_key(value: f64, index: usize) -> i64 {
    let bits = value.to_bits() as i64;
    let ordered_bits = bits ^ ((bits >> 63) & i64::MAX);
    (ordered_bits & !(MAX_MERGED_COUNT as i64 - 1)) | index as i64
}

fn decode_index(key: i64) -> usize {
    key as usize % MAX_MERGED_COUNT
}

/// The value at the cumulative weight `target_weight` of the sorted `centroids`; NaN if there are none.
///
/// Within a centroid the quantile function is linear, with the monotonised central slope of van
/// Leer (1977). The slope is 0 beside a tie, and a gap on one side does not inflate it.
fn interpolate_value(centroids: &[Centroid], target_weight: f64) -> f64 {
    let mut cumulative_weight = 0.0;
    for (index, centroid) in centroids.iter().enumerate() {
        if cumulative_weight + centroid.weight < target_weight && index + 1 < centroids.len() {
            cumulative_weight += centroid.weight;
            continue;
        }
        let (Some(previous), Some(next)) = (
            centroids.get(index.wrapping_sub(1)),
            centroids.get(index + 1),
        ) else {
            return centroid.mean;
        };
        let span = centroid.weight + 0.5 * (previous.weight + next.weight);
        let half_range = (0.5 * (next.mean - previous.mean) * (centroid.weight / span))
            .min(centroid.mean - previous.mean)
            .min(next.mean - centroid.mean)
            .max(0.0);
        let fraction = (target_weight - cumulative_weight) / centroid.weight;
        return centroid.mean + half_range * (2.0 * fraction - 1.0);
    }
    f64::NAN
}
