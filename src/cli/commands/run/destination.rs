//! `-o`: one file for the result, or one for each sample.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, anyhow};
use sparselife::{
    BigUint, Pattern,
    format::{self, Format, WriteError},
};

use super::files::OtherFiles;
use crate::cli::{
    exit,
    input::InputArgs,
    output::{FormatName, Output, OutputArgs, SavedArgs},
};

const PLACEHOLDER: &str = "{generation}";

#[derive(Debug)]
pub struct Destination {
    path: PathBuf,
    format: Option<FormatName>,
    edits: SavedArgs,
    is_stdout: bool,
    others: OtherFiles,
    /// What a format loses is said once, not for every frame.
    quiet: bool,
    /// The last generation saved.
    saved: Option<BigUint>,
}

impl Destination {
    /// Checks that the output can be written, before any work is done.
    pub fn prepare(
        args: &OutputArgs,
        others: OtherFiles,
        quiet: bool,
    ) -> anyhow::Result<Option<Self>> {
        let Some(path) = &args.output else {
            return Ok(None);
        };
        let mut destination = Self {
            path: path.clone(),
            format: args.format,
            edits: args.saved.clone(),
            is_stdout: false,
            others,
            quiet,
            saved: None,
        };
        // Most frames that would land on another file can be foreseen. The rest are refused in turn.
        for generation in destination.others.numbers().iter().chain([&"0".into()]) {
            let generation = generation.parse().unwrap_or_default();
            destination
                .others
                .check("-o", &destination.path_for(&generation))?;
        }
        // A placeholder in a directory's name would leave a directory behind for the trial.
        let mut directories = path.ancestors().skip(1);
        let fixed = directories.find(|path| !path.to_string_lossy().contains(PLACEHOLDER));
        destination.is_stdout = match (fixed, path.file_name()) {
            (Some(directory), Some(name)) if destination.takes_frames() => {
                make_directory(directory)?;
                Output::new(&directory.join(name), args.format)?.is_stdout()
            }
            _ => args.prepare()?.is_some_and(|output| output.is_stdout()),
        };
        Ok(Some(destination))
    }

    /// How to read a pattern that the result, or the frame of a number in its path, may replace.
    pub fn input(&self, input: &InputArgs) -> InputArgs {
        let source = sparselife::sys::resolved(&input.pattern);
        let source = source.to_string_lossy();
        let numbers = source.split(|c: char| !c.is_ascii_digit());
        let frames = numbers.filter_map(|digits| Some(self.path_for(&digits.parse().ok()?)));
        frames.fold(input.saved_to(&self.path), |input, frame| {
            input.saved_to(&frame)
        })
    }

    pub fn takes_frames(&self) -> bool {
        self.path.to_string_lossy().contains(PLACEHOLDER)
    }

    pub fn is_stdout(&self) -> bool {
        self.is_stdout
    }

    pub fn save(&mut self, pattern: &Pattern) -> anyhow::Result<()> {
        let generation = pattern.generation();
        if self.saved.as_ref() == Some(generation) {
            return Ok(());
        }
        let path = self.path_for(generation);
        self.others.check("-o", &path)?;
        if let Some(directory) = path.parent().filter(|_| self.takes_frames()) {
            make_directory(directory)?;
        }
        let kept = self.edits.apply_to(pattern.clone(), self.quiet);
        Output::new(&path, self.format)?.write(&kept, self.quiet)?;
        // Generation 0 often has nothing to lose.
        self.quiet |= *generation != BigUint::ZERO;
        self.saved = Some(generation.clone());
        Ok(())
    }

    /// Saves the result. If that fails, the error says where it was put instead.
    pub fn save_or_rescue(&mut self, pattern: &Pattern) -> anyhow::Result<()> {
        let error = match self.save(pattern) {
            Err(error) if !exit::is_closed_pipe(&error) => error,
            saved => return saved,
        };
        let path = self.path_for(pattern.generation());
        let is_format_at_fault = matches!(error.downcast_ref(), Some(WriteError::Pattern(_)));
        let beside = path
            .parent()
            .filter(|_| is_format_at_fault && !self.is_stdout);
        let directories = beside
            .map(Path::to_owned)
            .into_iter()
            .chain([std::env::temp_dir()]);
        let mut rescues = directories.filter_map(|directory| rescue(pattern, &directory).ok());
        Err(match rescues.next() {
            Some(rescued) => anyhow!(
                "{error:#}\n  The result is in {} instead.",
                rescued.display()
            ),
            None => error,
        })
    }

    fn path_for(&self, generation: &BigUint) -> PathBuf {
        match self.path.to_str() {
            Some(template) => template
                .replace(PLACEHOLDER, &generation.to_string())
                .into(),
            None => self.path.clone(),
        }
    }
}

fn make_directory(path: &Path) -> anyhow::Result<()> {
    fs::create_dir_all(path)
        .with_context(|| format!("cannot make the directory {}", path.display()))
}

/// Saves the pattern under a new name, in the format that holds the most.
fn rescue(pattern: &Pattern, directory: &Path) -> anyhow::Result<PathBuf> {
    let mut name = tempfile::Builder::new();
    let file = name
        .prefix("rescued-")
        .suffix(".mc")
        .tempfile_in(directory)?;
    format::save_as(pattern, Format::Macrocell, file.path())?;
    Ok(file.keep()?.1)
}
