//! The least-squares cosinor and its F test.

use circ_dist::{circular, student_t};
use circ_mcmc::Interval;

use super::design::Design;
use super::least_squares::{LeastSquares, LinearFit};
use crate::{Error, Period, Sample, Status, Tissue};

/// One gene's least-squares fit of MESOR + amplitude · cos(phase − peak).
///
/// These numbers are sufficient statistics for the rhythm under normal noise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cosinor {
    /// The rhythm-adjusted mean.
    pub mesor: f64,
    /// The coefficients of the cosine and the sine.
    pub coefficients: [f64; 2],
    /// The variance of the cosine's coefficient, the covariance, and the variance of the
    /// sine's coefficient, in units of the residual variance.
    pub covariance: [f64; 3],
    /// The residual sum of squares.
    pub rss: f64,
    /// The residual degrees of freedom.
    pub df: f64,
}

impl Cosinor {
    /// Fits each gene of a tissue at the recorded times, taking samples as independent.
    ///
    /// # Errors
    ///
    /// If a sample has no time, there are fewer than three times of day, or a
    /// covariate is missing or confounded.
    pub fn fit_all(
        tissue: &Tissue,
        period: Period,
        covariates: &[String],
    ) -> Result<Vec<Result<Self, Status>>, Error> {
        let times = tissue
            .samples()
            .iter()
            .map(Sample::required_time)
            .collect::<Result<Vec<_>, _>>()?;
        period.check_times(&tissue.label(), times.iter().copied())?;
        let radians: Vec<f64> = times.iter().map(|&time| period.radians(time)).collect();
        let mut design = Design::with_covariates(tissue.samples(), covariates)?;
        let cosine_index = design.push_rhythm(&radians)?.start;
        Ok(LeastSquares::new(&design)
            .fit_all(tissue.expression(), |fit| Self::from_fit(fit, cosine_index)))
    }

    /// Extracts the rhythm from a fit in which the cosine's coefficient has index
    /// `cosine_index` and the sine's has the next index.
    ///
    /// # Errors
    ///
    /// [`Status::TooFewTimes`] if either coefficient is not estimable.
    pub fn from_fit(fit: &LinearFit<'_>, cosine_index: usize) -> Result<Self, Status> {
        let (cosine, sine) = (cosine_index, cosine_index + 1);
        if !(fit.is_estimable(cosine) && fit.is_estimable(sine)) {
            return Err(Status::TooFewTimes);
        }
        Ok(Self {
            mesor: fit.coefficient(0),
            coefficients: [fit.coefficient(cosine), fit.coefficient(sine)],
            covariance: [
                fit.covariance(cosine, cosine),
                fit.covariance(cosine, sine),
                fit.covariance(sine, sine),
            ],
            rss: fit.rss(),
            df: fit.df(),
        })
    }

    /// Fits a cosinor to (time, value) `points`, and returns the fitted value and its 95%
    /// confidence interval at each of `times`.
    ///
    /// A point with a NaN is skipped. The result is `None` if the curve is not estimable.
    pub fn band(points: &[(f64, f64)], period: Period, times: &[f64]) -> Option<Vec<Interval>> {
        let (radians, values): (Vec<f64>, Vec<f64>) = points
            .iter()
            .filter(|(time, _)| !time.is_nan())
            .map(|&(time, value)| (period.radians(time), value))
            .unzip();
        let mut design = Design::new(values.len());
        let cosine_index = design.push_rhythm(&radians).ok()?.start;
        let model = LeastSquares::new(&design);
        let mut fit = model.workspace();
        fit.fit(&values).ok()?;
        let Self { rss, df, .. } = Self::from_fit(&fit, cosine_index).ok()?;
        let scaled_critical_value = (rss / df).sqrt() * student_t::quantile_975(df);
        let predict = |time: &f64| {
            let (sin, cos) = period.radians(*time).sin_cos();
            let regressors = [(0, 1.0), (1, cos), (2, sin)];
            let estimate: f64 = regressors
                .iter()
                .map(|&(i, x)| x * fit.coefficient(i))
                .sum();
            let leverage: f64 = regressors
                .iter()
                .flat_map(|&(i, x)| regressors.map(|(j, y)| x * y * fit.covariance(i, j)))
                .sum();
            let half_width = scaled_critical_value * leverage.sqrt();
            Interval {
                estimate,
                lower: estimate - half_width,
                upper: estimate + half_width,
            }
        };
        Some(times.iter().map(predict).collect())
    }

    /// Half of the peak-to-trough difference.
    pub fn amplitude(&self) -> f64 {
        self.coefficients[0].hypot(self.coefficients[1])
    }

    /// The phase of the peak, in [0, 2π).
    pub fn peak_radians(&self) -> f64 {
        circular::wrap_positive(self.coefficients[1].atan2(self.coefficients[0]))
    }

    /// The sum of squares that the rhythm explains, b′V⁻¹b.
    pub fn explained_sum_of_squares(&self) -> f64 {
        let ([cos, sin], [cos_cos, cos_sin, sin_sin]) = (self.coefficients, self.covariance);
        (sin_sin * cos * cos - 2.0 * cos_sin * cos * sin + cos_cos * sin * sin)
            / (cos_cos * sin_sin - cos_sin * cos_sin)
    }

    /// The F statistic against no rhythm, on 2 and `df` degrees of freedom.
    pub fn f_statistic(&self) -> f64 {
        self.explained_sum_of_squares() / 2.0 / (self.rss / self.df)
    }

    /// The F test's p-value, which for two coefficients has a closed form.
    pub fn p_value(&self) -> f64 {
        (-0.5 * self.df * (self.explained_sum_of_squares() / self.rss).ln_1p()).exp()
    }
}
