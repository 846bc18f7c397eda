//! Whitening in O(N) by the innovations form of the Kalman filter.
//!
//! The state is the value of the correlated noise and, for Matérn 3/2 noise, its slope. The
//! standardised innovations of a column y are W y, where WᵀW is the inverse of the correlation matrix.

use std::ops::{Add, Mul, Sub};

use circ_dist::vector;

use crate::{Lanes, Noise};

/// Keeps the innovation variance positive when rounding would make it zero.
const MIN_INNOVATION_VARIANCE: f64 = 1e-15;
/// The relative change in covariance below which the filter is in its steady state.
const STEADY_STATE_TOLERANCE: f64 = 1e-15;
/// Filtering this many columns together hides the latency of each one's recursion.
const COLUMNS_PER_PASS: usize = 4;

/// The state transition matrix T, whose rows are (`value`, `coupling`) and (−`coupling`, `slope`).
#[derive(Clone, Copy, Debug, Default)]
struct Transition {
    value: f64,
    coupling: f64,
    slope: f64,
}

impl Transition {
    /// For a lag of `scaled_lag` correlation times.
    fn new(scaled_lag: f64, has_slope: bool) -> Self {
        let decay = vector::exp(-scaled_lag);
        let coupling = if has_slope { scaled_lag * decay } else { 0.0 };
        Self {
            value: decay + coupling,
            coupling,
            slope: decay - coupling,
        }
    }

    /// T P Tᵀ.
    fn propagate_covariance(self, covariance: Covariance) -> Covariance {
        let (a, b, c) = (self.value, self.coupling, self.slope);
        let (p, q, r) = (covariance.value, covariance.cross, covariance.slope);
        Covariance {
            value: a * a * p + 2.0 * a * b * q + b * b * r,
            cross: (a * c - b * b) * q + b * (c * r - a * p),
            slope: b * b * p - 2.0 * b * c * q + c * c * r,
        }
    }
}

/// A symmetric 2 × 2 matrix over the state.
#[derive(Clone, Copy, Default)]
struct Covariance {
    value: f64,
    cross: f64,
    slope: f64,
}

/// The filtered mean of the state, for one column or for [`Lanes`] of them.
#[derive(Clone, Copy)]
pub(crate) struct FilterState<T> {
    value: T,
    slope: T,
}

impl<T: Copy> FilterState<T> {
    #[inline(always)]
    pub(crate) fn new(zero: T) -> Self {
        Self {
            value: zero,
            slope: zero,
        }
    }
}

/// The filter's coefficients at one observation. They depend on the times, not on the data.
#[derive(Clone, Copy, Debug)]
struct FilterStep {
    transition: Transition,
    value_gain: f64,
    slope_gain: f64,
    inverse_innovation_sd: f64,
}

impl FilterStep {
    /// Updates `state` with `observation`, and returns the standardised innovation.
    #[inline(always)]
    fn update_state<const HAS_SLOPE: bool, T>(
        &self,
        state: &mut FilterState<T>,
        observation: T,
    ) -> T
    where
        T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f64, Output = T>,
    {
        let (transition, FilterState { value, slope }) = (self.transition, *state);
        let prediction = if HAS_SLOPE {
            value * transition.value + slope * transition.coupling
        } else {
            value * transition.value
        };
        let innovation = observation - prediction;
        state.value = prediction + innovation * self.value_gain;
        if HAS_SLOPE {
            state.slope = slope * transition.slope - value * transition.coupling
                + innovation * self.slope_gain;
        }
        innovation * self.inverse_innovation_sd
    }
}

/// The whitening matrix W of one noise model at one list of times.
#[derive(Clone, Debug, Default)]
pub(crate) struct Whitener {
    /// Empty for white noise. On evenly spaced times the filter reaches a steady state, and the
    /// last step then applies to all later rows.
    steps: Vec<FilterStep>,
    has_slope: bool,
    /// ln det W.
    pub(crate) ln_determinant: f64,
}

impl Whitener {
    /// The correlation time of `noise` must be a fraction of the span.
    pub(crate) fn new(noise: Noise, scaled_times: &[f64]) -> Self {
        let Some((correlation_time, correlated_fraction)) = noise.get_parameters() else {
            return Self::default();
        };
        let has_slope = noise.is_matern();
        let even_spacing_start = find_even_spacing_start(scaled_times);
        let mut steps = Vec::new();
        let mut ln_determinant = 0.0;
        // The stationary covariance of the state minus its filtered covariance.
        let mut reduction = Covariance::default();
        let (mut lag, mut transition) = (f64::INFINITY, Transition::default());
        for (row, time) in scaled_times.iter().enumerate() {
            if row > 0 && !is_same_step(time - scaled_times[row - 1], lag) {
                lag = time - scaled_times[row - 1];
                transition = Transition::new(lag / correlation_time, has_slope);
            }
            let (previous, predicted) = (reduction, transition.propagate_covariance(reduction));
            let precision = 1.0 / (1.0 - predicted.value).max(MIN_INNOVATION_VARIANCE);
            let value_gain = (correlated_fraction - predicted.value) * precision;
            let slope_gain = -predicted.cross * precision;
            reduction = Covariance {
                value: predicted.value + value_gain * (correlated_fraction - predicted.value),
                cross: predicted.cross - value_gain * predicted.cross,
                slope: predicted.slope - slope_gain * predicted.cross,
            };
            let inverse_innovation_sd = precision.sqrt();
            steps.push(FilterStep {
                transition,
                value_gain,
                slope_gain,
                inverse_innovation_sd,
            });

            let change = (reduction.value - previous.value).abs()
                + (reduction.cross - previous.cross).abs()
                + (reduction.slope - previous.slope).abs();
            let is_steady = row > even_spacing_start && change * precision < STEADY_STATE_TOLERANCE;
            let repeat_count = if is_steady {
                scaled_times.len() - row
            } else {
                1
            };
            ln_determinant += repeat_count as f64 * vector::ln(inverse_innovation_sd);
            if is_steady {
                break;
            }
        }
        Self {
            steps,
            has_slope,
            ln_determinant,
        }
    }

