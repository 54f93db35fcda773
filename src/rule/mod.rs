//! Rules: which cells live next, and the grid that they live on.

mod bounded_grid;
mod built_in;
mod colours;
mod diagram;
mod family;
pub(crate) mod file;
mod fingerprint;
mod golly;
mod long_range;
mod notation;
mod overlay;
mod range;
mod transition;
mod triangles;
mod von_neumann;
mod weighted;

use std::{fmt, str::FromStr};

use serde::{Deserialize, Deserializer, Serialize, de};

pub(crate) use bounded_grid::Grid;
pub(crate) use colours::Colours;
pub(crate) use diagram::Diagram;
pub(crate) use family::Family;
pub(crate) use long_range::{LongRange, Sums};
use notation::birth_survival::{self, Notation, NotationError};
pub(crate) use notation::parse::RuleText;
use notation::suffix::Suffix;
pub(crate) use overlay::history::WALL;
#[cfg(feature = "cli")]
pub(crate) use overlay::history::died;
pub(crate) use range::UsedTransitions;
pub(crate) use transition::{CENTRE, Neighbourhood, OFFSETS, Transition};

use crate::base::geometry::Rect;

/// A rule of any family, with the grid that it runs on.
///
/// It parses from any usual spelling and prints in the canonical one. It is serialized as it prints. So
/// a rule from a file, which prints as its name, does not read back: that takes a
/// [`RuleFinder`](crate::format::RuleFinder).
///
/// ```
/// use sparselife::Rule;
///
/// assert_eq!("23/3".parse::<Rule>()?, Rule::LIFE);
/// assert_eq!("HighLife:t30".parse::<Rule>()?.to_string(), "B36/S23:T30,30");
/// assert_eq!("B2cekin/S12".parse::<Rule>()?.to_string(), "B2-a/S12");
/// assert_eq!("Star Wars".parse::<Rule>()?.to_string(), "345/2/4");
/// assert_eq!("5,34,45,34,58".parse::<Rule>()?.range(), 5);
/// # Ok::<(), sparselife::ParseRuleError>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[serde(into = "String")]
pub struct Rule {
    transition: Transition,
    notation: Notation,
    family: Family,
    grid: Option<Grid>,
}

impl Rule {
    /// Conway's Life, `B3/S23`, on the unbounded plane.
    pub const LIFE: Self = Self {
        transition: Transition::LIFE,
        notation: Notation::Moore,
        family: Family::Plain,
        grid: None,
    };

    /// Parses as [`FromStr`] does, except that History and Super rules keep their states and names.
    ///
    /// ```
    /// use sparselife::Rule;
    ///
    /// assert_eq!("LifeHistory".parse::<Rule>()?, Rule::LIFE);
    /// assert_eq!(Rule::parse_keeping_states("LifeHistory")?.states(), 7);
    /// # Ok::<(), sparselife::ParseRuleError>(())
    /// ```
    pub fn parse_keeping_states(text: &str) -> Result<Self, ParseRuleError> {
        RuleText::new(text, true).parse()
    }

    /// Whether the grid has an edge or a seam in either direction.
    pub fn is_bounded(&self) -> bool {
        self.grid.is_some()
    }

    /// The cells of the grid, if it is finite in both directions.
    pub fn finite_grid(&self) -> Option<Rect> {
        self.grid.as_ref()?.rect()
    }

    pub(crate) fn grid(&self) -> Option<&Grid> {
        self.grid.as_ref()
    }

    pub(crate) fn unbounded(self) -> Self {
        Self { grid: None, ..self }
    }

    /// The rule as it is written, whatever it does to empty space.
    pub(crate) fn transition(&self) -> Transition {
        self.transition
    }

    /// Whether empty space comes to life. A pattern's cells are then those that differ from it.
    pub fn has_b0(&self) -> bool {
        match &self.family {
            Family::LongRange(rule) => rule.has_b0(),
            _ => self.transition.is_alive_next(0),
        }
    }

