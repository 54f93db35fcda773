//! A matrix as programs write it: JSON, a NumPy array, or an array literal of most languages.

use super::{
    drawn_rows::{self, Style},
    markup,
};
use crate::format::{
    ReadError,
    input::text::{self, LINE_START, Text},
};

const OPENING: &[u8] = b"[{(";
const CLOSING: &[u8] = b"]})";

/// No cell is spelled with more bytes than this.
const LONGEST_WORD: usize = 128;

/// Why a text is no matrix, with what was found.
#[derive(Debug)]
pub(crate) enum Fault {
    Cell(Vec<u8>),
    Expected(&'static str, Vec<u8>),
    Read(ReadError),
}

impl From<ReadError> for Fault {
    fn from(error: ReadError) -> Self {
        Self::Read(error)
    }
}

/// Reads `[[0,1],[1,0]]`, `[0,1] [1,0]` or `[0 1; 1 0]`, a cell at a time.
pub(crate) struct Literal<'a, 'b> {
    text: &'a mut Text<'b>,
    /// The brackets that close the whole and the present row.
    end: Option<u8>,
    row_end: u8,
    /// Whether the rows [share one pair of brackets](is_flat), and then whether one has just ended.
    is_flat: bool,
    has_row_ended: bool,
}

impl<'a, 'b> Literal<'a, 'b> {
    /// The text must be at the first bracket.
    pub fn open(text: &'a mut Text<'b>) -> Result<Self, Fault> {
        skip_space(text)?;
        let ahead = text.peek(LINE_START)?;
        let second = ahead.iter().skip(1).find(|&byte| !is_space(byte));
        let has_outer = second.is_some_and(|byte| OPENING.contains(byte) || *byte == b']');
        let is_flat = !has_outer && is_flat(ahead);
        let end = (ahead.first().and_then(closing)).filter(|_| has_outer || is_flat);
        text.consume(end.iter().len());
        Ok(Self {
            text,
            end,
            row_end: 0,
            is_flat,
            has_row_ended: false,
        })
    }

    /// Goes into the next row, if there is one.
    pub fn next_row(&mut self) -> Result<bool, Fault> {
        let is_over = match self.end {
            Some(end) => self.closes(end)?,
            None => skip_space(self.text)?.is_none() || !opens_with_a_cell(self.text.peek(64)?),
        };
        if is_over || self.is_flat {
            return Ok(!is_over);
        }
        let Some(row_end) = self.text.peek(1)?.first().and_then(closing) else {
            return Err(self.expected("a row in brackets"));
        };
        self.text.consume(1);
        self.row_end = row_end;
        Ok(true)
    }

    /// Whether the row's next cell is live, if there is one.
    pub fn next_cell(&mut self) -> Result<Option<bool>, Fault> {
        if std::mem::take(&mut self.has_row_ended) {
            return Ok(None);
        }
        if !self.is_flat && self.closes(self.row_end)? {
            self.skip_comma()?;
            return Ok(None);
        }
        let word = first_word(self.text.peek(LONGEST_WORD + 1)?);
        let length = word.len();
        let is_live = match Style::default().state(word) {
            _ if word.is_empty() => return Err(self.expected("0 or 1")),
            Some(is_live) if length <= LONGEST_WORD => is_live,
            _ => return Err(Fault::Cell(word.into())),
        };
        self.text.consume(length);
        if self.is_flat {
            self.has_row_ended = self.ends_flat_row()?;
        } else {
            self.skip_comma()?;
        }
        Ok(Some(is_live))
    }

    /// Passes what follows a cell, and says whether that was the last of its row.
    fn ends_flat_row(&mut self) -> Result<bool, Fault> {
        let line = self.line_number();
        self.skip_comma()?;
        let next = skip_space(self.text)?;
        self.text.consume(usize::from(next == Some(b';')));
        Ok(next == Some(b';') || next == self.end || self.line_number() > line)
    }

    /// Reads on from the last row, and says whether words follow. More cells are a fault.
    pub fn finish(mut self) -> Result<bool, Fault> {
        let mut has_words = false;
        let is_punctuation = |byte: &u8| b");,. \t".contains(byte);
        (self.text).skip_to(|bytes| bytes.iter().position(|byte| !is_punctuation(byte)))?;
        while skip_space(self.text)?.is_some() {
            let line = self.text.peek_line()?;
            let words = markup::bare(&line);
            // `(1) First` numbers a paragraph.
            let is_list_item = self.end.is_none() && !self.text.is_at_line_start();
            if is_list_item && !words.is_empty()
                || matches!(words, [b']' | b'}', ..])
                || start(words).is_some()
                || drawn_rows::resembles_row(words) && !drawn_rows::is_comment(words)
            {
                return Err(self.expected("the end of the board"));
            }
            has_words |= !words.starts_with(b"dtype");
            self.text.consume(line.len());
        }
        Ok(has_words)
    }

    pub fn line_number(&mut self) -> u64 {
        self.text.line_number()
    }

    /// Passes this closing bracket if it comes next.
    fn closes(&mut self, bracket: u8) -> Result<bool, Fault> {
        match skip_space(self.text)? {
            Some(next) if next == bracket => self.text.consume(1),
            Some(next) if !CLOSING.contains(&next) => return Ok(false),
            _ => return Err(self.expected("the matching closing bracket")),
        }
        Ok(true)
    }

    fn skip_comma(&mut self) -> Result<(), Fault> {
        if skip_space(self.text)? == Some(b',') {
            self.text.consume(1);
        }
        Ok(())
    }

