//! The part of a periodogram that depends on the times only, and its application to series.
//!
//! The Fourier sums come from a non-uniform FFT or, for many short series, from one matrix product.

use std::borrow::Cow;

use circ_dist::vector::{LANES, dispatch, dot};
use circ_mcmc::linalg::{orthonormalise_against, project_out};

use crate::basis::sinusoids::SinusoidBasis;
use crate::data::standardise::Standardised;
use crate::data::time_axis::{MIN_POINT_COUNT, TimeAxis};
use crate::likelihood::g_prior::GPriorBayesFactor;
use crate::likelihood::incremental_least_squares::RANK_TOLERANCE;
use crate::likelihood::null_model::TrendBasis;
use crate::search::nufft::{Complex, Nufft, Workspace};
use crate::{Lanes, Noise, Series};

/// Gives a relative error of about 10⁻¹⁰.
const NUFFT_KERNEL_WIDTH: usize = 16;
/// The transform cannot resolve a smaller residual fraction.
const MIN_RESIDUAL_FRACTION: f64 = 1e-9;
/// The matrix product is faster than the transform for at least this many series (empirical).
const MIN_MATRIX_SERIES_COUNT: usize = 8;
/// It is used only for series of at most this many points (empirical).
const MAX_MATRIX_POINT_COUNT: usize = 256;
/// It is used only if points × frequencies is at most this, which takes 32 MiB.
const MAX_MATRIX_SIZE: usize = 1 << 21;
/// The series that are multiplied by the matrix together, with their sums in registers.
const SERIES_PER_BATCH: usize = 4;
/// A detrended column with less than this fraction of its squared norm is orthonormalised explicitly.
const ILL_CONDITIONED_RATIO: f64 = 1e-3;
/// A detrended column with a smaller root mean square is rounding error, and is omitted.
const MIN_COLUMN_RMS: f64 = 1e-9;

/// Evenly spaced angular frequencies.
#[derive(Clone, Copy, Debug)]
pub(super) struct FrequencyGrid {
    pub(super) first: f64,
    pub(super) step: f64,
    pub(super) count: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Statistic {
    ExplainedFraction,
    LnBayesFactor,
    SchusterPower,
}

/// The destination of one series' results.
pub(super) struct OutputRow<'a> {
    pub(super) series_index: usize,
    pub(super) values: &'a mut [f64],
}

/// The lower triangle of a 2 × 2 matrix over one frequency's cosine and sine.
#[derive(Clone, Copy)]
struct Triangle {
    cos_cos: f64,
    sin_cos: f64,
    sin_sin: f64,
}

impl Triangle {
    const IDENTITY: Self = Self {
        cos_cos: 1.0,
        sin_cos: 0.0,
        sin_sin: 1.0,
    };

    /// The inverse of this Gram matrix's Cholesky factor. Its `sin_sin` is NaN unless both pivots
    /// exceed `min_pivot`.
    #[inline(always)]
    fn invert_cholesky_factor(self, min_pivot: f64) -> Self {
        let cos_cos = 1.0 / self.cos_cos.sqrt();
        let slope = self.sin_cos * cos_cos * cos_cos;
        let pivot = self.sin_sin - slope * self.sin_cos;
        let sin_sin = if (self.cos_cos > min_pivot) & (pivot > min_pivot) {
            1.0 / pivot.sqrt()
        } else {
            f64::NAN
        };
        Self {
            cos_cos,
            sin_cos: -slope * sin_sin,
            sin_sin,
        }
    }

    #[inline(always)]
    fn multiply_vector(self, cos: f64, sin: f64) -> (f64, f64) {
        (self.cos_cos * cos, self.sin_cos * cos + self.sin_sin * sin)
    }
}

pub(super) struct Plan {
    statistic: Statistic,
    point_count: usize,
    /// Orthonormal polynomials.
    trend_columns: Vec<f64>,
    bayes_factor: GPriorBayesFactor,
    nufft: Nufft<NUFFT_KERNEL_WIDTH>,
    /// For each frequency, the matrix that makes its detrended cosine and sine orthonormal.
    normalisers: Vec<Triangle>,
    /// The indices of the frequencies at which that is inaccurate, with their orthonormal columns.
    ill_conditioned: Vec<(usize, Vec<f64>)>,
    /// The normalised cosine and sine at each point, for one SIMD vector of frequencies after
    /// another. Empty if the transform is used.
    basis_matrix: Vec<[Lanes; 2]>,
}

