//! Posterior summaries, from stored draws or computed online in constant memory.

pub(crate) mod draws;
pub(crate) mod interval;
pub(crate) mod online;
pub(crate) mod quantile_sketch;
