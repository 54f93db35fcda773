//! Keeping the files of a run from overwriting one another, by whatever paths they are named.

use std::path::{Path, PathBuf};

use sparselife::sys;

use super::Args;
use crate::cli::exit::Usage;

/// The files that `-o` must leave alone, each with the flag that names it.
#[derive(Debug)]
pub struct OtherFiles(Vec<(&'static str, PathBuf)>);

impl OtherFiles {
    /// Refuses any two that are one file.
    pub fn of(args: &Args) -> Result<Self, Usage> {
        if args.checkpoint.as_deref() == Some(Path::new("-")) {
            return Err(Usage(
                "--checkpoint needs a file that can be read back".into(),
            ));
        }
        let pattern = Some(args.input.pattern.clone()).filter(|path| path.is_file());
        let mut files = Self(Vec::new());
        for (flag, path) in [
            ("--checkpoint", &args.checkpoint),
            ("--series", &args.series),
            ("--plot", &args.plot),
            ("the pattern", &pattern),
        ] {
            if let Some(path) = path {
                files.check(flag, path)?;
                files.0.push((flag, path.clone()));
            }
        }
        // A plain run may save over its pattern, but one that is to be resumed needs it again.
        if args.checkpoint.is_none() && pattern.is_some() {
            files.0.pop();
        }
        Ok(files)
    }

    /// Refuses `path` if it leads to one of these.
    pub fn check(&self, flag: &str, path: &Path) -> Result<(), Usage> {
        let is_same = |other| sys::is_same_file(file_for(path), file_for(other));
        match self.0.iter().find(|(_, other)| is_same(other)) {
            Some((first, other)) => Err(Usage(format!(
                "{flag} and {first} cannot both be {}",
                other.display()
            ))),
            None => Ok(()),
        }
    }

    /// Each number that is spelled in one of their paths.
    pub fn numbers(&self) -> Vec<String> {
        let paths = self
            .0
            .iter()
            .flat_map(|(_, path)| [path.clone(), sys::resolved(path)]);
        let text: String = paths.map(|path| format!("{} ", path.display())).collect();
        let numbers = text.split(|letter: char| !letter.is_ascii_digit());
        numbers
            .filter(|number| !number.is_empty())
            .map(String::from)
            .collect()
    }
}

/// Standard output may have been redirected to a file.
fn file_for(path: &Path) -> &Path {
    let stdout = Path::new("/dev/stdout");
    if path == Path::new("-") && stdout.is_file() {
        stdout
    } else {
        path
    }
}
