//! The layout that all reports share: findings, warnings, plots, result table and diagnostics.

use circ_io::Table;
use circ_mcmc::Draws;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::plot::{PALETTE, Plot, render_figure};
use super::selection::subsample_evenly;
use super::table::render_table;
use crate::summary::Summary;

const TRACE_PLOT_COUNT: usize = 3;
const MAX_DRAWS_PER_TRACE: usize = 300;

/// Allows the inline style sheet and script, and blocks every external resource.
const CONTENT_SECURITY_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub(crate) struct Page {
    title: &'static str,
    sections: Vec<Markup>,
    table: Markup,
    trace_plots: Vec<Plot>,
}

impl Page {
    /// `row_order` lists the row indices of `table` in their initial display order.
    pub(super) fn new(title: &'static str, table: &Table, row_order: &[usize]) -> Self {
        Self {
            title,
            sections: Vec::new(),
            table: render_table(table, row_order),
            trace_plots: Vec::new(),
        }
    }

    /// Adds a section of plots, unless `plots` is empty.
    pub(super) fn add_section(
        &mut self,
        heading: &str,
        caption: &str,
        plots: impl IntoIterator<Item = Plot>,
    ) {
        let plots: Vec<Plot> = plots.into_iter().collect();
        if !plots.is_empty() {
            self.sections.push(html! {
                section { h2 { (heading) } p.caption { (caption) } (render_plots(&plots)) }
            });
        }
    }

    /// Adds MCMC trace plots of the parameters with the smallest bulk effective sample size.
    pub(super) fn add_trace_plots(&mut self, draws: &Draws) {
        let mut columns: Vec<_> = std::iter::zip(draws.columns(), draws.diagnostics())
            .filter_map(|(column, diagnostics)| {
                Some((column, diagnostics.r_hat?, diagnostics.ess_bulk?))
            })
            .collect();
        columns.sort_by(|(.., left_ess), (.., right_ess)| left_ess.total_cmp(right_ess));
        for (column, r_hat, ess) in columns.into_iter().take(TRACE_PLOT_COUNT) {
            let parameter = column.parameter();
            let y_label = if parameter.is_angle {
                "radians"
            } else {
                "value"
            };
            let title = format!("{}: R-hat {r_hat:.2}, ESS {ess:.0}", parameter.name);
            let mut plot = Plot::new("draw", y_label).with_title(title);
            for (chain, colour) in column.chains().zip(PALETTE) {
                let points: Vec<_> = (0..).map(f64::from).zip(chain.iter().copied()).collect();
                let points = subsample_evenly(&points, MAX_DRAWS_PER_TRACE).copied();
                plot.add_line(points, colour, 1);
            }
            self.trace_plots.push(plot);
        }
    }

    pub(crate) fn render_html(self, summary: &Summary, manifest: &serde_json::Value) -> String {
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(CONTENT_SECURITY_POLICY);
                    title { (self.title) }
                    style { (PreEscaped(include_str!("report.css"))) }
                }
                body {
                    h1 { (self.title) }
                    section.findings { (render_list(&summary.findings)) }
                    @if !summary.warnings.is_empty() {
                        section.warnings { h2 { "Notes and warnings" } (render_list(&summary.warnings)) }
                    }
                    @for section in &self.sections { (section) }
                    section { h2 { "Results" } (self.table) }
                    section {
                        h2 { "Diagnostics" }
                        (render_list(summary.input.iter().chain(&summary.diagnostics)))
                        (render_plots(&self.trace_plots))
                        details { summary { "Inputs and settings" } pre { (format!("{manifest:#}")) } }
                    }
                }
            }
        };
        document.into_string()
    }
}

fn render_list<'a>(sentences: impl IntoIterator<Item = &'a String>) -> Markup {
    html! { ul { @for sentence in sentences { li { (sentence) } } } }
}

fn render_plots(plots: &[Plot]) -> Markup {
    html! { div.plots { @for plot in plots { (render_figure(plot)) } } }
}
