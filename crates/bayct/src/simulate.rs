//! The BayCT paper's two simulation studies, with the true parameters. A value is
//! MESOR + amplitude · cos(2π (recorded time + deviation − peak time) / 24) + noise.
//!
//! ```
//! use bayct::simulate::Simulation;
//!
//! let data = Simulation::single_tissue().seed(3).generate()?;
//! let rhythmic = data.genes[0].iter().filter(|gene| gene.rhythmic());
//! assert_eq!(rhythmic.count(), 200);
//! assert_eq!(data.deviations.iter().filter(|hours| hours.abs() == 4.0).count(), 12);
//! # Ok::<(), bayct::Error>(())
//! ```

use std::f64::consts::TAU;
use std::ops::Range;

use circ_cosinor::{Expression, Sample, SampleSheet, Study};
use circ_dist::{ParameterError, check_parameter};
use circ_mcmc::{DEFAULT_SEED, Stream, stream};
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::{StandardNormal, StudentT};

use crate::error::Error;

const PERIOD_HOURS: f64 = 24.0;
/// Limits the simulated matrices to 8 GB.
const MAX_VALUE_COUNT: f64 = 1e9;
/// Up to this many tissues, every non-empty subset of them has equally many rhythmic genes.
/// With more tissues, each gene's subset is random.
const MAX_BALANCED_TISSUES: usize = 6;
/// The range of a gene's baseline MESOR, typical of log-scale expression.
const BASELINE_MESOR_RANGE: Range<f64> = 4.0..10.0;
/// The range of a tissue's offset from that baseline.
const MESOR_OFFSET_RANGE: Range<f64> = -0.5..0.5;
/// In standard deviations of the noise.
const CLOCK_AMPLITUDE: f64 = 2.5;
/// Names and peak times in hours, approximately those of mouse liver.
const CLOCK_GENES: [(&str, f64); 12] = [
    ("ARNTL", 22.5),
    ("NPAS2", 0.5),
    ("NR1D1", 6.5),
    ("NR1D2", 9.5),
    ("DBP", 10.0),
    ("CIART", 10.5),
    ("PER1", 11.5),
    ("PER3", 12.0),
    ("TEF", 12.5),
    ("CRY2", 13.5),
    ("PER2", 14.5),
    ("CRY1", 19.5),
];

/// Settings for a simulated study. Every subject gives one sample of each
/// tissue, recorded at a time drawn uniformly from a 24-hour day. The noise has
/// standard deviation 1, and a fifth of each tissue's genes are rhythmic.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Simulation {
    gene_count: usize,
    subject_count: usize,
    tissue_count: usize,
    rhythmic_fraction: f64,
    min_amplitude: f64,
    max_amplitude: f64,
    error_fraction: f64,
    error_hours: f64,
    phase_step: f64,
    factor_count: usize,
    loading_sd: f64,
    degrees_of_freedom: Option<f64>,
    missing_probability: f64,
    has_clock_genes: bool,
    seed: u64,
}

/// A simulated study and the parameters that generated it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Simulated {
    /// The data. Column `i` of every tissue is from subject `i`.
    pub study: Study,
    /// For each tissue, the true parameters of each row of its matrix.
    pub genes: Vec<Vec<TrueGene>>,
    /// For each subject, molecular minus recorded time, in hours.
    pub deviations: Vec<f64>,
}

/// One gene's true curve in one tissue.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrueGene {
    /// The rhythm-adjusted mean.
    pub mesor: f64,
    /// Half of peak-to-trough; 0 for an arrhythmic gene.
    pub amplitude: f64,
    /// In hours, in [0, 24). It has no effect on an arrhythmic gene.
    pub peak_time: f64,
}

impl TrueGene {
    /// Whether the gene has a rhythm.
    pub fn rhythmic(&self) -> bool {
        self.amplitude > 0.0
    }
}

impl Simulation {
    /// The paper's section 3.1: 1,000 genes and 30 subjects, amplitude 0.8, and
    /// 40% of the recorded times in error by 4 hours.
    pub fn single_tissue() -> Self {
        Self {
            gene_count: 1000,
            subject_count: 30,
            tissue_count: 1,
            rhythmic_fraction: 0.2,
            min_amplitude: 0.8,
            max_amplitude: 0.8,
            error_fraction: 0.4,
            error_hours: 4.0,
            phase_step: 0.0,
            factor_count: 0,
            loading_sd: 0.0,
            degrees_of_freedom: None,
            missing_probability: 0.0,
            has_clock_genes: false,
            seed: DEFAULT_SEED,
        }
    }

