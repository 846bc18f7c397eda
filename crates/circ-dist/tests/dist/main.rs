//! Integration tests of the public API.

mod accuracy;
mod empirical;
mod lanes;
mod log_space;
mod parameter;
mod pinned_draws;
mod properties;
mod sampling;
mod student_t;
