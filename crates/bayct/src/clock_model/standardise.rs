//! Standardisation of genes to mean 0 and variance 1.

use circ_cosinor::Expression;

use super::constants::{
    MIN_ABSOLUTE_SD, MIN_OBSERVED_COUNT, MIN_OBSERVED_FRACTION, MIN_RELATIVE_SD, QUANTISATION_STEP,
};

/// Rounds to a multiple of [`QUANTISATION_STEP`].
pub(crate) fn quantise(value: f64) -> f64 {
    (value / QUANTISATION_STEP).round() * QUANTISATION_STEP
}

/// A gene's row in the expression matrix, and its moments before standardisation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GeneScale {
    pub row: usize,
    pub mean: f64,
    pub standard_deviation: f64,
    /// The number of values that are not missing.
    pub observed_count: f64,
}

/// A genes × samples matrix whose rows have mean 0 and variance 1.
#[derive(Clone, Debug)]
pub(crate) struct StandardisedGenes {
    pub sample_count: usize,
    pub genes: Vec<GeneScale>,
    /// In row-major order; NaN if missing.
    pub values: Vec<f64>,
}

impl StandardisedGenes {
    /// Selects `rows` and `columns`, and omits genes that are constant or mostly missing.
    pub(crate) fn new(
        expression: &Expression,
        rows: impl IntoIterator<Item = usize>,
        columns: &[usize],
    ) -> Self {
        let mut standardised = Self {
            sample_count: columns.len(),
            genes: Vec::new(),
            values: Vec::new(),
        };
        let min_count = MIN_OBSERVED_COUNT.max(MIN_OBSERVED_FRACTION * columns.len() as f64);
        for row in rows {
            let values = columns.iter().map(|&column| expression.row(row)[column]);
            let observed = values.clone().filter(|value| !value.is_nan());
            let observed_count = observed.clone().count() as f64;
            let mean = observed.clone().sum::<f64>() / observed_count;
            let sum_of_squares: f64 = observed.map(|value| (value - mean).powi(2)).sum();
            let standard_deviation = (sum_of_squares / observed_count).sqrt();
            if observed_count >= min_count
                && standard_deviation > MIN_RELATIVE_SD * mean.abs() + MIN_ABSOLUTE_SD
            {
                standardised.genes.push(GeneScale {
                    row,
                    mean,
                    standard_deviation,
                    observed_count,
                });
                standardised
                    .values
                    .extend(values.map(|value| quantise((value - mean) / standard_deviation)));
            }
        }
        standardised
    }

    /// As [`new`](Self::new), with every column.
    pub(crate) fn from_rows(
        expression: &Expression,
        rows: impl IntoIterator<Item = usize>,
    ) -> Self {
        let columns = Vec::from_iter(0..expression.samples().len());
        Self::new(expression, rows, &columns)
    }

    pub(crate) fn row(&self, gene: usize) -> &[f64] {
        &self.values[gene * self.sample_count..][..self.sample_count]
    }

    pub(crate) fn rows(&self) -> impl Iterator<Item = &[f64]> {
        self.values.chunks_exact(self.sample_count.max(1))
    }
}
