//! Matrices as people paste them: JSON, array literals of most languages, or plain rows.

use std::str::FromStr;

use super::{
    Board, Error,
    check::found,
    marks::{DEAD, LIVE},
    plain_rows,
};
use crate::format::{
    grid::{self, Style},
    markup,
};

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = without_markup(text);
        let text = without_title(&text);
        let literal = without_call(text.trim().trim_end_matches([';', ',']).trim_end());
        if !literal.starts_with(is_opening) {
            return Self::new(plain_rows::read(text)?);
        }
        let mut reader = Reader {
            rest: literal,
            rows: Vec::new(),
            row: Vec::new(),
        };
        reader.bracketed_rows()?;
        Self::new(reader.rows)
    }
}

/// The text with plain spaces and line ends, and without quote marks. If it has a block of code,
/// that is all that is kept.
fn without_markup(text: &str) -> String {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let (mut kept, mut is_code) = (String::new(), false);
    for line in text.split(['\n', '\r']) {
        let unquoted = markup::unquoted(line.as_bytes());
        let bare = markup::bare(unquoted);
        let is_tagged = bare.len() < unquoted.len();
        if is_tagged
            && !is_code
            && !kept
                .lines()
                .any(|line| grid::resembles_row(line.as_bytes()))
        {
            kept.clear();
        }
        kept += &String::from_utf8_lossy(bare).replace('\u{a0}', " ");
        kept.push('\n');
        if is_tagged && is_code {
            break;
        }
        is_code |= is_tagged;
    }
    kept
}

/// The text from its first row on. A text with no row is left whole, to be refused.
fn without_title(text: &str) -> &str {
    let is_literal = |line: &str| {
        let line = without_call(line.trim());
        let first = line.trim_start_matches(|c| is_opening(c) || " \t\"'".contains(c));
        let word = first
            .split(|c| ends_a_cell(c) || "\"'".contains(c))
            .next()
            .unwrap_or_default();
        line.starts_with(is_opening)
            && (word.is_empty()
                || word.parse::<f64>().is_ok()
                || grid::row(word.as_bytes()).is_some())
    };
    let width = |line: &str| grid::row(line.as_bytes()).map(|cells| cells.len());
    let (mut top, mut rest) = (text, text);
    while let Some((line, below)) = rest.split_once('\n') {
        let declared = without_declaration(line);
        let next_width = || below.lines().next().and_then(width);
        let is_declared_row = || width(declared).is_some() && width(declared) == next_width();
        if declared.len() < line.len() && (is_literal(declared) || is_declared_row()) {
            return &rest[line.len() - declared.len()..];
        }
        if is_literal(line) {
            return rest;
        }
        if !grid::is_comment(line.as_bytes()) && grid::resembles_row(line.as_bytes()) {
            return top;
        }
        rest = below;
        // A spreadsheet's row of dead cells may be nothing but separators.
        if !grid::is_blank(line.as_bytes()) || line.trim_matches(' ').is_empty() {
            top = rest;
        }
    }
    without_declaration(text.trim())
}

/// What follows `board =`, `int[][] board =`, `Output:` and the like.
fn without_declaration(text: &str) -> &str {
    let first_line = text.lines().next().unwrap_or_default();
    match first_line.find('=').or(first_line.find(':')) {
        Some(end) if text.trim_start().starts_with(char::is_alphabetic) => &text[end + 1..],
        _ => text,
    }
}

/// The list in NumPy's `array([[0, 1], [1, 0]], dtype=uint8)`.
fn without_call(text: &str) -> &str {
    let call = text.trim_start_matches("np.").trim_start_matches("numpy.");
    match call.strip_prefix("array(") {
        Some(list) => list.rfind(']').map_or(list, |end| &list[..=end]),
        None => text,
    }
}

fn is_opening(c: char) -> bool {
    matches!(c, '[' | '{' | '(')
}

fn ends_a_cell(c: char) -> bool {
    c.is_whitespace() || is_opening(c) || matches!(c, ',' | ']' | '}' | ')')
}

struct Reader<'a> {
    rest: &'a str,
    rows: Vec<Vec<i32>>,
    /// The row being read.
    row: Vec<i32>,
}

impl Reader<'_> {
    /// `[[0,1],[1,0]]`, or the same rows with no brackets around them all.
    fn bracketed_rows(&mut self) -> Result<(), Error> {
        if self.rest[1..].trim_start().starts_with(is_opening) {
            self.list(Self::bracketed_row)?;
        } else {
            while self.rest.starts_with(is_opening) {
                self.bracketed_row()?;
                self.skip(',');
            }
        }
        match self.rest {
            "" => Ok(()),
            _ => Err(self.expected("the end of the board")),
        }
    }

    fn bracketed_row(&mut self) -> Result<(), Error> {
        self.list(Self::cell)?;
        self.end_row();
        Ok(())
    }

    /// Items between brackets, with commas or spaces between them.
    fn list(&mut self, item: fn(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        let brackets = [('[', ']'), ('{', '}'), ('(', ')')];
        let Some((_, close)) = brackets.into_iter().find(|&(open, _)| self.skip(open)) else {
            return Err(self.expected("a row in brackets"));
        };
        while !self.skip(close) {
            if self.rest.is_empty() || self.rest.starts_with([']', '}', ')']) {
                return Err(self.expected("the matching closing bracket"));
            }
            item(self)?;
            self.skip(',');
        }
        Ok(())
    }

    fn cell(&mut self) -> Result<(), Error> {
        let length = self.rest.find(ends_a_cell).unwrap_or(self.rest.len());
        if length == 0 {
            return Err(self.expected("0 or 1"));
        }
        let (word, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.push(word)
    }

    fn push(&mut self, word: &str) -> Result<(), Error> {
        self.row
            .push(match Style::default().state(word.as_bytes()) {
                Some(false) => DEAD,
                Some(true) => LIVE,
                None => {
                    return Err(Error::Value {
                        row: self.rows.len(),
                        column: self.row.len(),
                        value: found(word),
                    });
                }
            });
        Ok(())
    }

    fn end_row(&mut self) {
        self.rows.push(std::mem::take(&mut self.row));
    }

    /// Passes `wanted` if it comes next, and the space around it.
    fn skip(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start();
        let after = self.rest.strip_prefix(wanted);
        self.rest = after.map_or(self.rest, str::trim_start);
        after.is_some()
    }

    fn expected(&self, expected: &'static str) -> Error {
        Error::Syntax {
            row: self.rows.len(),
            column: self.row.len(),
            expected,
            found: found(self.rest),
        }
    }
}
