//! Recovery of the phases of a tissue whose sample labels appear to be permuted.
//!
//! The informative tissues provide a template: the mean sinusoid of each clock gene. If a tissue
//! that failed screening fits the template well, but at phases that contradict its labels, each of
//! its samples is assigned the posterior of its phase under the template and a uniform prior.

use std::collections::HashMap;

use circ_dist::log_space::exp_shifted_in_place;
use circ_dist::vector::{self, dot};

use super::panel::ClockGenePanel;
use crate::default::constants::{
    CORRECT_LABEL_CONCENTRATION, MIN_AMPLITUDE_RATIO, MIN_PERMUTED_FRACTION,
    MIN_TEMPLATE_GENE_COUNT, MIN_TEMPLATE_R_SQUARED, MIN_TEMPLATE_RESIDUAL_VARIANCE,
    TEMPLATE_LIKELIHOOD_POWER,
};
use crate::default::phase_estimates::PhaseEstimates;
use crate::estimates::SamplePhaseEstimate;
use crate::phase::{
    GRID_COS_SIN, GRID_SIZE, GRID_SPACING, PhaseGrid, compute_grid_interval, compute_mean_cos_sin,
};
use crate::study_index::StudyIndex;

/// One clock gene's rhythm.
#[derive(Clone, Copy)]
struct GeneTemplate {
    /// The coefficients of cos θ and sin θ in the standardised gene.
    cos: f64,
    sin: f64,
    /// The standard deviation before standardisation.
    standard_deviation: f64,
}

/// The clock genes' rhythms, averaged over the informative tissues.
pub(super) struct ClockTemplate {
    /// Keyed by the index in the list of clock genes.
    genes: HashMap<usize, GeneTemplate>,
}

pub(super) struct LabelRecovery {
    /// Of the tissue's samples only.
    pub phases: PhaseEstimates,
    pub mislabelled_count: usize,
}

impl ClockTemplate {
    pub(super) fn new(
        study: &StudyIndex<'_>,
        panels: &[ClockGenePanel],
        phases: &PhaseEstimates,
    ) -> Self {
        let mut tissue_fits: HashMap<usize, Vec<GeneTemplate>> = HashMap::new();
        for (tissue, panel) in panels.iter().enumerate() {
            if !panel.screening.is_informative {
                continue;
            }
            let mean_cos_sin = study.slice_tissue(tissue, &phases.mean_cos_sin);
            for (gene, (values, scale)) in panel.data.rows().zip(&panel.data.genes).enumerate() {
                // Fourier coefficients, which assume that the phases cover the cycle evenly.
                let [cos, sin] = [0, 1].map(|term| {
                    let sum: f64 = std::iter::zip(values, mean_cos_sin)
                        .filter(|(value, _)| !value.is_nan())
                        .map(|(value, cos_sin)| {
                            value * cos_sin.map_or(0.0, |cos_sin| cos_sin[term])
                        })
                        .sum();
                    2.0 * sum / scale.observed_count
                });
                tissue_fits
                    .entry(panel.list_indices[gene])
                    .or_default()
                    .push(GeneTemplate {
                        cos,
                        sin,
                        standard_deviation: scale.standard_deviation,
                    });
            }
        }
        let average_fits = |(list_index, fits): (usize, Vec<GeneTemplate>)| {
            let compute_mean = |get_field: fn(&GeneTemplate) -> f64| {
                fits.iter().map(get_field).sum::<f64>() / fits.len() as f64
            };
            let mean = GeneTemplate {
                cos: compute_mean(|fit| fit.cos),
                sin: compute_mean(|fit| fit.sin),
                standard_deviation: compute_mean(|fit| fit.standard_deviation),
            };
            (list_index, mean)
        };
        Self {
            genes: tissue_fits.into_iter().map(average_fits).collect(),
        }
    }

