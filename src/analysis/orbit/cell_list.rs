//! Small patterns as lists of cells, which are always in reading order.

use std::{cmp::Ordering, iter, ops::Deref};

use crate::{
    analysis::budget::{BYTES_PER_CELL, FAR, OrHalt, Runner},
    base::{
        error::Result,
        geometry::{Cell, Extent},
    },
    pattern::Pattern,
};

/// The most cells that are handled one by one.
const MAX_CELLS: u64 = 1 << 22;

/// A displacement.
pub(crate) type Shift = (i64, i64);

/// Cells with their states. As a slice, it is the cells alone.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CellList {
    cells: Vec<Cell>,
    /// Empty under a two-state rule.
    states: Vec<u8>,
}

impl CellList {
    pub fn of(pattern: &Pattern) -> Result<Self> {
        let (cells, states) = match pattern.rule().states() {
            2 => (pattern.cells()?, Vec::new()),
            _ => pattern.cell_states()?.into_iter().unzip(),
        };
        Ok(Self { cells, states })
    }

    /// A list that is only to [`select`](Self::select) from, which under a two-state rule needs no cells.
    pub fn states_of(pattern: &Pattern, runner: &Runner) -> OrHalt<Self> {
        if pattern.rule().states() == 2 {
            return Ok(Self::default());
        }
        let cells = pattern.population().try_into().unwrap_or(usize::MAX);
        runner.has_room_for(cells.saturating_mul(BYTES_PER_CELL))?;
        Ok(Self::of(pattern)?)
    }

    /// Some of these cells, with their states.
    pub fn select(&self, cells: Vec<Cell>) -> Self {
        let state = |cell| self.states.get(self.binary_search(cell).ok()?).copied();
        let states = cells.iter().map_while(state).collect();
        Self { cells, states }
    }

    pub fn with_states(&self) -> impl Iterator<Item = (Cell, u8)> {
        let states = self.states.iter().copied().chain(iter::repeat(1));
        self.cells.iter().copied().zip(states)
    }

    pub fn has_states_of(&self, other: &Self) -> bool {
        self.states == other.states
    }

    pub fn moved(mut self, by: Shift) -> Self {
        self.cells.iter_mut().for_each(|at| *at = moved(*at, by));
        self
    }
}

impl From<Vec<Cell>> for CellList {
    fn from(cells: Vec<Cell>) -> Self {
        let states = Vec::new();
        Self { cells, states }
    }
}

impl Deref for CellList {
    type Target = [Cell];

    fn deref(&self) -> &[Cell] {
        &self.cells
    }
}

pub(crate) fn moved(cell: Cell, (dx, dy): Shift) -> Cell {
    Cell::new(cell.x + dx, cell.y + dy)
}

pub(crate) fn sorted(cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    let mut cells: Vec<_> = cells.into_iter().collect();
    cells.sort_unstable();
    cells.dedup();
    cells
}

pub(crate) fn extent(cells: &[Cell]) -> Option<Extent> {
    cells.iter().map(|&cell| cell.into()).reduce(Extent::union)
}

/// Whether the pattern's cells are few enough and near enough to handle one by one.
pub(crate) fn can_list(pattern: &Pattern) -> bool {
    let is_near = |at: i64| at.unsigned_abs() < FAR;
    let is_all_near = |at: Extent| {
        [at.left, at.top, at.right, at.bottom]
            .into_iter()
            .all(is_near)
    };
    pattern.population() <= MAX_CELLS.into()
        && (pattern.bounds()).is_none_or(|bounds| bounds.extent().is_some_and(is_all_near))
}

/// The pattern's cells, if they [can be listed](can_list).
pub(crate) fn listed(pattern: &Pattern) -> Option<CellList> {
    can_list(pattern).then(|| CellList::of(pattern).ok())?
}

/// The cells that are in just one of the two lists.
pub(crate) fn difference<T: Copy + Ord>(a: &[T], b: &[T]) -> Vec<T> {
    let (mut a, mut b) = (a.iter().peekable(), b.iter().peekable());
    let next = || {
        loop {
            match a.peek().zip(b.peek()).map(|(a, b)| a.cmp(b)) {
                Some(Ordering::Equal) => drop((a.next(), b.next())),
                Some(Ordering::Greater) => return b.next(),
                Some(Ordering::Less) => return a.next(),
                None => return a.next().or_else(|| b.next()),
            }
        }
    };
    iter::from_fn(next).copied().collect()
}
