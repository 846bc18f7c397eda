//! The truncated normal density, tail probabilities, quantiles and moments.
//!
//! Distances are measured from the mode in units of the scale, and masses are
//! relative to the density at the mode, which avoids the cancellation in Φ(b) − Φ(a).

use super::TruncatedNormal;
use crate::normal::mills_ratio;
use crate::numeric::double_double::DoubleDouble;
use crate::numeric::inverse_cdf::{ContinuousCdf, invert_cdf};
use crate::numeric::quadrature::{NEGLIGIBLE_LN_DENSITY_DROP, integrate};

/// Below this decrease in log density the difference of Mills ratios cancels, so quadrature is used.
const QUADRATURE_LN_DROP: f64 = 1.0;
/// Above this decrease in log density, the density is treated as having underflowed.
const DENSITY_UNDERFLOW_LN_DROP: f64 = 1500.0;

/// ln φ(`start`) − ln φ(`start` + `offset`), for the standard normal density φ.
fn ln_density_drop(start: f64, offset: f64) -> f64 {
    offset * (start + 0.5 * offset)
}

/// (Φ(`start` + `length`) − Φ(`start`)) / φ(`start`), for `start` ≥ 0.
fn compute_tail_mass(start: f64, length: f64) -> f64 {
    let ln_drop = ln_density_drop(start, length);
    if length == 0.0 {
        0.0
    } else if ln_drop < QUADRATURE_LN_DROP {
        integrate(length, |offset| (-ln_density_drop(start, offset)).exp())
    } else if ln_drop > NEGLIGIBLE_LN_DENSITY_DROP {
        mills_ratio(start)
    } else {
        mills_ratio(start) - (-ln_drop).exp() * mills_ratio(start + length)
    }
}

impl TruncatedNormal {
    /// The point of highest density: the location, or the bound nearer to it.
    pub fn mode(&self) -> f64 {
        self.location.clamp(self.lower, self.upper)
    }

    /// |mode − location| / scale.
    fn standard_mode(&self) -> f64 {
        self.standard_bound.max(0.0)
    }

    /// |`to` − `from`| / scale, which is 0 for equal infinities.
    fn standardise_distance(&self, from: f64, to: f64) -> f64 {
        if from == to {
            0.0
        } else {
            (to - from).abs() / self.scale()
        }
    }

    /// The probability of an interval within the support, divided by the scale
    /// and by the density at the mode.
    fn compute_relative_mass(&self, lower: f64, upper: f64) -> f64 {
        let interval_mode = self.mode().clamp(lower, upper);
        let offset = self.standardise_distance(self.mode(), interval_mode);
        let relative_density = (-ln_density_drop(self.standard_mode(), offset)).exp();
        if relative_density == 0.0 {
            return 0.0;
        }
        let mass_up_to = |bound: f64| {
            compute_tail_mass(
                self.standard_mode() + offset,
                self.standardise_distance(interval_mode, bound),
            )
        };
        relative_density * (mass_up_to(lower) + mass_up_to(upper))
    }

    /// The relative mass of the whole support.
    fn compute_normaliser(&self) -> f64 {
        self.compute_relative_mass(self.lower, self.upper)
    }

    /// The density, to a relative error of 1e-14; 0 outside the bounds.
    pub fn pdf(&self, x: f64) -> f64 {
        let (mode, scale) = (self.mode(), self.scale());
        let ln_drop = ln_density_drop(self.standard_mode(), self.standardise_distance(mode, x));
        if x < self.lower || x > self.upper || ln_drop > DENSITY_UNDERFLOW_LN_DROP {
            return 0.0;
        }
        let offset = DoubleDouble::from_sum(x, -mode) / scale;
        let standard_mode = DoubleDouble::from_sum(mode, -self.location) / scale;
        (offset * (standard_mode + offset * 0.5)).scaled_exp_neg(1.0 / self.compute_normaliser())
            / scale
    }

    /// The log density; −∞ outside the bounds.
    pub fn ln_pdf(&self, x: f64) -> f64 {
        if x < self.lower || x > self.upper {
            return f64::NEG_INFINITY;
        }
        let ln_drop = ln_density_drop(
            self.standard_mode(),
            self.standardise_distance(self.mode(), x),
        );
        -ln_drop - self.compute_normaliser().ln() - self.scale().ln()
    }

