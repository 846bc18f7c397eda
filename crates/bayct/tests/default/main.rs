//! The default model and its clock, on simulations with known parameters.

mod all_genes;
mod clock_genes;
mod covariates;
mod false_discovery_rate;
mod fixtures;
mod prediction;
mod properties;
mod repeated_measures;
#[cfg(feature = "serde")]
mod serialisation;
mod tissues;
