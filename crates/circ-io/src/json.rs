//! JSON serialisation of results such as a fitted clock.

use std::io::{self, Read, Write};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Error;
use crate::source::decompress::{Content, open_content};
use crate::source::input::Input;
use crate::source::limits;

/// Reads a JSON file, which may be compressed with gzip.
///
/// ```
/// # use circ_io::{Input, read_json};
/// let hours: Vec<f64> = read_json(Input::from_bytes("hours.json", "[0, 4.5]"))?;
/// assert_eq!(hours, [0.0, 4.5]);
/// # Ok::<(), circ_io::Error>(())
/// ```
///
/// # Errors
///
/// If the file cannot be read or cannot be deserialised as a `T`.
pub fn read_json<T: DeserializeOwned>(input: impl Into<Input>) -> Result<T, Error> {
    let input = input.into();
    let file = input.name();
    let Content::Text(mut text) = open_content(&input, limits::SMALL_FILE_BYTES)? else {
        return Err(Error::in_file(file, "expected JSON, found a zip archive"));
    };
    let mut bytes = Vec::new();
    text.read_to_end(&mut bytes)
        .map_err(|cause| Error::from_io(file, cause))?;
    serde_json::from_slice(&bytes)
        .map_err(|cause| Error::in_file(file, format!("invalid JSON content: {cause}")))
}

/// Writes indented JSON, in which floating-point numbers round-trip exactly.
///
/// # Errors
///
/// If the writer fails.
pub fn write_json(writer: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut writer = io::BufWriter::new(writer);
    serde_json::to_writer_pretty(&mut writer, value)?;
    writer.write_all(b"\n")?;
    writer.flush()
}
