//! Plots of gene expression that the `rhythms` and `compare` reports share.

use circ_cosinor::{Cosinor, Period};

use super::plot::{Axis, Colour, GREY, Plot, Point};
use super::selection::subsample_evenly;

/// The number of top-ranked genes in a section.
pub(super) const TOP_GENE_COUNT: usize = 12;
/// The limit on the plots that `--plot` adds.
pub(super) const MAX_REQUESTED_PLOTS: usize = 120;

const MAX_POINTS_PER_CURVE: usize = 300;
const CURVE_SEGMENT_COUNT: u32 = 48;
/// Plots with more points than this use smaller markers.
const MAX_LARGE_MARKER_COUNT: usize = 60;

pub(super) fn choose_marker_radius(point_count: usize) -> u32 {
    if point_count > MAX_LARGE_MARKER_COUNT {
        2
    } else {
        3
    }
}

/// Creates an empty plot of expression over one period. Four of these fit in a row.
pub(super) fn create_expression_plot(title: String, time_label: &str, period: Period) -> Plot {
    Plot::new(Axis::periodic(time_label, period.length()), "expression")
        .with_size(270, 200)
        .with_title(title)
}

/// Adds (time, expression) points, their least-squares cosinor and its 95% confidence band.
pub(super) fn add_cosinor(plot: &mut Plot, points: &[Point], period: Period, colour: Colour) {
    let curve_times: Vec<f64> = (0..=CURVE_SEGMENT_COUNT)
        .map(|index| f64::from(index) * period.length() / f64::from(CURVE_SEGMENT_COUNT))
        .collect();
    if let Some(band) = Cosinor::band(points, period, &curve_times) {
        plot.add_band(&Vec::from_iter(std::iter::zip(curve_times, band)), colour);
    }
    let wrapped_points = subsample_evenly(points, MAX_POINTS_PER_CURVE)
        .map(|&(time, value)| (period.time_of_day(time), value));
    plot.add_points(wrapped_points, colour, choose_marker_radius(points.len()));
}

/// Creates an empty scatter plot of the peak times in two groups or tissues, with the identity line.
pub(super) fn create_peak_time_scatter(x_name: &str, y_name: &str, period: Period) -> Plot {
    let length = period.length();
    let create_axis = |name| Axis::periodic(&format!("peak time in {name}"), length);
    let mut plot = Plot::new(create_axis(x_name), create_axis(y_name)).with_size(360, 340);
    plot.add_line([(0.0, 0.0), (length, length)], GREY, 1);
    plot
}
