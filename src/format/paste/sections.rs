//! A stream that holds one pattern after another, cut where each one ends.
//!
//! A pattern is handed over as soon as its last line has come, so that a program can wait for the
//! answer to one before it sends the next.

use std::{
    io::{self, BufRead, BufReader, Read},
    mem,
};

use memchr::{memchr, memchr2};

use crate::{
    format::{Loaded, ReadError, ReadOptions, Warning, codecs::rle, decode, detect},
    pattern::Pattern,
};

/// A section of up to this many bytes is held, and may prove to have several patterns.
const MOST_HELD: u64 = 1 << 20;
/// A longer line is looked at in pieces.
const LONGEST_PIECE: usize = 1 << 16;

pub(crate) enum Entry {
    /// A line that holds only an apgcode, a soup's seed or a built-in name.
    Name(String),
    Pattern(Box<Loaded>),
}

/// What the lines of a section have shown it to be.
#[derive(Clone, Copy, Debug, Default)]
struct Signs {
    /// Something other than comments has come.
    has_body: bool,
    /// The section has a mark that prose after a pattern would not have.
    is_marked: bool,
    has_header: bool,
    /// It is plaintext, with a name.
    is_drawn: bool,
    is_rle: bool,
    is_json: bool,
    is_zip: bool,
    is_name: bool,
    is_complete: bool,
}

/// Reads as far as the end of the present section.
struct Lines<'a> {
    source: BufReader<Box<dyn Read + 'a>>,
    piece: Vec<u8>,
    /// How much of the piece has been read, or `None` if it has not been given to a section.
    used: Option<usize>,
    /// What followed the end of a pattern on its line. It is read as a line of its own.
    rest: Vec<u8>,
    starts_line: bool,
    lines_ended: u64,
    last_byte: u8,
    signs: Signs,
}

pub(crate) struct Sections<'a> {
    lines: Lines<'a>,
    options: ReadOptions,
    held: Vec<u8>,
    lines_before: u64,
    /// The indices of the held section's patterns that are yet to be read.
    unread: std::ops::Range<usize>,
    is_first: bool,
    has_failed: bool,
}

impl<'a> Sections<'a> {
    pub fn new(from: impl Read + 'a, options: &ReadOptions) -> io::Result<Self> {
        Ok(Self {
            lines: Lines {
                source: BufReader::new(decode(from)?),
                piece: Vec::new(),
                used: Some(0),
                rest: Vec::new(),
                starts_line: true,
                lines_ended: 0,
                last_byte: b'\n',
                signs: Signs::default(),
            },
            options: options.clone(),
            held: Vec::new(),
            lines_before: 0,
            unread: 0..0,
            is_first: true,
            has_failed: false,
        })
    }

    fn next_section(&mut self) -> io::Result<Option<Result<Entry, ReadError>>> {
        // A refused section may not have been read to its end.
        if !self.is_first {
            io::copy(&mut self.lines, &mut io::sink())?;
        }
        self.lines_before = self.lines.start_section()?;
        self.held.clear();
        let length = (&mut self.lines)
            .take(MOST_HELD)
            .read_to_end(&mut self.held)?;
        let (signs, is_first) = (self.lines.signs, mem::take(&mut self.is_first));
        let is_whole = (length as u64) < MOST_HELD;
        if signs.is_name {
            let text = String::from_utf8_lossy(&self.held);
            let name = text.trim_end().rsplit(['\n', '\r']).next().unwrap_or("");
            return Ok(Some(Ok(Entry::Name(name.trim().into()))));
        } else if is_whole && !is_first && !signs.is_marked && !signs.is_complete {
            return Ok(None);
        }
        let mut read = self.options.read(self.held.chain(&mut self.lines));
        if let (Ok(loaded), true) = (&mut read, is_whole) {
            loaded.warnings.retain(|warning| match *warning {
                Warning::MorePatterns { count } => {
                    self.unread = 2..count + 1;
                    false
                }
                _ => true,
            });
        }
        Ok(Some(self.entry(read)))
    }

    fn entry(&self, read: Result<Loaded, ReadError>) -> Result<Entry, ReadError> {
        let read = read.map_err(|error| error.after_lines(self.lines_before));
        read.map(|loaded| Entry::Pattern(Box::new(loaded)))
    }
}

impl Iterator for Sections<'_> {
    type Item = Result<Entry, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(index) = self.unread.next() {
            return Some(self.entry(self.options.clone().index(index).read(&self.held[..])));
        } else if self.has_failed {
            return None;
        }
        let next = (self.next_section()).unwrap_or_else(|error| Some(Err(error.into())));
        let is_fatal =
            |error: &ReadError| matches!(error.kind(), crate::format::ReadErrorKind::Io(_));
        self.has_failed = next
            .as_ref()
            .is_none_or(|next| next.as_ref().is_err_and(is_fatal));
        next
    }
}

