//! Assembly of series from a parsed table of columns.

use super::blocks::{Block, split_blocks};
use super::data::Series;
use super::labels::SeriesKey;
use super::recording::TimeConverter;
use super::time_column::{Interpretation, TimeChooser};
use super::value_columns::{ColumnRoles, RoleAssigner};
use crate::error::{Error, Expected};
use crate::hint::Hint;
use crate::note::ReadLog;
use crate::text::column_table::{Cells, ColumnTable, TableColumn};
use crate::text::identifiers::{fill_empty_name, join_names};
use crate::text::row::Row;
use crate::text::summary_statistic::is_summary_row_name;
use crate::times::axis::{TimeAxis, TimeFormat};

/// The indices of the columns that the settings name.
pub(super) struct SpecifiedColumns {
    pub(super) times: Option<Vec<usize>>,
    pub(super) labels: Option<Vec<usize>>,
    pub(super) values: Option<Vec<usize>>,
}

/// Builds series from a parsed table.
pub(super) struct Assembler<'a> {
    pub(super) table: ColumnTable,
    pub(super) header_rows: Vec<Row>,
    pub(super) specified: SpecifiedColumns,
    pub(super) converter: &'a TimeConverter,
    pub(super) log: &'a mut ReadLog,
    pub(super) sets: Vec<Series>,
}

