//! Where a macrocell file's root lies, and how much may hang from it.

use num_bigint::BigInt;

use crate::{
    base::error::{Error, Result},
    pattern::MAX_LEVEL,
};

const MAX_NODES: usize = 1 << 25;

/// Counting cells takes a number of 2k bits for each node of level k, so the deepest levels hold
/// fewer: their nodes times k is at most this.
const MAX_LEVEL_WEIGHT: usize = 1 << 29;

pub(super) fn check_size(nodes: usize, level: u32, nodes_of_level: usize) -> Result<()> {
    if level > MAX_LEVEL {
        Err(Error::too_large(format!(
            "its quadtree is more than {MAX_LEVEL} levels deep"
        )))
    } else if nodes > MAX_NODES {
        Err(Error::too_large(format!(
            "its quadtree has more than {MAX_NODES} nodes"
        )))
    } else if nodes_of_level.saturating_mul(level as usize) > MAX_LEVEL_WEIGHT {
        Err(Error::too_large(format!(
            "its quadtree has too many nodes of level {level}"
        )))
    } else {
        Ok(())
    }
}

/// The top-left cell of a root of this level: its south-east child starts at (0, 1).
pub(super) fn corner(level: u32) -> [BigInt; 2] {
    let half: BigInt = BigInt::from(1) << (level - 1);
    [-&half, 1 - half]
}
