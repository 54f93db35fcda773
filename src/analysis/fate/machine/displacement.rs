//! Guessing how far a source has moved.
//!
//! What a machine makes, it makes many times over, while the sparks of its source are each seen once.
//! So islands of a rare shape vote for the shift that takes them to their like.

use std::{cmp::Reverse, hash::BuildHasher};

use hashbrown::{DefaultHashBuilder, HashMap};

use crate::{
    analysis::orbit::{Sets, Shift, join_near},
    base::geometry::Cell,
};

/// A shape that occurs more often than this has no vote.
const RARE: usize = 6;
const GUESSES: usize = 2;

/// Where the islands of each shape are.
pub(super) struct IslandPositions {
    hasher: DefaultHashBuilder,
    places: HashMap<u64, Vec<Cell>>,
}

impl IslandPositions {
    pub fn of(cells: &[Cell]) -> Self {
        let hasher = DefaultHashBuilder::default();
        let places = places(cells, &hasher);
        Self { hasher, places }
    }

    /// The likeliest shifts of the source in that many generations, the best first.
    pub fn likely_shifts(&self, later: &[Cell], generations: u64) -> Vec<Shift> {
        let mut votes = HashMap::<Shift, usize>::new();
        for (shape, after) in places(later, &self.hasher) {
            let before = self.places.get(&shape).map_or(&[][..], Vec::as_slice);
            if before.len().max(after.len()) <= RARE {
                for (from, to) in before
                    .iter()
                    .flat_map(|a| after.iter().map(move |b| (a, b)))
                {
                    *votes.entry((to.x - from.x, to.y - from.y)).or_default() += RARE / after.len();
                }
            }
        }
        votes.retain(|(dx, dy), _| dx.unsigned_abs().max(dy.unsigned_abs()) <= generations);
        let mut votes: Vec<_> = votes.into_iter().collect();
        votes.sort_unstable_by_key(|&(shift, votes)| (Reverse(votes), shift));
        let mut shifts: Vec<_> = votes.iter().take(GUESSES).map(|vote| vote.0).collect();
        // A gun may have no rare shape to vote for it, so staying put is always tried.
        if !shifts.contains(&(0, 0)) {
            shifts.push((0, 0));
        }
        shifts
    }
}

/// The first cell of each island, by a digest of its shape.
fn places(cells: &[Cell], hasher: &DefaultHashBuilder) -> HashMap<u64, Vec<Cell>> {
    let mut sets = Sets::new(cells.len());
    join_near::<1>(cells, |a, b| sets.join(a, b));
    let (island_of, count) = sets.numbered();
    let mut islands = Vec::with_capacity(count);
    for (&cell, island) in cells.iter().zip(island_of) {
        if island == islands.len() {
            islands.push((cell, 0));
        }
        let (first, digest) = &mut islands[island];
        *digest = hasher.hash_one((*digest, cell.x - first.x, cell.y - first.y));
    }
    let mut places = HashMap::<_, Vec<_>>::new();
    for (first, digest) in islands {
        places.entry(digest).or_default().push(first);
    }
    places
}
