//! Which lines belong to a pattern that has started.

use super::{
    block::Block,
    lines::{Kind, Piece},
    literal::{self, CLOSING, OPENING},
};
use crate::format::{codecs::rle, input::text::words};

/// What tells where the lines of a pattern end.
#[derive(Clone, Copy, Debug)]
pub(super) enum Extent {
    /// The `!` of RLE.
    Runs {
        has_header: bool,
    },
    /// The last row. The latest one has this length.
    Rows {
        length: usize,
    },
    Brackets(Brackets),
}

/// The brackets of JSON or a matrix that are open.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Brackets {
    depth: i64,
    /// Whether brackets stand within brackets. If not, each pair is a row, and another may follow.
    is_nested: bool,
    is_json: bool,
    is_in_string: bool,
    is_escaped: bool,
}

impl Extent {
    pub fn brackets(is_json: bool) -> Self {
        Self::Brackets(Brackets {
            is_json,
            ..Brackets::default()
        })
    }

    /// Whether only a later line can tell whose piece this is.
    pub fn is_undecided(self, piece: &Piece) -> bool {
        match (self, piece.kind) {
            (Self::Brackets(brackets), kind) => brackets.depth <= 0 && kind == Kind::Blank,
            (Self::Runs { .. }, Kind::Comment) => !piece.text.trim_ascii().starts_with(b"!"),
            (_, kind) => matches!(kind, Kind::Blank | Kind::Comment),
        }
    }

    /// Whether a piece belongs to the pattern, if these comments stand above it.
    pub fn takes(self, piece: &Piece, comments: &Block) -> bool {
        let line = piece.text.trim_ascii();
        let goes_on = piece.kind == Kind::Words && !piece.starts_line;
        match (self, piece.kind) {
            (Self::Brackets(brackets), _) if brackets.is_in_string => true,
            (_, Kind::Tag(_) | Kind::Header | Kind::Mark(_) | Kind::Name) => false,
            (Self::Brackets(brackets), _) => {
                brackets.depth > 0 || goes_on || literal::opens_with_a_cell(line)
            }
            (_, Kind::Blank | Kind::Comment) => true,
            (Self::Runs { has_header: false }, _) => rle::bare_data(&[line]).is_some(),
            // Its `!` may be missing, and then words after a blank line end it.
            (Self::Runs { .. }, _) => {
                piece.previous != Kind::Blank
                    || line.contains(&b'$')
                    || !words(line).any(rle::is_word)
            }
            _ if starts_another_file(comments) => false,
            (_, Kind::Row) => true,
            (_, Kind::Runs) => !is_only_rle(line),
            // One word that is as long as the row above it may be a row in the wrong letters.
            (Self::Rows { length }, _) => {
                goes_on
                    || piece.previous == Kind::Row
                        && line.len() == length
                        && words(line).count() == 1
            }
        }
    }

    /// Moves past a piece that it has taken, and returns the place in it where the pattern ends.
    pub fn pass(&mut self, piece: &Piece) -> Option<usize> {
        let line = piece.text.trim_ascii();
        match self {
            _ if piece.kind == Kind::Name => Some(piece.text.len()),
            Self::Runs { .. } if line.starts_with(b"#") => None,
            Self::Runs { .. } => memchr::memchr(b'!', &piece.text).map(|at| at + 1),
            Self::Brackets(brackets) => brackets.pass(&piece.text),
            Self::Rows { length } => {
                *length = line.len();
                None
            }
        }
    }
}

impl Brackets {
    fn pass(&mut self, text: &[u8]) -> Option<usize> {
        for (at, byte) in text.iter().enumerate() {
            match byte {
                _ if std::mem::take(&mut self.is_escaped) => {}
                _ if self.depth <= 0 && self.starts_remark(*byte) => return Some(at),
                b'"' => self.is_in_string ^= self.is_json,
                _ if self.is_in_string => self.is_escaped = *byte == b'\\',
                _ if OPENING.contains(byte) => self.depth += 1,
                _ if CLOSING.contains(byte) => self.depth -= 1,
                _ => {}
            }
            self.is_nested |= self.depth > 1;
            if self.is_json && self.depth == 0 {
                return Some(at + 1);
            }
        }
        (self.depth <= 0 && self.is_nested).then_some(text.len())
    }

    /// More cells and brackets are kept with the matrix, for its reader to refuse.
    fn starts_remark(&self, byte: u8) -> bool {
        let is_kept = b"[]{}),;.".contains(&byte) || byte == b'(' && !self.is_nested;
        !(is_kept || byte.is_ascii_digit() || byte.is_ascii_whitespace())
    }
}

/// dbLife's rows have counts too, and a macrocell's have `$`.
pub(super) fn is_only_rle(runs: &[u8]) -> bool {
    runs.contains(&b'!') || runs.contains(&b'$') && runs.contains(&b'o')
}

/// Whether some comments between rows start the next of several plaintext files that were joined.
pub(super) fn starts_another_file(comments: &Block) -> bool {
    (comments.lines()).any(|(_, line)| line.starts_with(b"!Name"))
}
