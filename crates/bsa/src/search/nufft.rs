//! The type-1 non-uniform fast Fourier transform (NUFFT): Fourier sums over uneven times.
//!
//! Each value is convolved onto a few nodes of an even grid, the grid is transformed, and the
//! result is divided by the transform of the kernel. The kernel is sinh(β√(1−z²))/√(1−z²), whose
//! transform is a Bessel function.

use std::cell::RefCell;
use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use circ_dist::vector::{self, dispatch};
use rustfft::{Fft, FftPlanner};

pub(crate) type Complex = rustfft::num_complex::Complex64;

/// The minimum number of grid nodes per output frequency.
const OVERSAMPLING_FACTOR: f64 = 1.3;
/// Keeps 1 − z² positive at the ends of the kernel, where the kernel has a finite limit.
const MIN_KERNEL_RADICAND: f64 = 1e-12;

thread_local! {
    static PLANNER: RefCell<FftPlanner<f64>> = RefCell::new(FftPlanner::new());
}

/// Computes Σⱼ vⱼ exp(i ω sⱼ) at evenly spaced frequencies ω. The error, relative to Σ|vⱼ|, is about
/// 10⁻¹⁰ for a kernel `WIDTH` of 16 nodes and 10⁻³ for 6.
pub(crate) struct Nufft<const WIDTH: usize> {
    stencils: Vec<Stencil<WIDTH>>,
    /// The reciprocal of the kernel's transform, by distance from the central frequency.
    deconvolution: Vec<f64>,
    frequency_count: usize,
    fft: Arc<dyn Fft<f64>>,
}

/// The contribution of one time to the grid.
struct Stencil<const WIDTH: usize> {
    first_node: usize,
    /// Shifts the central frequency to zero.
    modulation: Complex,
    weights: [f64; WIDTH],
}

/// Buffers that successive transforms reuse.
#[derive(Default)]
pub(crate) struct Workspace {
    grid: Vec<Complex>,
    fft_scratch: Vec<Complex>,
}

impl<const WIDTH: usize> Nufft<WIDTH> {
    pub(crate) fn new(
        scaled_times: &[f64],
        first_frequency: f64,
        step: f64,
        frequency_count: usize,
    ) -> Self {
        let grid_size = find_fast_fft_size(
            ((frequency_count as f64 * OVERSAMPLING_FACTOR) as usize).max(2 * WIDTH),
        );
        let half_width = 0.5 * WIDTH as f64;
        let beta = PI * WIDTH as f64 * (1.0 - 0.5 / OVERSAMPLING_FACTOR);
        let central_frequency = first_frequency + (frequency_count / 2) as f64 * step;
        let mut stencils = Vec::with_capacity(scaled_times.len());
        // Both start as indices and are overwritten in place, so that the loops vectorise.
        let mut deconvolution: Vec<f64> = (0..=frequency_count / 2)
            .map(|index| index as f64)
            .collect();
        let node_offsets: [f64; WIDTH] = std::array::from_fn(|node| node as f64);
        dispatch(
            #[inline(always)]
            || {
                for time in scaled_times {
                    let cycles = time * step / TAU;
                    let coordinate = (cycles - cycles.floor()) * grid_size as f64;
                    let start = (coordinate - half_width).ceil();
                    let mut weights = node_offsets;
                    for weight in &mut weights {
                        let z = (start - coordinate + *weight) * (1.0 / half_width);
                        let radical = (1.0 - z * z).max(MIN_KERNEL_RADICAND).sqrt();
                        let exponential = vector::exp(beta * radical);
                        *weight = (exponential * exponential - 1.0) / (exponential * radical);
                    }
                    let (sin, cos) = vector::sin_cos(central_frequency * time);
                    let wrapped_start = if start < 0.0 {
                        start + grid_size as f64
                    } else {
                        start
                    };
                    stencils.push(Stencil {
                        first_node: wrapped_start as usize,
                        modulation: Complex::new(cos, sin),
                        weights,
                    });
                }
                let frequency_unit = half_width * TAU / grid_size as f64;
                for value in &mut deconvolution {
                    let argument = (beta * beta - (*value * frequency_unit).powi(2)).sqrt();
                    let bessel = vector::i0_scaled(argument) * vector::exp(argument);
                    *value = 1.0 / (TAU * half_width * bessel);
                }
            },
        );
        Self {
            stencils,
            deconvolution,
            frequency_count,
            fft: PLANNER.with_borrow_mut(|planner| planner.plan_fft_inverse(grid_size)),
        }
    }

