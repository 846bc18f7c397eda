//! Named time series that share one list of times.

use std::collections::HashMap;

use circ_dist::check_parameter;

use crate::Error;
use crate::error::check_length;

/// Keeps the difference of any two times finite.
const MAX_ABSOLUTE_TIME: f64 = 1e300;

/// One or more series observed at the same times. NaN marks a missing value.
///
/// Times may be in any unit and any order, unevenly spaced, and repeated. They are stored
/// sorted, and results are in their unit.
///
/// ```
/// use bsa::Series;
///
/// let series = Series::new(vec![4.0, 0.0, 2.0])?
///     .with("control", vec![3.0, 1.0, 2.0])?
///     .with("treated", vec![f64::NAN, 5.0, 6.0])?;
/// assert_eq!(series.times(), [0.0, 2.0, 4.0]);
/// assert_eq!(series.values(0), [1.0, 2.0, 3.0]);
/// # Ok::<(), bsa::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Series {
    times: Vec<f64>,
    /// For each sorted time, its index in the caller's list.
    input_indices: Vec<usize>,
    /// The length of the caller's list.
    input_count: usize,
    names: Vec<String>,
    columns: Vec<Vec<f64>>,
}

impl Series {
    /// An empty set of series at `times`.
    ///
    /// # Errors
    ///
    /// If a time is NaN or infinite.
    pub fn new(times: impl Into<Vec<f64>>) -> Result<Self, Error> {
        let times = times.into();
        for &time in &times {
            check_parameter(
                time.abs() < MAX_ABSOLUTE_TIME,
                "time",
                "a finite number",
                time,
            )?;
        }
        let mut input_indices: Vec<usize> = (0..times.len()).collect();
        input_indices.sort_by(|a, b| times[*a].total_cmp(&times[*b]));
        Ok(Self {
            times: input_indices.iter().map(|index| times[*index]).collect(),
            input_count: input_indices.len(),
            input_indices,
            names: Vec::new(),
            columns: Vec::new(),
        })
    }

    /// A set of one series, named `series`.
    ///
    /// # Errors
    ///
    /// As [`new`](Self::new) and [`with`](Self::with).
    pub fn single(times: impl Into<Vec<f64>>, values: impl AsRef<[f64]>) -> Result<Self, Error> {
        Self::new(times)?.with("series", values)
    }

    /// Adds a series, whose `values` are in the order of the times passed to [`new`](Self::new).
    ///
    /// # Errors
    ///
    /// If there is not one value for each time, or a value is infinite.
    pub fn with(
        mut self,
        name: impl Into<String>,
        values: impl AsRef<[f64]>,
    ) -> Result<Self, Error> {
        let (name, values) = (name.into(), values.as_ref());
        check_length(&name, self.input_count, values.len())?;
        let column: Vec<f64> = self
            .input_indices
            .iter()
            .map(|index| values[*index])
            .collect();
        if let Some(row) = column.iter().position(|value| value.is_infinite()) {
            return Err(Error::Infinite {
                series: name,
                time: self.times[row],
                value: column[row],
            });
        }
        self.names.push(name);
        self.columns.push(column);
        Ok(self)
    }

    /// Keeps the times from `from` to `to`, inclusive.
    ///
    /// # Errors
    ///
    /// If no time is in that range.
    pub fn between(mut self, from: f64, to: f64) -> Result<Self, Error> {
        let start = self.times.partition_point(|time| *time < from);
        let end = self.times.partition_point(|time| *time <= to);
        let has_later_time = start < self.times.len() && !from.is_nan();
        check_parameter(
            has_later_time,
            "from",
            "a time no later than the last",
            from,
        )?;
        check_parameter(
            start < end,
            "to",
            "a time that leaves at least one observation",
            to,
        )?;
        for column in self.columns.iter_mut().chain([&mut self.times]) {
            *column = column[start..end].to_vec();
        }
        self.input_indices = self.input_indices[start..end].to_vec();
        Ok(self)
    }

    /// The times, in ascending order.
    pub fn times(&self) -> &[f64] {
        &self.times
    }

    /// The names of the series.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The values of one series, in the order of [`times`](Self::times).
    ///
    /// # Panics
    ///
    /// If there is no series with this index.
    pub fn values(&self, index: usize) -> &[f64] {
        &self.columns[index]
    }

    /// The times and values of one series, without its missing values.
    ///
    /// # Panics
    ///
    /// If there is no series with this index.
    pub fn observed(&self, index: usize) -> (Vec<f64>, Vec<f64>) {
        let points = self.times.iter().zip(&self.columns[index]);
        points.filter(|(_, value)| !value.is_nan()).unzip()
    }

    /// The indices of the series, grouped so that a group has the same missing rows.
    pub(crate) fn group_by_missing_pattern(&self) -> Vec<Vec<usize>> {
        let mut groups: Vec<Vec<usize>> = Vec::new();
        let mut group_by_pattern = HashMap::new();
        for (index, column) in self.columns.iter().enumerate() {
            let missing_rows: Vec<usize> = (0..column.len())
                .filter(|row| column[*row].is_nan())
                .collect();
            let group = *group_by_pattern.entry(missing_rows).or_insert(groups.len());
            if group == groups.len() {
                groups.push(Vec::new());
            }
            groups[group].push(index);
        }
        groups
    }
}
