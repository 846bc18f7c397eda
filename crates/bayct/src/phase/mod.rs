//! Representations of a sample's phase and of its likelihood, used by both presets.

mod fourier_series;
mod phase_grid;
mod sample_index;

pub(crate) use fourier_series::{CosSin, FourierSeries, compute_harmonic_basis, rotate_point};
pub(crate) use phase_grid::{
    GRID_COS_SIN, GRID_SIZE, GRID_SPACING, PhaseGrid, compute_grid_interval, compute_mean_cos_sin,
};
pub(crate) use sample_index::{SampleIndex, SampleRecord, SubjectRecord};
