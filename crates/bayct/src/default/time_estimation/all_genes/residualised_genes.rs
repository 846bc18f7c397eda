//! The data of the all-genes model: residuals from the nuisance terms, in blocks for SIMD.

use circ_cosinor::{Design, Residual, Subjects, moderate};
use circ_dist::vector::Lanes;
use circ_mcmc::linalg::orthonormalise_against;
use nalgebra::DMatrix;

use crate::clock_model::StandardisedGenes;
use crate::default::constants::{FOLD_COUNT, RANK_TOLERANCE, RSS_JITTER};

/// The number of genes in a block.
pub(super) const BLOCK_WIDTH: usize = 32;

/// A value for each gene of a block.
pub(super) type BlockValues = Lanes<BLOCK_WIDTH>;

/// The inverse-gamma posterior of a gene's noise variance, given that it has no rhythm.
#[derive(Clone, Copy)]
pub(super) struct NullVariancePosterior {
    /// The residual sum of squares plus the prior's.
    pub sum_of_squares: f64,
    /// The residual degrees of freedom plus the prior's.
    pub degrees_of_freedom: f64,
}

/// Genes of one fold, one per lane.
pub(super) struct GeneBlock {
    pub fold: usize,
    /// The number of lanes in use.
    pub gene_count: usize,
    /// By sample. Single precision halves the memory traffic.
    pub residuals: Vec<[f32; BLOCK_WIDTH]>,
    /// The sums of squares of the genes' [`NullVariancePosterior`].
    pub sums_of_squares: BlockValues,
    /// Half of its degrees of freedom.
    pub gamma_shapes: BlockValues,
}

/// One tissue's genes, shared by all chains.
pub(super) struct ResidualisedGenes {
    pub blocks: Vec<GeneBlock>,
    /// An orthonormal basis (samples × rank) of the intercepts, covariates and latent factors.
    pub nuisance_basis: DMatrix<f64>,
}

impl ResidualisedGenes {
    /// Projects out `design` and either one intercept or one for each of `subjects`. A missing value
    /// is replaced by the gene's mean. The prior of the variances is estimated from all genes.
    pub(super) fn new(
        data: &StandardisedGenes,
        gene_folds: &[usize],
        design: &Design,
        subjects: Option<&Subjects>,
    ) -> Self {
        let basis = build_nuisance_basis(design, subjects);
        let imputed = data
            .values
            .iter()
            .map(|value| if value.is_nan() { 0.0 } else { *value });
        let mut residuals = DMatrix::from_iterator(data.sample_count, data.genes.len(), imputed);
        residuals -= &basis * basis.tr_mul(&residuals);
        // Variances are moderated on the original scale, on which they are comparable between genes.
        let unscaled: Vec<Residual> = std::iter::zip(residuals.column_iter(), &data.genes)
            .map(|(column, gene)| Residual {
                rss: (column.norm_squared() + RSS_JITTER) * gene.standard_deviation.powi(2),
                df: (gene.observed_count - basis.ncols() as f64).max(1.0),
                mean: gene.mean,
            })
            .collect();
        let posteriors: Vec<NullVariancePosterior> =
            std::iter::zip(moderate(&unscaled), &data.genes)
                .map(|(variance, gene)| NullVariancePosterior {
                    sum_of_squares: variance.scale * variance.df / gene.standard_deviation.powi(2),
                    degrees_of_freedom: variance.df,
                })
                .collect();
        Self::from_residuals(basis, &residuals, &posteriors, gene_folds)
    }

    /// Packs `residuals` (samples × genes), which must be orthogonal to `nuisance_basis`, into blocks.
    pub(super) fn from_residuals(
        nuisance_basis: DMatrix<f64>,
        residuals: &DMatrix<f64>,
        posteriors: &[NullVariancePosterior],
        gene_folds: &[usize],
    ) -> Self {
        let mut blocks = Vec::new();
        for fold in 0..FOLD_COUNT {
            let fold_genes: Vec<usize> = (0..gene_folds.len())
                .filter(|&gene| gene_folds[gene] == fold)
                .collect();
            for genes in fold_genes.chunks(BLOCK_WIDTH) {
                // Unused lanes hold valid placeholders, and their draws are discarded.
                let mut block = GeneBlock {
                    fold,
                    gene_count: genes.len(),
                    residuals: vec![[0.0; BLOCK_WIDTH]; residuals.nrows()],
                    sums_of_squares: Lanes::splat(1.0),
                    gamma_shapes: Lanes::splat(2.0),
                };
                for (lane, &gene) in genes.iter().enumerate() {
                    for (lanes, residual) in block.residuals.iter_mut().zip(residuals.column(gene))
                    {
                        lanes[lane] = *residual as f32;
                    }
                    block.sums_of_squares[lane] = posteriors[gene].sum_of_squares;
                    block.gamma_shapes[lane] = 0.5 * posteriors[gene].degrees_of_freedom;
                }
                blocks.push(block);
            }
        }
        Self {
            blocks,
            nuisance_basis,
        }
    }
}

/// Orthonormalises the intercepts and the columns of `design`, and omits dependent columns.
pub(super) fn build_nuisance_basis(design: &Design, subjects: Option<&Subjects>) -> DMatrix<f64> {
    let sample_count = design.sample_count();
    let all_samples = [Vec::from_iter(0..sample_count)];
    let intercepts = subjects
        .map_or(&all_samples[..], Subjects::members)
        .iter()
        .map(|members| {
            (0..sample_count)
                .map(|sample| f64::from(members.contains(&sample)))
                .collect()
        });
    let mut basis: Vec<f64> = Vec::new();
    for mut column in intercepts.chain(design.columns().iter().cloned()) {
        if orthonormalise_against(&mut column, &basis, RANK_TOLERANCE).is_some() {
            basis.extend(column);
        }
    }
    DMatrix::from_vec(sample_count, basis.len() / sample_count, basis)
}