    /// The paper's section 3.2: as [`single_tissue`](Self::single_tissue), with
    /// 2,000 genes in three tissues. Each of the seven non-empty subsets of the
    /// tissues has 100 genes that are rhythmic in only those, with the same peak time.
    pub fn three_tissues() -> Self {
        Self::single_tissue().genes(2000).tissues(3)
    }

    /// Sets the number of genes.
    pub fn genes(self, gene_count: usize) -> Self {
        Self { gene_count, ..self }
    }

    /// Sets the number of subjects, which is the number of samples in a tissue.
    pub fn subjects(self, subject_count: usize) -> Self {
        Self {
            subject_count,
            ..self
        }
    }

    /// Sets the number of tissues.
    pub fn tissues(self, tissue_count: usize) -> Self {
        Self {
            tissue_count,
            ..self
        }
    }

    /// Sets the fraction of each tissue's genes that are rhythmic: at most 1 with
    /// one tissue, and at most 0.5 with several.
    pub fn rhythmic_fraction(mut self, fraction: f64) -> Self {
        self.rhythmic_fraction = fraction;
        self
    }

    /// Gives every rhythmic gene this amplitude.
    pub fn amplitude(self, amplitude: f64) -> Self {
        self.amplitude_range(amplitude, amplitude)
    }

    /// Draws amplitudes uniformly from this range, independently in each tissue.
    pub fn amplitude_range(mut self, min: f64, max: f64) -> Self {
        (self.min_amplitude, self.max_amplitude) = (min, max);
        self
    }

    /// Gives this `fraction` of the subjects a deviation from their recorded time:
    /// +`hours` for half of them and −`hours` for the others.
    pub fn time_errors(mut self, fraction: f64, hours: f64) -> Self {
        (self.error_fraction, self.error_hours) = (fraction, hours);
        self
    }

    /// Makes each tissue peak `hours` after the one before. The paper's
    /// "DiffPhase" setting is 2.
    pub fn phase_step(mut self, hours: f64) -> Self {
        self.phase_step = hours;
        self
    }

    /// Adds `count` unobserved factors. Their scores are standard normal across samples,
    /// and their loadings are normal across genes with standard deviation `loading_sd`.
    pub fn latent_factors(mut self, count: usize, loading_sd: f64) -> Self {
        (self.factor_count, self.loading_sd) = (count, loading_sd);
        self
    }

    /// Draws the noise from Student's t, scaled to variance 1, which needs more
    /// than two degrees of freedom.
    pub fn student_noise(mut self, degrees_of_freedom: f64) -> Self {
        self.degrees_of_freedom = Some(degrees_of_freedom);
        self
    }

    /// Makes each value missing with this `probability`.
    pub fn missing(mut self, probability: f64) -> Self {
        self.missing_probability = probability;
        self
    }

    /// Makes the first twelve genes strongly rhythmic (amplitude 2.5) in every
    /// tissue and names them after the clock genes, so that a fit with default
    /// settings can estimate the times from them.
    pub fn with_clock_genes(mut self) -> Self {
        self.has_clock_genes = true;
        self
    }

    /// Sets the seed.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Draws the study.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, or the study has over 10⁹ values.
    pub fn generate(&self) -> Result<Simulated, Error> {
        self.validate().map_err(circ_cosinor::Error::from)?;
        let mut rng = stream(self.seed, 0);
        let recorded_times: Vec<f64> = (0..self.subject_count)
            .map(|_| PERIOD_HOURS * rng.random::<f64>())
            .collect();
        let deviations = self.sample_deviations(&mut rng);
        let genes = self.sample_genes(&mut rng);
        let phase_sin_cos: Vec<(f64, f64)> = std::iter::zip(&recorded_times, &deviations)
            .map(|(time, deviation)| ((time + deviation) * TAU / PERIOD_HOURS).sin_cos())
            .collect();

        let (mut samples, mut matrices) = (Vec::new(), Vec::new());
        for (tissue, true_genes) in genes.iter().enumerate() {
            let tissue_samples = self.build_samples(tissue, &recorded_times);
            let mut rng = stream(self.seed, tissue as u64 + 1);
            let values = self.sample_values(true_genes, &phase_sin_cos, &mut rng);
            let gene_names = (0..self.gene_count).map(|gene| self.format_gene_name(gene));
            let sample_names = tissue_samples.iter().map(|sample| &sample.name);
            matrices.push(Expression::new(gene_names, sample_names, values)?);
            samples.extend(tissue_samples);
        }
        Ok(Simulated {
            study: Study::new(matrices, &SampleSheet::new(samples)?)?,
            genes,
            deviations,
        })
    }

