//! The design matrix of a linear model, organised by named term.

use std::collections::BTreeSet;
use std::ops::Range;

use circ_dist::vector::dot;

use super::collinearity::{COLLINEARITY_TOLERANCE, find_collinear_column};
use crate::{Covariate, Error, Sample, Subjects};

/// A design matrix of full column rank: an intercept and named terms.
///
/// Coefficient 0 is the intercept, and the others follow in the order of insertion. Add
/// the terms of interest last: if a gene's missing values make two terms collinear, the
/// later term is dropped, so it never absorbs the effect of the earlier one.
///
/// ```
/// # use circ_cosinor::Design;
/// let mut design = Design::new(6);
/// design.push("batch", vec![vec![0.0, 0.0, 0.0, 1.0, 1.0, 1.0]])?;
/// let error = design.push("diet", vec![vec![2.0, 2.0, 2.0, 5.0, 5.0, 5.0]]).unwrap_err();
/// assert!(error.to_string().contains(r#""diet" is confounded with "batch""#));
/// # Ok::<(), circ_cosinor::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Design {
    sample_count: usize,
    columns: Vec<Vec<f64>>,
    /// The term name of each column.
    terms: Vec<String>,
}

impl Design {
    /// An intercept-only design.
    pub fn new(sample_count: usize) -> Self {
        Self {
            sample_count,
            columns: Vec::new(),
            terms: Vec::new(),
        }
    }

    /// The intercept and the named covariates.
    ///
    /// A numeric covariate is centred, and a factor becomes centred indicator columns, so
    /// the intercept is the expected value of an average sample. A covariate that is
    /// constant adds no column.
    ///
    /// # Errors
    ///
    /// If a sample lacks a covariate, or a covariate is collinear with the time or with
    /// other covariates.
    pub fn with_covariates(samples: &[Sample], names: &[String]) -> Result<Self, Error> {
        let mut design = Self::new(samples.len());
        let pooled = Subjects::pooled(samples.len());
        for name in names {
            let columns = build_covariate_columns(samples, name)?;
            check_not_linear_in_time(samples, name, &columns)?;
            design.push(
                name,
                columns.iter().map(|column| pooled.centre(column)).collect(),
            )?;
        }
        Ok(design)
    }

    /// Adds a term, and returns the indices of its coefficients.
    ///
    /// # Errors
    ///
    /// If one of `columns` is collinear with earlier columns, or no residual degrees of
    /// freedom would remain. The design is then unchanged.
    ///
    /// # Panics
    ///
    /// If the length of a column differs from the number of samples.
    pub fn push(&mut self, term: &str, columns: Vec<Vec<f64>>) -> Result<Range<usize>, Error> {
        let indices = self.coefficient_count()..self.coefficient_count() + columns.len();
        if indices.end >= self.sample_count {
            return Err(Error::TooFewSamples {
                samples: self.sample_count,
                coefficients: indices.end,
            });
        }
        for column in &columns {
            assert_eq!(
                column.len(),
                self.sample_count,
                "term {term:?}: expected one value for each sample"
            );
        }
        if find_collinear_column(self.columns.iter().chain(&columns)).is_some() {
            return Err(Error::Confounded {
                term: term.to_owned(),
                others: self.list_collinear_terms(&columns),
            });
        }
        self.terms.resize(indices.end - 1, term.to_owned());
        self.columns.extend(columns);
        Ok(indices)
    }

    /// Adds the term `time`: the cosine and the sine of each sample's phase.
    ///
    /// # Errors
    ///
    /// As for [`push`](Self::push).
    ///
    /// # Panics
    ///
    /// If the length of `radians` differs from the number of samples.
    pub fn push_rhythm(&mut self, radians: &[f64]) -> Result<Range<usize>, Error> {
        let columns =
            [f64::cos, f64::sin].map(|function| radians.iter().copied().map(function).collect());
        self.push("time", columns.into())
    }

