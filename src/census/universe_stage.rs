//! The soups that the [soup grid](crate::census::strips) cannot finish, in a [`Universe`].
//!
//! While a soup is young, the proof is tried when its population repeats. Growth, long periods and
//! bounded grids go to the general [`Classifier`].

use super::settings::Settings;
use crate::{
    analysis::{
        budget::{Budget, Halt, Limit, OrHalt, Runner, population},
        fate::{
            ash::{OrbitCache, ProofFailure},
            classify::{Classifier, Verdict},
            ending::Ending,
            growth::steady_period,
        },
    },
    engine::Engine,
    pattern::Pattern,
};

/// Generations between two counts of the population: a multiple of the commonest periods.
const COUNT_EVERY: u64 = 120;
/// The windows tried when those counts repeat: for pulsars, for pentadecathlons and shuttles, and for
/// other rules' ships.
const WINDOWS: [u64; 3] = [6, 30, 64];
/// The counts repeat when the last three were all seen among this many before.
const RECENT: usize = 12;
/// How many counts are searched for a longer period.
const HISTORY: usize = 48;

pub(super) struct UniverseStage<'a> {
    pub settings: &'a Settings,
    pub budget: &'a Budget,
    pub orbits: &'a mut OrbitCache,
    pub runner: &'a Runner<'a>,
}

impl UniverseStage<'_> {
    /// What becomes of a soup that is `pattern` at generation `time`.
    pub fn verdict(&mut self, pattern: &Pattern, mut time: u64) -> OrHalt<Verdict> {
        if pattern.rule().is_bounded() {
            return self.classify(pattern, time);
        }
        let tiles = Self::on_tiles(self.runner);
        let mut universe = tiles.load(pattern)?;
        let mut counts = vec![population(&universe)];
        let (mut windows, mut wait_until) = (WINDOWS.into_iter(), 0);
        while self.settings.is_young(time) {
            tiles.advance(&mut universe, COUNT_EVERY)?;
            time += COUNT_EVERY;
            let population = population(&universe);
            if population > self.settings.max_population {
                return Err(Halt::Limit(Limit::Population));
            }
            counts.push(population);
            if time < wait_until {
                counts.clear();
            } else if repeats(&counts) {
                let Some(window) = windows.next() else { break };
                let spare = tiles.reserving(universe.memory_used())?;
                match self.orbits.prove(&spare.copy(&universe)?, window, &spare)? {
                    Ok(ash) => {
                        let ending = Ending::of_parts(ash, time, &self.orbits.rule);
                        return Ok(Verdict::Ends(ending));
                    }
                    Err(ProofFailure::Approaching(wait)) => {
                        wait_until = time.saturating_add(wait);
                        windows = WINDOWS.into_iter();
                    }
                    Err(ProofFailure::Aperiodic) => {}
                }
            } else if counts.len() >= HISTORY {
                if steady_period(&counts, HISTORY).is_some() {
                    break;
                }
                counts.drain(..HISTORY / 2);
            }
        }
        let now = universe.snapshot();
        drop(universe);
        self.classify(&now, time)
    }

    fn classify(&self, pattern: &Pattern, time: u64) -> OrHalt<Verdict> {
        let budget = self
            .budget
            .clone()
            .max_generations(self.settings.max_generations - time);
        let mut verdict = Classifier::new(pattern, &budget, *self.runner)?.verdict()?;
        if let Verdict::Ends(ending) = &mut verdict {
            ending.time += time;
        }
        Ok(verdict)
    }

    /// The same runner for a soup that is still young, which HashLife could not help.
    pub fn on_tiles<'a>(runner: &Runner<'a>) -> Runner<'a> {
        Runner {
            options: runner.options.engine(Engine::Tiles),
            ..*runner
        }
    }
}

fn repeats(counts: &[u64]) -> bool {
    let is_seen = |at: usize| counts[at.saturating_sub(RECENT)..at].contains(&counts[at]);
    matches!(counts, [.., a, b, c] if a == b && b == c)
        || counts.len() > 3 && (counts.len() - 3..counts.len()).all(is_seen)
}
