//! Validation of `bsa` on simulated and public data.

use std::path::Path;
use std::time::Instant;

use bsa::simulate::{Signal, Simulation};
use bsa::{Bsa, SeriesFit};
use circ_benches::data::{read_series, simulate_replicates};
use circ_benches::integrals;
use circ_benches::markdown::{print_section, print_table_header};
use circ_benches::metrics::{mean, proportion, standard_deviation};
use circ_dist::empirical::median;
use circ_mcmc::parallel;

const REPLICATE_COUNT: usize = 500;
/// The period of the simulated signals, in hours.
const TRUE_PERIOD: f64 = 24.5;

fn fit_replicates(
    model: Bsa,
    point_count: usize,
    time_step: f64,
    signal: &Signal,
    seed: u64,
) -> Vec<SeriesFit> {
    let series = simulate_replicates(
        Simulation::even(point_count, time_step).seed(seed),
        signal,
        REPLICATE_COUNT,
    );
    model.fit(&series).expect("the fit should succeed").series
}

fn format_percentage(fits: &[SeriesFit], predicate: impl Fn(&SeriesFit) -> bool) -> String {
    format!("{:.1}", 100.0 * proportion(fits.iter().map(predicate)))
}

fn has_multiple_frequencies(fit: &SeriesFit) -> bool {
    fit.components.len() > 1
}

pub(crate) fn evaluate_false_positives() {
    print_section(
        "False positive rate",
        "Each cell is the percentage of 500 arrhythmic series that are classified as rhythmic. The noise has a standard deviation of 1. The target for the default model is at most 2%.",
    );
    print_table_header(&[
        "Noise",
        "Trend",
        "24 points",
        "100 points",
        "600 points",
        "Published, 100 points",
    ]);
    let trends = [
        ("none", 0.0, 0),
        ("quadratic, size 20", 20.0, 2),
        ("degree 10, size 20", 20.0, 10),
    ];
    let cases = [0.0, 0.5, 0.8]
        .into_iter()
        .flat_map(|autocorrelation| trends.map(|trend| (autocorrelation, trend)));
    for (seed, (autocorrelation, (trend_name, trend_size, trend_degree))) in (100..).zip(cases) {
        let signal = Signal::flat()
            .autocorrelation(autocorrelation)
            .trend(trend_size, trend_degree);
        let columns = [
            (Bsa::new(), 24),
            (Bsa::new(), 100),
            (Bsa::new(), 600),
            (Bsa::published(), 100),
        ];
        let rates = columns.map(|(model, point_count)| {
            format_percentage(
                &fit_replicates(model, point_count, 1.0, &signal, seed),
                |fit| fit.rhythmic,
            )
        });
        let noise_name = if autocorrelation == 0.0 {
            "white".to_owned()
        } else {
            format!("AR(1), {autocorrelation}")
        };
        println!("| {noise_name} | {trend_name} | {} |", rates.join(" | "));
    }
}

pub(crate) fn evaluate_coverage() {
    print_section(
        "Interval coverage for the period",
        "Each cell is a percentage of 500 series with a period of 24.5 h and an amplitude of 1, sampled every 2 h at 72 points unless stated. The target for coverage is at least 92%.",
    );
    print_table_header(&[
        "Signal",
        "Noise",
        "Rhythmic",
        "Coverage",
        "Multiple frequencies",
        "Drift flagged",
        "Coverage, published",
        "Multiple frequencies, published",
    ]);
    let sine = || Signal::sine(TRUE_PERIOD);
    let cases = [
        ("sinusoid", 72, sine(), 1.0, 0.0),
        ("sinusoid", 72, sine(), 0.1, 0.0),
        ("sinusoid", 72, sine(), 0.5, 0.5),
        ("sinusoid", 72, sine(), 0.5, 0.8),
        ("sinusoid, 24 points", 24, sine(), 0.5, 0.0),
        ("sinusoid with a trend", 72, sine().trend(30.0, 3), 0.5, 0.0),
        ("damped", 72, sine().decay(2.5), 0.3, 0.0),
        ("damped", 72, sine().decay(2.5), 0.3, 0.5),
        ("peaked, sharpness 3", 72, sine().sharpness(3.0), 0.3, 0.0),
        ("peaked, sharpness 10", 72, sine().sharpness(10.0), 0.1, 0.0),
        (
            "damped and peaked",
            72,
            sine().sharpness(3.0).decay(2.0),
            0.3,
            0.5,
        ),
        (
            "second sinusoid of 9.3 h, amplitude 0.5",
            72,
            sine().wave(9.3, 0.5),
            0.4,
            0.0,
        ),
        (
            "phase diffusion",
            72,
            sine().phase_diffusion_sd(1.5),
            0.3,
            0.0,
        ),
    ];
    let is_covered = |fit: &SeriesFit| {
        fit.components
            .first()
            .is_some_and(|component| component.period.contains(TRUE_PERIOD))
    };
    for (seed, (name, point_count, signal, noise_sd, autocorrelation)) in (200..).zip(cases) {
        let signal = signal.noise(noise_sd).autocorrelation(autocorrelation);
        let [default_fits, published_fits] = [Bsa::new(), Bsa::published()]
            .map(|model| fit_replicates(model, point_count, 2.0, &signal, seed));
        let cells = [
            format_percentage(&default_fits, |fit| fit.rhythmic),
            format_percentage(&default_fits, is_covered),
            format_percentage(&default_fits, has_multiple_frequencies),
            format_percentage(&default_fits, |fit| fit.has_period_drift),
            format_percentage(&published_fits, is_covered),
            format_percentage(&published_fits, has_multiple_frequencies),
        ];
        let noise_suffix = if autocorrelation == 0.0 {
            String::new()
        } else {
            format!(", AR(1) {autocorrelation}")
        };
        println!(
            "| {name} | {noise_sd}{noise_suffix} | {} |",
            cells.join(" | ")
        );
    }
}

