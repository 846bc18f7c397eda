//! Advisory file locks, which the operating system releases when their process dies.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

const COMMIT_LOCK_FILE: &str = ".circ-lock";

/// Creates or opens `path`, and waits for its lock. On a file system without locks, such as some
/// network mounts, the file is returned unlocked.
pub(super) fn open_locked(path: &Path) -> io::Result<File> {
    let file = File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(path)?;
    file.lock().ok();
    Ok(file)
}

/// Whether `path` is a lock file that no living process holds.
pub(super) fn is_abandoned(path: &Path) -> bool {
    File::options()
        .write(true)
        .open(path)
        .is_ok_and(|file| file.try_lock().is_ok())
}

/// The exclusive right to change the results in a directory.
pub(super) struct CommitLock {
    path: PathBuf,
    _handle: Handle,
}

impl CommitLock {
    pub(super) fn acquire(directory: &Path) -> io::Result<Self> {
        let path = directory.join(COMMIT_LOCK_FILE);
        // The previous holder deletes the file before it unlocks it, so each repeat of this loop
        // follows the commit of another run.
        loop {
            let handle = Handle::from_file(open_locked(&path)?)?;
            match Handle::from_path(&path) {
                Ok(current) if current == handle => {
                    return Ok(Self {
                        path,
                        _handle: handle,
                    });
                }
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
    }
}

impl Drop for CommitLock {
    fn drop(&mut self) {
        fs::remove_file(&self.path).ok();
    }
}
