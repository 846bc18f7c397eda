//! Detection of the layout of a wide expression matrix from its first rows: the orientation, the
//! column of names and the columns of values.

use super::matrix::MatrixLayout;
use super::measurement_families::flag_other_families;
use super::sheet_columns::SheetRole;
use crate::error::{Error, format_exclusion_list, format_name_list};
use crate::hint::Hint;
use crate::text::column_table::find_named_columns;
use crate::text::headers::extract_stem;
use crate::text::identifiers::matches_alias;
use crate::text::number::{CellCounts, NumberFormat, is_number};
use crate::text::row::{Row, is_row_index};
use crate::text::row_reader::RowReader;
use crate::text::summary_statistic::flag_summaries;

/// Normalised headers of columns that annotate a gene and are not samples, even if numeric.
const ANNOTATION_HEADERS: [&str; 24] = [
    "chr",
    "chrom",
    "chromosome",
    "start",
    "end",
    "stop",
    "strand",
    "length",
    "genelength",
    "efflength",
    "effectivelength",
    "width",
    "gc",
    "gccontent",
    "entrez",
    "entrezid",
    "entrezgene",
    "entrezgeneid",
    "geneid",
    "id",
    "mean",
    "average",
    "total",
    "sum",
];
/// Normalised headers of a column of sample names.
const SAMPLE_HEADERS: [&str; 4] = ["sample", "sampleid", "samplename", "samples"];
/// Non-missing cells that are examined to classify a column as text or numeric.
pub(super) const CLASSIFICATION_CELL_COUNT: usize = 15;
/// Leading columns that are searched for sample names.
const SAMPLE_NAME_SEARCH_COLUMNS: usize = 4;

/// The detected layout of a wide matrix file.
pub(super) struct ColumnLayout {
    /// The column of row names: genes, or samples if `has_samples_in_rows`.
    pub(super) name_column: usize,
    /// The columns of values, in increasing order.
    pub(super) value_columns: Vec<usize>,
    /// The columns that describe the samples, if those are in rows.
    pub(super) sample_annotation_columns: Vec<usize>,
    pub(super) has_samples_in_rows: bool,
    pub(super) number_format: NumberFormat,
}

impl ColumnLayout {
    /// Detects the layout of the rows below `header`. Adds notes on the excluded columns.
    pub(super) fn detect(
        reader: &mut RowReader,
        header: &Row,
        layout: &MatrixLayout,
    ) -> Result<Self, Error> {
        let preview = MatrixPreview::new(reader, header, layout)?;
        let sample_name_column = preview.find_sample_name_column();
        let has_samples_in_rows = preview.has_samples_in_rows(sample_name_column);
        let name_column = match &layout.gene_column {
            Some(name) => {
                find_named_columns(&preview.format_names(0..header.len()), name, &reader.file)?[0]
            }
            None if has_samples_in_rows => sample_name_column.unwrap_or(preview.first_column),
            None => preview.find_gene_name_column()?,
        };
        let (mut value_columns, mut other_columns) =
            preview.partition_columns(name_column, has_samples_in_rows)?;
        if value_columns.is_empty() {
            let found = format_name_list(
                preview.format_names([name_column].into_iter().chain(other_columns)),
            );
            return Err(reader.build_error(format!("expected numeric columns, found only {found}")));
        }
        let number_format = reader.detect_number_format(
            (preview.rows.iter())
                .flat_map(|row| value_columns.iter().map(|&column| row.cell(column))),
        );
        let mut summary_columns = Vec::new();
        if has_samples_in_rows {
            // The name of a sample can also be its time.
            other_columns.extend(
                layout
                    .is_sample_annotation(header.cell(name_column))
                    .then_some(name_column),
            );
        } else if !preview.has_known_samples() {
            summary_columns = preview.extract_summaries(&mut value_columns, number_format);
        }
        let is_unnamed_sample = |column: &mut usize| {
            !has_samples_in_rows
                && preview.has_known_samples()
                && !preview.is_text_column(*column)
                && !preview.is_other_family[*column]
                && !matches_alias(header.cell(*column), &ANNOTATION_HEADERS)
        };
        let unnamed_samples = preview.format_names(other_columns.extract_if(.., is_unnamed_sample));
        let (annotation_names, summary_names) = (
            preview.format_names(other_columns.iter().copied()),
            preview.format_names(summary_columns),
        );

        reader.log.list_names(
            "columns excluded as summaries of the others",
            summary_names,
            None,
        );
        reader.log.list_names(
            "columns excluded because the sample sheet does not name them",
            unnamed_samples,
            None,
        );
        if !has_samples_in_rows {
            other_columns.clear();
            reader
                .log
                .record_setting(Hint::GeneColumn, header.format_cell(name_column));
            if layout.gene_column.is_some() {
                reader
                    .log
                    .list_names("columns excluded as annotation", annotation_names, None);
            } else if !annotation_names.is_empty() {
                let message = format!(
                    "columns excluded as annotation: {}; gene names were read from column {}",
                    format_exclusion_list(annotation_names),
                    name_column + 1
                );
                reader.log.add_note(message, Hint::GeneColumn);
            }
        }
        Ok(Self {
            name_column,
            value_columns,
            sample_annotation_columns: other_columns,
            has_samples_in_rows,
            number_format,
        })
    }
}

