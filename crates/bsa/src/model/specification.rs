//! The basis functions, noise and frequency prior of a model.

use std::f64::consts::TAU;
use std::fmt;
use std::sync::Arc;

use circ_dist::check_parameter;

use crate::basis::legendre::{build_legendre_columns, validate_trend_order};
use crate::basis::sinusoids::SinusoidBasis;
use crate::search::frequency_prior::PeriodLimits;
use crate::{Error, Noise};

/// Bounds the number of frequencies, and of harmonics, far above any practical model.
const MAX_SINUSOID_COUNT: usize = 64;
/// Keeps the squares of the damped columns far from overflow.
const MAX_ABSOLUTE_DECAY: f64 = 100.0;

/// Given the frequencies and a time, writes one row of the design matrix.
type FillRow = dyn Fn(&[f64], f64, &mut [f64]) + Send + Sync;

/// Signal functions that the caller supplies.
#[derive(Clone)]
pub(super) struct CustomSignal {
    pub(super) function_count: usize,
    pub(super) fill_row: Arc<FillRow>,
}

/// The model: data = background + signal + Gaussian noise. The background and the signal are linear
/// combinations of functions of time, and the signal's functions depend on frequencies.
///
/// Frequencies are angular: radians per unit of time. The coefficients and the noise variance are
/// integrated out under a mixture of g-priors (Maruyama and George 2011), once for the background
/// and once for the signal.
///
/// ```
/// use bsa::Model;
///
/// let times: Vec<f64> = (0..100).map(|i| 3.0 * f64::from(i)).collect();
/// let values: Vec<f64> = times.iter().map(|t| (0.5 * t).sin() + 0.3 * (t * t).sin()).collect();
/// let mut posterior = Model::sinusoids(1).range(0.05, 1.0).posterior(&times, &values)?;
/// let peak = posterior.peak()?;
/// assert!((peak.frequencies[0] - 0.5).abs() < 3.0 * peak.errors[0]);
/// assert!((peak.ln_evidence - posterior.integrate()?.ln_evidence).abs() < 0.05);
/// # Ok::<(), bsa::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Model {
    pub(super) frequency_count: usize,
    pub(super) basis: SinusoidBasis,
    /// Replaces `basis`.
    pub(super) custom_signal: Option<CustomSignal>,
    pub(super) trend_order: usize,
    background_functions: Vec<Arc<dyn Fn(f64) -> f64 + Send + Sync>>,
    pub(super) noise: Noise,
    pub(super) period_limits: PeriodLimits,
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Model")
            .field("frequency_count", &self.frequency_count)
            .field("trend_order", &self.trend_order)
            .field("noise", &self.noise)
            .finish_non_exhaustive()
    }
}

impl Model {
    /// A cosine and a sine at each of `frequency_count` frequencies, plus a constant, in white
    /// noise. Phases are measured from the midpoint of the times.
    pub fn sinusoids(frequency_count: usize) -> Self {
        Self {
            frequency_count,
            basis: SinusoidBasis::STATIONARY,
            custom_signal: None,
            trend_order: 0,
            background_functions: Vec::new(),
            noise: Noise::White,
            period_limits: PeriodLimits::default(),
        }
    }

    /// A custom signal: `fill_row(frequencies, time, row)` writes the values of its
    /// `function_count` functions at one time.
    ///
    /// ```
    /// let square = |x: f64| (4.0 * x.sin()).tanh();
    /// let model = bsa::Model::functions(1, 1, move |w, time, row| row[0] = square(w[0] * time));
    ///
    /// let times: Vec<f64> = (0..80).map(f64::from).collect();
    /// let values: Vec<f64> = times.iter().map(|t| square(0.4 * t) + 0.1 * (t * t).sin()).collect();
    /// let peak = model.posterior(&times, &values)?.peak()?;
    /// assert!((peak.frequencies[0] - 0.4).abs() < 0.001);
    /// # Ok::<(), bsa::Error>(())
    /// ```
    pub fn functions(
        frequency_count: usize,
        function_count: usize,
        fill_row: impl Fn(&[f64], f64, &mut [f64]) + Send + Sync + 'static,
    ) -> Self {
        Self {
            custom_signal: Some(CustomSignal {
                function_count,
                fill_row: Arc::new(fill_row),
            }),
            ..Self::sinusoids(frequency_count)
        }
    }

    /// Sets the number of harmonics of the first frequency, including the fundamental.
    pub fn harmonics(mut self, harmonic_count: usize) -> Self {
        self.basis.harmonic_count = harmonic_count;
        self
    }

    /// Makes the sinusoids' amplitude decrease by the factor exp(−`decay`) from the first time to
    /// the last.
    pub fn decay(mut self, decay: f64) -> Self {
        self.basis.decay = decay;
        self
    }

    /// Adds the Legendre polynomials up to `trend_order`, at most 8, to the background.
    pub fn trend(self, trend_order: usize) -> Self {
        Self {
            trend_order,
            ..self
        }
    }

    /// Adds a function of time to the background.
    pub fn background(mut self, function: impl Fn(f64) -> f64 + Send + Sync + 'static) -> Self {
        self.background_functions.push(Arc::new(function));
        self
    }

    /// Sets the correlation of the noise.
    pub fn noise(self, noise: Noise) -> Self {
        Self { noise, ..self }
    }

    /// Sets the bounds of each frequency's uniform prior; by default they are those of
    /// [`Bsa`](crate::Bsa).
    pub fn range(mut self, min_frequency: f64, max_frequency: f64) -> Self {
        self.period_limits.min_period = Some(TAU / max_frequency);
        self.period_limits.max_period = Some(TAU / min_frequency);
        self
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        validate_trend_order(self.trend_order)?;
        for (name, count) in [
            ("frequencies", self.frequency_count),
            ("harmonics", self.basis.harmonic_count),
        ] {
            check_parameter(
                (1..=MAX_SINUSOID_COUNT).contains(&count),
                name,
                "1 to 64",
                count as f64,
            )?;
        }
        let decay = self.basis.decay;
        check_parameter(
            decay.abs() <= MAX_ABSOLUTE_DECAY,
            "decay",
            "a value in [-100, 100]",
            decay,
        )?;
        check_parameter(
            self.count_signal_columns() > 0,
            "functions",
            "at least 1",
            0.0,
        )?;
        self.period_limits.validate()
    }

    pub(super) fn count_signal_columns(&self) -> usize {
        match &self.custom_signal {
            Some(signal) => signal.function_count,
            None => self.basis.count_columns(self.frequency_count),
        }
    }

    pub(super) fn count_background_columns(&self) -> usize {
        1 + self.trend_order + self.background_functions.len()
    }

    /// The trend at `scaled_times`, followed by the caller's functions at the unscaled `times`.
    pub(super) fn build_background_columns(&self, scaled_times: &[f64], times: &[f64]) -> Vec<f64> {
        let mut columns = build_legendre_columns(scaled_times, self.trend_order);
        for function in &self.background_functions {
            columns.extend(times.iter().map(|time| function(*time)));
        }
        columns
    }

    /// Whether the likelihood is invariant to permutations of the frequencies.
    pub(super) fn is_exchangeable(&self) -> bool {
        self.custom_signal.is_none() && self.basis.harmonic_count == 1
    }
}
