//! The proof that a pattern has settled: it falls into parts that each repeat, and never meet.
//!
//! The parts are the clusters of an [envelope], so they are apart throughout its window. Those that have
//! one velocity, and whose cycles fit in the window, therefore stay apart for ever. For every other pair,
//! arithmetic on their bounding boxes must show that they never come within reach.

use std::{ops::Range, sync::Arc};

use hashbrown::{HashMap, hash_map::Entry};
use num_integer::Integer;

use crate::{
    analysis::{
        budget::{BYTES_PER_CELL, ClockCheck, OrHalt, Runner},
        orbit::{
            CellList, ListRule, Orbit, REACH, Shift, Sweep, can_list, envelope, moved, square_of,
        },
    },
    base::geometry::Cell,
    pattern::{Block, Blocks, BlocksBuilder, Pattern},
};

/// The most that a cache keeps from one proof to the next.
const MAX_CACHE_BYTES: usize = 32 << 20;

/// An orbit, and where on the plane its origin is.
#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub orbit: Arc<Orbit>,
    pub origin: Shift,
}

/// A settled pattern. Its time 0 is the generation of the proof.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ash {
    pub parts: Vec<Part>,
    /// The past times at which two parts, wound backwards, may have been in reach of each other.
    /// They are in order, and apart.
    pub encounters: Vec<Range<i128>>,
    /// About the memory that it holds, with its orbits.
    pub bytes: usize,
}

/// Why a proof failed, which proves nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProofFailure {
    /// Something did not repeat in the window; it may in a longer one.
    Aperiodic,
    /// Everything repeats, but a ship has yet to pass something, which it reaches in about this
    /// many generations.
    Approaching(u64),
}

pub(crate) type Proof = Result<Ash, ProofFailure>;

/// The orbits met so far under one rule, by shape.
#[derive(Debug)]
pub(crate) struct OrbitCache {
    pub rule: ListRule,
    orbits: HashMap<CellList, Arc<Orbit>>,
    pub bytes: usize,
}

impl OrbitCache {
    pub fn new(rule: ListRule) -> Self {
        Self {
            rule,
            orbits: HashMap::new(),
            bytes: 0,
        }
    }

    /// Forgets everything if it has grown too large.
    pub fn trim(&mut self, runner: &Runner) {
        let memory = runner.options.memory.unwrap_or(usize::MAX);
        if self.bytes > MAX_CACHE_BYTES.min(memory / 8) {
            *self = Self::new(self.rule.clone());
        }
    }

    /// The cells as a part, if they recur within `longest` generations.
    pub fn part(&mut self, cells: CellList, longest: u64, runner: &Runner) -> OrHalt<Option<Part>> {
        let Cell { x, y } = self.rule.anchor(self.rule.projected(cells[0]));
        let (cells, origin) = (cells.moved((-x, -y)), (x, y));
        if let Some(orbit) = self.orbits.get(&cells).cloned() {
            return Ok((orbit.period <= longest).then_some(Part { orbit, origin }));
        }
        let Some(orbit) = Orbit::find(&cells, longest, &self.rule, runner)?.map(Arc::new) else {
            return Ok(None);
        };
        self.bytes += orbit.bytes();
        self.orbits.insert(cells, orbit.clone());
        Ok(Some(Part { orbit, origin }))
    }

