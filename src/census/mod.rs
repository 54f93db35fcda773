//! Running random soups, and counting the objects that they leave.

mod collector;
mod escape;
mod grid;
mod merge;
mod report;
mod runner;
mod search;
mod settings;
mod shard;
mod stored;
mod tally;

use sha2::{Digest, Sha256};

pub use self::{
    merge::CensusError,
    report::{Census, LongLived, Object, SoupList},
    search::Search,
    shard::{ParseShardError, Shard},
};
use crate::pattern::Pattern;

/// The 16×16 soup that Catagolue makes from this seed, under symmetry C1.
///
/// ```
/// use sparselife::{analysis::analyze, census::soup};
///
/// assert_eq!(soup("abc").population(), 120u32.into());
/// assert_eq!(analyze(&soup("abc"))?.lifespan, Some(142));
/// # Ok::<(), sparselife::Error>(())
/// ```
pub fn soup(seed: &str) -> Pattern {
    let rows = (0..).zip(soup_rows(seed));
    let cells = rows.flat_map(|(y, row)| {
        (0..16)
            .filter(move |x| row >> x & 1 == 1)
            .map(move |x| (x, y))
    });
    Pattern::from_iter(cells).with_name(format!("soup:{seed}"))
}

/// Row y is bytes 2y and 2y + 1 of the seed's SHA-256, with the highest bit leftmost. Here the
/// leftmost is the lowest.
fn soup_rows(seed: &str) -> [u16; 16] {
    let digest = Sha256::digest(seed);
    std::array::from_fn(|y| u16::from_be_bytes([digest[2 * y], digest[2 * y + 1]]).reverse_bits())
}
