//! The figures that LifeWiki lists for an oscillator or a ship.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, ClockCheck, OrHalt, Runner},
        orbit::{CellList, IsolatedRun, ListRule, Orientation, listed, sorted},
    },
    base::geometry::Cell,
    pattern::Pattern,
    rule::{Rule, UsedTransitions},
};

/// Figures are worked out if the first phase's population times the period is at most this.
const MAX_CYCLE_CELLS: u64 = 1 << 23;

/// Measures of a still life, oscillator or ship, over one period.
///
/// ```
/// use sparselife::{Pattern, analysis::analyze};
///
/// let figures = analyze(&Pattern::builtin("pulsar").unwrap())?.figures.unwrap();
/// assert_eq!((figures.rotor, figures.stator), (Some(64), Some(24)));
/// assert_eq!((figures.min_population, figures.max_population), (48, 72));
/// # Ok::<(), sparselife::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Figures {
    /// The births and deaths in a generation, on average.
    pub heat: f64,
    /// The cells that change at some time. A ship has none of these three.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rotor: Option<u64>,
    /// The cells that are always alive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stator: Option<u64>,
    /// The rotor's share of the rotor and stator together.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub volatility: Option<f64>,
    /// The least number of generations after which it is itself again, moved, or turned or reflected
    /// in a way that the rule keeps. In JSON it is `mod`.
    #[serde(rename = "mod")]
    pub modulus: u64,
    /// The population of its smallest phase.
    pub min_population: u64,
    /// The population of its largest phase.
    pub max_population: u64,
    /// The B/S rule with the fewest transitions in which it runs the same, if there is any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_rule: Option<Rule>,
    /// The B/S rule with the most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_rule: Option<Rule>,
    /// The isotropic rule with the fewest transitions in which it runs the same, if there is any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_isotropic_rule: Option<Rule>,
    /// The isotropic rule with the most.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_isotropic_rule: Option<Rule>,
}

impl Figures {
    /// The figures of a pattern that has this period, unless its cycle is too large or its rule has more
    /// than two states. A rule with a longer range has no range of rules, nor have two that alternate.
    pub(crate) fn of(
        pattern: &Pattern,
        period: u64,
        moves: bool,
        runner: &Runner,
    ) -> OrHalt<Option<Self>> {
        let is_small = pattern.population() * period <= MAX_CYCLE_CELLS.into();
        let Some(mut cells) = (is_small && pattern.rule().states() == 2)
            .then(|| listed(pattern))
            .flatten()
        else {
            return Ok(None);
        };
        let (rule, mut clock) = (ListRule::of(pattern), ClockCheck::new(runner));
        runner.has_room_for(2 * cells.len() * BYTES_PER_CELL)?;
        // A bounded grid's triangles may point the other way from the plane's.
        let to_plane = (pattern.rule().points_up(Cell::default()).into(), 0);
        let shape = |cells: &CellList| rule.normalized(cells.clone().moved(to_plane)).0;
        let first = shape(&cells);
        let image = |turn: &Orientation| {
            rule.normalized(sorted(first.iter().map(|&at| turn.apply(at))).into())
                .0
        };
        let images: Vec<_> = rule.symmetries().iter().map(image).collect();
        let mut run = IsolatedRun::new(cells.clone(), 0, &rule, runner);
        let mut used = UsedTransitions::new(pattern.rule());
        let mut lives = HashMap::<Cell, u64>::new();
        let (mut changes, mut modulus, mut least, mut most) = (0, period, u64::MAX, 0);
        for time in 0..period {
            clock.spend(cells.len())?;
            runner.has_room_for((cells.len() + lives.len()) * BYTES_PER_CELL)?;
            (least, most) = (least.min(cells.len() as u64), most.max(cells.len() as u64));
            if (1..modulus).contains(&time)
                && time.is_multiple_of(rule.background_period())
                && cells.len() == images[0].len()
                && images.contains(&shape(&cells))
            {
                modulus = time;
            }
            if !moves {
                (cells.iter()).for_each(|&cell| *lives.entry(cell).or_default() += 1);
            }
            let is_odd = pattern.generation().bit(0) ^ (time % 2 == 1);
            let next = match rule.for_engine {
                Some(_) => run.cells_at(time + 1)?.to_vec(),
                None => rule.step_noting(&cells, time, |around| used.note(around, is_odd)),
            };
            let survivors = next.iter().filter(|cell| cells.binary_search(cell).is_ok());
            changes += cells.len() + next.len() - 2 * survivors.count();
            cells = next.into();
        }
        let stator = lives.values().filter(|&&phases| phases == period).count() as u64;
        let rotor = lives.len() as u64 - stator;
        let used = (rule.for_engine.is_none() && !rule.takes_turns()).then_some(&used);
        let (min_rule, max_rule) = used.and_then(|used| used.totalistic_range()).unzip();
        let (min_isotropic_rule, max_isotropic_rule) =
            used.and_then(|used| used.isotropic_range()).unzip();
        Ok(Some(Self {
            heat: changes as f64 / period as f64,
            rotor: (!moves).then_some(rotor),
            stator: (!moves).then_some(stator),
            volatility: (!moves).then(|| rotor as f64 / lives.len() as f64),
            modulus,
            min_population: least,
            max_population: most,
            min_rule,
            max_rule,
            min_isotropic_rule,
            max_isotropic_rule,
        }))
    }
}
