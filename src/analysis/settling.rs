//! Noticing that a long run has settled, without slowing it much.
//!
//! At generations that grow by half each time, a copy of the universe is watched for a short while.
//! The run has settled if the copy ends with a lifespan of 0.

use num_bigint::BigUint;

use super::{
    budget::{Budget, FAR, Halt, Runner, Work, population},
    classify::{Classifier, Verdict},
    lifespan::lifespan,
};
use crate::{error::Result, interrupt::Interrupt, pattern::Pattern, universe::Universe};

const FIRST_LOOK: u64 = 64;
/// On the unbounded plane HashLife may be racing ahead, and a longer watch would hold it back.
const LONGEST_WATCH: u64 = 1 << 13;
/// Past this, a look costs far more than the run between two looks.
const MAX_POPULATION: u64 = 1 << 22;

#[derive(Debug)]
pub(crate) struct SettlingCheck {
    /// Where the run began; looks and the lifespan count from here.
    start: Pattern,
    /// The lifespan, once it is known.
    pub lifespan: Option<u64>,
}

impl SettlingCheck {
    pub fn new(start: Pattern) -> Self {
        Self {
            start,
            lifespan: None,
        }
    }

    /// The first generation to be looked at that is no earlier than `generation`.
    pub fn look_from(&self, generation: &BigUint) -> Option<BigUint> {
        let age = self.age(generation)?;
        let next = |&age: &u64| Some((age + age / 2).max(FIRST_LOOK).next_multiple_of(4));
        let look = std::iter::successors(Some(0), next).find(|&look| look >= age)?;
        Some(self.start.generation() + look)
    }

    /// Sets the lifespan if the universe has settled, unless an interrupt cuts the proof short.
    pub fn look(&mut self, universe: &Universe, interrupt: &Interrupt) -> Result<()> {
        let runner = Runner {
            options: universe.options(),
            interrupt: Interrupt {
                pause: None,
                ..*interrupt
            },
        };
        match self.prove(universe, runner) {
            Ok(lifespan) => self.lifespan = lifespan,
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Limit(_)) => {}
        }
        Ok(())
    }

    fn age(&self, generation: &BigUint) -> Option<u64> {
        let start = self.start.generation();
        let age = (generation >= start).then(|| generation - start)?;
        age.try_into().ok().filter(|&age| age < FAR)
    }

    fn prove(&self, universe: &Universe, runner: Runner) -> Work<Option<u64>> {
        let age = self.age(universe.generation());
        let Some(age) = age.filter(|_| population(universe) <= MAX_POPULATION) else {
            return Ok(None);
        };
        let longest = if universe.rule().is_bounded() {
            FAR
        } else {
            LONGEST_WATCH
        };
        let budget = Budget::new().max_generations((age / 8).clamp(FIRST_LOOK, longest));
        let now = universe.snapshot();
        let verdict = Classifier::new(&now, &budget, runner)?.verdict()?;
        let Verdict::Ends(mut ending) = verdict else {
            return Ok(None);
        };
        if lifespan(&now, ending.time, &ending, &runner)?.0 > 0 {
            return Ok(None);
        }
        ending.time += age;
        Ok(Some(lifespan(&self.start, age, &ending, &runner)?.0))
    }
}
