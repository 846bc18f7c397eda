//! Running chains: run settings, the driver, progress reporting and cancellation.

pub(crate) mod progress;
pub(crate) mod runner;
pub(crate) mod schedule;
