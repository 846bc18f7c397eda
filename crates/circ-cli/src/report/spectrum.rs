//! The report of `circ spectrum`.

use bsa::{Fit, LocalFit, ModelProbabilities, Series, SeriesFit, Status};
use circ_dist::empirical;
use circ_io::Table;

use super::page::Page;
use super::plot::{Axis, BLUE, Bar, GREY, ORANGE, Plot, Point, map_diverging_colour};
use super::selection::subsample_evenly;
use crate::format::format_significant;

const DEFAULT_SERIES_COUNT: usize = 8;
const MAX_REQUESTED_SERIES: usize = 30;
const MAX_OVERVIEW_SERIES: usize = 800;
const MAX_CURVE_POINTS: usize = 2000;
const MAX_DATA_POINTS: usize = 800;
const MAX_RESIDUAL_POINTS: usize = 400;
const MAX_PLOTTED_WINDOWS: usize = 400;
const MAX_HEAT_MAP_SERIES: usize = 60;
const MAX_HEAT_MAP_WINDOWS: usize = 100;
/// The tails of the posterior are cropped where the density is below this fraction of its maximum.
const MIN_RELATIVE_DENSITY: f64 = 2e-3;
/// The lower bound on the half-range of the heat map's colour scale, in natural-log units of period.
const MIN_LN_HALF_RANGE: f64 = 1e-3;
const FULL_WIDTH: u32 = 1100;
const WINDOW_AXIS_LABEL: &str = "time at the window's midpoint";

/// `local_fits` is empty without `--window`.
pub(crate) fn build_spectrum_page(
    sets: &[Series],
    fit: &Fit,
    local_fits: &[LocalFit],
    table: &Table,
    requested_series: &[String],
) -> Page {
    let row_order = Vec::from_iter(0..table.row_count());
    let mut page = Page::new("Periods in time series", table, &row_order);
    let fitted_indices: Vec<usize> = (0..fit.series.len())
        .filter(|&index| fit.series[index].status == Status::Ok)
        .collect();
    if fitted_indices.len() > 1 {
        page.add_section(
            "Periods across series",
            "The dominant period of each series with its 95% credible interval, in file order.",
            [plot_period_overview(fit)],
        );
    }
    if local_fits.len() > 1 {
        page.add_section(
            "Period over time",
            "One row per series, in file order from the top, and one column per window.",
            plot_period_heat_map(local_fits),
        );
    }
    let is_requested = |index: &&usize| requested_series.contains(&fit.series[**index].name);
    let requested_indices = fitted_indices.iter().filter(is_requested);
    let default_indices = subsample_evenly(&fitted_indices, DEFAULT_SERIES_COUNT)
        .filter(|index| !is_requested(index));
    let locations: Vec<(&Series, usize)> = (sets.iter())
        .flat_map(|set| (0..set.names().len()).map(move |index| (set, index)))
        .collect();
    for &index in requested_indices
        .take(MAX_REQUESTED_SERIES)
        .chain(default_indices)
    {
        let (set, index_in_set) = locations[index];
        let (times, values) = set.observed(index_in_set);
        let series = &fit.series[index];
        let mut plots = vec![
            plot_fitted_curve(&times, &values, series),
            plot_residuals(&times, &values, series),
            plot_period_posterior(series),
        ];
        if let Some(probabilities) = &series.model_probabilities {
            plots.extend(plot_model_probabilities(probabilities));
        }
        plots.extend(local_fits.get(index).map(plot_window_periods));
        page.add_section(&series.name, &describe_series(series), plots);
    }
    page
}

fn describe_series(series: &SeriesFit) -> String {
    let periods: Vec<String> = series
        .components
        .iter()
        .map(|component| {
            let period = component.period;
            let [estimate, lower, upper] =
                [period.estimate, period.lower, period.upper].map(format_significant);
            format!("{estimate} ({lower} to {upper})")
        })
        .collect();
    let conclusion = if series.rhythmic {
        "Rhythmic, with period"
    } else {
        "Not called rhythmic. If there is a rhythm, its period is"
    };
    let drift_warning = if series.has_period_drift {
        " The period drifts, so the interval is too narrow."
    } else {
        ""
    };
    format!(
        "{conclusion} {}; the log Bayes factor is {:.1}.{drift_warning}",
        periods.join(" and "),
        series.ln_bayes_factor
    )
}

