//! Detection of samples whose values are an exact copy of another sample's.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hasher};

use crate::Expression;

/// With fewer distinct values, two different samples could be equal by coincidence.
pub(super) const MIN_DISTINCT_VALUE_COUNT: usize = 5;
/// The most rows that are hashed to find candidates, which are then compared in full.
const MAX_HASHED_ROW_COUNT: usize = 200;

/// Returns the column index of each copy, with that of the first column that it equals.
pub(super) fn find_duplicate_columns(matrix: &Expression) -> Vec<(usize, usize)> {
    let mut hashers = vec![DefaultHasher::new(); matrix.samples.len()];
    let step = matrix.genes.len().div_ceil(MAX_HASHED_ROW_COUNT);
    for row in matrix.rows().step_by(step) {
        for (hasher, value) in hashers.iter_mut().zip(row) {
            hasher.write_u64(value.to_bits());
        }
    }
    let mut originals_by_hash: HashMap<u64, Vec<usize>> = HashMap::new();
    let mut pairs = Vec::new();
    for (column, hasher) in hashers.iter().enumerate() {
        let originals = originals_by_hash.entry(hasher.finish()).or_default();
        let is_equal = |&&original: &&usize| {
            (matrix.rows()).all(|row| row[original].to_bits() == row[column].to_bits())
        };
        match originals.iter().find(is_equal) {
            Some(&original) if has_varied_values(matrix, column) => pairs.push((column, original)),
            Some(_) => {}
            None => originals.push(column),
        }
    }
    pairs
}

fn has_varied_values(matrix: &Expression, column: usize) -> bool {
    let mut distinct_values = HashSet::new();
    matrix.iter_column(column).any(|value| {
        distinct_values.insert(value.to_bits());
        distinct_values.len() >= MIN_DISTINCT_VALUE_COUNT
    })
}
