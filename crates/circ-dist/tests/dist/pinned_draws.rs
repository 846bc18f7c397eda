//! The first draws of each sampling algorithm from a fixed seed.
//!
//! A failure means that seeded results have changed, which needs a changelog entry.
//! These values test reproducibility only; `sampling` tests the distributions.

use circ_dist::vector::Generator;
use circ_dist::{ConcentrationPosterior, GeneralisedVonMises, TruncatedNormal, VonMises};
use rand::{RngExt, SeedableRng, distr::Distribution};
use rand_pcg::Pcg64;

/// Allows for differences between platforms in the last digits of `exp` and `ln`.
const TOLERANCE: f64 = 1e-13;

fn create_rng() -> Pcg64 {
    Pcg64::seed_from_u64(1)
}

#[track_caller]
fn assert_values(actual: [f64; 3], expected: [f64; 3]) {
    let is_close = |index: usize| (actual[index] / expected[index] - 1.0).abs() < TOLERANCE;
    assert!(
        (0..3).all(is_close),
        "expected {expected:?}, found {actual:?}"
    );
}

#[track_caller]
fn assert_draws(distribution: impl Distribution<f64>, expected: [f64; 3]) {
    let mut rng = create_rng();
    assert_values([(); 3].map(|()| rng.sample(&distribution)), expected);
}

/// Checks the first, a middle and the last element of a filled slice.
#[track_caller]
fn assert_filled(fill: impl FnOnce(&mut [f64]), expected: [f64; 3]) {
    let mut draws = [0.0; 301];
    fill(&mut draws);
    assert_values([draws[0], draws[150], draws[300]], expected);
}

#[test]
fn von_mises_draws_are_pinned() {
    let build = |concentration| VonMises::new(0.5, concentration).unwrap();
    assert_draws(
        build(0.1),
        [-1.9259271015723454, 2.9403595260409756, -1.4608090375409124],
    );
    assert_draws(
        build(6.0),
        [0.8169312287513513, -0.14892962164490886, 0.5336780405983048],
    );
    assert_draws(
        build(800.0),
        [0.5476124801325787, 0.4636022510967996, 0.5175241042010555],
    );
    assert_filled(
        |draws| build(6.0).fill(&mut create_rng(), draws),
        [0.5889295066121746, -0.21400487415228997, 0.9603358618366772],
    );
}

#[test]
fn truncated_normal_draws_are_pinned() {
    let build = |lower, upper| TruncatedNormal::new(1.0, 2.0, lower, upper).unwrap();
    assert_draws(
        build(0.0, 2.0),
        [0.22780342040833346, 1.7767905629816323, 0.375855098432204],
    );
    assert_draws(
        build(-2.0, f64::INFINITY),
        [3.667998791254999, -1.039573443931877, 2.8259134134593187],
    );
    assert_draws(
        build(f64::NEG_INFINITY, -9.0),
        [-9.823244804195225, -9.056837296550146, -9.132292397365308],
    );
}

#[test]
fn generalised_von_mises_draws_are_pinned() {
    let unimodal = GeneralisedVonMises::new(3.0, -1.0, 0.2, 0.1).unwrap();
    assert_draws(
        unimodal,
        [
            -1.1461742720861885,
            -0.3436748132903009,
            -0.16406777066269554,
        ],
    );
    let bimodal = GeneralisedVonMises::new(0.5, 0.0, 5.0, -5.0).unwrap();
    assert_draws(
        bimodal,
        [-0.5650803187419065, 2.759183920241929, -0.47093735844798046],
    );
}

#[test]
fn concentration_posterior_draws_are_pinned() {
    let posterior = ConcentrationPosterior::new(30.0, 20.0, 2.0, 0.1).unwrap();
    assert_draws(
        posterior,
        [1.6014256137759313, 1.0470051150979593, 2.167253752861892],
    );
}

#[test]
fn batch_generator_draws_are_pinned() {
    let build = || Generator::new(&mut create_rng());
    assert_filled(
        |draws| build().fill_uniform(draws),
        [0.8835671224092324, 0.6476385684579556, 0.5391815928604772],
    );
    assert_filled(
        |draws| build().fill_exponential(draws),
        [0.12378801680970218, 0.43442250296384854, 0.617702857836785],
    );
    assert_filled(
        |draws| build().fill_normal(draws),
        [
            -0.2984046245361445,
            -0.39815915621124054,
            -0.004528138267212272,
        ],
    );
    assert_filled(
        |draws| build().fill_gamma(0.5, draws),
        [0.26220833344740635, 0.237082207964737, 0.09467076317628569],
    );
    assert_filled(
        |draws| build().fill_gamma(3.0, draws),
        [2.5053232738792808, 2.4780221649173657, 2.359606348967114],
    );
}
