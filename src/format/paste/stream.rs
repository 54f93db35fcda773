//! A stream that holds one pattern after another.
//!
//! A pattern is handed over as soon as its last line has come, so that a program can wait for the
//! answer to one before it sends the next.

use std::io::{self, Read};

use super::splitter::{Expected, Splitter};
use crate::format::{
    Loaded, ReadError, ReadErrorKind, ReadOptions, decode, dispatch,
    error::ReadResult,
    input::{archive, gzip, text::Text},
};

pub(crate) enum Entry {
    /// A line that holds only an apgcode, a soup's seed or a built-in name.
    Name(String),
    Pattern(Box<Loaded>),
}

/// A refused pattern does not end the stream, but a fault in the stream itself does.
pub(crate) fn entries<'a>(
    from: impl Read + 'a,
    options: ReadOptions,
    is_name: fn(&[u8]) -> bool,
) -> Box<dyn Iterator<Item = ReadResult<Entry>> + 'a> {
    let entry = |loaded| Entry::Pattern(Box::new(loaded));
    let mut splitter = match decode(from).and_then(gzip::first_bytes) {
        Err(error) => return Box::new([Err(error.into())].into_iter()),
        Ok((start, zip)) if archive::is_zip(&start) => {
            return Box::new([options.read(zip).map(entry)].into_iter());
        }
        Ok((_, bytes)) => Splitter::new(Text::new(bytes, 1), Expected::Stream, &options),
    };
    splitter.lines.is_name = is_name;
    let mut has_ended = false;
    Box::new(std::iter::from_fn(move || {
        splitter.lines.text.renew_limit();
        let next = (!has_ended).then(|| splitter.next_pattern())?;
        let Ok(Some(found)) = next else {
            has_ended = true;
            let nothing = (splitter.count == 0).then(|| splitter.prose.without_a_pattern());
            return next.err().or(nothing).map(Err);
        };
        let read = match found.format {
            None => io::read_to_string(&mut splitter)
                .map(|name| Entry::Name(name.trim().into()))
                .map_err(ReadError::from),
            Some(_) => dispatch::read_found(&mut splitter, &found, &options).map(entry),
        };
        Some(read.map_err(|error| {
            has_ended = matches!(error.kind(), ReadErrorKind::Io(_));
            (found.line > 1)
                .then_some(found.line)
                .into_iter()
                .fold(error, ReadError::at)
        }))
    }))
}
