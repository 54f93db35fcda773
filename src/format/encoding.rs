//! Undoes gzip and UTF-16, and drops a byte order mark.

use std::io::{self, BufReader, Cursor, Read};

use super::{
    ReadError,
    gzip::{self, Gunzip},
};

pub(super) type Source<'a> = Box<dyn Read + 'a>;

/// The text of a file, in an encoding that agrees with ASCII.
pub(super) fn decode<'a>(mut source: Source<'a>) -> io::Result<Source<'a>> {
    let mut start = first_bytes(&mut source)?;
    if start.starts_with(gzip::MAGIC) {
        source = Box::new(Gunzip::new(Cursor::new(start).chain(source)));
        start = first_bytes(&mut source)?;
    }
    let unit = match start[..] {
        [0xef, 0xbb, 0xbf] => return Ok(source),
        [0xff, 0xfe, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] => u16::from_be_bytes,
        _ => return Ok(Box::new(Cursor::new(start).chain(source))),
    };
    Ok(Box::new(Utf16 {
        source: BufReader::new(Cursor::new(start.split_off(2)).chain(source)),
        unit,
        decoded: Cursor::default(),
    }))
}

fn first_bytes(source: &mut Source<'_>) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    source.take(3).read_to_end(&mut start)?;
    Ok(start)
}

/// UTF-16 as UTF-8.
struct Utf16<R> {
    source: R,
    unit: fn([u8; 2]) -> u16,
    decoded: Cursor<String>,
}

impl<R: Read> Utf16<R> {
    fn next_units(&mut self, count: u64) -> io::Result<Vec<u16>> {
        let mut bytes = Vec::new();
        (&mut self.source).take(2 * count).read_to_end(&mut bytes)?;
        match bytes.as_chunks() {
            (pairs, []) => Ok(pairs.iter().copied().map(self.unit).collect()),
            _ => Err(io::Error::other(ReadError::cut_off(
                "the UTF-16 text ends in half a character",
            ))),
        }
    }
}

impl<R: Read> Read for Utf16<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            let mut units = self.next_units(1 << 13)?;
            let splits_a_pair = matches!(units.last(), Some(0xd800..0xdc00));
            units.extend(self.next_units(splits_a_pair.into())?);
            self.decoded = Cursor::new(String::from_utf16_lossy(&units));
        }
        self.decoded.read(into)
    }
}
