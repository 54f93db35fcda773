//! Bytes to text.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::gzip::{self, Expansion};

/// The text of a stream as every reader here sees it: gzip is undone, UTF-16 with a byte order mark
/// becomes UTF-8, and the mark is dropped. Other bytes pass unchanged.
///
/// ```
/// let text = sparselife::format::decode(&b"\xff\xfe3\0o\0!\0"[..])?;
/// assert_eq!(std::io::read_to_string(text)?, "3o!");
/// # Ok::<(), std::io::Error>(())
/// ```
///
/// # Errors
/// The stream fails.
pub fn decode<'a>(from: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    gzip::decompressed(Box::new(from), Expansion::Limited).map(transcoded)
}

pub(crate) fn transcoded<'a>(bytes: Box<dyn Read + 'a>) -> Box<dyn Read + 'a> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    Box::new(decoder.utf8_passthru(true).strip_bom(true).build(bytes))
}
