//! False discovery rate control: Bayesian q-values and Benjamini-Hochberg adjustment.

use circ_dist::check_parameter;

use crate::Error;

/// Bayesian q-values: for each gene, the mean of (1 − probability) over all
/// genes at least as probable. Ties share a value; NaN is skipped and stays NaN.
///
/// ```
/// let q = circ_cosinor::q_values(&[0.5, 1.0, f64::NAN]);
/// assert_eq!(q[..2], [0.25, 0.0]);
/// ```
pub fn q_values(probabilities: &[f64]) -> Vec<f64> {
    let mut q_values = vec![f64::NAN; probabilities.len()];
    let (mut expected_false_count, mut call_count) = (0.0, 0);
    for tied in sort_descending(probabilities).chunk_by(|a, b| a.0 == b.0) {
        expected_false_count += (1.0 - tied[0].0) * tied.len() as f64;
        call_count += tied.len();
        for &(_, gene) in tied {
            q_values[gene] = expected_false_count / call_count as f64;
        }
    }
    q_values
}

/// Benjamini and Hochberg's (1995) adjusted p-values; NaN is skipped and stays NaN.
///
/// ```
/// assert_eq!(circ_cosinor::adjust_p_values(&[0.25, 0.01]), [0.25, 0.02]);
/// ```
pub fn adjust_p_values(p_values: &[f64]) -> Vec<f64> {
    let mut adjusted = vec![f64::NAN; p_values.len()];
    let order = sort_descending(p_values);
    let mut running_min: f64 = 1.0;
    for (larger_count, &(p_value, gene)) in order.iter().enumerate() {
        running_min =
            running_min.min(p_value * order.len() as f64 / (order.len() - larger_count) as f64);
        adjusted[gene] = running_min;
    }
    adjusted
}

/// Each value that is not NaN with its index, in descending order of value.
fn sort_descending(values: &[f64]) -> Vec<(f64, usize)> {
    let mut order: Vec<(f64, usize)> = values
        .iter()
        .copied()
        .zip(0..)
        .filter(|(value, _)| !value.is_nan())
        .collect();
    order.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    order
}

/// The false discovery rate at which genes are called.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fdr(f64);

impl Fdr {
    /// A nominal level, such as 0.05.
    ///
    /// # Errors
    ///
    /// If `level` is not strictly between 0 and 1.
    pub fn new(level: f64) -> Result<Self, Error> {
        check_parameter(
            level > 0.0 && level < 1.0,
            "fdr",
            "a number between 0 and 1",
            level,
        )?;
        Ok(Self(level))
    }

    /// The nominal level.
    pub fn level(self) -> f64 {
        self.0
    }

    /// Whether `q_value` is at most the level and `probability` exceeds one half.
    ///
    /// A q-value is an average, so without the second condition many genes with
    /// probabilities near 1 would admit genes that are probably null.
    pub fn is_significant(self, probability: f64, q_value: f64) -> bool {
        q_value <= self.0 && probability > 0.5
    }
}
