//! Arbitrary parameters of a truncated normal distribution must be rejected, or give
//! draws, quantiles and a mean within the bounds, and no NaN.
#![no_main]

use rand::RngExt;

libfuzzer_sys::fuzz_target!(|input: ([f64; 5], u64)| {
    let ([location, scale, lower, upper, x], seed) = input;
    let Ok(distribution) = circ_dist::TruncatedNormal::new(location, scale, lower, upper) else {
        return;
    };
    let mut rng = circ_mcmc::stream(seed, 0);
    let bounded_values = [
        rng.sample(distribution),
        distribution.quantile(rng.random()),
        distribution.mean(),
    ];
    assert!(
        bounded_values
            .iter()
            .all(|value| (lower..=upper).contains(value)),
        "expected values in [{lower}, {upper}], found {bounded_values:?}"
    );
    assert!(distribution.variance() >= 0.0 && !distribution.entropy().is_nan());
    if !x.is_nan() {
        assert!(!distribution.ln_pdf(x).is_nan() && (0.0..=1.0).contains(&distribution.cdf(x)));
    }
});
