//! Files that are replaced whole or not at all.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{
    paths::{directory, replaceable},
    temporary::Temporary,
};

/// A buffered file that takes the place of its path only when it is [committed](Self::commit).
///
/// Until then, and if it is dropped or the machine fails, the path keeps what it had. A symbolic
/// link is followed, and an existing file's permissions are kept. What cannot be replaced, such as
/// a pipe, `/dev/null` or `/dev/stdout`, is written directly. A file that can be written but not
/// replaced, such as one that is mounted into a container, gets a copy of the finished new version.
///
/// ```no_run
/// use std::io::Write;
///
/// let mut file = sparselife::format::AtomicFile::create("report.csv")?;
/// writeln!(file, "generation,population")?;
/// file.commit()?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct AtomicFile {
    file: BufWriter<File>,
    /// The temporary file and the path that it will take.
    rename: Option<(Temporary, PathBuf)>,
}

impl AtomicFile {
    /// Starts a new version of the file at `path`.
    ///
    /// # Errors
    /// The path is a directory, or it or its directory cannot be written.
    pub fn create(path: impl AsRef<Path>) -> io::Result<Self> {
        match replaceable(path.as_ref())? {
            Some(target) => Self::beside(target),
            None => Ok(Self {
                file: BufWriter::new(OpenOptions::new().append(true).open(path)?),
                rename: None,
            }),
        }
    }

    /// Checks that `path` could be written, and leaves it as it is.
    ///
    /// # Errors
    /// As for [`create`](Self::create).
    pub fn check(path: impl AsRef<Path>) -> io::Result<()> {
        // Opening a pipe would wait for its reader, and closing it would end the reader's input.
        replaceable(path.as_ref())?.map_or(Ok(()), |target| Self::beside(target).map(drop))
    }

    /// Puts the new version in place, and waits until it is on the disk.
    ///
    /// # Errors
    /// Writing or renaming fails, and the path keeps what it had.
    pub fn commit(self) -> io::Result<()> {
        let file = self.file.into_inner()?;
        if let Some((temporary, target)) = self.rename {
            sync(&file)?;
            drop(file);
            temporary.dispose_with(|path| match fs::rename(path, &target) {
                Err(error) if forbids_replacing(&error) && target.is_file() => {
                    copy_over(path, &target)?;
                    fs::remove_file(path)
                }
                renamed => renamed,
            })?;
            // This makes the rename durable, on the systems that can sync a directory.
            let _ = File::open(directory(&target)).and_then(|directory| directory.sync_all());
        }
        Ok(())
    }

    fn beside(target: PathBuf) -> io::Result<Self> {
        // A rename would also replace a file that has been protected from writing.
        let permissions = match OpenOptions::new().write(true).open(&target) {
            Ok(existing) => Some(existing.metadata()?.permissions()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let (file, temporary) = Temporary::new(|| {
            let file = tempfile::Builder::new()
                .prefix(".sparselife-")
                .suffix(".tmp")
                .make_in(directory(&target), |path| File::create_new(path))?;
            Ok(file.keep()?)
        })?;
        if let Some(permissions) = permissions {
            file.set_permissions(permissions)?;
        }
        Ok(Self {
            file: BufWriter::new(file),
            rename: Some((temporary, target)),
        })
    }
}

/// Waits until a file is on the disk, as far as its file system can tell. Network shares may not.
pub fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if is_unsupported(&error) => {}
        synced => return synced,
    }
    // On macOS `sync_all` asks for more than `fsync`, which still reports a write that failed.
    #[cfg(unix)]
    if let Err(error) = rustix::fs::fsync(file).map_err(io::Error::from)
        && !is_unsupported(&error)
    {
        return Err(error);
    }
    Ok(())
}

fn is_unsupported(error: &io::Error) -> bool {
    #[cfg(unix)]
    let codes = {
        use rustix::io::Errno as E;
        [E::NOTSUP, E::OPNOTSUPP, E::NOSYS, E::INVAL, E::NOTTY].map(E::raw_os_error)
    };
    // ERROR_INVALID_FUNCTION and ERROR_NOT_SUPPORTED.
    #[cfg(not(unix))]
    let codes = [1, 50];
    (error.raw_os_error()).is_some_and(|code| codes.contains(&code))
}

/// The target is a mount point, or is another user's in a folder such as `/tmp`.
fn forbids_replacing(error: &io::Error) -> bool {
    use io::ErrorKind::{CrossesDevices, PermissionDenied, ResourceBusy};
    matches!(
        error.kind(),
        ResourceBusy | CrossesDevices | PermissionDenied
    )
}

/// Writes what lies past the old end first, so that a full disk leaves the old version whole.
fn copy_over(new: &Path, old: &Path) -> io::Result<()> {
    let (mut new, mut old) = (File::open(new)?, OpenOptions::new().write(true).open(old)?);
    let (new_length, old_length) = (new.metadata()?.len(), old.metadata()?.len());
    let mut copy = |start, length| {
        new.seek(SeekFrom::Start(start))?;
        old.seek(SeekFrom::Start(start))?;
        io::copy(&mut (&new).take(length), &mut old)?;
        sync(&old)
    };
    if let Err(error) = copy(old_length, u64::MAX) {
        return old.set_len(old_length).and(Err(error));
    }
    copy(0, old_length)?;
    old.set_len(new_length)?;
    sync(&old)
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
