//! Grouping cells that are close enough to share a neighbour.
//!
//! A pattern's envelope is every cell that lives in a window of its generations. Clusters of the
//! envelope share no neighbour, so through that window each runs as if it were alone.

use std::iter::{self, Peekable};

use super::cell_list::sorted;
use crate::{
    analysis::budget::{OrHalt, Runner, bytes},
    base::geometry::Cell,
    pattern::{Block, Blocks, Pattern},
};

/// Cells further apart than this, along either axis, have no neighbour in common.
pub(crate) const REACH: i64 = 2;
/// The most cells in an envelope.
const MAX_CELLS: u64 = 1 << 23;

/// Disjoint sets of the numbers below some count. The least member stands for each.
#[derive(Clone, Debug)]
pub(crate) struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count).collect())
    }

    pub fn find(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b)] = a.min(b);
    }

    /// The set of each member, numbered from 0 in order of appearance, and how many sets there are.
    pub fn numbered(mut self) -> (Vec<usize>, usize) {
        let mut count = 0;
        for member in 0..self.0.len() {
            // A parent is always earlier, so it has its number by now.
            let parent = self.0[member];
            self.0[member] = if parent == member {
                count
            } else {
                self.0[parent]
            };
            count += usize::from(parent == member);
        }
        (self.0, count)
    }
}

/// Calls `join` with enough pairs of indices to connect all cells within `reach` of each other.
pub(crate) fn join_near<const REACH: usize>(cells: &[Cell], mut join: impl FnMut(usize, usize)) {
    // Reading order as one number, which compares without a branch.
    const ROW: i128 = 1 << 64;
    let rank = |index: usize| i128::from(cells[index].y) * ROW + i128::from(cells[index].x);
    let reach = REACH as i128;
    let mut above = [0; REACH];
    for index in 1..cells.len() {
        let mut centre = rank(index);
        if rank(index - 1) >= centre - reach {
            join(index - 1, index);
        }
        for first in &mut above {
            centre -= ROW;
            while rank(*first) < centre - reach {
                *first += 1;
            }
            let mut other = *first;
            while rank(other) <= centre + reach {
                join(other, index);
                other += 1;
            }
        }
    }
}

/// The cluster of each cell of `envelope`, numbered from 0, and how many there are.
fn numbered_clusters(envelope: &[Cell]) -> (Vec<usize>, usize) {
    let mut sets = Sets::new(envelope.len());
    join_near::<{ REACH as usize }>(envelope, |a, b| sets.join(a, b));
    sets.numbered()
}

/// The index in `envelope` of each of the places, which must all be there.
fn indices(places: impl Iterator<Item = Cell>, envelope: &[Cell]) -> Vec<usize> {
    let mut index = 0;
    let find = |place| {
        // Places nearly always come in order.
        if envelope[index] > place {
            index = envelope.partition_point(|&other| other < place);
        }
        while envelope[index] != place {
            index += 1;
        }
        index
    };
    places.map(find).collect()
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

/// A square as wide as a rule's range. Such squares are clustered as the cells of range 1 are.
pub(crate) fn square_of(cell: Cell, range: i64) -> Cell {
    match range {
        1 => cell,
        _ => Cell::new(cell.x.div_euclid(range), cell.y.div_euclid(range)),
    }
}

/// Sorts `cells` by the cluster of `envelope` that each is in, under a rule of that range.
pub(crate) fn clusters(
    cells: &[Cell],
    envelope: impl IntoIterator<Item = Cell>,
    range: i64,
) -> Vec<Vec<Cell>> {
    let squares = sorted(envelope.into_iter().map(|cell| square_of(cell, range)));
    let (cluster, count) = numbered_clusters(&squares);
    let index = indices(cells.iter().map(|&cell| square_of(cell, range)), &squares);
    grouped(cells, count, |at| cluster[index[at]])
}

/// The same from the top down, some rows at a time, so that a large pattern is never listed whole.
pub(crate) struct Sweep<'a> {
    unread: [Peekable<&'a mut dyn Iterator<Item = Cell>>; 2],
    /// Where in the envelope a cell belongs.
    place: &'a dyn Fn(Cell) -> Cell,
    /// What has been read of the clusters that may go on below.
    cells: Vec<Cell>,
    envelope: Vec<Cell>,
}

impl<'a> Sweep<'a> {
    /// About the fewest cells of the envelope that are read at once.
    const LEAST_READ: usize = 1 << 11;

    /// Both come in reading order.
    pub fn new(
        cells: &'a mut dyn Iterator<Item = Cell>,
        envelope: &'a mut dyn Iterator<Item = Cell>,
        place: &'a dyn Fn(Cell) -> Cell,
    ) -> Self {
        Self {
            unread: [cells.peekable(), envelope.peekable()],
            place,
            cells: Vec::new(),
            envelope: Vec::new(),
        }
    }

    /// Reads more rows, and returns how many cells are held, or `None` if none are left. It stops
    /// short past `most` cells, and is then of no further use.
    pub fn read(&mut self, most: usize) -> Option<usize> {
        let [cells, envelope] = &mut self.unread;
        let count = Self::LEAST_READ.max(self.envelope.len());
        self.envelope.extend(envelope.by_ref().take(count));
        let bottom = self.envelope.last()?.y;
        let rest_of_row = iter::from_fn(|| envelope.next_if(|cell| cell.y == bottom));
        self.envelope.extend(rest_of_row.take(most));
        let above = iter::from_fn(|| cells.next_if(|&cell| (self.place)(cell).y <= bottom));
        self.cells.extend(above.take(most));
        Some(self.envelope.len().max(self.cells.len()))
    }

    /// Removes the clusters that the unread rows cannot reach.
    pub fn take_complete(&mut self) -> Vec<Vec<Cell>> {
        let (cluster, count) = numbered_clusters(&self.envelope);
        let unread_from = self.unread[1].peek().map_or(i64::MAX, |cell| cell.y);
        let mut is_open = vec![false; count];
        for (cell, &cluster) in self.envelope.iter().zip(&cluster) {
            is_open[cluster] |= cell.y + REACH >= unread_from;
        }
        let index = indices(
            self.cells.iter().map(|&cell| (self.place)(cell)),
            &self.envelope,
        );
        let (mut complete, mut open) = (vec![Vec::new(); count], Vec::new());
        for (&cell, index) in self.cells.iter().zip(index) {
            match is_open[cluster[index]] {
                true => open.push(cell),
                false => complete[cluster[index]].push(cell),
            }
        }
        self.cells = open;
        let mut cluster = cluster.into_iter();
        (self.envelope).retain(|_| cluster.next().is_some_and(|cluster| is_open[cluster]));
        complete.retain(|cells| !cells.is_empty());
        complete
    }
}

/// The cells in each of `count` groups, given the group of each index. No empty group is kept.
pub(crate) fn grouped(
    cells: &[Cell],
    count: usize,
    mut group: impl FnMut(usize) -> usize,
) -> Vec<Vec<Cell>> {
    let mut groups: Vec<_> = (0..count).map(|_| Vec::with_capacity(8)).collect();
    for (index, &cell) in cells.iter().enumerate() {
        groups[group(index)].push(cell);
    }
    groups.retain(|group| !group.is_empty());
    groups
}
