//! Empirical Bayes tests of each gene's rhythm in one tissue, given the samples' phases.
//!
//! Each gene's cosinor coefficients give a moderated Wald statistic (Smyth 2004). A prior of
//! effect sizes, estimated from all genes, converts it to a posterior probability.

use std::f64::consts::PI;

use circ_cosinor::empirical_bayes::{EffectTests, test_cosinors};
use circ_cosinor::regression::CosinorRegression;
use circ_cosinor::{Cosinor, Evidence, Status};
use circ_mcmc::{Interval, Stage, parallel};

use super::phase_estimates::TimeEstimates;
use crate::estimates::RhythmEstimate;
use crate::study_index::StudyIndex;
use crate::{Error, Warning};

/// The tests of one tissue's genes, before any pooling across tissues.
pub(super) struct TissueRhythmTests {
    /// By row.
    pub rhythms: Vec<Result<RhythmEstimate, Status>>,
    pub evidence: Evidence,
    /// By row, the mean resultant length of the posterior of the peak phase.
    pub peak_resultant_lengths: Vec<f64>,
    /// The variance inflation caused by correlation between genes.
    pub variance_inflation: f64,
    pub regression: CosinorRegression,
}

/// Tests the genes of every tissue, and advances `progress` by one for each tissue.
pub(super) fn test_rhythms(
    study: &StudyIndex<'_>,
    times: &TimeEstimates,
    progress: &Stage<'_>,
) -> Result<(Vec<TissueRhythmTests>, Vec<Warning>), Error> {
    let tests = parallel::try_map(0..study.tissues.len(), |tissue| {
        let tests = test_tissue(study, tissue, times)?;
        progress.advance(1)?;
        Ok::<_, Error>(tests)
    })?;
    let warnings = (0..tests.len())
        .filter(|&tissue| !tests[tissue].evidence.is_converged())
        .map(|tissue| Warning::EffectPriorNotConverged {
            tissue: study.get_tissue_name(tissue),
        })
        .collect();
    Ok((tests, warnings))
}

/// Fits each row with `regression`. A gene that was used to estimate the phases is instead fitted
/// at the phases estimated without its fold.
fn fit_cosinors(
    study: &StudyIndex<'_>,
    tissue: usize,
    times: &TimeEstimates,
    regression: &CosinorRegression,
) -> Result<Vec<Result<Cosinor, Status>>, Error> {
    let expression = study.tissues[tissue].expression();
    let held_out_regressions = (times.phases.held_out_cos_sin.iter())
        .map(|cos_sin| study.build_regression(tissue, &times.designs[tissue], cos_sin))
        .collect::<Result<Vec<_>, _>>()?;
    let create_workspaces = || {
        let held_out: Vec<_> = held_out_regressions
            .iter()
            .map(CosinorRegression::workspace)
            .collect();
        (regression.workspace(), held_out)
    };
    Ok(parallel::map_with_workspace(
        expression.genes().len(),
        create_workspaces,
        |(full, held_out), row| {
            let workspace = times.row_folds[tissue]
                .get(&row)
                .map_or(full, |&fold| &mut held_out[fold]);
            workspace.fit(expression.row(row))
        },
    ))
}

fn test_tissue(
    study: &StudyIndex<'_>,
    tissue: usize,
    times: &TimeEstimates,
) -> Result<TissueRhythmTests, Error> {
    let regression =
        study.build_regression(tissue, &times.designs[tissue], &times.phases.mean_cos_sin)?;
    let fits = fit_cosinors(study, tissue, times, &regression)?;
    let fitted_rows: Vec<usize> = study
        .rows_by_name(tissue)
        .filter(|&row| fits[row].is_ok())
        .collect();
    let variance_inflation =
        regression.estimate_variance_inflation(study.tissues[tissue].expression(), &fitted_rows);
    let EffectTests {
        variances,
        tests: [test],
    } = test_cosinors(&fits, variance_inflation);
    let effects = test.evidence.estimate_bivariate_effects(&test.statistics);
    let estimate_rhythm = |(row, fit): (usize, &Result<Cosinor, Status>)| {
        let (fit, sigma) = ((*fit)?, variances[row].scale.sqrt());
        let (amplitude, peak) = fit.estimates(&effects[row], sigma);
        Ok(RhythmEstimate {
            probability: test.probabilities[row],
            mesor: fit.mesor,
            amplitude,
            peak: add_origin_uncertainty(peak, times.phases.origin_sd),
            sigma,
        })
    };
    Ok(TissueRhythmTests {
        rhythms: fits.iter().enumerate().map(estimate_rhythm).collect(),
        peak_resultant_lengths: effects
            .iter()
            .map(|effect| effect.mean_resultant_length)
            .collect(),
        evidence: test.evidence,
        variance_inflation,
        regression,
    })
}

/// Widens a peak's interval by the uncertainty of a rotation common to all phases, which no gene's
/// residuals reveal. The widening stops at the interval of a uniform distribution.
fn add_origin_uncertainty(peak: Interval, origin_sd: f64) -> Interval {
    let origin_half_width = Interval::normal(0.0, origin_sd).upper;
    let compute_half_width = |bound: f64| {
        let offset = bound - peak.estimate;
        offset
            .hypot(origin_half_width)
            .min(Interval::LEVEL * PI)
            .max(offset.abs())
    };
    Interval {
        lower: peak.estimate - compute_half_width(peak.lower),
        upper: peak.estimate + compute_half_width(peak.upper),
        ..peak
    }
}
