//! Linearly dependent regressors: their detection by Householder QR decomposition, and a
//! generalised inverse that drops them.

use circ_dist::vector::dot;
use nalgebra::DMatrix;

use crate::Subjects;

/// A column is collinear with the preceding columns if regression on them leaves less than
/// this fraction of its sum of squares. The normal equations then lose half of their digits.
pub(super) const COLLINEARITY_TOLERANCE: f64 = 1e-8;
/// A residual below this fraction of the uncentred sum of squares is rounding error, as in
/// a constant column after centring.
const ROUNDING_TOLERANCE: f64 = 1e-24;

/// The index of the first column that is a linear combination of an intercept and the
/// preceding columns. All columns must have the same length.
pub(super) fn find_collinear_column<'a>(
    columns: impl IntoIterator<Item = &'a Vec<f64>>,
) -> Option<usize> {
    let columns: Vec<&Vec<f64>> = columns.into_iter().collect();
    let row_count = columns.first()?.len();
    let pooled = Subjects::pooled(row_count);
    let centred: Vec<Vec<f64>> = columns.iter().map(|column| pooled.centre(column)).collect();
    let triangle = DMatrix::from_vec(row_count, columns.len(), centred.concat())
        .qr()
        .unpack_r();
    (0..columns.len()).find(|&index| {
        // The squared diagonal of R is the residual sum of squares on the preceding columns.
        let rss = triangle
            .get((index, index))
            .map_or(0.0, |pivot| pivot * pivot);
        let is_independent = rss > COLLINEARITY_TOLERANCE * dot(&centred[index], &centred[index])
            && rss > ROUNDING_TOLERANCE * dot(columns[index], columns[index]);
        !is_independent
    })
}

/// Inverts a Gram matrix in place by Gauss-Jordan elimination. A column that is collinear
/// with earlier ones gets a row and a column of zeros, which nalgebra's decompositions do
/// not provide.
#[inline(always)]
pub(super) fn invert_gram(matrix: &mut [f64], sums_of_squares: &[f64], pivot_row: &mut [f64]) {
    let slope_count = sums_of_squares.len();
    for pivot in 0..slope_count {
        let diagonal = matrix[pivot * (slope_count + 1)];
        let reciprocal = if diagonal > COLLINEARITY_TOLERANCE * sums_of_squares[pivot] {
            diagonal.recip()
        } else {
            0.0
        };
        matrix[pivot * (slope_count + 1)] = 1.0;
        for (scaled, entry) in pivot_row.iter_mut().zip(&matrix[pivot * slope_count..]) {
            *scaled = entry * reciprocal;
        }
        for row in matrix.chunks_exact_mut(slope_count) {
            let factor = std::mem::take(&mut row[pivot]);
            row.iter_mut()
                .zip(&*pivot_row)
                .for_each(|(entry, scaled)| *entry -= factor * scaled);
        }
        matrix[pivot * slope_count..][..slope_count].copy_from_slice(pivot_row);
    }
}
