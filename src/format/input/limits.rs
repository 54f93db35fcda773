//! How large a file may be. Readers refuse more, so that no input can exhaust memory, and writers
//! refuse more, so that whatever is written can be read.

use std::io::{self, BufWriter, Write};

use crate::base::error::{Error, Result};

/// The text of a file, after decompression.
pub(crate) const MAX_FILE_BYTES: u64 = 1 << 30;

/// One line, except of RLE data, which is never held whole.
pub(crate) const MAX_LINE_BYTES: usize = 64 << 20;

/// The name, author and comments together.
pub(crate) const MAX_COMMENT_BYTES: usize = 8 << 20;

/// The digits of a position or a generation: parsing takes quadratic time.
pub(crate) const MAX_DIGITS: usize = 100_000;

pub(crate) fn file_too_long() -> Error {
    Error::too_large(format!(
        "the file's text passes the limit of {} GiB",
        MAX_FILE_BYTES >> 30
    ))
}

pub(crate) fn line_too_long() -> Error {
    Error::too_large(format!(
        "a line passes the limit of {} MiB",
        MAX_LINE_BYTES >> 20
    ))
}

pub(crate) fn too_many_digits() -> Error {
    Error::too_large(format!(
        "a position or generation has more than {MAX_DIGITS} digits"
    ))
}

/// Adds up the size of a pattern's comments.
#[derive(Debug, Default)]
pub(crate) struct CommentBytes(usize);

impl CommentBytes {
    pub fn add(&mut self, comment: &str) -> Result<()> {
        // Even an empty comment takes a `String`.
        self.0 += comment.len() + 24;
        if self.0 > MAX_COMMENT_BYTES {
            return Err(too_many_comments());
        }
        Ok(())
    }
}

pub(crate) fn too_many_comments() -> Error {
    Error::too_large(format!(
        "its comments pass the limit of {} MiB",
        MAX_COMMENT_BYTES >> 20
    ))
}

/// What every writer writes to: one type, so that each is compiled once.
pub(crate) type Sink<'a> = BufWriter<Limited<'a>>;

/// Fails rather than pass the limit on a file.
pub(crate) struct Limited<'a> {
    to: &'a mut dyn Write,
    written: u64,
}

impl<'a> Limited<'a> {
    pub fn new(to: &'a mut dyn Write) -> Self {
        Self { to, written: 0 }
    }

    pub fn written(&self) -> u64 {
        self.written
    }
}

impl Write for Limited<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.written + bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other(file_too_long()));
        }
        let count = self.to.write(bytes)?;
        self.written += count as u64;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}
