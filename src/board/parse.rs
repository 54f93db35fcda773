//! Matrices as people paste them: JSON, array literals of most languages, or plain rows.

use std::str::FromStr;

use super::{
    Board, Error,
    marks::{DEAD, LIVE},
};
use crate::quote::quoted;

impl FromStr for Board {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = without_declaration(text.trim_start_matches('\u{feff}').trim());
        let mut reader = Reader {
            rest: text.trim_end_matches([';', ',']).trim(),
            rows: Vec::new(),
            row: Vec::new(),
        };
        if reader.rest.starts_with(is_opening) {
            reader.bracketed_rows()?;
        } else {
            reader.plain_rows()?;
        }
        Self::new(reader.rows)
    }
}

/// What follows `board =`, `int[][] board =`, `Output:` and the like.
fn without_declaration(text: &str) -> &str {
    let first_line = text.lines().next().unwrap_or_default();
    match first_line.find('=').or(first_line.find(':')) {
        Some(end) if text.starts_with(char::is_alphabetic) => &text[end + 1..],
        _ => text,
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

    /// A row a line: `010`, `0 1 0` or `0,1,0`.
    fn plain_rows(&mut self) -> Result<(), Error> {
        let lines = self.rest.lines();
        // A carriage return alone ends a line too.
        for line in lines.flat_map(|line| line.trim_end().split('\r')) {
            let line = line.trim();
            if line.contains(|c| ends_a_cell(c) || matches!(c, ';' | '"')) {
                self.separated_cells(line)?;
            } else {
                line.matches(|_| true).try_for_each(|c| self.push(c))?;
            }
            self.end_row();
        }
        Ok(())
    }

    fn separated_cells(&mut self, line: &str) -> Result<(), Error> {
        // In `0 1; 1 0` the semicolon ends a row, so it is not taken for a comma there.
        let has_only_semicolons = !line.contains(ends_a_cell);
        for field in line.split_terminator(if has_only_semicolons { ';' } else { ',' }) {
            match field.trim() {
                "" => self.push("")?,
                cells => cells.split_whitespace().try_for_each(|c| self.push(c))?,
            }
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
        self.row.push(match word.trim_matches(['"', '\'']) {
            "0" | "0." | "0.0" => DEAD,
            "1" | "1." | "1.0" => LIVE,
            _ => {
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

fn found(text: &str) -> String {
    match text.lines().next() {
        Some(line) => quoted(line),
        None => "nothing".into(),
    }
}
