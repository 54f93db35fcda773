//! A file's text as a stream, in which every line ends in LF and has a number.
//!
//! Only a small window of it is in memory, however large the file.

use std::{
    borrow::Cow,
    io::{self, Read},
};

use memchr::{memchr, memchr_iter, memchr2, memmem, memrchr};

use super::limits::{self, MAX_FILE_BYTES, MAX_LINE_BYTES};
use crate::format::{ReadError, error::ReadResult};

/// Small enough to stay in the cache between being read and being parsed.
const WINDOW: usize = 1 << 16;

/// As much of a line as it takes to tell what it is.
pub(crate) const LINE_START: usize = 1 << 12;

/// As much of a text as it takes to tell its format and style.
pub(crate) const SAMPLE: usize = 1 << 16;

/// This many bytes stay in the buffer after they have been consumed.
const BEHIND: usize = 32;

/// Text copied from a web page has these among its spaces.
pub(crate) const NO_BREAK_SPACE: [u8; 2] = [0xc2, 0xa0];

pub(crate) struct Text<'a> {
    source: Box<dyn Read + 'a>,
    buffer: Vec<u8>,
    /// The part of the buffer that has not been consumed.
    start: usize,
    end: usize,
    has_ended: bool,
    bytes_read: u64,
    /// Whether the last byte read was CR, so that an LF next is the same line end.
    after_cr: bool,
    /// Lines are counted only when asked for: this is the line at `counted_to` in the buffer.
    line: u64,
    counted_to: usize,
    /// Whether only white space precedes the buffer on its first line.
    starts_line: bool,
    /// How many bytes precede the buffer.
    dropped: u64,
}

/// A line without its line end.
#[derive(Clone, Copy)]
pub(crate) struct Line<'a> {
    pub number: u64,
    pub text: &'a [u8],
}

/// The start of a text, with only plain spaces.
pub(crate) struct Sample {
    pub bytes: Vec<u8>,
    /// Whether more follows.
    pub is_cut: bool,
}

impl Sample {
    /// The lines that are not blank.
    pub fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let lines = self.bytes.split(|&byte| byte == b'\n');
        lines.filter(|line| !line.trim_ascii().is_empty())
    }
}

impl<'a> Text<'a> {
    /// Reads bytes that have been decoded, whose first line has this number.
    pub fn new(source: Box<dyn Read + 'a>, line: u64) -> Self {
        Self {
            source,
            buffer: vec![0; WINDOW],
            start: 0,
            end: 0,
            has_ended: false,
            bytes_read: 0,
            after_cr: false,
            line,
            counted_to: 0,
            starts_line: true,
            dropped: 0,
        }
    }