    /// Whether even and odd generations differ: two rules take turns, or empty space comes to life and
    /// dies again.
    pub fn alternates(&self) -> bool {
        if let Family::LongRange(rule) = &self.family {
            return rule.conditions(false) != rule.conditions(true);
        }
        if let Family::Alternating(odd) = &self.family {
            return self.transition != odd.transition;
        }
        self.transition.is_alive_next(0) && !self.transition.is_alive_next(transition::FULL)
    }

    /// Whether it [`alternates`](Self::alternates) because it is two rules, and not by B0.
    pub(crate) fn takes_turns(&self) -> bool {
        self.alternates() && !self.has_b0()
    }

    /// What engines apply from an even generation and from an odd one. Both keep empty space empty.
    ///
    /// A B0 rule turns empty space live, so its cells are those that differ from the background.
    pub(crate) fn transitions(&self) -> [Transition; 2] {
        let rule = self.transition;
        if let Family::Alternating(odd) = &self.family {
            return [rule, odd.transition];
        }
        let of_inverse =
            Transition::from_fn(|around| rule.is_alive_next(around ^ transition::FULL));
        match (rule.is_alive_next(0), rule.is_alive_next(transition::FULL)) {
            (false, _) => [rule; 2],
            (true, true) => [!of_inverse; 2],
            (true, false) => [!rule, of_inverse],
        }
    }
}

impl Default for Rule {
    fn default() -> Self {
        Self::LIFE
    }
}

impl FromStr for Rule {
    type Err = ParseRuleError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        RuleText::new(text, false).parse()
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let canonical = |states| birth_survival::canonical(&self.transition, self.notation, states);
        let body = match &self.family {
            Family::Plain | Family::Generations { .. } => canonical(self.states()),
            &Family::History {
                is_super,
                neighbours,
            } => match is_super {
                true => Suffix::Super.spelling(self, neighbours),
                false => Suffix::History.spelling(self, neighbours),
            },
            &Family::Investigator { neighbours } => Suffix::Investigator.spelling(self, neighbours),
            Family::Alternating(odd) => format!("{}|{odd}", canonical(2)),
            Family::LongRange(rule) => rule.text.clone(),
            Family::WeightedGenerations(rule) => rule.to_string(),
            Family::Table(table) => table.name.clone(),
        };
        match &self.grid {
            Some(grid) => f.pad(&format!("{body}:{grid}")),
            None => f.pad(&body),
        }
    }
}

impl fmt::Debug for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Rule({self})")
    }
}

impl TryFrom<String> for Rule {
    type Error = ParseRuleError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

/// History prints as such only if its states were kept, so they are kept again.
impl<'de> Deserialize<'de> for Rule {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::parse_keeping_states(&String::deserialize(from)?).map_err(de::Error::custom)
    }
}

impl From<Rule> for String {
    fn from(rule: Rule) -> Self {
        rule.to_string()
    }
}

/// A rule string that was refused. Its message quotes the rule and gives the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct ParseRuleError {
    rule: String,
    cause: NotationError,
}

impl ParseRuleError {
    pub(crate) fn may_name_a_file(&self) -> bool {
        matches!(
            self.cause,
            NotationError::Unknown | NotationError::NeedsFile
        )
    }

    /// Whether the rule is a real one that cannot run as it is given, rather than a misspelling.
    pub fn is_unsupported(&self) -> bool {
        matches!(
            self.cause,
            NotationError::Unsupported(_) | NotationError::NeedsFile
        )
    }
}

impl fmt::Display for ParseRuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rule = &self.rule;
        match &self.cause {
            NotationError::Unknown => {
                write!(
                    f,
                    "unknown rule {rule}; write it like B36/S23, or use a name such as HighLife"
                )
            }
            NotationError::Unsupported(kind) => {
                write!(f, "unsupported rule {rule}: it is {kind}")
            }
            NotationError::NeedsFile => {
                write!(f, "unsupported rule {rule}: it needs its rule file")
            }
            NotationError::Invalid(cause) => write!(f, "invalid rule {rule}: {cause}"),
        }
    }
}
