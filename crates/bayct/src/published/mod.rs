//! The published BayC, BayCT and BayCT-M: a spike-and-slab cosinor model with a latent time
//! deviation for each subject. Gene g in tissue j and sample i has
//!
//! y = M + ρ A cos(θ_i − φ) + ε,   ε ~ N(0, σ²),   θ_i = ω (t_i + Δt_i),
//!
//! where ρ is 0 or 1, t_i is the recorded time and Δt_i is the deviation of the sample's subject.
//! `docs/bayct-published.md` has the priors and the derivation of the sampler.
//!
//! Genes are sampled in blocks, with one gene in each SIMD lane. [`data`] holds a block's
//! observations and sufficient statistics, [`kernel`] the Markov transitions, [`summary`] the
//! streaming posterior summaries, and [`run`] the two stages of a fit.

mod constants;
mod context;
mod data;
mod gene_selection;
mod kernel;
mod lanes;
mod priors;
mod run;
mod summary;

use circ_cosinor::Status;
use circ_mcmc::{Interval, parallel};

use crate::error::Error;
use crate::estimates::{Estimates, SamplePhaseEstimate};
use crate::phase::SampleIndex;
use crate::published_priors::PublishedPriors;
use crate::settings::{BayCt, TimeSource};
use crate::study_index::StudyIndex;
use crate::warning::Warning;
use context::FitContext;

use gene_selection::{find_informative_rows, partition_genes, screen_genes};
use priors::ValidatedPriors;
use run::{JointSamples, sample_conditionally, sample_jointly};
use summary::{TissueTotals, Trace, build_deviation_traces, build_draws};

/// Fits the published model to `study`.
pub(crate) fn fit(
    settings: &BayCt,
    priors: PublishedPriors,
    study: &StudyIndex<'_>,
) -> Result<Estimates, Error> {
    let validated_priors = ValidatedPriors::new(priors, study.period)?;
    let screening = screen_genes(study, &priors)?;
    let informative_rows = find_informative_rows(&settings.time_source, study, &screening.statuses);
    let is_informative: Vec<bool> = (informative_rows.iter())
        .map(|rows| !rows.is_empty())
        .collect();
    let context = FitContext {
        settings,
        study,
        priors: validated_priors,
        samples: SampleIndex::new(study, &study.recorded_phases)
            .add_untimed_subjects(study, &is_informative),
        statuses: screening.statuses,
        traced_genes: settings.kept_genes.iter().map(String::as_str).collect(),
        estimates_times: is_informative.contains(&true),
    };
    let genes = partition_genes(&context, &informative_rows);

    let schedule = settings.schedule;
    let totals = TissueTotals::new(study.tissues.len(), schedule.chains * schedule.kept());
    let JointSamples {
        mut blocks,
        deviation_chains,
    } = if context.estimates_times {
        parallel::install(|| sample_jointly(&context, &genes.joint, &totals))?
    } else {
        JointSamples::default()
    };
    if !genes.conditional.is_empty() {
        blocks.extend(sample_conditionally(
            &context,
            &genes.conditional,
            &deviation_chains,
            &totals,
        )?);
    }
    let mut traces = build_deviation_traces(&context.samples, deviation_chains);

    let as_unfitted = |statuses: &Vec<Status>| statuses.iter().copied().map(Err).collect();
    let mut estimates = Estimates {
        rhythms: context.statuses.iter().map(as_unfitted).collect(),
        sample_phases: estimate_sample_phases(&context, &traces),
        warnings: collect_warnings(&context, screening.outside_prior_count),
        ..Estimates::default()
    };
    if study.tissues.len() > 1 {
        estimates.canonical_phases = vec![None; study.genes.len()];
    }
    if matches!(settings.time_source, TimeSource::ClockGenes(_)) {
        estimates.clock_gene_rows = informative_rows;
    }
    traces.extend(totals.build_traces(study));
    for block in blocks {
        for rhythm in block.rhythms {
            estimates.rhythms[rhythm.tissue][rhythm.row] = Ok(rhythm.estimate);
        }
        for (gene, phase) in block.canonical_phases {
            estimates.canonical_phases[gene] = Some(phase);
        }
        traces.extend(block.traces);
    }
    estimates.draws = build_draws(traces, &schedule)?;
    estimates.schedule = Some(schedule);
    Ok(estimates)
}

/// Each sample's molecular phase: its recorded phase plus its subject's deviation.
/// `deviation_traces` is empty if the recorded times were used.
fn estimate_sample_phases(
    context: &FitContext<'_>,
    deviation_traces: &[Trace],
) -> Vec<SamplePhaseEstimate> {
    let mut estimates: Vec<SamplePhaseEstimate> = (context.study.recorded_phases.iter().copied())
        .map(SamplePhaseEstimate::recorded)
        .collect();
    let deviations = parallel::map(deviation_traces, |trace| {
        Interval::from_angles(&trace.values)
    });
    for (estimate, record) in estimates.iter_mut().zip(&context.samples.samples) {
        if let Some(deviation) = record.subject.and_then(|subject| deviations.get(subject)) {
            estimate.phase = deviation.map(|radians| record.recorded_phase + radians);
        }
    }
    estimates
}

fn collect_warnings(context: &FitContext<'_>, outside_prior_count: usize) -> Vec<Warning> {
    let mut warnings = Vec::new();
    if outside_prior_count > 0 {
        warnings.push(Warning::OutsidePriors {
            genes: outside_prior_count,
        });
    }
    match context.settings.time_source {
        TimeSource::ClockGenes(_) if !context.estimates_times => {
            warnings.push(Warning::RecordedTimesUsed {
                present: 0,
                rhythmic: None,
            });
        }
        TimeSource::AllGenes => warnings.push(Warning::UnadjustedLatentFactors),
        _ => {}
    }
    let records = context.samples.samples.iter();
    let excluded_count = records.filter(|record| record.subject.is_none()).count();
    if excluded_count > 0 {
        warnings.push(Warning::UntimedSamplesExcluded {
            samples: excluded_count,
        });
    }
    warnings
}
