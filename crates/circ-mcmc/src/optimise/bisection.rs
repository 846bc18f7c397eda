//! Root finding by bisection.

use super::termination::Termination;

/// The result of [`find_root_by_bisection`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Root {
    /// The estimate of the root.
    pub point: f64,
    /// `Converged`, `NotBracketed` or `NonFinite`.
    pub termination: Termination,
}

/// Finds the root of an increasing `function` in [`lower`, `upper`], to within the absolute
/// `tolerance`.
///
/// If `function` has no root there, the result is the bound nearer to its root, with
/// [`Termination::NotBracketed`]. If a bound is not finite or `function` returns NaN, the result
/// is NaN, with [`Termination::NonFinite`]. A `tolerance` of 0 gives full precision.
///
/// ```
/// use circ_mcmc::optimise::find_root_by_bisection;
///
/// let root = find_root_by_bisection(0.0, 2.0, 1e-12, |x| x * x - 2.0);
/// assert!(root.termination.is_converged() && (root.point - 2f64.sqrt()).abs() < 1e-12);
/// ```
pub fn find_root_by_bisection(
    mut lower: f64,
    mut upper: f64,
    tolerance: f64,
    mut function: impl FnMut(f64) -> f64,
) -> Root {
    let build_root = |point, termination| Root { point, termination };
    let (lower_value, upper_value) = (function(lower), function(upper));
    if !(lower.is_finite() && upper.is_finite()) || lower_value.is_nan() || upper_value.is_nan() {
        return build_root(f64::NAN, Termination::NonFinite);
    }
    if lower_value > 0.0 {
        return build_root(lower, Termination::NotBracketed);
    }
    if upper_value < 0.0 {
        return build_root(upper, Termination::NotBracketed);
    }
    // No iteration limit is needed: about 2,100 halvings reduce any finite bracket to adjacent
    // floats.
    loop {
        let midpoint = lower.midpoint(upper);
        if upper - lower <= tolerance || midpoint <= lower || midpoint >= upper {
            return build_root(midpoint, Termination::Converged);
        }
        let value = function(midpoint);
        if value.is_nan() {
            return build_root(f64::NAN, Termination::NonFinite);
        }
        if value < 0.0 {
            lower = midpoint;
        } else {
            upper = midpoint;
        }
    }
}
