//! The steps before model fitting: quality control, scale detection, normalisation and design checks.

mod design_checks;
mod duplicates;
mod normalisation;
mod pipeline;
mod sample_quality;
mod scale_detection;
mod scale_outliers;
mod statistics;

pub use design_checks::DesignWarning;
pub use pipeline::{Preprocessing, TissuePreprocessing};
pub use sample_quality::{ExcludedSample, ExclusionReason};
