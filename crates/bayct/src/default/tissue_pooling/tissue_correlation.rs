//! Tempering of the evidence from tissues whose residuals are correlated within subjects.
//!
//! If a gene's residuals have correlation r between J tissues, a spurious rhythm in one tissue tends
//! to recur in the others. The likelihood from each other tissue is therefore raised to the power
//! (1 − r) / (1 + (J − 1) r).

use std::collections::HashMap;

use circ_cosinor::regression::RepeatedMeasures;
use circ_dist::vector::dot;
use circ_mcmc::parallel;

use crate::default::rhythm_tests::TissueRhythmTests;
use crate::study_index::StudyIndex;

/// One gene's residual correlation, averaged over pairs of tissues.
#[derive(Clone, Copy)]
struct GeneCorrelation {
    /// NaN with fewer than two tissues.
    correlation: f64,
    /// The number of tissues in which the gene was fitted.
    tissue_count: f64,
}

/// The pairing of residuals across tissues. A visit is a subject's first, second, … sample in time.
struct VisitIndex {
    /// By tissue and residual.
    visits: Vec<Vec<usize>>,
    visit_count: usize,
}

/// By gene, the tempering exponent. Each correlation is first shrunk towards the mean over genes.
pub(super) fn compute_tempering_exponents(
    study: &StudyIndex<'_>,
    tests: &[TissueRhythmTests],
) -> Vec<f64> {
    let genes = estimate_correlations(study, tests);
    let mean_degrees_of_freedom = tests
        .iter()
        .map(|tissue| tissue.regression.df())
        .sum::<f64>()
        / tests.len() as f64;
    let defined = genes.iter().filter(|gene| !gene.correlation.is_nan());
    let average_genes = |compute_term: &dyn Fn(&GeneCorrelation) -> f64| {
        defined.clone().map(compute_term).sum::<f64>() / defined.clone().count() as f64
    };
    let mean = average_genes(&|gene| gene.correlation);
    let total_variance = average_genes(&|gene| (gene.correlation - mean).powi(2));
    // The large-sample variance of an intraclass correlation.
    let sampling_variance = average_genes(&|&GeneCorrelation { tissue_count, .. }| {
        2.0 * ((1.0 - mean) * (1.0 + (tissue_count - 1.0) * mean)).powi(2)
            / (tissue_count * (tissue_count - 1.0) * mean_degrees_of_freedom)
    });
    let reliability = (1.0 - sampling_variance / total_variance).max(0.0);
    let compute_exponent = |gene: &GeneCorrelation| {
        let correlation = (mean + reliability * (gene.correlation - mean)).clamp(0.0, 1.0);
        if correlation.is_nan() {
            1.0
        } else {
            (1.0 - correlation) / (1.0 + (gene.tissue_count - 1.0) * correlation)
        }
    };
    genes.iter().map(compute_exponent).collect()
}

/// For J unit-norm residual vectors, the squared norm of their sum is J + J (J − 1) r.
fn estimate_correlations(
    study: &StudyIndex<'_>,
    tests: &[TissueRhythmTests],
) -> Vec<GeneCorrelation> {
    let index = index_visits(study, tests);
    let create_workspace = || {
        let workspaces: Vec<_> = tests
            .iter()
            .map(|tissue| tissue.regression.workspace())
            .collect();
        (workspaces, Vec::new(), vec![0.0; index.visit_count])
    };
    parallel::map_with_workspace(
        study.genes.len(),
        create_workspace,
        |(workspaces, residuals, sums), gene| {
            let mut tissue_count = 0.0;
            sums.fill(0.0);
            for (tissue, workspace) in workspaces.iter_mut().enumerate() {
                let expression = study.tissues[tissue].expression();
                residuals.clear();
                if let Some(row) = study.rows[tissue][gene]
                    && let Ok(fit) =
                        workspace.fit_and_append_residuals(expression.row(row), residuals)
                {
                    let inverse_norm = fit.rss.sqrt().recip();
                    for (&visit, residual) in index.visits[tissue].iter().zip(&*residuals) {
                        sums[visit] += inverse_norm * residual;
                    }
                    tissue_count += 1.0;
                }
            }
            let correlation = if tissue_count > 1.0 {
                (dot(sums, sums) - tissue_count) / (tissue_count * (tissue_count - 1.0))
            } else {
                f64::NAN
            };
            GeneCorrelation {
                correlation,
                tissue_count,
            }
        },
    )
}

fn index_visits(study: &StudyIndex<'_>, tests: &[TissueRhythmTests]) -> VisitIndex {
    // Keyed by the subject's index in the study and the sample's rank in time.
    let mut visit_indices: HashMap<(usize, usize), usize> = HashMap::new();
    let mut visits = Vec::new();
    for (tissue, TissueRhythmTests { regression, .. }) in tests.iter().enumerate() {
        let samples = study.slice_tissue(tissue, &study.samples);
        let study_subjects = study.slice_tissue(tissue, study.subjects.subject_indices());
        let mut tissue_visits = vec![0; regression.residual_count()];
        for (subject, columns) in study.tissue_subjects[tissue].members().iter().enumerate() {
            let mut get_visit = |rank: usize| {
                let next_index = visit_indices.len();
                *visit_indices
                    .entry((study_subjects[columns[0]], rank))
                    .or_insert(next_index)
            };
            if regression.repeated_measures() == RepeatedMeasures::SubjectMeans {
                tissue_visits[subject] = get_visit(0);
                continue;
            }
            let get_time = |&column: &usize| samples[column].time.unwrap_or(f64::INFINITY);
            let mut columns_by_time = columns.clone();
            columns_by_time.sort_by(|a, b| get_time(a).total_cmp(&get_time(b)));
            for (rank, column) in columns_by_time.into_iter().enumerate() {
                tissue_visits[column] = get_visit(rank);
            }
        }
        visits.push(tissue_visits);
    }
    VisitIndex {
        visits,
        visit_count: visit_indices.len(),
    }
}
