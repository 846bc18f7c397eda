//! Log-space sums against direct sums, and at non-finite arguments.

use circ_dist::log_space::{exp_shifted_in_place, log_add_exp, log_sum_exp};
use circ_mcmc::testing::strategies;
use proptest::collection::vec;
use proptest::prelude::{prop_assert, proptest};

const INF: f64 = f64::INFINITY;

proptest! {
    #![proptest_config(strategies::seeded(1))]

    #[test]
    fn sums_match_direct_sums_at_any_shift(terms in vec(1e-6..1e6f64, 1..40), shift in -1e4..1e4f64) {
        let expected = terms.iter().sum::<f64>().ln() + shift;
        let mut ln_terms: Vec<f64> = terms.iter().map(|term| term.ln() + shift).collect();
        prop_assert!((log_sum_exp(ln_terms.iter().copied()) - expected).abs() < 1e-10);
        prop_assert!((ln_terms.iter().copied().fold(-INF, log_add_exp) - expected).abs() < 1e-10);
        let ln_max = exp_shifted_in_place(&mut ln_terms);
        let max_term = terms.iter().copied().fold(0.0, f64::max);
        prop_assert!((ln_max - max_term.ln() - shift).abs() < 1e-10);
        for (weight, term) in ln_terms.iter().zip(&terms) {
            prop_assert!((weight * max_term / term - 1.0).abs() < 1e-10);
        }
    }
}

#[test]
fn infinite_terms_give_the_limit() {
    for (a, b, expected) in [
        (-INF, -INF, -INF),
        (-INF, 2.0, 2.0),
        (INF, 2.0, INF),
        (INF, -INF, INF),
        (INF, INF, INF),
    ] {
        assert_eq!(
            [log_add_exp(a, b), log_add_exp(b, a), log_sum_exp([a, b])],
            [expected; 3]
        );
    }
    assert_eq!(log_sum_exp([]), -INF);
    let mut weights = [-INF; 2];
    assert_eq!(
        (exp_shifted_in_place(&mut weights), weights),
        (-INF, [0.0; 2])
    );
}

#[test]
fn nan_is_propagated() {
    for other in [-INF, 0.0, INF, f64::NAN] {
        assert!(log_add_exp(other, f64::NAN).is_nan() && log_add_exp(f64::NAN, other).is_nan());
        assert!(log_sum_exp([other, f64::NAN]).is_nan());
        let mut weights = [other, f64::NAN];
        exp_shifted_in_place(&mut weights);
        assert!(weights[1].is_nan());
    }
}

#[test]
fn softplus_keeps_relative_precision() {
    assert!((log_add_exp(0.0, -100.0) / (-100.0f64).exp() - 1.0).abs() < 1e-15);
}
