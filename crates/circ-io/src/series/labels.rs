//! Detection of the columns that assign the rows of a long-format table to series.
//!
//! A row conflicts with its series if it is no later than an earlier row. The label columns are
//! the smallest set that removes as many conflicts as all the candidates together do. A column that
//! is not needed for this, such as one of `light` and `dark`, only annotates the times.

use super::order::MIN_SHUFFLED_FRACTION;
use super::recording::is_time_of_day;
use crate::candidates::Candidates;
use crate::error::Problem;
use crate::hint::Hint;
use crate::text::column_table::{Cells, ColumnTable, Partition};
use crate::text::headers::{LabelEvidence, assess_label_header};
use crate::text::time::HOURS_PER_DAY;
use crate::times::axis::{TimeAxis, unwrap_midnight};
use crate::times::spacing::{compute_regularity, is_evenly_spaced, iter_steps, sort_times};

/// The most columns of each type that are candidates, which bounds the cost for a wide table.
const MAX_CANDIDATE_COUNT: usize = 10;
/// The mean number of rows that a label must have, unless conflicts show it to be one.
const MIN_SERIES_LENGTH: usize = 4;
/// Numbers without a label's header must remove all but this fraction of the conflicts.
const MAX_REMAINING_CONFLICT_FRACTION: f64 = 0.05;
/// Frequencies of randomly drawn values have a variance of at least their mean. Those of labels
/// have less than this fraction of it.
const MAX_LABEL_DISPERSION: f64 = 0.2;
/// In a table with this many rows for each, a few conflicts are repeated readings, and do not
/// make a column of remarks a label.
const ROWS_PER_TOLERATED_CONFLICT: usize = 20;
const MAX_TOLERATED_CONFLICTS: usize = 3;

/// The division of the rows into series.
pub(super) struct SeriesKey {
    pub(super) columns: Vec<usize>,
    pub(super) partition: Partition,
    pub(super) conflict_count: usize,
}

struct LabelCandidate {
    column: usize,
    partition: Partition,
    is_numeric: bool,
    has_label_header: bool,
}

impl LabelCandidate {
    fn has_long_series(&self) -> bool {
        self.partition.classes.len() >= MIN_SERIES_LENGTH * self.partition.class_count()
    }

    fn has_one_block_per_label(&self) -> bool {
        self.partition.count_runs() == self.partition.class_count()
    }

    /// Whether the labels are about equally frequent, which the values of a measurement are not.
    fn is_balanced(&self) -> bool {
        let sizes: Vec<usize> = self.partition.list_members().iter().map(Vec::len).collect();
        let mean_size = self.partition.classes.len() as f64 / sizes.len() as f64;
        let dispersion = sizes
            .iter()
            .map(|&size| (size as f64 - mean_size).powi(2) / mean_size)
            .sum::<f64>()
            / (sizes.len() - 1) as f64;
        dispersion < MAX_LABEL_DISPERSION
    }

    /// Whether a numeric column repeats as labels do: in long runs, or equally often.
    fn has_label_pattern(&self) -> bool {
        MIN_SERIES_LENGTH * self.partition.count_runs() <= self.partition.classes.len()
            || self.is_balanced()
    }

    fn changes_on_every_row(&self) -> bool {
        self.partition.count_runs() == self.partition.classes.len()
    }
}

impl SeriesKey {
    pub(super) fn from_columns(
        table: &ColumnTable,
        mut columns: Vec<usize>,
        row_count: usize,
    ) -> Self {
        columns.sort_unstable();
        let partitions: Vec<Partition> = columns
            .iter()
            .map(|&column| table.columns[column].build_partition(row_count))
            .collect();
        Self {
            columns,
            partition: Partition::intersect(&partitions, row_count),
            conflict_count: 0,
        }
    }

    /// Detects the label columns of a table that has no times.
    pub(super) fn detect_untimed(table: &ColumnTable, columns: &[usize], row_count: usize) -> Self {
        let mut labels = list_candidates(table, columns, row_count, false);
        let numeric_labels = list_candidates(table, columns, row_count, true).into_iter();
        labels.extend(
            numeric_labels
                .filter(|label| label.has_label_header && label.has_label_pattern())
                .take(count_numeric(table, columns).saturating_sub(1)),
        );
        let labels = labels.into_iter().filter(|candidate| {
            candidate.has_long_series()
                && (candidate.has_label_header
                    || candidate.has_one_block_per_label()
                    || candidate.changes_on_every_row())
        });
        Self::from_columns(
            table,
            labels.map(|candidate| candidate.column).collect(),
            row_count,
        )
    }

