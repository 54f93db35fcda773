//! A whole rule string: which family it belongs to, and whether that goes with its grid.

use std::sync::Arc;

use super::{
    alternating,
    birth_survival::{self, Notation, NotationError},
    foreign, generations, names, ranged,
    suffix::{self, Suffix},
    triangular, weighted,
};
use crate::{
    base::quote::quoted,
    rule::{
        Colours, Diagram, Family, Grid, ParseRuleError, Rule, Transition, built_in, family::Table,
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
        names::spelling(self.body()).is_some()
            || built_in::name(&names::key(self.body())).is_some()
            || self.without_suffix() == Some("")
    }

    /// What precedes `History`, `Super` or `Investigator`, if the body ends so.
    pub fn without_suffix(&self) -> Option<&str> {
        Suffix::split(self.body()).map(|(plain, _)| plain)
    }

    /// Whether the body ends in `History` or `Super`, whose further states may be dropped.
    pub fn is_history(&self) -> bool {
        Suffix::split(self.body()).is_some_and(|(_, suffix)| suffix != Suffix::Investigator)
    }

    pub fn parse(&self) -> Result<Rule, ParseRuleError> {
        let alone = self.without_suffix().map(suffix::alone);
        let body = alone.as_deref().unwrap_or(self.body());
        let plain = Rule::parse_body(body).map_err(|cause| {
            self.error(foreign::family(body).map_or(cause, NotationError::Unsupported))
        })?;
        self.with_suffix_on(plain)
    }

    /// The whole rule, given the one that precedes any suffix.
    pub fn with_suffix_on(&self, plain: Rule) -> Result<Rule, ParseRuleError> {
        let rule = match Suffix::split(self.body()) {
            Some((text, suffix))
                if self.keeps_states || !self.is_history() || plain.states() > 2 =>
            {
                suffix.on(plain, text)
            }
            _ => Ok(plain),
        };
        self.with_grid_on(rule.map_err(|cause| self.error(cause))?)
    }

    /// The whole rule, given the one that the body stands for.
    pub fn with_grid_on(&self, rule: Rule) -> Result<Rule, ParseRuleError> {
        // As in Golly, a rule with a range enlarges a grid that is too small for it.
        let least = match &rule.family {
            Family::LongRange(rule) => 2 * i64::from(rule.range),
            _ => 0,
        };
        let suffix = self.closed.split_once(':');
        let grid = suffix.map_or(Ok(None), |(_, suffix)| Grid::parse(suffix, least));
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
        match text.split('|').collect::<Vec<_>>()[..] {
            [_] => {}
            [even, odd] => {
                return alternating::joined(Self::parse_body(even)?, Self::parse_body(odd)?);
            }
            _ => return Err(super::invalid("only two rules can alternate")),
        }
        if let Some(rule) = built_in::rule(&names::key(text)) {
            return Ok(rule);
        }
        if names::needs_file(text) {
            return Err(NotationError::NeedsFile);
        }
        let text = names::spelling(text).unwrap_or(text);
        if let Some(rule) = weighted::parse(text)? {
            return Ok(rule);
        }
        if let Some(rule) = ranged::parse(text)?.or(triangular::parse(text)?) {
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
            2 => Transition::of_states(|state_at| diagram.next_state(state_at)),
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

    fn on(self, grid: Option<Grid>) -> Result<Self, NotationError> {
        let is_joined_oddly = grid.is_some_and(|grid| !grid.is_plane() && !grid.is_plain_torus());
        if is_joined_oddly && matches!(self.family, Family::LongRange(_)) {
            let cause = "a rule with a range or with triangles runs on :P, or on :T with no shift";
            return Err(NotationError::Invalid(cause.into()));
        }
        Ok(Self { grid, ..self })
    }
}

/// The text without the spaces that people put around punctuation, as in `B3 / S23:T100, 30`.
fn closed_up(text: &str) -> String {
    const PUNCTUATION: [char; 8] = ['/', ':', ',', '+', '-', '*', '.', '|'];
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
