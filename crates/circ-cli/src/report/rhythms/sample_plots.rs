//! Plots of the samples' recorded and molecular times.

use bayct::SampleTime;
use circ_cosinor::Period;

use crate::report::gene_plots::choose_marker_radius;
use crate::report::plot::{Axis, BLUE, Colour, GREY, ORANGE, Plot, convert_polar};
use crate::report::selection::{SortKey, sort_indices, subsample_evenly};

const MAX_PLOTTED_SAMPLES: usize = 600;
const MAX_PLOTTED_DEVIATIONS: usize = 300;
const ARC_SEGMENTS_PER_CYCLE: f64 = 40.0;
/// Samples of one subject whose deviations differ by less than this are plotted once.
const DUPLICATE_DEVIATION_TOLERANCE: f64 = 1e-4;

/// Returns the highlight colour for a probably mislabelled sample, and otherwise `default_colour`.
fn choose_colour(time: &SampleTime, default_colour: Colour) -> Colour {
    if time.is_mislabelled() {
        ORANGE
    } else {
        default_colour
    }
}

/// Plots the molecular times in polar coordinates. If `has_deviations`, an arc joins each to its
/// recorded time on the unit circle.
pub(super) fn plot_sample_times(
    times: &[SampleTime],
    period: Period,
    has_deviations: bool,
) -> Plot {
    let mut plot = Plot::polar(period.length(), 340);
    let radius = if has_deviations { 0.6 } else { 0.9 };
    for time in subsample_evenly(times, MAX_PLOTTED_SAMPLES) {
        // Both are in cycles.
        let phase = time.molecular_time.estimate / period.length();
        let deviation = time.deviation.estimate / period.length();
        if has_deviations {
            let segment_count = 1 + (ARC_SEGMENTS_PER_CYCLE * deviation.abs()) as u32;
            let arc = (0..=segment_count).map(|index| {
                let fraction = f64::from(index) / f64::from(segment_count);
                convert_polar(
                    phase - fraction * deviation,
                    radius + fraction * (1.0 - radius),
                )
            });
            plot.add_line(arc, choose_colour(time, GREY), 1);
        }
        plot.add_points([convert_polar(phase, radius)], choose_colour(time, BLUE), 3);
    }
    plot
}

/// Plots the deviations in increasing order, with their credible intervals.
pub(super) fn plot_deviations(times: &[SampleTime]) -> Plot {
    let order = sort_indices(times, |time| SortKey::from_value(time.deviation.estimate));
    let mut sorted_times: Vec<&SampleTime> = order
        .into_iter()
        .map(|sample_index| &times[sample_index])
        .filter(|time| !time.deviation.estimate.is_nan())
        .collect();
    sorted_times.dedup_by(|current, previous| {
        let difference = current.deviation.estimate - previous.deviation.estimate;
        current.subject == previous.subject && difference.abs() < DUPLICATE_DEVIATION_TOLERANCE
    });
    let plotted_times: Vec<&SampleTime> = subsample_evenly(&sorted_times, MAX_PLOTTED_DEVIATIONS)
        .copied()
        .collect();

    let x_limit = plotted_times.len() as f64;
    let x_axis = Axis::without_ticks("subjects, sorted by deviation", -1.0..x_limit);
    let mut plot = Plot::new(x_axis, "deviation").with_size(740, 330);
    plot.add_line([(-1.0, 0.0), (x_limit, 0.0)], GREY, 1);
    let marker_radius = choose_marker_radius(plotted_times.len());
    for (rank, time) in plotted_times.iter().enumerate() {
        let (x, deviation) = (rank as f64, time.deviation);
        let colour = choose_colour(time, BLUE);
        plot.add_line([(x, deviation.lower), (x, deviation.upper)], colour, 1);
        plot.add_points([(x, deviation.estimate)], colour, marker_radius);
    }
    if plotted_times.into_iter().any(SampleTime::is_mislabelled) {
        plot.add_legend_entry("probably mislabelled", ORANGE);
    }
    plot
}
