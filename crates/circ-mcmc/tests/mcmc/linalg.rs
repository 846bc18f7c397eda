//! Tests of the Cholesky factor and the Gram-Schmidt step, against nalgebra.

use circ_mcmc::linalg::{Cholesky, orthonormalise_against};
use circ_mcmc::{gibbs, stream};
use nalgebra::{DMatrix, DVector};
use rand::RngExt;
use rand_distr::StandardNormal;

const TOLERANCE: f64 = 1e-10;

fn sample_normal_matrix(row_count: usize, column_count: usize) -> DMatrix<f64> {
    let mut rng = stream(1, column_count as u64);
    DMatrix::from_fn(row_count, column_count, |_, _| rng.sample(StandardNormal))
}

/// Samples a well-conditioned positive definite matrix.
fn sample_gram_matrix(size: usize) -> DMatrix<f64> {
    let design = sample_normal_matrix(size + 20, size);
    design.tr_mul(&design)
}

fn factorise_matrix(matrix: &DMatrix<f64>) -> Option<Cholesky> {
    Cholesky::from_fn(matrix.nrows(), |row, column| matrix[(row, column)])
}

fn unpack_factor(factor: &Cholesky) -> DMatrix<f64> {
    DMatrix::from_fn(factor.size(), factor.size(), |row, column| {
        factor.row(row).get(column).copied().unwrap_or(0.0)
    })
}

#[test]
fn cholesky_factor_solves_and_determinant_match_nalgebra() {
    for size in [1, 2, 5, 17] {
        let matrix = sample_gram_matrix(size);
        let factor = factorise_matrix(&matrix).unwrap();
        let expected = matrix.clone().cholesky().unwrap();
        assert!((unpack_factor(&factor) - expected.l()).amax() < TOLERANCE);
        let ln_determinant = 2.0 * factor.compute_ln_sqrt_determinant();
        assert!((ln_determinant - expected.ln_determinant()).abs() < TOLERANCE);

        let vector = DVector::from_fn(size, |index, _| 1.0 + index as f64);
        let mut solution = vector.clone();
        factor.solve_lower(solution.as_mut_slice());
        factor.solve_lower_transposed(solution.as_mut_slice());
        assert!((&solution - expected.solve(&vector)).amax() < TOLERANCE);

        let sparse_vector = Vec::from_iter(vector.iter().copied().enumerate());
        let quadratic_form = factor.compute_inverse_quadratic_form(&sparse_vector);
        assert!((quadratic_form - vector.dot(&solution)).abs() < TOLERANCE);
    }
}

#[test]
fn regression_ln_evidence_matches_nalgebra_without_allocating() {
    let (mut precision, mut information) = (sample_gram_matrix(6), DVector::repeat(6, 3.0));
    let factor = precision.clone().cholesky().unwrap();
    let expected = 0.5 * (information.dot(&factor.solve(&information)) - factor.ln_determinant());
    let allocations = allocation_counter::measure(|| {
        let ln_evidence =
            gibbs::regression_ln_evidence(precision.as_mut_slice(), information.as_mut_slice());
        assert!((ln_evidence.unwrap() - expected).abs() < TOLERANCE);
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn cholesky_rejects_matrices_that_are_not_numerically_positive_definite() {
    let is_accepted = |diagonal: f64| {
        factorise_matrix(&DMatrix::from_row_slice(2, 2, &[1.0, 1.0, 1.0, diagonal])).is_some()
    };
    assert!(is_accepted(1.0 + 2e-14));
    for diagonal in [1.0 + 5e-15, 1.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(!is_accepted(diagonal), "diagonal = {diagonal}");
    }
}

#[test]
fn cholesky_truncates_and_regrows_without_allocating() {
    let matrix = sample_gram_matrix(4);
    let expected = factorise_matrix(&matrix).unwrap();
    let mut factor = expected.clone();
    let allocations = allocation_counter::measure(|| {
        factor.truncate(3);
        factor.truncate(9);
        let mut row = [0, 1, 2].map(|column| matrix[(3, column)]);
        factor.solve_lower(&mut row);
        let pivot = matrix[(3, 3)] - row.iter().map(|entry| entry * entry).sum::<f64>();
        factor.push_row(&row, pivot.sqrt());
    });
    assert_eq!(allocations.count_total, 0);
    assert!((unpack_factor(&factor) - unpack_factor(&expected)).amax() < TOLERANCE);
}

#[test]
fn gram_schmidt_stays_orthonormal_on_an_ill_conditioned_matrix() {
    // The condition number of this Vandermonde matrix is about 10⁸.
    let design = DMatrix::from_fn(50, 12, |row, power| (row as f64 / 49.0).powi(power as i32));
    let (mut basis, mut factor) = (Vec::new(), Cholesky::default());
    for column in design.as_slice().chunks(50) {
        let mut column = column.to_vec();
        let projection = orthonormalise_against(&mut column, &basis, 1e-20).unwrap();
        factor.push_row(&projection.coefficients, projection.residual_norm);
        basis.extend(column);
    }
    let basis = DMatrix::from_vec(50, 12, basis);
    assert!((basis.tr_mul(&basis) - DMatrix::identity(12, 12)).amax() < 1e-13);
    assert!((basis * unpack_factor(&factor).transpose() - design).amax() < 1e-13);
}

#[test]
fn gram_schmidt_detects_dependent_columns_at_the_threshold() {
    let is_independent =
        |mut column: [f64; 2]| orthonormalise_against(&mut column, &[1.0, 0.0], 1e-12).is_some();
    assert!(is_independent([5.0, 5.1e-6]));
    for column in [[5.0, 4.9e-6], [0.0, 0.0], [1.0, f64::NAN]] {
        assert!(!is_independent(column), "column = {column:?}");
    }
    assert_eq!(orthonormalise_against(&mut [], &[], 1e-12), None);
}
