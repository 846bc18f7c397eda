//! The observations of a block of genes, the samples' phases, and the sufficient statistics
//! that combine them.

mod cosinor_statistics;
mod quantised_matrix;

mod sample_phases;

pub(super) use cosinor_statistics::CosinorStatistics;
pub(super) use quantised_matrix::{PhaseCoefficients, QuantisedMatrix};

pub(super) use sample_phases::SamplePhases;
