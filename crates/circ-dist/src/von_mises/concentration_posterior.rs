//! The posterior of a von Mises concentration, sampled by rejection on the log scale.

use rand::{Rng, distr::Distribution};

use crate::bessel;
use crate::error::Error;
use crate::numeric::step_envelope::{Proposal, StepEnvelope, TailBound, UnimodalDensity};
use crate::parameter::check_parameter;

/// The relative amount by which a sum of cosines may exceed its count through rounding.
const COSINE_SUM_TOLERANCE: f64 = 1e-9;
/// The Newton step in ln κ at which the mode search stops, both in posterior
/// standard deviations and in absolute terms.
const MODE_TOLERANCE: f64 = 1e-5;
/// Not reached: a test checks convergence over the whole range of the parameters.
const MAX_NEWTON_ITERATIONS: usize = 200;

/// The posterior of the concentration κ of n von Mises angles with a known mean:
/// density ∝ κ^(shape − 1) exp(−rate · κ) · exp(κ Σ cos(θ − μ)) / I₀(κ)ⁿ.
///
/// The prior is Gamma(shape, rate). For the conjugate prior, use shape 1 and
/// rate 0 and add its pseudo-observations to the count and the sum. Draws are
/// exact and independent.
///
/// ```
/// use circ_dist::{ConcentrationPosterior, bessel};
/// use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
///
/// let (count, cosine_sum) = (1e4, 1e4 * bessel::ratio(6.0));
/// let posterior = ConcentrationPosterior::new(count, cosine_sum, 1.0, 0.01)?;
/// let kappa = Xoshiro256PlusPlus::seed_from_u64(1).sample(&posterior);
/// assert!((kappa - 6.0).abs() < 0.4);
/// # Ok::<(), circ_dist::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ConcentrationPosterior {
    density: LnConcentrationDensity,
    envelope: StepEnvelope,
}

/// The density of ln κ, which is unimodal for every shape:
/// ∝ κ^shape exp(−posterior_rate · κ) / (e^−κ I₀(κ))^count.
#[derive(Clone, Copy, Debug, PartialEq)]
struct LnConcentrationDensity {
    count: f64,
    shape: f64,
    /// rate + count − Σ cos(θ − μ).
    posterior_rate: f64,
    /// The value of κ at the mode of ln κ.
    mode: f64,
    i0_scaled_at_mode: f64,
}

impl ConcentrationPosterior {
    /// The posterior given `count` angles whose cosines about the mean sum to
    /// `cosine_sum`, under a Gamma(`shape`, `rate`) prior.
    ///
    /// # Errors
    ///
    /// Unless `count` is in [0, 1e12], |`cosine_sum`| ≤ `count`, `shape` is in
    /// [1e-6, 1e12] and `rate` is in [0, 1e100]; or if the posterior is improper,
    /// as it is when `rate` is 0 and every angle equals the mean.
    pub fn new(count: f64, cosine_sum: f64, shape: f64, rate: f64) -> Result<Self, Error> {
        check_parameter((0.0..=1e12).contains(&count), "count", "0 to 1e12", count)?;
        check_parameter(
            cosine_sum.abs() <= count * (1.0 + COSINE_SUM_TOLERANCE),
            "cosine_sum",
            "a magnitude of at most count",
            cosine_sum,
        )?;
        check_parameter(
            (1e-6..=1e12).contains(&shape),
            "shape",
            "1e-6 to 1e12",
            shape,
        )?;
        check_parameter((0.0..=1e100).contains(&rate), "rate", "0 to 1e100", rate)?;
        let posterior_rate = rate + (count - cosine_sum).max(0.0);
        check_parameter(
            posterior_rate >= 1e-100,
            "rate",
            "at least 1e-100 when cosine_sum equals count",
            rate,
        )?;
        let mut density = LnConcentrationDensity {
            count,
            shape,
            posterior_rate,
            mode: 1.0,
            i0_scaled_at_mode: 1.0,
        };
        density.mode = density.find_mode();
        density.i0_scaled_at_mode = bessel::i0_scaled(density.mode);
        let initial_width = density
            .compute_curvature(density.mode)
            .sqrt()
            .recip()
            .min(1.0);
        Ok(Self {
            density,
            envelope: StepEnvelope::new(&density, initial_width),
        })
    }
}

