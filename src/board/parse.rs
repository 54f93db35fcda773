//! Matrices as people paste them: JSON, array literals of most languages, or plain rows.

use std::{io::Read, str::FromStr};

use super::{Board, Error, check::found, plain_rows, rows::Rows};
use crate::format::{
    Format, ReadError, ReadOptions, Warning,
    input::text::Text,
    paste::{
        drawn_rows::Style,
        literal::{self, Fault, Literal},
        splitter::{Expected, Splitter},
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
        Ok(Self::parse_with_warning(text, memory)?.0)
    }

    /// As [`parse_within`](Self::parse_within), with a warning if words were skipped.
    #[doc(hidden)]
    pub fn parse_with_warning(
        text: &[u8],
        memory: usize,
    ) -> Result<(Self, Option<Warning>), Error> {
        let left = memory.checked_sub(text.len());
        let mut rows = Rows::within(left.ok_or(Error::OutOfMemory)?);
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        let mut splitter = Splitter::new(
            Text::new(Box::new(text), 1),
            Expected::Board,
            &ReadOptions::new(),
        );
        let Some(first) = splitter.next_pattern().map_err(unclear)? else {
            let word = text
                .split(u8::is_ascii_whitespace)
                .find(|it| !it.is_empty());
            return Err(word.map_or(Error::Empty, |word| rows.wrong_value(word)));
        };
        let mut board = Vec::with_capacity(text.len() + 1);
        splitter.read_to_end(&mut board).map_err(unclear)?;
        let start = board.trim_ascii_start();
        if matches!(first.format, Some(Format::Json | Format::Matrix))
            || literal::opens_with_a_cell(start)
        {
            bracketed_rows(start, &mut rows)?;
        } else if first.format == Some(Format::Life106)
            || memchr::memmem::find_iter(&board, b"#P ").count() > 1
        {
            let reason = "its cells are placed by coordinates, and a board is a grid of rows";
            return Err(Error::Ambiguous { reason });
        } else {
            plain_rows::read(&board, start.starts_with(b"!"), &mut rows)?;
        }
        while splitter.next_pattern().map_err(unclear)?.is_some() {
            if !first.is_code {
                let reason = "the text holds more than one board or pattern";
                return Err(Error::Ambiguous { reason });
            }
        }
        let count = splitter.count;
        let more = (count > 1).then_some(Warning::MorePatterns { count });
        Ok((Self::new(rows.finish())?, more.or(splitter.prose.warning())))
    }
}

fn unclear(error: impl Into<ReadError>) -> Error {
    let reason = error.into().to_string();
    Error::Unclear { reason }
}

fn bracketed_rows(text: &[u8], rows: &mut Rows) -> Result<(), Error> {
    let mut text = Text::new(Box::new(text), 1);
    let mut literal =
        Literal::open(&mut text, Style::default()).map_err(|fault| locate(fault, rows))?;
    while literal.next_row().map_err(|fault| locate(fault, rows))? {
        while let Some(state) = literal.next_cell().map_err(|fault| locate(fault, rows))? {
            rows.push(state == 1)?;
        }
        rows.end_row()?;
    }
    literal.finish().map_err(|fault| locate(fault, rows))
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
