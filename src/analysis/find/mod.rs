//! Locating a part in a pattern, in any orientation and phase.
//!
//! The work follows the pattern's quadtree, not its population: what a square holds depends only on it
//! and on the squares to its east and south, so each distinct four are searched once.

mod variants;
mod walk;

use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};

use self::{variants::Variants, walk::MatchTree};
use super::{
    budget::{Budget, bytes},
    transform::Transform,
};
use crate::{
    base::error::{Error, Result},
    pattern::Pattern,
};

/// What [`find`] found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Matches {
    /// How many matches there are, listed or not.
    #[serde(with = "crate::base::json_number")]
    pub count: BigUint,
    /// The first of them, by y, then x.
    pub matches: Vec<Match>,
}

/// The part's live cells, with no other live cell touching them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Match {
    /// The leftmost column of the cells.
    #[serde(with = "crate::base::json_number")]
    pub x: BigInt,
    /// Their top row.
    #[serde(with = "crate::base::json_number")]
    pub y: BigInt,
    /// How the part was turned: of several that fit, the first in [`Transform::ALL`].
    pub transform: Transform,
    /// The fewest generations by which it was then advanced.
    pub phase: u64,
}

/// Counts the matches of `part` in `pattern`, and lists the first `limit`. There is no time limit.
///
/// The part is run under the pattern's rule. If it does not repeat, only its own phase is sought.
/// It is turned by each [`Transform`] that the rule keeps: under a hexagonal rule, that is four of
/// the twelve orientations.
///
/// ```
/// use sparselife::{Pattern, Universe, analysis::find};
///
/// let mut gun = Universe::new(&Pattern::builtin("gosper-gun").unwrap())?;
/// gun.advance(30_000_000_000)?;
/// let gliders = find(&Pattern::builtin("glider").unwrap(), &gun.snapshot(), 5)?;
/// assert_eq!((gliders.count, gliders.matches.len()), (1_000_000_000u32.into(), 5));
/// # Ok::<(), sparselife::Error>(())
/// ```
///
/// # Errors
/// As for [`find_within`].
pub fn find(part: &Pattern, pattern: &Pattern, limit: usize) -> Result<Matches> {
    find_within(part, pattern, limit, &Budget::new().time_limit(None))
}

/// The same, within the time and memory of a budget.
///
/// # Errors
/// The pattern's rule has more than two states (History and Super aside) or has triangles, the part
/// is empty or over 4,000 cells wide or high, or the budget ends.
pub fn find_within(
    part: &Pattern,
    pattern: &Pattern,
    limit: usize,
    budget: &Budget,
) -> Result<Matches> {
    let (part, pattern) = (&part.unmarked(), &pattern.unmarked());
    if pattern.rule().states() > 2 {
        let reason = format!("this needs a two-state rule, not {}", pattern.rule());
        return Err(Error::Unsupported { reason });
    }
    if pattern.rule().is_triangular() {
        let reason = format!(
            "this needs square cells, and {} has triangles",
            pattern.rule()
        );
        return Err(Error::Unsupported { reason });
    }
    budget.run(|runner| {
        let runner = runner.reserving(bytes(pattern))?;
        let variants = Variants::of(part, pattern, &runner)?;
        let tree = MatchTree::of(&pattern.occupied().to_tree(), &variants, &runner)?;
        let mut matches = Vec::new();
        for ([x, y], variant) in tree.in_order().take(limit) {
            runner.check()?;
            runner.has_room_for(3 * size_of_val(&matches[..]))?;
            let (transform, phase) = variants.origin(variant);
            matches.push(Match {
                x,
                y,
                transform,
                phase,
            });
        }
        let count = tree.count();
        Ok(Matches { count, matches })
    })
}
