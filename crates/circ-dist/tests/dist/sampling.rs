//! Goodness-of-fit tests, on both sides of every threshold between sampling algorithms.

use std::f64::consts::PI;

use circ_dist::vector::Generator;
use circ_dist::{
    ConcentrationPosterior, GeneralisedVonMises, TruncatedNormal, VonMises, bessel, circular,
    normal,
};
use circ_mcmc::stream;
use circ_mcmc::testing::{Quadrature, goodness_of_fit};
use rand::{RngExt, distr::Distribution};

const DRAW_COUNT: usize = 40_000;
const INF: f64 = f64::INFINITY;

fn sample_draws(distribution: impl Distribution<f64>, index: usize) -> Vec<f64> {
    stream(1, index as u64)
        .sample_iter(distribution)
        .take(DRAW_COUNT)
        .collect()
}

#[test]
fn von_mises_scalar_and_batch_draws_match_cdf() {
    for (index, kappa) in [
        0.0, 1e-200, 1e-8, 0.39, 0.4, 0.5, 6.0, 24.9, 25.1, 700.0, 1e3, 1e8, 1e15,
    ]
    .into_iter()
    .enumerate()
    {
        let distribution = VonMises::new(if kappa < 1e4 { 3.1 } else { 0.0 }, kappa).unwrap();
        let (mut filled, mut rng) = (vec![0.0; DRAW_COUNT], stream(2, index as u64));
        let (vectorised, scalar) = filled.split_at_mut(DRAW_COUNT / 2);
        distribution.fill(&mut rng, vectorised);
        scalar
            .chunks_mut(63)
            .for_each(|chunk| distribution.fill(&mut rng, chunk));
        for mut angles in [sample_draws(distribution, index), filled] {
            goodness_of_fit(&angles, |angle| distribution.cdf(angle)).assert_passes();
            let fitted = VonMises::fit(&angles).unwrap().concentration();
            assert!(
                (fitted - kappa).abs() < 0.03 * (kappa + 1.0),
                "fitted concentration {fitted}, expected {kappa}"
            );
            angles.sort_by(f64::total_cmp);
            angles.dedup();
            assert_eq!(
                angles.len(),
                DRAW_COUNT,
                "duplicate draws at concentration {kappa}"
            );
        }
    }
}

#[test]
fn truncated_normal_draws_match_cdf_for_each_envelope() {
    let near_thresholds = [
        (-1.0, 1.41),
        (-1.0, 1.42),
        (-0.46, INF),
        (-0.44, INF),
        (-0.44, 1.5),
        (2.0, 2.44),
        (2.0, 2.46),
    ];
    let extremes = [
        (10.0, 11.0),
        (100.0, 101.0),
        (38.0, INF),
        (-INF, -13.0),
        (5.0, 5.0 + 1e-8),
        (-INF, INF),
    ];
    let standard = near_thresholds
        .into_iter()
        .chain(extremes)
        .map(|(lower, upper)| (0.0, lower, upper));
    let distant_bounds = [(-0.9e9, 0.0, INF), (-1.1e9, 0.0, INF)];
    for (index, (location, lower, upper)) in standard.chain(distant_bounds).enumerate() {
        let distribution =
            TruncatedNormal::new(2.0 * location, 2.0, 2.0 * lower, 2.0 * upper).unwrap();
        let values = sample_draws(distribution, index);
        assert!(
            values
                .iter()
                .all(|x| x.is_finite() && (2.0 * lower..=2.0 * upper).contains(x))
        );
        goodness_of_fit(&values, |x| distribution.cdf(x)).assert_passes();
    }
}

#[test]
fn generalised_von_mises_draws_match_quadrature() {
    let cases = [
        [0.0, 0.0, 0.0, 0.0],
        [3.0, -1.0, 0.2, 0.1],
        [1.0, 0.0, 1.49, 0.0],
        [1.0, 0.0, 1.51, 0.0],
        [0.0, 0.0, 5.0, -5.0],
        [0.0, 40.0, 10.0, 0.0],
        [0.3, 30.0, 20.0, 0.0],
        [-200.0, 90.0, 30.0, 400.0],
        [0.5, -0.5, -900.0, 10.0],
    ];
    for (index, [a, b, c, d]) in cases.into_iter().enumerate() {
        let ln_density =
            |x: f64| a * x.cos() + b * x.sin() + c * (2.0 * x).cos() + d * (2.0 * x).sin();
        let exact = Quadrature::new(-PI, PI, ln_density).unwrap();
        let angles = sample_draws(GeneralisedVonMises::new(a, b, c, d).unwrap(), index);
        goodness_of_fit(&angles, |angle| exact.cdf(angle)).assert_passes();
    }
}

#[test]
fn concentration_posterior_draws_match_quadrature() {
    let cases = [
        [0.0, 0.0, 2.0, 1.0],
        [1.0, 0.0, 1.0, 0.0],
        [5.0, -3.0, 0.5, 0.1],
        [5.0, 4.99, 1.0, 0.0],
        [30.0, 20.0, 0.3, 0.01],
        [3e3, 2.9e3, 1.0, 0.0],
    ];
    for (index, [count, sum, shape, rate]) in cases.into_iter().enumerate() {
        let ln_density = |ln_value: f64| {
            shape * ln_value + (sum - rate) * ln_value.exp() - count * bessel::ln_i0(ln_value.exp())
        };
        let exact = Quadrature::new(-40.0, 12.0, ln_density).unwrap();
        let values = sample_draws(
            ConcentrationPosterior::new(count, sum, shape, rate).unwrap(),
            index,
        );
        goodness_of_fit(&values, |kappa| exact.cdf(kappa.ln())).assert_passes();
    }
}

#[test]
fn batch_generator_draws_match_cdfs() {
    let (mut generator, mut values) =
        (Generator::new(&mut stream(3, 0)), vec![0.0; DRAW_COUNT + 1]);
    generator.fill_uniform(&mut values);
    goodness_of_fit(&values, |x| x).assert_passes();
    generator.fill_normal(&mut values);
    goodness_of_fit(&values, normal::cdf).assert_passes();
    generator.fill_exponential(&mut values);
    goodness_of_fit(&values, |x| -(-x).exp_m1()).assert_passes();
    for shape in [0.3, 0.99, 1.0, 2.5, 200.0] {
        let exact =
            Quadrature::new(-60.0, 7.0, |ln_value| shape * ln_value - ln_value.exp()).unwrap();
        generator.fill_gamma(shape, &mut values);
        goodness_of_fit(&values, |x| exact.cdf(x.ln())).assert_passes();
    }
}

#[test]
fn rayleigh_p_values_are_uniform_under_the_null() {
    let uniform = VonMises::new(0.0, 0.0).unwrap();
    for count in [2, 20] {
        let angles = sample_draws(uniform, count);
        let p_values: Vec<f64> = angles
            .chunks(count)
            .map(|sample| circular::rayleigh_test(sample).unwrap().p_value)
            .collect();
        goodness_of_fit(&p_values, |p| p).assert_passes();
    }
}
