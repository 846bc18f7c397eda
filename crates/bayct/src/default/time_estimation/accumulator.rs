//! Online summaries of each chain's draws, and their combination into [`PhaseEstimates`].

use circ_dist::circular::{self, Resultant};
use circ_mcmc::{Draws, Interval, Parameter, RunningAngle, Schedule};

use super::kernel::{ChainState, PhaseLikelihood, TissueModel};
use super::sampling_design::SamplingDesign;
use crate::default::constants::HELD_OUT_DRAW_COUNT;
use crate::default::phase_estimates::PhaseEstimates;
use crate::estimates::{MISLABELLED_THRESHOLD, SamplePhaseEstimate};
use crate::phase::{CosSin, FourierSeries, GRID_SPACING, compute_harmonic_basis, rotate_point};

/// The column names, in [`Draws`], of the deviation prior's κ and u.
const HYPERPARAMETER_NAMES: [&str; 2] = ["concentration", "mislabelled_share"];

pub(super) struct ChainAccumulator {
    /// A row for each draw: the deviations, then the hyperparameters.
    draw_rows: Vec<f64>,
    draw_count: usize,
    /// By sample, its phase in the draws in which it is mislabelled.
    mislabelled_phases: Vec<RunningAngle>,
    /// By sample, the sum of (cos θ, sin θ).
    resultants: Vec<Resultant>,
    /// By subject, the sum of the conditional probabilities of the uniform component.
    prob_uniform_sums: Vec<f64>,
    /// By fold and sample, the sum of the conditional means of (cos θ, sin θ) without that fold.
    held_out_sums: Vec<Vec<CosSin>>,
    held_out_draw_count: usize,
    /// The number of draws between updates of `held_out_sums`.
    held_out_interval: usize,
}

impl ChainAccumulator {
    pub(super) fn new(design: &SamplingDesign, fold_count: usize, draws_per_chain: usize) -> Self {
        let sample_count = design.index.samples.len();
        Self {
            draw_rows: Vec::new(),
            draw_count: 0,
            mislabelled_phases: vec![RunningAngle::new(); sample_count],
            resultants: vec![Resultant::default(); sample_count],
            prob_uniform_sums: vec![0.0; design.index.subjects.len()],
            held_out_sums: vec![vec![[0.0; 2]; sample_count]; fold_count],
            held_out_draw_count: 0,
            held_out_interval: draws_per_chain.div_ceil(HELD_OUT_DRAW_COUNT),
        }
    }

    pub(super) fn add_draw(&mut self, chain: &ChainState<'_, impl PhaseLikelihood>) {
        let state = &chain.phase_state;
        self.draw_rows.extend(&state.deviations);
        self.draw_rows
            .extend([state.concentration, state.uniform_fraction]);
        for (sample, &phase) in state.phases.iter().enumerate() {
            self.resultants[sample].add(phase);
            self.mislabelled_phases[sample]
                .add_weighted(phase, f64::from(state.is_mislabelled[sample]));
        }
        let prior = state.build_prior();
        for (sum, &deviation) in self.prob_uniform_sums.iter_mut().zip(&state.deviations) {
            *sum += prior.compute_prob_uniform(deviation);
        }
        if self.draw_count.is_multiple_of(self.held_out_interval) {
            self.add_held_out_means(chain);
        }
        self.draw_count += 1;
    }

    fn add_held_out_means(&mut self, chain: &ChainState<'_, impl PhaseLikelihood>) {
        let mut ln_likelihoods = vec![FourierSeries::ZERO; chain.phase_state.phases.len()];
        let inverse_rotation = compute_harmonic_basis(-chain.pending_rotation);
        // The grid is offset differently at each draw, in case a likelihood is narrower than its spacing.
        let grid_origin =
            GRID_SPACING * self.held_out_draw_count as f64 / HELD_OUT_DRAW_COUNT as f64;
        for (fold, sums) in self.held_out_sums.iter_mut().enumerate() {
            for TissueModel {
                samples,
                likelihood,
            } in &chain.tissue_models
            {
                likelihood.compute_ln_likelihoods(Some(fold), &mut ln_likelihoods[samples.clone()]);
            }
            for ln_likelihood in &mut ln_likelihoods {
                *ln_likelihood = ln_likelihood.shift_origin(&inverse_rotation);
            }
            (chain.phase_state).accumulate_mean_cos_sin(&ln_likelihoods, grid_origin, sums);
        }
        self.held_out_draw_count += 1;
    }
}

