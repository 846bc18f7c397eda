//! Recovery of the variance prior, and robustness to outliers.

use approx::assert_relative_eq;
use circ_cosinor::{Residual, moderate};
use circ_mcmc::stream;
use rand::RngExt;

use crate::sample_chi_square;

/// Variances from a prior with 8 degrees of freedom, each estimated with 6.
fn simulate_residuals(prior_scale: impl Fn(f64) -> f64) -> Vec<Residual> {
    let mut rng = stream(1, 0);
    let simulate_gene = |_| {
        let mean = rng.random_range(0.0..10.0);
        let variance = 8.0 * prior_scale(mean) / sample_chi_square(&mut rng, 8.0);
        Residual {
            rss: variance * sample_chi_square(&mut rng, 6.0),
            df: 6.0,
            mean,
        }
    };
    (0..40_000).map(simulate_gene).collect()
}

/// The Monte Carlo standard errors are 0.9% for `df` and at most 1.8% for `scale`.
#[test]
fn prior_is_recovered_with_and_without_a_trend() {
    for slope in [0.0, 0.3] {
        let prior_scale = |mean: f64| 2.0 * (-slope * mean).exp();
        let genes = simulate_residuals(prior_scale);
        for (gene, variance) in genes.iter().zip(moderate(&genes)).take(50) {
            assert_relative_eq!(variance.df, 14.0, max_relative = 0.04);
            assert_relative_eq!(
                variance.scale,
                (gene.rss + 8.0 * prior_scale(gene.mean)) / 14.0,
                max_relative = 0.08
            );
        }
    }
}

#[test]
fn outlier_variance_is_not_moderated_and_does_not_bias_the_prior() {
    let mut genes = simulate_residuals(|_| 1.0);
    genes.truncate(2_000);
    let before = moderate(&genes)[0];
    genes.extend([6e40, 1e-60, f64::NAN].map(|rss| Residual {
        rss,
        df: 6.0,
        mean: 5.0,
    }));
    let after = moderate(&genes);
    assert_relative_eq!(after[0].df, before.df, max_relative = 0.05);
    assert_relative_eq!(after[2_000].scale, 1e40);
    assert!(after[2_002].scale.is_nan());
}

#[test]
fn single_gene_is_not_moderated() {
    let variance = moderate(&[Residual {
        rss: 6.0,
        df: 3.0,
        mean: 0.0,
    }])[0];
    assert_eq!((variance.scale, variance.df), (2.0, 3.0));
    assert!(moderate(&[]).is_empty());
}
