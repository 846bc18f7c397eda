//! Tests that each step leaves its target distribution invariant.

use std::assert_matches;
use std::f64::consts::PI;

use circ_dist::{VonMises, circular::Resultant, normal};
use circ_mcmc::testing::{
    Geweke, Model, Quadrature, Statistics, chi_square, goodness_of_fit, strategies,
};
use circ_mcmc::{Error, Stream, gibbs, metropolis, slice, stream};
use proptest::prelude::{prop_assert, proptest};
use rand::RngExt;
use rand_distr::StandardNormal;

/// A mixture of two normal densities with different scales, truncated to (−π, π).
fn bimodal_ln_density(x: f64) -> f64 {
    if x.abs() > PI {
        return f64::NEG_INFINITY;
    }
    (normal::pdf((x + 1.5) / 0.1) * 4.0 + normal::pdf((x - 2.0) / 0.9)).ln()
}

/// Asserts that five steps from an exact draw give an exact draw, and usually a different one.
fn assert_invariant(mut step: impl FnMut(&mut Stream, f64) -> Result<f64, Error>) {
    let (exact, mut rng, mut moved_count) = (
        Quadrature::new(-PI, PI, bimodal_ln_density).unwrap(),
        stream(1, 0),
        0,
    );
    let run_chain = |_| {
        let start = exact.quantile(rng.random());
        let end = (0..5).fold(start, |x, _| step(&mut rng, x).unwrap());
        moved_count += usize::from(end != start);
        end
    };
    let draws: Vec<f64> = (0..30_000).map(run_chain).collect();
    goodness_of_fit(&draws, |x| exact.cdf(x)).assert_passes();
    assert!(moved_count > 15_000);
}

#[test]
fn slice_steps_preserve_the_target() {
    for width in [0.03, 1.0, 50.0] {
        assert_invariant(|rng, x| slice::stepping_out(rng, x, width, bimodal_ln_density));
        assert_invariant(|rng, x| slice::doubling(rng, x, width, bimodal_ln_density));
    }
    assert_invariant(|rng, x| slice::within(rng, x, -PI, PI, bimodal_ln_density));
    assert_invariant(|rng, x| slice::on_circle(rng, x, bimodal_ln_density));
    assert_invariant(|rng, x| {
        let mut point = [x, -x];
        slice::along(rng, &mut point, &[0.5, -0.5], &mut [0.0; 2], |point| {
            bimodal_ln_density(-point[1])
        })?;
        Ok(point[0])
    });
}

#[test]
fn random_walk_preserves_the_target() {
    assert_invariant(|rng, mut x| {
        metropolis::random_walk(rng, &mut x, 1.0, bimodal_ln_density).map(|_| x)
    });
}

#[test]
fn slice_step_terminates_on_a_non_reproducible_density() {
    let mut rng = stream(1, 0);
    for _ in 0..1_000 {
        let mut drift = 1e-10;
        let ln_density = |x: f64| {
            drift -= 1e-10;
            5e5 + drift - 1e30 * (x - 1.0).powi(2)
        };
        assert!((slice::stepping_out(&mut rng, 1.0, 1.0, ln_density).unwrap() - 1.0).abs() < 1e-14);
    }
}

#[test]
fn nan_density_zero_density_and_singular_precision_are_errors() {
    let rng = &mut stream(1, 0);
    assert_matches!(
        slice::stepping_out(rng, 0.0, 1.0, |_| f64::NAN),
        Err(Error::Density { .. })
    );
    assert_matches!(
        slice::doubling(rng, 9.0, 1.0, bimodal_ln_density),
        Err(Error::OutsideSupport { .. })
    );
    assert_matches!(
        gibbs::regression(rng, &mut [1.0; 4], &mut [0.0; 2]),
        Err(Error::Singular { column: 1, .. })
    );
}

/// A linear regression and a separate normal mean, with a common unknown variance.
struct LinearModel;

const DOSES: [f64; 4] = [0.0, 1.0, 2.0, 4.0];

impl Model for LinearModel {
    type State = ([f64; 2], f64, f64);
    type Data = ([f64; 4], f64);

    fn prior(&self, rng: &mut Stream) -> Self::State {
        let [intercept, slope, mean] = [(); 3].map(|()| rng.sample::<f64, _>(StandardNormal));
        (
            [intercept, slope],
            1.0 + 2.0 * mean,
            1.0 / rng.sample(rand_distr::Gamma::new(3.0, 0.5).unwrap()),
        )
    }

    fn simulate(
        &self,
        ([intercept, slope], mean, variance): &Self::State,
        rng: &mut Stream,
    ) -> Self::Data {
        let mut add_noise =
            |expected: f64| expected + variance.sqrt() * rng.sample::<f64, _>(StandardNormal);
        (
            DOSES.map(|dose| add_noise(intercept + slope * dose)),
            add_noise(*mean),
        )
    }

