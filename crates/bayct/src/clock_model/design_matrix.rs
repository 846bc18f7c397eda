//! The design matrix X common to a tissue's clock genes, stored for fast weighted least squares.

use circ_dist::vector::{LANES, dot};

use super::constants::{HARMONIC_TERM_COUNT, LATENT_TERM_COUNT};
use crate::phase::compute_harmonic_basis;

/// The number of column products that one pass over the samples accumulates.
const PRODUCT_BLOCK_WIDTH: usize = 4 * LANES;

#[derive(Clone, Debug)]
pub(super) struct DesignMatrix {
    /// The harmonics, the factor scores, the intercept and the covariates.
    pub columns: Vec<Vec<f64>>,
    /// A copy of the columns, in blocks that are indexed by sample.
    column_blocks: Vec<Vec<[f64; LANES]>>,
    /// The elementwise products of the columns, in lower-triangular order, blocked likewise.
    product_blocks: Vec<Vec<[f64; PRODUCT_BLOCK_WIDTH]>>,
}

/// Σ weight × row. It needs no horizontal SIMD reduction, which dominates short dot products.
#[inline(always)]
fn sum_weighted_rows<const N: usize>(
    rows: &[[f64; N]],
    weights: impl Iterator<Item = f64>,
) -> [f64; N] {
    let mut sums = [0.0; N];
    for (row, weight) in rows.iter().zip(weights) {
        for lane in 0..N {
            sums[lane] += weight * row[lane];
        }
    }
    std::hint::black_box(sums)
}

impl DesignMatrix {
    /// The harmonics and factor scores start at zero. The `covariates` must be centred.
    pub(super) fn new(sample_count: usize, covariates: &[Vec<f64>]) -> Self {
        let mut columns = vec![vec![0.0; sample_count]; LATENT_TERM_COUNT];
        columns.push(vec![1.0; sample_count]);
        // Covariates are standardised so that one prior suits all their coefficients.
        columns.extend(covariates.iter().map(|column| {
            let standard_deviation = (dot(column, column) / sample_count as f64).sqrt();
            column
                .iter()
                .map(|value| value / standard_deviation)
                .collect()
        }));
        let column_count = columns.len();
        let product_count = column_count * (column_count + 1) / 2;
        Self {
            columns,
            column_blocks: vec![vec![[0.0; LANES]; sample_count]; column_count.div_ceil(LANES)],
            product_blocks: vec![
                vec![[0.0; PRODUCT_BLOCK_WIDTH]; sample_count];
                product_count.div_ceil(PRODUCT_BLOCK_WIDTH)
            ],
        }
    }

    /// Sets one sample's factor scores. The normal equations reflect them after the next call of
    /// [`set_phases`](Self::set_phases).
    #[inline(always)]
    pub(super) fn set_factor_scores(&mut self, sample: usize, [first, second]: [f64; 2]) {
        self.columns[HARMONIC_TERM_COUNT][sample] = first;
        self.columns[HARMONIC_TERM_COUNT + 1][sample] = second;
    }

    /// Sets the harmonic columns and rebuilds the blocks.
    #[inline(always)]
    pub(super) fn set_phases(&mut self, phases: &[f64]) {
        if let [cos, sin, cos2, sin2, ..] = &mut self.columns[..] {
            for ((phase, (cos, sin)), (cos2, sin2)) in phases
                .iter()
                .zip(cos.iter_mut().zip(sin))
                .zip(cos2.iter_mut().zip(sin2))
            {
                [*cos, *sin, *cos2, *sin2, _, _, _, _] = compute_harmonic_basis(*phase);
            }
        }
        self.rebuild_blocks();
    }

    #[inline(always)]
    fn rebuild_blocks(&mut self) {
        let mut product_index = 0;
        for (index, column) in self.columns.iter().enumerate() {
            for (row, value) in self.column_blocks[index / LANES].iter_mut().zip(column) {
                row[index % LANES] = *value;
            }
            for other in &self.columns[..=index] {
                let block = &mut self.product_blocks[product_index / PRODUCT_BLOCK_WIDTH];
                for ((row, a), b) in block.iter_mut().zip(column).zip(other) {
                    row[product_index % PRODUCT_BLOCK_WIDTH] = a * b;
                }
                product_index += 1;
            }
        }
    }

    /// Writes the lower triangle of X′WX to `gram`, in row-major order, and X′Wy to
    /// `cross_products`, where W = diag(`weights`) and y = `response`.
    #[inline(always)]
    pub(super) fn compute_normal_equations(
        &self,
        weights: &[f64],
        response: &[f64],
        gram: &mut [f64],
        cross_products: &mut [f64],
    ) {
        for (block, output) in self
            .column_blocks
            .iter()
            .zip(cross_products.chunks_mut(LANES))
        {
            let weighted_response = weights
                .iter()
                .zip(response)
                .map(|(weight, value)| weight * value);
            for (output, sum) in output
                .iter_mut()
                .zip(sum_weighted_rows(block, weighted_response))
            {
                *output = sum;
            }
        }
        let (column_count, mut row, mut column) = (cross_products.len(), 0, 0);
        for block in &self.product_blocks {
            for sum in sum_weighted_rows(block, weights.iter().copied()) {
                if row < column_count {
                    gram[row * column_count + column] = sum;
                }
                (row, column) = if column == row {
                    (row + 1, 0)
                } else {
                    (row, column + 1)
                };
            }
        }
    }
}

/// Subtracts Σ coefficient × column from `values`.
#[inline(always)]
pub(super) fn subtract_linear_predictor(
    values: &mut [f64],
    columns: &[Vec<f64>],
    coefficients: &[f64],
) {
    for (column, coefficient) in columns.iter().zip(coefficients) {
        for (value, predictor) in values.iter_mut().zip(column) {
            *value -= coefficient * predictor;
        }
    }
}
