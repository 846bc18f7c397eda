//! Code shared by the validation studies and the benchmarks: data sets, accuracy
//! metrics, timing, and Markdown output.

pub mod arguments;
pub mod data;
pub mod integrals;
pub mod markdown;
pub mod metrics;
pub mod moderated_f_test;
pub mod runner_overhead;
pub mod timing;
