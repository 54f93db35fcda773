//! Where each pattern of a text starts and ends.
//!
//! A pattern starts at a line that could be a pattern's, and takes in every neighbouring line that
//! looks meant as part of it, so that its reader refuses a mistyped row. The words above and below
//! are then searched for stray cells. Only the start of a large pattern is held.

use std::{
    io::{self, Read},
    mem,
};

use super::{
    below::Below,
    block::Block,
    drawn_rows::{self, Style},
    extent::{Extent, is_only_rle},
    heading::{self, Heading},
    lines::{Kind, Lines, Piece},
    literal,
    prose::{MOST_PROSE, Prose},
    strays::Notation,
    verdict::{Candidate, Place, Rank},
};
use crate::format::{
    Format, ReadError, ReadErrorKind, ReadOptions,
    codecs::rle,
    error::ReadResult,
    input::text::{self, SAMPLE, Text},
};

/// What the text is expected to hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Expected {
    File,
    /// A grid or a matrix, so that no rows are taken for coordinates or for prose.
    Board,
    /// Patterns whose sender may wait for an answer to each.
    Stream,
}

/// The start of a pattern. Its text is then read from the [`Splitter`].
#[derive(Debug, Default)]
pub(crate) struct Found {
    /// `None` for a name.
    pub format: Option<Format>,
    pub line: u64,
    /// No words stand between it and the last pattern, or the top.
    pub is_first: bool,
    pub is_code: bool,
    /// It is a list of coordinates with y before x.
    pub is_y_first: bool,
}

pub(crate) struct Splitter<'a> {
    pub(super) lines: Lines<'a>,
    pub prose: Prose,
    /// How many patterns have been found.
    pub count: usize,
    expected: Expected,
    style: Style,
    /// The present pattern's text that has not been read, and how it goes on.
    body: Block,
    extent: Option<Extent>,
    below: Option<Below>,
    /// Why the present pattern must be refused.
    fault: Option<ReadError>,
    /// The next rows are written as the last pattern's are, and so are a pattern too.
    is_sequel: bool,
    /// What is read if the text ends with no other pattern.
    last_resort: Option<(Found, Block, Option<ReadError>)>,
}

impl<'a> Splitter<'a> {
    pub fn new(text: Text<'a>, expected: Expected, options: &ReadOptions) -> Self {
        Self {
            lines: Lines::new(text),
            prose: Prose::default(),
            count: 0,
            expected,
            style: Style::under(options),
            body: Block::default(),
            extent: None,
            below: None,
            fault: None,
            is_sequel: false,
            last_resort: None,
        }
    }

    /// Goes to the next pattern, past whatever is left of this one.
    pub fn next_pattern(&mut self) -> ReadResult<Option<Found>> {
        while self.refill()? {
            self.body.text.clear();
        }
        self.fault = None;
        while let Some(piece) = self.lines.next()? {
            if self.expected == Expected::File && self.count == 0 && self.prose.length > MOST_PROSE
            {
                break;
            } else if !self.prose.take(&piece)?
                && let Some(found) = self.gather(piece)?
            {
                (self.count, self.prose.names_a_rule) = (self.count + 1, false);
                return Ok(Some(found));
            }
        }
        // Plaintext with no cells has only its comments.
        if self.count + self.prose.length == 0 && self.prose.comments.text.starts_with(b"!") {
            let found = Found {
                format: Some(Format::Plaintext),
                line: self.prose.comments.first_line,
                ..Found::default()
            };
            self.last_resort = Some((found, mem::take(&mut self.prose.comments), None));
        }
        self.prose.skip_comments();
        let Some((found, body, fault)) = self.last_resort.take().filter(|_| self.count == 0) else {
            return Ok(None);
        };
        (self.count, self.body, self.fault) = (1, body, fault);
        Ok(Some(found))
    }

    /// Takes the words and rules below a pattern that has been read, as far as they have begun to arrive.
    pub(in crate::format) fn take_what_follows(&mut self) -> ReadResult<()> {
        while !self.refill()?
            && (self.prose.rules.is_open || self.lines.has_arrived())
            && let Some(piece) = self.lines.next()?
        {
            if !self.prose.take(&piece)? {
                self.lines.unread = Some(piece);
                break;
            }
        }
        Ok(())
    }

