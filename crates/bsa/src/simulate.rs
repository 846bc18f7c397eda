//! Simulated time series with known parameters.
//!
//! ```
//! use bsa::simulate::{Signal, Simulation};
//!
//! let trace = Signal::sine(24.0).decay(2.0).noise(0.3).autocorrelation(0.5);
//! let series = Simulation::even(72, 2.0).with(trace).seed(7).generate()?;
//! assert_eq!(series.values(0).len(), 72);
//! # Ok::<(), bsa::Error>(())
//! ```

use std::f64::consts::TAU;

use circ_dist::{check_parameter, check_positive};
use rand::{Rng, RngExt};
use rand_distr::StandardNormal;

use crate::{Error, Series};

/// One rhythm: amplitude · shape(2π · time / period + a random phase).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    /// The period, in the unit of the times.
    pub period: f64,
    /// Half of the peak-to-trough difference.
    pub amplitude: f64,
}

/// The generating model of one series: rhythms plus a trend plus AR(1) noise.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Signal {
    /// The rhythms.
    pub waves: Vec<Wave>,
    /// The standard deviation of the noise.
    pub noise: f64,
    autocorrelation: f64,
    decay: f64,
    sharpness: f64,
    phase_diffusion_sd: f64,
    trend_size: f64,
    trend_power: i32,
}

impl Signal {
    /// White noise of standard deviation 1, with no rhythm or trend.
    pub fn flat() -> Self {
        Self {
            noise: 1.0,
            ..Self::default()
        }
    }

    /// A sinusoid of amplitude 1 in white noise of standard deviation 1.
    pub fn sine(period: f64) -> Self {
        Self::flat().wave(period, 1.0)
    }

    /// Adds a rhythm.
    pub fn wave(mut self, period: f64, amplitude: f64) -> Self {
        self.waves.push(Wave { period, amplitude });
        self
    }

    /// Sets the standard deviation of the noise.
    pub fn noise(self, noise: f64) -> Self {
        Self { noise, ..self }
    }

    /// Makes the noise AR(1), with this correlation between successive points.
    pub fn autocorrelation(self, autocorrelation: f64) -> Self {
        Self {
            autocorrelation,
            ..self
        }
    }

    /// Makes the log amplitude decrease by `decay` from the first time to the last.
    pub fn decay(self, decay: f64) -> Self {
        Self { decay, ..self }
    }

    /// Replaces each cosine with the pulse exp(`sharpness` · cos), at the same amplitude.
    pub fn sharpness(self, sharpness: f64) -> Self {
        Self { sharpness, ..self }
    }

    /// Adds a random walk to the phase, with this standard deviation in radians over the series.
    pub fn phase_diffusion_sd(self, phase_diffusion_sd: f64) -> Self {
        Self {
            phase_diffusion_sd,
            ..self
        }
    }

    /// Adds `size` · u^`power`, where u runs from 0 to 1 over the series.
    pub fn trend(self, size: f64, power: i32) -> Self {
        Self {
            trend_size: size,
            trend_power: power,
            ..self
        }
    }

    fn sample_values(&self, times: &[f64], rng: &mut impl Rng) -> Result<Vec<f64>, Error> {
        for wave in &self.waves {
            check_positive("period", wave.period)?;
        }
        let autocorrelation = self.autocorrelation;
        check_parameter(
            autocorrelation.abs() < 1.0,
            "autocorrelation",
            "a value in (-1, 1)",
            autocorrelation,
        )?;
        let first_time = times.iter().copied().fold(f64::INFINITY, f64::min);
        let last_time = times.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let phases: Vec<f64> = self
            .waves
            .iter()
            .map(|_| TAU * rng.random::<f64>())
            .collect();
        let mut sample_normal = || -> f64 { rng.sample(StandardNormal) };
        let (mut noise, mut phase_offset) = (sample_normal(), 0.0);
        let sample_value = |time: &f64| {
            let elapsed_fraction = (time - first_time) / (last_time - first_time);
            noise =
                autocorrelation * noise + (1.0 - autocorrelation.powi(2)).sqrt() * sample_normal();
            phase_offset += self.phase_diffusion_sd * sample_normal() / (times.len() as f64).sqrt();
            let evaluate_wave = |(wave, phase): (&Wave, &f64)| {
                wave.amplitude
                    * self.evaluate_waveform(TAU * time / wave.period + phase + phase_offset)
            };
            let rhythm: f64 = self.waves.iter().zip(&phases).map(evaluate_wave).sum();
            rhythm * (self.decay * (0.5 - elapsed_fraction)).exp()
                + self.trend_size * elapsed_fraction.powi(self.trend_power)
                + self.noise * noise
        };
        Ok(times.iter().map(sample_value).collect())
    }

