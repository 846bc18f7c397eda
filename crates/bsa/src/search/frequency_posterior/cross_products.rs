//! The cross products of whitened harmonics with each other, the trend and the residuals.

use std::f64::consts::TAU;

use circ_dist::vector::{self, LANES};

use crate::Lanes;
use crate::basis::legendre::MAX_TREND_ORDER;
use crate::likelihood::null_model::NullModel;
use crate::noise::kalman_whitener::FilterState;

/// Few enough rows of the design matrix to stay in the first-level cache.
const ROWS_PER_BLOCK: usize = 32;

/// A square matrix for each lane. Only the lower triangle is valid.
pub(super) type LowerTriangle<const COLUMNS: usize> = [[Lanes; COLUMNS]; COLUMNS];

/// Columns 2h and 2h + 1 are the cosine and sine of harmonic h + 1.
pub(super) struct CrossProducts<const COLUMNS: usize> {
    pub(super) gram: LowerTriangle<COLUMNS>,
    /// The products with each trend column, and then with the residuals. One spare row lets
    /// them be computed in pairs.
    pub(super) with_null_model: [[Lanes; COLUMNS]; MAX_TREND_ORDER + 3],
}

impl<const COLUMNS: usize> CrossProducts<COLUMNS> {
    #[inline(always)]
    pub(super) fn new(
        scaled_times: &[f64],
        null_model: &NullModel,
        frequencies: Lanes,
        decay: f64,
    ) -> Self {
        let NullModel {
            basis,
            residuals,
            trend_fits,
        } = null_model;
        let (row_count, trend_count) = (residuals.len(), trend_fits.len());
        let mut products = Self {
            gram: [[Lanes::ZERO; COLUMNS]; COLUMNS],
            with_null_model: [[Lanes::ZERO; COLUMNS]; MAX_TREND_ORDER + 3],
        };
        let mut filter_states = [FilterState::new(Lanes::ZERO); COLUMNS];
        let mut rows = [[Lanes::ZERO; COLUMNS]; ROWS_PER_BLOCK];
        for (block, times) in scaled_times.chunks(ROWS_PER_BLOCK).enumerate() {
            let (first_row, rows) = (block * ROWS_PER_BLOCK, &mut rows[..times.len()]);
            fill_harmonic_rows(frequencies, decay, times, rows);
            basis
                .whitener
                .whiten_rows(first_row, &mut filter_states, rows);
            let get_null_column = |index: usize| {
                if index < trend_count {
                    &basis.columns[index * row_count + first_row..][..times.len()]
                } else {
                    &residuals[first_row..][..times.len()]
                }
            };
            // The sums of a 2 × 2 tile stay in registers.
            for i in (0..COLUMNS).step_by(2) {
                for j in (0..=i).step_by(2) {
                    let mut tile = [Lanes::ZERO; 4];
                    for row in &*rows {
                        add_outer_product(&mut tile, [row[i], row[i + 1]], [row[j], row[j + 1]]);
                    }
                    for (entry, sum) in tile.into_iter().enumerate() {
                        products.gram[i + entry / 2][j + entry % 2] += sum;
                    }
                }
                for k in (0..=trend_count).step_by(2) {
                    let mut tile = [Lanes::ZERO; 4];
                    for ((row, first), second) in rows
                        .iter()
                        .zip(get_null_column(k))
                        .zip(get_null_column(k + 1))
                    {
                        let null_values = [Lanes::splat(*first), Lanes::splat(*second)];
                        add_outer_product(&mut tile, null_values, [row[i], row[i + 1]]);
                    }
                    for (entry, sum) in tile.into_iter().enumerate() {
                        products.with_null_model[k + entry / 2][i + entry % 2] += sum;
                    }
                }
            }
        }
        products
    }

    /// The squared norm of the cosine plus that of the sine, before detrending.
    #[inline(always)]
    pub(super) fn get_squared_norm(&self, harmonic_index: usize) -> Lanes {
        let (cos, sin) = (2 * harmonic_index, 2 * harmonic_index + 1);
        self.gram[cos][cos] + self.gram[sin][sin]
    }
}

#[inline(always)]
fn add_outer_product(tile: &mut [Lanes; 4], left: [Lanes; 2], right: [Lanes; 2]) {
    tile[0] += left[0] * right[0];
    tile[1] += left[0] * right[1];
    tile[2] += left[1] * right[0];
    tile[3] += left[1] * right[1];
}

/// Writes the damped cosine and sine of each harmonic at each time.
#[inline(always)]
fn fill_harmonic_rows<const COLUMNS: usize>(
    frequencies: Lanes,
    decay: f64,
    scaled_times: &[f64],
    rows: &mut [[Lanes; COLUMNS]],
) {
    let mut envelope = [1.0; ROWS_PER_BLOCK];
    if decay != 0.0 {
        for (amplitude, time) in envelope.iter_mut().zip(scaled_times) {
            *amplitude = vector::exp(-decay * time);
        }
    }
    let (mut cosines, mut sines) = ([Lanes::ZERO; ROWS_PER_BLOCK], [Lanes::ZERO; ROWS_PER_BLOCK]);
    let cycles = frequencies * (1.0 / TAU);
    for ((cos, sin), time) in cosines.iter_mut().zip(&mut sines).zip(scaled_times) {
        for lane in 0..LANES {
            (sin.0[lane], cos.0[lane]) = vector::sin_cos_turns(cycles.0[lane] * time);
        }
    }
    for (i, row) in rows.iter_mut().enumerate() {
        // Without `black_box` the compiler vectorises across rows, with slow scatter instructions.
        let row = std::hint::black_box(row);
        let (cos, sin) = (cosines[i], sines[i]);
        (row[0], row[1]) = (cos * envelope[i], sin * envelope[i]);
        for j in (2..COLUMNS).step_by(2) {
            row[j] = row[j - 2] * cos - row[j - 1] * sin;
            row[j + 1] = row[j - 1] * cos + row[j - 2] * sin;
        }
    }
}
