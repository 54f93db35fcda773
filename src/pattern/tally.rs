//! What a square of cells holds, summed up for a pixel: how full it is, and which state leads.

use super::{LEAF_LEVEL, NodeId, Square, Tree, ones};

/// Under History, a live cell outweighs this many marks in choosing a pixel's colour.
const MARKS_PER_LIVE_CELL: f32 = 1000.0;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    /// The share of the square that is not empty. One too small to hold is rounded up.
    pub density: f32,
    /// The state that leads, and the share that has been seen to be in it.
    pub state: u8,
    lead: f32,
}

impl Tally {
    /// Takes in a part of the square, which makes up that `share` of it.
    pub fn add(&mut self, part: Self, share: f32) {
        if part.density > 0.0 {
            self.density = f32::MIN_POSITIVE.max(self.density + part.density * share);
            let lead = f32::MIN_POSITIVE.max(part.lead * share);
            if part.state == self.state {
                self.lead += lead;
            } else if lead > self.lead {
                (self.state, self.lead) = (part.state, lead);
            }
        }
    }

    /// For each level from the leaves up to `top`, and each node. `squares` is as for [`Leaf::of`].
    pub fn of_nodes(
        tree: &Tree,
        squares: Option<&[Square]>,
        top: u32,
        has_marks: bool,
    ) -> Vec<Vec<Self>> {
        let leaf = |id| Leaf::of(tree, squares, id).tally(u64::MAX, has_marks);
        let mut levels = vec![(0..tree.leaves().len()).map(leaf).collect::<Vec<_>>()];
        for level in LEAF_LEVEL + 1..=top {
            let below = &levels[levels.len() - 1];
            let parent = |children: &[NodeId; 4]| {
                let mut tally = Self::default();
                (children.iter()).for_each(|&id| tally.add(below[id as usize], 0.25));
                tally
            };
            levels.push(tree.nodes(level).iter().map(parent).collect());
        }
        levels
    }
}

/// The cells of a leaf or a block, with their states if there are more than two.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub bits: u64,
    pub states: Option<&'a Square>,
}

impl<'a> Leaf<'a> {
    /// If there are `squares`, the tree's leaves are their numbers.
    pub fn of(tree: &Tree, squares: Option<&'a [Square]>, id: usize) -> Self {
        let word = tree.leaves()[id];
        let states = squares.map(|squares| &squares[word as usize]);
        let occupied =
            |states: &Square| (0..64).fold(0, |bits, at| bits | u64::from(states[at] != 0) << at);
        let bits = states.map_or(word, occupied);
        Self { bits, states }
    }

    /// The cells that are in `mask`, as a share of the whole leaf.
    pub fn tally(self, mask: u64, has_marks: bool) -> Tally {
        let mut rest = self.bits & mask;
        let density = rest.count_ones() as f32 / 64.0;
        let (mut state, mut lead) = (1, density);
        if let Some(states) = self.states {
            (state, lead) = (0, 0.0);
            while rest != 0 {
                let next = states[rest.trailing_zeros() as usize];
                let same = ones(rest).filter(|&at| states[at as usize] == next);
                let same = same.fold(0u64, |same, at| same | 1 << at);
                let mut share = same.count_ones() as f32 / 64.0;
                if has_marks && next % 2 == 0 {
                    share /= MARKS_PER_LIVE_CELL;
                }
                if share > lead {
                    (state, lead) = (next, share);
                }
                rest &= !same;
            }
        }
        Tally {
            density,
            state,
            lead,
        }
    }
}
