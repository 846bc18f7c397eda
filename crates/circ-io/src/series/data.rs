//! The result type of the series reader.

use crate::error::Problem;

/// Numbers that a common time axis may always take, however many of them are missing.
const MAX_FREE_DENSE_COUNT: usize = 1 << 22;
/// Beyond that, the factor by which a common time axis may exceed the values of the file.
const MAX_DENSE_EXPANSION: usize = 8;

/// Time series on a common time axis.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Series {
    /// The times, in the order and unit of the file. Clock times and timestamps are
    /// converted to hours.
    pub times: Vec<f64>,
    /// A unique name for each series.
    pub names: Vec<String>,
    /// `values[series][time]`, with NaN for a missing value.
    pub values: Vec<Vec<f64>>,
}

impl Series {
    /// Appends these series to the last of `sets` if it has the same times, or else as a new set.
    pub(super) fn append_to(self, sets: &mut Vec<Self>) {
        match sets.last_mut() {
            Some(last) if last.times == self.times => {
                last.names.extend(self.names);
                last.values.extend(self.values);
            }
            _ => sets.push(self),
        }
    }

    /// Puts `sets` on the sorted union of their times. A time that is replicated within one set
    /// appears on the axis once per replicate.
    pub(super) fn merge_sets(mut sets: Vec<Self>) -> Result<Self, Problem> {
        if sets.len() == 1 {
            return Ok(sets.remove(0));
        }
        let keys: Vec<Vec<TimeKey>> = sets
            .iter()
            .map(|set| number_replicates(&set.times))
            .collect();
        let mut axis = keys.concat();
        axis.sort_unstable_by(compare_keys);
        axis.dedup();
        let series_count: usize = sets.iter().map(|set| set.names.len()).sum();
        let value_count: usize = sets
            .iter()
            .map(|set| set.names.len() * set.times.len())
            .sum();
        if series_count.saturating_mul(axis.len())
            > MAX_FREE_DENSE_COUNT.max(MAX_DENSE_EXPANSION * value_count)
        {
            let description = format!(
                "the {series_count} series have {} different times, too many for one time axis; \
                 read them with `SeriesFile`",
                axis.len()
            );
            return Err(Problem::new(description, None));
        }
        let mut merged = Self {
            times: axis.iter().map(|(time, _)| *time).collect(),
            ..Self::default()
        };
        for (set, keys) in sets.into_iter().zip(keys) {
            let indices: Vec<usize> = (keys.iter())
                .map(|key| axis.partition_point(|other| compare_keys(other, key).is_lt()))
                .collect();
            merged.names.extend(set.names);
            for values in set.values {
                let mut aligned = vec![f64::NAN; axis.len()];
                for (&index, value) in indices.iter().zip(values) {
                    aligned[index] = value;
                }
                merged.values.push(aligned);
            }
        }
        Ok(merged)
    }
}

/// A time, and the index of the replicate at that time.
type TimeKey = (f64, usize);

fn compare_keys(a: &TimeKey, b: &TimeKey) -> std::cmp::Ordering {
    a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))
}

fn number_replicates(times: &[f64]) -> Vec<TimeKey> {
    let mut counts = std::collections::HashMap::new();
    // Adding 0 turns −0 into 0.
    let number_time = |time: f64| {
        let replicate = counts
            .entry(time.to_bits())
            .and_modify(|count| *count += 1)
            .or_insert(0);
        (time, *replicate)
    };
    times
        .iter()
        .map(|time| time + 0.0)
        .map(number_time)
        .collect()
}