    #[inline(always)]
    fn get_step(&self, row: usize) -> &FilterStep {
        &self.steps[row.min(self.steps.len() - 1)]
    }

    /// Whitens a block of `rows` that starts at `first_row`. `states` carries each column's filter
    /// from one block to the next.
    #[inline(always)]
    pub(crate) fn whiten_rows<const COLUMNS: usize>(
        &self,
        first_row: usize,
        states: &mut [FilterState<Lanes>; COLUMNS],
        rows: &mut [[Lanes; COLUMNS]],
    ) {
        if self.steps.is_empty() {
            return;
        }
        for (offset, row) in rows.iter_mut().enumerate() {
            let step = self.get_step(first_row + offset);
            for (value, state) in row.iter_mut().zip(&mut *states) {
                *value = if self.has_slope {
                    step.update_state::<true, _>(state, *value)
                } else {
                    step.update_state::<false, _>(state, *value)
                };
            }
        }
    }

    /// Multiplies a column-major matrix by W, in place.
    pub(crate) fn whiten_columns(&self, columns: &mut [f64], row_count: usize) {
        if self.steps.is_empty() {
            return;
        }
        for group in columns.chunks_mut(row_count * COLUMNS_PER_PASS) {
            match group.len() / row_count {
                1 => self.whiten_column_group::<1>(group),
                2 => self.whiten_column_group::<2>(group),
                3 => self.whiten_column_group::<3>(group),
                _ => self.whiten_column_group::<COLUMNS_PER_PASS>(group),
            }
        }
    }

    fn whiten_column_group<const COLUMNS: usize>(&self, columns: &mut [f64]) {
        let row_count = columns.len() / COLUMNS;
        let mut states = [FilterState::new(0.0); COLUMNS];
        for row in 0..row_count {
            let step = self.get_step(row);
            for (column, state) in states.iter_mut().enumerate() {
                let value = &mut columns[column * row_count + row];
                *value = if self.has_slope {
                    step.update_state::<true, _>(state, *value)
                } else {
                    step.update_state::<false, _>(state, *value)
                };
            }
        }
    }

    /// Multiplies one column by Wᵀ, in place, by running the adjoint filter backwards.
    pub(crate) fn multiply_by_transpose(&self, column: &mut [f64]) {
        if self.steps.is_empty() {
            return;
        }
        let mut adjoint = FilterState::new(0.0);
        for (row, entry) in column.iter_mut().enumerate().rev() {
            let step = self.get_step(row);
            *entry = *entry * step.inverse_innovation_sd
                + adjoint.value * step.value_gain
                + adjoint.slope * step.slope_gain;
            let (transition, prediction) = (step.transition, adjoint.value - *entry);
            adjoint = FilterState {
                value: transition.value * prediction - transition.coupling * adjoint.slope,
                slope: transition.coupling * prediction + transition.slope * adjoint.slope,
            };
        }
    }
}

/// Whether two steps between scaled times differ by rounding error only.
fn is_same_step(a: f64, b: f64) -> bool {
    (a - b).abs() <= 4.0 * f64::EPSILON
}

/// The first row from which all steps are equal.
fn find_even_spacing_start(scaled_times: &[f64]) -> usize {
    let mut steps = scaled_times
        .array_windows()
        .map(|[earlier, later]| later - earlier);
    let last_step = steps.clone().next_back().unwrap_or(0.0);
    steps
        .rposition(|step| !is_same_step(step, last_step))
        .map_or(0, |index| index + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whitening_inverts_the_correlation_matrix() {
        let uneven_times: Vec<f64> = (0..40).map(|i| f64::from(i * i / 9) / 169.0).collect();
        let even_times: Vec<f64> = (0..200).map(|i| f64::from(i) / 199.0).collect();
        let (correlation_time, correlated_fraction) = (0.02, 0.9);
        for times in [uneven_times, even_times] {
            for noise in [
                Noise::Exponential {
                    correlation_time,
                    correlated_fraction,
                },
                Noise::Matern32 {
                    correlation_time,
                    correlated_fraction,
                },
            ] {
                let whitener = Whitener::new(noise, &times);
                let linear_term = f64::from(noise.is_matern());
                for (index, time) in times.iter().enumerate() {
                    let mut column: Vec<f64> = times
                        .iter()
                        .map(|other| (other - time).abs() / correlation_time)
                        .map(|lag| correlated_fraction * (1.0 + linear_term * lag) * (-lag).exp())
                        .collect();
                    column[index] = 1.0;
                    whitener.whiten_columns(&mut column, times.len());
                    whitener.multiply_by_transpose(&mut column);
                    column[index] -= 1.0;
                    assert!(column.iter().all(|error| error.abs() < 1e-11), "{noise}");
                }
            }
        }
    }
}
