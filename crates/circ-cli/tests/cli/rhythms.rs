//! `circ rhythms` and `circ predict`.

use crate::test_directory::{
    MATRIX_FILE, SAMPLES_PER_GROUP, SHEET_FILE, STUDY_ARGUMENTS, TestDirectory, assert_contains,
    compute_circular_distance, evaluate_cosine, parse_number,
};

fn format_command(options: &str) -> String {
    let command = format!("rhythms {STUDY_ARGUMENTS} --out out --no-report {options}");
    command.trim_end().to_owned()
}

fn create_clock_study() -> TestDirectory {
    let directory = TestDirectory::new();
    directory.run_circ("simulate clock --genes 150 --out .");
    directory
}

/// Creates a study whose one rhythmic gene, `late`, peaks at 23.9 h.
fn create_late_peak_study() -> TestDirectory {
    TestDirectory::with_genes(&[("late", &|time, _| evaluate_cosine(time, 23.9))])
}

/// Sets each sample's time from its row index in the sample sheet.
fn set_sample_times(directory: &TestDirectory, compute_time: fn(usize) -> usize) {
    directory.edit_table(SHEET_FILE, |rows| {
        for (index, row) in rows[1..].iter_mut().enumerate() {
            row[1] = compute_time(index).to_string();
        }
    });
}

#[test]
fn unfittable_genes_get_a_status_and_do_not_affect_other_genes() {
    for preset in ["", "--published"] {
        let directory = create_late_peak_study();
        directory.run_circ(&format_command(preset));
        let genes_before = directory.read_table("out/genes.tsv");
        directory.edit_table(MATRIX_FILE, |rows| {
            for (name, first_value, other_values) in [
                ("constant", "5", "5"),
                ("empty", "NA", "NA"),
                ("single", "5", "NA"),
            ] {
                let mut row = vec![name.to_owned(), first_value.to_owned()];
                row.resize(rows[0].len(), other_values.to_owned());
                rows.push(row);
            }
        });
        directory.run_circ(&format_command(preset));
        let genes = directory.read_table("out/genes.tsv");
        assert_eq!(
            ["constant", "empty", "single", "late"].map(|gene| &genes[gene]["status"]),
            ["constant", "all_missing", "too_few_values", "ok"]
        );
        let amplitude_difference = parse_number(&genes["late"], "amplitude")
            - parse_number(&genes_before["late"], "amplitude");
        assert!(amplitude_difference.abs() < 0.005);
        assert_eq!(genes["constant"]["prob_rhythmic"], "NA");
    }
}

#[test]
fn peak_time_interval_wraps_at_midnight_despite_a_missing_value() {
    let directory = create_late_peak_study();
    directory.edit_table(MATRIX_FILE, |rows| rows[1][5] = "NA".to_owned());
    directory.run_circ(&format_command(""));
    let row = &directory.read_table("out/genes.tsv")["late"];
    assert_eq!(row["rhythmic"], "TRUE");
    let error = compute_circular_distance(parse_number(row, "peak_time"), 23.9);
    assert!(error < 0.4, "{row:?}");
    assert!(parse_number(row, "peak_time_lower") > 23.0, "{row:?}");
    assert!(parse_number(row, "peak_time_upper") < 1.0, "{row:?}");
}

#[test]
fn study_without_rhythmic_genes_succeeds() {
    let directory = TestDirectory::with_genes(&[]);
    let messages = directory.run_circ(&format!("rhythms {STUDY_ARGUMENTS} --out out"));
    assert_contains(&messages, "0 of 200 genes");
}

#[test]
fn results_do_not_depend_on_input_order_or_thread_count() {
    for preset in ["", "--published --clock-genes all --iterations 200"] {
        let directory = create_clock_study();
        let compute_tables = |thread_count: u8| {
            let options = format!("--threads {thread_count} {preset}");
            directory.run_circ(&format_command(&options));
            ["out/genes.tsv", "out/times.tsv"].map(|path| directory.read_table(path))
        };
        let expected_tables = compute_tables(1);
        assert!(expected_tables == compute_tables(2), "options: {preset}");

        directory.edit_table(MATRIX_FILE, |rows| {
            rows[1..].reverse();
            rows.iter_mut().for_each(|row| row[1..].reverse());
        });
        directory.edit_table(SHEET_FILE, |rows| rows[1..].rotate_left(7));
        for (expected_table, table) in expected_tables.iter().zip(compute_tables(2)) {
            for (name, expected_row) in expected_table {
                let row = &table[name];
                let is_equal = |column: &String| {
                    let difference = parse_number(row, column) - parse_number(expected_row, column);
                    row[column] == expected_row[column] || difference.abs() < 1e-6
                };
                assert!(
                    expected_row.keys().all(is_equal),
                    "options: {preset}; expected {expected_row:?}, found {row:?}"
                );
            }
        }
    }
}

#[test]
fn invalid_designs_and_priors_are_rejected() {
    let directory = TestDirectory::with_genes(&[]);
    // The covariate `slot` is confounded with time.
    directory.edit_table(SHEET_FILE, |rows| {
        rows[0][3] = "slot".to_owned();
        for row in &mut rows[1..] {
            row[3] = format!("slot{}", row[1]);
        }
    });
    let message = directory.run_expecting_failure(&format_command("--covariates slot"));
    assert_contains(&message, "\"slot\"");
    assert_contains(&message, "\"time\"");

    for (assignment, expected_message) in [
        ("rhythmic_share=2", "rhythmic_share"),
        ("unknown=1", "--prior: expected one of"),
        ("min_amplitude=x", "expected a number, found \"x\""),
    ] {
        let command = format_command(&format!("--published --prior {assignment}"));
        assert_contains(&directory.run_expecting_failure(&command), expected_message);
    }

    // 0 h and 24 h are the same time of day.
    set_sample_times(&directory, |index| index % 3 * 12);
    let message = directory.run_expecting_failure(&format_command(""));
    assert_contains(&message, "distinct times of day to fit a rhythm, found 2");
}

