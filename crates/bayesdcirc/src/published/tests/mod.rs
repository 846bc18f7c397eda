//! Tests that need the sampler's internal state.

mod geweke;
