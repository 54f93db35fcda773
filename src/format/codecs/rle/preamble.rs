//! The `#` lines before an RLE header, and where they put the pattern.

use num_bigint::BigInt;

use super::header::value_of;
use crate::{
    format::{
        ReadError,
        codecs::metadata::{Metadata, big_number},
        error::ReadResult,
        input::text::{self, Line},
    },
    rule::Rule,
};

/// The `#` lines before a header.
#[derive(Debug)]
pub(super) struct Preamble {
    pub metadata: Metadata,
    pub position: Option<[BigInt; 2]>,
    /// The rule of a `#r` line and the line's number. It counts only if the header has none.
    pub rule: Option<(Vec<u8>, u64)>,
}

impl Preamble {
    pub fn new(metadata: Metadata) -> Self {
        Self {
            metadata,
            position: None,
            rule: None,
        }
    }

    pub fn add(&mut self, line: Line<'_>) -> ReadResult<()> {
        let (number, text) = (line.number, &*text::with_plain_spaces(line.text));
        let marker = text::words(text).next().unwrap_or_default();
        let is_pair = || text::words(&text[2..]).map(text::number::<i64>);
        match marker {
            _ if marker.eq_ignore_ascii_case(b"#CXRLE") => {
                let fields = closed_up(&text[marker.len()..]);
                text::words(&fields).try_for_each(|field| self.add_field(field))
            }
            b"#r" => {
                self.rule = Some((text[2..].into(), number));
                Ok(())
            }
            b"#P" | b"#R" if is_pair().map(|word| word.is_some()).eq([true; 2]) => Ok(()),
            b"#R" if String::from_utf8_lossy(&text[2..]).parse::<Rule>().is_ok() => {
                self.rule = Some((text[2..].into(), number));
                Ok(())
            }
            _ => self.metadata.add_hash_line(line.text),
        }
        .map_err(|error| error.at(number))
    }

    fn add_field(&mut self, field: &[u8]) -> ReadResult<()> {
        const POSITION: &str = "a position such as Pos=-5,8";
        let field = field.strip_suffix(b",").unwrap_or(field);
        if let Some(generation) = value_of(b"Gen", field) {
            self.metadata.set_generation(generation)?;
        } else if let Some(pair) = value_of(b"Pos", field) {
            let comma = memchr::memchr(b',', pair);
            let comma = comma.ok_or_else(|| ReadError::expected(POSITION, field))?;
            let [x, y] = [&pair[..comma], &pair[comma + 1..]].map(|at| big_number(at, POSITION));
            self.position = Some([x?, y?]);
        } else if field.eq_ignore_ascii_case(b"Gen") || field.eq_ignore_ascii_case(b"Pos") {
            let expected = "Pos=-5,8 or Gen=120";
            return Err(ReadError::expected(expected, field));
        }
        Ok(())
    }
}

/// `Pos = 2, -5` as `Pos=2,-5`.
fn closed_up(fields: &[u8]) -> Vec<u8> {
    let mut joined: Vec<u8> = Vec::new();
    for word in text::words(fields) {
        let continues = matches!(word[0], b'=' | b',')
            || matches!(joined.last(), Some(b'=' | b',')) && !word[0].is_ascii_alphabetic();
        if !continues {
            joined.push(b' ');
        }
        joined.extend(word);
    }
    joined
}

/// Where a pattern with no `Pos` starts: at the origin, or centred on a bounded grid.
pub(super) fn default_corner(rule: &Rule, size: [u64; 2]) -> [BigInt; 2] {
    let Some((width, height)) = rule.grid().map(|grid| grid.size()) else {
        return Default::default();
    };
    let fits = |length, side| length > 0 && (side == 0 || length <= side);
    let centred = match fits(size[0], width) && fits(size[1], height) {
        true => size,
        false => [width, height],
    };
    centred.map(|length| -BigInt::from(length / 2))
}
