//! Input files in a temporary directory, and timed runs of `circ` on them.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use circ_benches::timing::{Measurement, locate_circ, measure_command};
use circ_cosinor::{Covariate, Sample, Study};
use circ_io::Table;
use tempfile::TempDir;

/// A command is repeated as often as fits in this many seconds, up to `MAX_REPEATS` times.
const REPEAT_BUDGET_SECONDS: f64 = 3.0;
const MAX_REPEATS: usize = 6;

pub(crate) struct InputFiles {
    directory: TempDir,
    /// The command-line arguments that name the files. The first is a matrix or a series file.
    pub arguments: Vec<String>,
}

/// Writes a TSV file of named rows, with five decimals as in typical measurement files.
fn write_matrix(
    path: &str,
    column_names: &[String],
    rows: impl Iterator<Item = (String, Vec<f64>)>,
) -> io::Result<()> {
    let mut file = BufWriter::new(File::create(path)?);
    writeln!(file, "id\t{}", column_names.join("\t"))?;
    for (name, values) in rows {
        write!(file, "{name}")?;
        for value in values {
            if value.is_nan() {
                write!(file, "\tNA")?;
            } else {
                write!(file, "\t{value:.5}")?;
            }
        }
        writeln!(file)?;
    }
    file.flush()
}

fn build_sample_sheet(study: &Study) -> Table {
    let mut sheet = Table::new()
        .text("sample", study.samples().map(|sample| &sample.name))
        .number("time", study.samples().map(|sample| sample.time))
        .text(
            "subject",
            study.samples().map(|sample| sample.subject_name()),
        )
        .text(
            "tissue",
            study
                .samples()
                .map(|sample| sample.tissue.as_deref().unwrap_or("one")),
        );
    let groups: Option<Vec<_>> = study
        .samples()
        .map(|sample| sample.group.as_ref())
        .collect();
    if let Some(groups) = groups {
        sheet = sheet.text("group", groups);
    }
    for name in study.tissues()[0].samples()[0].covariates.keys() {
        let get_value = |sample: &Sample| match sample.covariates[name] {
            Covariate::Number(value) => value,
            _ => f64::NAN,
        };
        sheet = sheet.number(name, study.samples().map(get_value));
    }
    sheet
}

impl InputFiles {
    fn new() -> Self {
        Self {
            directory: TempDir::new().expect("the temporary directory should be writable"),
            arguments: Vec::new(),
        }
    }

    /// Writes one matrix per tissue, and the sample sheet.
    pub(crate) fn from_study(study: &Study) -> Self {
        let mut files = Self::new();
        for (index, tissue) in study.tissues().iter().enumerate() {
            let (path, matrix) = (
                files.resolve_path(&format!("matrix{index}.tsv")),
                tissue.expression(),
            );
            let rows = matrix
                .genes()
                .iter()
                .cloned()
                .zip(matrix.rows().map(<[f64]>::to_vec));
            write_matrix(&path, matrix.samples(), rows)
                .expect("the matrix file should be writable");
            files.arguments.push(path);
        }
        let sheet_path = files.resolve_path("samples.tsv");
        let sheet_file = File::create(&sheet_path).expect("the sample sheet should be creatable");
        build_sample_sheet(study)
            .write_tsv(sheet_file)
            .expect("the sample sheet should be writable");
        files.arguments.extend(["--samples".to_owned(), sheet_path]);
        files
    }

    /// Writes one file, with a row per time and a column per series.
    pub(crate) fn from_series(series: &bsa::Series) -> Self {
        let mut files = Self::new();
        let rows = series.times().iter().enumerate().map(|(point, time)| {
            let values = (0..series.names().len()).map(|index| series.values(index)[point]);
            (time.to_string(), values.collect())
        });
        let path = files.resolve_path("series.tsv");
        write_matrix(&path, series.names(), rows).expect("the series file should be writable");
        files.arguments.push(path);
        files
    }

    /// The absolute form of a path relative to the temporary directory.
    pub(crate) fn resolve_path(&self, relative_path: &str) -> String {
        self.directory
            .path()
            .join(relative_path)
            .display()
            .to_string()
    }

    /// The fastest of several runs of `circ` with `command`, a subcommand and its
    /// options separated by spaces. The results are written to `out`.
    pub(crate) fn measure_circ(&self, command: &str) -> Measurement {
        let command_line: Vec<String> = std::iter::once(locate_circ().display().to_string())
            .chain(command.split(' ').map(str::to_owned))
            .chain(self.arguments.clone())
            .chain(["--out".to_owned(), self.resolve_path("out")])
            .collect();
        let first = measure_command(&command_line);
        let repeat_count = ((REPEAT_BUDGET_SECONDS / first.seconds) as usize).min(MAX_REPEATS);
        (0..repeat_count)
            .map(|_| measure_command(&command_line))
            .fold(first, |fastest, next| {
                if next.seconds < fastest.seconds {
                    next
                } else {
                    fastest
                }
            })
    }
}
