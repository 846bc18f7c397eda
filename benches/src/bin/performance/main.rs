//! Prints the performance page: `performance [STUDY...]`. It needs the peer
//! libraries that `benches/performance.sh` installs.

mod genes;
mod input_files;
mod peer;
mod primitives;
mod scaling;
mod spectrum;
mod table;
mod workloads;

use circ_benches::arguments::Arguments;

const STUDIES: [(&str, fn()); 9] = [
    ("defaults", genes::benchmark_default_models),
    ("published", genes::benchmark_published_models),
    ("spectrum", spectrum::benchmark_spectra),
    ("distributions", primitives::benchmark_distributions),
    ("chains", primitives::benchmark_mcmc),
    ("reading", genes::benchmark_reading),
    ("scaling", scaling::benchmark_scaling),
    ("corners", scaling::benchmark_edge_cases),
    ("atlas", scaling::benchmark_atlas),
];

const INTRODUCTION: &str = "\
This page is the output of `benches/performance.sh`, which installs the peer libraries and times them in the
same run, on simulated inputs. The build is an ordinary release build. Each time is the minimum of a few
runs, except that a slow job is run once. On a shared machine a time can vary by a third between runs, so
compare the ratios, and treat a ratio near its target as inconclusive. `cargo bench` times the hot paths with criterion.";

fn main() {
    let arguments = Arguments::from_env();
    let cpu_info = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let cpu_name = cpu_info
        .lines()
        .find_map(|line| line.strip_prefix("model name")?.split_once(": "))
        .map_or("unknown", |(_, name)| name);
    let instruction_set = if cpu_info.contains("avx512f") {
        " with AVX-512"
    } else {
        ""
    };
    let core_count = rayon::current_num_threads();
    arguments.print_introduction(
        "Performance",
        &format!("{INTRODUCTION} This run used {core_count} cores (processor: {cpu_name}{instruction_set})."),
    );
    for (_, run_study) in STUDIES
        .iter()
        .filter(|(name, _)| arguments.is_selected(name))
    {
        run_study();
    }
}
