//! The `circ` program: argument parsing, input and output, and HTML reports.
//!
//! All statistical computation is in the library crates.

mod arguments;
mod commands;
mod format;
mod hints;
mod load_study;
mod output;
mod progress;
mod report;
mod run_context;
mod signals;
mod summary;

use std::process::ExitCode;

use clap::Parser;

use crate::commands::CommandLine;

fn run_program(command_line: CommandLine) -> anyhow::Result<()> {
    signals::install_handler()?;
    // A thread count of 0 makes rayon use every core.
    rayon::ThreadPoolBuilder::new()
        .num_threads(command_line.threads.map_or(0, usize::from))
        .use_current_thread()
        .build_global()?;
    command_line.run_command()
}

fn main() -> ExitCode {
    match run_program(CommandLine::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            summary::print_error_line(&format!("error: {}", hints::format_error(&error)));
            ExitCode::FAILURE
        }
    }
}
