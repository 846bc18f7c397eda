//! Matching of the samples of matrices to the rows of a sample sheet.

use std::collections::HashSet;

use super::matrix::Matrix;
use super::name_matching::match_names;
use super::sample_sheet::SheetTable;
use super::sheet_columns::SheetRole;
use crate::error::Error;
use crate::note::ReadLog;

/// Collects the sample names of a sheet. The first column is used if no header identifies them.
pub(super) fn collect_sheet_names(sheet: &SheetTable) -> Result<HashSet<String>, Error> {
    let mut name_columns = sheet.find_name_columns()?;
    if name_columns.is_empty() {
        name_columns.push(0);
    }
    Ok(name_columns
        .into_iter()
        .flat_map(|column| sheet.parse_names(column))
        .collect())
}

/// Selects the column of the sheet that contains the most sample names of `matrices`.
/// If none contains any, it selects the column whose header identifies it as the names.
pub(super) fn select_name_column(sheet: &SheetTable, matrices: &[Matrix]) -> Result<usize, Error> {
    let matrix_names: Vec<String> = matrices
        .iter()
        .flat_map(|matrix| matrix.headers.clone())
        .collect();
    let count_matches = |column: usize| {
        let matches = match_names(&matrix_names, &sheet.parse_names(column));
        matches.map_or(0, |matches| {
            matches.into_iter().flatten().collect::<HashSet<_>>().len()
        })
    };
    let declared_column = sheet.find_name_columns()?.first().copied();
    let declared_count = declared_column.map_or(0, count_matches);
    if declared_count == matrix_names.len() {
        return declared_column.ok_or_else(|| sheet.build_missing_role_error(SheetRole::Sample));
    }
    // Any numeric column, such as a row index, can coincide with the numbers in sample names.
    let is_coincidental = |column: usize| {
        let is_number = |name: &String| name.trim_start_matches('X').parse::<f64>().is_ok();
        sheet.parse_names(column).iter().all(is_number)
            && (declared_count > 0 || !matrix_names.iter().all(is_number))
    };
    // `max_by_key` returns the last maximum, so reversing resolves ties by priority.
    (sheet.list_candidate_name_columns()?.into_iter().rev())
        .filter(|&column| Some(column) == declared_column || !is_coincidental(column))
        .map(|column| (column, count_matches(column)))
        .max_by_key(|(_, count)| *count)
        .and_then(|(column, count)| (count > 0).then_some(column))
        .or(declared_column)
        .ok_or_else(|| sheet.build_missing_role_error(SheetRole::Sample))
}

/// Renames the samples of `matrix` to their spelling in `sheet_names`, and removes those that the
/// sheet does not name. If it names none, the matrix is unchanged, and joining it to the sheet fails.
pub(super) fn adopt_sheet_names(
    mut matrix: Matrix,
    sheet_names: &[String],
    log: &mut ReadLog,
) -> Result<Matrix, Error> {
    let matches = match_names(&matrix.headers, sheet_names)
        .map_err(|problem| problem.into_error(&log.file))?;
    let mut matched = HashSet::new();
    if let Some(&index) = matches
        .iter()
        .flatten()
        .find(|&&index| !matched.insert(index))
    {
        let name = &sheet_names[index];
        let problem = format!(
            "expected unique sample names to match to the sample sheet, found {name:?} more than once"
        );
        return Err(Error::in_file(&log.file, problem));
    }
    if matched.is_empty() {
        return Ok(matrix);
    }
    let is_matched: Vec<bool> = matches.iter().map(Option::is_some).collect();
    matrix = matrix.exclude_samples(
        &is_matched,
        "samples excluded because the sample sheet does not name them",
        log,
    )?;
    let names: Vec<String> = matches
        .into_iter()
        .flatten()
        .map(|index| sheet_names[index].clone())
        .collect();
    if let Some((header, name)) =
        std::iter::zip(&matrix.headers, &names).find(|(header, name)| header != name)
    {
        log.add_note(
            format!("names such as {header:?} were matched to {name:?} in the sample sheet"),
            None,
        );
    }
    matrix.rename_samples(names)
}
