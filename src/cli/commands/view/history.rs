//! The generations from which the viewer can work out an earlier one again.

use sparselife::{BigUint, Pattern};

pub struct History {
    start: Pattern,
    /// Each generation that was edited, as the edits left it, in order.
    edits: Vec<Pattern>,
    /// One more, kept only to save time.
    shortcut: Option<Pattern>,
}

impl History {
    pub fn new(start: Pattern) -> Self {
        Self {
            start,
            edits: Vec::new(),
            shortcut: None,
        }
    }

    pub fn start(&self) -> &Pattern {
        &self.start
    }

    pub fn record_edit(&mut self, edited: Pattern) {
        self.edits
            .pop_if(|last| last.generation() == edited.generation());
        self.shortcut = None;
        self.edits.push(edited);
    }

    pub fn remember(&mut self, pattern: Pattern) {
        self.shortcut = Some(pattern);
    }

    /// Forgets the edits after `generation`, and returns the latest pattern that leads to it.
    pub fn rewind(&mut self, generation: &BigUint) -> Option<Pattern> {
        if generation < self.start.generation() {
            return None;
        }
        self.edits
            .retain(|edited| edited.generation() <= generation);
        self.shortcut
            .take_if(|pattern| pattern.generation() > generation);
        Some(
            self.shortcut
                .as_ref()
                .or(self.edits.last())
                .unwrap_or(&self.start)
                .clone(),
        )
    }
}
