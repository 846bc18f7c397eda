//! The checksums in `run.json`, by which a run recognises the unmodified files of an earlier one.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// The manifest, which every run writes and which lists the run's files.
pub(super) const MANIFEST_FILE: &str = "run.json";
/// The value of `program` that identifies a manifest as ours.
pub(crate) const PROGRAM_NAME: &str = "circ";
/// The key of the map from file names to checksums. The entry of the manifest itself is that of
/// its compact serialisation without this entry.
const CHECKSUMS_KEY: &str = "sha256";

/// A writer that computes the checksum of what passes through it.
pub(super) struct ChecksumWriter<W> {
    writer: W,
    hasher: Sha256,
}

impl<W: Write> ChecksumWriter<W> {
    /// Passes a writer to `write_content`, and returns the checksum of what that wrote.
    pub(super) fn compute(
        writer: W,
        write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<String> {
        let mut writer = Self {
            writer,
            hasher: Sha256::new(),
        };
        write_content(&mut writer)?;
        Ok(format_checksum(writer.hasher))
    }
}

impl<W: Write> Write for ChecksumWriter<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let byte_count = self.writer.write(bytes)?;
        self.hasher.update(&bytes[..byte_count]);
        Ok(byte_count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

fn format_checksum(hasher: Sha256) -> String {
    hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

fn compute_manifest_checksum(manifest: &Value) -> String {
    format_checksum(Sha256::new_with_prefix(manifest.to_string()))
}

/// Adds the names and `checksums` of the run's other files to `manifest`, and then its own.
pub(super) fn seal_manifest(manifest: &mut Value, checksums: &[(String, String)]) {
    let names = checksums.iter().map(|(name, _)| name.as_str());
    manifest["files"] = json!(Vec::from_iter(names.chain([MANIFEST_FILE])));
    manifest[CHECKSUMS_KEY] = json!(BTreeMap::from_iter(checksums.iter().cloned()));
    manifest[CHECKSUMS_KEY][MANIFEST_FILE] = json!(compute_manifest_checksum(manifest));
}

/// The manifest that is in an output directory.
pub(super) struct PreviousRun {
    /// `Null` if there is no manifest of ours.
    manifest: Value,
}

impl PreviousRun {
    pub(super) fn read(directory: &Path) -> Self {
        let path = directory.join(MANIFEST_FILE);
        let manifest: Option<Value> = path
            .is_file()
            .then(|| circ_io::read_json(path).ok())
            .flatten();
        Self {
            manifest: manifest
                .filter(|manifest| manifest["program"] == PROGRAM_NAME)
                .unwrap_or_default(),
        }
    }

    pub(super) fn get_command(&self) -> Option<&str> {
        self.manifest["command"].as_str()
    }

    pub(super) fn has_checksum(&self, file_name: &str) -> bool {
        self.manifest[CHECKSUMS_KEY][file_name].is_string()
    }

    /// Whether the regular file `file_name` in `directory` has the content that this run wrote.
    pub(super) fn has_written(&self, directory: &Path, file_name: &str) -> bool {
        let path = directory.join(file_name);
        if !self.has_checksum(file_name)
            || !path
                .symlink_metadata()
                .is_ok_and(|metadata| metadata.is_file())
        {
            return false;
        }
        let checksum = if file_name == MANIFEST_FILE {
            let mut unsealed = self.manifest.clone();
            unsealed[CHECKSUMS_KEY]
                .as_object_mut()
                .map(|checksums| checksums.remove(MANIFEST_FILE));
            Some(compute_manifest_checksum(&unsealed))
        } else {
            ChecksumWriter::compute(io::sink(), |writer| {
                io::copy(&mut File::open(&path)?, writer).map(|_| ())
            })
            .ok()
        };
        checksum.is_some_and(|checksum| self.manifest[CHECKSUMS_KEY][file_name] == checksum)
    }
}
