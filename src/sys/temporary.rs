//! Files that must not outlive the process.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

/// A signal ends the whole process and runs no destructor, so the command needs them in one list.
#[cfg(feature = "cli")]
static EXISTING: std::sync::Mutex<Vec<PathBuf>> = std::sync::Mutex::new(Vec::new());

/// A file that is removed when this is dropped, unless it has been renamed.
#[derive(Debug)]
pub(super) struct Temporary(Option<PathBuf>);

impl Temporary {
    /// Takes charge of the file that `create` makes.
    pub fn new(create: impl FnOnce() -> io::Result<(File, PathBuf)>) -> io::Result<(File, Self)> {
        with_list(|list| {
            let (file, path) = create()?;
            list.push(path.clone());
            Ok((file, Self(Some(path))))
        })
    }

    /// Leaves it to `dispose` to rename or remove the file. A signal waits until that is done.
    pub fn dispose_with(mut self, dispose: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        self.release(dispose)
    }

    fn release(&mut self, dispose: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
        with_list(|list| {
            if let Some(path) = &self.0 {
                dispose(path)?;
                list.retain(|listed| listed != path);
                self.0 = None;
            }
            Ok(())
        })
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let _ = self.release(|path| fs::remove_file(path));
    }
}

fn with_list<T>(change: impl FnOnce(&mut Vec<PathBuf>) -> T) -> T {
    #[cfg(feature = "cli")]
    let mut list = EXISTING
        .lock()
        .unwrap_or_else(|poisoned| poisoned.into_inner());
    #[cfg(not(feature = "cli"))]
    let mut list = Vec::new();
    // The exit for lack of memory needs this lock.
    super::memory::unwatched(|| change(&mut list))
}

/// Removes every unfinished file and lock file, and lets no other appear until `exit` returns.
#[cfg(feature = "cli")]
pub fn remove_temporary_files<T>(exit: impl FnOnce() -> T) -> T {
    with_list(|list| {
        for path in list.drain(..) {
            let _ = fs::remove_file(path);
        }
        exit()
    })
}
