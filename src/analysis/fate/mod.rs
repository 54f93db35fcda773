//! The report on one pattern.

pub(crate) mod analyze;
pub(crate) mod ash;
pub(crate) mod classify;
mod digest;
pub(crate) mod ending;
pub(crate) mod far_growth;
pub(crate) mod growth;
pub(crate) mod lifespan;
mod long_cycle;
pub(crate) mod machine;
pub(crate) mod recurrence;
pub(crate) mod settling;
pub(crate) mod unroll;

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Serialize};

use self::machine::Machine;
use super::{
    budget::Limit,
    objects::{figures::Figures, names::in_words, velocity::Velocity},
};
use crate::{pattern::Pattern, rule::Rule};

/// What a pattern does in the end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// Nothing is left.
    Dies,
    /// It never changes.
    StillLife,
    /// It comes back to itself, in place.
    Oscillator,
    /// It comes back to itself, somewhere else.
    Spaceship,
    /// It is none of those, and ends as objects that never meet again.
    Stabilizes,
    /// Its population rises without end.
    Grows,
    /// The budget ended first.
    Unknown,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Dies => "dies",
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Stabilizes => "stabilizes",
            Self::Grows => "grows",
            Self::Unknown => "unknown",
        })
    }
}

/// What [`analyze`](super::analyze()) found. It prints as one line.
///
/// Generations count from the pattern as it was given. A field that does not apply is `None`, and
/// is left out of JSON.
///
/// ```
/// use sparselife::analysis::{analyze, from_apgcode};
///
/// let fate = analyze(&from_apgcode("xq4_153").unwrap())?;
/// assert_eq!(fate.period, Some(4));
/// assert_eq!(fate.to_string(), "spaceship, period 4, c/4 diagonal: glider (xq4_153)");
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fate {
    /// What the pattern does.
    pub kind: Kind,
    /// Whether that is proved to hold for ever. Growth is, only for a [`machine`](Self::machine).
    pub proved: bool,
    /// The first generation from which the pattern is exactly its final objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lifespan: Option<u64>,
    /// The population at the end of its lifespan, escaping ships included.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub final_population: Option<u64>,
    /// The least period of what is left, if that repeats as a whole within 2^64 generations.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub period: Option<u64>,
    /// How far right it moves in a period.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dx: Option<i64>,
    /// How far down it moves in a period.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dy: Option<i64>,
    /// Its speed, or its machine's, if that moves, such as `c/4 diagonal`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub speed: Option<String>,
    /// The name of a still life, oscillator or spaceship on the unbounded plane.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apgcode: Option<String>,
    /// How many of each object are left, by apgcode. It is `None` when they are too large to
    /// split within the budget, or exist only on a bounded grid.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub census: Option<BTreeMap<String, u64>>,
    /// The period of a growing population.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth_period: Option<u64>,
    /// The cells gained in that period, unless that depends on the phase.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth_per_period: Option<u64>,
    /// The gun, puffer or rake that makes all of its growth.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<Machine>,
    /// The figures of a still life, oscillator or spaceship, unless its cycle is too large. In JSON
    /// they stand among the other fields.
    #[serde(flatten)]
    pub figures: Option<Figures>,
    /// When the fate is unknown, the limit that was reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<Limit>,
    /// When the fate is unknown, the last population seen.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub population: Option<u64>,
    /// The k for which the population grows like t^k, if it has no period: 1 is linear, and 2
    /// quadratic. For an explosion or an unknown fate, it is that of the peak population so far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub growth_exponent: Option<f64>,
    /// Whether it grows as chaos or replicators that keep spreading. JSON has it only if it is true.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub explodes: bool,
    /// The generation up to which the pattern was run.
    pub generations_checked: u64,
    /// The rule and its grid.
    pub rule: Rule,
}

impl Fate {
    pub(super) fn new(pattern: &Pattern, kind: Kind, generations_checked: u64) -> Self {
        Self {
            kind,
            proved: false,
            lifespan: None,
            final_population: None,
            period: None,
            dx: None,
            dy: None,
            speed: None,
            apgcode: None,
            census: None,
            growth_period: None,
            growth_per_period: None,
            machine: None,
            figures: None,
            limit: None,
            population: None,
            growth_exponent: None,
            explodes: false,
            generations_checked,
            rule: pattern.rule().clone(),
        }
    }

    /// The velocity that [`speed`](Self::speed) describes, with its direction.
    pub fn velocity(&self) -> Option<Velocity> {
        match &self.machine {
            Some(machine) => machine.velocity(),
            None => Velocity::new(self.dx?, self.dy?, self.period?),
        }
    }

    /// The census in words, commonest first: `8 blocks, 6 gliders, 1 xs15_3lkm96z01`.
    pub fn objects_in_words(&self) -> Option<String> {
        Some(in_words(self.census.as_ref()?).join(", "))
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        if let (Kind::Dies | Kind::Stabilizes, Some(lifespan)) = (self.kind, self.lifespan) {
            write!(f, " at generation {lifespan}")?;
        }
        if let (Kind::Stabilizes, Some(cells)) = (self.kind, self.final_population) {
            write!(f, " with population {cells}")?;
        }
        if let Some(period @ 2..) = self.period {
            write!(f, ", period {period}")?;
        }
        if let (Some(speed), None) = (&self.speed, &self.machine) {
            write!(f, ", {speed}")?;
        }
        match (self.growth_per_period, self.growth_period) {
            (Some(gain), Some(period)) => write!(f, " by {gain} every {period} generations")?,
            (None, Some(period)) => write!(f, " linearly, with period {period}")?,
            _ if self.explodes => write!(f, " and explodes")?,
            _ if self.kind == Kind::Grows => match self.growth_exponent.unwrap_or_default() {
                1.0 => write!(f, " linearly")?,
                2.0 => write!(f, " quadratically")?,
                exponent => write!(f, " like t^{exponent}")?,
            },
            _ => {}
        }
        if !self.proved {
            write!(f, " (checked to generation {})", self.generations_checked)?;
        }
        if let (Kind::Unknown, Some(exponent)) = (self.kind, self.growth_exponent) {
            write!(f, ", growth exponent {exponent}")?;
        }
        if let Some(machine) = &self.machine {
            write!(f, ": {}, period {}", machine.kind, machine.period)?;
            self.speed.iter().try_for_each(|at| write!(f, ", {at}"))?;
            for (verb, objects) in [("emits", &machine.emits), ("leaves", &machine.leaves)] {
                if !objects.is_empty() {
                    write!(f, "; {verb} {}", briefly(objects))?;
                }
            }
        }
        let words = self.census.as_ref().map(briefly);
        let words = words.filter(|words| !words.is_empty());
        let objects: u64 = self.census.iter().flat_map(BTreeMap::values).sum();
        match (&self.apgcode, words) {
            (Some(code), Some(words)) if objects > 1 => write!(f, ": {words} ({code})"),
            (Some(code), _) => match super::common_name(code) {
                Some(name) => write!(f, ": {name} ({code})"),
                None => write!(f, ": {code}"),
            },
            (None, Some(words)) => write!(f, ": {words}"),
            (None, None) => Ok(()),
        }
    }
}

/// The commonest objects in words, and a count of the others.
fn briefly(objects: &BTreeMap<String, u64>) -> String {
    const MOST_KINDS: usize = 10;
    let words = in_words(objects);
    match words.len().saturating_sub(MOST_KINDS) {
        0 | 1 => words.join(", "),
        more => format!("{} and {more} more kinds", words[..MOST_KINDS].join(", ")),
    }
}