    /// The design of the subject means, for between-subject effects.
    ///
    /// A column is omitted if its means are zero, are collinear with those of earlier
    /// columns, or would leave no residual degrees of freedom.
    #[must_use]
    pub fn subject_means(&self, subjects: &Subjects) -> Self {
        let mut design = Self::new(subjects.members().len());
        for (term, column) in self.terms.iter().zip(&self.columns) {
            let means: Vec<f64> = subjects.means(column).collect();
            let threshold = COLLINEARITY_TOLERANCE * dot(column, column) / self.sample_count as f64;
            if dot(&means, &means) > threshold {
                design.terms.push(term.clone());
                design.columns.push(means);
            }
        }
        while let Some(index) = find_collinear_column(&design.columns) {
            design.terms.remove(index);
            design.columns.remove(index);
        }
        // The intercept and the residual variance each need one degree of freedom.
        let max_column_count = design.sample_count.saturating_sub(2);
        design.terms.truncate(max_column_count);
        design.columns.truncate(max_column_count);
        design
    }

    /// The number of samples.
    pub fn sample_count(&self) -> usize {
        self.sample_count
    }

    /// The number of coefficients, including the intercept.
    pub fn coefficient_count(&self) -> usize {
        self.columns.len() + 1
    }

    /// The columns after the intercept.
    pub fn columns(&self) -> &[Vec<f64>] {
        &self.columns
    }

    /// The quoted names of a minimal set of existing terms that `new_columns` is collinear
    /// with, found by backward elimination.
    fn list_collinear_terms(&self, new_columns: &[Vec<f64>]) -> String {
        let mut required = self.terms.clone();
        required.dedup();
        for candidate in required.clone() {
            let other_columns = self
                .terms
                .iter()
                .zip(&self.columns)
                .filter(|(term, _)| **term != candidate && required.contains(term))
                .map(|(_, column)| column);
            if find_collinear_column(other_columns.chain(new_columns)).is_some() {
                required.retain(|term| *term != candidate);
            }
        }
        if required.is_empty() {
            return "the intercept".to_owned();
        }
        let quoted: Vec<String> = required.iter().map(|term| format!("{term:?}")).collect();
        quoted.join(" and ")
    }
}

/// One column for a numeric covariate, or an indicator for each factor level after the first.
fn build_covariate_columns(samples: &[Sample], name: &str) -> Result<Vec<Vec<f64>>, Error> {
    let (mut numbers, mut labels) = (Vec::new(), Vec::new());
    for sample in samples {
        let fail =
            |expected, found: String| Err(sample.build_annotation_error(name, expected, found));
        match sample.covariates.get(name) {
            Some(Covariate::Number(number)) if labels.is_empty() => numbers.push(*number),
            Some(Covariate::Level(label)) if numbers.is_empty() => labels.push(label),
            Some(Covariate::Number(number)) => {
                return fail("a factor level, as other samples have", number.to_string());
            }
            Some(Covariate::Level(label)) => {
                return fail("a number, as other samples have", format!("{label:?}"));
            }
            None => return fail("a value of this covariate", "none".to_owned()),
        }
    }
    if numbers.iter().any(|number| *number != numbers[0]) {
        return Ok(vec![numbers]);
    }
    let factor_levels: BTreeSet<&String> = labels.iter().copied().collect();
    let build_indicator = |factor_level| {
        labels
            .iter()
            .map(|label| f64::from(*label == factor_level))
            .collect()
    };
    Ok(factor_levels
        .into_iter()
        .skip(1)
        .map(build_indicator)
        .collect())
}

/// Rejects a covariate that is a linear function of the time. It is not collinear with the
/// cosine and sine, so the rank test accepts it, but it would absorb most of every rhythm.
fn check_not_linear_in_time(
    samples: &[Sample],
    name: &str,
    columns: &[Vec<f64>],
) -> Result<(), Error> {
    let [column] = columns else { return Ok(()) };
    let (times, values): (Vec<f64>, Vec<f64>) = samples
        .iter()
        .zip(column)
        .filter_map(|(sample, value)| Some((sample.time?, *value)))
        .unzip();
    let is_constant = find_collinear_column([&values]).is_some();
    if !is_constant && find_collinear_column([&times, &values]) == Some(1) {
        return Err(Error::Confounded {
            term: name.to_owned(),
            others: "\"time\"".to_owned(),
        });
    }
    Ok(())
}
