//! The results of [`Bsa::fit`](crate::Bsa::fit).

use crate::{Interval, Noise, SearchLimit, Status};

/// A rhythm or an additional frequency is declared above this Bayes factor, the conventional
/// boundary of strong evidence.
pub const BAYES_FACTOR_THRESHOLD: f64 = 10.0;
/// A secondary mode above this probability deserves a warning (empirical).
const NOTABLE_MODE_PROBABILITY: f64 = 0.1;

/// The results for a set of series.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fit {
    /// One result for each series, in the order of the input.
    pub series: Vec<SeriesFit>,
}

impl Fit {
    /// The result for the series called `name`.
    pub fn get(&self, name: &str) -> Option<&SeriesFit> {
        self.series.iter().find(|series| series.name == name)
    }
}

/// The result for one series. Unless `status` is `Ok`, its numbers are NaN and its lists are empty.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SeriesFit {
    /// The name of the series.
    pub name: String,
    /// Whether the series could be fitted.
    pub status: Status,
    /// Whether the Bayes factor is above [`BAYES_FACTOR_THRESHOLD`].
    pub rhythmic: bool,
    /// The log Bayes factor for a rhythm against none.
    pub ln_bayes_factor: f64,
    /// The log Bayes factor for one sinusoid, assuming white noise. It is far too large if the
    /// noise is correlated.
    pub ln_bayes_factor_white: f64,
    /// The frequencies, strongest first. There is at least one, even if the series is not rhythmic.
    pub components: Vec<Component>,
    /// Whether the period changes over time, which makes its credible interval too narrow.
    pub has_period_drift: bool,
    /// Whether the period's credible interval reaches a bound of the search range.
    pub is_at_search_bound: bool,
    /// The shortest and the longest period that were searched.
    pub search_range: (f64, f64),
    /// The other modes of the period's posterior, most probable first.
    pub secondary_modes: Vec<SecondaryMode>,
    /// The trend order of the most probable model.
    pub trend_order: usize,
    /// That model's number of harmonics, including the fundamental.
    pub harmonics: usize,
    /// That model's amplitude is proportional to exp(−`decay_rate` · time).
    pub decay_rate: f64,
    /// That model's noise.
    pub noise: Noise,
    /// The standard deviation of that model's residuals.
    pub sigma: f64,
    /// The fitted trend at each time that has a value. It includes the slow part of Matérn noise.
    pub trend: Vec<f64>,
    /// The fitted trend plus the fitted rhythm, at the same times.
    pub curve: Vec<f64>,
    /// The vertices of a histogram of the posterior: a period and the density of the log period,
    /// in ascending order of period.
    pub posterior: Vec<(f64, f64)>,
    /// The posterior probabilities of the models. `None` under the published preset.
    pub model_probabilities: Option<ModelProbabilities>,
    /// The iteration limits that the search reached, in ascending order. If there are any, the
    /// result may be inexact.
    pub limits_reached: Vec<SearchLimit>,
}

impl SeriesFit {
    /// Whether a secondary mode has a posterior probability above 0.1, so that the period is ambiguous.
    pub fn has_notable_secondary_mode(&self) -> bool {
        self.secondary_modes
            .iter()
            .any(|mode| mode.probability > NOTABLE_MODE_PROBABILITY)
    }

    /// The result for a series that could not be fitted.
    pub(crate) fn from_status(name: &str, status: Status) -> Self {
        Self {
            name: name.to_owned(),
            status,
            rhythmic: false,
            ln_bayes_factor: f64::NAN,
            ln_bayes_factor_white: f64::NAN,
            components: Vec::new(),
            has_period_drift: false,
            is_at_search_bound: false,
            search_range: (f64::NAN, f64::NAN),
            secondary_modes: Vec::new(),
            trend_order: 0,
            harmonics: 0,
            decay_rate: f64::NAN,
            noise: Noise::White,
            sigma: f64::NAN,
            trend: Vec::new(),
            curve: Vec::new(),
            posterior: Vec::new(),
            model_probabilities: None,
            limits_reached: Vec::new(),
        }
    }
}

/// One frequency of a series.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Component {
    /// The period and its 95% credible interval, in the unit of the times.
    pub period: Interval,
    /// Half of the fundamental's peak-to-trough difference, at the midpoint of the series.
    pub amplitude: f64,
    /// The time of the fundamental's peak nearest to the midpoint, modulo the period.
    pub peak_time: f64,
    /// The signal-to-noise ratio: the component's root mean square divided by `sigma`.
    pub snr: f64,
    /// For the first component, the series' log Bayes factor. For component n, the log Bayes factor
    /// for n frequencies against n − 1.
    pub ln_bayes_factor: f64,
}

/// A mode of the period's posterior other than the most probable one.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SecondaryMode {
    /// The median period of the mode.
    pub period: f64,
    /// The posterior probability of the mode.
    pub probability: f64,
}

/// The marginal posterior probabilities of the models' features, given one frequency.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ModelProbabilities {
    /// The probabilities of trend orders 0, 1, 2, …
    pub trend_orders: Vec<f64>,
    /// The probabilities of 1, 2, 3, … harmonics.
    pub harmonics: Vec<f64>,
    /// The probability that the amplitude decays.
    pub damped: f64,
    /// The probability that the noise is not white.
    pub correlated_noise: f64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secondary_mode_is_notable_above_one_tenth() {
        let mut fit = SeriesFit::from_status("series", Status::Ok);
        assert!(!fit.has_notable_secondary_mode());
        for (probability, expected) in [(0.1, false), (0.101, true)] {
            fit.secondary_modes = vec![SecondaryMode {
                period: 12.0,
                probability,
            }];
            assert_eq!(fit.has_notable_secondary_mode(), expected);
        }
    }
}
