//! Any rule of range 1 as a decision diagram: a walk that reads one cell at each node.
//!
//! A table whose diagram would be large or slow to build has no nodes, and is searched instead.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use hashbrown::HashMap;

use super::file::{Search, Slip};

/// The cells that a diagram reads, as offsets, in the order of Golly's rule trees.
pub(crate) const MOORE: [(i64, i64); 9] = [
    (-1, -1),
    (1, -1),
    (-1, 1),
    (1, 1),
    (0, -1),
    (-1, 0),
    (1, 0),
    (0, 1),
    (0, 0),
];
pub(crate) const VON_NEUMANN: [(i64, i64); 5] = [(0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)];

/// The order for tables, whose transitions mostly turn on the centre. The first three cells are the
/// one-dimensional neighbourhood, the first five von Neumann's, and the first seven the hexagonal.
pub(super) const CENTRE_FIRST: [(i64, i64); 9] = [
    (0, 0),
    (-1, 0),
    (1, 0),
    (0, -1),
    (0, 1),
    (-1, -1),
    (1, 1),
    (1, -1),
    (-1, 1),
];

/// The most branches that are built: 64 MiB of them.
pub(super) const MAX_BRANCHES: usize = 1 << 24;

/// A result in place of a state, only in the order [`CENTRE_FIRST`]: the cell stays as it is. Centres
/// that are otherwise treated alike can then share their nodes.
pub(super) const STAYS: u32 = 256;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Diagram {
    states: u16,
    inputs: &'static [(i64, i64)],
    /// A node has a branch for each state: where the next node starts or, after the last input, the result.
    branches: Arc<[u32]>,
    root: u32,
    search: Option<Arc<Search>>,
    section: Section,
}

/// The `@TABLE` or `@TREE` that a diagram was read from, if any. It does not count in equality.
#[derive(Clone, Debug, Default, Eq)]
struct Section {
    text: Arc<str>,
    /// It came within a pattern's file, so it may have no file of its own.
    is_embedded: bool,
    slip: Option<Slip>,
}

impl PartialEq for Section {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Section {
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

impl Diagram {
    /// The `inputs` are [`MOORE`], [`VON_NEUMANN`] or a neighbourhood of [`CENTRE_FIRST`].
    pub(super) fn new(
        states: u16,
        inputs: &'static [(i64, i64)],
        branches: Vec<u32>,
        root: u32,
    ) -> Self {
        Self {
            states,
            inputs,
            branches: branches.into(),
            root,
            search: None,
            section: Section::default(),
        }
    }

    pub(super) fn searched(states: u16, inputs: &'static [(i64, i64)], search: Search) -> Self {
        Self {
            search: Some(Arc::new(search)),
            ..Self::new(states, inputs, Vec::new(), 0)
        }
    }

    pub(super) fn search(&self) -> Option<&Search> {
        self.search.as_deref()
    }

    /// Builds the diagram of a machine that reads the `inputs` in turn.
    ///
    /// A key is what it remembers; `read` takes one, the input's number and its state. The fewer
    /// distinct keys, the quicker. `None` if they pass the limit.
    pub fn build<K: Eq + Hash>(
        states: u16,
        inputs: &'static [(i64, i64)],
        start: K,
        read: impl Fn(&K, usize, u8) -> K,
        result: impl Fn(&K) -> u8,
    ) -> Option<Self> {
        let (mut keys, mut layers, mut size) = (vec![start], Vec::new(), 0);
        for input in 0..inputs.len() {
            size += keys.len() * usize::from(states);
            if size > MAX_BRANCHES {
                return None;
            }
            let (mut ids, mut layer) = (HashMap::new(), Vec::new());
            for (key, state) in keys
                .iter()
                .flat_map(|key| (0..states).map(move |state| (key, state)))
            {
                let (next, id) = (read(key, input, state as u8), ids.len() as u32);
                let is_last = input + 1 == inputs.len();
                layer.push(if is_last {
                    result(&next).into()
                } else {
                    *ids.entry(next).or_insert(id)
                });
                if size + ids.len() * usize::from(states) > MAX_BRANCHES {
                    return None;
                }
            }
            let mut numbered: Vec<_> = ids.into_iter().collect();
            numbered.sort_unstable_by_key(|&(_, id)| id);
            keys = numbered.into_iter().map(|(key, _)| key).collect();
            layers.push(layer);
        }
        Some(Self::merged(states, inputs, layers))
    }

