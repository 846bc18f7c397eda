//! Benchmarks of `bsa` against its peer libraries.

use std::f64::consts::TAU;

use bsa::simulate::{Signal, Simulation};
use bsa::{Bsa, Model, Scan};
use circ_benches::data::simulate_replicates;
use circ_benches::integrals::EGGBOX;
use circ_benches::markdown::print_section;
use circ_benches::timing::{measure_min_seconds, run_single_threaded};
use circ_mcmc::{Stream, stream};
use rand::RngExt;

use crate::peer::time_python_task;
use crate::table::{format_duration, print_comparison, print_comparison_header};

const CLOSE_PAIR_PATH: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../crates/bsa/tests/reference/close_pair.tsv"
);

pub(crate) fn benchmark_spectra() {
    print_section(
        "Spectra",
        "Times are on one thread. The periodograms are of unevenly spaced times with a floating mean, and their times include all set-up; both implementations are accurate to about 10⁻⁸. Nested sampling uses 500 live points.",
    );
    print_comparison_header();
    let mut rng = stream(1, 0);
    benchmark_periodograms(&mut rng);
    benchmark_nested_sampling(&mut rng);
    benchmark_default_model();
}

fn benchmark_periodograms(rng: &mut Stream) {
    for (point_count, frequency_count, series_count, target_speedup) in [
        (100, 1000, 1, "2"),
        (1000, 10_000, 1, "2"),
        (100_000, 1_000_000, 1, "2"),
        (48, 500, 10_000, "10"),
    ] {
        let times: Vec<f64> = (0..point_count).map(|_| rng.random()).collect();
        let series = simulate_replicates(Simulation::at(times), &Signal::flat(), series_count);
        let scan = Scan::new(0.1 * TAU, 0.1 * TAU, frequency_count)
            .expect("the frequency grid should be valid");
        let repeat_count = if point_count * series_count > 10_000 {
            5
        } else {
            50
        };
        let seconds =
            run_single_threaded(|| measure_min_seconds(repeat_count, || scan.explained(&series)));
        let name = format!(
            "{series_count} series of {point_count} points at {frequency_count} frequencies"
        );
        let peer_seconds = time_python_task(&[
            "lomb_scargle",
            &point_count.to_string(),
            &frequency_count.to_string(),
            &series_count.to_string(),
        ]);
        print_comparison(&name, seconds, ("nifty-ls", peer_seconds), target_speedup);
        if series_count > 1 {
            let peer_seconds = time_python_task(&["matrix_products", "10000", "48", "1000", "1"]);
            print_comparison(
                &name,
                seconds,
                ("NumPy, matrix product only", peer_seconds),
                "",
            );
        }
    }
}

fn benchmark_nested_sampling(rng: &mut Stream) {
    let close_pair = circ_io::read_series(CLOSE_PAIR_PATH)
        .expect("close_pair.tsv should be readable")
        .data;
    let mut posterior = Model::sinusoids(2)
        .range(0.4, 0.6)
        .posterior(&close_pair.times, &close_pair.values[0])
        .expect("the series should be usable");
    let problems = [
        (
            "two close frequencies",
            CLOSE_PAIR_PATH,
            measure_min_seconds(5, || posterior.nested(500, rng)),
        ),
        (
            "the eggbox",
            "eggbox",
            measure_min_seconds(5, || EGGBOX.run_nested_sampling(1)),
        ),
    ];
    for (name, problem, seconds) in problems {
        for peer in ["dynesty", "UltraNest"] {
            let peer_seconds = time_python_task(&["nested_sampling", peer, problem]);
            print_comparison(
                &format!("nested sampling of {name}"),
                seconds,
                (peer, peer_seconds),
                "100",
            );
        }
    }
}

fn benchmark_default_model() {
    let [rhythmic_duration, null_duration] =
        [Signal::sine(24.0).noise(0.5), Signal::flat()].map(|signal| {
            let time_fit = |seed| {
                let series = simulate_replicates(Simulation::even(100, 1.0).seed(seed), &signal, 1);
                run_single_threaded(|| measure_min_seconds(3, || Bsa::new().fit(&series)))
            };
            format_duration((0..20).map(time_fit).fold(0.0, f64::max))
        });
    println!(
        "\nThe complete default analysis of 100 points takes at most {rhythmic_duration} with a rhythm and {null_duration} without, over 20 series of each; the target is 20 ms. The authors' R package, timed separately, takes 2.4 s for its basic model."
    );
}
