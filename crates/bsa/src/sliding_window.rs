//! The period in a sliding window: the paper's local analysis, BSAL.

use circ_dist::check_parameter;
use circ_mcmc::{Stage, parallel};

use crate::data::time_axis::{MIN_POINT_COUNT, TimeAxis};
use crate::search::evidence_integration::integrate_evidence;
use crate::search::frequency_prior::PeriodLimits;
use crate::search::model_space::ModelSpace;
use crate::settings::{DEFAULT_MAX_TREND_ORDER, Preset};
use crate::{Bsa, Error, Interval, Noise, Series, Status};

/// A window advances by 1/32 of its length, because windows that overlap more are nearly identical.
const STEPS_PER_WINDOW: usize = 32;
/// The longest period, in window spans. A window has no information about a longer one.
const MAX_PERIOD_IN_SPANS: f64 = 20.0;
/// The windows of one parallel task reuse a model space while their times are congruent.
const WINDOWS_PER_TASK: usize = 64;
/// Two windows are congruent if their relative spans and scaled times differ by less than this.
const CONGRUENCE_TOLERANCE: f64 = 1e-9;
/// The default preset allows one trend order for this many distinct times (empirical).
const TIMES_PER_TREND_ORDER: usize = 12;
/// Its correlation times start at one step and grow in this ratio (empirical).
const CORRELATION_TIME_RATIO: f64 = 3.0;
/// Their upper bound, as a fraction of the window's span (empirical).
const MAX_CORRELATION_TIME: f64 = 0.3;
/// Below 1, so that a window may contain repeated times.
const CORRELATED_FRACTION: f64 = 0.98;

/// The windows of one series.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocalFit {
    /// The name of the series.
    pub name: String,
    /// In order of time. Empty if the series has fewer values than a window.
    pub periods: Vec<LocalPeriod>,
}

/// The result for one window. Unless `status` is `Ok`, its period and Bayes factor are NaN.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocalPeriod {
    /// The midpoint of the window's first and last times.
    pub time: f64,
    /// Whether the window could be fitted.
    pub status: Status,
    /// The period and its 95% credible interval, given that there is a rhythm.
    pub period: Interval,
    /// The log Bayes factor for a rhythm, from this window alone.
    pub ln_bayes_factor: f64,
    /// Whether the search reached a [`SearchLimit`](crate::SearchLimit), so that the result may be
    /// inexact.
    pub has_reached_search_limit: bool,
}

impl Bsa {
    /// Estimates the period in a window of `window_length` points that slides along each series.
    ///
    /// Each window has one sinusoid. The default preset averages over trend orders and over white
    /// and correlated noise. The published preset (BSAL) has a constant and white noise. A window
    /// advances by one point, or by 1/32 of its length if that is more.
    ///
    /// ```
    /// use bsa::{Bsa, Series};
    ///
    /// let times: Vec<f64> = (0..200).map(f64::from).collect();
    /// let chirp: Vec<f64> = times.iter().map(|t| (0.25 * t + 0.0005 * t * t).sin()).collect();
    /// let local = Bsa::new().local(&Series::single(times, chirp)?, 20)?;
    /// let periods = &local[0].periods;
    /// assert!(periods[0].period.estimate > 23.0 && periods[180].period.estimate < 15.0);
    /// # Ok::<(), bsa::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit), and if `window_length` is below 6 or above the number of times.
    pub fn local(&self, series: &Series, window_length: usize) -> Result<Vec<LocalFit>, Error> {
        self.local_sets(std::slice::from_ref(series), window_length)
    }

    /// As [`local`](Self::local), for several sets that each have their own times.
    ///
    /// # Errors
    ///
    /// As [`local`](Self::local). A set with too few times is an error only if every set has too few.
    pub fn local_sets(
        &self,
        sets: &[Series],
        window_length: usize,
    ) -> Result<Vec<LocalFit>, Error> {
        self.validate(sets)?;
        let max_time_count = sets.iter().map(|set| set.times().len()).max().unwrap_or(0);
        check_parameter(
            (MIN_POINT_COUNT..=max_time_count).contains(&window_length),
            "window",
            "at least 6 points, and at most the number of times",
            window_length as f64,
        )?;
        let series_count = sets.iter().map(|set| set.names().len()).sum();
        let stage = self.monitor.stage("windows", series_count);
        let fits = parallel::try_map(sets, |set| self.fit_windows(set, window_length, &stage))?;
        Ok(fits.concat())
    }

    /// Every window searches the periods of its whole set, if the set has a valid range.
    fn resolve_period_limits(&self, series: &Series) -> Option<PeriodLimits> {
        let axis = TimeAxis::new(series.times()).ok()?;
        let prior = self.period_limits.build_prior(&axis).ok()?;
        Some(PeriodLimits {
            min_period: Some(axis.to_period(prior.upper)),
            max_period: Some(axis.to_period(prior.lower)),
            ..self.period_limits
        })
    }

