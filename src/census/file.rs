//! A census on disk, and the checkpoint that a search resumes from.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use super::{merge::CensusError, report::Census, search::Search};
use crate::{
    format::decode,
    sys::{AtomicFile, FileLock},
};

/// Far more than any census, and little enough to hold.
const MAX_BYTES: u64 = 1 << 30;
const HINT: &str = "A census is what `sparselife census` writes with --json or --checkpoint.";

impl Census {
    /// Reads a census's JSON, which may be gzipped.
    ///
    /// # Errors
    /// The stream fails, or with [`io::ErrorKind::InvalidData`], it holds no whole census.
    pub fn read(from: impl Read) -> io::Result<Self> {
        let mut bytes = Vec::new();
        decode(from)?.take(MAX_BYTES).read_to_end(&mut bytes)?;
        serde_json::from_str(&String::from_utf8_lossy(&bytes)).map_err(|error| {
            let message = match error.line() {
                _ if bytes.trim_ascii().is_empty() => format!("the file is empty\n  {HINT}"),
                line if error.is_eof() => format!("the census is cut off at line {line}"),
                0 => error.to_string(),
                _ => format!("this is not a census: {error}\n  {HINT}"),
            };
            io::Error::new(io::ErrorKind::InvalidData, message)
        })
    }

    /// Reads a census from a file.
    ///
    /// # Errors
    /// As for [`read`](Self::read).
    pub fn load(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::read(File::open(path)?)
    }

    /// Replaces a file with this census's JSON.
    ///
    /// # Errors
    /// The file cannot be written. It is then left as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> io::Result<()> {
        let mut file = AtomicFile::create(path)?;
        writeln!(file, "{}", serde_json::to_string(self)?)?;
        file.commit()
    }
}

/// The file that one search is saved in as it goes. No other process can use it until this is dropped.
#[derive(Debug)]
pub struct Checkpoint {
    path: PathBuf,
    every: Duration,
    _lock: FileLock,
}

impl Checkpoint {
    /// Takes a file, which need not exist, to be written that often.
    ///
    /// # Errors
    /// It cannot be written, or another run has it.
    pub fn lock(path: impl Into<PathBuf>, every: Duration) -> io::Result<Self> {
        let path = path.into();
        AtomicFile::check(&path)?;
        let _lock = FileLock::acquire(&path)?;
        Ok(Self { path, every, _lock })
    }

    /// The search, set to carry on from the file if there is one.
    ///
    /// # Errors
    /// As for [`Census::load`].
    pub fn resume(&self, search: Search) -> io::Result<Search> {
        Ok(match self.path.exists() {
            true => search.resuming(Census::load(&self.path)?),
            false => search,
        })
    }

    /// As [`Search::observe`], and saves the census on the way and at the end. If a write fails on the
    /// way, the observer is shown the error and the search goes on. The result of the last write is
    /// returned beside the census, so that the work is not lost.
    ///
    /// # Errors
    /// As for [`Search::run`].
    pub fn observe(
        &self,
        search: &Search,
        interval: Duration,
        mut observer: impl FnMut(&Census, Option<io::Error>),
    ) -> Result<(Census, io::Result<()>), CensusError> {
        let mut saved = Instant::now();
        let census = search.observe(interval.min(self.every), |census| {
            let mut failure = None;
            if saved.elapsed() >= self.every {
                failure = census.save(&self.path).err();
                saved = Instant::now();
            }
            observer(census, failure);
        })?;
        let written = census.save(&self.path);
        Ok((census, written))
    }
}