/// The header and the first data rows of a matrix.
struct MatrixPreview<'a> {
    file: &'a str,
    layout: &'a MatrixLayout,
    header: &'a Row,
    /// By column, whether its header is a sample name.
    is_sample: Vec<bool>,
    /// By column, whether it has another kind of measurement than the selected one.
    is_other_family: Vec<bool>,
    rows: Vec<&'a Row>,
    /// The first column that is neither empty nor a row index.
    first_column: usize,
}

impl<'a> MatrixPreview<'a> {
    fn new(
        reader: &'a RowReader,
        header: &'a Row,
        layout: &'a MatrixLayout,
    ) -> Result<Self, Error> {
        let first_column = reader.first_column;
        let rows: Vec<&Row> = reader
            .preview_rows()
            .filter(|row| row.trimmed_len() > first_column + 1)
            .collect();
        if rows.is_empty() {
            return Err(reader.build_error(
                "expected a header followed by one row of numbers per gene, found no such row",
            ));
        }
        let is_other_family = flag_other_families(header, layout.value_column.as_deref())
            .map_err(|problem| problem.into_error(&reader.file))?;
        let selected_names = header
            .cells()
            .zip(&is_other_family)
            .map(|(cell, &is_other)| if is_other { b"" } else { cell });
        let mut preview = Self {
            file: &reader.file,
            layout,
            header,
            is_sample: layout.flag_sample_names(selected_names),
            is_other_family,
            rows,
            first_column,
        };
        if is_row_index(&preview.rows, first_column) && preview.is_text_column(first_column + 1) {
            preview.first_column += 1;
        }
        Ok(preview)
    }

    fn format_names(&self, columns: impl IntoIterator<Item = usize>) -> Vec<String> {
        columns
            .into_iter()
            .map(|column| self.header.format_cell(column))
            .collect()
    }

    fn iter_column_cells(&self, column: usize) -> impl Iterator<Item = &[u8]> {
        self.rows.iter().map(move |row| row.cell(column))
    }

    fn count_cell_types(&self, column: usize) -> CellCounts {
        CellCounts::from_cells(self.iter_column_cells(column), CLASSIFICATION_CELL_COUNT)
    }

    fn is_text_column(&self, column: usize) -> bool {
        self.count_cell_types(column).is_mostly_text()
    }

    fn has_known_samples(&self) -> bool {
        !self.layout.samples.is_empty() && self.is_sample.contains(&true)
    }

    /// Finds a leading column in which most cells are sample names, or most known names occur.
    fn find_sample_name_column(&self) -> Option<usize> {
        let search_end = self
            .header
            .len()
            .min(self.first_column + SAMPLE_NAME_SEARCH_COLUMNS);
        let has_header_samples = self.is_sample.contains(&true);
        let expected_count = match self.layout.samples.len() {
            known_count @ 1.. if !has_header_samples => known_count.min(self.rows.len()),
            _ => self.rows.len(),
        };
        (self.first_column..search_end).find(|&column| {
            (column == self.first_column || self.is_text_column(column))
                && 2 * self
                    .layout
                    .count_sample_names(self.iter_column_cells(column))
                    > expected_count
        })
    }