    /// Detects which of `columns` are labels, given the times of the first `row_count` rows.
    pub(super) fn detect(
        table: &ColumnTable,
        columns: &[usize],
        axis: &TimeAxis,
        row_count: usize,
    ) -> Result<Self, Problem> {
        let mut times = axis.times[..row_count].to_vec();
        if is_time_of_day(axis) {
            unwrap_midnight(&mut times);
        }
        let mut pool = list_candidates(table, columns, row_count, false);
        // One numeric column at least must remain for the values.
        let max_pool_size = pool.len() + count_numeric(table, columns).saturating_sub(1);
        let is_named = |&column: &usize| {
            assess_label_header(&table.columns[column].header) != LabelEvidence::None
        };
        let named_columns: Vec<usize> = columns
            .iter()
            .take(MAX_CANDIDATE_COUNT)
            .copied()
            .filter(is_named)
            .collect();
        pool.extend(
            list_candidates(table, &named_columns, row_count, true)
                .into_iter()
                .filter(LabelCandidate::has_label_pattern),
        );
        pool.truncate(max_pool_size);
        let counter = ConflictCounter::new(&times, &pool);
        let conflict_count = counter.count(&pool);
        // Without conflicts, only irregular times suggest that series are interleaved.
        if conflict_count > counter.tolerance || pool.is_empty() && !is_evenly_spaced(&times) {
            let initial_size = pool.len();
            let other_columns: Vec<usize> = columns
                .iter()
                .copied()
                .filter(|&column| pool.iter().all(|label| label.column != column))
                .collect();
            let max_series_count = 2 * sort_times(&times)
                .chunk_by(PartialEq::eq)
                .map(<[f64]>::len)
                .max()
                .unwrap_or(0);
            let numeric_labels =
                list_candidates(table, &other_columns, row_count, true).into_iter();
            let is_label = |label: &LabelCandidate| {
                label.has_label_pattern()
                    || (label.has_label_header || label.partition.class_count() <= max_series_count)
                        && conflict_count > 0
                        && is_resolved(counter.count(pool.iter().chain([label])), conflict_count)
            };
            let numeric_labels: Vec<LabelCandidate> = numeric_labels.filter(is_label).collect();
            pool.extend(numeric_labels);
            pool.truncate(max_pool_size);
            if !is_resolved(counter.count(&pool), conflict_count) {
                pool.truncate(initial_size);
            }
        }
        let mut key = eliminate_unneeded(&pool, &counter);
        if key.is_empty() {
            key = find_labels_without_conflicts(table, &pool, axis, &times)?;
        } else {
            check_alternatives(table, &pool, &key, &counter)?;
        }
        Ok(Self {
            conflict_count: counter.count(key.iter().copied()),
            ..Self::from_columns(
                table,
                key.iter().map(|candidate| candidate.column).collect(),
                row_count,
            )
        })
    }
}

/// Lists the text columns, or the numeric ones, whose values repeat and vary.
fn list_candidates(
    table: &ColumnTable,
    columns: &[usize],
    row_count: usize,
    is_numeric: bool,
) -> Vec<LabelCandidate> {
    let has_type = |&&column: &&usize| match &table.columns[column].cells {
        Cells::Numbers(numbers) => {
            is_numeric
                && 2 * numbers[..row_count]
                    .iter()
                    .filter(|value| value.is_nan())
                    .count()
                    < row_count
        }
        Cells::Labels(labels) => {
            !is_numeric
                && 2 * (0..row_count)
                    .filter(|&row| labels.get_text(row).is_empty())
                    .count()
                    < row_count
        }
        Cells::Times(_) => false,
    };
    (columns.iter().filter(has_type).take(MAX_CANDIDATE_COUNT))
        .map(|&column| LabelCandidate {
            column,
            partition: table.columns[column].build_partition(row_count),
            is_numeric,
            has_label_header: assess_label_header(&table.columns[column].header)
                != LabelEvidence::None,
        })
        .filter(|candidate| (2..=row_count / 2).contains(&candidate.partition.class_count()))
        .collect()
}

fn count_numeric(table: &ColumnTable, columns: &[usize]) -> usize {
    columns
        .iter()
        .filter(|&&column| table.columns[column].get_numbers().is_some())
        .count()
}

fn is_resolved(remaining_count: usize, initial_count: usize) -> bool {
    remaining_count as f64 <= MAX_REMAINING_CONFLICT_FRACTION * initial_count as f64
}

/// Backward elimination, which first tries to drop numbers, then columns without a label's header,
/// and then the columns with the most labels.
fn eliminate_unneeded<'a>(
    pool: &'a [LabelCandidate],
    counter: &ConflictCounter,
) -> Vec<&'a LabelCandidate> {
    let max_conflict_count = counter.count(pool) + counter.tolerance;
    let mut key: Vec<&LabelCandidate> = pool.iter().collect();
    key.sort_by_key(|candidate| {
        (
            !candidate.has_label_header && candidate.is_numeric,
            !candidate.has_label_header,
            candidate.partition.class_count(),
        )
    });
    for index in (0..key.len()).rev() {
        let candidate = key.remove(index);
        if counter.count(key.iter().copied()) > max_conflict_count {
            key.insert(index, candidate);
        }
    }
    key
}

