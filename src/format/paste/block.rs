//! Some lines of a text, set aside with their numbers.

use memchr::memchr_iter;

/// Empty lines stand for those that were left out, so that a reader's errors name the right line.
#[derive(Debug, Default)]
pub(crate) struct Block {
    pub text: Vec<u8>,
    /// It is 0 until something is pushed.
    pub first_line: u64,
    last_line: u64,
}

impl Block {
    /// Adds text that starts on this line.
    pub fn push(&mut self, line: u64, text: &[u8]) {
        if self.first_line == 0 {
            (self.first_line, self.last_line) = (line, line);
        }
        self.text
            .resize(self.length_with(line, b"") as usize, b'\n');
        self.text.extend(text);
        self.last_line = line + memchr_iter(b'\n', text).count() as u64;
    }

    /// How long the block would be after that.
    pub fn length_with(&self, line: u64, text: &[u8]) -> u64 {
        let gap = if self.first_line > 0 {
            line.saturating_sub(self.last_line)
        } else {
            0
        };
        (self.text.len() + text.len()) as u64 + gap
    }

    /// Moves the lines of a later block to this one.
    pub fn append(&mut self, later: &mut Self) {
        let later = std::mem::take(later);
        if later.first_line > 0 {
            self.push(later.first_line, &later.text);
        }
    }

    /// The lines that are not blank, with their numbers and without their indentation.
    pub fn lines(&self) -> impl Iterator<Item = (u64, &[u8])> {
        let lines = self.text.split(|&byte| byte == b'\n');
        let lines = (self.first_line..).zip(lines.map(<[u8]>::trim_ascii));
        lines.filter(|(_, line)| !line.is_empty())
    }
}
