//! What is done with a soup on the [`SoupStrips`], and when.
//!
//! Nearly every soup of Life ends as still lifes, blinkers and gliders. Once the gliders have
//! [escaped](super::escape), its slot falls asleep, and the proof needs two generations. Other ships
//! and oscillators keep the slot awake. When it seems to repeat, or a ship nears its edge, the proof
//! is tried with longer windows.

use std::sync::Arc;

use super::{escape::Escapes, proof::Prover, settings::Settings, strips::SoupStrips};
use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        fate::ash::{OrbitCache, ProofFailure},
        objects::split::Splitter,
    },
    kernel::Kernel,
    pattern::{Blocks, Pattern},
};

/// Generations between two looks at a slot, and between two closer ones: for escaped gliders, and for
/// a sample. The second is a multiple of the commonest periods.
const LOOK_EVERY: u64 = SoupStrips::LONGEST_ADVANCE;
const SAMPLE_EVERY: u64 = 2 * LOOK_EVERY;
/// A slot seems to repeat when this many samples in a row were each among the last so many.
const REPEATS: u32 = 3;
const HISTORY: usize = 12;
/// The window and the longest period of each proof that a slot is given: asleep, and awake.
const ASLEEP: [(u64, u64); 2] = [(2, 4), (4, 4)];
const AWAKE: [(u64, u64); 4] = [(8, 32), (16, 48), (48, 64), (192, 192)];

/// A soup on its way.
#[derive(Debug, Default)]
pub(super) struct Soup {
    pub number: u64,
    pub time: u64,
    /// The objects that have been taken off the grid.
    pub escaped: Vec<Arc<str>>,
    pub takes_gliders_off: bool,
    samples: [u64; HISTORY],
    repeats: u32,
    /// How many of the [`AWAKE`] proofs have failed, and the generation before which none is tried.
    failures: usize,
    wait_until: u64,
}

/// How a soup leaves its slot.
pub(super) enum Exit {
    /// The prover has its orbits.
    Proved,
    Unfinished,
}

pub(super) struct Slots {
    grid: SoupStrips,
    pub prover: Prover,
    escapes: Escapes,
    settings: Settings,
}

impl Slots {
    /// Whether the soups of a search can start here.
    pub fn can_run(settings: &Settings) -> bool {
        settings.rule.is_plain()
            && !settings.rule.is_bounded()
            && SoupStrips::has_room_for(settings.kind)
            && settings.is_young(0)
    }

    pub fn new(settings: &Settings, kernel: Kernel, splitter: &Splitter) -> Self {
        Self {
            grid: SoupStrips::new(kernel),
            prover: Prover::new(),
            escapes: Escapes::new(splitter),
            settings: settings.clone(),
        }
    }

    /// Starts a soup in an empty slot.
    pub fn start(&mut self, slot: usize, number: u64) -> Soup {
        self.grid
            .load(slot, self.settings.kind, &self.settings.seed_of(number));
        Soup {
            number,
            takes_gliders_off: true,
            ..Soup::default()
        }
    }

    pub fn clear(&mut self, slot: usize) {
        self.grid.clear(slot);
    }

    /// Advances every slot to its next look.
    pub fn advance(&mut self) {
        self.grid.advance(LOOK_EVERY);
    }

    /// What is in the slot, counted from its corner.
    pub fn pattern(&self, slot: usize) -> Pattern {
        let pattern = Pattern::new().with_rule(self.settings.rule.clone());
        pattern.with_cells(Blocks::new(self.grid.blocks(slot)))
    }

    /// Looks at a slot that has just advanced, and says if the soup is done with it.
    pub fn look(
        &mut self,
        slot: usize,
        soup: &mut Soup,
        orbits: &mut OrbitCache,
        runner: &Runner,
    ) -> OrHalt<Option<Exit>> {
        let Self {
            grid,
            prover,
            escapes,
            settings,
        } = self;
        soup.time += LOOK_EVERY;
        if grid.is_asleep(slot) {
            for limits in ASLEEP {
                if prover
                    .prove(grid, slot, limits, &mut soup.time, orbits, runner)?
                    .is_ok()
                {
                    return Ok(Some(Exit::Proved));
                }
            }
            return Ok(Some(Exit::Unfinished));
        } else if !settings.is_young(soup.time) {
            return Ok(Some(Exit::Unfinished));
        }
        if soup.time % SAMPLE_EVERY < LOOK_EVERY {
            // Which lanes are awake is the cheaper sample, but it repeats only if gliders are taken off.
            if escapes.is_possible() && soup.takes_gliders_off {
                escapes.remove(grid, slot, &mut soup.escaped);
                soup.note_sample(activity(grid, slot));
            } else {
                soup.note_sample(grid.population(slot));
            }
        }
        let is_outgrown = grid.is_outgrown(slot);
        let is_worth_a_try = match is_outgrown {
            true => is_sparse(grid, slot),
            false => soup.repeats >= REPEATS && soup.time >= soup.wait_until,
        };
        if is_worth_a_try {
            let Some(&limits) = AWAKE.get(soup.failures) else {
                return Ok(Some(Exit::Unfinished));
            };
            match prover.prove(grid, slot, limits, &mut soup.time, orbits, runner)? {
                Ok(()) => return Ok(Some(Exit::Proved)),
                Err(ProofFailure::Approaching(wait)) => {
                    soup.wait_until = soup.time.saturating_add(wait)
                }
                Err(ProofFailure::Aperiodic) => {
                    (soup.failures, soup.repeats) = (soup.failures + 1, 0)
                }
            }
        }
        Ok((is_outgrown || is_worth_a_try && grid.is_outgrown(slot)).then_some(Exit::Unfinished))
    }
}

impl Soup {
    /// The latest generation that one more advance and look can bring it to.
    pub fn next_time(&self) -> u64 {
        let window = AWAKE.get(self.failures).map_or(0, |&(window, _)| window);
        self.time + LOOK_EVERY + window.max(ASLEEP[0].0 + ASLEEP[1].0)
    }

    fn note_sample(&mut self, sample: u64) {
        self.repeats = if self.samples.contains(&sample) {
            self.repeats + 1
        } else {
            0
        };
        self.samples[(self.time / SAMPLE_EVERY) as usize % HISTORY] = sample;
    }
}

/// A digest of what is awake.
fn activity(grid: &SoupStrips, slot: usize) -> u64 {
    let digest = grid.awake(slot).fold(0, |digest, (strip, lanes)| {
        digest ^ lanes.rotate_left(19 * strip as u32)
    });
    (digest ^ digest >> 64) as u64
}

/// Whether what is awake could be small ships and oscillators: no strip has eight lanes awake in a row.
fn is_sparse(grid: &SoupStrips, slot: usize) -> bool {
    grid.awake(slot).all(|(_, lanes)| {
        [1, 2, 4]
            .iter()
            .fold(lanes, |run, shift| run & run >> shift)
            == 0
    })
}
