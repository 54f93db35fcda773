//! Gzip, with a limit on how far it may expand.
//!
//! A few megabytes can stand for a gigabyte of text that says nothing, which would take many seconds
//! to reach the limit on a file. Real patterns expand far less than such a stream does.

use std::io::{self, BufRead, BufReader, Cursor, Read, Take, Write};

use flate2::{Compression, bufread::GzDecoder, write::GzEncoder};

use super::limits::{Limited, MAX_FILE_BYTES};
use crate::{base::error::Error, format::ReadError};

const MAGIC: &[u8] = b"\x1f\x8b";

/// An endless stream can also expand to nothing.
const MAX_COMPRESSED_BYTES: u64 = 2 * MAX_FILE_BYTES;

const MAX_RATIO: u64 = 200;

/// The most text that this many compressed bytes may stand for.
fn max_text(compressed: u64) -> u64 {
    compressed
        .saturating_mul(MAX_RATIO)
        .saturating_add(64 << 20)
}

/// How far gzip data may expand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expansion {
    Limited,
    /// For a file of our own, which may hold hours of work.
    Any,
}

/// The bytes of a stream, whether or not it is gzipped.
pub(crate) fn decompressed<'a>(
    source: Box<dyn Read + 'a>,
    expansion: Expansion,
) -> io::Result<Box<dyn Read + 'a>> {
    let (start, source) = first_bytes(source)?;
    if !start.starts_with(MAGIC) {
        return Ok(source);
    }
    let compressed = BufReader::with_capacity(1 << 15, source.take(MAX_COMPRESSED_BYTES));
    Ok(Box::new(Gunzip {
        member: Some(GzDecoder::new(compressed)),
        expansion,
        text_bytes: 0,
    }))
}

/// The four bytes that tell a compressed stream, and the whole stream again.
pub(crate) fn first_bytes<'a>(
    mut source: Box<dyn Read + 'a>,
) -> io::Result<(Vec<u8>, Box<dyn Read + 'a>)> {
    let mut start = Vec::new();
    (&mut source).take(4).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(source))))
}

type Compressed<'a> = BufReader<Take<Box<dyn Read + 'a>>>;

/// A decoder that says what is wrong with the stream, and allows zeros after each of its members,
/// as tapes and some downloads leave them.
struct Gunzip<'a> {
    member: Option<GzDecoder<Compressed<'a>>>,
    expansion: Expansion,
    text_bytes: u64,
}

impl Read for Gunzip<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.member {
            let count = member.read(into).map_err(explained)?;
            self.text_bytes += count as u64;
            if self.expansion == Expansion::Limited {
                let compressed = MAX_COMPRESSED_BYTES - member.get_ref().get_ref().limit();
                check_expansion(compressed, self.text_bytes).map_err(io::Error::other)?;
            }
            if count > 0 || into.is_empty() {
                return Ok(count);
            }
            let has_more = skip_zeros(member.get_mut())?;
            let ended = self.member.take().filter(|_| has_more);
            self.member = ended.map(|ended| GzDecoder::new(ended.into_inner()));
        }
        Ok(0)
    }
}

/// Says whether anything follows them.
fn skip_zeros(bytes: &mut dyn BufRead) -> io::Result<bool> {
    loop {
        let ahead = bytes.fill_buf()?;
        match ahead.iter().take_while(|&&byte| byte == 0).count() {
            0 => return Ok(!ahead.is_empty()),
            zeros => bytes.consume(zeros),
        }
    }
}

pub(crate) fn check_expansion(compressed: u64, text: u64) -> Result<(), ReadError> {
    if text > max_text(compressed) {
        let reason = format!(
            "its compressed data expands more than {MAX_RATIO} times\n  If the file is sound, decompress it first."
        );
        return Err(Error::too_large(reason).into());
    }
    Ok(())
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
pub(crate) struct Gzip<'a> {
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
