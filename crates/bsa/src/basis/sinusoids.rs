//! Damped sinusoids and their harmonics: the basis of the signal.
//!
//! At scaled time s, harmonic h of frequency ω has the columns exp(−decay · s) · cos(hθ) and
//! exp(−decay · s) · sin(hθ), where θ = ωs + chirp · s²/2.

use std::f64::consts::TAU;
use std::ops::Range;

use circ_dist::vector::{self, dispatch};

/// Columns come in pairs, cosine then sine: the harmonics of the first frequency, and then the
/// fundamental of each additional frequency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct SinusoidBasis {
    /// The number of harmonics of the first frequency, including the fundamental.
    pub(crate) harmonic_count: usize,
    /// The decrease of the log amplitude over the span.
    pub(crate) decay: f64,
    /// The increase of the first frequency over the span.
    pub(crate) chirp: f64,
}

impl SinusoidBasis {
    /// One stationary sinusoid at each frequency.
    pub(crate) const STATIONARY: Self = Self {
        harmonic_count: 1,
        decay: 0.0,
        chirp: 0.0,
    };

    pub(crate) fn count_columns(self, frequency_count: usize) -> usize {
        if frequency_count == 0 {
            0
        } else {
            2 * (self.harmonic_count + frequency_count - 1)
        }
    }

    /// The columns of one frequency, of which the first two are its fundamental.
    pub(crate) fn get_column_range(self, frequency_index: usize) -> Range<usize> {
        self.count_columns(frequency_index)..self.count_columns(frequency_index + 1)
    }

    pub(crate) fn build_columns(self, frequencies: &[f64], scaled_times: &[f64]) -> Vec<f64> {
        let mut columns = vec![0.0; self.count_columns(frequencies.len()) * scaled_times.len()];
        self.fill_columns(frequencies, scaled_times, &mut columns);
        columns
    }

    pub(crate) fn fill_columns(
        self,
        frequencies: &[f64],
        scaled_times: &[f64],
        columns: &mut [f64],
    ) {
        let row_count = scaled_times.len();
        dispatch(
            #[inline(always)]
            || {
                for (index, frequency) in frequencies.iter().enumerate() {
                    let Range { start, end } = self.get_column_range(index);
                    let (fundamental, harmonics) =
                        columns[start * row_count..end * row_count].split_at_mut(2 * row_count);
                    let (cosines, sines) = fundamental.split_at_mut(row_count);
                    let cycles = frequency / TAU;
                    let chirp_cycles = if index == 0 {
                        0.5 * self.chirp / TAU
                    } else {
                        0.0
                    };
                    for ((cos, sin), time) in cosines.iter_mut().zip(&mut *sines).zip(scaled_times)
                    {
                        (*sin, *cos) = vector::sin_cos_turns((cycles + chirp_cycles * time) * time);
                    }
                    fill_harmonics(cosines, sines, harmonics);
                }
                if self.decay != 0.0 {
                    let mut envelope = scaled_times.to_vec();
                    for value in &mut envelope {
                        *value = vector::exp(-self.decay * *value);
                    }
                    for column in columns.chunks_mut(row_count) {
                        for (value, amplitude) in column.iter_mut().zip(&envelope) {
                            *value *= amplitude;
                        }
                    }
                }
            },
        );
    }
}

/// Fills harmonics 2, 3, … from the fundamental, by the angle addition formulas.
#[inline(always)]
fn fill_harmonics(cosines: &[f64], sines: &[f64], harmonics: &mut [f64]) {
    let (mut previous_cosines, mut previous_sines) = (cosines, sines);
    for harmonic in harmonics.chunks_mut(2 * cosines.len()) {
        let (next_cosines, next_sines) = harmonic.split_at_mut(cosines.len());
        let inputs = previous_cosines
            .iter()
            .zip(previous_sines)
            .zip(cosines.iter().zip(sines));
        let outputs = next_cosines.iter_mut().zip(&mut *next_sines);
        for ((next_cos, next_sin), ((previous_cos, previous_sin), (cos, sin))) in
            outputs.zip(inputs)
        {
            *next_cos = previous_cos * cos - previous_sin * sin;
            *next_sin = previous_sin * cos + previous_cos * sin;
        }
        (previous_cosines, previous_sines) = (next_cosines, next_sines);
    }
}