    fn step(
        &mut self,
        (coefficients, mean, variance): &mut Self::State,
        (responses, observation): &Self::Data,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let mut precision = [
            4.0 / *variance + 1.0,
            0.0,
            7.0 / *variance,
            21.0 / *variance + 1.0,
        ];
        *coefficients = [
            responses.iter().sum::<f64>(),
            circ_dist::vector::dot(responses, &DOSES),
        ]
        .map(|sum| sum / *variance);
        gibbs::regression(rng, &mut precision, coefficients)?;
        *mean = gibbs::normal_mean(
            rng,
            gibbs::Normal {
                mean: 1.0,
                variance: 4.0,
            },
            1.0,
            *observation,
            *variance,
        )?;
        let sum_of_squares: f64 = responses
            .iter()
            .zip(DOSES)
            .map(|(y, dose)| (y - coefficients[0] - coefficients[1] * dose).powi(2))
            .sum();
        *variance = gibbs::variance(
            rng,
            gibbs::Gamma {
                shape: 3.0,
                rate: 2.0,
            },
            5.0,
            sum_of_squares + (observation - *mean).powi(2),
        )?;
        Ok(())
    }

    fn statistics(
        &self,
        ([intercept, slope], mean, variance): &Self::State,
        (responses, _): &Self::Data,
    ) -> Statistics {
        vec![
            ("intercept", *intercept),
            ("slope", *slope),
            ("mean", *mean),
            ("variance", *variance),
            ("residual", responses[3] - intercept - 4.0 * slope),
        ]
    }
}

#[test]
fn conjugate_normal_updates_pass_geweke_test() {
    Geweke::default()
        .run(&mut LinearModel)
        .unwrap()
        .assert_passes();
}

#[test]
fn dirichlet_von_mises_and_categorical_draws_match_exact_distributions() {
    let rng = &mut stream(1, 0);
    let mut assert_matches_quadrature = |exact: Quadrature, draw: &dyn Fn(&mut Stream) -> f64| {
        let draws: Vec<f64> = (0..20_000).map(|_| draw(rng)).collect();
        goodness_of_fit(&draws, |x| exact.cdf(x)).assert_passes();
    };
    assert_matches_quadrature(
        Quadrature::new(0.0, 1.0, |p| 2.5 * p.ln() + 0.9 * (1.0 - p).ln()).unwrap(),
        &|rng| {
            let mut probabilities = [0.0; 3];
            gibbs::dirichlet(rng, &[0.5, 0.4, 0.5], &[3.0, 0.0, 1.0], &mut probabilities).unwrap();
            probabilities[0]
        },
    );
    let (angles, prior) = ([0.3, 2.0, -3.0], VonMises::new(-1.0, 2.0).unwrap());
    let ln_likelihood = |mean: f64, kappa: f64| {
        angles
            .iter()
            .map(|&angle| VonMises::new(mean, kappa).unwrap().ln_pdf(angle))
            .sum::<f64>()
    };
    assert_matches_quadrature(
        Quadrature::new(-PI, PI, |mean| {
            prior.ln_pdf(mean) + ln_likelihood(mean, 1.5)
        })
        .unwrap(),
        &|rng| gibbs::von_mises_mean(rng, prior, &Resultant::from_angles(&angles), 1.5).unwrap(),
    );
    assert_matches_quadrature(
        Quadrature::new(0.0, 30.0, |kappa| {
            kappa.ln() - kappa + ln_likelihood(2.0, kappa)
        })
        .unwrap(),
        &|rng| {
            gibbs::von_mises_concentration(
                rng,
                gibbs::Gamma {
                    shape: 2.0,
                    rate: 1.0,
                },
                &Resultant::from_angles(&angles),
                2.0,
            )
            .unwrap()
        },
    );
    let (weights, mut counts) = ([1.0, 0.0, 5.0, 0.2], [0; 4]);
    (0..20_000).for_each(|_| {
        counts[gibbs::categorical(rng, &weights.map(|weight: f64| weight.ln() - 900.0)).unwrap()] +=
            1
    });
    chi_square(&counts, &weights).assert_passes();
}

proptest! {
    #![proptest_config(strategies::seeded(1))]

    #[test]
    fn slice_steps_stay_in_the_support(target in strategies::truncated_normal(), width in strategies::magnitude(-6.0, 6.0), mut rng in strategies::stream()) {
        let (start, ln_density) = (rng.sample(target), |x| target.ln_pdf(x));
        for step in [slice::stepping_out(&mut rng, start, width, ln_density), slice::doubling(&mut rng, start, width, ln_density)] {
            prop_assert!(ln_density(step.unwrap()).is_finite());
        }
    }

    #[test]
    fn dirichlet_draws_are_positive_and_sum_to_one(weight in strategies::magnitude(-8.0, 8.0), mut rng in strategies::stream()) {
        let mut probabilities = [0.0; 3];
        gibbs::dirichlet(&mut rng, &[weight; 3], &[0.0; 3], &mut probabilities).unwrap();
        prop_assert!(probabilities.iter().all(|probability| *probability > 0.0) && (probabilities.iter().sum::<f64>() - 1.0).abs() < 1e-12);
    }
}
