//! Runs the Python and R scripts that time the peer libraries.

use circ_benches::timing::{Measurement, measure_command};

const SCRIPT_DIRECTORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/peers");

/// Runs a script on one thread, without the machine's other OpenBLAS settings.
fn run_script(interpreter: &str, file_name: &str, arguments: &[&str]) -> Measurement {
    let mut command = vec!["env".to_owned()];
    command.extend(
        std::env::vars()
            .filter(|(name, _)| name.starts_with("OPENBLAS_"))
            .map(|(name, _)| format!("--unset={name}")),
    );
    let script_path = format!("{SCRIPT_DIRECTORY}/{file_name}");
    let prefix = [
        "OPENBLAS_NUM_THREADS=1",
        "OMP_NUM_THREADS=1",
        interpreter,
        &script_path,
    ];
    command.extend(
        prefix
            .iter()
            .chain(arguments)
            .map(|argument| (*argument).to_owned()),
    );
    measure_command(command)
}

fn parse_seconds(measurement: &Measurement) -> f64 {
    measurement
        .stdout
        .split_whitespace()
        .last()
        .and_then(|field| field.parse().ok())
        .expect("the script's output should end with a time in seconds")
}

/// The seconds that `peers.py` reports for a task.
pub(crate) fn time_python_task(arguments: &[&str]) -> f64 {
    parse_seconds(&run_script("python3", "peers.py", arguments))
}

/// The seconds that `peers.R` reports for a task.
pub(crate) fn time_r_task(arguments: &[&str]) -> f64 {
    parse_seconds(&run_r_script(arguments))
}

/// Measures a whole run of `peers.R`, including the start-up of R.
pub(crate) fn run_r_script(arguments: &[&str]) -> Measurement {
    run_script("Rscript", "peers.R", arguments)
}
