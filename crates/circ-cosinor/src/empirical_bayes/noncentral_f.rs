//! The Bayes factor of an effect with a fixed norm and a uniform direction, which is the
//! ratio of the noncentral to the central F density.

use special::Gamma;

use super::statistic::Statistic;

/// The series is truncated at terms below this fraction of its largest term.
const SERIES_TOLERANCE: f64 = 1e-13;

/// ln[exp(−z²/2) ₁F₁((ν + k)/2; k/2; z² x / 2)] with x = T² / (T² + ν), where z is `norm`,
/// k is `dimension`, and the statistic T has ν degrees of freedom.
pub(super) fn compute_ln_bayes_factor(dimension: usize, norm: f64, statistic: Statistic) -> f64 {
    let half_dimension = dimension.max(1) as f64 / 2.0;
    let x = statistic.length.powi(2) / (statistic.length.powi(2) + statistic.df);
    let half_noncentrality = norm * norm / 2.0;
    ln_kummer(
        statistic.df / 2.0 + half_dimension,
        half_dimension,
        half_noncentrality * x,
    ) - half_noncentrality
}

/// ln ₁F₁(a; b; x) for a ≥ b > 0 and x ≥ 0. The series is summed in both directions from its
/// largest term, which avoids overflow.
fn ln_kummer(a: f64, b: f64, x: f64) -> f64 {
    if x == 0.0 {
        return 0.0;
    }
    let term_ratio = |n: f64| (a + n) * x / ((b + n) * (n + 1.0));
    // The largest term is at the positive root of term_ratio(n) = 1, a quadratic in n.
    let vertex = (x - b - 1.0) / 2.0;
    let peak_index = (vertex + (vertex * vertex + a * x - b).max(0.0).sqrt())
        .max(0.0)
        .ceil();
    // The ratio decreases with n, so the terms decay at least geometrically in both directions
    // and the loops terminate.
    let (mut sum, mut term, mut n) = (1.0, 1.0, peak_index);
    while term > SERIES_TOLERANCE {
        term *= term_ratio(n);
        (sum, n) = (sum + term, n + 1.0);
    }
    (term, n) = (1.0, peak_index);
    while term > SERIES_TOLERANCE && n > 0.0 {
        n -= 1.0;
        term /= term_ratio(n);
        sum += term;
    }
    let ln_pochhammer =
        |start: f64| Gamma::ln_gamma(start + peak_index).0 - Gamma::ln_gamma(start).0;
    ln_pochhammer(a) - ln_pochhammer(b) - ln_pochhammer(1.0) + peak_index * x.ln() + sum.ln()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From mpmath's `hyp1f1` at 50 digits.
    #[test]
    fn ln_kummer_matches_high_precision_values() {
        let cases = [
            (1.0, 0.5, 0.001, 0.0019993338661972652),
            (1.5, 1.0, 0.9, 1.2407642227049087),
            (14.5, 1.0, 3.0, 12.37453633967971),
            (14.0, 0.5, 800.0, 868.4784266909486),
            (10000.0, 1.0, 0.02, 25.707988110196133),
            (10000.0, 5.0, 1500.0, 8507.872745766239),
            (6.0, 5.0, 2.0, 2.336472236621213),
            (2.0, 1.0, 5000.0, 5008.517393171419),
        ];
        for (a, b, x, expected) in cases {
            approx::assert_relative_eq!(ln_kummer(a, b, x), expected, max_relative = 1e-10);
        }
    }
}
