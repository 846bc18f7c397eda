//! Sampling of a study's design, true parameters and expression values.

use std::f64::consts::TAU;
use std::ops::Range;

use circ_cosinor::{Expression, Sample, SampleSheet, Study};
use circ_dist::check_parameter;
use circ_mcmc::{Stream, stream};
use rand::RngExt;
use rand_distr::{ChiSquared, Distribution, StandardNormal};

use super::settings::{ChangeType, Scenario, Simulation};
use super::truth::Truth;
use crate::{Error, Rhythm};

/// The period. Simulated times are in hours.
const PERIOD: f64 = 24.0;
/// The number of evenly spaced times of day in a regular design.
const TIME_POINT_COUNT: usize = 6;
const MESOR_RANGE: Range<f64> = 3.0..7.0;
/// The reference's amplitude in the paper's scenario.
const PAPER_AMPLITUDE: f64 = 5.0;
/// A covariate has unit variance, and this mean in the non-reference groups.
const COVARIATE_GROUP_OFFSET: f64 = 0.5;
/// The standard deviation of a gene's slope on a covariate.
const COVARIATE_SLOPE_SD: f64 = 0.3;
/// The standard deviation of the subject intercepts, relative to the residual one.
const SUBJECT_RELATIVE_SD: f64 = 2.0;

// The realistic scenario.

/// The degrees of freedom of the scaled inverse chi-square distribution of the genes' variances.
const VARIANCE_DF: f64 = 6.0;
/// The probability that an unchanged gene is rhythmic.
const RHYTHMIC_PROBABILITY: f64 = 0.3;
/// The median of the log-normal amplitudes.
const MEDIAN_AMPLITUDE: f64 = 0.4;
const LN_AMPLITUDE_SD: f64 = 0.6;
const MESOR_CHANGE_PROBABILITY: f64 = 0.2;
const MESOR_CHANGE_SD: f64 = 0.5;
const AMPLITUDE_RATIO_RANGE: Range<f64> = 1.5..3.0;
/// In hours.
const PEAK_SHIFT_RANGE: Range<f64> = 2.0..8.0;

/// A simulated study.
#[derive(Clone, Debug)]
pub struct Simulated {
    /// The data.
    pub study: Study,
    /// The true parameters of each row of the study's matrix.
    pub truth: Vec<Truth>,
}

/// A sample, with the predictors of its expression values.
struct SampleRecord {
    sample: Sample,
    time: f64,
    group: usize,
    index_in_group: usize,
    covariates: Vec<f64>,
}

impl Simulation {
    /// Samples a study. The changed genes are the first rows.
    ///
    /// # Errors
    ///
    /// If a fraction is outside [0, 1], or a count or a standard deviation is out of range.
    pub fn generate(&self) -> Result<Simulated, Error> {
        self.validate()?;
        let rng = &mut stream(self.seed, 0);
        let records = self.sample_design(rng);
        let changed_count = (self.changed_fraction * self.genes as f64).round() as usize;
        let truth: Vec<Truth> = (0..self.genes)
            .map(|gene| self.sample_truth(gene, gene < changed_count, rng))
            .collect();
        let mut values = Vec::with_capacity(self.genes * records.len());
        for gene in &truth {
            self.append_values(gene, &records, rng, &mut values);
        }
        let digit_count = self.genes.to_string().len();
        let gene_names = (1..=self.genes).map(|gene| format!("gene{gene:0digit_count$}"));
        let sample_names = records.iter().map(|record| record.sample.name.clone());
        let matrix = Expression::new(gene_names, sample_names, values)?;
        let sheet = SampleSheet::new(records.into_iter().map(|record| record.sample))?;
        let study = Study::new([matrix], &sheet)?;
        Ok(Simulated { study, truth })
    }

    fn validate(&self) -> Result<(), Error> {
        for (name, fraction) in [
            ("changed_fraction", self.changed_fraction),
            ("missing_fraction", self.missing_fraction),
        ] {
            check_parameter((0.0..=1.0).contains(&fraction), name, "0 to 1", fraction)?;
        }
        let group_sds = self.groups.iter().map(|group| ("noise", group.noise));
        for (name, sd) in group_sds.chain([("ln_noise_sd", self.ln_noise_sd)]) {
            check_parameter((0.0..=100.0).contains(&sd), name, "0 to 100", sd)?;
        }
        if let Some(df) = self.noise_df {
            check_parameter((1.0..=1e6).contains(&df), "noise_df", "1 to 1e6", df)?;
        }
        let sample_count: f64 = self.groups.iter().map(|group| group.samples as f64).sum();
        let value_count = self.genes as f64 * sample_count;
        check_parameter(
            (1.0..=1e9).contains(&value_count),
            "genes × samples",
            "1 to 1e9",
            value_count,
        )?;
        check_parameter(
            self.samples_per_subject > 0,
            "samples_per_subject",
            "at least 1",
            0.0,
        )?;
        let has_change_types = self.scenario != Scenario::Realistic(Vec::new());
        check_parameter(
            has_change_types,
            "number of change types",
            "at least 1",
            0.0,
        )?;
        Ok(())
    }

