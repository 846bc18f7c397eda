//! Integration tests. Each variant of a file must give the same result as the canonical
//! file, or an error that names the cause.

mod encodings;
#[cfg(feature = "genes")]
mod genes;
#[cfg(feature = "genes")]
mod round_trips;
mod series;
mod series_layouts;
#[cfg(feature = "genes")]
mod study_layouts;
mod tables;
#[cfg(feature = "xlsx")]
mod workbook;
