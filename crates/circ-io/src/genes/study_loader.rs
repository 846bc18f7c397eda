//! Assembly of a study from expression matrices and an optional sample sheet.

use std::collections::{HashMap, HashSet};

use circ_cosinor::{Period, Sample, SampleSheet, Study};
use circ_mcmc::parallel;

use super::file_labels::{are_distinct, derive_file_labels};
use super::matrix::{Matrix, MatrixLayout};
use super::matrix_reader::read_matrix;
use super::sample_sheet::{SheetOptions, SheetTable, describe_unit};
use super::sample_time_unit::{UnitEvidence, convert_sample_times};
use super::sheet_columns::{SheetColumns, SheetRole};
use super::sheet_matching::{adopt_sheet_names, collect_sheet_names, select_name_column};
use crate::error::{Error, format_name_list};
use crate::note::{Loaded, Note, ReadLog};
use crate::source::input::Input;
use crate::text::headers::NO_COLUMN;
use crate::times::sample_names::{has_labelled_time, times_from_names};

/// If this fraction of the column names contain a time, the other columns are annotation.
const MIN_TIMED_FRACTION: f64 = 0.75;

/// What each of several matrices represents when there is no sample sheet.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum FileRole {
    /// Each file is a tissue.
    #[default]
    Tissue,
    /// Each file is a group. The group column of a sample sheet must then be unambiguous.
    Group,
}

/// The files of a study, and the settings for reading them.
///
/// ```
/// # use circ_io::{Input, StudyFiles};
/// let liver = Input::from_bytes("liver.csv", "gene,ZT0,ZT8,ZT16\nPer1,5.1,7.3,6.2\n");
/// let study = StudyFiles::new([liver]).read()?.data;
/// assert_eq!(study.tissues()[0].samples()[2].time, Some(8.0));
/// # Ok::<(), circ_io::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct StudyFiles {
    matrix_inputs: Vec<Input>,
    sheet_input: Option<Input>,
    columns: SheetColumns,
    gene_column: Option<String>,
    value_column: Option<String>,
    period: Period,
    file_role: FileRole,
    requires_times: bool,
}

impl StudyFiles {
    /// A study of these matrices. Without a sample sheet, the times are extracted from
    /// the sample names.
    pub fn new(matrices: impl IntoIterator<Item = impl Into<Input>>) -> Self {
        Self {
            matrix_inputs: matrices.into_iter().map(Into::into).collect(),
            sheet_input: None,
            columns: SheetColumns::default(),
            gene_column: None,
            value_column: None,
            period: Period::DAY,
            file_role: FileRole::default(),
            requires_times: true,
        }
    }

    /// Sets the sample sheet, which provides times, subjects, tissues, groups and covariates.
    #[must_use]
    pub fn sheet(mut self, sheet: impl Into<Input>) -> Self {
        self.sheet_input = Some(sheet.into());
        self
    }

    /// Sets the columns of the sample sheet to use.
    #[must_use]
    pub fn columns(mut self, columns: SheetColumns) -> Self {
        self.columns = columns;
        self
    }

    /// Sets the column of gene names in the matrices. The default is the first column.
    #[must_use]
    pub fn gene_column(mut self, column: impl Into<Option<String>>) -> Self {
        self.gene_column = column.into();
        self
    }

    /// Sets [`MatrixLayout::value_column`].
    #[must_use]
    pub fn value_column(mut self, column: impl Into<Option<String>>) -> Self {
        self.value_column = column.into();
        self
    }

    /// Sets the period against which the unit of the times is validated. The default is 24 hours.
    #[must_use]
    pub fn period(mut self, period: Period) -> Self {
        self.period = period;
        self
    }

    /// Sets what each of several matrices represents when there is no sample sheet.
    #[must_use]
    pub fn file_role(mut self, role: FileRole) -> Self {
        self.file_role = role;
        self
    }

    /// Accepts samples without a time, as prediction requires.
    #[must_use]
    pub fn times_optional(mut self) -> Self {
        self.requires_times = false;
        self
    }

    /// Reads the files. The values are not transformed or normalised.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or is ambiguous, the sample sheet names no sample of a matrix, or
    /// the time of a sample cannot be determined.
    pub fn read(&self) -> Result<Loaded<Study>, Error> {
        let table = (self.sheet_input.as_ref())
            .map(|input| SheetTable::open(input, self.build_options(&self.columns)))
            .transpose()?;
        let layout = MatrixLayout {
            gene_column: self.gene_column.clone(),
            value_column: self.value_column.clone(),
            samples: table
                .as_ref()
                .map_or(Ok(HashSet::new()), collect_sheet_names)?,
            sample_annotations: self.columns.clone(),
        };
        let mut log = ReadLog::default();
        let results = parallel::try_map(&self.matrix_inputs, |input| {
            let mut log = ReadLog::new(input.name());
            let matrix = log.absorb(read_matrix(input.clone(), &layout)?);
            remove_empty_samples(matrix, &mut log).map(|matrix| log.finish(matrix))
        })?;
        let matrices = results
            .into_iter()
            .map(|loaded| log.absorb(loaded))
            .collect();
        let (matrices, sheet) = match table {
            Some(table) => self.match_sheet(table, matrices, &mut log)?,
            None => self.infer_sheet(matrices, &mut log)?,
        };
        let study = Study::new(matrices.into_iter().map(|matrix| matrix.expression), &sheet)?;
        Ok(log.finish(study))
    }

