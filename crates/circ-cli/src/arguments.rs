//! Command-line arguments that several commands share.
//!
//! Doc comments on fields and variants are the `--help` text. Serialised field and variant names
//! appear under `settings` in `run.json`, so they are part of the output format.

use std::path::{Path, PathBuf};

use circ_cosinor::{Preprocessing, Scale};
use circ_io::{DateOrder, Decimal, Input, SheetColumns, StudyFiles, TimeUnit};
use clap::{Args, ValueEnum};
use serde::Serialize;

pub(crate) const AMBIGUOUS_INPUT_HEADING: &str = "Ambiguous input";
const COLUMN_NAMES_HEADING: &str = "Nonstandard column names";
const SAMPLING_HEADING: &str = "Sampling";

#[derive(Args)]
pub(crate) struct OutputArguments {
    /// Output directory; the unmodified results of the same command in it are replaced
    #[arg(long = "out", value_name = "DIR")]
    pub directory: PathBuf,
    /// Do not write report.html
    #[arg(long)]
    pub no_report: bool,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum DecimalArgument {
    Point,
    Comma,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(
    clippy::enum_variant_names,
    reason = "the variants are the values of --date-order"
)]
enum DateOrderArgument {
    DayFirst,
    MonthFirst,
    YearFirst,
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum TimeUnitArgument {
    Hours,
    Minutes,
    Seconds,
    Days,
    Hhmm,
}

/// Overrides for the readers' format detection.
#[derive(Args, Serialize)]
#[command(next_help_heading = AMBIGUOUS_INPUT_HEADING)]
pub(crate) struct FileFormatArguments {
    /// Decimal separator
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalArgument>,
    /// Order of the fields in a date such as 01/02/2024 or 24/01/02
    #[arg(long, value_name = "ORDER")]
    date_order: Option<DateOrderArgument>,
    /// Unit of the times in the file, which are converted to hours; hhmm reads 1430 as 14.5
    #[arg(long, value_name = "UNIT")]
    time_unit: Option<TimeUnitArgument>,
    /// Worksheet that contains the data [default: the first that contains a table]
    #[arg(long, value_name = "NAME")]
    worksheet: Option<String>,
}

impl FileFormatArguments {
    pub(crate) fn build_input(&self, path: &Path) -> Input {
        Input::from(path)
            .decimal(self.decimal.map(|separator| match separator {
                DecimalArgument::Point => Decimal::Point,
                DecimalArgument::Comma => Decimal::Comma,
            }))
            .date_order(self.date_order.map(|order| match order {
                DateOrderArgument::DayFirst => DateOrder::DayFirst,
                DateOrderArgument::MonthFirst => DateOrder::MonthFirst,
                DateOrderArgument::YearFirst => DateOrder::YearFirst,
            }))
            .time_unit(self.time_unit.map(|unit| match unit {
                TimeUnitArgument::Hours => TimeUnit::Hours,
                TimeUnitArgument::Minutes => TimeUnit::Minutes,
                TimeUnitArgument::Seconds => TimeUnit::Seconds,
                TimeUnitArgument::Days => TimeUnit::Days,
                TimeUnitArgument::Hhmm => TimeUnit::Hhmm,
            }))
            .worksheet(self.worksheet.clone())
    }
}

#[derive(Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum ScaleArgument {
    /// Detect which of the following applies
    Auto,
    /// Raw or estimated counts: remove low-count genes and convert to log2 counts per million
    Counts,
    /// TPM, FPKM or intensities: transform to log2(value + 1), with a smaller offset if all values are small
    Linear,
    /// Log-scale values, or any values that must not be transformed
    Log,
}

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "kebab-case")]
enum ZerosArgument {
    /// A zero is a value that was not measured, as in label-free proteomics
    Missing,
    /// A zero is a measurement, as in counts
    Measured,
}

/// The expression matrices and sample sheet, and how to read them.
#[derive(Args, Serialize)]
pub(crate) struct ExpressionArguments {
    /// Expression matrices with genes in rows: CSV, TSV or xlsx, optionally gzipped
    #[arg(required = true, value_name = "EXPRESSION")]
    expression: Vec<PathBuf>,
    /// Sample sheet with columns sample and time, and optionally subject, tissue, group and
    /// covariates. Without it, times are parsed from column names such as ZT4_rep1
    #[arg(long, value_name = "FILE")]
    samples: Option<PathBuf>,
    /// Scale of the expression values
    #[arg(long, default_value = "auto")]
    scale: ScaleArgument,
    /// Meaning of zeros [default: detected]
    #[arg(long, value_name = "MEANING")]
    zeros: Option<ZerosArgument>,
    /// Columns of values in a long-format table, or one of several kinds of measurement, such as "LFQ intensity"
    #[arg(long, value_name = "NAME", help_heading = COLUMN_NAMES_HEADING)]
    value_column: Option<String>,
    /// Matrix column of gene names [default: the first]
    #[arg(long, value_name = "NAME", help_heading = COLUMN_NAMES_HEADING)]
    gene_column: Option<String>,
    /// Sample sheet column of sample names
    #[arg(long, value_name = "NAME", help_heading = COLUMN_NAMES_HEADING)]
    sample_column: Option<String>,
    /// Sample sheet column of times
    #[arg(long, value_name = "NAME", help_heading = COLUMN_NAMES_HEADING)]
    time_column: Option<String>,
    /// Sample sheet column of subjects, several columns that identify one (as in animal,time), or none
    #[arg(long, value_name = "NAME", help_heading = COLUMN_NAMES_HEADING)]
    subject_column: Option<String>,
    /// Sample sheet column of tissues
    #[arg(long, value_name = "NAME", help_heading = COLUMN_NAMES_HEADING)]
    tissue_column: Option<String>,
    /// Worksheet that contains the sample sheet
    #[arg(long, value_name = "NAME", help_heading = AMBIGUOUS_INPUT_HEADING)]
    samples_worksheet: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    file_format: FileFormatArguments,
}

