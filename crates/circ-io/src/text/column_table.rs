//! A table parsed into typed columns, so that roles can be validated against every row.
//!
//! A cell that does not parse becomes a missing value, and its error is deferred: it matters only
//! if its column and its row are used.

use std::collections::HashMap;

use super::identifiers::{normalise_header, parse_name};
use super::number::NumberFormat;
use super::row::Row;
use super::row_reader::RowReader;
use super::thousands::ThousandsCheck;
use super::time::{ParsedTime, parse_time};
use crate::error::{Error, Expected, format_name_list};

/// A partition of the rows, with its classes numbered in order of first appearance.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Partition {
    /// The class of each row.
    pub(crate) classes: Vec<u32>,
    /// The first row of each class.
    pub(crate) first_rows: Vec<usize>,
}

impl Partition {
    /// Puts rows with equal keys in one class.
    pub(crate) fn from_keys<K: Eq + std::hash::Hash + Copy>(keys: impl Iterator<Item = K>) -> Self {
        let mut partition = Self::default();
        let mut class_by_key = HashMap::new();
        let mut previous = None;
        for key in keys {
            let class = match previous {
                Some((previous_key, class)) if previous_key == key => class,
                _ => *class_by_key
                    .entry(key)
                    .or_insert(partition.class_count() as u32),
            };
            previous = Some((key, class));
            partition.push(class);
        }
        partition
    }

    /// The coarsest partition of `row_count` rows that refines all of `partitions`.
    pub(crate) fn intersect<'a>(
        partitions: impl IntoIterator<Item = &'a Self>,
        row_count: usize,
    ) -> Self {
        let mut partitions = partitions.into_iter();
        let first = (partitions.next().cloned())
            .unwrap_or_else(|| Self::from_keys(std::iter::repeat_n((), row_count)));
        partitions.fold(first, |result, partition| {
            Self::from_keys(result.classes.iter().zip(&partition.classes))
        })
    }

    fn push(&mut self, class: u32) {
        if class as usize == self.class_count() {
            self.first_rows.push(self.classes.len());
        }
        self.classes.push(class);
    }

    pub(crate) fn class_count(&self) -> usize {
        self.first_rows.len()
    }

    /// The number of runs of consecutive rows in one class.
    pub(crate) fn count_runs(&self) -> usize {
        self.classes.chunk_by(PartialEq::eq).count()
    }

    /// Whether `get_value` is the same for all the rows of each class.
    pub(crate) fn determines<T: PartialEq>(&self, get_value: impl Fn(usize) -> T) -> bool {
        (self.classes.iter().enumerate())
            .all(|(row, &class)| get_value(row) == get_value(self.first_rows[class as usize]))
    }

    /// The rows of each class, in increasing order.
    pub(crate) fn list_members(&self) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.class_count()];
        for (row, &class) in self.classes.iter().enumerate() {
            members[class as usize].push(row);
        }
        members
    }
}

/// A dictionary-encoded column of text.
#[derive(Clone, Debug, Default)]
pub(crate) struct Labels {
    pub(crate) partition: Partition,
    /// The text of each class.
    pub(crate) texts: Vec<Vec<u8>>,
    class_by_text: HashMap<Vec<u8>, u32>,
}

impl Labels {
    fn push(&mut self, cell: &[u8]) {
        let previous = self.partition.classes.last().copied();
        let class = previous
            .filter(|&class| self.texts[class as usize] == cell)
            .or_else(|| self.class_by_text.get(cell).copied())
            .unwrap_or_else(|| {
                self.class_by_text
                    .insert(cell.to_vec(), self.texts.len() as u32);
                self.texts.push(cell.to_vec());
                self.texts.len() as u32 - 1
            });
        self.partition.push(class);
    }

