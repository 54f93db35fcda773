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
    block::Block,
    drawn_rows::{self, Style},
    extent::{Extent, is_only_rle, starts_another_file},
    heading::{self, Heading},
    lines::{Kind, Lines, Piece},
    literal,
    markup::Tag,
    strays::{Notation, stray},
    verdict::{Candidate, Place, Rank},
};
use crate::base::quote::quoted;
use crate::format::{
    Format, ReadError, ReadErrorKind, ReadOptions, Warning,
    codecs::rle,
    error::ReadResult,
    input::{
        limits::{self, MAX_COMMENT_BYTES},
        text::{self, SAMPLE, Text},
    },
    rules::embedded::RuleSections,
};

/// As much prose as may come before a file's first pattern, and as is searched for stray cells.
const MOST_PROSE: usize = 1 << 20;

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

/// How to search the words under a pattern.
struct Below {
    notation: Notation,
    /// It has a title, so a blank line and more words may start another pattern.
    is_titled: bool,
    /// It stands between backticks, or the like.
    is_inline: bool,
}

/// The lines with words that were passed over.
#[derive(Default)]
struct Skipped {
    first: (u64, String),
    last_line: u64,
    count: u64,
}

impl Skipped {
    fn add(&mut self, line: u64, text: &[u8]) {
        let text = text.trim_ascii();
        if line > self.last_line && !text.iter().all(|byte| b".,;:)-=_".contains(byte)) {
            if self.count == 0 {
                self.first = (
                    line,
                    quoted(text.split(|&byte| byte == b'\n').next().unwrap_or(text)),
                );
            }
            let more = memchr::memchr_iter(b'\n', text).count() as u64;
            (self.last_line, self.count) = (line + more, self.count + 1 + more);
        }
    }
}

pub(crate) struct Splitter<'a> {
    pub(super) lines: Lines<'a>,
    expected: Expected,
    style: Style,
    skipped: Skipped,
    /// The present pattern's text that has not been read, and how it goes on.
    body: Block,
    extent: Option<Extent>,
    below: Option<Below>,
    /// Why the present pattern must be refused.
    fault: Option<ReadError>,
    /// Comments and blank lines, which may prove to be this pattern's or the next one's.
    comments: Block,
    /// The words since the last pattern or fence.
    above: Block,
    prose_bytes: usize,
    names_a_rule: bool,
    /// A backtick or the like stands just before the comments, or else before the latest piece.
    is_inline: bool,
    /// The next rows are written as the last pattern's are, and so are a pattern too.
    is_sequel: bool,
    last_resort: Option<(Found, Block, Option<ReadError>)>,
    pub count: usize,
    pub(in crate::format) rules: RuleSections,
    /// Whether any words or comments belong to no pattern.
    pub(in crate::format) has_other_text: bool,
}

impl<'a> Splitter<'a> {
    pub fn new(text: Text<'a>, expected: Expected, options: &ReadOptions) -> Self {
        Self {
            style: Style::under(options),
            skipped: Skipped::default(),
            lines: Lines::new(text),
            expected,
            body: Block::default(),
            extent: None,
            below: None,
            fault: None,
            comments: Block::default(),
            above: Block::default(),
            prose_bytes: 0,
            names_a_rule: false,
            is_inline: false,
            is_sequel: false,
            last_resort: None,
            count: 0,
            rules: RuleSections::default(),
            has_other_text: false,
        }
    }

    /// Goes to the next pattern, past whatever is left of this one.
    pub fn next_pattern(&mut self) -> ReadResult<Option<Found>> {
        while self.refill()? {
            self.body.text.clear();
        }
        self.fault = None;
        while let Some(piece) = self.lines.next()? {
            if self.expected == Expected::File && self.count == 0 && self.prose_bytes > MOST_PROSE {
                break;
            } else if !self.pass(&piece)?
                && let Some(found) = self.gather(piece)?
            {
                (self.count, self.names_a_rule) = (self.count + 1, false);
                return Ok(Some(found));
            }
        }
        // Plaintext with no cells has only its comments.
        if self.count + self.prose_bytes == 0 && self.comments.text.starts_with(b"!") {
            let found = Found {
                format: Some(Format::Plaintext),
                line: self.comments.first_line,
                ..Found::default()
            };
            self.last_resort = Some((found, mem::take(&mut self.comments), None));
        }
        self.pass_comments();
        let Some((found, body, fault)) = self.last_resort.take().filter(|_| self.count == 0) else {
            return Ok(None);
        };
        (self.count, self.body, self.fault) = (1, body, fault);
        Ok(Some(found))
    }

    /// The warning for the words that have been passed over since the last one.
    pub fn skipped(&mut self) -> Option<Warning> {
        let Skipped {
            first: (line, text),
            count,
            ..
        } = mem::take(&mut self.skipped);
        (count > 0).then_some(Warning::Skipped { line, text, count })
    }

