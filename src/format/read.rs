//! Tells a file's format from its first line, and reads it.

use std::{fs::File, io::Read, path::Path, str::FromStr};

use super::{
    Format, ReadError, ReadErrorKind, Warning, error::ReadResult, json, label::Label, life,
    macrocell, mcell, plaintext, rle, text::Text,
};
use crate::{pattern::Pattern, rule::Rule};

/// A pattern that has been read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// The pattern. Its cells may lie outside its grid: see [`Pattern::check_grid`].
    pub pattern: Pattern,
    /// The format that it was in.
    pub format: Format,
    /// What its reader should be told.
    pub warnings: Vec<Warning>,
}

/// Reads a pattern in any format from a stream or from bytes. It needs no buffering.
///
/// # Errors
/// The stream fails, or its content is refused.
pub fn read(from: impl Read) -> Result<Loaded, ReadError> {
    ReadOptions::new().read(from)
}

/// Reads a pattern file in any format.
///
/// ```no_run
/// let gun = sparselife::format::load("gun.rle")?.pattern;
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
///
/// # Errors
/// The file cannot be read, or its content is refused.
pub fn load(path: impl AsRef<Path>) -> Result<Loaded, ReadError> {
    ReadOptions::new().load(path)
}

/// Reads a later pattern of a file, or one under another rule.
///
/// ```
/// use sparselife::format::ReadOptions;
///
/// let two = "x = 1, y = 1\no!\nx = 3, y = 1\n3o!\n";
/// let second = ReadOptions::new().index(2).read(two.as_bytes())?.pattern;
/// assert_eq!(second.population(), 3u32.into());
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    pub(super) index: Option<usize>,
    rule: Option<Rule>,
}

impl ReadOptions {
    /// The first pattern, under its own rule.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this one of an RLE file's patterns, counting from 1.
    #[must_use]
    pub fn index(mut self, index: usize) -> Self {
        self.index = Some(index);
        self
    }

    /// Replaces the file's rule, which may then be an unknown one. The cells stay where they are.
    #[must_use]
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rule = Some(rule);
        self
    }

    /// As [`read`], with these options.
    ///
    /// # Errors
    /// The stream fails, its content is refused, or it has no pattern of that index.
    pub fn read(&self, mut from: impl Read) -> Result<Loaded, ReadError> {
        self.read_stream(&mut from)
    }

    /// As [`load`], with these options.
    ///
    /// # Errors
    /// The file cannot be read, its content is refused, or it has no pattern of that index.
    pub fn load(&self, path: impl AsRef<Path>) -> Result<Loaded, ReadError> {
        let read = || self.read(File::open(&path)?);
        read().map_err(|error| error.with_path(path.as_ref()))
    }

    fn read_stream(&self, from: &mut dyn Read) -> ReadResult<Loaded> {
        let text = &mut Text::new(from)?;
        if text.skip_space()?.is_none() {
            return Err(ReadError::new(ReadErrorKind::Empty, "the file is empty"));
        }
        let mut loaded = match (detect(&text.glance()?), self.index) {
            (_, Some(0)) => {
                let message = "patterns are counted from 1";
                Err(ReadError::new(ReadErrorKind::NoSuchPattern, message))
            }
            (Format::Rle, _) => rle::read(text, self),
            (_, Some(index @ 2..)) => Err(no_such_pattern(index, 1)),
            (Format::Plaintext, _) => plaintext::read(text, self.label()),
            (Format::Life105, _) => life::read_105(text, self.label()),
            (Format::Life106, _) => life::read_106(text, self.label()),
            (Format::Macrocell, _) => macrocell::read(text, self.label()),
            (Format::MCell, _) => mcell::read(text, self.label()),
            (Format::Json, _) => json::read(text, self.label()),
        }?;
        if let Some(rule) = &self.rule {
            loaded.pattern = loaded.pattern.with_rule(rule.clone());
        }
        Ok(loaded)
    }

    pub(super) fn label(&self) -> Label {
        Label::new(self.rule.is_some())
    }
}

/// RLE has no mark of its own, so its reader is the one to find that a file is no pattern.
fn detect(first_line: &[u8]) -> Format {
    const MARKS: [(&[u8], Format); 6] = [
        (b"[M2]", Format::Macrocell),
        (b"#Life 1.05", Format::Life105),
        (b"#Life 1.06", Format::Life106),
        (b"#MCell", Format::MCell),
        (b"{", Format::Json),
        (b"!", Format::Plaintext),
    ];
    match MARKS.iter().find(|(mark, _)| first_line.starts_with(mark)) {
        Some(&(_, format)) => format,
        None if plaintext::is_row(first_line) => Format::Plaintext,
        None => Format::Rle,
    }
}

pub(super) fn unrecognised() -> ReadError {
    ReadError::new(
        ReadErrorKind::Unrecognised,
        "not a recognised pattern format\n  The formats are RLE, plaintext, Life 1.05, Life 1.06, macrocell, MCell and JSON.",
    )
}

pub(super) fn no_such_pattern(index: usize, count: usize) -> ReadError {
    let message = format!("there is no pattern {index}: the file holds only {count}");
    ReadError::new(ReadErrorKind::NoSuchPattern, message)
}

/// Reads any of the text formats.
///
/// ```
/// let glider: sparselife::Pattern = "bo$2bo$3o!".parse()?;
/// assert_eq!(glider.to_string(), "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
impl FromStr for Pattern {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        Ok(read(text.as_bytes())?.pattern)
    }
}
