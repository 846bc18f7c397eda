//! Test integrals for nested sampling, with their exact values.

use std::f64::consts::{PI, TAU};

use bsa::nested::{Run, Sampler};

/// The evidence integral of a likelihood under a uniform prior on a hypercube.
pub struct Integral {
    /// The name in the validation table.
    pub name: &'static str,
    /// The dimension of the hypercube.
    pub dimension: usize,
    /// The exact log evidence.
    pub ln_evidence: f64,
    /// The lower and upper bounds of every coordinate.
    bounds: (f64, f64),
    ln_likelihood: fn(&[f64]) -> f64,
}

/// The log density of a normal distribution with mean 0 and standard deviation 0.1.
fn normal_ln_pdf(x: f64) -> f64 {
    -0.5 * ((x / 0.1).powi(2) + (0.01 * TAU).ln())
}

/// An isotropic normal density, truncated at five standard deviations in each coordinate.
const fn build_normal(dimension: usize) -> Integral {
    Integral {
        name: "Normal",
        dimension,
        ln_evidence: -5.733e-7 * dimension as f64,
        bounds: (0.0, 1.0),
        ln_likelihood: |point| point.iter().map(|x| normal_ln_pdf(x - 0.5)).sum(),
    }
}

/// Two Gaussian shells of radius 2, centred at ±3.5 on the first axis. Only the
/// nearer shell is evaluated: the other adds less than 10⁻⁴⁰ of the maximum.
const fn build_shells(dimension: usize, ln_evidence: f64) -> Integral {
    let ln_likelihood = |point: &[f64]| {
        let first_square = (point[0].abs() - 3.5).powi(2);
        let radius = point[1..]
            .iter()
            .fold(first_square, |sum, x| sum + x * x)
            .sqrt();
        normal_ln_pdf(radius - 2.0)
    };
    Integral {
        name: "Two shells",
        dimension,
        ln_evidence,
        bounds: (-6.0, 6.0),
        ln_likelihood,
    }
}

/// The eggbox likelihood, which has eighteen narrow modes.
pub const EGGBOX: Integral = Integral {
    name: "Eggbox",
    dimension: 2,
    ln_evidence: 235.85594,
    bounds: (0.0, 10.0 * PI),
    ln_likelihood: |x| (2.0 + (0.5 * x[0]).cos() * (0.5 * x[1]).cos()).powi(5),
};

/// A piecewise-constant likelihood, whose ties test the estimate of the prior volume.
const PLATEAU: Integral = Integral {
    name: "Plateau",
    dimension: 2,
    ln_evidence: 2.598288,
    bounds: (0.0, 1.0),
    ln_likelihood: |x| {
        if (x[0] - 0.5).hypot(x[1] - 0.5) < 0.2 {
            100f64.ln()
        } else {
            0.0
        }
    },
};

/// Every test integral.
pub const ALL: [Integral; 7] = [
    build_normal(2),
    build_normal(10),
    EGGBOX,
    build_shells(2, -1.7456),
    build_shells(5, -5.6736),
    build_shells(10, -14.5905),
    PLATEAU,
];

impl Integral {
    /// Runs nested sampling once, with 500 live points.
    pub fn run_nested_sampling(&self, seed: u64) -> Run {
        let (lower, upper) = self.bounds;
        let prior_transform = |point: &mut [f64]| {
            point
                .iter_mut()
                .for_each(|x| *x = lower + *x * (upper - lower))
        };
        Sampler::new(self.dimension)
            .run(
                &mut circ_mcmc::stream(seed, 0),
                prior_transform,
                self.ln_likelihood,
            )
            .expect("nested sampling should converge")
    }
}
