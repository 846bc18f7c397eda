//! Selection of the columns that contain measurements, and the reasons to exclude the others.

use super::labels::SeriesKey;
use crate::error::Expected;
use crate::hint::Hint;
use crate::note::ReadLog;
use crate::text::column_table::{Cells, ColumnTable};
use crate::text::headers::{LabelEvidence, assess_label_header, is_index_header};
use crate::text::summary_statistic::flag_summaries;
use crate::times::spacing::{are_consecutive, are_integers};

/// The columns of one block, by role. Columns with no role are noted as excluded.
pub(super) struct ColumnRoles {
    pub(super) value_columns: Vec<usize>,
    /// The label columns, and the text columns that describe a whole series, in file order.
    pub(super) name_columns: Vec<usize>,
}

pub(super) struct RoleAssigner<'a> {
    pub(super) table: &'a ColumnTable,
    pub(super) key: &'a SeriesKey,
    /// The first column of the time, if there is one.
    pub(super) time_column: Option<usize>,
    /// The columns of values, if they are specified.
    pub(super) specified_columns: Option<&'a [usize]>,
    /// Whether only the label columns name a series.
    pub(super) has_specified_labels: bool,
}

impl RoleAssigner<'_> {
    /// Assigns roles to `columns`, which exclude the time.
    pub(super) fn assign(&self, columns: &[usize], log: &mut ReadLog) -> ColumnRoles {
        let mut roles = ColumnRoles {
            value_columns: Vec::new(),
            name_columns: self.key.columns.clone(),
        };
        let (mut annotation_columns, mut other_columns) = (Vec::new(), Vec::new());
        for &column in columns
            .iter()
            .filter(|column| !self.key.columns.contains(column))
        {
            match (&self.table.columns[column].cells, self.specified_columns) {
                (Cells::Labels(_), _)
                    if self.describes_series(column) && !self.has_specified_labels =>
                {
                    roles.name_columns.push(column)
                }
                (Cells::Labels(_), _) => annotation_columns.push(column),
                _ if self.is_empty(column) => {}
                (_, Some(specified)) if specified.contains(&column) => {
                    roles.value_columns.push(column)
                }
                (Cells::Numbers(_), None) if self.is_measurement(column) => {
                    roles.value_columns.push(column)
                }
                _ => other_columns.push(column),
            }
        }
        roles.name_columns.sort_unstable();
        if self.specified_columns.is_none() {
            let names = self.table.format_names(&roles.value_columns);
            let is_summary =
                flag_summaries(&names, self.key.partition.classes.len(), |index, row| {
                    self.get_numbers(roles.value_columns[index])[row]
                });
            let mut flags = is_summary.iter();
            let summary_columns: Vec<usize> = roles
                .value_columns
                .extract_if(.., |_| flags.next() == Some(&true))
                .collect();
            log.list_names(
                "columns excluded as summaries of the others",
                self.table.format_names(&summary_columns),
                Hint::ValueColumn,
            );
        }
        log.list_names(
            "columns excluded as annotation",
            self.table.format_names(&annotation_columns),
            Hint::SeriesColumn,
        );
        log.list_names(
            "columns not read as series",
            self.table.format_names(&other_columns),
            Hint::ValueColumn,
        );
        roles
    }

    fn get_numbers(&self, column: usize) -> &[f64] {
        let numbers = self.table.columns[column].get_numbers();
        numbers.map_or_default(|numbers| &numbers[..self.key.partition.classes.len()])
    }

    fn has_no_values(&self, column: usize) -> bool {
        self.get_numbers(column).iter().all(|value| value.is_nan())
    }

    fn is_empty(&self, column: usize) -> bool {
        let cells = &self.table.columns[column];
        cells.header.is_empty()
            && cells.get_numbers().is_some()
            && cells.invalid_cell.is_none()
            && self.has_no_values(column)
    }

    /// Whether the column is constant within each of several series, and differs between them.
    fn describes_series(&self, column: usize) -> bool {
        if self.key.columns.is_empty() {
            return false;
        }
        let partition =
            self.table.columns[column].build_partition(self.key.partition.classes.len());
        partition.class_count() > 1 && self.key.partition.determines(|row| partition.classes[row])
    }

    fn is_measurement(&self, column: usize) -> bool {
        let (header, numbers) = (&self.table.columns[column].header, self.get_numbers(column));
        let invalid_cell = self.table.columns[column].invalid_cell.as_ref();
        let is_text = invalid_cell.is_some_and(|cell| cell.expected == Expected::Number)
            && self.has_no_values(column);
        let may_be_index = self
            .time_column
            .is_some_and(|time_column| column < time_column)
            || is_index_header(header) && (column == 0 || header.contains(char::is_alphabetic))
            || assess_label_header(header) == LabelEvidence::Identifier;
        let is_index = may_be_index && {
            let gather = |rows: &Vec<usize>| Vec::from_iter(rows.iter().map(|&row| numbers[row]));
            // The rows of a table may have been filtered after they were numbered.
            let is_filtered_index = column == 0
                && is_index_header(header)
                && are_integers(numbers)
                && numbers.is_sorted_by(|a, b| a < b);
            is_filtered_index
                || are_consecutive(numbers)
                || self
                    .key
                    .partition
                    .list_members()
                    .iter()
                    .map(gather)
                    .all(|values| are_consecutive(&values))
        };
        let is_attribute = invalid_cell.is_none()
            && (!self.key.columns.is_empty()
                || assess_label_header(header) == LabelEvidence::Identifier)
            && self.key.partition.determines(|row| numbers[row].to_bits());
        !is_text && !is_index && !is_attribute
    }
}
