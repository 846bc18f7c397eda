//! Per-gene linear regression with covariates, missing values and repeated measures.
//!
//! A [`Design`] holds the regressors, and [`LeastSquares`] fits it to each gene.
//! [`RepeatedMeasures`] selects the treatment of several samples from one subject, and
//! [`CosinorRegression`] combines the three to give each gene's [`Cosinor`].

mod collinearity;
mod cosinor;
mod cosinor_regression;
mod design;
mod least_squares;
mod repeated_measures;

pub use cosinor::Cosinor;
pub use cosinor_regression::{CosinorRegression, CosinorWorkspace};
pub use design::Design;
pub use least_squares::{LeastSquares, LinearFit};
pub use repeated_measures::RepeatedMeasures;
