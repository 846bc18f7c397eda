//! Tests of the joint kernel on a small model with proper priors.

mod geweke;
mod model;
mod truncation;
