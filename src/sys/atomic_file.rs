//! Files that are replaced whole or not at all.

use std::{
    fs::{File, OpenOptions},
    io::{self, BufWriter, Write},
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
/// a pipe, `/dev/null` or `/dev/stdout`, is written directly.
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
            file.sync_all()?;
            drop(file);
            temporary.rename(&target)?;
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

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
