//! Chooses which rows and points a report displays.

/// A sort key. Smaller values come first, and NaN comes last.
#[derive(Clone, Copy)]
pub(super) struct SortKey {
    primary: f64,
    tie_breaker: f64,
}

impl SortKey {
    pub(super) fn from_value(value: f64) -> Self {
        Self::new(value, 0.0)
    }

    /// Orders by increasing q-value, then by decreasing effect size. The q-value is rounded to six
    /// decimals, so that the effect size orders the many genes whose q-value is almost zero.
    pub(super) fn from_significance(q_value: f64, effect_size: f64) -> Self {
        Self::new((1e6 * q_value).round(), -effect_size)
    }

    fn new(primary: f64, tie_breaker: f64) -> Self {
        let replace_nan = |value: f64| if value.is_nan() { f64::INFINITY } else { value };
        Self {
            primary: replace_nan(primary),
            tie_breaker: replace_nan(tie_breaker),
        }
    }
}

/// Returns the indices of `items` in the order of their keys. The sort is stable.
pub(super) fn sort_indices<T>(items: &[T], compute_key: impl Fn(&T) -> SortKey) -> Vec<usize> {
    let keys: Vec<SortKey> = items.iter().map(compute_key).collect();
    let mut indices: Vec<usize> = (0..items.len()).collect();
    indices.sort_by(|&left, &right| {
        let (left, right) = (keys[left], keys[right]);
        left.primary
            .total_cmp(&right.primary)
            .then(left.tie_breaker.total_cmp(&right.tie_breaker))
    });
    indices
}

/// Returns at most `max_count` evenly spaced items.
pub(super) fn subsample_evenly<T>(items: &[T], max_count: usize) -> impl Iterator<Item = &T> {
    items.iter().step_by(items.len().div_ceil(max_count).max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn effect_size_orders_negligible_q_values_and_nan_is_last() {
        let genes = [(f64::NAN, 9.0), (0.01, 5.0), (1e-12, 1.0), (1e-9, 2.0)];
        let indices = sort_indices(&genes, |&(q_value, effect_size)| {
            SortKey::from_significance(q_value, effect_size)
        });
        assert_eq!(indices, [3, 2, 1, 0]);
    }
}
