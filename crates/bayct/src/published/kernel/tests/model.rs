//! The published model with two genes and seven subjects: its prior, its simulator and its kernel.

use circ_cosinor::Period;
use circ_dist::bessel::ln_i0;
use circ_dist::{TruncatedNormal, VonMises, circular::wrap};
use circ_mcmc::kernel::Kernel;
use circ_mcmc::testing::{Model, Quadrature, Statistics};
use circ_mcmc::{Error, Stream, gibbs};
use nalgebra::{Matrix2, Vector2};
use rand::RngExt;
use rand_distr::StandardNormal;

use crate::phase::{SampleIndex, SampleRecord, SubjectRecord, compute_harmonic_basis};
use crate::published::kernel::block_sampler::{BlockSampler, DrawRecorder};
use crate::published::kernel::gene_block::GeneBlock;
use crate::published::kernel::joint::{JointKernel, JointState, compute_min_dispersion};
use crate::published::priors::ValidatedPriors;
use crate::published_priors::PublishedPriors;

const GENE_COUNT: usize = 2;
const RECORDED_PHASES: [f64; 7] = [0.1, 0.9, 2.0, 2.4, 3.9, 4.4, 5.5];

#[derive(Clone, Copy)]
struct GeneParameters {
    is_rhythmic: bool,
    mesor: f64,
    amplitude: f64,
    phase: f64,
    variance: f64,
}

#[derive(Clone, Copy)]
struct PhasePriorParameters {
    direction: f64,
    concentration: f64,
}

pub(super) struct Parameters {
    /// By tissue.
    genes: Vec<[GeneParameters; GENE_COUNT]>,
    phase_priors: [PhasePriorParameters; GENE_COUNT],
    pub deviations: Vec<f64>,
}

/// By tissue, gene and sample.
type Observations = Vec<[Vec<f64>; GENE_COUNT]>;

pub(super) struct NullRecorder;

impl DrawRecorder for NullRecorder {
    fn record_draw(&mut self, _: &GeneBlock) {}
}

pub(super) struct PublishedModel {
    pub priors: ValidatedPriors,
    pub samples: SampleIndex,
    /// The truncation of the prior of the deviations.
    prior_min_dispersion: f64,
    /// The truncation that the kernel applies.
    pub kernel_min_dispersion: Option<f64>,
    /// The marginal prior of κ_g.
    concentration_prior: Quadrature,
}

fn sample_von_mises(rng: &mut Stream, mean: f64, concentration: f64) -> f64 {
    rng.sample(VonMises::new(mean, concentration).unwrap())
}

fn compute_sample_phase(record: &SampleRecord, deviations: &[f64]) -> f64 {
    record.recorded_phase + deviations[record.subject.unwrap()]
}

fn evaluate_curve(gene: &GeneParameters, record: &SampleRecord, deviations: &[f64]) -> f64 {
    let phase = compute_sample_phase(record, deviations);
    gene.mesor + f64::from(gene.is_rhythmic) * gene.amplitude * (phase - gene.phase).cos()
}

impl PublishedModel {
    /// Tissue j lacks the first j subjects.
    pub(super) fn new(tissue_count: usize) -> Self {
        let parameters = PublishedPriors {
            rhythmic_share: 0.6,
            mesor_mean: 0.0,
            mesor_sd: 1.0,
            amplitude_mean: 1.0,
            amplitude_sd: 0.8,
            min_amplitude: 0.2,
            noise_df: 8.0,
            noise_variance: 0.7,
            peak_time: 3.0,
            peak_concentration: 0.7,
            deviation_concentration: 3.0,
            canonical_count: 1.5,
            canonical_resultant: 0.6,
        };
        let mut samples = SampleIndex {
            samples: Vec::new(),
            subjects: Vec::new(),
        };
        samples
            .subjects
            .resize_with(RECORDED_PHASES.len(), || SubjectRecord {
                name: String::new(),
                samples: Vec::new(),
                is_timed: true,
            });
        for tissue in 0..tissue_count {
            for (subject, recorded_phase) in RECORDED_PHASES.into_iter().enumerate().skip(tissue) {
                samples.subjects[subject]
                    .samples
                    .push(samples.samples.len());
                samples.samples.push(SampleRecord {
                    tissue,
                    column: subject - tissue,
                    subject: Some(subject),
                    recorded_phase,
                    basis: compute_harmonic_basis(recorded_phase),
                });
            }
        }
        Self {
            priors: ValidatedPriors::new(parameters, Period::DAY).unwrap(),
            samples,
            prior_min_dispersion: f64::NEG_INFINITY,
            kernel_min_dispersion: None,
            concentration_prior: Quadrature::new(0.0, 40.0, |kappa| {
                ln_i0(parameters.canonical_resultant * kappa)
                    - parameters.canonical_count * ln_i0(kappa)
            })
            .unwrap(),
        }
    }

