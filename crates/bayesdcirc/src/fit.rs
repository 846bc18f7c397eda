//! The fitting procedure: validation, the selected preset, and assembly of the results.

use std::collections::HashSet;

use circ_cosinor::{Fdr, Period, Status, Study, q_values};
use circ_mcmc::{Interval, parallel};

use crate::group_design::GroupDesign;
use crate::pairs::{ByEffect, Effect};
use crate::posterior::{GenePosterior, Posterior};
use crate::settings::Preset;
use crate::{
    BayesDCirc, Category, ChangeTest, Error, Fit, GeneResult, Rhythm, Warning, default, published,
};

/// An upper bound on the hyperparameters whose draws the published model stores.
const MAX_STORED_PARAMETER_COUNT: usize = 12;

impl BayesDCirc {
    /// Fits the model.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, a sample has no group or time, a group has fewer than
    /// three times of day, a covariate is missing or confounded, or the fit is cancelled.
    pub fn fit(&self, study: &Study) -> Result<Fit, Error> {
        let (fdr, period) = (Fdr::new(self.fdr)?, Period::new(self.period)?);
        self.schedule.validate_storage(MAX_STORED_PARAMETER_COUNT)?;
        self.smallest_change.validate()?;
        let tissue = self.select_tissue(study)?;
        let design = GroupDesign::new(&tissue, self.reference.as_deref(), period)?;

        let lists = ByEffect {
            shape: &self.known.shape,
            mesor: &self.known.mesor,
        };
        let is_listed = ByEffect::from_fn(|effect| {
            flag_listed_genes(tissue.expression().genes(), lists[effect])
        });
        let posterior = match self.preset {
            Preset::Default => default::fit(self, &design, &is_listed)?,
            Preset::Published => published::fit(self, &design, &is_listed)?,
        };
        let mut fit = build_fit(&design, posterior, fdr);
        fit.schedule = fit.convergence.is_some().then_some(self.schedule);
        if Effect::ALL.iter().any(|&effect| !lists[effect].is_empty())
            && !Effect::ALL
                .iter()
                .any(|&effect| is_listed[effect].contains(&true))
        {
            fit.warnings.push(Warning::NoKnownGene);
        }
        Ok(fit)
    }
}

/// Whether each of `genes` is in `list`, ignoring letter case.
fn flag_listed_genes(genes: &[String], list: &[String]) -> Vec<bool> {
    let names: HashSet<String> = list.iter().map(|name| name.to_uppercase()).collect();
    genes
        .iter()
        .map(|gene| !names.is_empty() && names.contains(&gene.to_uppercase()))
        .collect()
}

fn build_fit(design: &GroupDesign<'_>, posterior: Posterior, fdr: Fdr) -> Fit {
    let groups = design.group_names[1..].to_vec();
    let mut genes = Vec::new();
    for (group, posteriors) in groups.iter().zip(&posterior.genes) {
        genes.extend(build_gene_results(
            design,
            group,
            posteriors,
            &posterior.prob_any_group,
            fdr,
        ));
    }
    let draws = posterior.draws;
    Fit {
        genes,
        reference: design.group_names[0].clone(),
        groups,
        period: design.period.length(),
        convergence: (draws.chain_count() > 0).then(|| draws.convergence()),
        draws,
        schedule: None,
        warnings: posterior.warnings,
    }
}

/// The results of one non-reference group, in row order.
fn build_gene_results(
    design: &GroupDesign<'_>,
    group: &str,
    posteriors: &[Result<GenePosterior, Status>],
    prob_any_group: &[f64],
    fdr: Fdr,
) -> impl Iterator<Item = GeneResult> {
    let selectors: [fn(&GenePosterior) -> f64; 4] = [
        |gene| gene.prob_shape,
        |gene| gene.prob_mesor,
        |gene| gene.prob_amplitude,
        |gene| gene.prob_phase,
    ];
    let [shape, mesor, amplitude, phase]: [Vec<ChangeTest>; 4] =
        parallel::map(selectors, |select| {
            build_change_tests(posteriors, select, fdr)
        })
        .try_into()
        .expect("map returns one result for each selector");
    let (gene_names, period) = (design.tissue.expression().genes(), design.period);
    posteriors.iter().enumerate().map(move |(row, posterior)| {
        let mut result = GeneResult {
            gene: gene_names[row].clone(),
            group: group.to_owned(),
            status: Status::Ok,
            category: Category::Undecided,
            prob_any_group: f64::NAN,
            shape: shape[row],
            mesor: mesor[row],
            amplitude: amplitude[row],
            phase: phase[row],
            mesor_change: Interval::UNDEFINED,
            amplitude_change: Interval::UNDEFINED,
            peak_shift: Interval::UNDEFINED,
            rhythms: [Rhythm::UNDEFINED; 2],
        };
        match posterior {
            Err(status) => result.status = *status,
            Ok(gene) => {
                let intervals = gene.contrast.compute_intervals();
                result.category = gene
                    .categories
                    .classify(gene.prob_shape, result.shape.called);
                result.prob_any_group = prob_any_group[row];
                result.mesor_change = gene.mesor_change;
                result.amplitude_change = intervals.amplitude_change;
                result.peak_shift = intervals.phase_change.to_time_difference(period.length());
                result.rhythms = gene
                    .contrast
                    .curves
                    .map(|curve| curve.to_rhythm(period))
                    .into_array();
            }
        }
        result
    })
}

/// Adds q-values and significance calls to the probability that `select` takes from each gene.
fn build_change_tests(
    posteriors: &[Result<GenePosterior, Status>],
    select: fn(&GenePosterior) -> f64,
    fdr: Fdr,
) -> Vec<ChangeTest> {
    let probabilities: Vec<f64> = posteriors
        .iter()
        .map(|posterior| posterior.as_ref().map_or(f64::NAN, select))
        .collect();
    probabilities
        .iter()
        .zip(q_values(&probabilities))
        .map(|(&probability, q_value)| ChangeTest {
            probability,
            q_value,
            called: fdr.is_significant(probability, q_value),
        })
        .collect()
}
