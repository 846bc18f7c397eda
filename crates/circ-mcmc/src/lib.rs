#![doc = include_str!("../README.md")]

mod diagnostics;
mod error;
pub mod gibbs;
pub mod jump;
pub mod kernel;
pub mod linalg;
pub mod metropolis;
pub mod optimise;
pub mod parallel;
mod rng;
mod run;
mod sample_statistics;
pub mod slice;
mod summary;
#[cfg(feature = "testing")]
pub mod testing;

pub use diagnostics::convergence::Convergence;
pub use diagnostics::parameter::Diagnostics;
pub use error::{Cancelled, Error};
pub use rng::{DEFAULT_SEED, Stream, derive_seed, stream};
pub use run::progress::{Monitor, Progress, Stage};
pub use run::runner::Runner;
pub use run::schedule::Schedule;
pub use summary::draws::{Column, Draws, Parameter};
pub use summary::interval::Interval;
pub use summary::online::{Running, RunningAngle};
pub use summary::quantile_sketch::histogram::{CircularHistogram, LinearHistogram};
