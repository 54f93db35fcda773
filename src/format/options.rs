//! Which pattern of a file to read, and how.

use std::path::PathBuf;

use super::{ReadError, RuleFinder};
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
    /// A rule that needs no search if the file names it.
    pub(crate) expected_rule: Option<Rule>,
    pub(super) rules: RuleFinder,
    /// The file that is being read, as an absolute path.
    pub(super) file: Option<PathBuf>,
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

    /// Says where a rule that the file names is looked for, and whether History keeps its states.
    /// The file itself, its zip and its folder come first.
    ///
    /// ```
    /// use sparselife::format::{ReadOptions, RuleFinder};
    ///
    /// let options = ReadOptions::new().rules(RuleFinder::new().keep_states(true));
    /// let marked = options.read("x = 3, y = 1, rule = LifeHistory\nABC!".as_bytes())?.pattern;
    /// assert_eq!(marked.state_counts().len(), 3);
    /// # Ok::<(), sparselife::format::ReadError>(())
    /// ```
    #[must_use]
    pub fn rules(mut self, finder: RuleFinder) -> Self {
        self.rules = finder;
        self
    }

    /// As [`rule`](Self::rule), with the rule that `finder` finds or loads for what a user typed.
    /// A History or Super rule that is asked for in this way keeps its states.
    ///
    /// # Errors
    /// As for [`RuleFinder::find_or_load`].
    pub fn rule_named(self, text: &str, finder: &RuleFinder) -> Result<Self, ReadError> {
        Ok(self.rule(finder.clone().keep_states(true).find_or_load(text)?))
    }

    /// The same, looking first among the `@RULE` sections of a text that starts at that line.
    pub(super) fn embedded(mut self, text: &[u8], first_line: u64) -> Result<Self, ReadError> {
        self.rules = self.rules.embedded(text, first_line)?;
        Ok(self)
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
