//! The Cholesky-Banachiewicz (row by row) factorisation A = L Lᵀ of a small matrix.
//!
//! The routines are generic over `row_start`, which maps a row index to its offset in a buffer.
//! They therefore serve both the packed [`Cholesky`] and the square [`InPlaceCholesky`].

use crate::error::{Error, check_length};

/// A pivot below this fraction of its diagonal entry (about 50 machine epsilons) is rounding error.
const MIN_RELATIVE_PIVOT: f64 = 1e-14;

/// The lower-triangular factor L of a symmetric positive definite matrix A = L Lᵀ.
///
/// The rows are packed, so the factor of a leading submatrix is a prefix of the storage. Solving,
/// [truncating](Self::truncate) and [regrowing](Self::push_row) to a previous size do not allocate.
///
/// ```
/// use circ_mcmc::linalg::Cholesky;
///
/// let matrix = [[4.0, 2.0], [2.0, 10.0]];
/// let factor = Cholesky::from_fn(2, |row, column| matrix[row][column]).unwrap();
/// assert_eq!(factor.row(1), [1.0, 3.0]);
///
/// let mut solution = [8.0, 22.0];
/// factor.solve_lower(&mut solution);
/// factor.solve_lower_transposed(&mut solution);
/// assert_eq!(solution, [1.0, 2.0]);
/// ```
#[derive(Clone, Debug, Default)]
pub struct Cholesky {
    entries: Vec<f64>,
    size: usize,
}

#[inline]
fn get_packed_row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl Cholesky {
    /// Factorises the `size` × `size` matrix whose lower triangle is `entry(row, column)`.
    ///
    /// Returns `None` unless the matrix is finite and numerically positive definite: every pivot
    /// must exceed 10⁻¹⁴ times its diagonal entry.
    pub fn from_fn(size: usize, entry: impl Fn(usize, usize) -> f64) -> Option<Self> {
        let mut entries = Vec::with_capacity(get_packed_row_start(size));
        for row in 0..size {
            entries.extend((0..=row).map(|column| entry(row, column)));
        }
        factorise_rows(&mut entries, size, get_packed_row_start).ok()?;
        Some(Self { entries, size })
    }

    /// Returns the number of rows.
    #[inline]
    pub fn size(&self) -> usize {
        self.size
    }

    /// Returns row `index` of L, up to and including the diagonal.
    ///
    /// # Panics
    ///
    /// Panics unless `index` is less than the size.
    #[inline]
    pub fn row(&self, index: usize) -> &[f64] {
        &self.entries[get_packed_row_start(index)..][..=index]
    }

    /// Returns diagonal entry `index` of L.
    ///
    /// # Panics
    ///
    /// Panics unless `index` is less than the size.
    #[inline]
    pub fn diagonal(&self, index: usize) -> f64 {
        self.row(index)[index]
    }

    /// Appends a row to L. If A gains the column (a, d), then `off_diagonal` is L⁻¹ a and
    /// `diagonal` is √(d − |L⁻¹ a|²), which must be positive.
    ///
    /// # Panics
    ///
    /// Panics unless the length of `off_diagonal` equals the size.
    #[inline]
    pub fn push_row(&mut self, off_diagonal: &[f64], diagonal: f64) {
        assert_eq!(
            off_diagonal.len(),
            self.size,
            "off_diagonal: expected one entry for each existing row"
        );
        self.entries.extend_from_slice(off_diagonal);
        self.entries.push(diagonal);
        self.size += 1;
    }

    /// Keeps at most the first `size` rows, which are the factor of the leading submatrix of A.
    #[inline]
    pub fn truncate(&mut self, size: usize) {
        self.size = self.size.min(size);
        self.entries.truncate(get_packed_row_start(self.size));
    }

    /// Replaces `vector` with L⁻¹ `vector`. A shorter vector uses the leading submatrix of L.
    ///
    /// # Panics
    ///
    /// Panics if `vector` is longer than the size.
    #[inline]
    pub fn solve_lower(&self, vector: &mut [f64]) {
        substitute_forward(&self.entries, get_packed_row_start, vector);
    }

    /// Replaces `vector` with L⁻ᵀ `vector`. A shorter vector uses the leading submatrix of L.
    ///
    /// # Panics
    ///
    /// Panics if `vector` is longer than the size.
    #[inline]
    pub fn solve_lower_transposed(&self, vector: &mut [f64]) {
        substitute_backward(&self.entries, get_packed_row_start, vector);
    }

    /// Computes vᵀ A⁻¹ v for the sparse vector v, given as (index, value) pairs.
    ///
    /// # Panics
    ///
    /// Panics unless every index is less than the size.
    pub fn compute_inverse_quadratic_form(&self, sparse_vector: &[(usize, f64)]) -> f64 {
        let mut vector = vec![0.0; self.size];
        for &(index, value) in sparse_vector {
            vector[index] += value;
        }
        self.solve_lower(&mut vector);
        circ_dist::vector::dot(&vector, &vector)
    }

    /// Computes ln det L, which equals (ln det A) / 2.
    pub fn compute_ln_sqrt_determinant(&self) -> f64 {
        sum_ln_diagonal(&self.entries, self.size, get_packed_row_start)
    }
}