impl Plan {
    /// `None` if `times` cannot support the trend and a sinusoid.
    pub(super) fn new(
        grid: FrequencyGrid,
        trend_order: usize,
        times: &[f64],
        series_count: usize,
        statistic: Statistic,
    ) -> Option<Self> {
        let axis = TimeAxis::new(times).ok()?;
        let (scaled_times, point_count) = (&axis.scaled_times, axis.point_count());
        // The trend has one column more than its order, and the sinusoid has two.
        if point_count < trend_order + MIN_POINT_COUNT || axis.distinct_count < trend_order + 3 {
            return None;
        }
        let (first, step) = (grid.first * axis.span, grid.step * axis.span);
        let mut plan = Self {
            statistic,
            point_count,
            trend_columns: TrendBasis::new(scaled_times, trend_order, Noise::White)
                .ok()?
                .columns,
            bayes_factor: GPriorBayesFactor::new(point_count - 1 - trend_order, 2),
            nufft: Nufft::new(scaled_times, first, step, grid.count),
            normalisers: Vec::new(),
            ill_conditioned: Vec::new(),
            basis_matrix: Vec::new(),
        };
        let build_columns = |node: usize| {
            SinusoidBasis::STATIONARY.build_columns(&[first + node as f64 * step], scaled_times)
        };
        if statistic == Statistic::SchusterPower {
            plan.normalisers = vec![Triangle::IDENTITY; grid.count];
        } else {
            let doubled_nufft = Nufft::new(scaled_times, 2.0 * first, 2.0 * step, grid.count);
            plan.normalisers = plan.compute_normalisers(&doubled_nufft, grid.count);
            plan.ill_conditioned = (0..grid.count)
                .filter(|node| plan.normalisers[*node].sin_sin.is_nan())
                .map(|node| (node, plan.orthonormalise_sinusoid(build_columns(node))))
                .collect();
        }
        if series_count >= MIN_MATRIX_SERIES_COUNT
            && point_count <= MAX_MATRIX_POINT_COUNT
            && point_count * grid.count <= MAX_MATRIX_SIZE
        {
            plan.basis_matrix = plan.build_basis_matrix(build_columns);
        }
        Some(plan)
    }

    /// The products of a cosine and a sine follow from the Fourier sums at twice the frequency.
    fn compute_normalisers(
        &self,
        doubled_nufft: &Nufft<NUFFT_KERNEL_WIDTH>,
        frequency_count: usize,
    ) -> Vec<Triangle> {
        let (half_count, mut workspace) = (0.5 * self.point_count as f64, Workspace::default());
        let mut matrices = Vec::with_capacity(frequency_count);
        doubled_nufft.transform_values(
            std::iter::repeat_n(0.5, self.point_count),
            &mut workspace,
            |_, sum| {
                matrices.push(Triangle {
                    cos_cos: half_count + sum.re,
                    sin_cos: sum.im,
                    sin_sin: half_count - sum.re,
                });
            },
        );
        for column in self.trend_columns.chunks(self.point_count) {
            self.nufft.transform_values(
                column.iter().copied(),
                &mut workspace,
                |node, Complex { re, im }| {
                    let gram = &mut matrices[node];
                    gram.cos_cos -= re * re;
                    gram.sin_cos -= re * im;
                    gram.sin_sin -= im * im;
                },
            );
        }
        dispatch(
            #[inline(always)]
            || {
                for matrix in &mut matrices {
                    *matrix = matrix.invert_cholesky_factor(ILL_CONDITIONED_RATIO * half_count);
                }
            },
        );
        matrices
    }

    /// Makes `columns` orthonormal to the trend and to each other, omitting any that is dependent.
    fn orthonormalise_sinusoid(&self, mut columns: Vec<f64>) -> Vec<f64> {
        let mut basis = self.trend_columns.clone();
        let min_norm = MIN_COLUMN_RMS * (self.point_count as f64).sqrt();
        for column in columns.chunks_mut(self.point_count) {
            if orthonormalise_against(column, &basis, RANK_TOLERANCE)
                .is_some_and(|projection| projection.residual_norm > min_norm)
            {
                basis.extend_from_slice(column);
            }
        }
        basis.split_off(self.trend_columns.len())
    }

    fn build_basis_matrix(&self, build_columns: impl Fn(usize) -> Vec<f64>) -> Vec<[Lanes; 2]> {
        let mut matrix =
            vec![[Lanes::ZERO; 2]; self.point_count * self.normalisers.len().div_ceil(LANES)];
        for (node, normaliser) in self.normalisers.iter().enumerate() {
            let columns = build_columns(node);
            let (cosines, sines) = columns.split_at(self.point_count);
            let (block, lane) = (&mut matrix[node / LANES * self.point_count..], node % LANES);
            for ([cos_lanes, sin_lanes], (cos, sin)) in
                block.iter_mut().zip(cosines.iter().zip(sines))
            {
                (cos_lanes.0[lane], sin_lanes.0[lane]) = normaliser.multiply_vector(*cos, *sin);
            }
        }
        matrix
    }