    /// Takes the `@RULE` sections that stand straight below a pattern, if they have begun to arrive.
    pub(in crate::format) fn take_rules_below(&mut self) -> ReadResult<()> {
        while !self.refill()?
            && (self.rules.is_open || self.lines.has_arrived())
            && let Some(piece) = self.lines.next()?
        {
            let is_words = piece.kind == Kind::Words && !piece.text.starts_with(b"@");
            if is_words && !self.rules.is_open || !self.pass(&piece)? {
                self.lines.unread = Some(piece);
                break;
            }
        }
        Ok(())
    }

    /// Why a text that has ended had no pattern.
    pub(in crate::format) fn nothing_found(&self) -> ReadError {
        match self.has_other_text || self.rules.found().is_some() {
            true => ReadError::unrecognised(),
            false => ReadError::new(ReadErrorKind::Empty, "the file is empty"),
        }
    }

    /// Takes a piece that stands outside the patterns, unless one may start with it.
    fn pass(&mut self, piece: &Piece) -> ReadResult<bool> {
        let is_edge = matches!(piece.kind, Kind::Tag(tag) if tag != Tag::Other);
        // A remark at the end of a rule's line may hold a header, or tildes.
        self.rules.is_open &= match piece.kind {
            Kind::Header | Kind::Tag(Tag::Fence) => {
                !piece.starts_line && piece.previous != Kind::Blank
            }
            _ => !is_edge,
        };
        if self.comments.text.is_empty() {
            self.is_inline = !piece.starts_line
                && piece.previous == Kind::Tag(Tag::Other)
                && !piece.text.starts_with(b" ");
        }
        let is_in_rule = self.rules.take(piece.line, &piece.text)?;
        match piece.kind {
            Kind::Blank if self.comments.text.is_empty() && piece.text.trim_ascii().is_empty() => {}
            Kind::Blank | Kind::Comment => self.comments.push(piece.line, &piece.text),
            _ if is_in_rule => self.comments = Block::default(),
            Kind::Tag(_) => self.pass_comments(),
            Kind::Words => self.pass_words(piece.line, &piece.text),
            _ => return Ok(false),
        }
        if is_edge || self.above.text.len() > MOST_PROSE {
            self.above = Block::default();
        }
        match self.comments.text.len() > MAX_COMMENT_BYTES {
            true => Err(limits::too_many_comments().into()),
            false => Ok(true),
        }
    }

    fn pass_comments(&mut self) {
        self.has_other_text |= !drawn_rows::is_blank(&self.comments.text);
        self.above.append(&mut self.comments);
    }

    fn pass_words(&mut self, line: u64, words: &[u8]) {
        // NumPy follows an array with its type.
        if words.starts_with(b"dtype=") {
            return;
        }
        self.pass_comments();
        self.above.push(line, words);
        self.skipped.add(line, words);
        self.prose_bytes += words.len() + 1;
        self.has_other_text = true;
        let is_rule = |word: &[u8]| word.eq_ignore_ascii_case(b"rule");
        self.names_a_rule =
            words.windows(4).any(is_rule) && words.iter().any(|byte| b"=/".contains(byte));
    }