/// A Cholesky factor that occupies the lower triangle of the caller's square row-major matrix.
pub(crate) struct InPlaceCholesky<'a> {
    entries: &'a [f64],
    size: usize,
}

impl<'a> InPlaceCholesky<'a> {
    /// Overwrites the lower triangle of `matrix` with its factor. `name` identifies it in an error.
    pub(crate) fn new(
        name: &'static str,
        matrix: &'a mut [f64],
        size: usize,
    ) -> Result<Self, Error> {
        check_length(name, size * size, matrix.len())?;
        factorise_rows(matrix, size, |row| row * size)
            .map_err(|column| Error::Singular { name, column })?;
        Ok(Self {
            entries: matrix,
            size,
        })
    }

    pub(crate) fn solve_lower(&self, vector: &mut [f64]) {
        substitute_forward(self.entries, |row| row * self.size, vector);
    }

    pub(crate) fn solve_lower_transposed(&self, vector: &mut [f64]) {
        substitute_backward(self.entries, |row| row * self.size, vector);
    }

    pub(crate) fn compute_ln_sqrt_determinant(&self) -> f64 {
        sum_ln_diagonal(self.entries, self.size, |row| row * self.size)
    }
}

/// Overwrites the lower triangle of A with L, or returns the index of the first invalid pivot.
#[inline]
fn factorise_rows(
    entries: &mut [f64],
    size: usize,
    row_start: impl Fn(usize) -> usize + Copy,
) -> Result<(), usize> {
    for index in 0..size {
        let (previous_rows, remainder) = entries.split_at_mut(row_start(index));
        let (off_diagonal, remainder) = remainder.split_at_mut(index);
        substitute_forward(previous_rows, row_start, off_diagonal);
        let diagonal = &mut remainder[0];
        let pivot = *diagonal - sum_products(off_diagonal, off_diagonal);
        if !(pivot > MIN_RELATIVE_PIVOT * *diagonal && pivot.is_finite()) {
            return Err(index);
        }
        *diagonal = pivot.sqrt();
    }
    Ok(())
}

#[inline]
fn substitute_forward(entries: &[f64], row_start: impl Fn(usize) -> usize, vector: &mut [f64]) {
    for index in 0..vector.len() {
        let row = &entries[row_start(index)..][..=index];
        vector[index] = (vector[index] - sum_products(&row[..index], vector)) / row[index];
    }
}

#[inline]
fn substitute_backward(entries: &[f64], row_start: impl Fn(usize) -> usize, vector: &mut [f64]) {
    for index in (0..vector.len()).rev() {
        let row = &entries[row_start(index)..][..=index];
        let solution = vector[index] / row[index];
        vector[index] = solution;
        for (value, entry) in vector[..index].iter_mut().zip(row) {
            *value -= entry * solution;
        }
    }
}

fn sum_ln_diagonal(entries: &[f64], size: usize, row_start: impl Fn(usize) -> usize) -> f64 {
    (0..size)
        .map(|index| entries[row_start(index) + index].ln())
        .sum()
}

/// A scalar dot product over the shorter length. The rows are too short to fill SIMD lanes.
#[inline]
fn sum_products(left: &[f64], right: &[f64]) -> f64 {
    left.iter().zip(right).map(|(a, b)| a * b).sum()
}
