//! A pattern's identity, as a hash that does not depend on the file or the form that it came in.
//!
//! Checkpoints store it, so it can never change within a checkpoint version.

use sha2::{Digest, Sha256};

use crate::pattern::{LEAF_LEVEL, Pattern};

/// The first 128 bits of a SHA-256. A leaf stands for itself.
type Hash = [u8; 16];

/// The hash of the rule, the generation, the position and the cells, in hexadecimal.
pub(super) fn fingerprint(pattern: &Pattern) -> String {
    let mut text = format!("{} {}", pattern.rule(), pattern.generation());
    if let Some(bounds) = pattern.bounds() {
        // The smallest quadtree with the same top-left corner as the bounds, hashed from the leaves.
        let level = LEAF_LEVEL.max((bounds.width.max(bounds.height) - 1u8).bits() as u32);
        text += &format!(" {} {} {level}", bounds.x, bounds.y);
        let tree = pattern.live().to_tree().framed([bounds.x, bounds.y], level);
        let leaves = tree
            .leaves()
            .iter()
            .map(|&bits| u128::from(bits).to_le_bytes());
        let hashes = (LEAF_LEVEL + 1..=level).fold(leaves.collect(), |below: Vec<Hash>, level| {
            let nodes = tree.nodes(level).iter();
            nodes
                .map(|children| hash(children.map(|id| below[id as usize]).as_flattened()))
                .collect()
        });
        text += &format!(" {}", hexadecimal(hashes[tree.root() as usize]));
    }
    hexadecimal(hash(text.as_bytes()))
}

fn hash(bytes: &[u8]) -> Hash {
    let digest = Sha256::digest(bytes);
    std::array::from_fn(|at| digest[at])
}

fn hexadecimal(hash: Hash) -> String {
    format!("{:032x}", u128::from_be_bytes(hash))
}
