//! The default model: least squares for each gene, followed by empirical Bayes tests.
//!
//! In group g a gene is y = MESOR_g + β₁_g cos θ + β₂_g sin θ + covariates + noise, with a
//! noise variance that may differ between groups. `docs/bayesdcirc.md` has the details.

mod change_type;
mod constants;
mod gene_fit;
mod group_regression;
mod omnibus_test;
mod pair_estimates;
mod pairwise_test;
mod study_fit;
mod variance_ratio;

use circ_mcmc::Draws;

use crate::group_design::GroupDesign;
use crate::pairs::ByEffect;
use crate::posterior::Posterior;
use crate::{BayesDCirc, Error, Warning};
use group_regression::GroupRegression;
use study_fit::StudyFit;

pub(crate) fn fit(
    settings: &BayesDCirc,
    design: &GroupDesign<'_>,
    is_listed: &ByEffect<Vec<bool>>,
) -> Result<Posterior, Error> {
    let regression = GroupRegression::new(design, &settings.covariates)?;
    let stage = settings
        .monitor
        .stage("comparing groups", design.group_count());
    let study = StudyFit::new(&regression, design.tissue.expression());
    stage.advance(1)?;

    let mut comparisons = Vec::new();
    for group in 1..design.group_count() {
        let comparison = pairwise_test::compare_with_reference(
            &study,
            group,
            is_listed,
            settings.smallest_change,
            design.period,
        );
        comparisons.push(comparison);
        stage.advance(1)?;
    }
    let omnibus = omnibus_test::test_all_groups(&study, &comparisons, &is_listed.shape);

    let mut warnings = Vec::new();
    if !(omnibus.is_converged && comparisons.iter().all(|comparison| comparison.is_converged)) {
        warnings.push(Warning::PriorNotConverged);
    }
    Ok(Posterior {
        genes: comparisons
            .into_iter()
            .map(|comparison| comparison.genes)
            .collect(),
        prob_any_group: omnibus.probabilities,
        draws: Draws::default(),
        warnings,
    })
}
