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

pub(crate) mod budget;
mod compose;
pub(crate) mod fate;
mod find;
mod history;
pub(crate) mod objects;
pub(crate) mod orbit;
mod transform;

pub use budget::{Budget, Limit};
pub use compose::{ComposeError, Composition, Overlap, Placement, compose, compose_within};
pub use fate::analyze::{analyze, analyze_within, apgcode_within, check_period};
pub(crate) use fate::settling::SettlingCheck;
pub use fate::{
    Fate, Kind,
    machine::{Machine, MachineKind},
};
pub use find::{Match, Matches, find, find_within};
pub use objects::apgcode::{ParseApgcodeError, from_apgcode};
pub use objects::{
    ActiveRegion, Inventory, PlacedObject,
    figures::Figures,
    names::{common_name, in_words},
    objects, objects_within, parts_within,
    velocity::{Direction, Slope, Velocity},
};
pub(crate) use objects::{
    apgcode::read_under,
    apgcode_orbit::{objects_of, smallest_phase, speed_of},
};
pub use transform::Transform;

// These paths were released; nothing in this module uses them.
#[doc(no_inline)]
pub use crate::census::{
    Census, CensusError, LongLived, Object, ParseShardError, Search, Shard, SoupList, soup,
};
