//! Parsing of an expression matrix with genes or samples in its rows.

use circ_mcmc::parallel;

use super::matrix::{Matrix, MatrixLayout, SampleAnnotation};
use super::matrix_header::{MatrixHeader, is_gene_header};
use super::matrix_layout::ColumnLayout;
use crate::error::Error;
use crate::text::identifiers::{fill_empty_name, parse_name};
use crate::text::number::{is_missing, is_number};
use crate::text::row::Row;
use crate::text::row_reader::RowReader;
use crate::text::summary_statistic::is_summary_row_name;
use crate::text::thousands::ThousandsCheck;

/// The memory size of the rows that pass from tokenising to number parsing at a time.
const BATCH_BYTES: usize = 1 << 20;
/// Rows that are transposed together, so that the source and the destination stay in cache.
const TRANSPOSE_BLOCK_ROWS: usize = 32;
/// Names of a row of sample times that does not directly follow the header.
const TIME_ROW_NAMES: [&str; 3] = ["time", "zt", "timepoint"];
/// A first or last row is a total if it is within this relative difference of the sum of this many others.
const TOTAL_TOLERANCE: f64 = 1e-4;
const MIN_SUMMED_ROW_COUNT: usize = 3;

pub(super) fn read_wide_matrix(
    reader: &mut RowReader,
    header: &MatrixHeader,
    layout: &MatrixLayout,
) -> Result<Matrix, Error> {
    let columns = ColumnLayout::detect(reader, &header.names, layout)?;
    let mut annotations = Vec::new();
    for row in &header.other_rows {
        let name = row.cell(reader.first_column);
        if columns.has_samples_in_rows || !layout.is_sample_annotation(name) {
            reader.record_skipped_row(row);
            continue;
        }
        annotations.push(SampleAnnotation {
            name: row.format_cell(reader.first_column),
            cells: (columns.value_columns.iter())
                .map(|&column| (row.line, row.cell(column).to_vec()))
                .collect(),
        });
    }

    let (mut rows, mut values) = read_data_rows(reader, header, &columns)?;
    let parse_header =
        |&column: &usize| parse_name(header.names.cell(column), &reader.file, header.names.line);
    let column_names: Vec<String> = columns
        .value_columns
        .iter()
        .map(parse_header)
        .collect::<Result<_, _>>()?;
    let width = column_names.len();
    if !columns.has_samples_in_rows {
        if let Some(row) = find_total_row(&values, width) {
            values.drain(row * width..(row + 1) * width);
            rows.excluded_names.push(rows.names.remove(row));
        }
        if let Some(row) = rows.names.iter().position(|name| {
            TIME_ROW_NAMES
                .iter()
                .any(|time| name.eq_ignore_ascii_case(time))
        }) {
            let cells = values
                .drain(row * width..(row + 1) * width)
                .map(|time| (header.names.line, time.to_string().into()));
            annotations.push(SampleAnnotation {
                cells: cells.collect(),
                name: rows.names.remove(row),
            });
        }
    }
    reader.log.list_names(
        "rows read as sample annotations, not as genes",
        annotations.iter().map(|row| &row.name),
        None,
    );
    reader.log.list_names(
        "rows excluded as totals or free text",
        rows.excluded_names,
        None,
    );
    if !columns.has_samples_in_rows {
        return Matrix::new(rows.names, column_names, values, &annotations, reader);
    }
    reader
        .log
        .add_note("the samples are in rows and the genes are in columns", None);
    let values = transpose_matrix(&values, column_names.len());
    Matrix::new(column_names, rows.names, values, &rows.annotations, reader)
}

/// Returns the names of the rows, and the values in row-major order. One batch of rows is
/// tokenised while the numbers of the previous batch are parsed on another thread.
fn read_data_rows(
    reader: &mut RowReader,
    header: &MatrixHeader,
    columns: &ColumnLayout,
) -> Result<(DataRows, Vec<f64>), Error> {
    let create_annotation = |&column: &usize| SampleAnnotation {
        name: header.names.format_cell(column),
        cells: Vec::new(),
    };
    let mut rows = DataRows {
        annotations: columns
            .sample_annotation_columns
            .iter()
            .map(create_annotation)
            .collect(),
        ..DataRows::default()
    };
    let mut parser = ValueParser {
        file: reader.file.clone(),
        values: Vec::new(),
        thousands_check: ThousandsCheck::new(columns.number_format),
    };
    let (mut next_batch, mut current_batch) = (Vec::new(), Vec::new());
    loop {
        let (read_result, parse_result) = parallel::join(
            || rows.read_batch(reader, header, columns, &mut next_batch),
            || parser.parse_batch(&current_batch, &header.names, columns),
        );
        // The parsed batch is earlier in the file, so its error takes precedence.
        parse_result.and(read_result)?;
        if next_batch.is_empty() {
            break;
        }
        std::mem::swap(&mut next_batch, &mut current_batch);
    }
    ThousandsCheck::validate_all(&[parser.thousands_check])
        .map_err(|problem| problem.into_error(&reader.file))?;
    Ok((rows, parser.values))
}

