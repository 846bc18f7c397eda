//! Conversion of a whitened bivariate effect to a cosinor's amplitude and phase.

use circ_dist::normal;
use circ_mcmc::Interval;

use super::effect_posterior::BivariateEffect;
use crate::Cosinor;

impl Cosinor {
    /// The posterior amplitude, and the phase of the peak in radians, unwrapped around its
    /// estimate. `effect` is this gene's [posterior](crate::Evidence::estimate_bivariate_effects),
    /// and `sigma` is its moderated residual standard deviation.
    pub fn estimates(&self, effect: &BivariateEffect, sigma: f64) -> (Interval, Interval) {
        // The covariance in coordinates that are rotated to put the estimate on the first axis.
        let [cos_cos, cos_sin, sin_sin] = self.covariance;
        let (sin, cos) = self.coefficients[1].atan2(self.coefficients[0]).sin_cos();
        let sqrt_determinant = (cos_cos * sin_sin - cos_sin * cos_sin).sqrt();
        let tangential_variance =
            cos_cos * sin * sin - 2.0 * cos_sin * cos * sin + sin_sin * cos * cos;
        let cross_covariance = (sin_sin - cos_cos) * cos * sin + cos_sin * (cos * cos - sin * sin);
        // Its triangular factor maps a whitened unit vector to (radial, tangential) coefficients.
        let unwhiten = |sin: f64, cos: f64| {
            [
                sqrt_determinant * cos + cross_covariance * sin,
                tangential_variance * sin,
            ]
            .map(|component| component / tangential_variance.sqrt())
        };
        let unwhiten_both_sides = |angle: f64| {
            let (sin, cos) = angle.sin_cos();
            [unwhiten(-sin, cos), unwhiten(sin, cos)]
        };
        let estimate = self.peak_radians();
        let [lower, upper] = unwhiten_both_sides(effect.half_angle)
            .map(|[radial, tangential]| estimate + tangential.atan2(radial));
        let peak = Interval {
            estimate,
            lower,
            upper,
        };

        // With uneven times the standard error depends on the direction. Its variation over one
        // standard deviation of the direction is added in quadrature on the log scale.
        let [lower_variance, upper_variance] =
            unwhiten_both_sides(effect.half_angle / normal::QUANTILE_975)
                .map(|[radial, tangential]| radial * radial + tangential * tangential);
        let ln_half_width = normal::QUANTILE_975 * (lower_variance / upper_variance).ln() / 4.0;
        let median = effect.norm.estimate;
        let widen_ratio = |limit: f64| (limit / median).ln().hypot(ln_half_width).exp();
        let norm = Interval {
            estimate: median,
            lower: median / widen_ratio(effect.norm.lower),
            upper: median * widen_ratio(effect.norm.upper),
        };
        let standard_error = sigma * (lower_variance.sqrt() * upper_variance.sqrt()).sqrt();
        (norm.map(|norm| norm * standard_error), peak)
    }
}
