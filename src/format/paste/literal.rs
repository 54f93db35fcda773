//! A matrix as programs write it: JSON, a NumPy array, or an array literal of most languages.

use super::drawn_rows::{self, Style};
use crate::format::{
    ReadError,
    input::text::{self, LINE_START, Text},
};

pub(super) const OPENING: &[u8] = b"[{(";
pub(super) const CLOSING: &[u8] = b"]})";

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
    rows: u64,
    style: Style,
}

impl<'a, 'b> Literal<'a, 'b> {
    /// The text must be at the first bracket.
    pub fn open(text: &'a mut Text<'b>, style: Style) -> Result<Self, Fault> {
        text.skip_space()?;
        let ahead = text.peek(LINE_START)?;
        let second = ahead
            .iter()
            .skip(1)
            .find(|&byte| !byte.is_ascii_whitespace());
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
            rows: 0,
            style,
        })
    }

    /// Goes into the next row, if there is one.
    pub fn next_row(&mut self) -> Result<bool, Fault> {
        let is_over = match self.end {
            Some(end) => self.closes(end)?,
            None => self.text.skip_space()?.is_none() || !opens_with_a_cell(self.text.peek(64)?),
        };
        if is_over && self.is_flat && self.rows == 1 {
            // The brackets held one long row after all, and the next may have its own.
            (self.is_flat, self.end) = (false, None);
            return self.skip_comma().and_then(|()| self.next_row());
        }
        self.rows += 1;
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

    /// The state of the row's next cell, if there is one.
    pub fn next_cell(&mut self) -> Result<Option<u8>, Fault> {
        if std::mem::take(&mut self.has_row_ended) {
            return Ok(None);
        }
        if !self.is_flat && self.closes(self.row_end)? {
            self.skip_comma()?;
            return Ok(None);
        }
        let word = first_word(self.text.peek(LONGEST_WORD + 1)?);
        let length = word.len();
        let state = match self.style.state(word) {
            _ if word.is_empty() => return Err(self.expected("0 or 1")),
            Some(state) if length <= LONGEST_WORD => state,
            _ => return Err(Fault::Cell(word.into())),
        };
        self.text.consume(length);
        if self.is_flat {
            self.has_row_ended = self.ends_flat_row()?;
        } else {
            self.skip_comma()?;
        }
        Ok(Some(state))
    }

    /// Passes what follows a cell, and says whether that was the last of its row.
    fn ends_flat_row(&mut self) -> Result<bool, Fault> {
        let line = self.line_number();
        self.skip_comma()?;
        let next = self.text.skip_space()?;
        self.text.consume(usize::from(next == Some(b';')));
        Ok(next == Some(b';') || next == self.end || self.line_number() > line)
    }

    /// Reads on from the last row, after which only the end of a statement may come.
    pub fn finish(self) -> Result<(), Fault> {
        let is_punctuation = |byte: &u8| b");,.".contains(byte) || byte.is_ascii_whitespace();
        let more =
            (self.text).skip_to(|bytes| bytes.iter().position(|byte| !is_punctuation(byte)))?;
        match more {
            Some(_) => Err(Fault::Expected(
                "the end of the board",
                self.text.peek_line()?,
            )),
            None => Ok(()),
        }
    }

    pub fn line_number(&mut self) -> u64 {
        self.text.line_number()
    }

    /// Passes this closing bracket if it comes next.
    fn closes(&mut self, bracket: u8) -> Result<bool, Fault> {
        match self.text.skip_space()? {
            Some(next) if next == bracket => self.text.consume(1),
            Some(next) if !CLOSING.contains(&next) => return Ok(false),
            _ => return Err(self.expected("the matching closing bracket")),
        }
        Ok(true)
    }

    fn skip_comma(&mut self) -> Result<(), Fault> {
        if self.text.skip_space()? == Some(b',') {
            self.text.consume(1);
        }
        Ok(())
    }

    fn expected(&mut self, expected: &'static str) -> Fault {
        let found = self.text.peek_line();
        found.map_or_else(Fault::Read, |found| Fault::Expected(expected, found))
    }
}

fn closing(opening: &u8) -> Option<u8> {
    let kind = OPENING.iter().position(|byte| byte == opening)?;
    Some(CLOSING[kind])
}

