//! Integration tests of the public API.

mod diagnostics;
mod linalg;
mod optimise;
mod parallel;
mod rng;
mod runner;
mod steps;
