//! Checks that the phases estimated from all genes represent time rather than a latent factor.

use circ_cosinor::Design;
use circ_dist::circular::Resultant;

use crate::clock_model::constants::MIN_CLOCK_GENE_COUNT;
use crate::default::constants::{
    MAX_MISLABELLED_FRACTION, MIN_CLOCK_F_RATIO, MIN_CLOCK_MEAN_F, MIN_MEAN_DEVIATION_COSINE,
};
use crate::default::phase_estimates::PhaseEstimates;
use crate::phase::CosSin;
use crate::study_index::StudyIndex;
use crate::{ClockGenes, Error};

/// Fails with [`Error::ImplausibleTimes`] at the first check that the phases do not pass.
pub(super) fn check_phase_plausibility(
    study: &StudyIndex<'_>,
    designs: &[Design],
    phases: &PhaseEstimates,
) -> Result<(), Error> {
    check_deviation_sd(study, phases)?;
    check_mislabelled_count(study, phases)?;
    check_clock_gene_fit(study, designs, phases)
}

fn check_deviation_sd(study: &StudyIndex<'_>, phases: &PhaseEstimates) -> Result<(), Error> {
    let deviations: Resultant = std::iter::zip(&phases.samples, &study.recorded_phases)
        .filter_map(|(sample, &recorded)| Some(sample.phase.estimate - recorded?))
        .collect();
    let mean_cosine = deviations.cos / deviations.weight;
    if mean_cosine < MIN_MEAN_DEVIATION_COSINE {
        // The circular standard deviation about 0 is infinite unless the mean cosine is positive.
        let to_sd = |mean_cosine: f64| study.period.time((-2.0 * mean_cosine.max(0.0).ln()).sqrt());
        return Err(Error::ImplausibleTimes {
            reason: format!(
                "circular standard deviation of the deviations: expected at most {:.1}, found {:.1}",
                to_sd(MIN_MEAN_DEVIATION_COSINE),
                to_sd(mean_cosine)
            ),
        });
    }
    Ok(())
}

fn check_mislabelled_count(study: &StudyIndex<'_>, phases: &PhaseEstimates) -> Result<(), Error> {
    let timed_count = study.recorded_phases.iter().flatten().count();
    let max_count = (MAX_MISLABELLED_FRACTION * timed_count as f64) as usize;
    let mislabelled_count = (phases.samples.iter())
        .filter(|sample| sample.is_mislabelled())
        .count();
    if mislabelled_count > max_count {
        return Err(Error::ImplausibleTimes {
            reason: format!(
                "mislabelled samples: expected at most {max_count} of {timed_count}, found {mislabelled_count}"
            ),
        });
    }
    Ok(())
}

fn check_clock_gene_fit(
    study: &StudyIndex<'_>,
    designs: &[Design],
    phases: &PhaseEstimates,
) -> Result<(), Error> {
    let recorded = compute_clock_f_statistics(study, designs, &study.compute_recorded_cos_sin())?;
    let estimated = compute_clock_f_statistics(study, designs, &phases.mean_cos_sin)?;
    let [recorded_mean, estimated_mean] = [&recorded, &estimated]
        .map(|statistics| statistics.iter().sum::<f64>() / recorded.len() as f64);
    let min_mean = MIN_CLOCK_F_RATIO * recorded_mean;
    if recorded.len() >= MIN_CLOCK_GENE_COUNT
        && recorded_mean > MIN_CLOCK_MEAN_F
        && estimated_mean < min_mean
    {
        return Err(Error::ImplausibleTimes {
            reason: format!(
                "mean F statistic of the core clock genes: expected at least {min_mean:.1}, given {recorded_mean:.1} at the recorded times, found {estimated_mean:.1}"
            ),
        });
    }
    Ok(())
}

/// The cosinor F statistic of each core clock gene in each tissue.
fn compute_clock_f_statistics(
    study: &StudyIndex<'_>,
    designs: &[Design],
    cos_sin: &[Option<CosSin>],
) -> Result<Vec<f64>, Error> {
    let mut statistics = Vec::new();
    for (tissue, design) in designs.iter().enumerate() {
        let regression = study.build_regression(tissue, design, cos_sin)?;
        let mut workspace = regression.workspace();
        let expression = study.tissues[tissue].expression();
        for row in ClockGenes::default().rows(expression) {
            statistics.extend(
                workspace
                    .fit(expression.row(row))
                    .map(|fit| fit.f_statistic()),
            );
        }
    }
    Ok(statistics)
}

#[cfg(test)]
mod tests;
