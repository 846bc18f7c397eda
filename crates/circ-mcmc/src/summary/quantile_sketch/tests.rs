//! The sketches against the exact quantiles of the same draws.

use circ_dist::circular::difference;
use circ_dist::vector::Lanes;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::histogram::{CircularHistogram, LinearHistogram};
use crate::rng::{Stream, stream};
use crate::summary::interval::Interval;
use crate::summary::online::{Running, RunningAngle};

const DRAW_COUNT: usize = 8_000;

/// The Monte Carlo standard error of the probability below a 2.5% sample quantile is 0.0017 at
/// this number of draws. A sketch may be off by about as much.
const PROBABILITY_TOLERANCE: f64 = 0.002;

#[derive(Clone, Copy)]
struct Draw {
    value: f64,
    weight: f64,
}

fn sample_normal(rng: &mut Stream) -> f64 {
    rng.sample(StandardNormal)
}

/// Draws whose weights are random and so small that single precision would flush them to 0.
fn sample_weighted_draws(
    rng: &mut Stream,
    mut sample: impl FnMut(&mut Stream) -> f64,
) -> Vec<Draw> {
    (0..DRAW_COUNT)
        .map(|_| Draw {
            value: sample(rng),
            weight: 1e-130 * rng.random_range(0.1..1.0),
        })
        .collect()
}

fn compute_exact_quantile(draws: &[Draw], probability: f64) -> f64 {
    let mut sorted = draws.to_vec();
    sorted.sort_by(|first, second| first.value.total_cmp(&second.value));
    let mut remaining = probability * draws.iter().map(|draw| draw.weight).sum::<f64>();
    let quantile = sorted.iter().find(|draw| {
        remaining -= draw.weight;
        remaining <= 0.0
    });
    quantile.unwrap().value
}

/// Asserts that each bound is within `tolerance` of an exact quantile whose probability is within
/// [`PROBABILITY_TOLERANCE`] of the nominal one. An interval is extended to contain its estimate.
#[track_caller]
fn assert_bounds_close(actual: Interval, draws: &[Draw], tolerance: f64) {
    let compute_range = |probability: f64| {
        [-PROBABILITY_TOLERANCE, PROBABILITY_TOLERANCE]
            .map(|offset| compute_exact_quantile(draws, probability + offset))
    };
    let lower = compute_range(0.025).map(|bound| bound.min(actual.estimate));
    let upper = compute_range(0.975).map(|bound| bound.max(actual.estimate));
    for (bound, [min, max]) in [(actual.lower, lower), (actual.upper, upper)] {
        assert!(
            (min - tolerance..=max + tolerance).contains(&bound),
            "expected bounds in {lower:?} and {upper:?}, found {actual:?}"
        );
    }
}

/// Summarises `draws` as two chains, and merges them.
fn compute_running_interval(draws: &[Draw]) -> Interval {
    let mut merged = Running::new();
    for chain in draws.chunks(DRAW_COUNT / 2) {
        let mut summary = Running::new();
        chain
            .iter()
            .for_each(|draw| summary.add_weighted(draw.value, draw.weight));
        merged.merge(&summary);
    }
    merged.interval()
}

/// As [`compute_running_interval`] for the angles `centre` + `draws`, with `centre` subtracted again.
fn compute_running_angle_interval(draws: &[Draw], centre: f64) -> Interval {
    let mut merged = RunningAngle::new();
    for chain in draws.chunks(DRAW_COUNT / 2) {
        let mut summary = RunningAngle::new();
        chain
            .iter()
            .for_each(|draw| summary.add_weighted(centre + draw.value, draw.weight));
        merged.merge(&summary);
    }
    merged.interval().map(|angle| difference(angle, centre))
}

#[test]
fn centroids_match_exact_quantiles_of_smooth_distributions() {
    let rng = &mut stream(1, 0);
    let normal = sample_weighted_draws(rng, sample_normal);
    let mut ascending = normal.clone();
    ascending.sort_by(|first, second| first.value.total_cmp(&second.value));
    let exponential = sample_weighted_draws(rng, |rng| rng.sample(Exp1));
    for draws in [&normal, &ascending, &exponential] {
        assert_bounds_close(compute_running_interval(draws), draws, 0.05);
    }
    let angles = sample_weighted_draws(rng, |rng| 0.5 * sample_normal(rng));
    for centre in [0.0, 3.1, -2.5] {
        assert_bounds_close(
            compute_running_angle_interval(&angles, centre),
            &angles,
            0.025,
        );
    }
}

