//! The output directory, the manifest and the escaping of names.

use serde_json::Value;

use crate::test_directory::{STUDY_ARGUMENTS, TestDirectory, assert_contains, evaluate_cosine};

fn format_rhythms_command() -> String {
    format!("rhythms {STUDY_ARGUMENTS} --out out")
}

#[test]
fn demo_runs_every_analysis_command() {
    let directory = TestDirectory::new();
    let messages = directory.run_circ("demo");
    assert_contains(&messages, "A rhythm was found in 6 of 8 series");
    for command in ["rhythms", "compare", "spectrum", "predict"] {
        let report = directory.read_file(&format!("circ-demo/{command}/report.html"));
        assert!(report.contains("<svg") && !report.contains("could not be drawn"));
        let help = directory.run_circ(&format!("{command} --help"));
        assert_contains(&help, "Example:");
    }
}

/// The keys come from Rust field names, so a rename could change them unnoticed.
#[test]
fn manifest_keys_are_stable() {
    let directory = TestDirectory::with_genes(&[]);
    directory.run_circ(&format_rhythms_command());
    let manifest: Value = serde_json::from_str(&directory.read_file("out/run.json")).unwrap();
    let list_keys = |object: &Value| {
        let mut keys: Vec<_> = object.as_object().unwrap().keys().cloned().collect();
        keys.sort();
        keys.join(" ")
    };
    assert_eq!(
        list_keys(&manifest),
        "command diagnostics files inputs program seed settings sha256 summary version"
    );
    assert_eq!(
        list_keys(&manifest["summary"]),
        "cautions diagnostics findings read"
    );
    assert_eq!(
        list_keys(&manifest["settings"]),
        "chains clock_genes covariates date_order decimal draws expression fdr fixed_times \
         gene_column iterations keep_samples period plot prior published sample_column samples \
         samples_worksheet scale seed subject_column time_column time_unit tissue_column \
         value_column worksheet zeros"
    );
}

#[test]
fn gene_names_are_escaped_for_spreadsheets_and_html() {
    let directory = TestDirectory::with_genes(&[
        ("=SUM(A1)", &|time, _| evaluate_cosine(time, 1.0)),
        ("<script>alert(1)</script>", &|time, _| {
            evaluate_cosine(time, 9.0)
        }),
    ]);
    directory.run_circ(&format_rhythms_command());
    let genes = directory.read_table("out/genes.tsv");
    assert!(genes.contains_key("'=SUM(A1)"));
    let report = directory.read_file("out/report.html");
    assert!(report.contains("&lt;script&gt;alert") && !report.contains("<script>alert"));
}

#[test]
fn manifest_records_the_values_that_were_used() {
    let directory = TestDirectory::new();
    directory.run_circ("simulate clock --genes 150 --out data");
    let get_settings = |options: &str, keys: &[&str]| {
        directory.run_circ(&format!(
            "rhythms data/expression.tsv --samples data/samples.tsv --out out {options}"
        ));
        let manifest: Value = serde_json::from_str(&directory.read_file("out/run.json")).unwrap();
        Vec::from_iter(keys.iter().map(|key| manifest["settings"][key].to_string())).join(" ")
    };
    assert_eq!(
        get_settings(
            "--published",
            &["chains", "iterations", "scale", "time_column"]
        ),
        r#"2 3000 "log" "time""#
    );
    assert_eq!(
        get_settings("--fixed-times", &["chains", "iterations"]),
        "0 0"
    );
    // The default length is 900, or a multiple of it if the chains were extended.
    let iteration_count: usize = get_settings("--draws", &["iterations"]).parse().unwrap();
    assert_eq!(
        directory.read_file("out/draws.tsv").lines().count() - 1,
        4 * iteration_count * 2 / 3
    );
}

#[test]
fn previous_results_are_replaced_and_other_files_preserved() {
    let directory = TestDirectory::with_genes(&[]);
    directory.run_circ(&format!("compare {STUDY_ARGUMENTS} --out out --draws"));
    directory.write_file("out/notes.txt", "user content");
    directory.run_circ(&format!("compare {STUDY_ARGUMENTS} --out out --no-report"));
    assert_eq!(
        directory.list_files("out"),
        ["genes.tsv", "notes.txt", "run.json"]
    );

    let previous_genes = directory.read_file("out/genes.tsv");
    for (command, expected_message) in [
        ("compare --period 0", "period"),
        ("compare --known out/genes.tsv", "is an input"),
        ("rhythms", "has the results of `circ compare`"),
    ] {
        let message =
            directory.run_expecting_failure(&format!("{command} {STUDY_ARGUMENTS} --out out"));
        assert_contains(&message, expected_message);
    }
    assert_eq!(directory.read_file("out/genes.tsv"), previous_genes);

    directory.write_file("genes.tsv", "user content");
    let message = directory.run_expecting_failure(&format!("rhythms {STUDY_ARGUMENTS} --out ."));
    assert_contains(&message, "not from an earlier run");
}

#[test]
fn edited_results_are_neither_replaced_nor_deleted() {
    for (first_command, file_name, second_command) in [
        (
            &*format_rhythms_command(),
            "genes.tsv",
            &*format_rhythms_command(),
        ),
        (
            &format_rhythms_command(),
            "run.json",
            &format_rhythms_command(),
        ),
        (
            "simulate clock --genes 20 --out out",
            "expression.tsv",
            "simulate traces --out out",
        ),
    ] {
        let directory = TestDirectory::with_genes(&[]);
        directory.run_circ(first_command);
        let path = format!("out/{file_name}");
        let edited = directory.read_file(&path).replacen("gene", "Gene", 1);
        directory.write_file(&path, &edited);
        assert_contains(
            &directory.run_expecting_failure(second_command),
            &format!("{file_name} has changed"),
        );
        assert!(directory.read_file(&path) == edited);
    }
}

#[cfg(unix)]
#[test]
fn failed_write_leaves_no_output() {
    let directory = TestDirectory::with_genes(&[]);
    let files_before = directory.list_files("");
    // With SIGXFSZ ignored, a write beyond the file size limit returns an error.
    let script = format!(
        "trap '' XFSZ; ulimit -f 8; exec \"$0\" {}",
        format_rhythms_command()
    );
    let output = directory
        .create_command("sh")
        .args(["-c", &script, env!("CARGO_BIN_EXE_circ")])
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert_contains(&String::from_utf8_lossy(&output.stderr), "cannot write");
    assert_eq!(directory.list_files(""), files_before);
}
