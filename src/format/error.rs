//! Why a file could not be read or written.

use std::{
    fmt, io,
    path::{Path, PathBuf},
};

use super::{Format, printable};
use crate::{
    base::{error::Error, quote::quoted},
    rule::ParseRuleError,
};

/// A file that was refused. Its message gives the file, the line and the cause.
#[derive(Debug)]
pub struct ReadError {
    kind: ReadErrorKind,
    path: Option<PathBuf>,
    line: Option<u64>,
    message: String,
    is_in_rule: bool,
}

/// The kinds of [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ReadErrorKind {
    /// The file could not be opened or read.
    Io(io::ErrorKind),
    /// It is empty, or only white space.
    Empty,
    /// It is in none of the formats.
    Unrecognised,
    /// It ends too early.
    CutOff,
    /// It breaks its format's rules.
    Malformed,
    /// Its rule is unknown or invalid.
    Rule,
    /// It is past one of the documented size limits.
    TooLarge,
    /// It holds fewer patterns than the index asked for.
    NoSuchPattern,
    /// It can be read in more than one way, or is a zip of several patterns with no index given.
    Ambiguous,
    /// Its cells do not fit in the memory allowed.
    OutOfMemory,
}

pub(super) type ReadResult<T> = Result<T, ReadError>;

impl ReadError {
    /// What kind of fault it is.
    pub fn kind(&self) -> ReadErrorKind {
        self.kind
    }

    /// The line of the fault, from 1, if it has one.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// The file, if the pattern came from one.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The same error, with the name that its message should give the file.
    #[must_use]
    pub fn with_path(mut self, path: impl Into<PathBuf>) -> Self {
        self.path = Some(path.into());
        self
    }

    pub(crate) fn new(kind: ReadErrorKind, message: impl ToString) -> Self {
        Self {
            kind,
            path: None,
            line: None,
            message: message.to_string(),
            is_in_rule: false,
        }
    }

    pub(super) fn malformed(message: impl ToString) -> Self {
        Self::new(ReadErrorKind::Malformed, message)
    }

    /// Says that `expected` should stand where `found` does.
    pub(super) fn expected(expected: &str, found: &[u8]) -> Self {
        Self::malformed(format!("expected {expected}, found {}", quoted(found)))
    }

    /// Names the character that `text` starts with.
    pub(super) fn unexpected(text: &[u8], context: &str) -> Self {
        let start = String::from_utf8_lossy(&text[..text.len().min(4)]);
        let character = start.chars().next().unwrap_or_default();
        Self::malformed(format!("unexpected character {character:?} {context}"))
    }

    pub(super) fn unrecognised() -> Self {
        Self::new(
            ReadErrorKind::Unrecognised,
            "not a recognised pattern format\n  The formats are RLE, plaintext, grids, Life 1.05, Life 1.06, macrocell, MCell, dbLife and JSON.",
        )
    }

    pub(super) fn no_such_pattern(index: usize, count: usize) -> Self {
        let message = format!("there is no pattern {index}: the file holds only {count}");
        Self::new(ReadErrorKind::NoSuchPattern, message)
    }

    pub(super) fn cut_off(message: impl fmt::Display) -> Self {
        Self::new(
            ReadErrorKind::CutOff,
            format!("{message}\n  The file looks cut off; download or paste it again."),
        )
    }

    /// As [`with_path`](Self::with_path), unless the fault is in another file: the rule's.
    pub(super) fn in_file(mut self, path: &Path) -> Self {
        self.path.get_or_insert_with(|| path.into());
        self
    }

    /// The same error, for a member of an archive.
    pub(super) fn inside(mut self, member: &str) -> Self {
        if self.path.is_none() && !self.is_in_rule {
            self.message = format!("in {member}: {}", self.message);
        }
        self
    }

    /// The same error, for the text of a rule that came with the pattern.
    pub(super) fn in_rule(self, name: &str) -> Self {
        Self {
            is_in_rule: true,
            ..self.inside(&format!("the rule {}", quoted(name)))
        }
    }

    pub(super) fn at(mut self, line: u64) -> Self {
        if self.path.is_none() {
            self.line.get_or_insert(line);
        }
        self
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path.as_deref().map(Path::to_string_lossy);
        match (path.as_deref().map(printable), self.line) {
            (Some(path), Some(line)) => write!(f, "{path}:{line}: ")?,
            (Some(path), None) => write!(f, "{path}: ")?,
            (None, Some(line)) => write!(f, "line {line}: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for ReadError {}

impl From<io::Error> for ReadError {
    fn from(error: io::Error) -> Self {
        // The decoders are readers, so their findings travel inside I/O errors.
        error
            .downcast()
            .unwrap_or_else(|error| Self::new(ReadErrorKind::Io(error.kind()), error))
    }
}

impl From<ParseRuleError> for ReadError {
    fn from(error: ParseRuleError) -> Self {
        Self::new(ReadErrorKind::Rule, error)
    }
}

impl From<Error> for ReadError {
    fn from(error: Error) -> Self {
        match error {
            Error::OutOfMemory { .. } => Self::new(ReadErrorKind::OutOfMemory, error),
            _ => Self::new(ReadErrorKind::TooLarge, error),
        }
    }
}

/// Why a pattern could not be written. A file that was being replaced is left as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// The file or stream could not be written.
    #[error("cannot write the pattern")]
    Io(#[source] io::Error),
    /// The pattern is too large or too far out for the format.
    #[error(transparent)]
    Pattern(#[from] Error),
    /// The format is one that is only read.
    #[error("{0} files can be read, but not written")]
    ReadOnly(Format),
    /// The file's extension names no format.
    #[error("the file name does not end in .rle, .cells, .lif, .mc, .mcl or .json")]
    UnknownExtension,
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        error.downcast().map_or_else(Self::Io, Self::Pattern)
    }
}
