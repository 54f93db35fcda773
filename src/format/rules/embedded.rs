//! Gathers the `@RULE` sections that stand beside a pattern in one text.

use super::rule_file::MAX_BYTES;
use crate::format::{
    ReadError, ReadErrorKind,
    codecs::rle,
    error::ReadResult,
    input::text::{self, Line},
    paste::markup::{self, Tag},
};

/// The lines of the sections, with blank ones for all between, so that each keeps its number.
#[derive(Debug, Default)]
pub(crate) struct RuleSections {
    text: Vec<u8>,
    first_line: u64,
    last_line: u64,
    pub is_open: bool,
}

impl RuleSections {
    /// Those of a post, in which a section ends with its code block or at a pattern.
    pub fn of_message(message: &[u8], first_line: u64) -> ReadResult<Self> {
        let mut sections = Self::default();
        for (line, number) in message.split(|&byte| byte == b'\n').zip(first_line..) {
            let mut rest = markup::unquoted(line);
            while !rest.is_empty() {
                let is_edge = |&(_, (tag, _)): &(usize, (Tag, usize))| !matches!(tag, Tag::Other);
                let mut tags =
                    (0..rest.len()).filter_map(|at| Some((at, markup::tag(&rest[at..])?)));
                let edge = tags
                    .find(is_edge)
                    .map(|(at, (_, length))| (at, at + length));
                let (end, next) = edge.unwrap_or((rest.len(), rest.len()));
                let text = rest[..end].trim_ascii();
                sections.is_open &= !rle::starts_header(text);
                if sections.takes(text) {
                    sections.add(Line { number, text })?;
                }
                sections.is_open &= edge.is_none();
                rest = &rest[next..];
            }
        }
        Ok(sections)
    }

    /// Whether a line that starts so belongs here. A rule's description may hold a pattern, so any
    /// heading takes the rule up again.
    pub fn takes(&self, line: &[u8]) -> bool {
        self.is_open
            || line.starts_with(b"@")
                && (!self.text.is_empty() || text::starts_like(line, b"@RULE"))
    }

    pub fn add(&mut self, line: Line<'_>) -> ReadResult<()> {
        if self.text.is_empty() {
            (self.first_line, self.last_line) = (line.number, line.number);
        }
        let start = self.text.len() + (line.number - self.last_line) as usize;
        if start + line.text.len() > MAX_BYTES {
            let message = format!("its rules pass the limit of {} MiB", MAX_BYTES >> 20);
            return Err(ReadError::new(ReadErrorKind::TooLarge, message).at(line.number));
        }
        self.text.resize(start, b'\n');
        self.text.extend(line.text);
        (self.last_line, self.is_open) = (line.number, true);
        Ok(())
    }

    /// The text and its first line, if there is any.
    pub fn found(&self) -> Option<(&[u8], u64)> {
        (!self.text.is_empty()).then_some((&self.text, self.first_line))
    }
}
