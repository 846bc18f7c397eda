//! Benchmarks of `circ-dist` and `circ-mcmc` against their peer libraries.

use std::hint::black_box;

use circ_benches::markdown::print_section;
use circ_benches::runner_overhead::{sample_with_loop, sample_with_runner};
use circ_benches::timing::{measure_min_seconds, run_single_threaded};
use circ_dist::vector::{self, dispatch};
use circ_dist::{TruncatedNormal, VonMises, bessel};
use circ_mcmc::{Draws, Parameter, stream};
use rand::RngExt;

use crate::peer::{time_python_task, time_r_task};
use crate::table::{print_comparison, print_comparison_header};

const VALUE_COUNT: usize = 1_000_000;
const REPEAT_COUNT: usize = 9;

/// Seconds per value of a `task` that reads uniform draws and writes as many outputs.
fn time_slice_task(mut task: impl FnMut(&[f64], &mut [f64])) -> f64 {
    let mut rng = stream(2, 0);
    let inputs: Vec<f64> = (0..VALUE_COUNT).map(|_| rng.random()).collect();
    let mut outputs = vec![0.0; VALUE_COUNT];
    measure_min_seconds(REPEAT_COUNT, || task(&inputs, black_box(&mut outputs)))
        / VALUE_COUNT as f64
}

/// Seconds per call of a `sampler` that is given a uniform draw with which to vary its parameters.
fn time_sampler(mut sampler: impl FnMut(f64) -> f64) -> f64 {
    time_slice_task(|inputs, outputs| {
        outputs
            .iter_mut()
            .zip(inputs)
            .for_each(|(output, input)| *output = sampler(*input))
    })
}

/// Seconds per call of `function`, with vectorisation prevented.
fn time_scalar_function(arguments: &[f64], function: impl Fn(f64) -> f64) -> f64 {
    time_slice_task(|_, outputs| {
        outputs
            .iter_mut()
            .zip(arguments)
            .for_each(|(output, x)| *output = function(black_box(*x)))
    })
}

/// Seconds per value of `function` in a vectorised loop.
fn time_vectorised_function(arguments: &[f64], function: impl Fn(f64) -> f64) -> f64 {
    time_slice_task(|_, outputs| {
        dispatch(
            #[inline(always)]
            || {
                for (output, x) in outputs.iter_mut().zip(arguments) {
                    *output = function(*x);
                }
            },
        );
    })
}

#[expect(
    clippy::redundant_closure,
    reason = "a function passed by name is not inlined into the loop"
)]
pub(crate) fn benchmark_distributions() {
    print_section(
        "Distributions",
        "Each time is per value, over a million values on one thread. *Varying parameters* constructs a distribution with different parameters for every draw.",
    );
    print_comparison_header();
    let mut rng = stream(1, 0);
    for concentration in [0.5, 6.0, 1000.0] {
        let build = |factor: f64| {
            VonMises::new(0.3, concentration * factor).expect("parameters should be valid")
        };
        let (fixed, name) = (
            black_box(build(1.0)),
            format!("von Mises, κ = {concentration}"),
        );
        let [peer_fixed, peer_varying] = ["fixed", "varying"].map(|mode| {
            (
                "NumPy",
                time_python_task(&["von_mises", &concentration.to_string(), mode]),
            )
        });
        print_comparison(&name, time_sampler(|_| rng.sample(fixed)), peer_fixed, "2");
        let seconds = time_sampler(|uniform| rng.sample(build(0.9 + 0.2 * uniform)));
        print_comparison(
            &format!("{name}, varying parameters"),
            seconds,
            peer_varying,
            "2",
        );
        let seconds = time_slice_task(|_, outputs| fixed.fill(&mut rng, outputs));
        print_comparison(&format!("{name}, vectorised"), seconds, peer_fixed, "4");
    }
    for (lower, upper) in [
        (-1.0, 2.0),
        (0.5, f64::INFINITY),
        (5.0, f64::INFINITY),
        (1.0, 1.1),
    ] {
        let build = |location: f64| {
            TruncatedNormal::new(location, 1.0, lower, upper).expect("parameters should be valid")
        };
        let fixed = black_box(build(0.0));
        let name = format!("truncated normal, {lower} to {upper}").replace("inf", "∞");
        let [peer_fixed, peer_varying] = ["fixed", "varying"].map(|mode| {
            (
                "truncnorm",
                time_r_task(&[
                    "truncated_normal",
                    &lower.to_string(),
                    &upper.to_string(),
                    mode,
                ]),
            )
        });
        print_comparison(&name, time_sampler(|_| rng.sample(fixed)), peer_fixed, "5");
        let seconds = time_sampler(|uniform| rng.sample(build(2e-3 * (uniform - 0.5))));
        print_comparison(
            &format!("{name}, varying parameters"),
            seconds,
            peer_varying,
            "5",
        );
    }
    let arguments: Vec<f64> = (0..VALUE_COUNT)
        .map(|_| rng.random_range(-3.0..7.0_f64).exp())
        .collect();
    let [peer_scaled, peer_ln] =
        ["scaled", "ln"].map(|function| ("SciPy", time_python_task(&["bessel", function])));
    let seconds = time_scalar_function(&arguments, bessel::i0_scaled);
    print_comparison("scaled I₀, scalar", seconds, peer_scaled, "4");
    let seconds = time_vectorised_function(
        &arguments,
        #[inline(always)]
        |x| vector::i0_scaled(x),
    );
    print_comparison("scaled I₀, vectorised", seconds, peer_scaled, "4");
    let seconds = time_scalar_function(&arguments, bessel::ln_i0);
    print_comparison("ln I₀, scalar", seconds, peer_ln, "4");
    let seconds = time_vectorised_function(
        &arguments,
        #[inline(always)]
        |x| vector::ln_i0(x),
    );
    print_comparison("ln I₀, vectorised", seconds, peer_ln, "4");
}

pub(crate) fn benchmark_mcmc() {
    print_section(
        "MCMC diagnostics and runner",
        "Times are on one thread. The diagnostics are R-hat and the bulk and tail effective sample sizes of 1,000 parameters × 4 chains × 1,000 draws.",
    );
    print_comparison_header();
    let mut rng = stream(1, 0);
    let chains: Vec<Vec<f64>> = (0..4)
        .map(|_| {
            (0..VALUE_COUNT)
                .map(|_| rng.sample(rand_distr::StandardNormal))
                .collect()
        })
        .collect();
    let parameters = (0..1000)
        .map(|index| Parameter::real(format!("x{index}")))
        .collect();
    let draws =
        Draws::from_chains(parameters, &chains).expect("the chains should have equal lengths");
    let seconds = run_single_threaded(|| measure_min_seconds(3, || draws.diagnostics()));
    print_comparison(
        "diagnostics",
        seconds,
        ("ArviZ", time_python_task(&["diagnostics"])),
        "5",
    );
    print_comparison(
        "diagnostics",
        seconds,
        ("posterior", time_r_task(&["diagnostics"])),
        "5",
    );
    // Interleaved, so that a change in the machine's load affects both equally.
    let time_step = |sample: fn(usize) -> f64| {
        measure_min_seconds(1, || sample(VALUE_COUNT)) / VALUE_COUNT as f64
    };
    let (mut runner_seconds, mut loop_seconds) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..REPEAT_COUNT {
        runner_seconds = runner_seconds.min(time_step(sample_with_runner));
        loop_seconds = loop_seconds.min(time_step(sample_with_loop));
    }
    print_comparison(
        "one slice-sampling step under the runner",
        runner_seconds,
        ("a plain loop", loop_seconds),
        "0.9",
    );
}
