//! `proptest` strategies that oversample boundary values and extreme magnitudes.
//!
//! ```
//! use circ_mcmc::testing::strategies;
//! use rand::RngExt;
//!
//! proptest::proptest!(|(von_mises in strategies::von_mises(), mut rng in strategies::stream())| {
//!     assert!(rng.sample(von_mises).abs() <= std::f64::consts::PI);
//! });
//! ```

use std::f64::consts::{PI, TAU};

use circ_dist::{TruncatedNormal, VonMises};
use proptest::prelude::{Just, Strategy, any, prop_oneof};
use proptest::test_runner::{Config, RngSeed};

use crate::rng::{self, Stream};

/// Returns a configuration with a fixed seed, so that a property test generates the same cases on
/// every run. Put `#![proptest_config(seeded(1))]` first in a `proptest!` block.
pub fn seeded(seed: u64) -> Config {
    Config {
        rng_seed: RngSeed::Fixed(seed),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Generates a random number stream with an arbitrary seed.
pub fn stream() -> impl Strategy<Value = Stream> {
    any::<u64>().prop_map(|seed| rng::stream(seed, 0))
}

/// Generates a log-uniform number from 10^`min_exponent` to 10^`max_exponent`.
pub fn magnitude(min_exponent: f64, max_exponent: f64) -> impl Strategy<Value = f64> {
    (min_exponent..=max_exponent).prop_map(|exponent| 10f64.powf(exponent))
}

/// Generates an angle in radians: usually in (−π, π), and otherwise at or adjacent to 0, ±π or 2π,
/// or of magnitude up to 1,000.
pub fn angle() -> impl Strategy<Value = f64> {
    let boundaries = [0.0, PI, -PI, PI.next_down(), (-PI).next_up(), TAU, -1e-300];
    prop_oneof![6 => -PI..PI, 2 => proptest::sample::select(boundaries.to_vec()), 1 => -1e3..1e3]
}

/// Generates a von Mises concentration: 0, or from 1e-200 to 1e15 and usually from 0.01 to 1,000.
pub fn concentration() -> impl Strategy<Value = f64> {
    prop_oneof![1 => Just(0.0), 1 => magnitude(-200.0, -2.0), 5 => magnitude(-2.0, 3.0), 2 => magnitude(3.0, 15.0)]
}

/// Generates a probability in the open interval (0, 1), often very close to 0 or 1.
pub fn probability() -> impl Strategy<Value = f64> {
    prop_oneof![3 => 0.01..0.99, 1 => magnitude(-300.0, -2.0), 1 => magnitude(-15.0, -2.0).prop_map(|tail| 1.0 - tail)]
}

/// Generates a von Mises distribution from [`angle`] and [`concentration`].
pub fn von_mises() -> impl Strategy<Value = VonMises> {
    (angle(), concentration()).prop_filter_map("invalid parameters", |(mean, concentration)| {
        VonMises::new(mean, concentration).ok()
    })
}

/// Generates a truncated normal distribution whose support is central, one-sided, narrow, or far
/// into either tail.
pub fn truncated_normal() -> impl Strategy<Value = TruncatedNormal> {
    let standard_lower = prop_oneof![3 => -4.0..4.0, 1 => magnitude(0.0, 4.0)];
    let width = prop_oneof![2 => 0.1..6.0, 1 => magnitude(-8.0, 0.0), 1 => Just(f64::INFINITY)];
    let parameters = (
        -10.0..10.0,
        magnitude(-2.0, 2.0),
        standard_lower,
        width,
        any::<bool>(),
    );
    parameters.prop_filter_map(
        "invalid parameters",
        |(location, scale, standard_lower, width, is_reflected): (f64, f64, f64, f64, bool)| {
            let (lower, upper) = if is_reflected {
                (-standard_lower - width, -standard_lower)
            } else {
                (standard_lower, standard_lower + width)
            };
            TruncatedNormal::new(
                location,
                scale,
                location + scale * lower,
                location + scale * upper,
            )
            .ok()
        },
    )
}
