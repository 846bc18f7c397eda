//! Gauss-Legendre quadrature.

use crate::coefficients::{GAUSS_NODES, GAUSS_WEIGHTS};

/// The decrease in log density at which integration stops. e⁻⁴⁵ is 3e-20, so
/// the remaining mass is below the rounding error of the integral.
pub(crate) const NEGLIGIBLE_LN_DENSITY_DROP: f64 = 45.0;

/// Subintervals of the composite rule. Empirical: the tests check a relative error of 1e-10.
const PANEL_COUNT: u8 = 4;

/// The integral over [0, `length`] of a smooth function whose logarithm
/// decreases by at most [`NEGLIGIBLE_LN_DENSITY_DROP`].
pub(crate) fn integrate(length: f64, integrand: impl Fn(f64) -> f64) -> f64 {
    let width = length / f64::from(PANEL_COUNT);
    let integrate_panel = |index: u8| {
        gauss_legendre(width * f64::from(index), width)
            .map(|(node, weight)| weight * integrand(node))
            .sum::<f64>()
    };
    // Smallest terms first, to limit the rounding error.
    (0..PANEL_COUNT).rev().map(integrate_panel).sum()
}

/// The (node, weight) pairs of the 16-point rule on [`start`, `start + width`],
/// which is exact for polynomials up to degree 31.
///
/// ```
/// let nodes = circ_dist::quadrature::gauss_legendre(0.0, 2.0);
/// let integral: f64 = nodes.map(|(x, weight)| weight * x.powi(3)).sum();
/// assert!((integral - 4.0).abs() < 1e-14);
/// ```
pub fn gauss_legendre(start: f64, width: f64) -> impl Iterator<Item = (f64, f64)> {
    let nodes = GAUSS_NODES.into_iter().zip(GAUSS_WEIGHTS);
    nodes.map(move |(node, weight)| (start + width * node, width * weight))
}
