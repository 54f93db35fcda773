//! The classifier: it cuts a text into lines, and says what each one is when taken alone.
//!
//! A line is cut again at each tag, before an RLE header and after a `!`, since a pattern can start
//! or end there. Nothing is read past the present line, so a pipe is never waited on needlessly.

use memchr::memrchr;

use super::{
    drawn_rows, literal,
    markup::{self, Tag},
};
use crate::format::{
    Format,
    codecs::{dblife, life, rle},
    error::ReadResult,
    input::text::{self, LINE_START, Text},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    /// White space, or the `,,,` of a spreadsheet's empty row.
    #[default]
    Blank,
    Tag(Tag),
    Comment,
    /// The first line of a format, such as `#Life 1.06`.
    Mark(Format),
    /// `x = `, as an RLE header starts.
    Header,
    /// RLE data.
    Runs,
    /// The start of a matrix or of JSON, at this offset.
    Brackets(usize),
    /// A row of cells or a pair of coordinates, or what looks meant as one.
    Row,
    /// An apgcode, a soup or a built-in name, in a stream.
    Name,
    Words,
}

/// A line without its quote marks, or a part of one.
#[derive(Debug)]
pub(super) struct Piece {
    pub line: u64,
    pub text: Vec<u8>,
    pub kind: Kind,
    pub starts_line: bool,
    /// What came just before it.
    pub previous: Kind,
}

pub(super) struct Lines<'a> {
    pub text: Text<'a>,
    pub is_name: fn(&[u8]) -> bool,
    /// Whether a fence or a tag such as `[code]` is open.
    pub is_code: bool,
    /// A piece that was put back.
    pub unread: Option<Piece>,
    /// The present line or, of a long one, the present part; and how much of it has been cut off.
    part: Vec<u8>,
    used: usize,
    line: u64,
    previous: Kind,
}

impl<'a> Lines<'a> {
    pub fn new(mut text: Text<'a>) -> Self {
        let line = text.line_number() - u64::from(text.is_at_line_start());
        Self {
            text,
            is_name: |_| false,
            is_code: false,
            unread: None,
            part: Vec::new(),
            used: 0,
            line,
            previous: Kind::Blank,
        }
    }

    pub fn next(&mut self) -> ReadResult<Option<Piece>> {
        if self.unread.is_some() {
            return Ok(self.unread.take());
        }
        let (mut starts_line, mut continues) = (false, false);
        if self.used == self.part.len() {
            let Some(part) = self.text.part_of_line()? else {
                return Ok(None);
            };
            starts_line = std::mem::replace(&mut self.line, part.number) < part.number;
            continues = !starts_line && !self.part.is_empty();
            self.part = markup::unquoted(part.text).to_vec();
            self.used = 0;
        }
        let rest = &self.part[self.used..];
        let (length, kind) = match markup::tag(rest) {
            _ if continues && self.previous == Kind::Comment => (rest.len(), Kind::Comment),
            Some((tag, length)) => (length, Kind::Tag(tag)),
            None => match &rest[..self.cut(rest)] {
                text if continues => (text.len(), Kind::Words),
                text => (text.len(), self.classify(text, starts_line)),
            },
        };
        self.is_code = match kind {
            Kind::Tag(Tag::OpensCode) => true,
            Kind::Tag(Tag::ClosesCode) => false,
            Kind::Tag(Tag::Fence) => !self.is_code,
            _ => self.is_code,
        };
        let text = match kind {
            Kind::Comment => rest[..length].into(),
            _ => text::with_plain_spaces(&rest[..length]).into(),
        };
        self.used += length;
        let previous = self.previous;
        if starts_line || kind != Kind::Blank {
            self.previous = kind;
        }
        let line = self.line;
        Ok(Some(Piece {
            line,
            text,
            kind,
            starts_line,
            previous,
        }))
    }

    /// Shortens the latest piece to this length. The rest of it will come again.
    pub fn shorten(&mut self, piece: &mut Piece, length: usize) {
        self.used -= piece.text.len() - length;
        piece.text.truncate(length);
    }

    /// Whether more text has come than has been taken.
    pub fn has_arrived(&mut self) -> bool {
        self.unread.is_some()
            || self.used < self.part.len()
            || self.text.peek(0).is_ok_and(|text| !text.is_empty())
    }

    /// Whether the latest piece was not the last of its line, nor followed by a tag.
    pub fn has_more_on_line(&self) -> bool {
        let rest = self.part[self.used..].trim_ascii();
        self.unread.is_none() && !rest.is_empty() && markup::tag(rest).is_none()
    }

