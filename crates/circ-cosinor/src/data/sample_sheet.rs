//! Sample annotations: time, subject, tissue, group and covariates.

use std::collections::BTreeMap;

use super::expression::check_unique_names;
use crate::Error;

/// One sample's value of a covariate.
#[derive(Clone, Debug, PartialEq)]
pub enum Covariate {
    /// A numeric value, such as age. The model has one slope for the covariate.
    Number(f64),
    /// A factor level, such as a batch. The model has an offset for each level.
    Level(String),
}

impl From<f64> for Covariate {
    fn from(value: f64) -> Self {
        Self::Number(value)
    }
}

impl From<&str> for Covariate {
    fn from(level: &str) -> Self {
        Self::Level(level.to_owned())
    }
}

/// One row of a sample sheet.
///
/// ```
/// # use circ_cosinor::Sample;
/// let sample = Sample::new("liver_1", 4.0).subject("mouse_1").covariate("sex", "F");
/// assert_eq!(sample.subject_name(), "mouse_1");
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The name of its column in an [`Expression`](crate::Expression).
    pub name: String,
    /// The collection time, in the unit of the period (usually hours), if known.
    pub time: Option<f64>,
    /// The subject identifier. A sample without one is independent of all other samples.
    pub subject: Option<String>,
    /// The tissue name.
    pub tissue: Option<String>,
    /// The experimental group.
    pub group: Option<String>,
    /// The covariates by name; a missing value has no entry.
    pub covariates: BTreeMap<String, Covariate>,
}

impl Sample {
    /// A sample taken at `time`, or at an unknown time for `None`.
    pub fn new(name: impl Into<String>, time: impl Into<Option<f64>>) -> Self {
        Self {
            name: name.into(),
            time: time.into(),
            ..Self::default()
        }
    }

    /// Sets the subject.
    #[must_use]
    pub fn subject(mut self, subject: impl Into<String>) -> Self {
        self.subject = Some(subject.into());
        self
    }

    /// Sets the tissue.
    #[must_use]
    pub fn tissue(mut self, tissue: impl Into<String>) -> Self {
        self.tissue = Some(tissue.into());
        self
    }

    /// Sets the group.
    #[must_use]
    pub fn group(mut self, group: impl Into<String>) -> Self {
        self.group = Some(group.into());
        self
    }

    /// Sets a covariate, from a number or a factor level.
    #[must_use]
    pub fn covariate(mut self, name: impl Into<String>, value: impl Into<Covariate>) -> Self {
        self.covariates.insert(name.into(), value.into());
        self
    }

    /// The subject, or the sample name if there is no subject.
    pub fn subject_name(&self) -> &str {
        self.subject.as_deref().unwrap_or(&self.name)
    }

    /// The recorded time, for an analysis that requires one.
    ///
    /// # Errors
    ///
    /// If the sample has no time.
    pub fn required_time(&self) -> Result<f64, Error> {
        self.time
            .ok_or_else(|| self.build_annotation_error("time", "a time", "none"))
    }

    pub(crate) fn build_annotation_error(
        &self,
        column: &str,
        expected: &'static str,
        found: impl ToString,
    ) -> Error {
        Error::Annotation {
            sample: self.name.clone(),
            column: column.to_owned(),
            expected,
            found: found.to_string(),
        }
    }
}

/// Samples with unique names and finite times and covariates.
#[derive(Clone, Debug, PartialEq)]
pub struct SampleSheet {
    samples: Vec<Sample>,
}

impl SampleSheet {
    /// Validates the samples.
    ///
    /// # Errors
    ///
    /// If there are no samples, a name is repeated, or a time or covariate is not finite.
    pub fn new(samples: impl IntoIterator<Item = Sample>) -> Result<Self, Error> {
        let samples: Vec<Sample> = samples.into_iter().collect();
        check_unique_names(
            "sample",
            "the sample sheet",
            samples.iter().map(|sample| &sample.name),
        )?;
        for sample in &samples {
            if let Some(time) = sample.time.filter(|time| !time.is_finite()) {
                return Err(sample.build_annotation_error("time", "a finite time", time));
            }
            for (column, value) in &sample.covariates {
                if let Covariate::Number(number) = value
                    && !number.is_finite()
                {
                    return Err(sample.build_annotation_error(column, "a finite number", number));
                }
            }
        }
        Ok(Self { samples })
    }

    /// The rows, in the order given.
    pub fn samples(&self) -> &[Sample] {
        &self.samples
    }
}
