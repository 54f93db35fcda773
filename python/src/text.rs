//! Patterns to and from files and text.

use std::{
    ffi::OsString,
    io::Write,
    path::{Path, PathBuf},
};

use pyo3::prelude::*;
use sparselife::{
    Resolved,
    format::{self, AtomicFile, Format, ReadError, ReadOptions},
};

use crate::{
    convert::{SetIf, named},
    error::{Failure, Result, warn},
    numbers::Count,
    pattern::Pattern,
    rule::{self, Rule},
    task::detached,
};

/// The rule in place of the file's, the pattern's index, rule folders, and whether to keep states.
type Reading<'py> = (Option<RuleArgument<'py>>, Option<Count>, Vec<PathBuf>, bool);

#[derive(FromPyObject)]
pub enum RuleArgument<'py> {
    Found(Bound<'py, Rule>),
    Text(String),
}

fn read_with(
    py: Python<'_>,
    reading: Reading<'_>,
    read: impl FnOnce(&ReadOptions) -> std::result::Result<Resolved, ReadError> + Send,
) -> Result<Pattern> {
    let (rule, index, folders, keep_states) = reading;
    let finder = rule::finder(folders, keep_states);
    let options = ReadOptions::new().rules(finder.clone());
    let options = options.set_if(index.map(Count::into_usize), ReadOptions::index);
    let options = match rule {
        Some(RuleArgument::Found(rule)) => options.rule(rule.get().0.clone()),
        Some(RuleArgument::Text(text)) => options.rule_named(&text, &finder)?,
        None => options,
    };
    let found = detached(py, || Ok(read(&options)?))?;
    warn(py, &found.warnings)?;
    Ok(Pattern(found.pattern))
}

#[pyfunction]
pub fn resolve(py: Python<'_>, source: OsString, reading: Reading<'_>) -> Result<Pattern> {
    read_with(py, reading, |options| sparselife::resolve(source, options))
}

#[pyfunction]
pub fn load(py: Python<'_>, path: PathBuf, reading: Reading<'_>) -> Result<Pattern> {
    read_with(py, reading, |options| options.load(path).map(Into::into))
}

#[pyfunction]
pub fn read(py: Python<'_>, content: &[u8], reading: Reading<'_>) -> Result<Pattern> {
    read_with(py, reading, |options| options.read(content).map(Into::into))
}

#[pyfunction]
pub fn save(py: Python<'_>, pattern: &Pattern, path: PathBuf, format: Option<&str>) -> Result<()> {
    let format: Option<Format> = format.map(|name| named("format", name)).transpose()?;
    let warnings = detached(py, || {
        let saved = match format {
            Some(format) => format::save_as(&pattern.0, format, &path),
            None => format::save(&pattern.0, &path),
        };
        saved.map_err(|error| Failure::of_writing(error, &path))
    })?;
    Ok(warn(py, &warnings)?)
}

/// With no format, it is RLE or else macrocell.
#[pyfunction]
pub fn write(
    py: Python<'_>,
    pattern: &Pattern,
    format: Option<&str>,
    is_quiet: bool,
) -> Result<String> {
    let Some(format) = format.map(|name| named("format", name)).transpose()? else {
        return detached(py, || Ok(pattern.0.to_string()));
    };
    let mut text = Vec::new();
    let warnings = detached(py, || Ok(format::write(&pattern.0, format, &mut text)?))?;
    if !is_quiet {
        warn(py, &warnings)?;
    }
    String::from_utf8(text).map_err(Failure::new)
}

#[pyfunction]
pub fn builtin_names() -> Vec<&'static str> {
    sparselife::Pattern::builtin_names().collect()
}

/// Replaces a file, whole or not at all.
pub fn replace_file(path: &Path, content: &[u8]) -> Result<()> {
    let written = AtomicFile::create(path).and_then(|mut file| {
        file.write_all(content)?;
        file.commit()
    });
    written.map_err(|error| Failure::of_file(error, path))
}
