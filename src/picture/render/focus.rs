//! The part of a pattern that is worth looking at.
//!
//! Escaped ships stretch a pattern's bounds without limit. They are told from the rest by what
//! they do: a little later, the same cells turn up a known distance away.

use std::array;

use num_bigint::BigInt;

use crate::{
    base::geometry::Bounds,
    engine::{Engine, Options},
    pattern::{Cells, Pattern},
    picture::{longer_side, padded},
    universe::Universe,
};

/// A pattern whose longer side is at most this many cells is always shown whole.
const SMALL: u32 = 128;

/// At least this many cells of a stream of ships are shown, so that it can be seen where they go.
pub(super) const STREAM_LENGTH: u8 = 20;

/// A pattern stored in more blocks or nodes than this is shown whole: separating its ships would be slow.
const MAX_SEPARATED: usize = 60_000;

/// Ships are watched for this many generations: a multiple of their periods.
const FLIGHT: u8 = 64;

/// How far a glider goes in that time. The light, middle and heavy ships go twice as far.
const GLIDE: i8 = FLIGHT as i8 / 4;

/// The ways that those ships fly, in glides.
const HEADINGS: [(i8, i8); 8] = [
    (1, 1),
    (1, -1),
    (-1, 1),
    (-1, -1),
    (2, 0),
    (-2, 0),
    (0, 2),
    (0, -2),
];

/// The live cells' bounds or, if ships have flown far, those of what they left behind.
pub(super) fn focus(pattern: &Pattern, options: Options) -> Option<Bounds> {
    let whole = pattern.bounds()?;
    let core = (!is_small(&whole))
        .then(|| core(pattern, options))
        .flatten();
    Some(match core {
        Some(core) if longer_side(&whole) * 2u8 > longer_side(&core) * 3u8 => {
            let margin = (longer_side(&core) / 16u8).max(STREAM_LENGTH.into());
            let (around, whole) = (reach(&padded(&core, &margin)), reach(&whole));
            reaching(array::from_fn(|edge| {
                (&around[edge]).min(&whole[edge]).clone()
            }))
        }
        _ => whole,
    })
}

/// The bounds without the ships that are leaving; `None` if there are none, or no way to tell.
pub(super) fn core(pattern: &Pattern, options: Options) -> Option<Bounds> {
    let (stored, engine) = match pattern.occupied() {
        Cells::Blocks(blocks) => (blocks.as_slice().len(), options.engine),
        // Any other engine would have to expand it.
        Cells::Tree(tree) if !pattern.rule().is_bounded() => (tree.size(), Engine::Hash),
        Cells::Tree(tree) => (tree.size(), options.engine),
    };
    if stored > MAX_SEPARATED {
        return None;
    }
    let mut universe = Universe::with_options(pattern, options.engine(engine)).ok()?;
    universe.advance(FLIGHT.into()).ok()?;

    // Ships that are on their way in belong in the picture, so only an edge in flight is trimmed.
    let (now, later) = (reach(&pattern.bounds()?), reach(&universe.bounds()?));
    let is_in_flight = |edge: usize| later[edge] >= &now[edge] + GLIDE;
    if !(0..4).any(is_in_flight) {
        return None;
    }
    let rest = reach(&without_ships(pattern, &universe.snapshot())?);
    Some(reaching(array::from_fn(|edge| match is_in_flight(edge) {
        true => rest[edge].clone(),
        false => now[edge].clone(),
    })))
}

fn reaching([west, north, east, south]: [BigInt; 4]) -> Bounds {
    Bounds::between(-west, -north, east, south)
}

/// How far the bounds reach to the west, north, east and south.
fn reach(bounds: &Bounds) -> [BigInt; 4] {
    [-&bounds.x, -&bounds.y, bounds.right(), bounds.bottom()]
}

/// The bounds of the cells that have not flown to a place in `later`.
fn without_ships(now: &Pattern, later: &Pattern) -> Option<Bounds> {
    let (now, later) = (now.occupied().to_tree(), later.occupied().to_tree());
    let rest = HEADINGS
        .into_iter()
        .fold(now.into_owned(), |rest, (dx, dy)| {
            let [dx, dy] = [dx, dy].map(|glides| BigInt::from(-glides * GLIDE));
            let flown_back = later.as_ref().clone().shifted(&dx, &dy);
            rest.combined(&flown_back, |rest, ships| rest & !ships)
        });
    rest.bounds()
}

pub(super) fn is_small(bounds: &Bounds) -> bool {
    *longer_side(bounds) <= SMALL.into()
}
