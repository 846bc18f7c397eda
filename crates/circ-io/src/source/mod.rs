//! Input sources: opening, decompressing and decoding a file within size limits.

pub(crate) mod decompress;
pub(crate) mod input;
pub mod limits;
#[cfg(feature = "xlsx")]
pub(crate) mod workbook;
