//! Empirical Bayes tests of one group against the reference.

use circ_cosinor::empirical_bayes::{Hypothesis, test_effects};
use circ_cosinor::{Period, Residual, Status};
use circ_dist::normal;
use circ_mcmc::{Interval, parallel};

use super::change_type::{ChangeTypeProbabilities, StateLikelihoods, estimate_state_weights};
use super::constants::MIN_RHYTHM_Z_SCORE;
use super::pair_estimates::PairEstimates;
use super::study_fit::StudyFit;
use crate::SmallestChange;
use crate::category::CategoryProbabilities;
use crate::contrast::{Contrast, Difference, PolarCurve};
use crate::pairs::{ByEffect, Effect, GroupPair};
use crate::posterior::GenePosterior;

/// The comparison of one group with the reference.
pub(super) struct Comparison {
    /// Indexed by row.
    pub genes: Vec<Result<GenePosterior, Status>>,
    /// Each row's probability of a change in shape of any size. NaN if it was not fitted.
    pub prob_nonzero_shape: Vec<f64>,
    /// Whether the estimation of every prior converged.
    pub is_converged: bool,
}

/// One gene's results from all tests, for a smallest change of zero.
struct GeneEvidence {
    contrast: Contrast,
    prob_change: ByEffect<f64>,
    /// The probability of a rhythm, given that the shape is the same in both groups.
    prob_common_rhythm: f64,
    state_likelihoods: StateLikelihoods,
    mesor_difference: Difference,
    /// The posterior of the MESOR change in standard errors, with the estimate's sign positive.
    standardised_mesor_change: Interval,
}

pub(super) fn compare_with_reference(
    study: &StudyFit,
    group: usize,
    is_listed: &ByEffect<Vec<bool>>,
    smallest_change: SmallestChange,
    period: Period,
) -> Comparison {
    let pairs: Vec<Result<PairEstimates, Status>> = study
        .genes
        .iter()
        .map(|fit| {
            PairEstimates::new(
                fit.as_ref().map_err(|status| *status)?,
                group,
                &study.variance_ratios,
            )
        })
        .collect();
    let (evidence, are_tests_converged) = test_pairs(&pairs, study.inflation, is_listed);

    let genes_by_name: Vec<(f64, &StateLikelihoods)> = study
        .fitted_rows
        .iter()
        .flat_map(|&row| &evidence[row])
        .map(|gene| (gene.prob_change.shape, &gene.state_likelihoods))
        .collect();
    let mixture = estimate_state_weights(&genes_by_name);
    let summarise = |gene: &GeneEvidence| {
        let change_types = gene.state_likelihoods.compute_posterior(&mixture.weights);
        summarise_gene(gene, change_types, smallest_change, period)
    };
    Comparison {
        genes: evidence
            .iter()
            .map(|gene| gene.as_ref().map(summarise).map_err(|status| *status))
            .collect(),
        prob_nonzero_shape: evidence
            .iter()
            .map(|gene| {
                gene.as_ref()
                    .map_or(f64::NAN, |gene| gene.prob_change.shape)
            })
            .collect(),
        is_converged: are_tests_converged && mixture.is_converged,
    }
}

/// Tests the differences in shape and in MESOR, and the presence of a rhythm in each group and
/// in both jointly. Also returns whether the estimation of every prior converged.
fn test_pairs(
    pairs: &[Result<PairEstimates, Status>],
    inflation: ByEffect<f64>,
    is_listed: &ByEffect<Vec<bool>>,
) -> (Vec<Result<GeneEvidence, Status>>, bool) {
    let collect_residuals = |effect: Effect| -> Vec<Residual> {
        let select = |pair: &PairEstimates| pair.residuals[effect];
        pairs
            .iter()
            .map(|pair| pair.as_ref().map_or(Residual::UNDEFINED, select))
            .collect()
    };
    let build_hypothesis = |effect: Effect, explained: &dyn Fn(&PairEstimates) -> f64| {
        Hypothesis::new(
            effect.dimension(),
            pairs
                .iter()
                .map(|pair| pair.as_ref().map_or(f64::NAN, explained)),
        )
    };
    let build_difference_hypothesis = |effect: Effect| {
        build_hypothesis(effect, &|pair| {
            pair.compute_difference_sum_of_squares(effect)
        })
        .known_genes(&is_listed[effect])
    };
    let (shape_tests, mesor_tests) = parallel::join(
        || {
            let hypotheses = [
                build_difference_hypothesis(Effect::Shape),
                build_hypothesis(Effect::Shape, &|pair| {
                    pair.curves.reference.compute_sum_of_squares()
                })
                .min_effect(MIN_RHYTHM_Z_SCORE),
                build_hypothesis(Effect::Shape, &|pair| {
                    pair.curves.group.compute_sum_of_squares()
                })
                .min_effect(MIN_RHYTHM_Z_SCORE),
                build_hypothesis(Effect::Shape, &PairEstimates::compute_common_sum_of_squares),
            ];
            test_effects(
                &collect_residuals(Effect::Shape),
                inflation.shape,
                hypotheses,
            )
        },
        || {
            let hypotheses = [build_difference_hypothesis(Effect::Mesor)];
            test_effects(
                &collect_residuals(Effect::Mesor),
                inflation.mesor,
                hypotheses,
            )
        },
    );
    let [shape_change, reference_rhythm, group_rhythm, common_rhythm] = &shape_tests.tests;
    let [mesor_change] = &mesor_tests.tests;
    let standardised_mesor_changes = mesor_change
        .evidence
        .estimate_signed_effects(&mesor_change.statistics);

    let collect_evidence = |row: usize| {
        let pair = pairs[row].as_ref().map_err(|status| *status)?;
        let variance = shape_tests.variances[row];
        let contrast = Contrast {
            curves: pair.curves.map(|curve| {
                PolarCurve::new(
                    curve.mesor,
                    curve.coefficients,
                    curve.covariance * variance.scale,
                )
            }),
            df: variance.df,
        };
        let ln_bayes_factors = GroupPair {
            reference: reference_rhythm.evidence.ln_bayes_factors()[row],
            group: group_rhythm.evidence.ln_bayes_factors()[row],
        };
        Ok(GeneEvidence {
            contrast,
            prob_change: ByEffect {
                shape: shape_change.probabilities[row],
                mesor: mesor_change.probabilities[row],
            },
            prob_common_rhythm: common_rhythm.probabilities[row],
            state_likelihoods: StateLikelihoods::new(&contrast, ln_bayes_factors),
            mesor_difference: Difference {
                estimate: pair.compute_mesor_difference(),
                standard_error: (pair.mesor_difference_variance * mesor_tests.variances[row].scale)
                    .sqrt(),
            },
            standardised_mesor_change: standardised_mesor_changes[row],
        })
    };
    let evidence =
        parallel::map_with_workspace(pairs.len(), || (), |(), row| collect_evidence(row));
    (
        evidence,
        shape_tests.is_converged() && mesor_tests.is_converged(),
    )
}