    /// Tries to prove that `pattern` has settled, with no period longer than `window`.
    pub fn prove(&mut self, pattern: &Pattern, window: u64, runner: &Runner) -> OrHalt<Proof> {
        if !can_list(pattern) {
            return Ok(Err(ProofFailure::Aperiodic));
        }
        let Some(mut envelope) = envelope(pattern, window, &runner.reserving(self.bytes)?)? else {
            return Ok(Err(ProofFailure::Aperiodic));
        };
        let (rule, range) = (self.rule.clone(), self.rule.range());
        let place = |cell| square_of(rule.projected(cell), range);
        if rule.grid.is_some() || range > 1 {
            envelope = gathered(envelope.cells().map(place))?;
        }
        let cells = pattern.occupied().to_blocks()?;
        let states = CellList::states_of(pattern, runner)?;
        let held = size_of_val(envelope.as_slice()) + size_of_val(cells.as_slice());
        let runner = &runner.reserving(held + size_of_val(&states[..]))?;
        self.trim(runner);
        let memory = runner.options.memory.unwrap_or(usize::MAX);
        let (mut cells, mut envelope) = (cells.cells(), envelope.cells());
        let (mut sweep, mut parts) = (Sweep::new(&mut cells, &mut envelope, &place), Vec::new());
        while let Some(held) = sweep.read(memory / BYTES_PER_CELL + 1) {
            runner.check()?;
            runner.has_room_for(held * BYTES_PER_CELL + self.bytes + size_of_val(&parts[..]))?;
            for cluster in sweep.take_complete() {
                // Even the shortest window lets gliders be recognised, to be cleared by their boxes.
                match self.part(states.select(cluster), window.max(4), runner)? {
                    Some(part) => parts.push(part),
                    None => return Ok(Err(ProofFailure::Aperiodic)),
                }
            }
        }
        let bytes = self.bytes + size_of_val(&parts[..]);
        Ok(Ash::of(parts, window, &rule, runner)?.map(|ash| Ash { bytes, ..ash }))
    }
}

/// Cells as blocks. Neighbours that come one after another take no more room than their block.
fn gathered(mut cells: impl Iterator<Item = Cell>) -> OrHalt<Blocks> {
    let mut blocks = BlocksBuilder::default();
    cells.try_for_each(|cell| blocks.add_cell(cell))?;
    Ok(blocks.finish())
}

/// Puts the ranges in order, and joins those that meet.
fn coalesce(ranges: &mut Vec<Range<i128>>) {
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|later, kept| {
        let meet = later.start <= kept.end;
        kept.end = kept.end.max(if meet { later.end } else { kept.end });
        meet
    });
}

impl Ash {
    /// Proves that parts never meet, given that they are out of reach for `window` generations
    /// in an envelope.
    pub fn of(
        mut parts: Vec<Part>,
        window: u64,
        rule: &ListRule,
        runner: &Runner,
    ) -> OrHalt<Proof> {
        let is_covered = |part: &Part| !part.orbit.moves() && part.orbit.period <= window;
        parts.sort_by_key(is_covered);
        let (mut encounters, mut soonest) = (Vec::new(), None);
        let mut clock = ClockCheck::new(runner);
        for (index, a) in parts.iter().enumerate().take_while(|(_, a)| !is_covered(a)) {
            clock.spend(parts.len())?;
            for b in &parts[index + 1..] {
                let Some(times) = encounter(a, b, rule) else {
                    continue;
                };
                if times.end <= 0 {
                    if encounters.len() == encounters.capacity() {
                        coalesce(&mut encounters);
                        encounters.reserve(encounters.len());
                    }
                    encounters.push(times);
                } else if !a.orbit.has_velocity_of(&b.orbit) {
                    let wait = times.start.clamp(0, u64::MAX.into()) as u64;
                    soonest = Some(soonest.map_or(wait, |soonest: u64| soonest.min(wait)));
                } else if a.orbit.period.lcm(&b.orbit.period) > window {
                    return Ok(Err(ProofFailure::Aperiodic));
                }
            }
        }
        coalesce(&mut encounters);
        Ok(match soonest {
            Some(wait) => Err(ProofFailure::Approaching(wait)),
            None => Ok(Self {
                bytes: size_of_val(&parts[..]),
                parts,
                encounters,
            }),
        })
    }

