//! The shapes that a part can have, and the search for them in a square of bits.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use crate::{
    analysis::{
        budget::{OrHalt, Runner},
        orbit::{IsolatedRun, ListRule, extent, moved, sorted},
        transform::Transform,
    },
    base::{error::Error, geometry::Cell},
    pattern::{Pattern, ones},
    rule::OFFSETS,
};

/// The longest side of a part, in any phase.
const MAX_SIDE: i64 = 4000;
/// A part's period is sought for this many generations, or until its phases have this many cells.
const MAX_PERIOD: u64 = 1 << 12;
const MAX_CYCLE_CELLS: usize = 1 << 20;

/// Up to 64 cells of a row, from (`x`, `y`): those that matter, and those of them that live.
#[derive(Debug)]
struct Stretch {
    x: usize,
    y: usize,
    matter: u64,
    live: u64,
}

/// One shape, in a frame that has a rim of one cell around it.
#[derive(Debug)]
struct Variant {
    transform: Transform,
    phase: u64,
    first: (usize, usize),
    stretches: Vec<Stretch>,
}

#[derive(Debug)]
pub(super) struct Variants {
    all: Vec<Variant>,
    /// The variants, by the 3×3 block around their first cell.
    by_block: Vec<Vec<usize>>,
    /// The longest side of any frame.
    pub side: usize,
}

/// A square of cells, each row of them in words.
pub(super) struct Bitmap {
    words: Vec<u64>,
    pitch: usize,
    /// The words that are not 0.
    used: Vec<usize>,
}

impl Variants {
    pub fn of(part: &Pattern, pattern: &Pattern, runner: &Runner) -> OrHalt<Self> {
        let Some(bounds) = part.bounds() else {
            let reason = "the part to find has no live cells".into();
            return Err(Error::Unsupported { reason }.into());
        };
        if bounds.width.max(bounds.height) > (MAX_SIDE as u64).into() {
            let reason = format!("a part to find is at most {MAX_SIDE} cells wide and high");
            return Err(Error::too_large(reason).into());
        }
        // The cells are listed in every orientation, and in two phases.
        let cells = usize::try_from(part.population()).unwrap_or(usize::MAX);
        runner
            .has_room_for(cells.saturating_mul((Transform::ALL.len() + 2) * size_of::<Cell>()))?;
        let part = part.clone().with_rule(pattern.rule().clone());
        let rule = ListRule::of(&part).unbounded();
        let is_in_step = part.generation().bit(0) == pattern.generation().bit(0);
        let phases = phases(part.shifted(-bounds.x, -bounds.y).cells()?, &rule, runner)?;
        let mut variants = Self {
            all: Vec::new(),
            by_block: vec![Vec::new(); 512],
            side: 0,
        };
        let mut seen = HashSet::new();
        let is_kept = |turn: &Transform| rule.is_kept(turn.orientation());
        for transform in Transform::ALL.into_iter().filter(is_kept) {
            for (phase, cells) in (0u64..).zip(&phases) {
                runner.check()?;
                // Against a flashing background, only every other phase can occur.
                let can_occur = phases.len() == 1
                    || (phase + u64::from(!is_in_step)).is_multiple_of(rule.background_period());
                let cells = framed(cells.iter().map(|&cell| transform.apply(cell)));
                if can_occur && seen.insert(cells.clone()) {
                    variants.add(&cells, transform, phase);
                }
            }
        }
        Ok(variants)
    }

    fn add(&mut self, cells: &[Cell], transform: Transform, phase: u64) {
        let mut words = BTreeMap::<(usize, usize), (u64, u64)>::new();
        for (&cell, offset) in cells.iter().flat_map(|at| OFFSETS.map(|by| (at, by))) {
            let Cell { x, y } = moved(cell, offset);
            let (x, y) = (x as usize, y as usize);
            let (matter, live) = words.entry((y, x / 64 * 64)).or_default();
            *matter |= 1 << (x % 64);
            *live |= u64::from(offset == (0, 0)) << (x % 64);
            self.side = self.side.max(x.max(y) + 1);
        }
        let is_live = |at: usize| {
            let offset = (at as i64 % 3 - 1, at as i64 / 3 - 1);
            cells.binary_search(&moved(cells[0], offset)).is_ok()
        };
        let block: usize = (0..9).map(|at| usize::from(is_live(at)) << at).sum();
        self.by_block[block].push(self.all.len());
        let stretch = |((y, x), (matter, live))| Stretch { x, y, matter, live };
        self.all.push(Variant {
            transform,
            phase,
            first: (cells[0].x as usize, cells[0].y as usize),
            stretches: words.into_iter().map(stretch).collect(),
        });
    }

