//! Univariate slice sampling (Neal 2003), which needs no gradient and has no rejection step.
//!
//! Each function takes an unnormalised log density that is −∞ outside the support, and none
//! allocates. The `width` affects the number of density evaluations, but not correctness.
//!
//! ```
//! use circ_mcmc::{slice, stream};
//!
//! let (mut rng, mut x, mut sum) = (stream(1, 0), 1.0, 0.0);
//! let ln_gamma_density = |x: f64| if x > 0.0 { 2.0 * x.ln() - x } else { f64::NEG_INFINITY };
//! for _ in 0..10_000 {
//!     x = slice::stepping_out(&mut rng, x, 4.0, ln_gamma_density)?;
//!     sum += x;
//! }
//! assert!((sum / 1e4 - 3.0).abs() < 0.1);
//! # Ok::<(), circ_mcmc::Error>(())
//! ```

use std::f64::consts::TAU;

use circ_dist::{check_parameter, check_positive, circular};
use rand::{Rng, RngExt};
use rand_distr::Exp1;

use crate::error::{Error, check_current_ln_density, check_length, check_ln_density};

/// Neal's limit m on the bracket's length, in widths. It is part of the algorithm: reaching it
/// shortens a step but preserves the invariant distribution, so it is not reported.
const MAX_BRACKET_WIDTHS: u32 = 1 << 10;
/// Neal's limit p on the number of doublings. Reaching it is harmless for the same reason.
const MAX_DOUBLINGS: u32 = 60;

const KERNEL_NAME: &str = "slice step";

/// An interval around the current point, from which proposals are drawn.
#[derive(Clone, Copy)]
struct Bracket {
    lower: f64,
    upper: f64,
}

impl Bracket {
    /// Samples a bracket of length `width`, uniformly among those that contain `current`.
    #[inline]
    fn sample_around<R: Rng + ?Sized>(
        rng: &mut R,
        current: f64,
        width: f64,
    ) -> Result<Self, Error> {
        check_positive("width", width)?;
        let lower = current - width * rng.random::<f64>();
        let upper = lower + width;
        Ok(Self { lower, upper })
    }
}

/// The set {x : ln_density(x) > `current_ln_density` − `max_ln_density_drop`}.
struct Slice<F> {
    ln_density: F,
    current: f64,
    current_ln_density: f64,
    /// The auxiliary variable, which is standard exponential.
    max_ln_density_drop: f64,
}

impl<F: FnMut(f64) -> f64> Slice<F> {
    /// Samples a slice that contains `current`.
    #[inline]
    fn sample_at<R: Rng + ?Sized>(
        rng: &mut R,
        current: f64,
        mut ln_density: F,
    ) -> Result<Self, Error> {
        check_parameter(
            current.is_finite(),
            "current point",
            "a finite number",
            current,
        )?;
        let current_ln_density = check_current_ln_density(KERNEL_NAME, ln_density(current))?;
        Ok(Self {
            ln_density,
            current,
            current_ln_density,
            max_ln_density_drop: rng.sample(Exp1),
        })
    }

    #[inline]
    fn contains(&mut self, point: f64) -> Result<bool, Error> {
        if !point.is_finite() {
            return Ok(false);
        }
        // Subtracting the drop from a large log density would round it away, so compare
        // differences.
        let ln_density = check_ln_density(KERNEL_NAME, (self.ln_density)(point))?;
        Ok(self.current_ln_density - ln_density < self.max_ln_density_drop)
    }

    /// Neal's shrinkage procedure: samples from `bracket`, and shrinks it towards the current
    /// point after each rejection.
    ///
    /// The loop terminates because the bracket eventually collapses onto the current point. That
    /// point is accepted without evaluation, since the density may not be bitwise reproducible.
    #[inline]
    fn sample_by_shrinkage<R: Rng + ?Sized>(
        &mut self,
        rng: &mut R,
        bracket: Bracket,
        mut is_acceptable: impl FnMut(&mut Self, f64) -> Result<bool, Error>,
    ) -> Result<f64, Error> {
        let mut lower = bracket.lower.min(self.current);
        let mut upper = bracket.upper.max(self.current);
        check_parameter(
            (upper - lower).is_finite(),
            "slice bracket",
            "a finite length",
            upper - lower,
        )?;
        loop {
            let proposal = lower + rng.random::<f64>() * (upper - lower);
            if proposal == self.current
                || (self.contains(proposal)? && is_acceptable(self, proposal)?)
            {
                return Ok(proposal);
            }
            if proposal < self.current {
                lower = proposal;
            } else {
                upper = proposal;
            }
        }
    }

