//! What precedes the data of an RLE pattern.

use num_bigint::BigInt;

use crate::{
    format::{
        ReadError,
        error::ReadResult,
        metadata::{Metadata, big_number},
        text::{self, Line},
    },
    rule::Rule,
};

/// The line `x = 3, y = 2, rule = B3/S23`.
#[derive(Debug)]
pub(super) struct Header<'a> {
    pub size: [u64; 2],
    pub rule: Option<&'a [u8]>,
    /// Its bytes; data may follow them on the same line.
    pub length: usize,
}

impl<'a> Header<'a> {
    /// A line of data may begin with `x` too, but never with `x =`.
    pub fn starts(line: &[u8]) -> bool {
        value_of(b"x", line).is_some()
    }

    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (width, rest) = leading_number(value_of(b"x", line)?)?;
        let (height, rest) = leading_number(value_of(b"y", rest)?)?;
        let (rule, rest) = match value_of(b"rule", rest) {
            Some(value) => {
                let end = value.iter().position(u8::is_ascii_whitespace);
                let (rule, rest) = value.split_at(end.unwrap_or(value.len()));
                (Some(rule.strip_suffix(b",").unwrap_or(rule)), rest)
            }
            None => (None, rest),
        };
        Some(Self {
            size: [width, height],
            rule,
            length: line.len() - rest.len(),
        })
    }
}

/// What follows `key =` at the start of `text`.
fn value_of<'a>(key: &[u8], text: &'a [u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.trim_ascii_start().split_at_checked(key.len())?;
    let value = rest.trim_ascii_start().strip_prefix(b"=")?;
    start
        .eq_ignore_ascii_case(key)
        .then_some(value.trim_ascii_start())
}

/// A number, and what follows it and its comma.
fn leading_number(text: &[u8]) -> Option<(u64, &[u8])> {
    let digits = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let rest = text[digits..].trim_ascii_start();
    let rest = rest.strip_prefix(b",").unwrap_or(rest);
    Some((text::number(&text[..digits])?, rest))
}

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

    pub fn add(&mut self, Line { number, text }: Line<'_>) -> ReadResult<()> {
        let mut words = text::words(text);
        let is_pair = || text::words(&text[2..]).map(text::number::<i64>);
        match words.next().unwrap_or_default() {
            b"#CXRLE" => words.try_for_each(|word| self.add_field(word)),
            b"#r" => {
                self.rule = Some((text[2..].into(), number));
                Ok(())
            }
            b"#P" | b"#R" if is_pair().map(|word| word.is_some()).eq([true; 2]) => Ok(()),
            _ => self.metadata.add_hash_line(text),
        }
        .map_err(|error| error.at(number))
    }

    fn add_field(&mut self, field: &[u8]) -> ReadResult<()> {
        const POSITION: &str = "a position such as Pos=-5,8";
        if let Some(generation) = value_of(b"Gen", field) {
            self.metadata.set_generation(generation)?;
        } else if let Some(pair) = value_of(b"Pos", field) {
            let comma = memchr::memchr(b',', pair);
            let comma = comma.ok_or_else(|| ReadError::expected(POSITION, field))?;
            let [x, y] = [&pair[..comma], &pair[comma + 1..]].map(|at| big_number(at, POSITION));
            self.position = Some([x?, y?]);
        } else if field.eq_ignore_ascii_case(b"Gen") || field.eq_ignore_ascii_case(b"Pos") {
            let expected = "Pos=-5,8 or Gen=120, without spaces";
            return Err(ReadError::expected(expected, field));
        }
        Ok(())
    }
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
