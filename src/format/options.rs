//! Which pattern of a file to read, and how.

use crate::rule::Rule;

/// Reads a later pattern of a file, or one under another rule.
///
/// ```
/// use sparselife::format::ReadOptions;
///
/// let two = "x = 1, y = 1\no!\nx = 3, y = 1\n3o!\n";
/// let second = ReadOptions::new().index(2).read(two.as_bytes())?.pattern;
/// assert_eq!(second.population(), 3u32.into());
/// # Ok::<(), sparselife::format::ReadError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    pub(crate) index: Option<usize>,
    pub(crate) rule: Option<Rule>,
    pub(super) threads: usize,
    pub(super) memory: Option<usize>,
}

impl ReadOptions {
    /// The first pattern, under its own rule.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads this one of the patterns in an RLE file, a message or a zip, counting from 1.
    #[must_use]
    pub fn index(mut self, index: usize) -> Self {
        self.index = Some(index);
        self
    }

    /// Replaces the file's rule, which may then be an unknown one. The cells stay where they are.
    #[must_use]
    pub fn rule(mut self, rule: Rule) -> Self {
        self.rule = Some(rule);
        self
    }

    /// Reads a large file on at most this many threads. 0, the default, means one for each core.
    #[must_use]
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Refuses a pattern whose cells take more than this many bytes.
    #[must_use]
    pub fn memory(mut self, bytes: usize) -> Self {
        self.memory = Some(bytes);
        self
    }
}
