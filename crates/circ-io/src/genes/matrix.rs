//! An expression matrix read from a file, and the settings for its layout.

use std::collections::HashSet;

use circ_cosinor::Expression;

use super::sheet_columns::SheetColumns;
use crate::error::Error;
use crate::keyed_table::Records;
use crate::note::ReadLog;
use crate::text::identifiers::deduplicate_names;
use crate::text::row::Row;
use crate::text::row_reader::RowReader;

/// Information that guides the detection of a matrix's layout.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MatrixLayout {
    /// The column of gene names. The default is the first column.
    pub gene_column: Option<String>,
    /// The columns of values in a long-format table, separated by commas, or the kind of measurement
    /// (such as `LFQ intensity`) in a matrix with several. By default it is detected.
    pub value_column: Option<String>,
    /// Known sample names, usually from a sample sheet. They distinguish samples from
    /// annotation columns, and show whether the samples are in rows.
    pub samples: HashSet<String>,
    /// Columns or rows that describe the samples, in addition to those with conventional headers.
    pub sample_annotations: SheetColumns,
}

/// An expression matrix read from a file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Matrix {
    /// The values, with genes in rows. Duplicate names have been made unique.
    pub expression: Expression,
    /// The sample names as the file has them, including duplicates.
    pub headers: Vec<String>,
    /// What the file says about its samples, such as their `time` and `group`, with one row for
    /// each. The first column, `sample`, has their unique names.
    pub annotations: Option<Records>,
}

/// A row or column of a matrix file that describes the samples.
pub(super) struct SampleAnnotation {
    pub(super) name: String,
    /// The cell of each sample, with the line that it is on.
    pub(super) cells: Vec<(u64, Vec<u8>)>,
}

impl Matrix {
    /// Makes the names unique and validates the row-major `values`.
    pub(super) fn new(
        mut genes: Vec<String>,
        headers: Vec<String>,
        mut values: Vec<f64>,
        annotations: &[SampleAnnotation],
        reader: &mut RowReader,
    ) -> Result<Self, Error> {
        // Duplicate sample names are normal for replicates, so they get no note.
        let mut samples = headers.clone();
        deduplicate_names(&mut samples, "sample", &reader.file);
        let duplicate_note = deduplicate_names(&mut genes, "gene", &reader.file);
        reader.log.notes.extend(duplicate_note);
        values.shrink_to_fit();
        Ok(Self {
            annotations: (!annotations.is_empty())
                .then(|| build_records(&samples, annotations, reader)),
            expression: Expression::new(genes, samples, values)
                .map_err(|cause| reader.build_error(cause))?,
            headers,
        })
    }

    /// Replaces the sample names of `expression`, without copying its values.
    pub(super) fn rename_samples(self, names: Vec<String>) -> Result<Self, Error> {
        if names == self.expression.samples() {
            return Ok(self);
        }
        let (genes, _, values) = self.expression.into_parts();
        Ok(Self {
            expression: Expression::new(genes, names, values)?,
            ..self
        })
    }

    /// Removes the samples whose entry in `is_retained` is false, and lists them after `statement`.
    pub(super) fn exclude_samples(
        mut self,
        is_retained: &[bool],
        statement: &str,
        log: &mut ReadLog,
    ) -> Result<Self, Error> {
        if !is_retained.contains(&false) {
            return Ok(self);
        }
        let excluded = self
            .headers
            .iter()
            .zip(is_retained)
            .filter(|(_, is_retained)| !**is_retained);
        log.list_names(statement, excluded.map(|(name, _)| name), None);
        let (genes, mut samples, mut values) = self.expression.into_parts();
        retain_columns(&mut samples, is_retained);
        retain_columns(&mut values, is_retained);
        retain_columns(&mut self.headers, is_retained);
        if let Some(annotations) = &mut self.annotations {
            retain_columns(&mut annotations.rows, is_retained);
        }
        self.expression = Expression::new(genes, samples, values)?;
        Ok(self)
    }
}

fn build_records(
    samples: &[String],
    annotations: &[SampleAnnotation],
    reader: &RowReader,
) -> Records {
    let headers = annotations
        .iter()
        .map(|annotation| annotation.name.as_bytes());
    let build_row = |(index, sample): (usize, &String)| {
        let cells = annotations
            .iter()
            .map(|annotation| &annotation.cells[index].1[..]);
        Row::from_cells(
            annotations[0].cells[index].0,
            [sample.as_bytes()].into_iter().chain(cells),
        )
    };
    let rows: Vec<Row> = samples.iter().enumerate().map(build_row).collect();
    Records {
        file: reader.file.clone(),
        header: Row::from_cells(1, [&b"sample"[..]].into_iter().chain(headers)),
        number_format: reader.detect_number_format(
            rows.iter()
                .chain(reader.preview_rows())
                .flat_map(Row::cells),
        ),
        rows,
        notes: Vec::new(),
    }
}

/// Keeps the columns of a row-major matrix whose entry in `mask` is true.
fn retain_columns<T>(items: &mut Vec<T>, mask: &[bool]) {
    let mut mask = mask.iter().cycle();
    items.retain(|_| mask.next() == Some(&true));
}
