//! Saddle-free Newton maximisation, with finite-difference derivatives and a backtracking line
//! search.
//!
//! Each eigenvalue of the Hessian is replaced by its absolute value, so the Newton direction
//! ascends even where the objective is not concave.

use nalgebra::{DMatrix, DVector};

use super::hessian::displace_point;
use super::termination::Termination;

/// The line search halves the step down to 1/2,048 of its initial length (empirical).
const MAX_LINE_SEARCH_TRIALS: u32 = 12;

/// The settings of [`maximise_newton`].
///
/// The defaults are empirical. They suit a log density whose coordinates have scales of order 1 or
/// less, such as log variances and log odds, and whose mode is needed only to centre a proposal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NewtonSettings {
    /// The finite-difference step: 0.001 by default.
    pub difference_step: f64,
    /// The iteration limit: 60 by default.
    pub max_iterations: usize,
    /// The lower bound on the absolute eigenvalues of the Hessian: 0.02 by default.
    pub min_curvature: f64,
    /// The largest change of any coordinate in one iteration: 2 by default.
    pub max_step: f64,
    /// The search converges when the squared Newton decrement, which is twice the predicted
    /// increase of the objective, is below this: 0.05 by default.
    pub tolerance: f64,
}

impl Default for NewtonSettings {
    fn default() -> Self {
        Self {
            difference_step: 1e-3,
            max_iterations: 60,
            min_curvature: 0.02,
            max_step: 2.0,
            tolerance: 0.05,
        }
    }
}

/// The result of [`maximise_newton`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct NewtonMaximum {
    /// The best point found.
    pub point: DVector<f64>,
    /// The objective at `point`.
    pub value: f64,
    /// The inverse of the modified negative Hessian, evaluated before the last step. It is the
    /// identity if no finite Hessian was evaluated.
    pub covariance: DMatrix<f64>,
    /// `Converged`, `IterationLimit`, `LineSearchFailed` or `NonFinite`.
    pub termination: Termination,
}

/// Finds a local maximum of a smooth, deterministic `objective`, and the covariance of its Laplace
/// approximation. This function requires the `nalgebra` feature.
///
/// In d dimensions, an iteration takes d (d + 3) / 2 evaluations and a line search. The search
/// cannot leave a point at which the gradient is zero, even if it is a saddle point.
///
/// ```
/// use circ_mcmc::optimise::{NewtonSettings, maximise_newton};
/// use nalgebra::DVector;
///
/// // The log density of ln X for X ~ Gamma(50, 1).
/// let ln_density = |x: &DVector<f64>| 50.0 * x[0] - x[0].exp();
/// let mode = maximise_newton(DVector::zeros(1), NewtonSettings::default(), ln_density);
/// assert!(mode.termination.is_converged() && (mode.point[0] - 50f64.ln()).abs() < 1e-3);
/// ```
pub fn maximise_newton(
    start: DVector<f64>,
    settings: NewtonSettings,
    mut objective: impl FnMut(&DVector<f64>) -> f64,
) -> NewtonMaximum {
    let mut best = NewtonMaximum {
        value: objective(&start),
        covariance: DMatrix::identity(start.len(), start.len()),
        point: start,
        termination: Termination::IterationLimit,
    };
    for _ in 0..settings.max_iterations {
        if let Some(termination) = take_newton_step(&mut best, settings, &mut objective) {
            best.termination = termination;
            break;
        }
    }
    best
}

/// Runs one iteration, and returns the reason to stop if there is one.
fn take_newton_step(
    best: &mut NewtonMaximum,
    settings: NewtonSettings,
    mut objective: impl FnMut(&DVector<f64>) -> f64,
) -> Option<Termination> {
    if best.point.is_empty() {
        return Some(Termination::Converged);
    }
    let (gradient, hessian) =
        estimate_derivatives(best.point.len(), settings.difference_step, |offsets| {
            objective(&displace_point(best.point.as_slice(), offsets).into()) - best.value
        });
    if !hessian.sum().is_finite() {
        return Some(Termination::NonFinite);
    }
    let mut decomposition = hessian.symmetric_eigen();
    decomposition
        .eigenvalues
        .apply(|eigenvalue| *eigenvalue = eigenvalue.abs().max(settings.min_curvature).recip());
    best.covariance = decomposition.recompose();

    let direction = &best.covariance * &gradient;
    let initial_length = (settings.max_step / direction.amax()).min(1.0);
    let improvement = (0..MAX_LINE_SEARCH_TRIALS).find_map(|halving_count| {
        let point = &best.point + &direction * (initial_length / f64::from(1 << halving_count));
        let value = objective(&point);
        (value > best.value).then_some((point, value))
    });
    let has_improved = improvement.is_some();
    if let Some((point, value)) = improvement {
        (best.point, best.value) = (point, value);
    }
    if gradient.dot(&direction) < settings.tolerance {
        Some(Termination::Converged)
    } else {
        (!has_improved).then_some(Termination::LineSearchFailed)
    }
}

/// Estimates the gradient and the lower triangle of the Hessian. `compute_change` maps (axis,
/// offset) pairs to the change in the objective.
///
/// Mixed derivatives use forward differences. They take half the evaluations of the central
/// differences in [`NegativeHessian`](super::NegativeHessian), and suffice for a search direction.
fn estimate_derivatives(
    dimension: usize,
    step: f64,
    mut compute_change: impl FnMut(&[(usize, f64)]) -> f64,
) -> (DVector<f64>, DMatrix<f64>) {
    let forward = DVector::from_fn(dimension, |axis, _| compute_change(&[(axis, step)]));
    let backward = DVector::from_fn(dimension, |axis, _| compute_change(&[(axis, -step)]));
    let mut second_differences = DMatrix::from_diagonal(&(&forward + &backward));
    for i in 0..dimension {
        for j in 0..i {
            second_differences[(i, j)] =
                compute_change(&[(i, step), (j, step)]) - forward[i] - forward[j];
        }
    }
    let gradient = (forward - backward) / (2.0 * step);
    (gradient, second_differences / (step * step))
}
