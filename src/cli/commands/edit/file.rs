//! The file that `edit` was started on, which is the only one that it saves to.

use std::{
    io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result};
use sparselife::{
    Pattern,
    format::{self, AtomicFile, Detail, Format, Warning},
};

use crate::cli::input::Input;

pub struct OwnFile {
    path: PathBuf,
    format: Format,
    /// As it was when it was last read or saved.
    stamp: Stamp,
    /// What a save would destroy, other than an earlier form of this pattern.
    danger: Option<String>,
}

/// A file's length and time of change, if it exists.
type Stamp = Option<(u64, Option<SystemTime>)>;

fn stamp(path: &Path) -> Stamp {
    (path.metadata().ok()).map(|file| (file.len(), file.modified().ok()))
}

impl OwnFile {
    /// `None` for a file of a kind that is only read, such as a zip.
    pub fn new(path: &Path, input: &Input, is_new: bool) -> Result<Option<Self>> {
        if is_new {
            AtomicFile::check(path).with_context(|| format!("cannot write {}", path.display()))?;
        }
        let is_zip = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("zip"));
        let format = match (Format::from_path(path), input.format) {
            (Some(Format::Life106), Some(Format::Life105)) => Format::Life105,
            (Some(named), _) => named,
            (None, Some(Format::DbLife | Format::Matrix) | None) => return Ok(None),
            (None, Some(_)) if is_zip => return Ok(None),
            (None, Some(read)) => read,
        };
        let others = input.has_others.then(|| "it has other patterns".into());
        let omitted = others.or(input.omissions.first().map(ToString::to_string));
        Ok(Some(Self {
            path: path.to_owned(),
            format,
            stamp: stamp(path),
            danger: omitted.map(|it| format!("holds more than the editor does: {it}")),
        }))
    }

    pub fn name(&self) -> String {
        let name = self.path.file_name().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    pub fn note_other_pattern(&mut self) {
        let danger = "holds another pattern than the one that you opened since";
        self.danger = self.stamp.map(|_| danger.into());
    }

    /// Why the user should be asked before `pattern` is saved.
    pub fn question(&self, pattern: &Pattern) -> Option<String> {
        let reason = match stamp(&self.path) {
            Some(now) if Some(now) != self.stamp => {
                Some("has changed on disk since it was last read or saved".into())
            }
            Some(_) => self.danger.clone(),
            None => None,
        };
        let loss = || {
            // These formats hold everything, and a trial might take long.
            let is_whole = matches!(self.format, Format::Rle | Format::Macrocell | Format::Json);
            let trial = (!is_whole).then(|| format::write(pattern, self.format, io::sink()))?;
            let loss = trial.ok()?.into_iter().find(is_loss)?;
            Some(format!("would lack something: {loss}"))
        };
        Some(format!("{} {}.", self.name(), reason.or_else(loss)?))
    }

    /// Returns what the format could not hold.
    pub fn save(&mut self, pattern: &Pattern) -> Result<Vec<String>> {
        let warnings = format::save_as(pattern, self.format, &self.path)
            .with_context(|| format!("cannot save {}", self.path.display()))?;
        (self.stamp, self.danger) = (stamp(&self.path), None);
        Ok(warnings.iter().map(ToString::to_string).collect())
    }
}

/// Whether a file lacks more of its pattern than the position.
pub fn is_loss(warning: &Warning) -> bool {
    match warning {
        Warning::Lost { details, .. } => *details != [Detail::Position],
        Warning::BeyondGolly { .. } | Warning::CommentsEscaped => false,
        _ => true,
    }
}
