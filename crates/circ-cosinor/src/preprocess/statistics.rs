//! Robust summaries of the rows and columns of a matrix, which ignore missing values.

use circ_dist::empirical::median;

use crate::Expression;

/// The most rows that detection and quality control examine, which bounds their cost.
const MAX_EXAMINED_ROW_COUNT: usize = 2_000;

/// The median of the values that are not NaN, or NaN if there are none.
pub(super) fn compute_median(values: impl IntoIterator<Item = f64>) -> f64 {
    median(&mut collect_observed(values))
}

/// An order statistic of the values that are not NaN, or NaN if there are none.
pub(super) fn compute_quantile(values: impl IntoIterator<Item = f64>, probability: f64) -> f64 {
    let mut values = collect_observed(values);
    let Some(last_index) = values.len().checked_sub(1) else {
        return f64::NAN;
    };
    let index = (probability * last_index as f64).round() as usize;
    *values.select_nth_unstable_by(index, f64::total_cmp).1
}

fn collect_observed(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    values.into_iter().filter(|value| !value.is_nan()).collect()
}

impl Expression {
    /// A copy of evenly spaced rows.
    pub(super) fn subsample_rows(&self) -> Self {
        let step = self.genes.len().div_ceil(MAX_EXAMINED_ROW_COUNT);
        Self {
            genes: self.genes.iter().step_by(step).cloned().collect(),
            samples: self.samples.clone(),
            values: self.rows().step_by(step).flatten().copied().collect(),
        }
    }

    pub(super) fn iter_column(&self, column: usize) -> impl Iterator<Item = f64> + Clone {
        self.rows().map(move |row| row[column])
    }
}