    /// Applies the truncation of a fit in which all genes inform time. The prior of the
    /// deviations is widened, so that the truncation removes much of it.
    pub(super) fn truncate_deviations(mut self) -> Self {
        self.priors.parameters.deviation_concentration = 1.0;
        self.prior_min_dispersion = 0.5 * self.compute_dispersion(&[0.0; RECORDED_PHASES.len()]);
        self.kernel_min_dispersion = Some(compute_min_dispersion(&self.samples));
        self
    }

    /// The dispersion of the sample phases, computed independently of the sampler.
    pub(super) fn compute_dispersion(&self, deviations: &[f64]) -> f64 {
        let points = self.samples.samples.iter().map(|record| {
            let (sin, cos) = compute_sample_phase(record, deviations).sin_cos();
            Vector2::new(cos, sin)
        });
        let count = self.samples.samples.len() as f64;
        let mean = points.clone().sum::<Vector2<f64>>() / count;
        let scatter: Matrix2<f64> = points
            .map(|point| (point - mean) * (point - mean).transpose())
            .sum();
        scatter.symmetric_eigenvalues().min() / count
    }

    /// Draws the deviations from their truncated prior, by rejection.
    fn sample_deviations(&self, rng: &mut Stream) -> Vec<f64> {
        let concentration = self.priors.parameters.deviation_concentration;
        std::iter::repeat_with(|| {
            RECORDED_PHASES.map(|_| sample_von_mises(rng, 0.0, concentration))
        })
        .take(1_000)
        .find(|deviations| self.compute_dispersion(deviations) >= self.prior_min_dispersion)
        .expect("the truncation keeps more than a tenth of the prior")
        .to_vec()
    }

    pub(super) fn build_state(
        &self,
        parameters: &Parameters,
        data: &Observations,
        rng: &mut Stream,
    ) -> JointState<NullRecorder> {
        let rows: Vec<Vec<_>> = (data.iter())
            .map(|rows| rows.iter().map(|row| Some(&row[..])).collect())
            .collect();
        let mut block = GeneBlock::new(&rows, &self.samples, &self.priors, rng);
        for (lane, prior) in parameters.phase_priors.iter().enumerate() {
            block.phase_prior.direction.cos[lane] = prior.direction.cos();
            block.phase_prior.direction.sin[lane] = prior.direction.sin();
            block.phase_prior.concentration[lane] = prior.concentration;
            block.phase_prior.ln_normaliser[lane] = ln_i0(prior.concentration);
            for (state, genes) in block.tissues.iter_mut().zip(&parameters.genes) {
                let gene = genes[lane];
                state.indicator[lane] = f64::from(gene.is_rhythmic);
                state.mesor[lane] = gene.mesor;
                state.precision[lane] = gene.variance.recip();
                state.rhythms.amplitude[lane] = gene.amplitude;
                state.rhythms.coefficients.cos[lane] = gene.amplitude * gene.phase.cos();
                state.rhythms.coefficients.sin[lane] = gene.amplitude * gene.phase.sin();
                state.ln_normaliser[lane] = ln_i0(prior.concentration * gene.amplitude);
            }
        }
        let samplers = vec![BlockSampler::new(block, NullRecorder)];
        let mut state = JointState::new(samplers, &self.samples, &self.priors);
        state.deviations.clone_from(&parameters.deviations);
        state
    }
}

/// The inverse of [`PublishedModel::build_state`].
fn read_state(state: &JointState<NullRecorder>, parameters: &mut Parameters) {
    parameters.deviations.clone_from(&state.deviations);
    let block = &state.samplers.items()[0].block;
    for lane in 0..GENE_COUNT {
        parameters.phase_priors[lane] = PhasePriorParameters {
            direction: block.phase_prior.direction.compute_phase(lane),
            concentration: block.phase_prior.concentration[lane],
        };
        for (state, genes) in block.tissues.iter().zip(&mut parameters.genes) {
            genes[lane] = GeneParameters {
                is_rhythmic: state.indicator[lane] > 0.0,
                mesor: state.mesor[lane],
                amplitude: state.rhythms.amplitude[lane],
                phase: state.rhythms.coefficients.compute_phase(lane),
                variance: state.precision[lane].recip(),
            };
        }
    }
}

