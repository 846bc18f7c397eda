#![doc = include_str!("../README.md")]

mod clock_genes;
mod clock_model;
mod default;
mod error;
mod estimates;
mod fit;
mod phase;
mod prediction;
mod published;
mod published_priors;
mod results;
mod settings;
pub mod simulate;
mod study_index;
mod warning;

pub use circ_cosinor::{Expression, Sample, SampleSheet, Status, Study};
pub use circ_mcmc::{Convergence, Draws, Interval, Monitor};
pub use clock_genes::ClockGenes;
pub use error::Error;
pub use prediction::{Clock, PredictedTime, Prediction};
pub use published_priors::PublishedPriors;
pub use results::{CanonicalPhase, Fit, GeneResult, SampleTime};
pub use settings::{BayCt, TimeSource};
pub use warning::{Hint, Warning};