impl ExpressionArguments {
    /// Lists the paths of the matrices and the sample sheet, followed by `additional_path`.
    pub(crate) fn list_input_paths<'a>(
        &'a self,
        additional_path: Option<&'a Path>,
    ) -> Vec<&'a Path> {
        self.expression
            .iter()
            .chain(&self.samples)
            .map(PathBuf::as_path)
            .chain(additional_path)
            .collect()
    }

    pub(crate) fn has_sample_sheet(&self) -> bool {
        self.samples.is_some()
    }

    pub(crate) fn has_explicit_scale(&self) -> bool {
        !matches!(self.scale, ScaleArgument::Auto)
    }

    pub(crate) fn get_zeros_are_missing(&self) -> Option<bool> {
        self.zeros.map(|zeros| zeros == ZerosArgument::Missing)
    }

    pub(crate) fn build_preprocessing(&self) -> Preprocessing {
        let scale = match self.scale {
            ScaleArgument::Auto => None,
            ScaleArgument::Counts => Some(Scale::Counts),
            ScaleArgument::Linear => Some(Scale::Linear),
            ScaleArgument::Log => Some(Scale::Additive),
        };
        Preprocessing::new()
            .scale(scale)
            .zeros_are_missing(self.get_zeros_are_missing())
    }

    pub(crate) fn build_study_files(
        &self,
        group_column: Option<String>,
        covariates: &[String],
    ) -> StudyFiles {
        let columns = SheetColumns {
            sample: self.sample_column.clone(),
            time: self.time_column.clone(),
            subject: self.subject_column.clone(),
            tissue: self.tissue_column.clone(),
            group: group_column,
            covariates: covariates.to_vec(),
        };
        let build_input = |path: &PathBuf| self.file_format.build_input(path);
        let files = StudyFiles::new(self.expression.iter().map(build_input))
            .gene_column(self.gene_column.clone())
            .value_column(self.value_column.clone())
            .columns(columns);
        match &self.samples {
            Some(path) => files.sheet(build_input(path).worksheet(self.samples_worksheet.clone())),
            None => files,
        }
    }
}

/// The settings that `circ rhythms` and `circ compare` have in common.
#[derive(Args, Serialize)]
pub(crate) struct GeneModelArguments {
    /// Sample sheet columns to adjust for, such as age,sex,batch
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub covariates: Vec<String>,
    /// Samples that quality control must not exclude as failed, outlying or duplicated
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    pub keep_samples: Vec<String>,
    /// Period of the rhythm, in the unit of the times
    #[arg(long, default_value_t = 24.0, allow_negative_numbers = true)]
    pub period: f64,
    /// False discovery rate at which genes are called significant
    #[arg(long, default_value_t = 0.05, allow_negative_numbers = true)]
    pub fdr: f64,
    /// Genes to plot in the report, in addition to the top-ranked genes
    #[arg(
        long,
        value_name = "A,B",
        value_delimiter = ',',
        visible_alias = "genes"
    )]
    pub plot: Vec<String>,
    /// Fit the model as published, to reproduce the paper; the default model is more robust on real data
    #[arg(long, help_heading = SAMPLING_HEADING)]
    pub published: bool,
    /// MCMC iterations per chain, including warm-up
    #[arg(long, value_name = "N", help_heading = SAMPLING_HEADING)]
    pub iterations: Option<usize>,
    /// Number of MCMC chains
    #[arg(long, value_name = "N", help_heading = SAMPLING_HEADING)]
    pub chains: Option<usize>,
    /// Random seed; the same seed gives the same results
    #[arg(long, value_name = "N", default_value_t = circ_mcmc::DEFAULT_SEED, help_heading = SAMPLING_HEADING)]
    pub seed: u64,
    /// Also write the posterior draws of the shared parameters to draws.tsv
    #[arg(long, help_heading = SAMPLING_HEADING)]
    pub draws: bool,
}
