//! The files in `tests/inputs`, which release 0.1.0 misread or refused.

use crate::test_directory::{
    TestDirectory, assert_contains, compute_circular_distance, parse_number,
};

/// Copies the inputs of one class to a new directory.
fn copy_inputs(class: &str) -> TestDirectory {
    let directory = TestDirectory::new();
    let source = format!("{}/tests/inputs/{class}", env!("CARGO_MANIFEST_DIR"));
    for entry in std::fs::read_dir(source).unwrap().map(Result::unwrap) {
        std::fs::copy(
            entry.path(),
            directory.resolve_path(entry.file_name().to_str().unwrap()),
        )
        .unwrap();
    }
    directory
}

fn run_analysis(directory: &TestDirectory, command: &str) -> String {
    directory.run_circ(&format!("{command} --out out --no-report"))
}

#[track_caller]
fn assert_error_contains(directory: &TestDirectory, command: &str, expected_parts: &[&str]) {
    let message = directory.run_expecting_failure(&format!("{command} --out out"));
    expected_parts
        .iter()
        .for_each(|expected| assert_contains(&message, expected));
}

/// The periods have standard errors of about 0.05.
#[track_caller]
fn assert_periods(directory: &TestDirectory, arguments: &str, expected_periods: &[(&str, f64)]) {
    run_analysis(directory, &format!("spectrum {arguments}"));
    let table = directory.read_table("out/periods.tsv");
    assert_eq!(table.len(), expected_periods.len());
    for (name, expected) in expected_periods {
        assert!(
            (parse_number(&table[*name], "period") - expected).abs() < 0.2,
            "{:?}",
            table[*name]
        );
    }
}

/// Arntl was simulated to peak at 22.5 h.
#[track_caller]
fn assert_clock_phase(directory: &TestDirectory) {
    let peak_time = parse_number(&directory.read_table("out/genes.tsv")["Arntl"], "peak_time");
    assert!(
        compute_circular_distance(peak_time, 22.5) < 0.75,
        "{peak_time}"
    );
}

/// Asserts that the number of calls is within 7% of `rhythmic_count`. The simulated rhythms are
/// strong, so the difference is mostly the false calls that an FDR of 0.05 allows.
#[track_caller]
fn assert_calls(directory: &TestDirectory, rhythmic_count: usize) {
    let table = directory.read_table("out/genes.tsv");
    let call_count = table
        .values()
        .filter(|row| row["rhythmic"] == "TRUE")
        .count();
    assert!(
        100 * call_count.abs_diff(rhythmic_count) <= 7 * rhythmic_count,
        "{call_count} calls"
    );
}

#[test]
fn series_times_are_read_or_refused() {
    let directory = copy_inputs("series-times");
    assert_error_contains(
        &directory,
        "spectrum no_time_column.csv",
        &["\"signal1\"", "--step"],
    );
    assert_error_contains(
        &directory,
        "spectrum daylight_saving.csv",
        &["daylight saving", "--time-zone"],
    );
    assert_periods(
        &directory,
        "no_time_column.csv --step 1",
        &[("signal1", 24.0), ("signal2", 24.0), ("signal3", 24.0)],
    );
    assert_periods(&directory, "day_and_hour.csv", &[("y", 22.0)]);
    assert_periods(
        &directory,
        "dotted_month_first.csv --date-order month-first",
        &[("a", 22.0)],
    );
    assert_periods(
        &directory,
        "daylight_saving.csv --time-zone Europe/Berlin",
        &[("a", 24.0)],
    );
    let row = &directory.read_table("out/periods.tsv")["a"];
    assert!((parse_number(row, "period_lower")..parse_number(row, "period_upper")).contains(&24.0));
}

#[test]
fn long_format_is_read_by_every_command() {
    let directory = copy_inputs("long-format");
    assert_periods(
        &directory,
        "numeric_labels.csv",
        &[("101", 22.0), ("102", 24.0), ("103", 27.0)],
    );
    assert_periods(&directory, "test_x_y.csv", &[("a", 22.0), ("b", 26.0)]);
    assert_contains(
        &directory.run_circ("rhythms matrix.csv.gz --out genes"),
        "400 genes in 18 samples",
    );
    assert_contains(
        &directory.run_circ("predict matrix.csv.gz --clock genes/clock.json --out times"),
        "found in 18 of 18 samples",
    );
}

#[test]
fn sheet_times_are_converted_or_refused() {
    let directory = copy_inputs("time-columns");
    assert_error_contains(
        &directory,
        "rhythms matrix.csv.gz --samples time_zt.csv",
        &["\"time\"", "\"ZT\"", "--time-column"],
    );
    for arguments in [
        "days.csv",
        "hhmm.csv",
        "timepoint.csv",
        "time_zt.csv --time-column ZT",
        "days.csv --time-unit days",
    ] {
        run_analysis(
            &directory,
            &format!("rhythms matrix.csv.gz --samples {arguments}"),
        );
        assert_clock_phase(&directory);
    }
}

#[test]
fn two_group_columns_require_a_choice() {
    let directory = copy_inputs("two-group-columns");
    let command = "compare matrix.csv.gz --samples samples.csv";
    assert_error_contains(
        &directory,
        command,
        &["\"genotype\"", "\"condition\"", "--group"],
    );
    assert_contains(
        &run_analysis(&directory, &format!("{command} --group genotype")),
        "The reference group is \"WT\"",
    );
}

