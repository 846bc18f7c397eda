//! The public result of a fit, with names instead of indices and times instead of radians.

use circ_cosinor::Status;
use circ_dist::circular;
use circ_mcmc::{Convergence, Draws, Interval, Schedule};

use crate::estimates::{Estimates, MISLABELLED_THRESHOLD, RhythmCall, RhythmEstimate};
use crate::study_index::StudyIndex;
use crate::{Clock, Warning};

/// Rhythmic genes and molecular times, from [`BayCt::fit`](crate::BayCt::fit).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fit {
    /// Every gene, grouped by tissue, in the row order of each tissue's matrix.
    pub genes: Vec<GeneResult>,
    /// Every sample, in the order of [`Study::samples`](crate::Study::samples).
    pub times: Vec<SampleTime>,
    /// The period, in the unit of the times.
    pub period: f64,
    /// The posterior draws of the shared parameters, and of the genes named by
    /// [`keep_draws`](crate::BayCt::keep_draws). Angles are in radians.
    pub draws: Draws,
    /// The largest R-hat and smallest effective sample sizes, or `None` if no MCMC was run.
    pub convergence: Option<Convergence>,
    /// The length and number of the chains that were run, or `None` if no MCMC was run.
    pub schedule: Option<Schedule>,
    /// The model that predicts the time of new samples, or `None` if no tissue has three clock
    /// genes or rhythmic genes.
    pub clock: Option<Clock>,
    /// Conditions that affect the interpretation of the results.
    pub warnings: Vec<Warning>,
}

/// One gene in one tissue: MESOR + amplitude · cos(2π (time − peak time) / period).
///
/// The estimates are conditional on a rhythm, whose posterior probability is `prob_rhythmic`.
/// Unless `status` is [`Status::Ok`], the numbers are NaN.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GeneResult {
    /// The gene's name.
    pub gene: String,
    /// The tissue's name, if it has one.
    pub tissue: Option<String>,
    /// Whether the gene could be fitted.
    pub status: Status,
    /// The posterior probability of a rhythm.
    pub prob_rhythmic: f64,
    /// The expected proportion of false discoveries among this tissue's genes whose
    /// `prob_rhythmic` is at least as high.
    pub q_value: f64,
    /// Whether `q_value` is at most the FDR and `prob_rhythmic` is above one half.
    pub rhythmic: bool,
    /// The rhythm-adjusted mean.
    pub mesor: f64,
    /// Half of the peak-to-trough difference, in the data's unit.
    pub amplitude: Interval,
    /// The time of the peak in [0, period). Its interval runs forward and may cross 0.
    pub peak_time: Interval,
    /// The residual standard deviation.
    pub sigma: f64,
    /// Whether it is a listed clock gene from which molecular times were estimated.
    pub informs_time: bool,
    /// With several tissues, the peak time common to them.
    pub canonical: Option<CanonicalPhase>,
}

/// The peak time common to a gene's tissues, and one tissue's offset from it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CanonicalPhase {
    /// The common peak time in [0, period). Its interval runs forward and may cross 0.
    pub peak_time: Interval,
    /// The von Mises concentration of the tissues' peak phases around it. In the published model
    /// it is per unit of amplitude.
    pub concentration: f64,
    /// This tissue's peak time minus the common one, in (−period/2, period/2].
    pub peak_offset: f64,
}

/// One sample's molecular time.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SampleTime {
    /// The sample's name.
    pub sample: String,
    /// The subject's name, or the sample's name if it has no subject.
    pub subject: String,
    /// The tissue's name, if it has one.
    pub tissue: Option<String>,
    /// The time in the sample sheet, unchanged.
    pub recorded_time: Option<f64>,
    /// The estimated circadian time in [0, period). Its interval runs forward and may cross 0.
    pub molecular_time: Interval,
    /// Molecular minus recorded time, in (−period/2, period/2]; NaN with no recorded time.
    pub deviation: Interval,
    /// The posterior probability that the molecular time is independent of the recorded time;
    /// NaN if the model has no mislabelling component.
    pub prob_mislabelled: f64,
}

