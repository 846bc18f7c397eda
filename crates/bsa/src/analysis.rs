//! Applies a preset to each series of a set, in parallel.

use circ_mcmc::parallel;

use crate::data::time_axis::TimeAxis;
use crate::search::model_space::ModelSpace;
use crate::settings::{DEFAULT_MAX_TREND_ORDER, Preset};
use crate::{Bsa, Error, Fit, Noise, Series, SeriesFit, Status, default, published};

/// Limits the default trend order, because on a few dozen points a quartic can imitate a rhythm
/// of two cycles (empirical).
const TIMES_PER_TREND_ORDER: usize = 9;

/// The model spaces that series with the same observed times share.
struct ModelSpaces {
    /// One undamped sinusoid in white noise.
    white_noise: ModelSpace,
    /// The default preset's; `None` under the published preset.
    extended: Option<ModelSpace>,
}

impl Bsa {
    /// Analyses each series. A series that cannot be fitted gets a [`Status`] that says why.
    ///
    /// # Errors
    ///
    /// If a setting is out of range, the range of periods is empty or has too many cycles, or the
    /// monitor cancels the fit.
    pub fn fit(&self, series: &Series) -> Result<Fit, Error> {
        self.fit_sets(std::slice::from_ref(series))
    }

    /// As [`fit`](Self::fit), for several sets that each have their own times. The results are in
    /// the order of the sets.
    ///
    /// ```
    /// use bsa::{Bsa, Series};
    ///
    /// let sample = |start: f64| {
    ///     let times: Vec<f64> = (0..60).map(|step| start + 2.0 * f64::from(step)).collect();
    ///     let values: Vec<f64> = times.iter().map(|t| (t / 4.0).cos() + 0.1 * (t * t).sin()).collect();
    ///     Series::single(times, values)
    /// };
    /// let fit = Bsa::new().fit_sets(&[sample(0.0)?, sample(0.3)?])?;
    /// assert!(fit.series.len() == 2 && fit.series.iter().all(|series| series.rhythmic));
    /// # Ok::<(), bsa::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`fit`](Self::fit). The range of periods is an error only if it suits no set.
    pub fn fit_sets(&self, sets: &[Series]) -> Result<Fit, Error> {
        self.validate(sets)?;
        let series_count = sets.iter().map(|set| set.names().len()).sum();
        let stage = self.monitor.stage("series", series_count);
        let groups = sets.iter().enumerate().flat_map(|(set_index, set)| {
            let groups = set.group_by_missing_pattern().into_iter();
            groups.map(move |indices| (set_index, indices))
        });
        let groups = parallel::try_map(groups, |(set_index, indices)| {
            let series = &sets[set_index];
            let (times, _) = series.observed(indices[0]);
            let spaces = self.build_model_spaces(&times);
            parallel::try_map(indices, |index| {
                let (name, (_, values)) = (&series.names()[index], series.observed(index));
                let fit = spaces
                    .as_ref()
                    .map_err(|status| *status)
                    .and_then(|spaces| self.fit_series(name, spaces, &values))
                    .unwrap_or_else(|status| SeriesFit::from_status(name, status));
                stage.advance(1).map(|()| ((set_index, index), fit))
            })
        })?;
        let mut fits: Vec<_> = groups.into_iter().flatten().collect();
        fits.sort_by_key(|(index, _)| *index);
        Ok(Fit {
            series: fits.into_iter().map(|(_, fit)| fit).collect(),
        })
    }

    fn build_model_spaces(&self, times: &[f64]) -> Result<ModelSpaces, Status> {
        let axis = TimeAxis::new(times)?;
        let prior = self
            .period_limits
            .build_prior(&axis)
            .map_err(|_| Status::NoPeriodInRange)?;
        let default_order =
            (axis.distinct_count / TIMES_PER_TREND_ORDER).min(DEFAULT_MAX_TREND_ORDER);
        let max_order = self.max_trend_order.unwrap_or(default_order);
        Ok(ModelSpaces {
            extended: (self.preset == Preset::Default)
                .then(|| default::prior::build_model_space(axis.clone(), prior, max_order)),
            white_noise: ModelSpace::new(axis, prior, max_order, vec![Noise::White]),
        })
    }

    fn fit_series(
        &self,
        name: &str,
        spaces: &ModelSpaces,
        values: &[f64],
    ) -> Result<SeriesFit, Status> {
        let ModelSpaces {
            white_noise,
            extended,
        } = spaces;
        let data = white_noise.standardise_values(values)?;
        let model = match extended {
            Some(extended) => default::select_model(
                extended,
                white_noise,
                &data.values,
                self.max_frequency_count,
            )?,
            None => published::select_model(white_noise, &data, self.max_frequency_count)?,
        };
        model.into_series_fit(name, &white_noise.axis, white_noise.frequency_prior, &data)
    }
}