#[test]
fn subject_columns_are_validated() {
    let directory = copy_inputs("subject-columns");
    let command = "rhythms matrix.csv.gz --samples animal_per_time.csv";
    assert_error_contains(&directory, command, &["\"animal\"", "--subject-column"]);
    for choice in ["none", "animal,time"] {
        assert!(
            !run_analysis(&directory, &format!("{command} --subject-column {choice}"))
                .contains("mislabelled")
        );
    }
    let messages =
        directory.run_circ("compare repeated_matrix.csv.gz --samples repeated_id.csv --out groups");
    assert_contains(&messages, "0 of 212 genes differ in rhythm and 0 in MESOR");
}

#[test]
fn sample_name_styles_are_recognised() {
    let directory = copy_inputs("sample-names");
    for arguments in [
        "replicate_suffix.csv",
        "t_prefix.csv",
        "tp_prefix.csv",
        "leading_number.csv",
        "feature_counts.txt.gz --samples feature_counts_samples.csv",
    ] {
        run_analysis(&directory, &format!("rhythms {arguments}"));
        assert_clock_phase(&directory);
        let times = directory.read_table("out/times.tsv");
        assert!(
            times
                .values()
                .all(|row| ["0", "4", "8", "12", "16", "20"]
                    .contains(&row["recorded_time"].as_str())),
            "{arguments}"
        );
    }
    assert_contains(
        &directory.run_circ("spectrum hash_corner.txt --out periods --no-report"),
        "Read 30 series at 24 time points",
    );
}

#[test]
fn irregular_rows_and_cells_are_read_or_refused() {
    let directory = copy_inputs("rows-and-cells");
    assert_error_contains(
        &directory,
        "rhythms open_quote.tsv",
        &["row 3", "unclosed quote"],
    );
    assert_periods(
        &directory,
        "numeric_cells.xlsx --decimal comma",
        &[("a", 24.0)],
    );
    assert_periods(&directory, "spreadsheet_errors.csv", &[("a", 22.0)]);
    let messages = directory.run_circ("rhythms htseq_totals.csv.gz --out genes --no-report");
    assert_contains(&messages, "Read 312 genes");
    assert_contains(
        &messages,
        "\"no_feature\", \"ambiguous\", \"too_low_aQual\", \"not_aligned\", \"alignment_not_unique\"",
    );
}

#[test]
fn thousands_separator_requires_a_choice() {
    let directory = copy_inputs("thousands-separator");
    assert_error_contains(
        &directory,
        "rhythms counts.tsv",
        &["ambiguous", "--decimal"],
    );
    assert_contains(
        &run_analysis(&directory, "rhythms counts.tsv --decimal comma"),
        "Raw counts",
    );
    assert_clock_phase(&directory);
}

#[test]
fn fractional_counts_are_normalised() {
    let directory = copy_inputs("fractional-counts");
    run_analysis(&directory, "rhythms counts.tsv.gz --scale counts");
    let expected = directory.read_file("out/genes.tsv");
    run_analysis(&directory, "rhythms counts.tsv.gz");
    assert!(directory.read_file("out/genes.tsv") == expected);
    assert_calls(&directory, 81);
    let messages = directory
        .run_circ("compare two_groups.csv.gz --samples samples.csv --out groups --no-report");
    assert_contains(&messages, "0 of 400 genes differ in rhythm and 0 in MESOR");
}

#[test]
fn zero_intensities_are_missing() {
    let directory = copy_inputs("zeros-as-missing");
    run_analysis(&directory, "rhythms reference.txt.gz");
    let expected = directory.read_file("out/genes.tsv");
    assert_contains(
        &run_analysis(&directory, "rhythms intensities.txt.gz"),
        "read as missing values",
    );
    assert!(directory.read_file("out/genes.tsv") == expected);
    assert_calls(&directory, 81);
    assert!(
        !run_analysis(&directory, "rhythms intensities.txt.gz --zeros measured")
            .contains("missing values")
    );
}

#[test]
fn failed_library_is_excluded_unless_it_is_kept() {
    let directory = copy_inputs("failed-library");
    assert_contains(
        &run_analysis(&directory, "rhythms counts.csv.gz"),
        "\"ZT0_4\" (a failed library",
    );
    assert!(!directory.read_table("out/times.tsv").contains_key("ZT0_4"));
    let genes = directory.read_table("out/genes.tsv");
    assert!(
        (380..=420).contains(
            &genes
                .values()
                .filter(|row| row["rhythmic"] == "TRUE")
                .count()
        )
    );
    run_analysis(&directory, "rhythms counts.csv.gz --keep-samples ZT0_4");
    assert!(directory.read_table("out/times.tsv").contains_key("ZT0_4"));
    assert_error_contains(
        &directory,
        "rhythms counts.csv.gz --keep-samples ZT0_9",
        &["\"ZT0_9\""],
    );
}

#[test]
fn duplicate_samples_are_excluded() {
    let directory = copy_inputs("duplicate-samples");
    let messages = run_analysis(&directory, "rhythms matrix.csv.gz");
    assert_contains(&messages, "excluded 12 samples");
    assert_contains(&messages, "\"ZT8_4\" (an exact duplicate of \"ZT8_3\")");
    assert_calls(&directory, 81);
}