    /// Shares equal nodes, from the last layer up. A branch of a layer numbers a node of the next.
    fn merged(states: u16, inputs: &'static [(i64, i64)], layers: Vec<Vec<u32>>) -> Self {
        let (mut branches, mut starts) = (Vec::new(), (0..256).collect::<Vec<u32>>());
        for mut layer in layers.into_iter().rev() {
            layer
                .iter_mut()
                .for_each(|branch| *branch = starts[*branch as usize]);
            let mut known = HashMap::new();
            let start = |node| {
                *known.entry(node).or_insert_with(|| {
                    branches.extend_from_slice(node);
                    (branches.len() - node.len()) as u32
                })
            };
            starts = layer.chunks(states.into()).map(start).collect();
        }
        Self::new(states, inputs, branches, starts[0])
    }

    /// Keeps the lines that it was read from.
    pub(super) fn with_section<'a>(mut self, lines: impl Iterator<Item = &'a str>) -> Self {
        let text: String = lines.flat_map(|line| [line, "\n"]).collect();
        self.section.text = text.into();
        self
    }

    pub(super) fn with_slip(mut self, slip: Option<Slip>) -> Self {
        self.section.slip = slip;
        self
    }

    pub fn slip(&self) -> Option<&Slip> {
        self.section.slip.as_ref()
    }

    pub fn section(&self) -> &str {
        &self.section.text
    }

    pub fn embedded(mut self) -> Self {
        self.section.is_embedded = true;
        self
    }

    pub fn is_embedded(&self) -> bool {
        self.section.is_embedded
    }

    pub fn states(&self) -> u16 {
        self.states
    }

    pub(super) fn inputs(&self) -> &'static [(i64, i64)] {
        self.inputs
    }

    pub(super) fn root(&self) -> u32 {
        self.root
    }

    pub(super) fn branches(&self, node: u32) -> &[u32] {
        &self.branches[node as usize..][..self.states.into()]
    }

    pub fn next_state(&self, state_at: &dyn Fn(i64, i64) -> u8) -> u8 {
        if let Some(search) = &self.search {
            let rows = [-1, 0, 1].map(|dy| [-1, 0, 1].map(|dx| state_at(dx, dy)));
            let mut next = [0];
            search.step_row([&rows[0], &rows[1], &rows[2]], &mut next);
            return next[0];
        }
        let read =
            |node: u32, &(dx, dy)| self.branches[node as usize + usize::from(state_at(dx, dy))];
        match self.inputs.iter().fold(self.root, read) {
            STAYS => state_at(0, 0),
            state => state as u8,
        }
    }

    /// Steps the middle one of three rows, which are each two cells longer than `next`.
    #[inline]
    pub fn step_row(&self, [above, row, below]: [&[u8]; 3], next: &mut [u8]) {
        if let Some(search) = &self.search {
            return search.step_row([above, row, below], next);
        }
        let read = |node: u32, state: u8| self.branches[node as usize + usize::from(state)];
        let cells = above.windows(3).zip(row.windows(3)).zip(below.windows(3));
        let (inputs, is_centre_first) = (self.inputs.len(), self.inputs[0] == (0, 0));
        for (next, ((above, row), below)) in next.iter_mut().zip(cells) {
            let mut node = self.root;
            if is_centre_first {
                node = [row[1], row[0], row[2]].into_iter().fold(node, read);
                let pairs = [
                    [above[1], below[1]],
                    [above[0], below[2]],
                    [above[2], below[0]],
                ];
                for (pair, [first, second]) in pairs.into_iter().enumerate() {
                    if inputs > 3 + 2 * pair {
                        node = read(read(node, first), second);
                    }
                }
                node = if node == STAYS { row[1].into() } else { node };
            } else {
                if inputs == MOORE.len() {
                    node = [above[0], above[2], below[0], below[2]]
                        .into_iter()
                        .fold(node, read);
                }
                node = [above[1], row[0], row[2], below[1], row[1]]
                    .into_iter()
                    .fold(node, read);
            }
            *next = node as u8;
        }
    }
}
