//! The words that follow a two-state rule and lay further states over it, as in `B36/S23History`.

use super::{
    birth_survival::{self, Notation, NotationError},
    names,
};
use crate::rule::{Family, Neighbourhood, Rule};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Suffix {
    History,
    Super,
    Investigator,
}

impl Suffix {
    fn word(self) -> &'static str {
        match self {
            Self::History => "History",
            Self::Super => "Super",
            Self::Investigator => "Investigator",
        }
    }

    /// What precedes the suffix, if the text ends in one.
    pub(super) fn split(text: &str) -> Option<(&str, Self)> {
        let split = |suffix: Self| {
            let (rule, end) =
                text.split_at_checked(text.len().checked_sub(suffix.word().len())?)?;
            // As in `Life-History`.
            let name = rule.strip_suffix(['-', '_']);
            let name = name.filter(|name| names::spelling(name).is_some());
            let rule = name.unwrap_or(rule.trim_end());
            (end.eq_ignore_ascii_case(suffix.word())).then_some((rule, suffix))
        };
        let mut suffixes = [Self::History, Self::Super, Self::Investigator].into_iter();
        (suffixes.find_map(split)).filter(|_| !birth_survival::is_whole_map(text))
    }

    /// The `plain` rule, which was spelt so, with this suffix's states.
    pub(super) fn on(self, plain: Rule, spelling: &str) -> Result<Rule, NotationError> {
        let word = self.word();
        let cause = if plain.states() > 2 {
            format!("{word} goes with two-state rules")
        } else if !plain.is_plain() {
            format!("the states of {word} need a rule on the 3×3 neighbourhood")
        } else if let Family::Alternating(_) = plain.family {
            format!("the states of {word} need one rule, not two that alternate")
        } else if plain.alternates() {
            format!(
                "the states of {word} need a rule that is the same in every generation, which B0 without S8 is not"
            )
        } else {
            let neighbours = match plain.notation {
                Notation::Map => short_map(spelling),
                own => Some(own),
            };
            let neighbours = neighbours.unwrap_or(Notation::Moore).neighbours();
            let is_super = self == Self::Super;
            let family = match self {
                Self::Investigator => Family::Investigator { neighbours },
                _ => Family::History {
                    is_super,
                    neighbours,
                },
            };
            return Ok(Rule { family, ..plain });
        };
        Err(NotationError::Invalid(cause))
    }

    /// The canonical spelling of a rule with this suffix. A short MAP stays short, which keeps its `neighbours`.
    pub(in crate::rule) fn spelling(self, rule: &Rule, neighbours: Neighbourhood) -> String {
        let plain = match rule.notation {
            Notation::Map => birth_survival::map(&rule.transition, neighbours),
            notation => birth_survival::canonical(&rule.transition, notation, 2),
        };
        let plain = if plain == "B3/S23" { "Life" } else { &plain };
        format!("{plain}{}", self.word())
    }
}

/// What precedes a suffix, as it would be written alone.
pub(super) fn alone(text: &str) -> String {
    match &*text.to_ascii_lowercase() {
        "" => "B3/S23".into(),
        "lifeh" => "B3/S23H".into(),
        "lifev" => "B3/S23V".into(),
        // A hexagonal one's bits are then in reading order, as they are before a number of states.
        _ if birth_survival::is_whole_map(text) => format!("{text}/2"),
        _ => text.into(),
    }
}

/// The neighbourhood of a MAP that is shorter than Moore's.
fn short_map(text: &str) -> Option<Notation> {
    let text = match birth_survival::is_whole_map(text) {
        true => text,
        false => text.rsplit_once('/')?.0,
    };
    match birth_survival::map_digits(text)?
        .trim_end_matches('=')
        .len()
    {
        22 => Some(Notation::Hexagonal),
        6 => Some(Notation::VonNeumann),
        _ => None,
    }
}