    /// Gives each empty cell the previous label, if most cells are empty, as they are below the
    /// merged cells of a spreadsheet.
    pub(crate) fn fill_down(&mut self) {
        let classes = &self.partition.classes;
        let is_empty = |class: u32| self.texts[class as usize].is_empty();
        if classes.first().is_none_or(|&class| is_empty(class))
            || 2 * classes.iter().filter(|&&class| is_empty(class)).count() <= classes.len()
        {
            return;
        }
        let (mut filled, mut current) = (Self::default(), 0);
        for &class in classes {
            current = if is_empty(class) { current } else { class };
            filled.push(&self.texts[current as usize]);
        }
        *self = filled;
    }

    pub(crate) fn get_text(&self, row: usize) -> &[u8] {
        &self.texts[self.partition.classes[row] as usize]
    }
}

#[derive(Clone, Debug)]
pub(crate) enum Cells {
    Numbers(Vec<f64>),
    Times(Vec<ParsedTime>),
    Labels(Labels),
}

/// The first cell of a column that did not parse.
#[derive(Clone, Debug)]
pub(crate) struct InvalidCell {
    pub(crate) row: usize,
    pub(crate) expected: Expected,
    pub(crate) text: Vec<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct TableColumn {
    /// The index of the column in the file.
    pub(crate) position: usize,
    /// The header cell that identifies the column. It may be empty.
    pub(crate) header: String,
    pub(crate) cells: Cells,
    pub(crate) invalid_cell: Option<InvalidCell>,
}

impl TableColumn {
    /// An empty column, whose type is that of `cells`.
    pub(crate) fn new(position: usize, header: String, cells: Cells) -> Self {
        Self {
            position,
            header,
            cells,
            invalid_cell: None,
        }
    }

    /// The header, or the position if there is none.
    pub(crate) fn format_name(&self) -> String {
        match self.header.as_str() {
            "" => format!("column {}", self.position + 1),
            header => header.to_owned(),
        }
    }

    pub(crate) fn get_numbers(&self) -> Option<&[f64]> {
        match &self.cells {
            Cells::Numbers(numbers) => Some(numbers),
            _ => None,
        }
    }

    /// Groups the first `row_count` rows by their values.
    pub(crate) fn build_partition(&self, row_count: usize) -> Partition {
        match &self.cells {
            Cells::Numbers(numbers) => {
                Partition::from_keys(numbers[..row_count].iter().map(|value| value.to_bits()))
            }
            Cells::Labels(labels) => {
                Partition::from_keys(labels.partition.classes[..row_count].iter())
            }
            Cells::Times(_) => Partition::from_keys(0..row_count),
        }
    }

    /// The text of a label or a number. It is empty for a missing number and for a time.
    pub(crate) fn format_cell(&self, row: usize) -> Vec<u8> {
        match &self.cells {
            Cells::Labels(labels) => labels.get_text(row).to_vec(),
            Cells::Numbers(numbers) if !numbers[row].is_nan() => numbers[row].to_string().into(),
            _ => Vec::new(),
        }
    }

