//! Prediction of the molecular time of new samples from a trained [`Clock`].
//!
//! A clock stores, for each tissue, the posterior mean of the clock-gene model's two-harmonic
//! curves and the predictive covariance of the residuals.

mod clock;
mod constants;
mod predict;
#[cfg(feature = "serde")]
mod serialise;
mod train;
mod transform_choice;

pub use clock::Clock;
pub use predict::{PredictedTime, Prediction};
pub(crate) use train::train_clock;
