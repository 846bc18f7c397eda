//! The top-level argument parser, and one module for each command.

mod compare;
mod demo;
mod predict;
mod rhythms;
mod simulate;
mod spectrum;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Bayesian analysis of biological rhythms.
#[derive(Parser)]
#[command(
    name = "circ",
    version,
    after_help = "Start with `circ demo`, or read `circ COMMAND --help`."
)]
pub(crate) struct CommandLine {
    #[command(subcommand)]
    command: Command,
    /// Number of threads; the results do not depend on it [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
}

#[derive(Subcommand)]
enum Command {
    Rhythms(rhythms::RhythmsCommand),
    Compare(compare::CompareCommand),
    Spectrum(spectrum::SpectrumCommand),
    Predict(predict::PredictCommand),
    Simulate(simulate::SimulateCommand),
    Demo(demo::DemoCommand),
}

impl CommandLine {
    pub(crate) fn run_command(self) -> Result<()> {
        match self.command {
            Command::Rhythms(command) => command.run_analysis(),
            Command::Compare(command) => command.run_analysis(),
            Command::Spectrum(command) => command.run_analysis(),
            Command::Predict(command) => command.run_prediction(),
            Command::Simulate(command) => command.run_simulation(),
            Command::Demo(command) => {
                command.run_steps(|arguments| Self::try_parse_from(arguments)?.run_command())
            }
        }
    }
}
