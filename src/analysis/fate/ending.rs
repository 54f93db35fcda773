//! A proved ending, and the facts that follow from it.

use std::{ops::Range, sync::Arc};

use num_integer::Integer;

use super::{
    ash::{Ash, Part},
    recurrence::{Recurrence, Snapshot},
    unroll::unrolled,
};
use crate::{
    analysis::{
        budget::{OrHalt, Runner, bytes},
        multistate,
        objects::split::{BYTES_PER_CELL, Splitter},
        orbit::{
            Orbit,
            list_rule::{ListRule, listed},
        },
    },
    pattern::Pattern,
};

/// The most cells, over all phases, in a whole pattern's cycle that is split into objects.
const MAX_CYCLE_CELLS: u64 = 1 << 26;

#[derive(Debug)]
pub(crate) struct Ending {
    /// The generation of the proof.
    pub time: u64,
    pub rule: ListRule,
    pub form: Form,
}

#[derive(Debug)]
pub(crate) enum Form {
    Parts(Ash),
    /// The pattern at the time of the proof, which repeats as a whole.
    Whole(Box<Pattern>, Recurrence),
}

impl Ending {
    /// Whether `pattern`, which is generation `time`, is already the final objects and no more.
    pub fn is_reached(&self, pattern: &Pattern, time: u64, runner: &Runner) -> OrHalt<bool> {
        Ok(match &self.form {
            Form::Parts(ash) if self.rule.multistate().is_some() => {
                let time = time as i64 - self.time as i64;
                multistate::proof::is_reached(ash, time, pattern, &self.rule, runner)?
            }
            Form::Parts(ash) => {
                let wound_back = ash.at(time as i64 - self.time as i64, &self.rule, runner)?;
                pattern.population() == wound_back.population().into()
                    && (pattern.occupied().to_blocks()).is_ok_and(|blocks| *blocks == wound_back)
            }
            Form::Whole(_, cycle) => {
                let snapshot = Snapshot::new(pattern.clone(), time);
                snapshot.recurs(cycle.period, &self.rule, runner)?.is_some()
            }
        })
    }

    /// Those of `times`, in order, at which two of the final objects may be in reach or just were.
    pub fn encounters(&self, times: Range<u64>) -> impl Iterator<Item = u64> {
        let encounters = match &self.form {
            Form::Parts(ash) => &ash.encounters[..],
            Form::Whole(..) => &[],
        };
        let within = move |time: i128| {
            let time = time.saturating_add(self.time.into());
            time.min(times.end.into()).max(times.start.into()) as u64
        };
        (encounters.iter()).flat_map(move |met| within(met.start)..within(met.end + 1))
    }

    /// About the memory that it holds.
    pub fn bytes(&self) -> usize {
        match &self.form {
            Form::Parts(ash) => ash.bytes,
            Form::Whole(pattern, _) => bytes(pattern),
        }
    }

    /// Whether everything has one velocity, whether anything moves, and the cycle of the whole if it has
    /// one that fits in 64 bits.
    pub fn motion(&self) -> (bool, bool, Option<Recurrence>) {
        let parts = match &self.form {
            Form::Whole(_, cycle) => return (true, cycle.shift != (0, 0), Some(*cycle)),
            Form::Parts(ash) => &ash.parts,
        };
        let orbits = || parts.iter().map(|part| &*part.orbit);
        let is_rigid = orbits().all(|orbit| orbit.has_velocity_of(&parts[0].orbit));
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
            Some(Recurrence { period, shift })
        };
        (is_rigid, orbits().any(Orbit::moves), cycle())
    }

    /// The apgcode of each object, if they can be named.
    pub fn objects(&self, splitter: &Splitter, runner: &Runner) -> OrHalt<Option<Vec<Arc<str>>>> {
        if self.rule.multistate().is_some() {
            return multistate::split::objects(self, splitter, runner);
        }
        let whole;
        let orbits: Vec<&Orbit> = match &self.form {
            Form::Parts(ash) => ash.parts.iter().map(|part| &*part.orbit).collect(),
            Form::Whole(pattern, Recurrence { period, .. }) => {
                let is_small = pattern.population() * period <= MAX_CYCLE_CELLS.into();
                let population = pattern.population().try_into().unwrap_or(usize::MAX);
                runner.has_room_for(
                    BYTES_PER_CELL.saturating_mul(population) * usize::from(is_small),
                )?;
                let cells = is_small
                    .then(|| listed(pattern))
                    .flatten()
                    .unwrap_or_default();
                whole = Orbit::find(&cells, *period, &self.rule, runner)?;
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
            if self.rule.grid.is_none() {
                count(orbit)?;
            } else if let Some(parts) = unrolled(orbit, &self.rule, runner)? {
                parts
                    .iter()
                    .try_for_each(|Part { orbit, .. }| count(orbit))?;
            } else {
                return Ok(None);
            }
        }
        Ok(Some(codes))
    }
}