    /// The probability below `x`. The relative error is below 1e-10 however small the probability is.
    pub fn cdf(&self, x: f64) -> f64 {
        self.compute_probability(self.lower, x.clamp(self.lower, self.upper))
    }

    /// The probability above `x`, as accurate as [`cdf`](Self::cdf).
    pub fn sf(&self, x: f64) -> f64 {
        self.compute_probability(x.clamp(self.lower, self.upper), self.upper)
    }

    fn compute_probability(&self, lower: f64, upper: f64) -> f64 {
        if lower <= upper {
            (self.compute_relative_mass(lower, upper) / self.compute_normaliser()).min(1.0)
        } else {
            f64::NAN
        }
    }

    /// The inverse of [`cdf`](Self::cdf); NaN outside [0, 1].
    pub fn quantile(&self, probability: f64) -> f64 {
        invert_cdf(self, probability, self.mean())
    }

    /// The standardised distances from the mode to the lower and upper bounds.
    fn compute_bound_distances(&self) -> [f64; 2] {
        [self.lower, self.upper].map(|bound| self.standardise_distance(self.mode(), bound))
    }

    /// The standardised distances below and above the mode that contain all but a negligible mass.
    fn compute_integration_limits(&self) -> [f64; 2] {
        let (mode, twice_ln_drop) = (self.standard_mode(), 2.0 * NEGLIGIBLE_LN_DENSITY_DROP);
        let max_distance = twice_ln_drop / (mode + mode.hypot(twice_ln_drop.sqrt()));
        self.compute_bound_distances()
            .map(|distance| distance.min(max_distance))
    }

    /// The expectation of a function of (x − mode) / scale.
    fn compute_expectation(&self, function: impl Fn(f64) -> f64) -> f64 {
        let ([below, above], normaliser) =
            (self.compute_integration_limits(), self.compute_normaliser());
        let integrate_side = |limit: f64, sign: f64| {
            let integrand = |fraction: f64| {
                function(sign * fraction * limit)
                    * (-ln_density_drop(self.standard_mode(), fraction * limit)).exp()
            };
            limit / normaliser * integrate(1.0, integrand)
        };
        integrate_side(below, -1.0) + integrate_side(above, 1.0)
    }

    /// The mean, to 1e-10 of its distance from the mode.
    pub fn mean(&self) -> f64 {
        let [below, above] = self.compute_bound_distances();
        let mean_offset = if below == 0.0 || above == 0.0 {
            self.compute_expectation(|offset| offset)
        } else if below == above {
            0.0
        } else {
            // The integrals on the two sides would cancel, so use the closed form φ(a) − φ(b).
            let (shorter, excess) = (below.min(above), (above - below).abs());
            let density_difference = (-ln_density_drop(0.0, shorter)).exp()
                * -(-ln_density_drop(shorter, excess)).exp_m1();
            (density_difference / self.compute_normaliser()).copysign(above - below)
        };
        self.clamp_to_support(self.mode() + self.scale() * mean_offset)
    }

    /// The variance, to a relative error of 1e-10.
    pub fn variance(&self) -> f64 {
        let [below, above] = self.compute_integration_limits();
        let mean_offset = self.compute_expectation(|offset| offset);
        // In units of the integration range, so that the squares do not underflow on a narrow interval.
        let range = below + above;
        self.compute_expectation(|offset| ((offset - mean_offset) / range).powi(2))
            * (range * self.scale()).powi(2)
    }

    /// The differential entropy, in nats.
    pub fn entropy(&self) -> f64 {
        self.compute_expectation(|offset| ln_density_drop(self.standard_mode(), offset.abs()))
            + self.compute_normaliser().ln()
            + self.scale().ln()
    }
}

impl ContinuousCdf for TruncatedNormal {
    fn support(&self) -> (f64, f64) {
        (self.lower, self.upper)
    }
    fn cdf(&self, x: f64) -> f64 {
        Self::cdf(self, x)
    }
    fn sf(&self, x: f64) -> f64 {
        Self::sf(self, x)
    }
    fn pdf(&self, x: f64) -> f64 {
        Self::pdf(self, x)
    }
}
