//! Parsing of a sample sheet.

use std::collections::BTreeSet;

use circ_cosinor::{Covariate, Period, Sample, SampleSheet};

use super::sheet_columns::{SheetColumns, SheetRole};
use super::sheet_labels::{SheetLabels, check_letter_case, check_subjects, choose_labels};
use super::sheet_times::TimeParser;
use crate::error::Error;
use crate::hint::Hint;
use crate::keyed_table::Records;
use crate::note::{Loaded, ReadLog};
use crate::source::input::{Input, TimeUnit};
use crate::text::headers::NO_COLUMN;
use crate::text::identifiers::{normalise_header, parse_name, try_parse_name};
use crate::text::number::CellCounts;
use crate::text::row::Row;
use crate::times::axis::TimeSettings;

/// Recognised column names that identify a row as the header. More do not raise its
/// score, so the first such row is used.
const SUFFICIENT_HEADER_MATCHES: usize = 2;
/// Leading columns that are compared with the sample names of the matrices.
const MAX_CANDIDATE_NAME_COLUMNS: usize = 100;
/// Endings of the headers of covariates that are categorical even if their levels are numbers.
const CATEGORICAL_HEADER_SUFFIXES: [&str; 12] = [
    "batch",
    "plate",
    "lane",
    "run",
    "cohort",
    "site",
    "cage",
    "litter",
    "flowcell",
    "replicate",
    "subject",
    "donor",
];

/// Reads a sample sheet. Only the column of sample names is required.
///
/// ```
/// # use circ_io::{Input, SheetColumns, read_sheet};
/// let file = Input::from_bytes("samples.csv", "SampleID,TOD\na,2:30 PM\nb,ZT4\n");
/// let sheet = read_sheet(file, &SheetColumns::default())?.data;
/// assert_eq!(sheet.samples()[0].time, Some(14.5));
/// # Ok::<(), circ_io::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read, lacks a column that `columns` specifies, has a
/// duplicate sample name, has a time that cannot be parsed, or has an ambiguous time, subject,
/// tissue or group.
pub fn read_sheet(
    input: impl Into<Input>,
    columns: &SheetColumns,
) -> Result<Loaded<SampleSheet>, Error> {
    let options = SheetOptions {
        columns,
        period: Period::DAY,
        requires_times: true,
        requires_groups: true,
    };
    let table = SheetTable::open(&input.into(), options)?;
    let Some(&name_column) = table.find_name_columns()?.first() else {
        return Err(table.build_missing_role_error(SheetRole::Sample));
    };
    let file = table.records.file.clone();
    let Loaded {
        data,
        notes,
        settings,
    } = table.parse_samples(name_column, |_| true)?;
    let data = SampleSheet::new(data).map_err(|cause| Error::in_file(&file, cause))?;
    Ok(Loaded {
        data,
        notes,
        settings,
    })
}

/// What the analysis needs from a sample sheet. An ambiguous column that it does not require is
/// left unused.
#[derive(Clone, Copy)]
pub(super) struct SheetOptions<'a> {
    pub(super) columns: &'a SheetColumns,
    pub(super) period: Period,
    pub(super) requires_times: bool,
    pub(super) requires_groups: bool,
}

/// The cells of a sample sheet, before its column of sample names is selected.
pub(super) struct SheetTable<'a> {
    records: Records,
    options: SheetOptions<'a>,
    time_settings: TimeSettings,
    log: ReadLog,
    used_columns: Vec<usize>,
}

impl<'a> SheetTable<'a> {
    pub(super) fn open(input: &Input, options: SheetOptions<'a>) -> Result<Self, Error> {
        let specified_headers: Vec<String> = (options.columns.iter_specified_names())
            .map(|name| normalise_header(name.as_bytes()))
            .collect();
        let is_recognised = |cell: &&[u8]| {
            let header = String::from_utf8_lossy(cell);
            specified_headers.contains(&normalise_header(cell))
                || SheetRole::ALL
                    .iter()
                    .any(|role| role.matches_header(&header))
        };
        let score_header = |row: &Row| {
            let is_title = row.cell(0).ends_with(b":");
            if is_title {
                0
            } else {
                row.cells()
                    .filter(is_recognised)
                    .take(SUFFICIENT_HEADER_MATCHES)
                    .count()
            }
        };
        let mut records =
            Records::read(input, "the columns \"sample\" and \"time\"", score_header)?;
        // The worksheet of a sample sheet is selected separately from those of the matrices.
        for note in &mut records.notes {
            if note.hint == Some(Hint::Worksheet) {
                note.hint = Some(Hint::SheetWorksheet);
            }
        }
        Ok(Self::new(records, input, options))
    }

    /// A sheet of `records` that were read from `input`.
    pub(super) fn new(mut records: Records, input: &Input, options: SheetOptions<'a>) -> Self {
        let mut log = ReadLog::new(&records.file);
        log.notes.append(&mut records.notes);
        Self {
            records,
            options,
            time_settings: input.into(),
            log,
            used_columns: Vec::new(),
        }
    }

