//! The output directory: all-or-nothing writes that replace only the results of an earlier run.

mod directory;
mod locks;
mod manifest;
mod staging;

pub(crate) use directory::OutputDirectory;
pub(crate) use manifest::PROGRAM_NAME;
pub(crate) use staging::remove_staging_and_exit;
