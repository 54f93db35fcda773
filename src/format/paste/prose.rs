//! The text between patterns: words, comments, markup and `@RULE` sections.

use memchr::memchr_iter;

use super::{
    block::Block,
    drawn_rows,
    lines::{Kind, Piece},
    markup::Tag,
};
use crate::{
    base::quote::quoted,
    format::{
        ReadError, ReadErrorKind, Warning,
        error::ReadResult,
        input::limits::{self, MAX_COMMENT_BYTES},
        rules::embedded::RuleSections,
    },
};

/// As much prose as may come before a file's first pattern, and as is searched for stray cells.
pub(super) const MOST_PROSE: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Prose {
    /// Comments and blank lines, which may prove to be the last pattern's or the next one's.
    pub(super) comments: Block,
    /// The words since the last pattern or fence.
    pub(super) above: Block,
    /// How many bytes of words have come since the last pattern.
    pub(super) length: usize,
    /// Whether the latest words name a rule.
    pub(super) names_a_rule: bool,
    /// A backtick or the like stands just before the comments, or else before the latest piece.
    pub(super) is_inline: bool,
    pub(in crate::format) rules: RuleSections,
    /// Whether any words or comments belong to no pattern.
    pub(in crate::format) has_text: bool,
    /// The lines with words that are yet to be warned of: how many, the first, and the last's number.
    pub(super) skipped: u64,
    first_skipped: (u64, String),
    last_skipped: u64,
}

impl Prose {
    /// Takes a piece, unless a pattern may start with it.
    pub(super) fn take(&mut self, piece: &Piece) -> ReadResult<bool> {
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
            Kind::Tag(_) => self.skip_comments(),
            Kind::Words => self.skip(piece.line, &piece.text),
            _ => return Ok(false),
        }
        if is_edge {
            self.above = Block::default();
        }
        match self.comments.text.len() > MAX_COMMENT_BYTES {
            true => Err(limits::too_many_comments().into()),
            false => Ok(true),
        }
    }

    /// Gives up on the comments being a pattern's.
    pub(super) fn skip_comments(&mut self) {
        self.has_text |= !drawn_rows::is_blank(&self.comments.text);
        let comments = std::mem::take(&mut self.comments);
        if comments.first_line > 0 {
            self.keep(comments.first_line, &comments.text);
        }
    }

    /// Takes words that start on this line.
    pub(super) fn skip(&mut self, line: u64, words: &[u8]) {
        // NumPy follows an array with its type.
        if words.starts_with(b"dtype=") {
            return;
        }
        self.skip_comments();
        self.keep(line, words);
        self.length += words.len() + 1;
        let is_rule = |word: &[u8]| word.eq_ignore_ascii_case(b"rule");
        self.names_a_rule =
            words.windows(4).any(is_rule) && words.iter().any(|byte| b"=/".contains(byte));
        self.note(line, words.trim_ascii());
    }

    fn keep(&mut self, line: u64, text: &[u8]) {
        if self.above.length_with(line, text) > MOST_PROSE as u64 {
            self.above = Block::default();
        }
        self.above.push(line, text);
    }

    /// Counts some lines for the warning, unless they are only punctuation.
    pub(super) fn note(&mut self, line: u64, text: &[u8]) {
        self.has_text = true;
        if line == self.last_skipped || text.iter().all(|byte| b".,;:)-=_".contains(byte)) {
            return;
        } else if self.skipped == 0 {
            let first = text.split(|&byte| byte == b'\n').next().unwrap_or(text);
            self.first_skipped = (line, quoted(first));
        }
        let more = memchr_iter(b'\n', text).count() as u64;
        (self.last_skipped, self.skipped) = (line + more, self.skipped + 1 + more);
    }

    /// The warning for the words that have been skipped since the last one.
    pub fn warning(&mut self) -> Option<Warning> {
        let (line, text) = std::mem::take(&mut self.first_skipped);
        let count = std::mem::take(&mut self.skipped);
        (count > 0).then_some(Warning::Skipped { line, text, count })
    }

    /// The error for a text that had nothing else.
    pub(in crate::format) fn without_a_pattern(&self) -> ReadError {
        match self.has_text || self.rules.found().is_some() {
            true => ReadError::unrecognised(),
            false => ReadError::new(ReadErrorKind::Empty, "the file is empty"),
        }
    }
}
