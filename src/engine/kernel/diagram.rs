//! Rules that look at which neighbours live: a binary decision diagram, run on whole vectors.
//!
//! Each node picks between two earlier nodes by one cell of the neighbourhood. No rule needs more
//! than about 140 nodes, and hexagonal and von Neumann rules need very few.

use fearless_simd::{Simd, prelude::*, u32x8};

use super::{Line, Window};
use crate::rule::{Neighbourhood, OFFSETS, Transition};

/// Nodes 0 and 1 are always dead and always alive.
const CONSTANTS: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct Diagram {
    /// From the constants up to the root.
    layers: Vec<Layer>,
    size: usize,
    root: u8,
}

/// The nodes that ask about one cell.
#[derive(Clone, Debug)]
struct Layer {
    /// The cell's bit in a [`Neighbourhood`].
    bit: usize,
    /// The nodes to follow if it is dead and if it is alive.
    nodes: Vec<[u8; 2]>,
}

impl Diagram {
    /// The size depends on the order of the questions, so swaps are tried for as long as they help.
    pub fn new(transition: &Transition) -> Self {
        let mut order = [0, 1, 2, 3, 5, 6, 7, 8, 4];
        let mut best = Self::in_order(transition, order);
        loop {
            let before = best.size;
            for (a, b) in (0..9).flat_map(|a| (0..a).map(move |b| (a, b))) {
                order.swap(a, b);
                match Self::in_order(transition, order) {
                    smaller if smaller.size < best.size => best = smaller,
                    _ => order.swap(a, b),
                }
            }
            if best.size == before {
                return best;
            }
        }
    }

    fn in_order(transition: &Transition, order: [usize; 9]) -> Self {
        let cases = order
            .iter()
            .fold(vec![0], |cases: Vec<Neighbourhood>, bit| {
                cases
                    .iter()
                    .copied()
                    .chain(cases.iter().map(|case| case | 1 << bit))
                    .collect()
            });
        let mut answers: Vec<u8> = cases
            .into_iter()
            .map(|case| transition.is_alive_next(case).into())
            .collect();
        let (mut layers, mut size) = (Vec::new(), CONSTANTS);
        for bit in order {
            let mut nodes = Vec::new();
            let node = |&[if_dead, if_alive]: &[u8; 2]| {
                if if_dead == if_alive {
                    return if_dead;
                }
                let known = nodes.iter().position(|&known| known == [if_dead, if_alive]);
                let at = known.unwrap_or_else(|| {
                    nodes.push([if_dead, if_alive]);
                    nodes.len() - 1
                });
                (size + at) as u8
            };
            answers = answers.as_chunks().0.iter().map(node).collect();
            size += nodes.len();
            layers.push(Layer { bit, nodes });
        }
        layers.retain(|layer| !layer.nodes.is_empty());
        Self {
            layers,
            size,
            root: answers[0],
        }
    }

    #[inline(always)]
    pub fn step<S: Simd>(
        &self,
        simd: S,
        lines: &[Line<S>; 6],
        values: &mut Vec<Window<S>>,
    ) -> [u32x8<S>; 4] {
        let dead = u32x8::splat(simd, 0);
        if values.len() < self.size {
            values.resize(self.size, [!dead; 4]);
            values[0] = [dead; 4];
        }
        let mut columns = [[dead; 6]; 3];
        for (at, line) in lines.iter().enumerate() {
            [columns[0][at], columns[1][at], columns[2][at]] = [line.west, line.centre, line.east];
        }
        let values = &mut values[..];
        let mut next = CONSTANTS;
        for layer in &self.layers {
            let (dx, dy) = OFFSETS[layer.bit];
            let cells = &columns[(dx + 1) as usize][(dy + 1) as usize..][..4];
            let cells = [cells[0], cells[1], cells[2], cells[3]];
            for &[if_dead, if_alive] in &layer.nodes {
                let (mut value, if_alive) =
                    (values[usize::from(if_dead)], values[usize::from(if_alive)]);
                for at in 0..4 {
                    value[at] = value[at] & !cells[at] | if_alive[at] & cells[at];
                }
                values[next] = value;
                next += 1;
            }
        }
        values[usize::from(self.root)]
    }
}
