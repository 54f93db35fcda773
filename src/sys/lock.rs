//! Keeping two processes from one file.

use std::{
    ffi::OsString,
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
};

use same_file::Handle;

use super::{paths::resolved, temporary::Temporary};

/// A file name has at most 255 bytes.
const LONGEST_STEM: usize = 240;

/// The sole right to a path, until this is dropped or the process ends in any way.
///
/// An [`AtomicFile`](super::AtomicFile) is a new file at each write, so the lock is held on
/// `.NAME.lock` beside it.
#[derive(Debug)]
pub struct FileLock {
    /// Dropped first: the name must go while the lock is still held.
    _name: Temporary,
    _file: File,
}

impl FileLock {
    /// Locks the file that `path` leads to, which need not exist.
    ///
    /// # Errors
    /// [`io::ErrorKind::WouldBlock`] if another process has it, or the directory cannot be written.
    pub fn acquire(path: &Path) -> io::Result<Self> {
        let path = lock_path(&resolved(path));
        let (_file, _name) = Temporary::new(|| {
            loop {
                let file = File::options()
                    .read(true)
                    .append(true)
                    .create(true)
                    .open(&path)?;
                // Some cluster file systems have no locks, and a run there is still worth having.
                if let Err(TryLockError::WouldBlock) = file.try_lock() {
                    return Err(io::Error::new(
                        io::ErrorKind::WouldBlock,
                        "another run is using it",
                    ));
                }
                // The last holder may have removed the file after it was opened here.
                match Handle::from_path(&path) {
                    Ok(named) if named == Handle::from_file(file.try_clone()?)? => {
                        return Ok((file, path));
                    }
                    Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                    _ => {}
                }
            }
        })?;
        Ok(Self { _name, _file })
    }
}

fn lock_path(file: &Path) -> PathBuf {
    let stem = file.file_name().unwrap_or_default();
    let mut name = OsString::from(".");
    if stem.len() <= LONGEST_STEM {
        name.push(stem);
    } else {
        let mut crc = flate2::Crc::new();
        crc.update(stem.as_encoded_bytes());
        name.push(format!("{:08x}", crc.sum()));
    }
    name.push(".lock");
    file.with_file_name(name)
}
