//! The Hessian at a maximum, by central finite differences with an adaptive step on each axis, and
//! the Laplace approximation that it defines.

use std::f64::consts::TAU;
use std::ops::Range;

use crate::linalg::Cholesky;

/// The first step on each axis is this times √`target_drop` (empirical).
const INITIAL_STEP_FACTOR: f64 = 0.1;
/// Keeps the differences local on an axis along which the objective is nearly flat.
const MAX_STEP: f64 = 1.0;
/// A step is accepted if the objective drops by the target to within a factor of about 3.
const ACCEPTED_DROP_RATIOS: Range<f64> = 0.3..3.0;
/// Limits on the drop ratio, so that one adjustment multiplies a step by 1/1,000 to 10.
const MIN_DROP_RATIO: f64 = 1e-2;
const MAX_DROP_RATIO: f64 = 1e6;
/// An empirical limit. For a quadratic objective, the first adjustment within the limits is exact.
const MAX_STEP_ADJUSTMENTS: usize = 16;

/// The negative Hessian of a log density at its mode: the precision matrix of the Laplace
/// approximation.
#[derive(Clone, Debug)]
pub struct NegativeHessian {
    factor: Cholesky,
    /// The finite-difference step on each axis.
    steps: Vec<f64>,
    has_reached_step_limit: bool,
}

/// The second difference along one axis.
struct AxisCurvature {
    step: f64,
    negative_second_derivative: f64,
    is_step_accepted: bool,
}

impl NegativeHessian {
    /// Estimates the negative Hessian of `objective` at `point`, where its value is `value`.
    ///
    /// The step on each axis is adjusted until the objective drops by about `target_drop`, which
    /// should be well above its rounding error. No step exceeds 1, so scale the coordinates
    /// accordingly. Returns `None` unless the estimate is finite and positive definite.
    pub fn estimate(
        point: &[f64],
        value: f64,
        target_drop: f64,
        mut objective: impl FnMut(&[f64]) -> f64,
    ) -> Option<Self> {
        let dimension = point.len();
        let mut compute_change =
            |offsets: &[(usize, f64)]| objective(&displace_point(point, offsets)) - value;
        let mut steps = Vec::with_capacity(dimension);
        let mut matrix = vec![vec![0.0; dimension]; dimension];
        let mut has_reached_step_limit = false;
        for i in 0..dimension {
            let curvature =
                estimate_axis_curvature(target_drop, |step| compute_change(&[(i, step)]));
            steps.push(curvature.step);
            matrix[i][i] = curvature.negative_second_derivative;
            has_reached_step_limit |= !curvature.is_step_accepted;
            // The second difference along the diagonal of axes i and j, minus those along the axes.
            for j in 0..i {
                let joint_change = compute_change(&[(i, steps[i]), (j, steps[j])])
                    + compute_change(&[(i, -steps[i]), (j, -steps[j])]);
                let axial_drop =
                    matrix[i][i] * steps[i] * steps[i] + matrix[j][j] * steps[j] * steps[j];
                matrix[i][j] = -(joint_change + axial_drop) / (2.0 * steps[i] * steps[j]);
            }
        }
        Some(Self {
            factor: Cholesky::from_fn(dimension, |i, j| matrix[i][j])?,
            steps,
            has_reached_step_limit,
        })
    }

    /// Returns the Cholesky factor of the negative Hessian.
    pub fn factor(&self) -> &Cholesky {
        &self.factor
    }

    /// Returns whether, on some axis, 16 adjustments found no step with the target drop. The
    /// objective is then far from quadratic at that scale, and the estimate is unreliable.
    pub fn has_reached_step_limit(&self) -> bool {
        self.has_reached_step_limit
    }

    /// Computes the Newton step from `point`, which should be near the mode, towards the mode.
    ///
    /// # Panics
    ///
    /// Panics if `point` has fewer coordinates than the Hessian has rows.
    pub fn compute_newton_step(
        &self,
        point: &[f64],
        mut objective: impl FnMut(&[f64]) -> f64,
    ) -> Vec<f64> {
        let estimate_derivative = |(axis, &step): (usize, &f64)| {
            let mut evaluate_at =
                |fraction: f64| objective(&displace_point(point, &[(axis, fraction * step)]));
            // The fourth-order central difference, in which the third derivative cancels.
            let inner_difference = evaluate_at(0.5) - evaluate_at(-0.5);
            let outer_difference = evaluate_at(1.0) - evaluate_at(-1.0);
            (8.0 * inner_difference - outer_difference) / (6.0 * step)
        };
        let mut newton_step: Vec<f64> = self
            .steps
            .iter()
            .enumerate()
            .map(estimate_derivative)
            .collect();
        self.factor.solve_lower(&mut newton_step);
        self.factor.solve_lower_transposed(&mut newton_step);
        newton_step
    }

    /// Computes the marginal standard deviation of coordinate `axis` under the Laplace
    /// approximation.
    ///
    /// # Panics
    ///
    /// Panics unless `axis` is less than the dimension.
    pub fn compute_standard_error(&self, axis: usize) -> f64 {
        self.factor
            .compute_inverse_quadratic_form(&[(axis, 1.0)])
            .sqrt()
    }

    /// Computes (d ln 2π − ln det H) / 2 for the d × d negative Hessian H. Adding the log density
    /// at the mode gives the Laplace approximation of the log integral.
    pub fn compute_ln_volume(&self) -> f64 {
        0.5 * self.factor.size() as f64 * TAU.ln() - self.factor.compute_ln_sqrt_determinant()
    }
}

/// Returns a copy of `point` with each (axis, offset) pair added.
pub(super) fn displace_point(point: &[f64], offsets: &[(usize, f64)]) -> Vec<f64> {
    let mut displaced = point.to_vec();
    for &(axis, offset) in offsets {
        displaced[axis] += offset;
    }
    displaced
}

/// `compute_change` maps a displacement along the axis to the change in the objective.
fn estimate_axis_curvature(
    target_drop: f64,
    mut compute_change: impl FnMut(f64) -> f64,
) -> AxisCurvature {
    let mut step = (INITIAL_STEP_FACTOR * target_drop.sqrt()).min(MAX_STEP);
    let mut attempt_count = 0;
    loop {
        let second_difference = compute_change(step) + compute_change(-step);
        let drop_ratio = -0.5 * second_difference / target_drop;
        let is_step_accepted =
            ACCEPTED_DROP_RATIOS.contains(&drop_ratio) || (step >= MAX_STEP && drop_ratio < 1.0);
        attempt_count += 1;
        if is_step_accepted || attempt_count == MAX_STEP_ADJUSTMENTS {
            return AxisCurvature {
                step,
                negative_second_derivative: -second_difference / (step * step),
                is_step_accepted,
            };
        }
        // Near a maximum, the drop is proportional to the square of the step.
        step = (step / drop_ratio.clamp(MIN_DROP_RATIO, MAX_DROP_RATIO).sqrt()).min(MAX_STEP);
    }
}