    /// The waveform of amplitude 1 at `phase`, in radians.
    fn evaluate_waveform(&self, phase: f64) -> f64 {
        if self.sharpness == 0.0 {
            phase.cos()
        } else {
            (self.sharpness * phase.cos()).exp() / self.sharpness.sinh()
        }
    }
}

/// A set of signals at shared times. The series are named `series1`, `series2` and so on.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Simulation {
    /// One signal for each series.
    pub signals: Vec<Signal>,
    times: Vec<f64>,
    seed: u64,
}

impl Simulation {
    /// An empty simulation at these ascending `times`.
    pub fn at(times: impl Into<Vec<f64>>) -> Self {
        Self {
            signals: Vec::new(),
            times: times.into(),
            seed: circ_mcmc::DEFAULT_SEED,
        }
    }

    /// An empty simulation at `point_count` times, `step` apart from 0.
    pub fn even(point_count: usize, step: f64) -> Self {
        Self::at(Vec::from_iter(
            (0..point_count).map(|index| index as f64 * step),
        ))
    }

    /// Cases like the paper's Table 2: a sinusoid of 0.5 radians per second at three noise levels,
    /// with three trends, and with a second frequency.
    pub fn paper() -> Self {
        let sine = Signal::sine(TAU / 0.5).noise(0.1);
        let noise_levels = [0.01, 0.1, 0.4].map(|sd| sine.clone().noise(sd));
        let trends = [1, 2, 3].map(|power| sine.clone().trend(-20.0, power));
        noise_levels
            .into_iter()
            .chain(trends)
            .chain([sine.wave(TAU / 0.3, 0.7)])
            .fold(Self::even(200, 1.0), Self::with)
    }

    /// Five days of hourly readings on a declining baseline: six damped rhythms of 22 to 29 h, and
    /// two arrhythmic series.
    pub fn reporters() -> Self {
        let add_background =
            |signal: Signal| signal.noise(0.25).autocorrelation(0.4).trend(-4.0, 2);
        let rhythms = [22.0, 23.5, 24.0, 24.5, 26.0, 29.0]
            .map(|period| Signal::sine(period).decay(1.5).sharpness(0.8));
        rhythms
            .into_iter()
            .chain([Signal::flat(), Signal::flat()])
            .map(add_background)
            .fold(Self::even(121, 1.0), Self::with)
    }

    /// Adds a series.
    pub fn with(mut self, signal: Signal) -> Self {
        self.signals.push(signal);
        self
    }

    /// Sets the seed. The same seed gives the same series.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Generates the series.
    ///
    /// # Errors
    ///
    /// If a time or a value is not finite, a period is not positive, or an autocorrelation is not
    /// in (−1, 1).
    pub fn generate(&self) -> Result<Series, Error> {
        self.signals.iter().zip(1..).try_fold(
            Series::new(self.times.clone())?,
            |series, (signal, ordinal)| {
                series.with(
                    format!("series{ordinal}"),
                    signal
                        .sample_values(&self.times, &mut circ_mcmc::stream(self.seed, ordinal))?,
                )
            },
        )
    }
}
