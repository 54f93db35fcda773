//! A proved ending, and the facts that follow from it.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use num_integer::Integer;

use super::{
    apgcode::{Canonical, Class, fits},
    ash::{Ash, Part},
    budget::{Halt, Limit, Runner, Work},
    cycle::{Cycle, Landmark},
    fate::{Fate, Kind},
    lifespan::{Destiny, lifespan},
    orbit::Orbit,
    space::{Space, listed},
    split::Splitter,
    unroll::unrolled,
};
use crate::pattern::{Cells, Pattern};

/// The most generations that are run only to find an apgcode's best phase.
const MAX_PHASES: u64 = 1 << 16;
/// The most cells, over all phases, in a whole pattern's cycle that is split into objects.
const MAX_CYCLE_CELLS: u64 = 1 << 26;

#[derive(Debug)]
pub(super) struct Ending {
    /// The generation of the proof.
    pub time: u64,
    pub space: Space,
    pub form: Form,
}

#[derive(Debug)]
pub(super) enum Form {
    Parts(Ash),
    /// The pattern at the time of the proof, which repeats as a whole.
    Whole(Box<Pattern>, Cycle),
}

impl Destiny for Ending {
    fn is_reached(&self, pattern: &Pattern, time: u64, runner: &Runner) -> Work<bool> {
        Ok(match &self.form {
            Form::Parts(ash) => {
                let wound_back = ash.at(time as i64 - self.time as i64, &self.space, runner)?;
                pattern.population() == wound_back.population().into()
                    && *pattern.live() == Cells::from(wound_back)
            }
            Form::Whole(_, cycle) => {
                let landmark = Landmark::new(pattern.clone(), time);
                landmark
                    .recurs(cycle.period, &self.space, runner)?
                    .is_some()
            }
        })
    }

    fn is_calm(&self, times: Range<u64>) -> bool {
        let [start, end] =
            [times.start, times.end].map(|at| i128::from(at) - i128::from(self.time));
        match &self.form {
            Form::Parts(ash) => ash
                .encounters
                .iter()
                .all(|met| met.end <= start || end <= met.start),
            Form::Whole(..) => true,
        }
    }
}

impl Ending {
    /// The fate of `start`, which ends like this, and was run for that many generations.
    pub fn fate(&self, start: &Pattern, generations: u64, runner: &Runner) -> Work<Fate> {
        let (lifespan, last) = lifespan(start, self.time, self, runner)?;
        let population = last.population().try_into().unwrap_or(u64::MAX);
        let (is_rigid, moves, cycle) = self.motion();
        let kind = match cycle {
            _ if population == 0 => Kind::Dies,
            _ if lifespan > 0 || !is_rigid => Kind::Stabilizes,
            _ if moves => Kind::Spaceship,
            Some(Cycle { period: 1, .. }) => Kind::StillLife,
            _ => Kind::Oscillator,
        };
        let mut fate = Fate::new(start, kind, generations);
        fate.proved = true;
        fate.lifespan = Some(lifespan);
        fate.final_population = Some(population);
        if let Some(Cycle { period, shift }) = cycle {
            (fate.period, fate.dx, fate.dy) = (Some(period), Some(shift.0), Some(shift.1));
            fate.speed = moves.then(|| super::fate::speed(shift, period));
        }
        let splitter = Splitter::new(&self.space);
        fate.census = if_affordable(self.objects(&splitter, runner))?.map(|codes| {
            let mut census = BTreeMap::new();
            for code in codes {
                *census.entry(code.to_string()).or_default() += 1;
            }
            census
        });
        if start.is_empty() {
            fate.apgcode = Some("xs0_0".into());
        } else if let Some(Cycle { period, .. }) = cycle.filter(|_| lifespan == 0) {
            let class = Class::of(population, period, moves);
            let canonical = if_affordable(self.canonical(start, period, &splitter, runner))?;
            fate.apgcode = canonical.map(|canonical| canonical.code(class));
        }
        Ok(fate)
    }

