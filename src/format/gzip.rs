//! Gzip, with a limit on how far it may expand.
//!
//! A few megabytes can stand for a gigabyte of text that says nothing, which would take many seconds
//! to reach the limit on a file. Real patterns expand far less than such a stream does.

use std::io::{self, Read, Take, Write};

use flate2::{Compression, read::MultiGzDecoder, write::GzEncoder};

use super::{
    ReadError,
    limits::{Limited, MAX_FILE_BYTES},
};
use crate::error::Error;

pub(super) const MAGIC: &[u8] = b"\x1f\x8b";

/// An endless stream can also expand to nothing.
const MAX_COMPRESSED_BYTES: u64 = 2 * MAX_FILE_BYTES;

const MAX_RATIO: u64 = 200;

/// The most text that this many compressed bytes may stand for.
fn max_text(compressed: u64) -> u64 {
    (64 << 20) + MAX_RATIO * compressed
}

/// A decoder that says what is wrong with the stream.
pub(super) struct Gunzip<R> {
    decoder: MultiGzDecoder<Take<R>>,
    text_bytes: u64,
}

impl<R: Read> Gunzip<R> {
    pub fn new(compressed: R) -> Self {
        Self {
            decoder: MultiGzDecoder::new(compressed.take(MAX_COMPRESSED_BYTES)),
            text_bytes: 0,
        }
    }
}

impl<R: Read> Read for Gunzip<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.decoder.read(into).map_err(explained)?;
        self.text_bytes += count as u64;
        if self.text_bytes > max_text(MAX_COMPRESSED_BYTES - self.decoder.get_ref().limit()) {
            return Err(io::Error::other(ReadError::from(Error::too_large(
                format!(
                    "its gzip data expands more than {MAX_RATIO} times\n  If the file is sound, decompress it first."
                ),
            ))));
        }
        Ok(count)
    }
}

fn explained(error: io::Error) -> io::Error {
    io::Error::other(match error.kind() {
        io::ErrorKind::UnexpectedEof => ReadError::cut_off("the gzip data is truncated"),
        io::ErrorKind::InvalidInput => {
            ReadError::malformed(format!("the gzip data is damaged: {error}"))
        }
        _ => return error,
    })
}

/// An encoder whose output [`Gunzip`] accepts, however repetitive the text.
pub(super) struct Gzip<'a> {
    encoder: GzEncoder<Limited<'a>>,
    text_bytes: u64,
}

impl<'a> Gzip<'a> {
    pub fn new(to: &'a mut dyn Write) -> Self {
        Self {
            encoder: GzEncoder::new(Limited::new(to), Compression::new(3)),
            text_bytes: 0,
        }
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.finish().map(drop)
    }
}

impl Write for Gzip<'_> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        // Halfway to the limit, small pieces are flushed: each flush adds at least four bytes.
        let must_pad = self.text_bytes > max_text(self.encoder.get_ref().written()) / 2;
        let piece = if must_pad {
            MAX_RATIO as usize
        } else {
            1 << 16
        };
        let count = self.encoder.write(&text[..text.len().min(piece)])?;
        self.text_bytes += count as u64;
        if must_pad {
            self.encoder.flush()?;
        }
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.encoder.flush()
    }
}