    /// Neal's acceptance test, which detailed balance requires: returns whether doubling from
    /// `proposal` could have produced the same `bracket`.
    fn passes_doubling_test(
        &mut self,
        proposal: f64,
        mut bracket: Bracket,
        doubling_count: u32,
    ) -> Result<bool, Error> {
        let mut is_separated = false;
        for _ in 0..doubling_count {
            let midpoint = 0.5 * bracket.lower + 0.5 * bracket.upper;
            is_separated |= (self.current < midpoint) != (proposal < midpoint);
            if proposal < midpoint {
                bracket.upper = midpoint;
            } else {
                bracket.lower = midpoint;
            }
            if is_separated && !self.contains(bracket.lower)? && !self.contains(bracket.upper)? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Takes one slice sampling step, extending the bracket in increments of `width`. A good width
/// is two or three posterior standard deviations.
///
/// # Errors
///
/// Returns an error if `width` is not positive and finite, `current` is outside the support, or
/// `ln_density` returns NaN or +∞.
#[inline]
pub fn stepping_out<R: Rng + ?Sized>(
    rng: &mut R,
    current: f64,
    width: f64,
    ln_density: impl FnMut(f64) -> f64,
) -> Result<f64, Error> {
    let mut slice = Slice::sample_at(rng, current, ln_density)?;
    let mut bracket = Bracket::sample_around(rng, current, width)?;
    let max_lower_steps = rng.next_u32() % MAX_BRACKET_WIDTHS;
    let max_upper_steps = MAX_BRACKET_WIDTHS - 1 - max_lower_steps;
    for (endpoint, increment, max_steps) in [
        (&mut bracket.lower, -width, max_lower_steps),
        (&mut bracket.upper, width, max_upper_steps),
    ] {
        for _ in 0..max_steps {
            if !slice.contains(*endpoint)? {
                break;
            }
            *endpoint += increment;
        }
    }
    slice.sample_by_shrinkage(rng, bracket, |_, _| Ok(true))
}

/// Takes one slice sampling step, repeatedly doubling a bracket of initial length `width`. Use
/// it when the posterior's scale is unknown or its tails are heavy.
///
/// # Errors
///
/// The same as [`stepping_out`].
pub fn doubling<R: Rng + ?Sized>(
    rng: &mut R,
    current: f64,
    width: f64,
    ln_density: impl FnMut(f64) -> f64,
) -> Result<f64, Error> {
    let mut slice = Slice::sample_at(rng, current, ln_density)?;
    let mut bracket = Bracket::sample_around(rng, current, width)?;
    let mut is_lower_inside = slice.contains(bracket.lower)?;
    let mut is_upper_inside = slice.contains(bracket.upper)?;
    let mut doubling_count = 0;
    while (is_lower_inside || is_upper_inside) && doubling_count < MAX_DOUBLINGS {
        let length = bracket.upper - bracket.lower;
        if rng.random() {
            bracket.lower -= length;
            is_lower_inside = slice.contains(bracket.lower)?;
        } else {
            bracket.upper += length;
            is_upper_inside = slice.contains(bracket.upper)?;
        }
        doubling_count += 1;
    }
    slice.sample_by_shrinkage(rng, bracket, |slice, proposal| {
        slice.passes_doubling_test(proposal, bracket, doubling_count)
    })
}

/// Takes one slice sampling step on the bounded support [`lower`, `upper`]. The initial bracket
/// is the whole support, so no width is needed and every mode is accessible.
///
/// # Errors
///
/// Returns an error if the bounds are not finite, `current` is outside the bounds or the support,
/// or `ln_density` returns NaN or +∞.
#[inline]
pub fn within<R: Rng + ?Sized>(
    rng: &mut R,
    current: f64,
    lower: f64,
    upper: f64,
    ln_density: impl FnMut(f64) -> f64,
) -> Result<f64, Error> {
    check_parameter(
        lower <= current && current <= upper,
        "current point",
        "a number within the bounds",
        current,
    )?;
    let mut slice = Slice::sample_at(rng, current, ln_density)?;
    slice.sample_by_shrinkage(rng, Bracket { lower, upper }, |_, _| Ok(true))
}

/// Takes one slice sampling step for an angle. The initial bracket is the whole circle, so every
/// mode is accessible. The argument of `ln_density` and the result are in radians in (−π, π].
///
/// # Errors
///
/// Returns an error if `current` is outside the support, or `ln_density` returns NaN or +∞.
#[inline]
pub fn on_circle<R: Rng + ?Sized>(
    rng: &mut R,
    current: f64,
    mut ln_density: impl FnMut(f64) -> f64,
) -> Result<f64, Error> {
    let current = circular::wrap(current);
    let mut slice = Slice::sample_at(rng, current, |angle| ln_density(circular::wrap(angle)))?;
    let bracket = Bracket::sample_around(rng, current, TAU)?;
    slice
        .sample_by_shrinkage(rng, bracket, |_, _| Ok(true))
        .map(circular::wrap)
}

/// Updates a multivariate `point` by one [`stepping_out`] step along `direction`, whose norm is
/// the width. The direction must be independent of `point`. `scratch` is overwritten.
///
/// # Errors
///
/// Returns an error if the three slices differ in length, and in the same cases as
/// [`stepping_out`]. After an error, `point` is unchanged.
pub fn along<R: Rng + ?Sized>(
    rng: &mut R,
    point: &mut [f64],
    direction: &[f64],
    scratch: &mut [f64],
    mut ln_density: impl FnMut(&[f64]) -> f64,
) -> Result<(), Error> {
    check_length("direction", point.len(), direction.len())?;
    check_length("scratch", point.len(), scratch.len())?;
    let distance = stepping_out(rng, 0.0, 1.0, |distance| {
        for ((proposal, origin), component) in scratch.iter_mut().zip(&*point).zip(direction) {
            *proposal = origin + distance * component;
        }
        ln_density(scratch)
    })?;
    for (coordinate, component) in point.iter_mut().zip(direction) {
        *coordinate += distance * component;
    }
    Ok(())
}