    fn build_options<'a>(&self, columns: &'a SheetColumns) -> SheetOptions<'a> {
        SheetOptions {
            columns,
            period: self.period,
            requires_times: self.requires_times,
            requires_groups: self.file_role == FileRole::Group,
        }
    }

    /// Returns the matrices with the sheet's spelling of their sample names, and the sheet.
    fn match_sheet(
        &self,
        table: SheetTable,
        matrices: Vec<Matrix>,
        log: &mut ReadLog,
    ) -> Result<(Vec<Matrix>, SampleSheet), Error> {
        let name_column = select_name_column(&table, &matrices)?;
        let sheet_names = table.parse_names(name_column);
        let mut matched = Vec::new();
        for (matrix, input) in matrices.into_iter().zip(&self.matrix_inputs) {
            let mut file_log = ReadLog::new(input.name());
            let matrix = adopt_sheet_names(matrix, &sheet_names, &mut file_log)?;
            let annotations = matrix.annotations.iter().flat_map(|records| {
                (1..records.header.len()).map(|column| records.header.format_cell(column))
            });
            file_log.list_names(
                "the sample sheet takes precedence over these annotations",
                annotations,
                None,
            );
            matched.push(log.absorb(file_log.finish(matrix)));
        }
        let used_names: HashSet<&str> = list_sample_names(&matched).collect();
        let missing_time_error = table.build_missing_role_error(SheetRole::Time);
        let mut samples =
            log.absorb(table.parse_samples(name_column, |name| used_names.contains(name))?);

        let has_match = samples
            .iter()
            .any(|sample| used_names.contains(sample.name.as_str()));
        if self.requires_times && has_match && samples.iter().all(|sample| sample.time.is_none()) {
            let mut time_by_name = HashMap::new();
            for (matrix, input) in matched.iter().zip(&self.matrix_inputs) {
                let Ok(described) = self.describe_samples(matrix, input, &SheetColumns::default())
                else {
                    return Err(missing_time_error);
                };
                time_by_name.extend(
                    described
                        .data
                        .into_iter()
                        .map(|sample| (sample.name, sample.time)),
                );
            }
            for sample in &mut samples {
                sample.time = time_by_name.get(&sample.name).copied().flatten();
            }
            let message = "The sample sheet has no times, so they were read from the matrix";
            log.notes.push(Note::new(message.to_owned()));
        }
        let sheet_file = self.sheet_input.as_ref().map_or("", Input::name);
        Ok((
            matched,
            SampleSheet::new(samples).map_err(|cause| Error::in_file(sheet_file, cause))?,
        ))
    }

    /// Describes the samples of `matrix` from its own annotations and, if those have no times, from
    /// the sample names.
    fn describe_samples(
        &self,
        matrix: &Matrix,
        input: &Input,
        columns: &SheetColumns,
    ) -> Result<Loaded<Vec<Sample>>, Error> {
        let mut log = ReadLog::new(input.name());
        // The annotations have the names in their first column, whatever the file called it.
        let columns = &SheetColumns {
            sample: None,
            ..columns.clone()
        };
        let mut specified = (columns.iter_specified_names().chain(&columns.covariates))
            .filter(|name| !name.eq_ignore_ascii_case(NO_COLUMN));
        let mut samples = match (&matrix.annotations, specified.next()) {
            (Some(records), _) => log.absorb(
                SheetTable::new(records.clone(), input, self.build_options(columns))
                    .parse_samples(0, |_| true)?,
            ),
            (None, Some(column)) => {
                return Err(Error::MissingSampleSheet {
                    column: column.clone(),
                });
            }
            (None, None) => vec![Sample::default(); matrix.headers.len()],
        };
        for (sample, name) in samples.iter_mut().zip(matrix.expression.samples()) {
            sample.name.clone_from(name);
        }
        if samples.iter().all(|sample| sample.time.is_none()) {
            match self.extract_name_times(matrix, input, &mut log) {
                Ok(times) => samples
                    .iter_mut()
                    .zip(times)
                    .for_each(|(sample, time)| sample.time = Some(time)),
                Err(error) if self.requires_times => return Err(error),
                Err(_) => {}
            }
        }
        Ok(log.finish(samples))
    }

    fn extract_name_times(
        &self,
        matrix: &Matrix,
        input: &Input,
        log: &mut ReadLog,
    ) -> Result<Vec<f64>, Error> {
        let has_padded_digits = |name: &String| {
            name.split(|character: char| !character.is_ascii_digit())
                .any(|digits| digits.len() == 4 && digits.starts_with('0'))
        };
        let evidence = UnitEvidence {
            specified: input.time_unit,
            stated: None,
            has_padded_digits: matrix.headers.iter().any(has_padded_digits),
        };
        let (times, unit) = convert_sample_times(
            times_from_names(input.name(), &matrix.headers)?,
            evidence,
            self.period,
        )
        .map_err(|problem| {
            problem
                .add_context("the sample names")
                .into_error(input.name())
        })?;
        if self.requires_times
            && let Some((name, time)) = matrix.headers.last().zip(times.last())
        {
            log.add_note(
                format!("times were read from the sample names, such as {time} from {name:?}"),
                None,
            );
            describe_unit(unit, log);
        }
        Ok(times)
    }

    /// Builds a sample sheet from the matrices and their file names. If matrices have
    /// sample names in common, every name is prefixed with the label of its file.
    fn infer_sheet(
        &self,
        matrices: Vec<Matrix>,
        log: &mut ReadLog,
    ) -> Result<(Vec<Matrix>, SampleSheet), Error> {
        let labels = derive_file_labels(&self.matrix_inputs);
        let has_name_collision = !are_distinct(list_sample_names(&matrices));
        let (mut renamed_matrices, mut samples) = (Vec::new(), Vec::new());
        for ((mut matrix, input), label) in
            matrices.into_iter().zip(&self.matrix_inputs).zip(&labels)
        {
            if self.requires_times && matrix.annotations.is_none() {
                let mut file_log = ReadLog::new(input.name());
                matrix = remove_untimed_columns(matrix, &mut file_log)?;
                log.absorb(file_log.finish(()));
            }
            if has_name_collision {
                let names = matrix.expression.samples().iter();
                let prefixed_names = names.map(|name| format!("{label}:{name}")).collect();
                matrix = matrix.rename_samples(prefixed_names)?;
            }
            for mut sample in log.absorb(self.describe_samples(&matrix, input, &self.columns)?) {
                let role_label = match self.file_role {
                    FileRole::Tissue => &mut sample.tissue,
                    FileRole::Group => &mut sample.group,
                };
                if labels.len() > 1 {
                    role_label.get_or_insert_with(|| label.clone());
                }
                samples.push(sample);
            }
            renamed_matrices.push(matrix);
        }
        if labels.len() > 1 && self.requires_times {
            let role = match self.file_role {
                FileRole::Tissue => "tissue",
                FileRole::Group => "group",
            };
            log.notes.push(Note::new(format!(
                "With no sample sheet, a sample without a {role} has that of its file: {}",
                format_name_list(&labels)
            )));
        }
        Ok((renamed_matrices, SampleSheet::new(samples)?))
    }
}

