//! The proof that a pattern has settled: it falls into parts that each repeat, and never meet.
//!
//! The envelope is every cell that lives in a window of generations. Its clusters share no
//! neighbour, so through the window each runs as if alone. Parts of one velocity and whose cycles
//! fit in the window therefore stay apart for ever. Every other pair is cleared by arithmetic on
//! their bounding boxes.

use std::{ops::Range, sync::Arc};

use hashbrown::HashMap;
use num_integer::Integer;

use crate::{
    analysis::{
        budget::{OrHalt, Runner, bytes},
        multistate::{self, StateCells},
        objects::split::BYTES_PER_CELL,
        orbit::{
            ClockCheck, Orbit,
            cluster::{REACH, Sweep},
            list_rule::{ListRule, Shift, can_list, moved},
        },
    },
    base::geometry::Cell,
    pattern::{Block, Blocks, BlocksBuilder, Pattern},
};

/// The most cells in an envelope.
const MAX_CELLS: u64 = 1 << 23;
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
    orbits: HashMap<Vec<Cell>, Arc<Orbit>>,
    /// The same under a rule that is not plain.
    pub shapes: HashMap<StateCells, Arc<Orbit>>,
    pub bytes: usize,
}

impl OrbitCache {
    pub fn new(rule: ListRule) -> Self {
        Self {
            rule,
            orbits: HashMap::new(),
            shapes: HashMap::new(),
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
    pub fn part(
        &mut self,
        mut cells: Vec<Cell>,
        longest: u64,
        runner: &Runner,
    ) -> OrHalt<Option<Part>> {
        let Cell { x, y } = self.rule.projected(cells[0]);
        cells.iter_mut().for_each(|at| *at = moved(*at, (-x, -y)));
        let origin = (x, y);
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
        if self.rule.multistate().is_some() {
            return multistate::proof::prove(self, pattern, &envelope, window, runner);
        } else if self.rule.grid.is_some() {
            envelope = gathered(envelope.cells().map(|cell| self.rule.projected(cell)))?;
        }
        let cells = pattern.occupied().to_blocks()?;
        let runner =
            runner.reserving(size_of_val(envelope.as_slice()) + size_of_val(cells.as_slice()))?;
        self.prove_within(&mut cells.cells(), &mut envelope.cells(), window, &runner)
    }

    /// The same, given the pattern's cells and its projected envelope over the window.
    fn prove_within(
        &mut self,
        cells: &mut dyn Iterator<Item = Cell>,
        envelope: &mut dyn Iterator<Item = Cell>,
        window: u64,
        runner: &Runner,
    ) -> OrHalt<Proof> {
        self.trim(runner);
        let memory = runner.options.memory.unwrap_or(usize::MAX);
        let rule = self.rule.clone();
        let place = |cell| rule.projected(cell);
        let (mut sweep, mut parts) = (Sweep::new(cells, envelope, &place), Vec::new());
        while let Some(held) = sweep.read(memory / BYTES_PER_CELL + 1) {
            runner.check()?;
            runner.has_room_for(held * BYTES_PER_CELL + self.bytes + size_of_val(&parts[..]))?;
            for cluster in sweep.take_complete() {
                // Even the shortest window lets gliders be recognised, to be cleared by their boxes.
                match self.part(cluster, window.max(4), runner)? {
                    Some(part) => parts.push(part),
                    None => return Ok(Err(ProofFailure::Aperiodic)),
                }
            }
        }
        let bytes = self.bytes + size_of_val(&parts[..]);
        Ok(Ash::of(parts, window, &rule, runner)?.map(|ash| Ash { bytes, ..ash }))
    }
}

/// Every cell that lives in the pattern's first `window` generations, unless they are too many.
pub(crate) fn envelope(pattern: &Pattern, window: u64, runner: &Runner) -> OrHalt<Option<Blocks>> {
    let mut universe = runner.load(pattern)?;
    let (mut blocks, mut merged) = (Vec::new(), 0);
    for time in 0..window {
        runner.advance(&mut universe, time.min(1))?;
        let left = runner.reserving(universe.memory_used() + size_of_val(&blocks[..]))?;
        let now = left.copy(&universe)?;
        let added = (now.occupied().block_count() as usize).saturating_mul(size_of::<Block>());
        left.reserving(bytes(&now))?.has_room_for(added)?;
        blocks.extend_from_slice(now.occupied().to_blocks()?.as_slice());
        if blocks.len() > merged + merged / 2 + 1024 {
            let union = Blocks::new(blocks);
            if union.population() > MAX_CELLS {
                return Ok(None);
            }
            blocks = union.into_vec();
            merged = blocks.len();
        }
    }
    Ok(Some(Blocks::new(blocks)))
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
        let bytes = size_of_val(&parts[..]);
        Ok(soonest.map_or(
            Ok(Self {
                parts,
                encounters,
                bytes,
            }),
            |wait| Err(ProofFailure::Approaching(wait)),
        ))
    }

    /// The union of the parts at any time.
    pub fn at(&self, time: i64, rule: &ListRule, runner: &Runner) -> OrHalt<Blocks> {
        runner.has_room_for(self.parts.len() * 3 * size_of::<Block>())?;
        let (mut blocks, mut phases) = (BlocksBuilder::default(), HashMap::new());
        let mut clock = ClockCheck::new(runner);
        for Part { orbit, origin } in &self.parts {
            clock.spend(orbit.cells.len() * orbit.period as usize)?;
            let phase = phases
                .entry(Arc::as_ptr(orbit))
                .or_insert_with(|| orbit.at(time, rule));
            for &cell in &*phase {
                blocks.add_cell(moved(cell, *origin))?;
            }
        }
        Ok(blocks.finish())
    }
}

/// The times, past or future, outside which two parts are certainly out of each other's reach.
fn encounter(a: &Part, b: &Part, rule: &ListRule) -> Option<Range<i128>> {
    const ALWAYS: i128 = 1 << 80;
    // In one cycle each part comes back to its shape, or has stayed in its box.
    let [cycle_a, cycle_b] = [a, b].map(|part| {
        if part.orbit.moves() {
            part.orbit.period
        } else {
            1
        }
    });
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
