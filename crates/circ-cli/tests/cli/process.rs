//! Signals, closed streams, concurrent runs and absurd settings.
#![cfg(unix)]

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use crate::test_directory::{STUDY_ARGUMENTS, TestDirectory, assert_contains};

/// Options for a run that lasts minutes, and prints a warning once it has read its input.
const LONG_RUN_OPTIONS: &str = "--plot absent --published --iterations 1000000";

/// Starts `circ rhythms` after the shell commands in `prelude`, waits for its first warning, and
/// closes its standard output and standard error.
fn start_run(directory: &TestDirectory, prelude: &str, options: &str) -> Child {
    let script = format!("{prelude} exec \"$0\" rhythms {STUDY_ARGUMENTS} --out out {options}");
    let mut child = (directory.create_command("sh"))
        .args(["-c", &script, env!("CARGO_BIN_EXE_circ")])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut warning = String::new();
    BufReader::new(child.stderr.take().unwrap())
        .read_line(&mut warning)
        .unwrap();
    assert_contains(&warning, "absent");
    child.stdout.take();
    child
}

fn send_signal(directory: &TestDirectory, child: &Child, signal: &str) {
    let script = format!("kill -{signal} {}", child.id());
    assert!(
        directory
            .create_command("sh")
            .args(["-c", &script])
            .status()
            .unwrap()
            .success()
    );
}

#[test]
fn signals_leave_no_output_although_the_streams_are_closed() {
    let directory = TestDirectory::with_genes(&[]);
    let files_before = directory.list_files("");
    for signal in ["INT", "TERM"] {
        let mut child = start_run(&directory, "", LONG_RUN_OPTIONS);
        send_signal(&directory, &child, signal);
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!(directory.list_files(""), files_before);
    }
}

#[test]
fn ignored_hangup_and_closed_streams_lose_no_result() {
    let directory = TestDirectory::with_genes(&[]);
    // The run is stopped while the signal is sent, so that it cannot finish first.
    let mut child = start_run(
        &directory,
        "trap '' HUP;",
        "--plot absent --published --iterations 20000",
    );
    for signal in ["STOP", "HUP", "CONT"] {
        send_signal(&directory, &child, signal);
    }
    assert!(child.wait().unwrap().success());
    assert_eq!(directory.read_table("out/genes.tsv").len(), 200);
}

#[test]
fn staging_directory_is_removed_only_after_its_run_has_died() {
    let directory = TestDirectory::with_genes(&[]);
    let count_staging_directories = || {
        directory
            .list_files("")
            .iter()
            .filter(|name| name.starts_with(".circ-"))
            .count()
    };
    let command = format!("rhythms {STUDY_ARGUMENTS} --out out --no-report");
    let mut child = start_run(&directory, "", LONG_RUN_OPTIONS);
    directory.run_circ(&command);
    let live_count = count_staging_directories();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!((live_count, count_staging_directories()), (1, 1));
    directory.run_circ(&command);
    assert_eq!(count_staging_directories(), 0);
}

#[test]
fn run_does_not_replace_results_that_appeared_while_it_ran() {
    let directory = TestDirectory::with_genes(&[]);
    let mut child = start_run(
        &directory,
        "",
        "--plot absent --published --iterations 20000",
    );
    send_signal(&directory, &child, "STOP");
    directory.run_circ(&format!("compare {STUDY_ARGUMENTS} --out out --no-report"));
    let expected = directory.read_file("out/genes.tsv");
    send_signal(&directory, &child, "CONT");
    assert!(!child.wait().unwrap().success());
    assert_eq!(directory.list_files("out"), ["genes.tsv", "run.json"]);
    assert!(directory.read_file("out/genes.tsv") == expected);
}

#[test]
fn concurrent_runs_leave_the_files_of_one_run() {
    let directory = TestDirectory::with_genes(&[]);
    let command = format!("rhythms {STUDY_ARGUMENTS} --out out");
    std::thread::scope(|scope| {
        for options in [
            "--period 20 --draws",
            "--period 22",
            "--period 24 --no-report",
            "--period 26",
        ] {
            let (directory, command) = (&directory, &command);
            scope.spawn(move || directory.run_circ(&format!("{command} {options}")));
        }
    });
    // This run verifies the checksum of every file against the manifest.
    directory.run_circ(&format!("{command} --no-report"));
    assert_eq!(
        directory.list_files("out"),
        ["genes.tsv", "run.json", "times.tsv"]
    );
}

#[test]
fn absurd_run_lengths_are_rejected() {
    let directory = TestDirectory::with_genes(&[]);
    for command in ["rhythms", "rhythms --published", "compare --published"] {
        for (option, value) in [("iterations", 100_000_000_000_u64), ("chains", 9_000)] {
            let message = directory.run_expecting_failure(&format!(
                "{command} {STUDY_ARGUMENTS} --out out --{option} {value}"
            ));
            assert_contains(&message, option);
        }
    }
}
