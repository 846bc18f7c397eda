//! `circ compare`.

use crate::test_directory::{
    SAMPLES_PER_GROUP, SHEET_FILE, STUDY_ARGUMENTS, TestDirectory, assert_contains,
    evaluate_cosine, parse_number,
};

fn format_command(options: &str) -> String {
    format!("compare {STUDY_ARGUMENTS} --reference wt {options}")
}

/// Creates a study with one gene for each type of change in the knockout.
fn create_study() -> TestDirectory {
    TestDirectory::with_genes(&[
        ("same", &|time, _| evaluate_cosine(time, 3.0)),
        ("doubled", &|time, is_ko| {
            (1.0 + f64::from(is_ko)) * evaluate_cosine(time, 5.0)
        }),
        ("inverted", &|time, is_ko| {
            evaluate_cosine(time, 8.0 + 12.0 * f64::from(is_ko))
        }),
        ("delayed", &|time, is_ko| {
            2.0 * evaluate_cosine(time, 23.5 + f64::from(is_ko))
        }),
        ("raised", &|time, is_ko| {
            evaluate_cosine(time, 14.0) + 2.0 * f64::from(is_ko)
        }),
        ("lost", &|time, is_ko| {
            f64::from(!is_ko) * evaluate_cosine(time, 17.0)
        }),
        ("gained", &|time, is_ko| {
            f64::from(is_ko) * evaluate_cosine(time, 20.0)
        }),
    ])
}

#[test]
fn change_types_are_classified_and_effect_sizes_recovered() {
    let directory = create_study();
    directory.run_circ(&format_command("--out out"));
    let genes = directory.read_table("out/genes.tsv");
    for (gene, expected_category, expected_calls) in [
        ("same", "same", &[][..]),
        ("doubled", "changed", &["amplitude"]),
        ("inverted", "changed", &["phase"]),
        ("delayed", "changed", &["phase"]),
        ("raised", "same", &["mesor"]),
        ("lost", "loss", &["amplitude"]),
        ("gained", "gain", &["amplitude"]),
        ("flat0", "arrhythmic", &[]),
    ] {
        let row = &genes[gene];
        let calls: Vec<&str> = ["amplitude", "phase", "mesor"]
            .into_iter()
            .filter(|test_name| row[&format!("{test_name}_changed")] == "TRUE")
            .collect();
        assert_eq!(row["category"], expected_category, "{row:?}");
        assert_eq!(calls, expected_calls, "{row:?}");
    }
    // The standard errors follow from a noise standard deviation of 0.2 and 24 samples per group.
    for (gene, column, expected_magnitude, standard_error) in [
        ("doubled", "amplitude_change", 1.0, 0.082),
        ("inverted", "peak_shift", 12.0, 0.312),
        ("delayed", "peak_shift", 1.0, 0.156),
        ("raised", "mesor_change", 2.0, 0.058),
    ] {
        let row = &genes[gene];
        let error = parse_number(row, column).abs() - expected_magnitude;
        assert!(error.abs() < 3.0 * standard_error, "{row:?}");
    }
    assert!(parse_number(&genes["delayed"], "peak_shift") > 0.0);
    // `--help` states this for two groups. The gene "raised" changes only in MESOR.
    for row in genes.values() {
        assert_eq!(row["prob_any_group"], row["prob_shape"], "{row:?}");
    }
}

#[test]
fn known_genes_are_read_from_indicators_or_from_previous_results() {
    let directory = create_study();
    directory.run_circ(&format_command("--out baseline"));
    let mut indicators = "gene,shape,mesor\n".to_owned();
    for (gene, row) in directory.read_table("baseline/genes.tsv") {
        let [shape, mesor] =
            ["shape_changed", "mesor_changed"].map(|column| u8::from(row[column] == "TRUE"));
        indicators += &format!("{gene},{shape},{mesor}\n");
    }
    directory.write_file("known.csv", &indicators);
    directory.run_circ(&format_command("--known known.csv --out indicators"));
    directory.run_circ(&format_command("--known baseline/genes.tsv --out results"));
    let read_genes = |output: &str| directory.read_file(&format!("{output}/genes.tsv"));
    assert_eq!(read_genes("indicators"), read_genes("results"));
    assert_ne!(read_genes("indicators"), read_genes("baseline"));
}

#[test]
fn unidentifiable_design_errors_name_the_columns_or_group() {
    let directory = create_study();
    let message = directory.run_expecting_failure(&format_command("--covariates batch --out out"));
    assert_contains(&message, "\"batch\"");
    assert_contains(&message, "\"group\"");

    // The knockout group is left with two distinct times.
    directory.edit_table(SHEET_FILE, |rows| {
        for (index, row) in rows[1 + SAMPLES_PER_GROUP..].iter_mut().enumerate() {
            row[1] = (index % 2 * 8).to_string();
        }
    });
    let message = directory.run_expecting_failure(&format_command("--out out"));
    assert_contains(&message, "\"ko\"");
}

#[test]
fn results_do_not_depend_on_thread_count() {
    let directory = create_study();
    for preset in ["", " --published --iterations 500"] {
        let [serial, parallel] = [1, 2].map(|thread_count| {
            let options = format!("--out out --no-report --threads {thread_count}{preset}");
            let messages = directory.run_circ(&format_command(&options));
            (messages, directory.read_file("out/genes.tsv"))
        });
        assert!(serial == parallel, "options:{preset}");
    }
}

/// Returns the HTML of the first figure after `heading` in the report.
fn extract_first_figure<'a>(report: &'a str, heading: &str) -> &'a str {
    let (_, section) = report.split_once(&format!("<h2>{heading}</h2>")).unwrap();
    section.split_once("</figure>").unwrap().0
}

#[test]
fn gene_plots_show_every_sample_when_tissues_are_the_groups() {
    let directory = create_study();
    directory.edit_table(SHEET_FILE, |rows| rows[0][2] = "tissue".to_owned());
    for options in ["--out out", "--out out --group tissue"] {
        directory.run_circ(&format_command(options));
        let report = directory.read_file("out/report.html");
        let figure = extract_first_figure(&report, "Top-ranked changes in rhythm");
        let point_count = figure.matches("<circle").count();
        assert_eq!(point_count, 2 * SAMPLES_PER_GROUP, "options: {options}");
    }
}

#[test]
fn mesor_plots_show_the_probability_of_a_mesor_change() {
    let directory = create_study();
    directory.run_circ(&format_command("--out out"));
    let report = directory.read_file("out/report.html");
    let figure = extract_first_figure(&report, "Top-ranked changes in MESOR");
    assert_contains(figure, "<figcaption>raised (prob. 1.00)</figcaption>");
}
