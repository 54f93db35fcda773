//! The rule that a file names, and what it makes of the states of the file's cells.

use std::{collections::BTreeMap, path::Path};

use crate::{
    base::quote::quoted,
    format::{Format, Loaded, ReadError, ReadErrorKind, ReadOptions, Warning, error::ReadResult},
    rule::{Rule, RuleText, WALL, file::is_file_name},
};

/// A rule's name is looked up at once, but the rule's own text may follow the cells. So readers keep
/// the cells' states as written, and both a failure and their meaning wait for [`apply`](Self::apply).
#[derive(Debug, Default)]
pub(crate) struct FileRule {
    options: ReadOptions,
    text: String,
    line: Option<u64>,
    /// Until the rule is found, Life on its grid.
    rule: Rule,
    is_missing: bool,
    failure: Option<ReadError>,
    /// The states above 1 that occur, each with the line of its first cell.
    states: BTreeMap<u8, Option<u64>>,
}

impl FileRule {
    pub fn new(options: &ReadOptions) -> Self {
        Self {
            options: options.clone(),
            ..Self::default()
        }
    }

    /// The file's own rule, whether or not the caller replaces it.
    pub fn own(&self) -> &Rule {
        &self.rule
    }

    pub fn name(&mut self, text: &str, line: Option<u64>) -> ReadResult<()> {
        (self.text, self.line) = (text.trim().into(), line);
        let found = match &self.options.expected_rule {
            Some(rule) if rule.to_string() == self.text => Ok(rule.clone()),
            _ => self.options.rules.find(text),
        };
        (self.is_missing, self.failure) = (found.is_err(), None);
        let text = RuleText::new(text, false);
        match found {
            Ok(rule) => self.rule = rule,
            Err(_) if self.options.rule.is_some() => {}
            Err(error) if is_file_name(text.body()) => {
                self.rule = text.with_grid_on(Rule::LIFE).unwrap_or_default();
                self.failure = Some(match error.kind() {
                    ReadErrorKind::Rule => error,
                    _ => error.in_rule(text.body()),
                });
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// Looks again, first among the `@RULE` sections of a text that starts at that line.
    pub fn look_in(&mut self, sections: &[u8], first_line: u64) -> ReadResult<()> {
        self.options = self.options.clone().embedded(sections, first_line)?;
        self.look_again()
    }

    pub fn keep_states(&mut self) -> ReadResult<()> {
        self.options.rules = self.options.rules.clone().keep_states(true);
        self.look_again()
    }

    fn look_again(&mut self) -> ReadResult<()> {
        match self.text.clone() {
            text if text.is_empty() => Ok(()),
            text => self.name(&text, self.line),
        }
    }

    /// Whether cells may have states above 1 that stay.
    pub fn may_have_states(&self) -> bool {
        let mut rules = self.options.rule.iter().chain([&self.rule]);
        self.is_missing || rules.any(|rule| rule.states() > 2)
    }

    /// Whether a `@RULE` after the cells could have the rule's name.
    pub fn may_follow(&self) -> bool {
        is_file_name(RuleText::new(&self.text, false).body())
    }

    /// Whether the file names a History or Super rule.
    pub fn is_history(&self) -> bool {
        RuleText::new(&self.text, false).is_history()
    }

    pub fn note_state(&mut self, state: u8, line: Option<u64>) {
        self.states.entry(state).or_insert(line);
    }

    /// Refuses a state at once, if the rule is known to lack it.
    pub fn check_state(&self, state: u8) -> ReadResult<()> {
        let is_known = !self.text.is_empty() && !self.is_missing && !self.is_history();
        match self.options.rule.as_ref().unwrap_or(&self.rule) {
            rule if is_known && u16::from(state) >= rule.states() => Err(lacks(rule, state)),
            _ => Ok(()),
        }
    }

    /// Gives the pattern its rule, and leaves it only states that the rule has.
    pub fn apply(mut self, mut loaded: Loaded) -> ReadResult<Loaded> {
        if let Some(failure) = self.failure.take() {
            return Err(self.line.into_iter().fold(failure, ReadError::at));
        }
        let mut rule = self.options.rule.as_ref().unwrap_or(&self.rule).clone();
        if rule.states() == 2 && self.is_history() && !self.states.is_empty() {
            let has_walls = self.states.contains_key(&WALL);
            match has_walls && self.options.rule.is_none() {
                true => rule = self.with_walls()?,
                false => {
                    let live = loaded.pattern.states().odd();
                    // Who gives another rule does not want the marks back.
                    let file = self.options.file.as_deref();
                    let file = file.filter(|_| self.options.rule.is_none());
                    loaded.pattern = (loaded.pattern.with_cells(live))
                        .with_marks_left_in(file.or(Some(Path::new(""))));
                    loaded.omissions.push(Warning::Markings);
                    loaded.warnings.extend(has_walls.then_some(Warning::Walls));
                    self.states.clear();
                }
            }
        }
        // No table came after all, so RLE's `B` and `O`, which are states 2 and 15, mean `b` and `o`.
        let is_capitals = self.states.keys().all(|state| matches!(state, 2 | 15));
        if loaded.format == Format::Rle
            && !self.may_have_states()
            && !self.states.is_empty()
            && is_capitals
        {
            let live = loaded.pattern.states().odd();
            loaded.pattern = loaded.pattern.with_cells(live);
            let is_doubtful = !self.states.contains_key(&15);
            loaded
                .warnings
                .extend(is_doubtful.then_some(Warning::StateTwo));
            self.states.clear();
        }
        let lacking = (self.states.iter()).filter(|&(&state, _)| u16::from(state) >= rule.states());
        if let Some((&state, line)) = lacking.min_by_key(|&(_, line)| line) {
            return Err(line
                .iter()
                .copied()
                .fold(lacks(&rule, state), ReadError::at));
        }
        loaded.warnings.extend(rule.file_warning());
        let [was_up, is_up] = [&self.rule, &rule].map(|it| it.points_up((0, 0).into()));
        if self.rule.is_triangular() && rule.is_triangular() && was_up != is_up {
            loaded.warnings.push(Warning::Triangles);
        }
        loaded.pattern = loaded.pattern.with_rule(rule);
        Ok(loaded)
    }

    /// Walls change which cells live, so the file is refused if its rule cannot have them.
    fn with_walls(&self) -> ReadResult<Rule> {
        let finder = self.options.rules.clone().keep_states(true);
        finder.find(&self.text).map_err(|error| {
            let message = format!("the pattern has walls (state 6), which cannot be run: {error}");
            let error = ReadError::new(ReadErrorKind::Rule, message);
            self.line.into_iter().fold(error, ReadError::at)
        })
    }
}

fn lacks(rule: &Rule, state: u8) -> ReadError {
    ReadError::malformed(format!(
        "a cell is in state {state}, which the rule {} lacks: its states are 0 to {}",
        quoted(rule.to_string()),
        rule.states() - 1
    ))
}
