//! What became of History's marks when a pattern was read without them, so that a save can tell.

use std::path::Path;

use super::Pattern;
use crate::rule::Family;

impl Pattern {
    /// The file whose History or Super marks were dropped in reading this pattern or an ancestor of
    /// it. The path is empty if there is no file to read them from again.
    #[doc(hidden)]
    pub fn marks_left_in(&self) -> Option<&Path> {
        self.marks_left_in.as_deref()
    }

    /// Notes that marks were left in this file, unless some already were in another.
    #[doc(hidden)]
    #[must_use]
    pub fn with_marks_left_in(mut self, file: Option<&Path>) -> Self {
        self.marks_left_in = self.marks_left_in.or(file.map(Into::into));
        self
    }

    /// Under History or Super, the live cells under the plain rule. Any other pattern is as it is.
    pub(crate) fn unmarked(&self) -> Self {
        match self.rule.family() {
            Family::History { .. } => {
                (self.clone().with_rule(self.rule.two_state())).with_cells(self.states.odd())
            }
            _ => self.clone(),
        }
    }

    /// This pattern with the states of `marked`, if that is the same pattern under History or Super.
    #[doc(hidden)]
    pub fn with_marks_of(&self, marked: &Self) -> Option<Self> {
        (marked.rule != self.rule && marked.unmarked() == *self).then(|| Self {
            states: marked.states.clone(),
            rule: marked.rule.clone(),
            marks_left_in: None,
            ..self.clone()
        })
    }
}
