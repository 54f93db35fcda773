//! How large a file may be. Readers refuse more, so that no input can exhaust memory, and writers
//! refuse more, so that whatever is written can be read.

use crate::error::{Error, Result};

/// The text of a file, after decompression.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 30;

/// One line, except of RLE data, which is never held whole.
pub(super) const MAX_LINE_BYTES: usize = 64 << 20;

/// The name, author and comments together.
const MAX_COMMENT_BYTES: usize = 8 << 20;

/// The digits of a position or a generation: parsing takes quadratic time.
pub(super) const MAX_DIGITS: usize = 100_000;

pub(super) fn file_too_long() -> Error {
    Error::too_large(format!(
        "the file's text passes the limit of {} GiB",
        MAX_FILE_BYTES >> 30
    ))
}

pub(super) fn line_too_long() -> Error {
    Error::too_large(format!(
        "a line passes the limit of {} MiB",
        MAX_LINE_BYTES >> 20
    ))
}

pub(super) fn too_many_digits() -> Error {
    Error::too_large(format!(
        "a position or generation has more than {MAX_DIGITS} digits"
    ))
}

/// Adds up the size of a pattern's comments.
#[derive(Debug, Default)]
pub(super) struct CommentBytes(usize);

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

pub(super) fn too_many_comments() -> Error {
    Error::too_large(format!(
        "its comments pass the limit of {} MiB",
        MAX_COMMENT_BYTES >> 20
    ))
}
