//! The proof that a pattern has settled: it falls into parts that each repeat, and never meet.
//!
//! The envelope is every cell that lives in a window of generations. Its clusters share no
//! neighbour, so through the window each runs as if alone. Parts of one velocity and whose cycles
//! fit in the window therefore stay apart for ever. Every other pair is cleared by arithmetic on
//! their bounding boxes.

use std::{ops::Range, sync::Arc};

use hashbrown::HashMap;
use num_integer::Integer;

use super::{
    budget::{Runner, Work},
    cluster::{REACH, clusters},
    orbit::{ClockCheck, Orbit},
    space::{Shift, Space, listed, moved, sorted},
};
use crate::{
    geometry::Cell,
    pattern::{Blocks, Pattern},
};

/// The most cells in an envelope, and in the shapes that a cache remembers.
const MAX_CELLS: usize = 1 << 23;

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
    pub encounters: Vec<Range<i128>>,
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
    pub space: Space,
    orbits: HashMap<Vec<Cell>, Arc<Orbit>>,
    cells: usize,
}

impl OrbitCache {
    pub fn new(space: Space) -> Self {
        Self {
            space,
            orbits: HashMap::new(),
            cells: 0,
        }
    }

    /// The cells as a part, if they recur within `longest` generations.
    pub fn part(
        &mut self,
        mut cells: Vec<Cell>,
        longest: u64,
        runner: &Runner,
    ) -> Work<Option<Part>> {
        let Cell { x, y } = self.space.projected(cells[0]);
        cells.iter_mut().for_each(|at| *at = moved(*at, (-x, -y)));
        let origin = (x, y);
        if let Some(orbit) = self.orbits.get(&cells).cloned() {
            return Ok((orbit.period <= longest).then_some(Part { orbit, origin }));
        }
        let Some(orbit) = Orbit::find(&cells, longest, &self.space, runner)?.map(Arc::new) else {
            return Ok(None);
        };
        self.cells += cells.len();
        if self.cells > MAX_CELLS / 8 {
            self.orbits.clear();
            self.cells = 0;
        }
        self.orbits.insert(cells, orbit.clone());
        Ok(Some(Part { orbit, origin }))
    }

    /// Tries to prove that `pattern` has settled, with no period longer than `window`.
    pub fn prove(&mut self, pattern: &Pattern, window: u64, runner: &Runner) -> Work<Proof> {
        let Some(cells) = listed(pattern) else {
            return Ok(Err(ProofFailure::Aperiodic));
        };
        let Some(envelope) = envelope(pattern, window, runner)? else {
            return Ok(Err(ProofFailure::Aperiodic));
        };
        let envelope = sorted(envelope.cells().map(|cell| self.space.projected(cell)));
        self.prove_within(&cells, &envelope, window, runner)
    }

    /// The same, given the pattern's cells and its projected envelope over the window.
    pub fn prove_within(
        &mut self,
        cells: &[Cell],
        envelope: &[Cell],
        window: u64,
        runner: &Runner,
    ) -> Work<Proof> {
        let mut parts = Vec::new();
        for cluster in clusters(cells, envelope, |cell| self.space.projected(cell)) {
            // Even the shortest window lets gliders be recognised, to be cleared by their boxes.
            match self.part(cluster, window.max(4), runner)? {
                Some(part) => parts.push(part),
                None => return Ok(Err(ProofFailure::Aperiodic)),
            }
        }
        Ash::of(parts, window, &self.space, runner)
    }
}

/// Every cell that lives in the pattern's first `window` generations, unless they are too many.
pub(crate) fn envelope(pattern: &Pattern, window: u64, runner: &Runner) -> Work<Option<Blocks>> {
    let mut universe = runner.load(pattern)?;
    let (mut blocks, mut merged) = (Vec::new(), 0);
    for time in 0..window {
        runner.advance(&mut universe, time.min(1))?;
        blocks.extend_from_slice(universe.snapshot().live().to_blocks()?.as_slice());
        if blocks.len() > 2 * merged {
            let union = Blocks::new(blocks);
            if union.population() > MAX_CELLS as u64 {
                return Ok(None);
            }
            blocks = union.into_vec();
            merged = blocks.len();
        }
    }
    Ok(Some(Blocks::new(blocks)))
}

