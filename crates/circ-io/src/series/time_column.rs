//! The choice of the time column of a series table.

use super::blocks::Block;
use super::labels::SeriesKey;
use super::order::Order;
use super::orientation::MIN_CONVINCING_LENGTH;
use super::recording::is_time_of_day;
use super::time_candidates::TimeCandidate;
use crate::candidates::Candidates;
use crate::error::Problem;
use crate::hint::Hint;
use crate::text::column_table::{Cells, ColumnTable};
use crate::text::headers::{HeaderUnit, TimeHeader, extract_stem, is_index_header};
use crate::text::identifiers::matches_alias;
use crate::text::time::HOURS_PER_DAY;
use crate::times::axis::{TimeAxis, TimeFormat, TimeSettings};
use crate::times::spacing::{
    are_consecutive, are_integers, is_evenly_spaced, iter_steps, sort_distinct,
};

/// The most columns of a block that are validated as its time, which bounds the cost.
const MAX_CANDIDATE_COUNT: usize = 8;
/// Two columns are the same times if they differ by at most this fraction of the span.
const EQUIVALENCE_TOLERANCE: f64 = 2e-3;
/// Without a header, a column needs this many distinct values to be times.
const MIN_DISTINCT_TIME_COUNT: usize = 3;

/// A valid reading of a block: its times, and the division of its rows into series.
pub(super) struct Interpretation {
    pub(super) time: TimeCandidate,
    /// The rows after these have no time.
    pub(super) row_count: usize,
    pub(super) key: SeriesKey,
}

/// Chooses the times and the series labels of blocks.
pub(super) struct TimeChooser<'a> {
    pub(super) table: &'a ColumnTable,
    pub(super) settings: TimeSettings,
    /// The label columns, if they are specified.
    pub(super) label_columns: Option<&'a [usize]>,
}

