//! Matrices with several kinds of measurement for each sample, as MaxQuant writes them.

use std::collections::BTreeMap;

use crate::candidates::Candidates;
use crate::error::Problem;
use crate::hint::Hint;
use crate::text::identifiers::split_words;
use crate::text::row::Row;

/// Words that name a kind of measurement.
const MEASUREMENT_WORDS: [&str; 24] = [
    "intensity",
    "lfq",
    "baq",
    "ibaq",
    "count",
    "counts",
    "reads",
    "fpkm",
    "rpkm",
    "tpm",
    "cpm",
    "signal",
    "detection",
    "pval",
    "peptides",
    "unique",
    "razor",
    "coverage",
    "abundance",
    "raw",
    "norm",
    "normalized",
    "normalised",
    "identification",
];
/// A smaller family consists of annotation columns, such as a total `Intensity`.
const MIN_FAMILY_SIZE: usize = 3;

fn name_family(header: &str) -> String {
    let mut words = split_words(header);
    words.retain(|word| MEASUREMENT_WORDS.contains(&word.as_str()));
    words.join(" ")
}

/// Flags the columns of the families that are not selected. Several families are an error unless
/// `selected`, such as `LFQ intensity`, names one.
pub(super) fn flag_other_families(
    header: &Row,
    selected: Option<&str>,
) -> Result<Vec<bool>, Problem> {
    let names: Vec<String> = (0..header.len())
        .map(|column| name_family(&header.format_cell(column)))
        .collect();
    let mut columns_by_family: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (column, name) in names
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty())
    {
        columns_by_family.entry(name).or_default().push(column);
    }
    columns_by_family.retain(|_, columns| columns.len() >= MIN_FAMILY_SIZE);
    let selected_family = selected.map(name_family);
    let chosen = (columns_by_family.iter())
        .map(|(name, columns)| {
            (
                format!(
                    "{name:?} (as in {:?})",
                    header.format_cell(columns[columns.len() - 1])
                ),
                *name,
            )
        })
        .collect::<Candidates<&str>>()
        .keep_best(|name| selected_family.as_deref() == Some(name))
        .choose("the kind of measurement", Hint::ValueColumn)?;
    let is_other = |name: &String| {
        Some(name.as_str()) != chosen && columns_by_family.contains_key(name.as_str())
    };
    Ok(names.iter().map(is_other).collect())
}