    fn validate(&self) -> Result<(), ParameterError> {
        let [genes, subjects, tissues, factors] = [
            self.gene_count,
            self.subject_count,
            self.tissue_count,
            self.factor_count,
        ]
        .map(|count| count as f64);
        let amplitude_width = self.max_amplitude - self.min_amplitude;
        let non_negative = (0.0..=1e6, "a number from 0 to 1e6");
        let fraction = (0.0..=1.0, "a fraction from 0 to 1");
        let count = (1.0..=1e7, "a count from 1 to 1e7");
        let hours = (-PERIOD_HOURS..=PERIOD_HOURS, "hours from -24 to 24");
        let rhythmic_fraction = (
            0.0..=if self.tissue_count > 1 { 0.5 } else { 1.0 },
            "a fraction from 0 to 1, or to 0.5 with several tissues",
        );
        let value_count = (1.0..=MAX_VALUE_COUNT, "at most 1e9");
        let degrees_of_freedom = (2.001..=1e6, "a number from 2.001 to 1e6");
        let rules = [
            ("genes", genes, &count),
            ("subjects", subjects, &count),
            ("tissues", tissues, &count),
            (
                "genes × subjects × tissues",
                genes * subjects * tissues,
                &value_count,
            ),
            ("latent factors", factors, &(0.0..=100.0, "at most 100")),
            ("loading sd", self.loading_sd, &non_negative),
            ("amplitude", self.min_amplitude, &non_negative),
            (
                "width of the amplitude range",
                amplitude_width,
                &non_negative,
            ),
            ("fraction of time errors", self.error_fraction, &fraction),
            ("missing probability", self.missing_probability, &fraction),
            ("time error", self.error_hours, &hours),
            ("phase step", self.phase_step, &hours),
            (
                "rhythmic fraction",
                self.rhythmic_fraction,
                &rhythmic_fraction,
            ),
        ];
        let noise_rule = (self.degrees_of_freedom)
            .map(|value| ("degrees of freedom", value, &degrees_of_freedom));
        for (name, value, (range, expected)) in rules.into_iter().chain(noise_rule) {
            check_parameter(range.contains(&value), name, expected, value)?;
        }
        Ok(())
    }

    fn sample_deviations(&self, rng: &mut Stream) -> Vec<f64> {
        let error_count = (self.error_fraction * self.subject_count as f64).round() as usize;
        let mut deviations: Vec<f64> = [self.error_hours, -self.error_hours]
            .into_iter()
            .cycle()
            .take(error_count)
            .collect();
        deviations.resize(self.subject_count, 0.0);
        deviations.shuffle(rng);
        deviations
    }

    fn sample_genes(&self, rng: &mut Stream) -> Vec<Vec<TrueGene>> {
        // Each of J tissues belongs to 2^(J-1) of the 2^J - 1 non-empty subsets.
        let subset_ratio = 2.0 - 0.5_f64.powi(self.tissue_count as i32 - 1);
        let rhythmic_anywhere_count =
            (self.rhythmic_fraction * subset_ratio * self.gene_count as f64).round() as usize;
        let amplitude_width = self.max_amplitude - self.min_amplitude;
        let mut tissues = vec![Vec::with_capacity(self.gene_count); self.tissue_count];
        for gene in 0..self.gene_count {
            let clock_gene = self.find_clock_gene(gene);
            let first_peak =
                clock_gene.map_or(PERIOD_HOURS * rng.random::<f64>(), |(_, peak)| peak);
            let baseline = rng.random_range(BASELINE_MESOR_RANGE);
            for (tissue, true_genes) in tissues.iter_mut().enumerate() {
                let amplitude = self.min_amplitude + amplitude_width * rng.random::<f64>();
                let is_rhythmic =
                    gene < rhythmic_anywhere_count && self.is_rhythmic_in_tissue(gene, tissue, rng);
                true_genes.push(TrueGene {
                    mesor: baseline + rng.random_range(MESOR_OFFSET_RANGE),
                    amplitude: match clock_gene {
                        Some(_) => CLOCK_AMPLITUDE,
                        None if is_rhythmic => amplitude,
                        None => 0.0,
                    },
                    peak_time: (first_peak + self.phase_step * tissue as f64)
                        .rem_euclid(PERIOD_HOURS),
                });
            }
        }
        tissues
    }

