//! Expression in long format: one row for each gene and sample.

use std::collections::HashSet;

use super::matrix::{Matrix, MatrixLayout, SampleAnnotation};
use super::matrix_header::{MatrixHeader, is_gene_header};
use super::matrix_layout::CLASSIFICATION_CELL_COUNT;
use super::sheet_columns::SheetRole;
use crate::candidates::Candidates;
use crate::error::{Error, Expected, format_name_list};
use crate::hint::Hint;
use crate::text::column_table::{
    Cells, ColumnTable, Labels, Partition, TableColumn, find_named_columns,
};
use crate::text::headers::extract_stem;
use crate::text::identifiers::{fill_empty_name, matches_alias, normalise_header};
use crate::text::number::CellCounts;
use crate::text::row_reader::RowReader;
use crate::text::summary_statistic::is_summary_row_name;
use crate::times::spacing::are_consecutive;

/// A wider table has samples or genes in its columns.
const MAX_COLUMN_COUNT: usize = 64;
/// Headers that R's and pandas' reshaping functions give to the former column names.
const RESHAPED_SAMPLE_HEADERS: [&str; 3] = ["variable", "key", "var2"];
/// The factor by which the matrix may have more cells than the file has rows.
const MAX_EXPANSION: usize = 100;

/// The columns of a long-format table.
pub(super) struct LongLayout {
    headers: Vec<String>,
    gene_column: usize,
    sample_column: Option<usize>,
    /// The columns whose headers say that they describe samples.
    annotation_columns: Vec<usize>,
    numeric_columns: Vec<usize>,
}

impl LongLayout {
    /// Returns the layout if the table has a column of genes, a column of samples or times, and
    /// repeated values in the former or the latter.
    pub(super) fn detect(
        reader: &RowReader,
        header: &MatrixHeader,
        layout: &MatrixLayout,
    ) -> Option<Self> {
        let names = &header.names;
        if names.len() > MAX_COLUMN_COUNT || layout.count_sample_names(names.cells()) > 0 {
            return None;
        }
        let columns = || 0..names.len();
        let is_named = |column: usize, name: &Option<String>| {
            name.as_ref().is_some_and(|name| {
                normalise_header(name.as_bytes()) == normalise_header(names.cell(column))
            })
        };
        let is_text = |column| {
            CellCounts::from_cells(reader.preview_column(column), CLASSIFICATION_CELL_COUNT)
                .is_mostly_text()
        };
        let list_distinct = |column| reader.preview_column(column).collect::<HashSet<_>>();
        let has_repeats =
            |column| 3 * list_distinct(column).len() <= 2 * reader.preview_rows().count();
        let is_annotation = |column: usize| {
            layout.is_sample_annotation(names.cell(column))
                || SheetRole::Time.matches_header(&names.format_cell(column)) && has_repeats(column)
        };
        let named_gene_column = (columns().find(|&column| is_named(column, &layout.gene_column)))
            .or_else(|| columns().find(|&column| is_gene_header(names.cell(column))));
        let has_sample_names = |column| {
            let distinct = list_distinct(column);
            is_text(column)
                && !is_annotation(column)
                && 2 * layout.count_sample_names(distinct.iter().copied()) > distinct.len()
        };
        let sample_tests: [&dyn Fn(usize) -> bool; 4] = [
            &|column| is_named(column, &layout.sample_annotations.sample),
            &|column| {
                normalise_header(names.cell(column)).starts_with("sample")
                    && SheetRole::Sample.matches_header(&names.format_cell(column))
            },
            &has_sample_names,
            &|column| {
                matches_alias(names.cell(column), &RESHAPED_SAMPLE_HEADERS)
                    || named_gene_column.is_some()
                        && is_text(column)
                        && has_repeats(column)
                        && SheetRole::Sample.matches_header(&names.format_cell(column))
            },
        ];
        let sample_column = sample_tests.iter().find_map(|test| {
            columns().find(|&column| Some(column) != named_gene_column && test(column))
        });
        let is_free =
            |&column: &usize| Some(column) != sample_column && Some(column) != named_gene_column;
        let (mut annotation_columns, other_columns): (Vec<usize>, Vec<usize>) = columns()
            .filter(is_free)
            .partition(|&column| is_annotation(column));
        let (text_columns, mut numeric_columns): (Vec<usize>, Vec<usize>) = other_columns
            .into_iter()
            .partition(|&column| is_text(column));
        numeric_columns.retain(|&column| !names.cell(column).is_empty());
        // The values of qPCR are headed `CT` or `dCt`, as times can be.
        let is_cycle_number = |&column: &usize| {
            !is_text(column) && normalise_header(names.cell(column)).ends_with("ct")
        };
        if numeric_columns.is_empty()
            && let Some(index) = annotation_columns.iter().rposition(is_cycle_number)
        {
            numeric_columns.push(annotation_columns.remove(index));
        }
        let gene_column = named_gene_column.or(text_columns.first().copied())?;

        let has_times = annotation_columns
            .iter()
            .any(|&column| SheetRole::Time.matches_header(&names.format_cell(column)));
        let is_gene_certain = named_gene_column.is_some() || numeric_columns.len() == 1;
        let is_long = sample_column.is_some_and(has_repeats) && is_gene_certain
            || (sample_column.is_some() || has_times)
                && has_repeats(gene_column)
                && is_gene_certain
            || has_times && named_gene_column.is_some();
        is_long.then(|| Self {
            headers: columns().map(|column| names.format_cell(column)).collect(),
            gene_column,
            sample_column,
            annotation_columns,
            numeric_columns,
        })
    }

