//! `--checkpoint`: taking up an earlier run, and leaving this one ready to be taken up.

use std::path::Path;

use anyhow::{Context, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use sparselife::{
    BigUint, Pattern,
    format::{AtomicFile, FileLock, Format},
    run::{Checkpoint, CheckpointError},
};

use super::{
    Args,
    series::{Series, SyncedPrefix},
};
use crate::cli::{
    exit::{self, Limit, Usage},
    plot::Curve,
};

/// What a checkpoint records of its command. Stored files hold it, so it can only gain fields.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct Note {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    until: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    every: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    series: Option<SyncedPrefix>,
    #[serde(skip_serializing_if = "Option::is_none")]
    plot: Option<String>,
}

/// Where an earlier run got to.
#[derive(Debug)]
pub struct Resumed {
    pub pattern: Pattern,
    pub series: Option<SyncedPrefix>,
    pub curve: Option<Curve>,
}

#[derive(Debug)]
pub struct Checkpointer {
    checkpoint: Checkpoint,
    note: Note,
    /// None for a device, such as `/dev/null`.
    _lock: Option<FileLock>,
    is_failing: bool,
}

impl Checkpointer {
    pub fn new(path: &Path, start: &Pattern, args: &Args) -> anyhow::Result<Self> {
        let name = path.display();
        if let Some(format) = Format::from_path(path)
            && !matches!(format, Format::Rle | Format::Macrocell)
        {
            bail!(Usage(format!(
                "a checkpoint cannot be {format}: end {name} in .mc or .rle"
            )));
        }
        AtomicFile::check(path).with_context(|| format!("cannot write the checkpoint {name}"))?;
        let is_device = path.metadata().is_ok_and(|found| !found.is_file());
        let lock = (!is_device).then(|| FileLock::acquire(path)).transpose();
        let lock = lock.with_context(|| format!("cannot lock the checkpoint {name}"))?;
        Ok(Self {
            checkpoint: Checkpoint::new(path, start).options(args.engine.options()),
            note: Note {
                until: args.until.iter().map(ToString::to_string).collect(),
                every: args.sampling().map(|every| every.to_string()),
                ..Note::default()
            },
            _lock: lock,
            is_failing: false,
        })
    }

    /// The earlier run, if it got past `origin` and `args` can continue it.
    pub fn resume(&self, origin: &BigUint, args: &Args) -> anyhow::Result<Option<Resumed>> {
        self.load(origin, args).map_err(|error| {
            let advice = match error.downcast_ref() {
                Some(CheckpointError::Io(_)) => "Try again once it can be read.",
                Some(CheckpointError::OutOfMemory) => "Give it more with --memory.",
                _ => "To start again, remove it or name another checkpoint.",
            };
            let path = self.checkpoint.path().display();
            let message =
                format!("cannot resume from {path}: {error:#}\n  It is left as it is. {advice}");
            match error.downcast_ref() {
                Some(CheckpointError::OutOfMemory) => Limit(message).into(),
                _ => anyhow!(message),
            }
        })
    }

    fn load(&self, origin: &BigUint, args: &Args) -> anyhow::Result<Option<Resumed>> {
        let saved = self.checkpoint.load()?;
        let Some(saved) = saved.filter(|saved| saved.pattern.generation() > origin) else {
            return Ok(None);
        };
        let generation = saved.pattern.generation();
        if let Some(target) = args.target(origin)?.filter(|target| target < generation) {
            bail!("it is at generation {generation}, past the {target} asked for");
        }
        // A program that uses the library may have left any note.
        let earlier: Note = serde_json::from_str(&saved.note).unwrap_or_default();
        let series = self.check_series(&earlier, args)?;
        if !args.quiet {
            let path = self.checkpoint.path().display();
            exit::note(format_args!(
                "resuming from {path} at generation {generation}"
            ));
        }
        for condition in &self.note.until {
            if !earlier.until.contains(condition) {
                exit::warn(format_args!(
                    "'{condition}' was not tested before generation {generation}"
                ));
            }
        }
        let curve = earlier.plot.as_deref().and_then(Curve::decode);
        let pattern = saved.pattern;
        Ok(Some(Resumed {
            pattern,
            series,
            curve,
        }))
    }

    /// Where the series file goes on from. Its earlier rows are never thrown away.
    fn check_series(&self, earlier: &Note, args: &Args) -> anyhow::Result<Option<SyncedPrefix>> {
        let file = args
            .series
            .as_deref()
            .filter(|&path| path != Path::new("-"));
        match (file, earlier.series) {
            (Some(_), Some(_)) => ensure!(
                earlier.every == self.note.every,
                "its series was written with --every {}",
                earlier.every.as_deref().unwrap_or_default()
            ),
            (Some(path), None) => {
                ensure!(
                    !path.metadata().is_ok_and(|file| file.len() > 0),
                    "it has no series, and {} would be overwritten",
                    path.display()
                );
                exit::warn("the checkpoint has no series, so this one starts after it");
            }
            (None, Some(_)) => exit::warn("without --series, the checkpoint's series ends here"),
            (None, None) => {}
        }
        Ok(file.and(earlier.series))
    }

    /// Writes the checkpoint, after the rows that it counts on. A failure is only a warning, and gives false.
    pub fn save(
        &mut self,
        pattern: &Pattern,
        series: Option<&mut Series>,
        curve: Option<&Curve>,
        is_last: bool,
    ) -> bool {
        self.note.plot = curve.and_then(Curve::encode);
        let saved = self.try_save(pattern, series);
        let path = self.checkpoint.path().display();
        match &saved {
            Err(error) if is_last || !self.is_failing => exit::warn(format_args!(
                "cannot write the checkpoint {path} at generation {}, so it keeps what it had: {error:#}",
                pattern.generation()
            )),
            Ok(()) if self.is_failing => exit::note(format_args!("{path} is being written again")),
            _ => {}
        }
        self.is_failing = saved.is_err();
        saved.is_ok()
    }

    fn try_save(&mut self, pattern: &Pattern, series: Option<&mut Series>) -> anyhow::Result<()> {
        self.note.series = series.map(Series::sync).transpose()?.flatten();
        let note = serde_json::to_string(&self.note)?;
        Ok(self.checkpoint.save(pattern, &note)?)
    }
}