    /// Estimates a tissue's phases from its clock genes alone. `labelled_phases` are those that its
    /// labels imply. Returns `None` if the genes do not fit the template, or if too few labels are
    /// contradicted.
    pub(super) fn reestimate_phases(
        &self,
        panel: &ClockGenePanel,
        labelled_phases: &[SamplePhaseEstimate],
    ) -> Option<LabelRecovery> {
        let variance = self
            .fit_residual_variance(panel)?
            .max(MIN_TEMPLATE_RESIDUAL_VARIANCE);
        let compute_posteriors = |excluded_genes: &[usize]| -> Vec<PhaseGrid> {
            let compute_posterior = |column| {
                let mut weights = self
                    .compute_rss(panel, column, excluded_genes)
                    .map(|rss| -0.5 * TEMPLATE_LIKELIHOOD_POWER * rss / variance);
                exp_shifted_in_place(&mut weights);
                weights
            };
            (0..labelled_phases.len()).map(compute_posterior).collect()
        };
        let posteriors = compute_posteriors(&[]);
        let samples: Vec<SamplePhaseEstimate> = std::iter::zip(&posteriors, labelled_phases)
            .map(|(posterior, labelled)| SamplePhaseEstimate {
                phase: compute_grid_interval(posterior),
                prob_mislabelled: compute_prob_mislabelled(posterior, labelled.phase.estimate),
            })
            .collect();
        let mislabelled_count = (samples.iter())
            .filter(|sample| sample.is_mislabelled())
            .count();
        if (mislabelled_count as f64) < MIN_PERMUTED_FRACTION * samples.len() as f64 {
            return None;
        }
        let compute_means = |posteriors: &[PhaseGrid]| {
            (posteriors.iter())
                .map(|posterior| Some(compute_mean_cos_sin(posterior, 0.0)))
                .collect()
        };
        let phases = PhaseEstimates {
            schedule: None,
            samples,
            mean_cos_sin: compute_means(&posteriors),
            held_out_cos_sin: (panel.folds.iter())
                .map(|fold| compute_means(&compute_posteriors(fold)))
                .collect(),
            // The phases are relative to the template's origin.
            origin_sd: 0.0,
        };
        Some(LabelRecovery {
            phases,
            mislabelled_count,
        })
    }

    /// The residual variance with each sample at its best-fitting phase, or `None` if the tissue's
    /// genes do not resemble the template.
    fn fit_residual_variance(&self, panel: &ClockGenePanel) -> Option<f64> {
        let (mut gene_count, mut observed_count) = (0, 0.0);
        let (mut tissue_sd_sum, mut template_sd_sum) = (0.0, 0.0);
        for (scale, list_index) in panel.data.genes.iter().zip(&panel.list_indices) {
            if let Some(template) = self.genes.get(list_index) {
                gene_count += 1;
                observed_count += scale.observed_count;
                tissue_sd_sum += scale.standard_deviation;
                template_sd_sum += template.standard_deviation;
            }
        }
        let sample_count = panel.data.sample_count;
        let min_rss: f64 = (0..sample_count)
            .map(|column| {
                self.compute_rss(panel, column, &[])
                    .into_iter()
                    .fold(f64::INFINITY, f64::min)
            })
            .sum();
        // Each fitted phase uses one degree of freedom.
        let variance = min_rss / (observed_count - sample_count as f64);
        let is_match = gene_count >= MIN_TEMPLATE_GENE_COUNT
            && variance <= 1.0 - MIN_TEMPLATE_R_SQUARED
            && tissue_sd_sum >= MIN_AMPLITUDE_RATIO * template_sd_sum;
        is_match.then_some(variance)
    }

    /// One sample's residual sum of squares from the template, at each phase of the grid.
    fn compute_rss(
        &self,
        panel: &ClockGenePanel,
        column: usize,
        excluded_genes: &[usize],
    ) -> PhaseGrid {
        let [cosines, sines] = &*GRID_COS_SIN;
        let mut rss = [0.0; GRID_SIZE];
        for (gene, (values, list_index)) in panel.data.rows().zip(&panel.list_indices).enumerate() {
            let value = values[column];
            if let Some(GeneTemplate { cos, sin, .. }) = self.genes.get(list_index)
                && !value.is_nan()
                && !excluded_genes.contains(&gene)
            {
                for (point, rss) in rss.iter_mut().enumerate() {
                    *rss += (value - cos * cosines[point] - sin * sines[point]).powi(2);
                }
            }
        }
        rss
    }
}

/// The posterior probability, at even prior odds, that the phase is uniform rather than von Mises
/// around `labelled_phase`.
fn compute_prob_mislabelled(likelihood: &PhaseGrid, labelled_phase: f64) -> f64 {
    let label_prior: PhaseGrid = std::array::from_fn(|point| {
        (CORRECT_LABEL_CONCENTRATION * (point as f64 * GRID_SPACING - labelled_phase).cos()).exp()
    });
    let bayes_factor = GRID_SIZE as f64 * dot(likelihood, &label_prior)
        / (vector::sum(likelihood) * vector::sum(&label_prior));
    1.0 / (1.0 + bayes_factor)
}