    pub fn origin(&self, variant: usize) -> (Transform, u64) {
        (self.all[variant].transform, self.all[variant].phase)
    }

    /// The y, x and variant, in order, of each frame that starts in the bitmap's top-left square of
    /// that side.
    pub fn search(&self, bitmap: &Bitmap, side: usize) -> Vec<[usize; 3]> {
        let mut found = Vec::new();
        let firsts = 1..side + self.side - 2;
        for (x, y) in bitmap.cells() {
            if !(firsts.contains(&x) && (1..=side).contains(&y)) {
                continue;
            }
            let row = |row: usize| (bitmap.stretch(x - 1, y - 1 + row) as usize & 7) << (3 * row);
            for &index in &self.by_block[row(0) | row(1) | row(2)] {
                let Variant {
                    first, stretches, ..
                } = &self.all[index];
                let top = y - first.1;
                let Some(left) = x.checked_sub(first.0).filter(|&left| left < side) else {
                    continue;
                };
                let fits =
                    |at: &Stretch| bitmap.stretch(left + at.x, top + at.y) & at.matter == at.live;
                if stretches.iter().all(fits) {
                    found.push([top, left, index]);
                }
            }
        }
        found.sort_unstable();
        found
    }
}

/// Each phase of one period, or the first alone if there is no period.
fn phases(first: Vec<Cell>, rule: &ListRule, runner: &Runner) -> OrHalt<Vec<Vec<Cell>>> {
    let (mut held, mut phases) = (first.len(), vec![first]);
    let mut run = IsolatedRun::new(phases[0].clone().into(), 0, rule, runner);
    for time in 0..MAX_PERIOD {
        let next = run.cells_at(time + 1)?.to_vec();
        held += next.len();
        if (time + 1).is_multiple_of(rule.background_period())
            && rule.shift_between(&phases[0], &next).is_some()
        {
            return Ok(phases);
        }
        let side = extent(&next).map(|at| (at.right - at.left).max(at.bottom - at.top));
        if held > MAX_CYCLE_CELLS || side.is_none_or(|side| side >= MAX_SIDE) {
            break;
        }
        phases.push(next);
    }
    phases.truncate(1);
    Ok(phases)
}

/// The cells in order, with the corner of their bounding box at (1, 1).
fn framed(cells: impl Iterator<Item = Cell>) -> Vec<Cell> {
    let cells = sorted(cells);
    let shift = extent(&cells).map_or((0, 0), |at| (1 - at.left, 1 - at.top));
    cells.into_iter().map(|cell| moved(cell, shift)).collect()
}

impl Bitmap {
    pub fn new(side: usize) -> Self {
        // A stretch may read one word past a row's last.
        let pitch = side.div_ceil(64) + 1;
        Self {
            words: vec![0; pitch * side],
            pitch,
            used: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.used.drain(..).for_each(|at| self.words[at] = 0);
    }

    /// Adds 8×8 cells, at a multiple of 8.
    pub fn add_leaf(&mut self, x: usize, y: usize, bits: u64) {
        for (y, row) in (y..).zip(bits.to_le_bytes()).filter(|row| row.1 != 0) {
            let at = y * self.pitch + x / 64;
            self.used.extend((self.words[at] == 0).then_some(at));
            self.words[at] |= u64::from(row) << (x % 64);
        }
    }

    fn cells(&self) -> impl Iterator<Item = (usize, usize)> {
        self.used.iter().flat_map(|&at| {
            let (x, y) = (at % self.pitch * 64, at / self.pitch);
            ones(self.words[at]).map(move |bit| (x + bit as usize, y))
        })
    }

    /// The 64 cells from (`x`, `y`) eastwards.
    fn stretch(&self, x: usize, y: usize) -> u64 {
        let at = y * self.pitch + x / 64;
        ((u128::from(self.words[at + 1]) << 64 | u128::from(self.words[at])) >> (x % 64)) as u64
    }
}
