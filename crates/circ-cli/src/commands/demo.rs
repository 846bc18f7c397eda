//! `circ demo`: simulates three data sets and runs every analysis command on them.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;

use crate::summary::print_line;

/// The command lines to run, in order. `@` marks a path relative to the demo's output directory.
const STEPS: [&str; 7] = [
    "circ simulate clock --out @data/clock",
    "circ simulate groups --out @data/groups",
    "circ simulate traces --out @data/traces",
    "circ rhythms @data/clock/expression.tsv --samples @data/clock/samples.tsv --out @rhythms",
    "circ predict @data/clock/expression.tsv --samples @data/clock/samples.tsv \
     --clock @rhythms/clock.json --out @predict",
    "circ compare @data/groups/expression.tsv --samples @data/groups/samples.tsv --out @compare",
    "circ spectrum @data/traces/series.tsv --out @spectrum",
];

/// Run every method on simulated data, printing each command
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  circ demo --out circ-demo\n\nThen open circ-demo/rhythms/report.html."
)]
pub(super) struct DemoCommand {
    /// Output directory for the data and the results
    #[arg(long = "out", value_name = "DIR", default_value = "circ-demo")]
    output_directory: PathBuf,
}

impl DemoCommand {
    /// Prints each step and passes its arguments, program name included, to `run_command`.
    pub(super) fn run_steps(self, run_command: impl Fn(Vec<OsString>) -> Result<()>) -> Result<()> {
        for step in STEPS {
            let arguments: Vec<OsString> = step
                .split(' ')
                .map(|argument| match argument.strip_prefix('@') {
                    Some(relative_path) => self.output_directory.join(relative_path).into(),
                    None => argument.into(),
                })
                .collect();
            print_line(&format!("\n$ {}", arguments.join(" ".as_ref()).display()));
            run_command(arguments)?;
        }
        print_line(&format!(
            "\nOpen {} in a browser. The other commands' reports are in the adjacent directories.",
            self.output_directory.join("rhythms/report.html").display()
        ));
        Ok(())
    }
}
