//! A block's expression values in one tissue, and the two passes that a sweep makes over them.

use circ_dist::vector;

use super::sample_phases::{DesignSums, TissuePhases};
use crate::published::lanes::{LANE_COUNT, Lanes, Phasors, lanes};

/// Samples that are summed in single precision before the sum is added to a double-precision
/// total. It bounds the accumulated rounding error.
const SINGLE_PRECISION_CHUNK: usize = 64;

/// Centred values stored as 16-bit integers, because a sweep is limited by memory bandwidth.
#[derive(Clone, Debug)]
pub(crate) struct QuantisedMatrix {
    /// By sample and then by lane; 0 where missing.
    values: Vec<[i16; LANE_COUNT]>,
    /// The sample and lane of each missing value.
    missing: Vec<(u32, u8)>,
    pub observation_count: Lanes,
    pub mean: Lanes,
    /// The value of one unit of the integers.
    pub quantisation_step: Lanes,
    /// The sum of squares about the mean.
    pub total_squares: Lanes,
}

/// The coefficients of cos θ, sin θ, cos 2θ and sin 2θ in the log likelihood of each sample's
/// phase θ, for one tissue.
#[derive(Clone, Debug)]
pub(crate) struct PhaseCoefficients {
    pub cos: Vec<f64>,
    pub sin: Vec<f64>,
    pub cos2: Vec<f64>,
    pub sin2: Vec<f64>,
}

impl PhaseCoefficients {
    pub(crate) fn zeros(sample_count: usize) -> Self {
        let [cos, sin, cos2, sin2] = std::array::repeat(vec![0.0; sample_count]);
        Self {
            cos,
            sin,
            cos2,
            sin2,
        }
    }

    #[inline(always)]
    pub(crate) fn columns(&self) -> [&[f64]; 4] {
        [&self.cos, &self.sin, &self.cos2, &self.sin2]
    }

    #[inline(always)]
    pub(crate) fn columns_mut(&mut self) -> [&mut [f64]; 4] {
        [&mut self.cos, &mut self.sin, &mut self.cos2, &mut self.sin2]
    }
}

impl QuantisedMatrix {
    /// Stores `columns` of `rows`. A lane with no row gets
    /// placeholder statistics that keep its arithmetic finite.
    pub(crate) fn new(rows: &[Option<&[f64]>], columns: &[usize]) -> Self {
        let mut matrix = Self {
            values: vec![[0; LANE_COUNT]; columns.len()],
            missing: Vec::new(),
            observation_count: Lanes::splat(columns.len() as f64),
            mean: Lanes::ZERO,
            quantisation_step: Lanes::splat(1.0),
            total_squares: Lanes::splat(1.0),
        };
        for (lane, row) in rows.iter().enumerate() {
            if let Some(row) = row {
                matrix.quantise_row(lane, columns.iter().map(|&column| row[column]));
            }
        }
        // Consecutive entries then differ in lane, so their corrections have no data dependency.
        matrix.missing.sort_unstable();
        matrix
    }

    pub(crate) fn prefetch(&self) {
        vector::prefetch(&self.values);
    }

    fn quantise_row(&mut self, lane: usize, row: impl Iterator<Item = f64> + Clone) {
        let observed = row.clone().filter(|value| !value.is_nan());
        let count = observed.clone().count() as f64;
        let mean = observed.clone().sum::<f64>() / count;
        let centred = observed.map(|value| value - mean);
        let total_squares: f64 = centred.clone().map(|value| value.powi(2)).sum();
        let step = centred.map(f64::abs).fold(0.0, f64::max) / f64::from(i16::MAX);
        for (sample, value) in row.enumerate() {
            if value.is_nan() {
                self.missing.push((sample as u32, lane as u8));
            } else {
                self.values[sample][lane] = ((value - mean) / step).round() as i16;
            }
        }
        (self.observation_count[lane], self.mean[lane]) = (count, mean);
        (self.quantisation_step[lane], self.total_squares[lane]) = (step, total_squares);
    }