    #[inline]
    fn push(&mut self, row: usize, cell: &[u8], format: NumberFormat, check: &mut ThousandsCheck) {
        let error = match &mut self.cells {
            Cells::Numbers(numbers) => {
                let result = format.parse_cell(cell);
                numbers.push(result.unwrap_or(f64::NAN));
                result.map(|value| check.observe(cell, value)).err()
            }
            Cells::Times(times) => {
                let result = parse_time(cell, format);
                times.push(result.unwrap_or(ParsedTime::MISSING));
                result.err()
            }
            Cells::Labels(labels) => return labels.push(cell),
        };
        if let Some(expected) = error {
            self.invalid_cell.get_or_insert_with(|| InvalidCell {
                row,
                expected,
                text: cell.to_vec(),
            });
        }
    }
}

pub(crate) struct ColumnTable {
    pub(crate) file: String,
    pub(crate) columns: Vec<TableColumn>,
    pub(crate) row_count: usize,
    /// The row index and line number of each row that does not directly follow the previous row.
    pub(crate) line_jumps: Vec<(usize, u64)>,
}

impl ColumnTable {
    /// Reads the remaining rows into `columns`, of a table that is `width` columns wide. A row for
    /// which `is_skipped` is true, such as a repeated header, is recorded in the reader's notes.
    pub(crate) fn read(
        reader: &mut RowReader,
        columns: Vec<TableColumn>,
        width: usize,
        is_skipped: impl Fn(&Row) -> bool,
    ) -> Result<Self, Error> {
        let parsed_positions: Vec<usize> = (columns.iter())
            .filter(|column| !matches!(column.cells, Cells::Labels(_)))
            .map(|column| column.position)
            .collect();
        let format = reader.detect_number_format(
            (reader.preview_rows())
                .flat_map(|row| parsed_positions.iter().map(|&position| row.cell(position))),
        );
        let mut checks = vec![ThousandsCheck::new(format); columns.len()];
        let mut table = Self {
            file: reader.file.clone(),
            columns,
            row_count: 0,
            line_jumps: Vec::new(),
        };
        let (mut row, mut next_line) = (Row::default(), 0);
        while reader.read_row(&mut row)? {
            if is_skipped(&row) {
                reader.record_skipped_row(&row);
                continue;
            }
            reader.check_row_length(&row, width)?;
            if row.line != next_line {
                table.line_jumps.push((table.row_count, row.line));
            }
            next_line = row.line + 1;
            for (column, check) in table.columns.iter_mut().zip(&mut checks) {
                column.push(table.row_count, row.cell(column.position), format, check);
            }
            table.row_count += 1;
            reader.check_size_limits("columns", table.columns.len(), table.row_count)?;
        }
        ThousandsCheck::validate_all(&checks).map_err(|problem| problem.into_error(&table.file))?;
        Ok(table)
    }

    /// The line of the file on which the row with index `row` starts.
    pub(crate) fn get_line(&self, row: usize) -> u64 {
        let jump_count = self.line_jumps.partition_point(|&(start, _)| start <= row);
        let (start, line) = self.line_jumps[jump_count - 1];
        line + (row - start) as u64
    }

    pub(crate) fn build_cell_error(
        &self,
        column: usize,
        row: usize,
        expected: Expected,
        text: &[u8],
    ) -> Error {
        let name = self.columns[column].format_name();
        Error::in_cell(&self.file, self.get_line(row), &name, expected, text)
    }

    /// Returns the deferred error of `column`, if it lies in the first `row_count` rows.
    pub(crate) fn check_cells(&self, column: usize, row_count: usize) -> Result<(), Error> {
        match &self.columns[column].invalid_cell {
            Some(cell) if cell.row < row_count => {
                Err(self.build_cell_error(column, cell.row, cell.expected, &cell.text))
            }
            _ => Ok(()),
        }
    }

    /// Parses the cell of a label or a number as a name.
    pub(crate) fn parse_label(&self, column: usize, row: usize) -> Result<String, Error> {
        parse_name(
            &self.columns[column].format_cell(row),
            &self.file,
            self.get_line(row),
        )
    }

    pub(crate) fn format_names(&self, columns: &[usize]) -> Vec<String> {
        (columns
            .iter()
            .map(|&column| self.columns[column].format_name()))
        .collect()
    }
}

/// Finds the indices of the `headers` that a setting names: one name, or several separated by
/// commas. An exact match takes precedence over one that ignores letter case and punctuation.
pub(crate) fn find_named_columns(
    headers: &[String],
    names: &str,
    file: &str,
) -> Result<Vec<usize>, Error> {
    let find_column = |name: &str| {
        let key = normalise_header(name.as_bytes());
        (headers.iter().position(|header| header == name)).or_else(|| {
            headers
                .iter()
                .position(|header| normalise_header(header.as_bytes()) == key)
        })
    };
    if let Some(column) = find_column(names) {
        return Ok(vec![column]);
    }
    let require_column = |name: &str| {
        find_column(name.trim()).ok_or_else(|| {
            let found = format_name_list(headers);
            Error::in_file(file, format!("expected a column {name:?}, found {found}"))
        })
    };
    names.split(',').map(require_column).collect()
}
