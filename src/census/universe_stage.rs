//! The soups that the [soup grid](crate::census::strips) cannot finish, in a [`Universe`].
//!
//! While a soup is young, the proof is tried when its population repeats. Growth, long periods and
//! bounded grids go to the general [`Classifier`]. A replicator would keep either busy up to the last
//! generation, so a soup whose population collapses as a replicator's does is first run there by HashLife.

use super::settings::Settings;
use crate::{
    analysis::{
        budget::{Budget, Halt, Limit, OrHalt, Runner, population},
        fate::{
            ash::{OrbitCache, ProofFailure},
            classify::{Classifier, Inquiry, Verdict},
            ending::Ending,
            growth::steady_period,
        },
    },
    engine::Engine,
    pattern::Pattern,
    universe::Universe,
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
/// A population collapses if it loses a quarter, and this many cells, between two counts.
const LEAST_COLLAPSE: u64 = 150;
/// Whether a soup still swings at the last generation is judged from so many counts, so far apart.
const LAST_COUNTS: u64 = 8;
const LAST_STRIDE: u64 = 256;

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
        let (first, mut before, mut has_collapsed) = (counts[0], counts[0], false);
        while self.settings.is_young(time) {
            tiles.advance(&mut universe, COUNT_EVERY)?;
            time += COUNT_EVERY;
            let population = self.population(&universe)?;
            let fall = before.saturating_sub(population);
            // A large soup falls as fast while it first thins out.
            if !has_collapsed && before > first && fall > LEAST_COLLAPSE.max(before / 4) {
                has_collapsed = true;
                if self.swings_to_the_end(&universe, time, population)? {
                    return Err(Halt::Limit(Limit::Generations));
                }
            }
            before = population;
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
        // Counts that are a fixed time apart may miss every collapse.
        if !has_collapsed && before > 2 * first && self.swings_to_the_end(&universe, time, first)? {
            return Err(Halt::Limit(Limit::Generations));
        }
        let now = universe.snapshot();
        drop(universe);
        self.classify(&now, time)
    }

    fn population(&self, universe: &Universe) -> OrHalt<u64> {
        let within = |&cells: &u64| cells <= self.settings.max_population;
        let population = Some(population(universe)).filter(within);
        population.ok_or(Halt::Limit(Limit::Population))
    }

    /// Whether a soup that is now at generation `time` grows far past `first` cells, and yet still
    /// falls sharply just before the last generation. Neither ash nor a machine does so.
    fn swings_to_the_end(&self, soup: &Universe, mut time: u64, first: u64) -> OrHalt<bool> {
        let last = self.settings.max_generations;
        let judged_from = last.saturating_sub(LAST_COUNTS * LAST_STRIDE);
        if time > judged_from || !self.settings.rule.is_plain() {
            return Ok(false);
        }
        let mut runner = self.runner.reserving(soup.memory_used())?;
        runner.options = runner.options.engine(Engine::Hash);
        let mut universe = runner.load(&soup.snapshot())?;
        let (mut before, mut peak, mut swings) = (population(soup), 0, false);
        while time + LAST_STRIDE <= last {
            // Steps double with the generation, and then halve on the way in to the last counts.
            let room = judged_from.saturating_sub(time).min(time);
            let step = 1 << room.max(LAST_STRIDE).ilog2();
            runner.advance(&mut universe, step)?;
            let now = self.population(&universe)?;
            swings |= time >= judged_from && before > now + now / 32 + LEAST_COLLAPSE;
            (time, before, peak) = (time + step, now, peak.max(now));
        }
        Ok(swings && peak > 4 * first)
    }

    pub fn classify(&self, pattern: &Pattern, time: u64) -> OrHalt<Verdict> {
        let budget = self
            .budget
            .clone()
            .max_generations(self.settings.max_generations - time);
        let mut verdict =
            Classifier::new(pattern, &budget, *self.runner)?.verdict(Inquiry::Census)?;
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