    /// Reads the rows below `header`, and pivots them into a matrix.
    pub(super) fn read(
        self,
        reader: &mut RowReader,
        header: &MatrixHeader,
        layout: &MatrixLayout,
    ) -> Result<Matrix, Error> {
        let specified = (layout
            .value_column
            .as_deref()
            .map(|name| find_named_columns(&self.headers, name, &reader.file)))
        .transpose()?;

        let create_column = |(position, name): (usize, &String)| {
            let is_numeric = self.numeric_columns.contains(&position)
                || specified.iter().flatten().any(|&column| column == position);
            let cells = if is_numeric {
                Cells::Numbers(Vec::new())
            } else {
                Cells::Labels(Labels::default())
            };
            TableColumn::new(position, name.clone(), cells)
        };
        let columns = self.headers.iter().enumerate().map(create_column).collect();
        let table = ColumnTable::read(reader, columns, self.headers.len(), |row| {
            row.has_same_cells(&header.original)
                || row.count_non_empty() < 2
                || is_summary_row_name(row.cell(self.gene_column))
        })?;
        let partition_rows = |column: usize| table.columns[column].build_partition(table.row_count);
        let genes = partition_rows(self.gene_column);
        let (key_columns, samples) = self.identify_samples(&table);
        let value_columns = match specified {
            Some(columns) => columns,
            None => self.choose_value_columns(&table, &genes, &samples)?,
        };
        for &column in &value_columns {
            table.check_cells(column, table.row_count)?;
        }
        let (genes, samples) = self.separate_repeats(&table, genes, samples)?;
        let cell_count = genes.class_count().saturating_mul(samples.class_count());
        if cell_count > MAX_EXPANSION * table.row_count {
            let problem = format!(
                "expected most genes in most samples, found {} rows for {} genes and {} samples",
                table.row_count,
                genes.class_count(),
                samples.class_count()
            );
            return Err(reader.build_error(problem).with_hint(Hint::SampleColumn));
        }
        let replicate_count = value_columns.len();
        reader.check_size_limits(
            "genes",
            genes.class_count(),
            samples.class_count() * replicate_count,
        )?;
        let mut values = vec![f64::NAN; cell_count * replicate_count];
        for (replicate, &column) in value_columns.iter().enumerate() {
            for (row, &value) in table.columns[column]
                .get_numbers()
                .unwrap_or_default()
                .iter()
                .enumerate()
            {
                let cell = genes.classes[row] as usize * samples.class_count()
                    + samples.classes[row] as usize;
                values[cell * replicate_count + replicate] = value;
            }
        }
        let sample_cells = || {
            (samples.first_rows.iter())
                .flat_map(|&row| value_columns.iter().map(move |&column| (row, column)))
        };

        let name_gene = |&row: &usize| {
            Ok(fill_empty_name(
                table.parse_label(self.gene_column, row)?,
                "row",
                table.get_line(row),
            ))
        };
        let name_sample = |(row, value_column): (usize, usize)| {
            let parts: Vec<String> = key_columns
                .iter()
                .map(|&column| table.parse_label(column, row))
                .collect::<Result<_, _>>()?;
            match parts.iter().all(String::is_empty) {
                true => Err(table.build_cell_error(key_columns[0], row, Expected::Label, b"")),
                false if replicate_count == 1 => Ok(parts.join("_")),
                false => Ok(format!(
                    "{}_{}",
                    parts.join("_"),
                    self.headers[value_column]
                )),
            }
        };
        let gene_names = genes
            .first_rows
            .iter()
            .map(name_gene)
            .collect::<Result<_, Error>>()?;
        let sample_names = sample_cells().map(name_sample).collect::<Result<_, _>>()?;
        let used_columns = [Some(self.gene_column), self.sample_column];
        let (annotation_columns, unused_columns): (Vec<usize>, Vec<usize>) =
            (0..self.headers.len())
                .filter(|&column| {
                    !used_columns.contains(&Some(column))
                        && !value_columns.contains(&column)
                        && !self.headers[column].is_empty()
                })
                .partition(|&column| is_constant_within(&partition_rows(column), &samples));
        let build_annotation = |column: usize| SampleAnnotation {
            name: self.headers[column].clone(),
            cells: sample_cells()
                .map(|(row, _)| (table.get_line(row), table.columns[column].format_cell(row)))
                .collect(),
        };
        let annotations: Vec<SampleAnnotation> = annotation_columns
            .into_iter()
            .map(build_annotation)
            .collect();

        let (gene_name, value_name) = (
            table.columns[self.gene_column].format_name(),
            table.format_names(&value_columns).join(","),
        );
        let sample_name = format_name_list(table.format_names(&key_columns));
        let message = format!(
            "the table is in long format, with genes in {gene_name:?}, samples in {sample_name} and values in {value_name:?}"
        );
        reader.log.add_note(message, None);
        reader.log.list_names(
            "columns excluded as annotation",
            table.format_names(&unused_columns),
            None,
        );
        reader.log.record_setting(Hint::GeneColumn, gene_name);
        reader.log.record_setting(Hint::ValueColumn, value_name);
        Matrix::new(gene_names, sample_names, values, &annotations, reader)
    }

