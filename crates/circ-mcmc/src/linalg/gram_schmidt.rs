//! Modified Gram-Schmidt orthonormalisation, with one selective reorthogonalisation.

use circ_dist::vector::{dispatch, dot};

/// If a pass leaves less than this fraction of the squared norm, cancellation has cost more than
/// one decimal digit of orthogonality, which a second pass restores.
const REORTHOGONALISATION_RATIO: f64 = 0.01;

/// The decomposition column = basis · `coefficients` + `residual_norm` · (new unit vector).
///
/// It is one column of R in X = Q R, or equivalently one row of the Cholesky factor of XᵀX.
#[derive(Clone, Debug, PartialEq)]
pub struct Projection {
    /// The column's coefficient on each basis vector.
    pub coefficients: Vec<f64>,
    /// The norm of the column's component orthogonal to the basis.
    pub residual_norm: f64,
}

/// Replaces `column` with the unit vector along its component orthogonal to `basis`, which holds
/// concatenated orthonormal vectors of the same length as `column`.
///
/// Returns `None` if `column` is linearly dependent on the basis: the squared norm of that
/// component is at most `min_squared_norm_ratio` times that of `column`, or is NaN. The contents
/// of `column` are then unspecified.
///
/// ```
/// use circ_mcmc::linalg::orthonormalise_against;
///
/// let mut basis = Vec::new();
/// for mut column in [[2.0, 0.0, 0.0], [5.0, 0.0, 0.0], [1.0, 0.0, 3.0]] {
///     if orthonormalise_against(&mut column, &basis, 1e-12).is_some() {
///         basis.extend(column);
///     }
/// }
/// assert_eq!(basis, [1.0, 0.0, 0.0, 0.0, 0.0, 1.0]);
/// ```
pub fn orthonormalise_against(
    column: &mut [f64],
    basis: &[f64],
    min_squared_norm_ratio: f64,
) -> Option<Projection> {
    let row_count = column.len();
    let mut coefficients = vec![0.0; basis.len().checked_div(row_count)?];
    let original_squared_norm = dot(column, column);
    let mut squared_norm = original_squared_norm;
    // Two passes always suffice for a column that is numerically independent of the basis.
    for _ in 0..2 {
        for (coefficient, unit_vector) in coefficients.iter_mut().zip(basis.chunks(row_count)) {
            *coefficient += project_out(column, unit_vector);
        }
        squared_norm = dot(column, column);
        if squared_norm > REORTHOGONALISATION_RATIO * original_squared_norm {
            break;
        }
    }
    let residual_norm = squared_norm.sqrt();
    let inverse_norm = 1.0 / residual_norm;
    column.iter_mut().for_each(|value| *value *= inverse_norm);
    (squared_norm > min_squared_norm_ratio * original_squared_norm).then_some(Projection {
        coefficients,
        residual_norm,
    })
}

/// Subtracts from `target` its projection onto `unit_vector`, and returns the projection's
/// coefficient.
#[inline]
pub fn project_out(target: &mut [f64], unit_vector: &[f64]) -> f64 {
    let coefficient = dispatch(
        #[inline(always)]
        || dot(target, unit_vector),
    );
    subtract_scaled(target, coefficient, unit_vector);
    coefficient
}

/// Subtracts `scale` · `vector` from `target`, elementwise.
#[inline]
pub fn subtract_scaled(target: &mut [f64], scale: f64, vector: &[f64]) {
    dispatch(
        #[inline(always)]
        || {
            for (target, value) in target.iter_mut().zip(vector) {
                *target -= scale * value;
            }
        },
    );
}
