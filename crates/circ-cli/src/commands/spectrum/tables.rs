//! The result tables of `circ spectrum`.

use bsa::{Component, Fit, LocalFit, SeriesFit, Status};
use circ_io::Table;

/// Builds `periods.tsv`. A series that could not be fitted has one row of missing values.
pub(super) fn build_period_table(fit: &Fit) -> Table {
    let rows: Vec<(&SeriesFit, usize)> = fit
        .series
        .iter()
        .flat_map(|series| (0..series.components.len().max(1)).map(move |index| (series, index)))
        .collect();
    let all_series = || rows.iter().map(|(series, _)| *series);
    let fitted_series =
        || all_series().map(|series| (series.status == Status::Ok).then_some(series));
    let components = || {
        rows.iter()
            .map(|(series, index)| series.components.get(*index))
    };
    let component_column =
        |get_value: fn(&Component) -> f64| components().map(move |row| row.map(get_value));
    let series_column =
        |get_value: fn(&SeriesFit) -> f64| fitted_series().map(move |row| row.map(get_value));
    let secondary_modes = || fitted_series().map(|series| series?.secondary_modes.first());
    Table::new()
        .text("series", all_series().map(|series| &series.name))
        .number(
            "component",
            rows.iter().map(|(_, index)| (index + 1) as f64),
        )
        .text("status", all_series().map(|series| series.status.as_str()))
        .flag("rhythmic", all_series().map(|series| series.rhythmic))
        .number(
            "ln_bayes_factor",
            component_column(|component| component.ln_bayes_factor),
        )
        .interval(
            "period",
            components().map(|component| Some(component?.period)),
        )
        .number(
            "amplitude",
            component_column(|component| component.amplitude),
        )
        .number(
            "peak_time",
            component_column(|component| component.peak_time),
        )
        .number("snr", component_column(|component| component.snr))
        .flag(
            "drifts",
            fitted_series().map(|series| Some(series?.has_period_drift)),
        )
        .number(
            "trend_order",
            series_column(|series| series.trend_order as f64),
        )
        .number("harmonics", series_column(|series| series.harmonics as f64))
        .number("decay_rate", series_column(|series| series.decay_rate))
        .text(
            "noise",
            fitted_series().map(|series| series.map_or("", |series| series.noise.as_str())),
        )
        .number(
            "rival_period",
            secondary_modes().map(|mode| Some(mode?.period)),
        )
        .number(
            "rival_probability",
            secondary_modes().map(|mode| Some(mode?.probability)),
        )
        .number(
            "ln_bayes_factor_white",
            series_column(|series| series.ln_bayes_factor_white),
        )
}

/// Builds `local.tsv`.
pub(super) fn build_window_table(local_fits: &[LocalFit]) -> Table {
    let series_names = local_fits
        .iter()
        .flat_map(|series| std::iter::repeat_n(&series.name, series.periods.len()));
    let windows = || local_fits.iter().flat_map(|series| &series.periods);
    Table::new()
        .text("series", series_names)
        .number("time", windows().map(|window| window.time))
        .text("status", windows().map(|window| window.status.as_str()))
        .interval("period", windows().map(|window| window.period))
        .number(
            "ln_bayes_factor",
            windows().map(|window| window.ln_bayes_factor),
        )
}
