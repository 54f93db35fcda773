//! Questions about the cells on the screen. They may be slow, and their budget ends them.

use anyhow::Result;
use hashbrown::HashMap;
use num_bigint::{BigInt, BigUint};

use crate::{
    analysis::{self, Budget, PlacedObject},
    base::geometry::{Bounds, Rect},
    pattern::Pattern,
};

/// Objects are sought this far around the pointer, and then further if one reaches the edge.
const REACHES: [u32; 3] = [32, 128, 512];

/// An object this near to the edge of what is searched may be part of something beyond it.
const MARGIN: i64 = 8;

/// The most copies that are listed.
const MOST_COPIES: usize = 20_000;

/// The cells moved to near the origin, where objects can be listed, and the way back.
fn near_origin(
    pattern: Pattern,
    [x, y]: [&BigInt; 2],
) -> (Pattern, impl Fn(Rect) -> Bounds + use<>) {
    let moves = u8::from(!pattern.rule().is_bounded());
    // An even move keeps triangles as they are.
    let [x, y] = [x, y].map(|at| (at * moves) >> 1u8 << 1u8);
    (pattern.shifted(-&x, -&y), move |at: Rect| Bounds {
        x: &x + at.x,
        y: &y + at.y,
        width: at.width.into(),
        height: at.height.into(),
    })
}

/// The still life, oscillator or ship at a cell or within `slack` cells of it, and its place.
///
/// # Errors
/// As for [`analysis::objects_within`].
pub fn object_at(
    pattern: &Pattern,
    [x, y]: [&BigInt; 2],
    slack: u8,
    budget: &Budget,
) -> Result<Option<(PlacedObject, Bounds)>> {
    let distance = |at: &Bounds| {
        let gaps = [&at.x - x, x - at.right(), &at.y - y, y - at.bottom()];
        gaps.into_iter().max().unwrap_or_default()
    };
    for reach in REACHES {
        let around = Bounds::between(x - reach, y - reach, x + reach, y + reach);
        let (near, placed) = near_origin(pattern.clone().cropped(&around), [x, y]);
        let found = analysis::objects_within(&near, budget)?;
        let objects = found
            .objects
            .into_iter()
            .map(|it| (placed(it.bounds), Some(it)));
        let active = found.active.into_iter().map(|it| (placed(it.bounds), None));
        // Of those that hold the cell, the smallest is meant.
        let pointed = (objects.chain(active))
            .filter(|(at, _)| distance(at) <= slack.into())
            .min_by_key(|(at, _)| (distance(at).max(BigInt::ZERO), &at.width * &at.height));
        let Some((at, object)) = pointed else {
            break;
        };
        let far = [x - &at.x, at.right() - x, y - &at.y, at.bottom() - y];
        if far.iter().all(|gap| gap + MARGIN <= reach.into()) {
            return Ok(object.map(|object| (object, at)));
        }
    }
    Ok(None)
}

/// The clusters of cells that are not objects, with their populations, largest first.
///
/// # Errors
/// As for [`analysis::objects_within`].
pub fn active_regions(pattern: &Pattern, budget: &Budget) -> Result<Vec<(Bounds, u64)>> {
    let Some(all) = pattern.bounds() else {
        return Ok(Vec::new());
    };
    let (near, placed) = near_origin(pattern.clone(), [&all.x, &all.y]);
    let mut active = analysis::objects_within(&near, budget)?.active;
    active.sort_by_key(|region| std::cmp::Reverse(region.population));
    Ok((active.iter().map(|it| (placed(it.bounds), it.population))).collect())
}

/// How many copies of `part` there are, and their places: of those `in_sight`, if they are too many.
///
/// # Errors
/// As for [`analysis::find_within`].
pub fn copies(
    part: &Pattern,
    pattern: &Pattern,
    in_sight: &Bounds,
    budget: &Budget,
) -> Result<(BigUint, Vec<Bounds>)> {
    let (part, pattern) = (part.unmarked(), pattern.unmarked());
    let all = analysis::find_within(&part, &pattern, MOST_COPIES, budget)?;
    let is_cut = all.count > MOST_COPIES.into();
    let matches = match is_cut {
        true => {
            let seen = pattern.clone().cropped(in_sight);
            analysis::find_within(&part, &seen, MOST_COPIES, budget)?.matches
        }
        false => all.matches,
    };
    let (mut sizes, mut places) = (HashMap::new(), Vec::new());
    for found in matches {
        let size = match sizes.get(&(found.transform, found.phase)) {
            Some(size) => Option::<Bounds>::clone(size),
            None => {
                let turned = found.transform.apply_to(part.clone());
                let turned = turned.with_rule(pattern.rule().clone().unbounded());
                let size = turned.advanced(found.phase)?.bounds();
                sizes.insert((found.transform, found.phase), size.clone());
                size
            }
        };
        let (x, y) = (found.x, found.y);
        places.extend(size.map(|size| Bounds { x, y, ..size }));
    }
    // What touches the edge of the crop may be part of something else.
    places.retain(|at| {
        let is_inside = at.x > in_sight.x && at.y > in_sight.y;
        !is_cut || (is_inside && at.right() < in_sight.right() && at.bottom() < in_sight.bottom())
    });
    Ok((all.count, places))
}