/// What the rows contain besides their values.
#[derive(Default)]
struct DataRows {
    names: Vec<String>,
    annotations: Vec<SampleAnnotation>,
    excluded_names: Vec<String>,
    /// The error for a short row of text, which is returned only if a data row follows it.
    footer_error: Option<Error>,
}

impl DataRows {
    /// Replaces the content of `batch` with the next data rows, reusing its allocations.
    fn read_batch(
        &mut self,
        reader: &mut RowReader,
        header: &MatrixHeader,
        columns: &ColumnLayout,
        batch: &mut Vec<Row>,
    ) -> Result<(), Error> {
        let (mut row_count, mut byte_count) = (0, 0);
        while byte_count < BATCH_BYTES {
            batch.resize_with(batch.len().max(row_count + 1), Row::default);
            let row = &mut batch[row_count];
            if !reader.read_row(row)? {
                break;
            }
            if self.register_row(row, reader, header, columns)? {
                row_count += 1;
                byte_count += row.memory_size();
            }
        }
        batch.truncate(row_count);
        Ok(())
    }

    /// Validates a row and records its name. Returns whether it is a data row.
    fn register_row(
        &mut self,
        row: &Row,
        reader: &mut RowReader,
        header: &MatrixHeader,
        columns: &ColumnLayout,
    ) -> Result<bool, Error> {
        let name_cell = row.cell(columns.name_column);
        let is_units_row = self.names.is_empty()
            && (is_missing(name_cell) || is_gene_header(name_cell))
            && !row.cells().any(is_number);
        if is_units_row || row.has_same_cells(&header.original) {
            reader.record_skipped_row(row);
            return Ok(false);
        }
        let required_length = columns.value_columns.last().map_or(0, |last| last + 1);
        let build_length_error = || reader.build_row_length_error(row, required_length);
        let is_short = row.len() < required_length && !reader.is_workbook;
        let is_free_text = is_short && !row.cells().skip(1).any(is_number)
            || row.trimmed_len() == reader.first_column + 1 && name_cell.contains(&b' ');
        if is_free_text || is_summary_row_name(name_cell) {
            if is_free_text && row.trimmed_len() > reader.first_column + 1 {
                self.footer_error.get_or_insert_with(build_length_error);
            }
            let quoted_column = columns.name_column.min(row.trimmed_len() - 1);
            let name = row.format_cell(quoted_column.max(reader.first_column));
            self.excluded_names.push(name);
            return Ok(false);
        }
        if let Some(error) = self.footer_error.take() {
            return Err(error);
        }
        if is_short {
            return Err(build_length_error());
        }
        reader.check_row_length(row, header.names.len())?;
        reader.check_size_limits("rows", self.names.len() + 1, columns.value_columns.len())?;
        let name = parse_name(name_cell, &reader.file, row.line)?;
        self.names.push(fill_empty_name(name, "row", row.line));
        for (annotation, &column) in self
            .annotations
            .iter_mut()
            .zip(&columns.sample_annotation_columns)
        {
            annotation.cells.push((row.line, row.cell(column).to_vec()));
        }
        Ok(true)
    }
}

struct ValueParser {
    file: String,
    values: Vec<f64>,
    thousands_check: ThousandsCheck,
}

impl ValueParser {
    /// Appends the values of the rows in `batch`.
    fn parse_batch(
        &mut self,
        batch: &[Row],
        header: &Row,
        columns: &ColumnLayout,
    ) -> Result<(), Error> {
        for row in batch {
            for &column in &columns.value_columns {
                let cell = row.cell(column);
                let value = columns.number_format.parse_cell(cell).map_err(|expected| {
                    Error::in_cell(
                        &self.file,
                        row.line,
                        &header.format_cell(column),
                        expected,
                        cell,
                    )
                })?;
                self.thousands_check.observe(cell, value);
                self.values.push(value);
            }
        }
        Ok(())
    }
}

/// Finds a first or last row of a row-major matrix that is the sum of the others, whatever its name.
fn find_total_row(values: &[f64], column_count: usize) -> Option<usize> {
    let row_count = values.len() / column_count;
    if row_count <= MIN_SUMMED_ROW_COUNT || column_count == 1 {
        return None;
    }
    let is_total = |row: usize, column: usize| {
        let sum: f64 = values[column..]
            .iter()
            .step_by(column_count)
            .filter(|value| !value.is_nan())
            .sum();
        (sum - 2.0 * values[row * column_count + column]).abs() < TOTAL_TOLERANCE * sum.abs()
    };
    [0, row_count - 1]
        .into_iter()
        .find(|&row| (0..column_count).all(|column| is_total(row, column)))
}

/// Transposes a row-major matrix with `column_count` columns.
fn transpose_matrix(values: &[f64], column_count: usize) -> Vec<f64> {
    let row_count = values.len() / column_count;
    let mut transposed = vec![0.0; values.len()];
    for (block_index, block) in values
        .chunks(TRANSPOSE_BLOCK_ROWS * column_count)
        .enumerate()
    {
        let first_row = TRANSPOSE_BLOCK_ROWS * block_index;
        for column in 0..column_count {
            let destination = &mut transposed[column * row_count + first_row..];
            for (row, value) in block.chunks_exact(column_count).zip(destination) {
                *value = row[column];
            }
        }
    }
    transposed
}
