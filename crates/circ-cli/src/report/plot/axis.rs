//! Axis ranges, tick positions and tick labels.
//!
//! An axis coordinate is the data value on a linear axis, and its base-10 logarithm on a
//! logarithmic axis.

use std::ops::Range;

use plotters::coord::ranged1d::{BoldPoints, Ranged};
use plotters::coord::types::RangedCoordf64;

use crate::format::round_to_significant_digits;

const MAX_LINEAR_TICK_COUNT: usize = 6;
/// The padding at each end of an automatic range, as a fraction of the range of the data.
const PADDING_FRACTION: f64 = 0.04;

#[derive(Default)]
pub(crate) struct Axis {
    pub(super) label: String,
    /// `None` fits the range to the data.
    range: Option<Range<f64>>,
    /// `None` chooses the ticks from the range.
    ticks: Option<Vec<f64>>,
    is_logarithmic: bool,
}

/// The range and tick positions of an axis, in axis coordinates.
pub(super) struct AxisLayout {
    pub range: Range<f64>,
    pub ticks: Vec<f64>,
}

impl From<&str> for Axis {
    fn from(label: &str) -> Self {
        Self {
            label: label.to_owned(),
            ..Self::default()
        }
    }
}

impl Axis {
    /// An axis that spans one period, with a tick at each quarter.
    pub(crate) fn periodic(label: &str, period: f64) -> Self {
        let ticks = (0..=4).map(|quarter| f64::from(quarter) * period / 4.0);
        Self {
            ticks: Some(ticks.collect()),
            ..Self::with_range(label, -0.02 * period..1.02 * period)
        }
    }

    pub(crate) fn with_range(label: &str, range: Range<f64>) -> Self {
        Self {
            range: Some(range),
            ..label.into()
        }
    }

    pub(crate) fn without_ticks(label: &str, range: Range<f64>) -> Self {
        Self {
            ticks: Some(Vec::new()),
            ..Self::with_range(label, range)
        }
    }

    pub(crate) fn logarithmic(label: &str) -> Self {
        Self {
            is_logarithmic: true,
            ..label.into()
        }
    }

    pub(super) fn to_coordinate(&self, value: f64) -> f64 {
        if self.is_logarithmic {
            value.log10()
        } else {
            value
        }
    }

    pub(super) fn compute_layout(&self, coordinates: impl Iterator<Item = f64>) -> AxisLayout {
        let range = match &self.range {
            Some(range) => range.clone(),
            None => compute_padded_range(coordinates),
        };
        let ticks = match &self.ticks {
            Some(ticks) => ticks.clone(),
            None if self.is_logarithmic => compute_logarithmic_ticks(&range),
            None => compute_linear_ticks(range.clone()),
        };
        AxisLayout { range, ticks }
    }

    pub(super) fn format_tick(&self, coordinate: f64) -> String {
        format_tick_value(if self.is_logarithmic {
            10f64.powf(coordinate)
        } else {
            coordinate
        })
    }
}

/// Returns a range of positive width that contains `coordinates`, even if they are equal or absent.
fn compute_padded_range(coordinates: impl Iterator<Item = f64>) -> Range<f64> {
    let (min, max) = coordinates.fold((f64::INFINITY, f64::NEG_INFINITY), |(min, max), value| {
        (min.min(value), max.max(value))
    });
    if min < max {
        // The lower bounds keep the tick spacing above the floating-point resolution.
        let padding = (PADDING_FRACTION * (max - min))
            .max(1e-9 * max.abs())
            .max(1e-100);
        min - padding..max + padding
    } else if min == max {
        let padding = 0.1 * max.abs() + 0.1;
        min - padding..max + padding
    } else {
        0.0..1.0
    }
}

fn compute_linear_ticks(range: Range<f64>) -> Vec<f64> {
    RangedCoordf64::from(range).key_points(BoldPoints(MAX_LINEAR_TICK_COUNT))
}

/// Chooses evenly spaced values in a narrow range, 1-2-5 steps in a medium one, and powers of ten
/// in a wide one.
fn compute_logarithmic_ticks(range: &Range<f64>) -> Vec<f64> {
    let decade_count = range.end - range.start;
    let mantissas: &[f64] = match decade_count {
        ..0.7 => {
            let values = compute_linear_ticks(10f64.powf(range.start)..10f64.powf(range.end));
            return values.into_iter().map(f64::log10).collect();
        }
        ..2.5 => &[1.0, 2.0, 5.0],
        _ => &[1.0],
    };
    (range.start.floor() as i32..=range.end as i32)
        .flat_map(|exponent| {
            mantissas
                .iter()
                .map(move |mantissa| f64::from(exponent) + mantissa.log10())
        })
        .filter(|tick| range.contains(tick))
        .collect()
}

/// Formats `value` with at most ten significant digits, which removes rounding error.
pub(super) fn format_tick_value(value: f64) -> String {
    // Adding zero converts −0 to 0.
    let rounded = round_to_significant_digits(value, 10) + 0.0;
    if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