/// Fails if another column removes the conflicts as well as `key`, but gives other series.
fn check_alternatives(
    table: &ColumnTable,
    pool: &[LabelCandidate],
    key: &[&LabelCandidate],
    counter: &ConflictCounter,
) -> Result<(), Problem> {
    let conflict_count = counter.count(key.iter().copied());
    let is_alternative = |candidate: &&LabelCandidate| {
        let is_refinement = key.iter().all(|label| {
            candidate
                .partition
                .determines(|row| label.partition.classes[row])
        });
        let is_as_plausible =
            candidate.has_label_header || !key.iter().any(|label| label.has_label_header);
        !is_refinement && is_as_plausible && counter.count([*candidate]) <= conflict_count
    };
    let describe = |labels: &[&LabelCandidate]| {
        let columns: Vec<usize> = labels.iter().map(|label| label.column).collect();
        (format!("{:?}", table.format_names(&columns).join(",")), ())
    };
    let alternatives = pool
        .iter()
        .filter(is_alternative)
        .map(|candidate| describe(&[candidate]));
    Candidates::from_iter([describe(key)].into_iter().chain(alternatives))
        .choose("the column of series labels", Hint::SeriesColumn)
        .map(|_| ())
}

/// Finds the labels of series that never conflict, because each reading has its own time.
fn find_labels_without_conflicts<'a>(
    table: &ColumnTable,
    pool: &'a [LabelCandidate],
    axis: &TimeAxis,
    times: &[f64],
) -> Result<Vec<&'a LabelCandidate>, Problem> {
    let mut key = Vec::new();
    for candidate in pool.iter().filter(|candidate| candidate.has_long_series()) {
        let partition = &candidate.partition;
        let is_interleaved = MIN_SERIES_LENGTH * partition.count_runs() > times.len();
        // A clock that restarts with each label looks like one that has passed midnight.
        let restarts_clock = is_time_of_day(axis)
            && candidate.has_one_block_per_label()
            && partition
                .first_rows
                .iter()
                .all(|&row| axis.times[row] == axis.times[0]);
        // Labels that divide one continuous recording may be its stages, or its light and dark phases.
        let is_continuous = compute_regularity(times) == 1.0;
        let (is_certain, is_possible) = if restarts_clock {
            (
                candidate.has_label_header
                    || times[partition.first_rows[1] - 1] - times[0] > HOURS_PER_DAY,
                true,
            )
        } else if candidate.has_label_header {
            (is_interleaved || !is_continuous, true)
        } else {
            (
                candidate.changes_on_every_row(),
                is_interleaved && !candidate.is_numeric && !is_evenly_spaced(times),
            )
        };
        if is_certain {
            key.push(candidate);
        } else if is_possible {
            let name = table.columns[candidate.column].format_name();
            let description = format!(
                "column {name:?} is ambiguous: it could label separate series or parts of one recording"
            );
            return Err(Problem::new(description, Hint::SeriesColumn));
        }
    }
    Ok(key)
}

struct ConflictCounter<'a> {
    times: &'a [f64],
    /// The rows in the order of the file or, if that is random, in the order of their times.
    rows: Vec<usize>,
    tolerance: usize,
}

impl<'a> ConflictCounter<'a> {
    fn new(times: &'a [f64], text_candidates: &[LabelCandidate]) -> Self {
        let mut rows: Vec<usize> = (0..times.len()).collect();
        let steps = || iter_steps(times).filter(|step| *step != 0.0);
        let descent_count = steps().filter(|step| *step < 0.0).count();
        // Short series can look shuffled until they are separated.
        let is_unsorted_within_labels = || {
            let partition = Partition::intersect(
                text_candidates.iter().map(|candidate| &candidate.partition),
                times.len(),
            );
            let is_sorted = |members: &Vec<usize>| members.is_sorted_by_key(|&row| times[row]);
            !partition.list_members().iter().all(is_sorted)
        };
        if descent_count as f64 >= MIN_SHUFFLED_FRACTION * steps().count() as f64
            && is_unsorted_within_labels()
        {
            rows.sort_by(|&a, &b| times[a].total_cmp(&times[b]));
        }
        Self {
            times,
            rows,
            tolerance: (times.len() / ROWS_PER_TOLERATED_CONFLICT).min(MAX_TOLERATED_CONFLICTS),
        }
    }

    fn count<'b>(&self, labels: impl IntoIterator<Item = &'b LabelCandidate>) -> usize {
        let partition = Partition::intersect(
            labels.into_iter().map(|label| &label.partition),
            self.times.len(),
        );
        let mut latest_times = vec![f64::NEG_INFINITY; partition.class_count()];
        let is_conflict = |&&row: &&usize| {
            let latest_time = &mut latest_times[partition.classes[row] as usize];
            let is_conflict = self.times[row] <= *latest_time;
            *latest_time = latest_time.max(self.times[row]);
            is_conflict
        };
        self.rows.iter().filter(is_conflict).count()
    }
}