    /// Σ y cos θ and Σ y sin θ, with y in units of the quantisation step.
    #[inline(always)]
    pub(super) fn compute_cross_products(&self, phases: &TissuePhases) -> Phasors {
        let mut products = Phasors::ZERO;
        for ((rows, cosines), sines) in (self.values.chunks(SINGLE_PRECISION_CHUNK))
            .zip(phases.cos.chunks(SINGLE_PRECISION_CHUNK))
            .zip(phases.sin.chunks(SINGLE_PRECISION_CHUNK))
        {
            let (mut cos_sums, mut sin_sums) = ([0.0_f32; LANE_COUNT], [0.0_f32; LANE_COUNT]);
            for ((row, cos), sin) in rows.iter().zip(cosines).zip(sines) {
                for lane in 0..LANE_COUNT {
                    cos_sums[lane] += f32::from(row[lane]) * *cos as f32;
                    sin_sums[lane] += f32::from(row[lane]) * *sin as f32;
                }
            }
            let (cos_sums, sin_sums) = std::hint::black_box((cos_sums, sin_sums));
            products.cos = lanes!(|lane| products.cos[lane] + f64::from(cos_sums[lane]));
            products.sin = lanes!(|lane| products.sin[lane] + f64::from(sin_sums[lane]));
        }
        products
    }

    /// The design sums over each gene's observed samples: the tissue's, minus the missing terms.
    #[inline(always)]
    pub(super) fn compute_design_sums(&self, phases: &TissuePhases) -> DesignSums<Lanes> {
        let mut sums = DesignSums {
            cos: Lanes::splat(phases.sums.cos),
            sin: Lanes::splat(phases.sums.sin),
            cos_cos: Lanes::splat(phases.sums.cos_cos),
            cos_sin: Lanes::splat(phases.sums.cos_sin),
        };
        for &(sample, lane) in &self.missing {
            let (cos, sin) = (phases.cos[sample as usize], phases.sin[sample as usize]);
            // Here and below, the remainder removes the bounds check.
            let lane = usize::from(lane) % LANE_COUNT;
            sums.cos[lane] -= cos;
            sums.sin[lane] -= sin;
            sums.cos_cos[lane] -= cos * cos;
            sums.cos_sin[lane] -= cos * sin;
        }
        sums
    }

    /// Adds to `output` each sample's Fourier coefficients of the log likelihood
    /// −Σ precision · (y − mesor − coefficients · (cos θ, sin θ))² / 2, summed over genes.
    pub(crate) fn accumulate_phase_terms(
        &self,
        coefficients: &Phasors,
        mesor: &Lanes,
        precision: &Lanes,
        output: &mut PhaseCoefficients,
    ) {
        vector::dispatch(
            #[inline(always)]
            || {
                let (Phasors { cos, sin }, step) = (coefficients, &self.quantisation_step);
                let cos_weight = lanes!(|lane| precision[lane] * cos[lane] * step[lane]);
                let sin_weight = lanes!(|lane| precision[lane] * sin[lane] * step[lane]);
                // The terms that are equal in every observed sample, in the order of `columns`.
                let constant_terms = [
                    lanes!(|lane| precision[lane] * cos[lane] * (self.mean[lane] - mesor[lane])),
                    lanes!(|lane| precision[lane] * sin[lane] * (self.mean[lane] - mesor[lane])),
                    lanes!(|lane| {
                        0.25 * precision[lane] * (sin[lane] * sin[lane] - cos[lane] * cos[lane])
                    }),
                    lanes!(|lane| -0.5 * precision[lane] * cos[lane] * sin[lane]),
                ];
                for (column, terms) in output.columns_mut().into_iter().zip(&constant_terms) {
                    let total = vector::sum(terms);
                    column.iter_mut().for_each(|sum| *sum += total);
                }
                // Most genes are arrhythmic and contribute 0, so list the others without branching.
                let (mut rhythmic, mut rhythmic_count) = ([(0, [0.0; 2]); LANE_COUNT], 0);
                for lane in 0..LANE_COUNT {
                    rhythmic[rhythmic_count % LANE_COUNT] =
                        (lane, [cos_weight[lane], sin_weight[lane]]);
                    rhythmic_count += usize::from(precision[lane] > 0.0);
                }
                for ((cos, sin), row) in
                    output.cos.iter_mut().zip(&mut output.sin).zip(&self.values)
                {
                    let mut sums = [0.0; 2];
                    for (lane, weights) in &rhythmic[..rhythmic_count] {
                        let value = f64::from(row[lane % LANE_COUNT]);
                        sums = [sums[0] + weights[0] * value, sums[1] + weights[1] * value];
                    }
                    (*cos, *sin) = (*cos + sums[0], *sin + sums[1]);
                }
                for &(sample, lane) in &self.missing {
                    for (column, terms) in output.columns_mut().into_iter().zip(&constant_terms) {
                        column[sample as usize] -= terms[usize::from(lane) % LANE_COUNT];
                    }
                }
            },
        );
    }
}
