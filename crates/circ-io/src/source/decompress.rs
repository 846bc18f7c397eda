//! File format detection by magic number, gzip decompression and text decoding.

use std::io::{self, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::input::Input;
use super::limits::{self, build_size_error};
use crate::error::Error;

const MAGIC_BYTES: u64 = 4;
const GZIP_MAGIC: &[u8] = b"\x1f\x8b";
const ZIP_MAGIC: &[u8] = b"PK\x03\x04";
/// The Compound File Binary format, used by `.xls` and by encrypted `.xlsx` workbooks.
const COMPOUND_FILE_MAGIC: &[u8] = b"\xd0\xcf\x11\xe0";

/// The decompressed content of a file.
pub(crate) enum Content {
    /// A stream of text, transcoded to UTF-8 if it had a UTF-16 byte-order mark.
    Text(Box<dyn Read>),
    /// A zip archive, whose entries may decompress to at most `max_bytes`.
    #[cfg_attr(not(feature = "xlsx"), expect(dead_code))]
    Workbook { bytes: Vec<u8>, max_bytes: u64 },
}

/// Opens a file. Reading more than `max_bytes` of decompressed content is an error.
pub(crate) fn open_content(input: &Input, max_bytes: u64) -> Result<Content, Error> {
    decompress_input(input, max_bytes).map_err(|cause| Error::from_io(input.name(), cause))
}

fn decompress_input(input: &Input, mut max_bytes: u64) -> io::Result<Content> {
    let (stream, stored_size) = input.open_stream()?;
    if let Some(size) = stored_size {
        if size > max_bytes {
            return Err(build_size_error(max_bytes));
        }
        max_bytes = max_bytes.min(limits::FREE_EXPANSION_BYTES + size * limits::EXPANSION);
    }
    let (mut magic, mut stream) = peek_prefix(stream, MAGIC_BYTES)?;
    if magic.starts_with(GZIP_MAGIC) {
        (magic, stream) = peek_prefix(Box::new(MultiGzDecoder::new(stream)), MAGIC_BYTES)?;
    }
    if magic.starts_with(ZIP_MAGIC) {
        let max_bytes = max_bytes.min(limits::WORKBOOK_BYTES);
        let mut bytes = Vec::new();
        LimitedReader::new(stream, max_bytes).read_to_end(&mut bytes)?;
        return Ok(Content::Workbook { bytes, max_bytes });
    }
    if magic.starts_with(COMPOUND_FILE_MAGIC) {
        return Err(io::Error::other(
            "legacy .xls and password-protected workbooks are not supported; \
             save the file as .xlsx without a password, or as CSV",
        ));
    }
    let text = DecodeReaderBytesBuilder::new()
        .utf8_passthru(true)
        .strip_bom(true)
        .build(LimitedReader::new(stream, max_bytes));
    Ok(Content::Text(Box::new(text)))
}

/// Returns the first `byte_count` bytes, and a stream that still starts with them.
/// It does not seek, because the stream may be a pipe.
pub(crate) fn peek_prefix(
    mut stream: Box<dyn Read>,
    byte_count: u64,
) -> io::Result<(Vec<u8>, Box<dyn Read>)> {
    let mut prefix = Vec::new();
    stream.by_ref().take(byte_count).read_to_end(&mut prefix)?;
    Ok((prefix.clone(), Box::new(Cursor::new(prefix).chain(stream))))
}

/// A reader that fails beyond `max_bytes`. `Read::take` would truncate the table silently.
struct LimitedReader {
    stream: Box<dyn Read>,
    bytes_read: u64,
    max_bytes: u64,
}

impl LimitedReader {
    fn new(stream: Box<dyn Read>, max_bytes: u64) -> Self {
        Self {
            stream,
            bytes_read: 0,
            max_bytes,
        }
    }
}

impl Read for LimitedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let byte_count = self.stream.read(buffer)?;
        self.bytes_read += byte_count as u64;
        if self.bytes_read > self.max_bytes {
            return Err(build_size_error(self.max_bytes));
        }
        Ok(byte_count)
    }
}
