//! Running random soups, and counting the objects that they leave.

mod escape;
mod merge;
mod report;
mod search;
mod shard;
mod sieve;
mod stored;
mod tally;

use sha2::{Digest, Sha256};

pub use self::{
    merge::CensusError,
    report::{Census, LongLived, Object, SoupList},
    search::Search,
    shard::{ParseShardError, Shard},
};
use crate::pattern::{Block, Blocks, Pattern};

/// The 16×16 soup that Catagolue makes from this seed, under symmetry C1.
///
/// ```
/// use sparselife::analysis::{analyze, soup};
///
/// assert_eq!(soup("abc").population(), 120u32.into());
/// assert_eq!(analyze(&soup("abc"))?.lifespan, Some(142));
/// # Ok::<(), sparselife::Error>(())
/// ```
pub fn soup(seed: &str) -> Pattern {
    let cells = Blocks::new(soup_blocks(seed).into());
    Pattern::new()
        .with_cells(cells)
        .with_name(format!("soup:{seed}"))
}

/// Row y is bytes 2y and 2y + 1 of the seed's SHA-256, with the highest bit leftmost.
fn soup_blocks(seed: &str) -> [Block; 4] {
    let digest = Sha256::digest(seed);
    [(0, 0), (1, 0), (0, 1), (1, 1)].map(|(x, y)| Block {
        x: x as i64,
        y: y as i64,
        bits: u64::from_le_bytes(std::array::from_fn(|row| {
            digest[16 * y + 2 * row + x].reverse_bits()
        })),
    })
}
