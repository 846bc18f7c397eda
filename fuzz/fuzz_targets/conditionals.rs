//! Arbitrary parameters of the generalised von Mises distribution and of the
//! concentration posterior must be rejected, or give draws within the support.
#![no_main]

use circ_dist::{ConcentrationPosterior, GeneralisedVonMises};
use rand::RngExt;

libfuzzer_sys::fuzz_target!(|input: ([f64; 4], u64)| {
    let (parameters, seed) = input;
    let mut rng = circ_mcmc::stream(seed, 0);
    let [cos, sin, cos2, sin2] = parameters;
    if let Ok(distribution) = GeneralisedVonMises::new(cos, sin, cos2, sin2) {
        assert!(rng.sample(distribution).abs() <= std::f64::consts::PI);
    }
    let [count, cosine_sum, shape, rate] = parameters;
    if let Ok(distribution) = ConcentrationPosterior::new(count, cosine_sum, shape, rate) {
        assert!((0.0..f64::INFINITY).contains(&rng.sample(distribution)));
    }
});