    /// The next lines, with their number, as far as they hold only bytes that cannot end a pattern.
    /// A large pattern goes by much faster so.
    pub fn plain_lines(&mut self) -> ReadResult<Option<(u64, Vec<u8>)>> {
        if self.unread.is_some() || self.used < self.part.len() {
            return Ok(None);
        }
        let (line, ahead) = (self.text.line_number(), self.text.peek(1)?);
        let is_plain = |byte: &&u8| {
            matches!(
                byte,
                b'\t' | b'\n' | b' ' | b'#' | b'$' | b'*'..=b'9' | b';' | b'A'..=b'X' | b'b' | b'o'..=b'y'
            )
        };
        let plain = &ahead[..ahead.iter().take_while(is_plain).count()];
        let lines = memrchr(b'\n', plain).map(|end| (line, plain[..end].to_vec()));
        (self.text).consume(lines.as_ref().map_or(0, |(_, text)| text.len() + 1));
        Ok(lines)
    }

    /// The length of the piece that `text` starts with. Only the end of a block of code cuts a comment.
    fn cut(&self, text: &[u8]) -> usize {
        let start = text.trim_ascii_start();
        let is_comment = matches!(start, [b'#' | b'!', ..])
            && (start.split(|&byte| byte == b'`').next()).is_some_and(is_comment);
        let is_cut = |&at: &usize| match (markup::tag(&text[at..]), text[at - 1], text[at]) {
            (Some((Tag::ClosesCode | Tag::Fence, _)), ..) => self.is_code || !is_comment,
            _ if is_comment => false,
            (Some(_), ..) => true,
            (_, _, b'!') => text[at..].starts_with(b"!Name"),
            (_, b'!', _) => !start.starts_with(b"#"),
            (_, _, b'x' | b'X') => at > text.len() - start.len() && rle::has_sizes_at(text, at),
            // `Try this: bo$2bo$3o!`
            (_, b' ', _) if text[..at].ends_with(b": ") => {
                rle::bare_data(&[&text[at..]]).is_some_and(|data| data.has_row_end)
            }
            _ => false,
        };
        (1..text.len()).find(is_cut).unwrap_or(text.len())
    }

    fn classify(&self, text: &[u8], starts_line: bool) -> Kind {
        let text = &*text::with_plain_spaces(&text[..text.len().min(LINE_START)]);
        let line = text.trim_ascii();
        // After words, only a tag can open a row.
        let may_be_row = starts_line
            || matches!(self.previous, Kind::Tag(tag) if tag != Tag::Other || !text.starts_with(b" "));
        let is_row = || drawn_rows::is_row(line) || life::pair(line).is_some();
        let has_cells = |data: rle::BareData| {
            data.has_live_cell || data.has_row_end || data.is_ended && line.contains(&b'b')
        };
        let is_mistyped_rle =
            || line.ends_with(b"!") && line.contains(&b'$') && !line.contains(&b' ');
        if drawn_rows::is_blank(line) {
            Kind::Blank
        } else if let Some(format) = named_by(line) {
            Kind::Mark(format)
        } else if is_comment(line) {
            Kind::Comment
        } else if starts_line && (self.is_name)(line) {
            Kind::Name
        } else if rle::starts_header(line) {
            Kind::Header
        } else if may_be_row && (is_row() || is_mcell_row(line) || dblife::is_position(line)) {
            Kind::Row
        } else if rle::bare_data(&[line]).is_some_and(has_cells) || is_mistyped_rle() {
            Kind::Runs
        } else if let Some(start) = literal::start(text) {
            Kind::Brackets(start)
        } else if may_be_row && drawn_rows::resembles_row(line) {
            Kind::Row
        } else {
            Kind::Words
        }
    }
}

fn is_mcell_row(line: &[u8]) -> bool {
    let is_data = |byte: &u8| matches!(byte, b'0'..=b'9' | b'A'..=b'X' | b'a'..=b'j' | b'.' | b'$');
    matches!(line, [b'#', b'L' | b'l', b' ', data @ ..] if text::words(data).next().is_some_and(|word| word.iter().all(is_data)))
}

/// `![` starts a picture in Markdown.
fn is_comment(line: &[u8]) -> bool {
    drawn_rows::is_comment(line) && !is_mcell_row(line) && !line.starts_with(b"![")
}

/// The format whose first line this is.
pub(crate) fn named_by(line: &[u8]) -> Option<Format> {
    const MARKS: [(&[u8], Format); 4] = [
        (b"[M2]", Format::Macrocell),
        (b"#Life1.05", Format::Life105),
        (b"#Life1.06", Format::Life106),
        (b"#MCell", Format::MCell),
    ];
    let found = MARKS.iter().find(|(mark, _)| text::starts_like(line, mark));
    found.map(|&(_, format)| format)
}
