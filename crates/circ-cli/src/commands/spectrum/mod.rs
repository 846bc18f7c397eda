//! `circ spectrum`: period estimation in time series, with [`bsa`].

mod input;
mod messages;
mod tables;

use anyhow::Result;
use bsa::{Bsa, Fit};
use serde::Serialize;

use crate::arguments::OutputArguments;
use crate::progress::run_with_progress_bar;
use crate::report::build_spectrum_page;
use crate::run_context::RunContext;
use input::SeriesArguments;
use messages::{describe_findings, describe_search_limits, describe_warnings};
use tables::{build_period_table, build_window_table};

const HELP: &str = "\
Example:
  circ spectrum luminescence.csv --from 12 --out result

Supply the values as measured, without detrending or smoothing. Periods and times are in
the time unit of the file, or in hours if the file has dates.

periods.tsv has one row per series and frequency:
  component            rank by strength; every series has a component 1, rhythmic or not
  status               ok, or the reason that the series could not be fitted
  rhythmic             TRUE if the Bayes factor is above 10
  ln_bayes_factor      natural log of the Bayes factor for a rhythm against none; for
                       component k > 1, for k frequencies against k - 1
  period*              period, given that there is a rhythm
  amplitude            half of peak-to-trough, at the midpoint of the series
  peak_time            time of a peak, measured from time 0, modulo the period
  snr                  root mean square of the rhythm divided by that of the residuals
  drifts               TRUE if the period changes over time, so that its interval is too narrow
  trend_order, harmonics, decay_rate, noise
                       the most probable model
  rival_period, rival_probability
                       the second mode of the period's posterior, if any, and its probability
  ln_bayes_factor_white
                       the log Bayes factor if the noise is known to be white (independent)

local.tsv, written with --window, has one row per series and window: the time at the
window's midpoint, and its status, period* and ln_bayes_factor.

* with a 95% credible interval in _lower and _upper.";

/// Estimate the periods of time series
#[derive(clap::Args, Serialize)]
#[command(after_help = HELP, allow_negative_numbers = true)]
pub(super) struct SpectrumCommand {
    #[command(flatten)]
    #[serde(skip)]
    output: OutputArguments,
    /// Shortest period to search [default: two sampling intervals]
    #[arg(long, value_name = "X")]
    min_period: Option<f64>,
    /// Longest period to search [default: about the duration of the series]
    #[arg(long, value_name = "X")]
    max_period: Option<f64>,
    /// Maximum number of frequencies per series
    #[arg(long, value_name = "N", default_value_t = 2)]
    frequencies: usize,
    /// Maximum order of the polynomial trend [default: 4]
    #[arg(long, value_name = "N")]
    max_trend_order: Option<usize>,
    /// Also estimate the period in a sliding window of this many points
    #[arg(long, value_name = "POINTS")]
    window: Option<usize>,
    /// Series to plot in the report, in addition to the default selection
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    plot: Vec<String>,
    /// Use the method as published, to reproduce the paper; the default method is more robust on real data
    #[arg(long)]
    published: bool,
    /// Accepted for consistency with the other commands; this analysis is deterministic
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    #[serde(flatten)]
    input: SeriesArguments,
}

impl SpectrumCommand {
    pub(super) fn run_analysis(self) -> Result<()> {
        let mut context = RunContext::new(
            "spectrum",
            &self,
            &self.output,
            &["periods.tsv", "local.tsv"],
            &[&self.input.series],
        )?;
        let sets = self.input.load_series(&mut context)?;
        for name in &self.plot {
            if !sets.iter().any(|set| set.names().contains(name)) {
                context.warn(format!("--plot: there is no series {name:?} in the data."));
            }
        }

        let (local_fits, fit) = run_with_progress_bar(|monitor| {
            let model = self.build_model().monitor(monitor);
            let local_fits = match self.window {
                Some(point_count) => model.local_sets(&sets, point_count)?,
                None => Vec::new(),
            };
            Ok::<_, bsa::Error>((local_fits, model.fit_sets(&sets)?))
        })?;
        context.summary.findings = describe_findings(&fit);
        for warning in describe_warnings(&fit).chain(describe_search_limits(&fit, &local_fits)) {
            context.warn(warning);
        }
        context.record_sampling(self.seed.unwrap_or(circ_mcmc::DEFAULT_SEED), None, None);
        record_search_range(&fit, &mut context);

        let period_table = build_period_table(&fit);
        context.write_table("periods.tsv", &period_table)?;
        if self.window.is_some() {
            context.write_table("local.tsv", &build_window_table(&local_fits))?;
        }
        context.write_report(|| {
            Ok(build_spectrum_page(
                &sets,
                &fit,
                &local_fits,
                &period_table,
                &self.plot,
            ))
        })?;
        context.commit_results()
    }

    fn build_model(&self) -> Bsa {
        let mut model = if self.published {
            Bsa::published()
        } else {
            Bsa::new()
        };
        if let Some(period) = self.min_period {
            model = model.min_period(period);
        }
        if let Some(period) = self.max_period {
            model = model.max_period(period);
        }
        if let Some(order) = self.max_trend_order {
            model = model.max_trend_order(order);
        }
        model.frequencies(self.frequencies)
    }
}

/// Records the shortest and the longest period that was searched in any series.
fn record_search_range(fit: &Fit, context: &mut RunContext) {
    let ranges = || fit.series.iter().map(|series| series.search_range);
    context.record_setting(
        "min_period",
        ranges().map(|range| range.0).fold(f64::NAN, f64::min),
    );
    context.record_setting(
        "max_period",
        ranges().map(|range| range.1).fold(f64::NAN, f64::max),
    );
}