impl LnConcentrationDensity {
    /// The derivative of the log density with respect to ln κ.
    fn compute_slope(&self, kappa: f64) -> f64 {
        self.shape + kappa * (self.count * bessel::ratio_complement(kappa) - self.posterior_rate)
    }

    /// The negative second derivative of the log density, if `kappa` is the mode.
    fn compute_curvature(&self, kappa: f64) -> f64 {
        self.shape + self.count * (kappa * (kappa * bessel::ratio_derivative(kappa)))
    }

    fn find_mode(&self) -> f64 {
        // slope / κ is convex and decreasing, so Newton's method converges monotonically
        // from below. I₁/I₀ ≤ κ / (½ + √(κ² + ¼)) ≤ κ/2 gives the initial lower bounds.
        let Self {
            count,
            shape,
            posterior_rate,
            ..
        } = *self;
        let mut kappa = shape / posterior_rate;
        if posterior_rate < count {
            let resultant_length = 1.0 - posterior_rate / count;
            kappa =
                kappa.max(resultant_length * count / (posterior_rate * (1.0 + resultant_length)));
        }
        for _ in 0..MAX_NEWTON_ITERATIONS {
            let (slope, curvature) = (self.compute_slope(kappa), self.compute_curvature(kappa));
            kappa *= 1.0 + slope / curvature;
            if slope <= MODE_TOLERANCE * curvature.sqrt().min(curvature) {
                break;
            }
        }
        kappa
    }
}

impl UnimodalDensity for LnConcentrationDensity {
    fn ln_relative_density(&self, offset: f64) -> f64 {
        let kappa = self.mode * offset.exp();
        if kappa.is_infinite() {
            return f64::NEG_INFINITY;
        }
        let i0_scaled_ratio = bessel::i0_scaled(kappa) / self.i0_scaled_at_mode;
        self.shape * offset
            - self.posterior_rate * (kappa - self.mode)
            - self.count * i0_scaled_ratio.ln()
    }

    fn bound_tail(&self, offset: f64, direction: f64) -> TailBound {
        // Above the mode the log density is concave. Below it, the slope either
        // exceeds the shape or increases towards it as κ → 0.
        let slope = self.compute_slope((self.mode * offset.exp()).min(f64::MAX));
        let rate = if direction > 0.0 {
            -slope
        } else {
            slope.min(self.shape)
        };
        TailBound::Exponential { rate }
    }
}

impl Distribution<f64> for ConcentrationPosterior {
    /// A positive, finite draw.
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        loop {
            let Proposal {
                offset,
                ln_threshold,
            } = self.envelope.sample_proposal(rng);
            if self.density.ln_relative_density(offset) > ln_threshold {
                return (self.density.mode * offset.exp()).max(f64::MIN_POSITIVE);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ConcentrationPosterior, MODE_TOLERANCE};

    #[test]
    fn mode_search_converges_over_the_parameter_range() {
        for count in [0.0, 1e-3, 1.0, 30.0, 1e6, 1e12] {
            for mean_cosine in [-1.0, -1e-6, 0.0, 1e-12, 1e-6, 0.5, 1.0 - 1e-12, 1.0] {
                for shape in [1e-6, 0.5, 1.0, 1e3, 1e12] {
                    for rate in [1e-100, 1e-6, 1.0, 1e12, 1e100] {
                        let posterior =
                            ConcentrationPosterior::new(count, count * mean_cosine, shape, rate);
                        let density = posterior.unwrap().density;
                        let standardised_step = density.compute_slope(density.mode)
                            / density.compute_curvature(density.mode).sqrt();
                        assert!(standardised_step.abs() <= MODE_TOLERANCE, "{density:?}");
                    }
                }
            }
        }
    }
}