impl Ash {
    /// Proves that parts never meet, given that they are out of reach for `window` generations
    /// in an envelope.
    pub fn of(mut parts: Vec<Part>, window: u64, space: &Space, runner: &Runner) -> Work<Proof> {
        let is_covered = |part: &Part| !part.orbit.moves() && part.orbit.period <= window;
        parts.sort_by_key(is_covered);
        let (mut encounters, mut soonest) = (Vec::new(), None);
        let mut clock = ClockCheck::new(runner);
        for (index, a) in parts.iter().enumerate().take_while(|(_, a)| !is_covered(a)) {
            clock.spend(parts.len())?;
            for b in &parts[index + 1..] {
                let Some(times) = encounter(a, b, space) else {
                    continue;
                };
                if times.end <= 0 {
                    encounters.push(times);
                } else if !a.orbit.has_velocity_of(&b.orbit) {
                    let wait = times.start.clamp(0, u64::MAX.into()) as u64;
                    soonest = Some(soonest.map_or(wait, |soonest: u64| soonest.min(wait)));
                } else if a.orbit.period.lcm(&b.orbit.period) > window {
                    return Ok(Err(ProofFailure::Aperiodic));
                }
            }
        }
        Ok(soonest.map_or(Ok(Self { parts, encounters }), |wait| {
            Err(ProofFailure::Approaching(wait))
        }))
    }

    /// The union of the parts at any time.
    pub fn at(&self, time: i64, space: &Space, runner: &Runner) -> Work<Blocks> {
        let (mut cells, mut phases) = (Vec::new(), HashMap::new());
        let mut clock = ClockCheck::new(runner);
        for Part { orbit, origin } in &self.parts {
            clock.spend(orbit.cells.len() * orbit.period as usize)?;
            let phase = phases
                .entry(Arc::as_ptr(orbit))
                .or_insert_with(|| orbit.at(time, space));
            cells.extend(phase.iter().map(|&cell| moved(cell, *origin)));
        }
        Ok(cells.into_iter().collect())
    }
}

/// The times, past or future, outside which two parts are certainly out of each other's reach.
fn encounter(a: &Part, b: &Part, space: &Space) -> Option<Range<i128>> {
    const ALWAYS: i128 = 1 << 80;
    // In one lap each part comes back to its shape, or has stayed in its box.
    let [lap_a, lap_b] = [a, b].map(|part| {
        if part.orbit.moves() {
            part.orbit.period
        } else {
            1
        }
    });
    let lap = lap_a.lcm(&lap_b);
    let (mut first, mut last) = (-ALWAYS, ALWAYS);
    for axis in [|cell: Cell| cell.x, |cell: Cell| cell.y] {
        let along = |cell: Shift| i128::from(axis(space.projected(cell.into())));
        // The first and last coordinate that a part covers in a lap, and how far it goes.
        let sweep = |Part { orbit, origin }: &Part, periods: u64| {
            let (extent, step) = (orbit.extent, along(orbit.shift));
            let drift = step * i128::from(periods - 1);
            let low = along((extent.left, extent.top)) + along(*origin) + drift.min(0);
            let high = along((extent.right, extent.bottom)) + along(*origin) + drift.max(0);
            (low, high, step + drift)
        };
        let (low_a, high_a, step_a) = sweep(a, lap / lap_a);
        let (low_b, high_b, step_b) = sweep(b, lap / lap_b);
        // They are in reach in lap k if least <= k·step <= most.
        let reach = i128::from(REACH);
        let (least, most) = (low_b - reach - high_a, high_b + reach - low_a);
        let (least, most, step) = match step_a - step_b {
            0 if (least..=most).contains(&0) => continue,
            0 => return None,
            step @ 1.. => (least, most, step),
            step => (-most, -least, -step),
        };
        first = first.max(Integer::div_ceil(&least, &step));
        last = last.min(most.div_euclid(step));
    }
    let time = |laps: i128| laps.saturating_mul(lap.into());
    (first <= last).then(|| time(first)..time(last + 1))
}
