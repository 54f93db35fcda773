//! A pattern's identity, as a hash that does not depend on the file or the form that it came in.
//!
//! Checkpoints store it, so it can never change within a checkpoint version.

use std::collections::BTreeMap;

use sha2::{Digest, Sha256};

use crate::{
    geometry::{Bounds, Extent},
    pattern::{Blocks, Cells, LEAF_LEVEL, Pattern},
};

/// The first 128 bits of a SHA-256. A leaf stands for itself.
type Hash = [u8; 16];

/// The hash of the rule, the generation, the position and the cells, in hexadecimal.
pub(super) fn fingerprint(pattern: &Pattern) -> String {
    let mut text = format!("{} {}", pattern.rule(), pattern.generation());
    if let Some(bounds) = pattern.bounds() {
        // The smallest quadtree with the same top-left corner as the bounds, hashed from the leaves.
        let level = LEAF_LEVEL.max(((&bounds.width).max(&bounds.height) - 1u8).bits() as u32);
        text += &format!(" {} {} {level}", bounds.x, bounds.y);
        let cells = pattern.live();
        // Blocks take less memory, unless the tree owes its size to sharing.
        let is_flat = match cells {
            Cells::Blocks(_) => true,
            Cells::Tree(tree) => tree.leaf_count() <= 2 * tree.size() as u64,
        };
        let flat = bounds
            .extent()
            .filter(|_| is_flat)
            .and_then(|extent| Some(hash_of_blocks(&*cells.to_blocks().ok()?, extent, level)));
        let root = flat.unwrap_or_else(|| hash_of_tree(cells, bounds, level));
        text += &format!(" {}", hexadecimal(root));
    }
    hexadecimal(hash(text.as_bytes()))
}

fn hash_of_tree(cells: &Cells, bounds: Bounds, level: u32) -> Hash {
    let tree = cells.to_tree().framed([bounds.x, bounds.y], level);
    let leaves = tree.leaves().iter().map(|&bits| leaf(bits));
    let hashes = (LEAF_LEVEL + 1..=level).fold(leaves.collect(), |below: Vec<Hash>, level| {
        let nodes = tree.nodes(level).iter();
        nodes
            .map(|children| node(children.map(|id| below[id as usize])))
            .collect()
    });
    hashes[tree.root() as usize]
}

/// The same hash without the tree: only a row or two of each level is held at a time.
fn hash_of_blocks(blocks: &Blocks, extent: Extent, level: u32) -> Hash {
    let empties = std::iter::successors(Some(leaf(0)), |&empty| Some(node([empty; 4])));
    let empties: Vec<_> = empties.take((level - LEAF_LEVEL) as usize).collect();
    // The unfinished squares of each level, by row and column.
    let mut leaves = BTreeMap::<(u64, u64), u64>::new();
    let mut levels = vec![BTreeMap::<(u64, u64), [Hash; 4]>::new(); empties.len()];
    let mut finish_above = |leaves: &mut BTreeMap<_, _>, mut row: u64| {
        let mut finished = take_above(leaves, row, leaf);
        for (nodes, &empty) in levels.iter_mut().zip(&empties) {
            for ((y, x), child) in finished {
                nodes.entry((y / 2, x / 2)).or_insert([empty; 4])[(y % 2 * 2 + x % 2) as usize] =
                    child;
            }
            row /= 2;
            finished = take_above(nodes, row, node);
        }
        finished.first().map(|&(_, root)| root)
    };
    let mut root = None;
    let (across, down) = ((extent.left & 7) as u32, (extent.top & 7) as u32);
    let eastern = u64::from_le_bytes([u8::MAX << across; 8]);
    for row in blocks.block_rows() {
        let y = row[0].y.abs_diff(extent.top >> 3);
        for block in row {
            // The leaves start at the corner of the bounds, so a block falls in up to four.
            let x = block.x.abs_diff(extent.left >> 3);
            let (east, west) = (block.bits & eastern, block.bits & !eastern);
            for (left, bits) in [(0, east >> across), (1, west << (8 - across))] {
                for (up, bits) in [
                    (0, bits >> (8 * down)),
                    (1, bits.unbounded_shl(64 - 8 * down)),
                ] {
                    if bits != 0 {
                        *leaves.entry((y - up, x - left)).or_default() |= bits;
                    }
                }
            }
        }
        root = root.or(finish_above(&mut leaves, y));
    }
    root.or(finish_above(&mut leaves, u64::MAX))
        .unwrap_or_default()
}

/// Removes the squares above `row`, and returns their hashes.
fn take_above<T>(
    squares: &mut BTreeMap<(u64, u64), T>,
    row: u64,
    hash: fn(T) -> Hash,
) -> Vec<((u64, u64), Hash)> {
    let rest = squares.split_off(&(row, 0));
    let above = std::mem::replace(squares, rest).into_iter();
    above.map(|(place, square)| (place, hash(square))).collect()
}

fn leaf(bits: u64) -> Hash {
    u128::from(bits).to_le_bytes()
}

fn node(children: [Hash; 4]) -> Hash {
    hash(children.as_flattened())
}

fn hash(bytes: &[u8]) -> Hash {
    let digest = Sha256::digest(bytes);
    std::array::from_fn(|at| digest[at])
}

fn hexadecimal(hash: Hash) -> String {
    format!("{:032x}", u128::from_be_bytes(hash))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn blocks_and_trees_hash_alike(
            cells in prop::collection::vec((any::<i64>(), any::<i64>()), 1..60),
            closeness in prop_oneof![Just(0u32), 56u32..63],
        ) {
            let pattern: Pattern = cells.iter().map(|(x, y)| (x >> closeness, y >> closeness)).collect();
            let bounds = pattern.bounds().unwrap();
            let level = LEAF_LEVEL.max(((&bounds.width).max(&bounds.height) - 1u8).bits() as u32);
            let flat = hash_of_blocks(&pattern.live().to_blocks().unwrap(), bounds.extent().unwrap(), level);
            prop_assert_eq!(flat, hash_of_tree(pattern.live(), bounds, level));
        }
    }
}