impl SampleTime {
    /// Whether `prob_mislabelled` is above one half. It is false if that probability is NaN.
    pub fn is_mislabelled(&self) -> bool {
        self.prob_mislabelled > MISLABELLED_THRESHOLD
    }
}

impl Fit {
    /// The genes that are called rhythmic.
    pub fn rhythmic(&self) -> impl Iterator<Item = &GeneResult> {
        self.genes.iter().filter(|gene| gene.rhythmic)
    }

    /// A gene's result in each tissue that has it.
    pub fn gene<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a GeneResult> {
        self.genes.iter().filter(move |gene| gene.gene == name)
    }

    pub(crate) fn new(
        study: &StudyIndex<'_>,
        estimates: Estimates,
        calls: &[Vec<RhythmCall>],
        clock: Option<Clock>,
    ) -> Self {
        let mut genes = Vec::with_capacity(calls.iter().map(Vec::len).sum());
        for (tissue, calls) in calls.iter().enumerate() {
            genes.extend(build_gene_results(study, &estimates, tissue, calls));
        }
        Self {
            genes,
            times: build_sample_times(study, &estimates),
            period: study.period.length(),
            convergence: (estimates.draws.chain_count() > 0).then(|| estimates.draws.convergence()),
            schedule: estimates.schedule,
            draws: estimates.draws,
            clock,
            warnings: estimates.warnings,
        }
    }
}

const UNDEFINED_RHYTHM: RhythmEstimate = RhythmEstimate {
    probability: f64::NAN,
    mesor: f64::NAN,
    amplitude: Interval::UNDEFINED,
    peak: Interval::UNDEFINED,
    sigma: f64::NAN,
};

fn build_gene_results(
    study: &StudyIndex<'_>,
    estimates: &Estimates,
    tissue: usize,
    calls: &[RhythmCall],
) -> impl Iterator<Item = GeneResult> {
    let period = study.period;
    let rhythms = &estimates.rhythms[tissue];
    let is_clock_gene = estimates.flag_clock_genes(tissue);
    let mut canonical_by_row = vec![None; rhythms.len()];
    for (row, canonical) in study.rows[tissue].iter().zip(&estimates.canonical_phases) {
        if let Some(row) = *row {
            canonical_by_row[row] = *canonical;
        }
    }
    calls.iter().enumerate().map(move |(row, call)| {
        let rhythm = rhythms[row].unwrap_or(UNDEFINED_RHYTHM);
        GeneResult {
            gene: study.tissues[tissue].expression().genes()[row].clone(),
            tissue: study.get_tissue_name(tissue),
            status: rhythms[row].err().unwrap_or(Status::Ok),
            prob_rhythmic: rhythm.probability,
            q_value: call.q_value,
            rhythmic: call.is_rhythmic,
            mesor: rhythm.mesor,
            amplitude: rhythm.amplitude,
            peak_time: rhythm.peak.to_time_of_day(period.length()),
            sigma: rhythm.sigma,
            informs_time: is_clock_gene[row],
            canonical: canonical_by_row[row].map(|canonical| CanonicalPhase {
                peak_time: canonical.peak.to_time_of_day(period.length()),
                concentration: canonical.concentration,
                peak_offset: period.time(circular::difference(
                    rhythm.peak.estimate,
                    canonical.peak.estimate,
                )),
            }),
        }
    })
}

fn build_sample_times(study: &StudyIndex<'_>, estimates: &Estimates) -> Vec<SampleTime> {
    let period = study.period.length();
    study
        .samples
        .iter()
        .zip(&study.recorded_phases)
        .zip(&estimates.sample_phases)
        .map(|((sample, &recorded_phase), estimate)| SampleTime {
            sample: sample.name.clone(),
            subject: sample.subject_name().to_owned(),
            tissue: sample.tissue.clone(),
            recorded_time: sample.time,
            molecular_time: estimate.phase.to_time_of_day(period),
            deviation: estimate
                .compute_deviation(recorded_phase)
                .to_time_difference(period),
            prob_mislabelled: estimate.prob_mislabelled,
        })
        .collect()
}
