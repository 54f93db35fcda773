//! Tells a file's format from its first line, and reads it.

use std::{fs::File, io::Read, path::Path, str::FromStr};

use super::{
    Format, Loaded, ReadError, ReadErrorKind, ReadOptions, error::ReadResult, json, life,
    macrocell, mcell, plaintext, rle, text::Text,
};
use crate::pattern::Pattern;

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

impl ReadOptions {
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
        let mut loaded = match (detect(&text.peek_line()?), self.index) {
            (_, Some(0)) => {
                let message = "patterns are counted from 1";
                Err(ReadError::new(ReadErrorKind::NoSuchPattern, message))
            }
            (Format::Rle, _) => rle::read(text, self),
            (_, Some(index @ 2..)) => Err(ReadError::no_such_pattern(index, 1)),
            (Format::Plaintext, _) => plaintext::read(text, self.metadata()),
            (Format::Life105, _) => life::read_105(text, self.metadata()),
            (Format::Life106, _) => life::read_106(text, self.metadata()),
            (Format::Macrocell, _) => macrocell::read(text, self.metadata()),
            (Format::MCell, _) => mcell::read(text, self.metadata()),
            (Format::Json, _) => json::read(text, self.metadata()),
        }?;
        if let Some(rule) = &self.rule {
            loaded.pattern = loaded.pattern.with_rule(rule.clone());
        }
        Ok(loaded)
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
