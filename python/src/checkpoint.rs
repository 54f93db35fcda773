//! A universe's checkpoint, which is locked only while the universe runs.
//!
//! So a notebook can make the same universe again while the old one is still about. In return, each
//! run must check that nothing else has written the file since.

use std::{
    path::{self, Path},
    time::{Duration, SystemTime},
};

use sparselife::{
    Options, Pattern, Universe,
    format::{AtomicFile, FileLock},
    run::Checkpoint,
};

use crate::error::{CheckpointError, Failure, Result, shown};

pub struct CheckpointFile {
    checkpoint: Checkpoint,
    pub interval: Duration,
    /// The file's length and time when it was last read or written here.
    version: Option<(u64, SystemTime)>,
    /// Whether the command line keeps a series or a plot in step with it.
    has_series: bool,
}

fn version(path: &Path) -> Option<(u64, SystemTime)> {
    let file = path.metadata().ok()?;
    Some((file.len(), file.modified().ok()?))
}

impl CheckpointFile {
    /// The file of the run that begins with `start`, and the generation to go on from.
    pub fn open(
        path: &Path,
        interval: Duration,
        start: &Pattern,
        options: Options,
    ) -> Result<(Self, Pattern)> {
        let of_file = |error| Failure::of_file(error, path);
        AtomicFile::check(path).map_err(of_file)?;
        // The working directory may change between two runs.
        let checkpoint =
            Checkpoint::new(path::absolute(path).map_err(of_file)?, start).options(options);
        let version = version(path);
        let saved = checkpoint
            .load()
            .map_err(|error| Failure::of_checkpoint(error, path))?;
        let (latest, note) = saved.map_or_else(
            || (start.clone(), String::new()),
            |saved| (saved.pattern, saved.note),
        );
        let note: serde_json::Value = serde_json::from_str(&note).unwrap_or_default();
        let has_series = note.get("series").or(note.get("plot")).is_some();
        Ok((
            Self {
                checkpoint,
                interval,
                version,
                has_series,
            },
            latest,
        ))
    }

    /// The right to write it, unless that would lose another run's work.
    pub fn lock(&self) -> Result<FileLock> {
        let path = self.checkpoint.path();
        let lock = FileLock::acquire(path).map_err(|error| Failure::of_file(error, path))?;
        let cause = if version(path).is_some_and(|now| Some(now) != self.version) {
            "another run has written it since; make a new Universe to go on from there"
        } else if self.has_series {
            "the command line keeps a series or a plot with it; go on there, or start from Pattern(path)"
        } else {
            return Ok(lock);
        };
        Err(CheckpointError::new_err(format!("cannot write {}: {cause}", shown(path))).into())
    }

    pub fn save(&mut self, universe: &Universe) -> Result<()> {
        let path = self.checkpoint.path();
        let saved = self.checkpoint.save(&universe.snapshot(), "");
        saved.map_err(|error| Failure::of_writing(error, path))?;
        self.version = version(path);
        Ok(())
    }
}
