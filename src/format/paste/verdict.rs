//! What some lines that belong together are: their format, and whether they are a pattern at all.

use super::{block::Block, drawn_rows, lines::Kind, literal};
use crate::format::{
    Format,
    codecs::{dblife, life, rle},
};

/// How surely some lines are a pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rank {
    Words,
    /// They could be a number, an ellipsis or a rule across the page, unless a board is expected.
    Doubtful,
    /// Prose about a pattern may hold a matrix, so this one counts only if no other pattern does.
    LastResort,
    Pattern,
}

/// How some lines start, and what stands around them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Place {
    pub kind: Kind,
    /// No words stand above them, or below them.
    pub is_first: bool,
    pub is_last: bool,
    pub is_code: bool,
    /// They stand between backticks, or the like.
    pub is_inline: bool,
    /// They follow something like `board =`, or words follow on their last line.
    pub is_assigned: bool,
    pub has_remark: bool,
    /// The words above name a rule, which RLE without a header would lose.
    pub is_under_rule: bool,
    /// Rows are expected here, whatever they look like.
    pub is_expected: bool,
    /// They are only the start of many.
    pub is_large: bool,
}

/// Lines that may be a pattern.
pub(super) struct Candidate<'a> {
    comments: Vec<&'a [u8]>,
    pub body: Vec<&'a [u8]>,
    place: Place,
}

impl<'a> Candidate<'a> {
    pub fn new(lines: &'a Block, place: Place) -> Self {
        let lines = lines
            .lines()
            .map(|(_, line)| line)
            .filter(|line| !drawn_rows::is_blank(line));
        let (comments, body) = lines.partition(|line| drawn_rows::is_comment(line));
        Self {
            comments,
            body,
            place,
        }
    }

    pub fn rank(&self, format: Format) -> Rank {
        let rank = match self.place.kind {
            _ if self.place.is_large => Rank::Pattern,
            Kind::Header | Kind::Mark(_) | Kind::Name => Rank::Pattern,
            Kind::Brackets(_) => self.rank_of_brackets(format),
            _ if format == Format::Rle => self.rank_of_runs(),
            _ => self.rank_of_rows(format),
        };
        if self.place.is_expected && rank > Rank::Words {
            Rank::Pattern
        } else {
            rank
        }
    }

    /// The format of rows that no first line names.
    pub fn format_of_rows(&self) -> Format {
        let has_bang = self.comments.iter().any(|line| line.starts_with(b"!"));
        // A later line that is no pair is then a fault in the list.
        let is_pair_list = self.body.iter().find_map(|line| match life::pair(line) {
            None => Some(false),
            Some(_) => drawn_rows::row(line).is_none().then_some(true),
        });
        if has_bang && dblife::is_recognised(&self.body) {
            Format::DbLife
        } else if !has_bang && is_pair_list.unwrap_or(!self.body.is_empty()) {
            Format::Life106
        } else if self.comments.iter().any(|line| life::is_105_line(line)) {
            Format::Life105
        } else {
            Format::Plaintext
        }
    }

    /// Whether every line is as much a row of a grid as a pair.
    pub fn is_all_rows(&self) -> bool {
        self.body.iter().all(|line| drawn_rows::row(line).is_some())
    }

    fn rank_of_rows(&self, format: Format) -> Rank {
        let is_declared =
            self.comments.iter().any(|line| line.starts_with(b"!")) || format == Format::Life105;
        let (lines, rows): (Vec<&[u8]>, Vec<_>) = (self.body.iter())
            .filter_map(|&line| Some((line, drawn_rows::row(line)?)))
            .unzip();
        let pairs = self.body.iter().filter_map(|line| life::pair(line)).count();
        let holds = |line: &[u8], bytes: &[u8]| line.iter().any(|byte| bytes.contains(byte));
        let is_grid = match (&rows[..], &self.body[..]) {
            ([row], [line]) => row.len() >= 3 && holds(line, b"O,;\t"),
            ([_, _, ..], body) => {
                rows.iter().any(|row| row.len() > 1)
                    && (rows.iter().any(|row| row.contains(&false))
                        || body.iter().all(|line| holds(line, b"O1")))
            }
            _ => false,
        };
        // Among prose, a row in other letters than the rest may be an underline or a signature.
        let letters = [&b"Oo"[..], b"*", b"Xx", b"#"].into_iter();
        let letters = letters.filter(|letters| lines.iter().any(|line| holds(line, letters)));
        let is_alone = self.place.is_first && self.place.is_last;
        let is_pattern = rows.iter().flatten().any(|&is_live| is_live)
            && (is_grid && letters.count() < 2 || is_declared || self.place.is_code)
            || pairs > 1
            || is_alone && rows.len() + pairs > 0
            || self.place.is_first && is_declared
            || format == Format::DbLife;
        if is_pattern {
            Rank::Pattern
        } else {
            Rank::Doubtful
        }
    }

    /// Of RLE without a header, which could be a word.
    fn rank_of_runs(&self) -> Rank {
        let is_pattern = match rle::bare_data(&self.body) {
            _ if self.place.is_under_rule => false,
            // It is mistyped, and its reader will say so.
            None => true,
            Some(data) if self.place.is_first => {
                data.is_ended || data.has_row_end && self.place.is_last
            }
            Some(data) => {
                data.is_ended && data.has_live_cell && (data.has_row_end || data.has_count)
            }
        };
        if is_pattern {
            Rank::Pattern
        } else {
            Rank::Words
        }
    }

    fn rank_of_brackets(&self, format: Format) -> Rank {
        let text = self.body.join(&b'\n').to_ascii_lowercase();
        let holds = |word: &[u8]| memchr::memmem::find(&text, word).is_some();
        let marks = text
            .iter()
            .copied()
            .filter(|byte| b",[]{}()".contains(byte));
        let marks: Vec<_> = marks.collect();
        let pairs = marks.iter().filter(|mark| literal::OPENING.contains(mark));
        let has_rows = pairs.count() > 1 || literal::has_row_ends(&text);
        match (format, &marks[..]) {
            (Format::Json, _)
                if self.place.is_first || holds(b"\"cells\"") || holds(b"\"board\"") =>
            {
                Rank::Pattern
            }
            (Format::Json, _) => Rank::Words,
            _ if !literal::opens_with_a_cell(&text) && !self.place.is_first => Rank::Words,
            // `(1) First` numbers a paragraph.
            _ if !has_rows && self.place.has_remark => Rank::Words,
            // These could be coordinates.
            (_, [b'(', b',', b')', ..] | [_, b'(', b',', b')', ..]) => Rank::Doubtful,
            _ if has_rows && !self.place.is_assigned && (self.place.is_first || holds(b"1")) => {
                Rank::Pattern
            }
            _ if has_rows || self.place.is_first && !text.starts_with(b"(") => Rank::LastResort,
            _ => Rank::Doubtful,
        }
    }
}
