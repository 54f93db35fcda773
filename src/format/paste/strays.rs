//! Whether a line of words could hold cells of the pattern beside it, as `Glider: .O.` and
//! `111 // last row` do. It depends on how that pattern is written: `Generation 0` is only a title
//! above rows of three digits.

use super::{
    drawn_rows::{self, DEAD, LIVE, Style},
    literal,
};
use crate::{
    base::quote::quoted,
    format::{Format, ReadError, input::text},
};

/// The ways in which a pattern's cells are written.
#[derive(Debug, Default)]
pub(super) struct Notation {
    has_runs: bool,
    has_pairs: bool,
    /// The bytes that stand for a cell each, if it has rows.
    letters: Vec<u8>,
    style: Style,
    /// The fewest cells that a row can have.
    width: usize,
}

impl Notation {
    /// That of a pattern with these lines, which are not its comments.
    pub fn of(format: Format, rows: &[&[u8]], style: Style) -> Self {
        let mut notation = Self {
            has_runs: matches!(
                format,
                Format::Rle | Format::Macrocell | Format::MCell | Format::DbLife
            ),
            has_pairs: matches!(
                format,
                Format::Life105 | Format::Life106 | Format::Macrocell
            ),
            style,
            ..Self::default()
        };
        if format == Format::Matrix {
            notation.letters = notation.digits().collect();
            let text = rows.join(&b'\n');
            notation.width = tokens(literal::first_row(&text)).count();
        } else if matches!(format, Format::Plaintext | Format::Life105 | Format::DbLife) {
            notation.measure(rows);
        }
        notation
    }

    fn digits(&self) -> impl Iterator<Item = u8> + use<> {
        b'0'..=b'1' + self.style.extra_states.min(8)
    }

    fn measure(&mut self, rows: &[&[u8]]) {
        self.style = self.style.of(rows).unwrap_or_default();
        let is_used = |letter: &&u8| rows.iter().any(|row| row.contains(letter));
        self.letters = LIVE.iter().filter(is_used).copied().collect();
        if self.letters.is_empty() {
            self.letters = LIVE.into();
        }
        self.letters.extend(DEAD.iter().filter(is_used));
        match self.style.has_digits {
            true => self.letters.extend(self.digits()),
            false => self.letters.push(b'.'),
        }
        let widths = rows.iter().map(|row| self.style.fields(row).count());
        // Where dead cells may be left out, one live cell can be a whole row.
        let is_ragged = match self.style.is_drawing() {
            true => !drawn_rows::is_spelled_out(rows),
            false => {
                self.style.empty_is_dead
                    || rows
                        .iter()
                        .copied()
                        .flatten()
                        .all(|byte| b"XxOo*#,;|\t ".contains(byte))
            }
        };
        self.width = widths
            .filter(|&width| width > 0 && !is_ragged)
            .min()
            .unwrap_or(1);
    }

    /// The error for the first of these numbered lines that could hold cells.
    pub fn stray_in<'a>(
        &self,
        mut lines: impl Iterator<Item = (u64, &'a [u8])>,
    ) -> Option<ReadError> {
        let found = lines.find(|(_, text)| self.could_be_in(text));
        found.map(|(line, text)| stray(line, text))
    }

    /// Whether a line that is not part of the pattern could have been meant as one.
    pub fn could_be_in(&self, line: &[u8]) -> bool {
        if drawn_rows::is_comment(line) {
            // Among rows drawn in `#`, one with a remark after it looks like a comment.
            let first = text::words(line).next().unwrap_or_default();
            let first = first
                .split(|byte| b",;|".contains(byte))
                .next()
                .unwrap_or(first);
            let is_drawn = first.iter().all(|byte| self.letters.contains(byte));
            if !is_drawn || first == b"#" && !self.style.is_separated() {
                return false;
            }
        }
        let is_integer = |token: &[u8]| {
            let digits = token.strip_suffix(b".").unwrap_or(token);
            text::number::<i128>(digits).is_some()
        };
        let is_cell = |token: &[u8]| match token {
            [letter] => self.letters.contains(letter),
            _ => self.style.state(token).is_some(),
        };
        self.has_runs && tokens(line).any(is_runs)
            || self.has_pairs && holds_fields(line, 2, is_integer)
            || match self.style.is_separated() {
                _ if self.width == 0 => false,
                true => holds_fields(line, self.width, is_cell),
                false => self.holds_drawn_row(line),
            }
    }