impl Assembler<'_> {
    pub(super) fn assemble_timed(&mut self) -> Result<(), Error> {
        let blocks = match self.specified.times {
            Some(_) => vec![self.build_single_block()],
            None => split_blocks(&self.table),
        };
        let mut max_row_count = 0;
        for block in &blocks {
            let chooser = TimeChooser {
                table: &self.table,
                settings: self.converter.settings,
                label_columns: self.specified.labels.as_deref(),
            };
            let result = match &self.specified.times {
                Some(columns) => chooser.use_columns(block, columns),
                None => chooser.choose(block),
            };
            let reading = result.map_err(|problem| problem.into_error(&self.table.file))?;
            self.describe_time(block, &reading, blocks.len());
            let Interpretation {
                time,
                row_count,
                key,
            } = reading;
            let mut columns = block.other_columns.clone();
            columns.retain(|column| !time.columns.contains(column));
            let roles = self.assign_roles(&columns, &key, Some(time.columns[0]));
            self.check_times(&time.columns, &time.axis, row_count, &roles)?;
            self.append_series(&time.axis, &key, &roles)?;
            max_row_count = max_row_count.max(row_count);
        }
        self.describe_footer(max_row_count, "time");
        Ok(())
    }

    pub(super) fn assemble_untimed(&mut self, step: f64) -> Result<(), Error> {
        let block = self.build_single_block();
        // A footer, such as a row of means, starts with text in the first column of numbers.
        let first_numeric = self
            .table
            .columns
            .iter()
            .find(|column| column.get_numbers().is_some());
        let footer_start = first_numeric.and_then(|column| {
            let row = column.invalid_cell.as_ref()?.row;
            column.get_numbers()?[row..]
                .iter()
                .all(|value| value.is_nan())
                .then_some(row)
        });
        let is_summary = |row: usize| {
            (self.table.columns.iter()).any(|column| matches!(&column.cells, Cells::Labels(labels) if is_summary_row_name(labels.get_text(row))))
        };
        let summary_count = (0..self.table.row_count)
            .rev()
            .take_while(|&row| is_summary(row))
            .count();
        let row_count = footer_start.unwrap_or(self.table.row_count - summary_count);
        let key = match &self.specified.labels {
            Some(columns) => SeriesKey::from_columns(&self.table, columns.clone(), row_count),
            None => SeriesKey::detect_untimed(&self.table, &block.other_columns, row_count),
        };
        self.check_no_empty_rows(&key)?;
        let mut times = vec![0.0; row_count];
        for rows in key.partition.list_members() {
            for (index, row) in rows.into_iter().enumerate() {
                times[row] = index as f64 * step;
            }
        }
        self.log.list_names(
            "columns of times excluded in favour of the step",
            self.table.format_names(&block.time_columns),
            None,
        );
        let roles = self.assign_roles(&block.other_columns, &key, None);
        self.append_series(&TimeAxis::new(times, TimeFormat::Number), &key, &roles)?;
        self.describe_footer(row_count, "number");
        Ok(())
    }

    fn build_single_block(&self) -> Block {
        let mut block = Block::from_table(&self.table);
        let specified: Vec<&usize> = self
            .specified
            .values
            .iter()
            .chain(&self.specified.labels)
            .flatten()
            .collect();
        block.other_columns.extend(
            block
                .time_columns
                .extract_if(.., |column| specified.contains(&&*column)),
        );
        block.other_columns.sort_unstable();
        block
    }

    fn describe_time(&mut self, block: &Block, reading: &Interpretation, block_count: usize) {
        let columns = &reading.time.columns;
        let name = self.table.format_names(columns).join(",");
        let mut unused = block.time_columns.clone();
        unused.retain(|column| !columns.contains(column));
        if block_count > 1 {
            self.log.add_note(
                "each time column was applied to the values beside it",
                Hint::TimeColumn,
            );
        } else if self.specified.times.is_none()
            && (block.time_columns != *columns || columns.len() > 1)
        {
            self.log.add_note(
                format!("column {name:?} was read as the time"),
                Hint::TimeColumn,
            );
        }
        self.log.record_setting(Hint::TimeColumn, name);
        self.log.list_names(
            "other columns of times were excluded",
            self.table.format_names(&unused),
            None,
        );
        self.converter
            .describe_conversion(&reading.time.axis, self.log);
    }

    fn describe_footer(&mut self, row_count: usize, missing_item: &str) {
        if row_count < self.table.row_count {
            let line = self.table.get_line(row_count);
            self.log.add_note(
                format!("the rows from row {line} on have no {missing_item} and were excluded"),
                None,
            );
        }
    }

    fn assign_roles(
        &mut self,
        columns: &[usize],
        key: &SeriesKey,
        time_column: Option<usize>,
    ) -> ColumnRoles {
        if !key.columns.is_empty() {
            let name = self.table.format_names(&key.columns).join(",");
            if self.specified.labels.is_none() {
                self.log.add_note(
                    format!("column {name:?} was read as the series labels"),
                    Hint::SeriesColumn,
                );
            }
            self.log.record_setting(Hint::SeriesColumn, name);
        }
        let assigner = RoleAssigner {
            table: &self.table,
            key,
            time_column,
            specified_columns: self.specified.values.as_deref(),
            has_specified_labels: self.specified.labels.is_some(),
        };
        assigner.assign(columns, self.log)
    }

    /// Rows without a time are allowed only as a footer, or if they have no values.
    fn check_times(
        &self,
        columns: &[usize],
        axis: &TimeAxis,
        row_count: usize,
        roles: &ColumnRoles,
    ) -> Result<(), Error> {
        for &column in columns {
            // A last row whose time starts with a digit is a typing error, not a footer.
            let invalid_cell = self.table.columns[column].invalid_cell.as_ref();
            let is_mistyped =
                invalid_cell.is_some_and(|cell| cell.text.first().is_some_and(u8::is_ascii_digit));
            self.table
                .check_cells(column, if is_mistyped { usize::MAX } else { row_count })?;
        }
        let has_value = |row: usize| {
            (roles.value_columns.iter())
                .filter_map(|&column| self.table.columns[column].get_numbers())
                .any(|numbers| !numbers[row].is_nan())
        };
        match (0..row_count).find(|&row| axis.times[row].is_nan() && has_value(row)) {
            Some(row) => Err(self.table.build_cell_error(
                columns[columns.len() - 1],
                row,
                Expected::Time,
                b"",
            )),
            None => Ok(()),
        }
    }

    /// Without times, an empty row within a series may or may not stand for missing readings.
    fn check_no_empty_rows(&self, key: &SeriesKey) -> Result<(), Error> {
        let classes = &key.partition.classes;
        let is_within_series =
            |&&(row, _): &&(usize, u64)| row < classes.len() && classes[row] == classes[row - 1];
        let jumps = self.table.line_jumps.get(1..).unwrap_or_default();
        let is_double_spaced = jumps.len() + 1 == self.table.row_count;
        match jumps
            .iter()
            .find(is_within_series)
            .filter(|_| !is_double_spaced)
        {
            Some(&(_, line)) => Err(Error::in_row(
                &self.table.file,
                line - 1,
                "a row without values is ambiguous when there are no times; write NA for missing readings, or delete the row",
            )),
            None => Ok(()),
        }
    }

    /// Appends one series for each class of `key` and each value column.
    fn append_series(
        &mut self,
        axis: &TimeAxis,
        key: &SeriesKey,
        roles: &ColumnRoles,
    ) -> Result<(), Error> {
        let mut column_names = Vec::new();
        let mut column_values = Vec::new();
        for &column in &roles.value_columns {
            self.table
                .check_cells(column, key.partition.classes.len())?;
            let TableColumn {
                position, cells, ..
            } = &mut self.table.columns[column];
            let name = join_names(
                self.header_rows.iter().map(|row| (row, *position)),
                &self.table.file,
            )?;
            column_names.push(fill_empty_name(name, "column", *position as u64 + 1));
            if let Cells::Numbers(numbers) = cells {
                column_values.push(std::mem::take(numbers));
            }
        }
        for mut rows in key.partition.list_members() {
            rows.retain(|&row| !axis.times[row].is_nan());
            let Some(&first_row) = rows.first() else {
                continue;
            };
            let label = self.build_label(key, roles, first_row)?;
            let build_name = |column_name: &String| match (label.as_str(), column_names.len()) {
                ("", _) => column_name.clone(),
                (_, 1) => label.clone(),
                _ => format!("{label} {column_name}"),
            };
            let values = if rows.len() == self.table.row_count {
                std::mem::take(&mut column_values)
            } else {
                column_values
                    .iter()
                    .map(|values| rows.iter().map(|&row| values[row]).collect())
                    .collect()
            };
            let series = Series {
                times: self
                    .converter
                    .convert(axis, &rows)
                    .map_err(|problem| problem.into_error(&self.table.file))?,
                names: column_names.iter().map(build_name).collect(),
                values,
            };
            series.append_to(&mut self.sets);
        }
        Ok(())
    }

    fn build_label(
        &self,
        key: &SeriesKey,
        roles: &ColumnRoles,
        row: usize,
    ) -> Result<String, Error> {
        let mut parts = Vec::new();
        for &column in &roles.name_columns {
            match self.table.parse_label(column, row)? {
                part if !part.is_empty() => parts.push(part),
                _ if key.columns.contains(&column) => {
                    return Err(self
                        .table
                        .build_cell_error(column, row, Expected::Label, b""));
                }
                _ => {}
            }
        }
        Ok(parts.join(" "))
    }
}
