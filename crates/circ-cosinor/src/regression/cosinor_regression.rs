//! Cosinor regression with covariates, repeated measures and samples without a time.
//!
//! The model is y = intercept + covariates + β₁ c + β₂ s + noise, where (c, s) is the cosine
//! and sine of a sample's phase. If the phase is uncertain, passing their posterior means is
//! regression calibration: β stays unbiased, and the uncertainty adds to the noise.

use super::cosinor::Cosinor;
use super::design::Design;
use super::least_squares::{LeastSquares, LinearFit};
use super::repeated_measures::RepeatedMeasures;
use crate::{Error, Status, Subjects};

/// A cosinor model prepared for fitting many genes.
///
/// ```
/// use circ_cosinor::regression::{CosinorRegression, RepeatedMeasures};
/// use circ_cosinor::{Design, Sample, Subjects};
///
/// // Two subjects with different intercepts, each sampled at four phases.
/// let samples: Vec<_> = (0..8).map(|i| Sample::new("", 0.0).subject(["a", "b"][i / 4])).collect();
/// let cos_sin = [[1.0, 0.0], [0.0, 1.0], [-1.0, 0.0], [0.0, -1.0]].map(Some).repeat(2);
/// let subjects = Subjects::new(&samples);
/// let repeated_measures = RepeatedMeasures::choose(&subjects, &cos_sin);
///
/// let regression = CosinorRegression::new(&Design::new(8), &subjects, repeated_measures, &cos_sin)?;
/// let fit = regression.workspace().fit(&[3.0, 2.0, 1.0, 2.0, 8.0, 7.0, 6.0, 7.0]).unwrap();
/// assert!((fit.amplitude() - 1.0).abs() < 1e-12 && fit.df == 4.0);
/// # Ok::<(), circ_cosinor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CosinorRegression {
    least_squares: LeastSquares,
    /// The index of the cosine's coefficient. The sine's is the next.
    cosine_index: usize,
    /// The indices of the samples without a time, which are treated as missing.
    untimed_samples: Vec<usize>,
    subjects: Subjects,
    repeated_measures: RepeatedMeasures,
}

impl CosinorRegression {
    /// Adds the term `time` to `covariates`. `cos_sin` has the cosine and sine of each
    /// sample's phase, or `None` to exclude the sample.
    ///
    /// # Errors
    ///
    /// If the time is collinear with covariates, or no residual degrees of freedom remain.
    ///
    /// # Panics
    ///
    /// If `covariates`, `subjects` and `cos_sin` have different numbers of samples.
    pub fn new(
        covariates: &Design,
        subjects: &Subjects,
        repeated_measures: RepeatedMeasures,
        cos_sin: &[Option<[f64; 2]>],
    ) -> Result<Self, Error> {
        let mut design = repeated_measures.reduce_design(covariates, subjects);
        let time_columns = repeated_measures.reduce_time_columns(cos_sin, subjects);
        let cosine_index = design.push("time", time_columns.into())?.start;
        Ok(Self {
            least_squares: repeated_measures.build_least_squares(&design, subjects),
            cosine_index,
            untimed_samples: (0..cos_sin.len())
                .filter(|&sample| cos_sin[sample].is_none())
                .collect(),
            subjects: subjects.clone(),
            repeated_measures,
        })
    }

    /// The residual degrees of freedom if no value is missing or excluded.
    pub fn df(&self) -> f64 {
        self.least_squares.df()
    }

    /// The number of residuals: one for each subject with
    /// [`SubjectMeans`](RepeatedMeasures::SubjectMeans), and otherwise one for each sample.
    pub fn residual_count(&self) -> usize {
        self.least_squares.sample_count()
    }

    /// The treatment of repeated measures.
    pub fn repeated_measures(&self) -> RepeatedMeasures {
        self.repeated_measures
    }

    pub(crate) fn least_squares(&self) -> &LeastSquares {
        &self.least_squares
    }

    /// Allocates the buffers of one fit, which are reused from gene to gene.
    pub fn workspace(&self) -> CosinorWorkspace<'_> {
        CosinorWorkspace {
            regression: self,
            linear_fit: self.least_squares.workspace(),
            masked_values: Vec::new(),
            subject_means: Vec::new(),
        }
    }
}

/// Reusable buffers for fitting a [`CosinorRegression`].
#[derive(Clone, Debug)]
pub struct CosinorWorkspace<'a> {
    regression: &'a CosinorRegression,
    linear_fit: LinearFit<'a>,
    masked_values: Vec<f64>,
    subject_means: Vec<f64>,
}

impl CosinorWorkspace<'_> {
    /// Fits one gene. `row` has a value for each sample, and NaN marks a missing value.
    ///
    /// # Errors
    ///
    /// The [`Status`] of a gene that cannot be fitted.
    ///
    /// # Panics
    ///
    /// If `row` does not have a value for each sample.
    pub fn fit(&mut self, row: &[f64]) -> Result<Cosinor, Status> {
        let regression = self.regression;
        let mut values = row;
        if !regression.untimed_samples.is_empty() {
            row.clone_into(&mut self.masked_values);
            for &sample in &regression.untimed_samples {
                self.masked_values[sample] = f64::NAN;
            }
            values = &self.masked_values;
        }
        let observations = regression.repeated_measures.reduce_values(
            values,
            &regression.subjects,
            &mut self.subject_means,
        );
        self.linear_fit.fit(observations)?;
        Cosinor::from_fit(&self.linear_fit, regression.cosine_index)
    }

    /// As [`fit`](Self::fit), and on success appends the gene's
    /// [residuals](CosinorRegression::residual_count) to `residuals`.
    ///
    /// # Errors
    ///
    /// As for [`fit`](Self::fit).
    pub fn fit_and_append_residuals(
        &mut self,
        row: &[f64],
        residuals: &mut Vec<f64>,
    ) -> Result<Cosinor, Status> {
        let (cosinor, start) = (self.fit(row)?, residuals.len());
        residuals.resize(start + self.regression.residual_count(), 0.0);
        self.linear_fit.residuals(&mut residuals[start..]);
        Ok(cosinor)
    }

    /// The most recent least-squares fit.
    pub(crate) fn linear_fit(&self) -> &LinearFit<'_> {
        &self.linear_fit
    }
}