pub(super) fn collect_draws(
    design: &SamplingDesign,
    chains: &[ChainAccumulator],
) -> Result<Draws, circ_mcmc::Error> {
    let parameters: Vec<Parameter> = (design.index.subjects.iter())
        .map(|subject| Parameter::angle(format!("deviation[{}]", subject.name)))
        .chain(HYPERPARAMETER_NAMES.map(Parameter::real))
        .collect();
    let rows: Vec<_> = chains.iter().map(|chain| &chain.draw_rows).collect();
    Draws::from_chains(parameters, &rows)
}

pub(super) fn summarise_chains(
    design: &SamplingDesign,
    chains: &[ChainAccumulator],
    draws: &Draws,
    schedule: Schedule,
) -> PhaseEstimates {
    let deviations: Vec<Interval> = draws
        .columns()
        .take(design.index.subjects.len())
        .map(|column| column.interval())
        .collect();
    let draw_count = sum_chains(chains, |chain| chain.draw_count as f64);
    let held_out_draw_count = sum_chains(chains, |chain| chain.held_out_draw_count as f64);
    let samples: Vec<SamplePhaseEstimate> = (0..design.index.samples.len())
        .map(|sample| summarise_sample(design, chains, &deviations, sample))
        .collect();
    let average_cos_sin = |count: f64, get_sum: &dyn Fn(&ChainAccumulator, usize) -> CosSin| {
        let average_sample = |(sample, estimate): (usize, &SamplePhaseEstimate)| {
            let mean =
                [0, 1].map(|term| sum_chains(chains, |chain| get_sum(chain, sample)[term]) / count);
            (!estimate.phase.estimate.is_nan()).then(|| rotate_point(mean, design.origin))
        };
        samples.iter().enumerate().map(average_sample).collect()
    };
    PhaseEstimates {
        schedule: Some(schedule),
        mean_cos_sin: average_cos_sin(draw_count, &|chain, sample| {
            [chain.resultants[sample].cos, chain.resultants[sample].sin]
        }),
        held_out_cos_sin: (0..chains[0].held_out_sums.len())
            .map(|fold| {
                average_cos_sin(held_out_draw_count, &|chain, sample| {
                    chain.held_out_sums[fold][sample]
                })
            })
            .collect(),
        origin_sd: compute_origin_sd(chains, &deviations),
        samples,
    }
}

fn sum_chains(chains: &[ChainAccumulator], get_value: impl Fn(&ChainAccumulator) -> f64) -> f64 {
    chains.iter().map(get_value).sum()
}

/// The sample's phase conditional on its more probable state: correctly labelled or mislabelled.
fn summarise_sample(
    design: &SamplingDesign,
    chains: &[ChainAccumulator],
    deviations: &[Interval],
    sample: usize,
) -> SamplePhaseEstimate {
    let record = &design.index.samples[sample];
    let draw_count = sum_chains(chains, |chain| chain.draw_count as f64);
    let mut mislabelled_phase = RunningAngle::new();
    for chain in chains {
        mislabelled_phase.merge(&chain.mislabelled_phases[sample]);
    }
    let prob_sample_mislabelled = mislabelled_phase.resultant().weight / draw_count;
    let prob_subject_mislabelled = record.subject.map_or(f64::NAN, |subject| {
        sum_chains(chains, |chain| chain.prob_uniform_sums[subject]) / draw_count
    });
    let phase = match record.subject {
        Some(subject) if prob_sample_mislabelled <= MISLABELLED_THRESHOLD => {
            deviations[subject].map(|deviation| record.recorded_phase + deviation)
        }
        _ if design.is_informative[record.tissue] => mislabelled_phase.interval(),
        _ => Interval::UNDEFINED,
    };
    SamplePhaseEstimate {
        phase: phase.map(|phase| phase + design.origin),
        prob_mislabelled: prob_sample_mislabelled
            + (1.0 - prob_sample_mislabelled) * prob_subject_mislabelled,
    }
}

/// The circular standard deviation, over draws, of the mean offset of the deviations from their
/// posterior means.
fn compute_origin_sd(chains: &[ChainAccumulator], deviations: &[Interval]) -> f64 {
    let row_length = deviations.len() + HYPERPARAMETER_NAMES.len();
    let compute_mean_offset = |row: &[f64]| {
        let offsets: Resultant = std::iter::zip(row, deviations)
            .map(|(draw, deviation)| draw - deviation.estimate)
            .collect();
        offsets.direction().unwrap_or(0.0)
    };
    let mean_offsets: Vec<f64> = chains
        .iter()
        .flat_map(|chain| chain.draw_rows.chunks_exact(row_length))
        .map(compute_mean_offset)
        .collect();
    circular::standard_deviation(&mean_offsets)
}
