//! The preprocessing of a study: quality control, then the conversion to an additive scale.

use super::normalisation::MIN_REFERENCE_GENE_COUNT;
use super::sample_quality::{ExcludedSample, assess_samples};
use crate::{Error, Expression, Scale, Study, Tissue, Transform};

/// Excludes unusable samples from a study, and converts its values to an additive scale.
///
/// ```
/// # use circ_cosinor::{Expression, Preprocessing, Sample, SampleSheet, Scale, Study};
/// let values = [[90.0, 120.0, 0.0], [410.0, 380.0, 0.0], [33.0, 25.0, 0.0],
///               [1500.0, 1900.0, 0.0], [60.0, 75.0, 0.0]];
/// let matrix = Expression::new(["A", "B", "C", "D", "E"], ["a", "b", "c"], values.concat())?;
/// let sheet = SampleSheet::new(["a", "b", "c"].map(|name| Sample::new(name, 0.0)))?;
/// let mut study = Study::new([matrix], &sheet)?;
///
/// let report = Preprocessing::new().apply(&mut study)?;
/// assert_eq!(report[0].transform.scale, Scale::Linear);
/// assert_eq!(report[0].excluded_samples[0].to_string(), "\"c\" (every value is 0)");
/// assert_eq!(study.samples().count(), 2);
/// # Ok::<(), circ_cosinor::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct Preprocessing {
    scale: Option<Scale>,
    zeros_are_missing: Option<bool>,
    kept_samples: Vec<String>,
}

/// What [`Preprocessing::apply`] did to one tissue.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TissuePreprocessing {
    /// The samples that were excluded.
    pub excluded_samples: Vec<ExcludedSample>,
    /// The conversion that was applied.
    pub transform: Transform,
    /// The number of genes that were removed for their low counts.
    pub removed_gene_count: usize,
}

impl Preprocessing {
    /// Detects the scale and the meaning of zeros, and exempts no sample from quality control.
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets the scale of the values. By default it is detected.
    pub fn scale(mut self, scale: impl Into<Option<Scale>>) -> Self {
        self.scale = scale.into();
        self
    }

    /// Sets whether zeros stand for missing values. By default this is detected, unless the
    /// scale is set to [`Scale::Additive`].
    pub fn zeros_are_missing(mut self, are_missing: impl Into<Option<bool>>) -> Self {
        self.zeros_are_missing = are_missing.into();
        self
    }

    /// Exempts these samples from quality control.
    pub fn keep_samples(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.kept_samples = names.into_iter().map(Into::into).collect();
        self
    }

    /// The conversion that these settings specify for `expression`, with the rest detected.
    ///
    /// # Errors
    ///
    /// If the scale is set to counts or linear values, and a value is negative.
    pub fn choose_transform(&self, expression: &Expression) -> Result<Transform, Error> {
        let mut transform = match self.scale {
            None => match Transform::detect(expression) {
                // The total of a few genes follows their rhythms, so it is not a library size.
                Transform {
                    scale: Scale::Counts,
                    ..
                } if expression.genes.len() < MIN_REFERENCE_GENE_COUNT => {
                    Transform::detect_for_scale(expression, Scale::Linear)
                }
                detected => detected,
            },
            Some(Scale::Additive) => Transform::IDENTITY,
            Some(scale) => {
                expression.check_non_negative(scale)?;
                Transform::detect_for_scale(expression, scale)
            }
        };
        transform.zeros_are_missing =
            (self.zeros_are_missing).unwrap_or(transform.zeros_are_missing);
        Ok(transform)
    }

    /// Preprocesses `study` in place, and returns a report for each tissue.
    ///
    /// # Errors
    ///
    /// If a sample to keep is not in the study, many samples of a tissue are on another scale than
    /// the rest, no sample or no gene of a tissue remains, or the values are invalid for their
    /// scale. The study may then be partly preprocessed.
    pub fn apply(&self, study: &mut Study) -> Result<Vec<TissuePreprocessing>, Error> {
        let is_unknown = |name: &&String| study.samples().all(|sample| sample.name != **name);
        if let Some(name) = self.kept_samples.iter().find(is_unknown) {
            return Err(Error::UnknownSample(name.clone()));
        }
        let mut reports = Vec::new();
        for tissue in &mut study.tissues {
            reports.push(TissuePreprocessing {
                excluded_samples: self.exclude_samples(tissue)?,
                transform: self.choose_transform(&tissue.expression)?,
                removed_gene_count: 0,
            });
        }
        for (tissue, report) in study.tissues.iter_mut().zip(&mut reports) {
            report.removed_gene_count = tissue.apply_transform(report.transform)?;
        }
        Ok(reports)
    }

    fn exclude_samples(&self, tissue: &mut Tissue) -> Result<Vec<ExcludedSample>, Error> {
        let reasons = assess_samples(&tissue.expression, self.scale)?;
        let (mut excluded_samples, mut is_retained) = (Vec::new(), Vec::new());
        for (sample, reason) in tissue.expression.samples.iter().zip(reasons) {
            let reason = reason.filter(|_| !self.kept_samples.contains(sample));
            is_retained.push(reason.is_none());
            excluded_samples.extend(reason.map(|reason| ExcludedSample {
                sample: sample.clone(),
                reason,
            }));
        }
        if !is_retained.contains(&true) {
            return Err(Error::Empty("sample whose genes differ in value"));
        }
        if !excluded_samples.is_empty() {
            tissue.retain_samples(&is_retained);
        }
        Ok(excluded_samples)
    }
}
