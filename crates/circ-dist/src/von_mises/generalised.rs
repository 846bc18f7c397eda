//! The generalised von Mises distribution of order two, sampled by rejection.

use std::f64::consts::{FRAC_PI_2, PI};

use rand::{Rng, RngExt, distr::Distribution};
use rand_distr::Exp1;

use super::VonMises;
use crate::error::Error;
use crate::numeric::step_envelope::{Proposal, StepEnvelope, TailBound, UnimodalDensity};
use crate::parameter::check_parameter;
use crate::vector::{atan2, sin_cos, wrap};

/// A smaller linear coefficient does not change the density, and its square could underflow.
const NEGLIGIBLE_COEFFICIENT: f64 = 1e-20;
/// Sufficient for convergence in [`find_global_mode`]. While |(x, y)|² exceeds 1
/// by more than 8 machine epsilons, either convergence is quadratic or x² > 1e-16
/// and the multiplier grows by half each step, which can last 46 steps.
const MAX_NEWTON_ITERATIONS: usize = 100;

/// The distribution with density ∝ exp(a cos θ + b sin θ + c cos 2θ + d sin 2θ),
/// for θ in radians in (−π, π].
///
/// It is the full conditional of the phase of a sinusoid in normal noise, and can
/// be bimodal. Draws are exact and independent, and take a bounded expected
/// time however concentrated the modes are.
///
/// ```
/// use circ_dist::GeneralisedVonMises;
/// use rand::{RngExt, SeedableRng, rngs::Xoshiro256PlusPlus};
///
/// // Two concentrated modes of equal mass, at 0 and π.
/// let axial = GeneralisedVonMises::new(0.0, 0.0, 1e4, 0.0)?;
/// let draws = Xoshiro256PlusPlus::seed_from_u64(1).sample_iter(axial).take(1000);
/// assert!((450..550).contains(&draws.filter(|angle| angle.abs() < 0.1).count()));
/// # Ok::<(), circ_dist::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GeneralisedVonMises {
    // With φ = θ − axis, the log density is, up to a constant,
    // −concentration · (1 − cos(φ − mode)) − quadratic_weight · (sin φ − sin mode)².
    axis: f64,
    /// The global mode of φ, in [−π/2, π/2].
    mode: f64,
    concentration: f64,
    quadratic_weight: f64,
}

impl GeneralisedVonMises {
    /// The distribution with these coefficients of cos θ, sin θ, cos 2θ and sin 2θ.
    ///
    /// # Errors
    ///
    /// If a coefficient is NaN or its magnitude exceeds 1e15.
    pub fn new(cos: f64, sin: f64, cos2: f64, sin2: f64) -> Result<Self, Error> {
        for (name, value) in [("cos", cos), ("sin", sin), ("cos2", cos2), ("sin2", sin2)] {
            check_parameter(
                value.abs() <= 1e15,
                name,
                "a coefficient from -1e15 to 1e15",
                value,
            )?;
        }
        let axis = 0.5 * atan2(sin2, cos2);
        let (axis_sin, axis_cos) = sin_cos(axis);
        let parallel = cos * axis_cos + sin * axis_sin;
        let perpendicular = sin * axis_cos - cos * axis_sin;
        let (axis, perpendicular) = if parallel < 0.0 {
            (axis + PI, -perpendicular)
        } else {
            (axis, perpendicular)
        };
        let quadratic_weight = 2.0 * (cos2 * cos2 + sin2 * sin2).sqrt();
        let (mode, concentration) =
            find_global_mode(parallel.abs(), perpendicular, 2.0 * quadratic_weight);
        Ok(Self {
            axis,
            mode,
            concentration,
            quadratic_weight,
        })
    }

    /// The angle of highest density, in (−π, π].
    pub fn mode(&self) -> f64 {
        wrap(self.axis + self.mode)
    }

    /// The von Mises and quadratic terms of the decrease in log density from the
    /// mode to mode + `offset`.
    fn compute_ln_density_drops(&self, offset: f64) -> (f64, f64) {
        // Half-angle formulae, because both differences cancel near the mode.
        let (half_sin, midpoint_cos) =
            (sin_cos(0.5 * offset).0, sin_cos(self.mode + 0.5 * offset).1);
        let versine = 2.0 * half_sin * half_sin;
        (
            self.concentration * versine,
            2.0 * self.quadratic_weight * versine * midpoint_cos * midpoint_cos,
        )
    }

