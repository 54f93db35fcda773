//! Opens a file or a stream, and unwraps its text.

use std::{
    fs::File,
    io::{self, BufReader, Cursor, Read, Seek},
    path::Path,
    str::FromStr,
};

use super::{
    Loaded, ReadError, ReadErrorKind, ReadOptions, dispatch,
    error::ReadResult,
    input::{
        archive, encoding,
        gzip::{self, Expansion},
        limits::{self, MAX_FILE_BYTES},
        text::Text,
    },
};
use crate::{base::error::Error, pattern::Pattern};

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
        let path = path.as_ref();
        let mut options = self.clone().rules(self.rules.clone().beside(path));
        options.file = std::path::absolute(path).ok();
        options.read_file(path).map_err(|error| error.in_file(path))
    }

    fn read_file(&self, path: &Path) -> ReadResult<Loaded> {
        let mut file = File::open(path)?;
        if file.metadata()?.is_file() {
            let start = file.stream_position()?;
            let is_zip = archive::is_zip(&gzip::first_bytes(Box::new(&file))?.0);
            file.seek(io::SeekFrom::Start(start))?;
            if is_zip {
                return self.read_with(&mut || archive::read(&mut BufReader::new(&file), self));
            }
        }
        self.read_stream(&mut file)
    }

    fn read_stream(&self, from: &mut dyn Read) -> ReadResult<Loaded> {
        self.read_with(&mut || {
            let bytes = gzip::decompressed(Box::new(&mut *from), Expansion::Limited)?;
            match gzip::first_bytes(bytes)? {
                (start, bytes) if archive::is_zip(&start) => {
                    archive::read(&mut self.whole(bytes)?, self)
                }
                (_, bytes) => dispatch::read(Text::new(encoding::transcoded(bytes), 1), self),
            }
        })
    }

    fn read_with(&self, read: &mut dyn FnMut() -> ReadResult<Loaded>) -> ReadResult<Loaded> {
        if self.index == Some(0) {
            let message = "patterns are counted from 1";
            return Err(ReadError::new(ReadErrorKind::NoSuchPattern, message));
        }
        read()
    }

    /// A zip lists its members at its end, so one that comes from a pipe must be held.
    fn whole(&self, stream: Box<dyn Read + '_>) -> ReadResult<Cursor<Vec<u8>>> {
        let most = MAX_FILE_BYTES.min(self.memory.map_or(u64::MAX, |bytes| bytes as u64 / 2));
        let mut bytes = Vec::new();
        match (
            stream.take(most).read_to_end(&mut bytes)? as u64,
            self.memory,
        ) {
            (MAX_FILE_BYTES, _) => Err(limits::file_too_long().into()),
            (length, Some(limit)) if length == most => Err(Error::OutOfMemory { limit }.into()),
            _ => Ok(Cursor::new(bytes)),
        }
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
