//! The listed clock genes that are present in one tissue, and their cross-fitting folds.

use circ_cosinor::Design;

use super::screening::{Screening, screen_clock_genes};
use crate::ClockGenes;
use crate::clock_model::StandardisedGenes;
use crate::default::constants::FOLD_COUNT;
use crate::default::phase_estimates::RowFolds;
use crate::study_index::StudyIndex;

pub(super) struct ClockGenePanel {
    pub data: StandardisedGenes,
    /// By gene of `data`, its index in the list of clock genes. It identifies the gene across
    /// tissues and determines its fold.
    pub list_indices: Vec<usize>,
    /// By fold, the indices of its genes in `data`. All tissues have the same number of folds.
    pub folds: Vec<Vec<usize>>,
    pub screening: Screening,
}

impl ClockGenePanel {
    pub(super) fn new(
        genes: &ClockGenes,
        study: &StudyIndex<'_>,
        tissue: usize,
        design: &Design,
    ) -> Self {
        let expression = study.tissues[tissue].expression();
        let rows = genes.match_rows(expression);
        let data = StandardisedGenes::from_rows(expression, rows.iter().copied().flatten());
        let list_indices: Vec<usize> = (data.genes.iter())
            .filter_map(|gene| rows.iter().position(|row| *row == Some(gene.row)))
            .collect();
        let mut folds = vec![Vec::new(); rows.len().min(FOLD_COUNT)];
        for (gene, list_index) in list_indices.iter().enumerate() {
            folds[list_index % FOLD_COUNT].push(gene);
        }
        Self {
            screening: screen_clock_genes(study, tissue, design, &data),
            data,
            list_indices,
            folds,
        }
    }

    pub(super) fn map_rows_to_folds(&self) -> RowFolds {
        let mut row_folds = RowFolds::new();
        for (fold, genes) in self.folds.iter().enumerate() {
            row_folds.extend(genes.iter().map(|&gene| (self.data.genes[gene].row, fold)));
        }
        row_folds
    }
}
