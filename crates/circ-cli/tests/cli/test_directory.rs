//! A temporary working directory for `circ`, and a small simulated study to run it on.

use std::collections::HashMap;
use std::f64::consts::TAU;
use std::path::PathBuf;
use std::process::Command;

use rand::RngExt;
use rand_distr::StandardNormal;
use tempfile::TempDir;

pub(crate) const MATRIX_FILE: &str = "expression.tsv";
pub(crate) const SHEET_FILE: &str = "samples.tsv";
/// The arguments that name the study's two files.
pub(crate) const STUDY_ARGUMENTS: &str = "expression.tsv --samples samples.tsv";

pub(crate) const SAMPLES_PER_GROUP: usize = 24;
const ARRHYTHMIC_GENE_COUNT: usize = 200;
const MESOR: f64 = 8.0;
const NOISE_SD: f64 = 0.2;

/// The cells of one table row, by column name.
pub(crate) type Row = HashMap<String, String>;

/// A gene's expected expression relative to [`MESOR`], given the time in hours and whether the
/// sample is a knockout.
pub(crate) type MeanFunction<'a> = &'a dyn Fn(f64, bool) -> f64;

/// Parses a cell, returning NaN for `NA` or text.
pub(crate) fn parse_number(row: &Row, column: &str) -> f64 {
    row[column].parse().unwrap_or(f64::NAN)
}

/// Evaluates a cosine with amplitude 1 and a period of 24 h.
pub(crate) fn evaluate_cosine(time: f64, peak_time: f64) -> f64 {
    (TAU * (time - peak_time) / 24.0).cos()
}

/// Returns the distance between two times of day, in hours.
pub(crate) fn compute_circular_distance(left: f64, right: f64) -> f64 {
    ((left - right + 12.0).rem_euclid(24.0) - 12.0).abs()
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

pub(crate) struct TestDirectory(TempDir);

impl TestDirectory {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Writes a study of `genes` followed by the arrhythmic genes `flat0` to `flat199`.
    ///
    /// The sample sheet has the columns `sample`, `time`, `group` and `batch`. The groups `wt` and
    /// `ko` each have 24 hourly samples, and `batch` is confounded with `group`.
    pub(crate) fn with_genes(genes: &[(&str, MeanFunction<'_>)]) -> Self {
        let samples: Vec<(f64, bool)> = [false, true]
            .into_iter()
            .flat_map(|is_ko| (0..SAMPLES_PER_GROUP).map(move |hour| (hour as f64, is_ko)))
            .collect();
        let mut sheet = "sample\ttime\tgroup\tbatch\n".to_owned();
        let mut matrix = "gene".to_owned();
        for (sample_index, &(time, is_ko)) in samples.iter().enumerate() {
            let (group, batch) = if is_ko { ("ko", "B") } else { ("wt", "A") };
            sheet += &format!("s{sample_index:02}\t{time}\t{group}\t{batch}\n");
            matrix += &format!("\ts{sample_index:02}");
        }
        matrix.push('\n');

        let mut rng = circ_mcmc::stream(1, 0);
        let mut append_gene = |name: &str, compute_mean: MeanFunction<'_>| {
            matrix += name;
            for &(time, is_ko) in &samples {
                let noise = NOISE_SD * rng.sample::<f64, _>(StandardNormal);
                matrix += &format!("\t{:.4}", MESOR + compute_mean(time, is_ko) + noise);
            }
            matrix.push('\n');
        };
        for (name, compute_mean) in genes {
            append_gene(name, compute_mean);
        }
        for gene_index in 0..ARRHYTHMIC_GENE_COUNT {
            append_gene(&format!("flat{gene_index}"), &|_, _| 0.0);
        }

        let directory = Self::new();
        directory.write_file(MATRIX_FILE, &matrix);
        directory.write_file(SHEET_FILE, &sheet);
        directory
    }

    pub(crate) fn resolve_path(&self, relative_path: &str) -> PathBuf {
        self.0.path().join(relative_path)
    }

    pub(crate) fn write_file(&self, path: &str, text: &str) {
        std::fs::write(self.resolve_path(path), text).unwrap();
    }

    pub(crate) fn read_file(&self, path: &str) -> String {
        std::fs::read_to_string(self.resolve_path(path)).unwrap()
    }

    fn read_cells(&self, path: &str) -> Vec<Vec<String>> {
        self.read_file(path)
            .lines()
            .map(|line| line.split('\t').map(str::to_owned).collect())
            .collect()
    }

    /// Rewrites a TSV file. `edit_rows` receives every row, starting with the header.
    pub(crate) fn edit_table(&self, path: &str, edit_rows: impl FnOnce(&mut Vec<Vec<String>>)) {
        let mut rows = self.read_cells(path);
        edit_rows(&mut rows);
        let text: String = rows.iter().map(|row| row.join("\t") + "\n").collect();
        self.write_file(path, &text);
    }

    /// Reads a TSV file, keyed by its first column. If a key repeats, its first row is kept.
    pub(crate) fn read_table(&self, path: &str) -> HashMap<String, Row> {
        let mut rows = self.read_cells(path).into_iter();
        let header = rows.next().unwrap();
        let mut table = HashMap::new();
        for cells in rows {
            table
                .entry(cells[0].clone())
                .or_insert_with(|| header.iter().cloned().zip(cells).collect());
        }
        table
    }

    /// Lists the entries of a subdirectory in alphabetical order.
    pub(crate) fn list_files(&self, path: &str) -> Vec<String> {
        let entries = self.resolve_path(path).read_dir().unwrap();
        let mut names: Vec<String> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// Creates a command that runs in this directory.
    pub(crate) fn create_command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// Runs `circ`, asserts that it succeeds, and returns its standard error and standard output.
    pub(crate) fn run_circ(&self, arguments: &str) -> String {
        self.run_and_check_status(arguments, true)
    }

    /// Runs `circ`, asserts that it fails and creates no file, and returns its messages.
    pub(crate) fn run_expecting_failure(&self, arguments: &str) -> String {
        let files_before = self.list_files("");
        let messages = self.run_and_check_status(arguments, false);
        assert_eq!(self.list_files(""), files_before);
        messages
    }

    fn run_and_check_status(&self, arguments: &str, expect_success: bool) -> String {
        let output = self
            .create_command(env!("CARGO_BIN_EXE_circ"))
            .args(arguments.split(' '))
            .output()
            .unwrap();
        let messages = String::from_utf8([output.stderr, output.stdout].concat()).unwrap();
        assert!(
            output.status.success() == expect_success && !messages.contains("panicked"),
            "circ {arguments}\n{messages}"
        );
        messages
    }
}
