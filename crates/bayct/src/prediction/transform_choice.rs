//! The choice of the conversion that puts new samples on the scale of a clock's training data.

use circ_cosinor::{Expression, Scale, Transform};
use circ_dist::empirical::median;

use super::clock::{Clock, TissueClock};
use crate::Error;
use crate::clock_genes::find_rows;

/// Values are left unconverted only if that divides their median absolute z-score by more than this.
const MIN_IMPROVEMENT_FACTOR: f64 = 2.0;

impl Clock {
    /// The conversion to apply to `expression` before [`predict`](Self::predict), with
    /// [`Expression::apply_transform_to_each_sample`].
    ///
    /// It is the conversion of the training data, with two exceptions. Values that are converted
    /// already are not converted again. If the training data were not converted, or the clock does not
    /// say (format 1), counts and linear values are converted when that makes them fit.
    ///
    /// # Errors
    ///
    /// If the clock has no such tissue.
    pub fn choose_transform(
        &self,
        expression: &Expression,
        tissue: Option<&str>,
    ) -> Result<Transform, Error> {
        let tissue = self.find_tissue(tissue)?;
        let fits_better = |first, second| {
            MIN_IMPROVEMENT_FACTOR * compute_misfit(tissue, expression, first)
                < compute_misfit(tissue, expression, second)
        };
        let values = || expression.values().iter().filter(|value| !value.is_nan());
        let has_fractions = values().any(|value| value.fract() != 0.0);
        let is_in_log_range = values().all(|value| *value <= Scale::MAX_LOG_VALUE);
        let trained = tissue.transform.unwrap_or(Transform::IDENTITY);
        let (alternative, is_certain) = match trained.scale {
            Scale::Additive if values().any(|value| *value < 0.0) => return Ok(trained),
            Scale::Additive if !has_fractions => (Transform::new(Scale::Counts), false),
            Scale::Additive => (Transform::new(Scale::of(expression)), false),
            _ if !is_in_log_range => return Ok(trained),
            scale => (Transform::IDENTITY, scale == Scale::Counts && has_fractions),
        };
        Ok(if is_certain || fits_better(alternative, trained) {
            alternative
        } else {
            trained
        })
    }
}

/// The median absolute z-score of the clock's genes after `transform`.
fn compute_misfit(tissue: &TissueClock, expression: &Expression, transform: Transform) -> f64 {
    let mut converted = expression.clone();
    // An empty library is reported when the conversion is applied, and must not prevent its choice.
    if converted.apply_transform_to_each_sample(transform).is_err() {
        return 0.0;
    }
    let mut z_scores = Vec::new();
    for (gene, row) in tissue
        .genes
        .iter()
        .zip(find_rows(&tissue.list_gene_names(), expression))
    {
        let values = row.into_iter().flat_map(|row| converted.row(row));
        z_scores.extend(
            (values.filter(|value| !value.is_nan()))
                .map(|value| (value - gene.mean).abs() / gene.standard_deviation),
        );
    }
    if z_scores.is_empty() {
        f64::INFINITY
    } else {
        median(&mut z_scores)
    }
}
