//! What some lines that belong together are: their format, and whether they are a pattern at all.

use super::{
    block::Block,
    drawn_rows::{self, Style},
    heading::{Heading, heading, is_series},
    lines::Kind,
    literal,
};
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
    style: Style,
    has_blank_lines: bool,
}

impl<'a> Candidate<'a> {
    pub fn new(lines: &'a Block, place: Place, style: Style) -> Self {
        let has_blank_lines = lines
            .text
            .trim_ascii()
            .split(|&byte| byte == b'\n')
            .any(drawn_rows::is_blank);
        let lines = lines
            .lines()
            .map(|(_, line)| line)
            .filter(|line| !drawn_rows::is_blank(line));
        let (comments, body) = lines.partition(|line| drawn_rows::is_comment(line));
        Self {
            comments,
            body,
            place,
            style,
            has_blank_lines,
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
        // A grid of two columns is told by its quotes or decimals, if it has any.
        let is_plain = |line: &&[u8]| !line.iter().any(|byte| b"\".eE".contains(byte));
        // A later line that is no pair is then a fault in the list.
        let is_pair_list = self.body.iter().find_map(|line| match life::pair(line) {
            None => Some(false),
            Some(_) => (!drawn_rows::is_row(line)).then_some(true),
        });
        if has_bang && dblife::is_recognised(&self.body) {
            Format::DbLife
        } else if !has_bang && is_pair_list.unwrap_or(self.body.first().is_some_and(is_plain)) {
            Format::Life106
        } else if self.comments.iter().any(|line| life::is_105_line(line)) {
            Format::Life105
        } else {
            Format::Plaintext
        }
    }

    /// What the words just above a table, or its comments, say of its columns.
    pub fn heading(&self, above: &'a Block) -> Option<(&'a [u8], Heading)> {
        let row = self
            .body
            .first()
            .filter(|row| row.iter().any(u8::is_ascii_digit))?;
        let comments = self
            .comments
            .iter()
            .copied()
            .filter(|line| line.starts_with(b"#"));
        let lines: Vec<_> = comments
            .chain(above.lines().last().map(|(_, line)| line))
            .collect();
        let is_title =
            |line: &&&[u8]| !matches!(line, [b'#', b'A'..=b'W'] | [b'#', b'A'..=b'W', b' ', ..]);
        (lines.iter())
            .find_map(|&line| Some((line, heading(line, row)?)))
            .or_else(|| {
                let title = lines.iter().rfind(is_title)?;
                is_series(&self.body).then_some((*title, Heading::Other))
            })
            .or_else(|| {
                // Further up, it may be no heading of this table.
                let mut lines = above.lines().map(|(_, line)| line);
                let found = lines.find(|line| heading(line, row) == Some(Heading::YFirst));
                found.map(|line| (line, Heading::Other))
            })
    }

    /// Whether it has a title, and a blank line would plainly end it.
    pub fn is_titled(&self) -> bool {
        let is_drawn_row = |line: &&[u8]| line.iter().all(|byte| b".Oo*".contains(byte));
        let is_compact = match &self.body[..] {
            [line] => is_drawn_row(line) || line.starts_with(b"[["),
            rows => !self.has_blank_lines || rows.iter().all(is_drawn_row),
        };
        !self.place.is_first && !self.place.is_assigned && is_compact
    }

    /// Whether pairs are as much the rows of a grid, and Xlife's `#R` does not say otherwise.
    pub fn could_be_a_grid(&self) -> bool {
        self.body.iter().all(|line| self.style.row(line).is_some())
            && !self.comments.contains(&&b"#R"[..])
    }

    fn rank_of_rows(&self, format: Format) -> Rank {
        let is_declared =
            self.comments.iter().any(|line| line.starts_with(b"!")) || format == Format::Life105;
        let (lines, rows): (Vec<&[u8]>, Vec<_>) = (self.body.iter())
            .filter_map(|&line| Some((line, self.style.row(line)?)))
            .unzip();
        let pairs = self.body.iter().filter_map(|line| life::pair(line)).count();
        let holds = |line: &[u8], bytes: &[u8]| line.iter().any(|byte| bytes.contains(byte));
        let is_grid = match (&rows[..], &self.body[..]) {
            ([row], [line]) => row.len() >= 3 && holds(line, b"O,;\t"),
            ([_, _, ..], body) => {
                rows.iter().any(|row| row.len() > 1)
                    && (rows.iter().any(|row| row.contains(&0))
                        || body.iter().all(|line| holds(line, b"O123456789")))
            }
            _ => false,
        };
        // Among prose, a row in other letters than the rest may be an underline or a signature.
        let letters = [&b"Oo"[..], b"*", b"Xx", b"#"].into_iter();
        let letters = letters.filter(|letters| lines.iter().any(|line| holds(line, letters)));
        let is_alone = self.place.is_first && self.place.is_last;
        let is_pattern = rows.iter().flatten().any(|&state| state > 0)
            && (is_grid && letters.count() < 2 || is_declared || self.place.is_code)
            || pairs > 1
            || is_alone && rows.len() + pairs > 0
            || self.place.is_first && is_declared
            || format == Format::DbLife;
        // Its reader will say that the rule lacks some of these states.
        let any_states = Style::with_extra_states(u8::MAX - 1);
        let is_numbers = |line: &&[u8]| any_states.row(line).is_some_and(|row| row.len() > 2);
        match is_pattern {
            true => Rank::Pattern,
            false
                if rows.len() < self.body.len()
                    && self.body.len() > 1
                    && self.body.iter().all(is_numbers) =>
            {
                Rank::LastResort
            }
            false => Rank::Doubtful,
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
            _ if has_rows
                || self.place.is_first && self.place.is_last && !text.starts_with(b"(") =>
            {
                Rank::LastResort
            }
            _ => Rank::Doubtful,
        }
    }
}
