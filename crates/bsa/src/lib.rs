#![doc = include_str!("../README.md")]

mod analysis;
mod basis;
mod data;
mod default;
mod error;
mod likelihood;
mod maxima;
mod model;
pub mod nested;
mod noise;
mod periodogram;
mod published;
mod results;
mod search;
mod selected_model;
mod settings;
pub mod simulate;
mod sliding_window;
mod status;

pub use circ_mcmc::{Interval, Monitor};
pub use data::series::Series;
pub use error::Error;
pub use model::{Integral, Model, Peak, Posterior, Sinusoid, SpectrumPoint};
pub use noise::model::Noise;
pub use periodogram::Scan;
pub use results::{
    BAYES_FACTOR_THRESHOLD, Component, Fit, ModelProbabilities, SecondaryMode, SeriesFit,
};
pub use settings::Bsa;
pub use sliding_window::{LocalFit, LocalPeriod};
pub use status::{SearchLimit, Status};

/// One SIMD vector, in which each lane holds a different frequency.
type Lanes = circ_dist::vector::Lanes<{ circ_dist::vector::LANES }>;