    fn fit_windows(
        &self,
        series: &Series,
        window_length: usize,
        stage: &Stage<'_>,
    ) -> Result<Vec<LocalFit>, Error> {
        let limits = self
            .resolve_period_limits(series)
            .unwrap_or(self.period_limits);
        parallel::try_map(series.names().iter().enumerate(), |(index, name)| {
            let (times, values) = series.observed(index);
            let starts: Vec<usize> = (0..(times.len() + 1).saturating_sub(window_length))
                .step_by((window_length / STEPS_PER_WINDOW).max(1))
                .collect();
            let batches = parallel::try_map(starts.chunks(WINDOWS_PER_TASK), |starts| {
                let mut fitter = WindowFitter {
                    settings: self,
                    limits,
                    cached_space: None,
                };
                let fit_from = |&start: &usize| {
                    fitter.fit_window(
                        &times[start..][..window_length],
                        &values[start..][..window_length],
                    )
                };
                self.monitor
                    .check()
                    .map(|()| starts.iter().map(fit_from).collect::<Vec<_>>())
            })?;
            stage.advance(1)?;
            Ok(LocalFit {
                name: name.clone(),
                periods: batches.concat(),
            })
        })
    }
}

struct WindowFitter<'a> {
    settings: &'a Bsa,
    limits: PeriodLimits,
    /// The model space of the previous window.
    cached_space: Option<ModelSpace>,
}

impl WindowFitter<'_> {
    fn fit_window(&mut self, times: &[f64], values: &[f64]) -> LocalPeriod {
        let time = 0.5 * (times[0] + times[times.len() - 1]);
        let estimate_period = |space: &ModelSpace| {
            let search = integrate_evidence(space, &space.standardise_values(values)?.values);
            let summary = search
                .summarise_posterior(space)
                .ok_or(Status::NoPeriodInRange)?;
            Ok(LocalPeriod {
                time,
                status: Status::Ok,
                period: space.axis.to_period_interval(summary.frequency),
                ln_bayes_factor: search.ln_bayes_factor(),
                has_reached_search_limit: !search.limits_reached.is_empty(),
            })
        };
        self.get_model_space(times)
            .and_then(estimate_period)
            .unwrap_or_else(|status| LocalPeriod {
                time,
                status,
                period: Interval::UNDEFINED,
                ln_bayes_factor: f64::NAN,
                has_reached_search_limit: false,
            })
    }

    fn get_model_space(&mut self, times: &[f64]) -> Result<&ModelSpace, Status> {
        let axis = TimeAxis::new(times)?;
        let space = match self.cached_space.take() {
            Some(space) if is_congruent(&space.axis, &axis) => space,
            _ => self.build_model_space(axis)?,
        };
        Ok(self.cached_space.insert(space))
    }

    fn build_model_space(&self, axis: TimeAxis) -> Result<ModelSpace, Status> {
        let max_period = self
            .limits
            .max_period
            .map(|period| period.min(MAX_PERIOD_IN_SPANS * axis.span));
        let limits = PeriodLimits {
            max_period,
            ..self.limits
        };
        let prior = limits
            .build_prior(&axis)
            .map_err(|_| Status::NoPeriodInRange)?;
        let mut noise_models = vec![Noise::White];
        let mut default_order = 0;
        if self.settings.preset == Preset::Default {
            let correlation_times = std::iter::successors(Some(axis.scaled_step), |time| {
                Some(CORRELATION_TIME_RATIO * time)
            })
            .take_while(|time| *time < MAX_CORRELATION_TIME);
            noise_models.extend(
                correlation_times.map(|correlation_time| Noise::Exponential {
                    correlation_time,
                    correlated_fraction: CORRELATED_FRACTION,
                }),
            );
            // Without a trend, curvature of the baseline would be fitted as a long period.
            default_order =
                (axis.distinct_count / TIMES_PER_TREND_ORDER).clamp(1, DEFAULT_MAX_TREND_ORDER);
        }
        Ok(ModelSpace::new(
            axis,
            prior,
            self.settings.max_trend_order.unwrap_or(default_order),
            noise_models,
        ))
    }
}

/// Whether two axes differ by a shift in time only.
fn is_congruent(first: &TimeAxis, second: &TimeAxis) -> bool {
    let mut time_pairs = first.scaled_times.iter().zip(&second.scaled_times);
    (first.span / second.span - 1.0).abs() < CONGRUENCE_TOLERANCE
        && time_pairs.all(|(a, b)| (a - b).abs() < CONGRUENCE_TOLERANCE)
}