#[test]
fn design_warnings_are_printed() {
    let directory = TestDirectory::with_genes(&[]);
    set_sample_times(&directory, |index| index % 9);
    directory.edit_table(MATRIX_FILE, |rows| {
        for row in &mut rows[1..] {
            row[2] = row[1].clone();
        }
    });
    let messages = directory.run_circ(&format_command("--keep-samples s01"));
    assert_contains(&messages, "unsampled");
    assert_contains(&messages, "duplicates");
}

#[test]
fn sequencing_depth_is_normalised_out_of_raw_counts() {
    let directory =
        TestDirectory::with_genes(&[("rhythmic", &|time, _| evaluate_cosine(time, 6.0))]);
    // The depth is doubled for half of the day, which makes every unnormalised gene rhythmic.
    directory.edit_table(MATRIX_FILE, |rows| {
        for row in &mut rows[1..] {
            for (column_index, cell) in row.iter_mut().enumerate().skip(1) {
                let is_deep = column_index % SAMPLES_PER_GROUP < 12;
                let depth = if is_deep { 2.0 } else { 1.0 };
                let count = (depth * cell.parse::<f64>().unwrap().exp2()).round();
                *cell = count.to_string();
            }
        }
    });
    let messages = directory.run_circ(&format_command(""));
    assert_contains(&messages, "Raw counts");
    assert_contains(&messages, "\n1 of 201 genes");
    let messages = directory.run_circ(&format_command("--scale log"));
    assert_contains(&messages, "201 of 201 genes");
}

#[test]
fn linear_values_are_transformed_unless_the_scale_is_given() {
    let directory = TestDirectory::with_genes(&[]);
    // Log-normal values, whose standard deviation is proportional to each gene's mean.
    directory.edit_table(MATRIX_FILE, |rows| {
        for (gene_index, row) in rows[1..].iter_mut().enumerate() {
            let gene_scale = (1 + gene_index) as f64 / 20.0;
            for cell in &mut row[1..] {
                *cell = format!("{:.4}", gene_scale * cell.parse::<f64>().unwrap().exp2());
            }
        }
    });
    let messages = directory.run_circ(&format_command(""));
    assert_contains(&messages, "transformed to log2(value + 1)");
    assert!(
        !directory
            .run_circ(&format_command("--scale log"))
            .contains("transformed")
    );
}

#[test]
fn clock_carries_its_scale_to_prediction() {
    let directory = create_clock_study();
    directory.edit_table(MATRIX_FILE, |rows| {
        for cell in rows[1..].iter_mut().flat_map(|row| &mut row[1..]) {
            *cell = (cell.parse::<f64>().unwrap() + 3.0).exp2().to_string();
        }
    });
    assert_contains(&directory.run_circ(&format_command("")), "log2(value + 1)");
    let predict_first_sample = || {
        directory.run_circ(&format!(
            "predict {MATRIX_FILE} --clock out/clock.json --out predicted"
        ));
        let text = directory.read_file("predicted/times.tsv");
        text.lines()
            .nth(1)
            .unwrap()
            .split('\t')
            .nth(1)
            .unwrap()
            .parse::<f64>()
            .unwrap()
    };
    let expected_time = predict_first_sample();
    directory.edit_table(MATRIX_FILE, |rows| {
        rows.iter_mut().for_each(|row| row.truncate(2))
    });
    assert_eq!(predict_first_sample(), expected_time);
    // Values that are converted already are not converted again.
    directory.edit_table(MATRIX_FILE, |rows| {
        for row in &mut rows[1..] {
            row[1] = (row[1].parse::<f64>().unwrap() + 1.0).log2().to_string();
        }
    });
    assert_eq!(predict_first_sample(), expected_time);
}

#[test]
fn prediction_is_independent_of_other_samples_and_rejects_another_scale() {
    let directory = create_clock_study();
    directory.run_circ(&format_command(""));
    let predict_command = format!("predict {MATRIX_FILE} --clock out/clock.json");
    directory.run_circ(&format!("{predict_command} --out all"));
    directory.edit_table(MATRIX_FILE, |rows| {
        rows.iter_mut().for_each(|row| row.truncate(2));
    });
    directory.run_circ(&format!("{predict_command} --out single"));
    let single_table = directory.read_table("single/times.tsv");
    let (sample, row) = single_table.into_iter().next().unwrap();
    assert_eq!(row, directory.read_table("all/times.tsv")[&sample]);
    let fitted_row = &directory.read_table("out/times.tsv")[&sample];
    let [predicted_time, fitted_time] =
        [&row, fitted_row].map(|row| parse_number(row, "molecular_time"));
    assert!(compute_circular_distance(predicted_time, fitted_time) < 1.0);

    directory.edit_table(MATRIX_FILE, |rows| {
        for row in &mut rows[1..] {
            row[1] = (row[1].parse::<f64>().unwrap() + 100.5).to_string();
        }
    });
    let message = directory.run_expecting_failure(&format!("{predict_command} --out shifted"));
    assert_contains(&message, "another scale");
}
