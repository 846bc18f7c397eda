//! Each component against an independent reference or a simulation with known parameters.

mod empirical_bayes;
mod false_discovery_rate;
mod least_squares;
mod preprocess;
mod repeated_measures;
mod study;
mod variance_moderation;

use circ_mcmc::Stream;
use rand::RngExt;

fn sample_normal(rng: &mut Stream) -> f64 {
    rng.sample(rand_distr::StandardNormal)
}

fn sample_chi_square(rng: &mut Stream, df: f64) -> f64 {
    rng.sample(rand_distr::ChiSquared::new(df).unwrap())
}