    /// Finds the columns whose header identifies them as sample names, in decreasing
    /// order of priority. R's row names, which have an empty header, come last.
    pub(super) fn find_name_columns(&self) -> Result<Vec<usize>, Error> {
        if let Some(name) = &self.options.columns.sample {
            return Ok(vec![self.records.require_column(name)?]);
        }
        let aliases = SheetRole::Sample.aliases().iter();
        let mut name_columns: Vec<usize> = aliases
            .filter_map(|alias| self.records.find_column(alias).transpose())
            .collect::<Result<_, _>>()?;
        name_columns.extend(self.records.header.cell(0).is_empty().then_some(0));
        Ok(name_columns)
    }

    /// Lists every column that could contain the sample names, in decreasing order of priority.
    pub(super) fn list_candidate_name_columns(&self) -> Result<Vec<usize>, Error> {
        let mut candidates = self.find_name_columns()?;
        if self.options.columns.sample.is_none() {
            candidates.extend(0..self.records.header.len().min(MAX_CANDIDATE_NAME_COLUMNS));
        }
        Ok(candidates)
    }

    /// Parses the valid, non-empty names in `column`.
    pub(super) fn parse_names(&self, column: usize) -> Vec<String> {
        self.records
            .rows
            .iter()
            .filter_map(move |row| try_parse_name(row.cell(column)))
            .filter(|name| !name.is_empty())
            .collect()
    }

    pub(super) fn build_missing_role_error(&self, role: SheetRole) -> Error {
        self.records
            .header
            .build_missing_column_error(&self.records.file, role.standard_name())
            .with_hint(role.hint())
    }

    /// Parses the samples that `name_column` names. Those for which `is_used` is false come last,
    /// and keep only their names, so their other cells need not be valid.
    pub(super) fn parse_samples(
        mut self,
        name_column: usize,
        is_used: impl Fn(&str) -> bool,
    ) -> Result<Loaded<Vec<Sample>>, Error> {
        self.used_columns.push(name_column);
        self.log.record_setting(
            Hint::SampleColumn,
            self.records.header.format_cell(name_column),
        );
        let (mut samples, mut unused_names, mut unnamed_rows) =
            (Vec::new(), BTreeSet::new(), Vec::new());
        for row in std::mem::take(&mut self.records.rows) {
            let name = parse_name(row.cell(name_column), &self.records.file, row.line)?;
            if name.is_empty() {
                unnamed_rows.push(format!("row {}", row.line));
            } else if is_used(&name) {
                samples.push(Sample::new(name, None));
                self.records.rows.push(row);
            } else {
                unused_names.insert(name);
            }
        }
        self.assign_times(&mut samples)?;
        self.assign_labels(&mut samples)?;
        for name in &self.options.columns.covariates {
            let column = self.records.require_column(name)?;
            self.used_columns.push(column);
            for (sample, value) in samples.iter_mut().zip(self.parse_covariate(column)?) {
                sample
                    .covariates
                    .extend(value.map(|value| (name.clone(), value)));
            }
        }
        let header = &self.records.header;
        let unused_columns = (0..header.len()).filter(|column| {
            !self.used_columns.contains(column) && !header.cell(*column).is_empty()
        });
        self.log.list_names(
            "sample annotations that were not used",
            unused_columns.map(|column| header.format_cell(column)),
            None,
        );
        self.log.list_names(
            "rows without a sample name were excluded",
            unnamed_rows,
            None,
        );
        let statement = format!(
            "{} row(s) name a sample with no values, and were ignored",
            unused_names.len()
        );
        self.log.list_names(&statement, &unused_names, None);
        samples.extend(unused_names.into_iter().map(|name| Sample::new(name, None)));
        Ok(self.log.finish(samples))
    }

    /// Lists the unused columns whose headers suggest `role`, with the documented header first.
    fn list_candidates(&self, role: SheetRole) -> Vec<usize> {
        let header = &self.records.header;
        let columns = self.options.columns;
        let is_reserved = |column: usize| {
            let mut names = (columns
                .covariates
                .iter()
                .chain(columns.iter_specified_names()))
            .flat_map(|names| names.split(','));
            names.any(|name| {
                normalise_header(name.as_bytes()) == normalise_header(header.cell(column))
            })
        };
        let mut candidates: Vec<usize> = (0..header.len())
            .filter(|&column| {
                role.matches_header(&header.format_cell(column))
                    && !self.used_columns.contains(&column)
                    || role.is_standard_header(header.cell(column))
            })
            .filter(|&column| role.is_standard_header(header.cell(column)) || !is_reserved(column))
            .collect();
        candidates.sort_by_key(|&column| !role.is_standard_header(header.cell(column)));
        candidates
    }