    /// Takes the lines that belong with this one, or enough of them to judge them by.
    fn gather(&mut self, mut first: Piece) -> ReadResult<Option<Found>> {
        let mut place = Place {
            kind: first.kind,
            is_first: self.prose.length == 0,
            is_code: self.lines.is_code,
            is_inline: self.prose.is_inline,
            is_expected: mem::take(&mut self.is_sequel),
            is_under_rule: self.prose.names_a_rule,
            ..Place::default()
        };
        let is_board = self.expected == Expected::Board;
        place.is_expected |= is_board && !place.is_inline;
        let start = match first.kind {
            Kind::Brackets(start) => start,
            Kind::Row if is_board && first.text.trim_ascii().get(..3).is_some_and(rle::is_word) => {
                literal::declaration(&first.text)
            }
            _ => 0,
        };
        place.is_assigned = first
            .text
            .drain(..start)
            .any(|byte| !byte.is_ascii_whitespace());
        let Some((extent, format)) = self.opening(&first)? else {
            self.prose.skip(first.line, &first.text);
            return Ok(None);
        };
        if matches!(first.kind, Kind::Brackets(_) | Kind::Name)
            || first.kind != Kind::Row && drawn_rows::is_blank(&self.prose.comments.text)
        {
            self.prose.skip_comments();
        }
        self.body = mem::take(&mut self.prose.comments);
        let enough = self.body.text.len() + SAMPLE;
        self.add(first, extent);
        while self.body.text.len() < enough && self.extend()? {}
        place.is_large = self.extent.is_some();
        place.is_last = self.lines.unread.is_none() && !place.is_inline;
        place.has_remark = self.lines.has_more_on_line();
        self.judge(format.or(is_board.then_some(Format::Plaintext)), place)
    }

    /// Takes the gathered lines for a pattern, or else for words.
    fn judge(&mut self, format: Option<Format>, place: Place) -> ReadResult<Option<Found>> {
        let candidate = Candidate::new(&self.body, place, self.style);
        let heading = candidate
            .heading(&self.prose.above)
            .filter(|_| format.is_none());
        let has_axes = heading.is_some_and(|(_, heading)| heading != Heading::Other);
        let format = format.or(has_axes.then_some(Format::Life106));
        let format = format.unwrap_or_else(|| candidate.format_of_rows());
        let rank = match heading {
            _ if has_axes => Rank::Pattern,
            Some(_) => candidate.rank(format).max(Rank::LastResort),
            None => candidate.rank(format),
        };
        if rank < Rank::LastResort || rank == Rank::LastResort && self.last_resort.is_some() {
            let words = mem::take(&mut self.body);
            self.prose.skip(
                words.first_line,
                words.text.strip_suffix(b"\n").unwrap_or(&words.text),
            );
            return Ok(None);
        }
        let found = Found {
            format: Some(format).filter(|_| place.kind != Kind::Name),
            line: self.body.first_line,
            is_first: place.is_first && rank == Rank::Pattern,
            is_code: place.is_code,
            is_y_first: matches!(heading, Some((_, Heading::YFirst))),
        };
        let notation = Notation::of(format, &candidate.body, self.style);
        let has_top = matches!(place.kind, Kind::Header | Kind::Mark(_) | Kind::Name);
        let above = self
            .prose
            .above
            .lines()
            .filter(|_| !has_top && !place.is_inline);
        let comments = (self.body.lines()).filter(|(_, line)| drawn_rows::is_comment(line));
        self.fault = notation.stray_in(above.chain(comments));
        match heading {
            // The heading has been read, and not skipped.
            Some((line, _)) if has_axes => {
                self.prose.skipped = self.prose.skipped.saturating_sub((line[0] != b'#').into());
            }
            Some((line, _)) if format == Format::Life106 || heading::fields(line).len() == 3 => {
                self.fault = Some(heading::refusal(line).at(found.line));
            }
            _ if format == Format::Life106 && !has_top && candidate.could_be_a_grid() => {
                (self.fault).get_or_insert_with(|| ambiguous_pairs().at(found.line));
            }
            _ => {}
        }
        self.prose.above = Block::default();
        let is_ended = match format {
            Format::Rle => {
                place.is_large || self.body.text.ends_with(b"!") || found.format.is_none()
            }
            // A stream's sender may be waiting, unless each row has brackets of its own.
            Format::Matrix => {
                self.expected == Expected::Stream
                    && self.lines.unread.is_none()
                    && !candidate.body.iter().copied().all(literal::is_one_list)
            }
            _ => format == Format::Json,
        };
        self.below = (!is_ended).then_some(Below {
            notation,
            is_titled: !has_top && format != Format::Rle && candidate.is_titled(),
            is_inline: place.is_inline,
        });
        if rank == Rank::Pattern {
            if let Some((_, matrix, _)) = self.last_resort.take() {
                self.prose.note(matrix.first_line, matrix.text.trim_ascii());
            }
            self.prose.length = 0;
            return Ok(Some(found));
        }
        self.search_below()?;
        let pattern = (found, mem::take(&mut self.body), self.fault.take());
        self.last_resort = Some(pattern);
        self.prose.length += 1;
        Ok(None)
    }