/// Pairs `times` with `values`, and keeps at most `max_count` evenly spaced pairs.
fn subsample_points(times: &[f64], values: &[f64], max_count: usize) -> Vec<Point> {
    let subsample = |column| subsample_evenly(column, max_count).copied();
    subsample(times).zip(subsample(values)).collect()
}

fn plot_fitted_curve(times: &[f64], values: &[f64], series: &SeriesFit) -> Plot {
    let mut plot = Plot::new("time", "value")
        .with_size(730, 260)
        .with_title("Data and fitted model");
    let line_width = if times.len() > 1000 { 1 } else { 2 };
    for (label, curve, colour) in [
        ("trend", &series.trend, ORANGE),
        ("trend and rhythm", &series.curve, BLUE),
    ] {
        let points = subsample_points(times, curve, MAX_CURVE_POINTS);
        plot.add_line(points, colour, line_width);
        plot.add_legend_entry(label, colour);
    }
    plot.add_points(subsample_points(times, values, MAX_DATA_POINTS), GREY, 2);
    plot
}

fn plot_residuals(times: &[f64], values: &[f64], series: &SeriesFit) -> Plot {
    let residuals: Vec<f64> = std::iter::zip(values, &series.curve)
        .map(|(value, fitted_value)| value - fitted_value)
        .collect();
    let mut plot = Plot::new("time", "observed minus fitted").with_title("Residuals");
    plot.add_line([(times[0], 0.0), (times[times.len() - 1], 0.0)], BLUE, 1);
    let points = subsample_points(times, &residuals, MAX_RESIDUAL_POINTS);
    plot.add_points(points, GREY, 2);
    plot
}

fn plot_period_posterior(series: &SeriesFit) -> Plot {
    let posterior = &series.posterior;
    let densities = || posterior.iter().map(|(_, density)| *density);
    let max_density = densities().fold(0.0, f64::max);
    let is_visible = |density: f64| density > MIN_RELATIVE_DENSITY * max_density;
    let start = densities().position(is_visible).unwrap_or(0);
    let end = densities().rposition(is_visible).map_or(0, |last| last + 1);
    let curve = &posterior[start..end];

    let mut plot = Plot::new(
        Axis::logarithmic("period"),
        Axis::without_ticks("density", 0.0..1.05 * max_density),
    )
    .with_title("Posterior of the period");
    let baseline = [curve.last(), curve.first()]
        .into_iter()
        .flatten()
        .map(|(period, _)| (*period, 0.0));
    plot.add_polygon(curve.iter().copied().chain(baseline), BLUE, 0.3);
    plot.add_line(curve.iter().copied(), BLUE, 2);
    plot
}

fn plot_model_probabilities(probabilities: &ModelProbabilities) -> [Plot; 2] {
    let create_bar = |name: &str, probability: f64| Bar {
        label: format!("{name}: {probability:.2}"),
        length: probability,
        colour: BLUE,
    };
    let trend_bars: Vec<Bar> = probabilities
        .trend_orders
        .iter()
        .enumerate()
        .map(|(order, probability)| create_bar(&format!("order {order}"), *probability))
        .collect();
    let feature_bars = [
        create_bar("harmonics", (1.0 - probabilities.harmonics[0]).max(0.0)),
        create_bar("damping", probabilities.damped),
        create_bar("correlated noise", probabilities.correlated_noise),
    ];
    [
        Plot::bar_chart("posterior probability", &trend_bars).with_title("Polynomial trend"),
        Plot::bar_chart("posterior probability", &feature_bars).with_title("Model features"),
    ]
}

