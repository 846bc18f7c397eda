//! The sample median and histogram quantiles.

use circ_dist::empirical::{histogram_quantile, median};
use circ_mcmc::testing::strategies;
use proptest::collection::vec;
use proptest::prelude::{Strategy, prop_assert, prop_assert_eq, proptest};

proptest! {
    #![proptest_config(strategies::seeded(1))]

    #[test]
    fn median_matches_sorting(mut values in vec((-20..20).prop_map(f64::from), 1..60)) {
        let actual = median(&mut values);
        values.sort_by(f64::total_cmp);
        prop_assert_eq!(actual, 0.5 * (values[(values.len() - 1) / 2] + values[values.len() / 2]));
    }

    #[test]
    fn histogram_quantile_inverts_the_cdf(masses in vec(1e-3..5.0f64, 1..40), probability in 0.0..=1.0f64) {
        let edge = |index: usize| (index * index) as f64 - 3.0;
        let quantile = histogram_quantile(&masses, edge, probability);
        let fraction_below = |bin: usize| ((quantile - edge(bin)) / (edge(bin + 1) - edge(bin))).clamp(0.0, 1.0);
        let mass_below: f64 = masses.iter().enumerate().map(|(bin, mass)| mass * fraction_below(bin)).sum();
        prop_assert!((mass_below / masses.iter().sum::<f64>() - probability).abs() < 1e-12);
    }
}

#[test]
fn median_handles_extreme_and_missing_values() {
    assert_eq!(median(&mut [f64::MAX; 2]), f64::MAX);
    assert_eq!(median(&mut [f64::INFINITY, 1.0, 2.0]), 2.0);
    assert!(median(&mut []).is_nan());
    assert!(median(&mut [1.0, f64::NAN, 2.0]).is_nan());
}

#[test]
fn histogram_quantile_skips_empty_bins() {
    let quantile = |probability| {
        histogram_quantile(
            &[0.0, 1.0, 0.0, 1.0, 0.0],
            |index| index as f64,
            probability,
        )
    };
    assert_eq!([0.0, 0.25, 0.5, 1.0].map(quantile), [1.0, 1.5, 3.0, 4.0]);
}

#[test]
fn histogram_quantile_is_nan_for_invalid_arguments() {
    for masses in [&[][..], &[0.0], &[1.0, f64::NAN], &[f64::INFINITY]] {
        assert!(histogram_quantile(masses, |index| index as f64, 0.5).is_nan());
    }
    for probability in [-0.1, 1.1, f64::NAN] {
        assert!(histogram_quantile(&[1.0], |index| index as f64, probability).is_nan());
    }
}