/// Whether the brackets that start a text may hold several rows, as in MATLAB. If more brackets
/// follow, these hold one row, which is wrapped.
fn is_flat(text: &[u8]) -> bool {
    let text = &text[..text.len().min(LINE_START)];
    let after = text.iter().skip_while(|byte| !CLOSING.contains(byte));
    let next = after
        .skip(1)
        .find(|&byte| !byte.is_ascii_whitespace() && *byte != b',');
    let is_row_unseen = !text.iter().any(|byte| CLOSING.contains(byte))
        && !text[1.min(text.len())..].trim_ascii().contains(&b'\n');
    is_row_unseen || has_row_ends(text) && next.and_then(closing).is_none()
}

/// Whether the brackets that start a text have a semicolon in them, or a line end after some cells.
pub(super) fn has_row_ends(text: &[u8]) -> bool {
    let bracketed = text.split(|byte| CLOSING.contains(byte)).next();
    let inside = bracketed.and_then(|it| it.get(1..)).unwrap_or_default();
    let inside = inside.trim_ascii();
    // A list with a cell on each line is one row.
    let has_cells = |end| {
        inside[..end]
            .split(|byte| b", \t".contains(byte))
            .filter(|it| !it.is_empty())
            .count()
            > 1
    };
    inside.contains(&b';') || memchr::memchr(b'\n', inside).is_some_and(has_cells)
}

/// The text of a matrix's first row.
pub(super) fn first_row(text: &[u8]) -> &[u8] {
    let ends_lines = has_row_ends(text) && text.get(1).and_then(closing).is_none();
    let ends_row =
        |byte: &u8| CLOSING.contains(byte) || *byte == b';' || ends_lines && *byte == b'\n';
    let mut rows = text.split(ends_row);
    rows.find(|row| row.iter().any(u8::is_ascii_alphanumeric))
        .unwrap_or_default()
}

/// Whether a line has one pair of brackets, with no rows in it.
pub(super) fn is_one_list(line: &[u8]) -> bool {
    let count = |brackets: &[u8]| line.iter().filter(|byte| brackets.contains(byte)).count();
    (count(OPENING), count(CLOSING), count(b";")) == (1, 1, 0)
}

/// Whether a text starts as a JSON object does, and not as a matrix in braces.
pub(crate) fn is_object(text: &[u8]) -> bool {
    let inside = text
        .trim_ascii_start()
        .strip_prefix(b"{")
        .map(<[u8]>::trim_ascii_start);
    matches!(inside, Some([b'}' | b'"' | b'\'', ..]))
        && !matches!(inside, Some([_, b'0' | b'1', ..]))
}

fn first_word(text: &[u8]) -> &[u8] {
    let text = &text[..text.len().min(LONGEST_WORD + 1)];
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b",;[]{}()".contains(byte);
    text.split(ends_word).next().unwrap_or(text)
}

/// Whether a text starts with brackets, and has a cell or a number in them, or nothing.
pub(crate) fn opens_with_a_cell(text: &[u8]) -> bool {
    let is_lead =
        |byte: &&u8| OPENING.contains(byte) || byte.is_ascii_whitespace() || b"\"'".contains(byte);
    let word = first_word(&text[text.iter().take_while(is_lead).count()..]);
    let word = word.split(|byte| b"\"'".contains(byte)).next();
    let is_cell = |word: &[u8]| {
        word.is_empty() || text::number::<f64>(word).is_some() || drawn_rows::is_row(word)
    };
    text.first().and_then(closing).is_some() && word.is_some_and(is_cell)
}

/// The length of the `board =`, `int[][] board =` or `Output:` that starts a line, or 0.
pub(super) fn declaration(line: &[u8]) -> usize {
    let first = line.trim_ascii_start().first();
    let end = memchr::memchr(b'=', line).or_else(|| memchr::memchr(b':', line));
    let end = end.filter(|_| first.is_some_and(|byte| byte.is_ascii_alphabetic() || *byte > 0x7f));
    end.map_or(0, |end| end + 1)
}

/// Where JSON or a matrix starts on this line: after any declaration, and any call such as `np.array(`.
pub(super) fn start(line: &[u8]) -> Option<usize> {
    [0, declaration(line)].into_iter().find_map(|at| {
        let value = line[at..].trim_ascii_start();
        let is_name = |byte: &&u8| byte.is_ascii_alphabetic() || b"._".contains(byte);
        let list = match value.split_at(value.iter().take_while(is_name).count()) {
            ([_, ..], [b'(', list @ ..]) if matches!(list.trim_ascii(), [] | [b'[', ..]) => {
                list.trim_ascii_start()
            }
            _ => value,
        };
        (opens_with_a_cell(list) || at == 0 && (is_object(list) || list.starts_with(b"[[")))
            .then_some(line.len() - list.len())
    })
}
