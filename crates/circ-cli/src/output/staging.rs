//! The hidden directory in which a run writes its files until they are complete.
//!
//! An error or an interrupt deletes it. That of a killed run is deleted by a later run, which
//! recognises it by its unlocked lock file.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use tempfile::TempDir;

use super::locks::{is_abandoned, open_locked};

const DIRECTORY_PREFIX: &str = ".circ-";
const LOCK_FILE: &str = "circ-staging.lock";

/// The lock file is closed before the directory is deleted.
pub(super) type StagingState = Option<(File, TempDir)>;

/// The staging directory of the current run. The interrupt handler takes this lock, so holding it
/// defers an interrupt.
static STAGING_STATE: Mutex<StagingState> = Mutex::new(None);

pub(super) fn defer_interrupts() -> MutexGuard<'static, StagingState> {
    STAGING_STATE.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Deletes the staging directory, calls `before_exit`, and exits with `status`.
pub(crate) fn remove_staging_and_exit(status: i32, before_exit: impl FnOnce()) -> ! {
    // The lock is held until exit, so that the main thread cannot stage another file.
    let mut state = defer_interrupts();
    state.take();
    before_exit();
    std::process::exit(status)
}

/// A handle that deletes the staging directory when it is dropped.
pub(super) struct Staging {
    pub(super) path: PathBuf,
}

impl Staging {
    /// Creates the directory in `output_path` or its nearest existing ancestor. Both are then on one
    /// file system, which `rename` requires.
    pub(super) fn create(output_path: &Path) -> io::Result<Self> {
        let absolute_path = std::path::absolute(output_path)?;
        let mut existing_ancestors = absolute_path
            .ancestors()
            .filter(|path| path.symlink_metadata().is_ok());
        let location = existing_ancestors.next().unwrap_or(&absolute_path);
        // A run that was killed before the output directory existed has staged in its parent.
        for directory in [location].into_iter().chain(existing_ancestors.next()) {
            remove_abandoned(directory);
        }
        let mut state = defer_interrupts();
        let directory = tempfile::Builder::new()
            .prefix(DIRECTORY_PREFIX)
            .tempdir_in(location)?;
        let path = directory.path().to_owned();
        // The lock file gets its name only once it is locked, so it never looks abandoned.
        let unnamed_lock_path = path.join("unlocked");
        let lock = open_locked(&unnamed_lock_path)?;
        fs::rename(unnamed_lock_path, path.join(LOCK_FILE))?;
        *state = Some((lock, directory));
        Ok(Self { path })
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        defer_interrupts().take();
    }
}

/// A directory that cannot be listed or deleted is left for its owner.
fn remove_abandoned(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_string_lossy()
            .starts_with(DIRECTORY_PREFIX)
            && entry.file_type().is_ok_and(|file_type| file_type.is_dir())
            && is_abandoned(&entry.path().join(LOCK_FILE))
        {
            fs::remove_dir_all(entry.path()).ok();
        }
    }
}