/// The probability that the absolute value of a difference exceeds `threshold`, by the normal
/// approximation.
fn compute_exceedance_probability(difference: Difference, threshold: f64) -> f64 {
    if threshold == 0.0 {
        return 1.0;
    }
    let Difference {
        estimate,
        standard_error,
    } = difference;
    normal::cdf((estimate - threshold) / standard_error)
        + normal::cdf((-estimate - threshold) / standard_error)
}

/// Divides the probability of a change in shape among the types of change, and multiplies each
/// probability by that of exceeding `smallest_change`.
fn summarise_gene(
    gene: &GeneEvidence,
    types: ChangeTypeProbabilities,
    smallest_change: SmallestChange,
    period: Period,
) -> GenePosterior {
    let exceeds_amplitude = compute_exceedance_probability(
        gene.contrast.estimate_amplitude_difference(),
        smallest_change.amplitude,
    );
    let exceeds_phase = compute_exceedance_probability(
        gene.contrast.estimate_phase_difference(),
        smallest_change.peak_shift / period.time(1.0),
    );
    let exceeds_either = exceeds_amplitude + exceeds_phase - exceeds_amplitude * exceeds_phase;
    let exceeds_mesor =
        compute_exceedance_probability(gene.mesor_difference, smallest_change.mesor);

    let prob_nonzero = gene.prob_change.shape;
    let gain = prob_nonzero * (types.gain * exceeds_amplitude);
    let loss = prob_nonzero * (types.loss * exceeds_amplitude);
    let changed = prob_nonzero
        * (types.amplitude_only * exceeds_amplitude
            + types.phase_only * exceeds_phase
            + types.amplitude_and_phase * exceeds_either);
    let prob_shape = (gain + loss + changed).min(prob_nonzero);
    let arrhythmic = (1.0 - prob_nonzero) * (1.0 - gene.prob_common_rhythm);

    // The shape test ignores the direction of the difference, and noise in an arrhythmic gene
    // resembles a shift of half a cycle. The amplitude and phase tests therefore use the smaller
    // of its probability and that of the mixture model.
    let prob_conservative = prob_nonzero.min(types.any_change);
    let amplitude_fraction =
        types.gain + types.loss + types.amplitude_only + types.amplitude_and_phase;
    let phase_fraction = types.phase_only + types.amplitude_and_phase;

    let magnitude = gene
        .standardised_mesor_change
        .map(|z_score| z_score * gene.mesor_difference.standard_error);
    GenePosterior {
        contrast: gene.contrast,
        prob_shape,
        prob_mesor: gene.prob_change.mesor * exceeds_mesor,
        prob_amplitude: (prob_conservative * amplitude_fraction * exceeds_amplitude)
            .min(prob_shape),
        prob_phase: (prob_conservative * phase_fraction * exceeds_phase).min(prob_shape),
        categories: CategoryProbabilities {
            arrhythmic,
            same: 1.0 - arrhythmic - prob_shape,
            gain,
            loss,
            changed,
        },
        mesor_change: if gene.mesor_difference.estimate < 0.0 {
            Interval {
                estimate: -magnitude.estimate,
                lower: -magnitude.upper,
                upper: -magnitude.lower,
            }
        } else {
            magnitude
        },
    }
}
