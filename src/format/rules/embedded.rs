//! Gathers the `@RULE` sections that stand beside a pattern in one text.

use super::rule_file::MAX_BYTES;
use crate::format::{
    ReadError, ReadErrorKind, ReadOptions, error::ReadResult, input::text, paste::block::Block,
};

#[derive(Debug, Default)]
pub(crate) struct RuleSections {
    lines: Block,
    /// A section goes on until its block of code ends, or an RLE header comes.
    pub is_open: bool,
}

impl RuleSections {
    /// Keeps a line if it belongs here, and says whether it does. A rule's description may hold a
    /// pattern, so any heading takes the rule up again.
    pub fn take(&mut self, line: u64, text: &[u8]) -> ReadResult<bool> {
        self.is_open |= text.trim_ascii_start().starts_with(b"@")
            && (self.found().is_some() || text::starts_like(text, b"@RULE"));
        if !self.is_open {
            return Ok(false);
        }
        if self.lines.length_with(line, text) > MAX_BYTES as u64 {
            let message = format!("its rules pass the limit of {} MiB", MAX_BYTES >> 20);
            return Err(ReadError::new(ReadErrorKind::TooLarge, message).at(line));
        }
        self.lines.push(line, text);
        Ok(true)
    }

    /// The text and its first line, if there is any.
    pub fn found(&self) -> Option<(&[u8], u64)> {
        (!self.lines.text.is_empty()).then_some((&self.lines.text, self.lines.first_line))
    }

    /// The same options, looking among these sections first.
    pub fn given_to(&self, options: &ReadOptions) -> ReadResult<ReadOptions> {
        match self.found() {
            Some((text, line)) => options.clone().embedded(text, line),
            None => Ok(options.clone()),
        }
    }
}