    /// Whether the sample names are in a column and not in the header. If no sample name is known
    /// or recognised, a first header cell such as `sample` or `time` decides.
    fn has_samples_in_rows(&self, sample_name_column: Option<usize>) -> bool {
        let header = self.header;
        let header_sample_count = self
            .is_sample
            .iter()
            .filter(|is_sample| **is_sample)
            .count();
        let has_annotation = |column: usize| {
            SheetRole::Time.matches_header(&header.format_cell(column))
                && self.layout.is_sample_annotation(header.cell(column))
        };
        sample_name_column.is_some() && 2 * header_sample_count < header.len() - self.first_column
            || header_sample_count == 0
                && self.layout.samples.is_empty()
                && (matches_alias(header.cell(self.first_column), &SAMPLE_HEADERS)
                    || (self.first_column..self.first_column + SAMPLE_NAME_SEARCH_COLUMNS)
                        .any(has_annotation))
                && !is_number(header.cell(header.trimmed_len().saturating_sub(1)))
    }

    /// `T0_1` beside `T0_2` is a sample, although such names are recognised only as a set.
    fn starts_with_sample(&self) -> bool {
        let [first, second] =
            [0, 1].map(|offset| self.header.format_cell(self.first_column + offset));
        self.is_sample.get(self.first_column) == Some(&true)
            || first.contains(|character: char| character.is_ascii_digit())
                && extract_stem(&first) == extract_stem(&second)
                && !self.is_text_column(self.first_column)
    }

    /// Returns the first column or, if that is a sample, the first text column.
    fn find_gene_name_column(&self) -> Result<usize, Error> {
        if !self.starts_with_sample() {
            return Ok(self.first_column);
        }
        (self.first_column..self.header.len())
            .find(|&column| self.is_text_column(column))
            .ok_or_else(|| {
                let problem = format!(
                    "expected a column of gene names, but the first column, {:?}, is a sample",
                    self.header.format_cell(self.first_column)
                );
                Error::in_row(self.file, self.header.line, problem)
            })
    }

    /// Returns the indices of the value columns, and of the other columns that have a name or text.
    fn partition_columns(
        &self,
        name_column: usize,
        has_samples_in_rows: bool,
    ) -> Result<(Vec<usize>, Vec<usize>), Error> {
        let (mut value_columns, mut other_columns) = (Vec::new(), Vec::new());
        let has_known_samples = self.has_known_samples();
        for column in (self.first_column..self.header.len()).filter(|&index| index != name_column) {
            let name = self.header.cell(column);
            if name.is_empty() {
                let counts = self.count_cell_types(column);
                if column > name_column && counts.numeric > 0 {
                    let problem = format!("column {} contains numbers but has no name", column + 1);
                    return Err(Error::in_row(self.file, self.header.line, problem));
                }
                other_columns.extend((counts.text > 0).then_some(column));
                continue;
            }
            let is_numeric = || {
                (column != self.first_column || self.starts_with_sample())
                    && !self.is_text_column(column)
            };
            let is_value = if has_samples_in_rows {
                let is_leading_time = value_columns.is_empty()
                    && SheetRole::Time.matches_header(&self.header.format_cell(column));
                is_numeric() && !is_leading_time && !self.layout.is_sample_annotation(name)
            } else {
                self.is_sample[column]
                    || !has_known_samples
                        && !self.is_other_family[column]
                        && is_numeric()
                        && !matches_alias(name, &ANNOTATION_HEADERS)
            };
            if is_value {
                &mut value_columns
            } else {
                &mut other_columns
            }
            .push(column);
        }
        Ok((value_columns, other_columns))
    }

    /// Removes the summary statistics from `value_columns`, and returns them.
    fn extract_summaries(
        &self,
        value_columns: &mut Vec<usize>,
        format: NumberFormat,
    ) -> Vec<usize> {
        let get_value = |index: usize, row: usize| {
            format
                .parse_cell(self.rows[row].cell(value_columns[index]))
                .unwrap_or(f64::NAN)
        };
        let is_summary = flag_summaries(
            &self.format_names(value_columns.iter().copied()),
            self.rows.len(),
            get_value,
        );
        let mut flags = is_summary.iter();
        value_columns
            .extract_if(.., |_| flags.next() == Some(&true))
            .collect()
    }
}
