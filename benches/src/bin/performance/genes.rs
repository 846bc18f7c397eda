//! End-to-end benchmarks of the gene models, from input files to result files.

use circ_benches::markdown::{print_section, print_table_header};
use circ_benches::timing::measure_min_seconds;
use circ_io::{MatrixLayout, read_matrix};

use crate::input_files::InputFiles;
use crate::peer::{run_r_script, time_python_task};
use crate::table::{format_duration, print_comparison, print_comparison_header};
use crate::workloads::{configure_compare, configure_rhythms, simulate_compare, simulate_rhythms};

fn get_file_megabytes(path: &str) -> f64 {
    std::fs::metadata(path)
        .expect("the file should exist")
        .len() as f64
        / 1e6
}

pub(crate) fn benchmark_default_models() {
    print_section(
        "The default gene models",
        "Each run analyses 20,000 genes, from input files to result files, without the report. limma fits a least-squares cosinor with moderated F tests; its time includes R's start-up.",
    );
    print_comparison_header();
    let cases = [
        (
            "rhythms",
            "60 samples",
            simulate_rhythms(configure_rhythms(20_000, 60, 1)),
            "2",
        ),
        (
            "compare",
            "24 + 24 samples",
            simulate_compare(configure_compare(20_000, 24)),
            "3",
        ),
    ];
    let mut report_costs = Vec::new();
    for (command, size, study, target_speedup) in cases {
        let files = InputFiles::from_study(&study);
        let [sheet_path, output_path] =
            ["samples.tsv", "limma.tsv"].map(|name| files.resolve_path(name));
        let limma_seconds = measure_min_seconds(3, || {
            run_r_script(&["limma", &files.arguments[0], &sheet_path, &output_path])
        });
        let seconds = files
            .measure_circ(&format!("{command} --no-report"))
            .seconds;
        print_comparison(
            &format!("`circ {command}`, {size}"),
            seconds,
            ("limma", limma_seconds),
            target_speedup,
        );
        let report_seconds = (files.measure_circ(command).seconds - seconds).max(0.0);
        let megabytes = get_file_megabytes(&files.resolve_path("out/report.html"));
        report_costs.push(format!(
            "The report of `{command}` adds {report_seconds:.2} s and is {megabytes:.1} MB."
        ));
    }
    println!("\n{}", report_costs.join(" "));
    let time_rhythms = |seed| {
        let study = simulate_rhythms(configure_rhythms(20_000, 60, 1).seed(seed));
        InputFiles::from_study(&study)
            .measure_circ("rhythms --no-report")
            .seconds
    };
    let mut times: Vec<f64> = (11..=21).map(time_rhythms).collect();
    times.sort_by(f64::total_cmp);
    let durations: Vec<String> = times.into_iter().map(format_duration).collect();
    println!(
        "\n`rhythms` reruns its chains with four times as many iterations if they have not converged, so its time depends on the data. On eleven further data sets it takes {}.",
        durations.join(", ")
    );
}

pub(crate) fn benchmark_published_models() {
    print_section(
        "The published samplers",
        "Each run has one chain, and is timed from input files to result files. BayCT-M has 14,540 genes × 3 tissues × 59 subjects, and estimates the times from all genes. BayesDCirc has 1,000 genes and 24 + 24 samples. The effective sample size (ESS) is the minimum over the shared parameters.",
    );
    print_table_header(&[
        "Model",
        "Iterations",
        "Time",
        "Peak memory",
        "ESS per second",
        "For comparison",
    ]);
    let tissue_files = InputFiles::from_study(&simulate_rhythms(
        bayct::simulate::Simulation::three_tissues()
            .genes(14_540)
            .subjects(59),
    ));
    let group_files = InputFiles::from_study(&simulate_compare(
        bayesdcirc::simulate::Simulation::paper(1.0, 0.0, 0.0),
    ));
    let numpy_duration = format_duration(time_python_task(&[
        "matrix_products",
        "43620",
        "59",
        "2",
        "3000",
    ]));
    let bayct_comparison = format!(
        "the paper, 4.45 h; NumPy on one thread, computing only one matrix product per iteration, {numpy_duration}"
    );
    let bayesdcirc_comparison =
        "the authors' R package, timed separately: 34 s, 820 MB and an ESS of 2 per second";
    let cases = [
        (
            "BayCT-M",
            &tissue_files,
            "rhythms --clock-genes all",
            3000,
            bayct_comparison.as_str(),
        ),
        (
            "BayCT-M",
            &tissue_files,
            "rhythms --clock-genes all",
            300,
            "",
        ),
        (
            "BayesDCirc",
            &group_files,
            "compare",
            10_000,
            bayesdcirc_comparison,
        ),
    ];
    for (model, files, command, iterations, comparison) in cases {
        let measurement = files.measure_circ(&format!(
            "{command} --published --chains 1 --iterations {iterations} --no-report"
        ));
        let run_record: serde_json::Value = circ_io::read_json(files.resolve_path("out/run.json"))
            .expect("run.json should be readable");
        let ess = run_record["diagnostics"]["ess_bulk"]
            .as_f64()
            .expect("run.json should have diagnostics.ess_bulk");
        println!(
            "| {model} | {iterations} | {} | {:.0} MB | {:.0} | {comparison} |",
            format_duration(measurement.seconds),
            measurement.megabytes,
            ess / measurement.seconds
        );
    }
}

pub(crate) fn benchmark_reading() {
    let files = InputFiles::from_study(&simulate_rhythms(configure_rhythms(24_000, 1000, 1)));
    let matrix_path = &files.arguments[0];
    let megabytes = get_file_megabytes(matrix_path);
    let seconds = measure_min_seconds(3, || {
        read_matrix(matrix_path, &MatrixLayout::default()).expect("the matrix should be readable")
    });
    let measurement = files.measure_circ("rhythms --fixed-times --no-report");
    print_section(
        "Reading",
        &format!(
            "A matrix file of {megabytes:.0} MB is read at {:.0} MB/s; the target is 150 MB/s. Its values occupy 192 MB in memory, and the peak memory of `circ rhythms --fixed-times` on it is {:.0} MB.",
            megabytes / seconds,
            measurement.megabytes
        ),
    );
}
