//! The loop of a run: look at the universe, then advance it by one leg.
//!
//! A leg is as long as it can be, since an engine is fastest when left alone. It ends at the next
//! generation that something has to see, or when a pause or a limit falls due.

use std::time::Instant;

use num_bigint::BigUint;
use num_traits::One;

use super::{
    Condition, Event, Outcome, Run, Stopped,
    death::DeathSearch,
    schedule::{CheckpointTimer, from_now, sooner},
};
use crate::{
    analysis::SettlingCheck,
    base::{
        error::Error,
        interrupt::{CancelToken, Interrupt, has_passed},
    },
    universe::Universe,
};

/// With no target, legs stop doubling here. HashLife would otherwise take a glider to the end of its
/// deepest tree within the time limit, and the run would end in an error.
const LONGEST_OPEN_LEG_LOG2: u32 = 256;

pub(super) fn drive<E: From<Error>>(
    run: &Run,
    universe: &mut Universe,
    mut observer: impl FnMut(Event, &Universe) -> Result<(), E>,
) -> Result<Outcome, E> {
    let started = Instant::now();
    let mut driver = Driver::new(run, universe);
    let mut seen = run.resumed_origin.as_ref().map(|_| driver.first.clone());
    let stopped = loop {
        let generation = universe.generation();
        let is_sample = driver.sample_from(generation).as_ref() == Some(generation);
        if is_sample && seen.as_ref() != Some(generation) {
            seen = Some(generation.clone());
            observer(Event::Sample, universe)?;
        }
        match driver.look_for_settling(universe) {
            Err(Error::OutOfMemory { .. }) => break Stopped::Memory,
            result => result?,
        }
        if let Some(stopped) = driver.verdict(universe, is_sample) {
            break stopped;
        }
        if has_passed(driver.interrupt.pause) {
            observer(Event::Pause, universe)?;
            driver.interrupt.pause = from_now(run.pause_every);
        }
        if has_passed(driver.checkpoints.due) {
            observer(Event::Checkpoint, universe)?;
            driver.checkpoints.restart(universe.generation());
        }
        match driver.advance(universe) {
            Err(Error::OutOfMemory { .. }) => break Stopped::Memory,
            result => result?,
        }
    };
    Ok(Outcome {
        stopped,
        elapsed: started.elapsed(),
        lifespan: driver.lifespan().filter(|_| stopped == Stopped::Settled),
    })
}

struct Driver<'a> {
    run: &'a Run,
    /// The generation that this call began at.
    first: BigUint,
    /// The generation that samples count from; never after `first`.
    origin: BigUint,
    interrupt: Interrupt<'a>,
    checkpoints: CheckpointTimer,
    death: Option<DeathSearch>,
    settling: Option<SettlingCheck>,
    /// A step that is broken into ends where it began, and the proof is not tried there again.
    last_proof: Option<BigUint>,
}

impl<'a> Driver<'a> {
    fn new(run: &'a Run, universe: &Universe) -> Self {
        let first = universe.generation();
        let start = || {
            run.lifespan_from
                .clone()
                .unwrap_or_else(|| universe.snapshot())
        };
        let origin = run.resumed_origin.as_ref().unwrap_or(first).min(first);
        Self {
            run,
            first: first.clone(),
            origin: origin.clone(),
            interrupt: Interrupt {
                cancel: run.cancel.as_ref(),
                deadline: from_now(run.time_limit),
                pause: from_now(run.pause_every),
            },
            checkpoints: CheckpointTimer::new(run.checkpoint_every, first),
            last_proof: None,
            death: (run.conditions.contains(&Condition::Died)).then(DeathSearch::default),
            settling: (run.conditions.contains(&Condition::Settled))
                .then(|| SettlingCheck::new(start())),
        }
    }

    /// Tries the proof at the generations that are due for one, and at the last.
    fn look_for_settling(&mut self, universe: &mut Universe) -> Result<(), Error> {
        let (Some(watch), now) = (&mut self.settling, universe.generation()) else {
            return Ok(());
        };
        let due = [&watch.look_from(now), &self.run.target].map(|at| at.as_ref() == Some(now));
        if !due.contains(&true) || self.last_proof.replace(now.clone()).as_ref() == Some(now) {
            return Ok(());
        }
        watch.look(universe, due[1], &self.interrupt)
    }

    fn lifespan(&self) -> Option<u64> {
        self.settling.as_ref()?.lifespan
    }

    /// The first sample at or after `generation`.
    fn sample_from(&self, generation: &BigUint) -> Option<BigUint> {
        let sampling = self.run.sampling.as_ref()?;
        Some(sampling.round_up(generation - &self.origin) + &self.origin)
    }

    /// What ends the run here, if anything does. A goal that is met outranks a limit.
    fn verdict(&self, universe: &Universe, is_sample: bool) -> Option<Stopped> {
        let run = self.run;
        let between_samples = run.sampling.is_some() && !is_sample;
        let mut population = None;
        let met = (run.conditions.iter())
            .filter(|condition| !(between_samples && condition.is_fleeting()))
            .find_map(|condition| {
                condition.verdict(population.get_or_insert_with(|| universe.population()))
            });
        // With no last generation, waiting for an empty universe to grow would never end.
        let is_endless_wait = run.target.is_none()
            && population == Some(BigUint::ZERO)
            && run.conditions.iter().any(Condition::is_fleeting);
        if met.is_some() {
            met
        } else if self.lifespan().is_some() {
            Some(Stopped::Settled)
        } else if is_endless_wait {
            Some(Stopped::Died)
        } else if (run.target.as_ref()).is_some_and(|target| universe.generation() >= target) {
            Some(Stopped::Generations)
        } else if self.interrupt.cancel.is_some_and(CancelToken::is_cancelled) {
            Some(Stopped::Cancelled)
        } else {
            self.interrupt.is_urgent().then_some(Stopped::TimeLimit)
        }
    }

    fn advance(&mut self, universe: &mut Universe) -> Result<(), Error> {
        let end = self.end_of_leg(universe.generation());
        // A few looks at a growing pattern should not make the engine plan for a short run.
        if let Some(target) = self
            .run
            .target
            .as_ref()
            .filter(|_| self.run.sampling.is_none())
            && self
                .settling
                .as_ref()
                .is_some_and(SettlingCheck::is_growing)
            && end > universe.generation() + 1u8
        {
            universe.expect_more(&(target - &end));
        }
        let interrupt = Interrupt {
            deadline: sooner(self.interrupt.deadline, self.checkpoints.deadline()),
            pause: sooner(self.interrupt.pause, self.checkpoints.due),
            ..self.interrupt
        };
        match &mut self.death {
            Some(death) => death.advance(universe, &end, &interrupt),
            None => universe.advance_towards(&end, &interrupt),
        }
    }

    fn end_of_leg(&self, generation: &BigUint) -> BigUint {
        let next = generation + 1u8;
        let look = match self.sample_from(&next) {
            None if self.run.conditions.iter().any(Condition::is_fleeting) => return next,
            sample => sample,
        };
        // With no end in sight, or one that may come at any time, legs double.
        let doubled = || &self.first + (BigUint::one() << (generation - &self.first).bits());
        let end = match &self.run.target {
            Some(target) if self.death.is_none() => target.clone(),
            Some(target) => doubled().min(target.clone()),
            None => doubled().min(generation + (BigUint::one() << LONGEST_OPEN_LEG_LOG2)),
        };
        let proof = self
            .settling
            .as_ref()
            .and_then(|watch| watch.look_from(&next));
        look.into_iter().chain(proof).fold(end, Ord::min)
    }
}
