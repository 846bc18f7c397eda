//! Property tests over the whole range of the parameters.

use std::f64::consts::{PI, TAU};

use circ_dist::{bessel, circular, normal, vector};
use circ_mcmc::testing::strategies::{self, angle, concentration, magnitude, probability, stream};
use proptest::collection::vec;
use proptest::prelude::{prop_assert, proptest};
use rand::RngExt;

fn is_close(actual: f64, expected: f64, tolerance: f64) -> bool {
    (actual - expected).abs() <= tolerance * expected.abs() + 1e-320
}

proptest! {
    #![proptest_config(strategies::seeded(1))]

    #[test]
    fn von_mises_tail_probabilities_sum_to_one(distribution in strategies::von_mises(), mut rng in stream()) {
        let angle = rng.sample(distribution);
        prop_assert!(angle > -PI && angle <= PI);
        prop_assert!(is_close(distribution.cdf(angle) + distribution.sf(angle), 1.0, 1e-7));
        prop_assert!(is_close(distribution.pdf(angle), distribution.ln_pdf(angle).exp(), 1e-12));
    }

    #[test]
    fn von_mises_quantiles_bracket_the_probability(distribution in strategies::von_mises(), p in probability()) {
        let angle = distribution.quantile(p);
        prop_assert!(distribution.cdf(angle - 1e-14) <= p * (1.0 + 1e-7));
        prop_assert!(distribution.cdf(angle + 1e-14) >= p * (1.0 - 1e-7));
    }

    #[test]
    fn truncated_normal_is_consistent(distribution in strategies::truncated_normal(), p in probability(), mut rng in stream()) {
        let (x, support) = (rng.sample(distribution), distribution.lower()..=distribution.upper());
        prop_assert!(support.contains(&x) && support.contains(&distribution.mean()));
        prop_assert!(is_close(distribution.cdf(x) + distribution.sf(x), 1.0, 1e-10));
        prop_assert!(distribution.variance() > 0.0 && distribution.variance() < 1.000_001 * distribution.scale().powi(2));
        let point = distribution.quantile(p);
        prop_assert!(distribution.cdf(point.next_down()) <= p * (1.0 + 1e-10));
        prop_assert!(distribution.cdf(point.next_up()) >= p * (1.0 - 1e-10));
    }

    #[test]
    fn inverse_functions_round_trip(kappa in concentration(), p in probability()) {
        prop_assert!(kappa > 1e6 || is_close(bessel::inverse_ratio(bessel::ratio(kappa)), kappa, 1e-14 * (1.0 + kappa)));
        prop_assert!(is_close(normal::cdf(normal::quantile(p)), p, 1e-12));
    }

    #[test]
    fn vector_functions_match_std(x in -740.0..709.0f64, positive in magnitude(-310.0, 300.0), a in angle(), b in angle()) {
        prop_assert!(is_close(vector::exp(x), x.exp(), 1e-15));
        prop_assert!(is_close(vector::exp_m1(a / 9.0), (a / 9.0).exp_m1(), 2e-15));
        prop_assert!(is_close(vector::ln(positive), positive.ln(), 1e-15));
        prop_assert!(is_close(vector::ln_1p(positive), positive.ln_1p(), 1e-15));
        prop_assert!(is_close(vector::atan2(a, b), a.atan2(b), 1e-15));
        let (sin, cos) = vector::sin_cos(a);
        prop_assert!((sin - a.sin()).abs() < 4e-16 && (cos - a.cos()).abs() < 4e-16);
    }

    #[test]
    fn reductions_match_scalar_loops(values in vec(0.0..1.0f64, 0..200)) {
        prop_assert!(is_close(vector::sum(&values), values.iter().sum(), 1e-13));
        prop_assert!(is_close(vector::dot(&values, &values), vector::sum_by(&values, |x| x * x), 1e-13));
        prop_assert!(vector::max(&values) == values.iter().copied().fold(f64::NEG_INFINITY, f64::max));
    }

    #[test]
    fn wrapping_preserves_direction(a in angle()) {
        prop_assert!(circular::wrap(a) > -PI && circular::wrap(a) <= PI);
        prop_assert!((0.0..TAU).contains(&circular::wrap_positive(a)));
        prop_assert!((circular::wrap(a).sin() - a.sin()).abs() < 1e-12 && (circular::wrap_positive(a).cos() - a.cos()).abs() < 1e-12);
    }

    #[test]
    fn circular_statistics_are_rotation_equivariant(angles in vec(-1.0..1.0f64, 2..40), rotation in angle(), mass in 0.1..1.0f64) {
        let rotated: Vec<f64> = angles.iter().map(|angle| angle + rotation).collect();
        let [before, after] = [&angles, &rotated].map(|angles| circular::mean(angles).unwrap());
        prop_assert!(circular::difference(after, before + rotation).abs() < 1e-10);
        prop_assert!((circular::variance(&angles) - circular::variance(&rotated)).abs() < 1e-10);
        let arc = circular::shortest_arc(&rotated, mass).unwrap();
        prop_assert!(arc.length <= 2.0);
        prop_assert!(rotated.iter().filter(|angle| arc.contains(**angle)).count() as f64 >= mass * angles.len() as f64);
    }
}
