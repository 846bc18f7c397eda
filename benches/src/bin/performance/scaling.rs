//! Time and memory as a function of the input size, and in edge cases.

use bayesdcirc::simulate::Simulation as CompareSimulation;
use bsa::Bsa;
use circ_benches::data::{build_series, filter_map_samples};
use circ_benches::markdown::{print_section, print_table_header};
use circ_benches::timing::{Measurement, measure_min_seconds};
use circ_cosinor::Study;
use circ_mcmc::{Stream, stream};
use rand::RngExt;

use crate::input_files::InputFiles;
use crate::table::format_duration;
use crate::workloads::{
    configure_compare, configure_rhythms, simulate_compare, simulate_rhythms, simulate_series,
};

const MISSING_FRACTION: f64 = 0.05;

fn write_rhythms_input(gene_count: usize, subject_count: usize, tissue_count: usize) -> InputFiles {
    InputFiles::from_study(&simulate_rhythms(configure_rhythms(
        gene_count,
        subject_count,
        tissue_count,
    )))
}

fn write_compare_input(gene_count: usize, samples_per_group: usize) -> InputFiles {
    InputFiles::from_study(&simulate_compare(configure_compare(
        gene_count,
        samples_per_group,
    )))
}

fn write_spectrum_input(point_count: usize, series_count: usize) -> InputFiles {
    InputFiles::from_series(&simulate_series(point_count, series_count))
}

pub(crate) fn benchmark_scaling() {
    print_section(
        "Scaling",
        "`circ` is timed from input files to result files without the report, before and after one dimension of the input is increased tenfold. The target is at most about 12 for each ratio, and 1.7 for the speed-up of two threads over one on the larger input.",
    );
    print_table_header(&[
        "Command",
        "Dimension increased",
        "Time",
        "Time ratio",
        "Peak memory",
        "Memory ratio",
        "Two-thread speed-up",
    ]);
    /// The command, a description of the input, and a function that writes it at a given scale factor.
    type Case = (&'static str, &'static str, fn(usize) -> InputFiles);
    let cases: [Case; 7] = [
        ("rhythms", "10,000 genes, with 60 samples", |factor| {
            write_rhythms_input(10_000 * factor, 60, 1)
        }),
        ("rhythms", "100 samples, with 20,000 genes", |factor| {
            write_rhythms_input(20_000, 100 * factor, 1)
        }),
        (
            "rhythms",
            "2 tissues, with 10,000 genes × 48 subjects",
            |factor| write_rhythms_input(10_000, 48, 2 * factor),
        ),
        ("compare", "10,000 genes, with 24 + 24 samples", |factor| {
            write_compare_input(10_000 * factor, 24)
        }),
        ("compare", "50 + 50 samples, with 20,000 genes", |factor| {
            write_compare_input(20_000, 50 * factor)
        }),
        ("spectrum", "200 series, with 72 points", |factor| {
            write_spectrum_input(72, 200 * factor)
        }),
        ("spectrum", "100,000 points, in one series", |factor| {
            write_spectrum_input(100_000 * factor, 1)
        }),
    ];
    for (command, dimension, write_input) in cases {
        let (command_line, large_input) = (format!("{command} --no-report"), write_input(10));
        let small = write_input(1).measure_circ(&command_line);
        let large = large_input.measure_circ(&command_line);
        let single_threaded = large_input.measure_circ(&format!("{command_line} --threads 1"));
        let times = format!(
            "{} to {}",
            format_duration(small.seconds),
            format_duration(large.seconds)
        );
        let memory = format!("{:.0} to {:.0} MB", small.megabytes, large.megabytes);
        println!(
            "| `{command}` | {dimension} | {times} | {:.1} | {memory} | {:.1} | {:.2} |",
            large.seconds / small.seconds,
            large.megabytes / small.megabytes,
            single_threaded.seconds / large.seconds
        );
    }
}

pub(crate) fn benchmark_edge_cases() {
    print_section(
        "Edge cases",
        "Each input is timed through the library and through `circ`, without the report. Unless stated, `rhythms` has 20,000 genes × 60 samples and `compare` has 20,000 genes × (24 + 24) samples. The target is that missing values increase the time by a factor of at most 3.",
    );
    print_table_header(&["Command", "Input", "Library", "`circ`", "Peak memory"]);
    let mut rng = stream(1, 0);
    benchmark_rhythms_edge_cases(&mut rng);
    benchmark_compare_edge_cases();
    benchmark_spectrum_edge_cases(&mut rng);
}

fn print_edge_case(command: &str, input: &str, library_seconds: f64, measurement: &Measurement) {
    println!(
        "| `{command}` | {input} | {} | {} | {:.0} MB |",
        format_duration(library_seconds),
        format_duration(measurement.seconds),
        measurement.megabytes
    );
}

