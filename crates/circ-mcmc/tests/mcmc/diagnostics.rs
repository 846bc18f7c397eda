//! Tests of the convergence diagnostics and the online summaries.

use std::f64::consts::PI;

use circ_dist::circular;
use circ_mcmc::testing::strategies::{self, angle, magnitude, stream as any_stream};
use circ_mcmc::{Diagnostics, Interval, Running, RunningAngle, Stream, stream};
use proptest::prelude::{prop_assert, proptest};
use rand::RngExt;
use rand_distr::StandardNormal;

/// Simulates an AR(1) process with autocorrelation 0.6 and standard deviation 0.25.
fn simulate_ar1(length: usize, rng: &mut Stream) -> Vec<f64> {
    let sample_next = |previous: &mut f64, _| {
        *previous = 0.6 * *previous + 0.2 * rng.sample::<f64, _>(StandardNormal);
        Some(*previous)
    };
    (0..length).scan(0.0, sample_next).collect()
}

#[test]
fn diagnostics_match_r_posterior_package() {
    let lines = include_str!("diagnostics.txt").lines();
    assert_eq!(lines.clone().count(), 9);
    for line in lines {
        let numbers: Vec<f64> = line
            .split_whitespace()
            .map(|field| field.parse().unwrap())
            .collect();
        let (header, draws) = numbers.split_at(5);
        let diagnostics = Diagnostics::of(
            &draws
                .chunks(draws.len() / header[0] as usize)
                .collect::<Vec<_>>(),
        );
        for (value, expected) in [
            diagnostics.r_hat,
            diagnostics.ess_bulk,
            diagnostics.ess_tail,
            diagnostics.mcse_mean,
        ]
        .iter()
        .zip(&header[1..])
        {
            assert!(
                (value.unwrap() / expected - 1.0).abs() < 1e-6,
                "{diagnostics:?} {header:?}"
            );
        }
    }
}

#[test]
fn angle_diagnostics_are_invariant_to_rotation() {
    let chains = [0, 1].map(|index| simulate_ar1(500, &mut stream(1, index)));
    let rotated = chains.clone().map(|chain| {
        chain
            .into_iter()
            .map(|x| circular::wrap(x + PI))
            .collect::<Vec<_>>()
    });
    let [at_zero, at_pi] = [&chains, &rotated].map(|chains| Diagnostics::of_angles(chains));
    assert!((at_zero.ess_bulk.unwrap() / at_pi.ess_bulk.unwrap() - 1.0).abs() < 1e-9);
    assert!((at_zero.mcse_mean.unwrap() / at_pi.mcse_mean.unwrap() - 1.0).abs() < 1e-9);
}

#[test]
fn short_constant_or_nan_chains_have_undefined_diagnostics() {
    for chain in [
        vec![],
        vec![1.0, 2.0, 3.0],
        vec![2.0; 100],
        vec![f64::NAN; 100],
    ] {
        assert_eq!(Diagnostics::of(&[&chain]), Diagnostics::default());
        assert_eq!(Diagnostics::of_angles(&[&chain]).r_hat, None);
    }
    assert!(Diagnostics::of(&[[1.0; 50], [2.0; 50]]).r_hat.unwrap() > 100.0);
}

proptest! {
    #![proptest_config(strategies::seeded(1))]

    #[test]
    fn online_summaries_match_stored_draws(scale in magnitude(-30.0, 30.0), centre in angle(), mut rng in any_stream()) {
        let draws = simulate_ar1(4_000, &mut rng);
        let (mut real_summary, mut angle_summary) = ([Running::new(), Running::new()], RunningAngle::new());
        for (index, draw) in draws.iter().enumerate() {
            real_summary[index / 2_000].add(scale * (centre + draw));
            angle_summary.add(centre + draw);
        }
        let [mut real_summary, second] = real_summary;
        real_summary.merge(&second);
        let exact = Interval::from_draws(&draws);
        for interval in [real_summary.interval().map(|x| x / scale - centre), angle_summary.interval().map(|x| circular::difference(x, centre))] {
            prop_assert!((interval.estimate - exact.estimate).abs() < 2e-3);
            prop_assert!((interval.lower - exact.lower).abs() < 0.02 && (interval.upper - exact.upper).abs() < 0.02);
        }
    }

    #[test]
    fn diagnostics_are_invariant_to_location_and_scale(scale in magnitude(-100.0, 100.0), mut rng in any_stream()) {
        let chains = [(); 2].map(|()| simulate_ar1(60, &mut rng));
        let transformed = chains.clone().map(|chain| chain.into_iter().map(|x| scale * (x + 3.0)).collect::<Vec<_>>());
        let [original, transformed] = [chains, transformed].map(|chains| Diagnostics::of(&chains));
        prop_assert!(original.ess_bulk == transformed.ess_bulk);
        prop_assert!((transformed.mcse_mean.unwrap() / scale / original.mcse_mean.unwrap() - 1.0).abs() < 1e-9);
    }
}
