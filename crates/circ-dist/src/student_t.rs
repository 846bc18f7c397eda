//! The 0.975 quantile of Student's t distribution.
//!
//! With ν degrees of freedom, P(|T| > t) = Iₓ(ν/2, ½) at x = ν / (ν + t²), where
//! Iₓ is the regularised incomplete beta function.

use special::{Beta, Gamma};

use crate::coefficients::{STUDENT_T_MIN_DF, STUDENT_T_QUANTILE};
use crate::vector::evaluate_polynomial;

/// P(|T| > t) at the 0.975 quantile.
const TWO_SIDED_TAIL: f64 = 0.05;
/// Below these degrees of freedom x is under 1e-6, so two terms of the series of Iₓ
/// suffice. `inv_inc_beta` has an absolute tolerance, and is inaccurate as x → 0.
const SERIES_MAX_DF: f64 = 0.4;

/// The 0.975 quantile, which is the half-width of a 95% interval in standard errors.
///
/// The relative error is below 1e-11 for any `degrees_of_freedom` > 0, including
/// fractional and infinite values. The quantile overflows to ∞ below about 0.0042
/// degrees of freedom. It is NaN if `degrees_of_freedom` is NaN or not positive.
///
/// ```
/// use circ_dist::student_t::quantile_975;
///
/// assert!((quantile_975(1.0) - 12.706_204_736).abs() < 1e-9);
/// assert!((quantile_975(f64::INFINITY) - 1.959_963_985).abs() < 1e-9);
/// ```
pub fn quantile_975(degrees_of_freedom: f64) -> f64 {
    let half_df = 0.5 * degrees_of_freedom;
    if degrees_of_freedom >= STUDENT_T_MIN_DF {
        // The models call this for every gene, where an iterative inverse would be too slow.
        evaluate_polynomial(degrees_of_freedom.recip(), &STUDENT_T_QUANTILE)
    } else if degrees_of_freedom >= SERIES_MAX_DF {
        // `inv_inc_beta` has no iteration limit, and does not terminate on NaN.
        // A test covers this bounded range of arguments densely.
        let x = TWO_SIDED_TAIL.inv_inc_beta(half_df, 0.5, half_df.ln_beta(0.5));
        (degrees_of_freedom * (1.0 - x) / x).sqrt()
    } else if degrees_of_freedom > 0.0 {
        // With a = ν/2, Iₓ = xᵃ (1 + a x / (2a + 2) + …) / (a B(a, ½)). In logarithms, because x underflows.
        let ln_gamma = |x: f64| Gamma::ln_gamma(x).0;
        let ln_normaliser = ln_gamma(half_df + 1.0) + ln_gamma(0.5) - ln_gamma(half_df + 0.5);
        let ln_leading_x = (TWO_SIDED_TAIL.ln() + ln_normaliser) / half_df;
        let correction = ln_leading_x.exp() * (1.0 - 0.5 / (half_df + 1.0));
        (0.5 * (degrees_of_freedom.ln() - ln_leading_x - correction)).exp()
    } else {
        f64::NAN
    }
}
