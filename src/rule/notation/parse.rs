//! A whole rule string: which family it belongs to, and whether that goes with its grid.

use std::sync::Arc;

use super::{
    birth_survival::{self, Notation, NotationError},
    foreign, generations, names, ranged,
};
use crate::{
    base::quote::quoted,
    rule::{
        Colours, Diagram, Family, Grid, ParseRuleError, Rule, Transition, built_in, family::Table,
        transition::OFFSETS,
    },
};

/// A rule string or a name, with any grid.
pub(crate) struct RuleText<'a> {
    written: &'a str,
    closed: String,
    /// Whether a History or Super rule keeps its further states.
    keeps_states: bool,
}

impl<'a> RuleText<'a> {
    pub fn new(written: &'a str, keeps_states: bool) -> Self {
        Self {
            written,
            closed: closed_up(written),
            keeps_states,
        }
    }

    /// All but the grid.
    pub fn body(&self) -> &str {
        self.closed.split(':').next().unwrap_or_default()
    }

    /// Whether the body is the name of a rule that needs no file.
    pub fn is_built_in(&self) -> bool {
        names::spelling(self.body()).is_some() || built_in::name(&names::key(self.body())).is_some()
    }

    /// What precedes `History` or `Super`, if the body ends so.
    pub fn without_history(&self) -> Option<&str> {
        without_history(self.body()).map(|(plain, _)| plain)
    }

    pub fn parse(&self) -> Result<Rule, ParseRuleError> {
        let body = self.without_history().unwrap_or(self.body());
        let plain = Rule::parse_body(body).map_err(|cause| {
            self.error(foreign::family(body).map_or(cause, NotationError::Unsupported))
        })?;
        self.with_history_on(plain)
    }

    /// The whole rule, given the one that precedes any `History` or `Super`.
    pub fn with_history_on(&self, plain: Rule) -> Result<Rule, ParseRuleError> {
        let rule = match without_history(self.body()) {
            Some((_, is_super)) if self.keeps_states || plain.states() > 2 => {
                plain.with_history(is_super)
            }
            _ => Ok(plain),
        };
        self.with_grid_on(rule.map_err(|cause| self.error(cause))?)
    }

    /// The whole rule, given the one that the body stands for.
    pub fn with_grid_on(&self, rule: Rule) -> Result<Rule, ParseRuleError> {
        let grid = self
            .closed
            .split_once(':')
            .map_or(Ok(None), |(_, suffix)| Grid::parse(suffix));
        grid.and_then(|grid| rule.on(grid))
            .map_err(|cause| self.error(cause))
    }

    fn error(&self, cause: NotationError) -> ParseRuleError {
        let rule = quoted(self.written.trim());
        ParseRuleError { rule, cause }
    }
}

impl Rule {
    /// The same rule on another grid, written as it is after a rule's colon.
    ///
    /// ```
    /// assert_eq!(sparselife::Rule::LIFE.with_grid("T30,20")?.to_string(), "B3/S23:T30,20");
    /// # Ok::<(), sparselife::ParseRuleError>(())
    /// ```
    ///
    /// # Errors
    /// The text is no grid, or is one that the rule cannot run on.
    pub fn with_grid(self, grid: &str) -> Result<Self, ParseRuleError> {
        let text = format!("{}:{grid}", self.clone().unbounded());
        RuleText::new(&text, false).with_grid_on(self)
    }

    fn parse_body(text: &str) -> Result<Self, NotationError> {
        if let Some(rule) = built_in::rule(&names::key(text)) {
            return Ok(rule);
        }
        if names::needs_file(text) {
            return Err(NotationError::NeedsFile);
        }
        let text = names::spelling(text).unwrap_or(text);
        if let Some(rule) = ranged::parse(text)? {
            return Ok(Self {
                transition: Transition::NONE,
                family: Family::LongRange(Arc::new(rule)),
                ..Self::LIFE
            });
        }
        let (text, count) = generations::split(text);
        // The lists come first: in `my_rule_300` they show that 300 is no number of states.
        let (transition, notation) = birth_survival::parse(&text, count.is_some())?;
        let states = count.map_or(Ok(2), |digits| generations::states(&digits))?;
        let family = match states {
            2 => Family::Plain,
            _ if transition.is_alive_next(0) => {
                return Err(NotationError::Invalid("B0 needs two states".into()));
            }
            _ => Family::Generations { states },
        };
        Ok(Self {
            transition,
            notation,
            family,
            grid: None,
        })
    }

