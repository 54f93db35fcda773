//! A pattern's identity, as a hash that does not depend on the file or the form that it came in.
//!
//! Checkpoints store it, so it can never change within a checkpoint version.

use std::convert::Infallible;

use sha2::{Digest, Sha256};

use crate::{
    base::geometry::Bounds,
    pattern::{Cells, Finished, LEAF_LEVEL, Pattern, fold_squares, wrapped},
};

/// The first 128 bits of a SHA-256. A leaf stands for itself.
type Hash = [u8; 16];

/// The hash of the rule, the generation, the position, and the cells and their states, in hexadecimal.
pub(super) fn fingerprint(pattern: &Pattern) -> String {
    let mut text = format!("{} {}", pattern.rule(), pattern.generation());
    let planes = match pattern.rule().states() {
        2 => &[],
        _ => pattern.states().planes(),
    };
    for cells in std::iter::once(pattern.occupied()).chain(planes) {
        let Some(bounds) = cells.bounds() else {
            text += if planes.is_empty() { "" } else { " empty" };
            continue;
        };
        // The smallest quadtree with the same top-left corner as the bounds, hashed from the leaves.
        let level = LEAF_LEVEL.max(((&bounds.width).max(&bounds.height) - 1u8).bits() as u32);
        text += &format!(" {} {} {level}", bounds.x, bounds.y);
        let is_walked = cells.is_flat() || pattern.states().is_too_large_for_trees();
        let root = match is_walked && level <= u64::BITS {
            true => hash_of_blocks(cells, &bounds, level),
            false => hash_of_tree(cells, bounds, level),
        };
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

/// The same hash without the tree.
fn hash_of_blocks(cells: &Cells, bounds: &Bounds, level: u32) -> Hash {
    let empties = std::iter::successors(Some(leaf(0)), |&empty| Some(node([empty; 4])));
    let empties: Vec<_> = empties.take((level - LEAF_LEVEL) as usize).collect();
    let blocks = cells.blocks_from(wrapped([&bounds.x, &bounds.y]));
    let leaves = blocks.map(|block| (block.x, block.y, block.bits));
    let Ok(root) = fold_squares::<_, _, Infallible>(leaves, level, &mut |square| {
        Ok(match square {
            Finished::Leaf(bits) => leaf(bits),
            Finished::Node(level, children) => node(
                children.map(|child| child.unwrap_or(empties[(level - LEAF_LEVEL - 1) as usize])),
            ),
        })
    });
    root.unwrap_or_default()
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
            let (cells, tree) = (pattern.occupied(), pattern.occupied().to_tree().into_owned().into());
            let expected = hash_of_tree(cells, bounds.clone(), level);
            prop_assert_eq!(hash_of_blocks(cells, &bounds, level), expected);
            prop_assert_eq!(hash_of_blocks(&tree, &bounds, level), expected);
        }
    }
}