    /// Passes the index and the sum of each frequency to `consume_sum`, in ascending order.
    #[inline(always)]
    pub(crate) fn transform_values(
        &self,
        values: impl IntoIterator<Item = f64>,
        workspace: &mut Workspace,
        mut consume_sum: impl FnMut(usize, Complex),
    ) {
        let grid_size = self.fft.len();
        let Workspace { grid, fft_scratch } = workspace;
        grid.clear();
        grid.resize(grid_size + WIDTH, Complex::ZERO);
        dispatch(
            #[inline(always)]
            || {
                for (stencil, value) in self.stencils.iter().zip(values) {
                    let modulated = stencil.modulation * value;
                    let nodes = &mut grid[stencil.first_node..][..WIDTH];
                    for (node, weight) in nodes.iter_mut().zip(&stencil.weights) {
                        *node += modulated * weight;
                    }
                }
            },
        );
        let (grid, padding) = grid.split_at_mut(grid_size);
        for (node, wrapped) in grid.iter_mut().zip(padding) {
            *node += *wrapped;
        }
        fft_scratch.resize(self.fft.get_inplace_scratch_len(), Complex::ZERO);
        self.fft.process_with_scratch(grid, fft_scratch);
        let centre = self.frequency_count / 2;
        let below_centre = grid[grid_size - centre..]
            .iter()
            .zip(self.deconvolution.iter().rev());
        for (index, (sum, factor)) in below_centre.enumerate() {
            consume_sum(index, sum * factor);
        }
        let from_centre = grid[..self.frequency_count - centre]
            .iter()
            .zip(&self.deconvolution);
        for (offset, (sum, factor)) in from_centre.enumerate() {
            consume_sum(centre + offset, sum * factor);
        }
    }
}

/// The smallest size of at least `min_size` that is a power of two times a small odd factor.
fn find_fast_fft_size(min_size: usize) -> usize {
    let round_up =
        |odd_factor: usize| odd_factor * min_size.div_ceil(odd_factor).next_power_of_two().max(4);
    [3, 5, 9, 27, 45, 81]
        .map(round_up)
        .into_iter()
        .fold(round_up(1), usize::min)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn compute_max_error<const WIDTH: usize>(
        points: &[(f64, f64)],
        step: f64,
        frequency_count: usize,
    ) -> f64 {
        let (times, values): (Vec<f64>, Vec<f64>) = points.iter().copied().unzip();
        let mut max_error: f64 = 0.0;
        let nufft = Nufft::<WIDTH>::new(&times, 3.0, step, frequency_count);
        nufft.transform_values(values, &mut Workspace::default(), |index, sum| {
            let frequency = 3.0 + index as f64 * step;
            let terms = points
                .iter()
                .map(|(time, value)| Complex::cis(frequency * time) * value);
            max_error = max_error.max((terms.sum::<Complex>() - sum).norm());
        });
        max_error / points.len() as f64
    }

    proptest! {
        #![proptest_config(circ_mcmc::testing::strategies::seeded(1))]

        #[test]
        fn nufft_matches_the_direct_sum(
            points in prop::collection::vec((-0.5..0.5, -1.0..1.0), 1..40),
            step in 0.01..20.0,
            frequency_count in 1usize..300,
        ) {
            prop_assert!(compute_max_error::<16>(&points, step, frequency_count) < 2e-9);
            prop_assert!(compute_max_error::<6>(&points, step, frequency_count) < 5e-3);
        }
    }
}
