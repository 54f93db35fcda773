//! What a pattern does in the end, and what it leaves behind.
//!
//! [`analyze`] gives a pattern's [`Fate`]: that it dies, repeats, stabilizes or grows, and the
//! objects that remain, each under its apgcode. [`objects()`] lists those of any one generation,
//! [`find()`] locates a part, and [`compose()`] builds one pattern from several.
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

mod analyze;
mod apgcode;
mod apgcode_orbit;
pub(crate) mod ash;
pub(crate) mod budget;
pub(crate) mod classify;
pub(crate) mod cluster;
mod compose;
pub(crate) mod ending;
mod fate;
mod figures;
mod find;
pub(crate) mod growth;
mod influence;
mod known;
pub(crate) mod lifespan;
mod machine;
pub(crate) mod multistate;
mod names;
mod objects;
pub(crate) mod orbit;
mod quadratic;
mod recurrence;
mod settling;
pub(crate) mod space;
pub(crate) mod split;
mod survey;
mod transform;
mod unroll;

pub use analyze::{analyze, analyze_within, apgcode_within};
pub use apgcode::{ParseApgcodeError, from_apgcode};
pub(crate) use apgcode_orbit::{objects_of, speed_of};
pub use budget::{Budget, Limit};
pub use compose::{ComposeError, Composition, Overlap, Placement, compose, compose_within};
pub use fate::{Fate, Kind};
pub use figures::Figures;
pub use find::{Match, Matches, find, find_within};
pub use machine::{Machine, MachineKind};
pub use names::{common_name, in_words};
pub use objects::{ActiveRegion, Inventory, PlacedObject, objects, objects_within};
pub(crate) use settling::SettlingCheck;
pub use transform::Transform;

// These paths were released; nothing in this module uses them.
#[doc(no_inline)]
pub use crate::census::{
    Census, CensusError, LongLived, Object, ParseShardError, Search, Shard, SoupList, soup,
};
