//! Lists of clock genes, and the matching of gene symbols, aliases and Ensembl ids.

use std::collections::HashMap;

use circ_cosinor::Expression;

/// Each core clock gene's symbol, then its aliases and its human and mouse Ensembl ids.
const CORE_CLOCK_GENES: [&[&str]; 12] = [
    &["ARNTL", "BMAL1", "ENSG00000133794", "ENSMUSG00000055116"],
    &[
        "CIART",
        "C1ORF51",
        "GM129",
        "ENSG00000159208",
        "ENSMUSG00000038550",
    ],
    &["CRY1", "ENSG00000008405", "ENSMUSG00000020038"],
    &["CRY2", "ENSG00000121671", "ENSMUSG00000068742"],
    &["DBP", "ENSG00000105516", "ENSMUSG00000059824"],
    &["NPAS2", "ENSG00000170485", "ENSMUSG00000026077"],
    &["NR1D1", "ENSG00000126368", "ENSMUSG00000020889"],
    &["NR1D2", "ENSG00000174738", "ENSMUSG00000021775"],
    &["PER1", "ENSG00000179094", "ENSMUSG00000020893"],
    &["PER2", "ENSG00000132326", "ENSMUSG00000055866"],
    &["PER3", "ENSG00000049246", "ENSMUSG00000028957"],
    &["TEF", "ENSG00000167074", "ENSMUSG00000022389"],
];

/// A list of genes from whose expression molecular time is estimated.
///
/// The default is the mammalian core clock: ARNTL, CIART, CRY1, CRY2, DBP,
/// NPAS2, NR1D1, NR1D2, PER1, PER2, PER3 and TEF. Names match in any letter
/// case, and those twelve also by alias and by human or mouse Ensembl id.
///
/// ```
/// # use bayct::ClockGenes;
/// assert!(ClockGenes::default().contains("Bmal1"));
/// assert!(ClockGenes::new(["PER1"]).contains("ENSMUSG00000020893.17"));
/// assert!(!ClockGenes::new(["CCA1", "TOC1"]).contains("PER1"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClockGenes {
    /// Normalised names, sorted and without duplicates.
    keys: Vec<String>,
}

impl Default for ClockGenes {
    fn default() -> Self {
        Self::new(CORE_CLOCK_GENES.map(|names| names[0]))
    }
}

impl ClockGenes {
    /// A list of the genes with these names.
    pub fn new(names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut keys: Vec<String> = names
            .into_iter()
            .map(|name| normalise_name(name.as_ref()))
            .collect();
        keys.sort_unstable();
        keys.dedup();
        Self { keys }
    }

    /// Whether a gene of this name is on the list.
    pub fn contains(&self, gene: &str) -> bool {
        self.keys.binary_search(&normalise_name(gene)).is_ok()
    }

    /// The row indices of the listed genes that `expression` contains, in the list's alphabetical
    /// order. If several rows match one gene, an exact match of its upper-case symbol is
    /// preferred, and otherwise the alphabetically first name.
    pub fn rows(&self, expression: &Expression) -> Vec<usize> {
        self.match_rows(expression).into_iter().flatten().collect()
    }

    /// For each listed gene, its row index, or `None` if `expression` lacks it.
    pub(crate) fn match_rows(&self, expression: &Expression) -> Vec<Option<usize>> {
        find_rows(&self.keys, expression)
    }
}

/// The row index of each gene in `names`: an exact match if there is one, otherwise a synonym.
pub(crate) fn find_rows(names: &[String], expression: &Expression) -> Vec<Option<usize>> {
    let mut candidates: HashMap<String, Vec<usize>> = names
        .iter()
        .map(|name| (normalise_name(name), Vec::new()))
        .collect();
    let genes = expression.genes();
    for (row, gene) in genes.iter().enumerate() {
        if let Some(rows) = candidates.get_mut(&normalise_name(gene)) {
            rows.push(row);
        }
    }
    let select_row = |name: &String| {
        let rows = candidates[&normalise_name(name)].iter().copied();
        rows.min_by_key(|&row| (genes[row] != *name, &genes[row]))
    };
    names.iter().map(select_row).collect()
}

/// Converts to upper case, removes an Ensembl version suffix, and maps a core clock gene's
/// synonyms to its symbol.
fn normalise_name(name: &str) -> String {
    let mut name = name.trim().to_uppercase();
    if name.starts_with("ENS") {
        name.truncate(name.find('.').unwrap_or(name.len()));
    }
    match CORE_CLOCK_GENES
        .iter()
        .find(|synonyms| synonyms[1..].contains(&name.as_str()))
    {
        Some(synonyms) => synonyms[0].to_owned(),
        None => name,
    }
}