    /// How a pattern that starts with this piece ends, and its format if that is known.
    fn opening(&mut self, first: &Piece) -> ReadResult<Option<(Extent, Option<Format>)>> {
        let line = first.text.trim_ascii();
        let is_dblife = self.prose.comments.text.starts_with(b"!") && !is_only_rle(line);
        Ok(Some(match first.kind {
            Kind::Header => {
                let is_top = self.count + self.prose.length == 0;
                if !is_top && !rle::is_header(&[line]) {
                    let next = self.peek()?;
                    let is_data = next.contains(&b'!') && text::words(&next).count() == 1;
                    if !(rle::is_header(&[line, &next]) || is_data && first.starts_line) {
                        return Ok(None);
                    }
                }
                (Extent::Runs { has_header: true }, Some(Format::Rle))
            }
            Kind::Runs if !is_dblife => (Extent::Runs { has_header: false }, Some(Format::Rle)),
            Kind::Brackets(_) => {
                // What the brackets hold may start on the next line.
                let is_open = line.iter().all(|byte| literal::OPENING.contains(byte));
                let next = if is_open { self.peek()? } else { Vec::new() };
                let start = [line, &next].concat();
                let is_object = literal::is_object(&start);
                if is_open && !is_object && !literal::opens_with_a_cell(&start) {
                    return Ok(None);
                }
                let format = if is_object {
                    Format::Json
                } else {
                    Format::Matrix
                };
                (Extent::brackets(is_object), Some(format))
            }
            Kind::Mark(format) => (Extent::Rows { length: 0 }, Some(format)),
            Kind::Name => (Extent::Rows { length: 0 }, Some(Format::Rle)),
            _ => (Extent::Rows { length: 0 }, None),
        }))
    }

    /// The text of the next piece that is not blank.
    fn peek(&mut self) -> ReadResult<Vec<u8>> {
        while let Some(piece) = self.lines.next()? {
            if piece.kind != Kind::Blank {
                return Ok(self.lines.unread.insert(piece).text.clone());
            }
        }
        Ok(Vec::new())
    }

    /// Takes one more piece of the present pattern, and says whether it had one.
    fn extend(&mut self) -> ReadResult<bool> {
        let Some(extent) = self.extent.take() else {
            return Ok(false);
        };
        let piece = self.lines.next()?;
        let next = piece.as_ref().map(|piece| piece.kind);
        match piece {
            Some(piece)
                if extent.is_undecided(&piece) && self.prose.comments.text.len() < MOST_PROSE =>
            {
                self.prose.comments.push(piece.line, &piece.text);
                self.extent = Some(extent);
            }
            Some(piece) if extent.takes(&piece, &self.prose.comments) => self.add(piece, extent),
            _ => {
                // The comments above another pattern are that one's.
                if matches!(next, None | Some(Kind::Words | Kind::Tag(_)))
                    && matches!(extent, Extent::Rows { .. })
                {
                    self.body.append(&mut self.prose.comments);
                }
                // RLE that is cut off is refused at its last line, which must be whole.
                self.body.text.push(b'\n');
                self.lines.unread = piece;
            }
        }
        Ok(self.extent.is_some())
    }

    /// Adds a piece to the pattern.
    fn add(&mut self, mut piece: Piece, mut extent: Extent) {
        match extent.pass(&piece) {
            Some(end) => self.lines.shorten(&mut piece, end),
            None => self.extent = Some(extent),
        }
        if let Some(below) = &self.below {
            self.fault = (self.fault.take())
                .or_else(|| below.notation.stray_in(self.prose.comments.lines()));
        }
        self.body.append(&mut self.prose.comments);
        self.body.push(piece.line, &piece.text);
    }

    fn search_below(&mut self) -> ReadResult<()> {
        if let Some(below) = self.below.take() {
            self.is_sequel = below.search(&mut self.lines, &mut self.prose, &mut self.fault)?;
        }
        Ok(())
    }

    /// Gets more of the present pattern's text, and says whether there is any.
    fn refill(&mut self) -> ReadResult<bool> {
        while self.body.text.len() < SAMPLE && self.extent.is_some() {
            if !matches!(self.extent, Some(Extent::Brackets(_)))
                && self.prose.comments.first_line == 0
                && let Some((line, text)) = self.lines.plain_lines()?
            {
                self.body.push(line, &text);
            } else {
                self.extend()?;
            }
        }
        if self.extent.is_none() {
            self.search_below()?;
        }
        Ok(!self.body.text.is_empty())
    }
}

/// The text of the present pattern, without its markup. It fails if cells may have been left out.
impl Read for Splitter<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.refill().map_err(io::Error::other)?;
        if let Some(fault) = self.fault.take() {
            return Err(io::Error::other(fault));
        }
        let count = (&self.body.text[..]).read(into)?;
        self.body.text.drain(..count);
        Ok(count)
    }
}

fn ambiguous_pairs() -> ReadError {
    ReadError::new(
        ReadErrorKind::Ambiguous,
        "ambiguous: these lines could be a grid of two columns, or coordinate pairs\n  Put '#Life 1.06' above coordinates, or '!' above a grid.",
    )
}
