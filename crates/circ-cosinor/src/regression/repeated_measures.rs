//! The treatment of several samples from one subject.

use super::design::Design;
use super::least_squares::LeastSquares;
use crate::Subjects;

/// Subject intercepts discard the between-subject variation of the time regressors. They are
/// used if the total sum of squares of those regressors is less than this multiple of the
/// within-subject sum of squares (empirical).
const MAX_TOTAL_TO_WITHIN_RATIO: f64 = 3.0;

/// How a regression accounts for the correlation between samples from one subject.
///
/// [`choose`](Self::choose) it once for a data set, and use the result in every model of
/// those samples.
///
/// ```
/// use circ_cosinor::regression::RepeatedMeasures;
/// use circ_cosinor::{Sample, Subjects};
///
/// let subjects = Subjects::new(&["a", "a", "b", "b"].map(|name| Sample::new("", 0.0).subject(name)));
/// let (dawn, dusk) = (Some([1.0, 0.0]), Some([-1.0, 0.0]));
/// let longitudinal = RepeatedMeasures::choose(&subjects, &[dawn, dusk, dawn, dusk]);
/// assert_eq!(longitudinal, RepeatedMeasures::SubjectIntercepts);
/// let replicates = RepeatedMeasures::choose(&subjects, &[dawn, dawn, dusk, dusk]);
/// assert_eq!(replicates, RepeatedMeasures::SubjectMeans);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RepeatedMeasures {
    /// Each subject has one sample, and the regression is ordinary least squares.
    Independent,
    /// Subjects are sampled around the cycle. Each has a fixed intercept, and the rhythm
    /// is estimated within subjects.
    SubjectIntercepts,
    /// A subject's samples are replicates at similar times. They are averaged, and the
    /// regression has one observation for each subject.
    SubjectMeans,
}

impl RepeatedMeasures {
    /// Chooses the treatment from the cosine and sine of each sample's phase, which is `None`
    /// for a sample without a time.
    ///
    /// If some subject has several samples, the result is `SubjectIntercepts` when more than a
    /// third of the sum of squares of `cos_sin` is within subjects, and `SubjectMeans` otherwise.
    ///
    /// # Panics
    ///
    /// If the length of `cos_sin` differs from the number of samples.
    pub fn choose(subjects: &Subjects, cos_sin: &[Option<[f64; 2]>]) -> Self {
        assert_eq!(
            cos_sin.len(),
            subjects.subject_indices().len(),
            "cos_sin: expected one entry for each sample"
        );
        if !subjects.has_repeats() {
            return Self::Independent;
        }
        let columns = build_time_columns(cos_sin);
        let sum_squares_within = |blocks: &Subjects| {
            columns
                .iter()
                .flat_map(|column| blocks.centre(column))
                .filter(|value| !value.is_nan())
                .map(|value| value * value)
                .sum::<f64>()
        };
        let total = sum_squares_within(&Subjects::pooled(cos_sin.len()));
        if MAX_TOTAL_TO_WITHIN_RATIO * sum_squares_within(subjects) > total {
            Self::SubjectIntercepts
        } else {
            Self::SubjectMeans
        }
    }

    /// Converts a design with a row for each sample to one with a row for each observation
    /// of the regression: a subject for `SubjectMeans`, and a sample otherwise.
    #[must_use]
    pub fn reduce_design(self, design: &Design, subjects: &Subjects) -> Design {
        match self {
            Self::SubjectMeans => design.subject_means(subjects),
            Self::Independent | Self::SubjectIntercepts => design.clone(),
        }
    }

    /// Converts a value for each sample to a value for each observation of the regression.
    /// Subject means skip NaN, and are written to `buffer`.
    pub fn reduce_values<'a>(
        self,
        values: &'a [f64],
        subjects: &Subjects,
        buffer: &'a mut Vec<f64>,
    ) -> &'a [f64] {
        match self {
            Self::SubjectMeans => {
                buffer.clear();
                buffer.extend(subjects.means(values));
                buffer
            }
            Self::Independent | Self::SubjectIntercepts => values,
        }
    }

    /// Prepares least squares for a [reduced](Self::reduce_design) design, with an intercept
    /// for each subject in the case of `SubjectIntercepts`.
    pub fn build_least_squares(self, design: &Design, subjects: &Subjects) -> LeastSquares {
        match self {
            Self::SubjectIntercepts => LeastSquares::within_subjects(design, subjects),
            Self::Independent | Self::SubjectMeans => LeastSquares::new(design),
        }
    }

    /// The cosine and sine columns, with a value for each observation of the regression.
    /// An observation without a time gets zeros, and must be excluded from each fit.
    pub fn reduce_time_columns(
        self,
        cos_sin: &[Option<[f64; 2]>],
        subjects: &Subjects,
    ) -> [Vec<f64>; 2] {
        build_time_columns(cos_sin).map(|column| {
            self.reduce_values(&column, subjects, &mut Vec::new())
                .iter()
                .map(|&value| if value.is_nan() { 0.0 } else { value })
                .collect()
        })
    }
}

/// The cosine and sine columns, with NaN for a sample without a time.
fn build_time_columns(cos_sin: &[Option<[f64; 2]>]) -> [Vec<f64>; 2] {
    [0, 1].map(|axis| {
        cos_sin
            .iter()
            .map(|pair| pair.map_or(f64::NAN, |pair| pair[axis]))
            .collect()
    })
}
