//! The input series, and their dimensionless times and values.

pub(crate) mod series;
pub(crate) mod standardise;
pub(crate) mod time_axis;
