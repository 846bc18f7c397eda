//! The input of the gene models: expression matrices, sample annotations and the period.

mod expression;
mod period;
mod sample_sheet;
mod study;
mod subjects;
mod transform;

pub use expression::Expression;
pub use period::Period;
pub use sample_sheet::{Covariate, Sample, SampleSheet};
pub use study::{Study, Tissue};
pub use subjects::Subjects;
pub use transform::{Scale, Transform};