    /// Whether everything keeps pace, whether anything moves, and the cycle of the whole if it has
    /// one that fits in 64 bits.
    fn motion(&self) -> (bool, bool, Option<Cycle>) {
        let parts = match &self.form {
            Form::Whole(_, cycle) => return (true, cycle.shift != (0, 0), Some(*cycle)),
            Form::Parts(ash) => &ash.parts,
        };
        let orbits = || parts.iter().map(|part| &*part.orbit);
        let is_rigid = orbits().all(|orbit| orbit.keeps_pace_with(&parts[0].orbit));
        let cycle = || {
            let first = orbits().next().filter(|_| is_rigid)?;
            let lcm =
                |lcm: u64, orbit: &Orbit| lcm.checked_mul(orbit.period / lcm.gcd(&orbit.period));
            let period = orbits().try_fold(1, lcm)?;
            let scaled = |by: i64| {
                (i128::from(by) * i128::from(period / first.period))
                    .try_into()
                    .ok()
            };
            let shift = (scaled(first.shift.0)?, scaled(first.shift.1)?);
            Some(Cycle { period, shift })
        };
        (is_rigid, orbits().any(Orbit::moves), cycle())
    }

    /// The apgcode of each object, if they can be named.
    pub fn objects(&self, splitter: &Splitter, runner: &Runner) -> Work<Option<Vec<Arc<str>>>> {
        let whole;
        let orbits: Vec<&Orbit> = match &self.form {
            Form::Parts(ash) => ash.parts.iter().map(|part| &*part.orbit).collect(),
            Form::Whole(pattern, Cycle { period, .. }) => {
                let is_small = pattern.population() * period <= MAX_CYCLE_CELLS.into();
                let cells = is_small
                    .then(|| listed(pattern))
                    .flatten()
                    .unwrap_or_default();
                whole = Orbit::find(&cells, *period, &self.space, runner)?;
                let Some(whole) = &whole else { return Ok(None) };
                vec![whole]
            }
        };
        let mut codes = Vec::with_capacity(2 * orbits.len());
        let mut count = |orbit: &Orbit| {
            splitter
                .objects(orbit, runner)
                .map(|found| codes.extend_from_slice(found))
        };
        for orbit in orbits {
            if self.space.grid.is_none() {
                count(orbit)?;
            } else if let Some(parts) = unrolled(orbit, &self.space, runner)? {
                parts
                    .iter()
                    .try_for_each(|Part { orbit, .. }| count(orbit))?;
            } else {
                return Ok(None);
            }
        }
        Ok(Some(codes))
    }

    /// The best spelling of a pattern with this period on the unbounded plane.
    fn canonical<'a>(
        &self,
        start: &Pattern,
        period: u64,
        splitter: &'a Splitter,
        runner: &Runner,
    ) -> Work<Option<Canonical<'a>>> {
        if self.space.grid.is_some() || period > MAX_PHASES {
            return Ok(None);
        }
        let mut canonical = Canonical::new(splitter.symmetries());
        let mut universe = runner.load(start)?;
        for time in 0..period {
            runner.advance(&mut universe, time.min(1))?;
            let Some(rect) = universe.bounds().and_then(|bounds| bounds.to_rect()) else {
                break;
            };
            // A side grows by at most 2 a generation, so no phase is much smaller than this one.
            let least = |side: u64| side.saturating_sub(2 * period);
            if !fits(least(rect.width), least(rect.height)) {
                break;
            } else if fits(rect.width, rect.height) && self.space.is_on_beat(time) {
                canonical.consider(&universe.cells_in(rect)?);
            }
        }
        Ok(Some(canonical))
    }
}

/// A name that the budget has no room for is left out; the fate stands without it.
fn if_affordable<T>(work: Work<Option<T>>) -> Work<Option<T>> {
    match work {
        Err(Halt::Limit(Limit::TimeLimit | Limit::Memory)) => Ok(None),
        work => work,
    }
}