    /// Whether `pattern` is the parts as they are at that time, which may be before time 0.
    ///
    /// Parts that are wound back onto a common cell never match: that cell cannot belong to both.
    pub fn matches(
        &self,
        pattern: &Pattern,
        time: i64,
        rule: &ListRule,
        runner: &Runner,
    ) -> OrHalt<bool> {
        runner.has_room_for(self.parts.len() * 3 * size_of::<Block>())?;
        let (mut blocks, mut count, mut phases) = (BlocksBuilder::default(), 0, HashMap::new());
        let mut clock = ClockCheck::new(runner);
        for Part { orbit, origin } in &self.parts {
            clock.spend(orbit.cells.len() * orbit.period as usize)?;
            let phase = match phases.entry(Arc::as_ptr(orbit)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(orbit.at(time, rule, runner)?),
            };
            count += phase.len() as u64;
            for &cell in phase.iter() {
                blocks.add_cell(moved(cell, *origin))?;
            }
        }
        let blocks = blocks.finish();
        let is_same = (blocks.population(), pattern.population()) == (count, count.into())
            && (pattern.occupied().to_blocks()).is_ok_and(|cells| *cells == blocks);
        if !is_same || pattern.rule().states() == 2 {
            return Ok(is_same);
        }
        let states = CellList::states_of(pattern, runner)?;
        Ok(self.parts.iter().all(|Part { orbit, origin }| {
            let cells = phases[&Arc::as_ptr(orbit)].clone().moved(*origin);
            states.select(cells.to_vec()) == cells
        }))
    }
}

/// The times, past or future, outside which two parts are certainly out of each other's reach.
fn encounter(a: &Part, b: &Part, rule: &ListRule) -> Option<Range<i128>> {
    const ALWAYS: i128 = 1 << 80;
    // In one cycle each part comes back to its shape, or has stayed in its box.
    let cycle_of = |orbit: &Orbit| if orbit.moves() { orbit.period } else { 1 };
    let (cycle_a, cycle_b) = (cycle_of(&a.orbit), cycle_of(&b.orbit));
    let periods = match cycle_a.min(cycle_b) {
        1 => [cycle_b, cycle_a],
        _ => [cycle_b, cycle_a].map(|cycle| cycle / cycle_a.gcd(&cycle_b)),
    };
    let cycle = cycle_a * periods[0];
    let mut axes = [None; 2];
    for (axis, reached) in axes.iter_mut().enumerate() {
        let axis = |cell: Cell| [cell.x, cell.y][axis];
        let along = |cell: Shift| i128::from(axis(rule.projected(cell.into())));
        // The first and last coordinate that a part covers in a cycle, and how far it goes.
        let sweep = |Part { orbit, origin }: &Part, periods: u64| {
            let (extent, step) = (orbit.extent, along(orbit.shift));
            let drift = step * i128::from(periods - 1);
            let low = along((extent.left, extent.top)) + along(*origin) + drift.min(0);
            let high = along((extent.right, extent.bottom)) + along(*origin) + drift.max(0);
            (low, high, step + drift)
        };
        let (low_a, high_a, step_a) = sweep(a, periods[0]);
        let (low_b, high_b, step_b) = sweep(b, periods[1]);
        // They are in reach in cycle k if least <= k·step <= most.
        let reach = i128::from(REACH * rule.range());
        let (least, most) = (low_b - reach - high_a, high_b + reach - low_a);
        *reached = Some(match step_a - step_b {
            0 if (least..=most).contains(&0) => continue,
            0 => return None,
            step @ 1.. => (least, most, step),
            step => (-most, -least, -step),
        });
    }
    // Most pairs are on different lanes, which takes no division to see.
    if let [Some(x), Some(y)] = axes {
        let is_later = |(least, _, step): (i128, _, i128), (_, most, its_step): (_, i128, i128)| {
            least.saturating_mul(its_step) > most.saturating_mul(step)
        };
        if is_later(x, y) || is_later(y, x) {
            return None;
        }
    }
    let (mut first, mut last) = (-ALWAYS, ALWAYS);
    for (least, most, step) in axes.into_iter().flatten() {
        first = first.max(Integer::div_ceil(&least, &step));
        last = last.min(most.div_euclid(step));
    }
    let time = |cycles: i128| cycles.saturating_mul(cycle.into());
    (first <= last).then(|| time(first)..time(last + 1))
}
