//! The square that holds the pattern, centred on the origin: growing it, editing it and reading it.

use std::cell::RefCell;

use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};

use super::store::{Quad, Store};
use crate::{
    base::{
        error::Result,
        geometry::{Bounds, Cell, Extent},
    },
    pattern::{LEAF_LEVEL, NodeId, Square, StateBlock, StateTree, States, Tree},
    sys::AllocError,
};

/// The lowest level of a root, whose grandchildren are whole blocks.
const SMALLEST: u32 = LEAF_LEVEL + 2;

/// A root of this level holds every 64-bit coordinate.
const ALL_CELLS: u32 = 64;

#[derive(Clone, Copy)]
pub(super) struct Root {
    pub id: NodeId,
    pub level: u32,
}

fn corner(level: u32) -> [BigInt; 2] {
    [(); 2].map(|()| BigInt::from(-1) << (level - 1))
}

/// The lowest level whose root holds those bounds.
pub(super) fn level_for(bounds: Option<Bounds>) -> u32 {
    let edges = bounds
        .into_iter()
        .flat_map(|bounds| [bounds.right(), bounds.bottom(), bounds.x, bounds.y]);
    edges
        .map(|edge| edge.bits() as u32 + 1)
        .fold(SMALLEST, u32::max)
}

impl Root {
    pub fn import(states: &States, level: u32, store: &mut Store) -> Result<Self, AllocError> {
        let StateTree { tree, squares } = states.framed(corner(level), level);
        let leaves = tree
            .leaves()
            .iter()
            .map(|&square| store.find_square(&squares[square as usize]));
        let mut ids = leaves.collect::<Result<Vec<_>, _>>()?;
        for level in LEAF_LEVEL + 1..=level {
            let nodes = tree
                .nodes(level)
                .iter()
                .map(|children| store.find(level, children.map(|id| ids[id as usize])));
            ids = nodes.collect::<Result<_, _>>()?;
        }
        Ok(Self {
            id: ids[tree.root() as usize],
            level,
        })
    }

    pub fn export(self, store: &Store) -> StateTree {
        let squares = RefCell::new(vec![[0; 64]]);
        let leaf = |id: NodeId| {
            let mut squares = squares.borrow_mut();
            squares.extend((id != 0).then(|| store.square(id)));
            if id == 0 { 0 } else { squares.len() as u64 - 1 }
        };
        let tree = Tree::unfold(
            self.id,
            self.level,
            corner(self.level),
            |_, id| store.quad(id),
            leaf,
        );
        StateTree {
            tree,
            squares: squares.into_inner(),
        }
    }

    /// The same cells in the middle of a square twice as wide.
    pub fn padded(self, store: &mut Store) -> Result<Self, AllocError> {
        let [nw, ne, sw, se] = store.quad(self.id);
        let children = store.find_all(
            self.level,
            [[0, 0, 0, nw], [0, 0, ne, 0], [0, sw, 0, 0], [se, 0, 0, 0]],
        )?;
        Ok(Self {
            id: store.find(self.level + 1, children)?,
            level: self.level + 1,
        })
    }

    /// The same cells in the smallest square of at least that `level`.
    pub fn fitted(mut self, level: u32, store: &mut Store) -> Result<Self, AllocError> {
        while self.level > level.max(SMALLEST) {
            let children = store.quad(self.id);
            let has_rim = |at: usize| {
                (0..4).any(|part| part != 3 - at && store.quad(children[at])[part] != 0)
            };
            if (0..4).any(has_rim) {
                break;
            }
            self = Self {
                id: store.find(self.level - 1, store.inner(children))?,
                level: self.level - 1,
            };
        }
        while self.level < level {
            self = self.padded(store)?;
        }
        Ok(self)
    }

    pub fn with_state(self, cell: Cell, state: u8, store: &mut Store) -> Result<Self, AllocError> {
        let Self { mut id, level } =
            self.fitted(level_for(Some(Extent::from(cell).into())), store)?;
        // The origin is at the root's centre, so the top bit of a coordinate is the wrong way round.
        let half = |at: i64, above: u32| {
            (at >> (above - 1).min(63) & 1) as usize ^ usize::from(above == level)
        };
        let mut path = Vec::new();
        for above in (LEAF_LEVEL + 1..=level).rev() {
            let (children, at) = (
                store.quad(id),
                2 * half(cell.y, above) + half(cell.x, above),
            );
            path.push((above, children, at));
            id = children[at];
        }
        let mut square = store.square(id);
        square[StateBlock::index_of(cell)] = state;
        id = store.find_square(&square)?;
        for (level, mut children, at) in path.into_iter().rev() {
            children[at] = id;
            id = store.find(level, children)?;
        }
        Ok(Self { id, level })
    }

    /// Adds up a measure of every block. Each distinct node is read once.
    pub fn total(self, store: &Store, measure: &dyn Fn(&Square) -> u32) -> BigUint {
        let mut times = HashMap::<_, _>::from([(self.id, BigUint::from(1u8))]);
        for _ in LEAF_LEVEL..self.level {
            let mut below = HashMap::<_, BigUint>::new();
            for (id, times) in times {
                for child in store.quad(id).into_iter().filter(|&child| child != 0) {
                    *below.entry(child).or_default() += &times;
                }
            }
            times = below;
        }
        times
            .into_iter()
            .map(|(id, times)| times * measure(&store.square(id)))
            .sum()
    }

    pub fn bounds(self, store: &Store) -> Option<Bounds> {
        let extent = |id| {
            StateBlock {
                x: 0,
                y: 0,
                states: store.square(id),
            }
            .occupied()
            .extent()
        };
        Tree::bounds_of(
            self.id,
            LEAF_LEVEL..=self.level,
            &corner(self.level),
            &|_, id| store.quad(id),
            &extent,
        )
    }

    /// Hands over each block that meets `window` and is not empty.
    pub fn for_blocks(
        self,
        window: Extent,
        store: &Store,
        take: &mut dyn FnMut(StateBlock) -> Result<()>,
    ) -> Result<()> {
        let level = self.level.min(ALL_CELLS);
        let children =
            (level..self.level).fold(store.quad(self.id), |children, _| store.inner(children));
        // In blocks from here on.
        let first = -1i64 << (level - 1 - LEAF_LEVEL);
        let mut pending: Vec<(u32, Quad, i64, i64)> = vec![(level - 1, children, first, first)];
        while let Some((level, children, left, top)) = pending.pop() {
            let side = 1 << (level - LEAF_LEVEL);
            for (id, at) in children.into_iter().zip(0..).filter(|&(id, _)| id != 0) {
                let (x, y) = (left + at % 2 * side, top + at / 2 * side);
                let meets =
                    |at: i64, first: i64, last: i64| at <= last >> 3 && at + side > first >> 3;
                match meets(x, window.left, window.right) && meets(y, window.top, window.bottom) {
                    true if level == LEAF_LEVEL => take(StateBlock {
                        x,
                        y,
                        states: store.square(id),
                    })?,
                    true => pending.push((level - 1, store.quad(id), x, y)),
                    false => {}
                }
            }
        }
        Ok(())
    }
}
