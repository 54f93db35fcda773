//! The distinct squares of a quadtree whose leaves are 4×4 bytes.

use bytemuck::{Pod, Zeroable};

use super::table::Table;
use crate::{
    engine::resources::Resources,
    pattern::{NodeId, Square},
    sys::{AllocError, HugeVec, prefetch},
};

/// A leaf's side is 2 to this power.
pub(super) const LEAF: u32 = 2;

/// A node's children in reading order, or a leaf's rows with the leftmost cell in the lowest byte.
pub(super) type Quad = [u32; 4];

/// A result that has not been worked out.
pub(super) const UNKNOWN: NodeId = NodeId::MAX;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
pub(super) struct Node {
    pub quad: Quad,
    is_leaf: u32,
    /// The middle half, a quarter of the side in generations later.
    pub result: NodeId,
    /// The same after a shorter step, of 2 to the power `slow_exponent`.
    pub slow_result: NodeId,
    pub slow_exponent: u32,
}

/// Id 0 is the empty square of every level, and a node's children come before it.
pub(super) struct Store {
    pub nodes: HugeVec<Node>,
    table: Table,
    pub resources: Resources,
    /// The bytes kept free for each node: for a collection, the old table, a query or a snapshot.
    spare_a_node: usize,
}

/// It is never 0.
pub(super) fn hash(quad: Quad) -> u32 {
    let [a, b]: [u64; 2] = bytemuck::cast(quad);
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    ((product as u64 ^ (product >> 64) as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32 | 1
}

impl Store {
    pub fn new(states: u16, resources: Resources) -> Result<Self, AllocError> {
        let mut store = Self {
            nodes: HugeVec::zeroed(1)?,
            table: Table::with_room(0)?,
            resources,
            // At most one node in five is a block of the pattern, and a snapshot has a tree of those
            // for each bit of a state.
            spare_a_node: 14 + 3 * states.next_power_of_two().ilog2() as usize,
        };
        store.grow()?;
        Ok(store)
    }

    pub fn bytes(&self) -> usize {
        self.nodes.bytes() + self.table.bytes()
    }

    pub fn quad(&self, id: NodeId) -> Quad {
        self.nodes[id as usize].quad
    }

    /// The cells of a node just above the leaves, a row in each word.
    pub fn rows(&self, children: Quad) -> [u64; 8] {
        let leaves = children.map(|id| self.quad(id));
        std::array::from_fn(|y| {
            u64::from(leaves[y / 4 * 2][y % 4]) | u64::from(leaves[y / 4 * 2 + 1][y % 4]) << 32
        })
    }

    pub fn square(&self, id: NodeId) -> Square {
        bytemuck::cast(self.rows(self.quad(id)).map(u64::to_le_bytes))
    }

    pub fn find_square(&mut self, square: &Square) -> Result<NodeId, AllocError> {
        let halves: [u32; 16] = bytemuck::cast::<_, [[u8; 4]; 16]>(*square).map(u32::from_le_bytes);
        let leaves = [0, 1, 8, 9].map(|first| [0, 2, 4, 6].map(|row| halves[first + row]));
        let children = self.find_all(LEAF, leaves)?;
        self.find(LEAF + 1, children)
    }

    pub fn find(&mut self, level: u32, quad: Quad) -> Result<NodeId, AllocError> {
        self.find_all(level, [quad]).map(|[id]| id)
    }

    pub fn find_all<const N: usize>(
        &mut self,
        level: u32,
        quads: [Quad; N],
    ) -> Result<[NodeId; N], AllocError> {
        let mut ids = [0; N];
        self.find_each(level, &quads, &mut ids)?;
        Ok(ids)
    }

    /// Writes the ids of some squares, which are made if need be.
    ///
    /// A look-up misses the cache twice, on its bucket and on its node. All the buckets are asked for
    /// first and then all the nodes, so that those misses overlap.
    pub fn find_each(
        &mut self,
        level: u32,
        quads: &[Quad],
        ids: &mut [NodeId],
    ) -> Result<(), AllocError> {
        while self.nodes.len() + quads.len() > self.room() {
            self.grow()?;
        }
        // The hashes wait where the ids will go.
        for (id, &quad) in ids.iter_mut().zip(quads) {
            *id = hash(quad);
            self.table.prefetch(*id);
        }
        for &hash in &*ids {
            self.prefetch(self.table.guess(hash));
        }
        for (id, &quad) in ids.iter_mut().zip(quads) {
            *id = match quad == [0; 4] {
                true => 0,
                false => self.find_hashed(quad, u32::from(level == LEAF), *id),
            };
        }
        Ok(())
    }

    pub fn prefetch(&self, id: NodeId) {
        prefetch(&self.nodes, id as usize);
    }

    #[inline(always)]
    fn find_hashed(&mut self, quad: Quad, is_leaf: u32, hash: u32) -> NodeId {
        let (nodes, new_id) = (&self.nodes, self.nodes.len() as NodeId);
        let is_it = |id| nodes[id as usize].quad == quad && nodes[id as usize].is_leaf == is_leaf;
        let id = self.table.find(hash, is_it, new_id);
        if id == new_id {
            self.nodes.push(Node {
                quad,
                is_leaf,
                result: UNKNOWN,
                slow_result: 0,
                slow_exponent: u32::MAX,
            });
        }
        id
    }

    /// The nodes that the table has slots for. Their storage is rounded up, and may hold far more.
    fn room(&self) -> usize {
        self.nodes.capacity().min(self.table.room())
    }

    fn may_hold(&self, nodes: usize) -> bool {
        let bytes = || HugeVec::<Node>::bytes_for(nodes) + Table::bytes_for(nodes);
        nodes < 1 << 31 && self.resources.allows(bytes() + nodes * self.spare_a_node)
    }

    /// Whether the squares that lie between these, which the shortest step needs, could be held too.
    pub fn has_room_to_step(&self) -> bool {
        self.may_hold(3 * self.nodes.len())
    }

    /// Gives back the memory that holds no node. Keeping it does no harm, should that fail.
    pub fn shrink(&mut self) {
        let nodes = self.nodes.len();
        let _ = (self.nodes.set_capacity(nodes), self.table.resize(nodes));
    }

    /// Doubles the room, or takes what the memory limit leaves.
    #[cold]
    fn grow(&mut self) -> Result<(), AllocError> {
        let now = self.room();
        let sizes = [2 * now, now + now / 2, now + now / 8].map(|nodes| nodes.max(now + 256));
        let fits = |&nodes: &usize| self.may_hold(nodes);
        let nodes = sizes.into_iter().find(fits).ok_or(AllocError)?;
        self.table.resize(nodes)?;
        self.nodes.set_capacity(nodes)
    }

    /// Drops every result, and every node that is not under `root`. Returns the root's new id.
    pub fn keep_only(&mut self, root: NodeId) -> NodeId {
        let mut new_ids = vec![0; self.nodes.len()];
        new_ids[root as usize] = 1;
        for (id, node) in self.nodes.iter().enumerate().rev() {
            if new_ids[id] == 1 && node.is_leaf == 0 {
                node.quad
                    .iter()
                    .for_each(|&child| new_ids[child as usize] = 1);
            }
        }
        new_ids[0] = 0;
        self.table.clear();
        let mut len = 1;
        for id in 1..self.nodes.len() {
            if new_ids[id] == 1 {
                let mut node = Node {
                    result: UNKNOWN,
                    slow_exponent: u32::MAX,
                    ..self.nodes[id]
                };
                if node.is_leaf == 0 {
                    node.quad = node.quad.map(|child| new_ids[child as usize]);
                }
                self.table.find(hash(node.quad), |_| false, len as NodeId);
                (self.nodes[len], new_ids[id]) = (node, len as NodeId);
                len += 1;
            }
        }
        self.nodes.truncate(len);
        new_ids[root as usize]
    }
}