    /// Whether `tissue` belongs to the subset of tissues that is assigned to `gene`.
    fn is_rhythmic_in_tissue(&self, gene: usize, tissue: usize, rng: &mut Stream) -> bool {
        if self.tissue_count > MAX_BALANCED_TISSUES {
            return rng.random();
        }
        let subset_mask = 1 + gene % ((1 << self.tissue_count) - 1);
        (subset_mask >> tissue) & 1 == 1
    }

    /// `phase_sin_cos` has the sine and cosine of each subject's true phase.
    fn sample_values(
        &self,
        true_genes: &[TrueGene],
        phase_sin_cos: &[(f64, f64)],
        rng: &mut Stream,
    ) -> Vec<f64> {
        let student_noise = (self.degrees_of_freedom)
            .and_then(|df| Some((StudentT::new(df).ok()?, (1.0 - 2.0 / df).sqrt())));
        let factor_scores: Vec<f64> = (0..self.factor_count * self.subject_count)
            .map(|_| rng.sample(StandardNormal))
            .collect();
        let mut values = vec![0.0; self.gene_count * self.subject_count];
        for (row, gene) in values.chunks_exact_mut(self.subject_count).zip(true_genes) {
            let (peak_sin, peak_cos) = (gene.peak_time * TAU / PERIOD_HOURS).sin_cos();
            for (value, (sin, cos)) in row.iter_mut().zip(phase_sin_cos) {
                let noise: f64 = match student_noise {
                    Some((distribution, scale)) => scale * rng.sample(distribution),
                    None => rng.sample(StandardNormal),
                };
                *value = gene.mesor + gene.amplitude * (cos * peak_cos + sin * peak_sin) + noise;
                if self.missing_probability > 0.0 && rng.random_bool(self.missing_probability) {
                    *value = f64::NAN;
                }
            }
            for scores in factor_scores.chunks_exact(self.subject_count) {
                let loading = self.loading_sd * rng.sample::<f64, _>(StandardNormal);
                for (value, score) in row.iter_mut().zip(scores) {
                    *value += loading * score;
                }
            }
        }
        values
    }

    fn find_clock_gene(&self, gene: usize) -> Option<(&'static str, f64)> {
        CLOCK_GENES
            .get(gene)
            .copied()
            .filter(|_| self.has_clock_genes)
    }

    fn format_gene_name(&self, gene: usize) -> String {
        match self.find_clock_gene(gene) {
            Some((name, _)) => name.to_owned(),
            None => format_numbered_name("gene", gene, self.gene_count),
        }
    }

    fn build_samples(&self, tissue: usize, recorded_times: &[f64]) -> Vec<Sample> {
        let tissue = format_numbered_name("tissue", tissue, self.tissue_count);
        let build_sample = |(subject, &time): (usize, &f64)| {
            let subject = format_numbered_name("subject", subject, self.subject_count);
            if self.tissue_count == 1 {
                return Sample::new(subject, time);
            }
            Sample::new(format!("{tissue}_{subject}"), time)
                .subject(subject)
                .tissue(&tissue)
        };
        recorded_times
            .iter()
            .enumerate()
            .map(build_sample)
            .collect()
    }
}

/// `prefix` and `index` + 1, padded with zeros so that the names sort in index order.
fn format_numbered_name(prefix: &str, index: usize, count: usize) -> String {
    let width = count.ilog10() as usize + 1;
    format!("{prefix}{:0width$}", index + 1)
}
