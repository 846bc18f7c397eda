//! Functions of a phase, tabulated on a regular grid over the circle.

use std::f64::consts::TAU;
use std::sync::LazyLock;

use circ_dist::circular::Resultant;
use circ_dist::empirical::histogram_quantile;
use circ_dist::vector;
use circ_mcmc::Interval;

use super::fourier_series::{CosSin, FourierSeries, compute_harmonic_basis, rotate_point};

/// The number of grid points: a spacing of 22.5 minutes in a 24-hour period.
pub(crate) const GRID_SIZE: usize = 64;
/// The distance between grid points, in radians.
pub(crate) const GRID_SPACING: f64 = TAU / GRID_SIZE as f64;

/// A value at each grid point.
pub(crate) type PhaseGrid = [f64; GRID_SIZE];

/// Each function of the harmonic basis, on the grid.
static GRID_BASIS: LazyLock<[PhaseGrid; 8]> = LazyLock::new(|| {
    std::array::from_fn(|term| {
        std::array::from_fn(|point| compute_harmonic_basis(point as f64 * GRID_SPACING)[term])
    })
});

/// cos θ and sin θ on the grid.
pub(crate) static GRID_COS_SIN: LazyLock<[PhaseGrid; 2]> =
    LazyLock::new(|| [GRID_BASIS[0], GRID_BASIS[1]]);

impl FourierSeries {
    #[inline(always)]
    pub(crate) fn evaluate_on_grid(&self) -> PhaseGrid {
        let mut values = [0.0; GRID_SIZE];
        for (coefficient, basis) in self.coefficients.iter().zip(&*GRID_BASIS) {
            for point in 0..GRID_SIZE {
                values[point] += coefficient * basis[point];
            }
        }
        values
    }
}

/// The mean of (cos θ, sin θ) under unnormalised `weights` on a grid that starts at `origin`.
#[inline(always)]
pub(crate) fn compute_mean_cos_sin(weights: &PhaseGrid, origin: f64) -> CosSin {
    let [cosines, sines] = &*GRID_COS_SIN;
    let total = vector::sum(weights);
    let mean = [
        vector::dot(weights, cosines) / total,
        vector::dot(weights, sines) / total,
    ];
    rotate_point(mean, origin)
}

/// The circular mean and equal-tailed credible interval, in radians, of unnormalised `weights` at
/// evenly spaced phases from 0. The circle is unwrapped at the point opposite the mean.
pub(crate) fn compute_grid_interval<const N: usize>(weights: &[f64; N]) -> Interval {
    let spacing = TAU / N as f64;
    let mut resultant = Resultant::default();
    for (point, weight) in weights.iter().enumerate() {
        resultant.add_weighted(point as f64 * spacing, *weight);
    }
    let estimate = resultant.direction().unwrap_or(0.0);
    let first_point = (estimate / spacing).round() - (N / 2) as f64;
    let mut unwrapped = *weights;
    unwrapped.rotate_left(first_point.rem_euclid(N as f64) as usize);
    // Each grid point is the centre of a bin.
    let compute_edge = |bin: usize| (first_point + bin as f64 - 0.5) * spacing;
    let compute_quantile = |probability| histogram_quantile(&unwrapped, compute_edge, probability);
    let tail = 0.5 * (1.0 - Interval::LEVEL);
    Interval {
        estimate,
        lower: compute_quantile(tail).min(estimate),
        upper: compute_quantile(1.0 - tail).max(estimate),
    }
}