impl TimeChooser<'_> {
    /// Uses the specified `columns` as the time, whatever their order. A column of clock times is
    /// joined to a column of dates.
    pub(super) fn use_columns(
        &self,
        block: &Block,
        columns: &[usize],
    ) -> Result<Interpretation, Problem> {
        let time = if let [column] = *columns {
            let single = self.build_single(column)?;
            let mut parts = block.time_columns.clone();
            parts.retain(|&other| {
                other != column && matches!(self.table.columns[other].cells, Cells::Times(_))
            });
            parts.insert(0, column);
            (is_time_of_day(&single.axis)
                .then(|| TimeCandidate::from_parts(self.table, &parts, false, self.settings)))
            .flatten()
            .transpose()?
            .filter(|joined| joined.columns.contains(&column))
            .unwrap_or(single)
        } else {
            (TimeCandidate::from_parts(self.table, columns, true, self.settings).transpose()?)
                .filter(|joined| joined.columns.len() == columns.len())
                .ok_or_else(|| {
                    let description =
                        "expected parts of one time, such as a day and an hour of the day";
                    Problem::new(description, None).add_context(&self.describe(columns))
                })?
        };
        self.interpret(block, time)
    }

    pub(super) fn choose(&self, block: &Block) -> Result<Interpretation, Problem> {
        let (mut valid, mut first_problem) = (Vec::new(), None);
        let candidates = self.list_named_candidates(block);
        let candidate_count = candidates.len();
        for candidate in candidates {
            match candidate
                .and_then(|time| self.interpret(block, time))
                .and_then(|reading| self.check_named(reading))
            {
                // Days that repeat are not the time if another column may divide them.
                Ok(reading)
                    if reading.time.is_calendar_part
                        && reading.key.conflict_count > 0
                        && candidate_count > 1 => {}
                Ok(reading) => valid.push(reading),
                Err(problem) => first_problem = first_problem.or(Some(problem)),
            }
        }
        if candidate_count == 0 {
            valid = self.list_unnamed_readings(block)?;
        } else if let [only] = &valid[..]
            && only.time.resembles_index()
        {
            let header = &self.table.columns[only.time.columns[0]].header;
            valid.extend(
                self.list_rivals_of_index(block, matches_alias(header.as_bytes(), &["timepoint"]))?,
            );
        }
        // Of equivalent columns, one in hours is preferred, and then one with any unit.
        valid.sort_by_key(|reading| {
            (
                reading.time.unit != Some(HeaderUnit::Hour),
                reading.time.unit.is_none(),
            )
        });
        // Under the header `time`, 0, 1, 2 are more probably hours than row numbers.
        let is_row_index = |reading: &Interpretation| {
            let header = &self.table.columns[reading.time.columns[0]].header;
            reading.time.resembles_index()
                && !(matches_alias(header.as_bytes(), &["time"])
                    && reading.time.axis.times.contains(&0.0))
        };

        let chosen = Candidates::from_iter(
            valid
                .into_iter()
                .map(|reading| (self.describe(&reading.time.columns), reading)),
        )
        .keep_best(is_ordered)
        .keep_best(|reading| !is_row_index(reading))
        .keep_best(|reading| std::cmp::Reverse(reading.key.conflict_count))
        .merge_equivalent(|a, b| are_equivalent(&a.time, &b.time))
        .choose("the time", Hint::TimeColumn)?;
        chosen.ok_or_else(|| {
            first_problem.unwrap_or_else(|| {
                let first = block.other_columns.first().map_or_default(|&column| self.table.columns[column].format_name());
                let description = format!(
                    "expected a column of times, but no header names one and the values of {first:?} are not increasing times"
                );
                Problem::new(description, Hint::Step)
            })
        })
    }

    fn describe(&self, columns: &[usize]) -> String {
        format!("column {:?}", self.table.format_names(columns).join(","))
    }

    fn build_single(&self, column: usize) -> Result<TimeCandidate, Problem> {
        TimeCandidate::from_column(self.table, column, self.settings)
            .map_err(|problem| problem.add_context(&self.describe(&[column])))
    }

    fn list_named_candidates(&self, block: &Block) -> Vec<Result<TimeCandidate, Problem>> {
        let mut columns = block.time_columns.clone();
        columns.truncate(MAX_CANDIDATE_COUNT);
        // A header such as `min` or `hr`, or a clock time under any header, can complete a time.
        let is_part = |&&column: &&usize| {
            let column = &self.table.columns[column];
            matches!(column.cells, Cells::Times(_)) || TimeHeader::parse(&column.header).is_some()
        };
        let weak_parts = block
            .other_columns
            .iter()
            .take(MAX_CANDIDATE_COUNT)
            .filter(is_part);
        let parts: Vec<usize> = columns.iter().chain(weak_parts).copied().collect();
        let joined = TimeCandidate::from_parts(self.table, &parts, false, self.settings);
        match &joined {
            Some(Ok(joined)) => columns.retain(|column| !joined.columns.contains(column)),
            Some(Err(_)) => columns.retain(|&column| {
                self.table.columns[column]
                    .get_numbers()
                    .is_some_and(|numbers| {
                        Order::assess(numbers) == Order::Ascending && !are_integers(numbers)
                    })
            }),
            None => {}
        }
        joined
            .into_iter()
            .chain(columns.into_iter().map(|column| self.build_single(column)))
            .collect()
    }

    fn interpret(&self, block: &Block, time: TimeCandidate) -> Result<Interpretation, Problem> {
        let row_count = time
            .axis
            .times
            .iter()
            .rposition(|time| !time.is_nan())
            .map_or(0, |last| last + 1);
        let mut other_columns = block.other_columns.clone();
        other_columns.retain(|column| !time.columns.contains(column));
        let key = match self.label_columns {
            Some(columns) => SeriesKey::from_columns(self.table, columns.to_vec(), row_count),
            None => SeriesKey::detect(self.table, &other_columns, &time.axis, row_count)?,
        };
        Ok(Interpretation {
            time,
            row_count,
            key,
        })
    }

    /// A named time column may be in any order, except one that restarts within a series.
    fn check_named(&self, reading: Interpretation) -> Result<Interpretation, Problem> {
        let axis = &reading.time.axis;
        // An hour that repeats at the end of daylight saving time has its own error.
        if is_time_of_day(axis)
            || axis.may_be_twelve_hour
            || self.label_columns.is_some_and(<[usize]>::is_empty)
        {
            return Ok(reading);
        }
        for rows in reading.key.partition.list_members() {
            let times = gather_times(axis, &rows);
            let is_restart = |index: &usize| match axis.format {
                TimeFormat::Timestamp(_) => times[*index] < times[index - 1] - 1.0,
                _ => times[*index] < times[index - 1],
            };
            if Order::assess(&times) == Order::Restarting
                && let Some(index) = (1..times.len()).find(is_restart)
            {
                let description = format!(
                    "the times restart in row {}, so they could be hours that lack a column of days, \
                     several series, or replicates",
                    self.table.get_line(rows[index])
                );
                return Err(Problem::new(description, Hint::SeriesOrTimeColumn)
                    .add_context(&self.describe(&reading.time.columns)));
            }
        }
        Ok(reading)
    }

    /// Validates `column` as a time that no header names. It must be ordered, and leave a value column.
    fn validate_unnamed(
        &self,
        block: &Block,
        column: usize,
    ) -> Result<Option<Interpretation>, Problem> {
        let reading = self.interpret(block, self.build_single(column)?)?;
        let is_named = TimeHeader::parse(&self.table.columns[column].header).is_some();
        let is_value = |other: usize| {
            (other > column || is_named && other != column) && !reading.key.columns.contains(&other)
        };
        Ok(
            (self.iter_numeric_columns(block).any(is_value) && is_ordered(&reading))
                .then_some(reading),
        )
    }

    fn iter_numeric_columns(&self, block: &Block) -> impl Iterator<Item = usize> {
        (block.other_columns.iter().copied())
            .filter(|&column| self.table.columns[column].get_numbers().is_some())
    }

    /// Lists the real times beside a named column that counts 1, 2, 3: those whose header has a
    /// word for time or, with `accepts_any_header`, those that are evenly spaced.
    fn list_rivals_of_index(
        &self,
        block: &Block,
        accepts_any_header: bool,
    ) -> Result<Vec<Interpretation>, Problem> {
        let mut rivals = Vec::new();
        for column in self.iter_numeric_columns(block).take(MAX_CANDIDATE_COUNT) {
            let has_time_word = TimeHeader::parse(&self.table.columns[column].header)
                .is_some_and(|header| header.has_time_word);
            if has_time_word || accepts_any_header {
                rivals.extend(
                    self.validate_unnamed(block, column)?
                        .filter(|reading| has_time_word || is_even(reading)),
                );
            }
        }
        Ok(rivals)
    }

    /// Validates the columns whose header only mentions time or else, from the left, the first
    /// column that is not a row index or a label.
    fn list_unnamed_readings(&self, block: &Block) -> Result<Vec<Interpretation>, Problem> {
        let get_header = |column: usize| &self.table.columns[column].header;
        let leading: Vec<usize> = self
            .iter_numeric_columns(block)
            .take(MAX_CANDIDATE_COUNT)
            .collect();
        let mut readings = Vec::new();
        for &column in leading
            .iter()
            .filter(|&&column| TimeHeader::parse(get_header(column)).is_some())
        {
            readings.extend(self.validate_unnamed(block, column)?);
        }
        if !readings.is_empty() {
            return Ok(readings);
        }
        let mut chosen: Option<Interpretation> = None;
        for (position, &[column, next]) in leading.array_windows().enumerate() {
            // The first of `signal1, signal2` may increase by coincidence.
            let has_sibling = !get_header(column).is_empty()
                && extract_stem(get_header(column)) == extract_stem(get_header(next));
            let reading = self
                .validate_unnamed(block, column)?
                .filter(|reading| !has_sibling || is_even(reading));
            let displaces_previous = |reading: &Interpretation| {
                let previous = chosen
                    .as_ref()
                    .map_or(column, |reading| reading.time.columns[0]);
                let numbers = self.table.columns[previous]
                    .get_numbers()
                    .unwrap_or_default();
                let is_named_index = is_index_header(get_header(previous))
                    && are_integers(numbers)
                    && iter_steps(numbers).all(|step| step > 0.0);
                leading[..position]
                    .iter()
                    .all(|earlier| reading.key.columns.contains(earlier))
                    || chosen.is_some()
                        && !get_header(column).is_empty()
                        && (is_named_index && !get_header(previous).eq_ignore_ascii_case("x")
                            || are_consecutive(numbers)
                                && reading.row_count >= MIN_CONVINCING_LENGTH
                                && is_even(reading))
            };
            let reading = reading.filter(|reading| position == 0 || displaces_previous(reading));
            chosen = reading.or(chosen);
        }
        Ok(chosen.into_iter().collect())
    }
}

