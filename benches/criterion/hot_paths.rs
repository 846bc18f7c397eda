//! Benchmarks of each crate's hot paths, for comparing one commit with another: `cargo bench`.

use std::hint::black_box;

use bayct::{BayCt, TimeSource};
use bayesdcirc::BayesDCirc;
use bsa::simulate::{Signal, Simulation};
use bsa::{Bsa, Scan};
use circ_benches::{integrals, runner_overhead};
use circ_dist::{TruncatedNormal, VonMises, bessel};
use circ_io::{Input, MatrixLayout, read_matrix};
use circ_mcmc::{Diagnostics, stream};
use criterion::Criterion;
use rand::RngExt;

fn register_benchmark<T>(criterion: &mut Criterion, name: &str, mut task: impl FnMut() -> T) {
    criterion.bench_function(name, |bencher| bencher.iter(&mut task));
}

fn benchmark_primitives(criterion: &mut Criterion) {
    let (mut rng, mut angles) = (stream(1, 0), [0.0; 1000]);
    for concentration in [0.5, 6.0, 1000.0] {
        let build =
            || VonMises::new(0.3, black_box(concentration)).expect("parameters should be valid");
        let fixed = build();
        register_benchmark(
            criterion,
            &format!("von Mises {concentration}/fixed"),
            || rng.sample(fixed),
        );
        register_benchmark(criterion, &format!("von Mises {concentration}/new"), || {
            rng.sample(build())
        });
        register_benchmark(
            criterion,
            &format!("von Mises {concentration}/fill 1000"),
            || fixed.fill(&mut rng, black_box(&mut angles)),
        );
    }
    for (lower, upper) in [
        (-1.0, 2.0),
        (0.5, f64::INFINITY),
        (5.0, f64::INFINITY),
        (1.0, 1.1),
    ] {
        let build = || {
            TruncatedNormal::new(black_box(0.0), 1.0, lower, upper)
                .expect("parameters should be valid")
        };
        let fixed = build();
        register_benchmark(
            criterion,
            &format!("truncated normal {lower} to {upper}/fixed"),
            || rng.sample(fixed),
        );
        register_benchmark(
            criterion,
            &format!("truncated normal {lower} to {upper}/new"),
            || rng.sample(build()),
        );
    }
    register_benchmark(criterion, "scaled I0", || bessel::i0_scaled(black_box(6.0)));
    register_benchmark(criterion, "ln I0", || bessel::ln_i0(black_box(6.0)));
    let chains: Vec<Vec<f64>> = (0..4)
        .map(|_| (0..1000).map(|_| rng.random()).collect())
        .collect();
    register_benchmark(criterion, "diagnostics", || Diagnostics::of(&chains));
    register_benchmark(criterion, "slice/runner", || {
        runner_overhead::sample_with_runner(100_000)
    });
    register_benchmark(criterion, "slice/plain loop", || {
        runner_overhead::sample_with_loop(100_000)
    });
}

fn benchmark_gene_models(criterion: &mut Criterion) {
    let study = bayct::simulate::Simulation::single_tissue()
        .with_clock_genes()
        .generate()
        .expect("simulation settings should be valid")
        .study;
    register_benchmark(criterion, "bayct/default", || BayCt::new().fit(&study));
    register_benchmark(criterion, "bayct/published", || {
        BayCt::published()
            .time_source(TimeSource::AllGenes)
            .iterations(300)
            .fit(&study)
    });
    let study = bayesdcirc::simulate::Simulation::paper(1.0, 0.0, 0.0)
        .generate()
        .expect("simulation settings should be valid")
        .study;
    register_benchmark(criterion, "bayesdcirc/default", || {
        BayesDCirc::new().fit(&study)
    });
    register_benchmark(criterion, "bayesdcirc/published", || {
        BayesDCirc::published().iterations(1000).fit(&study)
    });
    let rows = (0..5000).map(|gene| format!("g{gene}\t{gene}.125\t-0.4471\t7.9013\n"));
    let text: String = ["gene\ta\tb\tc\n".to_owned()]
        .into_iter()
        .chain(rows)
        .collect();
    register_benchmark(criterion, "read a matrix", || {
        read_matrix(Input::from_bytes("matrix", &text), &MatrixLayout::default())
    });
}

fn benchmark_spectra(criterion: &mut Criterion) {
    let series = Simulation::even(100, 1.0)
        .with(Signal::sine(24.0))
        .generate()
        .expect("simulation settings should be valid");
    register_benchmark(criterion, "bsa/default", || Bsa::new().fit(&series));
    register_benchmark(criterion, "bsa/scan", || {
        Scan::new(0.01, 0.003, 1000)?.explained(&series)
    });
    register_benchmark(criterion, "bsa/nested", || {
        integrals::EGGBOX.run_nested_sampling(1)
    });
}

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    benchmark_primitives(&mut criterion);
    benchmark_gene_models(&mut criterion);
    benchmark_spectra(&mut criterion);
    criterion.final_summary();
}
