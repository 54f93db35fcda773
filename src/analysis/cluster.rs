//! Grouping cells that are close enough to share a neighbour.

use crate::geometry::Cell;

/// Cells further apart than this, along either axis, have no neighbour in common.
pub(crate) const REACH: i64 = 2;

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

/// Sorts `cells` by the cluster of `envelope` in which `place` puts each. All must be in one.
pub(crate) fn clusters(
    cells: &[Cell],
    envelope: &[Cell],
    place: impl Fn(Cell) -> Cell,
) -> Vec<Vec<Cell>> {
    let mut sets = Sets::new(envelope.len());
    join_near::<{ REACH as usize }>(envelope, |a, b| sets.join(a, b));
    let (cluster, count) = sets.numbered();
    let mut index = 0;
    grouped(cells, count, |at| {
        let place = place(cells[at]);
        // Places nearly always come in order.
        if envelope[index] > place {
            index = envelope.partition_point(|&other| other < place);
        }
        while envelope[index] != place {
            index += 1;
        }
        cluster[index]
    })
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
