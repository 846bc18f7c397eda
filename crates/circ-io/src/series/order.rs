//! Validation of the order of the times within a series.

use crate::times::spacing::{is_evenly_spaced, iter_steps, sort_times};

/// The fraction of the rows that may be out of place in a series that is nearly ordered.
const MAX_DISPLACED_FRACTION: f64 = 0.1;
/// In a random order, half of the steps are negative. In stacked series, far fewer than this are.
pub(super) const MIN_SHUFFLED_FRACTION: f64 = 0.25;

/// The order of a sequence of times, from the most to the least plausible for a time column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Order {
    /// No time is earlier than the previous one.
    Ascending,
    /// A few rows are out of place, or the rows are a permutation of an even grid.
    Permuted,
    /// The order is random or descending, as that of measurements is too.
    Shuffled,
    /// Ascending runs overlap, as hours of the day or several series without labels do.
    Restarting,
}

impl Order {
    pub(super) fn assess(times: &[f64]) -> Self {
        let descent_count = iter_steps(times).filter(|step| *step < 0.0).count();
        if descent_count == 0 {
            return Self::Ascending;
        }
        // One row that is far too early displaces every row before it, and none after it.
        let displaced_count = count_displaced(times.iter().copied())
            .min(count_displaced(times.iter().rev().map(|time| -time)));
        let sorted = sort_times(times);
        let duplicate_count = iter_steps(&sorted).filter(|step| *step == 0.0).count();
        let max_count = MAX_DISPLACED_FRACTION * times.len() as f64;
        if (displaced_count as f64 <= max_count || is_evenly_spaced(&sorted))
            && duplicate_count as f64 <= max_count
        {
            Self::Permuted
        } else if descent_count as f64 >= MIN_SHUFFLED_FRACTION * times.len() as f64
            || displaced_count as f64 <= max_count
        {
            Self::Shuffled
        } else {
            Self::Restarting
        }
    }
}

/// Counts the values that are below an earlier value.
fn count_displaced(values: impl Iterator<Item = f64>) -> usize {
    let mut maximum = f64::NEG_INFINITY;
    let is_displaced = |value: &f64| {
        maximum = maximum.max(*value);
        *value < maximum
    };
    values.filter(is_displaced).count()
}
