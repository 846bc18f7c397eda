//! The rows above the values of a matrix, and the recognition of sample names.

use std::collections::HashSet;

use super::matrix::MatrixLayout;
use super::name_matching::match_names;
use super::sheet_columns::SheetRole;
use crate::error::Error;
use crate::text::identifiers::{matches_alias, normalise_header, try_parse_name};
use crate::text::number::{is_missing, is_number};
use crate::text::row::Row;
use crate::text::row_reader::RowReader;
use crate::times::sample_names::has_labelled_time;

/// Normalised headers of a column of gene names.
const GENE_HEADERS: [&str; 20] = [
    "gene",
    "genes",
    "geneid",
    "genename",
    "genesymbol",
    "symbol",
    "ensemblid",
    "ensemblgeneid",
    "feature",
    "featureid",
    "probe",
    "probeid",
    "protein",
    "proteinid",
    "transcript",
    "transcriptid",
    "target",
    "targetid",
    "metabolite",
    "analyte",
];
/// Normalised names of rows and columns that describe samples, besides those of a [`SheetRole`].
const COVARIATE_HEADERS: [&str; 14] = [
    "replicate",
    "rep",
    "batch",
    "age",
    "sex",
    "cage",
    "rin",
    "pmi",
    "bmi",
    "weight",
    "bodyweight",
    "dose",
    "lane",
    "librarysize",
];
/// Aliases of a role that are also gene symbols, in some letter case.
const AMBIGUOUS_ALIASES: [&str; 4] = ["ct", "Ct", "tod", "Tod"];

pub(super) fn is_gene_header(cell: &[u8]) -> bool {
    matches_alias(cell, &GENE_HEADERS)
}

impl MatrixLayout {
    /// Flags the cells that are known sample names or, if none are known, contain a labelled time.
    pub(super) fn flag_sample_names<'a>(&self, cells: impl Iterator<Item = &'a [u8]>) -> Vec<bool> {
        let names: Vec<String> = cells
            .map(|cell| try_parse_name(cell).unwrap_or_default())
            .collect();
        if self.samples.is_empty() {
            return names.iter().map(|name| has_labelled_time(name)).collect();
        }
        // An ambiguous match is reported when the samples are joined to the sheet.
        match match_names(&names, &Vec::from_iter(self.samples.iter().cloned())) {
            Ok(matches) => matches.iter().map(Option::is_some).collect(),
            Err(_) => vec![false; names.len()],
        }
    }

    pub(super) fn count_sample_names<'a>(&self, cells: impl Iterator<Item = &'a [u8]>) -> usize {
        self.flag_sample_names(cells)
            .into_iter()
            .filter(|is_sample| *is_sample)
            .count()
    }

    /// Whether a row or column with this name describes the samples, and so is not a gene.
    pub(super) fn is_sample_annotation(&self, cell: &[u8]) -> bool {
        let name = String::from_utf8_lossy(cell);
        let columns = &self.sample_annotations;
        let mut specified = (columns.iter_specified_names().chain(&columns.covariates))
            .flat_map(|names| names.split(','));
        let has_role = || {
            SheetRole::ALL[1..]
                .iter()
                .any(|role| role.matches_header(&name))
                && !matches_alias(cell, &["id"])
        };
        let is_value = self
            .value_column
            .iter()
            .flat_map(|names| names.split(','))
            .any(|other| normalise_header(other.as_bytes()) == normalise_header(cell));
        if is_value {
            return false;
        }
        specified.any(|other| normalise_header(other.as_bytes()) == normalise_header(cell))
            || !name.contains(|character: char| character.is_ascii_digit())
                && !AMBIGUOUS_ALIASES.contains(&&*name)
                && (has_role() || matches_alias(cell, &COVARIATE_HEADERS))
    }
}

pub(super) struct MatrixHeader {
    /// The row of names, aligned with the data rows.
    pub(super) names: Row,
    /// That row as the file has it, used to recognise a repeated header.
    pub(super) original: Row,
    /// The other rows above the values.
    pub(super) other_rows: Vec<Row>,
}

impl MatrixHeader {
    /// Consumes the rows above the values. The row of names is the one with the most sample names
    /// or, among ties, one that is not an annotation and has the most distinct cells.
    pub(super) fn read(reader: &mut RowReader, layout: &MatrixLayout) -> Result<Self, Error> {
        let first_column = reader.first_column;
        let is_annotation = |row: &Row| layout.is_sample_annotation(row.cell(first_column));
        let is_data_row = |row: &Row| {
            let mut right_half = (first_column + 1).max(row.trimmed_len() / 2)..row.trimmed_len();
            let numbers_replicates =
                row.cell(first_column).is_empty() && row.cells().all(|cell| cell.len() <= 1);
            !is_annotation(row)
                && !numbers_replicates
                && (right_half.all(|column| is_missing(row.cell(column)))
                    || row.cells().skip(first_column + 1).any(is_number))
        };
        // The first row is a header even if its names are numbers.
        let later_rows = reader.preview_rows().skip(1).position(is_data_row);
        let mut rows = vec![Row::default(); 1 + later_rows.unwrap_or(0)];
        for row in &mut rows {
            reader.read_row(row)?;
        }
        let score_row = |&index: &usize| {
            let row = &rows[index];
            let distinct_count = row.cells().collect::<HashSet<_>>().len();
            (
                layout.count_sample_names(row.cells()),
                !is_annotation(row),
                distinct_count,
            )
        };
        let original = rows.remove((0..rows.len()).max_by_key(score_row).unwrap_or(0));
        let names = if lacks_row_name_header(reader, &original, layout) {
            original.prepend_empty_cell()
        } else {
            original.clone()
        };
        Ok(Self {
            names,
            original,
            other_rows: rows,
        })
    }
}

/// Whether the header lacks the cell above the row names. If a spreadsheet has padded such a header
/// to the width of the table, only a sample name in its first cell reveals it.
fn lacks_row_name_header(reader: &RowReader, header: &Row, layout: &MatrixLayout) -> bool {
    let rows = || {
        reader
            .preview_rows()
            .filter(|row| row.count_non_empty() > 1)
    };
    let longer_row_count = rows()
        .filter(|row| row.trimmed_len() == header.trimmed_len() + 1)
        .count();
    if reader.lacks_row_name_header(header) {
        // `gene,a,b` above longer rows of numbers lacks its last name, not its first.
        !(is_gene_header(header.cell(0))
            && rows().all(|row| is_number(row.cell(1)) && !is_number(row.cell(0))))
    } else {
        2 * longer_row_count > rows().count()
            && layout.flag_sample_names(header.cells()).first() == Some(&true)
    }
}