impl Lines<'_> {
    /// Returns how many lines come before the section.
    fn start_section(&mut self) -> io::Result<u64> {
        self.signs = Signs::default();
        // The section before may have ended between a CR and its LF.
        if self.used.is_some() && self.last_byte == b'\r' {
            let is_lf = self.source.fill_buf()?.starts_with(b"\n");
            self.source.consume(is_lf.into());
            self.last_byte = b'\n';
        }
        Ok(self.lines_ended)
    }

    fn read_piece(&mut self) -> io::Result<()> {
        self.starts_line = matches!(self.last_byte, b'\n' | b'\r') || !self.rest.is_empty();
        self.piece.clear();
        self.piece.append(&mut self.rest);
        self.used = None;
        while self.piece.len() < LONGEST_PIECE && !matches!(self.piece.last(), Some(b'\n' | b'\r'))
        {
            let bytes = self.source.fill_buf()?;
            let length = memchr2(b'\n', b'\r', bytes).map_or(bytes.len(), |end| end + 1);
            self.piece.extend_from_slice(&bytes[..length]);
            self.source.consume(length);
            if length == 0 {
                break;
            }
        }
        Ok(())
    }
}

impl Read for Lines<'_> {
    fn read(&mut self, to: &mut [u8]) -> io::Result<usize> {
        if self.used == Some(self.piece.len()) {
            if self.signs.is_complete {
                return Ok(0);
            }
            self.read_piece()?;
        }
        let used = match self.used {
            Some(used) => used,
            None if self.starts_line && self.signs.ends_before(self.piece.trim_ascii()) => {
                return Ok(0);
            }
            None => {
                if let Some(end) = self.signs.end_within(&self.piece, self.starts_line) {
                    self.rest = self.piece.split_off(end);
                }
                let last = self.piece.last().copied().unwrap_or(self.last_byte);
                let is_half_of_crlf = self.last_byte == b'\r' && self.piece == b"\n";
                let ends_line = self.piece.ends_with(b"\n") || self.piece.ends_with(b"\r");
                self.lines_ended += u64::from(ends_line && !is_half_of_crlf);
                self.last_byte = last;
                self.signs.note(self.piece.trim_ascii(), self.starts_line);
                0
            }
        };
        let count = (&self.piece[used..]).read(to)?;
        self.used = Some(used + count);
        Ok(count)
    }
}

impl Signs {
    /// Whether this line starts another pattern, after one that has no mark at its end.
    fn ends_before(&self, line: &[u8]) -> bool {
        let is_next = detect::named_by(line).is_some()
            || line.starts_with(b"!Name")
            || self.is_drawn
                && [b"#N ", b"#C ", b"#O "]
                    .iter()
                    .any(|it| line.starts_with(*it))
            || (self.has_header || self.is_drawn) && rle::starts_header(line);
        self.has_body && !self.is_zip && is_next
    }

    /// Where the section ends, if more follows on the line: joined files often lack their last line end.
    fn end_within(mut self, line: &[u8], starts_line: bool) -> Option<usize> {
        let mark = memchr(b'!', line)?;
        if self.is_drawn {
            return (mark > 0 && line[mark..].starts_with(b"!Name")).then_some(mark);
        }
        self.note(line[..=mark].trim_ascii(), starts_line);
        let is_followed = !line[mark + 1..].trim_ascii().is_empty();
        (self.is_rle && self.is_complete && is_followed).then_some(mark + 1)
    }

    fn note(&mut self, line: &[u8], starts_line: bool) {
        if line.is_empty() || self.is_zip {
            return;
        } else if starts_line && (line[0] == b'#' || line[0] == b'!' && !self.is_rle) {
            self.is_drawn |= line.starts_with(b"!Name");
            self.is_marked |= self.is_drawn || detect::named_by(line).is_some();
            return;
        }
        if !mem::replace(&mut self.has_body, true) {
            self.is_zip = line.starts_with(b"PK\x03\x04");
            self.is_json = line.starts_with(b"{") || line.starts_with(b"[[");
            self.is_name = !self.is_marked && is_name(line);
            let is_closed = |[open, close]: [u8; 2]| {
                let count = |bracket| line.iter().filter(|&&byte| byte == bracket).count();
                line[0] == open && line.ends_with(&[close]) && count(open) == count(close)
            };
            self.is_complete =
                self.is_name || self.is_json && [*b"{}", *b"[]"].into_iter().any(is_closed);
        }
        let data = line.split(|&byte| byte == b'!').next().unwrap_or(line);
        let is_data = data.iter().all(|byte| b"0123456789boBO$ \t".contains(byte));
        let is_ended = data.len() < line.len();
        let has_cells = data.contains(&b'o') || data.contains(&b'O');
        self.has_header |= starts_line && rle::starts_header(line);
        self.is_drawn &= !self.has_header;
        self.is_rle |=
            self.has_header || is_data && has_cells && (is_ended || data.contains(&b'$'));
        self.is_marked |= self.is_rle || self.is_json || detect::named_by(line).is_some();
        self.is_complete |= self.is_rle && is_ended && !self.is_json;
    }
}

fn is_name(line: &[u8]) -> bool {
    let Ok(line) = str::from_utf8(line) else {
        return false;
    };
    let is_apgcode = ["xs", "xp", "xq"].iter().any(|class| {
        let number = line.strip_prefix(class).and_then(|it| it.split_once('_'));
        number.is_some_and(|(number, _)| number.parse::<u64>().is_ok())
    });
    is_apgcode || line.starts_with("soup:") || Pattern::builtin_names().any(|name| name == line)
}
