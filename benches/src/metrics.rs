//! Accuracy metrics against a known truth, and their averages over replicates.

/// The false discovery rate at which every study counts discoveries.
pub const NOMINAL_FDR: f64 = 0.05;

/// The arithmetic mean; NaN if there are no values.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values
        .into_iter()
        .fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

/// The root mean square; NaN if there are no values.
pub fn root_mean_square(values: impl IntoIterator<Item = f64>) -> f64 {
    mean(values.into_iter().map(|value| value * value)).sqrt()
}

/// The sample standard deviation, with divisor n − 1.
pub fn standard_deviation(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    let sum_of_squares: f64 = values.iter().map(|value| (value - centre).powi(2)).sum();
    (sum_of_squares / (values.len() as f64 - 1.0)).sqrt()
}

/// The proportion of outcomes that are true; NaN if there are none.
pub fn proportion(outcomes: impl IntoIterator<Item = bool>) -> f64 {
    mean(outcomes.into_iter().map(f64::from))
}

/// The area under the ROC curve: the probability that a non-null case has a
/// higher score than a null case, with ties counted as one half.
pub fn compute_auc(scores: &[f64], is_non_null: &[bool]) -> f64 {
    let select_scores = |class: bool| {
        let cases = scores.iter().zip(is_non_null);
        cases.filter_map(move |(&score, &is_non_null)| (is_non_null == class).then_some(score))
    };
    let mut null_scores: Vec<f64> = select_scores(false).collect();
    null_scores.sort_by(f64::total_cmp);
    mean(select_scores(true).map(|score| {
        let lower_count = null_scores.partition_point(|null| *null < score);
        let lower_or_equal_count = null_scores.partition_point(|null| *null <= score);
        (lower_count + lower_or_equal_count) as f64 / (2 * null_scores.len()) as f64
    }))
}

/// The number of q-values, or adjusted p-values, that are at most [`NOMINAL_FDR`].
pub fn count_discoveries(q_values: impl IntoIterator<Item = f64>) -> usize {
    q_values.into_iter().filter(|q| *q <= NOMINAL_FDR).count()
}

/// The result of rejecting every null hypothesis whose q-value is at most [`NOMINAL_FDR`].
#[derive(Clone, Copy, Debug)]
pub struct Discoveries {
    /// The number of discoveries.
    pub count: usize,
    /// The false discovery proportion, whose mean over replicates estimates the FDR; 0 without discoveries.
    pub false_proportion: f64,
    /// The proportion of non-null cases that are discovered; NaN if there are none.
    pub power: f64,
}

impl Discoveries {
    /// Compares `q_values` with the truth.
    pub fn new(q_values: &[f64], is_non_null: &[bool]) -> Self {
        let count = count_discoveries(q_values.iter().copied());
        let cases = q_values.iter().zip(is_non_null);
        let true_count =
            count_discoveries(cases.filter_map(|(&q, is_non_null)| is_non_null.then_some(q)));
        let non_null_count = is_non_null
            .iter()
            .filter(|is_non_null| **is_non_null)
            .count();
        Self {
            count,
            false_proportion: (count - true_count) as f64 / count.max(1) as f64,
            power: true_count as f64 / non_null_count as f64,
        }
    }
}

/// The mean of each metric over the seeds 1 to `seed_count`, ignoring NaN.
pub fn average_over_seeds<const N: usize>(
    seed_count: u64,
    compute_metrics: impl Fn(u64) -> [f64; N] + Sync + Send,
) -> [f64; N] {
    average_columns(&circ_mcmc::parallel::map(1..=seed_count, compute_metrics))
}

/// The mean of each column, ignoring NaN.
pub fn average_columns<const N: usize>(rows: &[[f64; N]]) -> [f64; N] {
    std::array::from_fn(|column| {
        mean(
            rows.iter()
                .map(|row| row[column])
                .filter(|value| !value.is_nan()),
        )
    })
}

#[cfg(test)]
mod tests {
    use super::{Discoveries, compute_auc, standard_deviation};

    #[test]
    fn auc_counts_ties_as_one_half() {
        assert_eq!(
            compute_auc(&[1.0, 2.0, 2.0, 3.0], &[false, false, true, true]),
            0.875
        );
    }

    #[test]
    fn discoveries_include_the_nominal_level_and_exclude_nan() {
        let discoveries = Discoveries::new(
            &[0.05, 0.01, 0.2, f64::NAN, 0.9],
            &[true, false, true, true, true],
        );
        assert_eq!(
            (
                discoveries.count,
                discoveries.false_proportion,
                discoveries.power
            ),
            (2, 0.5, 0.25)
        );
    }

    #[test]
    fn standard_deviation_uses_bessel_correction() {
        assert_eq!(standard_deviation(&[1.0, 3.0, 5.0]), 2.0);
    }
}