    fn expected(&mut self, expected: &'static str) -> Fault {
        let found = self.text.peek_line();
        found.map_or_else(Fault::Read, |found| Fault::Expected(expected, found))
    }
}

/// Moves past white space and the quote marks of a reply, and returns the byte that follows.
fn skip_space(text: &mut Text<'_>) -> Result<Option<u8>, Fault> {
    loop {
        match text.skip_space()? {
            Some(b'>') => text.consume(1),
            next => return Ok(next),
        }
    }
}

fn is_space(byte: &u8) -> bool {
    byte.is_ascii_whitespace() || *byte == b'>' || text::NO_BREAK_SPACE.contains(byte)
}

fn closing(opening: &u8) -> Option<u8> {
    let kind = OPENING.iter().position(|byte| byte == opening)?;
    Some(CLOSING[kind])
}

/// Whether the brackets that start a text hold several rows, as in MATLAB. If more brackets follow,
/// these hold one row, which is wrapped.
fn is_flat(text: &[u8]) -> bool {
    let text = &text[..text.len().min(LINE_START)];
    let after = text.iter().skip_while(|byte| !CLOSING.contains(byte));
    let next = after.skip(1).find(|&byte| !is_space(byte) && *byte != b',');
    has_row_ends(text) && next.and_then(closing).is_none()
}

/// Whether the brackets that start a text have a semicolon in them, or a line end after some cells.
fn has_row_ends(text: &[u8]) -> bool {
    let bracketed = text.split(|byte| CLOSING.contains(byte)).next();
    let inside = bracketed.and_then(|it| it.get(1..)).unwrap_or_default();
    let inside = inside.trim_ascii();
    // A list with a cell on each line is one row.
    let first_row = memchr::memchr(b'\n', inside).and_then(|end| drawn_rows::row(&inside[..end]));
    inside.contains(&b';') || first_row.is_some_and(|cells| cells.len() > 1)
}

fn first_word(text: &[u8]) -> &[u8] {
    let text = &text[..text.len().min(LONGEST_WORD + 1)];
    let ends_word = |&at: &usize| {
        text[at].is_ascii_whitespace()
            || b",;[]{}()".contains(&text[at])
            || text[at..].starts_with(&text::NO_BREAK_SPACE)
    };
    &text[..(0..text.len()).find(ends_word).unwrap_or(text.len())]
}

/// Whether a text starts with brackets, and has a cell or a number in them, or nothing.
fn opens_with_a_cell(text: &[u8]) -> bool {
    let is_lead = |byte: &&u8| OPENING.contains(byte) || is_space(byte) || b"\"'".contains(byte);
    let word = first_word(&text[text.iter().take_while(is_lead).count()..]);
    let word = word.split(|byte| b"\"'".contains(byte)).next();
    let is_cell = |word: &[u8]| {
        word.is_empty() || text::number::<f64>(word).is_some() || drawn_rows::row(word).is_some()
    };
    text.first().and_then(closing).is_some() && word.is_some_and(is_cell)
}

/// The length of the `board =`, `int[][] board =` or `Output:` that starts a line, or 0.
pub(crate) fn declaration(line: &[u8]) -> usize {
    let first = line.trim_ascii_start().first();
    let end = memchr::memchr(b'=', line).or_else(|| memchr::memchr(b':', line));
    let end = end.filter(|_| first.is_some_and(|byte| byte.is_ascii_alphabetic() || *byte > 0x7f));
    end.map_or(0, |end| end + 1)
}

/// Where a matrix starts on this line: after any declaration, and any call such as `np.array(`.
pub(crate) fn start(line: &[u8]) -> Option<usize> {
    [0, declaration(line)].into_iter().find_map(|at| {
        let value = line[at..].trim_ascii_start();
        let is_name = |byte: &&u8| byte.is_ascii_alphabetic() || b"._".contains(byte);
        let list = match value.split_at(value.iter().take_while(is_name).count()) {
            ([_, ..], [b'(', list @ ..]) if matches!(list.trim_ascii(), [] | [b'[', ..]) => {
                list.trim_ascii_start()
            }
            _ => value,
        };
        opens_with_a_cell(list).then_some(line.len() - list.len())
    })
}

/// Where the first matrix of a message starts and ends. Prose has brackets too, so it must be more
/// than one row, and no list of coordinate pairs.
pub(crate) fn find(message: &[u8]) -> Option<std::ops::Range<usize>> {
    let mut line_start = 0;
    message.split(|&byte| byte == b'\n').find_map(|line| {
        line_start += line.len() + 1;
        let code = markup::after_tags(line);
        let from = line_start - 1 - code.len() + start(code)?;
        let ahead = &message[from..message.len().min(from + LINE_START)];
        let marks: Vec<_> = (ahead.iter().copied())
            .filter(|byte| b",[]{}()".contains(byte))
            .collect();
        let has_rows = match marks[..] {
            [b'(', b',', b')', ..] | [_, b'(', b',', b')', ..] => false,
            [_, b'[' | b'{' | b'(', ..] => true,
            [b'[' | b'{', ..] if has_row_ends(ahead) => true,
            _ => {
                let below = message.get(line_start..).unwrap_or_default();
                let below = below.trim_ascii_start().split(|&byte| byte == b'\n').next();
                below.is_some_and(|line| opens_with_a_cell(markup::bare(line).trim_ascii()))
            }
        };
        has_rows.then(|| from..from + balanced_length(&message[from..]))
    })
}

fn balanced_length(text: &[u8]) -> usize {
    let mut depth = 0;
    let end = text.iter().position(|byte| {
        depth += i64::from(OPENING.contains(byte)) - i64::from(CLOSING.contains(byte));
        depth == 0
    });
    end.unwrap_or(text.len())
}