    /// Samples φ with the von Mises term as the envelope. The acceptance rate is at least 0.3.
    fn sample_with_von_mises_envelope<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        loop {
            let offset = VonMises::centred(self.concentration).sample(rng);
            let (_, quadratic_drop) = self.compute_ln_density_drops(offset);
            if quadratic_drop <= rng.sample(Exp1) {
                return self.mode + offset;
            }
        }
    }

    /// Samples φ with a step envelope. On the half circle cos φ ≥ 0 the density is
    /// unimodal and at least that of the reflection π − φ, so one envelope covers
    /// both halves, with at least half of its usual acceptance rate.
    fn sample_with_step_envelope<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        let mode_cos = sin_cos(self.mode).1;
        let curvature = self.concentration + 2.0 * self.quadratic_weight * mode_cos * mode_cos;
        // The square-root term applies where the curvature vanishes and the fourth derivative sets the width.
        let envelope = StepEnvelope::new(
            self,
            1.0 / (curvature + self.quadratic_weight.sqrt()).sqrt(),
        );
        loop {
            let Proposal {
                offset,
                ln_threshold,
            } = envelope.sample_proposal(rng);
            let (angle, ln_margin) = (
                self.mode + offset,
                self.ln_relative_density(offset) - ln_threshold,
            );
            if rng.random() {
                if ln_margin > 0.0 {
                    return angle;
                }
            } else if ln_margin > 2.0 * self.concentration * mode_cos * sin_cos(angle).1 {
                return PI - angle;
            }
        }
    }
}

/// Maximises parallel · x + perpendicular · y − eigenvalue_gap · y²/2 on the unit
/// circle by solving the secular equation, as in a trust-region subproblem.
///
/// Returns the angle and the Lagrange multiplier λ, at which x = parallel / λ and
/// y = perpendicular / (λ + eigenvalue_gap).
fn find_global_mode(parallel: f64, perpendicular: f64, eigenvalue_gap: f64) -> (f64, f64) {
    if parallel < NEGLIGIBLE_COEFFICIENT {
        let y = if perpendicular.abs() < eigenvalue_gap {
            perpendicular / eigenvalue_gap
        } else {
            perpendicular.signum()
        };
        return (
            atan2(y, ((1.0 - y) * (1.0 + y)).sqrt()),
            (perpendicular.abs() - eigenvalue_gap).max(0.0),
        );
    }
    // 1 / |(x, y)| is concave in λ, so Newton's method converges monotonically from below.
    let mut multiplier =
        parallel.max((parallel * parallel + perpendicular * perpendicular).sqrt() - eigenvalue_gap);
    for _ in 0..MAX_NEWTON_ITERATIONS {
        let (x_factor, y_factor) = (1.0 / multiplier, 1.0 / (multiplier + eigenvalue_gap));
        let (x, y) = (parallel * x_factor, perpendicular * y_factor);
        let norm_squared = x * x + y * y;
        if norm_squared <= 1.0 + 8.0 * f64::EPSILON {
            break;
        }
        multiplier +=
            norm_squared * (norm_squared.sqrt() - 1.0) / (x * x * x_factor + y * y * y_factor);
    }
    (
        atan2(
            perpendicular / (multiplier + eigenvalue_gap),
            parallel / multiplier,
        ),
        multiplier,
    )
}

/// The density of φ on the half circle cos φ ≥ 0.
impl UnimodalDensity for GeneralisedVonMises {
    fn ln_relative_density(&self, offset: f64) -> f64 {
        let (von_mises_drop, quadratic_drop) = self.compute_ln_density_drops(offset);
        -von_mises_drop - quadratic_drop
    }

    fn bound_tail(&self, offset: f64, direction: f64) -> TailBound {
        TailBound::Uniform {
            length: FRAC_PI_2 - direction * (self.mode + offset),
        }
    }
}

impl Distribution<f64> for GeneralisedVonMises {
    /// A draw in (−π, π].
    fn sample<R: Rng + ?Sized>(&self, rng: &mut R) -> f64 {
        // The von Mises envelope is efficient while the quadratic term does not dominate.
        let angle = if self.quadratic_weight <= 2.0 * self.concentration + 1.0 {
            self.sample_with_von_mises_envelope(rng)
        } else {
            self.sample_with_step_envelope(rng)
        };
        wrap(self.axis + angle)
    }
}

#[cfg(test)]
mod tests {
    use super::find_global_mode;

    /// Convergence is slowest for small `parallel` with `perpendicular` near `eigenvalue_gap`.
    #[test]
    fn mode_search_converges_over_the_parameter_range() {
        for parallel in [1e-20, 1e-10, 1.0, 1e15] {
            for eigenvalue_gap in [1e-20, 1e-3, 1.0, 1e8, 4e15] {
                for ratio in [0.0, 0.5, 1.0 - 1e-12, 1.0, 1.0 + 1e-12, 2.0] {
                    let perpendicular = ratio * eigenvalue_gap;
                    let (_, multiplier) = find_global_mode(parallel, perpendicular, eigenvalue_gap);
                    let norm = (parallel / multiplier)
                        .hypot(perpendicular / (multiplier + eigenvalue_gap));
                    assert!(
                        (norm - 1.0).abs() < 1e-14,
                        "{parallel}, {perpendicular}, {eigenvalue_gap}: norm {norm}"
                    );
                }
            }
        }
    }
}