    fn holds_drawn_row(&self, line: &[u8]) -> bool {
        let is_letter = |byte: &u8| self.letters.contains(byte);
        let is_drawn = |token: &[u8]| token.iter().all(is_letter);
        let is_row = |token: &[u8]| {
            let is_live = |cells: &[u8]| cells.iter().any(|byte| !DEAD.contains(byte));
            if self.style.has_digits {
                let mut numbers = token.split(u8::is_ascii_alphabetic);
                numbers.any(|cells| cells.len() >= self.width && is_drawn(cells))
            } else if is_drawn(token) {
                // A drawing may leave out the dead cells at the end of a row.
                token.len() >= self.width || is_live(token)
            } else {
                // Inside a word, two such letters are spelling, as in `BOOK`.
                let mut parts = token.split(|byte| !is_letter(byte)).enumerate();
                parts.any(|(at, cells)| cells.len() > 1 + usize::from(at > 0) && is_live(cells))
            }
        };
        let cells = tokens(line).filter(|token| is_drawn(token)).flatten();
        tokens(line).any(is_row) || is_between(line, is_drawn) && cells.count() >= self.width
    }
}

pub(super) fn stray(line: u64, text: &[u8]) -> ReadError {
    let message = format!(
        "{} could hold a cell, or stands between rows; give each row a line to itself, and start each line of words with '# '",
        quoted(text.trim_ascii())
    );
    ReadError::malformed(message).at(line)
}

/// Whether a line has this many cells in a row, or on the two sides of its words.
fn holds_fields(line: &[u8], width: usize, is_cell: impl Fn(&[u8]) -> bool + Copy) -> bool {
    let cells: Vec<_> = tokens(line).map(is_cell).collect();
    let mut rows = cells.split(|is_cell| !is_cell).map(<[bool]>::len);
    match is_between(line, is_cell) {
        true => rows.sum::<usize>() >= width,
        false => rows.any(|length| length >= width),
    }
}

fn is_between(line: &[u8], is_cell: impl Fn(&[u8]) -> bool) -> bool {
    tokens(line).next().is_some_and(&is_cell) && tokens(line).last().is_some_and(is_cell)
}

/// Whether a token is like `2bo$`, `24bo`, dbLife's `2.O`, or the `#L` before MCell's data. `$5` is money.
fn is_runs(token: &[u8]) -> bool {
    let is_made_of = |letters: &[u8], token: &[u8]| {
        (token.iter()).all(|byte| byte.is_ascii_digit() || letters.contains(byte))
    };
    let is_money = matches!(token, [b'$', price @ ..] if is_made_of(b".", price));
    token.contains(&b'$') && !is_money
        || token.len() > 1 && is_made_of(b"boO*.", token) && !is_made_of(b".", token)
        || token == b"#L"
}

/// The words, numbers and runs of cells in a line. A date or a time is one token, and a full stop
/// stays with what it follows.
fn tokens(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_inside = |at: usize| match (line[..at].last(), line[at], line.get(at + 1)) {
        (Some(b'0'..=b'9'), b'-' | b'/' | b':', Some(b'0'..=b'9')) => true,
        (_, b')' | b'"' | b'\'' | 0x80.., Some(b'.')) => true,
        (_, byte, _) => byte.is_ascii_alphanumeric() || b".+*#$".contains(&byte),
    };
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..line.len()).find(|&at| is_inside(at))?;
        end = (start..line.len())
            .find(|&at| !is_inside(at))
            .unwrap_or(line.len());
        Some(&line[start..end])
    })
}
