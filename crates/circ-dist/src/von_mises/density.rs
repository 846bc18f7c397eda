//! The von Mises density, tail probabilities, quantiles and moments.
//!
//! Tail probabilities are Gauss-Legendre integrals over the intervals on which
//! the density is monotone, so they keep their relative accuracy however small they are.

use std::f64::consts::{PI, TAU};

use super::VonMises;
use crate::numeric::double_double::DoubleDouble;
use crate::numeric::inverse_cdf::{ContinuousCdf, invert_cdf};
use crate::numeric::quadrature::{NEGLIGIBLE_LN_DENSITY_DROP, integrate};
use crate::{bessel, circular, normal};

/// Above this decrease in log density, its rounding error would exceed the
/// density's stated accuracy, so it is computed in double-double arithmetic.
const DOUBLE_DOUBLE_LN_DROP: f64 = 8.0;
/// Above this decrease in log density, the density underflows at any concentration.
const DENSITY_UNDERFLOW_LN_DROP: f64 = 1500.0;
/// Above this decrease in log density, the tail probability underflows.
const MASS_UNDERFLOW_LN_DROP: f64 = 800.0;
/// Above this magnitude, an angle's number of cycles is not exact in floating point.
const MAX_UNWRAPPED_ANGLE: f64 = 1e15;

impl VonMises {
    /// The density at the mean.
    fn max_density(&self) -> f64 {
        1.0 / (TAU * bessel::i0_scaled(self.concentration))
    }

    /// Half of `angle` − μ wrapped to [−π, π], without rounding the subtraction.
    fn compute_half_difference(&self, angle: f64) -> DoubleDouble {
        let angle = if angle.abs() < MAX_UNWRAPPED_ANGLE {
            angle
        } else {
            circular::wrap(angle)
        };
        let difference = DoubleDouble::from_sum(angle, -self.mean);
        (difference + DoubleDouble::TAU * -(difference.to_f64() / TAU).round()) * 0.5
    }

    /// κ (1 − cos d) = 2κ sin²(d/2), which has no cancellation near the mean.
    fn ln_density_drop(&self, half_difference: f64) -> f64 {
        let sin = half_difference.sin();
        self.concentration * sin * sin * 2.0
    }

    /// The density at any `angle` in radians, to a relative error of 1e-14.
    pub fn pdf(&self, angle: f64) -> f64 {
        let half_difference = self.compute_half_difference(angle);
        let ln_drop = self.ln_density_drop(half_difference.to_f64());
        if !(DOUBLE_DOUBLE_LN_DROP..DENSITY_UNDERFLOW_LN_DROP).contains(&ln_drop) {
            return self.max_density() * (-ln_drop).exp();
        }
        let sin = half_difference.sin();
        (sin * self.concentration * sin * 2.0).scaled_exp_neg(self.max_density())
    }

    /// The log density, which is finite even where the density underflows.
    pub fn ln_pdf(&self, angle: f64) -> f64 {
        self.max_density().ln() - self.ln_density_drop(self.compute_half_difference(angle).to_f64())
    }

    /// The probability of (−π, `angle`], for any mean: 0 below −π and 1 above π.
    /// The relative error is below 1e-10 however small the probability is.
    pub fn cdf(&self, angle: f64) -> f64 {
        self.compute_probability(-PI, angle.clamp(-PI, PI))
    }

    /// The probability of (`angle`, π], as accurate as [`cdf`](Self::cdf).
    pub fn sf(&self, angle: f64) -> f64 {
        self.compute_probability(angle.clamp(-PI, PI), PI)
    }

    /// The inverse of [`cdf`](Self::cdf); NaN outside [0, 1].
    pub fn quantile(&self, probability: f64) -> f64 {
        let approximate_sd = (self.concentration + 1.0).sqrt().recip();
        let initial_guess = self.mean + approximate_sd * normal::quantile(probability);
        invert_cdf(self, probability, initial_guess)
    }

    /// The probability of [`lower`, `upper`], split at the mode and the antimode.
    fn compute_probability(&self, lower: f64, upper: f64) -> f64 {
        if lower.is_nan() || upper.is_nan() {
            return f64::NAN;
        }
        let antimode = self.mean - PI.copysign(self.mean);
        let [first_split, second_split] = [self.mean.min(antimode), self.mean.max(antimode)]
            .map(|split| split.clamp(lower, upper));
        let distance_from_mean =
            |angle: f64| 2.0 * self.compute_half_difference(angle).to_f64().abs();
        let integrate_interval = |(start, end): (f64, f64)| {
            self.integrate_tail(
                distance_from_mean(start).min(distance_from_mean(end)),
                end - start,
            )
        };
        let intervals = [
            (lower, first_split),
            (first_split, second_split),
            (second_split, upper),
        ];
        intervals
            .into_iter()
            .map(integrate_interval)
            .sum::<f64>()
            .min(1.0)
    }

    /// The probability from `distance` to `distance` + `length` on one side of the mean.
    fn integrate_tail(&self, distance: f64, length: f64) -> f64 {
        let (kappa, ln_drop) = (self.concentration, self.ln_density_drop(0.5 * distance));
        if length <= 0.0 || ln_drop > MASS_UNDERFLOW_LN_DROP {
            return 0.0;
        }
        let max_distance = 2.0
            * (0.5 * (ln_drop + NEGLIGIBLE_LN_DENSITY_DROP) / kappa)
                .sqrt()
                .min(1.0)
                .asin();
        let length = if max_distance < PI {
            length.min(max_distance - distance)
        } else {
            length
        };
        let relative_density = |offset: f64| {
            (-2.0 * (kappa * (0.5 * offset).sin() * (distance + 0.5 * offset).sin())).exp()
        };
        self.max_density() * integrate(length, relative_density) * (-ln_drop).exp()
    }

    /// The mean resultant length E cos(θ − μ) = I₁(κ) / I₀(κ).
    pub fn resultant_length(&self) -> f64 {
        bessel::ratio(self.concentration)
    }

    /// The circular variance, 1 − [`resultant_length`](Self::resultant_length).
    pub fn variance(&self) -> f64 {
        bessel::ratio_complement(self.concentration)
    }

    /// The circular standard deviation √(−2 ln R), in radians; infinite at κ = 0.
    pub fn standard_deviation(&self) -> f64 {
        let ln_resultant_length = if self.concentration < 1.0 {
            self.resultant_length().ln()
        } else {
            (-self.variance()).ln_1p()
        };
        (-2.0 * ln_resultant_length).sqrt()
    }

    /// The differential entropy, in nats.
    pub fn entropy(&self) -> f64 {
        self.concentration * self.variance() - self.max_density().ln()
    }
}

impl ContinuousCdf for VonMises {
    fn support(&self) -> (f64, f64) {
        (-PI, PI)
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
