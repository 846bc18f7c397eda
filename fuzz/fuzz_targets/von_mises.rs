//! Arbitrary parameters of a von Mises distribution must be rejected, or give finite
//! draws, quantiles and entropy, and no NaN.
#![no_main]

use rand::RngExt;

libfuzzer_sys::fuzz_target!(|input: ([f64; 3], u64)| {
    let ([mean, concentration, x], seed) = input;
    let Ok(distribution) = circ_dist::VonMises::new(mean, concentration) else {
        return;
    };
    let (mut rng, mut draws) = (circ_mcmc::stream(seed, 0), [0.0; 70]);
    distribution.fill(&mut rng, &mut draws);
    assert!(
        draws
            .into_iter()
            .chain([
                rng.sample(distribution),
                distribution.quantile(rng.random()),
                distribution.entropy()
            ])
            .all(f64::is_finite)
    );
    if x.is_finite() {
        assert!(!distribution.ln_pdf(x).is_nan() && (0.0..=1.0).contains(&distribution.cdf(x)));
    }
});
