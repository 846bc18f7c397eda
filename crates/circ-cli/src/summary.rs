//! The run summary, which appears on the terminal, in `run.json` and in the report.

use std::io::Write;

use serde::Serialize;

use crate::format::format_count;

/// Complete sentences, grouped by topic. The serialised names are keys of `run.json`.
#[derive(Default, Serialize)]
pub(crate) struct Summary {
    /// What was read and how it was preprocessed.
    #[serde(rename = "read")]
    pub input: Vec<String>,
    pub findings: Vec<String>,
    /// Conditions that limit the validity of the results.
    #[serde(rename = "cautions")]
    pub warnings: Vec<String>,
    pub diagnostics: Vec<String>,
}

impl Summary {
    /// Prints every topic except the warnings, which were printed when they arose.
    pub(crate) fn print_results(&self) {
        for sentence in [&self.input, &self.findings, &self.diagnostics]
            .into_iter()
            .flatten()
        {
            print_line(sentence);
        }
    }
}

/// Prints a line to standard output. Write errors such as a closed pipe are ignored, because the
/// results are in files.
pub(crate) fn print_line(text: &str) {
    writeln!(std::io::stdout(), "{text}").ok();
}

/// As [`print_line`], to standard error. `eprintln!` would panic on a closed pipe.
pub(crate) fn print_error_line(text: &str) {
    writeln!(std::io::stderr(), "{text}").ok();
}

/// Returns a sentence on the genes or series that could not be fitted, if there are any.
pub(crate) fn describe_unfitted(unfitted_count: usize, noun: &str) -> Option<String> {
    (unfitted_count > 0).then(|| {
        format!(
            "{} could not be fitted; the status column gives the reason.",
            format_count(unfitted_count, noun)
        )
    })
}