pub(crate) fn evaluate_nested_sampling() {
    print_section(
        "Nested sampling",
        "The table summarises the error of the log evidence over 100 seeds, with 500 live points.",
    );
    print_table_header(&[
        "Integral",
        "Dimension",
        "Bias",
        "Standard deviation",
        "Reported standard error",
        "Runs within three standard errors",
        "Likelihood evaluations",
    ]);
    for integral in integrals::ALL {
        let runs = parallel::map(1..=100, |seed| integral.run_nested_sampling(seed));
        let errors: Vec<f64> = runs
            .iter()
            .map(|run| run.ln_evidence - integral.ln_evidence)
            .collect();
        let covered_count = errors
            .iter()
            .zip(&runs)
            .filter(|(error, run)| error.abs() < 3.0 * run.error)
            .count();
        println!(
            "| {} | {} | {:.3} | {:.3} | {:.3} | {covered_count} | {:.0} |",
            integral.name,
            integral.dimension,
            mean(errors.iter().copied()),
            standard_deviation(&errors),
            mean(runs.iter().map(|run| run.error)),
            mean(runs.iter().map(|run| run.evaluation_count as f64)),
        );
    }
}

/// A public data set of time series.
struct DataSet {
    name: &'static str,
    start_time: f64,
    /// The table's rows: a prefix of the series' names (`None` for all series), and the expected period.
    subsets: &'static [(Option<&'static str>, &'static str)],
}

const DATA_SETS: [DataSet; 5] = [
    DataSet {
        name: "arabidopsis-luciferase",
        start_time: 48.0,
        subsets: &[(Some("WT"), "24.5 h"), (Some("prr79"), "31 h")],
    },
    DataSet {
        name: "u2os-bmal1-luc",
        start_time: 12.0,
        subsets: &[
            (Some("Fig.S2AB:neg.si"), "27.5 h"),
            (Some("Fig.S2AB:siCry1"), "24 h"),
            (Some("Fig.S2AB:siCry2"), "30.5 h"),
            (None, ""),
        ],
    },
    DataSet {
        name: "sunspots",
        start_time: 0.0,
        subsets: &[(None, "11 years")],
    },
    DataSet {
        name: "lynx",
        start_time: 0.0,
        subsets: &[(None, "9.6 years")],
    },
    DataSet {
        name: "islet-calcium",
        start_time: 0.0,
        subsets: &[(None, "")],
    },
];

/// Formats the median and the range.
fn format_periods(mut periods: Vec<f64>) -> String {
    periods.sort_by(f64::total_cmp);
    match periods[..] {
        [] => String::new(),
        [period] => format!("{period:.2}"),
        [shortest, .., longest] => format!(
            "{:.1} ({shortest:.1} to {longest:.1})",
            median(&mut periods)
        ),
    }
}

pub(crate) fn analyse_data_sets(data_directory: &Path) {
    print_section(
        "Periods of real series",
        "The default model is run without a range of periods. The period is the median over the rhythmic series, followed by the minimum and the maximum.",
    );
    print_table_header(&[
        "Data",
        "Start time",
        "Series",
        "Rhythmic",
        "Period",
        "Expected",
        "Multiple frequencies",
        "Drift flagged",
        "Run time of the file, s",
    ]);
    for DataSet {
        name,
        start_time,
        subsets,
    } in DATA_SETS
    {
        let series = read_series(data_directory, name, start_time);
        let start = Instant::now();
        let fit = Bsa::new().fit(&series).expect("the fit should succeed");
        let seconds = start.elapsed().as_secs_f64();
        for &(prefix, expected_period) in subsets {
            let fits = || {
                fit.series
                    .iter()
                    .filter(|fit| prefix.is_none() || fit.name.split('_').next() == prefix)
            };
            let periods: Vec<f64> = fits()
                .filter(|fit| fit.rhythmic)
                .map(|fit| fit.components[0].period.estimate)
                .collect();
            let rhythmic_count = periods.len();
            println!(
                "| {name} | {start_time} | {} | {rhythmic_count} of {} | {} | {expected_period} | {} | {} | {seconds:.2} |",
                prefix.unwrap_or("all"),
                fits().count(),
                format_periods(periods),
                fits().filter(|fit| has_multiple_frequencies(fit)).count(),
                fits().filter(|fit| fit.has_period_drift).count(),
            );
        }
    }
}
