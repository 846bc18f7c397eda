//! The error type of this crate.

/// The reason why data, a design or a setting cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A collection that must not be empty is empty.
    #[error("expected at least one {0}, found none")]
    Empty(&'static str),
    /// The number of values differs from the number of genes times the number of samples.
    #[error("expected {genes} genes × {samples} samples of values, found {values} values")]
    Shape {
        /// The number of gene names.
        genes: usize,
        /// The number of sample names.
        samples: usize,
        /// The number of values.
        values: usize,
    },
    /// An expression value is infinite, or so large that its square could overflow.
    #[error(
        "gene {gene:?}, sample {sample:?}: expected an absolute value of at most 1e100 or a missing value, found {value:e}"
    )]
    Value {
        /// The gene name.
        gene: String,
        /// The sample name.
        sample: String,
        /// The expression value.
        value: f64,
    },
    /// All counts of a sample are zero or missing.
    #[error(
        "sample {0:?} has no counts: expected a positive library size, found 0; remove the sample"
    )]
    EmptyLibrary(String),
    /// Many samples were transformed differently from the others.
    #[error(
        "expected all samples on one scale, but some, such as {smaller:?}, appear to be a logarithm or a fraction of others, such as {larger:?}; process all samples in the same way"
    )]
    MixedScales {
        /// A sample of the set with the smaller values.
        smaller: String,
        /// A sample of the other set.
        larger: String,
    },
    /// A sample to be exempted from quality control is not in the study.
    #[error("samples to keep: expected the name of a sample of the study, found {0:?}")]
    UnknownSample(String),
    /// A gene or sample name occurs more than once.
    #[error("{kind} {name:?} appears more than once in {context}; expected unique names")]
    Repeated {
        /// `gene` or `sample`.
        kind: &'static str,
        /// The duplicated name.
        name: String,
        /// The table that contains the duplicate.
        context: &'static str,
    },
    /// An expression matrix has samples that are not in the sample sheet.
    #[error(
        "sample {first:?} is in the expression matrix but not in the sample sheet ({count} unmatched samples); samples are matched by name, and the first name in the sheet is {example:?}"
    )]
    Unmatched {
        /// The first unmatched sample.
        first: String,
        /// The number of unmatched samples.
        count: usize,
        /// A sample name from the sheet, for comparison.
        example: String,
    },
    /// A sample lacks a value that the analysis needs, or has an invalid value.
    #[error("sample {sample:?}, column {column:?}: expected {expected}, found {found}")]
    Annotation {
        /// The sample name.
        sample: String,
        /// The column name.
        column: String,
        /// A description of the valid values.
        expected: &'static str,
        /// The sample's value.
        found: String,
    },
    /// A numeric setting is out of range.
    #[error(transparent)]
    Parameter(#[from] circ_dist::ParameterError),
    /// Too few distinct times of day were sampled.
    #[error(
        "{context}: expected at least three distinct times of day to fit a rhythm, found {found} (times are taken modulo the period, {period})"
    )]
    TooFewTimes {
        /// The tissue or group.
        context: String,
        /// The number of distinct times of day.
        found: usize,
        /// The period.
        period: f64,
    },
    /// The model has no residual degrees of freedom.
    #[error("expected at least {} samples to estimate {coefficients} coefficients and the residual variance, found {samples}", coefficients + 1)]
    TooFewSamples {
        /// The number of samples in the design.
        samples: usize,
        /// The number of coefficients, including the intercept.
        coefficients: usize,
    },
    /// A term of the design is collinear with other terms.
    #[error(
        "column {term:?} is confounded with {others}: their effects are not separately identifiable, so remove one of them"
    )]
    Confounded {
        /// The collinear term.
        term: String,
        /// The quoted names of the terms that it is collinear with.
        others: String,
    },
}
