//! A whole rule string: which family it belongs to, and whether that goes with its grid.

use std::sync::Arc;

use super::{
    Family, Grid, Rule, Transition, built_in,
    family::Table,
    generations, long_notation, names,
    notation::{self, Fault, Notation},
    transition::OFFSETS,
};

/// What becomes of the further states of a History or Super rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum History {
    Dropped,
    Kept,
}

impl Rule {
    pub(super) fn parse(text: &str, history: History) -> Result<Self, Fault> {
        let text = closed_up(text);
        let (body, grid) = match text.split_once(':') {
            Some((body, suffix)) => (body, Grid::parse(suffix)?),
            None => (&text[..], None),
        };
        let rule = match without_history(body) {
            None => Self::parse_body(body)?,
            Some((body, is_super)) => match Self::parse_body(body)? {
                rule if history == History::Dropped && rule.states() == 2 => rule,
                rule => rule.with_history(is_super)?,
            },
        };
        rule.on(grid)
    }

    fn parse_body(text: &str) -> Result<Self, Fault> {
        if let Some(table) = built_in::table(&names::key(text)) {
            return Ok(Self::from_table(table));
        }
        if names::needs_file(text) {
            return Err(Fault::Unsupported("defined by a rule file"));
        }
        let text = names::spelling(text).unwrap_or(text);
        if let Some(rule) = long_notation::parse(text)? {
            return Ok(Self {
                transition: Transition::NONE,
                family: Family::LongRange(Arc::new(rule)),
                ..Self::LIFE
            });
        }
        let (text, states) = generations::split(text)?;
        let (transition, notation) = notation::parse(&text)?;
        let family = match states {
            2 => Family::Plain,
            _ if transition.is_alive_next(0) => {
                return Err(Fault::Invalid("B0 needs two states".into()));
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

    pub(super) fn from_table(table: Table) -> Self {
        let transition = match table.diagram.states() {
            2 => Transition::from_fn(|around| {
                let state_at = |dx, dy| {
                    let bit = OFFSETS.iter().position(|&offset| offset == (dx, dy));
                    bit.map_or(0, |bit| (around >> bit & 1) as u8)
                };
                table.diagram.next_state(&state_at) == 1
            }),
            _ => Transition::NONE,
        };
        Self {
            transition,
            notation: Notation::Map,
            family: Family::Table(Arc::new(table)),
            grid: None,
        }
    }

    /// This two-state rule with History's states, or Super's.
    fn with_history(self, is_super: bool) -> Result<Self, Fault> {
        let invalid = |cause: &str| Err(Fault::Invalid(cause.into()));
        if self.states() > 2 {
            invalid("History and Super go with two-state rules")
        } else if !self.is_plain() {
            Err(Fault::Unsupported(
                "a Larger than Life rule with History's states",
            ))
        } else if self.transition.is_alive_next(0) {
            invalid("with B0, the states of History and Super cannot be kept")
        } else {
            let family = Family::History { is_super };
            Ok(Self { family, ..self })
        }
    }

    pub(super) fn on(self, grid: Option<Grid>) -> Result<Self, Fault> {
        if let (Family::LongRange(rule), Some(grid)) = (&self.family, &grid) {
            let ((width, height), least) = (grid.size(), 2 * u64::from(rule.range));
            if !grid.is_plane() && !grid.is_plain_torus() {
                let cause = "a rule with a range runs on :P, or on :T with no shift";
                return Err(Fault::Invalid(cause.into()));
            }
            if width.min(height) < least {
                return Err(Fault::Invalid(format!(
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
        end.eq_ignore_ascii_case(suffix).then_some(rule.trim_end())
    };
    let split = (without("history").zip(Some(false))).or(without("super").zip(Some(true)));
    split.filter(|_| !notation::is_whole_map(text))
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
