//! What a pattern does, as far as that decides how to animate it.

use std::{
    hash::{BuildHasher, RandomState},
    time::Duration,
};

use hashbrown::HashMap;
use num_bigint::BigUint;

use super::focus::{STREAM_LENGTH, core};
use crate::{
    analysis::{self, Budget, Fate, Kind, MachineKind},
    base::{geometry::Bounds, interrupt::CancelToken},
    engine::{Engine, Options},
    pattern::Pattern,
    picture::{Error, longer_side, padded},
    universe::Universe,
};

/// A pattern is studied for this many generations, or fewer if that many would be over
/// `MAX_CELL_GENERATIONS`.
pub(super) const MAX_GENERATIONS: u64 = 1 << 15;
const MAX_CELL_GENERATIONS: u64 = 1 << 25;

/// The limit on a study whose generations may be slow.
const MAX_TIME: Duration = Duration::from_secs(2);

/// A pattern that passes this many cells is too large to study.
const MAX_POPULATION: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub(super) enum Behaviour {
    /// It comes back to itself, moved by `shift`.
    Repeats {
        period: u64,
        shift: [i64; 2],
    },
    /// It dies or turns to ash.
    Settles {
        lifespan: u64,
    },
    /// It is a puffer or a rake, whose source has settled by the generation `settled`.
    Travels {
        period: u64,
        shift: [i64; 2],
        settled: u64,
    },
    /// It gains cells steadily, with this period: a gun, or what is no machine.
    Grows {
        period: u64,
    },
    Unknown,
}

/// A gun seen through a window: after `delay` generations, what is in sight repeats.
pub(super) struct GunCycle {
    pub delay: u64,
    pub period: u64,
}

/// How long to study a pattern.
fn generation_budget(pattern: &Pattern) -> u64 {
    match u64::try_from(pattern.population()) {
        Ok(population @ ..MAX_POPULATION) => {
            MAX_GENERATIONS.min(MAX_CELL_GENERATIONS / population.max(1))
        }
        _ => 0,
    }
}

impl Behaviour {
    pub fn of(pattern: &Pattern, options: Options, cancel: &CancelToken) -> Self {
        let budget = match generation_budget(pattern) {
            0 => return Self::Unknown,
            generations => Budget::new().max_generations(generations),
        };
        // Where the other limits keep it short, the clock is left out, so that load changes no picture.
        let rule = pattern.rule();
        let is_fast = rule.is_plain() && !rule.is_bounded() && options.engine == Engine::Auto;
        let budget = budget
            .max_population(MAX_POPULATION)
            .time_limit((!is_fast).then_some(MAX_TIME));
        let fate = analysis::analyze_within(pattern, &budget.options(options).cancel_on(cancel));
        fate.ok().and_then(Self::from_fate).unwrap_or(Self::Unknown)
    }

    fn from_fate(fate: Fate) -> Option<Self> {
        Some(match (fate.kind, fate.lifespan) {
            (Kind::Grows, _) => match fate.machine {
                Some(gun) if gun.kind == MachineKind::Gun => Self::Grows { period: gun.period },
                Some(source) => Self::Travels {
                    period: source.period,
                    shift: [source.dx, source.dy],
                    settled: fate.generations_checked.min(MAX_GENERATIONS / 2),
                },
                None => Self::Grows {
                    period: fate.growth_period?,
                },
            },
            (Kind::Dies, Some(0)) => Self::Repeats {
                period: 1,
                shift: [0, 0],
            },
            (_, Some(lifespan @ 1..)) => Self::Settles { lifespan },
            _ => Self::Repeats {
                period: fate.period?,
                shift: [fate.dx, fate.dy].map(Option::unwrap_or_default),
            },
        })
    }
}

/// A growing pattern's place, and the start of whatever it sends out.
pub(super) fn with_stream(
    pattern: &Pattern,
    growth_period: u64,
    options: Options,
) -> Result<Option<Bounds>, Error> {
    let Some(body) = core(pattern, options).or(pattern.bounds()) else {
        return Ok(None);
    };
    let reach = padded(&body, &(longer_side(&body) / 3u8).max(STREAM_LENGTH.into()));
    let mut universe = Universe::with_options(pattern, options)?;
    let mut seen = body;
    // Sampled often enough to catch a glider at every place on its way out.
    for _ in 0..(2 * growth_period + crossing_time(&reach)).min(generation_budget(pattern)) / 4 {
        universe.advance(4)?;
        let cells = reach
            .to_rect()
            .map(|reach| universe.cells_in(reach))
            .transpose()?;
        let live = Pattern::from_iter(cells.into_iter().flatten()).bounds();
        seen = live.into_iter().fold(seen, |seen, live| seen.union(&live));
    }
    Ok(Some(seen))
}

/// The generations that a glider needs to cross `window`.
fn crossing_time(window: &Bounds) -> u64 {
    let time: BigUint = longer_side(window) * 4u8;
    MAX_GENERATIONS.min(time.try_into().unwrap_or(u64::MAX))
}

impl GunCycle {
    /// `None` unless the window comes to repeat in time with the growth. What a puffer leaves in
    /// a window repeats too, but much sooner.
    pub fn find(
        pattern: &Pattern,
        window: &Bounds,
        growth_period: u64,
        options: Options,
    ) -> Result<Option<Self>, Error> {
        let Some(window) = window.to_rect() else {
            return Ok(None);
        };
        let mut universe = Universe::with_options(pattern, options)?;
        let (hasher, mut first_seen) = (RandomState::new(), HashMap::new());
        for age in 0..generation_budget(pattern).min(MAX_GENERATIONS / 4) {
            if let Some(delay) = first_seen.insert(hasher.hash_one(universe.cells_in(window)?), age)
            {
                let period = age - delay;
                return Ok(
                    (period > 2 && period % growth_period == 0).then_some(Self { delay, period })
                );
            }
            universe.advance(1)?;
        }
        Ok(None)
    }
}