/// Times a gene model with all of the study's covariates. `fit` is the library equivalent of `command`.
fn benchmark_gene_model<T>(
    command: &str,
    input: &str,
    study: &Study,
    fit: impl Fn(&[String]) -> T,
) {
    let covariates: Vec<String> = study.tissues()[0].samples()[0]
        .covariates
        .keys()
        .cloned()
        .collect();
    let library_seconds = measure_min_seconds(2, || fit(&covariates));
    let mut command_line = format!("{command} --no-report");
    if !covariates.is_empty() {
        command_line += &format!(" --covariates {}", covariates.join(","));
    }
    let measurement = InputFiles::from_study(study).measure_circ(&command_line);
    print_edge_case(command, input, library_seconds, &measurement);
}

fn benchmark_rhythms_edge_cases(rng: &mut Stream) {
    let benchmark = |input: &str, study: Study| {
        benchmark_gene_model("rhythms", input, &study, |covariates| {
            bayct::BayCt::new()
                .covariates(covariates)
                .fit(&study)
                .expect("the fit should succeed")
        });
    };
    let base = || configure_rhythms(20_000, 60, 1);
    benchmark("complete", simulate_rhythms(base()));
    benchmark(
        "5% missing",
        simulate_rhythms(base().missing(MISSING_FRACTION)),
    );
    let with_covariates =
        filter_map_samples(&simulate_rhythms(base()).tissues()[0], |_, sample| {
            Some((1..=10).fold(sample, |sample, index| {
                sample.covariate(format!("x{index}"), rng.random::<f64>())
            }))
        });
    benchmark("ten covariates", with_covariates);
    benchmark(
        "16 tissues",
        simulate_rhythms(configure_rhythms(20_000, 60, 16)),
    );
    benchmark(
        "12 samples",
        simulate_rhythms(configure_rhythms(20_000, 12, 1)),
    );
    benchmark(
        "1,000 samples",
        simulate_rhythms(configure_rhythms(20_000, 1000, 1)),
    );
    benchmark(
        "one gene",
        simulate_rhythms(bayct::simulate::Simulation::single_tissue().genes(1)),
    );
}

fn benchmark_compare_edge_cases() {
    let base = || configure_compare(20_000, 24);
    for (input, simulation) in [
        ("complete", base()),
        (
            "5% missing",
            CompareSimulation {
                missing_fraction: MISSING_FRACTION,
                ..base()
            },
        ),
        (
            "ten covariates",
            CompareSimulation {
                covariates: 10,
                ..base()
            },
        ),
        (
            "six groups",
            CompareSimulation {
                groups: base().groups.repeat(3),
                ..base()
            },
        ),
        ("6 + 6 samples", configure_compare(20_000, 6)),
        ("500 + 500 samples", configure_compare(20_000, 500)),
        ("one gene", configure_compare(1, 24)),
    ] {
        let study = simulate_compare(simulation);
        benchmark_gene_model("compare", input, &study, |covariates| {
            bayesdcirc::BayesDCirc::new()
                .covariates(covariates)
                .fit(&study)
                .expect("the fit should succeed")
        });
    }
}

fn benchmark_spectrum_edge_cases(rng: &mut Stream) {
    let complete = simulate_series(48, 10_000);
    let mut mask_value = |value: &f64| {
        if rng.random_bool(MISSING_FRACTION) {
            f64::NAN
        } else {
            *value
        }
    };
    let masked_columns = complete.names().iter().enumerate().map(|(index, name)| {
        (
            name.clone(),
            complete.values(index).iter().map(&mut mask_value).collect(),
        )
    });
    let incomplete = build_series(complete.times().to_vec(), masked_columns);
    for (input, series, window) in [
        ("10,000 series of 48 points", complete, None),
        ("the same, 5% missing", incomplete, None),
        ("56 series of 650 points", simulate_series(650, 56), None),
        (
            "20,000 points, window of 50",
            simulate_series(20_000, 1),
            Some(50),
        ),
        (
            "20,000 points, window of 2,000",
            simulate_series(20_000, 1),
            Some(2000),
        ),
    ] {
        let library_seconds = measure_min_seconds(1, || {
            (
                Bsa::new().fit(&series),
                window.map(|point_count| Bsa::new().local(&series, point_count)),
            )
        });
        let window_option = window.map_or_default(|point_count| format!(" --window {point_count}"));
        let measurement = InputFiles::from_series(&series)
            .measure_circ(&format!("spectrum --no-report{window_option}"));
        print_edge_case("spectrum", input, library_seconds, &measurement);
    }
}

pub(crate) fn benchmark_atlas() {
    let measurement = write_rhythms_input(20_000, 400, 40).measure_circ("rhythms --no-report");
    print_section(
        "A multi-tissue atlas",
        &format!(
            "`circ rhythms` takes {} and {:.0} MB for 20,000 genes × 40 tissues × 400 subjects, whose values occupy 2,560 MB. The targets are two minutes and twice the memory of the values.",
            format_duration(measurement.seconds),
            measurement.megabytes
        ),
    );
}