    /// Records the columns of a role, with a note unless they were specified or have its documented header.
    fn record_columns(&mut self, role: SheetRole, columns: &[usize]) {
        let names: Vec<String> = columns
            .iter()
            .map(|&column| self.records.header.format_cell(column))
            .collect();
        let name = names.join(",");
        if self.options.columns.get_name(role).is_none()
            && !role.is_standard_header(name.as_bytes())
        {
            self.log.add_note(
                format!("column {name:?} was read as the {}", role.standard_name()),
                role.hint(),
            );
        }
        self.log.record_setting(role.hint(), name);
        self.used_columns.extend(columns);
    }

    fn assign_times(&mut self, samples: &mut [Sample]) -> Result<(), Error> {
        let parser = TimeParser {
            records: &self.records,
            settings: self.time_settings,
            period: self.options.period,
        };
        let chosen = match &self.options.columns.time {
            Some(name) => Some(parser.parse_column(self.records.require_column(name)?)?),
            None => match parser.choose(&self.list_candidates(SheetRole::Time)) {
                Err(error) if !self.options.requires_times && error.hint().is_some() => None,
                result => result?,
            },
        };
        let Some(chosen) = chosen else {
            return Ok(());
        };
        self.record_columns(SheetRole::Time, &chosen.columns);
        describe_unit(chosen.unit, &mut self.log);
        for (sample, time) in samples.iter_mut().zip(chosen.times) {
            sample.time = (!time.is_nan()).then_some(time);
        }
        Ok(())
    }

    fn assign_labels(&mut self, samples: &mut [Sample]) -> Result<(), Error> {
        // The subjects come last, because they are validated against the other roles.
        for role in [SheetRole::Tissue, SheetRole::Group, SheetRole::Subject] {
            let is_required = match role {
                SheetRole::Group => self.options.requires_groups,
                SheetRole::Subject => self.options.requires_times,
                _ => true,
            };
            let chosen = match self.options.columns.get_name(role) {
                Some(names) => self.parse_specified_labels(names)?,
                None => match self.detect_labels(role, samples) {
                    Err(error) if !is_required && error.hint() == Some(role.hint()) => None,
                    result => result?,
                },
            };
            let Some(chosen) = chosen else {
                continue;
            };
            self.record_columns(role, &chosen.columns);
            for (sample, label) in samples.iter_mut().zip(chosen.labels) {
                *match role {
                    SheetRole::Tissue => &mut sample.tissue,
                    SheetRole::Group => &mut sample.group,
                    _ => &mut sample.subject,
                } = label;
            }
        }
        Ok(())
    }

    fn detect_labels(
        &self,
        role: SheetRole,
        samples: &[Sample],
    ) -> Result<Option<SheetLabels>, Error> {
        let chosen = choose_labels(&self.records, role, &self.list_candidates(role))?;
        if let Some(chosen) = &chosen {
            check_letter_case(&self.records, role, chosen)?;
            if role == SheetRole::Subject {
                check_subjects(&self.records, chosen, samples)?;
            }
        }
        Ok(chosen)
    }

    fn parse_specified_labels(&self, names: &str) -> Result<Option<SheetLabels>, Error> {
        let columns = match self.records.find_column(names)? {
            Some(column) => vec![column],
            None if names.eq_ignore_ascii_case(NO_COLUMN) => return Ok(None),
            None => names
                .split(',')
                .map(|name| self.records.require_column(name))
                .collect::<Result<_, _>>()?,
        };
        SheetLabels::parse(&self.records, columns).map(Some)
    }

    /// Parses a covariate as numeric if most of its cells are numbers, so that a typing
    /// error is reported and does not become a factor level.
    fn parse_covariate(&self, column: usize) -> Result<Vec<Option<Covariate>>, Error> {
        let records = &self.records;
        let header = normalise_header(records.header.cell(column));
        let has_categorical_header = CATEGORICAL_HEADER_SUFFIXES
            .iter()
            .any(|suffix| header.trim_end_matches("id").ends_with(suffix));
        let cells = records.rows.iter().map(|row| row.cell(column));
        let counts = CellCounts::from_cells(cells, records.rows.len());
        if !has_categorical_header && counts.numeric > counts.text {
            return records.parse_column(column, |cell| {
                let value = records.number_format.parse_cell(cell)?;
                Ok((!value.is_nan()).then_some(Covariate::Number(value)))
            });
        }
        let levels = SheetLabels::parse(records, vec![column])?.labels;
        Ok(levels
            .into_iter()
            .map(|level| level.map(Covariate::Level))
            .collect())
    }
}

/// Records the unit of the sample times, with a note if they were converted.
pub(super) fn describe_unit(unit: TimeUnit, log: &mut ReadLog) {
    log.record_setting(Hint::TimeUnit, unit.get_name());
    if unit != TimeUnit::Hours {
        log.add_note(
            format!(
                "the times were read as {} and converted to hours",
                unit.get_name()
            ),
            Hint::TimeUnit,
        );
    }
}
