//! What a pattern does in the end, and what it leaves behind.
//!
//! [`analyze`] gives a pattern's [`Fate`]: that it dies, repeats, stabilizes or grows, and the
//! objects that remain, each under its apgcode. A [`Search`] runs random soups, and takes a
//! [`Census`] of what they leave.
//!
//! ```
//! use sparselife::{Pattern, analysis};
//!
//! let r_pentomino: Pattern = [(1, 0), (2, 0), (0, 1), (1, 1), (1, 2)].into_iter().collect();
//! let fate = analysis::analyze(&r_pentomino)?;
//! assert_eq!(fate.kind, analysis::Kind::Stabilizes);
//! assert_eq!(fate.lifespan, Some(1103));
//! assert_eq!(fate.census.unwrap()["xq4_153"], 6);
//! assert_eq!(analysis::common_name("xq4_153"), Some("glider"));
//! # Ok::<(), sparselife::Error>(())
//! ```

mod apgcode;
mod ash;
mod budget;
mod census;
mod cluster;
mod cycle;
mod ending;
mod fate;
mod growth;
mod lifespan;
mod names;
mod orbit;
mod settling;
mod space;
mod split;
mod unroll;
mod watch;

pub use apgcode::{ParseApgcodeError, from_apgcode};
pub use budget::{Budget, Limit};
pub use census::{
    Census, CensusError, LongLived, Object, ParseShardError, Search, Shard, SoupList, soup,
};
pub use fate::{Fate, Kind};
pub use names::common_name;
pub(crate) use settling::SettlingWatch;
pub use watch::{analyze, analyze_within};
