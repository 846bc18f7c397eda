//! Upper limits on the size of an input. A reader returns an error as soon as it
//! detects that a limit is exceeded.

use std::io;

/// Bytes of text in a matrix or series file, after decompression.
pub const TEXT_BYTES: u64 = 16 << 30;

/// Bytes in a sample sheet, a list, another small table or a JSON file.
pub const SMALL_FILE_BYTES: u64 = 256 << 20;

/// Bytes in all the archive entries of a workbook, after decompression.
pub const WORKBOOK_BYTES: u64 = 2 << 30;

/// Ratio of decompressed size to compressed size, not counting the first
/// [`FREE_EXPANSION_BYTES`]. Numeric tables have ratios of 3 to 20.
pub const EXPANSION: u64 = 200;

/// Decompressed bytes that are allowed whatever the compressed size.
pub const FREE_EXPANSION_BYTES: u64 = 32 << 20;

/// Bytes in one row.
pub const ROW_BYTES: usize = 64 << 20;

/// Cells in one row.
pub const COLUMNS: usize = 2_000_000;

/// Genes, samples or series in one file.
pub const NAMES: usize = 5_000_000;

/// Numeric values in one matrix or series file.
pub const NUMBERS: usize = 1_000_000_000;

pub(crate) fn build_size_error(max_bytes: u64) -> io::Error {
    let message = format!(
        "the content exceeds the limit of {} MiB for this file",
        max_bytes >> 20
    );
    io::Error::new(io::ErrorKind::FileTooLarge, message)
}