    /// Returns the columns that identify a sample, and the samples. A name such as `rep1` is
    /// completed by the annotations that vary under it.
    fn identify_samples(&self, table: &ColumnTable) -> (Vec<usize>, Partition) {
        let partition_rows = |column: usize| table.columns[column].build_partition(table.row_count);
        let mut key_columns = Vec::from_iter(self.sample_column);
        let mut samples =
            Partition::intersect(&self.sample_column.map(partition_rows), table.row_count);
        for &column in &self.annotation_columns {
            let partition = partition_rows(column);
            if !is_constant_within(&partition, &samples) || key_columns.is_empty() {
                samples = Partition::intersect([&samples, &partition], table.row_count);
                key_columns.push(column);
            }
        }
        (key_columns, samples)
    }

    /// The values are in the numeric column that varies both between genes and between samples.
    /// Columns such as `rep1` and `rep2` are replicates.
    fn choose_value_columns(
        &self,
        table: &ColumnTable,
        genes: &Partition,
        samples: &Partition,
    ) -> Result<Vec<usize>, Error> {
        let get_numbers = |column: usize| table.columns[column].get_numbers().unwrap_or_default();
        let get_stem = |column: usize| extract_stem(&self.headers[column]);
        let varies_within = |column: usize, partition: &Partition| {
            !partition.determines(|row| get_numbers(column)[row].to_bits())
        };
        (self.numeric_columns.iter())
            .map(|&column| (format!("{:?}", self.headers[column]), column))
            .collect::<Candidates<usize>>()
            .keep_best(|&column| {
                (
                    varies_within(column, genes),
                    varies_within(column, samples),
                    !are_consecutive(get_numbers(column)),
                )
            })
            .keep_best(|&column| {
                matches_alias(self.headers[column].as_bytes(), &["value", "expression"])
            })
            .merge_equivalent(|&a, &b| get_stem(a) == get_stem(b))
            .choose("the column of values", Hint::ValueColumn)
            .map_err(|problem| problem.into_error(&table.file))?
            .map(|chosen| {
                Vec::from_iter(
                    self.numeric_columns
                        .iter()
                        .copied()
                        .filter(|&column| get_stem(column) == get_stem(chosen)),
                )
            })
            .ok_or_else(|| {
                Error::in_file(&table.file, "expected a column of values, found none")
                    .with_hint(Hint::ValueColumn)
            })
    }

    /// Makes each pair of a gene and a sample unique. If every pair is repeated equally often and no
    /// column names the samples, the repeats are replicates. If a few genes are repeated, they have
    /// duplicate names.
    fn separate_repeats(
        &self,
        table: &ColumnTable,
        genes: Partition,
        samples: Partition,
    ) -> Result<(Partition, Partition), Error> {
        let pairs = Partition::intersect([&genes, &samples], table.row_count);
        if pairs.class_count() == table.row_count {
            return Ok((genes, samples));
        }
        let mut counts = vec![0_u32; pairs.class_count()];
        let number_repeat = |&pair: &u32| {
            counts[pair as usize] += 1;
            counts[pair as usize]
        };
        let repeats: Vec<u32> = pairs.classes.iter().map(number_repeat).collect();
        let get_count = |row: usize| counts[pairs.classes[row] as usize];
        let split =
            |partition: &Partition| Partition::from_keys(partition.classes.iter().zip(&repeats));
        if self.sample_column.is_none() && samples.determines(get_count) {
            let samples = split(&samples);
            return Ok((genes, samples));
        }
        if genes.determines(get_count)
            && 2 * counts.iter().filter(|count| **count == 1).count() > counts.len()
        {
            return Ok((split(&genes), samples));
        }
        let row = repeats.iter().position(|repeat| *repeat > 1).unwrap_or(0);
        let problem = format!(
            "expected one row for each gene and sample, found gene {:?} again; add a column that tells the samples apart",
            table.parse_label(self.gene_column, row)?
        );
        Err(Error::in_row(&table.file, table.get_line(row), problem))
    }
}

fn is_constant_within(values: &Partition, classes: &Partition) -> bool {
    classes.determines(|row| values.classes[row])
}
