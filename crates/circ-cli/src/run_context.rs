//! The state of one command's run: its staged output files, summary and `run.json` manifest.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;
use circ_io::{Loaded, Note, Table};
use circ_mcmc::{Convergence, Schedule};
use serde::Serialize;
use serde_json::{Value, json};

use crate::arguments::OutputArguments;
use crate::hints::{format_reader_note, get_setting_key};
use crate::output::{OutputDirectory, PROGRAM_NAME};
use crate::report::Page;
use crate::summary::{Summary, print_error_line, print_line};

const REPORT_FILE: &str = "report.html";

pub(crate) struct RunContext {
    output_directory: OutputDirectory,
    is_report_enabled: bool,
    /// The contents of `run.json`.
    manifest: Value,
    /// The distinct values that were used for each setting.
    used_settings: BTreeMap<String, Vec<Value>>,
    pub summary: Summary,
}

impl RunContext {
    /// `result_files` names every file that the command can write, except the manifest and the
    /// report.
    pub(crate) fn new(
        command_name: &str,
        settings: &impl Serialize,
        output: &OutputArguments,
        result_files: &[&str],
        input_paths: &[&Path],
    ) -> Result<Self> {
        let input_names: Vec<String> = input_paths
            .iter()
            .map(|path| path.display().to_string())
            .collect();
        let file_names = [result_files, &[REPORT_FILE]].concat();
        Ok(Self {
            output_directory: OutputDirectory::new(
                &output.directory,
                command_name,
                &file_names,
                input_paths,
            )?,
            is_report_enabled: !output.no_report,
            manifest: json!({
                "program": PROGRAM_NAME,
                "version": env!("CARGO_PKG_VERSION"),
                "command": command_name,
                "inputs": input_names,
                "settings": serde_json::to_value(settings)?,
            }),
            used_settings: BTreeMap::new(),
            summary: Summary::default(),
        })
    }

    /// Records the size of the input, and how the reader interpreted the files.
    pub(crate) fn record_input<T>(&mut self, description: String, loaded: &Loaded<T>) {
        self.summary.input.push(description);
        self.record_notes(&loaded.notes);
        for (hint, value) in &loaded.settings {
            if let Some(key) = get_setting_key(*hint) {
                self.record_setting(&key, value);
            }
        }
    }

    pub(crate) fn record_notes(&mut self, notes: &[Note]) {
        self.summary
            .input
            .extend(notes.iter().map(format_reader_note));
    }

    /// Replaces the argument `key` in the manifest with the `value` that was used, or with a list if
    /// several were. A key that the command does not have is ignored.
    pub(crate) fn record_setting(&mut self, key: &str, value: impl Serialize) {
        let (values, value) = (
            self.used_settings.entry(key.to_owned()).or_default(),
            json!(value),
        );
        if !values.contains(&value) {
            values.push(value);
        }
        if let Some(setting) = self.manifest["settings"].get_mut(key) {
            *setting = match &values[..] {
                [only] => only.clone(),
                _ => json!(values),
            };
        }
    }

    /// Records a warning and prints it immediately, so that the user can interrupt a long run.
    pub(crate) fn warn(&mut self, warning: impl ToString) {
        let sentence = warning.to_string();
        print_error_line(&format!("Note: {sentence}"));
        self.summary.warnings.push(sentence);
    }

    /// Records the seed, and the chains and their diagnostics, which are `None` if no MCMC was run.
    pub(crate) fn record_sampling(
        &mut self,
        seed: u64,
        schedule: Option<Schedule>,
        convergence: Option<&Convergence>,
    ) {
        self.manifest["seed"] = json!(seed);
        self.record_setting("seed", seed);
        self.record_setting("chains", schedule.map_or(0, |schedule| schedule.chains));
        self.record_setting(
            "iterations",
            schedule.map_or(0, |schedule| schedule.iterations),
        );
        self.manifest["diagnostics"] = json!(convergence);
        match convergence {
            Some(convergence) if !convergence.is_adequate() => self.warn(convergence),
            Some(convergence) => self.summary.diagnostics.push(convergence.to_string()),
            None => self.summary.diagnostics.push(
                "This analysis needed no MCMC sampling, so it has no convergence diagnostics."
                    .to_owned(),
            ),
        }
    }

    pub(crate) fn write_table(&mut self, file_name: &str, table: &Table) -> Result<()> {
        self.output_directory
            .stage_file(file_name, |file| table.write_tsv(file))
    }

    pub(crate) fn write_json(&mut self, file_name: &str, value: &impl Serialize) -> Result<()> {
        self.output_directory
            .stage_file(file_name, |file| circ_io::write_json(file, value))
    }

    /// Writes the report. With `--no-report`, `build_page` is not called.
    pub(crate) fn write_report(&mut self, build_page: impl FnOnce() -> Result<Page>) -> Result<()> {
        if !self.is_report_enabled {
            return Ok(());
        }
        let html = build_page()?.render_html(&self.summary, &self.manifest);
        self.output_directory
            .stage_file(REPORT_FILE, |file| file.write_all(html.as_bytes()))
    }

    /// Writes the manifest, moves all files to the output directory and prints the summary.
    pub(crate) fn commit_results(mut self) -> Result<()> {
        self.manifest["summary"] = json!(self.summary);
        self.output_directory.commit_files(self.manifest)?;
        self.summary.print_results();
        print_line(&format!(
            "Results are in {}: {}.",
            self.output_directory.path().display(),
            self.output_directory.list_staged_files().join(", ")
        ));
        Ok(())
    }
}
