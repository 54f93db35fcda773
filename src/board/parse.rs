//! Matrices as people paste them: JSON, array literals of most languages, or plain rows.

use std::str::FromStr;

use super::{Board, Error, check::found, plain_rows, rows::Rows};
use crate::format::{
    input::text::{self, Text},
    paste::{
        drawn_rows,
        literal::{self, Fault, Literal},
        markup,
    },
};

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        Self::parse_within(text.as_bytes(), usize::MAX)
    }
}

impl Board {
    /// Reads text as [`str::parse`] does, in at most `memory` bytes besides the text itself.
    ///
    /// # Errors
    /// The text is no board, or [`Error::OutOfMemory`].
    pub fn parse_within(text: &[u8], memory: usize) -> Result<Self, Error> {
        let left = memory.checked_sub(text.len());
        let mut rows = Rows::within(left.ok_or(Error::OutOfMemory)?);
        let text = without_markup(text);
        let is_declared = text.trim_ascii_start().starts_with(b"!");
        match without_title(&text) {
            (text, true) => bracketed_rows(text, &mut rows)?,
            (text, false) => plain_rows::read(without_postscript(text), is_declared, &mut rows)?,
        }
        Self::new(rows.finish())
    }
}

/// The text with plain spaces and line ends, and without quote marks. If it has a block of code,
/// that is all that is kept.
fn without_markup(text: &[u8]) -> Vec<u8> {
    let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let lines = text.split(|&byte| byte == b'\n').flat_map(|line| {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        line.split(|&byte| byte == b'\r')
    });
    let (mut kept, mut is_code) = (Vec::with_capacity(text.len() + 1), false);
    for line in lines {
        let unquoted = markup::unquoted(line);
        let bare = markup::bare(unquoted);
        let is_tagged = bare.len() < unquoted.len();
        if is_tagged
            && !is_code
            && !kept
                .split(|&byte| byte == b'\n')
                .any(drawn_rows::resembles_row)
        {
            kept.clear();
        }
        kept.extend(&*text::with_plain_spaces(bare));
        kept.push(b'\n');
        if is_tagged && is_code {
            break;
        }
        is_code |= is_tagged;
    }
    kept
}

fn split_line(text: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(b'\n', text).map(|end| (&text[..end], &text[end + 1..]))
}

/// The text from its first row on, and whether that is in brackets. A text with no row is left
/// whole, to be refused.
fn without_title(text: &[u8]) -> (&[u8], bool) {
    let width = |line: &[u8]| drawn_rows::row(line).map(|cells| cells.len());
    let (mut top, mut rest) = (text, text);
    while let Some((line, below)) = split_line(rest) {
        if let Some(start) = literal::start(line) {
            return (&rest[start..], true);
        }
        let declaration = literal::declaration(line);
        let next_width = || split_line(below).and_then(|(line, _)| width(line));
        if declaration > 0 && width(&line[declaration..]).is_some_and(|it| Some(it) == next_width())
        {
            return (&rest[declaration..], false);
        }
        if !drawn_rows::is_comment(line) && drawn_rows::resembles_row(line) {
            return (top, false);
        }
        rest = below;
        // A spreadsheet's row of dead cells may be nothing but separators.
        if !drawn_rows::is_blank(line) || line.iter().all(|&byte| byte == b' ') {
            top = rest;
        }
    }
    let text = text.trim_ascii();
    let first_line = split_line(text).map_or(text, |(line, _)| line);
    let text = text[literal::declaration(first_line)..].trim_ascii();
    (text, matches!(text, [b'[' | b'{' | b'(', _, ..]))
}

/// The rows without any words under them.
fn without_postscript(text: &[u8]) -> &[u8] {
    &text[..drawn_rows::postscript(text).unwrap_or(text.len())]
}

fn bracketed_rows(text: &[u8], rows: &mut Rows) -> Result<(), Error> {
    let mut text = Text::new(Box::new(text), 1);
    let mut literal = Literal::open(&mut text).map_err(|fault| locate(fault, rows))?;
    while literal.next_row().map_err(|fault| locate(fault, rows))? {
        while let Some(is_live) = literal.next_cell().map_err(|fault| locate(fault, rows))? {
            rows.push(is_live)?;
        }
        rows.end_row()?;
    }
    literal.finish().map_err(|fault| locate(fault, rows))?;
    Ok(())
}

fn locate(fault: Fault, rows: &Rows) -> Error {
    let (row, column) = rows.place();
    let (expected, found) = match fault {
        Fault::Cell(word) => return rows.wrong_value(&word),
        Fault::Expected(expected, text) => (expected, found(&text)),
        Fault::Read(error) => ("the end of the board", error.to_string()),
    };
    Error::Syntax {
        row,
        column,
        expected,
        found,
    }
}