fn plot_period_overview(fit: &Fit) -> Plot {
    // The interval of an arrhythmic series spans the search range and would compress the axis, so
    // such series are plotted only if no series is rhythmic.
    let has_rhythmic_series = fit.series.iter().any(|series| series.rhythmic);
    let (legend_label, colour) = if has_rhythmic_series {
        ("rhythmic; other series are omitted", BLUE)
    } else {
        ("not rhythmic", GREY)
    };
    let numbered_series: Vec<(f64, &SeriesFit)> = (1..)
        .map(f64::from)
        .zip(&fit.series)
        .filter(|(_, series)| series.status == Status::Ok)
        .collect();
    let mut plot =
        Plot::new("series number", Axis::logarithmic("period")).with_size(FULL_WIDTH, 320);
    for &(x, series) in subsample_evenly(&numbered_series, MAX_OVERVIEW_SERIES) {
        if series.rhythmic == has_rhythmic_series {
            let period = series.components[0].period;
            plot.add_line([(x, period.lower), (x, period.upper)], colour, 1);
            plot.add_points([(x, period.estimate)], colour, 3);
        }
    }
    plot.add_legend_entry(legend_label, colour);
    plot
}

fn plot_window_periods(local_fit: &LocalFit) -> Plot {
    let curve: Vec<_> = subsample_evenly(&local_fit.periods, MAX_PLOTTED_WINDOWS)
        .filter(|window| window.status == Status::Ok)
        .map(|window| (window.time, window.period))
        .collect();
    let mut plot = Plot::new(WINDOW_AXIS_LABEL, Axis::logarithmic("period"))
        .with_size(FULL_WIDTH, 260)
        .with_title("Period over time, with 95% credible intervals");
    plot.add_band(&curve, BLUE);
    plot
}

/// Plots the period of each series and window on a logarithmic colour scale. The scale is centred
/// on the median period and is as wide as the central 70% of the periods. Returns `None` if no
/// window was fitted.
fn plot_period_heat_map(local_fits: &[LocalFit]) -> Option<Plot> {
    let mut periods: Vec<f64> = local_fits
        .iter()
        .flat_map(|series| subsample_evenly(&series.periods, MAX_HEAT_MAP_WINDOWS))
        .map(|window| window.period.estimate)
        .filter(|period| !period.is_nan())
        .collect();
    let median = empirical::median(&mut periods);
    periods.sort_by(f64::total_cmp);
    let get_quantile =
        |probability: f64| periods.get((probability * periods.len() as f64) as usize);

    let ln_range = (get_quantile(0.85)? / get_quantile(0.15)?).ln();
    let ln_half_range = (0.5 * ln_range).max(MIN_LN_HALF_RANGE);

    let rows: Vec<&LocalFit> = subsample_evenly(local_fits, MAX_HEAT_MAP_SERIES).collect();
    let y_axis = Axis::without_ticks("series", -(rows.len() as f64)..0.0);
    let height = 80 + (6 * rows.len() as u32).max(120);
    let mut plot = Plot::new(WINDOW_AXIS_LABEL, y_axis).with_size(FULL_WIDTH, height);
    for (row_index, series) in rows.into_iter().enumerate() {
        let y = -(row_index as f64);
        let windows: Vec<_> = subsample_evenly(&series.periods, MAX_HEAT_MAP_WINDOWS).collect();
        for [window, next_window] in windows.array_windows() {
            if window.status == Status::Ok {
                let ln_ratio = (window.period.estimate / median).ln();
                let colour = map_diverging_colour(ln_ratio / ln_half_range);
                plot.add_rectangle([(window.time, y), (next_window.time, y - 1.0)], colour);
            }
        }
    }
    for (scale_value, suffix) in [(-1.0, " or less"), (0.0, " (white)"), (1.0, " or more")] {
        let period = format_significant(median * (scale_value * ln_half_range).exp());
        let colour = map_diverging_colour(scale_value);
        plot.add_legend_entry(&format!("period {period}{suffix}"), colour);
    }
    Some(plot)
}