fn list_sample_names(matrices: &[Matrix]) -> impl Iterator<Item = &str> {
    matrices
        .iter()
        .flat_map(|matrix| matrix.expression.samples())
        .map(String::as_str)
}

/// Removes the samples that have only missing values. MetaCycle requires such a column
/// for each time that was not sampled.
fn remove_empty_samples(matrix: Matrix, log: &mut ReadLog) -> Result<Matrix, Error> {
    let has_values: Vec<bool> = (0..matrix.headers.len())
        .map(|column| matrix.expression.rows().any(|row| !row[column].is_nan()))
        .collect();
    if !has_values.contains(&true) {
        return Err(Error::in_file(
            &log.file,
            "expected numbers, found only missing values",
        ));
    }
    matrix.exclude_samples(&has_values, "samples with no values were excluded", log)
}

/// Removes columns such as `p_value`, whose names have no time although nearly all others do.
fn remove_untimed_columns(matrix: Matrix, log: &mut ReadLog) -> Result<Matrix, Error> {
    let name_tests: [fn(&str) -> bool; 2] = [has_labelled_time, |name| {
        name.contains(|character: char| character.is_ascii_digit())
    }];
    if times_from_names("", &matrix.headers).is_err() {
        for has_time in name_tests {
            let flags: Vec<bool> = matrix.headers.iter().map(|name| has_time(name)).collect();
            if flags.iter().filter(|flag| **flag).count() as f64
                >= MIN_TIMED_FRACTION * flags.len() as f64
            {
                return matrix.exclude_samples(
                    &flags,
                    "columns excluded because their names contain no time",
                    log,
                );
            }
        }
    }
    Ok(matrix)
}
