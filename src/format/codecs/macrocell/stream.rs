//! Writes the nodes of a macrocell file without building its tree.
//!
//! Each square is written as soon as it is complete. Only recent squares are remembered, so one may
//! be written twice, which readers allow.

use std::io::Write;

use super::{
    line::{write_leaf, write_node},
    root::{check_size, corner},
    squares::quarters,
};
use crate::{
    format::{WriteError, input::limits::Sink},
    pattern::{Finished, LEAF_LEVEL, Pattern, fold_squares, wrapped},
};

const REMEMBERED: usize = 1 << 14;

/// A square's level and the numbers of its children; or for a leaf of bits, level 0 and those bits.
type Key = (u32, [u32; 4]);

struct Lines {
    /// Squares and their numbers, by hash.
    recent: Vec<(Key, u32)>,
    count: u32,
    unwritten: Vec<u8>,
}

impl Lines {
    /// The number of a square's line, which is added unless it is remembered.
    fn number(&mut self, key @ (level, numbers): Key) -> u32 {
        // The hash is fixed, so that a pattern always gives the same file.
        let mix =
            |hash: u64, number| (hash ^ u64::from(number)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let hash = numbers.into_iter().fold(mix(0, level), mix);
        let slot = &mut self.recent[(hash >> (64 - REMEMBERED.ilog2())) as usize];
        if slot.0 != key {
            match level {
                0 => write_leaf(
                    bytemuck::cast::<_, [u64; 2]>(numbers)[0],
                    &mut self.unwritten,
                ),
                _ => write_node(level, numbers, &mut self.unwritten),
            }
            self.unwritten.push(b'\n');
            self.count += 1;
            *slot = (key, self.count);
        }
        slot.1
    }
}

/// The root is of that `level`, which is at most 64.
pub(super) fn write_nodes(
    pattern: &Pattern,
    level: u32,
    to: &mut Sink<'_>,
) -> Result<(), WriteError> {
    let corner = wrapped(corner(level).each_ref());
    if !super::write::has_state_nodes(pattern) {
        let blocks = pattern.occupied().blocks_from(corner);
        let leaves = blocks.map(|block| (block.x, block.y, block.bits));
        return fold(leaves, level, to, |bits, _| (0, bytemuck::cast([bits, 0])));
    }
    let blocks = pattern.states().blocks_from(corner);
    let leaves = blocks.map(|block| (block.x, block.y, block.states));
    fold(leaves, level, to, |square, lines| {
        let number = &mut |level, numbers| lines.number((level, numbers));
        (LEAF_LEVEL, quarters(&square, LEAF_LEVEL, [0, 0], number))
    })
}

fn fold<L>(
    leaves: impl Iterator<Item = (i64, i64, L)>,
    level: u32,
    to: &mut Sink<'_>,
    leaf_key: fn(L, &mut Lines) -> Key,
) -> Result<(), WriteError> {
    let mut lines = Lines {
        recent: vec![Default::default(); REMEMBERED],
        count: 0,
        unwritten: Vec::new(),
    };
    let root = fold_squares(leaves, level, &mut |square| {
        let key = match square {
            Finished::Leaf(leaf) => leaf_key(leaf, &mut lines),
            Finished::Node(level, children) => (level, children.map(Option::unwrap_or_default)),
        };
        let number = lines.number(key);
        check_size(lines.count as usize, level, 0)?;
        to.write_all(&lines.unwritten)?;
        lines.unwritten.clear();
        Ok(number)
    });
    root.map(drop)
}

#[cfg(test)]
mod tests {
    use std::io::BufWriter;

    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;
    use crate::format::input::limits::Limited;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn blocks_and_trees_in_any_position_are_read_back(
            cells in prop::collection::vec(((-40i64..40, -40i64..40), 1u8..9), 1..300),
            (dx, dy) in (-99i64..99, -99i64..99),
            rule in prop_oneof![Just("B3/S23"), Just("/2/9")],
            is_tree: bool,
        ) {
            let empty = Pattern::new().with_rule(rule.parse().unwrap());
            let last = empty.rule().states() as u8 - 1;
            let cells = cells.into_iter().map(|(cell, state)| (cell, state.min(last)));
            let mut pattern = empty.clone().with_cell_states(cells.clone());
            if is_tree {
                let trees = pattern.states().map(|cells| cells.to_tree().into_owned().into());
                pattern = pattern.with_cells(trees);
            }
            let pattern = pattern.shifted(dx, dy);
            let moved = cells.map(|((x, y), state)| ((x + dx, y + dy), state));
            let expected = empty.with_cell_states(moved);

            let mut text = format!("[M2]\n#R {rule}\n").into_bytes();
            write_nodes(&pattern, 9, &mut BufWriter::new(Limited::new(&mut text))).unwrap();
            for text in [String::from_utf8(text).unwrap(), pattern.to_string()] {
                prop_assert_eq!(&text.parse::<Pattern>().unwrap(), &expected);
            }
        }
    }
}