    pub(crate) fn from_table(name: String, diagram: Diagram, colours: Colours) -> Self {
        let transition = match diagram.states() {
            2 => Transition::from_fn(|around| {
                let state_at = |dx, dy| {
                    let bit = OFFSETS.iter().position(|&offset| offset == (dx, dy));
                    bit.map_or(0, |bit| (around >> bit & 1) as u8)
                };
                diagram.next_state(&state_at) == 1
            }),
            _ => Transition::NONE,
        };
        Self {
            transition,
            notation: Notation::Map,
            family: Family::Table(Arc::new(Table {
                name,
                diagram,
                colours,
            })),
            grid: None,
        }
    }

    /// This two-state rule with History's states, or Super's.
    fn with_history(self, is_super: bool) -> Result<Self, NotationError> {
        let invalid = |cause: &str| Err(NotationError::Invalid(cause.into()));
        if self.states() > 2 {
            invalid("History and Super go with two-state rules")
        } else if !self.is_plain() {
            Err(NotationError::Unsupported(
                "a Larger than Life rule with History's states",
            ))
        } else if self.transition.is_alive_next(0) {
            invalid("with B0, the states of History and Super cannot be kept")
        } else {
            let family = Family::History { is_super };
            Ok(Self { family, ..self })
        }
    }

    fn on(self, grid: Option<Grid>) -> Result<Self, NotationError> {
        if let (Family::LongRange(rule), Some(grid)) = (&self.family, &grid) {
            let ((width, height), least) = (grid.size(), 2 * u64::from(rule.range));
            if !grid.is_plane() && !grid.is_plain_torus() {
                let cause = "a rule with a range runs on :P, or on :T with no shift";
                return Err(NotationError::Invalid(cause.into()));
            }
            if width.min(height) == 0 {
                let cause = "a rule with a range needs a grid that is finite both ways, or none";
                return Err(NotationError::Invalid(cause.into()));
            }
            if width.min(height) < least {
                return Err(NotationError::Invalid(format!(
                    "each side of the grid must be at least {least}, twice the range"
                )));
            }
        }
        Ok(Self { grid, ..self })
    }
}

/// What precedes `History` or `Super`, and whether it was `Super`.
fn without_history(text: &str) -> Option<(&str, bool)> {
    let without = |suffix: &str| {
        let (rule, end) = text.split_at_checked(text.len().checked_sub(suffix.len())?)?;
        // As in `Life-History`.
        let name = (rule.strip_suffix(['-', '_'])).filter(|name| names::spelling(name).is_some());
        (end.eq_ignore_ascii_case(suffix)).then_some(name.unwrap_or(rule.trim_end()))
    };
    let split = (without("history").zip(Some(false))).or(without("super").zip(Some(true)));
    split.filter(|_| !birth_survival::is_whole_map(text))
}

/// The text without the spaces that people put around punctuation, as in `B3 / S23:T100, 30`.
fn closed_up(text: &str) -> String {
    const PUNCTUATION: [char; 7] = ['/', ':', ',', '+', '-', '*', '.'];
    let mut closed = String::new();
    for word in text.split_whitespace() {
        let follows_surface = matches!(closed.as_bytes(), [.., b':', _]);
        let is_joined = closed.ends_with(PUNCTUATION) || word.starts_with(PUNCTUATION);
        if !closed.is_empty() && !is_joined && !follows_surface {
            closed.push(' ');
        }
        closed += word;
    }
    closed
}
