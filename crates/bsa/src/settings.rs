//! The settings of an analysis, and their validation.

use circ_dist::check_parameter;
use circ_mcmc::Monitor;

use crate::basis::legendre::validate_trend_order;
use crate::data::time_axis::TimeAxis;
use crate::search::frequency_prior::PeriodLimits;
use crate::{Error, Series};

/// The most frequencies that a caller may request.
const MAX_FREQUENCY_COUNT: usize = 8;
/// The highest trend order that is tried unless the caller sets one.
pub(crate) const DEFAULT_MAX_TREND_ORDER: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Preset {
    Default,
    Published,
}

/// Estimates the periods of time series. The analysis is deterministic, so there is no seed.
///
/// The settings are validated by [`fit`](Self::fit) and [`local`](Self::local).
#[derive(Clone, Debug)]
#[must_use]
pub struct Bsa {
    pub(crate) preset: Preset,
    pub(crate) period_limits: PeriodLimits,
    pub(crate) max_trend_order: Option<usize>,
    pub(crate) max_frequency_count: usize,
    pub(crate) monitor: Monitor,
}

impl Default for Bsa {
    fn default() -> Self {
        Self::new()
    }
}

impl Bsa {
    /// The default preset: the evidence is averaged over trend order, harmonics, damping and
    /// correlated noise.
    pub fn new() -> Self {
        Self {
            preset: Preset::Default,
            period_limits: PeriodLimits::default(),
            max_trend_order: None,
            max_frequency_count: 2,
            monitor: Monitor::default(),
        }
    }

    /// The published preset: sinusoids in white noise, with the trend order and the number of
    /// frequencies chosen stepwise by the paper's equation 13. It is unreliable with correlated
    /// noise, damping or a non-sinusoidal waveform.
    pub fn published() -> Self {
        Self {
            preset: Preset::Published,
            ..Self::new()
        }
    }

    /// The shortest period to search; by default, twice the typical step between times.
    pub fn min_period(mut self, period: f64) -> Self {
        self.period_limits.min_period = Some(period);
        self
    }

    /// The longest period to search; by default, the time span plus two steps.
    pub fn max_period(mut self, period: f64) -> Self {
        self.period_limits.max_period = Some(period);
        self
    }

    /// Makes the default preset's prior uniform in the logarithm of the frequency, instead of in
    /// the frequency.
    pub fn log_uniform(mut self) -> Self {
        self.period_limits.is_log_uniform = true;
        self
    }

    /// The highest trend order to try, at most 8. By default it is one for every nine distinct
    /// times, or for every twelve in a window, up to 4.
    pub fn max_trend_order(mut self, order: usize) -> Self {
        self.max_trend_order = Some(order);
        self
    }

    /// The maximum number of frequencies in a series, from 1 to 8; by default 2.
    pub fn frequencies(mut self, max_count: usize) -> Self {
        self.max_frequency_count = max_count;
        self
    }

    /// Reports progress to `monitor`, which can cancel the fit.
    pub fn monitor(self, monitor: Monitor) -> Self {
        Self { monitor, ..self }
    }

    /// Validates the settings, and the period limits which must suit the times of at least one set.
    pub(crate) fn validate(&self, sets: &[Series]) -> Result<(), Error> {
        validate_trend_order(self.max_trend_order.unwrap_or(0))?;
        let count = self.max_frequency_count;
        check_parameter(
            (1..=MAX_FREQUENCY_COUNT).contains(&count),
            "frequencies",
            "1 to 8",
            count as f64,
        )?;
        self.period_limits.validate()?;
        let mut first_error = None;
        for axis in sets.iter().flat_map(|set| TimeAxis::new(set.times())) {
            match self.period_limits.build_prior(&axis) {
                Ok(_) => return Ok(()),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        first_error.map_or(Ok(()), Err)
    }
}
