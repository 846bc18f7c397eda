//! The same slice sampler under `Runner` and in a plain loop, to measure the runner's overhead.

use circ_mcmc::kernel::Slice;
use circ_mcmc::{Runner, Schedule, slice, stream};

const SLICE_WIDTH: f64 = 3.0;

fn ln_density(x: f64) -> f64 {
    -0.5 * x * x
}

/// The sum of `step_count` draws, sampled under the runner.
pub fn sample_with_runner(step_count: usize) -> f64 {
    let initialise = |_: &mut _| {
        Ok((
            0.0,
            Slice::new(SLICE_WIDTH, |x: &mut f64| x, |x| ln_density(*x))?,
        ))
    };
    let runner = Runner::new(Schedule::new(step_count).warm_up(0).chains(1));
    runner
        .summarise(initialise, || 0.0, |sum, x| *sum += x)
        .expect("the log density should be finite")[0]
}

/// The sum of `step_count` draws, sampled in a plain loop.
pub fn sample_with_loop(step_count: usize) -> f64 {
    let (mut rng, mut x, mut sum) = (stream(1, 0), 0.0, 0.0);
    for _ in 0..step_count {
        x = slice::stepping_out(&mut rng, x, SLICE_WIDTH, ln_density)
            .expect("the log density should be finite");
        sum += x;
    }
    sum
}
