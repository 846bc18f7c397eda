//! A message names the option that resolves it, and that option does resolve it.

use crate::test_directory::{
    MATRIX_FILE, SHEET_FILE, STUDY_ARGUMENTS, TestDirectory, assert_contains, evaluate_cosine,
};

/// Asserts that `command` fails with a message that ends by naming `option`, and that it succeeds
/// once `option` is set to `value`.
#[track_caller]
fn assert_option_resolves_error(
    directory: &TestDirectory,
    command: &str,
    option: &str,
    value: &str,
) {
    let command = format!("{command} --out out --no-report");
    let message = directory.run_expecting_failure(&command);
    assert_contains(&message, &format!(" with {option}\n"));
    directory.run_circ(&format!("{command} {option} {value}"));
}

#[test]
fn ambiguous_series_errors_name_the_option() {
    let directory = TestDirectory::new();
    let mut numbers = "time\tsignal\n".to_owned();
    let mut dates = numbers.clone();
    for index in 1..=12 {
        numbers += &format!("{index}\t{},250\n", 1 + index % 3);
        dates += &format!("{index:02}/{index:02}/2024 {index:02}:00\t{}\n", index % 3);
    }
    dates = dates.replace("01/01/2024", "01/02/2023");
    directory.write_file("numbers.tsv", &numbers);
    directory.write_file("dates.tsv", &dates);
    assert_option_resolves_error(&directory, "spectrum numbers.tsv", "--decimal", "comma");
    assert_option_resolves_error(
        &directory,
        "spectrum dates.tsv",
        "--date-order",
        "day-first",
    );
}

#[test]
fn missing_sample_sheet_error_names_the_option() {
    let directory = TestDirectory::with_genes(&[]);
    let command = format!("rhythms {MATRIX_FILE}");
    assert_option_resolves_error(&directory, &command, "--samples", SHEET_FILE);
}

#[test]
fn missing_time_column_error_names_the_option() {
    let directory = TestDirectory::with_genes(&[]);
    directory.edit_table(SHEET_FILE, |rows| rows[0][1] = "when".to_owned());
    let command = format!("rhythms {STUDY_ARGUMENTS}");
    assert_option_resolves_error(&directory, &command, "--time-column", "when");
}

#[test]
fn column_notes_name_the_option() {
    let directory = TestDirectory::with_genes(&[]);
    directory.edit_table(SHEET_FILE, |rows| {
        for row in &mut rows[1..] {
            row[3] = "liver".to_owned();
            row.push(format!("donor_{}", row[0]));
        }
        rows[0] = ["sample", "ZT", "genotype", "organ", "donor"]
            .map(str::to_owned)
            .into();
    });
    let messages = directory.run_circ(&format!("compare {STUDY_ARGUMENTS} --out out --no-report"));
    for expected in [
        "time column with --time-column.\n",
        "group column with --group (circ compare only).\n",
        "tissue column with --tissue-column.\n",
        "subject column (or none) with --subject-column.\n",
    ] {
        assert_contains(&messages, expected);
    }
}

#[test]
fn missing_clock_genes_warning_names_the_option() {
    let directory = TestDirectory::with_genes(&[
        ("first", &|time, _| evaluate_cosine(time, 0.0)),
        ("second", &|time, _| evaluate_cosine(time, 6.0)),
        ("third", &|time, _| evaluate_cosine(time, 12.0)),
        ("fourth", &|time, _| evaluate_cosine(time, 18.0)),
    ]);
    let command = format!("rhythms {STUDY_ARGUMENTS} --out out --no-report");
    assert_contains(
        &directory.run_circ(&command),
        "clock genes with --clock-genes FILE (one gene per line).\n",
    );
    directory.write_file("clock.txt", "first\nsecond\nthird\nfourth\n");
    let messages = directory.run_circ(&format!("{command} --clock-genes clock.txt"));
    assert!(!messages.contains("--clock-genes"), "{messages}");
}