    /// The next bytes: at least `wanted` of them, unless the text ends first.
    pub fn peek(&mut self, wanted: usize) -> ReadResult<&[u8]> {
        while self.end - self.start < wanted && !self.has_ended {
            self.refill()?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    /// The rest of this line, or the start of it if it is long, with only plain spaces.
    pub fn peek_line(&mut self) -> ReadResult<Vec<u8>> {
        let ahead = self.peek(LINE_START)?;
        let ahead = &ahead[..ahead.len().min(LINE_START)];
        let line = &ahead[..memchr(b'\n', ahead).unwrap_or(ahead.len())];
        Ok(with_plain_spaces(line).into_owned())
    }

    /// The next lines, which are left unread.
    pub fn sample(&mut self) -> ReadResult<Sample> {
        let ahead = self.peek(SAMPLE + 1)?;
        let is_cut = ahead.len() > SAMPLE;
        let mut bytes = &ahead[..ahead.len().min(SAMPLE)];
        let separator = || bytes.iter().rposition(|byte| b" \t,;".contains(byte));
        if is_cut
            && let Some(end) = memrchr(b'\n', bytes)
                .filter(|&end| end > SAMPLE / 2)
                .or_else(separator)
                .filter(|&end| end > SAMPLE / 2)
        {
            bytes = &bytes[..end];
        }
        let bytes = with_plain_spaces(bytes).into_owned();
        Ok(Sample { bytes, is_cut })
    }

    /// Moves to the start of the next line that is not blank, and says whether there is one.
    pub fn skip_blank_lines(&mut self) -> ReadResult<bool> {
        let mut indent = 0;
        loop {
            let ahead = self.peek(indent + 2)?;
            let is_last = ahead.len() < indent + 2;
            let spaces = ahead[indent..]
                .iter()
                .take_while(|byte| byte.is_ascii_whitespace());
            let mut blank = indent + spaces.count();
            let is_found = match ahead[blank..] {
                [0xc2, 0xa0, ..] => {
                    blank += NO_BREAK_SPACE.len();
                    false
                }
                [0xc2] => is_last,
                [] if is_last => return Ok(false),
                [] => false,
                _ => true,
            };
            let line_start =
                memrchr(b'\n', &ahead[indent..blank]).map_or(0, |end| indent + end + 1);
            self.consume(line_start);
            indent = blank - line_start;
            if is_found {
                return Ok(true);
            } else if indent > MAX_LINE_BYTES {
                return Err(limits::line_too_long().into());
            }
        }
    }

    pub fn consume(&mut self, count: usize) {
        self.start += count;
    }

    /// Moves to the first byte that `find` finds, and returns it.
    pub fn skip_to(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> ReadResult<Option<u8>> {
        while !self.peek(1)?.is_empty() {
            if let Some(at) = find(&self.buffer[self.start..self.end]) {
                self.start += at;
                return Ok(Some(self.buffer[self.start]));
            }
            self.start = self.end;
        }
        Ok(None)
    }

    /// Moves past blank lines and indentation, and returns the byte that follows.
    pub fn skip_space(&mut self) -> ReadResult<Option<u8>> {
        loop {
            let next =
                self.skip_to(|bytes| bytes.iter().position(|byte| !byte.is_ascii_whitespace()))?;
            if next != Some(NO_BREAK_SPACE[0]) || !self.peek(2)?.starts_with(&NO_BREAK_SPACE) {
                return Ok(next);
            }
            self.consume(2);
        }
    }

    /// Takes the rest of this line.
    pub fn line(&mut self) -> ReadResult<Line<'_>> {
        let number = self.line_number();
        let mut length = 0;
        loop {
            let unsearched = &self.peek(length + 1)?[length..];
            let line_end = memchr(b'\n', unsearched);
            length += line_end.unwrap_or(unsearched.len());
            if line_end.is_some() || unsearched.is_empty() || length > MAX_LINE_BYTES {
                break;
            }
        }
        if length > MAX_LINE_BYTES {
            return Err(ReadError::from(limits::line_too_long()).at(number));
        }
        let text = &self.buffer[self.start..][..length];
        self.start += length;
        self.counted_to = self.start;
        if self.start < self.end {
            self.start += 1;
            (self.line, self.counted_to) = (number + 1, self.start);
        }
        Ok(Line { number, text })
    }

    /// Takes the rest of this line or, of a long one, the next part. A run of empty lines counts as one.
    pub fn part_of_line(&mut self) -> ReadResult<Option<Line<'_>>> {
        let mut length = 0;
        while length < WINDOW && self.peek(length + 1)?.len() > length {
            if memchr(b'\n', &self.buffer[self.start + length..self.end]).is_some() {
                let ahead = self.buffer[self.start..self.end].iter();
                self.start += ahead.take_while(|&&byte| byte == b'\n').count().max(1) - 1;
                return self.line().map(Some);
            }
            length = self.end - self.start;
        }
        let number = self.line_number();
        self.start += length;
        let text = &self.buffer[self.start - length..self.start];
        Ok((length > 0).then_some(Line { number, text }))
    }

    /// Lets the text go on for as long again as a file may.
    pub fn renew_limit(&mut self) {
        self.bytes_read = 0;
    }

    /// Hands `visit` each remaining line that is not blank, without its indentation, and puts the
    /// line's number on any error.
    pub fn for_each_line(
        &mut self,
        mut visit: impl FnMut(Line<'_>) -> ReadResult<()>,
    ) -> ReadResult<()> {
        while self.skip_space()?.is_some() {
            let line = self.line()?;
            visit(line).map_err(|error| error.at(line.number))?;
        }
        Ok(())
    }

    /// The line of the next byte, from 1.
    pub fn line_number(&mut self) -> u64 {
        if self.counted_to < self.start {
            let uncounted = &self.buffer[self.counted_to..self.start];
            self.line += memchr_iter(b'\n', uncounted).count() as u64;
            self.counted_to = self.start;
        }
        self.line
    }

    /// Whether only white space precedes the next byte on its line.
    pub fn is_at_line_start(&self) -> bool {
        let mut before = self.buffer[..self.start].iter();
        before
            .rfind(|&&byte| byte == b'\n' || !byte.is_ascii_whitespace())
            .map_or(self.starts_line, |&byte| byte == b'\n')
    }

    /// The word that the next byte is in, if it is short and has only letters and punctuation.
    pub fn word(&mut self) -> ReadResult<Option<&[u8]>> {
        self.peek(BEHIND)?;
        let is_inside = |byte: &&u8| byte.is_ascii_alphabetic() || b"!.,".contains(byte);
        let (behind, ahead) = self.buffer[..self.end].split_at(self.start);
        let start = self.start
            - behind
                .iter()
                .rev()
                .take(BEHIND - 1)
                .take_while(is_inside)
                .count();
        let end = self.start + ahead.iter().take(BEHIND - 1).take_while(is_inside).count();
        let mut edges = behind[..start]
            .last()
            .into_iter()
            .chain(ahead.get(end - self.start));
        Ok(edges
            .all(u8::is_ascii_whitespace)
            .then_some(&self.buffer[start..end]))
    }

    /// How many bytes have been consumed.
    pub fn position(&self) -> u64 {
        self.dropped + self.start as u64
    }

    fn refill(&mut self) -> ReadResult<()> {
        if let Some(dropped @ 1..) = self.start.checked_sub(BEHIND) {
            self.line_number();
            self.starts_line = self.is_at_line_start();
            self.dropped += dropped as u64;
            self.buffer.copy_within(dropped..self.end, 0);
            self.end -= dropped;
            (self.start, self.counted_to) = (BEHIND, BEHIND);
        }
        if self.end == self.buffer.len() {
            self.buffer.resize(self.end + WINDOW, 0);
        }
        let count = match self.source.read(&mut self.buffer[self.end..]) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(()),
            result => result?,
        };
        self.has_ended = count == 0;
        self.bytes_read += count as u64;
        if self.bytes_read > MAX_FILE_BYTES {
            return Err(limits::file_too_long().into());
        }
        self.end += to_line_feeds(&mut self.buffer[self.end..][..count], &mut self.after_cr);
        Ok(())
    }
}

/// Turns CRLF and CR into LF, and returns the new length. The Ctrl-Z with which old editors end a
/// file becomes a space.
fn to_line_feeds(bytes: &mut [u8], after_cr: &mut bool) -> usize {
    let mut from = usize::from(*after_cr && bytes.first() == Some(&b'\n'));
    *after_cr = bytes.last() == Some(&b'\r');
    let mut kept = 0;
    while let Some(length) = memchr2(b'\r', 0x1a, &bytes[from..]) {
        let is_cr = bytes[from + length] == b'\r';
        bytes.copy_within(from..from + length, kept);
        from += length + 1;
        from += usize::from(is_cr && bytes.get(from) == Some(&b'\n'));
        bytes[kept + length] = if is_cr { b'\n' } else { b' ' };
        kept += length + 1;
    }
    if from > kept {
        bytes.copy_within(from.., kept);
    }
    kept + bytes.len() - from
}

/// The text with two spaces for the two bytes of each no-break space.
pub(crate) fn with_plain_spaces(text: &[u8]) -> Cow<'_, [u8]> {
    let mut plain = Cow::Borrowed(text);
    if !text.is_ascii() {
        for at in memmem::find_iter(text, &NO_BREAK_SPACE) {
            plain.to_mut()[at..at + 2].fill(b' ');
        }
    }
    plain
}

/// Whether a line starts with `mark`, whatever its case and spacing.
pub(crate) fn starts_like(line: &[u8], mark: &[u8]) -> bool {
    let mut bytes = line.iter().filter(|byte| !byte.is_ascii_whitespace());
    mark.iter().all(|wanted| {
        bytes
            .next()
            .is_some_and(|byte| byte.eq_ignore_ascii_case(wanted))
    })
}

/// The words of a line.
pub(crate) fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}

/// The number that all of `word` spells.
pub(crate) fn number<T: std::str::FromStr>(word: &[u8]) -> Option<T> {
    str::from_utf8(word).ok()?.parse().ok()
}