fn is_even(reading: &Interpretation) -> bool {
    is_evenly_spaced(&sort_distinct(&reading.time.axis.times))
}

fn gather_times(axis: &TimeAxis, rows: &[usize]) -> Vec<f64> {
    rows.iter().map(|&row| axis.times[row]).collect()
}

fn is_ordered(reading: &Interpretation) -> bool {
    let axis = &reading.time.axis;
    let is_series_ordered = |rows: &Vec<usize>| {
        is_time_of_day(axis) || Order::assess(&gather_times(axis, rows)) <= Order::Permuted
    };
    reading
        .key
        .partition
        .list_members()
        .iter()
        .all(is_series_ordered)
        && sort_distinct(&axis.times).len() >= MIN_DISTINCT_TIME_COUNT.min(reading.row_count).max(1)
}

/// Whether two candidates give the same periods and peak times, apart from their unit.
fn are_equivalent(first: &TimeCandidate, second: &TimeCandidate) -> bool {
    let pairs = || {
        std::iter::zip(&first.axis.times, &second.axis.times)
            .filter(|(a, b)| !a.is_nan() && !b.is_nan())
    };
    let compute_range = |times: &[f64]| {
        (
            times.iter().copied().fold(f64::NAN, f64::min),
            times.iter().copied().fold(f64::NAN, f64::max),
        )
    };
    let ((first_start, first_end), (second_start, second_end)) = (
        compute_range(&first.axis.times),
        compute_range(&second.axis.times),
    );
    let scale = (first_end - first_start) / (second_end - second_start);
    if first.unit.is_none() && second.unit.is_none() && (scale - 1.0).abs() > EQUIVALENCE_TOLERANCE
    {
        return false;
    }
    let tolerance = EQUIVALENCE_TOLERANCE * (first_end - first_start);
    let offset = first_start - scale * second_start;
    let day_offset = match first.unit {
        Some(HeaderUnit::Hour) => HOURS_PER_DAY * (offset / HOURS_PER_DAY).round(),
        _ => 0.0,
    };
    pairs().all(|(a, b)| (a - scale * b - day_offset).abs() <= tolerance)
}