#[test]
fn centroids_match_exact_quantiles_of_spike_and_slab_draws() {
    const SLAB_SD: f64 = 0.2;
    let rng = &mut stream(2, 0);
    for slab_probability in [0.01, 0.02, 0.03, 0.05, 0.5, 0.95, 0.97, 0.98] {
        for (slab_mean, spike_sd) in [(1.0, 0.0), (-1.0, 0.0), (0.0, 0.0), (1.0, 0.002)] {
            // The second indicator is autocorrelated, as in a chain that mixes slowly.
            for refresh_probability in [1.0, 0.02] {
                let mut is_slab = rng.random_bool(slab_probability);
                let draws = sample_weighted_draws(rng, |rng| {
                    if rng.random_bool(refresh_probability) {
                        is_slab = rng.random_bool(slab_probability);
                    }
                    if is_slab {
                        slab_mean + SLAB_SD * sample_normal(rng)
                    } else {
                        spike_sd * sample_normal(rng)
                    }
                });
                // Interpolation across the gap would be in error by up to four slab deviations.
                let tolerance = 0.3 * SLAB_SD;
                assert_bounds_close(compute_running_interval(&draws), &draws, tolerance);
                assert_bounds_close(
                    compute_running_angle_interval(&draws, 3.0),
                    &draws,
                    tolerance,
                );
            }
        }
    }
}

#[test]
fn bound_at_a_point_mass_is_exact() {
    let rng = &mut stream(3, 0);
    for spike in [0.0, 0.1] {
        let draws = sample_weighted_draws(rng, |rng| {
            if rng.random_bool(0.3) {
                spike
            } else {
                6.0 + sample_normal(rng)
            }
        });
        assert_eq!(compute_running_interval(&draws).lower, spike);
    }
}

#[test]
fn centroids_are_robust_to_outliers() {
    let mut draws = sample_weighted_draws(&mut stream(4, 0), sample_normal);
    (draws[0].value, draws[DRAW_COUNT / 3].value) = (1e150, 1e100);
    // The outliers dominate the mean, so only the lower bound is a quantile.
    assert_bounds_close(compute_running_interval(&draws), &draws, 0.05);
}

#[test]
fn non_finite_draw_gives_an_undefined_interval() {
    for value in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
        let mut draws = sample_weighted_draws(&mut stream(5, 0), sample_normal);
        draws[10].value = value;
        for interval in [
            compute_running_interval(&draws),
            compute_running_angle_interval(&draws, 0.0),
        ] {
            assert!(
                interval.estimate.is_nan() && interval.lower.is_nan(),
                "{interval:?}"
            );
        }
    }
}

/// For each lane, the error of the histogram's centre in standard deviations, and its scale over
/// the recommended one.
const CENTRE_ERRORS: [f64; 5] = [0.0, 1.0, -1.0, 1.0, -1.0];
const SCALE_RATIOS: [f64; 5] = [1.0, 0.5, 0.5, 2.0, 2.0];

#[test]
fn linear_histogram_matches_exact_quantiles() {
    let rng = &mut stream(6, 0);
    let normal = sample_weighted_draws(rng, |rng| 1.0 + sample_normal(rng));
    let exponential = sample_weighted_draws(rng, |rng| rng.sample(Exp1));
    // Both distributions have mean 1 and standard deviation 1.
    for (draws, lower_bound) in [(normal, f64::NEG_INFINITY), (exponential, 0.0)] {
        let mut histogram =
            LinearHistogram::new(Lanes(CENTRE_ERRORS) + 1.0, Lanes(SCALE_RATIOS) * 2.0);
        for draw in &draws {
            histogram.add_draws(&Lanes::splat(draw.value), &Lanes::splat(draw.weight));
        }
        let mean = compute_running_interval(&draws).estimate;
        for lane in 0..CENTRE_ERRORS.len() {
            let interval = histogram.compute_interval(lane, lower_bound);
            assert!((interval.estimate - mean).abs() < 1e-12);
            assert_bounds_close(interval, &draws, 0.1);
        }
    }
}

#[test]
fn circular_histogram_matches_exact_quantiles() {
    let rng = &mut stream(7, 0);
    for (mean, sd) in [(3.1, 0.01), (-3.0, 0.3), (0.5, 0.8)] {
        let draws = sample_weighted_draws(rng, |rng| sd * sample_normal(rng));
        let centre = Lanes(CENTRE_ERRORS) * sd + mean;
        let mut histogram = CircularHistogram::new(
            centre.map(f64::cos),
            centre.map(f64::sin),
            Lanes(SCALE_RATIOS) * sd,
        );
        for draw in &draws {
            let (sin, cos) = (mean + draw.value).sin_cos();
            histogram.add_draws(
                &Lanes::splat(cos),
                &Lanes::splat(sin),
                &Lanes::splat(draw.weight),
            );
        }
        for lane in 0..CENTRE_ERRORS.len() {
            let interval = histogram
                .compute_interval(lane)
                .map(|angle| difference(angle, mean));
            assert_bounds_close(interval, &draws, 0.1 * sd);
        }
    }
}

#[test]
fn empty_sketches_give_undefined_intervals() {
    let (zero, one) = (Lanes([0.0]), Lanes([1.0]));
    for interval in [
        Running::new().interval(),
        RunningAngle::new().interval(),
        LinearHistogram::new(zero, one).compute_interval(0, 0.0),
        CircularHistogram::new(one, zero, one).compute_interval(0),
    ] {
        assert!(
            interval.estimate.is_nan() && interval.lower.is_nan(),
            "{interval:?}"
        );
    }
}
