//! The Nelder-Mead simplex method (Nelder and Mead 1965), with the standard coefficients.

use super::termination::Termination;

/// An empirical limit, far above what a smooth objective needs.
const MAX_ITERATIONS_PER_DIMENSION: usize = 400;
/// The vertices can have equal values on opposite sides of a maximum, so the tolerance must be met
/// in this many consecutive iterations.
const REQUIRED_FLAT_ITERATIONS: usize = 2;
/// A simplex narrower than this, relative to its coordinates, is at the resolution of `f64`.
const MIN_RELATIVE_WIDTH: f64 = 1e-15;

// A trial point is centroid + coefficient · (centroid − worst vertex).
const REFLECTION: f64 = 1.0;
const EXPANSION: f64 = 2.0;
const OUTSIDE_CONTRACTION: f64 = 0.5;
const INSIDE_CONTRACTION: f64 = -0.5;

/// The result of [`maximise_nelder_mead`].
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Maximum {
    /// The best point found.
    pub point: Vec<f64>,
    /// The objective at `point`.
    pub value: f64,
    /// `Converged`, `IterationLimit`, or `NonFinite` if `value` is infinite.
    pub termination: Termination,
}

struct Vertex {
    point: Vec<f64>,
    value: f64,
}

/// Finds a local maximum of `objective`, which may be −∞ outside its domain. NaN is treated as −∞.
///
/// The initial simplex consists of `start` and its displacement by `simplex_size` along each axis.
/// The search converges when the values at the vertices differ by at most `tolerance`. It is
/// limited to 400 iterations for each dimension.
pub fn maximise_nelder_mead(
    start: &[f64],
    simplex_size: f64,
    tolerance: f64,
    mut objective: impl FnMut(&[f64]) -> f64,
) -> Maximum {
    let dimension = start.len();
    let mut evaluate_vertex = |point: Vec<f64>| Vertex {
        value: objective(&point).max(f64::NEG_INFINITY),
        point,
    };
    let mut simplex: Vec<Vertex> = (0..=dimension)
        .map(|axis| {
            let mut point = start.to_vec();
            if axis < dimension {
                point[axis] += simplex_size;
            }
            evaluate_vertex(point)
        })
        .collect();
    let (mut iteration_count, mut flat_iteration_count) = (0, 0);
    let termination = loop {
        simplex.sort_by(|a, b| b.value.total_cmp(&a.value));
        let (best, worst) = (&simplex[0], &simplex[dimension]);
        if best.value - worst.value > tolerance {
            flat_iteration_count = 0;
        } else {
            flat_iteration_count += 1;
        }
        if flat_iteration_count >= REQUIRED_FLAT_ITERATIONS
            || compute_relative_distance(&best.point, &worst.point) < MIN_RELATIVE_WIDTH
        {
            break Termination::Converged;
        }
        if iteration_count == MAX_ITERATIONS_PER_DIMENSION * dimension {
            break Termination::IterationLimit;
        }
        update_simplex(&mut simplex, &mut evaluate_vertex);
        iteration_count += 1;
    };
    let Vertex { point, value } = simplex.swap_remove(0);
    Maximum {
        point,
        value,
        termination: if value.is_finite() {
            termination
        } else {
            Termination::NonFinite
        },
    }
}

/// Computes the largest coordinate difference, relative to the coordinate if its magnitude exceeds
/// 1.
fn compute_relative_distance(reference: &[f64], point: &[f64]) -> f64 {
    reference
        .iter()
        .zip(point)
        .map(|(a, b)| (a - b).abs() / a.abs().max(1.0))
        .fold(0.0, f64::max)
}

/// Replaces the worst vertex by reflection, expansion or contraction, or else shrinks the simplex
/// towards the best vertex. `simplex` is sorted by decreasing value and has at least two vertices.
fn update_simplex(simplex: &mut [Vertex], mut evaluate_vertex: impl FnMut(Vec<f64>) -> Vertex) {
    let dimension = simplex.len() - 1;
    let (others, worst) = (&simplex[..dimension], &simplex[dimension]);
    let (best_value, second_worst_value) = (others[0].value, others[dimension - 1].value);
    let mut evaluate_trial = |coefficient: f64| {
        let coordinates = (0..dimension).map(|axis| {
            let sum: f64 = others.iter().map(|vertex| vertex.point[axis]).sum();
            let centroid = sum / dimension as f64;
            centroid + coefficient * (centroid - worst.point[axis])
        });
        evaluate_vertex(coordinates.collect())
    };
    let reflected = evaluate_trial(REFLECTION);
    let replacement = if reflected.value > best_value {
        let expanded = evaluate_trial(EXPANSION);
        Some(if expanded.value > reflected.value {
            expanded
        } else {
            reflected
        })
    } else if reflected.value > second_worst_value {
        Some(reflected)
    } else {
        let contracted = evaluate_trial(if reflected.value > worst.value {
            OUTSIDE_CONTRACTION
        } else {
            INSIDE_CONTRACTION
        });
        (contracted.value > worst.value.max(reflected.value)).then_some(contracted)
    };
    if let Some(vertex) = replacement {
        simplex[dimension] = vertex;
        return;
    }
    for index in 1..=dimension {
        let coordinates = simplex[0].point.iter().zip(&simplex[index].point);
        simplex[index] = evaluate_vertex(coordinates.map(|(a, b)| 0.5 * (a + b)).collect());
    }
}