    fn sample_design(&self, rng: &mut Stream) -> Vec<SampleRecord> {
        let mut records = Vec::new();
        for (group, settings) in self.groups.iter().enumerate() {
            let label = match group {
                0 => "control".to_owned(),
                1 => "treated".to_owned(),
                _ => format!("treated{group}"),
            };
            for index in 0..settings.samples {
                let time = if self.random_times {
                    rng.random_range(0.0..PERIOD)
                } else {
                    (index % TIME_POINT_COUNT) as f64 * PERIOD / TIME_POINT_COUNT as f64
                };
                let mut sample =
                    Sample::new(format!("{label}_{:02}", index + 1), time).group(&label);
                if self.samples_per_subject > 1 {
                    let subject = index / self.samples_per_subject + 1;
                    sample = sample.subject(format!("{label}_subject{subject}"));
                }
                let covariates: Vec<f64> = (0..self.covariates)
                    .map(|_| sample_normal(rng) + COVARIATE_GROUP_OFFSET * f64::from(group > 0))
                    .collect();
                for (suffix, &value) in (1..).zip(&covariates) {
                    sample = sample.covariate(format!("x{suffix}"), value);
                }
                records.push(SampleRecord {
                    sample,
                    time,
                    group,
                    index_in_group: index,
                    covariates,
                });
            }
        }
        records
    }

    /// In the realistic scenario, consecutive changed genes cycle through the change types.
    fn sample_truth(&self, gene: usize, is_changed: bool, rng: &mut Stream) -> Truth {
        let mut reference = Rhythm {
            mesor: rng.random_range(MESOR_RANGE),
            amplitude: PAPER_AMPLITUDE,
            peak_time: rng.random_range(0.0..PERIOD),
        };
        let mut changed = reference;
        match &self.scenario {
            Scenario::Paper {
                amplitude,
                peak_shift,
                mesor,
            } if is_changed => {
                changed.amplitude += amplitude;
                changed.peak_time += peak_shift;
                changed.mesor += mesor;
            }
            Scenario::Paper { .. } => {}
            Scenario::Realistic(change_types) => {
                let is_rhythmic = is_changed || rng.random_bool(RHYTHMIC_PROBABILITY);
                reference.amplitude = f64::from(is_rhythmic)
                    * MEDIAN_AMPLITUDE
                    * (LN_AMPLITUDE_SD * sample_normal(rng)).exp();
                changed.amplitude = reference.amplitude;
                changed.mesor += f64::from(rng.random_bool(MESOR_CHANGE_PROBABILITY))
                    * MESOR_CHANGE_SD
                    * sample_normal(rng);
                if is_changed {
                    apply_change(
                        change_types[gene % change_types.len()],
                        &mut reference,
                        &mut changed,
                        rng,
                    );
                }
            }
        }
        changed.peak_time = changed.peak_time.rem_euclid(PERIOD);
        Truth { reference, changed }
    }

    /// Samples one gene's row, and appends it to `values`.
    fn append_values(
        &self,
        gene: &Truth,
        records: &[SampleRecord],
        rng: &mut Stream,
        values: &mut Vec<f64>,
    ) {
        let gene_factor = match self.scenario {
            Scenario::Paper { .. } => 1.0,
            Scenario::Realistic(_) => sample_inverse_chi(VARIANCE_DF, rng),
        };
        let slopes: Vec<f64> = (0..self.covariates)
            .map(|_| COVARIATE_SLOPE_SD * sample_normal(rng))
            .collect();
        let (mut residual_sd, mut subject_intercept) = (0.0, 0.0);
        for record in records {
            if record.index_in_group == 0 {
                let group_factor = (self.ln_noise_sd * sample_normal(rng)).exp();
                residual_sd = self.groups[record.group].noise * gene_factor * group_factor;
            }
            if self.samples_per_subject > 1 && record.index_in_group % self.samples_per_subject == 0
            {
                subject_intercept = SUBJECT_RELATIVE_SD * residual_sd * sample_normal(rng);
            }
            let rhythm = if record.group == 0 {
                gene.reference
            } else {
                gene.changed
            };
            let cosine = (TAU * (record.time - rhythm.peak_time) / PERIOD).cos();
            let covariate_effect: f64 = slopes
                .iter()
                .zip(&record.covariates)
                .map(|(slope, value)| slope * value)
                .sum();
            let residual =
                sample_normal(rng) * self.noise_df.map_or(1.0, |df| sample_inverse_chi(df, rng));
            let value = rhythm.mesor
                + rhythm.amplitude * cosine
                + subject_intercept
                + covariate_effect
                + residual_sd * residual;
            let is_missing = self.missing_fraction > 0.0 && rng.random_bool(self.missing_fraction);
            values.push(if is_missing { f64::NAN } else { value });
        }
    }
}

fn apply_change(
    change_type: ChangeType,
    reference: &mut Rhythm,
    changed: &mut Rhythm,
    rng: &mut Stream,
) {
    let mut sample_sign = || if rng.random() { 1.0 } else { -1.0 };
    let (amplitude_sign, shift_sign) = (sample_sign(), sample_sign());
    if matches!(change_type, ChangeType::Amplitude | ChangeType::Both) {
        changed.amplitude *= rng.random_range(AMPLITUDE_RATIO_RANGE).powf(amplitude_sign);
    }
    match change_type {
        ChangeType::Phase | ChangeType::Both => {
            changed.peak_time += shift_sign * rng.random_range(PEAK_SHIFT_RANGE)
        }
        ChangeType::Gain => reference.amplitude = 0.0,
        ChangeType::Loss => changed.amplitude = 0.0,
        ChangeType::Amplitude => {}
    }
}

fn sample_normal(rng: &mut Stream) -> f64 {
    StandardNormal.sample(rng)
}

/// Samples √(df / χ²), the factor that converts a normal variate to Student's t.
fn sample_inverse_chi(df: f64, rng: &mut Stream) -> f64 {
    let chi_square = ChiSquared::new(df).expect("validation ensures that df is positive");
    (df / chi_square.sample(rng)).sqrt()
}