impl Model for PublishedModel {
    type State = Parameters;
    type Data = Observations;

    fn prior(&self, rng: &mut Stream) -> Parameters {
        let (priors, tissue_count) = (self.priors.parameters, self.samples.tissue_count());
        let prior_phase = Period::DAY.radians(priors.peak_time);
        let phase_priors = [(); GENE_COUNT].map(|()| {
            if tissue_count == 1 {
                return PhasePriorParameters {
                    direction: prior_phase,
                    concentration: priors.peak_concentration,
                };
            }
            let concentration = self.concentration_prior.quantile(rng.random());
            PhasePriorParameters {
                direction: sample_von_mises(
                    rng,
                    prior_phase,
                    concentration * priors.canonical_resultant,
                ),
                concentration,
            }
        });
        let amplitude_prior = TruncatedNormal::new(
            priors.amplitude_mean,
            priors.amplitude_sd,
            priors.min_amplitude,
            f64::INFINITY,
        )
        .unwrap();
        let precision_prior = gibbs::Gamma {
            shape: 0.5 * priors.noise_df,
            rate: 0.5 * priors.noise_df * priors.noise_variance,
        };
        let mut sample_gene = |prior: PhasePriorParameters| {
            let amplitude = rng.sample(amplitude_prior);
            GeneParameters {
                is_rhythmic: rng.random_bool(priors.rhythmic_share),
                mesor: priors.mesor_mean + priors.mesor_sd * rng.sample::<f64, _>(StandardNormal),
                amplitude,
                phase: sample_von_mises(rng, prior.direction, prior.concentration * amplitude),
                variance: gibbs::variance(rng, precision_prior, 0.0, 0.0).unwrap(),
            }
        };
        Parameters {
            genes: (0..tissue_count)
                .map(|_| phase_priors.map(&mut sample_gene))
                .collect(),
            phase_priors,
            deviations: self.sample_deviations(rng),
        }
    }

    fn simulate(&self, parameters: &Parameters, rng: &mut Stream) -> Observations {
        let mut simulate_row = |gene: GeneParameters, tissue: usize| {
            self.samples
                .iter_modelled_samples(tissue)
                .map(|(_, record)| {
                    evaluate_curve(&gene, record, &parameters.deviations)
                        + gene.variance.sqrt() * rng.sample::<f64, _>(StandardNormal)
                })
                .collect()
        };
        let mut data: Observations = (parameters.genes.iter().enumerate())
            .map(|(tissue, genes)| genes.map(|gene| simulate_row(gene, tissue)))
            .collect();
        // One missing value exercises the corrections of the design sums.
        data[0][0][3] = f64::NAN;
        data
    }

    fn step(
        &mut self,
        parameters: &mut Parameters,
        data: &Observations,
        rng: &mut Stream,
    ) -> Result<(), Error> {
        let mut state = self.build_state(parameters, data, rng);
        let mut kernel =
            JointKernel::new(&self.samples, &self.priors, self.kernel_min_dispersion, 0);
        // The second sweep uses the phase terms that the first one cached.
        kernel.step(&mut state, rng)?;
        kernel.step(&mut state, rng)?;
        read_state(&state, parameters);
        Ok(())
    }

    fn statistics(&self, parameters: &Parameters, data: &Observations) -> Statistics {
        let (gene, prior) = (&parameters.genes[0][0], parameters.phase_priors[0]);
        let (indicator, deviations) = (f64::from(gene.is_rhythmic), &parameters.deviations);
        let fitted = evaluate_curve(gene, &self.samples.samples[1], deviations);
        vec![
            ("amplitude", indicator * gene.amplitude),
            ("phase", indicator * wrap(gene.phase)),
            (
                "cosine of the phase offset",
                indicator * (gene.phase - prior.direction).cos(),
            ),
            ("mesor", gene.mesor),
            ("variance", gene.variance),
            // Rounded, so that the constant θ₀ of one tissue ties with itself.
            ("canonical phase", (1e6 * prior.direction).round()),
            ("concentration", prior.concentration),
            ("deviation", deviations[1]),
            ("sum of deviations", deviations.iter().sum()),
            ("dispersion", self.compute_dispersion(deviations)),
            ("residual", data[0][0][1] - fitted),
        ]
    }
}
