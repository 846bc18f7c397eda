//! The draws that are stored in full, for convergence diagnostics and for the caller.

use std::sync::atomic::{AtomicU64, Ordering};

use circ_dist::vector;
use circ_mcmc::{Draws, Parameter, Schedule};

use crate::error::Error;
use crate::phase::SampleIndex;
use crate::published::kernel::GeneBlock;
use crate::published::lanes::lanes;
use crate::study_index::StudyIndex;

/// One parameter's draws, chain after chain.
pub(crate) struct Trace {
    pub parameter: Parameter,
    pub values: Vec<f64>,
}

/// A non-negative sum in fixed point. Integer addition is associative, so the total does not
/// depend on the order in which threads add to it.
#[derive(Default)]
struct FixedPointSum(AtomicU64);

impl FixedPointSum {
    const SCALE: f64 = (1u64 << 30) as f64;

    fn add(&self, term: f64) {
        self.0
            .fetch_add((term * Self::SCALE) as u64, Ordering::Relaxed);
    }

    fn to_f64(&self) -> f64 {
        self.0.load(Ordering::Relaxed) as f64 / Self::SCALE
    }
}

/// Two sums over one tissue's genes in one draw.
#[derive(Default)]
struct DrawTotals {
    /// The sum of the probabilities of a rhythm.
    rhythmic_genes: FixedPointSum,
    /// The sum of probability × amplitude, in units of each gene's standard deviation.
    total_amplitude: FixedPointSum,
}

/// Sums over each tissue's genes, which let R-hat cover the genes without storing their draws.
pub(crate) struct TissueTotals {
    tissue_count: usize,
    /// By draw and then by tissue.
    totals: Vec<DrawTotals>,
}

impl TissueTotals {
    pub(crate) fn new(tissue_count: usize, draw_count: usize) -> Self {
        let totals = (0..tissue_count * draw_count)
            .map(|_| DrawTotals::default())
            .collect();
        Self {
            tissue_count,
            totals,
        }
    }

    /// Adds the genes of `block` to the totals of the draw with index `draw`.
    pub(crate) fn add_draw(&self, draw: usize, block: &GeneBlock) {
        for state in &block.tissues {
            let (rhythmic_genes, total_amplitude) = vector::dispatch(
                #[inline(always)]
                || {
                    let (matrix, probability) = (&state.matrix, &state.probability);
                    let standardised = lanes!(|lane| {
                        let precision = matrix.observation_count[lane] / matrix.total_squares[lane];
                        state.rhythms.amplitude[lane] * precision.sqrt()
                    });
                    (
                        vector::sum(probability),
                        vector::dot(probability, &standardised),
                    )
                },
            );
            let totals = &self.totals[draw * self.tissue_count + state.tissue];
            totals.rhythmic_genes.add(rhythmic_genes);
            totals.total_amplitude.add(total_amplitude);
        }
    }

    pub(crate) fn build_traces(&self, study: &StudyIndex<'_>) -> Vec<Trace> {
        let mut traces = Vec::new();
        for (index, tissue) in study.tissues.iter().enumerate() {
            let build_trace = |name, select: fn(&DrawTotals) -> &FixedPointSum| Trace {
                parameter: Parameter::real(format_indexed_name(name, [tissue.name()])),
                values: (self.totals.iter().skip(index).step_by(self.tissue_count))
                    .map(|totals| select(totals).to_f64())
                    .collect(),
            };
            traces.push(build_trace("rhythmic_genes", |totals| {
                &totals.rhythmic_genes
            }));
            traces.push(build_trace("total_amplitude", |totals| {
                &totals.total_amplitude
            }));
        }
        traces
    }
}

/// The draws of one gene in one tissue. Amplitude and peak are 0 while it is arrhythmic.
pub(crate) struct GeneTraces {
    /// The index into the block's tissue states.
    state_index: usize,
    lane: usize,
    indicator: Trace,
    mesor: Trace,
    amplitude: Trace,
    peak: Trace,
    sigma: Trace,
}

impl GeneTraces {
    pub(crate) fn new(state_index: usize, lane: usize, gene: &str, tissue: Option<&str>) -> Self {
        let create_trace = |create_parameter: fn(String) -> Parameter, name| Trace {
            parameter: create_parameter(format_indexed_name(name, [Some(gene), tissue])),
            values: Vec::new(),
        };
        Self {
            state_index,
            lane,
            indicator: create_trace(Parameter::real, "rhythmic"),
            mesor: create_trace(Parameter::real, "mesor"),
            amplitude: create_trace(Parameter::real, "amplitude"),
            peak: create_trace(Parameter::angle, "peak"),
            sigma: create_trace(Parameter::real, "sigma"),
        }
    }

    pub(crate) fn add_draw(&mut self, block: &GeneBlock) {
        let (state, lane) = (&block.tissues[self.state_index], self.lane);
        let (indicator, rhythms) = (state.indicator[lane], &state.rhythms);
        self.indicator.values.push(indicator);
        self.mesor.values.push(state.mesor[lane]);
        self.amplitude
            .values
            .push(indicator * rhythms.amplitude[lane]);
        self.peak
            .values
            .push(indicator * rhythms.coefficients.compute_phase(lane));
        self.sigma.values.push(state.precision[lane].sqrt().recip());
    }

    pub(crate) fn into_traces(self) -> [Trace; 5] {
        [
            self.indicator,
            self.mesor,
            self.amplitude,
            self.peak,
            self.sigma,
        ]
    }
}

/// Splits `chains`, each a row-major matrix of draws by subjects, into one trace for each subject.
/// There are no traces if there are no chains.
pub(crate) fn build_deviation_traces(samples: &SampleIndex, chains: Vec<Vec<f64>>) -> Vec<Trace> {
    if chains.is_empty() {
        return Vec::new();
    }
    (samples.subjects.iter().enumerate())
        .map(|(index, subject)| Trace {
            parameter: Parameter::angle(format!("deviation[{}]", subject.name)),
            values: (chains.iter())
                .flat_map(|chain| chain[index..].iter().step_by(samples.subjects.len()))
                .copied()
                .collect(),
        })
        .collect()
}

/// Combines `traces` into a table with the chains of `schedule`.
pub(crate) fn build_draws(traces: Vec<Trace>, schedule: &Schedule) -> Result<Draws, Error> {
    let draws_per_chain = schedule.kept();
    let collect_chain = |chain: usize| -> Vec<f64> {
        (chain * draws_per_chain..(chain + 1) * draws_per_chain)
            .flat_map(|draw| traces.iter().map(move |trace| trace.values[draw]))
            .collect()
    };
    let chains: Vec<Vec<f64>> = (0..schedule.chains).map(collect_chain).collect();
    let parameters = traces.into_iter().map(|trace| trace.parameter).collect();
    Ok(Draws::from_chains(parameters, &chains)?)
}

/// `name[first,second]`, or `name` if every index is `None`.
fn format_indexed_name<const N: usize>(name: &str, indices: [Option<&str>; N]) -> String {
    let indices: Vec<&str> = indices.into_iter().flatten().collect();
    if indices.is_empty() {
        name.to_owned()
    } else {
        format!("{name}[{}]", indices.join(","))
    }
}