    /// Takes the lines that belong with this one, or enough of them to judge them by.
    fn gather(&mut self, mut first: Piece) -> ReadResult<Option<Found>> {
        let mut place = Place {
            kind: first.kind,
            is_first: self.prose_bytes == 0,
            is_code: self.lines.is_code,
            is_inline: self.is_inline,
            is_expected: mem::take(&mut self.is_sequel),
            is_under_rule: self.names_a_rule,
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
            self.pass_words(first.line, &first.text);
            return Ok(None);
        };
        if matches!(first.kind, Kind::Brackets(_) | Kind::Name)
            || first.kind != Kind::Row && drawn_rows::is_blank(&self.comments.text)
        {
            self.pass_comments();
        }
        self.body = mem::take(&mut self.comments);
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
        let heading = candidate.heading(&self.above).filter(|_| format.is_none());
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
            self.pass_words(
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
        let above = self.above.lines().filter(|_| !has_top && !place.is_inline);
        let comments = (self.body.lines()).filter(|(_, line)| drawn_rows::is_comment(line));
        self.fault = notation.stray_in(above.chain(comments));
        match heading {
            // The heading has been read, and not skipped.
            Some((line, _)) if has_axes => {
                self.skipped.count -= u64::from(line[0] != b'#').min(self.skipped.count)
            }
            Some((line, _)) if format == Format::Life106 || heading::fields(line).len() == 3 => {
                self.fault = Some(no_coordinates(line).at(found.line));
            }
            _ if format == Format::Life106 && !has_top && candidate.could_be_a_grid() => {
                (self.fault).get_or_insert_with(|| ambiguous_pairs().at(found.line));
            }
            _ => {}
        }
        self.above = Block::default();
        let is_ended = match format {
            Format::Rle => {
                place.is_large || self.body.text.ends_with(b"!") || found.format.is_none()
            }
            Format::Matrix => self.expected == Expected::Stream && self.lines.unread.is_none(),
            _ => format == Format::Json,
        };
        self.below = (!is_ended).then_some(Below {
            notation,
            is_titled: !has_top && format != Format::Rle && candidate.is_titled(),
            is_inline: place.is_inline,
        });
        if rank == Rank::Pattern {
            if let Some((_, matrix, _)) = self.last_resort.take() {
                self.skipped.last_line = 0;
                self.skipped.add(matrix.first_line, &matrix.text);
                self.has_other_text = true;
            }
            self.prose_bytes = 0;
            return Ok(Some(found));
        }
        self.search_below()?;
        let pattern = (found, mem::take(&mut self.body), self.fault.take());
        self.last_resort = Some(pattern);
        self.prose_bytes += 1;
        Ok(None)
    }

    /// How a pattern that starts with this piece ends, and its format if that is known.
    fn opening(&mut self, first: &Piece) -> ReadResult<Option<(Extent, Option<Format>)>> {
        let line = first.text.trim_ascii();
        let is_dblife = self.comments.text.starts_with(b"!") && !is_only_rle(line);
        Ok(Some(match first.kind {
            Kind::Header => {
                let is_top = self.count + self.prose_bytes == 0;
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
            Some(piece) if extent.is_undecided(&piece) && self.comments.text.len() < MOST_PROSE => {
                self.comments.push(piece.line, &piece.text);
                self.extent = Some(extent);
            }
            Some(piece) if extent.takes(&piece, &self.comments) => self.add(piece, extent),
            _ => {
                // The comments above another pattern are that one's.
                if matches!(next, None | Some(Kind::Words | Kind::Tag(_)))
                    && matches!(extent, Extent::Rows { .. })
                {
                    self.body.append(&mut self.comments);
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
            self.fault =
                (self.fault.take()).or_else(|| below.notation.stray_in(self.comments.lines()));
        }
        self.body.append(&mut self.comments);
        self.body.push(piece.line, &piece.text);
    }

    /// Reads on to where another pattern may start, and notes any stray cells on the way.
    fn search_below(&mut self) -> ReadResult<()> {
        let Some(below) = self.below.take() else {
            return Ok(());
        };
        let (mut has_gap, mut words) = (false, None);
        while let Some(piece) = self.lines.next()? {
            has_gap |= piece.previous == Kind::Blank && words.is_none();
            let has_cells = below.notation.could_be_in(&piece.text);
            let is_row = piece.kind == Kind::Row && piece.starts_line;
            let is_over = match piece.kind {
                Kind::Tag(tag) => tag != Tag::Other || below.is_inline,
                Kind::Blank | Kind::Comment | Kind::Words => false,
                Kind::Header | Kind::Mark(_) | Kind::Name => true,
                _ if starts_another_file(&self.comments) => true,
                _ if has_cells => has_gap && below.is_titled,
                // A footnote such as `[1]`, or a word such as `boo`, starts no pattern.
                Kind::Brackets(_) => !literal::is_one_list(&piece.text),
                Kind::Runs => is_only_rle(&piece.text),
                _ => has_gap || piece.previous == Kind::Blank || !is_row,
            };
            if is_over {
                self.is_sequel = has_cells && is_row;
                self.lines.unread = Some(piece);
                break;
            }
            if !self.pass(&piece)? {
                self.pass_words(piece.line, &piece.text);
            }
            if self.rules.is_open {
                break;
            } else if has_cells || is_row {
                // Between two rows it is the words that are out of place.
                let blamed = words.take().filter(|_| is_row);
                let blamed = blamed.unwrap_or_else(|| stray(piece.line, &piece.text));
                self.fault.get_or_insert(blamed);
            } else if piece.kind == Kind::Words {
                words.get_or_insert_with(|| stray(piece.line, &piece.text));
            }
        }
        Ok(())
    }

    /// Gets more of the present pattern's text, and says whether there is any.
    fn refill(&mut self) -> ReadResult<bool> {
        while self.body.text.len() < SAMPLE && self.extent.is_some() {
            if !matches!(self.extent, Some(Extent::Brackets(_)))
                && self.comments.first_line == 0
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

fn no_coordinates(heading: &[u8]) -> ReadError {
    let message = format!(
        "the table under {} is no pattern: coordinates are two columns, headed x and y or not at all\n  If that line is a title, remove it.",
        quoted(heading)
    );
    ReadError::new(ReadErrorKind::Ambiguous, message)
}

fn ambiguous_pairs() -> ReadError {
    ReadError::new(
        ReadErrorKind::Ambiguous,
        "ambiguous: these lines could be a grid of two columns, or coordinate pairs\n  Put '#Life 1.06' above coordinates, or '!' above a grid.",
    )
}
