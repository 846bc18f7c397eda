//! Tests of the runner: retained iterations, seeding, cancellation, adaptation and allocation.

use circ_mcmc::kernel::{self, Kernel, RandomWalk, Slice};
use circ_mcmc::{
    Cancelled, Draws, Error, Monitor, Parameter, Runner, Running, Schedule, Stream, stream,
};

fn initialise_normal_chain(_: &mut Stream) -> Result<(f64, impl Kernel<f64> + use<>), Error> {
    Ok((0.0, Slice::new(3.0, |x: &mut f64| x, |x| -0.5 * x * x)?))
}

fn run_normal_chains(runner: Runner) -> Result<Draws, Error> {
    runner.draws(
        vec![Parameter::real("x")],
        initialise_normal_chain,
        |x, row| row[0] = *x,
    )
}

#[test]
fn warm_up_and_thinning_retain_the_expected_iterations() {
    let initialise_counter = |_: &mut Stream| {
        let increment = kernel::from_fn(|count: &mut u32, _| {
            *count += 1;
            Ok(())
        });
        Ok((0, increment))
    };
    let runner = Runner::new(Schedule::new(10).warm_up(3).thinning(3).chains(1));
    assert_eq!(
        runner.summarise(initialise_counter, Vec::new, |retained, count| retained
            .push(*count)),
        Ok(vec![vec![4, 7, 10]])
    );
    assert!(run_normal_chains(Runner::new(Schedule::new(10).warm_up(10))).is_err());
}

#[test]
fn chain_depends_only_on_seed_and_index() {
    let sample_chains = |schedule| {
        let draws = run_normal_chains(Runner::new(schedule)).unwrap();
        draws
            .column("x")
            .unwrap()
            .chains()
            .map(<[f64]>::to_vec)
            .collect::<Vec<_>>()
    };
    let (four_chains, one_chain) = (
        sample_chains(Schedule::new(100)),
        sample_chains(Schedule::new(100).chains(1)),
    );
    assert!(four_chains[0] == one_chain[0] && four_chains[0] != four_chains[1]);
    assert_ne!(four_chains, sample_chains(Schedule::new(100).seed(1)));
}

#[test]
fn sequential_chains_equal_parallel_chains() {
    let runner = Runner::new(Schedule::new(100).thinning(3));
    let append_draw = |draws: &mut Vec<f64>, x: &f64| draws.push(*x);
    let (mut shared_state, mut chain_indices) = (f64::NAN, Vec::new());
    let sequential = runner.summarise_sequentially(
        &mut shared_state,
        |chain_index, x, rng| {
            chain_indices.push(chain_index);
            let (initial_state, kernel) = initialise_normal_chain(rng)?;
            *x = initial_state;
            Ok(kernel)
        },
        Vec::new,
        append_draw,
    );
    let parallel = runner.summarise(initialise_normal_chain, Vec::new, append_draw);
    assert_eq!(sequential.unwrap(), parallel.unwrap());
    assert_eq!(chain_indices, [0, 1, 2, 3]);
}

#[test]
fn progress_callback_can_cancel_the_run() {
    let monitor = Monitor::default();
    let handle = monitor.clone();
    let monitor = monitor.on_progress(move |progress| {
        if progress.done > 0 {
            handle.cancel();
        }
    });
    assert_eq!(
        run_normal_chains(Runner::new(Schedule::default()).monitor(monitor, "test")),
        Err(Cancelled.into())
    );
}

#[test]
fn random_walk_adapts_inside_a_composed_kernel() {
    let initialise_chain = |_: &mut Stream| {
        let walk = RandomWalk::new(1e-4, |x: &mut f64| x, |x| -0.5 * (x / 50.0).powi(2))?;
        let identity = kernel::from_fn(|_: &mut (f64,), _| Ok(()));
        Ok((
            (0.0,),
            walk.on(|state: &mut (f64,)| &mut state.0)
                .or(0.2, identity)?,
        ))
    };
    let chains = Runner::new(Schedule::new(20_000)).summarise(
        initialise_chain,
        Running::new,
        |summary, state| summary.add(state.0),
    );
    assert!(
        chains
            .unwrap()
            .iter()
            .all(|chain| (chain.standard_deviation() - 50.0).abs() < 4.0)
    );
}

#[test]
fn steps_do_not_allocate() {
    let mut rng = stream(1, 0);
    let ((mut x, mut kernel), mut summary) =
        (initialise_normal_chain(&mut rng).unwrap(), Running::new());
    let allocations = allocation_counter::measure(|| {
        for _ in 0..1_000 {
            kernel.step(&mut x, &mut rng).unwrap();
            summary.add(x);
        }
    });
    assert_eq!(allocations.count_total, 0);
}
