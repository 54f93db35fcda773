//! What a run can wait for.

use std::{fmt, str::FromStr};

use num_bigint::BigUint;

use super::Stopped;
use crate::base::{count::parse_count, error::Error};

/// A fact about a pattern that ends a [`Run`](super::Run).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Condition {
    /// Nothing lives. The run keeps its full speed, and still finds the exact generation.
    Died,
    /// The pattern is proved to be its final objects for ever. It is tested now and then, so the run
    /// stops somewhat later than the exact [`lifespan`](super::Outcome::lifespan).
    Settled,
    /// At least this many cells live. It is tested at each sample, or else at every generation.
    PopulationAtLeast(BigUint),
    /// At most this many cells live. It is tested at each sample, or else at every generation.
    PopulationAtMost(BigUint),
}

impl Condition {
    /// Whether it can hold and then cease to, so that a long step might pass over it.
    pub(super) fn is_fleeting(&self) -> bool {
        matches!(self, Self::PopulationAtLeast(_) | Self::PopulationAtMost(_))
    }

    /// How the run ends, if the condition holds at this population.
    pub(super) fn verdict(&self, population: &BigUint) -> Option<Stopped> {
        match self {
            Self::Died => (*population == BigUint::ZERO).then_some(Stopped::Died),
            Self::Settled => None,
            Self::PopulationAtLeast(least) => (population >= least).then_some(Stopped::Population),
            Self::PopulationAtMost(most) => (population <= most).then_some(Stopped::Population),
        }
    }
}

/// Reads `died`, `settled`, `population>=N` or `population<=N`.
impl FromStr for Condition {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.replace(' ', "").to_ascii_lowercase();
        let count = |text| parse_count(text).map_err(|error| error.to_string());
        let comparison = text.strip_prefix("population").or(text.strip_prefix("pop"));
        let condition = match comparison.and_then(|rest| rest.split_at_checked(2)) {
            Some((">=", text)) => count(text).map(Self::PopulationAtLeast),
            Some(("<=", text)) => count(text).map(Self::PopulationAtMost),
            _ if text == "died" => Ok(Self::Died),
            _ if text == "settled" => Ok(Self::Settled),
            _ => Err("expected died, settled, 'population>=N' or 'population<=N'".into()),
        };
        condition.map_err(|reason| Error::Unsupported { reason })
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Died => f.write_str("died"),
            Self::Settled => f.write_str("settled"),
            Self::PopulationAtLeast(least) => write!(f, "population>={least}"),
            Self::PopulationAtMost(most) => write!(f, "population<={most}"),
        }
    }
}