    pub(super) fn fill_rows(&self, series: &Series, rows: &mut [OutputRow]) {
        let mut workspace = Workspace::default();
        for batch in rows.chunks_mut(SERIES_PER_BATCH) {
            let residuals: Vec<Vec<f64>> = batch
                .iter()
                .map(|row| self.compute_scaled_residuals(series.values(row.series_index)))
                .collect();
            if !self.basis_matrix.is_empty() {
                self.multiply_by_basis_matrix(&residuals, batch);
            }
            for (OutputRow { values, .. }, residuals) in batch.iter_mut().zip(&residuals) {
                if residuals[0].is_nan() {
                    values.fill(f64::NAN);
                    continue;
                }
                if self.basis_matrix.is_empty() {
                    self.nufft.transform_values(
                        residuals.iter().copied(),
                        &mut workspace,
                        |node, sum| {
                            let (cos, sin) = self.normalisers[node].multiply_vector(sum.re, sum.im);
                            values[node] = cos * cos + sin * sin;
                        },
                    );
                }
                for (node, columns) in &self.ill_conditioned {
                    let squares = columns
                        .chunks(self.point_count)
                        .map(|column| dot(column, residuals).powi(2));
                    values[*node] = squares.fold(0.0, |sum, square| sum + square);
                }
                if self.statistic == Statistic::LnBayesFactor {
                    self.convert_to_ln_bayes_factors(values);
                }
            }
        }
    }

    /// The detrended values, scaled so that their squared products with the normalised columns sum
    /// to the power or the explained fraction. NaN if the trend fits exactly.
    fn compute_scaled_residuals(&self, values: &[f64]) -> Vec<f64> {
        let observed: Cow<'_, [f64]> = if self.point_count == values.len() {
            values.into()
        } else {
            values
                .iter()
                .copied()
                .filter(|value| !value.is_nan())
                .collect()
        };
        let Ok(mut data) = Standardised::new(&observed) else {
            return vec![f64::NAN; self.point_count];
        };
        // Standardisation has removed the constant.
        for column in self.trend_columns.chunks(self.point_count).skip(1) {
            project_out(&mut data.values, column);
        }
        let rss = dot(&data.values, &data.values);
        let scale = match self.statistic {
            _ if data.is_zero_residual(rss) => f64::NAN,
            Statistic::SchusterPower => data.scale / (self.point_count as f64).sqrt(),
            Statistic::ExplainedFraction | Statistic::LnBayesFactor => 1.0 / rss.sqrt(),
        };
        data.values.iter_mut().for_each(|value| *value *= scale);
        data.values
    }

    fn convert_to_ln_bayes_factors(&self, explained_fractions: &mut [f64]) {
        let bayes_factor = self.bayes_factor;
        dispatch(
            #[inline(always)]
            || {
                for value in explained_fractions {
                    *value = bayes_factor.ln_with_floor(1.0 - *value, MIN_RESIDUAL_FRACTION);
                }
            },
        );
    }

    fn multiply_by_basis_matrix(&self, residuals: &[Vec<f64>], batch: &mut [OutputRow]) {
        // A short batch is padded by repeating its series.
        let interleaved: Vec<[f64; SERIES_PER_BATCH]> = (0..self.point_count)
            .map(|point| std::array::from_fn(|index| residuals[index % residuals.len()][point]))
            .collect();
        let block_count = self.basis_matrix.len() / self.point_count;
        let mut powers = vec![[0.0; LANES]; SERIES_PER_BATCH * block_count];
        dispatch(
            #[inline(always)]
            || {
                for (block, columns) in self.basis_matrix.chunks(self.point_count).enumerate() {
                    let mut sums = [[Lanes::ZERO; 2]; SERIES_PER_BATCH];
                    for ([cos, sin], values) in columns.iter().zip(&interleaved) {
                        for ([cos_sum, sin_sum], value) in sums.iter_mut().zip(values) {
                            *cos_sum += *cos * *value;
                            *sin_sum += *sin * *value;
                        }
                    }
                    for (index, [cos, sin]) in sums.iter().enumerate() {
                        powers[index * block_count + block] = (*cos * *cos + *sin * *sin).0;
                    }
                }
            },
        );
        for (row, powers) in batch.iter_mut().zip(powers.chunks(block_count)) {
            row.values
                .copy_from_slice(&powers.as_flattened()[..row.values.len()]);
        }
    }
}
