//! Staging of a run's files, and their replacement of the previous results.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde_json::Value;

use super::locks::CommitLock;
use super::manifest::{ChecksumWriter, MANIFEST_FILE, PreviousRun, seal_manifest};
use super::staging::{Staging, defer_interrupts};

pub(crate) struct OutputDirectory {
    path: PathBuf,
    command_name: String,
    /// Every file that the command can write.
    file_names: Vec<String>,
    staging: Staging,
    /// The name and the checksum of each staged file.
    staged_files: Vec<(String, String)>,
}

impl OutputDirectory {
    /// Checks that `file_names` can be written to `path` without replacing an input or a file of
    /// the user's, and creates the staging directory. Call this before the analysis, to fail early.
    pub(crate) fn new(
        path: &Path,
        command_name: &str,
        file_names: &[&str],
        input_paths: &[&Path],
    ) -> Result<Self> {
        let directory = Self {
            path: path.to_owned(),
            command_name: command_name.to_owned(),
            file_names: ([MANIFEST_FILE].iter().chain(file_names))
                .map(|&name| name.to_owned())
                .collect(),
            staging: Staging::create(path)
                .with_context(|| format!("cannot write to {}", path.display()))?,
            staged_files: Vec::new(),
        };
        for file_path in directory.file_names.iter().map(|name| path.join(name)) {
            // Opening a named pipe to compare it would block.
            let is_same_file = |input: &&Path| {
                input.is_file() && same_file::is_same_file(input, &file_path).unwrap_or(false)
            };
            if file_path.is_file() && input_paths.iter().any(is_same_file) {
                bail!(
                    "{} is an input of this run, and the results would replace it; choose another --out",
                    file_path.display()
                );
            }
        }
        // Without the lock, the commit of another run can make this check fail.
        if directory.list_replaceable_files().is_err() {
            let _interrupt_guard = defer_interrupts();
            let _lock = CommitLock::acquire(path);
            directory.list_replaceable_files()?;
        }
        Ok(directory)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn list_staged_files(&self) -> Vec<&str> {
        self.staged_files
            .iter()
            .map(|(name, _)| name.as_str())
            .collect()
    }

    /// Creates `file_name` in the staging directory and passes it to `write_content`.
    pub(crate) fn stage_file(
        &mut self,
        file_name: &str,
        write_content: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<()> {
        let file = {
            let _interrupt_guard = defer_interrupts();
            File::create(self.staging.path.join(file_name))
        };
        let checksum = (file.and_then(|file| ChecksumWriter::compute(file, write_content)))
            .with_context(|| format!("cannot write {}", self.path.join(file_name).display()))?;
        self.staged_files.push((file_name.to_owned(), checksum));
        Ok(())
    }

    /// Stages `manifest`, and replaces the previous run's files with the staged files.
    pub(crate) fn commit_files(&mut self, mut manifest: Value) -> Result<()> {
        seal_manifest(&mut manifest, &self.staged_files);
        self.stage_file(MANIFEST_FILE, |file| circ_io::write_json(file, &manifest))?;
        let _interrupt_guard = defer_interrupts();
        let describe_failure = || format!("cannot move the results to {}", self.path.display());
        fs::create_dir_all(&self.path).with_context(describe_failure)?;
        let _lock = CommitLock::acquire(&self.path).with_context(describe_failure)?;
        // The directory may have changed during the analysis.
        let backups = (self.list_replaceable_files()?.into_iter()).map(|name| {
            (
                self.path.join(name),
                self.staging.path.join(format!("old-{name}")),
            )
        });
        let replacements = (self.list_staged_files().into_iter())
            .map(|name| (self.staging.path.join(name), self.path.join(name)));
        rename_all(&Vec::from_iter(backups.chain(replacements))).with_context(describe_failure)
    }

    /// Lists those of the command's files that exist. Fails unless an earlier run of the same
    /// command wrote the present content of each.
    fn list_replaceable_files(&self) -> Result<Vec<&String>> {
        let previous_run = PreviousRun::read(&self.path);
        if let Some(command_name) = previous_run
            .get_command()
            .filter(|name| *name != self.command_name)
        {
            bail!(
                "{} has the results of `circ {command_name}`, which this run would replace or mix with its own; \
                 choose another --out",
                self.path.display()
            );
        }
        let exists = |name: &&String| self.path.join(name).symlink_metadata().is_ok();
        let existing_files: Vec<&String> = self.file_names.iter().filter(exists).collect();
        if let Some(name) = existing_files
            .iter()
            .find(|name| !previous_run.has_written(&self.path, name))
        {
            let reason = if previous_run.has_checksum(name) {
                "has changed since an earlier run wrote it"
            } else {
                "is not from an earlier run that recorded its checksum"
            };
            bail!(
                "{} {reason}, and the results would replace it; move it or choose another --out",
                self.path.join(name).display()
            );
        }
        Ok(existing_files)
    }
}

/// Renames each source to its destination. If one rename fails, the completed ones are reverted.
fn rename_all(renames: &[(PathBuf, PathBuf)]) -> io::Result<()> {
    for (completed_count, (source, destination)) in renames.iter().enumerate() {
        if let Err(error) = fs::rename(source, destination) {
            for (source, destination) in renames[..completed_count].iter().rev() {
                fs::rename(destination, source)?;
            }
            return Err(error);
        }
    }
    Ok(())
}
